//! Why an ending or an action is unattainable.
//!
//! A test that waits for an action that never fires leads on to that action. There its tests are cut
//! down to an unsatisfiable core, and the core's figures are read off the proof. Where the core has
//! no time or number to give, regression goes back through the actions that would bring it about.

mod bringers;
mod core;
mod ledger;
mod needs;
mod obstacle;
mod paths;
mod plays;
#[cfg(test)]
mod properties;
mod prover;
mod routine;
mod shortfall;
mod timing;
mod words;

pub use needs::Needs;
pub use obstacle::Explanation;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use petriplot_engine::net::{Condition, Goal, Id, Net, Pattern, Rule, Statement, Take, Test};
use petriplot_engine::step::{State, Taken};
use petriplot_syntax::plot::{NEVER, Step};

use self::obstacle::{
    Amount, Blocked, End, Extreme, Ledger, Link, Nearest, Obstacle, Path, Soonest,
};
use self::plays::KnownPlay;
use self::prover::Prover;
use super::abstraction::{Groups, Routine};
use super::logic::{self, conjuncts, obliged};
use super::model::Model;
use super::relax::Relaxation;
use super::{Answer, Findings, Question};
use crate::explore::{Budget, Openings, openings};

const LONGEST_CHAIN: usize = 16;
const MOST_TESTS: usize = 200;

/// A proof is made again for each way that the opening can go, if there are no more than these.
const MOST_STARTS: usize = 12;

/// The ticks that all the explanations share: for searches, and for questions to what those found.
const WORK_FOR_SEARCHES: u64 = 8_000_000;
const WORK_FOR_QUESTIONS: u64 = 2_000_000;

/// A question that is asked alone has so many times as much.
const TIMES_FOR_ONE_QUESTION: u64 = 8;

impl Findings {
    /// For each ending that is unattainable, and for such an action if it is all that was asked.
    pub fn explain(&mut self, net: &Net, budget: &Budget) {
        let is_alone = self.answers.len() == 1;
        let is_wanted = |&question: &Question| match question {
            Question::Ending(_) => true,
            Question::Action(_) => is_alone,
            Question::Lost(_) | Question::Never(_) | Question::DeadEnd => false,
        };
        let refuted = self.answers.keys().copied().filter(|&it| self.is_refuted(it));
        let questions: Vec<_> = refuted.filter(is_wanted).collect();
        if questions.is_empty() || budget.look().is_err() {
            return;
        }
        let Openings { ways, stopped: None, .. } = openings(net, &mut budget.clone()) else {
            return;
        };
        let (starts, luck): (Vec<_>, _) = ways.into_iter().map(|it| (it.state, it.luck)).unzip();
        let model = Model::new(net);
        let mut relaxation = Relaxation::new(&model);
        relaxation.is_dead =
            net.rules.ids().map(|it| self.is_refuted(Question::Action(it))).collect();
        let few = if starts.len() <= MOST_STARTS { &starts[..] } else { &[] };
        let groups: Vec<Rc<_>> =
            few.iter().map(|start| Groups::new(&model, start).into()).collect();
        let routine = match &groups[..] {
            [only] => routine::routine_behind(self, only, &mut relaxation, budget),
            _ => None,
        };
        let soonest: Vec<_> = few.iter().map(|it| relaxation.soonest_firings(it)).collect();
        for (rule, is_dead) in relaxation.is_dead.iter_mut().enumerate() {
            *is_dead |= !few.is_empty() && soonest.iter().all(|it| it[rule].is_none());
        }
        let scale = if is_alone { TIMES_FOR_ONE_QUESTION } else { 1 };
        let explainer = Explainer {
            net,
            model: &model,
            relaxation: &relaxation,
            starts: &starts,
            luck,
            groups,
            routine,
            soonest,
            known: self,
            plays: OnceCell::new(),
            budget,
            scale,
            searching: Cell::new(scale * WORK_FOR_SEARCHES),
            asking: Cell::new(scale * WORK_FOR_QUESTIONS),
        };
        let mut causes = BTreeMap::new();
        let each = questions.into_iter().map(|it| (it, explainer.explain(it, &mut causes)));
        let explanations: Vec<_> = each.filter(|it| !it.1.obstacles.is_empty()).collect();
        drop(explainer);
        self.explanations.extend(explanations);
    }

