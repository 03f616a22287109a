//! Inputs that can be made smaller, and the greedy search that proptest shrinks them by.

use std::fmt::{self, Debug};

use proptest::strategy::ValueTree;

/// An input of a property.
pub trait Case: Clone + 'static {
    /// As a failure prints it.
    fn show(&self) -> String;

    /// Every input that is one step smaller, the largest steps first.
    fn smaller(self) -> impl Iterator<Item = Self>;

    /// Shrinking passes over an input that is not valid, such as a plot that does not load.
    fn is_valid(&self) -> bool {
        true
    }
}

/// A list, such as of keys or patches, shrinks by losing items.
impl<T: Clone + Debug + 'static> Case for Vec<T> {
    fn show(&self) -> String {
        format!("{self:?}")
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        (0..self.len()).rev().map(move |at| [&self[..at], &self[at + 1..]].concat())
    }
}

impl<A: Case, B: Case> Case for (A, B) {
    fn show(&self) -> String {
        format!("{}\n{}", self.0.show(), self.1.show())
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        let (a, b) = self.clone();
        let firsts = self.0.smaller().map(move |it| (it, b.clone()));
        firsts.chain(self.1.smaller().map(move |it| (a.clone(), it)))
    }

    fn is_valid(&self) -> bool {
        self.0.is_valid() && self.1.is_valid()
    }
}

/// `items` with one of them replaced, in each way that `smaller` offers.
pub(crate) fn with_one_smaller<T: Clone>(
    items: &[T],
    smaller: impl Fn(&T) -> Vec<T>,
) -> Vec<Vec<T>> {
    let mut all = Vec::new();
    for (at, item) in items.iter().enumerate() {
        all.extend(smaller(item).into_iter().map(|it| {
            let mut items = items.to_vec();
            items[at] = it;
            items
        }));
    }
    all
}

/// proptest asks for `Debug`.
pub(crate) struct Shown<T>(pub T);

impl<T: Case> Debug for Shown<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.show())
    }
}

/// Takes each step that keeps the failure, in passes, until a whole pass finds none.
pub(crate) struct Shrinker<T> {
    failing: T,
    /// The smaller input that is being tried.
    trial: Option<T>,
    untried: Box<dyn Iterator<Item = T>>,
    /// How many steps of this pass have lost the failure.
    passed_over: usize,
    has_shrunk_in_this_pass: bool,
}

impl<T: Case> Shrinker<T> {
    pub fn new(failing: T) -> Self {
        let untried = Box::new(failing.clone().smaller());
        Self { failing, trial: None, untried, passed_over: 0, has_shrunk_in_this_pass: false }
    }

    fn try_next(&mut self) -> bool {
        self.trial = self.untried.next();
        if self.trial.is_none() && self.has_shrunk_in_this_pass {
            *self = Self::new(self.failing.clone());
            self.trial = self.untried.next();
        }
        self.trial.is_some()
    }
}

impl<T: Case> ValueTree for Shrinker<T> {
    type Value = Shown<T>;

    fn current(&self) -> Shown<T> {
        Shown(self.trial.as_ref().unwrap_or(&self.failing).clone())
    }

    /// The current input fails.
    fn simplify(&mut self) -> bool {
        if let Some(smaller) = self.trial.take() {
            self.untried = Box::new(smaller.clone().smaller().skip(self.passed_over));
            (self.failing, self.has_shrunk_in_this_pass) = (smaller, true);
        }
        self.try_next()
    }

    /// The current input does not.
    fn complicate(&mut self) -> bool {
        self.passed_over += 1;
        self.try_next()
    }
}
