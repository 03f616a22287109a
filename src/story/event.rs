//! What a story tells its game.

use crate::net::{Goal, Id, Named, Net};
use crate::step::Outcome;

/// Something that happened in a [`Story`](super::Story).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An action or a container's trigger fired.
    #[non_exhaustive]
    Fired {
        /// When.
        step: u32,
        /// Its name.
        action: String,
    },
    /// The action or the ending of the event before has a `<say>`.
    #[non_exhaustive]
    Said {
        /// When.
        step: u32,
        /// For the reader.
        text: String,
    },
    /// The story is over.
    #[non_exhaustive]
    Ended {
        /// The step that does not happen.
        step: u32,
        /// Its name.
        ending: String,
    },
}

impl Event {
    pub(super) fn of_step(net: &Net, step: u32, outcome: &Outcome) -> impl Iterator<Item = Self> {
        outcome.fired.iter().enumerate().flat_map(move |(place, &rule)| {
            let said = outcome
                .effects_of(place)
                .map(move |effect| Self::Said { step, text: net.effects[effect].text.clone() });
            std::iter::once(Self::Fired { step, action: net.rules[rule].name().into() }).chain(said)
        })
    }

    pub(super) fn of_ending(net: &Net, step: u32, ending: Id<Goal>) -> impl Iterator<Item = Self> {
        let ending = &net.endings[ending];
        let said = ending.says.iter().map(move |text| Self::Said { step, text: text.clone() });
        std::iter::once(Self::Ended { step, ending: ending.name().into() }).chain(said)
    }
}
