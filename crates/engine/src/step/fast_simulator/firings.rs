//! What a simulation keeps of a run's firings.

use petriplot_syntax::plot::Step;

use crate::net::{Id, Net, Rule};

/// No step that is begun is this late.
const UNFIRED: u32 = u32::MAX;

#[derive(Clone)]
pub struct Firings {
    pub count: u64,
    /// So many of `rules` have fired. One to spare lets a firing be noted without a branch.
    distinct: usize,
    rules: Vec<Id<Rule>>,
    /// By rule, the step in which it first fired.
    firsts: Vec<u32>,
}

impl Firings {
    pub fn new(net: &Net) -> Self {
        let (rules, firsts) =
            (vec![Id::new(0); net.rules.len() + 1], vec![UNFIRED; net.rules.len()]);
        Self { count: 0, distinct: 0, rules, firsts }
    }

    /// Each that has fired, once.
    #[inline]
    pub fn rules(&self) -> &[Id<Rule>] {
        &self.rules[..self.distinct]
    }

    #[inline]
    pub fn first(&self, rule: Id<Rule>) -> Option<Step> {
        Some(self.firsts[rule.index()]).filter(|&it| it != UNFIRED).map(Step::from)
    }

    pub fn clear(&mut self) {
        self.rules[..self.distinct].iter().for_each(|rule| self.firsts[rule.index()] = UNFIRED);
        (self.count, self.distinct) = (0, 0);
    }

    #[inline]
    pub fn note(&mut self, rule: Id<Rule>, step: Step) {
        let first = &mut self.firsts[rule.index()];
        self.count += 1;
        self.rules[self.distinct] = rule;
        self.distinct += usize::from(*first == UNFIRED);
        *first = (*first).min(step as u32);
    }
}