    fn is_refuted(&self, question: Question) -> bool {
        matches!(self.answers.get(&question), Some(Answer::No))
            || self.proved_lemmas.contains_key(&question)
    }
}

struct Explainer<'a> {
    net: &'a Net,
    model: &'a Model<'a>,
    relaxation: &'a Relaxation<'a>,
    starts: &'a [State],
    /// For each start, how the opening comes to it.
    luck: Vec<Vec<Taken>>,
    /// For each start, unless there are too many.
    groups: Vec<Rc<Groups<'a>>>,
    soonest: Vec<Vec<Option<Step>>>,
    /// Only where a verdict may rest on it.
    routine: Option<RefCell<Routine<'a>>>,
    known: &'a Findings,
    plays: OnceCell<Vec<KnownPlay<'a>>>,
    budget: &'a Budget,
    /// By which each ration is multiplied.
    scale: u64,
    /// The ticks that are left.
    searching: Cell<u64>,
    asking: Cell<u64>,
}

/// What is in the way of a question, and the actions that never fire and would have helped.
type Cause = (Explanation, Vec<(Test, Id<Rule>)>);

impl<'a> Explainer<'a> {
    /// Many endings may wait for one action, so `causes` keeps what has been found.
    fn explain(&self, first: Question, causes: &mut BTreeMap<Question, Cause>) -> Explanation {
        let (mut all, mut told) = (Explanation::default(), vec![first]);
        let (mut left, mut prover) = (vec![(first, None)], None::<Prover>);
        while let Some((question, lead)) = left.pop().filter(|_| self.budget.look().is_ok()) {
            let Some(needs) = self.needs(question) else { continue };
            all.obstacles.extend(lead);
            let blocked = |obstacle| Blocked { question, given: Vec::new(), obstacle };
            let has_room = all.obstacles.len() < LONGEST_CHAIN;
            let waiting = |is_dead: &dyn Fn(Id<Rule>) -> bool| {
                needs.iter().filter(|_| has_room).find_map(|test| {
                    let dead = self.awaited(test).filter(|it| it.iter().all(|&it| is_dead(it)))?;
                    let mut causes = dead.iter().map(|&it| self.first_dead(it, is_dead));
                    let next = causes.find(|&it| !told.contains(&Question::Action(it)));
                    let is_told = dead.iter().all(|&it| !self.net.rules[it].origin.is_lowered());
                    let is_all = dead.is_empty() && shortfall::threshold(self, test).is_none();
                    (is_told && (next.is_some() || is_all))
                        .then(|| (Obstacle::Awaits { test: test.clone(), dead }, next))
                })
            };
            let mut awaited = waiting(&|rule| self.is_dead(rule));
            if awaited.is_none() && !causes.contains_key(&question) && !self.is_small() {
                let missed = self.missed_by_the_routine(question, &needs);
                causes.extend(missed.map(|it| (question, (it, Vec::new()))));
            }
            if awaited.is_none() && !causes.contains_key(&question) {
                let proved = |it: &Option<Prover>| {
                    waiting(&|rule| it.as_ref().is_some_and(|it| it.is_dead(rule)))
                };
                awaited = proved(&prover);
                if awaited.is_none()
                    && !prover.as_ref().is_some_and(|it| it.rules_out(question, &needs))
                {
                    prover = Prover::new(self, question, &needs);
                    awaited = proved(&prover);
                }
            }
            if let Some((obstacle, next)) = awaited {
                all.obstacles.push(blocked(obstacle));
                left.extend(next.map(|it| (Question::Action(it), None)));
                told.extend(next.map(Question::Action));
                continue;
            }
            let cause = || match &prover {
                Some(prover) => prover.cause(question, &needs),
                None => (self.unproved(question, &needs), Vec::new()),
            };
            let (found, untaken) = causes.entry(question).or_insert_with(cause).clone();
            all.obstacles.extend(found.obstacles);
            all.nearest = all.nearest.or(found.nearest);
            all.unexplained = all.unexplained.or(found.unexplained).filter(|_| self.scale == 1);
            for (test, dead) in untaken.into_iter().rev().filter(|_| has_room) {
                let next = Question::Action(self.first_dead(dead, &|it| self.is_dead(it)));
                if !told.contains(&next) {
                    told.push(next);
                    left.push((next, Some(blocked(Obstacle::Untaken { test, dead }))));
                }
            }
        }
        all
    }

