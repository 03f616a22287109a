//! The guard against sequence breaking.

use std::mem::MaybeUninit;

use super::handles::{Plot, Story, lend, loaded, read, with};
use super::pointers::{List, Text};
use super::questions;
use super::status::{Status, place, shielded};

/// The events that may be called now. To the guard, an event is one of the player's wills.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_legal(
    story: Option<&mut Story>,
    events: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, events, |story, loans| Ok(loans.list(story.legal())))
}

/// Whether the event is one of the legal ones.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_is_legal(
    story: Option<&mut Story>,
    event: Text,
    is_legal: Option<&mut MaybeUninit<bool>>,
) -> Status {
    read(story, is_legal, |story| Ok(story.is_legal(event.read("the event")?)?))
}

/// Lets the event happen if it is legal. Otherwise nothing changes, the status is
/// PETRIPLOT_STATUS_ILLEGAL, and the message names those that `petriplot_legal` gives.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_try_event(story: Option<&mut Story>, event: Text) -> Status {
    with(story, |it| Ok(it.story.try_event(event.read("the event")?)?))
}

/// The id of an event. An edit of the plot may change it, so look it up after loading.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_event_id(
    plot: Option<&Plot>,
    event: Text,
    id: Option<&mut MaybeUninit<usize>>,
) -> Status {
    shielded(|| {
        let id = place(id)?;
        *id = loaded(plot)?.event_id(event.read("the event")?)?;
        Ok(())
    })
}

/// As `petriplot_is_legal`, by id.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_is_legal_id(
    story: Option<&mut Story>,
    id: usize,
    is_legal: Option<&mut MaybeUninit<bool>>,
) -> Status {
    read(story, is_legal, |story| Ok(story.is_legal_id(id)?))
}

/// As `petriplot_try_event`, by id.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_try_event_id(story: Option<&mut Story>, id: usize) -> Status {
    with(story, |it| Ok(it.story.try_event_id(id)?))
}

/// The events that have become legal since this was last called, and those that no longer are.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_take_notices(
    story: Option<&mut Story>,
    preload: Option<&mut MaybeUninit<List>>,
    unload: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, preload, |story, loans| {
        let (unload, notices) = (place(unload)?, story.take_notices());
        *unload = loans.list(notices.unload);
        Ok(loans.list(notices.preload))
    })
}

/// How far the game can advance before the legal events may change, if it tells the story
/// nothing. INFINITY if they never will.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_next_notice(
    story: Option<&mut Story>,
    seconds: Option<&mut MaybeUninit<f64>>,
) -> Status {
    read(story, seconds, |story| Ok(questions::seconds(story.next_notice())))
}
