//! A plot as the proofs read it: what each rule needs, and what it changes.
//!
//! Only this module and `abstraction::firing` look inside a rule. Both take it apart field by field, so a
//! new construct does not compile until they account for it.

mod changes;
mod claim;
mod makings;
mod movers;
mod sums;
mod transients;

pub use changes::{Changes, Flow, Gate, Set};
pub use claim::{Bound, Claim};
pub use movers::Movers;
pub use sums::{Ranges, Sum, is_small, tidy};

use petriplot_engine::net::{Aim, Cell, Id, Net, Rule};
use petriplot_syntax::plot::{Interval, Weight};

use super::Question;

/// An ending is known not to hold with any of so many before it. More would cost their square.
const RIVAL_ENDINGS: usize = 32;

pub struct Model<'a> {
    pub net: &'a Net,
    pub ranges: Ranges,
    pub movers: Movers,
    /// For each cell, the rules that have it among their `Changes::cells`.
    pub touchers: Vec<Vec<Id<Rule>>>,
    rules: Vec<Outline>,
}

pub struct Outline {
    /// Holds whenever the rule is ready.
    pub ready: Claim,
    /// Whether the rule is also ready whenever that holds.
    pub is_exact: bool,
    /// The part of `ready` that is not asked again at its turn.
    pub tested_once: Claim,
    /// The ranges of some variables as it has its turn, by the tests that are asked again then.
    pub at_its_turn: Vec<(Cell, Interval)>,
    pub changes: Changes,
}

impl<'a> Model<'a> {
    pub fn new(net: &'a Net) -> Self {
        let ranges = Ranges::of(net);
        let rules: Vec<_> = net.rules.iter().map(|rule| Outline::of(net, &ranges, rule)).collect();
        let mut movers = Movers::none(net.tested_cells);
        let mut touchers = vec![Vec::new(); net.tested_cells];
        for (id, Outline { changes, .. }) in net.rules.ids().zip(&rules) {
            changes.moves().for_each(|(cell, by)| movers.add(id, cell, by));
            changes.cells().for_each(|cell| touchers[cell].push(id));
        }
        touchers.iter_mut().for_each(Vec::dedup);
        Self { net, ranges, movers, touchers, rules }
    }

    pub fn rule(&self, rule: Id<Rule>) -> &Outline {
        &self.rules[rule.index()]
    }

    pub fn rules(&self) -> impl Iterator<Item = (Id<Rule>, &Outline)> {
        self.net.rules.ids().zip(&self.rules)
    }

    /// For each ending, what its own tests claim.
    pub fn endings(&self) -> impl Iterator<Item = Claim> {
        self.net.endings.iter().map(|ending| Claim::of_tests(&self.ranges, &ending.tests))
    }

    /// Holds at some point of every play that answers `question` with yes. For a dead end or a lost
    /// aim it is the reverse: it holds at some point of every way out.
    pub fn goal(&self, question: Question) -> Claim {
        let (net, of_tests) = (self.net, |tests| Claim::of_tests(&self.ranges, tests));
        match question {
            Question::Ending(ending) => {
                let earlier = self.endings().take(ending.index().min(RIVAL_ENDINGS));
                Claim::all(
                    [of_tests(&net.endings[ending].tests)]
                        .into_iter()
                        .chain(earlier.map(Claim::denied)),
                )
                .simplified(net)
            }
            Question::Never(never) => of_tests(&net.nevers[never].tests),
            Question::Action(rule) => self.rule(rule).ready.clone(),
            Question::Lost(claim) => match &net.possibilities[claim].aim {
                Aim::Ending(ending) => self.goal(Question::Ending(*ending)),
                Aim::Tests(tests) => of_tests(tests),
            },
            Question::DeadEnd if net.endings.is_empty() => {
                Claim::any(self.rules.iter().map(|rule| rule.ready.clone()))
            }
            Question::DeadEnd => Claim::any(self.endings()),
        }
    }

    /// About how many ticks of a budget one step of this plot is worth.
    pub fn step_cost(&self) -> usize {
        step_cost(self.net)
    }
}

pub fn step_cost(net: &Net) -> usize {
    1 + (net.cells + net.rules.len() + net.endings.len()) / 100
}

impl Outline {
    fn of(net: &Net, ranges: &Ranges, rule: &Rule) -> Self {
        let Rule {
            times,
            fired,
            weight,
            state_tests,
            open_tests,
            takes,
            has_require,
            binding,
            still,
            // What it changes.
            clears: _,
            puts: _,
            body: _,
            // These can only keep a ready rule from firing, which whoever counts on that looks at.
            conflicts: _,
            priority: _,
            is_instant: _,
            // These follow from the rest, or mean nothing to a play.
            origin: _,
            is_hidden: _,
            site: _,
            trigger_of: _,
            needs: _,
            spends: _,
            writes: _,
            reads: _,
        } = rule;
        let changes = Changes::of(net, ranges, rule);
        let mut ready: Vec<Claim> = takes.iter().map(|take| Claim::has(&take.pattern)).collect();
        ready.extend([state_tests, open_tests].map(|tests| Claim::of_tests(ranges, tests)));
        let is_left =
            fired.zip(*times).map(|(cell, times)| Claim::at_least([cell], times).denied());
        let has_weight = match weight {
            Weight::Varying(weight) => Some(Claim::above_zero(ranges, weight)),
            Weight::Fixed(_) => None,
        };
        let tests = rule.tests().filter(|it| it.expression().is_none());
        let tests = tests.map(|it| Claim::of_test(ranges, it));
        let tested_once = Claim::all(tests.chain(is_left.clone()).chain(has_weight.clone()));
        ready.extend(is_left.into_iter().chain(changes.required.iter().cloned()).chain(has_weight));
        let is_exact =
            !has_require && binding.is_none() && rule.bundles().all(|bundle| bundle.len() == 1);
        let still = Claim::all(still.iter().map(|it| Claim::of_condition(ranges, it)));
        let at_its_turn = still.conjuncts().iter().filter_map(|part| match part {
            Claim::Within(Bound { sum, range }) => match sum[..] {
                [(cell, 1)] if cell >= net.kinds.len() => Some((cell, *range)),
                _ => None,
            },
            _ => None,
        });
        let at_its_turn = at_its_turn.collect();
        Self { ready: Claim::all(ready), is_exact, tested_once, at_its_turn, changes }
    }
}
