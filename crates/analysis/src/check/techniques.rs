//! One round of every technique but the visit: cheap evidence first, then for each open question a
//! search for a play and the proofs that there is none.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use petriplot_engine::step::State;
use petriplot_syntax::plot::Step;

use super::abstraction::{Groups, Liveness, Refinement, Routine, Verdict, is_amid_instants};
use super::deadlock::deadlock;
use super::model::Model;
use super::relax::Relaxation;
use super::scheduling::schedule;
use super::search::{Plays, Walks};
use super::seeker::{Seeker, Successes};
use super::suspects::Suspects;
use super::{Answer, Findings, Question, counting, stubborn};
use crate::explore::{Budget, Limit};

/// A walk has at most one move for so many ticks of its round, and may always have so many moves.
const TICKS_PER_MOVE_OF_A_WALK: u64 = 1000;
const SHORTEST_WALK: usize = 200;

/// Walks from a new milestone find what they will within so many ticks.
const WORK_FOR_BRIEF_WALKS: u64 = 150_000;

/// A question that another open one stands in the way of has this part of the work for proofs.
const SHARE_BEHIND_ANOTHER: u64 = 12;

/// The routine's windows are worked out once a round has so much work.
const WORK_FOR_THE_ROUTINE: u64 = 300_000;

/// Lemmas are sought for so many goals.
const MOST_LEMMAS: usize = 8;

/// Of more endings than this only the last are ranked, since one that catches all stands last.
const ENDINGS_RANKED: usize = 64;

/// A round looks at one action for so many of its ticks, so that they do not hold up the endings.
const TICKS_PER_ACTION: u64 = 2000;

pub struct Techniques<'a> {
    model: &'a Model<'a>,
    start: &'a State,
    relaxation: Relaxation<'a>,
    pub plays: Plays<'a>,
    walks: Walks,
    successes: Successes,
    /// Whether the last round found plays that walks can go on from.
    do_walks_pay: bool,
    /// Whether the last round's searches found any. Then the next may well find more.
    pub is_finding_plays: bool,
    /// None where no proof applies.
    groups: Option<Rc<Groups<'a>>>,
    /// For each rule, the fewest steps after which it can have fired.
    soonest: Vec<Option<Step>>,
    /// Whether the relaxation has all the windows that it can have.
    knows_routine: bool,
    efforts: BTreeMap<Question, Effort<'a>>,
    /// See [`Self::find_lemmas`].
    lemmas: Vec<Question>,
    after_each_turn: &'a dyn Fn(&Findings),
}

/// The work on one question that is kept from round to round.
#[derive(Default)]
struct Effort<'a> {
    seeker: Seeker,
    refinement: Option<Refinement<'a>>,
    liveness: Option<Liveness<'a>>,
    suspects: Suspects<'a>,
    /// The proofs that no more work would help.
    hopeless: BTreeSet<Proof>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    StateEquation,
    Scheduling,
    Abstraction,
    StubbornSets,
}

impl Proof {
    /// The cheapest first.
    pub const ALL: [Self; 4] =
        [Self::StateEquation, Self::Scheduling, Self::Abstraction, Self::StubbornSets];
}

impl<'a> Techniques<'a> {
    pub fn new(
        model: &'a Model<'a>,
        start: &'a State,
        findings: &Findings,
        after_each_turn: &'a dyn Fn(&Findings),
    ) -> Self {
        let (net, relaxation) = (model.net, Relaxation::new(model));
        Self {
            model,
            start,
            plays: Plays::new(model, start, findings),
            walks: Walks::new(model, start),
            groups: (!is_amid_instants(net, start)).then(|| Groups::new(model, start).into()),
            successes: Successes::default(),
            soonest: Vec::new(),
            knows_routine: false,
            do_walks_pay: true,
            is_finding_plays: false,
            relaxation,
            efforts: BTreeMap::new(),
            lemmas: Vec::new(),
            after_each_turn,
        }
    }

