//! Plays whole simulated runs of any plot, several times as fast as a [`super::Run`].
//!
//! It makes the same draws and reaches the same end, but keeps no account of a step. The net is
//! compiled into tables, tests into bit masks, and most tokens are only counted. What the tables
//! cannot express goes to the scheduler's own code, for that one rule and its tokens.

mod agenda;
mod branches;
mod firing;
mod firings;
mod guards;
mod marking;
mod player;
#[cfg(test)]
mod properties;
mod readiness;
mod rules;
mod tables;
mod tokens;
mod usual;

use std::sync::Arc;

use petriplot_syntax::plot::{NEVER, Step};

use self::agenda::{BitAgenda, Soonest};
pub use self::firings::Firings;
use self::guards::Subject;
use self::marking::Marking;
use self::tables::{Start, Tables};
use super::agenda::Entry;
use super::cut_off::CutOff;
use super::explorer::{Looks, Offer};
use super::luck::Rate;
use super::{Halt, Opening, Sampler, Scheduler, Script, State, View, Wills};
use crate::net::{Goal, Id, Net, Player, Put, Rule, Will};

/// [`FastSimulator::advance`] returns after so many steps at most.
const STRETCH: u32 = 20_000;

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

/// A story under way, for runs that go on from there.
#[derive(Clone)]
pub struct Midway {
    pub state: State,
    /// The luck that is settled already.
    pub script: Script,
    /// The wills that stay on until they are spent, as a person's do.
    pub held: Vec<Id<Will>>,
    /// See [`Sampler::has_fired`].
    pub has_fired: Vec<bool>,
}

#[derive(Clone)]
pub struct FastSimulator<'a> {
    tables: Arc<Tables<'a>>,
    play: Play<'a>,
}

/// The state of one run, and its buffers.
#[derive(Clone)]
struct Play<'a> {
    marking: Marking<'a>,
    agenda: BitAgenda,
    scheduler: Scheduler,
    bound: CutOff,
    firings: Firings,
    /// The step after the last firing.
    quiet_from: Step,
    /// The step in which the player must look at the state again, if nothing fires first.
    next_look: Step,
    looks: Option<Looks>,
    /// The will that an exploring player picked last.
    picked: Option<Id<Will>>,
    offers: Vec<Offer>,
    offered: Vec<Id<Will>>,
    due: Vec<Entry>,
    /// The rules that are ready in this step, and those that have fired in it.
    ready: Vec<Id<Rule>>,
    fired: Vec<Id<Rule>>,
    /// The tokens that are to arrive in this step, besides those in the rules' own lists.
    moving: Vec<Put>,
}

impl<'a> FastSimulator<'a> {
    /// Its runs start `midway`, or else at the beginning.
    pub fn new(net: &'a Net, player: Id<Player>, midway: Option<&'a Midway>) -> Self {
        let tables = Tables::new(net, player, midway);
        let mut luck = Sampler::new(net, 0, Wills::Simulated(player));
        luck.script = midway.map(|it| it.script.clone().into());
        luck.consider(View { net, state: &tables.start.state }, |_| {});
        let play = Play {
            marking: Marking::new(net, tables.start.state.clone(), luck),
            agenda: tables.start.agenda.clone(),
            scheduler: Scheduler::default(),
            bound: CutOff::none(),
            firings: Firings::new(net),
            quiet_from: 0,
            next_look: 0,
            looks: None,
            picked: None,
            offers: Vec::new(),
            offered: Vec::new(),
            due: Vec::new(),
            ready: Vec::new(),
            fired: Vec::new(),
            moving: Vec::new(),
        };
        Self { tables: tables.into(), play }
    }

    /// Has each run cut off once it makes no progress, though not before that step.
    pub fn bound(&mut self, not_before: Step) {
        self.play.bound.set(not_before);
    }

    /// Begins the run with that seed.
    pub fn restart(&mut self, seed: u64) -> Result<(), Halt> {
        let (tables, play) = (&*self.tables, &mut self.play);
        if tables.opening.luck.is_empty() {
            play.restart(tables, (&tables.opening, &tables.start), seed)
        } else {
            let opening = Opening::drawn(tables.net, seed, &[]);
            play.restart(tables, (&opening, &Start::new(tables, &opening.state)), seed)
        }
    }

