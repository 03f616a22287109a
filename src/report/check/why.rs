//! Puts into words how a verdict was reached, and what stands in an ending's way.

use crate::check::{Answer, Explanation, Method, Obstacle, Question, Walkthrough};
use crate::net::{Asks, Cell, Id, Named, Net, Pattern, Rule, Test};
use crate::plot::{Expression, NEVER, Step};
use crate::report::text::{counted, grouped};
use crate::source::Span;
use crate::step::{Progress, Run, View, Wills};
use crate::why::{Asker, Truth, wanted_token};

/// Lists are cut off after so many.
const FEW: usize = 4;

/// The word for scripts.
pub fn method_name(method: &Method) -> &'static str {
    match method {
        Method::Visit => "visit",
        Method::Pruned { .. } => "pruned",
        Method::Guided => "guided",
        Method::Relaxation => "relaxation",
        Method::Counting(_) => "counting",
        Method::Slice { .. } => "slice",
        Method::Stubborn { .. } => "stubborn",
        Method::Curfew(_) => "curfew",
        Method::Threads(_) => "threads",
        Method::RunDown => "run-down",
    }
}

pub fn how(net: &Net, answer: &Answer, method: &Method) -> String {
    match method {
        Method::Visit if matches!(answer, Answer::No) => "Proved by visiting every state.".into(),
        Method::Visit => "Found by visiting states.".into(),
        Method::Pruned { rules, states } => format!(
            "{} by visiting {} of the {} that can matter.",
            if matches!(answer, Answer::No) { "Proved" } else { "Found" },
            counted(states, "state"),
            counted(rules, "action")
        ),
        Method::Guided => "Found by guided play.".into(),
        Method::Relaxation => {
            "Proved by relaxation: it is out of reach even if nothing is ever used up.".into()
        }
        Method::Counting(cells) => {
            let mut names: Vec<_> = cells.iter().filter_map(|&cell| cell_name(net, cell)).collect();
            names.dedup();
            match names.is_empty() {
                true => "Proved by counting: no number of firings adds up to it.".into(),
                false => {
                    format!("Proved by counting: it does not add up for {}.", few(names, "and"))
                }
            }
        }
        Method::Slice { rules, states } => format!(
            "Proved on a slice of {} and {}, whatever the rest does.",
            counted(rules, "action"),
            counted(states, "state")
        ),
        Method::Stubborn { states } => format!(
            "Proved by stubborn sets: {}, with unrelated actions in one order.",
            counted(states, "state")
        ),
        Method::Curfew(ending) => {
            format!("Proved by curfew: waiting always brings `{}`.", net.endings[*ending].name())
        }
        Method::Threads(ending) => format!(
            "Proved thread by thread: each part of `{}` can always be brought about.",
            net.endings[*ending].name()
        ),
        Method::RunDown if net.endings.is_empty() => {
            "Proved by running down: no play comes to a standstill.".into()
        }
        Method::RunDown => {
            "Proved by running down: an ending holds wherever play comes to a standstill.".into()
        }
    }
}

/// Each is a sentence, and the place that it is about.
pub fn reasons(net: &Net, explanation: &Explanation) -> Vec<(String, Span)> {
    let obstacles = explanation.obstacles.iter();
    obstacles
        .map(|(question, it)| reason(net, *question, it, explanation.nearest.as_ref()))
        .collect()
}

fn reason(
    net: &Net,
    question: Question,
    obstacle: &Obstacle,
    nearest: Option<&Walkthrough>,
) -> (String, Span) {
    let origin = super::origin(net, question).cloned().unwrap_or_default();
    let (name, words) = (&origin.name, |test| needed(net, test, true));
    let each =
        |tests: &[Test]| joined(tests.iter().map(|it| needed(net, it, true)).collect(), "and");
    let (text, test) = match obstacle {
        Obstacle::Unmet { test, by, most } => {
            let why = match by.as_ref().map(|[dead, others]| (&dead[..], others.len())) {
                _ if matches!(&test.asks, Asks::Has(it) if it.matches.is_empty()) => {
                    "nothing ever puts that sort there".into()
                }
                Some(([dead], 0)) if matches!(test.asks, Asks::Fired { rule, .. } if rule == *dead) => {
                    "it never does".into()
                }
                Some(([], 0)) => "nothing brings that about".into(),
                Some((dead, 0)) => {
                    let s = if dead.len() == 1 { "s" } else { "" };
                    format!("that takes {}, which never fire{s}", few(names(net, dead), "or"))
                }
                Some((dead @ [_, ..], _)) => {
                    format!("no play has that, perhaps for want of {}", few(names(net, dead), "or"))
                }
                None if matches!(test.asks, Asks::Has(Pattern { container: None, .. })) => {
                    "the story always ends before that".into()
                }
                _ => match most {
                    Some(most) => format!("no play has more than {}", grouped(most)),
                    None => "no play has that".into(),
                },
            };
            (format!("{}; {why}", words(test)), test)
        }
        Obstacle::Fleeting { test, takers } => {
            let taken = match takers.is_empty() {
                true => String::new(),
                false => format!("{} takes it or ", few(names(net, takers), "or")),
            };
            (format!("{}; {taken}the story ends before it is that old", words(test)), test)
        }
        Obstacle::Apart { test, from } => {
            (format!("{} together with {}; no play has that", words(test), each(from)), test)
        }
        Obstacle::Late { test, others, before, soonest } => {
            let why = match soonest {
                Some(soonest) => format!("that cannot be until {}", net.clock.time(*soonest)),
                None => "no play is so quick".into(),
            };
            (format!("{} before {}; {why}", each(others), net.clock.time(*before)), test)
        }
        Obstacle::Forestalled => {
            let (cause, span) = forestalled(net, question, nearest)
                .unwrap_or(("something else comes first".into(), origin.span));
            return (format!("`{name}` can have all that it needs, but then {cause}."), span);
        }
    };
    let span = if test.span == Span::default() { origin.span } else { test.span };
    (format!("`{name}` needs {text}."), span)
}

