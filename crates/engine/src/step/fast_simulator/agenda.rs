//! The fast simulator's event queue. It does the job of [`crate::step::agenda`] with bit sets, 64
//! entries at a time.

use std::hint::select_unpredictable;

use petriplot_syntax::plot::{NEVER, Step};

use crate::step::agenda::Entry;

/// The number of entries in a block, and of blocks in a section.
pub const WIDTH: usize = u64::BITS as usize;
/// How many of an entry's gates the queue tracks.
pub const LAYERS: usize = 4;

/// Some entries: a word for each block that has any.
pub type EntrySet = Vec<(usize, u64)>;

pub fn set_of(entries: impl Iterator<Item = Entry>) -> EntrySet {
    let mut set = EntrySet::new();
    for entry in entries {
        match set.last_mut() {
            Some((block, bits)) if *block == entry / WIDTH => *bits |= 1 << (entry % WIDTH),
            _ => set.push((entry / WIDTH, 1 << (entry % WIDTH))),
        }
    }
    set
}

/// All that the entries of one block ask of one cell at one threshold.
#[derive(Clone, Default)]
pub struct Gate {
    pub threshold: i64,
    pub block: usize,
    /// The entries for which more than the gate depends on the cell.
    pub readers: u64,
    /// The entries that it shuts in each layer: when the cell is below the threshold, and when it
    /// is not.
    pub shuts: [[u64; LAYERS]; 2],
}

/// Each word has a bit for each entry.
#[derive(Clone, Copy, Default)]
struct Block {
    /// An entry's first gate is in the first layer, and so on.
    shut: [u64; LAYERS],
    /// Those that are queued at all: no instant rule, and none that waits for a will that is off.
    live: u64,
    /// The live ones that were open at the last refresh.
    open: u64,
    /// Those that have a step, which is the soonest for those that are `due`.
    pending: u64,
    due: u64,
    soonest: Step,
    /// Those that are to be worked out again, once they are open.
    stale: u64,
}

impl Block {
    #[inline]
    fn open_among(&self, entries: u64) -> u64 {
        self.shut.iter().fold(entries, |open, shut| open & !shut)
    }
}

/// Each word has a bit for each block.
#[derive(Clone, Copy)]
struct Section {
    stale: u64,
    due: u64,
    soonest: Step,
}

/// The soonest step of all, the first entry that has it, and whether no other has.
pub struct Soonest {
    pub step: Step,
    pub first: Entry,
    pub is_alone: bool,
}

#[derive(Clone, Default)]
pub struct BitAgenda {
    blocks: Vec<Block>,
    sections: Vec<Section>,
    steps: Vec<[Step; WIDTH]>,
}

impl BitAgenda {
    /// For so many entries, with every gate open and every entry stale.
    pub fn new(entries: usize, live: &EntrySet) -> Self {
        let count = entries.div_ceil(WIDTH).max(1);
        let mut blocks = vec![Block { stale: u64::MAX, ..Block::default() }; count];
        live.iter().for_each(|&(block, bits)| blocks[block].live = bits);
        let section = |it: &[Block]| Section {
            stale: u64::MAX >> (WIDTH - it.len()),
            due: 0,
            soonest: NEVER,
        };
        let sections = blocks.chunks(WIDTH).map(section).collect();
        Self { blocks, sections, steps: vec![[NEVER; WIDTH]; count] }
    }

    /// Resets it to `other`, a queue for the same plot that was never refreshed.
    pub fn copy(&mut self, other: &Self) {
        self.blocks.copy_from_slice(&other.blocks);
        self.sections.copy_from_slice(&other.sections);
    }

    /// To be called when the gate's cell may have been touched.
    #[inline]
    pub fn set(&mut self, gate: &Gate, value: i64) {
        let is_reached = value >= gate.threshold;
        let [shuts, opens] = [is_reached, !is_reached].map(|it| &gate.shuts[usize::from(it)]);
        let block = self.touch(gate.block);
        block.shut = std::array::from_fn(|layer| block.shut[layer] & !opens[layer] | shuts[layer]);
        block.stale |= gate.readers;
    }

    #[inline]
    fn touch(&mut self, block: usize) -> &mut Block {
        self.sections[block / WIDTH].stale |= 1 << (block % WIDTH);
        &mut self.blocks[block]
    }

