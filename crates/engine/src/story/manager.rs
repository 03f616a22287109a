//! [`Story`], and how game time moves it.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use petriplot_syntax::plot::{MAX_STEPS, Step};

use super::changes::Reported;
use super::countdown::Future;
use super::error::find;
use super::guard::Guard;
use super::input::Input;
use super::past::Past;
use super::recording::Recording;
use super::{Adjustment, Arguments, Effect, Plot, StoryError};
use crate::Translation;
use crate::director::{Director, History};
use crate::net::{Conflict, Goal, Id, Named, Rule, Will};
use crate::step::{Halt, Opening, Outcome, Progress, Run};
use crate::trace::Act;

/// So that one long advance of a plot that never rests cannot fill the memory.
const MAX_EFFECTS: usize = 100_000;

/// One play of a [`Plot`]. It does no I/O, reads no clock and starts no thread, and the same
/// plot, seed and calls give the same story on every platform.
#[derive(Clone)]
pub struct Story {
    pub(super) plot: Plot,
    pub(super) seed: u64,
    pub(super) run: Run,
    pub(super) status: Status,
    pub(super) past: Past,
    pub(super) elapsed: Duration,
    /// The first step whose time has not come. The run is there too, unless something holds it up.
    pub(super) horizon: Step,
    /// Until so much time has elapsed, an advance has nothing to do.
    pub(super) rests_until: Duration,
    /// The events that the next step will see, in the order of posting.
    pub(super) events: Vec<(Id<Will>, String, Arguments)>,
    /// The facts that hold, whether this version of the plot tests them or not.
    pub(super) facts: BTreeSet<(String, Arguments)>,
    /// The inputs that came while the run was held up, each with the step that it is for.
    pub(super) held_back: VecDeque<(Step, Option<Id<Will>>, Input)>,
    pub(super) effects: VecDeque<Effect>,
    pub(super) guard: Guard,
    pub(super) history: History,
    pub(super) director: Director,
    pub(super) adjustments: Vec<Adjustment>,
    pub(super) language: Option<Translation>,
    pub(super) recording: Recording,
    pub(super) reported: Reported,
    /// By will, the step from which it has been on offer. None until the game asks for offers.
    pub(super) offered_since: Option<Vec<Option<Step>>>,
    /// What will happen with no further input, once a countdown has been asked for.
    pub(super) future: Option<Arc<Future>>,
}

#[derive(Clone)]
pub(super) enum Status {
    Going,
    Asking(Id<Conflict>, Vec<Id<Rule>>),
    Ended(Id<Goal>),
    Stopped(StoryError),
}

impl Story {
    /// The story before step 0, which the first [`advance`](Self::advance) brings. A plot that was
    /// loaded [with a save](crate::Loader::save) gives that save's story, with its own seed.
    pub fn new(plot: &Plot, seed: u64) -> Self {
        if let Some(Ok(story)) = plot.net.save().map(|save| Self::restore(plot, save)) {
            return story;
        }
        let (net, mut opening) = (&plot.net, Opening::drawn(&plot.net, seed, &[]));
        let run = plot.run(std::mem::take(&mut opening.state), seed);
        let mut story = Self::around(plot, seed, Past::new(net), run);
        story.record(0, Some(&opening.outcome));
        if let Some(halt) = opening.halt {
            story.status = Status::Stopped(StoryError::Stopped(halt.error(net)));
        }
        // Nothing is due yet, so nothing can fail. A plot of turns may be over already.
        _ = story.catch_up();
        // The first forecast of every rule is a story's slowest call, so it is made here and not in
        // a frame.
        story.next_wake();
        story
    }

    pub(super) fn around(plot: &Plot, seed: u64, past: Past, run: Run) -> Self {
        Self {
            plot: plot.clone(),
            seed,
            run,
            status: Status::Going,
            past,
            elapsed: Duration::ZERO,
            horizon: 0,
            rests_until: Duration::ZERO,
            events: Vec::new(),
            facts: BTreeSet::new(),
            held_back: VecDeque::new(),
            effects: VecDeque::new(),
            guard: Guard::default(),
            history: History::new(&plot.net.drama),
            director: Director::new(plot),
            adjustments: Vec::new(),
            language: None,
            recording: Recording::default(),
            reported: Reported::default(),
            offered_since: None,
            future: None,
        }
    }

    /// Lets game time pass. Each step happens as soon as its time has come, so it makes no
    /// difference how the time is cut up.
    ///
    /// While a [question](Self::question) is open, the time is kept and made up after the answer.
    /// A plot of turns takes no notice of time.
    #[inline]
    pub fn advance(&mut self, time: Duration) -> Result<(), StoryError> {
        self.elapsed = self.elapsed.saturating_add(time);
        if self.elapsed < self.rests_until { Ok(()) } else { self.move_horizon() }
    }

    fn move_horizon(&mut self) -> Result<(), StoryError> {
        if !self.plot.net.turns {
            let elapsed = Step::try_from(self.elapsed.as_millis()).unwrap_or(Step::MAX);
            let steps = (elapsed / self.plot.net.clock.step).min(MAX_STEPS - 1) + 1;
            self.horizon = self.horizon.max(steps);
        }
        self.catch_up()
    }

