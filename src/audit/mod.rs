//! Replays a game's log through the guard, to find the first event out of sequence.

mod log;

use std::time::Duration;

pub use self::log::{Entry, Fields, Format, read};
use crate::net::{Asks, Net};
use crate::plot::Step;
use crate::{Effect, Plot, Story, StoryError};

/// An event that came out of sequence.
#[derive(Debug)]
pub struct Breach {
    /// Its place among the calls, from 0.
    pub index: usize,
    /// What could have come instead, sorted.
    pub legal: Vec<String>,
}

/// Calls events on a story one after another, as its game would have.
pub struct Auditor {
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
#[derive(Debug)]
pub enum AuditError {
    Breach(Breach),
    Story(StoryError),
}

impl Auditor {
    pub fn new(plot: &Plot, seed: u64) -> Self {
        Self { story: Story::new(plot, seed), calls: 0, pending: Vec::new() }
    }

    /// The legal events or, while the story asks, the answers. They are sorted.
    pub fn legal(&self) -> Vec<String> {
        let legal = self.story.question().unwrap_or_else(|| self.story.legal().collect());
        let mut legal: Vec<String> = legal.into_iter().map(str::to_owned).collect();
        legal.sort_unstable();
        legal
    }

    /// The ending that the story has come to, or that the next step would bring.
    pub fn ending(&self) -> Option<&str> {
        self.story.imminent_ending()
    }

    /// Calls an event in that step. One with no step has the next to itself.
    pub fn call(&mut self, event: &str, step: Option<Step>) -> Result<(), AuditError> {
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
                breach.legal.retain(|other| other != event);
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
    pub fn settle(&mut self) -> Result<(), AuditError> {
        let last = self.pending.iter().map(|it| it.step).max();
        last.map_or(Ok(()), |last| self.pass_to(Step::from(last) + 1))
    }

    /// Lets time pass until `step` is the next.
    pub fn pass_to(&mut self, step: Step) -> Result<(), AuditError> {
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

/// Whether a legal call of the event can come to nothing by bad luck.
fn is_chancy(net: &Net, event: &str) -> bool {
    let (will, mut is_chancy) = (net.wills.find(event), false);
    let rules = net.rules.iter().filter(|rule| will.is_some_and(|it| rule.spends.contains(&it)));
    for test in rules.flat_map(|rule| &rule.open_tests) {
        test.walk(&mut |test, _| is_chancy |= matches!(test.asks, Asks::Chance(_)));
    }
    is_chancy
}
