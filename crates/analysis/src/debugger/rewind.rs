//! Going back. Each way of doing so makes a new session, which plays the moves again from the start.

use petriplot_engine::trace::{Act, Trace};
use petriplot_syntax::plot::Step;

use super::{Entry, Session, Target, Voice};

impl Session {
    /// The same plot from its start, along `trace`.
    pub fn following(&self, trace: &Trace) -> Self {
        self.again(trace, Some(trace.last_step()))
    }

    /// The same plot from its start. A trace is followed again, unless the seed is another.
    pub fn restarted(&self, seed: u64) -> Self {
        match self.trace_end.filter(|_| seed == self.playback.seed()) {
            Some(end) => self.again(&self.playback.plan(), Some(end)),
            None => self.again(&Trace { seed, ..Trace::default() }, None),
        }
    }

    /// The play as it was just before `entry`.
    pub fn rewound(&self, entry: &Entry) -> Self {
        let mut plan = self.playback.plan();
        if self.trace_end.is_none() {
            plan.moves.truncate(entry.moves);
            plan.moves.retain(|it| it.step < entry.step || !matches!(it.act, Act::Answer(_)));
            plan.listed_until = plan.listed_until.min(entry.step);
            plan.unmanaged_until = plan.unmanaged_until.min(entry.step);
        }
        let target = Some(Target::Replay(entry.step));
        let until = self.trace_end.unwrap_or(0).max(entry.step);
        Self { target, trace_end: self.trace_end, ..self.replaying(&plan, until) }
    }

    /// The last line of the log that a rewind to it would remove. In a plot of turns, a command.
    pub fn last_undoable_line(&self) -> Option<usize> {
        let turns = self.net().turns;
        self.log.entries.iter().rposition(|entry| match entry.voice {
            Voice::Remark | Voice::Ending | Voice::Director => false,
            Voice::Player if turns => entry.step < self.now() || self.trace_end.is_none(),
            Voice::Action(_) if turns => false,
            Voice::Player | Voice::Forced if self.trace_end.is_none() => true,
            _ => entry.step < self.now(),
        })
    }

    fn again(&self, plan: &Trace, trace_end: Option<Step>) -> Self {
        Self { trace_end, ..self.replaying(plan, trace_end.unwrap_or(0)) }
    }

    fn replaying(&self, plan: &Trace, until: Step) -> Self {
        Self::directed_from(until, self.plot.clone(), self.direction.director.clone(), plan)
    }
}