    /// Each open question has about so much `work` for each technique. Returns about how much came
    /// to nothing.
    pub fn take_turns(&mut self, findings: &mut Findings, budget: &Budget, work: u64) -> u64 {
        self.rule_out(findings, budget);
        let start = self.plays.start();
        self.plays.notice(&start, findings);
        let is_first = self.efforts.is_empty();
        if is_first {
            // It often takes less than one walk does.
            self.each_open(findings, budget, work / 4, |it, question, findings, work, _| {
                if question.action().is_none() {
                    it.prove(
                        question,
                        Proof::StateEquation,
                        findings,
                        &budget.ration(work, budget.memory() / 4),
                    );
                }
            });
        }
        let before = findings.settled.len();
        let brief = (work / 2).min(WORK_FOR_BRIEF_WALKS);
        let walking = match findings.is_open(Question::DeadEnd) {
            true => work / 2,
            false => (work / 16).max(if self.do_walks_pay { brief } else { 0 }),
        };
        _ = self.walk(findings, &mut budget.ration(walking, budget.memory() / 8));
        self.do_walks_pay = findings.settled.len() > before && is_first;
        let before = findings.settled.len();
        let seeking =
            self.each_open(findings, budget, work, |it, question, findings, work, is_next| {
                let work = work / if is_next { 1 } else { 3 };
                it.seek(question, findings, &budget.ration(work, budget.memory() / 4));
            });
        self.is_finding_plays = findings.settled.len() > before;
        self.do_walks_pay |= self.is_finding_plays;
        if self.is_finding_plays {
            _ = self.walk(findings, &mut budget.ration(brief / 2, budget.memory() / 8));
        }
        if work >= WORK_FOR_THE_ROUTINE && !self.is_finding_plays {
            self.learn_routine(findings, &budget.ration(work / 2, budget.memory() / 4));
        }
        self.find_lemmas(findings, budget);
        let share = budget.memory() / 2 / findings.open().len().clamp(1, 2);
        let proving =
            self.each_open(findings, budget, work, |it, question, findings, work, is_next| {
                let work = if is_next { work } else { work / SHARE_BEHIND_ANOTHER };
                let work = if it.is_finding_plays { work } else { 2 * work };
                // Of a flood of actions, nearly all are one short search away.
                let is_sought =
                    it.efforts.get(&question).is_some_and(|it| it.seeker.has_had_a_turn());
                if !is_sought && question.action().is_some() && !it.lemmas.contains(&question) {
                    return;
                }
                for proof in Proof::ALL {
                    it.prove(question, proof, findings, &budget.ration(work, share));
                }
                it.rule_out(findings, budget);
                it.make_room(budget.memory() / 2);
            });
        self.efforts.retain(|&question, _| findings.is_open(question));
        seeking + proving
    }

    /// The open questions about a goal that no other stands in the way of, the lemmas among them.
    pub fn next_goals(&self, findings: &Findings) -> Vec<Question> {
        let mut open = findings.open();
        open.extend(self.lemmas.iter().filter(|&&it| findings.is_open(it)));
        open.retain(|it| !it.is_trap());
        self.relaxation.frontier(self.start, &open)
    }

    /// By rule, whether it is proved to fire in no play.
    pub fn dead_rules(&self) -> &[bool] {
        &self.relaxation.is_dead
    }

    /// Finds the rules that nobody asks about, but that no play has come to and that some open goal
    /// cannot do without. That one never fires is often far easier to prove.
    fn find_lemmas(&mut self, findings: &mut Findings, budget: &Budget) {
        let (open, mut lemmas) = (findings.open(), Vec::new());
        let unfired = self.model.net.rules.ids().filter(|&it| !self.plays.has_fired(it));
        let unfired = unfired.map(Question::Action);
        let unfired: Vec<_> = unfired
            .filter(|it| !findings.answers.contains_key(it) || findings.is_open(*it))
            .collect();
        let mut next = self.relaxation.frontier(self.start, &unfired);
        next.retain(|it| open.binary_search(it).is_err());
        let goals = open.iter().filter(|it| !it.is_trap() && it.action().is_none());
        for &goal in goals.take(MOST_LEMMAS).filter(|_| !next.is_empty() && budget.look().is_ok()) {
            let mut heuristic = self.relaxation.heuristic(goal);
            let wants = heuristic.plan(self.start).map_or(Vec::new(), |it| it.wants);
            let mut rules =
                wants.iter().map(|it| it.rule).filter(|&it| next.contains(&Question::Action(it)));
            lemmas.extend(rules.find(|&rule| {
                heuristic.shunned = vec![rule];
                heuristic.plan(self.start).is_none()
            }));
        }
        self.lemmas = BTreeSet::from_iter(lemmas).into_iter().map(Question::Action).collect();
        self.lemmas.iter().for_each(|&it| findings.ask_lemma(it));
    }

    /// Gives the relaxation the windows of the world's routine, and asks it again.
    pub fn learn_routine(&mut self, findings: &mut Findings, budget: &Budget) {
        let is_wanted = !self.knows_routine && findings.open().iter().any(|it| !it.is_trap());
        let Some(groups) = self.groups.clone().filter(|_| is_wanted) else { return };
        let mut routine = Routine::new(groups, &self.soonest, &self.relaxation.is_dead, budget);
        self.relaxation.keep_to(&mut routine, self.model, &mut budget.clone());
        self.knows_routine = routine.is_whole;
        let before = findings.settled.len();
        self.soonest.clear();
        self.rule_out(findings, budget);
        findings.heeds_routine |= findings.settled.len() > before;
    }

