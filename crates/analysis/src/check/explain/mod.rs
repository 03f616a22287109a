//! Why an ending or an action is unattainable.
//!
//! Its tests are put to the checker one by one, and then more and more of them together. A test
//! that waits for an action that never fires leads on to that action's tests.

mod bringers;
mod forestalled;
mod needs;
mod probes;
mod shortfall;
mod timing;

pub use needs::Needs;
pub use shortfall::{Extreme, bounded};
pub use timing::Soonest;

use std::cell::{Cell, RefCell};

use petriplot_engine::net::{
    Condition, Goal, Id, Net, Pattern, Rule, Statement, Take, Test, Variable,
};
use petriplot_engine::step::{Script, State};
use petriplot_syntax::plot::{NEVER, Step};

use super::logic::{self, conjuncts, obliged};
use super::{Answer, Findings, Question, Walkthrough};
use crate::explore::{Budget, openings};

const LONGEST_CHAIN: usize = 12;
const MOST_TESTS: usize = 200;

/// Each inquiry has so many times the ticks that the visit had, which grow with all the work on the
/// verdicts, within these bounds. Where one question is all that was asked it has the most.
const TIMES_THE_VISIT: u64 = 8;
const LEAST_WORK: u64 = 1_000_000;
const MOST_WORK: u64 = 100_000_000;

/// An explanation ends once so many inquiries have used up their ticks.
const MOST_FAILURES: usize = 2;
const MOST_FAILURES_FOR_ONE_QUESTION: usize = 6;

#[derive(Debug, Default)]
pub struct Explanation {
    /// The first is the question's own, and each leads to the next.
    pub obstacles: Vec<(Question, Obstacle)>,
    /// A play that meets some of the tests of the last, but not the one in its way.
    pub nearest: Option<Walkthrough>,
    /// The action at which the work ran out.
    pub unexplained: Option<Question>,
    /// The tests that it meets.
    pub met: Vec<Test>,
}

/// What keeps an ending from holding, or an action from firing.
#[derive(Debug)]
pub enum Obstacle {
    /// No play meets this test. Where it takes one of some actions to, these are they: those that
    /// never fire, and those that may.
    Unmet { test: Test, by: Option<[Vec<Id<Rule>>; 2]>, extreme: Option<Extreme> },
    /// It asks for a time, and every play comes to one of these endings or gets stuck before that.
    CutShort { test: Test, endings: Vec<Id<Goal>>, gets_stuck: bool },
    /// The action is to fire more often than its `times`.
    UsedUp { times: u32 },
    /// Or more often than the `supply` of what it takes allows. Some play uses an exact one up.
    Scarce { pattern: Pattern, supply: u64, is_exact: bool },
    /// Or no play meets this test of it `after` so many firings.
    RunsOut { test: Test, after: u32 },
    /// Or none does `once` that test holds.
    RunsShort { test: Test, once: Test, extreme: Option<Extreme> },
    /// All that adds to a variable: so much at the start, and so much from each firing of these.
    Sources { variable: Id<Variable>, gains: Vec<(Id<Rule>, i64)> },
    /// The tokens are there in some play, but these actions or an ending come before they are old enough.
    Fleeting { test: Test, takers: Vec<Id<Rule>>, oldest: Option<Step> },
    /// No play meets this test and those at once. With those, it comes no nearer than `extreme`.
    Apart { test: Test, from: Vec<Test>, extreme: Option<Extreme> },
    /// The same, where no play meets the `early` test after step `until`, nor the `late` one by then.
    OneAfterTheOther { early: Test, until: Step, late: Test, soonest: Soonest },
    /// The same, where it asks that it be `before` a step.
    Late { test: Test, others: Vec<Test>, before: Step, soonest: Option<Soonest> },
    /// Wherever all its tests hold, so does one of these endings.
    Forestalled { endings: Vec<Id<Goal>> },
    /// Its tests of the state hold in the nearest play, and no ending does.
    Crowded,
}

