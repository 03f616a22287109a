//! Whether a patch strands a player: every save of the old plot has to restore on the new one, and
//! be able to end there.
//!
//! A no is a play of the old plot whose real save has been restored. A yes comes from visiting every
//! save, or else has two halves. That none is refused is a question about the old plot, whether it
//! can come to one of the [`Hazard`]s. That each can end follows from the new plot's clock, from the
//! old plot where the patch leaves its ways to an ending alone, or from a joint net of both.

mod endings;
mod joint;
mod judge;
mod plays;
#[cfg(test)]
mod properties;
mod questions;
mod visit;

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::Plot;
use petriplot_engine::net::{Condition, Goal, Id, Net, Origin, Test};
use petriplot_engine::step::Script;
use petriplot_engine::story::save::{Hazard, Transfer};

use self::joint::{Comparison, Joint};
use self::judge::Judge;
pub use self::judge::{Fault, Moment, Strand, can_end};
use super::logic::{not, unfired};
use super::without::count_firings;
use super::{Answer, Findings, Inquiry, Method, Polish, Question, Walkthrough};
use crate::explore::{Budget, Limit, openings};

/// In ticks. Each round has so many times the work of the one before.
const FIRST_ROUND: u64 = 2_000_000;
const GROWTH: u64 = 4;

/// With no time limit something else must end the rounds: they stay in proportion to the memory.
const TICKS_PER_BYTE: u64 = 1;

/// Where no proof can come, a save that the patch strands is still sought for so many rounds.
const ROUNDS_TO_SEEK: usize = 2;

/// Of the time that is left.
const SHARE_FOR_THE_VERDICT: f64 = 0.85;
const SHARE_FOR_SHORTENING: f64 = 0.4;

/// How it is known that every save can end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Each of so many different saves was restored.
    Visit(usize),
    /// This ending of the new plot needs only the time.
    Clock(Id<Goal>),
    /// Every way to an ending is still one. The old plot has no dead end, by this method, unless
    /// that was not asked.
    Unchanged(Option<Method>),
    /// The joint net has no such dead end, by this method.
    Joint(Method),
}

/// What is not known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Whether some save is refused.
    Fits,
    /// Whether one that is made while a question is open is.
    Questions,
    /// Whether each can end.
    Ends,
}

#[derive(Default)]
pub struct PatchFindings {
    pub strand: Option<Strand>,
    /// With no strand and no doubt, the patch is safe.
    pub doubts: BTreeSet<Doubt>,
    pub proof: Option<Proof>,
    /// Endings of the old plot, each with a play after which only the old plot can come to it.
    pub lost: BTreeMap<Id<Goal>, Walkthrough>,
    pub lost_is_whole: bool,
    /// What the saves that were restored gave up, because its name is retired.
    pub retired: BTreeSet<String>,
    pub stopped: Option<Limit>,
}

#[derive(Clone, Copy)]
pub struct Patch<'a> {
    pub old: &'a Plot,
    pub new: &'a Plot,
    /// Whether a save may be in a dead end if it was in one before.
    pub ignores_stuck: bool,
    /// The tests turn these off, and hold each method to the others.
    may_visit: bool,
    may_play: bool,
    may_argue: bool,
    most_work: u64,
}

struct Effort<'a> {
    patch: Patch<'a>,
    judge: Judge<'a>,
    transfer: Transfer,
    comparison: Option<Comparison>,
    found: PatchFindings,
    /// The doubts that no more work on their proofs would lift.
    hopeless: BTreeSet<Doubt>,
    /// Whether a visit has come to every save, whatever it could conclude from that.
    is_visited: bool,
    /// The old plot's ways to its endings, as far as they are known.
    ways: BTreeMap<Id<Goal>, Walkthrough>,
}

impl<'a> Patch<'a> {
    pub fn new(old: &'a Plot, new: &'a Plot, ignores_stuck: bool) -> Self {
        Self {
            old,
            new,
            ignores_stuck,
            may_visit: true,
            may_play: true,
            may_argue: true,
            most_work: u64::MAX,
        }
    }

