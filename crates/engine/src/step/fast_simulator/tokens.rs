//! Takes, clears and adds a rule's tokens, and keeps the gates and the sums up to date.

use super::Play;
use super::marking::LISTED;
use super::rules::{Arrival, Assignment, CompiledRule, CompiledTake};
use super::tables::{Links, Tables};
use crate::net::{Cell, Id, Put, Rule, Take};
use crate::step::scheduler::{arrive, check_room, clear};
use crate::step::{Choices, Halt, body};

impl Play<'_> {
    /// A rule's turn.
    #[inline(always)]
    pub(super) fn fire(
        &mut self,
        tables: &Tables,
        id: Id<Rule>,
        rule: &CompiledRule,
    ) -> Result<(), Halt> {
        match &rule.plain_takes {
            Some(takes) => {
                for (at, &take) in takes.iter().enumerate() {
                    if !self.take_together(tables, take) {
                        self.take_apart(tables, id, rule.takes[at].take)?;
                    }
                }
            }
            None => self.fire_the_long_way(tables, id, rule)?,
        }
        if let Some(cell) = rule.fired {
            // The scheduler counts the firings that it performs.
            self.change(tables, cell, (!rule.is_general).into());
        }
        Ok(())
    }

    #[inline(never)]
    fn fire_the_long_way(
        &mut self,
        tables: &Tables,
        id: Id<Rule>,
        rule: &CompiledRule,
    ) -> Result<(), Halt> {
        for &compiled @ CompiledTake { take, .. } in &rule.takes {
            let (count, matches) = (take.pattern.count, &take.pattern.matches);
            match self.choose_kind(id, compiled) {
                Some(place)
                    if self.take_together(tables, Put { kind: matches[place].kind, count }) =>
                {
                    let onward = take.onward.get(place).filter(|_| matches.len() > 1);
                    self.moving.extend(onward.map(|&kind| Put { kind, count }));
                }
                _ => self.take_apart(tables, id, take)?,
            }
        }
        let marking = &mut self.marking;
        if rule.is_general {
            marking.list(tables.entries[rule.entry].aged_kinds.iter().copied());
            self.scheduler.fire(tables.net, &mut marking.state, id, &mut marking.luck)?;
            self.catch_up(tables, true);
        } else if let Some(assignments) = &rule.assignments {
            for &Assignment { cell, is_added, number, min, max } in assignments {
                let old = self.marking.state.cells[cell];
                let new = number.saturating_add(if is_added { old } else { 0 }).clamp(min, max);
                if new != old {
                    self.marking.state.cells[cell] = new;
                    self.announce(tables, cell, 0);
                }
            }
            return Ok(());
        } else {
            body::perform(tables.net, rule.rule, &mut marking.state, |_, _| {});
        }
        rule.variables.iter().for_each(|&cell| self.announce(tables, cell, 0));
        Ok(())
    }

    /// Which of a take's kinds gives it all its tokens. None if that is for [`Self::take_apart`].
    #[inline]
    fn choose_kind(
        &mut self,
        rule: Id<Rule>,
        CompiledTake { take, cell, has_ages }: CompiledTake,
    ) -> Option<usize> {
        let (net, cells, matches) =
            (self.marking.net, &self.marking.state.cells, &take.pattern.matches);
        let mut rest = cells[cell];
        if matches.len() == 1 {
            return Some(0);
        } else if rest == 1 {
            return Some(cells[cell + 1] as usize);
        } else if take.pattern.count > 1 || has_ages {
            let mean = (cells[cell + 1] / rest) as usize;
            return (cells[matches[mean].kind.index()] == rest).then_some(mean);
        }
        // The draws are those of `Ways`.
        let luck = &mut self.marking.luck;
        take.pattern.cells().map(|kind| cells[kind]).position(|count| {
            rest -= count;
            count > 0 && (rest == 0 || luck.pick(net, rule, &[rest as f64, count as f64]) == 1)
        })
    }

    /// Takes tokens of one kind, unless it matters which.
    #[inline(always)]
    fn take_together(&mut self, tables: &Tables, Put { kind, count }: Put) -> bool {
        let (marking, count) = (&self.marking, i64::from(count));
        let are_alike = marking.born[kind.index()] != LISTED
            && (marking.state.cells[kind.index()] == count
                || !marking.net.kinds[kind].has_drawn_waits);
        if are_alike {
            self.change(tables, kind.index(), -count);
        }
        are_alike
    }

    #[inline(never)]
    fn take_apart(&mut self, tables: &Tables, rule: Id<Rule>, take: &Take) -> Result<(), Halt> {
        let (marking, bundle) = (&mut self.marking, std::slice::from_ref(take));
        if let [found] = take.pattern.matches[..]
            && marking.state.cells[found.kind.index()] == i64::from(take.pattern.count)
        {
            marking.state.young.drain(marking.state.young_range(found.kind));
            self.change(tables, found.kind.index(), -i64::from(take.pattern.count));
            return Ok(());
        }
        marking.list(take.pattern.matches.iter().map(|found| found.kind));
        self.scheduler.take(tables.net, &mut marking.state, rule, bundle, &mut marking.luck)?;
        // What a take of one kind moves is among the rule's puts.
        self.catch_up(tables, take.pattern.matches.len() > 1);
        Ok(())
    }

    /// After the scheduler has taken tokens.
    fn catch_up(&mut self, tables: &Tables, keeps_arrivals: bool) {
        while let Some(taken) = self.scheduler.outcome.taken.pop() {
            self.announce(tables, taken.kind.index(), -i64::from(taken.count));
        }
        let outcome = &mut self.scheduler.outcome;
        self.moving.extend(outcome.arrived.drain(..).filter(|_| keeps_arrivals));
        outcome.fired.clear();
        outcome.effects.clear();
    }

    #[inline(always)]
    pub(super) fn sweep(&mut self, tables: &Tables, rule: &CompiledRule) {
        if rule.has_clears {
            self.clear(tables, rule.rule);
        }
    }

    #[inline(never)]
    fn clear(&mut self, tables: &Tables, rule: &Rule) {
        for pattern in &rule.clears {
            for &found in &pattern.matches {
                let (marking, kind) = (&mut self.marking, found.kind.index());
                let held = marking.state.cells[kind];
                if held > 0 {
                    marking.list([found.kind]);
                    clear(tables.net, &mut marking.state, (pattern, found), &mut marking.luck);
                    self.announce(tables, kind, self.marking.state.cells[kind] - held);
                }
            }
        }
    }

    /// Lets the rule's tokens arrive, and any that are moving.
    #[inline(always)]
    pub(super) fn generate(&mut self, tables: &Tables, rule: &CompiledRule) -> Result<(), Halt> {
        if !self.moving.is_empty() {
            self.finish_moves(tables)?;
        }
        for &arrival in &rule.puts {
            self.arrive(tables, arrival)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn finish_moves(&mut self, tables: &Tables) -> Result<(), Halt> {
        while let Some(put) = self.moving.pop() {
            self.arrive(tables, Arrival::new(tables.net, put))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn arrive(&mut self, tables: &Tables, Arrival { put, arrivals }: Arrival) -> Result<(), Halt> {
        let (marking, kind, count) = (&mut self.marking, put.kind.index(), i64::from(put.count));
        let (held, now) = (marking.state.cells[kind], marking.state.now);
        if held + count > marking.most_tokens {
            marking.most_tokens = 0;
            check_room(tables.net, &marking.state, put)?;
        }
        if let Some(arrivals) = arrivals {
            if held > 0 && marking.born[kind] != now {
                return self.join(tables, put);
            }
            marking.born[kind] = now;
            marking.state.cells[arrivals] += count;
        }
        self.change(tables, kind, count);
        Ok(())
    }

    /// Adds tokens to older ones of their kind.
    #[inline(never)]
    fn join(&mut self, tables: &Tables, put: Put) -> Result<(), Halt> {
        self.marking.list([put.kind]);
        arrive(tables.net, &mut self.marking.state, put, &mut self.marking.luck)?;
        self.announce(tables, put.kind.index(), put.count.into());
        Ok(())
    }

    #[inline(always)]
    fn change(&mut self, tables: &Tables, cell: Cell, by: i64) {
        self.marking.state.cells[cell] += by;
        self.announce(tables, cell, by);
    }

    /// Updates the gates and the sums of a cell that has changed `by` so much. For a variable, which is
    /// in no sum, that may be 0.
    #[inline(always)]
    fn announce(&mut self, tables: &Tables, cell: Cell, by: i64) {
        let (links, value) = (&tables.links[cell], self.marking.state.cells[cell]);
        self.agenda.set(&links.gate, value);
        if links.has_more {
            self.announce_further(tables, links, value, by);
        }
    }

    #[inline(never)]
    fn announce_further(&mut self, tables: &Tables, links: &Links, value: i64, by: i64) {
        links.groups.iter().for_each(|group| self.agenda.set_group(group, value));
        for &(sum, place) in &links.sums {
            let (cells, links) = (&mut self.marking.state.cells, &tables.links[sum]);
            cells[sum] += by;
            cells[sum + 1] += by * place;
            self.agenda.set(&links.gate, cells[sum]);
            links.groups.iter().for_each(|group| self.agenda.set_group(group, cells[sum]));
        }
    }
}
