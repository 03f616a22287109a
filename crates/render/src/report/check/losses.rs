//! Points of no return, and what loses an ending.

use petriplot_analysis::check::{
    Cause, Fatal, Findings, LastMoment, Missable, NoReturn, Question, Walkthrough,
};
use petriplot_engine::net::{Aim, Id, Named, Net, Rule};
use petriplot_syntax::source::printable;

use super::text::place;
use super::walkthrough::{Detail, walkthrough, when};
use crate::report::text::{DOUBTFUL, padded, say, styled, widest};

/// What follows the walkthrough to a dead end, or to a claim that fails.
pub fn what_is_lost(
    net: &Net,
    findings: &Findings,
    question: Question,
    way: &Walkthrough,
) -> String {
    let (step, is_lucky) = (findings.no_return(question), !way.script.opening.is_empty());
    let from_the_start = |what: &str| match is_lucky {
        true => format!("  With that luck, {what} from the start.\n"),
        false => format!("  {}{} from the start.\n", what[..1].to_uppercase(), &what[1..]),
    };
    match (question, &findings.fatal, step) {
        (Question::DeadEnd, fatal, None) => {
            let later = fatal.as_ref().filter(|&it| is_lucky && *it != Fatal::default());
            from_the_start("the story is in it")
                + &later.map(|it| points_of_no_return(net, it)).unwrap_or_default()
        }
        (Question::DeadEnd, Some(fatal), _) => points_of_no_return(net, fatal),
        (Question::DeadEnd, None, Some(step)) => point_of_no_return(net, &step),
        (Question::Lost(claim), _, step) => {
            let claim = &net.possibilities[claim];
            let lost = match claim.aim {
                Aim::Ending(it) => {
                    format!("no play comes to the ending `{}`", printable(net.endings[it].title()))
                }
                Aim::Tests(_) if claim.is_episode => "nothing can end or cancel it".into(),
                Aim::Tests(_) => "no play reaches what it names".into(),
            };
            let step = step
                .map_or_else(|| from_the_start("that is so"), |it| point_of_no_return(net, &it));
            format!("  From then on {lost}.\n{step}")
        }
        (Question::Ending(_) | Question::Never(_) | Question::Action(_), ..) => String::new(),
    }
}

fn point_of_no_return(net: &Net, NoReturn { step, fired, is_exact }: &NoReturn) -> String {
    let (time, or_sooner) = (when(net, *step), if *is_exact { "" } else { " or sooner" });
    let what = match (fired.is_empty(), is_exact) {
        (true, true) => "waiting too long",
        (true, false) => "nothing fires in that step",
        (false, _) => "that step fires",
    };
    format!("  Point of no return ({time}{or_sooner}): {what}\n") + &placed(net, fired)
}

/// A line for each action, with where it is.
fn placed(net: &Net, actions: &[Id<Rule>]) -> String {
    let rules = actions.iter().map(|&rule| &net.rules[rule]);
    let has_shown = rules.clone().any(|rule| !rule.is_hidden);
    let origins = rules.filter(|rule| !(rule.is_hidden && has_shown)).map(|rule| &rule.origin);
    let width = widest(origins.clone().map(|origin| origin.title()));
    origins.map(|it| format!("    {}  {}\n", padded(it.title(), width), place(net, it))).collect()
}

fn points_of_no_return(net: &Net, fatal: &Fatal) -> String {
    let waiting = if fatal.wait { "    waiting too long\n" } else { "" };
    format!("  Points of no return:\n{}{waiting}", placed(net, &fatal.actions))
}

pub fn missable(net: &Net, it: &Missable, detail: Detail) -> String {
    let mut text = match (it.causes.is_empty(), it.has_all_actions) {
        (true, true) if it.is_whole => "  Nothing loses it while the story goes on.\n".into(),
        (true, true) => "  No action loses it while the story goes on.\n".into(),
        (true, false) if it.last_moment.is_some() => {
            format!("  {}\n", styled(DOUBTFUL, "It can be lost, but by which action is unknown."))
        }
        (true, false) => format!("  {}\n", styled(DOUBTFUL, "What loses it is unknown.")),
        (false, true) => "  Lost by:\n".into(),
        (false, false) => {
            format!("  Lost by {}:\n", styled(DOUBTFUL, "these, and perhaps by more"))
        }
    };
    let title = |cause: &Cause| cause.map_or("waiting too long", |rule| net.rules[rule].title());
    let width = widest(it.causes.keys().map(title));
    let (waiting, actions): (Vec<_>, Vec<_>) = it.causes.iter().partition(|it| it.0.is_none());
    for (cause, way) in actions.into_iter().chain(waiting) {
        let mut parts = vec![padded(title(cause), width)];
        parts.extend(way.as_ref().map(|way| format!("such as at {}", net.moment(way.steps() - 1))));
        parts.extend(cause.map(|rule| place(net, &net.rules[rule].origin)));
        say!(text, "    {}", parts.join("  ").trim_end());
        if let Some(way) = way.as_ref().filter(|_| detail != Detail::Brief) {
            text.extend(
                walkthrough(net, way, None, detail).lines().map(|line| format!("    {line}\n")),
            );
        }
    }
    if it.by_opening {
        say!(text, "  Luck can rule it out from the start.");
    }
    if let Some(LastMoment { step, too_late }) = it.last_moment {
        let [last, late] = [step, too_late].map(|step| net.clock.time(step));
        let luck = if it.is_whole { "at best" } else { "in one play" };
        let late = if too_late == step + 1 {
            String::new()
        } else {
            format!(" By {late} it is too late.")
        };
        say!(
            text,
            "  Last moment: a player who does nothing can save it until {last}, {luck}.{late}"
        );
    }
    text
}