impl Findings {
    /// For each ending that is unattainable, and for such an action if it is all that was asked.
    pub fn explain(&mut self, net: &Net, budget: &Budget) {
        let is_wanted = |&question: &Question| match question {
            Question::Ending(_) => true,
            Question::Action(_) => self.answers.len() == 1,
            Question::Lost(_) | Question::Never(_) | Question::DeadEnd => false,
        };
        let refuted = self.answers.iter().filter(|(_, answer)| matches!(answer, Answer::No));
        let questions: Vec<_> = refuted.map(|(&question, _)| question).filter(is_wanted).collect();
        if questions.is_empty() || budget.look().is_err() {
            return;
        }
        let starts = openings(net, &mut budget.clone()).states();
        if starts.is_empty() {
            return;
        }
        let (work, failures) = match self.answers.len() {
            1 => (MOST_WORK, MOST_FAILURES_FOR_ONE_QUESTION),
            _ => (
                self.work.saturating_mul(TIMES_THE_VISIT).clamp(LEAST_WORK, MOST_WORK),
                MOST_FAILURES,
            ),
        };
        for (done, &question) in questions.iter().enumerate() {
            let (work, budget) = (
                work / (1 + done as u64 / 4),
                &budget.share(2.0 / (questions.len() - done + 1) as f64),
            );
            let plays = RefCell::new(
                self.walkthroughs()
                    .map(|it| it.1.script.clone())
                    .take(probes::MOST_PLAYS / 2)
                    .collect(),
            );
            let explainer = Explainer {
                net,
                starts: &starts,
                known: self,
                budget,
                work,
                failures: Cell::new(failures),
                plays,
            };
            let explanation = explainer.explain(question);
            self.explanations
                .extend((!explanation.obstacles.is_empty()).then_some((question, explanation)));
        }
    }
}

struct Explainer<'a> {
    net: &'a Net,
    starts: &'a [State],
    known: &'a Findings,
    budget: &'a Budget,
    work: u64,
    /// How many more inquiries may fail.
    failures: Cell<usize>,
    /// Those found so far, each of which may answer a later probe.
    plays: RefCell<Vec<Script>>,
}

/// An obstacle, and a play that meets some of the other tests.
struct Found {
    obstacle: Obstacle,
    nearest: Option<Walkthrough>,
    met: Vec<Test>,
}

