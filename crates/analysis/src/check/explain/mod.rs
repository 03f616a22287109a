//! Why an ending or an action is unattainable.
//!
//! Its tests are put to the checker one by one, and then more and more of them together. A test
//! that waits for an action that never fires leads on to that action's tests.

mod forestalled;
mod needs;
mod shortfall;

pub use needs::Needs;
pub use shortfall::Extreme;

use petriplot_engine::net::{
    Condition, Goal, Id, Law, Net, Origin, Pattern, Rule, Statement, Table, Take, Test, Wait,
};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{NEVER, Step};

use super::model::logic::{self, conjuncts, obliged, rewritten};
use super::model::{Claim, Model, Outline};
use super::relax::Relaxation;
use super::{Answer, Findings, Inquiry, Polish, Question, Walkthrough};
use crate::explore::{Budget, openings};

const LONGEST_CHAIN: usize = 12;
const MOST_TESTS: usize = 200;

/// Each inquiry may have so many ticks, and so many times what the verdicts took.
const WORK: u64 = 16_000_000;
const TIMES_THE_VERDICTS: u64 = 8;

#[derive(Debug, Default)]
pub struct Explanation {
    /// The first is the question's own, and each leads to the next.
    pub obstacles: Vec<(Question, Obstacle)>,
    /// A play that meets some of the tests of the last, but not the one in its way.
    pub nearest: Option<Walkthrough>,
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
    /// The tokens are there in some play, but these actions or an ending come before they are old enough.
    Fleeting { test: Test, takers: Vec<Id<Rule>> },
    /// No play meets this test and those at once.
    Apart { test: Test, from: Vec<Test> },
    /// The same, where it asks that it be `before` a step. None meets the others before `soonest`.
    Late { test: Test, others: Vec<Test>, before: Step, soonest: Option<Step> },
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
        let (model, starts) = (Model::new(net), openings(net, &mut budget.clone()).states());
        if starts.is_empty() {
            return;
        }
        let work = WORK.saturating_add(self.work.saturating_mul(TIMES_THE_VERDICTS));
        for (question, place) in questions.into_iter().zip(4..) {
            let work = work / (place / 4);
            let explainer = Explainer { model: &model, starts: &starts, known: self, budget, work };
            let explanation = explainer.explain(question);
            self.explanations
                .extend((!explanation.obstacles.is_empty()).then_some((question, explanation)));
        }
    }
}

struct Explainer<'a> {
    model: &'a Model<'a>,
    starts: &'a [State],
    known: &'a Findings,
    budget: &'a Budget,
    work: u64,
}