    /// How far the game can advance before something may happen, if it tells the story nothing.
    /// None if nothing ever will.
    pub fn next_wake(&mut self) -> Option<Duration> {
        if self.plot.net.turns || !matches!(self.status, Status::Going) {
            return None;
        }
        let is_busy =
            !self.events.is_empty() || self.is_directors_turn() || self.now() < self.horizon;
        let step = if is_busy { self.now() } else { self.run.next_wake(&self.plot.net)? };
        (step < MAX_STEPS).then(|| self.time_of(step).saturating_sub(self.elapsed))
    }

    /// The actions that the player must pick one of before the story can go on.
    pub fn question(&self) -> Option<Vec<&str>> {
        let Status::Asking(_, rules) = &self.status else { return None };
        Some(rules.iter().map(|&rule| self.plot.net.rules[rule].name()).collect())
    }

    /// Picks one of the actions of the [question](Self::question).
    pub fn answer(&mut self, action: &str) -> Result<(), StoryError> {
        let rule = find(&self.plot.net.rules, "action", action)?;
        match self.status {
            Status::Asking(conflict, ref rules) if rules.contains(&rule) => {
                self.run.luck.answers.push((conflict, rule));
                self.note_input(Act::Answer(rule));
                self.status = Status::Going;
                self.catch_up()
            }
            _ => Err(StoryError::Refused(format!("nothing is asked that `{action}` would answer"))),
        }
    }

    /// Takes the oldest effect that the game has not had yet.
    #[inline]
    pub fn next_effect(&mut self) -> Option<Effect> {
        let effect = self.effects.pop_front()?;
        Some(self.delivered(effect))
    }

    /// The step that comes next.
    pub(super) fn now(&self) -> Step {
        self.run.state().now
    }

    pub(super) fn time_of(&self, step: Step) -> Duration {
        Duration::from_millis(step.saturating_mul(self.plot.net.clock.step).unsigned_abs())
    }

    /// How much of the story's time has passed since `step`. It stands still while the story does.
    pub(super) fn age_of(&self, step: Step) -> Duration {
        let latest = self.time_of(self.now());
        let now = if self.plot.net.turns { latest } else { self.elapsed.min(latest) };
        now.saturating_sub(self.time_of(step))
    }

    pub(super) fn stoppage(&self) -> Result<(), StoryError> {
        match &self.status {
            Status::Stopped(error) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Runs the steps whose time has come.
    pub(super) fn catch_up(&mut self) -> Result<(), StoryError> {
        self.rests_until = Duration::ZERO;
        while let Status::Going = self.status {
            let now = self.now();
            while self.held_back.front().is_some_and(|&(step, ..)| step <= now) {
                self.held_back.pop_front().into_iter().for_each(|it| self.apply(it.1, it.2));
            }
            if now >= self.horizon && !self.plot.net.turns {
                break;
            } else if self.effects.len() >= MAX_EFFECTS && !self.plot.net.turns {
                return Err(StoryError::Backlog);
            } else if !self.go_on() {
                break;
            }
        }
        self.stoppage()?;
        self.rests_until = self.time_of(self.horizon);
        Ok(())
    }

    /// Goes to the next firing or the next input. False if nobody makes a turn.
    fn go_on(&mut self) -> bool {
        let (from, made) = (self.now(), self.consult());
        let limit = match self.held_back.front() {
            _ if !self.events.is_empty() || made.is_some() => from + 1,
            Some(&(step, ..)) => step,
            None => self.horizon,
        };
        let limit = self.note_offers().map_or(limit, |until| limit.min(until));
        let progress = self.run.advance(&self.plot.net, limit);
        made.into_iter().for_each(|made| self.conclude_move(from, made));
        let (net, turns) = (&*self.plot.net, self.plot.net.turns);
        let mut used = Vec::new();
        match progress {
            Ok(Progress::Fired) => {
                let fired = self.run.outcome().fired.iter().filter(|_| !self.events.is_empty());
                used.extend(fired.flat_map(|&rule| &net.rules[rule].spends));
                self.record(self.now() - 1, None);
            }
            // An ending waits for its step's time, like all else.
            Ok(Progress::Ended(ending)) if turns || self.now() < limit => {
                self.effects.extend(Effect::of_ending(net, self.run.state(), ending));
                self.status = Status::Ended(ending);
                self.events.clear();
                self.held_back.clear();
            }
            Ok(Progress::Ended(_) | Progress::Waited) => {}
            Err(Halt::NeedsAnswer(conflict, rules)) => {
                let actions = rules.iter().map(|&rule| net.rules[rule].name().into()).collect();
                self.effects.push_back(Effect::Ask { step: self.now() as u32, actions });
                self.status = Status::Asking(conflict, rules);
                return true;
            }
            Err(halt) => self.status = Status::Stopped(StoryError::Stopped(halt.error(net))),
        }
        self.retire_events(from, &used);
        self.guard.pass_to(self.now());
        if turns {
            self.horizon = self.now();
        }
        self.now() > from
    }

    /// Takes note of what fired in the run's last step, or else of what fired outside any.
    pub(super) fn record(&mut self, step: Step, outside: Option<&Outcome>) {
        let (net, outcome) = (&self.plot.net, outside.unwrap_or(self.run.outcome()));
        self.past.note(net, self.run.state(), outcome, step);
        self.effects.extend(Effect::of_step(net, step, outcome));
        self.guard.invalidate();
        self.reported.is_current = false;
        self.history.note(&net.drama, &outcome.fired);
    }
}

impl fmt::Debug for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Story")
            .field("plot", &self.plot)
            .field("step", &self.step())
            .finish_non_exhaustive()
    }
}
