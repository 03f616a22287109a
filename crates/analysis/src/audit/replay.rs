//! Replays a log through the guard, with the luck of one seed.

use std::collections::BTreeSet;
use std::time::Duration;

use petriplot_engine::{Effect, Plot, Story, StoryError};
use petriplot_syntax::plot::Step;

use super::{Breach, Call, Outlook, Verdict, is_chancy};

/// After the calls, time passes until the step `until` is the next.
pub fn replay(plot: &Plot, seed: u64, calls: &[Call], until: Step) -> Result<Verdict, StoryError> {
    let mut auditor = Auditor { story: Story::new(plot, seed), calls: 0, pending: Vec::new() };
    let called = calls.iter().try_for_each(|call| auditor.call(call.event, call.step));
    match called.and_then(|()| auditor.settle()).and_then(|()| auditor.pass_to(until)) {
        Ok(()) => {
            Ok(Verdict::InSequence(Outlook::new(auditor.legal(), auditor.story.imminent_ending())))
        }
        Err(AuditError::Breach(breach)) => Ok(Verdict::Breach(breach)),
        Err(AuditError::Story(error)) => Err(error),
    }
}

/// Calls events on a story one after another, as its game would have.
struct Auditor {
    story: Story,
    calls: usize,
    pending: Vec<Pending>,
}

/// A call that is still to take effect.
struct Pending {
    event: String,
    /// Calls of one event take a step each.
    step: u32,
    /// What to report if it has no effect.
    breach: Breach,
}

/// Why an audit cannot go on.
enum AuditError {
    Breach(Breach),
    Story(StoryError),
}

impl Auditor {
    /// The legal events or, while the story asks, the answers.
    fn legal(&self) -> BTreeSet<String> {
        let legal = self.story.question().unwrap_or_else(|| self.story.legal().collect());
        legal.into_iter().map(str::to_owned).collect()
    }

    /// Calls an event in that step. One with no step gets the next step to itself.
    fn call(&mut self, event: &str, step: Option<Step>) -> Result<(), AuditError> {
        match step {
            Some(step) => self.pass_to(step)?,
            None => self.settle()?,
        }
        let breach = |auditor: &Self| Breach { index: auditor.calls, legal: auditor.legal() };
        let is_asked = self.story.question().is_some();
        match if is_asked { self.story.answer(event) } else { self.story.try_event(event) } {
            Ok(()) if is_asked || self.story.plot().net.turns => {}
            Ok(()) => {
                let mut breach = breach(self);
                breach.legal.remove(event);
                let earlier = self.pending.iter().rfind(|it| it.event == event);
                let step = earlier.map_or(self.story.step(), |it| it.step.saturating_add(1));
                self.pending.push(Pending { event: event.into(), step, breach });
            }
            Err(fault @ StoryError::Stopped(_)) => return Err(AuditError::Story(fault)),
            Err(StoryError::Backlog) => {}
            Err(_) => return Err(AuditError::Breach(breach(self))),
        }
        self.calls += 1;
        self.take_effects()
    }

    /// Lets the calls so far take effect.
    fn settle(&mut self) -> Result<(), AuditError> {
        let last = self.pending.iter().map(|it| it.step).max();
        last.map_or(Ok(()), |last| self.pass_to(Step::from(last) + 1))
    }

    /// Lets time pass until `step` is the next.
    fn pass_to(&mut self, step: Step) -> Result<(), AuditError> {
        let net = &self.story.plot().net;
        if net.turns || step <= self.story.step().into() {
            return Ok(());
        }
        let time = Duration::from_millis((step - 1).saturating_mul(net.clock.step).unsigned_abs());
        loop {
            let advanced = self.story.advance(time.saturating_sub(self.story.elapsed()));
            self.take_effects()?;
            match advanced {
                Err(StoryError::Backlog) => {}
                Err(fault) => return Err(AuditError::Story(fault)),
                Ok(()) => break,
            }
        }
        self.pending.retain(|it| it.step >= self.story.step());
        Ok(())
    }

    /// Calls in one step may each be legal, and yet not go together.
    fn take_effects(&mut self) -> Result<(), AuditError> {
        while let Some(effect) = self.story.next_effect() {
            if let Effect::Missed { name, step, .. } = effect
                && !is_chancy(&self.story.plot().net, &name)
                && let Some(at) =
                    self.pending.iter().position(|it| it.event == name && it.step >= step)
            {
                return Err(AuditError::Breach(self.pending.remove(at).breach));
            }
        }
        Ok(())
    }
}
