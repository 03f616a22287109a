//! Puts into words what stands in the way of an ending or an action.

mod amounts;
mod crowded;
mod times;

use petriplot_engine::net::{Condition, Goal, Id, Named, Net, Rule, Test};
use petriplot_syntax::source::Span;

use super::shortfall::bounded;
use super::{Blocked, Explanation, Extreme, Obstacle};
use crate::check::{Walkthrough, averted};
use crate::wording::conditions::{few, holding, in_full, joined, needed, tokens};
use crate::wording::{counted, grouped};

type Reason = (String, Span);

impl Explanation {
    /// Each is a sentence, and the place that it is about.
    pub fn reasons(&self, net: &Net) -> Vec<(String, Span)> {
        let nearest = self.nearest.as_ref().map(|it| &it.way);
        let each = self.obstacles.iter().flat_map(|blocked| {
            let (sentence, span) = reason(net, blocked, nearest);
            let own = blocked.question.origin(net).map_or(span, |it| it.span);
            let first = (sentence, if span == Span::default() { own } else { span });
            [first].into_iter().chain(times::details(net, blocked))
        });
        each.collect()
    }

    /// How the test that is in the way stands at the end of the nearest play.
    pub fn blocker(&self, net: &Net) -> Option<String> {
        crowded::blocker(net, self.nearest.as_ref()?)
    }
}

