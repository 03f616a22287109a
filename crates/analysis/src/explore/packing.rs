//! Bit-packs states into *rows* of a few words each.
//!
//! Every number of a state has a bit field. When a value does not fit, the field gains a *piece* in
//! bits that were all 0 until then, so a row packed earlier stays right if it is padded with zeros.
//! Now and then the store repacks its rows, to join each field's pieces.

use std::cmp::Reverse;

use petriplot_engine::net::{Cell, Id, Kind, Net};
use petriplot_engine::step::{Cohort, State};

/// A word's top bit stays free, so that a carry out of any piece shows in the bit above it.
const WORD_BITS: u32 = 63;

/// Some bits of one word of a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Piece {
    pub word: u32,
    pub shift: u32,
    /// Not shifted: the greatest value that it holds.
    pub mask: u64,
}

impl Piece {
    pub fn new(word: u32, shift: u32, width: u32) -> Self {
        Self { word, shift, mask: (1 << width) - 1 }
    }

    pub fn width(self) -> u32 {
        self.mask.trailing_ones()
    }

    #[inline]
    pub fn read(self, row: &[u64]) -> u64 {
        row[self.word as usize] >> self.shift & self.mask
    }

    /// Returns the bits of `value` that are left over.
    #[inline]
    fn write(self, value: u64, row: &mut [u64]) -> u64 {
        let word = &mut row[self.word as usize];
        *word = *word & !(self.mask << self.shift) | (value & self.mask) << self.shift;
        value >> self.width()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    /// The lowest bits of the value, and mostly all of them.
    pub low: Piece,
    pub higher: Vec<Piece>,
}

impl Field {
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = Piece> {
        std::iter::once(self.low).chain(self.higher.iter().copied())
    }

    pub fn width(&self) -> u32 {
        self.pieces().map(Piece::width).sum()
    }

    #[inline]
    pub fn read(&self, row: &[u64]) -> u64 {
        match self.higher.is_empty() {
            true => self.low.read(row),
            false => {
                self.pieces().rfold(0, |value, piece| value << piece.width() | piece.read(row))
            }
        }
    }

    /// False if the value does not fit, and the row is then of no use.
    #[inline]
    pub fn write(&self, value: u64, row: &mut [u64]) -> bool {
        let rest = self.low.write(value, row);
        self.higher.iter().fold(rest, |rest, piece| piece.write(rest, row)) == 0
    }
}

/// How many bits of each word are given out.
#[derive(Clone, Default)]
struct Space {
    used: Vec<u32>,
    /// The words before this one are full.
    open: usize,
}

impl Space {
    /// Makes `field` at least so many bits wide.
    fn widen(&mut self, field: &mut Field, width: u32) {
        while let Some(more @ 1..) = width.checked_sub(field.width()) {
            let piece = self.allot(more.min(WORD_BITS));
            if field.low.mask == 0 { field.low = piece } else { field.higher.push(piece) }
        }
    }

    fn allot(&mut self, width: u32) -> Piece {
        self.open += self.used[self.open..].iter().take_while(|&&used| used == WORD_BITS).count();
        let fits = |&word: &usize| self.used[word] + width <= WORD_BITS;
        let word = (self.open..self.used.len()).find(fits).unwrap_or(self.used.len());
        self.used.resize(self.used.len().max(word + 1), 0);
        self.used[word] += width;
        Piece::new(word as u32, self.used[word] - width, width)
    }
}

/// The fields of one cohort: its count, its age and its bits.
type Slot = [Field; 3];

fn slot_values(cohort: &Cohort) -> [u64; 3] {
    [cohort.count.into(), -cohort.born as u64, cohort.run_out]
}

#[derive(Clone)]
pub struct Packing {
    /// For each tested cell, its field and its least value.
    cells: Vec<(Field, i64)>,
    all_cells: usize,
    /// For each timed kind, in order, as many slots as it ever had cohorts.
    slots: Vec<(Id<Kind>, Vec<Slot>)>,
    space: Space,
}

impl Packing {
    /// Each cell starts with one bit, which is all that most ever need.
    pub fn new(net: &Net) -> Self {
        let mut space = Space { used: vec![0], open: 0 };
        let mut cells = vec![(Field::default(), 0); net.tested_cells];
        cells.iter_mut().for_each(|(field, _)| space.widen(field, 1));
        net.variables.iter().for_each(|variable| cells[variable.cell].1 = variable.min);
        let timed = net.kinds.ids().filter(|&kind| net.kinds[kind].arrivals.is_some());
        let slots = timed.map(|kind| (kind, Vec::new())).collect();
        Self { cells, all_cells: net.cells, slots, space }
    }

    /// The words in a row.
    pub fn stride(&self) -> usize {
        self.space.used.len()
    }

    /// The bytes of a row that are in use. Long rows grow by whole words, and so less often.
    pub fn row_bytes(&self) -> usize {
        match self.space.used[..] {
            [ref full @ .., last] if full.len() < 8 => {
                8 * full.len() + last.div_ceil(8).max(1) as usize
            }
            ref all => 8 * all.len(),
        }
    }

    pub fn field(&self, cell: Cell) -> &Field {
        &self.cells[cell].0
    }