    #[inline]
    pub fn invalidate(&mut self, entries: &[Entry]) {
        entries.iter().for_each(|entry| self.touch(entry / WIDTH).stale |= 1 << (entry % WIDTH));
    }

    #[inline]
    pub fn invalidate_set(&mut self, entries: &EntrySet) {
        entries.iter().for_each(|&(block, bits)| self.touch(block).stale |= bits);
    }

    #[inline]
    pub fn set_live(&mut self, entries: &EntrySet, is_live: bool) {
        for &(block, bits) in entries {
            let block = self.touch(block);
            block.live = if is_live { block.live | bits } else { block.live & !bits };
        }
    }

    /// Works out the entries that are stale or have opened.
    #[inline]
    pub fn refresh(&mut self, mut forecast: impl FnMut(Entry) -> Step) -> Soonest {
        let mut found = Soonest { step: NEVER, first: 0, is_alone: false };
        for (at, section) in self.sections.iter_mut().enumerate() {
            let (base, end) = (at * WIDTH, self.blocks.len().min((at + 1) * WIDTH));
            if section.stale != 0 {
                for index in ones(std::mem::take(&mut section.stale)).map(|bit| base + bit) {
                    let (block, steps) = (&mut self.blocks[index], &mut self.steps[index]);
                    let open = block.open_among(block.live);
                    let stale = open & (block.stale | !block.open);
                    let mut pending = block.pending & open & !stale;
                    for bit in ones(stale) {
                        steps[bit] = forecast(index * WIDTH + bit);
                        pending |= u64::from(steps[bit] < NEVER) << bit;
                    }
                    (block.open, block.pending, block.stale) = (open, pending, block.stale & !open);
                    (block.soonest, block.due) = least(ones(pending).map(|bit| (bit, steps[bit])));
                }
                let blocks = self.blocks[base..end].iter();
                (section.soonest, section.due) = least(blocks.map(|it| it.soonest).enumerate());
            }
            if section.soonest < found.step {
                let index = base + section.due.trailing_zeros() as usize;
                let due = self.blocks[index].due;
                found = Soonest {
                    step: section.soonest,
                    first: index * WIDTH + due.trailing_zeros() as usize,
                    is_alone: section.due & (section.due - 1) | due & (due - 1) == 0,
                };
            } else if section.soonest == found.step {
                found.is_alone = false;
            }
        }
        found
    }

    /// Adds in order the entries that have that step, if none has a sooner one.
    #[inline]
    pub fn list_due(&self, step: Step, entries: &mut Vec<Entry>) {
        for (at, section) in self.sections.iter().enumerate().filter(|it| it.1.soonest == step) {
            for index in ones(section.due).map(|bit| at * WIDTH + bit) {
                entries.extend(ones(self.blocks[index].due).map(|bit| index * WIDTH + bit));
            }
        }
    }

    /// Those of the `entries` whose gates are open, in order.
    #[inline]
    pub fn each_open(&self, entries: &EntrySet, mut visit: impl FnMut(Entry)) {
        for &(index, bits) in entries {
            ones(self.blocks[index].open_among(bits)).for_each(|bit| visit(index * WIDTH + bit));
        }
    }

    /// The first that `holds` of some entries that are not live. One that does not hold is asked
    /// again only once it is stale.
    #[inline]
    pub fn first_holding(
        &mut self,
        entries: &EntrySet,
        mut holds: impl FnMut(Entry) -> bool,
    ) -> Option<Entry> {
        for &(index, bits) in entries {
            let block = &mut self.blocks[index];
            for bit in ones(block.open_among(bits & block.stale)) {
                if holds(index * WIDTH + bit) {
                    return Some(index * WIDTH + bit);
                }
                block.stale &= !(1 << bit);
            }
        }
        None
    }
}

/// The least of some steps, and a bit for each place that has it.
#[inline]
fn least(steps: impl Iterator<Item = (usize, Step)>) -> (Step, u64) {
    steps.fold((NEVER, 0), |(least, places), (place, step)| {
        let places = select_unpredictable(step < least, 0, places);
        (least.min(step), places | u64::from(step <= least) << place)
    })
}

#[inline]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
