//! All the states of an abstraction, kept as an inductive invariant: what holds in none of them holds
//! in no play. One search thus bounds any number of values and times.

use std::cmp::Reverse;
use std::rc::Rc;

use petriplot_engine::net::Cell;
use petriplot_syntax::plot::{Interval, NEVER, Step};

use super::branch::Branch;
use super::compiled::{Abstraction, Purpose};
use super::groups::Groups;
use super::precision::Precision;
use super::reach::{AT_A_STEP, Found, Goal, Last, Reach};
use super::step::{Stop, Successors};
use super::valuation::Valuation;
use crate::check::model::Claim;
use crate::check::search::Timetable;
use crate::explore::{Budget, Limit};

pub struct Invariant<'a> {
    precision: Precision,
    is_crowded: bool,
    /// What the abstraction was laid out to rule out.
    claim: Claim,
    of: Abstraction<'a>,
    stops: Vec<Stop>,
    reach: Reach,
    /// The ticks that its search took.
    work: u64,
}

impl<'a> Invariant<'a> {
    /// None if `claim` may hold in some state of that abstraction.
    pub fn excluding(
        claim: &Claim,
        groups: &Rc<Groups<'a>>,
        precision: &Precision,
        is_dead: &[bool],
        budget: &mut Budget,
    ) -> Result<Option<Self>, Limit> {
        let (before, mut is_crowded) = (budget.work(), false);
        loop {
            let mut it = Self::unsearched(claim, groups, precision, (is_dead, is_crowded));
            match it.search(claim.clone(), budget)? {
                Found::Nothing => return Ok(Some(Self { work: before - budget.work(), ..it })),
                Found::Crowd(_) if !is_crowded => is_crowded = true,
                Found::Way(_) | Found::Crowd(_) => return Ok(None),
            }
        }
    }

    /// The same abstraction if no ending stopped the story, with a clock that reads twice as far.
    /// None if it has no clock, or is too large for the budget.
    pub fn prolonged(&self, budget: &mut Budget) -> Option<Self> {
        (2 * self.work <= budget.work()).then_some(())?;
        // An action may be dead only because the story ends first.
        let is_dead = vec![false; self.of.is_relevant.len()];
        let mut it = Self::unsearched(
            &self.claim,
            &self.of.groups,
            &self.precision,
            (&is_dead, self.is_crowded),
        );
        it.of.tracks[it.of.clock?].clock.as_mut()?.horizon *= 2;
        it.stops.clear();
        matches!(it.search(Claim::surely(false), budget), Ok(Found::Nothing)).then_some(it)
    }

    /// With a clock that reads up to the `horizon`, where `time` is any test of it. None if that is
    /// too large for the budget.
    pub fn until(
        (time, horizon): (&Claim, Step),
        groups: &Rc<Groups<'a>>,
        precision: &Precision,
        is_dead: &[bool],
        budget: &mut Budget,
    ) -> Option<Self> {
        let mut it = Self::unsearched(time, groups, precision, (is_dead, true));
        let clock = it.of.tracks[it.of.clock?].clock.as_mut()?;
        clock.horizon = clock.horizon.max(horizon);
        matches!(it.search(Claim::surely(false), budget), Ok(Found::Nothing)).then_some(it)
    }

    fn unsearched(
        claim: &Claim,
        groups: &Rc<Groups<'a>>,
        precision: &Precision,
        (is_dead, is_crowded): (&[bool], bool),
    ) -> Self {
        let stops: Vec<Stop> = groups.model.endings().map(|it| (it, false)).collect();
        let claims: Vec<&Claim> = stops.iter().map(|it| &it.0).chain([claim]).collect();
        let purpose =
            Purpose { claims: &claims, rules: &[], is_dead, is_for_a_game: false, is_crowded };
        let of = Abstraction::new(groups, precision, &purpose);
        let (precision, claim) = (precision.clone(), claim.clone());
        Self { precision, is_crowded, claim, of, stops, reach: Reach::default(), work: 0 }
    }

    /// It stops at a crowded step only if another layout of the abstraction would serve better.
    fn search(&mut self, claim: Claim, budget: &mut Budget) -> Result<Found, Limit> {
        let goal = Goal::State(claim);
        loop {
            match self.reach.run((&self.of, &self.stops), &goal, None, budget)? {
                Found::Crowd(_) if self.is_crowded || !self.of.may_interleave => {
                    self.reach.bears_crowds = true
                }
                found => return Ok(found),
            }
        }
    }

    pub fn tracks(&self, cell: Cell) -> bool {
        self.of.bears_on(cell)
    }