    pub fn check(self, budget: &Budget) -> PatchFindings {
        let doubts = BTreeSet::from([Doubt::Fits, Doubt::Questions, Doubt::Ends]);
        let found = PatchFindings { doubts, ..PatchFindings::default() };
        let deciding = budget.share(SHARE_FOR_THE_VERDICT);
        let Some(transfer) = Transfer::new(self.old, self.new, &|| deciding.look().is_ok()) else {
            return PatchFindings { stopped: deciding.look().err(), ..found };
        };
        let mut effort = Effort {
            patch: self,
            judge: Judge::new(self.old, self.new),
            comparison: transfer.mapping.as_ref().and_then(|it| Comparison::new(&self.old.net, it)),
            transfer,
            found,
            hopeless: BTreeSet::new(),
            is_visited: false,
            ways: BTreeMap::new(),
        };
        let end = effort.decide(&deciding);
        effort.conclude(end, budget)
    }
}

impl Effort<'_> {
    fn decide(&mut self, budget: &Budget) -> Result<(), Limit> {
        let most_work = self.patch.most_work.min(budget.memory() as u64 * TICKS_PER_BYTE);
        let mut work = FIRST_ROUND.min(most_work);
        self.judge.try_inputs();
        for round in 1.. {
            self.judge.work = work / 4;
            let steps: [fn(&mut Self, &Budget); 5] = [
                Self::visit,
                Self::play,
                Self::prove_fits,
                Self::prove_questions,
                Self::prove_ends,
            ];
            for step in steps {
                if self.judge.strand.is_none() && !self.found.doubts.is_empty() {
                    step(self, &budget.ration(work, budget.memory()));
                }
            }
            let is_known_stuck = self.judge.stuck_before.is_some() && !self.patch.ignores_stuck;
            let is_hopeless = |it: &Doubt| {
                self.hopeless.contains(it) && (self.is_visited || *it == Doubt::Questions)
            };
            let is_in_vain = is_known_stuck || self.found.doubts.iter().all(is_hopeless);
            if self.judge.strand.is_some()
                || self.found.doubts.is_empty()
                || (is_in_vain && round >= ROUNDS_TO_SEEK)
            {
                break;
            }
            budget.look()?;
            if work >= most_work {
                return Err(Limit::Work);
            }
            work = work.saturating_mul(GROWTH).min(most_work);
        }
        Ok(())
    }

    fn conclude(mut self, end: Result<(), Limit>, budget: &Budget) -> PatchFindings {
        let stuck_before = self.judge.stuck_before.take().filter(|_| !self.patch.ignores_stuck);
        if let Some(strand) = self.judge.strand.take().or(stuck_before) {
            let strand = self.judge.shortened(strand, &budget.share(SHARE_FOR_SHORTENING));
            (self.found.strand, self.found.proof) = (Some(strand), None);
            self.found.doubts.clear();
        }
        if !self.found.lost_is_whole {
            self.find_lost_endings(&budget.share(1.0));
        }
        let stopped = end.err().filter(|_| !self.found.doubts.is_empty());
        PatchFindings { stopped, retired: self.judge.retired, ..self.found }
    }

    fn is_open(&self, doubt: Doubt) -> bool {
        self.found.doubts.contains(&doubt) && !self.hopeless.contains(&doubt)
    }

    fn prove_fits(&mut self, budget: &Budget) {
        if !self.is_open(Doubt::Fits) {
            return;
        }
        let mut net = Net::clone(&self.patch.old.net);
        let mut question = |hazard: &Hazard| match hazard {
            Hazard::State(tests) => never(&mut net, tests.clone()),
            &Hazard::Ended(ending) => Question::Ending(ending),
            &Hazard::Fired(rule) => {
                count_firings(&mut net, rule);
                let has_fired = Vec::from_iter(unfired(&net, rule, 1).map(not));
                never(&mut net, has_fired)
            }
        };
        let questions = Vec::from_iter(self.transfer.hazards.iter().map(&mut question));
        let findings = inquire(&net, questions, budget);
        for (_, way) in findings.walkthroughs() {
            self.judge.try_play(&way.script, budget);
        }
        self.lift_unless_met(Doubt::Fits, &findings);
    }

    /// `findings` are about all the ways in which the `doubt` could come true.
    fn lift_unless_met(&mut self, doubt: Doubt, findings: &Findings) {
        if findings.answers.values().all(|it| matches!(it, Answer::No)) {
            self.found.doubts.remove(&doubt);
        } else if findings.unknowns() == 0 {
            self.hopeless.insert(doubt);
        }
    }

    fn prove_ends(&mut self, budget: &Budget) {
        if self.is_open(Doubt::Ends)
            && let Some(proof) = self.argue(budget).or_else(|| self.ask_the_joint_net(budget))
        {
            self.found.proof = Some(proof);
            self.found.doubts.remove(&Doubt::Ends);
        }
    }

    fn ways_are_kept(&self) -> bool {
        self.patch.may_argue && self.comparison.as_ref().is_some_and(|it| it.keeps_ways_out)
    }

    /// The new plot's ending that comes whatever the state is, if it has one.
    fn clock_ending(&self) -> Option<Id<Goal>> {
        let net = &self.patch.new.net;
        let mut endings = net.endings.entries().filter(|_| !net.turns && self.patch.may_argue);
        endings.find(|it| it.1.tests.iter().all(comes_in_time)).map(|it| it.0)
    }

    /// The proofs that need no joint net.
    fn argue(&mut self, budget: &Budget) -> Option<Proof> {
        if let Some(ending) = self.clock_ending() {
            return Some(Proof::Clock(ending));
        } else if !self.ways_are_kept() {
            return None;
        } else if self.patch.ignores_stuck {
            return Some(Proof::Unchanged(None));
        }
        let findings = inquire(&self.patch.old.net, vec![Question::DeadEnd], budget);
        findings.walkthroughs().for_each(|it| self.judge.try_play(&it.1.script, budget));
        proof_of_no(&findings).map(|it| Proof::Unchanged(Some(it)))
    }

    fn ask_the_joint_net(&mut self, budget: &Budget) -> Option<Proof> {
        if self.judge.strand.is_some() {
            return None;
        }
        let Some(joint) = self.comparison.as_ref().and_then(Joint::new) else {
            self.hopeless.extend((!self.ways_are_kept()).then_some(Doubt::Ends));
            return None;
        };
        let mut findings = inquire(&joint.net, vec![Question::DeadEnd], budget);
        if let Some(way) = findings.walkthrough(Question::DeadEnd) {
            self.judge.try_play(&joint.before_the_restore(&self.patch.old.net, way), budget);
            // The new plot may have a dead end that no save is in yet.
            let (net, question) = joint.with_claim().filter(|_| self.judge.strand.is_none())?;
            findings = inquire(&net, vec![question], budget);
            for (_, way) in findings.walkthroughs() {
                self.judge.try_play(&joint.before_the_restore(&self.patch.old.net, way), budget);
                self.hopeless.insert(Doubt::Ends);
            }
        }
        let method = proof_of_no(&findings)?;
        self.can_first_saves_end(budget).then_some(Proof::Joint(method))
    }

    /// The joint net restores only after a step, so the saves from before step 0 are seen to here.
    fn can_first_saves_end(&mut self, budget: &Budget) -> bool {
        let ways = openings(&self.patch.old.net, &mut budget.clone());
        ways.stopped.is_none()
            && ways.ways.into_iter().all(|way| {
                let script = Script { opening: way.luck, ..Script::default() };
                self.judge.try_play(&script, budget);
                self.can_surely_end(script, budget)
            })
    }
}