fn reason(net: &Net, blocked: &Blocked, nearest: Option<&Walkthrough>) -> Reason {
    let Blocked { question, given, obstacle } = blocked;
    let origin = question.origin(net).cloned().unwrap_or_default();
    let (name, words) = (origin.title(), |test| needed(net, test, true));
    let span_of = |tests: &[Test]| tests.last().map_or(origin.span, |it| it.span);
    let (text, span) = match obstacle {
        Obstacle::Awaits { test, dead } => {
            (format!("{}; {}", words(test), awaited(net, test, dead)), test.span)
        }
        Obstacle::Untaken { test, dead } => {
            let (action, never) = never(net, *dead);
            let text = format!(
                "`{action}` could help with {}, but {never}.",
                holding(net, std::slice::from_ref(test))
            );
            return (text, net.rules[*dead].origin.span);
        }
        Obstacle::Apart { tests } => {
            (format!("{}; no play has that", together(net, tests)), span_of(tests))
        }
        Obstacle::Unresolved { tests, is_plain, best } => {
            let until = match question.action() {
                Some(_) => "while the story goes on",
                None => "before another ending comes",
            };
            let or_else = if *is_plain { "" } else { ", or else something else always goes first" };
            let best = best.as_ref().map(|(test, Extreme::Most(value) | Extreme::Least(value))| {
                let rest = if tests.len() > 1 { " with the rest" } else { "" };
                format!(
                    ". The best `{}`{rest} in the plays that were found is {value}",
                    measure(net, test).unwrap_or_default()
                )
            });
            let text = format!(
                "{}; no play has that {until}{or_else}{}",
                together(net, tests),
                best.unwrap_or_default()
            );
            (text, span_of(tests))
        }
        Obstacle::Short { test, extreme, is_read: true, .. } => {
            let text = format!(
                "`{name}` works that out from {}; {}.",
                words(test),
                bound(net, test, *extreme)
            );
            return (text, test.span);
        }
        Obstacle::Short { test, others, extreme, is_read: false } => {
            let text = format!(
                "{}; {}{}",
                words(test),
                with(net, &[&given[..], others].concat()),
                bound(net, test, *extreme)
            );
            return (format!("`{name}` needs {text}."), test.span);
        }
        Obstacle::Ledger(ledger) => return amounts::ledger(net, ledger, !given.is_empty()),
        Obstacle::UsedUp { times } => {
            return (format!("`{name}` may fire only {}.", how_often(*times)), origin.span);
        }
        Obstacle::Scarce { pattern, supply, rivals } => {
            let are = if *supply == 1 { "is" } else { "are" };
            let s = if rivals.len() == 1 { "s" } else { "" };
            let rivals = (!rivals.is_empty())
                .then(|| format!(", which {} take{s} too", named(net, rivals, "and")));
            let text = format!(
                "`{name}` needs {} each time, and uses that up; there {are} only {} in all{}.",
                tokens(net, pattern, true),
                grouped(supply),
                rivals.unwrap_or_default()
            );
            return (text, pattern.span);
        }
        Obstacle::Undone { by, when } => {
            let text = format!(
                "`{}` can undo that before anything sees it: it is instant, and needs only {}.",
                net.rules[*by].title(),
                each(net, when)
            );
            return (text, net.rules[*by].origin.span);
        }
        Obstacle::CutShort { test, endings, gets_stuck } => {
            let ends = (!endings.is_empty()).then(|| closes(net, endings));
            let stuck = gets_stuck.then(|| "gets stuck, with no will that can do anything,".into());
            let how = joined(ends.into_iter().chain(stuck).collect(), "or");
            (format!("{}; the story always {how} before that", words(test)), test.span)
        }
        Obstacle::Late { deadline, others, before, soonest } => {
            let why = soonest.as_ref().map_or("no play is so quick".into(), |it| {
                format!("that cannot be until {}", times::not_before(net, it))
            });
            let (what, before) = (each(net, others), net.clock.time(*before));
            let what = if others.is_empty() { "it to be" } else { &what };
            (format!("{what} before {before}; {why}"), deadline.span)
        }
        Obstacle::OneAfterTheOther { early, until, end, late, soonest } => {
            let (until, soonest) = (net.clock.time(*until), times::not_before(net, soonest));
            let rest = match &late[..] {
                [] => format!("No play has {} until {soonest}", holding(net, given)),
                _ => format!(
                    "It also needs {}, and {}that cannot be until {soonest}",
                    each(net, late),
                    with(net, given)
                ),
            };
            let text = format!(
                "`{name}` needs {}, which no play has after {until}{}. {rest}.",
                words(early),
                times::ended(net, end)
            );
            return (text, early.span);
        }
        Obstacle::Outlasted { tests, soonest, endings } => {
            let ends = endings.iter().map(|&(ending, from)| {
                format!(
                    "`{}` can end it from {}",
                    net.endings[ending].title(),
                    net.clock.time(from)
                )
            });
            let ends = ends.into_iter().next().unwrap_or("it always ends sooner".into());
            let text = format!(
                "{}; even if the story went on, that could not be until {}, and {ends}",
                together(net, tests),
                net.clock.time(soonest.not_before)
            );
            (text, span_of(tests))
        }
        Obstacle::Fleeting { test, others, oldest, end, .. } => {
            let others = [&given[..], others].concat();
            let why = times::too_young(net, *oldest, end, others.is_empty());
            return (
                format!("`{name}` needs {}; {}{why}.", words(test), with(net, &others)),
                test.span,
            );
        }
        Obstacle::Interrupted { takes, lasts, interruptions } => {
            return times::interrupted(net, &origin, (*takes, *lasts), interruptions);
        }
        Obstacle::Hours { test, period, steps } => return times::hours(net, test, *period, steps),
        Obstacle::OutOfStep { times } => return (times::out_of_step(net, times), origin.span),
        Obstacle::Forestalled { tests, endings, oldest } => {
            let span =
                if let [only] = endings[..] { net.endings[only].origin.span } else { origin.span };
            let oldest = oldest
                .map(|it| format!(". Short of that, it lasts {} at most", net.clock.duration(it)));
            let text = format!(
                "{}; wherever that holds, {}{}",
                together(net, tests),
                first(net, endings),
                oldest.unwrap_or_default()
            );
            (text, span)
        }
        Obstacle::Crowded => {
            let text =
                format!("`{name}` can have its tokens, values and times, and still never fires");
            return match crowded::cause(net, *question, nearest) {
                Some((cause, span)) => (format!("{text}: {cause}."), span),
                None => (text + ".", origin.span),
            };
        }
    };
    match &given[..] {
        [] => (format!("`{name}` needs {text}."), span),
        _ => (format!("With {}, `{name}` needs {text}.", holding(net, given)), span),
    }
}

