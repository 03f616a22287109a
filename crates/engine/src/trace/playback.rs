//! Replays a trace: a run that makes each move when its time comes, and remembers those it has
//! made.

use std::collections::VecDeque;

use petriplot_syntax::plot::{MAX_STEPS, NEVER, Resolve, Step};

use super::{Act, Luck, Move, Trace};
use crate::net::{self, Conflict, Drama, Goal, Id, Net, Player, Point, Rule, Will};
use crate::step::{Halt, Outcome, Progress, Run, Script, Taken, View, Wills, earliest_cut};

/// What one call of [`Playback::next`] came to. It never takes more than one step's work.
#[derive(Clone, Debug, PartialEq)]
pub enum Beat {
    /// After an [`Act::Set`], [`Run::outcome`] has the instant rules that fired.
    Moved(Act),
    /// In a plot of turns, this will would fire nothing. It is not kept.
    Refused(Id<Will>),
    /// Something fired in the step just past; [`Run::outcome`] tells what.
    Fired,
    /// A step was tried, and nothing fired.
    Idle,
    /// The step cannot go on without an [`Act::Answer`].
    NeedsAnswer(Id<Conflict>, Vec<Id<Rule>>),
    Ended(Id<Goal>),
    /// The clock is at the limit, or the run is cut off.
    Waited,
    /// Nothing will ever happen without another move. The clock has not moved.
    Stuck,
}

#[derive(Clone)]
pub struct Playback {
    pub run: Run,
    seed: u64,
    listed_until: Step,
    unmanaged_until: Step,
    /// The moves made so far, each with the step in which it was really made.
    past: Vec<Move>,
    ahead: VecDeque<Move>,
    /// Answers wait for their question, not for their time, since an edit may shift it.
    answers: VecDeque<Move>,
    /// The events and the director's moves that are on, each for that one step, as in a game.
    posted: Vec<(Step, Id<Will>)>,
}

impl Will {
    pub fn is_event(&self) -> bool {
        self.call.is_some() && !self.is_fact()
    }

    /// Whether it goes off after one step, used or not.
    pub fn is_fleeting(&self) -> bool {
        self.is_event() || self.is_directors
    }
}

impl Drama {
    /// A move that would end the story, if one may come straight after that point.
    pub fn ending_after(&self, point: Id<Point>) -> Option<Id<net::Move>> {
        let fits =
            |it: &Id<_>| self.moves[*it].follows.as_ref().is_none_or(|it| it.contains(&point));
        self.ends.iter().copied().find(fits)
    }
}

impl Playback {
    pub fn new(net: &Net, trace: &Trace) -> Self {
        let (answers, ahead) = trace.moves.iter().partition(|it| matches!(it.act, Act::Answer(_)));
        let &Trace { seed, listed_until, unmanaged_until, .. } = trace;
        let fresh = Self::around(Run::opened(net, trace.open(net), seed, Wills::Live), seed);
        let mut playback = Self { listed_until, unmanaged_until, ahead, answers, ..fresh };
        playback.lay_down_luck(net);
        let point = net.drama.points_among(&playback.run.opening().outcome.fired).last();
        playback.end_if_unmanaged(net, point);
        playback
    }

    pub fn simulated(net: &Net, seed: u64, player: Id<Player>) -> Self {
        Self::around(Run::new(net, seed, Wills::Simulated(player)), seed)
    }

    /// For a run that has a player or a script of its own.
    pub(super) fn around(run: Run, seed: u64) -> Self {
        let (past, ahead, answers, posted) = Default::default();
        Self { run, seed, listed_until: 0, unmanaged_until: 0, past, ahead, answers, posted }
    }

    /// Has the run cut off if it makes no progress after step `from`, and returns the limit to play
    /// to.
    pub fn bound(&mut self, net: &Net, from: Step) -> Step {
        self.run.bound(from + earliest_cut(net));
        MAX_STEPS
    }

    pub fn now(&self) -> Step {
        self.run.state().now
    }

