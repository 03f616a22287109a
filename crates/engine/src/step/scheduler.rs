//! One step: find the ready rules, resolve conflicts, consume, generate. This is Brom and Abonyi's
//! Algorithm 1, with the departures that `docs/architecture.md` lists.
//!
//! A step starts with the caller, who looks for an ending ([`View::ending`]) and then for the
//! rules that are due ([`View::is_due`]), each in the way that is quickest for it. The rest is here.

use petriplot_syntax::plot::{Firing, Resolve, Step};

use super::instants::Instants;
use super::ways::{Taken, Ways};
use super::{Choices, Contender, Draws, Halt, Known, Outlines, State, View, bind, body};
use crate::net::{
    Conflict, Container, Id, Kind, Match, Net, Pattern, Performance, Put, Rule, Take, Told,
};

/// The most cohorts of young tokens in a state. Each takes 32 bytes.
pub(super) const MAX_YOUNG: usize = 1 << 22;

/// A chain of instant rules that is longer than this is taken to be endless.
pub(super) const MAX_ROUNDS: u32 = 100_000;

/// What happened in a step.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The rules that were ready, before the conflicts.
    pub ready: Vec<Id<Rule>>,
    /// Each conflict with its winner, in the order of resolving.
    pub winners: Vec<(Id<Conflict>, Id<Rule>)>,
    /// The rules that had a turn, whether they could still fire or not.
    pub turns: Vec<Id<Rule>>,
    /// In order, and the instant ones last.
    pub fired: Vec<Id<Rule>>,
    /// Each with the place in `fired` of the firing that performed it. A search keeps none.
    pub effects: Vec<(usize, Performance)>,
    pub taken: Vec<Taken>,
    /// The kinds that lost tokens to a `<clear>`.
    pub cleared: Vec<Id<Kind>>,
    pub arrived: Vec<Put>,
    /// How many instant rules have fired. Each has a round to itself, after the step's own.
    pub round: u32,
}

impl Outcome {
    /// What each of `fired` has told the game, given that this is `step`.
    pub fn told(&self, net: &Net, step: Step) -> Vec<Vec<Told>> {
        let mut told = vec![Vec::new(); self.fired.len()];
        self.effects.iter().for_each(|(place, it)| told[*place].extend(it.told(net, step)));
        told
    }
}

/// Runs steps. It keeps its buffers, so that a step allocates nothing.
#[derive(Clone, Default)]
pub struct Scheduler {
    /// Of the last step.
    pub outcome: Outcome,
    waiting: Vec<Contender>,
    open: Vec<Id<Conflict>>,
    rivals: Vec<Contender>,
    ways: Ways,
    /// Without these, every instant rule is asked in every round.
    pub(super) instants: Option<Instants>,
}

impl Scheduler {
    /// From now on it is told this before each step: the places in [`Net::instants`] of the rules
    /// that may be ready at the step's end even if nothing that they read changes.
    pub fn expect_instants(&mut self, net: &Net, places: impl Iterator<Item = u32>) {
        if !net.instants.is_empty() {
            let new = || Instants::new(net, Outlines::new(net).into());
            self.instants.get_or_insert_with(new).invalidate_only(places);
        }
    }

    pub fn step<C: Choices>(
        &mut self,
        net: &Net,
        state: &mut State,
        due: &[Id<Rule>],
        choices: &mut C,
    ) -> Result<(), Halt> {
        self.clear();
        self.find_ready(View { net, state }, due, choices);
        self.finish(net, state, choices)
    }

    /// The same, for a caller who knows that all the rules that are due are `ready` too.
    pub(super) fn step_with_ready(
        &mut self,
        net: &Net,
        state: &mut State,
        ready: &[Id<Rule>],
        choices: &mut impl Choices,
    ) -> Result<(), Halt> {
        self.clear();
        ready.iter().for_each(|&rule| self.admit(View { net, state }, rule));
        self.finish(net, state, choices)
    }

