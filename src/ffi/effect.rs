//! What a story tells its game.

use std::mem::MaybeUninit;
use std::ptr;

use super::handles::{Story, with};
use super::pointers::{List, Loans, Text};
use super::status::{Status, place};

/// What an effect is. A later release may add values, so pass over those that you do not know.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// The action or trigger named in `text` fired. What it says and does comes next.
    Fired = 0,
    /// `text` is for the reader. A blank line parts its paragraphs.
    Say = 1,
    /// The game is to perform the effect named in `text`, with the arguments in `details`.
    Do = 2,
    /// The story waits for `petriplot_answer` with one of the actions in `details`.
    Ask = 3,
    /// No action was ready for the event named in `text`, with the arguments in `details`.
    Missed = 4,
    /// The story is over, with the ending named in `text`. What that says comes next.
    End = 5,
    /// The director made the move named in `text`. `details` has one argument, "why".
    Move = 6,
}

/// Something that a story tells its game. A later release may add fields at the end.
#[repr(C)]
pub struct Effect {
    pub kind: EffectKind,
    /// The step that it belongs to.
    pub step: u32,
    /// What the plot's clock shows in that step.
    pub time: Text,
    /// Empty if its kind has none.
    pub text: Text,
    /// Empty if its kind has none.
    pub details: List,
    /// Who says a line, and their label. Each is NULL if there is none.
    pub speaker: Text,
    pub speaker_label: Text,
    /// A line's tags.
    pub tags: List,
    /// Where a line is said, if only those who are there hear it, or else NULL.
    pub place: Text,
    /// The people who hear such a line.
    pub present: List,
    /// A line's `text` again, in stretches: each one's style, and then its words. The style is
    /// "plain", "italic", "bold" or "bold italic". Empty if the line has no emphasis.
    pub parts: List,
    /// What translations and recordings know a line by. NULL for all but a line.
    pub id: Text,
}

impl Effect {
    fn of(effect: &crate::Effect, plot: &crate::Plot) -> (Self, Loans) {
        use crate::Effect::*;
        let (mut loans, step) = (Loans::default(), effect.step());
        let (kind, text) = match effect {
            Fired { action, .. } => (EffectKind::Fired, action.as_str()),
            Say { text, .. } => (EffectKind::Say, text.as_str()),
            Do { name, .. } => (EffectKind::Do, name.as_str()),
            Ask { .. } => (EffectKind::Ask, ""),
            Missed { name, .. } => (EffectKind::Missed, name.as_str()),
            Move { name, .. } => (EffectKind::Move, name.as_str()),
            End { ending, .. } => (EffectKind::End, ending.as_str()),
            _ => unreachable!("{effect:?} has no kind in C"),
        };
        let details = match effect {
            Do { arguments, .. } | Missed { arguments, .. } => loans.pairs(arguments),
            Ask { actions, .. } => loans.list(actions),
            Move { why, .. } => loans.list(["why", why]),
            Fired { .. } | Say { .. } | End { .. } => loans.pairs([]),
            _ => unreachable!("{effect:?} has no kind in C"),
        };
        let (time, text) = (loans.text(&plot.time(step)), loans.text(text));
        let (none, empty) = (Text::default, loans.pairs([]));
        let (speaker, speaker_label, place) = (none(), none(), none());
        let (tags, present, parts) = (empty, empty, empty);
        let mut it = Self {
            kind,
            step,
            time,
            text,
            details,
            speaker,
            speaker_label,
            tags,
            place,
            present,
            parts,
            id: none(),
        };
        if let Say { id, speaker, speaker_label, tags, place, present, parts, .. } = effect {
            [it.speaker, it.speaker_label, it.place] =
                [speaker, speaker_label, place].map(|text| loans.maybe(text.as_deref()));
            it.id = loans.text(id);
            [it.tags, it.present] = [tags, present].map(|list| loans.list(list));
            it.parts = loans.list(parts.iter().flat_map(|part| [style(part), &part.text]));
        }
        (it, loans)
    }
}

fn style(part: &crate::TextPart) -> &str {
    match (part.bold, part.italic) {
        (false, false) => "plain",
        (false, true) => "italic",
        (true, false) => "bold",
        (true, true) => "bold italic",
    }
}

/// Takes the oldest effect that the game has not had yet, or gives NULL. The effect lasts until
/// this function is called again with the story.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_next_effect(
    story: Option<&mut Story>,
    effect: Option<&mut MaybeUninit<*const Effect>>,
) -> Status {
    with(story, |it| {
        let effect = place(effect)?;
        it.effect = it.story.next_effect().map(|next| Effect::of(&next, it.story.plot()));
        *effect = it.effect.as_ref().map_or(ptr::null(), |(effect, _)| effect);
        Ok(())
    })
}
