//! Records what the game does to a story, so that its play can be written as a trace.
//!
//! Only the inputs are kept. The luck and the firings are found by playing those again when the
//! trace is asked for, so recording costs a frame nothing.

use std::sync::Arc;

use petriplot_syntax::plot::Step;

use super::{Story, StoryError};
use crate::net::{Id, Will};
use crate::trace::{Act, Move, Paths, Trace};

/// A longer recording stops, so that a story can run for ever in bounded memory.
const MAX_MOVES: usize = 100_000;

#[derive(Clone, Default)]
pub(super) struct Recording {
    /// What the story was restored from.
    save: Option<Arc<[u8]>>,
    moves: Vec<Move>,
    /// The step in which it had no more room.
    full_at: Option<Step>,
}

impl Recording {
    pub fn after(save: &[u8]) -> Self {
        Self { save: Some(save.into()), ..Self::default() }
    }
}

impl Story {
    /// The play so far, as the text of a trace that `petriplot play --replay` opens. That of a
    /// restored or reloaded story holds its save, and starts there. It stops short after 100,000
    /// inputs.
    pub fn trace(&self) -> Result<String, StoryError> {
        let Recording { save, moves, full_at } = &self.recording;
        let (mut plan, mut plot) =
            (Trace { seed: self.seed, ..Trace::default() }, self.plot.clone());
        if let Some(save) = save {
            let start = Self::salvage(self.plot(), save)?.0;
            if start.ending().is_some() {
                return Err(StoryError::Refused("the story was over when it was restored".into()));
            }
            let held = start.plot.net.wills.ids().filter(|&it| start.run.is_held(it));
            let answers = start.run.luck.answers.iter().map(|&(_, rule)| Act::Answer(rule));
            let acts = held.map(Act::Want).chain(answers);
            plan.moves.extend(acts.map(|act| Move { step: start.now(), act }));
            // Saved anew, so that it fits this version of the plot.
            (plan.save, plot) = (Some(start.save()?), start.as_start());
        }
        plan.moves.extend(moves);
        let trace = plan.recorded(&plot.net, full_at.unwrap_or(self.now()));
        let sources = &plot.net.sources;
        let name = |file| sources.file(file).name.replace('\\', "/");
        let paths =
            Paths { plot: Some(name(Default::default())), scripts: sources.map.scripts.map(name) };
        Ok(Trace { save: plan.save, ..trace }.write(&plot.net, Some(&paths)))
    }

    /// Every input to the run goes through here, so that the recording has it.
    pub(super) fn note_input(&mut self, act: Act) {
        let (step, recording) = (self.now(), &mut self.recording);
        if recording.moves.len() < MAX_MOVES {
            recording.moves.push(Move { step, act });
        } else {
            recording.full_at.get_or_insert(step);
        }
        self.future = None;
    }

    pub(super) fn set_will(&mut self, will: Id<Will>, is_on: bool) {
        if self.run.is_held(will) != is_on {
            self.note_input(if is_on { Act::Want(will) } else { Act::Withdraw(will) });
            self.run.set_will(will, is_on);
        }
    }
}