    /// Changes `row` from holding `old` to holding `new`. Both are canonical. False if `new` does
    /// not fit.
    pub fn repack(&self, old: &State, new: &State, row: &mut [u64]) -> bool {
        let mut fits = true;
        for ((old, new), (field, least)) in old.cells.iter().zip(&new.cells).zip(&self.cells) {
            if old != new {
                fits &= field.write(new.wrapping_sub(*least) as u64, row);
            }
        }
        let (mut old, mut new) = (&old.young[..], &new.young[..]);
        for (kind, slots) in &self.slots {
            // Most kinds have no young token in either.
            let starts_with_it =
                |young: &[Cohort]| young.first().is_some_and(|it| it.kind == *kind);
            if !starts_with_it(old) && !starts_with_it(new) {
                continue;
            }
            let (old, new) = (split_off(&mut old, *kind), split_off(&mut new, *kind));
            fits &= new.len() <= slots.len();
            for (index, slot) in slots.iter().enumerate().take(old.len().max(new.len())) {
                let values = |young: &[Cohort]| young.get(index).map_or([0; 3], slot_values);
                let (old, new) = (values(old), values(new));
                for part in 0..slot.len() {
                    if old[part] != new[part] {
                        fits &= slot[part].write(new[part], row);
                    }
                }
            }
        }
        fits
    }

    pub fn unpack(&self, row: &[u64], state: &mut State) {
        state.now = 0;
        state.cells.clear();
        state.cells.extend(
            self.cells.iter().map(|(field, least)| least.wrapping_add(field.read(row) as i64)),
        );
        state.cells.resize(self.all_cells, 0);
        state.young.clear();
        for &(kind, ref slots) in &self.slots {
            for [count, age, run_out] in slots {
                let count @ 1.. = count.read(row) as u32 else { break };
                let (born, run_out) = (-(age.read(row) as i64), run_out.read(row));
                state.young.push(Cohort { kind, count, born, serial: 0, run_out });
            }
        }
    }

    /// Widens the fields that `state` does not fit.
    pub fn widen_for(&mut self, state: &State) {
        let mut fit = |field: &mut Field, value: u64| {
            self.space.widen(field, u64::BITS - value.leading_zeros());
        };
        for ((field, least), value) in self.cells.iter_mut().zip(&state.cells) {
            fit(field, value.wrapping_sub(*least) as u64);
        }
        for (kind, slots) in &mut self.slots {
            let young = state.young_of(*kind);
            slots.resize_with(slots.len().max(young.len()), Slot::default);
            for (slot, cohort) in slots.iter_mut().zip(young) {
                slot.iter_mut().zip(slot_values(cohort)).for_each(|(field, it)| fit(field, it));
            }
        }
    }

    /// A packing with each field in one piece, and how to convert a row to it. None if that gains
    /// nothing, or would take more words.
    pub fn tidied(&self) -> Option<(Self, Repacking)> {
        let (mut tidy, mut space, mut moves) = (self.clone(), Space::default(), Vec::new());
        let slots = tidy.slots.iter_mut().flat_map(|(_, slots)| slots).flatten();
        let mut fields: Vec<_> = tidy.cells.iter_mut().map(|it| &mut it.0).chain(slots).collect();
        fields.retain(|field| field.width() > 0);
        fields.iter().find(|field| field.higher.len() > usize::from(field.width() > WORD_BITS))?;
        fields.sort_by_key(|field| Reverse(field.width()));
        for field in fields {
            let old = std::mem::take(field);
            space.widen(field, old.width());
            let bits = |field: &Field| -> Vec<(u32, u32)> {
                let of = |it: Piece| (it.shift..it.shift + it.width()).map(move |at| (it.word, at));
                field.pieces().flat_map(of).collect()
            };
            moves.extend(bits(&old).into_iter().zip(bits(field)));
        }
        tidy.space = space;
        (tidy.stride() <= self.stride()).then(|| (tidy, Repacking::of(moves)))
    }
}

/// Takes the cohorts of `kind` off the front of `young`.
#[inline]
fn split_off<'a>(young: &mut &'a [Cohort], kind: Id<Kind>) -> &'a [Cohort] {
    let (ours, rest) = young.split_at(young.iter().take_while(|it| it.kind == kind).count());
    *young = rest;
    ours
}

/// Where the bits of a row go in another packing. Those that go the same way move together.
pub struct Repacking(Vec<(Route, u64)>);

/// The source word, the target word, and the rotation.
type Route = (u32, u32, u32);

impl Repacking {
    /// From the word and the place of each bit, before and after.
    fn of(moves: Vec<((u32, u32), (u32, u32))>) -> Self {
        let mut routes = std::collections::BTreeMap::new();
        for ((from, at), (to, then_at)) in moves {
            *routes.entry((from, to, (then_at + 64 - at) % 64)).or_insert(0) |= 1_u64 << at;
        }
        Self(routes.into_iter().collect())
    }

    /// `new` starts as all zeros.
    pub fn carry(&self, old: &[u64], new: &mut [u64]) {
        for &((from, to, turn), bits) in &self.0 {
            new[to as usize] |= (old[from as usize] & bits).rotate_left(turn);
        }
    }
}
