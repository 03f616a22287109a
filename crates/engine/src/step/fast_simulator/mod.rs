//! A fast path for whole simulated runs, several times as fast as a [`super::Run`].
//!
//! It makes the same draws and reaches the same end, but does not track single tokens. It keeps
//! only a count and one arrival step for each kind. Most stories need no more. It *gives up*, and
//! the caller plays that seed with a `Run`, when:
//!
//! - tokens join older ones of a kind whose age is tested;
//! - it matters which tokens a take gets, or whose wait runs out first;
//! - the gates open of a rule that is not plain (see [`super::outline`]) or that clears.

mod agenda;
#[cfg(test)]
mod properties;
mod tables;

use std::sync::Arc;

use petriplot_syntax::plot::{Firing, NEVER, Step};

use self::agenda::BitAgenda;
use self::tables::{AgeGuard, Arrival, CompiledRule, ExtraGuards, Guards, Tables};
use super::outline::OpenTest;
use super::{Known, Sampler, Scheduler, State, View, Wills, body};
use crate::net::{Goal, Id, Kind, Net, Pattern, Player, Put, Rule};

/// How a run came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Close {
    Ended(Id<Goal>),
    /// No ending holds, and with this player nothing will ever fire again.
    Stuck,
    OutOfSteps,
}

impl Close {
    /// What the last two are called beside the endings, whose names have no brackets.
    pub const UNFINISHED: [&str; 2] = ["(stuck)", "(out of steps)"];

    /// In the order of their indices, for a plot with so many endings.
    pub fn all(endings: usize) -> impl Iterator<Item = Self> {
        (0..endings).map(|it| Self::Ended(Id::new(it))).chain([Self::Stuck, Self::OutOfSteps])
    }

    /// Its place in a list of so many endings and then the two others.
    pub fn index(self, endings: usize) -> usize {
        match self {
            Self::Ended(ending) => ending.index(),
            Self::Stuck => endings,
            Self::OutOfSteps => endings + 1,
        }
    }
}

#[derive(Clone)]
pub struct FastSimulator<'a> {
    tables: Arc<Tables<'a>>,
    runner: Runner<'a>,
    agenda: BitAgenda,
    scheduler: Scheduler,
    /// The rules that are ready in this step, and later those that have fired in it.
    rules: Vec<Id<Rule>>,
}

/// The state of a run. Each of its methods returns None to give up.
#[derive(Clone)]
struct Runner<'a> {
    net: &'a Net,
    /// It lists no young tokens, so it can answer only the tests that ask no age.
    state: State,
    /// By kind, the step in which its tokens arrived.
    born: Vec<Step>,
    luck: Sampler,
    /// The tokens that are moved in this step, besides those in [`CompiledRule::puts`].
    moving: Vec<Arrival>,
}

impl<'a> FastSimulator<'a> {
    /// None if every run would be given up.
    pub fn new(net: &'a Net, player: Id<Player>) -> Option<Self> {
        let mut luck = Sampler::new(net, 0, Wills::Simulated(player));
        let tables = Tables::new(net, luck.habits.as_ref()?)?;
        let state = tables.start.clone();
        luck.consider(View { net, state: &state }, |_| {});
        Some(Self {
            runner: Runner { net, state, born: vec![0; net.kinds.len()], luck, moving: Vec::new() },
            agenda: tables.agenda.clone(),
            tables: tables.into(),
            scheduler: Scheduler::default(),
            rules: Vec::new(),
        })
    }

