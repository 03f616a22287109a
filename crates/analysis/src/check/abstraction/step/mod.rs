//! The abstract step. Whatever a real step does from one of a set of states, some branch does too.
//!
//! Rules that share no tracked cell are in different *components*, and have their turns apart.

mod interleaving;
mod turns;

use foldhash::HashSet;
use petriplot_engine::net::{Conflict, Id, Net, Rule};
use petriplot_syntax::plot::{Firing, NEVER, Step};

pub use self::interleaving::Mark;
use super::branch::{Branch, Ease};
use super::compiled::{Abstraction, Relevant};
use super::groups::{leader, unite};
use super::guard::{Guard, Stance};
use super::timing::Entry;
use super::valuation::Valuation;
use super::zone::Zone;
use crate::check::model::Claim;
use crate::explore::{Budget, Limit};

/// After so many instant firings in a row, the state is stored, in case they go round in a circle.
const LONG_CHAIN: usize = 64;

const LARGE_COMPONENT: usize = 5;

/// What the player and luck do until something tracked happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// Its wills are on and no others, and it has all the luck that it needs.
    pub favourite: Option<Id<Rule>>,
    /// See [`Branch::pick`].
    pub pick: usize,
}

/// How a branch ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// At the start of the next step.
    Step,
    /// Between two turns. See [`interleaving`].
    Turn,
    /// Between two instant firings.
    Instant,
    /// This one of the stops, which is feared, may hold.
    Stopped(usize),
}

/// What ends the story, with whether a branch is to tell when it may.
pub type Stop = (Claim, bool);

struct Candidate<'v> {
    rule: &'v Relevant,
    guard: Guard,
    /// The first candidate of its component.
    component: usize,
    /// Whether what is not tracked may stop it once it is ready.
    is_fragile: bool,
    /// Whether it need not be ready, whatever the ages.
    is_optional: bool,
    /// Its conflicts whose tests are sure to hold.
    conflicts: Vec<Id<Conflict>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Status {
    has_fired: bool,
    /// It may have had its turn, and been stopped.
    is_excused: bool,
    /// One of a lower priority has fired.
    is_passed: bool,
}

pub struct Successors<'v, 'a> {
    pub branch: Branch<'v, 'a>,
    net: &'a Net,
    stops: &'v [Stop],
    /// A rule whose firing matters even if it changes nothing.
    pub watched: Option<Id<Rule>>,
    policy: Option<Policy>,
    /// By component, and then by falling priority.
    candidates: Vec<Candidate<'v>>,
    pub stop_guards: Vec<(usize, Guard)>,
    timed_instants: Vec<Guard>,
    /// The places of the instant rules that the cells do not rule out, and a buffer for those that
    /// a branch has to ask.
    live_instants: Vec<usize>,
    asked: Vec<usize>,
    statuses: Vec<Status>,
    /// The candidates that have fired.
    turns: Vec<usize>,
    options: Vec<usize>,
    /// While set, at most one rule fires that need not, and `was_cut` tells if more could have.
    pub is_narrow: bool,
    pub was_cut: bool,
    seen: HashSet<Vec<i64>>,
}

impl<'v, 'a> Successors<'v, 'a> {
    pub fn new(of: &'v Abstraction<'a>, stops: &'v [Stop]) -> Self {
        let (candidates, stop_guards, timed_instants, statuses, seen) = Default::default();
        let (branch, net) = (Branch::new(Valuation::at_start(of)), of.groups.model.net);
        Self {
            branch,
            net,
            stops,
            watched: None,
            policy: None,
            candidates,
            stop_guards,
            timed_instants,
            live_instants: Vec::new(),
            asked: Vec::new(),
            statuses,
            turns: Vec::new(),
            options: Vec::new(),
            is_narrow: false,
            was_cut: false,
            seen,
        }
    }

    /// The rules that may be ready, each with whether it surely is.
    pub fn candidates(&self) -> impl Iterator<Item = (Id<Rule>, bool)> {
        self.candidates
            .iter()
            .map(|it| (it.rule.id, self.branch.ease(&it.guard, false) == Ease::Impossible))
    }

    /// The candidates of the components that are large enough to crowd a step.
    pub fn crowd(&self) -> Vec<Id<Rule>> {
        let components = self.candidates.chunk_by(|a, b| a.component == b.component);
        components.filter(|it| it.len() >= LARGE_COMPONENT).flatten().map(|it| it.rule.id).collect()
    }

    pub fn is_feared(&self, stop: usize) -> bool {
        self.stops[stop].1
    }

