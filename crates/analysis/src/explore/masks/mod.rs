//! The steps of a net of counters, made on packed rows with no scheduler. Tables tell which rules
//! are ready, 64 at a time, and firing one is an addition for each word.
//!
//! `search/properties.rs` holds this to the scheduler.

mod counters;
mod lookup;
mod token_counter;

use self::counters::{Bounds, Change};
pub use self::counters::{CounterRule, counter_rules};
use petriplot_engine::net::{Id, Net, Rule};

use self::lookup::{Lookup, Reading};
use self::token_counter::TokenCounter;
use super::Crowding;
use super::packing::{Field, Packing};

/// The rules of a net, compiled for one packing.
pub struct Masks {
    /// For each 64 rules, those that there are and those that are ready.
    sieves: Vec<(u64, Lookup<Guard>)>,
    /// A row's length of them for each rule.
    sums: Vec<Sum>,
    /// For each word, the bit above each piece.
    carries: Vec<u64>,
    firings: Vec<Firing>,
    token_counter: Option<TokenCounter>,
}

/// What the masks found in a run of rows.
#[derive(Clone, Default)]
pub struct Scan {
    /// For each 64 rules, those that are ready in each row.
    ready: Vec<[u64; Self::ROWS]>,
    /// Empty if it was not asked for, or the masks cannot tell.
    pub crowding: Vec<Crowding>,
}

impl Scan {
    /// So many at most, which fit the nearest cache beside a table.
    pub const ROWS: usize = 120;

    /// Hands each rule that is ready in that row to `visit`, in order, until that returns None.
    #[inline(always)]
    pub fn each_ready(
        &self,
        row: usize,
        mut visit: impl FnMut(Id<Rule>) -> Option<()>,
    ) -> Option<()> {
        for (group, ready) in self.ready.iter().enumerate() {
            let mut ready = ready[row];
            while ready != 0 {
                visit(Id::new(group * 64 + ready.trailing_zeros() as usize))?;
                ready &= ready - 1;
            }
        }
        Some(())
    }
}

/// What a rule adds to one word. Taking away is adding in two's complement.
///
/// Where a piece runs over or under, the bit above it comes out wrong. That bit is the lowest of
/// the next piece, so it should change just when the rule changes that piece by an odd amount.
#[derive(Clone, Copy, Default)]
struct Sum {
    addend: u64,
    flips: u64,
}

/// A rule's changes field by field, for when the sum will not do.
struct Firing {
    changes: Vec<(Field, Change)>,
    wills: u32,
}

impl Masks {
    /// None if they would take more than `max_bytes`, or if a container could overflow unseen.
    pub fn new(
        net: &Net,
        rules: &[CounterRule],
        packing: &Packing,
        max_bytes: usize,
    ) -> Option<Self> {
        let most_held = (0..net.kinds.len()).map(|cell| 1_u64 << packing.field(cell).width());
        let most_put = rules.iter().map(|rule| rule.tokens_put).max().unwrap_or(0);
        if most_held.sum::<u64>() + most_put > u32::MAX.into() {
            return None;
        }
        let stride = packing.stride();
        let mut bytes_left = max_bytes.checked_sub(rules.len() * stride * size_of::<Sum>())?;
        let sieves = rules.chunks(64).map(|rules| {
            let guards = rules.iter().enumerate().flat_map(|(index, rule)| {
                rule.bounds
                    .iter()
                    .map(move |(&cell, &bounds)| (cell, Guard { bounds, bit: 1 << index }))
            });
            let sieve = Lookup::new(packing, guards);
            bytes_left = bytes_left.checked_sub(sieve.bytes())?;
            Some((u64::MAX >> (64 - rules.len()), sieve))
        });
        let sieves = sieves.collect::<Option<_>>()?;
        let mut carries = vec![0; stride];
        for piece in (0..net.tested_cells).flat_map(|cell| packing.field(cell).pieces()) {
            carries[piece.word as usize] |= 1 << (piece.shift + piece.width());
        }
        let firing = |rule: &CounterRule| Firing {
            changes: rule
                .changes
                .iter()
                .map(|(&at, &it)| (packing.field(at).clone(), it))
                .collect(),
            wills: rule.wills.len() as u32,
        };
        let firings: Vec<Firing> = rules.iter().map(firing).collect();
        let sums = firings.iter().flat_map(|firing| firing.sums(stride)).collect();
        let token_counter = TokenCounter::new(net, packing);
        Some(Self { sieves, sums, carries, firings, token_counter })
    }

    pub fn scan(&self, rows: &[u64], counts_tokens: bool, scan: &mut Scan) {
        let stride = self.carries.len();
        scan.ready.resize(self.sieves.len(), [0; Scan::ROWS]);
        for ((all, sieve), ready) in self.sieves.iter().zip(&mut scan.ready) {
            let ready = &mut ready[..rows.len() / stride];
            ready.fill(*all);
            sieve.join_to(rows, stride, ready);
        }
        match &self.token_counter {
            Some(token_counter) if counts_tokens => {
                token_counter.measure(rows, stride, &mut scan.crowding)
            }
            _ => scan.crowding.clear(),
        }
    }

    /// Writes the row after a ready rule has fired. False if it does not fit the packing.
    #[inline(always)]
    pub fn fire(&self, rule: Id<Rule>, row: &[u64], next: &mut [u64]) -> bool {
        let stride = row.len();
        let (sums, carries) =
            (&self.sums[rule.index() * stride..][..stride], &self.carries[..stride]);
        let mut wrong = 0;
        for word in 0..stride {
            next[word] = row[word].wrapping_add(sums[word].addend);
            wrong |= (row[word] ^ next[word] ^ sums[word].flips) & carries[word];
        }
        wrong == 0 || self.firings[rule.index()].apply(row, next)
    }

    /// How many wills the rule needs.
    pub fn wills(&self, rule: Id<Rule>) -> u32 {
        self.firings[rule.index()].wills
    }
}

impl Firing {
    fn sums(&self, stride: usize) -> Vec<Sum> {
        let mut sums = vec![Sum::default(); stride];
        for &(Field { low, .. }, Change { taken, is_cleared, put, ceiling }) in &self.changes {
            if is_cleared || ceiling.is_some() || put.abs_diff(taken) > low.mask {
                // A sum that always comes out wrong.
                return vec![Sum { addend: 0, flips: u64::MAX }; stride];
            }
            let (sum, amount) = (&mut sums[low.word as usize], put.wrapping_sub(taken));
            sum.addend = sum.addend.wrapping_add(amount << low.shift);
            sum.flips |= (amount & 1) << low.shift;
        }
        sums
    }

    #[cold]
    fn apply(&self, row: &[u64], next: &mut [u64]) -> bool {
        next.copy_from_slice(row);
        self.changes.iter().all(|(field, change)| field.write(change.apply(field.read(row)), next))
    }
}

/// Rules out the rule with that bit where a cell is out of bounds.
#[derive(Clone, Copy)]
struct Guard {
    bounds: Bounds,
    bit: u64,
}

impl Reading for Guard {
    type Total = u64;
    const NOTHING: u64 = u64::MAX;

    #[inline(always)]
    fn of(self, value: u64) -> u64 {
        let is_out = (value < self.bounds.least) | (value > self.bounds.most);
        !(self.bit * u64::from(is_out))
    }

    #[inline(always)]
    fn join(a: u64, b: u64) -> u64 {
        a & b
    }
}
