//! The coming steps in which a will or a chance comes up, drawn 64 at a time.

use petriplot_syntax::plot::{NEVER, Step};

use crate::step::luck::{Key, Rate};

#[derive(Clone, Copy)]
pub struct Upcoming {
    /// It does not come up from this step until `start`.
    known_from: Step,
    start: Step,
    /// A bit for each step from `start` on.
    steps: u64,
}

impl Upcoming {
    pub const UNKNOWN: Self = Self { known_from: NEVER, start: 0, steps: 0 };

    /// The first step from `from` on in which it comes up, if that has been drawn.
    #[inline]
    pub fn next(&self, from: Step) -> Option<Step> {
        let skipped = (from - self.start).clamp(0, 64) as u32;
        let later = self.steps & u64::MAX.unbounded_shl(skipped);
        ((from >= self.known_from) & (later != 0))
            .then(|| self.start + Step::from(later.trailing_zeros()))
    }

    /// As [`Rate::next`], and keeps the steps after that one if they are likely to be asked for.
    #[inline]
    pub fn draw(&mut self, rate: Rate, key: Key, from: Step) -> Step {
        let mut start = from & !7;
        while let Some(steps) = rate.sixty_four(key, start) {
            *self = Self { known_from: from, start, steps };
            if let Some(next) = self.next(from) {
                return next;
            }
            start += 64;
        }
        rate.next(key, from)
    }
}
