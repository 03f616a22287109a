//! What a simulated player does, if that depends on the state: its looks, and its turns.

use petriplot_syntax::plot::{NEVER, Step};

use super::guards::Subject;
use super::tables::Tables;
use super::{Close, Play, STRETCH};
use crate::step::explorer::{Looks, list_offers};
use crate::step::luck::Upcoming;
use crate::step::outline::OpenTest;
use crate::step::{Halt, View};

impl Play<'_> {
    /// As a [`crate::step::Run`]'s look.
    #[inline(never)]
    pub(super) fn look(&mut self, tables: &Tables) {
        self.next_look = self.consider(tables);
        if let Some(looks) = self.looks {
            self.next_look = self.next_look.min(self.explore(tables, looks));
        }
    }

    /// Returns the next step in which the player's wants may change, if nothing fires.
    #[inline]
    fn consider(&mut self, tables: &Tables) -> Step {
        let Some(timed) = &tables.timed_wants else { return NEVER };
        let Self { marking, agenda, .. } = self;
        marking.list(tables.wants_aged_kinds.iter().copied());
        marking.luck.consider(View { net: tables.net, state: &marking.state }, |will| {
            marking.upcoming[will.index()] = Upcoming::UNDRAWN;
            agenda.invalidate_set(&tables.of_will[will.index()][0]);
        });
        timed.iter().map(|test| marking.forecaster().next_change(test)).fold(NEVER, Step::min)
    }

    #[inline]
    fn explore(&mut self, tables: &Tables, looks: Looks) -> Step {
        let Self { marking, agenda, offers, picked, .. } = self;
        let (net, now) = (tables.net, marking.state.now);
        let (look, act) = (looks.next(now), now + looks.delay);
        if look > now {
            return look;
        }
        let mut next_change = NEVER;
        offers.clear();
        agenda.each_open(&tables.willed, |entry| {
            let guards = &tables.entries[entry];
            let Subject::Rule(rule) = guards.subject else { return };
            if let Some((OpenTest::Will(will), _)) = guards.luck
                && !guards.has_drawn_wait
            {
                let (from, until) = marking.window(guards);
                if act < from && from < until {
                    next_change = next_change.min(from - looks.delay);
                } else if (from..until).contains(&act) && marking.luck.would_pick(net, will) {
                    offers.push((rule, will));
                }
            } else {
                marking.list(guards.aged_kinds.iter().copied());
                let state = (net, &mut marking.state);
                next_change =
                    next_change.min(list_offers(state, &marking.luck, (rule, looks.delay), offers));
            }
        });
        if let Some(will) = picked.take() {
            agenda.set_live(&tables.of_will[will.index()][1], false);
        }
        *picked = marking.luck.pick_offer(offers, act);
        if let Some(will) = picked {
            let [testing, exact] = &tables.of_will[will.index()];
            marking.upcoming[will.index()] = Upcoming::UNDRAWN;
            agenda.invalidate_set(testing);
            agenda.set_live(exact, true);
        }
        looks.next(if offers.is_empty() { next_change } else { now + 1 })
    }

    /// As [`super::FastSimulator::advance`], in a plot of turns. There an entry's step is 0 while it
    /// is due.
    pub(super) fn take_turns(
        &mut self,
        tables: &Tables,
        limit: Step,
    ) -> Result<Option<(Close, Step)>, Halt> {
        let net = tables.net;
        for _ in 0..STRETCH {
            self.agenda.invalidate_set(&tables.timed);
            self.agenda.refresh(|entry| {
                if self.marking.is_due(&tables.entries[entry]) { 0 } else { NEVER }
            });
            self.due.clear();
            self.ready.clear();
            self.agenda.list_due(0, &mut self.due);
            for guards in self.due.iter().map(|&entry| &tables.entries[entry]) {
                match guards.subject {
                    Subject::Ending(ending) => {
                        return Ok(Some((Close::Ended(ending), self.marking.state.now)));
                    }
                    Subject::Rule(rule) => self.ready.push(rule),
                }
            }
            self.consider(tables);
            let Self { marking, ready, offered, .. } = self;
            let (view, luck) = (View { net, state: &marking.state }, &mut marking.luck);
            let now = view.state.now;
            view.turns_on_offer(ready, luck, offered);
            luck.turn = luck.choose_turn(net, ready, offered, now);
            if luck.turn.is_none() {
                return Ok(Some((Close::Stuck, self.quiet_from)));
            } else if now >= limit.min(self.bound.last_step) {
                return Ok(Some((Close::OutOfSteps, now)));
            }
            // Those that test an age here are not exact, so their kinds have just been listed.
            ready.retain(|&rule| view.all_hold(&net.rules[rule].open_tests, luck));
            self.step(tables)?;
            self.pass_step();
        }
        Ok(None)
    }
}
