//! What a game can read of its story.

use std::mem::MaybeUninit;
use std::time::Duration;

use super::handles::{Story, lend, lend_array, read};
use super::pointers::{List, Text};
use super::status::{Attempt, Failure, Status};
use crate::Subject;

/// The tokens of one look in a container.
#[repr(C)]
pub struct Tokens {
    /// Their name, or NULL.
    pub token: Text,
    pub colour: Text,
    /// NULL if the colour has no states.
    pub state: Text,
    /// The names and values of the colour's fields.
    pub fields: List,
    pub count: u32,
}

/// One thing that was done to fit a save to a patched plot.
#[repr(C)]
pub struct Adjustment {
    /// What `name` is the name of: "action", "variable", "token" and so on.
    pub kind: Text,
    pub name: Text,
    /// For people. The wording may change.
    pub message: Text,
    /// Whether the player lost anything by it.
    pub lost: bool,
    /// Whether a restore with no `misfits` refuses the save because of it.
    pub misfit: bool,
}

pub fn seconds(time: Option<Duration>) -> f64 {
    time.map_or(f64::INFINITY, |time| time.as_secs_f64())
}

/// How far the game can advance before something may happen, if it tells the story nothing.
/// INFINITY if nothing ever will.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_next_wake(
    story: Option<&mut Story>,
    seconds: Option<&mut MaybeUninit<f64>>,
) -> Status {
    read(story, seconds, |story| Ok(self::seconds(story.next_wake())))
}

/// All the game time that the story has been given.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_elapsed(
    story: Option<&mut Story>,
    seconds: Option<&mut MaybeUninit<f64>>,
) -> Status {
    read(story, seconds, |story| Ok(story.elapsed().as_secs_f64()))
}

/// The step that comes next.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_step(
    story: Option<&mut Story>,
    step: Option<&mut MaybeUninit<u32>>,
) -> Status {
    read(story, step, |story| Ok(story.step()))
}

/// The seed that the story's luck comes from.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_seed(
    story: Option<&mut Story>,
    seed: Option<&mut MaybeUninit<u64>>,
) -> Status {
    read(story, seed, |story| Ok(story.seed()))
}

/// The name of the ending, or NULL while the story goes on.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_ending(
    story: Option<&mut Story>,
    ending: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, ending, |story, loans| Ok(loans.maybe(story.ending())))
}

/// The actions that the player must pick one of. The list is empty if nothing is asked.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_question(
    story: Option<&mut Story>,
    actions: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, actions, |story, loans| Ok(loans.list(story.question().unwrap_or_default())))
}

/// A variable's value.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_variable(
    story: Option<&mut Story>,
    name: Text,
    value: Option<&mut MaybeUninit<i64>>,
) -> Status {
    read(story, value, |story| Ok(story.variable(name.read("the variable")?)?))
}

/// What is in a container, as an array of `length` looks.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_tokens(
    story: Option<&mut Story>,
    container: Text,
    tokens: Option<&mut MaybeUninit<*const Tokens>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> Status {
    lend_array(story, tokens, length, |story, loans| {
        let found = story.tokens(container.read("the container")?)?;
        let lent = found.iter().map(|found| Tokens {
            token: loans.maybe(found.token.as_deref()),
            colour: loans.text(&found.colour),
            state: loans.maybe(found.state.as_deref()),
            fields: loans.pairs(&found.fields),
            count: found.count,
        });
        Ok(lent.collect())
    })
}

/// The seconds since the oldest token came of those that `petriplot_tokens` lists at `index`.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_token_age(
    story: Option<&mut Story>,
    container: Text,
    index: usize,
    seconds: Option<&mut MaybeUninit<f64>>,
) -> Status {
    read(story, seconds, |story| {
        let found = story.tokens(container.read("the container")?)?;
        let beyond = || Failure::bad_call(format!("the container has {} looks", found.len()));
        Ok(found.get(index).ok_or_else(beyond)?.age.as_secs_f64())
    })
}

/// What was done to fit the story's save to the plot, as an array of `length` adjustments. It
/// lasts as long as a list does.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_adjustments(
    story: Option<&mut Story>,
    adjustments: Option<&mut MaybeUninit<*const Adjustment>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> Status {
    lend_array(story, adjustments, length, |story, loans| {
        let lent = story.adjustments().iter().map(|found| Adjustment {
            kind: loans.text(&found.kind.word()),
            name: loans.text(&found.name),
            message: loans.text(&found.message),
            lost: found.lost,
            misfit: found.misfit,
        });
        Ok(lent.collect())
    })
}

/// The wills that could change the next step.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_available_wills(
    story: Option<&mut Story>,
    wills: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, wills, |story, loans| Ok(loans.list(story.available_wills())))
}

/// What stands in the way of an "action", a "will" or an "ending", as `subject` says: a line for
/// each test that fails. The wording is for people, and may change.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_why_not(
    story: Option<&mut Story>,
    subject: Text,
    name: Text,
    reasons: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, reasons, |story, loans| {
        Ok(loans.list(story.why_not(self::subject(&subject, &name)?)?))
    })
}

pub fn subject<'a>(subject: &Text, name: &'a Text) -> Attempt<Subject<'a>> {
    let subject = match subject.read("the subject")? {
        "action" => Subject::Action,
        "will" => Subject::Will,
        "ending" => Subject::Ending,
        other => {
            let message = format!("a subject is `action`, `will` or `ending`, not `{other}`");
            return Err(Failure::bad_call(message));
        }
    };
    Ok(subject(name.read("the name")?))
}
