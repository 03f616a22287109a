//! What a game tells its story.

use std::mem::MaybeUninit;

use petriplot_engine::story::protocol::{direct, duration, respond};

use super::handles::{Story, lend, with};
use super::pointers::{List, Text};
use super::status::Status;

/// Lets game time pass. It makes no difference how the time is cut up.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_advance(story: Option<&mut Story>, seconds: f64) -> Status {
    with(story, |it| Ok(it.story.advance(duration(seconds)?)?))
}

/// Turns a will on, until an action that names it fires or it is withdrawn.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_want(story: Option<&mut Story>, will: Text) -> Status {
    with(story, |it| Ok(it.story.want(will.read("the will")?)?))
}

/// Turns a will off.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_withdraw(story: Option<&mut Story>, will: Text) -> Status {
    with(story, |it| Ok(it.story.withdraw(will.read("the will")?)?))
}

/// Tells of one of the world's events, which the next step sees.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_post(
    story: Option<&mut Story>,
    event: Text,
    arguments: List,
) -> Status {
    with(story, |it| Ok(it.story.post(event.read("the event")?, &arguments.pairs()?)?))
}

/// Says whether one of the world's facts holds, from the next step on. At first none does.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_set_fact(
    story: Option<&mut Story>,
    fact: Text,
    arguments: List,
    holds: bool,
) -> Status {
    with(story, |it| Ok(it.story.set_fact(fact.read("the fact")?, &arguments.pairs()?, holds)?))
}

/// Changes a variable from outside the plot, keeping it within its range.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_set_variable(
    story: Option<&mut Story>,
    name: Text,
    value: i64,
) -> Status {
    with(story, |it| Ok(it.story.set_variable(name.read("the variable")?, value)?))
}

/// Picks one of the actions of the open question.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_answer(story: Option<&mut Story>, action: Text) -> Status {
    with(story, |it| Ok(it.story.answer(action.read("the action")?)?))
}

/// Has the director steer the story, by the text of a policy from `petriplot direct`. A save
/// holds no policy, so call this again on a restored story.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_direct(story: Option<&mut Story>, policy: Text) -> Status {
    with(story, |it| Ok(direct(&mut it.story, policy.read("the policy")?)?))
}

/// Makes any call as a line of `petriplot serve`, for a language that is at home with JSON. If
/// that call fails, the response says so, and the status is still PETRIPLOT_STATUS_OK.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_request(
    story: Option<&mut Story>,
    request: Text,
    response: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, response, |story, loans| {
        Ok(loans.text(&respond(story, request.read("the request")?.as_bytes())))
    })
}
