//! States as a few words each.
//!
//! Every number of a state has a field, which starts with no bits at all. When a value does not
//! fit, the field gains a piece after all the others, so a state packed earlier stays right if it
//! is padded with zeros.

use crate::net::{Id, Kind, Net};
use crate::step::{Cohort, State};

#[derive(Clone, Copy)]
struct Piece {
    word: u32,
    shift: u8,
    /// The bits of the value that it holds.
    from: u8,
    width: u8,
}

impl Piece {
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

#[derive(Clone, Default)]
struct Field {
    pieces: Vec<Piece>,
    width: u32,
}

impl Field {
    #[inline]
    fn read(&self, words: &[u64]) -> u64 {
        let word = |piece: &Piece| words.get(piece.word as usize).copied().unwrap_or(0);
        self.pieces
            .iter()
            .fold(0, |value, it| value | (word(it) >> it.shift & it.mask()) << it.from)
    }

    /// `bits` is how many are given out so far.
    #[inline]
    fn write(&mut self, value: u64, words: &mut Vec<u64>, bits: &mut u32) {
        while self.width < u64::BITS - value.leading_zeros() {
            let width = (u64::BITS - value.leading_zeros() - self.width).min(64 - *bits % 64);
            let (word, shift) = (*bits / 64, (*bits % 64) as u8);
            self.pieces.push(Piece { word, shift, from: self.width as u8, width: width as u8 });
            (self.width, *bits) = (self.width + width, *bits + width);
            words.resize(bits.div_ceil(64) as usize, 0);
        }
        for piece in &self.pieces {
            let word = &mut words[piece.word as usize];
            *word = *word & !(piece.mask() << piece.shift)
                | (value >> piece.from & piece.mask()) << piece.shift;
        }
    }
}

/// The fields of one cohort: its count, its age and its bits.
type Slot = [Field; 3];

#[derive(Clone)]
pub struct Packing {
    /// For each tested cell, its field and its least value.
    cells: Vec<(Field, i64)>,
    all_cells: usize,
    slots: Vec<(Id<Kind>, Vec<Slot>)>,
    bits: u32,
}

impl Packing {
    pub fn new(net: &Net) -> Self {
        let mut cells = vec![(Field::default(), 0); net.tested_cells];
        net.variables.iter().for_each(|variable| cells[variable.cell].1 = variable.min);
        let timed = net.kinds.ids().filter(|&kind| net.kinds[kind].arrivals.is_some());
        Self {
            cells,
            all_cells: net.cells,
            slots: timed.map(|kind| (kind, Vec::new())).collect(),
            bits: 0,
        }
    }

    pub fn words(&self) -> usize {
        self.bits.div_ceil(64) as usize
    }

    /// Turns `words` from the packing of `old` into that of `new`. Both are in their one form.
    pub fn repack(&mut self, old: &State, new: &State, words: &mut Vec<u64>) {
        words.resize(self.words(), 0);
        let Self { cells, slots, bits, .. } = self;
        for (cell, (old, new)) in old.cells.iter().zip(&new.cells[..cells.len()]).enumerate() {
            if old != new {
                let (field, least) = &mut cells[cell];
                field.write(new.wrapping_sub(*least) as u64, words, bits);
            }
        }
        if old.young == new.young {
            return;
        }
        for (kind, slots) in slots {
            let (old, new) = (old.young_of(*kind), new.young_of(*kind));
            slots.resize_with(slots.len().max(new.len()), Slot::default);
            for (index, slot) in slots.iter_mut().enumerate().take(old.len().max(new.len())) {
                let values = new
                    .get(index)
                    .map_or([0; 3], |it| [it.count.into(), -it.born as u64, it.run_out]);
                slot.iter_mut()
                    .zip(values)
                    .for_each(|(field, value)| field.write(value, words, bits));
            }
        }
    }

    pub fn unpack(&self, words: &[u64], state: &mut State) {
        state.now = 0;
        state.cells.clear();
        state.cells.extend(
            self.cells.iter().map(|(field, least)| least.wrapping_add(field.read(words) as i64)),
        );
        state.cells.resize(self.all_cells, 0);
        state.young.clear();
        for &(kind, ref slots) in &self.slots {
            let cohorts = slots.iter().map(|slot| slot.each_ref().map(|field| field.read(words)));
            state.young.extend(cohorts.take_while(|&[count, ..]| count > 0).map(
                |[count, age, run_out]| Cohort {
                    kind,
                    count: count as u32,
                    born: -(age as i64),
                    serial: 0,
                    run_out,
                },
            ));
        }
    }
}