    /// The order in which those of the `ready` rules that come through the conflicts have their
    /// turns, for a caller who fires them itself.
    pub(super) fn turns_of_ready(
        &mut self,
        view: View,
        ready: &[Id<Rule>],
        luck: &mut super::Sampler,
    ) -> Result<impl Iterator<Item = Id<Rule>> + use<'_>, Halt> {
        self.clear();
        ready.iter().for_each(|&rule| self.admit(view, rule));
        self.line_up(view, luck)?;
        Ok(self.waiting.iter().rev().map(|it| it.rule))
    }

    /// Resolves the conflicts, and sorts the rules that are left with the highest priority last.
    #[inline]
    fn line_up(&mut self, view: View, choices: &mut impl Choices) -> Result<(), Halt> {
        let View { net, state } = view;
        if self.waiting.len() > 1 && !net.conflicts.is_empty() {
            self.resolve_conflicts(view, choices)?;
        }
        choices.line_up(net, &mut self.waiting, state.now)?;
        if net.has_priorities {
            self.waiting.sort_by_key(|it| net.rules[it.rule].priority);
        }
        Ok(())
    }

    fn finish<C: Choices>(
        &mut self,
        net: &Net,
        state: &mut State,
        choices: &mut C,
    ) -> Result<(), Halt> {
        self.line_up(View { net, state }, choices)?;
        self.consume(net, state, choices)?;
        self.close(net, state, choices)
    }

    /// All that follows the last turn: clears, arrivals, instant rules and the clock.
    #[inline]
    pub fn close(
        &mut self,
        net: &Net,
        state: &mut State,
        choices: &mut impl Choices,
    ) -> Result<(), Halt> {
        if !self.outcome.fired.is_empty() || net.has_timed_instants {
            self.sweep(net, state, 0, choices);
            self.generate(net, state, 0, choices)?;
            self.fire_instants(net, state, state.now + 1, choices)?;
        }
        state.now += 1;
        Ok(())
    }

    pub fn clear(&mut self) {
        let Outcome { ready, winners, turns, fired, effects, taken, cleared, arrived, round } =
            &mut self.outcome;
        for rules in [ready, turns, fired] {
            rules.clear();
        }
        winners.clear();
        effects.clear();
        taken.clear();
        cleared.clear();
        *round = 0;
        arrived.clear();
        self.waiting.clear();
    }

    fn find_ready(&mut self, view: View, due: &[Id<Rule>], choices: &mut impl Choices) {
        for &id in due {
            if view.all_hold(&view.net.rules[id].open_tests, choices) {
                self.admit(view, id);
            }
        }
    }

    #[inline]
    fn admit(&mut self, view: View, rule: Id<Rule>) {
        self.outcome.ready.push(rule);
        self.waiting.push(Contender { rule, weight: view.weight(&view.net.rules[rule]) });
    }

    fn resolve_conflicts(&mut self, view: View, choices: &mut impl Choices) -> Result<(), Halt> {
        let Self { outcome, waiting, open, rivals, .. } = self;
        let (net, now) = (view.net, view.state.now);
        let is_in = |it: &Contender, conflict| net.rules[it.rule].conflicts.contains(&conflict);
        let is_contested = |waiting: &[Contender], conflict: Id<Conflict>| {
            waiting.iter().filter(|it| is_in(it, conflict)).nth(1).is_some()
        };
        open.clear();
        open.extend(waiting.iter().flat_map(|it| &net.rules[it.rule].conflicts));
        open.sort_unstable();
        open.dedup();
        open.retain(|&id| {
            is_contested(waiting, id) && view.all_hold(&net.conflicts[id].tests, choices)
        });
        while !open.is_empty() {
            let id = open.remove(if open.len() == 1 {
                0
            } else {
                choices.next_conflict(net, open, now)
            });
            let conflict = &net.conflicts[id];
            rivals.clear();
            rivals.extend(waiting.iter().filter(|it| is_in(it, id)));
            // They are wanted in the order of `between`, which may be long.
            let count = rivals.len();
            rivals.sort_unstable_by_key(|it| it.rule);
            for rule in &conflict.between {
                let found = rivals[..count].binary_search_by_key(rule, |it| it.rule);
                rivals.extend(found.ok().map(|at| rivals[at]));
            }
            rivals.drain(..count);
            let index = match conflict.resolve {
                Resolve::First => Some(0),
                Resolve::Random | Resolve::Ask => choices.winner(net, id, rivals, now),
            };
            let Some(winner) = index.map(|index| rivals[index].rule) else {
                return Err(Halt::NeedsAnswer(id, rivals.iter().map(|it| it.rule).collect()));
            };
            outcome.winners.push((id, winner));
            waiting.retain(|it| it.rule == winner || !is_in(it, id));
            open.retain(|&id| is_contested(waiting, id));
        }
        Ok(())
    }

    fn consume<C: Choices>(
        &mut self,
        net: &Net,
        state: &mut State,
        choices: &mut C,
    ) -> Result<(), Halt> {
        let priority = |it: &Contender| net.rules[it.rule].priority;
        while let Some(last) = self.waiting.last() {
            let first = match net.has_priorities {
                true => self.waiting.partition_point(|it| priority(it) < priority(last)),
                false => 0,
            };
            let index = match self.waiting.len() - first {
                1 => first,
                _ => choices.next_turn(net, &self.waiting, first, state, &self.outcome)?,
            };
            let id = self.waiting.remove(index).rule;
            let (rule, view) = (&net.rules[id], View { net, state });
            self.outcome.turns.push(id);
            let can_fire = self.outcome.fired.is_empty()
                || (view.can_take(rule, choices) && view.still_holds(rule, choices));
            if can_fire {
                self.fire(net, state, id, choices)?;
                if net.firing == Firing::One {
                    break;
                }
                if C::BRANCHES && self.waiting.len() > 1 && !rule.takes.is_empty() {
                    // No token comes back within the phase, so these would fail at any turn.
                    self.waiting
                        .retain(|it| View { net, state }.can_take(&net.rules[it.rule], choices));
                }
            }
        }
        Ok(())
    }

    /// The turn of a rule that can fire.
    pub fn fire<C: Choices>(
        &mut self,
        net: &Net,
        state: &mut State,
        id: Id<Rule>,
        choices: &mut C,
    ) -> Result<(), Halt> {
        let rule = &net.rules[id];
        let case = bind::choose(net, state, (id, self.outcome.round), choices)?;
        for bundle in case.as_ref().map_or(&rule.takes, |case| &case.takes).chunk_by(Take::competes)
        {
            self.take(net, state, id, bundle, choices)?;
        }
        if let Some(case) = &case {
            self.outcome.arrived.extend(case.made(state));
            case.show(state);
        }
        let Outcome { fired, effects, taken, .. } = &mut self.outcome;
        body::perform(net, rule, state, |effect, cells| {
            if C::IS_HEARD {
                effects.push((fired.len(), Performance::new(net, effect, cells, taken)));
            }
        });
        if let Some(case) = &case {
            case.hide(state);
        }
        if let Some(cell) = rule.fired {
            state.cells[cell] += 1;
        }
        self.outcome.arrived.extend_from_slice(&rule.puts);
        self.outcome.fired.push(id);
        Ok(())
    }

    /// One part of [`Self::fire`].
    pub(super) fn take(
        &mut self,
        net: &Net,
        state: &mut State,
        rule: Id<Rule>,
        bundle: &[Take],
        choices: &mut impl Choices,
    ) -> Result<(), Halt> {
        self.ways.take(net, state, rule, bundle, choices, &mut self.outcome)
    }

    pub(super) fn fire_instants(
        &mut self,
        net: &Net,
        state: &mut State,
        coming: Step,
        choices: &mut impl Choices,
    ) -> Result<(), Halt> {
        self.instants.iter_mut().for_each(Instants::begin);
        while self.fire_instant(net, state, coming, choices)?.is_some() {}
        Ok(())
    }

    /// Fires the first instant rule that is ready, in the next round of the outcome. Like an
    /// ending, it sees the ages of the `coming` step.
    pub fn fire_instant(
        &mut self,
        net: &Net,
        state: &mut State,
        coming: Step,
        choices: &mut impl Choices,
    ) -> Result<Option<Id<Rule>>, Halt> {
        let now = std::mem::replace(&mut state.now, coming);
        let view = View { net, state };
        let ready = match &mut self.instants {
            Some(instants) => instants.first_ready(view, &self.outcome),
            None => {
                net.instants.iter().copied().find(|&it| view.is_due(&net.rules[it], &mut Known))
            }
        };
        state.now = now;
        let Some(rule) = ready else { return Ok(None) };
        if self.outcome.round == MAX_ROUNDS {
            return Err(Halt::endless(&self.outcome.fired));
        }
        let (fired, arrived) = (self.outcome.fired.len(), self.outcome.arrived.len());
        self.outcome.round += 1;
        self.outcome.ready.push(rule);
        self.fire(net, state, rule, choices)?;
        self.sweep(net, state, fired, choices);
        self.generate(net, state, arrived, choices)?;
        Ok(ready)
    }

    /// Performs the `<clear>`s of the rules that fired, from the one at `first` on.
    fn sweep(&mut self, net: &Net, state: &mut State, first: usize, choices: &mut impl Choices) {
        for pattern in self.outcome.fired[first..].iter().flat_map(|&rule| &net.rules[rule].clears)
        {
            for &found in &pattern.matches {
                if clear(net, state, (pattern, found), choices) {
                    self.outcome.cleared.push(found.kind);
                }
            }
        }
    }

    /// Lets the tokens arrive, from the put at `first` on.
    fn generate<C: Choices>(
        &mut self,
        net: &Net,
        state: &mut State,
        first: usize,
        choices: &mut C,
    ) -> Result<(), Halt> {
        self.outcome.arrived[first..].iter().try_for_each(|&put| arrive(net, state, put, choices))
    }
}