    /// How the run ends and in which step; for a stuck run, the step after its last firing. `tell`
    /// hears of each firing. The result is None if the run is given up, which `tell` can also ask
    /// for, and `tell` may have been called by then.
    #[inline]
    pub fn play(
        &mut self,
        seed: u64,
        limit: Step,
        mut tell: impl FnMut(Id<Rule>, Step) -> Option<()>,
    ) -> Option<(Close, Step)> {
        let Self { tables, runner, agenda, scheduler, rules } = self;
        let (tables, net) = (&**tables, runner.net);
        runner.restart(tables, seed);
        agenda.copy(&tables.agenda);
        loop {
            if tables.wills_read_state {
                let view = View { net, state: &runner.state };
                let invalidate = |will: Id<_>| agenda.invalidate(&tables.of_will[will.index()]);
                runner.luck.consider(view, invalidate);
            }
            let now = agenda.refresh(|entry| runner.forecast(tables.entries[entry].as_ref()?))?;
            if now >= NEVER {
                return Some((Close::Stuck, runner.state.now));
            }
            let first = agenda.first_due();
            let rule = match first.checked_sub(net.endings.len()) {
                None if now <= limit => return Some((Close::Ended(Id::new(first)), now)),
                Some(rule) if now < limit => rule,
                _ => return Some((Close::OutOfSteps, limit)),
            };
            runner.state.now = now;
            if agenda.take_if_alone(first) {
                runner.luck.times_ready[rule] += 1;
                runner.fire(&tables.compiled_rules[rule])?;
                runner.conclude(tables, &tables.compiled_rules[rule], agenda)?;
                tell(Id::new(rule), now)?;
            } else {
                rules.clear();
                agenda.take_due(|entry| rules.push(Id::new(entry - net.endings.len())));
                runner.take_turns(tables, scheduler, rules)?;
                for &rule in &*rules {
                    runner.conclude(tables, &tables.compiled_rules[rule.index()], agenda)?;
                    tell(rule, now)?;
                }
            }
            runner.state.now += 1;
        }
    }
}

