//! Puts into words what stands in the way of an ending or an action.

use petriplot_engine::net::{Condition, Goal, Id, Named, Net, Rule, Test};
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_engine::why::{Asker, Truth};
use petriplot_syntax::plot::Firing;
use petriplot_syntax::source::Span;

use super::conditions::{few, joined, needed, tokens};
use super::{counted, grouped};
use crate::check::{
    Explanation, Extreme, Obstacle, Question, Soonest, Walkthrough, averted, bounded,
};

/// Each is a sentence, and the place that it is about.
pub fn reasons(net: &Net, explanation: &Explanation) -> Vec<(String, Span)> {
    let obstacles = explanation.obstacles.iter();
    let each = obstacles.flat_map(|(question, it)| {
        let (sentence, span) = reason(net, *question, it, explanation.nearest.as_ref());
        [Some((sentence, span)), critical_path(net, it)]
    });
    each.flatten().collect()
}

/// What the quickest play to something that comes too late waits for.
fn critical_path(net: &Net, obstacle: &Obstacle) -> Option<(String, Span)> {
    let (Obstacle::Late { soonest: Some(soonest), .. }
    | Obstacle::OneAfterTheOther { soonest, .. }) = obstacle
    else {
        return None;
    };
    let [(first, rule), _, ..] = soonest.path[..] else { return None };
    let mut parts = vec![format!("`{}` comes at {}", net.rules[rule].title(), net.moment(first))];
    for pair in soonest.path.windows(2) {
        let (title, gap) = (net.rules[pair[1].1].title(), pair[1].0 - pair[0].0);
        parts.push(match gap {
            0 => format!("`{title}` with it"),
            1 => format!("then `{title}`"),
            _ => format!("`{title}` {} later", net.clock.duration(gap)),
        });
    }
    let found = if soonest.found == soonest.not_before { "" } else { " found" };
    Some((
        format!("In the quickest play{found}, {}.", parts.join(", ")),
        net.rules[rule].origin.span,
    ))
}

fn not_until(net: &Net, &Soonest { not_before, found, .. }: &Soonest) -> String {
    let or_later = if found == not_before { "" } else { " or later" };
    format!("that cannot be until {}{or_later}", net.clock.time(not_before))
}

/// How near a play comes to the number that `test` asks for.
fn nearest_value(net: &Net, test: &Test, extreme: Option<Extreme>) -> String {
    let measure = test.expression().and_then(bounded).map(|it| net.spell(it.0));
    match (extreme, measure) {
        (Some(Extreme::Most(most)), Some(name)) => format!("`{name}` is never above {most}"),
        (Some(Extreme::Least(least)), Some(name)) => format!("`{name}` is never below {least}"),
        (Some(Extreme::Most(most)), None) => format!("no play has more than {}", grouped(most)),
        _ => "no play has that".into(),
    }
}

