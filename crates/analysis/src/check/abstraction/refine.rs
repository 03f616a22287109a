//! Counterexample-guided abstraction refinement, to prove that no play comes to a goal.
//!
//! Which abstraction is small and yet tracks enough cannot be told beforehand, so two take turns.
//! The *eager* one tracks everything that a false play failed on. The *frugal* one shuns whatever has
//! made a search large. Where a false play failed on nothing else, it tracks a hitting set of those
//! things: a few that between them rule out all such plays so far.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::compiled::{Abstraction, Purpose};
use super::flaws::{Flaws, crowding};
use super::groups::{Groups, Sort};
use super::hitting_set::HittingSet;
use super::precision::{Part, Precision};
use super::reach::{Found, Goal, Reach};
use super::step::Stop;
use super::{Tracked, Verdict};
use crate::check::model::Claim;
use crate::check::relax::Relaxation;
use crate::check::search::{Plays, Position};
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// The least work, in ticks, that a frugal abstraction is given before it starts over.
const LEAST_PATIENCE: u64 = 30_000;

const MOST_PARKED: usize = 4;

pub struct Refinement<'a> {
    groups: Rc<Groups<'a>>,
    from: Position,
    /// The question whose goal is to be ruled out, if it is one's. For a dead end or a lost aim,
    /// that is the way out.
    question: Option<Question>,
    /// Holds wherever the goal is reached.
    claim: Claim,
    goal: Goal,
    stops: Vec<Stop>,
    /// The eager one and the frugal one. None once it has nothing more to track.
    lanes: [Option<Lane<'a>>; 2],
    /// What every abstraction tracks, and the finest that each part has had to be tracked.
    base: Precision,
    finest: Precision,
    /// Searches that the frugal one gave up, in case it comes back to them.
    parked: Vec<Lane<'a>>,
    /// The groups that the frugal one shuns, and the false plays that only those rule out.
    shunned: BTreeSet<usize>,
    flaws: HittingSet,
    /// The work that the frugal one has had.
    spent: u64,
    /// See [`Groups::distances`].
    distances: Vec<u32>,
    /// See [`Purpose::is_crowded`].
    is_crowded: bool,
}

#[derive(Default)]
struct Lane<'a> {
    precision: Precision,
    search: Option<(Abstraction<'a>, Reach)>,
    /// The work that this search has had.
    spent: u64,
}