impl Runner<'_> {
    fn restart(&mut self, tables: &Tables, seed: u64) {
        self.state.now = 0;
        self.state.cells.copy_from_slice(&tables.start.cells);
        self.net.initial.iter().for_each(|put| self.born[put.kind.index()] = 0);
        self.luck.restart(seed);
        self.moving.clear();
    }

    fn view(&self) -> View<'_> {
        View { net: self.net, state: &self.state }
    }

    /// The step in which an entry with open gates will hold, if nothing fires until then.
    #[inline]
    fn forecast(&self, guards: &Guards) -> Option<Step> {
        let mut step = self.state.now;
        for wait in &guards.waits {
            step = step.max(self.end_of(wait)?);
        }
        let mut too_late = NEVER;
        if let Some(extra) = &guards.extra {
            let from;
            (from, too_late) = self.window(extra)?;
            step = step.max(from);
        }
        if step < too_late {
            step = match guards.luck {
                None => step,
                Some(OpenTest::Will(will)) => self.luck.next_will(self.net, will, step),
                Some(OpenTest::Chance(chance)) => self.luck.next_chance(self.net, chance, step),
            };
        }
        Some(if step < too_late { step } else { NEVER })
    }

    /// The first step in which these conditions hold, and the step in which they stop holding.
    #[inline(never)]
    fn window(
        &self,
        ExtraGuards { gates, tests, from, until }: &ExtraGuards,
    ) -> Option<(Step, Step)> {
        let is_open = |&(cell, threshold, wanted): &(usize, i64, bool)| {
            (self.state.cells[cell] >= threshold) == wanted
        };
        if !gates.iter().all(is_open) || !self.view().all_hold(tests, &mut Known) {
            return Some((NEVER, NEVER));
        }
        Some((
            from.iter().try_fold(0, |step, it| Some(self.holds_from(it)?.max(step)))?,
            until.iter().try_fold(NEVER, |step, it| Some(self.holds_from(it)?.min(step)))?,
        ))
    }

    /// The step in which a wait runs out, given that its tokens are there.
    #[inline]
    fn end_of(&self, wait: &AgeGuard) -> Option<Step> {
        let length = wait.fixed.map(Step::from).or_else(|| self.longest_draw(wait))?;
        Some(self.born[wait.kind.index()] + length)
    }

    #[inline(never)]
    fn longest_draw(&self, &AgeGuard { id, kind, count, .. }: &AgeGuard) -> Option<Step> {
        let (net, cells) = (self.net, &self.state.cells);
        if cells[kind.index()] != i64::from(count) {
            return None;
        }
        // Such tokens leave all together or not at all, so they are the last to have arrived.
        let arrivals = cells[net.kinds[kind].arrivals?] as u64;
        (arrivals - u64::from(count)..arrivals).map(|it| self.luck.draw(net, id, kind, it)).max()
    }

    fn holds_from(&self, pattern: &Pattern) -> Option<Step> {
        match pattern.age {
            _ if self.view().count_at_any_age(pattern) < i64::from(pattern.count) => Some(NEVER),
            None => Some(0),
            Some(id) => {
                let kind = pattern.matches[self.only_match(pattern)?].kind;
                self.end_of(&AgeGuard::new(self.net, id, kind, pattern.count))
            }
        }
    }

    /// Which of a pattern's kinds has tokens, if only one has.
    fn only_match(&self, pattern: &Pattern) -> Option<usize> {
        let mut held = pattern.cells().enumerate().filter(|&(_, cell)| self.state.cells[cell] > 0);
        held.next().filter(|_| held.next().is_none()).map(|(index, _)| index)
    }

    /// Of several `rules` that are ready, fires those that can fire, and keeps only them.
    #[inline(never)]
    fn take_turns(
        &mut self,
        tables: &Tables,
        scheduler: &mut Scheduler,
        rules: &mut Vec<Id<Rule>>,
    ) -> Option<()> {
        let view = View { net: self.net, state: &self.state };
        let turns = scheduler.turns_of_ready(view, rules, &mut self.luck).ok()?;
        rules.drain(..).for_each(|rule| self.luck.times_ready[rule.index()] += 1);
        for id in turns {
            let (compiled, view) = (&tables.compiled_rules[id.index()], self.view());
            // They were old enough when the step began, and none has arrived since.
            let has = |it: &Pattern| view.count_at_any_age(it) >= i64::from(it.count);
            if compiled
                .takes
                .iter()
                .all(|it| self.state.cells[it.kind.index()] >= i64::from(it.count))
                && compiled.loose_takes.iter().all(|take| has(&take.pattern))
                && compiled.rule.still.iter().all(|test| view.value(test) != 0)
            {
                self.fire(compiled)?;
                rules.push(id);
                if self.net.firing == Firing::One {
                    break;
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    fn fire(&mut self, compiled: &CompiledRule) -> Option<()> {
        for &Put { kind, count } in &compiled.takes {
            self.remove(kind, count)?;
        }
        if let Some(cell) = compiled.fired {
            self.state.cells[cell] += 1;
        }
        if compiled.has_more { self.fire_the_rest(compiled) } else { Some(()) }
    }

    #[inline(never)]
    fn fire_the_rest(&mut self, compiled: &CompiledRule) -> Option<()> {
        for take in &compiled.loose_takes {
            let (index, count) = (self.only_match(&take.pattern)?, take.pattern.count);
            self.remove(take.pattern.matches[index].kind, count)?;
            let arrival = |&kind| Arrival::new(self.net, Put { kind, count });
            self.moving.extend(take.onward.get(index).map(arrival));
        }
        body::perform(self.net, compiled.rule, &mut self.state, |_| {});
        Some(())
    }

    /// Once all the rules of a step have fired: adds the tokens of one, and updates the agenda.
    #[inline(always)]
    fn conclude(
        &mut self,
        tables: &Tables,
        compiled: &CompiledRule,
        agenda: &mut BitAgenda,
    ) -> Option<()> {
        while let Some(arrival) = self.moving.pop() {
            self.arrive(tables, arrival)?;
        }
        for &arrival in &compiled.puts {
            self.arrive(tables, arrival)?;
        }
        for &gate in &compiled.gates {
            agenda.set(&tables.gates[gate as usize], &self.state.cells);
        }
        Some(())
    }

    #[inline]
    fn remove(&mut self, kind: Id<Kind>, count: u32) -> Option<()> {
        let held = &mut self.state.cells[kind.index()];
        *held -= i64::from(count);
        (*held == 0 || !self.net.kinds[kind].has_drawn_waits).then_some(())
    }

    #[inline]
    fn arrive(
        &mut self,
        tables: &Tables,
        Arrival { kind, count, arrivals }: Arrival,
    ) -> Option<()> {
        let State { now, cells, .. } = &mut self.state;
        let held = cells[kind.index()];
        cells[kind.index()] += i64::from(count);
        if let Some(arrivals) = arrivals {
            cells[arrivals] += i64::from(count);
            if std::mem::replace(&mut self.born[kind.index()], *now) != *now && held > 0 {
                return None;
            }
        }
        (held + i64::from(count) <= tables.most_tokens).then_some(())
    }
}
