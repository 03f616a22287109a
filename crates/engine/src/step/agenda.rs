//! The event queue of a run: for each rule and ending, the next step in which it may hold.
//!
//! Only an entry whose gates are all open (see [`super::outline`]) has a step. An entry goes
//! *stale* when something that it reads changes, and its step is then forecast again.

use petriplot_syntax::plot::{NEVER, Step};

use super::outline::{Outlines, Watcher};

/// An ending's index, or the number of endings plus a rule's. So endings come first.
pub type Entry = usize;

/// A step and an entry in one word. The least has the soonest step and, among those, the first
/// entry.
type Slot = u64;
const ENTRY_BITS: u32 = 30;
const EMPTY: Slot = Slot::MAX;
/// Past the longest story, and still short of [`EMPTY`].
const LATEST: Step = 1 << 33;

/// The bit of [`Agenda::shut`] that marks an entry as stale.
pub const STALE: u32 = 1 << 31;

/// For each entry, a step before which it cannot hold.
#[derive(Clone)]
pub struct Agenda {
    /// A tournament tree: the entries are the leaves, and each node is the sooner of its two
    /// children.
    tree: Vec<Slot>,
    /// For each entry, a bit for each of its gates that is shut, and [`STALE`].
    shut: Vec<u32>,
    /// The first `stale_count` are the stale entries. A spare element lets a push do without a
    /// branch.
    stale: Vec<u32>,
    stale_count: usize,
}

impl Agenda {
    /// For a state with these cells. Each entry whose gates are open is stale.
    pub fn new(outlines: &Outlines, cells: &[i64]) -> Self {
        let entries = outlines.entries.len();
        let (tree, stale) = (vec![EMPTY; 2 * entries.next_power_of_two()], vec![0; entries + 1]);
        // Entries start as stale, so that setting their gates queues none of them.
        let mut agenda = Self { tree, shut: vec![STALE; entries], stale, stale_count: 0 };
        for (watchers, &value) in outlines.of_cell.iter().zip(cells) {
            agenda.alert(watchers, value);
        }
        for entry in 0..entries {
            agenda.shut[entry] &= !STALE;
            agenda.invalidate(entry);
        }
        agenda
    }

    /// Becomes like `other`, an agenda of the same plot.
    pub fn copy(&mut self, other: &Self) {
        self.tree.copy_from_slice(&other.tree);
        self.shut.copy_from_slice(&other.shut);
        self.stale_count = other.stale_count;
        self.stale[..other.stale_count].copy_from_slice(&other.stale[..other.stale_count]);
    }

    /// Updates the gates of a cell's watchers, after the cell may have changed to `value`.
    #[inline]
    pub fn alert(&mut self, watchers: &[Watcher], value: i64) {
        for watcher in watchers {
            let before = self.shut[watcher.entry as usize];
            self.note(watcher.entry, before, watcher.gates(before, value));
        }
    }

    #[inline]
    pub fn invalidate(&mut self, entry: Entry) {
        self.note(entry as u32, self.shut[entry], self.shut[entry]);
    }

    /// Stores an entry's new gates and marks it stale, unless it stays shut or is stale already.
    #[inline]
    fn note(&mut self, entry: u32, before: u32, after: u32) {
        let goes_stale = (before == 0) | (after == 0);
        self.shut[entry as usize] = after | (u32::from(goes_stale) * STALE);
        self.stale[self.stale_count] = entry;
        self.stale_count += usize::from(goes_stale);
    }

    /// Works the stale entries out again, and returns the soonest step of all.
    #[inline]
    pub fn refresh(&mut self, mut forecast: impl FnMut(Entry) -> Step) -> Step {
        for at in 0..std::mem::take(&mut self.stale_count) {
            let entry = self.stale[at] as Entry;
            self.shut[entry] &= !STALE;
            let slot = match if self.shut[entry] == 0 { forecast(entry) } else { NEVER } {
                NEVER.. => EMPTY,
                step => (step.min(LATEST) as Slot) << ENTRY_BITS | entry as Slot,
            };
            if slot != self.tree[self.tree.len() / 2 + entry] {
                self.place(entry, slot);
            }
        }
        if self.tree[1] == EMPTY { NEVER } else { (self.tree[1] >> ENTRY_BITS) as Step }
    }

    /// The first of the entries that could hold in step `now`. It is stale from here on.
    #[inline]
    pub fn pop(&mut self, now: Step) -> Option<Entry> {
        let soonest = self.tree[1];
        (soonest >> ENTRY_BITS <= now as Slot).then(|| {
            let entry = (soonest & ((1 << ENTRY_BITS) - 1)) as Entry;
            self.place(entry, EMPTY);
            self.invalidate(entry);
            entry
        })
    }

    #[inline]
    fn place(&mut self, entry: Entry, mut slot: Slot) {
        // Always going up to the root is quicker than an unpredictable branch.
        let mut node = self.tree.len() / 2 + entry;
        while node > 1 {
            self.tree[node] = slot;
            (node, slot) = (node / 2, slot.min(self.tree[node ^ 1]));
        }
        self.tree[1] = slot;
    }
}
