//! Makes the proof of a verdict again, in a form that answers further questions without a search.

use std::cell::{Cell as Shared, OnceCell, RefCell};
use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Id, Rule, Test};
use petriplot_syntax::plot::Interval;

use super::{Explainer, deadline};
use crate::check::abstraction::{Invariant, Precision, Refinement, Verdict, merged};
use crate::check::model::Claim;
use crate::check::search::Plays;
use crate::check::{Answer, Findings, Method, Question, counting};
use crate::explore::Budget;

/// In ticks.
const WORK_FOR_A_NEW_PROOF: u64 = 1_500_000;
const WORK_FOR_PROLONGING: u64 = 400_000;
const FIRST_REFINING: u64 = 40_000;
const WORK_FOR_COUNTING: u64 = 20_000;
const WORK_FOR_READING: u64 = 100_000;

/// An abstraction is not searched again if it took more ticks than this. It may take twice as many
/// now, since nothing is passed over.
const DEAREST_PROOF: u64 = 4_000_000;

/// Of a plot with no more states than this, everything is tracked, and so the bounds are tight.
const FEW_STATES: usize = 3000;

pub(super) struct Prover<'e, 'a> {
    pub of: &'e Explainer<'a>,
    basis: Basis<'a>,
    /// See [`Invariant::prolonged`].
    prolonged: OnceCell<Option<Vec<Invariant<'a>>>>,
    deaths: RefCell<BTreeMap<Id<Rule>, bool>>,
    /// How many more cores may be looked at.
    pub cores: Shared<usize>,
}

enum Basis<'a> {
    /// One for each start.
    Invariants(Vec<Invariant<'a>>),
    /// The state equation, and the cells that did not add up.
    Counting(Vec<Cell>),
    /// The whole checker, for a plot that is small enough to visit.
    Inquiries,
}

impl<'e, 'a> Prover<'e, 'a> {
    /// One that [rules `question` out](Self::rules_out), if that can be had.
    pub fn new(of: &'e Explainer<'a>, question: Question, needs: &[Test]) -> Option<Self> {
        let method = of.known.methods.get(&question).or(of.known.proved_lemmas.get(&question));
        let tests = of.going_on(question, needs);
        let is_instant = question.action().is_some_and(|it| of.net.rules[it].is_instant);
        if is_instant && of.activity(question).is_none() {
            return None;
        }
        let claim = if is_instant { Claim::surely(false) } else { of.claim(&tests) };
        let counted = || of.counts_out(&claim).filter(|_| !is_instant).map(Basis::Counting);
        let tracked = |precision, work| {
            of.invariants(question, &claim, precision, work).map(Basis::Invariants)
        };
        let has_deadline = needs.iter().any(|it| deadline(of.net, it).is_some());
        let mut basis = match method {
            _ if of.is_small() => {
                of.groups.first().and_then(|it| tracked(it.everything(), WORK_FOR_A_NEW_PROOF))
            }
            Some(Method::Abstraction(proof)) => {
                let fits = proof.work <= DEAREST_PROOF * of.scale;
                fits.then(|| tracked(proof.precision.clone(), 2 * DEAREST_PROOF)).flatten()
            }
            Some(Method::Counting(_)) if !has_deadline => counted(),
            _ => tracked(Precision::default(), WORK_FOR_A_NEW_PROOF),
        };
        basis = basis.or_else(counted);
        let was_visited =
            matches!(method, Some(Method::Visit | Method::Pruned { .. } | Method::Stubborn { .. }));
        if basis.is_none() && was_visited && !is_instant && matches!(of.inquire(&tests), Answer::No)
        {
            basis = Some(Basis::Inquiries);
        }
        let (prolonged, deaths, cores) = Default::default();
        Some(Self { of, basis: basis?, prolonged, deaths, cores })
    }

    /// Whether it shows that the `needs` of a question never hold while the story goes on.
    pub fn rules_out(&self, question: Question, needs: &[Test]) -> bool {
        match question.action() {
            Some(rule) if self.of.net.rules[rule].is_instant => self.is_never_completed(question),
            _ => self.refutes(&self.of.going_on(question, needs)),
        }
    }

    /// Whether it is proved that no play meets the tests at once.
    pub fn refutes(&self, tests: &[Test]) -> bool {
        let (of, claim) = (self.of, self.of.claim(tests));
        match &self.basis {
            Basis::Invariants(each) => each.iter().all(|invariant| {
                self.reading(|budget| invariant.allows(&claim, budget)) == Ok(false)
            }),
            _ if of.states_meeting(tests).next().is_some() => false,
            Basis::Counting(_) => of.counts_out(&claim).is_some(),
            Basis::Inquiries => matches!(of.inquire(tests), Answer::No),
        }
    }

