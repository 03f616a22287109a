//! Counterexample-guided abstraction refinement, to prove that no play comes to a goal.
//!
//! Which abstraction is small and yet tracks enough cannot be told beforehand, so one lane for each
//! [`Refiner`] takes turns. Those that pick among the flaws start over when a search grows large.

use std::rc::Rc;

use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_engine::step::View;

use super::compiled::{Abstraction, Purpose};
use super::flaws::{Flaws, crowding};
use super::groups::{Groups, Sort};
use super::precision::{Part, Precision};
use super::reach::{Found, Goal, Reach};
use super::refiner::Refiner;
use super::step::Stop;
use super::{Tracked, Verdict};
use crate::check::model::Claim;
use crate::check::relax::Relaxation;
use crate::check::search::{Plays, Position};
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// A search is given up once it has had so many ticks, and that part of all its lane's.
const LEAST_PATIENCE: u64 = 30_000;
const PART_FOR_ONE_SEARCH: u64 = 3;

const MOST_LANDMARKS: usize = 64;
const MOST_RACES: usize = 3;

const WORK_WHILE_EARLY: u64 = 1_000_000;

/// The first lane has so many times its share once the end of its search is in sight.
const WHEN_FAR_ALONG: u64 = 2;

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
    /// Those that have more to track.
    lanes: Vec<Lane<'a>>,
    /// What every abstraction tracks, and the finest that each part has had to be tracked.
    base: Precision,
    finest: Precision,
    /// What it takes to follow each test that every play to the goal passes. See [`Self::by_landmarks`].
    landmarks: Option<Vec<Precision>>,
}

struct Lane<'a> {
    refiner: Refiner,
    precision: Precision,
    /// See [`Purpose::is_crowded`].
    is_crowded: bool,
    search: Option<(Abstraction<'a>, Reach)>,
    /// The work that this search has had, and that all its searches have.
    spent: u64,
    spent_in_all: u64,
}

