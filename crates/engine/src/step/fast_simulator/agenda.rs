//! The fast simulator's event queue. It does the job of [`crate::step::agenda`] with bit sets, 64
//! entries at a time.

use std::hint::select_unpredictable;

use petriplot_syntax::plot::{NEVER, Step};

use crate::step::agenda::Entry;

/// The number of entries in a block, and the most sections.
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

/// All the gates of one block on one cell, so that any number of them are set at once.
pub struct GateGroup {
    block: usize,
    readers: u64,
    /// In order.
    thresholds: Vec<i64>,
    /// The entries that it can shut, and those that it does shut once so many thresholds are reached.
    all: [u64; LAYERS],
    shuts: Vec<[u64; LAYERS]>,
}

impl GateGroup {
    /// Of some gates of one block, in the order of their thresholds.
    pub fn new(gates: &[Gate]) -> Self {
        let join = |a: [u64; LAYERS], b: [u64; LAYERS]| std::array::from_fn(|it| a[it] | b[it]);
        let shut = |reached: usize| {
            let sides =
                gates.iter().enumerate().map(|(at, it)| it.shuts[usize::from(at < reached)]);
            sides.fold([0; LAYERS], join)
        };
        let shuts: Vec<_> = (0..=gates.len()).map(shut).collect();
        Self {
            block: gates[0].block,
            readers: gates.iter().fold(0, |readers, it| readers | it.readers),
            thresholds: gates.iter().map(|it| it.threshold).collect(),
            all: join(shuts[0], shuts[gates.len()]),
            shuts,
        }
    }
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
    /// Those that have a step.
    pending: u64,
    soonest: Least,
    /// Some of them that have kept their steps for a while, and the least of those. A timetable is
    /// thus not read again after each firing.
    kept: u64,
    soonest_kept: Least,
    /// Those that are to be worked out again, once they are open.
    stale: u64,
}

/// The least of some steps, and a bit for each place that has it.
type Least = (Step, u64);

impl Block {
    /// Keeping the least of the older steps pays only where there are many.
    #[inline(always)]
    fn refresh<const KEEPS: bool>(
        &mut self,
        steps: &mut [Step; WIDTH],
        mut forecast: impl FnMut(usize) -> Step,
    ) {
        let open = self.open_among(self.live);
        let stale = open & (self.stale | !self.open);
        let mut pending = self.pending & open & !stale;
        let least =
            |entries, least| ones(entries).fold(least, |it, bit| lesser(it, bit, steps[bit]));
        let mut soonest = if KEEPS {
            self.kept &= pending;
            self.soonest_kept.1 &= pending;
            if self.soonest_kept.1 == 0 {
                (self.kept, self.soonest_kept) = (pending, least(pending, (NEVER, 0)));
            }
            least(pending & !self.kept, self.soonest_kept)
        } else {
            least(pending, (NEVER, 0))
        };
        for bit in ones(stale) {
            let step = forecast(bit);
            steps[bit] = step;
            pending |= u64::from(step < NEVER) << bit;
            soonest = lesser(soonest, bit, step);
        }
        (self.open, self.pending, self.stale, self.soonest) =
            (open, pending, self.stale & !open, soonest);
    }

    #[inline]
    fn open_among(&self, entries: u64) -> u64 {
        self.shut.iter().fold(entries, |open, shut| open & !shut)
    }
}

/// The soonest step of all, the first entry that has it, and whether others have.
#[derive(Clone, Copy)]
pub struct Soonest {
    pub step: Step,
    pub first: Entry,
    /// 0 if there is none.
    pub others: u64,
}

impl Soonest {
    #[inline(always)]
    fn of(index: usize, &Block { soonest: (step, due), .. }: &Block) -> Self {
        Self {
            step,
            first: index * WIDTH + due.trailing_zeros() as usize,
            others: due & due.wrapping_sub(1),
        }
    }

    const NONE: Self = Self { step: NEVER, first: 0, others: 0 };

    /// With that of some later entries.
    #[inline(always)]
    fn and(self, later: Self) -> Self {
        let ours = Self { others: self.others | u64::from(self.step == later.step), ..self };
        select_unpredictable(later.step < self.step, later, ours)
    }
}

#[derive(Clone, Default)]
pub struct BitAgenda {
    blocks: Vec<Block>,
    steps: Vec<[Step; WIDTH]>,
    /// A section is one block, or in a large plot two to the power of `span`.
    sections: Vec<Soonest>,
    span: u32,
    /// A bit for each section in which something may have changed.
    stale: u64,
    /// Whether only the first block can have live entries.
    is_small: bool,
}

