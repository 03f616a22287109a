//! Asks once for all the rules that take the same tokens, as the rivals for a token mostly do.

use foldhash::HashMap;
use petriplot_engine::net::{Id, Net, Rule, Take};
use petriplot_engine::step::{Known, View};

#[derive(Clone)]
pub struct TakeMemo {
    /// By rule. Those of a class take the same.
    classes: Vec<u32>,
    /// By class: the round in which it was last asked about, and the answer.
    answers: Vec<(u64, bool)>,
    round: u64,
}

impl TakeMemo {
    pub fn new(net: &Net) -> Self {
        let mut found = HashMap::default();
        let wanted = |Take { pattern, .. }: &Take| {
            (pattern.cells().collect::<Vec<_>>(), pattern.count, pattern.age)
        };
        let class = |rule: &Rule| {
            let next = found.len() as u32;
            *found.entry(rule.takes.iter().map(wanted).collect::<Vec<_>>()).or_insert(next)
        };
        let classes = net.rules.iter().map(class).collect();
        Self { classes, answers: vec![(0, false); found.len()], round: 1 }
    }

    /// To be called when the state has changed.
    pub fn forget(&mut self) {
        self.round += 1;
    }

    /// See [`View::can_take`].
    #[inline]
    pub fn can_take(&mut self, view: View, rule: Id<Rule>) -> bool {
        let answer = &mut self.answers[self.classes[rule.index()] as usize];
        if answer.0 != self.round {
            *answer = (self.round, view.can_take(&view.net.rules[rule], &mut Known));
        }
        answer.1
    }
}