    /// Whether it is proved never to fire.
    pub fn is_dead(&self, rule: Id<Rule>) -> bool {
        let (of, question) = (self.of, Question::Action(rule));
        if of.is_dead(rule) || matches!(of.known.answers.get(&question), Some(Answer::Yes(_))) {
            return of.is_dead(rule);
        } else if let Some(&known) = self.deaths.borrow().get(&rule) {
            return known;
        }
        // Instant rules may wait for one another.
        self.deaths.borrow_mut().insert(rule, false);
        let awaits_the_dead = |test: &Test| {
            of.awaited(test).is_some_and(|it| it.into_iter().all(|it| self.is_dead(it)))
        };
        let needs = of.needs(question).unwrap_or_default();
        let is_dead = self.rules_out(question, &needs)
            || of.origin(rule).is_some_and(|it| self.is_dead(it))
            || (of.net.rules[rule].is_instant && needs.iter().any(awaits_the_dead));
        self.deaths.borrow_mut().insert(rule, is_dead);
        is_dead
    }

    /// Whether the proof has to do with that cell.
    pub fn rests_on(&self, cell: Cell) -> bool {
        match &self.basis {
            Basis::Invariants(each) => each.iter().any(|it| it.tracks(cell)),
            Basis::Counting(cells) => cells.contains(&cell),
            Basis::Inquiries => false,
        }
    }

    pub fn invariants(&self) -> Option<&[Invariant<'a>]> {
        if let Basis::Invariants(each) = &self.basis { Some(each) } else { None }
    }

    pub fn prolonged(&self) -> Option<&[Invariant<'a>]> {
        let of = self.of;
        let prolong = |budget: &mut Budget| {
            self.invariants()?.iter().map(|it| it.prolonged(budget)).collect()
        };
        self.prolonged
            .get_or_init(|| of.rationed(&of.searching, WORK_FOR_PROLONGING, prolong))
            .as_deref()
    }

    /// See [`Invariant::ages`]. They are in order, and none touches the next.
    pub fn ages(
        &self,
        among: &[Invariant],
        tests: &[Test],
        kinds: &[Cell],
    ) -> Option<Vec<Interval>> {
        let claim = self.of.claim(tests);
        let each =
            among.iter().map(|it| self.reading(|budget| it.ages(&claim, kinds, budget)).ok());
        Some(merged(each.collect::<Option<Vec<_>>>()?.concat()))
    }

    pub fn reading<T>(&self, read: impl FnOnce(&mut Budget) -> T) -> T {
        self.of.rationed(&self.of.asking, WORK_FOR_READING, read)
    }
}

impl<'a> Explainer<'a> {
    pub(super) fn is_small(&self) -> bool {
        self.known.visited_all && self.known.states <= FEW_STATES
    }

    pub(super) fn claim(&self, tests: &[Test]) -> Claim {
        Claim::of_tests(&self.model.ranges, tests)
    }

    /// The cells that do not add up, if the state equation shows that `claim` never holds.
    pub(super) fn counts_out(&self, claim: &Claim) -> Option<Vec<Cell>> {
        let each = self.groups.iter().zip(&self.soonest).map(|(groups, soonest)| {
            let refute = |budget: &mut _| counting::refute_in_time(groups, soonest, claim, budget);
            match self.rationed(&self.asking, WORK_FOR_COUNTING, refute) {
                Ok(Some(Method::Counting(cells))) => Some(cells),
                _ => None,
            }
        });
        Some(each.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?.concat())
    }

    /// The proof had the relaxation pass over hopeless states, so its `precision` may need refining.
    fn invariants(
        &self,
        question: Question,
        claim: &Claim,
        mut precision: Precision,
        work: u64,
    ) -> Option<Vec<Invariant<'a>>> {
        // The ages that a dead rule tests are not told apart, and for an instant one no claim has them.
        let is_dead = |it: Id<Rule>| {
            self.is_dead(it) && !(Question::Action(it) == question && self.net.rules[it].is_instant)
        };
        let is_dead = &Vec::from_iter(self.net.rules.ids().map(is_dead));
        self.rationed(&self.searching, work, |budget| {
            let each = self.groups.iter().zip(self.starts).map(|(groups, start)| {
                let found =
                    Invariant::excluding(claim, groups, &precision, is_dead, budget).ok()?;
                if found.is_some() {
                    return found;
                }
                let findings = &mut Findings::default();
                let plays = &mut Plays::new(self.model, start, findings);
                let mut refinement =
                    Refinement::new(groups.clone(), plays.start(), None, claim.clone())
                        .starting_with(&precision);
                let mut work = FIRST_REFINING;
                precision = loop {
                    budget
                        .spend(work as usize)
                        .ok()
                        .filter(|()| work < WORK_FOR_A_NEW_PROOF * self.scale / 3)?;
                    let ration = budget.ration(work, budget.memory());
                    match refinement.go_on((plays, self.relaxation), findings, &ration) {
                        Verdict::Proved(Method::Abstraction(proof)) => break proof.precision,
                        Verdict::Open => work += work / 2,
                        Verdict::Proved(_) | Verdict::Refuted(_) | Verdict::Hopeless => {
                            return None;
                        }
                    }
                };
                Invariant::excluding(claim, groups, &precision, is_dead, budget).ok()?
            });
            each.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
        })
    }
}