impl View<'_> {
    /// Whether a rule whose takes can be met passes the tests that are made again at its turn.
    #[inline]
    pub fn still_holds(self, rule: &Rule, draws: &mut impl Draws) -> bool {
        rule.still.iter().all(|test| self.value(test) != 0)
            && self.can_bind(rule, draws)
            && (!rule.has_require || body::unmet_require(self, rule).is_none())
    }
}

/// Removes the tokens of one kind that a `<clear>` matches, and tells whether there were any.
#[inline]
pub(super) fn clear(
    net: &Net,
    state: &mut State,
    (pattern, found): (&Pattern, Match),
    choices: &mut impl Choices,
) -> bool {
    let mut left = 0;
    for index in state.young_range(found.kind) {
        match (View { net, state }).is_old_enough(pattern, found, &state.young[index], choices) {
            true => state.young[index].count = 0,
            false => left += i64::from(state.young[index].count),
        }
    }
    let has_lost = std::mem::replace(&mut state.cells[found.kind.index()], left) != left;
    if has_lost {
        state.young.retain(|cohort| cohort.count > 0);
    }
    has_lost
}

#[inline]
pub(super) fn arrive<C: Choices>(
    net: &Net,
    state: &mut State,
    put: Put,
    choices: &mut C,
) -> Result<(), Halt> {
    if let Some(arrivals) = net.kinds[put.kind].arrivals {
        // Settle old tokens often enough to keep the list short, and seldom enough to cost nothing.
        let period = state.young.len().next_power_of_two().max(16) as i64;
        if (state.cells[arrivals] & (period - 1)) + i64::from(put.count) >= period {
            state.settle(net, put.kind, choices);
        }
    }
    check_room(net, state, put)?;
    state.arrive(net, put, !C::BRANCHES);
    Ok(())
}

#[inline]
pub(super) fn check_room(net: &Net, state: &State, put: Put) -> Result<(), Halt> {
    let overfull = net.kinds[put.kind].container.filter(|_| overflows(net, state, put));
    overfull.map_or(Ok(()), |container| Err(Halt::Overfull(container)))
}

#[inline]
fn overflows(net: &Net, state: &State, Put { kind, count }: Put) -> bool {
    let kind = &net.kinds[kind];
    let held = |container: Id<Container>| -> i64 {
        net.containers[container].kinds.iter().map(|kind| state.cells[kind.index()]).sum()
    };
    let apart = if kind.has_drawn_waits { count as usize } else { 1 };
    kind.container.map_or(0, held) + i64::from(count) > u32::MAX.into()
        || (kind.arrivals.is_some() && state.young.len().saturating_add(apart) > MAX_YOUNG)
}