    /// Plays on, but does not start step `limit`. Gives how the run ends and in which step; for a
    /// stuck run, the step after its last firing. One that is out of steps can go on to a later limit.
    ///
    /// None if it has only paused, so that the caller may break a long run off.
    pub fn advance(&mut self, limit: Step) -> Result<Option<(Close, Step)>, Halt> {
        match self.tables.net.turns {
            true => self.play.take_turns(&self.tables, limit),
            false => self.play.advance(&self.tables, limit),
        }
    }

    #[inline]
    pub fn firings(&self) -> &Firings {
        &self.play.firings
    }

    /// See [`Net::cells`].
    #[inline]
    pub fn cells(&self) -> &[i64] {
        &self.play.marking.state.cells[..self.tables.net.cells]
    }

    /// How many steps it has not jumped over.
    pub fn steps_tried(&self) -> u64 {
        self.play.bound.tried
    }
}

impl Play<'_> {
    fn restart(
        &mut self,
        tables: &Tables,
        (opening, start): (&Opening, &Start),
        seed: u64,
    ) -> Result<(), Halt> {
        self.marking.restart(start, seed);
        self.agenda.copy(&start.agenda);
        self.bound.restart();
        self.firings.clear();
        self.moving.clear();
        opening.outcome.fired.iter().for_each(|&rule| self.firings.note(rule, 0));
        let luck = &mut self.marking.luck;
        if let Some(midway) = tables.midway {
            luck.has_fired.copy_from_slice(&midway.has_fired);
            midway.held.iter().for_each(|will| luck.wills[will.index()] = Rate::Always);
            // A run that could not go on has left its step half done.
            self.scheduler.clear();
        }
        (self.quiet_from, self.looks, self.picked) =
            (start.state.now, luck.looks(tables.net), None);
        self.next_look = tables.look_after_firing;
        opening.halt.clone().map_or(Ok(()), Err)
    }

    fn advance(&mut self, tables: &Tables, limit: Step) -> Result<Option<(Close, Step)>, Halt> {
        for _ in 0..STRETCH {
            if self.marking.state.now >= self.next_look {
                self.look(tables);
            }
            let Soonest { step, first, others } = self.agenda.refresh(
                #[inline(always)]
                |entry| self.marking.forecast(&tables.entries[entry]),
            );
            let (now, limit) = (step.min(self.next_look), limit.min(self.bound.last_step));
            if now >= NEVER {
                return Ok(Some((Close::Stuck, self.quiet_from)));
            } else if now > limit {
                return Ok(Some((Close::OutOfSteps, limit)));
            }
            self.marking.state.now = now;
            if now == self.next_look {
                continue;
            }
            let guards = &tables.entries[first];
            match guards.subject {
                Subject::Rule(rule) if others == 0 && now < limit && guards.is_exact => {
                    self.agenda.invalidate(&[first]);
                    self.step_with_one(tables, rule)?;
                }
                Subject::Ending(ending) if guards.is_exact => {
                    return Ok(Some((Close::Ended(ending), now)));
                }
                Subject::Rule(_) | Subject::Ending(_) => {
                    if let Some(ending) = self.find_ready(tables) {
                        return Ok(Some((Close::Ended(ending), now)));
                    } else if now == limit {
                        return Ok(Some((Close::OutOfSteps, limit)));
                    }
                    self.step(tables)?;
                }
            }
            self.pass_step();
        }
        Ok(None)
    }

    /// Lists the rules that are ready in the coming step, unless an ending holds.
    #[inline(never)]
    fn find_ready(&mut self, tables: &Tables) -> Option<Id<Goal>> {
        self.due.clear();
        self.ready.clear();
        self.agenda.list_due(self.marking.state.now, &mut self.due);
        self.agenda.invalidate(&self.due);
        for guards in self.due.iter().map(|&entry| &tables.entries[entry]) {
            match guards.subject {
                _ if !guards.is_exact && !self.marking.is_ready(guards) => {}
                Subject::Ending(ending) => return Some(ending),
                Subject::Rule(rule) => self.ready.push(rule),
            }
        }
        None
    }

    #[inline]
    fn pass_step(&mut self) {
        self.marking.luck.forget_picks();
        self.marking.state.now += 1;
        if self.bound.is_due_after(self.marking.state.now) {
            let state = self.marking.whole_state();
            self.bound.look(self.marking.net, &state, &mut self.marking.luck);
        }
    }
}