impl Lane<'_> {
    fn new(refiner: Refiner, precision: Precision) -> Self {
        Self { refiner, precision, is_crowded: false, search: None, spent: 0, spent_in_all: 0 }
    }

    /// Of the work. Those that start over succeed early, if they do. With `are_even`, they are not given up on.
    fn share(&self, are_even: bool) -> u64 {
        match self.refiner.can_start_over() {
            _ if are_even => 1,
            true if self.spent_in_all > WORK_WHILE_EARLY => 1,
            true => 2,
            false => 4,
        }
    }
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
        let lanes = Refiner::all(groups.distances(&claim)).map(|it| Lane::new(it, base.clone()));
        let (lanes, finest) = (lanes.into(), Precision::default());
        Self { groups, from, question, claim, goal, stops, lanes, base, finest, landmarks: None }
    }

    /// With that tracked from the first.
    pub fn starting_with(mut self, precision: &Precision) -> Self {
        self.base.add(precision);
        self.lanes.iter_mut().for_each(|lane| lane.precision.add(precision));
        self
    }

    /// It looks first to what every play to the goal has to do, and to when the world moves, and last
    /// to the endings that a false play runs into. That proves some goals far sooner, and others later.
    pub fn by_landmarks(mut self, relaxation: &Relaxation, budget: &Budget) -> Self {
        let (known, mut ration) =
            ((&self.from.state, &[][..]), budget.ration(WORK_WHILE_EARLY, budget.memory()));
        let of =
            |it| relaxation.heuristic(it).landmarks(known, MOST_LANDMARKS, &mut ration).ok()?;
        let rules = self.question.and_then(of).map_or(Vec::new(), |it| it.rules);
        self.lanes.extend(self.races());
        Self { landmarks: Some(self.groups.tests_of(&rules)), ..self }
    }

    /// A lane for each ending that the world moves towards by itself, such as by hunger.
    fn races(&self) -> Vec<Lane<'a>> {
        let (groups, model) = (&self.groups, self.groups.model);
        let is_routine = |it: Id<Rule>| model.net.rules[it].spends.is_empty();
        let is_transient = model.transients(true);
        let looms = |&cell: &Cell| {
            groups.sort(cell) == Sort::Variable
                && model.touchers[cell].iter().any(|it| !is_transient[it.index()])
        };
        let endings = model.net.endings.ids().zip(model.endings());
        let others =
            endings.filter(|it| self.question != Some(Question::Ending(it.0))).map(|it| it.1);
        let rivals =
            Vec::from_iter(others.filter(|it| it.cells().iter().any(looms)).take(MOST_RACES));
        let tracking = Vec::from_iter(rivals.iter().map(|it| groups.to_confirm(it, true)));
        let lane = |(rival, own): (&Claim, &Precision)| {
            let others = tracking
                .iter()
                .flat_map(Precision::groups)
                .filter(|&it| groups.all[it].sort == Sort::Variable);
            let shunned = Vec::from_iter(others.filter(|&it| own.groups().all(|own| own != it)));
            let tests = self.claim.conjuncts().iter().filter(|it| !matches!(it, Claim::Any(_)));
            let tests = tests.map(|it| groups.to_refute(it, true));
            let tests = tests.filter(|it| it.groups().all(|it| !shunned.contains(&it)));
            let all = tests.fold(own.finer(own, groups).with(own), |all, it| all.with(&it));
            let refiner = Refiner::Racing(groups.distances(rival).into(), shunned);
            Lane::new(refiner, groups.with_routine(all, is_routine).with(&self.base))
        };
        rivals.iter().zip(&tracking).map(lane).collect()
    }

    pub fn bytes(&self) -> usize {
        self.lanes.iter().filter_map(|it| it.search.as_ref()).map(|it| it.1.bytes).sum()
    }

    /// Goes on from where it last stopped. A real play that it comes across is noted in `findings`.
    pub fn go_on(
        &mut self,
        (plays, relaxation): (&mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &Budget,
    ) -> Verdict {
        plays.method = Method::Guided;
        let each: Vec<u64> =
            self.lanes.iter().map(|it| it.share(self.landmarks.is_some())).collect();
        let shares: u64 = each.iter().sum();
        for (turn, &share) in each.iter().enumerate().rev() {
            let memory = budget.memory() / shares as usize * share as usize;
            let mut budget = budget.ration(budget.work() / shares * share, memory);
            // One that tracks all that another does would only do more of the same work.
            let own = &self.lanes[turn];
            let is_same = |it: &Lane| own.precision.includes(&it.precision) && it.spent > own.spent;
            let index = self.lanes[..turn].iter().position(is_same).unwrap_or(turn);
            let mut lane = self.lanes.remove(index);
            if turn == 0 && lane.search.as_ref().is_some_and(|(of, it)| it.is_far_along(of)) {
                budget.set_work(budget.work().saturating_mul(WHEN_FAR_ALONG));
            }
            let end = loop {
                match self.round(&mut lane, (plays, relaxation), findings, &mut budget) {
                    Ok(None) => {}
                    Ok(Some(verdict)) => break Ok(verdict),
                    Err(limit) => break Err(limit),
                }
            };
            match end {
                Ok(Verdict::Hopeless) => {}
                Ok(verdict) => return verdict,
                Err(Limit::Memory) if !lane.refiner.can_start_over() => {}
                Err(limit) => {
                    if limit == Limit::Memory {
                        self.start_over(&mut lane);
                    }
                    self.lanes.insert(index, lane);
                }
            }
        }
        if self.lanes.is_empty() { Verdict::Hopeless } else { Verdict::Open }
    }

    /// Searches one abstraction, and refines it. None if that is to be done again.
    fn round(
        &mut self,
        lane: &mut Lane<'a>,
        (plays, relaxation): (&mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<Verdict>, Limit> {
        let (groups, net) = (&self.groups, self.groups.model.net);
        if lane.search.is_none() {
            let ticks = 20 + net.rules.len() + net.tested_cells / 2;
            budget.spend(ticks)?;
            lane.spent_in_all += ticks as u64;
        }
        let (of, reach) = lane.search.get_or_insert_with(|| {
            let claims: Vec<_> = self.stops.iter().map(|it| &it.0).chain([&self.claim]).collect();
            let rule = self.goal.rule();
            let purpose = Purpose {
                claims: &claims,
                rules: rule.as_slice(),
                is_dead: &relaxation.is_dead,
                is_for_a_game: false,
                is_crowded: lane.is_crowded,
            };
            (Abstraction::new(groups, &lane.precision, &purpose), Reach::default())
        });
        let patience = match lane.refiner.can_start_over() {
            true => LEAST_PATIENCE.max((lane.spent_in_all - lane.spent) / PART_FOR_ONE_SEARCH),
            false => u64::MAX,
        };
        let work = budget.work().min(patience.saturating_sub(lane.spent));
        let mut ration = budget.ration(work, budget.memory());
        let mut bound = self.question.map(|it| relaxation.heuristic(it));
        let found = reach.run((of, &self.stops), &self.goal, bound.as_mut(), &mut ration);
        let used = if matches!(found, Err(Limit::Work)) { work } else { work - ration.work() };
        budget.set_work(budget.work() - used);
        lane.spent += used;
        lane.spent_in_all += used;
        let precision = match found {
            Ok(Found::Nothing) => {
                let (precision, work) = (lane.precision.clone(), lane.spent);
                let proof = Tracked { precision, work, ..Tracked::of(of, reach.states()) };
                return Ok(Some(Verdict::Proved(Method::Abstraction(proof))));
            }
            Ok(Found::Crowd(_)) if of.may_interleave => {
                lane.is_crowded = true;
                lane.precision.clone()
            }
            Ok(Found::Crowd(rules)) => {
                let more = crowding(groups, &rules);
                reach.bears_crowds = true;
                if lane.precision.includes(&more) || lane.refiner.can_start_over() {
                    return Ok(None);
                }
                more.with(&lane.precision)
            }
            Ok(Found::Way(way)) => {
                let mut flaws = Flaws::new(of, &lane.precision, &self.claim);
                // The trial is not cut short, or the search would be for nothing.
                let work = budget.work().max(4 * LEAST_PATIENCE).max(4 * lane.spent);
                let mut trial = budget.ration(work, budget.memory());
                let tell = &mut |mishap, view: View| flaws.note(mishap, view);
                let play = (&self.from, &way.timetable);
                let end = plays.follow(play, self.question, tell, findings, &mut trial);
                let used = 2 * (work - trial.work());
                budget.set_work(budget.work().saturating_sub(used));
                lane.spent_in_all += used;
                let is_real = |end: &Position| {
                    self.question.is_some() || self.claim.holds(View { net, state: &end.state })
                };
                if let Some(end) = end?.filter(is_real) {
                    return Ok(Some(Verdict::Refuted(end)));
                }
                let flaws = flaws.finish(&way);
                let is_racing = matches!(lane.refiner, Refiner::Racing(..));
                let flaws =
                    if self.landmarks.is_some() && !is_racing { flaws.sifted() } else { flaws };
                match lane.refiner.refine(groups, &lane.precision, flaws) {
                    // Else it takes a false play for each part of the routine.
                    Some(precision) if self.landmarks.is_some() && lane.refiner.is_bold() => {
                        groups.with_routine(precision, |it| net.rules[it].spends.is_empty())
                    }
                    Some(precision) => precision,
                    None => return Ok(Some(Verdict::Hopeless)),
                }
            }
            Err(Limit::Work) if lane.spent >= patience => {
                self.start_over(lane);
                return Ok(None);
            }
            Err(limit) => return Err(limit),
        };
        self.begin(lane, precision);
        Ok(None)
    }

    fn start_over(&mut self, lane: &mut Lane) {
        let landmarks = self.landmarks.as_deref().unwrap_or_default();
        let varied = lane.search.iter().flat_map(|(of, reach)| reach.varied_groups(of));
        let precision = lane.refiner.start_over(
            &self.groups,
            &lane.precision,
            &Vec::from_iter(varied),
            landmarks,
        );
        self.begin(lane, precision);
    }

    fn begin(&mut self, lane: &mut Lane, precision: Precision) {
        let mut precision = precision.with(&self.base);
        // A variable whose large values had to be told apart once will have to again.
        self.finest.add(&precision);
        for (part, fineness) in &mut precision.0 {
            if let Part::Most(group) | Part::Least(group) = *part
                && self.groups.all[group].sort == Sort::Variable
            {
                *fineness = self.finest.0[part];
            }
        }
        (lane.precision, lane.search, lane.spent) = (precision, None, 0);
    }
}