    /// Asks the relaxation again whenever an action has been proved never to fire.
    pub fn rule_out(&mut self, findings: &mut Findings, budget: &Budget) {
        let mut has_news = self.soonest.is_empty();
        for (question, _) in findings.answers.iter().filter(|it| matches!(it.1, Answer::No)) {
            let is_dead = question.action().map(|rule| &mut self.relaxation.is_dead[rule.index()]);
            has_news |= is_dead.is_some_and(|it| !std::mem::replace(it, true));
        }
        if has_news {
            self.relaxation.rule_out(self.start, findings, budget);
            self.soonest = self.relaxation.soonest_firings(self.start);
            (self.relaxation.is_dead.iter_mut().zip(&self.soonest))
                .for_each(|(is_dead, it)| *is_dead |= it.is_none());
            (self.after_each_turn)(findings);
        }
    }

    pub fn walk(&mut self, findings: &mut Findings, budget: &mut Budget) -> Result<(), Limit> {
        let moves =
            SHORTEST_WALK.max((budget.work() / TICKS_PER_MOVE_OF_A_WALK).min(1 << 20) as usize);
        let traps: Vec<_> = findings.open().into_iter().filter(|it| it.is_trap()).collect();
        let mut heuristics: Vec<_> =
            traps.iter().map(|&it| self.relaxation.heuristic(it)).collect();
        let mut walk = || -> Result<(), Limit> {
            while !findings.open().is_empty() {
                budget.spend(1 + findings.answers.len() / 16)?;
                findings.may_replay()?;
                let (suspects, sample) =
                    self.walks.walk(&mut self.plays, (&traps, moves), findings, budget)?;
                let samples = traps.last().filter(|&&it| it == Question::DeadEnd).zip(sample);
                let suspects = suspects.into_iter().map(|(trap, at)| (trap, at, true));
                for (trap, at, is_suspect) in
                    suspects.chain(samples.map(|(&trap, at)| (trap, at, false)))
                {
                    let heuristic = &mut heuristics[traps.partition_point(|&it| it < trap)];
                    if !findings.is_open(trap) {
                        continue;
                    }
                    budget.spend(heuristic.cost)?;
                    if heuristic.soonest(&at.state).is_none() {
                        self.plays.report(&at, trap, findings);
                    } else if trap == Question::DeadEnd {
                        self.walks.note_reach(&at, heuristic.reach());
                    }
                    if is_suspect {
                        self.efforts.entry(trap).or_default().suspects.add(at);
                    }
                }
                self.plays.report_actions(findings);
                (self.after_each_turn)(findings);
            }
            Ok(())
        };
        let end = walk();
        self.plays.report_actions(findings);
        end
    }

    pub fn seek(&mut self, question: Question, findings: &mut Findings, budget: &Budget) {
        let effort = self.efforts.entry(question).or_default();
        if question.is_trap() {
            let tools = (self.model, &mut self.plays, &self.relaxation);
            _ = effort.suspects.examine(
                question,
                tools,
                findings,
                &mut budget.ration(budget.work() / 2, budget.memory()),
            );
        } else {
            let tools = (&mut self.plays, &self.relaxation, &mut self.successes);
            effort.seeker.take_turn(question, tools, findings, budget);
        }
        self.plays.report_actions(findings);
    }

    pub fn prove(
        &mut self,
        question: Question,
        proof: Proof,
        findings: &mut Findings,
        budget: &Budget,
    ) {
        let (model, effort) = (self.model, self.efforts.entry(question).or_default());
        let Some(groups) = self.groups.clone() else { return };
        if !findings.is_open(question) || effort.hopeless.contains(&proof) || budget.look().is_err()
        {
            return;
        }
        let is_deadlock = question == Question::DeadEnd && model.net.endings.is_empty();
        let claim = || if is_deadlock { deadlock(model) } else { model.goal(question) };
        let tools = (&mut self.plays, &self.relaxation);
        let verdict = match proof {
            Proof::Abstraction if question.is_trap() && !is_deadlock => {
                let new = || {
                    Liveness::new(
                        groups,
                        question,
                        &likely_endings(findings, (model, self.start), tools.1),
                    )
                };
                effort.liveness.get_or_insert_with(new).go_on(tools, findings, budget)
            }
            _ if question.is_trap() && !is_deadlock => Verdict::Hopeless,
            Proof::Abstraction => {
                let new = || {
                    Refinement::new(
                        groups,
                        tools.0.start(),
                        (!is_deadlock).then_some(question),
                        claim(),
                    )
                };
                effort.refinement.get_or_insert_with(new).go_on(tools, findings, budget)
            }
            Proof::StateEquation => {
                let ration = &mut budget.ration(budget.work() / 4, budget.memory());
                match counting::refute_in_time(&groups, &self.soonest, &claim(), ration) {
                    Ok(method) => method.map_or(Verdict::Hopeless, Verdict::Proved),
                    Err(_) => Verdict::Open,
                }
            }
            Proof::Scheduling if is_deadlock || model.net.waits.is_empty() => Verdict::Hopeless,
            Proof::Scheduling => schedule((model, question), tools, findings, &mut budget.clone())
                .unwrap_or(Verdict::Open),
            Proof::StubbornSets => {
                let asked = (!is_deadlock).then_some(question);
                stubborn::refute(model, tools.0, (asked, &claim()), findings, &mut budget.clone())
            }
        };
        match verdict {
            Verdict::Proved(method) => findings.settle(question, Answer::No, method),
            Verdict::Refuted(at) if question.is_trap() => {
                effort.suspects.add_likely(at);
                effort.hopeless.extend(is_deadlock.then_some(proof));
            }
            Verdict::Refuted(_) | Verdict::Hopeless => _ = effort.hopeless.insert(proof),
            Verdict::Open => {}
        }
        self.plays.report_actions(findings);
    }

