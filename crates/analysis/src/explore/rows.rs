//! Hashing and comparing packed states, for the hot loops.

/// Runs `$body` with `$stride` bound to a constant where rows are short, so that the loops over
/// their words are unrolled. The functions that it calls must be inlined.
macro_rules! with_stride {
    ($stride:ident = $words:expr => $body:expr) => {
        with_stride!($stride = $words => $body; 1 2 3 4 5)
    };
    ($stride:ident = $words:expr => $body:expr; $($short:literal)*) => {
        match $words {
            $($short => {
                let $stride: usize = $short;
                $body
            })*
            $stride => $body,
        }
    };
}
pub(super) use with_stride;

/// Zeros at the end do not count, so that a row keeps its hash when rows get longer.
#[inline(always)]
pub fn hash(row: &[u64]) -> u64 {
    let mix = |word: u64, odd: u64| {
        let product = u128::from(word) * u128::from(odd);
        product as u64 ^ (product >> 64) as u64
    };
    let folded = row.iter().rfold(0, |hash, word| mix(hash ^ word, 0x9e37_79b9_7f4a_7c15));
    mix(folded, 0xd6e8_feb8_6659_fd93)
}

/// Equality with no branch and no call.
#[inline(always)]
pub fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).fold(0, |differences, (a, b)| differences | a ^ b) == 0
}