impl<'a> Refinement<'a> {
    pub fn new(
        groups: Rc<Groups<'a>>,
        from: Position,
        question: Option<Question>,
        claim: Claim,
    ) -> Self {
        let model = groups.model;
        let goal = question
            .and_then(Question::action)
            .map_or_else(|| Goal::State(claim.clone()), Goal::Firing);
        let stops = model.endings().map(|claim| (claim, false)).collect();
        // A deadline keeps the search short, besides.
        let deadlines = claim.conjuncts().iter().filter(|it| it.time(false).is_some());
        let base =
            deadlines.fold(Precision::default(), |all, it| all.with(&groups.to_refute(it, true)));
        let lanes = [(); 2].map(|()| Some(Lane { precision: base.clone(), ..Lane::default() }));
        Self {
            distances: groups.distances(&claim),
            groups,
            from,
            question,
            claim,
            goal,
            stops,
            lanes,
            shunned: BTreeSet::new(),
            parked: Vec::new(),
            base,
            finest: Precision::default(),
            flaws: HittingSet::default(),
            spent: 0,
            is_crowded: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.lanes
            .iter()
            .flatten()
            .chain(&self.parked)
            .filter_map(|it| it.search.as_ref())
            .map(|it| it.1.bytes)
            .sum()
    }

    /// Goes on from where it last stopped. A real play that it comes across is noted in `findings`.
    pub fn go_on(
        &mut self,
        (plays, relaxation): (&mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &Budget,
    ) -> Verdict {
        plays.method = Method::Guided;
        for index in [1, 0] {
            let is_copy = |it: &Lane| {
                self.lanes[1 - index]
                    .as_ref()
                    .is_some_and(|other| other.precision == it.precision && other.spent > it.spent)
            };
            let share = if self.lanes.iter().all(Option::is_some) { 2 } else { 1 };
            let mut budget = budget.ration(budget.work() / share, budget.memory() / share as usize);
            // Two that have come to the same would only do the same work.
            let index =
                if self.lanes[index].as_ref().is_some_and(is_copy) { 1 - index } else { index };
            let Some(mut lane) = self.lanes[index].take() else { continue };
            let end = loop {
                match self.round(&mut lane, index == 0, (plays, relaxation), findings, &mut budget)
                {
                    Ok(None) => {}
                    Ok(Some(verdict)) => break Ok(verdict),
                    Err(limit) => break Err(limit),
                }
            };
            match end {
                Ok(Verdict::Hopeless) => {}
                Ok(verdict) => return verdict,
                Err(Limit::Memory) if index == 0 => {}
                Err(Limit::Memory) => self.lanes[index] = Some(self.fresh_lane()),
                Err(_) => self.lanes[index] = Some(lane),
            }
        }
        if self.lanes.iter().all(Option::is_none) { Verdict::Hopeless } else { Verdict::Open }
    }

    /// Searches one abstraction, and refines it. None if that is to be done again.
    fn round(
        &mut self,
        lane: &mut Lane<'a>,
        is_eager: bool,
        (plays, relaxation): (&mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<Verdict>, Limit> {
        let (groups, model) = (self.groups.clone(), self.groups.model);
        let claim = self.claim.clone();
        if let Some(at) =
            self.parked.iter().position(|it| !is_eager && it.precision == lane.precision)
        {
            *lane = Lane { spent: 0, ..self.parked.remove(at) };
        }
        if lane.search.is_none() {
            budget.spend(20 + model.net.rules.len() + model.net.tested_cells / 2)?;
        }
        let (of, reach) = lane.search.get_or_insert_with(|| {
            let claims: Vec<&Claim> = self.stops.iter().map(|it| &it.0).chain([&claim]).collect();
            let rule = self.goal.rule();
            let purpose = Purpose {
                claims: &claims,
                rules: rule.as_slice(),
                is_dead: &relaxation.is_dead,
                is_for_a_game: false,
                is_crowded: self.is_crowded,
            };
            (Abstraction::new(&groups, &lane.precision, &purpose), Reach::default())
        });
        let patience = if is_eager { u64::MAX } else { LEAST_PATIENCE.max(self.spent / 3) };
        let work = budget.work().min(patience.saturating_sub(lane.spent));
        let (mut ration, mut bound) = (
            budget.ration(work, budget.memory()),
            self.question.map(|it| relaxation.heuristic(it)),
        );
        let found = reach.run((of, &self.stops), &self.goal, bound.as_mut(), &mut ration);
        let used = if matches!(found, Err(Limit::Work)) { work } else { work - ration.work() };
        budget.set_work(budget.work() - used);
        lane.spent += used;
        self.spent += if is_eager { 0 } else { used };
        let more = match found {
            Ok(Found::Nothing) => {
                return Ok(Some(Verdict::Proved(Method::Abstraction(Tracked::of(
                    of,
                    reach.states(),
                )))));
            }
            Ok(Found::Crowd(_)) if of.may_interleave => {
                self.is_crowded = true;
                Precision::default()
            }
            Ok(Found::Crowd(rules)) => {
                let is_wanted = |it: &usize| {
                    is_eager || !self.shunned.contains(it) || groups.all[*it].cells.len() == 1
                };
                let more = crowding(&groups, &rules);
                let more = groups
                    .exactly(more.groups().filter(is_wanted).map(|it| groups.all[it].cells[0]));
                reach.bears_crowds = true;
                if lane.precision.includes(&more) {
                    return Ok(None);
                }
                more
            }
            Ok(Found::Way(way)) => {
                let mut flaws = Flaws::new(of, &lane.precision, &claim);
                // The trial is not cut short, or the search would be for nothing.
                let mut trial = budget.ration(
                    budget.work().max(4 * LEAST_PATIENCE).max(4 * lane.spent),
                    budget.memory(),
                );
                let (before, tell) =
                    (trial.work(), &mut |mishap, view: petriplot_engine::step::View| {
                        flaws.note(mishap, view)
                    });
                let end = plays.follow(
                    (&self.from, &way.timetable),
                    self.question,
                    tell,
                    findings,
                    &mut trial,
                );
                let used = 2 * (before - trial.work());
                budget.set_work(budget.work().saturating_sub(used));
                self.spent += if is_eager { 0 } else { used };
                let is_real = |end: &Position| {
                    self.question.is_some()
                        || claim.holds(petriplot_engine::step::View {
                            net: model.net,
                            state: &end.state,
                        })
                };
                if let Some(end) = end?.filter(is_real) {
                    return Ok(Some(Verdict::Refuted(end)));
                }
                let lasting: Vec<_> =
                    flaws.lasting.drain(..).map(|it| groups.punctual(it)).collect();
                let flaws: Vec<_> =
                    flaws.finish(&way).into_iter().map(|it| groups.punctual(it)).collect();
                let is_allowed = |it: &Precision| is_eager || !it.touches(&self.shunned);
                let (mut allowed, shunned): (Vec<_>, Vec<_>) =
                    flaws.into_iter().partition(is_allowed);
                if !is_eager {
                    let rank = |it: &Precision| {
                        (!lasting.contains(it), self.distance(it, &lane.precision))
                    };
                    let best = allowed.iter().map(rank).min();
                    allowed.retain(|it| Some(rank(it)) == best);
                }
                match self.all_but_dear(&allowed, &lane.precision) {
                    Some(more) if is_eager => groups.with_routine(more, |it| it.spends.is_empty()),
                    Some(more) => more,
                    None if shunned.is_empty() => return Ok(Some(Verdict::Hopeless)),
                    None => {
                        self.flaws.add(shunned, |it| groups.cost(it, &Precision::default()));
                        lane.precision.0.retain(|part, _| {
                            !Precision::from_iter([part.clone()]).touches(&self.shunned)
                        });
                        self.flaws.chosen()
                    }
                }
            }
            Err(Limit::Work) if lane.spent >= patience => {
                self.shunned.extend(reach.varied_groups(of));
                let parked = std::mem::replace(lane, self.fresh_lane());
                self.parked.insert(0, parked);
                self.parked.truncate(MOST_PARKED);
                return Ok(None);
            }
            Err(limit) => return Err(limit),
        };
        let precision = self.as_fine_as_before(more.with(&lane.precision));
        *lane = Lane { precision, ..Lane::default() };
        Ok(None)
    }

    /// How far from the goal the farthest of the new parts is. An age counts as farther.
    fn distance(&self, more: &Precision, known: &Precision) -> u32 {
        let of = |part: &Part| match *part {
            Part::Most(group) | Part::Least(group) => self.distances[group],
            Part::Age(group) | Part::Urgency(group) => self.distances[group].saturating_add(1),
            Part::Sum(ref sum, _) => {
                sum.iter().map(|it| self.distances[self.groups.of[it.0]]).min().unwrap_or(0)
            }
            Part::WholeSteps => 0,
        };
        let new = more.0.iter().filter(|&(part, fineness)| known.0.get(part) < Some(fineness));
        new.map(|it| of(it.0)).max().unwrap_or(0)
    }

    fn all_but_dear(&self, flaws: &[Precision], known: &Precision) -> Option<Precision> {
        let least = flaws.iter().map(|it| self.groups.cost(it, known)).min()?;
        let cheap = flaws.iter().filter(|it| self.groups.cost(it, known) <= least + 8);
        Some(cheap.fold(known.clone(), Precision::with))
    }

    /// A variable whose large values had to be told apart once will have to again.
    fn as_fine_as_before(&mut self, mut precision: Precision) -> Precision {
        self.finest.add(&precision);
        for (part, fineness) in &mut precision.0 {
            if let Part::Most(group) | Part::Least(group) = *part
                && self.groups.all[group].sort == Sort::Variable
            {
                *fineness = self.finest.0[part];
            }
        }
        precision
    }

    fn fresh_lane(&mut self) -> Lane<'a> {
        self.flaws.start_over();
        let chosen = self.flaws.chosen().with(&self.base);
        Lane { precision: self.as_fine_as_before(chosen), ..Lane::default() }
    }
}