    fn stance(&self, rule: Option<Id<Rule>>) -> Option<Stance<'a>> {
        let favourite = self.policy?.favourite;
        let wills = favourite.map_or(&[][..], |it| &self.net.rules[it].spends);
        // Where a rule is not exact, luck can stand for a test of fields.
        let exact = rule.filter(|&it| self.branch.at.of.groups.model.rule(it).is_exact);
        let wills = if self.net.turns { &wills[..wills.len().min(1)] } else { wills };
        Some(Stance { wills, is_lucky: exact.map(|it| Some(it) == favourite) })
    }

    /// None if it cannot be ready.
    fn guard_of(&mut self, id: Id<Rule>) -> Option<Guard> {
        let (rule, outline) = (&self.net.rules[id], self.branch.at.of.groups.model.rule(id));
        rule.needs.iter().all(|&cell| self.branch.at.cells[cell].high > 0).then_some(())?;
        match self.branch.at.guard(&outline.ready, self.stance(Some(id))) {
            Guard::Known(false) => None,
            guard if outline.is_exact || self.branch.is_sure(rule) => Some(guard),
            guard => Some(Guard::joined(true, [guard, Guard::Unknown])),
        }
    }

    /// Reads the guards in the state that the branch has been given. Returns the ticks that it took.
    pub fn prepare(&mut self, policy: Option<Policy>) -> usize {
        let (net, of) = (self.net, self.branch.at.of);
        self.branch.begin();
        (self.policy, self.branch.pick, self.branch.picks) = (policy, policy.map(|it| it.pick), 0);
        let stops = self.stops.iter().map(|it| self.branch.at.guard(&it.0, self.stance(None)));
        self.stop_guards =
            stops.enumerate().filter(|it| !matches!(it.1, Guard::Known(false))).collect();
        self.timed_instants.clear();
        self.live_instants.clear();
        for (place, &id) in of.instants.iter().enumerate() {
            let Some(guard) = self.guard_of(id) else { continue };
            self.live_instants.push(place);
            self.timed_instants.extend(net.rules[id].is_timed_instant().then_some(guard));
        }
        self.candidates.clear();
        for relevant in &of.rules {
            let is_amid_turns = self.branch.at.is_amid_turns;
            let guard = match is_amid_turns {
                true => self.guard_amid_turns(relevant.id),
                false => self.guard_of(relevant.id),
            };
            let Some(guard) = guard else { continue };
            let rule = &net.rules[relevant.id];
            let is_fragile = !rule.conflicts.is_empty() && !self.branch.is_sure(rule);
            let holds = |it: &Id<Conflict>| {
                let tests = &net.conflicts[*it].tests;
                let claim = || Claim::of_tests(&of.groups.model.ranges, tests);
                let guard = || self.branch.at.guard(&claim(), self.stance(None));
                tests.is_empty() || (!is_amid_turns && matches!(guard(), Guard::Known(true)))
            };
            let conflicts = rule.conflicts.iter().copied().filter(holds).collect();
            let is_optional = guard.is_avoidable();
            self.candidates.push(Candidate {
                rule: relevant,
                guard,
                component: 0,
                is_fragile,
                is_optional,
                conflicts,
            });
        }
        let mut wills = Vec::new();
        self.candidates.iter().for_each(|it| it.guard.each_will(&mut |will| wills.push(will)));
        wills.sort_unstable();
        wills
            .chunk_by(|a, b| a == b)
            .for_each(|it| self.branch.is_shared[it[0].index()] = it.len() > 1);
        self.find_components();
        4 + (of.rules.len() + of.instants.len() + self.stops.len()) / 8 + self.candidates.len()
    }

    fn find_components(&mut self) {
        let net = self.net;
        let mut leaders: Vec<usize> = (0..self.candidates.len())
            .map(|it| if net.firing == Firing::One { 0 } else { it })
            .collect();
        let mut writers: Vec<(usize, usize)> = Vec::new();
        let each = || self.candidates.iter().zip(0..);
        writers.extend(
            each().flat_map(|(it, at)| it.rule.writes.iter().map(move |&group| (group, at))),
        );
        writers.sort_unstable();
        for (it, at) in each() {
            for &group in it.rule.writes.iter().chain(&it.rule.reads) {
                let first = writers
                    .get(writers.partition_point(|it| it.0 < group))
                    .filter(|it| it.0 == group);
                first.into_iter().for_each(|it| unite(&mut leaders, (it.1, at)));
            }
        }
        (self.candidates.iter_mut().zip(0..))
            .for_each(|(it, at)| it.component = leader(&mut leaders, at));
        self.candidates
            .sort_by_key(|it| (it.component, std::cmp::Reverse(net.rules[it.rule.id].priority)));
    }

    /// Adds the states that waiting leads to, if those make one zone. That only saves work: a branch
    /// in which nothing fires comes to them too. Returns the limits of the waiting.
    pub fn elapse(&mut self) -> Option<Vec<(usize, Step)>> {
        let mut limits = Vec::new();
        let candidates = self.candidates.iter().filter(|it| !self.is_outranked(it.rule.id));
        for guard in self.stop_guards.iter().map(|it| &it.1).chain(candidates.map(|it| &it.guard)) {
            self.branch.limits(guard, 0, &mut limits)?;
        }
        for guard in &self.timed_instants {
            self.branch.limits(guard, 1, &mut limits)?;
        }
        self.branch.at.zone.elapse(&limits)?;
        Some(limits)
    }

    /// Whether a rule that is left out can have the step's one firing in its place.
    fn is_outranked(&self, id: Id<Rule>) -> bool {
        let (own, rival) = (Some(self.net.rules[id].priority), self.branch.at.of.rival_priority);
        rival > own || (rival == own && self.policy.is_none())
    }

    /// Runs `body` once for each sequence of choices, from the state that was prepared, until it
    /// returns something.
    pub fn each_branch<T>(
        &mut self,
        budget: &mut Budget,
        mut body: impl FnMut(&mut Self, &mut Budget) -> Result<Option<T>, Limit>,
    ) -> Result<Option<T>, Limit> {
        let zone: Zone = self.branch.at.zone.clone();
        self.branch.choices.restart();
        if !self.seen.is_empty() {
            self.seen = HashSet::default();
        }
        let cost =
            3 + (self.candidates.len() + self.live_instants.len() + zone.bounds.len() / 4) / 3;
        loop {
            budget.spend(cost)?;
            let found = body(self, budget)?;
            if found.is_some() {
                return Ok(found);
            }
            budget.spend(2 * self.branch.fired.len())?;
            self.branch.begin();
            self.branch.at.zone.clone_from(&zone);
            if !self.branch.choices.advance() {
                return Ok(None);
            }
        }
    }

    /// One branch of the step. None if it is no way for the step to go.
    pub fn step(&mut self) -> Option<End> {
        let is_amid_turns = self.branch.at.is_amid_turns;
        for (stop, guard) in self.stop_guards.iter().filter(|_| !is_amid_turns) {
            if self.stops[*stop].1 && self.branch.ease(guard, true) > Ease::Impossible {
                return Some(End::Stopped(*stop));
            }
            self.branch.assume(guard, false)?;
        }
        self.statuses.clear();
        self.turns.clear();
        for at in 0..self.candidates.len() {
            let is_excused = self.is_outranked(self.candidates[at].rule.id)
                || self.candidates[at].rule.may_be_robbed;
            self.statuses.push(Status { is_excused, ..Status::default() });
        }
        let mut first = 0;
        while let Some(component) = self.candidates.get(first).map(|it| it.component) {
            let end = first
                + self.candidates[first..]
                    .iter()
                    .take_while(|it| it.component == component)
                    .count();
            if self.take_turns(first..end)?.is_break() {
                return self.break_off();
            }
            first = end;
        }
        for (at, it) in self.candidates.iter().enumerate() {
            if !self.net.rules[it.rule.id].conflicts.is_empty() && !self.may_have_lost(at) {
                self.branch.assume(&it.guard, false)?;
            }
        }
        if self.branch.fired.is_empty() && !is_amid_turns {
            self.wait()?;
        }
        self.branch.log_firings(0);
        self.branch.sweep(0);
        self.branch.at.zone.tick();
        self.branch.note(Entry::Tick);
        self.branch.land(1)?;
        self.fire_instants()
    }

    /// Lets more steps pass in which nothing fires, for as long as the same reasons keep it so.
    fn wait(&mut self) -> Option<()> {
        for guard in &self.timed_instants {
            self.branch.assume(guard, false)?;
        }
        let branch = &mut self.branch;
        let bounded = branch.young.iter().filter(|it| it.1 < NEVER);
        let limits: Vec<_> =
            bounded.filter_map(|&(kind, most)| Some((branch.at.zone.clock(kind)?, most))).collect();
        branch.log_wait(&limits);
        branch.at.zone.elapse(&limits)
    }

    /// One branch of the instant firings, as far as the first that was a matter of choice.
    pub fn fire_instants(&mut self) -> Option<End> {
        let (of, mut noted) = (self.branch.at.of, 0);
        self.asked.clone_from(&self.live_instants);
        for _ in 0..LONG_CHAIN {
            let (chosen, fired) = (self.branch.chosen, self.branch.fired.len());
            let mut next = None;
            let changed =
                self.branch.at.trail[noted..].iter().filter_map(|it| of.readers.get(it.0));
            self.asked.extend(changed.flatten());
            noted = self.branch.at.trail.len();
            self.asked.sort_unstable();
            self.asked.dedup();
            let mut at = 0;
            while let Some(id) = self.asked.get(at).map(|&place| of.instants[place]) {
                let Some(guard) = self.guard_of(id) else {
                    self.asked.remove(at);
                    continue;
                };
                at += 1;
                let [can_fire, can_pass] =
                    [true, false].map(|it| self.branch.ease(&guard, it) > Ease::Impossible);
                let fires = can_fire && (!can_pass || self.branch.choose(2)? == 1);
                self.branch.assume(&guard, fires)?;
                if fires {
                    next = Some(id);
                    break;
                }
            }
            let Some(id) = next else { return Some(End::Step) };
            self.branch.fire(id)?;
            self.branch.log_firings(fired);
            self.branch.sweep(fired);
            self.branch.land(1)?;
            if self.branch.chosen > chosen {
                break;
            }
        }
        Some(End::Instant)
    }
}