fn reason(
    net: &Net,
    question: Question,
    obstacle: &Obstacle,
    nearest: Option<&Walkthrough>,
) -> (String, Span) {
    let origin = question.origin(net).cloned().unwrap_or_default();
    let (name, words) = (origin.title(), |test| needed(net, test, true));
    let each =
        |tests: &[Test]| joined(tests.iter().map(|it| needed(net, it, true)).collect(), "and");
    let (text, span) = match obstacle {
        Obstacle::Unmet { test, by, extreme } => {
            (format!("{}; {}", words(test), unmet(net, test, by.as_ref(), *extreme)), test.span)
        }
        Obstacle::CutShort { test, endings, gets_stuck } => {
            let ends = (!endings.is_empty()).then(|| closes(net, endings));
            let stuck = gets_stuck.then(|| "gets stuck, with no will that can do anything,".into());
            let how = joined(ends.into_iter().chain(stuck).collect(), "or");
            (format!("{}; the story always {how} before that", words(test)), test.span)
        }
        Obstacle::Fleeting { test, takers, oldest } => {
            let taken = (!takers.is_empty()).then(|| format!("{} takes it", either(net, takers)));
            let ends = (!net.endings.is_empty()).then(|| "the story ends".into());
            let stuck = net.turns.then(|| "the story gets stuck".into());
            let how = joined([taken, ends, stuck].into_iter().flatten().collect(), "or");
            let oldest = oldest.map(|it| format!(". It lasts {} at most", net.clock.duration(it)));
            (
                format!(
                    "{}; {how} before it is that old{}",
                    words(test),
                    oldest.unwrap_or_default()
                ),
                test.span,
            )
        }
        Obstacle::Apart { test, from, extreme } => {
            let (with_that, near) = (
                if extreme.is_some() { "with that, " } else { "" },
                nearest_value(net, test, *extreme),
            );
            (format!("{} together with {}; {with_that}{near}", words(test), each(from)), test.span)
        }
        Obstacle::OneAfterTheOther { early, until, late, soonest } => {
            let (until, soonest) = (net.clock.time(*until), not_until(net, soonest));
            let text = format!(
                "{}, and {soonest}. It also needs {}, which no play has after {until}",
                words(late),
                words(early)
            );
            (text, early.span)
        }
        Obstacle::RunsShort { test, once, extreme } => {
            let near = nearest_value(net, test, *extreme);
            let once = if let Condition::Fired { rule, times, .. } = once.condition {
                format!("once `{}` has fired {}", net.rules[rule].title(), how_often(times))
            } else {
                format!("with {}", words(once))
            };
            (format!("{}; {once}, {near}", words(test)), test.span)
        }
        Obstacle::Sources { variable, gains } => {
            let variable = &net.variables[*variable];
            let gains = gains
                .iter()
                .map(|&(rule, gain)| format!("{gain} from `{}`", net.rules[rule].title()));
            let gains = match joined(gains.collect(), "and") {
                none if none.is_empty() => "nothing adds to it".into(),
                gains => format!("gains only {gains}"),
            };
            return (
                format!("`{}` starts at {}, and {gains}.", variable.title(), variable.initial),
                variable.origin.span,
            );
        }
        Obstacle::Late { test, others, before, soonest } => {
            let why =
                soonest.as_ref().map_or("no play is so quick".into(), |it| not_until(net, it));
            (format!("{} before {}; {why}", each(others), net.clock.time(*before)), test.span)
        }
        Obstacle::Scarce { pattern, supply, is_exact } => {
            let are = if *supply == 1 { "is" } else { "are" };
            let (only, supply) = (if *is_exact { "only" } else { "at most" }, grouped(supply));
            let taken = tokens(net, pattern, true);
            (
                format!("{taken} each time, and uses that up; there {are} {only} {supply} in all"),
                pattern.span,
            )
        }
        Obstacle::RunsOut { test, after } => {
            let after = how_often(*after);
            (format!("{}; no play has that after it has fired {after}", words(test)), test.span)
        }
        Obstacle::UsedUp { times } => {
            return (format!("`{name}` may fire only {}.", how_often(*times)), origin.span);
        }
        Obstacle::Forestalled { endings } => {
            let span =
                if let [only] = endings[..] { net.endings[only].origin.span } else { origin.span };
            let first = first(net, endings);
            return (format!("`{name}` can have all that it needs, but then {first}."), span);
        }
        Obstacle::Crowded => {
            let text =
                format!("`{name}` can have its tokens, values and times, and still never fires");
            return match crowded(net, question, nearest) {
                Some((cause, span)) => (format!("{text}: {cause}."), span),
                None => (text + ".", origin.span),
            };
        }
    };
    (format!("`{name}` needs {text}."), if span == Span::default() { origin.span } else { span })
}

