//! Subsumption: whether some stored row of bounds is at least as large as another in every place.

/// So many rows, or blocks of them, share one row of their greatest bounds.
const BLOCK: usize = 8;

/// Rows of one width.
#[derive(Default)]
pub struct Cover {
    rows: Vec<i64>,
    count: usize,
    /// The greatest bounds of each block of rows, then of each block of those, and so on.
    levels: Vec<Vec<i64>>,
}

impl Cover {
    pub fn row(&self, index: usize) -> &[i64] {
        let width = self.rows.len() / self.count;
        &self.rows[index * width..][..width]
    }

    /// Returns its index.
    pub fn add(&mut self, row: &[i64]) -> usize {
        let (width, mut block) = (row.len(), self.count);
        self.rows.extend_from_slice(row);
        self.count += 1;
        for level in &mut self.levels {
            block /= BLOCK;
            match level.get_mut(block * width..(block + 1) * width) {
                Some(most) => most.iter_mut().zip(row).for_each(|(a, b)| *a = *b.max(a)),
                None => level.extend_from_slice(row),
            }
        }
        let top = self.levels.last().unwrap_or(&self.rows);
        if top.len() > BLOCK * width {
            let most = |block: &[i64]| {
                let column = |at| block.iter().skip(at).step_by(width).copied().max();
                (0..width).filter_map(column).collect::<Vec<_>>()
            };
            self.levels.push(top.chunks(BLOCK * width).flat_map(most).collect());
        }
        self.count - 1
    }

    /// The index of one that includes `row`. It counts the rows that it compares.
    pub fn find(&self, row: &[i64], compared: &mut usize) -> Option<usize> {
        self.find_in(self.levels.len(), 0, row, compared)
    }

    fn find_in(
        &self,
        level: usize,
        block: usize,
        row: &[i64],
        compared: &mut usize,
    ) -> Option<usize> {
        let rows = level.checked_sub(1).map_or(&self.rows, |it| &self.levels[it]);
        let (width, first) = (row.len(), block * BLOCK);
        // The newest are the likeliest.
        (first..(first + BLOCK).min(rows.len() / width)).rev().find_map(|at| {
            *compared += 1;
            match rows[at * width..][..width].iter().zip(row).all(|(a, b)| a >= b) {
                true if level == 0 => Some(at),
                true => self.find_in(level - 1, at, row, compared),
                false => None,
            }
        })
    }
}
