//! What a game's screen shows: offers, countdowns, labels, who is where and what has changed.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use petriplot_engine::story::protocol::part_kind;

use super::handles::{Plot, Story, lend, lend_array, no_plot, read};
use super::pointers::{List, Text};
use super::questions::{seconds, subject};
use super::status::{Status, place, shielded};
use crate::OfferKind;

/// Something that the player can do now.
#[repr(C)]
pub struct Offer {
    /// "choice" for a choice or a road, "will", or "answer" for one to the open question.
    pub kind: Text,
    /// What `petriplot_choose` takes.
    pub name: Text,
    /// What the player is shown.
    pub text: Text,
    /// For how many seconds it has been on offer. A story counts from when it is first asked.
    pub age: f64,
    /// After how many it is gone, if the game tells the story nothing. INFINITY if no end is in
    /// sight.
    pub time_left: f64,
}

/// Where a person is, and what they are doing.
#[repr(C)]
pub struct Presence {
    pub person: Text,
    pub label: Text,
    /// Where they are, or else where they are going.
    pub place: Text,
    pub place_label: Text,
    /// The action that keeps them busy, and its label. Both are NULL if there is none.
    pub doing: Text,
    pub doing_label: Text,
    /// Seconds until they leave, arrive or are done. INFINITY if that cannot be foreseen.
    pub time_left: f64,
    /// Whether they are still on the way.
    pub walking: bool,
}

/// A variable whose value is not the one that the game was last told.
#[repr(C)]
pub struct Change {
    pub name: Text,
    /// Its value as the player is shown it.
    pub text: Text,
    /// What the game was last told. The first time, that is the same as `value`.
    pub was: i64,
    pub value: i64,
}

/// Something that a plot declares.
#[repr(C)]
pub struct Part {
    /// "action", "container", "variable", "will", "ending", "person", "place", "episode", "event",
    /// "fact" or "effect".
    pub kind: Text,
    pub name: Text,
    /// In the plot's own language, or NULL.
    pub label: Text,
}

/// All that the player can do now, as an array of `length` offers.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_offers(
    story: Option<&mut Story>,
    offers: Option<&mut MaybeUninit<*const Offer>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> Status {
    lend_array(story, offers, length, |story, loans| {
        let lent = story.offers().into_iter().map(|it| Offer {
            kind: loans.text(match it.kind {
                OfferKind::Choice => "choice",
                OfferKind::Will => "will",
                OfferKind::Answer => "answer",
                _ => unreachable!("{it:?} has no kind in C"),
            }),
            name: loans.text(&it.name),
            text: loans.text(&it.text),
            age: it.age.as_secs_f64(),
            time_left: seconds(it.time_left),
        });
        Ok(lent.collect())
    })
}

/// How long until an "action" next fires, a "will" is on offer or the story comes to an "ending",
/// as `subject` says, if the game tells it nothing more. INFINITY if that is not in sight.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_time_until(
    story: Option<&mut Story>,
    subject: Text,
    name: Text,
    seconds: Option<&mut MaybeUninit<f64>>,
) -> Status {
    read(story, seconds, |story| {
        Ok(self::seconds(story.time_until(self::subject(&subject, &name)?)?))
    })
}

/// All the people, as an array of `length` entries.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_who_is_where(
    story: Option<&mut Story>,
    people: Option<&mut MaybeUninit<*const Presence>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> Status {
    lend_array(story, people, length, |story, loans| {
        let lent = story.who_is_where().into_iter().map(|it| Presence {
            person: loans.text(&it.person),
            label: loans.text(&it.label),
            place: loans.text(&it.place),
            place_label: loans.text(&it.place_label),
            doing: loans.maybe(it.doing.as_deref()),
            doing_label: loans.maybe(it.doing_label.as_deref()),
            time_left: seconds(it.time_left),
            walking: it.walking,
        });
        Ok(lent.collect())
    })
}

/// The variables that have changed since this was last called, as an array of `length` changes.
/// The first call lists them all. It is cheap enough for each frame.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_take_changes(
    story: Option<&mut Story>,
    changes: Option<&mut MaybeUninit<*const Change>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> Status {
    lend_array(story, changes, length, |story, loans| {
        let lent = story.take_changes().into_iter().map(|it| Change {
            name: loans.text(&it.name),
            text: loans.text(&it.text),
            was: it.was,
            value: it.value,
        });
        Ok(lent.collect())
    })
}

/// A variable's value as the player is shown it: the value's name, or else its digits.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_variable_text(
    story: Option<&mut Story>,
    name: Text,
    text: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, text, |story, loans| {
        Ok(loans.text(&story.variable_text(name.read("the variable")?)?))
    })
}

/// What the player is shown for a part: its label in the story's language, or else its name.
/// `kind` is as in PetriplotPart.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_label(
    story: Option<&mut Story>,
    kind: Text,
    name: Text,
    label: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, label, |story, loans| {
        let kind = part_kind(kind.read("the kind")?)?;
        Ok(loans.text(&story.label(kind, name.read("the name")?)?))
    })
}

/// All that a plot declares, as an array of `length` parts. It lasts as long as the plot.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_parts(
    plot: Option<&Plot>,
    parts: Option<&mut MaybeUninit<*const Part>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> Status {
    shielded(|| {
        let (first, length, plot) = (place(parts)?, place(length)?, plot.ok_or_else(no_plot)?);
        (*first, *length) = (plot.parts.as_ptr(), plot.parts.len());
        Ok(())
    })
}

/// The files that a plot was read from. The list lasts as long as the plot.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_paths(
    plot: Option<&Plot>,
    paths: Option<&mut MaybeUninit<List>>,
) -> Status {
    shielded(|| {
        *place(paths)? = plot.ok_or_else(no_plot)?.paths;
        Ok(())
    })
}

/// The likely slips that were found while loading a plot. The list lasts as long as the plot.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_warnings(
    plot: Option<&Plot>,
    warnings: Option<&mut MaybeUninit<List>>,
) -> Status {
    shielded(|| {
        *place(warnings)? = plot.ok_or_else(no_plot)?.warnings;
        Ok(())
    })
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_version() -> Text {
    Text::of(
        const {
            match CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
                Ok(version) => version,
                Err(_) => panic!("a version has no zero byte"),
            }
        },
    )
}