    /// Where no proof could be had again: the verdict, and what the plays that are known show.
    fn unproved(&self, question: Question, needs: &[Test]) -> Explanation {
        let (net, mut found) = (self.net, Explanation::default());
        let is_plain = match question.action().map(|it| &net.rules[it]) {
            Some(rule) if rule.is_instant => {
                let obstacle = self.interrupted(question, |_| None);
                return Explanation { obstacles: Vec::from_iter(obstacle), ..found };
            }
            Some(rule) => !may_be_crowded(net, rule),
            None => true,
        };
        let blocked = |obstacle| Blocked { question, given: Vec::new(), obstacle };
        let ready = self.going_on(question, needs);
        if let Some(way) = (!is_plain).then(|| self.search_for(&ready)).flatten() {
            found.nearest = Some(Nearest { way, met: needs.to_vec(), unmet: None });
            return Explanation { obstacles: vec![blocked(Obstacle::Crowded)], ..found };
        }
        let mut tests = needs.to_vec();
        tests.retain(|it| !is_bookkeeping(net, it));
        let best = self.best_played(&tests);
        let ledger = best.as_ref().and_then(|it| self.ledger_of(&it.0, &[]));
        let obstacles = [Obstacle::Unresolved { tests, is_plain, best }].into_iter();
        found.obstacles = obstacles.chain(ledger.map(Obstacle::Ledger)).map(blocked).collect();
        Explanation { unexplained: Some(question), ..found }
    }

    /// Its tests of the state, with the deadlines last. An instant action sees states that no
    /// other test does, so nothing is proved of its own.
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

    /// The endings that would come first if they held, and that may.
    fn rivals(&self, question: Question) -> impl Iterator<Item = Id<Goal>> {
        let is_earlier =
            move |it: &Id<Goal>| !matches!(question, Question::Ending(own) if own <= *it);
        let earlier = self.net.endings.ids().take_while(is_earlier);
        earlier.filter(|&it| !self.known.is_refuted(Question::Ending(it)))
    }

    fn unended(&self, ending: Id<Goal>) -> Test {
        logic::not(logic::all(self.net.endings[ending].tests.iter().cloned()))
    }

    /// The `needs`, and that no rival ending holds.
    fn going_on(&self, question: Question, needs: &[Test]) -> Vec<Test> {
        needs.iter().cloned().chain(self.rivals(question).map(|it| self.unended(it))).collect()
    }

    /// Gives `work` up to so many of the ticks in a `pool`.
    fn rationed<T>(&self, pool: &Cell<u64>, most: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        let ticks = pool.get().min(most.saturating_mul(self.scale));
        let mut ration = self.budget.ration(ticks, self.budget.memory() / 4);
        let result = work(&mut ration);
        pool.set(pool.get() - (ticks - ration.work()));
        result
    }
}

/// Whether it can fail to fire in every play, though its tests of the state hold in some.
fn may_be_crowded(net: &Net, rule: &Rule) -> bool {
    let mut denies_luck = false;
    for test in &rule.open_tests {
        test.walk(&mut |test, nots| denies_luck |= nots > 0 && test.is_open());
    }
    let is_exact =
        !rule.has_require && rule.binding.is_none() && rule.bundles().all(|it| it.len() == 1);
    let is_outranked = net.rules.iter().any(|it| !it.is_instant && it.priority > rule.priority);
    net.turns || is_outranked || denies_luck || !is_exact || !rule.conflicts.is_empty()
}

/// A token that only the lowering or an outcome has it take.
fn is_bookkeeping(net: &Net, test: &Test) -> bool {
    test.pattern().and_then(|it| it.container).is_some_and(|id| {
        let container = &net.containers[id];
        container.is_bag || (container.origin.is_lowered() && net.setting.period_of(id).is_none())
    })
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

/// For a `<time reached>`, the first step in which it can hold.
fn opening(net: &Net, test: &Test) -> Option<Step> {
    let wait = test.pattern().filter(|it| it.container.is_none())?.age?;
    Some(net.waits[wait].law.shortest)
}

/// For a `<time before>`, the step by which it surely fails.
fn deadline(net: &Net, test: &Test) -> Option<Step> {
    let wait = test.denied()?.pattern().filter(|it| it.container.is_none())?.age?;
    Some(net.waits[wait].law.longest).filter(|&step| step < NEVER)
}

fn all_but<T: Clone>(things: &[T], at: usize) -> Vec<T> {
    [&things[..at], &things[at + 1..]].concat()
}
