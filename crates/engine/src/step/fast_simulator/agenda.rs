//! The fast simulator's event queue. It does the job of [`crate::step::agenda`] with bit sets, 64
//! entries at a time.

use std::hint::select_unpredictable;

use petriplot_syntax::plot::{NEVER, Step};

use crate::step::agenda::Entry;

/// The number of entries in a block, and the most blocks.
pub const WIDTH: usize = u64::BITS as usize;
/// How many of an entry's gates the queue tracks.
pub const LAYERS: usize = 4;

/// All that the entries of one block ask of one cell at one threshold.
#[derive(Clone, Default)]
pub struct Gate {
    pub cell: usize,
    pub threshold: i64,
    pub block: usize,
    /// The entries that read the cell.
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
    /// Those that this player can ever make hold.
    live: u64,
    /// Those whose step is to be worked out again.
    stale: u64,
    /// Those that have a step.
    pending: u64,
    /// The soonest of those steps, and the entries that have it.
    soonest: Step,
    due: u64,
}

#[derive(Clone)]
pub struct BitAgenda {
    blocks: Vec<Block>,
    steps: Vec<[Step; WIDTH]>,
    /// The blocks with a stale entry, and those with the soonest step.
    stale: u64,
    due: u64,
}

impl BitAgenda {
    /// With every gate open and every entry stale. None if there are too many.
    pub fn new(is_live: &[bool]) -> Option<Self> {
        let block = |is_live: &[bool]| {
            let live = is_live.iter().rfold(0, |live, &it| live << 1 | u64::from(it));
            Block { live, stale: live, ..Block::default() }
        };
        let blocks: Vec<_> = is_live.chunks(WIDTH).map(block).collect();
        let stale = u64::MAX.checked_shr(WIDTH.checked_sub(blocks.len())? as u32)?;
        Some(Self { steps: vec![[NEVER; WIDTH]; blocks.len()], blocks, stale, due: 0 })
    }

    /// Resets it to `other`, a queue for the same plot that was never refreshed.
    pub fn copy(&mut self, other: &Self) {
        self.blocks.copy_from_slice(&other.blocks);
        self.stale = other.stale;
    }

    /// To be called when the gate's cell may have been touched.
    #[inline]
    pub fn set(&mut self, gate: &Gate, cells: &[i64]) {
        let is_reached = cells[gate.cell] >= gate.threshold;
        let [shuts, opens] = [is_reached, !is_reached].map(|it| gate.shuts[usize::from(it)]);
        let block = &mut self.blocks[gate.block];
        block.shut = std::array::from_fn(|layer| block.shut[layer] & !opens[layer] | shuts[layer]);
        block.stale |= gate.readers;
        self.stale |= 1 << gate.block;
    }

    pub fn invalidate(&mut self, entries: &[Entry]) {
        for entry in entries {
            self.blocks[entry / WIDTH].stale |= 1 << (entry % WIDTH);
            self.stale |= 1 << (entry / WIDTH);
        }
    }

    /// Works the stale entries out again, and returns the soonest step of all.
    #[inline]
    pub fn refresh(&mut self, mut forecast: impl FnMut(Entry) -> Option<Step>) -> Option<Step> {
        for index in ones(std::mem::take(&mut self.stale)) {
            let (block, steps) = (&mut self.blocks[index], &mut self.steps[index]);
            let stale = std::mem::take(&mut block.stale);
            let open = block.shut.iter().fold(block.live, |open, shut| open & !shut);
            block.pending &= !stale;
            for bit in ones(stale & open) {
                steps[bit] = forecast(index * WIDTH + bit)?;
                block.pending |= u64::from(steps[bit] < NEVER) << bit;
            }
            (block.soonest, block.due) = least(ones(block.pending).map(|bit| (bit, steps[bit])));
        }
        let soonest;
        (soonest, self.due) = least(self.blocks.iter().map(|it| it.soonest).enumerate());
        Some(soonest)
    }

    /// The first of the entries that hold in the soonest step, if there is such a step.
    #[inline]
    pub fn first_due(&self) -> Entry {
        let index = self.due.trailing_zeros() as usize;
        index * WIDTH + self.blocks[index].due.trailing_zeros() as usize
    }

    /// Whether that `first` one is the only one. Either way it is stale from here on.
    #[inline]
    pub fn take_if_alone(&mut self, first: Entry) -> bool {
        let block = &mut self.blocks[first / WIDTH];
        (block.stale, self.stale) = (block.due, self.due);
        self.due & (self.due - 1) | block.due & (block.due - 1) == 0
    }

    /// Visits the entries that hold in the soonest step, in order. They are stale from here on.
    #[inline]
    pub fn take_due(&mut self, mut visit: impl FnMut(Entry)) {
        self.stale |= self.due;
        for index in ones(self.due) {
            let block = &mut self.blocks[index];
            block.stale |= block.due;
            ones(block.due).for_each(|bit| visit(index * WIDTH + bit));
        }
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
