//! Folds a function over many cells of a packed row, by table look-ups on a few bits at a time.

use petriplot_engine::net::Cell;

use crate::explore::packing::{Field, Packing, Piece};

/// A table has 2 to the power of this many entries at most.
const WINDOW_BITS: u32 = 8;

/// A function of one cell, whose results are joined in any order: a commutative monoid.
pub trait Reading: Copy {
    type Total: Copy;
    const NOTHING: Self::Total;

    fn of(self, value: u64) -> Self::Total;

    fn join(a: Self::Total, b: Self::Total) -> Self::Total;
}

pub struct Lookup<R: Reading> {
    /// Each window spans whole fields, and has its table at that offset.
    windows: Vec<(Piece, usize)>,
    tables: Vec<R::Total>,
    /// The fields that are too wide for a table, or in pieces.
    others: Vec<(Field, Vec<R>)>,
}

impl<R: Reading> Lookup<R> {
    pub fn new(packing: &Packing, readings: impl Iterator<Item = (Cell, R)>) -> Self {
        let mut lookup = Self { windows: Vec::new(), tables: Vec::new(), others: Vec::new() };
        let place = |&(cell, _): &(Cell, R)| {
            let low = packing.field(cell).low;
            (low.word, low.shift)
        };
        let mut readings: Vec<_> = readings.collect();
        readings.sort_by_key(place);
        let mut narrow = Vec::new();
        for group in readings.chunk_by(|a, b| a.0 == b.0) {
            let (field, readings) = (packing.field(group[0].0), group.iter().map(|it| it.1));
            if field.higher.is_empty() && field.width() <= WINDOW_BITS {
                narrow.extend(readings.map(|reading| (field.low, reading)));
            } else {
                lookup.others.push((field.clone(), readings.collect()));
            }
        }
        let mut rest = &narrow[..];
        while let Some(&(first, _)) = rest.first() {
            let is_in_sight = |&&(it, _): &&(Piece, R)| {
                it.word == first.word && it.shift + it.width() <= first.shift + WINDOW_BITS
            };
            let seen;
            (seen, rest) = rest.split_at(rest.iter().take_while(is_in_sight).count());
            lookup.add_window(seen);
        }
        lookup
    }

    fn add_window(&mut self, seen: &[(Piece, R)]) {
        let (first, last) = (seen[0].0, seen[seen.len() - 1].0);
        let window = Piece::new(first.word, first.shift, last.shift + last.width() - first.shift);
        self.windows.push((window, self.tables.len()));
        self.tables.extend((0..=window.mask).map(|bits| {
            let value = |piece: Piece| bits >> (piece.shift - window.shift) & piece.mask;
            seen.iter().map(|&(piece, it)| it.of(value(piece))).fold(R::NOTHING, R::join)
        }));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.tables[..])
    }

    /// Joins the result for each of `rows` into that row's total. It goes table by table, so that
    /// each stays in the L1 cache.
    pub fn join_to(&self, rows: &[u64], stride: usize, totals: &mut [R::Total]) {
        for &(window, offset) in &self.windows {
            let (word, table) =
                (window.word as usize, &self.tables[offset..=offset + window.mask as usize]);
            // This lets the compiler drop the bounds checks in the loop.
            assert!(word < stride && !table.is_empty());
            for (row, total) in rows.chunks_exact(stride).zip(&mut *totals) {
                let bits = (row[word] >> window.shift) as usize & (table.len() - 1);
                *total = R::join(*total, table[bits]);
            }
        }
        for (field, readings) in &self.others {
            for (row, total) in rows.chunks_exact(stride).zip(&mut *totals) {
                let value = field.read(row);
                *total = readings.iter().map(|it| it.of(value)).fold(*total, R::join);
            }
        }
    }
}