fn unmet(
    net: &Net,
    test: &Test,
    by: Option<&[Vec<Id<Rule>>; 2]>,
    extreme: Option<Extreme>,
) -> String {
    let lack = nearest_value(net, test, extreme);
    match by.map(|[dead, others]| (&dead[..], others.len())) {
        _ if matches!(&test.condition, Condition::Has(it) if it.matches.is_empty()) => {
            "nothing ever puts that sort there".into()
        }
        Some(([dead], 0)) if matches!(test.condition, Condition::Fired { rule, .. } if rule == *dead) => {
            match net.setting.beginning_of(*dead) {
                Some(_) => "it never is".into(),
                None => "it never does".into(),
            }
        }
        Some(([], 0)) if extreme.is_none() => "nothing brings that about".into(),
        Some((dead @ [_, ..], 0)) => {
            let s = if dead.len() == 1 { "s" } else { "" };
            format!("that takes {}, which never fire{s}", either(net, dead))
        }
        Some((dead @ [_, ..], _)) => format!("{lack}, perhaps for want of {}", either(net, dead)),
        _ => lack,
    }
}

fn how_often(times: u32) -> String {
    if times == 1 { "once".into() } else { counted(times, "time") }
}

fn either(net: &Net, rules: &[Id<Rule>]) -> String {
    few(rules.iter().map(|&rule| net.rules[rule].title()).collect(), "or")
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

/// What keeps an action from firing at the end of a play that meets its tests of the state.
fn crowded(net: &Net, question: Question, way: Option<&Walkthrough>) -> Option<(String, Span)> {
    let Question::Action(id) = question else { return None };
    let (rule, mut run) = (&net.rules[id], played(net, way));
    let is_will = |test: &&Test| matches!(test.condition, Condition::Will(_));
    if net.turns && rule.open_tests.iter().filter(is_will).count() > 1 && rule.spends.len() > 1 {
        return Some(("it asks for several wills, and a turn has one".into(), rule.origin.span));
    }
    rule.spends.iter().for_each(|&will| run.set_will(will, true));
    let reason = Asker::new(net, &run).action(id);
    if reason.truth == Truth::No {
        return Some((format!("in one such play, {}", reason.cause().text), reason.cause().span));
    }
    let next = run.state().now + 1;
    if run.advance(net, next) != Ok(Progress::Fired) {
        let is_stuck = net.turns && rule.spends.is_empty();
        return is_stuck.then(|| ("no will takes a turn then".into(), rule.origin.span));
    }
    let is_rival = |other: &&Rule| {
        other.priority > rule.priority && (net.firing == Firing::One || other.interferes_with(rule))
    };
    let rivals = run.outcome().fired.iter().map(|&it| &net.rules[it]);
    let rival = rivals.filter(|it| !it.is_instant).find(is_rival)?;
    let cause =
        format!("in one such play, `{}` has a higher priority and goes first", rival.title());
    Some((cause, rival.origin.span))
}

/// How the test that is in the way stands at the end of the nearest play.
pub fn blocker(net: &Net, explanation: &Explanation) -> Option<String> {
    let (Obstacle::Unmet { test, .. }
    | Obstacle::CutShort { test, .. }
    | Obstacle::Fleeting { test, .. }
    | Obstacle::Apart { test, .. }
    | Obstacle::RunsOut { test, .. }
    | Obstacle::Late { test, .. }) = &explanation.obstacles.last()?.1
    else {
        return None;
    };
    let run = played(net, Some(explanation.nearest.as_ref()?));
    let reason =
        Asker::new(net, &run).tests(std::slice::from_ref(test), test.span, |_| String::new());
    Some(reason.cause().text.clone()).filter(|_| reason.truth == Truth::No)
}

fn played(net: &Net, way: Option<&Walkthrough>) -> Run {
    let mut run = Run::new(net, 0, Wills::Live);
    if let Some(way) = way {
        run = Run::scripted(net, way.script.clone());
        while run.advance(net, way.steps()) == Ok(Progress::Fired) {}
    }
    run
}