    /// The kind of the story's clock, if that is tracked.
    pub fn clock(&self) -> Option<Cell> {
        self.of.clock
    }

    /// The greatest step that it tells from later ones.
    pub fn horizon(&self) -> Option<i64> {
        Some(self.of.tracks[self.of.clock?].clock?.horizon)
    }

    pub fn allows(&self, claim: &Claim, budget: &mut Budget) -> Result<bool, Limit> {
        Ok(self.find(claim, budget, |_, _| Some(()))?.is_some())
    }

    /// Wherever `claim` holds, the oldest token of one of the `kinds` has an age in one of these
    /// ranges, or there is none. They may overlap.
    pub fn ages(
        &self,
        claim: &Claim,
        kinds: &[Cell],
        budget: &mut Budget,
    ) -> Result<Vec<Interval>, Limit> {
        let mut ages = Vec::new();
        self.find(claim, budget, |_, Valuation { cells, zone, .. }| {
            let age = |&kind: &Cell| match zone.clock(kind) {
                Some(clock) => Interval::new(zone.least(clock), zone.most(clock)),
                None => Interval::new(0, NEVER),
            };
            ages.extend(kinds.iter().filter(|&&kind| cells[kind].high > 0).map(age));
            None::<()>
        })?;
        Ok(ages)
    }

    /// After how many steps from the start `claim` may hold. The ranges may overlap.
    pub fn steps(&self, claim: &Claim, budget: &mut Budget) -> Result<Vec<Interval>, Limit> {
        let (first, mut steps) = (Valuation::at_start(&self.of).earliest(), Vec::new());
        self.find(claim, budget, |_, Valuation { zone, .. }| {
            let clock = self.of.clock.and_then(|it| zone.clock(it));
            let last = clock.map(|it| zone.most(it)).filter(|&it| it < NEVER);
            let soonest = clock.map_or(0, |it| zone.least(it) - first);
            steps.push(Interval::new(soonest, last.map_or(NEVER, |it| it - first)));
            None::<()>
        })?;
        Ok(steps)
    }

    /// The abstract play that comes to `claim` with the oldest token of the `ageing` kinds, and
    /// then the first.
    pub fn quickest(
        &self,
        claim: &Claim,
        ageing: &[Cell],
        budget: &mut Budget,
    ) -> Option<Timetable> {
        let mut best = None;
        let note = |node, at: &Valuation| {
            let oldest =
                ageing.iter().filter_map(|&it| at.zone.clock(it)).map(|it| at.zone.most(it)).max();
            best = best.into_iter().chain([((Reverse(oldest), at.earliest()), node)]).min();
            None::<()>
        };
        self.find(claim, budget, note).ok()?;
        let next = &mut Successors::new(&self.of, &self.stops);
        Some(self.reach.way(best?.1, Last::State(claim), next, budget).ok()?.timetable)
    }

    /// Shows `visit` each part of a state in which `claim` may hold, until it returns something.
    fn find<T>(
        &self,
        claim: &Claim,
        budget: &mut Budget,
        mut visit: impl FnMut(usize, &Valuation) -> Option<T>,
    ) -> Result<Option<T>, Limit> {
        let mut branch = Branch::new(Valuation::at_start(&self.of));
        for node in (0..self.reach.states()).filter(|&it| self.reach.state(it).0[0] == AT_A_STEP) {
            let (key, row) = self.reach.state(node);
            branch.choices.restart();
            loop {
                budget.tick()?;
                branch.begin();
                branch.at.decode(key, row);
                let guard = branch.at.guard(claim, None);
                let found = branch.assume(&guard, true).and_then(|()| visit(node, &branch.at));
                if found.is_some() {
                    return Ok(found);
                } else if !branch.choices.advance() {
                    break;
                }
            }
        }
        Ok(None)
    }
}

impl Groups<'_> {
    /// Tracks all that any test reads.
    pub fn everything(&self) -> Precision {
        let claims = self.model.rules().map(|it| it.1.ready.clone()).chain(self.model.endings());
        claims.fold(self.exactly(0..self.of.len()), |all, claim| {
            all.with(&self.to_refute(&claim, true)).with(&self.to_confirm(&claim, true))
        })
    }
}

/// In order, and with none that touches the next.
pub fn merged(mut ranges: Vec<Interval>) -> Vec<Interval> {
    ranges.sort_unstable_by_key(|it| it.low);
    ranges.dedup_by(|next, kept| {
        let touches = next.low <= kept.high.saturating_add(1);
        *kept = if touches { kept.join(*next) } else { *kept };
        touches
    });
    ranges
}
