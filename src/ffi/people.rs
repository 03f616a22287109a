//! People, and the choices on offer.

use std::mem::MaybeUninit;

use super::handles::{Story, lend, with};
use super::pointers::{List, Text};
use super::status::Status;

/// Where a person is, and what they are doing.
#[repr(C)]
#[derive(Default)]
pub struct Whereabouts {
    /// Where they are, or else where they are going.
    pub place: Text,
    /// The action that keeps them busy, or NULL.
    pub doing: Text,
    /// The step in which they leave, arrive or are done, if nothing else happens first. -1 if that
    /// is far off, or is up to luck or the player.
    pub until: i64,
    /// Whether they are still on the way.
    pub walking: bool,
}

/// Where a person is before the next step. The texts last as long as a list does.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_whereabouts(
    story: Option<&mut Story>,
    person: Text,
    whereabouts: Option<&mut MaybeUninit<Whereabouts>>,
) -> Status {
    lend(story, whereabouts, |story, loans| {
        let found = story.whereabouts(person.read("the person")?)?;
        Ok(Whereabouts {
            place: loans.text(&found.place),
            doing: loans.maybe(found.doing.as_deref()),
            until: found.until.map_or(-1, i64::from),
            walking: found.walking,
        })
    })
}

/// The choices that apply in the next step: the name of each, and then what the player is shown.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_choices(
    story: Option<&mut Story>,
    choices: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, choices, |story, loans| {
        Ok(loans.pairs(story.choices().iter().map(|choice| (&choice.name, &choice.text))))
    })
}

/// Picks one of the offers for the next step. A choice takes the place of any picked before. What
/// is not on offer is refused.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_choose(story: Option<&mut Story>, choice: Text) -> Status {
    with(story, |it| Ok(it.story.choose(choice.read("the choice")?)?))
}
