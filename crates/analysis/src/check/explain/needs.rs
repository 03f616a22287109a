//! The actions that every way to an ending has in it.

use petriplot_engine::net::{Id, Net, Rule};

use crate::check::{Answer, Findings, Inquiry, Polish, Question, Walkthrough, without};
use crate::explore::Budget;

/// Both lists are in the order of the walkthrough. Some play does without any other action.
#[derive(Debug, Default)]
pub struct Needs {
    pub proved: Vec<Id<Rule>>,
    pub undecided: Vec<Id<Rule>>,
}

impl Findings {
    /// For each ending that is attainable.
    pub fn find_needs(&mut self, net: &Net, budget: &Budget) {
        let ways: Vec<_> =
            self.walkthroughs().filter(|it| matches!(it.0, Question::Ending(_))).collect();
        let mut all = Vec::new();
        for (done, &(question, walkthrough)) in ways.iter().enumerate() {
            let suspects = fired(walkthrough);
            if budget.look().is_err() {
                all.push((question, Needs { proved: Vec::new(), undecided: suspects }));
                continue;
            }
            let (mut proved, mut open) = (Vec::new(), suspects.clone());
            let (budget, mut undecided) = (budget.share(1.0 / (ways.len() - done) as f64), vec![]);
            while let Some(rule) = open.pop() {
                match way_round(net, question, rule, &budget.share(2.0 / (open.len() + 2) as f64)) {
                    Answer::No => proved.push(rule),
                    Answer::Yes(Some(other)) => {
                        let used = fired(&other);
                        open.retain(|it| used.contains(it));
                        undecided.retain(|it| used.contains(it));
                    }
                    Answer::Yes(None) | Answer::Unknown => undecided.push(rule),
                }
            }
            let [proved, undecided] = [proved, undecided]
                .map(|some| suspects.iter().copied().filter(|it| some.contains(it)).collect());
            all.push((question, Needs { proved, undecided }));
        }
        self.needs.extend(all);
    }
}

fn way_round(net: &Net, question: Question, rule: Id<Rule>, budget: &Budget) -> Answer {
    if budget.look().is_err() {
        return Answer::Unknown;
    }
    let net = without(net, &[rule], &[]);
    let inquiry = Inquiry { polish: Polish::None, ..Inquiry::new(&net, Some(question)) };
    inquiry.run(budget).answers.remove(&question).unwrap_or_default()
}

fn fired(walkthrough: &Walkthrough) -> Vec<Id<Rule>> {
    let mut seen = foldhash::HashSet::default();
    let fired = walkthrough.beats.iter().flat_map(|beat| &beat.fired);
    fired.copied().filter(|&rule| seen.insert(rule)).collect()
}
