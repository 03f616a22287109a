//! Puts into words what a test asks for.

use petriplot_engine::net::{Cell, Condition, Named, Net, Pattern, Test};
use petriplot_engine::why::{
    asked_of_person, needed_company, needed_person, needed_window, wanted_token,
};
use petriplot_syntax::plot::{Expression, NEVER, Step};

use super::grouped;

/// Lists are cut off after so many.
const FEW: usize = 4;

/// What it takes for `test` to come out as `wanted`.
pub fn needed(net: &Net, test: &Test, wanted: bool) -> String {
    if let Some(words) =
        needed_window(net, test, wanted).or_else(|| needed_company(net, test, wanted))
    {
        return words;
    }
    let group = |tests: &[Test], is_all: bool| {
        let parts = tests.iter().map(|test| needed(net, test, wanted)).collect();
        match (tests, is_all) {
            ([], true) => "nothing".into(),
            ([], false) => "a will that is ruled out, or the impossible".into(),
            ([only], _) => needed(net, only, wanted),
            _ => format!("({})", joined(parts, if is_all { "and" } else { "or" })),
        }
    };
    let not = if wanted { "" } else { "not " };
    match &test.condition {
        Condition::Has(pattern) => tokens(net, pattern, wanted),
        Condition::Will(will) => format!("`{}` {not}to be wanted", net.wills[*will].title()),
        Condition::Chance(_) => "luck".into(),
        Condition::Fired { rule, times, .. } => {
            let times = if *times == 1 { String::new() } else { format!(" {times} times") };
            match net.setting.beginning_of(*rule) {
                Some(action) => {
                    format!("`{}` {not}to have been done{times}", net.rules[action].title())
                }
                None => format!("`{}` {not}to have fired{times}", net.rules[*rule].title()),
            }
        }
        Condition::If(Expression::Number(_)) => "the impossible".into(),
        Condition::If(condition) => {
            format!(
                "`{}`{}",
                net.spell_with_signs(condition),
                if wanted { "" } else { " to be false" }
            )
        }
        Condition::All(tests) => group(tests, wanted),
        Condition::Any(tests) => group(tests, !wanted),
        Condition::Not(test) => needed(net, test, !wanted),
    }
}

/// The same for tests that are taken to hold, as they are put after "with".
pub fn holding(net: &Net, tests: &[Test]) -> String {
    let one = |test: &Test| {
        let (inner, not) = test.denied().map_or((test, ""), |inner| (inner, "not "));
        if let Condition::Fired { rule, times, .. } = inner.condition {
            let times = if times == 1 { String::new() } else { format!(" {times} times") };
            let (rule, fired) =
                net.setting.beginning_of(rule).map_or((rule, "fired"), |it| (it, "done"));
            return format!("`{}` {not}{fired}{times}", net.rules[rule].title());
        } else if let Some((person, how)) = inner.pattern().and_then(|it| asked_of_person(net, it))
        {
            return format!("{} {not}{how}", person.title());
        }
        let words = needed(net, test, true);
        words.strip_prefix("it to be ").map_or(words.clone(), |time| format!("the time {time}"))
    };
    in_full(tests.iter().map(one).collect(), "and")
}

pub fn tokens(net: &Net, pattern: &Pattern, wanted: bool) -> String {
    if let Some(words) = needed_person(net, pattern, wanted) {
        return words;
    }
    let law = pattern.age.map(|wait| &net.waits[wait].law);
    let steps: Step =
        law.map_or(0, |it| if wanted || it.longest == NEVER { it.shortest } else { it.longest });
    let is_endless = !wanted && law.is_some_and(|it| it.longest == NEVER);
    let Some(container) = pattern.container else {
        if is_endless {
            return "its deadline not to have come".into();
        }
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
    let age = match law {
        Some(_) if is_endless => " whose wait is over".into(),
        Some(_) => format!(" aged {}", net.clock.duration(steps)),
        None => String::new(),
    };
    format!("{tokens} in `{}`{age}", net.containers[container].title())
}

/// The container, variable or action that a cell counts for.
pub fn cell_name(net: &Net, cell: Cell) -> Option<&str> {
    match net.kinds.get(cell) {
        Some(kind) => kind.container.map(|container| net.containers[container].title()),
        None => (net.variables.iter().find(|it| it.cell == cell).map(Named::title))
            .or_else(|| net.rules.iter().find(|it| it.fired == Some(cell)).map(Named::title)),
    }
}

pub fn few(names: Vec<&str>, joiner: &str) -> String {
    joined(names.into_iter().map(|name| format!("`{name}`")).collect(), joiner)
}

pub fn joined(mut parts: Vec<String>, joiner: &str) -> String {
    if parts.len() > FEW {
        let more = format!("{} more", parts.len() - FEW + 1);
        parts.splice(FEW - 1.., [more]);
    }
    in_full(parts, joiner)
}

/// The same, with none left out.
pub fn in_full(parts: Vec<String>, joiner: &str) -> String {
    match parts.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {joiner} {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}