impl BitAgenda {
    /// For so many entries, with every gate open and every entry stale. Only the first so many are
    /// ever `awaited`.
    pub fn new(entries: usize, awaited: usize, live: &EntrySet) -> Self {
        let count = entries.div_ceil(WIDTH).max(1);
        let mut blocks = vec![Block { stale: u64::MAX, ..Block::default() }; count];
        live.iter().for_each(|&(block, bits)| blocks[block].live = bits);
        let span = count.div_ceil(WIDTH).next_power_of_two().ilog2();
        let sections = vec![Soonest::NONE; count.div_ceil(1 << span)];
        let stale = u64::MAX >> (WIDTH - sections.len());
        let is_small = awaited <= WIDTH && span == 0;
        Self { blocks, steps: vec![[NEVER; WIDTH]; count], sections, span, stale, is_small }
    }

    /// Resets it to `other`, a queue for the same plot that was never refreshed.
    pub fn copy(&mut self, other: &Self) {
        self.blocks.copy_from_slice(&other.blocks);
        self.stale = other.stale;
    }

    /// To be called when the gate's cell may have been touched.
    #[inline(always)]
    pub fn set(&mut self, gate: &Gate, value: i64) {
        let is_reached = value >= gate.threshold;
        self.apply(gate, is_reached);
    }

    #[inline(always)]
    pub fn apply(&mut self, gate: &Gate, is_reached: bool) {
        let (shuts, opens) =
            (gate.shuts[usize::from(is_reached)], gate.shuts[usize::from(!is_reached)]);
        self.shift(gate.block, (opens, shuts), gate.readers);
    }

    /// As [`Self::set`].
    #[inline(always)]
    pub fn set_group(&mut self, group: &GateGroup, value: i64) {
        let reached = group.thresholds.iter().filter(|&&it| value >= it).count();
        self.shift(group.block, (group.all, group.shuts[reached]), group.readers);
    }

    #[inline(always)]
    fn shift(
        &mut self,
        block: usize,
        (opens, shuts): ([u64; LAYERS], [u64; LAYERS]),
        readers: u64,
    ) {
        let block = self.touch(block);
        for (layer, shut) in block.shut.iter_mut().enumerate() {
            *shut = *shut & !opens[layer] | shuts[layer];
        }
        block.stale |= readers;
    }

    #[inline(always)]
    fn touch(&mut self, block: usize) -> &mut Block {
        self.stale |= 1 << (block >> self.span);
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
    #[inline(always)]
    pub fn refresh(&mut self, forecast: impl FnMut(Entry) -> Step) -> Soonest {
        if !self.is_small {
            return self.refresh_sections(forecast);
        }
        let block = &mut self.blocks[0];
        block.refresh::<false>(&mut self.steps[0], forecast);
        self.sections[0].step = block.soonest.0;
        Soonest::of(0, block)
    }

    #[inline(never)]
    fn refresh_sections(&mut self, mut forecast: impl FnMut(Entry) -> Step) -> Soonest {
        for section in ones(std::mem::take(&mut self.stale)) {
            let mut found = Soonest::NONE;
            for index in self.blocks_of(section) {
                let block = &mut self.blocks[index];
                block.refresh::<true>(
                    &mut self.steps[index],
                    #[inline(always)]
                    |bit| forecast(index * WIDTH + bit),
                );
                found = found.and(Soonest::of(index, block));
            }
            self.sections[section] = found;
        }
        self.sections[1..].iter().fold(self.sections[0], |found, &later| found.and(later))
    }

    #[inline(always)]
    fn blocks_of(&self, section: usize) -> std::ops::Range<usize> {
        section << self.span..self.blocks.len().min((section + 1) << self.span)
    }

    /// Adds in order the entries that have that step, if none has a sooner one.
    #[inline]
    pub fn list_due(&self, step: Step, entries: &mut Vec<Entry>) {
        for section in (0..self.sections.len()).filter(|&it| self.sections[it].step == step) {
            for index in self.blocks_of(section).filter(|&it| self.blocks[it].soonest.0 == step) {
                ones(self.blocks[index].soonest.1)
                    .for_each(|bit| entries.push(index * WIDTH + bit));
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

#[inline(always)]
fn lesser((least, places): Least, place: usize, step: Step) -> Least {
    let places = select_unpredictable(step < least, 0, places);
    (least.min(step), places | u64::from(step <= least) << place)
}

#[inline]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
