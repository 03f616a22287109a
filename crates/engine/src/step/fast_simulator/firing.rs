//! A step, once its ready rules are known: their turns, the clears, the arrivals and the instant
//! rules, in the order of [`crate::step::Scheduler`].

use petriplot_syntax::plot::Firing;

use super::Play;
use super::guards::Subject;
use super::marking::LISTED;
use super::rules::{CompiledRule, CompiledTake};
use super::tables::Tables;
use crate::net::{Id, Rule};
use crate::step::luck::Rate;
use crate::step::scheduler::MAX_ROUNDS;
use crate::step::{Halt, View};

impl Play<'_> {
    /// The usual step, in which one rule is ready.
    #[inline(always)]
    pub(super) fn step_with_one(&mut self, tables: &Tables, id: Id<Rule>) -> Result<(), Halt> {
        let rule = &tables.rules[id.index()];
        if !self.fire_as_usual(tables, rule) {
            self.fire_alone(tables, id, rule)?;
        }
        self.marking.luck.times_ready[id.index()] += 1;
        self.note_firing(tables, id);
        if !tables.instants.is_empty() {
            self.fired.clear();
            self.fired.push(id);
            self.fire_instants(tables)?;
        }
        Ok(())
    }

    /// The turn, the clears and the arrivals of a rule that has no other firing beside it.
    #[inline(never)]
    fn fire_alone(
        &mut self,
        tables: &Tables,
        id: Id<Rule>,
        rule: &CompiledRule,
    ) -> Result<(), Halt> {
        self.fire(tables, id, rule)?;
        self.sweep(tables, rule);
        self.generate(tables, rule)
    }

    /// A step with the rules in `self.ready`.
    #[inline(never)]
    pub(super) fn step(&mut self, tables: &Tables) -> Result<(), Halt> {
        self.fired.clear();
        if !self.fire_independently(tables) {
            self.fire_in_turn(tables)?;
        }
        self.ready.iter().for_each(|rule| self.marking.luck.times_ready[rule.index()] += 1);
        if !tables.instants.is_empty() && (!self.fired.is_empty() || tables.net.has_timed_instants)
        {
            self.fire_instants(tables)?;
        }
        if let Some(midway) = tables.midway {
            let spent = self.fired.iter().flat_map(|&rule| &tables.net.rules[rule].spends);
            for &will in
                spent.filter(|&&it| midway.held.contains(&it) && !tables.net.wills[it].is_fact())
            {
                self.marking.luck.wills[will.index()] = Rate::Never;
                self.agenda.invalidate_set(&tables.of_will[will.index()][0]);
            }
        }
        Ok(())
    }

    fn fire_in_turn(&mut self, tables: &Tables) -> Result<(), Halt> {
        if self.ready.len() > 1 {
            self.marking.list(tables.conflicts_aged_kinds.iter().copied());
            let view = View { net: tables.net, state: &self.marking.state };
            self.fired.extend(self.scheduler.turns_of_ready(
                view,
                &self.ready,
                &mut self.marking.luck,
            )?);
        } else {
            self.fired.extend(self.ready.first());
        }
        let mut count = 0;
        for turn in 0..self.fired.len() {
            let id = self.fired[turn];
            let rule = &tables.rules[id.index()];
            if count == 0 || (tables.net.firing != Firing::One && self.can_still_fire(tables, rule))
            {
                self.fire(tables, id, rule)?;
                self.fired[count] = id;
                count += 1;
            }
        }
        self.fired.truncate(count);
        (0..count).for_each(|at| self.sweep(tables, &tables.rules[self.fired[at].index()]));
        for at in 0..count {
            self.generate(tables, &tables.rules[self.fired[at].index()])?;
            self.note_firing(tables, self.fired[at]);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn note_firing(&mut self, tables: &Tables, rule: Id<Rule>) {
        let now = self.marking.state.now;
        self.firings.note(rule, now);
        self.marking.luck.has_fired[rule.index()] = true;
        (self.quiet_from, self.next_look) = (now + 1, tables.look_after_firing);
    }

    /// For a rule that was ready when the step began, after others have had their turns.
    fn can_still_fire(&mut self, tables: &Tables, compiled: &CompiledRule) -> bool {
        let (marking, rule) = (&mut self.marking, compiled.rule);
        // No token has arrived since, so those that arrived together are still old enough.
        let is_counted = |&CompiledTake { take, cell, .. }: &CompiledTake| {
            let is_together = || cell < tables.net.kinds.len() && marking.born[cell] != LISTED;
            take.pattern.age.is_none()
                || (is_together() && !tables.net.kinds[Id::new(cell)].has_drawn_waits)
        };
        let has = |it: &CompiledTake| marking.state.cells[it.cell] >= it.take.pattern.count.into();
        if !compiled.takes.iter().all(has)
            || rule.still.iter().any(|it| marking.view().value(it) == 0)
        {
            return false;
        } else if !compiled.is_general && !rule.has_require && compiled.takes.iter().all(is_counted)
        {
            return true;
        }
        marking.list(tables.entries[compiled.entry].aged_kinds.iter().copied());
        let view = View { net: tables.net, state: &marking.state };
        view.can_take(rule, &mut marking.luck) && view.still_holds(rule, &mut marking.luck)
    }

    #[inline(never)]
    fn fire_instants(&mut self, tables: &Tables) -> Result<(), Halt> {
        let first = self.fired.len();
        self.agenda.invalidate_set(&tables.timed_instants);
        loop {
            // Like an ending, an instant rule sees the ages of the coming step.
            self.marking.state.now += 1;
            let is_due = |entry: usize| self.marking.is_due(&tables.entries[entry]);
            let ready = self.agenda.first_holding(&tables.instants, is_due);
            self.marking.state.now -= 1;
            let Some(Subject::Rule(id)) = ready.map(|it| tables.entries[it].subject) else { break };
            let (rule, round) = (&tables.rules[id.index()], (self.fired.len() - first) as u32);
            if round == MAX_ROUNDS {
                return Err(Halt::endless(&self.fired));
            }
            self.scheduler.outcome.round = round + 1;
            if !self.fire_as_usual(tables, rule) {
                self.fire_alone(tables, id, rule)?;
            }
            self.note_firing(tables, id);
            self.fired.push(id);
        }
        self.scheduler.outcome.round = 0;
        self.fired[first..].iter().for_each(|it| self.marking.luck.times_ready[it.index()] += 1);
        Ok(())
    }
}
