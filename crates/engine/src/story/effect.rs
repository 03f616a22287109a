//! What a story tells its game.

use std::collections::BTreeMap;

use petriplot_syntax::plot::{Call, Step};
use serde::{Deserialize, Serialize};

use crate::net::{Goal, Id, Named, Net, Performance, Said, TextPart, Told};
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
        /// What translations and recordings know the line by. Empty for a line that has waited in
        /// a save of format 1.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        id: String,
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
        /// What its placeholders have read, for as long as the line waits to be translated.
        #[doc(hidden)]
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        values: Vec<i64>,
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

    pub(super) fn of_step(net: &Net, step: Step, outcome: &Outcome) -> Vec<Self> {
        let mut performed = outcome.effects.iter().peekable();
        let mut effects = Vec::new();
        for (place, &rule) in outcome.fired.iter().enumerate() {
            let is_move = net.drama.move_of(rule).is_some();
            let rule = Some(&net.rules[rule]).filter(|rule| !rule.is_hidden && !is_move);
            effects
                .extend(rule.map(|it| Self::Fired { step: step as u32, action: it.name().into() }));
            while let Some((_, performance)) = performed.next_if(|it| it.0 == place) {
                effects.extend(Self::of(net, step, performance));
            }
        }
        effects
    }

    pub(super) fn of_ending(net: &Net, state: &State, ending: Id<Goal>) -> Vec<Self> {
        let ending = &net.endings[ending];
        let said = |&say| Self::of(net, state.now, &Performance::new(net, say, &state.cells, &[]));
        let end = Self::End { step: state.now as u32, ending: ending.name().into() };
        std::iter::once(end).chain(ending.says.iter().filter_map(said)).collect()
    }

    /// None for a line that the player does not hear.
    fn of(net: &Net, step: Step, performance: &Performance) -> Option<Self> {
        let (told, step) = (performance.told(net, step)?, step as u32);
        Some(match told {
            Told::Call(call) => {
                Self::Do { step, arguments: arguments(&call), name: call.name.text }
            }
            Told::Line(Said { text, speaker, speaker_label, tags, place, present, parts }) => {
                let (id, values) =
                    (net.effects[performance.effect].id.clone(), performance.values.clone());
                Self::Say {
                    step,
                    id,
                    text,
                    speaker,
                    speaker_label,
                    tags,
                    place,
                    present,
                    parts,
                    values,
                }
            }
        })
    }
}

fn arguments(call: &Call) -> Arguments {
    call.pairs().map(|(name, value)| (name.into(), value.into())).collect()
}
