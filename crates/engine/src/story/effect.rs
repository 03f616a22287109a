//! What a story tells its game.

use std::collections::BTreeMap;

use petriplot_syntax::plot::{Call, Step};
use serde::{Deserialize, Serialize};

use crate::net::{Goal, Id, Named, Net, Said, TextPart, Told};
use crate::step::{Outcome, State};

/// The named arguments of an event, a fact or an effect.
pub type Arguments = BTreeMap<String, String>;

/// Something that a [`Story`](super::Story) tells its game. [`Plot::time`](super::Plot::time)
/// turns a `step` into a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Effect {
    /// An action or a container's trigger fired. What it says and does comes next.
    #[non_exhaustive]
    Fired {
        /// When.
        step: u32,
        /// Its name.
        action: String,
    },
    /// A `<say>`.
    #[non_exhaustive]
    Say {
        /// When.
        step: u32,
        /// For the reader, with no markup and no speaker. A blank line parts its paragraphs.
        text: String,
        /// Who says it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        speaker: Option<String>,
        /// The speaker's label, if that is a person or a container with one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        speaker_label: Option<String>,
        /// As the plot gives them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tags: Vec<String>,
        /// Where it is said, if only those who are there hear it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        place: Option<String>,
        /// The people who hear such a line.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        present: Vec<String>,
        /// The text again, in stretches of one style. Empty if it has no emphasis.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        parts: Vec<TextPart>,
    },
    /// An `<effect>`, for the game to perform.
    #[non_exhaustive]
    Do {
        /// When.
        step: u32,
        /// `create`, `plan`, `drive`, `detail`, or one that the world declares.
        name: String,
        /// As the plot gives them, with the values in their braces filled in.
        arguments: Arguments,
    },
    /// The story waits for an [`answer`](super::Story::answer).
    #[non_exhaustive]
    Ask {
        /// When.
        step: u32,
        /// The player picks one of these.
        actions: Vec<String>,
    },
    /// The plot tests an event that was posted or tried, but no action fired on it. It is gone.
    #[non_exhaustive]
    Missed {
        /// When.
        step: u32,
        /// The event's name.
        name: String,
        /// As they were posted.
        arguments: Arguments,
    },
    /// The [`Director`](crate::Director) made one of its moves. What that says and does comes next.
    #[non_exhaustive]
    Move {
        /// When.
        step: u32,
        /// Its name.
        name: String,
        /// What it does and what is expected of it. The wording is for people, and may change.
        why: String,
    },
    /// The story is over. What the ending says comes next.
    #[non_exhaustive]
    End {
        /// The step that does not happen.
        step: u32,
        /// Its name.
        ending: String,
    },
}

impl Effect {
    /// The step that it belongs to.
    pub fn step(&self) -> u32 {
        match *self {
            Self::Fired { step, .. }
            | Self::Say { step, .. }
            | Self::Do { step, .. }
            | Self::Ask { step, .. }
            | Self::Missed { step, .. }
            | Self::Move { step, .. }
            | Self::End { step, .. } => step,
        }
    }

    pub(super) fn of_step(net: &Net, step: Step, outcome: &Outcome) -> impl Iterator<Item = Self> {
        let (told, step) = (outcome.told(net, step), step as u32);
        outcome.fired.iter().zip(told).flat_map(move |(&rule, told)| {
            let is_move = net.drama.move_of(rule).is_some();
            let rule = Some(&net.rules[rule]).filter(|rule| !rule.is_hidden && !is_move);
            let fired = rule.map(|rule| Self::Fired { step, action: rule.name().into() });
            let performed = told.into_iter().map(move |told| match told {
                Told::Call(call) => {
                    Self::Do { step, arguments: arguments(&call), name: call.name.text }
                }
                Told::Line(said) => Self::of_line(step, said),
            });
            fired.into_iter().chain(performed)
        })
    }

    pub(super) fn of_ending(
        net: &Net,
        state: &State,
        ending: Id<Goal>,
    ) -> impl Iterator<Item = Self> + use<> {
        let (said, step) = (net.epilogue(ending, state.now, &state.cells), state.now as u32);
        let end = Self::End { step, ending: net.endings[ending].name().into() };
        std::iter::once(end).chain(said.into_iter().map(move |said| Self::of_line(step, said)))
    }

    fn of_line(step: u32, said: Said) -> Self {
        let Said { text, speaker, speaker_label, tags, place, present, parts } = said;
        Self::Say { step, text, speaker, speaker_label, tags, place, present, parts }
    }
}

fn arguments(call: &Call) -> Arguments {
    call.pairs().map(|(name, value)| (name.into(), value.into())).collect()
}