impl Explainer<'_> {
    fn explain(&self, mut question: Question) -> Explanation {
        let mut explanation = Explanation::default();
        while let Some(needs) = self.needs(question).filter(|_| self.budget.look().is_ok()) {
            let alone = self.probe(needs.iter().map(std::slice::from_ref));
            let unmet = alone.iter().position(|answer| matches!(answer, Answer::No));
            let is_met = |&(_, answer): &(&Test, &Answer)| matches!(answer, Answer::Yes(_));
            let mut met: Vec<Test> =
                needs.iter().zip(&alone).filter(is_met).map(|it| it.0.clone()).collect();
            let young = unmet.and_then(|unmet| self.met_too_young(&needs[unmet]));
            let by = unmet.filter(|_| young.is_none()).and_then(|it| self.bringers(&needs[it]));
            met.splice(..0, young.clone().map(logic::has));
            let is_new = |next: &Question| {
                *next != question && explanation.obstacles.iter().all(|it| it.0 != *next)
            };
            let next = (by.iter().flat_map(|[dead, _]| dead).map(|&it| Question::Action(it)))
                .filter(|_| explanation.obstacles.len() < LONGEST_CHAIN)
                .find(|next| is_new(next) && self.needs(*next).is_some());

            let mut together = self.probe((1..=met.len()).map(|count| &met[..count]));
            let count = together.iter().take_while(|it| matches!(it, Answer::Yes(_))).count();
            let mut nearest = None;
            let obstacle = match (unmet, together.get(count)) {
                (Some(unmet), _) => match (needs[unmet].clone(), young) {
                    (test, Some(it)) => {
                        Obstacle::Fleeting { test, takers: self.takers(&it, question) }
                    }
                    (test, None) if is_time(&test) => self.cut_short(test),
                    (test, None) => Obstacle::Unmet { extreme: self.extreme(&test), test, by },
                },
                (None, Some(Answer::No)) => self.clash(&met[count], &met[..count]),
                (None, None) if met.len() == needs.len() => {
                    let Some((obstacle, way)) = self.forestalled(question, &needs) else { break };
                    nearest = way;
                    obstacle
                }
                _ => break,
            };
            let shortfall = match &obstacle {
                Obstacle::Unmet { test, extreme: Some(Extreme::Most(most)), .. } => {
                    self.shortfall(test, *most)
                }
                _ => None,
            };
            explanation.obstacles.push((question, obstacle));
            explanation.met = met[..count].to_vec();
            explanation.nearest = match count.checked_sub(1).map(|last| together.swap_remove(last))
            {
                Some(Answer::Yes(way)) => nearest.or(way),
                _ => nearest,
            };
            if let Some((rule, obstacle)) = shortfall {
                explanation.obstacles.push((Question::Action(rule), obstacle));
                explanation.nearest = None;
                break;
            }
            let Some(next) = next else { break };
            question = next;
        }
        explanation
    }

    /// Its tests of the state, with the deadlines last. None for an instant action, which sees
    /// states that no other test does.
    fn needs(&self, question: Question) -> Option<Vec<Test>> {
        let net = self.model.net;
        let tests = match question {
            Question::Ending(ending) => net.endings[ending].tests.clone(),
            Question::Action(rule) if !net.rules[rule].is_instant => {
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
        let mut needs = conjuncts(obliged(&tests));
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

    /// The other actions that may take such tokens, if only to put them back young.
    fn takers(&self, pattern: &Pattern, asked: Question) -> Vec<Id<Rule>> {
        let takes = |&(rule, outline): &(Id<Rule>, &Outline)| {
            let (changes, action) = (&outline.changes, Question::Action(rule));
            let taken = changes.all_flows().filter_map(|flow| flow.from);
            action != asked
                && !matches!(self.known.answers.get(&action), Some(Answer::No))
                && taken
                    .chain(changes.clears.clone())
                    .any(|cell| pattern.cells().any(|it| it == cell))
        };
        self.model.rules().filter(takes).map(|(rule, _)| rule).collect()
    }

    /// The actions that `test` waits for: those that never fire, and the others.
    fn bringers(&self, test: &Test) -> Option<[Vec<Id<Rule>>; 2]> {
        let (net, claim) = (self.model.net, Claim::of_test(&self.model.ranges, test));
        let awaited = |state| self.model.movers.awaited(&claim, View { net, state });
        let mut rules = self.starts.iter().map(awaited).collect::<Option<Vec<_>>>()?.concat();
        rules.sort_unstable();
        rules.dedup();
        let questions = rules.iter().map(|&rule| Question::Action(rule));
        let found = self.ask(net, questions.filter(|it| !self.known.answers.contains_key(it)));
        let (dead, others) = rules.into_iter().partition(|&rule| {
            let answers = [self.known, &found].map(|it| it.answers.get(&Question::Action(rule)));
            answers.iter().any(|answer| matches!(answer, Some(Answer::No)))
        });
        Some([dead, others])
    }

    /// `test` cannot be met with all the `others`. Often one of them is enough.
    fn clash(&self, test: &Test, others: &[Test]) -> Obstacle {
        let pairs: Vec<_> = others.iter().map(|other| [other.clone(), test.clone()]).collect();
        let answers = self.probe(pairs.iter().map(|pair| &pair[..]).filter(|_| others.len() > 1));
        let rival = answers.iter().position(|answer| matches!(answer, Answer::No));
        let (test, others) = (test.clone(), rival.map_or(others, |at| &others[at..=at]).to_vec());
        let Some(before) = deadline(self.model.net, &test) else {
            return Obstacle::Apart { test, from: others };
        };
        let net = self.with_nevers(std::iter::once(&others[..]));
        let relaxation = Relaxation::new(&Model::new(&net));
        let mut compass = relaxation.compass(Question::Never(Id::new(0)));
        let soonest = self.starts.iter().filter_map(|start| compass.soonest(start)).min();
        Obstacle::Late { test, others, before, soonest: soonest.filter(|&step| step >= before) }
    }

    /// For each list of tests, whether some play can meet them all at once.
    fn probe<'t>(&self, lists: impl Iterator<Item = &'t [Test]>) -> Vec<Answer> {
        let net = self.with_nevers(lists);
        self.ask(&net, net.nevers.ids().map(Question::Never)).answers.into_values().collect()
    }

    fn probe_one(&self, tests: &[Test]) -> Answer {
        self.probe(std::iter::once(tests)).pop().unwrap_or_default()
    }

    fn ask(&self, net: &Net, questions: impl Iterator<Item = Question>) -> Findings {
        let questions = questions.collect();
        Inquiry { questions, polish: Polish::None, work: self.work, ..Inquiry::new(net, None) }
            .run(self.budget)
    }

    /// A `never` has no luck, so a drawn wait that is to be over is taken at its shortest.
    fn with_nevers<'t>(&self, lists: impl Iterator<Item = &'t [Test]>) -> Net {
        let mut net = Net { nevers: Table::default(), ..self.model.net.clone() };
        for tests in lists {
            let test = rewritten(tests, &mut |leaf, helps| match leaf.pattern() {
                Some(it @ Pattern { age: Some(wait), .. }) if helps => {
                    let law = Law::exactly(net.waits[*wait].law.shortest);
                    let wait =
                        Wait { law, redraw: false, lapses: None, ..net.waits[*wait].clone() };
                    logic::has(Pattern { age: Some(net.waits.add(wait)), ..it.clone() })
                }
                _ => leaf.clone(),
            });
            net.nevers.add(Goal { origin: Origin::default(), tests: vec![test], says: Vec::new() });
        }
        net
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
