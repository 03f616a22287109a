//! Sets of steps, as lists of stretches.

use petriplot_syntax::plot::{NEVER, Step};

/// Each stretch runs from one step to just before another. They are in order, and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Steps(Vec<(Step, Step)>);

impl Steps {
    pub fn always() -> Self {
        Self::from(0)
    }

    pub fn from(step: Step) -> Self {
        Self::of([(step, NEVER)])
    }

    pub fn of(stretches: impl IntoIterator<Item = (Step, Step)>) -> Self {
        let mut all = Vec::from_iter(stretches.into_iter().filter(|(from, to)| from < to));
        all.sort_unstable();
        all.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        Self(all)
    }

    pub fn stretches(&self) -> &[(Step, Step)] {
        &self.0
    }

    pub fn first(&self) -> Option<Step> {
        self.0.first().map(|it| it.0)
    }

    /// Its first step, unless it comes round again.
    pub fn opening(&self) -> Option<Step> {
        self.first().filter(|_| self.0.len() == 1)
    }

    /// The step after its last.
    pub fn end(&self) -> Step {
        self.0.last().map_or(0, |it| it.1)
    }

    pub fn or(&self, other: &Self) -> Self {
        Self::of(self.0.iter().chain(&other.0).copied())
    }

    pub fn and(&self, other: &Self) -> Self {
        self.rest().or(&other.rest()).rest()
    }

    /// All the other steps.
    pub fn rest(&self) -> Self {
        let starts = [0].into_iter().chain(self.0.iter().map(|it| it.1));
        Self::of(starts.zip(self.0.iter().map(|it| it.0).chain([NEVER])))
    }

    pub fn before(&self, step: Step) -> Self {
        Self::of(self.0.iter().map(|&(from, to)| (from, to.min(step))))
    }
}