impl Explainer<'_> {
    fn explain(&self, mut question: Question) -> Explanation {
        let mut explanation = Explanation::default();
        while let Some(needs) = self.needs(question).filter(|_| self.budget.look().is_ok()) {
            let is_new = |next: &Question| {
                *next != question && explanation.obstacles.iter().all(|it| it.0 != *next)
            };
            let next = |dead: &[Id<Rule>]| {
                let actions = dead.iter().map(|&it| Question::Action(self.first_dead(it)));
                actions.filter(|_| explanation.obstacles.len() < LONGEST_CHAIN).find(is_new)
            };
            // What waits for an action that is known never to fire takes no search.
            let waiting = needs.iter().find_map(|test| {
                let dead = self.awaited(test).filter(|it| it.iter().all(|&it| self.is_dead(it)))?;
                Some((test.clone(), next(&dead)?, dead))
            });
            let (obstacle, next) = match waiting {
                Some((test, next, dead)) => (
                    Obstacle::Unmet { test, by: Some([dead, Vec::new()]), extreme: None },
                    Some(next),
                ),
                None if matches!(question, Question::Action(it) if self.net.rules[it].is_instant) =>
                {
                    break;
                }
                None => {
                    let Some(found) = self.search(question, &needs) else {
                        explanation.unexplained = Some(question).filter(|it| it.action().is_some());
                        break;
                    };
                    let dead = match &found.obstacle {
                        Obstacle::Unmet { by: Some([dead, _]), .. } => &dead[..],
                        _ => &[],
                    };
                    let next = next(dead);
                    if let Some(further) = self.shortfall(&found.obstacle) {
                        explanation.obstacles.push((question, found.obstacle));
                        explanation.obstacles.extend(further);
                        return Explanation { nearest: None, ..explanation };
                    }
                    (explanation.nearest, explanation.met) = (found.nearest, found.met);
                    (found.obstacle, next)
                }
            };
            explanation.obstacles.push((question, obstacle));
            let Some(next) = next else { break };
            (question, explanation.nearest) = (next, None);
        }
        explanation
    }

    /// Puts the `needs` of a question to the checker one by one, and then more and more together.
    fn search(&self, question: Question, needs: &[Test]) -> Option<Found> {
        let alone = self.probe(needs.iter().map(std::slice::from_ref));
        let unmet =
            alone.iter().position(|answer| matches!(answer, Answer::No)).map(|at| &needs[at]);
        let is_met = |&(_, answer): &(&Test, &Answer)| !matches!(answer, Answer::No);
        let mut met: Vec<Test> =
            needs.iter().zip(&alone).filter(is_met).map(|it| it.0.clone()).collect();
        let young = unmet.and_then(|test| self.met_too_young(test));
        met.splice(..0, young.clone().map(logic::has));

        let mut together = self.probe((1..=met.len()).map(|count| &met[..count]));
        let count = together.iter().take_while(|it| matches!(it, Answer::Yes(_))).count();
        let clash = together.iter().position(|it| matches!(it, Answer::No));
        let mut nearest = match count.checked_sub(1).map(|last| together.swap_remove(last)) {
            Some(Answer::Yes(way)) => way.map(|way| self.shortened(way, &met[..count])),
            _ => None,
        };
        let obstacle = match (unmet.cloned(), young) {
            (Some(test), Some(young)) => {
                let (takers, oldest) = (self.takers(&young, question), self.oldest(&test));
                nearest = nearest.filter(|_| oldest.is_none());
                Obstacle::Fleeting { test, takers, oldest }
            }
            (Some(test), None) if is_time(&test) => self.cut_short(test),
            (Some(test), None) => Obstacle::Unmet {
                extreme: self.extreme(&test, &[]),
                by: self.bringers(&test),
                test,
            },
            (None, _) if clash.is_some() => {
                let mut obstacle = self.clash(&met[clash?], &met[..clash?]);
                if let Obstacle::Late { others, soonest: Some(soonest), .. } = &mut obstacle {
                    let (nearest, met) = (soonest.way.take(), others.clone());
                    return Some(Found { obstacle, nearest, met });
                }
                obstacle
            }
            (None, _) if count == needs.len() => {
                let (obstacle, way) = self.forestalled(question, needs)?;
                nearest = way.or(nearest);
                obstacle
            }
            (None, _) => return None,
        };
        met.truncate(count);
        Some(Found { obstacle, nearest, met })
    }

    /// Its tests of the state, with the deadlines last. An instant action sees states that no
    /// other test does, so its own cannot be put to the checker.
    fn needs(&self, question: Question) -> Option<Vec<Test>> {
        let net = self.net;
        let tests = match question {
            Question::Ending(ending) => net.endings[ending].tests.clone(),
            Question::Action(rule) => {
                let statements = net.rules[rule].body.iter().filter(|it| !it.is_output());
                let required = statements.map_while(|statement| {
                    let Statement::Require { span, test } = statement else { return None };
                    Some(Test { span: *span, condition: Condition::If(test.clone()) })
                });
                let shared = net.rules[rule].bundles().filter(|it| it.len() > 1).map(all_at_once);
                logic::readiness(net, rule).into_iter().chain(shared).chain(required).collect()
            }
            _ => return None,
        };
        let mut needs = logic::with_windows_whole(net, &conjuncts(obliged(&tests)));
        needs.sort_by_key(|test| deadline(net, test).is_some());
        Some(needs).filter(|needs| needs.len() <= MOST_TESTS)
    }

    /// The tokens that `test` asks for without their age, if some play has those.
    fn met_too_young(&self, test: &Test) -> Option<Pattern> {
        let Condition::Has(it @ Pattern { age: Some(_), container: Some(_), .. }) = &test.condition
        else {
            return None;
        };
        let young = Pattern { age: None, ..it.clone() };
        matches!(self.probe_one(&[logic::has(young.clone())]), Answer::Yes(_)).then_some(young)
    }

    /// `test` cannot be met with all the `others`. Often fewer of them are enough.
    fn clash(&self, test: &Test, others: &[Test]) -> Obstacle {
        let pairs: Vec<_> = others.iter().map(|other| [other.clone(), test.clone()]).collect();
        let answers = self.probe(pairs.iter().map(|pair| &pair[..]).filter(|_| others.len() > 1));
        let rival = answers.iter().position(|answer| matches!(answer, Answer::No));
        let (test, mut others) =
            (test.clone(), rival.map_or(others, |at| &others[at..=at]).to_vec());
        for at in (0..others.len()).rev() {
            let fewer = [&others[..at], &others[at + 1..], std::slice::from_ref(&test)].concat();
            if others.len() > 2 && matches!(self.probe_one(&fewer), Answer::No) {
                others.remove(at);
            }
        }
        if let Some(before) = deadline(self.net, &test) {
            return Obstacle::Late { soonest: self.soonest(&others, before), test, others, before };
        }
        let extreme = self.extreme(&test, &others);
        let in_order = match &others[..] {
            [other] if extreme.is_none() => self.one_after_the_other(&test, other),
            _ => None,
        };
        in_order.unwrap_or(Obstacle::Apart { test, from: others, extreme })
    }
}

/// The tokens that takes need between them, where they compete for the same.
fn all_at_once(bundle: &[Take]) -> Test {
    let patterns = || bundle.iter().map(|take| &take.pattern);
    let mut matches: Vec<_> = patterns().flat_map(|it| &it.matches).copied().collect();
    matches.sort_by_key(|it| it.kind);
    matches.dedup_by_key(|it| it.kind);
    let count = patterns().fold(0_u32, |sum, it| sum.saturating_add(it.count));
    logic::has(Pattern { matches, count, age: None, ..bundle[0].pattern })
}

fn is_time(test: &Test) -> bool {
    matches!(test.condition, Condition::Has(Pattern { container: None, .. }))
}

/// For a `<time before>`, the step by which it surely fails.
fn deadline(net: &Net, test: &Test) -> Option<Step> {
    let wait = test.denied()?.pattern().filter(|it| it.container.is_none())?.age?;
    Some(net.waits[wait].law.longest).filter(|&step| step < NEVER)
}