/// Adds the question whether `tests` ever hold together.
fn never(net: &mut Net, tests: Vec<Test>) -> Question {
    Question::Never(net.nevers.add(Goal { origin: Origin::default(), tests, says: Vec::new() }))
}

/// With the work of the `budget`.
fn inquire(net: &Net, questions: Vec<Question>, budget: &Budget) -> Findings {
    if questions.is_empty() {
        return Findings::default();
    }
    let (polish, work) = (Polish::None, budget.work());
    let inquiry = Inquiry { questions, polish, work, ..Inquiry::new(net, Some(Question::DeadEnd)) };
    inquiry.run(&budget.ration(u64::MAX, budget.memory()))
}

/// For findings on one question.
fn proof_of_no(findings: &Findings) -> Option<Method> {
    let (question, _) = findings.answers.iter().find(|it| matches!(it.1, Answer::No))?;
    findings.methods.get(question).cloned()
}

/// Whether the test holds for good once the clock has gone far enough.
fn comes_in_time(test: &Test) -> bool {
    match &test.condition {
        Condition::Has(pattern) => pattern.container.is_none(),
        Condition::All(tests) => tests.iter().all(comes_in_time),
        Condition::Any(tests) => tests.iter().any(comes_in_time),
        Condition::Will(_)
        | Condition::Fired { .. }
        | Condition::Chance(_)
        | Condition::If(_)
        | Condition::Not(_) => false,
    }
}