fn each(net: &Net, tests: &[Test]) -> String {
    match tests {
        [] => "nothing".into(),
        _ => in_full(tests.iter().map(|it| needed(net, it, true)).collect(), "and"),
    }
}

fn together(net: &Net, tests: &[Test]) -> String {
    match tests.len() {
        0 | 1 => each(net, tests),
        2 => format!("both {}", each(net, tests)),
        _ => format!("{} together", each(net, tests)),
    }
}

fn with(net: &Net, tests: &[Test]) -> String {
    if tests.is_empty() { String::new() } else { format!("with {}, ", holding(net, tests)) }
}

fn measure(net: &Net, test: &Test) -> Option<String> {
    test.expression().and_then(bounded).map(|it| net.spell(it.0))
}

/// How near a play can come to the number that `test` asks for.
fn bound(net: &Net, test: &Test, extreme: Extreme) -> String {
    match (extreme, measure(net, test)) {
        (Extreme::Most(most), Some(name)) => format!("`{name}` is never above {most}"),
        (Extreme::Least(least), Some(name)) => format!("`{name}` is never below {least}"),
        (Extreme::Most(most @ 1..), None) => format!("no play has more than {}", grouped(most)),
        (Extreme::Most(_) | Extreme::Least(_), None) => "no play has any".into(),
    }
}

fn awaited(net: &Net, test: &Test, dead: &[Id<Rule>]) -> String {
    match *dead {
        _ if test.pattern().is_some_and(|it| it.matches.is_empty()) => {
            "nothing ever puts that sort there".into()
        }
        [] => "nothing brings that about".into(),
        [only] if matches!(test.condition, Condition::Fired { rule, .. } if rule == only) => {
            match net.setting.beginning_of(only) {
                Some(_) => "it never is".into(),
                None => "it never does".into(),
            }
        }
        [only] => {
            let (action, never) = never(net, only);
            format!("that takes `{action}`, which {never}")
        }
        _ => format!("that takes {}, which never fire", named(net, dead, "or")),
    }
}

/// The title of a rule that never fires, and how to say that of it.
fn never(net: &Net, rule: Id<Rule>) -> (&str, &'static str) {
    match net.setting.beginning_of(rule) {
        Some(action) => (net.rules[action].title(), "is never done"),
        None => (net.rules[rule].title(), "never fires"),
    }
}

fn how_often(times: impl Into<i64>) -> String {
    match times.into() {
        1 => "once".into(),
        2 => "twice".into(),
        times => counted(times, "time"),
    }
}

fn named(net: &Net, rules: &[Id<Rule>], joiner: &str) -> String {
    few(rules.iter().map(|&rule| net.rules[rule].title()).collect(), joiner)
}

/// The titles of the plot's own endings, and of the actions that `--without` rules out.
fn own_and_averted<'a>(net: &'a Net, endings: &[Id<Goal>]) -> [Option<String>; 2] {
    [false, true].map(|wanted| {
        let some = endings.iter().filter(|&&it| averted(net, it) == wanted);
        let titles: Vec<&'a str> = some.map(|&it| net.endings[it].title()).collect();
        (!titles.is_empty()).then(|| few(titles, "or"))
    })
}

fn closes(net: &Net, endings: &[Id<Goal>]) -> String {
    let [own, averted] = own_and_averted(net, endings);
    let parts =
        [own.map(|it| format!("ends with {it}")), averted.map(|it| format!("comes to {it}"))];
    joined(parts.into_iter().flatten().collect(), "or")
}

fn first(net: &Net, endings: &[Id<Goal>]) -> String {
    let [own, averted] = own_and_averted(net, endings);
    let parts = [own.map(|it| it + " ends the story first"), averted.map(|it| it + " has fired")];
    joined(parts.into_iter().flatten().collect(), "or")
}
