//! The warnings that an author can answer, with `intended="NAME"` on the element that they arise in.

use std::collections::BTreeSet;

use super::Span;

/// A kind of likely mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slip {
    Unused,
    NeverFilled,
    NeverSet,
    NoMatch,
    NoTest,
    RetriedChance,
    OutOfRange,
    EmptyWindow,
    FirstDayOnly,
    OtherStep,
    NoEffect,
    PlainBraces,
}

impl Slip {
    pub const NAMED: [(&str, Self); 12] = [
        ("unused", Self::Unused),
        ("never-filled", Self::NeverFilled),
        ("never-set", Self::NeverSet),
        ("no-match", Self::NoMatch),
        ("no-test", Self::NoTest),
        ("retried-chance", Self::RetriedChance),
        ("out-of-range", Self::OutOfRange),
        ("empty-window", Self::EmptyWindow),
        ("first-day-only", Self::FirstDayOnly),
        ("other-step", Self::OtherStep),
        ("no-effect", Self::NoEffect),
        ("plain-braces", Self::PlainBraces),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

/// The stretches of the files in which some slips are intended.
#[derive(Clone, Debug, Default)]
pub struct Intended(BTreeSet<(Slip, Span)>);

impl Intended {
    /// An element must be added before those in it. The stretches of one slip then never overlap.
    pub fn add(&mut self, slip: Slip, stretch: Span) {
        if !self.covers(slip, stretch) {
            self.0.insert((slip, stretch));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `span` starts where `slip` is intended.
    pub fn covers(&self, slip: Slip, span: Span) -> bool {
        let start = span.range().start;
        let last = (slip, Span::new(span.file, start..u32::MAX as usize));
        self.0.range(..=last).next_back().is_some_and(|&(its, stretch)| {
            its == slip && stretch.file == span.file && stretch.range().contains(&start)
        })
    }

    /// The slips that are intended where `span` starts.
    pub fn at(&self, span: Span) -> impl Iterator<Item = Slip> {
        Slip::NAMED.into_iter().map(|(_, slip)| slip).filter(move |&slip| self.covers(slip, span))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slip, Span)> {
        self.0.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_slip_has_its_own_name() {
        super::Slip::NAMED.iter().for_each(|&(name, slip)| assert_eq!(slip.name(), name));
    }
}
