//! When each rule and ending is next worth a look.

use petriplot_syntax::plot::{NEVER, Step};

use super::outline::{Outlines, Watcher};

/// An ending's index, or the number of endings plus a rule's. So endings come first.
pub type Entry = usize;

/// A step and an entry in one word, so that the least is the soonest, and of those the first.
type Slot = u64;
const ENTRY_BITS: u32 = 30;
const EMPTY: Slot = Slot::MAX;
/// Past the longest story, and still short of [`EMPTY`].
const LATEST: Step = 1 << 33;

/// In an entry's word of gates: its step is to be worked out again.
pub const STALE: u32 = 1 << 31;

/// For each entry, a step before which it cannot hold.
#[derive(Clone)]
pub struct Agenda {
    /// A tournament: the entries are the leaves, and each node is the sooner of its two children.
    tree: Vec<Slot>,
    /// For each entry, a bit for each of its gates that is shut, and [`STALE`].
    shut: Vec<u32>,
    /// The first `stale_count` are the stale entries. One more has room, for a write to spare a jump.
    stale: Vec<u32>,
    stale_count: usize,
}

impl Agenda {
    /// For a state with these cells. Each entry whose gates are open is stale.
    pub fn new(outlines: &Outlines, cells: &[i64]) -> Self {
        let entries = outlines.entries.len();
        let (tree, stale) = (vec![EMPTY; 2 * entries.next_power_of_two()], vec![0; entries + 1]);
        // Marked so that the gates are set without a stir.
        let mut agenda = Self { tree, shut: vec![STALE; entries], stale, stale_count: 0 };
        for (watchers, &value) in outlines.of_cell.iter().zip(cells) {
            agenda.alert(watchers, value);
        }
        for entry in 0..entries {
            agenda.shut[entry] &= !STALE;
            agenda.doubt(entry);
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

    /// Tells the watchers of a cell that it has been touched, and now has this value.
    #[inline]
    pub fn alert(&mut self, watchers: &[Watcher], value: i64) {
        for watcher in watchers {
            let before = self.shut[watcher.entry as usize];
            self.note(watcher.entry, before, watcher.gates(before, value));
        }
    }

    #[inline]
    pub fn doubt(&mut self, entry: Entry) {
        self.note(entry as u32, self.shut[entry], self.shut[entry]);
    }

    /// Nothing matters to an entry that was shut and stays so, or is stale already.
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
            self.doubt(entry);
            entry
        })
    }

    #[inline]
    fn place(&mut self, entry: Entry, mut slot: Slot) {
        // Going all the way up is quicker than a jump that cannot be foreseen.
        let mut node = self.tree.len() / 2 + entry;
        while node > 1 {
            self.tree[node] = slot;
            (node, slot) = (node / 2, slot.min(self.tree[node ^ 1]));
        }
        self.tree[1] = slot;
    }
}