fn names<'a>(net: &'a Net, rules: &[Id<Rule>]) -> Vec<&'a str> {
    rules.iter().map(|&rule| net.rules[rule].name()).collect()
}

fn forestalled(net: &Net, question: Question, way: Option<&Walkthrough>) -> Option<(String, Span)> {
    let run = played(net, way);
    if let Some(ending) = (View { net, state: run.state() }).ending() {
        let origin = &net.endings[ending].origin;
        return Some((format!("`{}` ends the story first", origin.name), origin.span));
    }
    let Question::Action(rule) = question else { return None };
    let reason = Asker::new(net, &run).action(rule);
    let cause = reason.cause();
    let is_open = net.rules[rule].open_tests.iter().any(|test| test.span == cause.span);
    (cause.truth == Truth::No && !is_open).then(|| (cause.text.clone(), cause.span))
}

/// How the test that is in the way stands at the end of the nearest play.
pub fn blocker(net: &Net, explanation: &Explanation) -> Option<String> {
    let (Obstacle::Unmet { test, .. }
    | Obstacle::Fleeting { test, .. }
    | Obstacle::Apart { test, .. }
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
        run.follow(way.script.clone());
        while run.advance(net, way.steps()) == Ok(Progress::Fired) {}
    }
    run
}

/// What it takes for `test` to come out as `wanted`.
fn needed(net: &Net, test: &Test, wanted: bool) -> String {
    let group = |tests: &[Test], is_all: bool| {
        let parts = tests.iter().map(|test| needed(net, test, wanted)).collect();
        match (tests, is_all) {
            ([], true) => "nothing".into(),
            ([], false) => "a will that is ruled out, or the impossible".into(),
            _ => format!("({})", joined(parts, if is_all { "and" } else { "or" })),
        }
    };
    let not = if wanted { "" } else { "not " };
    match &test.asks {
        Asks::Has(pattern) => tokens(net, pattern, wanted),
        Asks::Will(will) => format!("`{}` {not}to be wanted", net.wills[*will].name()),
        Asks::Chance(_) => "luck".into(),
        Asks::Fired { rule, times, .. } => {
            let times = if *times == 1 { String::new() } else { format!(" {times} times") };
            format!("`{}` {not}to have fired{times}", net.rules[*rule].name())
        }
        Asks::If(condition) => {
            let named =
                |&cell: &Cell| Expression::Variable(cell_name(net, cell).unwrap_or_default());
            format!(
                "`{}`{}",
                condition.replace(&mut { named }),
                if wanted { "" } else { " to be false" }
            )
        }
        Asks::All(tests) => group(tests, wanted),
        Asks::Any(tests) => group(tests, !wanted),
        Asks::Not(test) => needed(net, test, !wanted),
    }
}

fn tokens(net: &Net, pattern: &Pattern, wanted: bool) -> String {
    let law = pattern.age.map(|wait| &net.waits[wait].law);
    let steps: Step =
        law.map_or(0, |it| if wanted || it.longest == NEVER { it.shortest } else { it.longest });
    let Some(container) = pattern.container else {
        return format!(
            "it to be {}{}",
            if wanted { "" } else { "before " },
            net.clock.time(steps)
        );
    };
    let token = wanted_token(net, pattern);
    let tokens = match (pattern.count, wanted) {
        (_, true) if pattern.matches.is_empty() => "a certain token".into(),
        (1, true) if token.trim_start_matches('`').starts_with(['a', 'e', 'i', 'o']) => {
            format!("an {token}")
        }
        (1, true) => format!("a {token}"),
        (1, false) => format!("no {token}"),
        (count, true) => format!("{} {token}s", grouped(count)),
        (count, false) => format!("fewer than {} {token}s", grouped(count)),
    };
    let age = law.map(|_| format!(" aged {}", net.clock.duration(steps))).unwrap_or_default();
    format!("{tokens} in `{}`{age}", net.containers[container].name())
}

/// The container, variable or action that a cell counts for.
fn cell_name(net: &Net, cell: Cell) -> Option<&str> {
    match net.kinds.get(cell) {
        Some(kind) => kind.container.map(|container| net.containers[container].name()),
        None => (net.variables.iter().find(|it| it.cell == cell).map(Named::name))
            .or_else(|| net.rules.iter().find(|it| it.fired == Some(cell)).map(Named::name)),
    }
}

fn few(names: Vec<&str>, joiner: &str) -> String {
    joined(names.into_iter().map(|name| format!("`{name}`")).collect(), joiner)
}

fn joined(mut parts: Vec<String>, joiner: &str) -> String {
    if parts.len() > FEW {
        let more = format!("{} more", parts.len() - FEW + 1);
        parts.splice(FEW - 1.., [more]);
    }
    match parts.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {joiner} {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}
