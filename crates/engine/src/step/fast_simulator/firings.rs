//! What a simulation keeps of a run's firings.

use petriplot_syntax::plot::Step;

use crate::net::{Id, Net, Rule};

#[derive(Clone)]
pub struct Firings {
    pub count: u64,
    /// Each once.
    pub rules: Vec<Id<Rule>>,
    /// By rule, the step in which it first fired.
    firsts: Vec<Option<u32>>,
}

impl Firings {
    pub fn new(net: &Net) -> Self {
        Self { count: 0, rules: Vec::new(), firsts: vec![None; net.rules.len()] }
    }

    #[inline]
    pub fn first(&self, rule: Id<Rule>) -> Option<Step> {
        self.firsts[rule.index()].map(Step::from)
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.rules.drain(..).for_each(|rule| self.firsts[rule.index()] = None);
    }

    #[inline]
    pub fn note(&mut self, rule: Id<Rule>, step: Step) {
        self.count += 1;
        if let first @ None = &mut self.firsts[rule.index()] {
            *first = Some(step as u32);
            self.rules.push(rule);
        }
    }
}
