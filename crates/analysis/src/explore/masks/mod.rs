//! A bit-parallel fast path for a net of counters, which steps on packed rows with no scheduler.
//! Tables tell which rules are ready, 64 at a time, and firing one is an addition for each word.
//!
//! `search/properties.rs` compares it with the scheduler.

mod counters;
mod lookup;
mod token_counter;

use self::counters::{Bounds, CellUpdate};
pub use self::counters::{CounterRule, counter_rules};
use petriplot_engine::net::{Id, Net, Rule};

use self::lookup::{Lookup, Reading};
use self::token_counter::TokenCounter;
use super::Crowding;
use super::packing::{Field, Packing};

/// The rules of a net, compiled for one packing.
pub struct Masks {
    /// For each 64 rules: a mask of those that exist, and the look-up of those that are ready.
    guards: Vec<(u64, Lookup<Guard>)>,
    /// For each rule, one for each word of a row.
    sums: Vec<WordDelta>,
    /// For each word, the bit above each piece.
    carries: Vec<u64>,
    firings: Vec<Firing>,
    token_counter: Option<TokenCounter>,
}

/// What the masks found in some consecutive rows.
#[derive(Clone, Default)]
pub struct Scan {
    /// For each 64 rules, those that are ready in each row.
    ready: Vec<[u64; Self::ROWS]>,
    /// Empty if it was not asked for, or the masks cannot tell.
    pub crowding: Vec<Crowding>,
}

impl Scan {
    /// The most rows in a scan. They fit the L1 cache beside a table.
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
/// If a piece overflows or underflows, the bit above it comes out wrong. That bit is the lowest of
/// the next piece, so it should flip exactly when the rule changes that piece by an odd amount.
#[derive(Clone, Copy, Default)]
struct WordDelta {
    addend: u64,
    flips: u64,
}

/// A rule's changes field by field, for when the addition overflows.
struct Firing {
    changes: Vec<(Field, CellUpdate)>,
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
        let mut bytes_left =
            max_bytes.checked_sub(rules.len() * stride * size_of::<WordDelta>())?;
        let guards = rules.chunks(64).map(|rules| {
            let bounds = rules.iter().enumerate().flat_map(|(index, rule)| {
                rule.bounds
                    .iter()
                    .map(move |(&cell, &bounds)| (cell, Guard { bounds, bit: 1 << index }))
            });
            let lookup = Lookup::new(packing, bounds);
            bytes_left = bytes_left.checked_sub(lookup.bytes())?;
            Some((u64::MAX >> (64 - rules.len()), lookup))
        });
        let guards = guards.collect::<Option<_>>()?;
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
        Some(Self { guards, sums, carries, firings, token_counter })
    }

    pub fn scan(&self, rows: &[u64], counts_tokens: bool, scan: &mut Scan) {
        let stride = self.carries.len();
        scan.ready.resize(self.guards.len(), [0; Scan::ROWS]);
        for ((all, lookup), ready) in self.guards.iter().zip(&mut scan.ready) {
            let ready = &mut ready[..rows.len() / stride];
            ready.fill(*all);
            lookup.join_to(rows, stride, ready);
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
    fn sums(&self, stride: usize) -> Vec<WordDelta> {
        let mut sums = vec![WordDelta::default(); stride];
        for &(Field { low, .. }, CellUpdate { taken, is_cleared, put, ceiling }) in &self.changes {
            if is_cleared || ceiling.is_some() || put.abs_diff(taken) > low.mask {
                // An addition that always seems to overflow, so that the rule is fired field by
                // field.
                return vec![WordDelta { addend: 0, flips: u64::MAX }; stride];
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

/// Clears a rule's bit where a cell is out of that rule's bounds.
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
