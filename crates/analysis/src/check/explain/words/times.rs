//! Puts into words when something can be, and what it waits for.

use petriplot_engine::net::{Named, Net, Origin, Test};
use petriplot_engine::why::{asked_of_person, time_after};
use petriplot_syntax::plot::{DAY, Interval, NEVER, Step};

use super::{Reason, closes, named};
use crate::check::explain::{Blocked, End, Link, Obstacle, Path, Soonest};
use crate::wording::conditions::{holding, in_full, joined, needed};

/// The sentences that follow an obstacle's own.
pub fn details(net: &Net, Blocked { question, obstacle, .. }: &Blocked) -> Vec<Reason> {
    match obstacle {
        Obstacle::Late { soonest: Some(soonest), .. }
        | Obstacle::OneAfterTheOther { soonest, .. }
        | Obstacle::Outlasted { soonest, .. } => Vec::from_iter(
            soonest.path.as_ref().and_then(|it| path(net, it, Some(soonest.not_before))),
        ),
        Obstacle::Fleeting { path: Some(found), .. } => Vec::from_iter(path(net, found, None)),
        Obstacle::Hours { test, .. } => {
            let sends = test.pattern().into_iter().flat_map(|it| net.setting.sends_to(it));
            let each = sends.filter(|it| Some(it.action) != question.action()).map(|it| {
                let (who, to) =
                    (net.setting.people[it.person].title(), net.setting.places[it.place].title());
                (format!("`{}` sends {who} to {to}.", net.rules[it.action].title()), it.span)
            });
            each.collect()
        }
        _ => Vec::new(),
    }
}

pub fn not_before(net: &Net, Soonest { not_before, path }: &Soonest) -> String {
    let is_met = path.as_ref().is_some_and(|it| it.played == Some(*not_before));
    net.clock.time(*not_before) + if is_met { "" } else { " at the earliest" }
}

/// No play is quicker than the step `best`.
fn path(net: &Net, Path { links, played }: &Path, best: Option<Step>) -> Option<Reason> {
    let [first, _, ..] = links[..] else { return None };
    let mut parts =
        vec![format!("`{}` comes at {}", net.rules[first.rule].title(), net.moment(first.step))];
    for (before, &Link { rule, step, wait }) in links.iter().zip(&links[1..]) {
        let time = if net.turns { net.moment(step) } else { time_after(net, step, before.step) };
        let wait =
            (wait > 1 && !net.turns).then(|| format!(" (after {})", net.clock.duration(wait)));
        parts.push(format!("`{}` at {time}{}", net.rules[rule].title(), wait.unwrap_or_default()));
    }
    let which = match played {
        Some(_) if *played == best => "In the quickest play",
        Some(_) => "In the quickest play that was found",
        None => "By the timings alone, with other needs left aside",
    };
    Some((format!("{which}, {}.", in_full(parts, "and")), net.rules[first.rule].origin.span))
}

/// After the last time at which a test holds.
pub fn ended(net: &Net, end: &End) -> String {
    match end {
        End::Ending(ending) => format!(": by then the story {}", closes(net, &[*ending])),
        End::Undoers(rules) if rules.len() == 1 => {
            format!(" (only {} changes that)", named(net, rules, "or"))
        }
        End::Undoers(_) => String::new(),
    }
}

/// Why a token is never old enough. Unless it is asked for `alone`, the other tests may be what fails.
pub fn too_young(net: &Net, oldest: Option<Step>, end: &End, alone: bool) -> String {
    let oldest = oldest.map(|it| net.clock.duration(it));
    let first = match end {
        End::Ending(ending) => format!("the story {}", closes(net, &[*ending])),
        End::Undoers(takers) if alone => {
            let taken =
                (!takers.is_empty()).then(|| format!("{} takes it", named(net, takers, "or")));
            let ends = (!net.endings.is_empty()).then(|| "the story ends".into());
            let stuck = net.turns.then(|| "the story gets stuck".into());
            joined([taken, ends, stuck].into_iter().flatten().collect(), "or")
        }
        End::Undoers(takers) => {
            let mut forced = takers.clone();
            forced.retain(|&it| {
                net.rules[it].spends.is_empty() && !net.rules[it].origin.is_lowered()
            });
            let taken = (!forced.is_empty())
                .then(|| format!(", and {} can take it", named(net, &forced, "or")));
            let age = oldest.map_or("that old".into(), |it| format!("older than {it}"));
            return format!("it is never {age}{}", taken.unwrap_or_default());
        }
    };
    let lasts = oldest.map(|it| format!(". It lasts {it} at most"));
    format!("{first} before it is that old{}", lasts.unwrap_or_default())
}

pub fn interrupted(
    net: &Net,
    action: &Origin,
    (takes, lasts): (Step, Option<Step>),
    interruptions: &[Test],
) -> Reason {
    let mut text = format!(
        "`{}` takes {}, and is always cut short",
        action.title(),
        net.clock.duration(takes)
    );
    text.extend(lasts.map(|it| format!(": it goes on for {} at most", net.clock.duration(it))));
    if !interruptions.is_empty() {
        let throughout = interruptions.iter().map(|it| needed(net, it, false)).collect();
        text += &format!(". All the while it needs {}", in_full(throughout, "and"));
    }
    (text + ".", action.span)
}

pub fn hours(net: &Net, test: &Test, period: Option<Step>, steps: &[Interval]) -> Reason {
    let (mut steps, is_daily) =
        (steps.to_vec(), period.is_some_and(|it| it * net.clock.step == DAY));
    // A stretch may run on into the next round.
    if let [first, .., last] = &mut steps[..]
        && first.low == 0
        && Some(last.high + 1) == period
    {
        last.high = first.high;
        steps.remove(0);
    }
    steps.sort_by_key(
        |it| if is_daily { (net.clock.start + it.low * net.clock.step) % DAY } else { 0 },
    );
    let show = |step: Step, since: Step| match period {
        None => time_after(net, step, since),
        Some(_) if is_daily => time_after(net, step, step),
        Some(_) => net.clock.duration(step),
    };
    let each = steps.iter().map(|&Interval { low, high }| {
        let from = if period.is_none() { net.clock.time(low) } else { show(low, low) };
        if high >= NEVER {
            format!("from {from} on")
        } else {
            format!("from {from} until {}", show(high + 1, low))
        }
    });
    let round = match period {
        None => String::new(),
        Some(_) if is_daily => ", on any day".into(),
        Some(period) => format!(" into a round of {}", net.clock.duration(period)),
    };
    let when = format!("only {}{round}", in_full(each.collect(), "and"));
    match test.pattern().and_then(|it| asked_of_person(net, it)) {
        Some((person, how)) => {
            (format!("{} can be {how} {when}.", person.title()), person.origin.span)
        }
        None => (
            format!("A play can have {} {when}.", holding(net, std::slice::from_ref(test))),
            test.span,
        ),
    }
}

pub fn out_of_step(net: &Net, times: &[(Test, Vec<Step>)]) -> String {
    let each = times.iter().map(|(test, steps)| {
        let steps = steps.iter().map(|&it| net.moment(it)).collect();
        format!("{} comes at {}", holding(net, std::slice::from_ref(test)), in_full(steps, "and"))
    });
    format!("In one play, {}.", Vec::from_iter(each).join("; "))
}