    /// Drops the largest searches until those that are kept fit.
    fn make_room(&mut self, memory: usize) {
        let bytes = |it: &Effort| {
            it.refinement.as_ref().map_or(0, Refinement::bytes)
                + it.liveness.as_ref().map_or(0, Liveness::bytes)
                + it.seeker.errands.bytes
        };
        while self.efforts.values().map(bytes).sum::<usize>() > memory {
            if let Some(largest) = self.efforts.values_mut().max_by_key(|it| bytes(it)) {
                (largest.refinement, largest.liveness, largest.seeker.errands) = Default::default();
            }
        }
    }

    /// Lets `technique` try each open question. Failures shrink the ration, so that many hard
    /// questions cost little more than one, while any number of easy ones are all answered.
    fn each_open(
        &mut self,
        findings: &mut Findings,
        budget: &Budget,
        work: u64,
        mut technique: impl FnMut(&mut Self, Question, &mut Findings, u64, bool),
    ) -> u64 {
        let mut open = findings.open();
        let lemmas = self.lemmas.iter().filter(|&&it| findings.is_open(it));
        open.extend(lemmas.take(if open.is_empty() { 0 } else { MOST_LEMMAS }));
        let frontier: BTreeSet<_> =
            self.relaxation.frontier(self.start, &open).into_iter().collect();
        // The play for a late action shows the early ones on its way.
        open.sort_by_key(|it| {
            it.action()
                .map(|rule| (!frontier.contains(it), std::cmp::Reverse(self.soonest[rule.index()])))
        });
        let actions = open.iter().filter(|it| it.action().is_some()).count();
        open.truncate(open.len() - actions.saturating_sub(1 + (work / TICKS_PER_ACTION) as usize));
        let (mut failures, mut wasted) = (0, 0);
        for question in open {
            if findings.is_open(question) && budget.look().and(findings.may_replay()).is_ok() {
                let work = work / (1 + failures / 2);
                let is_next = frontier.contains(&question);
                technique(self, question, findings, work, is_next);
                (self.after_each_turn)(findings);
                if findings.is_open(question) {
                    // Actions are many, and most are answered on the way to something else.
                    failures += u64::from(is_next || question.action().is_some());
                    wasted += if is_next { work } else { 0 };
                }
            }
        }
        wasted
    }
}

/// The endings that may be attainable, the easiest first: by the clock, by idling, by few actions.
/// Each comes with whether more than the clock may bring it about with no will or chance.
fn likely_endings(
    findings: &Findings,
    (model, start): (&Model, &State),
    relaxation: &Relaxation,
) -> Vec<(usize, bool)> {
    let ranked = model
        .net
        .endings
        .ids()
        .zip(model.endings())
        .skip(model.net.endings.len().saturating_sub(ENDINGS_RANKED))
        .filter_map(|(id, claim)| {
            let question = Question::Ending(id);
            if claim.conjuncts().iter().all(|it| it.time(true).is_some()) {
                return Some((0, 0, id.index(), false));
            }
            let is_idle = findings.walkthrough(question).is_some_and(|it| it.wills() == 0);
            let mut heuristic = relaxation.heuristic(question);
            let plan = heuristic.plan(start)?;
            heuristic
                .shunned
                .extend(model.rules().filter(|it| it.1.ready.is_avoidable()).map(|it| it.0));
            let may_come = is_idle || heuristic.plan(start).is_some();
            let wills = plan.wants.iter().filter(|it| !model.net.rules[it.rule].spends.is_empty());
            let is_out = matches!(findings.answers.get(&question), Some(Answer::No));
            (!is_out).then(|| (2 - u8::from(is_idle), wills.count(), id.index(), may_come))
        });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable_by_key(|&(sort, wills, id, _)| (sort, wills, std::cmp::Reverse(id)));
    ranked.into_iter().map(|it| (it.2, it.3)).collect()
}