    /// The step and the outcome of what has fired in `beat`, which must be the last one.
    pub fn fired_in(&self, beat: &Beat) -> Option<(Step, &Outcome)> {
        match beat {
            Beat::Fired => Some((self.now() - 1, self.run.outcome())),
            Beat::Moved(Act::Set(..)) => Some((self.now(), self.run.outcome())),
            _ => None,
        }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn past(&self) -> &[Move] {
        &self.past
    }

    /// In a plot of turns, the will that is the next move.
    pub fn coming_command(&self, net: &Net) -> Option<Id<Will>> {
        let Act::Want(will) = self.ahead.front()?.act else { return None };
        net.turns.then_some(will)
    }

    /// Whether the director has a move to make in the coming step.
    pub fn is_directors_move(&self, net: &Net) -> bool {
        let is_its = |it: &Move| matches!(it.act, Act::Want(will) if net.wills[will].is_directors);
        match net.turns {
            true => self.ahead.front().is_some_and(is_its),
            false => self.ahead.iter().take_while(|it| it.step <= self.now()).any(is_its),
        }
    }

    /// Makes this the next move, and keeps those that are to come.
    pub fn interpose(&mut self, act: Act) {
        self.ahead.push_front(Move { step: self.now(), act });
    }

    /// Lines up the move that ends the story, if one may follow the plot `point` just past.
    fn end_if_unmanaged(&mut self, net: &Net, point: Option<Id<Point>>) {
        if (self.listed_until..self.unmanaged_until).contains(&self.now())
            && let Some(end) = point.and_then(|point| net.drama.ending_after(point))
            && !self.is_directors_move(net)
            && (View { net, state: self.run.state() }).ending().is_none()
        {
            self.interpose(Act::Want(net.drama.moves[end].will));
        }
    }

    /// Whether the trace being followed still decides anything.
    fn is_following(&self) -> bool {
        self.now() < self.listed_until || !self.ahead.is_empty()
    }

    /// All its moves, made or not.
    pub fn plan(&self) -> Trace {
        let coming = self.ahead.iter().chain(&self.answers);
        let mut moves: Vec<Move> = self.past.iter().chain(coming).copied().collect();
        moves[self.past.len()..].sort_by_key(|it| it.step);
        let &Self { seed, listed_until, unmanaged_until, .. } = self;
        let opening = self.run.opening().luck.clone();
        Trace { seed, listed_until, unmanaged_until, opening, moves, ..Trace::default() }
    }

    /// Forgets what was to come, so that the moves and the luck from now on are new.
    fn branch(&mut self, net: &Net) {
        let now = self.now();
        self.answers.clear();
        self.unmanaged_until = self.unmanaged_until.min(now);
        if self.is_following() {
            self.ahead.clear();
            self.past.retain(|it| it.step < now || !matches!(it.act, Act::Drew(_)));
            self.listed_until = self.listed_until.min(now);
            self.lay_down_luck(net);
        }
    }

    /// Makes the next move. Any but an answer departs from the trace that was being followed.
    pub fn make(&mut self, net: &Net, act: Act) {
        if !matches!(act, Act::Answer(_)) {
            self.branch(net);
        }
        let made = Move { step: self.now(), act };
        match act {
            Act::Answer(_) => self.answers.push_front(made),
            Act::Want(_) | Act::Withdraw(_) | Act::Set(..) => self.ahead.push_back(made),
            Act::Drew(_) | Act::Force(_) => {
                self.ahead.push_back(made);
                self.lay_down_luck(net);
            }
        }
    }

    /// Goes on by one beat, but does not start step `limit`.
    pub fn next(&mut self, net: &Net, limit: Step) -> Result<Beat, Halt> {
        match self.approach(net, limit)? {
            Some(beat) => Ok(beat),
            None => self.step(net),
        }
    }

    /// Lets idle time pass, though nothing will come of it.
    pub fn idle_until(&mut self, net: &Net, limit: Step) -> Result<(), Halt> {
        self.run.advance(net, limit).map(|_| ())
    }

    /// None once the clock is at a step that is worth trying, with all its moves made.
    pub(super) fn approach(&mut self, net: &Net, limit: Step) -> Result<Option<Beat>, Halt> {
        loop {
            self.forget_events();
            let now = self.now();
            // An ending waits for its step's time, and the game may undo it before then.
            let mut due = self.ahead.iter().take_while(|it| it.step <= now);
            if !due.any(|it| matches!(it.act, Act::Set(..)))
                && let Progress::Ended(ending) = self.run.advance(net, now)?
            {
                return Ok(Some(Beat::Ended(ending)));
            }
            let (wake, limit) = (self.run.next_wake(net), limit.min(self.run.last_step()));
            if now >= limit && self.coming_command(net).is_some() {
                // A command is part of its step.
                return Ok(Some(Beat::Waited));
            } else if let Some(beat) = self.make_due_move(net, wake.is_some()) {
                if let Beat::Moved(Act::Set(variable, value)) = beat {
                    self.run.set_cell(net, net.variables[variable].cell, value)?;
                }
                return Ok(Some(beat));
            }
            let next_move = self.ahead.front().filter(|_| !net.turns).map(|it| it.step);
            let events_end = self.posted.first().map(|&(step, _)| step + 1);
            let next = [wake, next_move, events_end].into_iter().flatten().fold(NEVER, Step::min);
            if next == NEVER {
                return Ok(Some(Beat::Stuck));
            } else if now >= limit {
                return Ok(Some(Beat::Waited));
            } else if next <= now {
                return Ok(None);
            }
            self.run.advance(net, next.min(limit))?;
        }
    }

    fn forget_events(&mut self) {
        let now = self.now();
        for (_, event) in self.posted.extract_if(.., |&mut (step, _)| step < now) {
            self.run.set_will(event, false);
        }
    }

    fn make_due_move(&mut self, net: &Net, is_awake: bool) -> Option<Beat> {
        let (now, &Move { step, act }) = (self.now(), self.ahead.front()?);
        let is_due = match act {
            // Commands come one a turn, whichever turn that now is.
            Act::Want(_) if net.turns => !is_awake,
            _ => step <= now || (net.turns && !is_awake),
        };
        if !is_due {
            return None;
        }
        self.ahead.pop_front();
        if let Act::Want(will) | Act::Withdraw(will) = act {
            self.run.set_will(will, act == Act::Want(will));
            if net.turns && self.run.next_wake(net).is_none() {
                self.run.set_will(will, false);
                return Some(Beat::Refused(will));
            }
            self.posted
                .extend((net.wills[will].is_fleeting() && !net.turns).then_some((now, will)));
        }
        self.past.push(Move { step: now, act });
        Some(Beat::Moved(act))
    }

    pub(super) fn step(&mut self, net: &Net) -> Result<Beat, Halt> {
        let now = self.now();
        loop {
            let progress = self.run.advance(net, now + 1);
            self.forget_events();
            let (conflict, rivals) = match progress {
                Ok(Progress::Fired) => {
                    let point = net.drama.points_among(&self.run.outcome().fired).last();
                    self.end_if_unmanaged(net, point);
                    return Ok(Beat::Fired);
                }
                Ok(Progress::Ended(_) | Progress::Waited) => return Ok(Beat::Idle),
                Err(Halt::NeedsAnswer(conflict, rivals)) => (conflict, rivals),
                Err(halt) => return Err(halt),
            };
            let fits = |it: &Move| rivals.iter().any(|&rival| it.act == Act::Answer(rival));
            let answer = self.answers.iter().position(fits).and_then(|at| self.answers.remove(at));
            let Some(Move { act: act @ Act::Answer(rule), .. }) = answer else {
                return Ok(Beat::NeedsAnswer(conflict, rivals));
            };
            self.run.luck.answers.push((conflict, rule));
            self.past.push(Move { step: now, act });
        }
    }

    fn lay_down_luck(&mut self, net: &Net) {
        let mut script = Script { until: self.listed_until, ..Script::default() };
        for &Move { step, act } in self.past.iter().chain(&self.ahead) {
            if let Act::Drew(luck) | Act::Force(luck) = act {
                luck.lay_down(net, &mut script, step);
            }
        }
        self.run.follow(script);
    }
}

impl Luck {
    /// Writes this luck into the script, for that step.
    pub fn lay_down(self, net: &Net, script: &mut Script, step: Step) {
        if let Self::Wait(drawn, length) = self {
            script.waits.insert(drawn, length);
            return;
        }
        let cue = script.cues.entry(step).or_default();
        // Of two forcings that disagree, the later stands.
        match self {
            Self::Wait(..) => {}
            Self::Redrawn(drawn) => _ = cue.redrawn.insert(drawn),
            Self::Chance(chance, comes_up) => cue.chances.insert(0, (chance, comes_up)),
            Self::Wins(conflict, rule) => cue.winners.push((conflict, rule)),
            Self::Turn(rule) => cue.turns.push(rule),
            Self::Prevails(rule) => {
                // What the player is asked is not luck.
                let by_luck = |it: &&Id<Conflict>| net.conflicts[**it].resolve != Resolve::Ask;
                let conflicts = net.rules[rule].conflicts.iter().filter(by_luck);
                cue.winners.splice(..0, conflicts.map(|&it| (it, rule)));
                cue.turns.insert(0, rule);
            }
            Self::Takes(taken) => {
                if net.outcome_drawn(taken.rule, taken.kind).is_some() {
                    let draw = |it: &Taken| (it.rule, it.round, it.take);
                    cue.taken.retain(|it| draw(it) != draw(&taken));
                }
                cue.taken.push(taken);
            }
        }
    }
}
