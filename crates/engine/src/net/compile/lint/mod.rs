//! Lints: warnings of what is allowed, but is usually a mistake.

mod chances;
mod days;
mod ranges;

use std::collections::HashSet;

use petriplot_syntax::plot::glossary::HIDDEN;
use petriplot_syntax::plot::{self, Manuscript, Tokens};
use petriplot_syntax::source::{Problem, Problems, Slip, list};

use crate::net::{Condition, Net, Pattern};

pub fn look_for_slips(plot: &Manuscript, net: &Net, problems: &mut Problems) {
    let mut warn = |problem| problems.add(problem);
    states_never_put(plot, net, &mut warn);
    containers_never_filled(net, &mut warn);
    patterns_never_met(plot, net, &mut warn);
    wills_never_tested(net, &mut warn);
    variables_never_set(net, &mut warn);
    nothing_tested(net, &mut warn);
    chances::retried(net, &mut warn);
    days::first_day_only(plot, net, &mut warn);
    ranges::exceeded(plot, &mut warn);
}

fn states_never_put(plot: &Manuscript, net: &Net, warn: &mut impl FnMut(Problem)) {
    let put: HashSet<_> =
        net.kinds.iter().map(|kind| (&kind.colour, kind.state.as_ref())).collect();
    for colour in &plot.colours {
        for state in
            colour.states.iter().filter(|it| !put.contains(&(&colour.name.text, Some(&it.text))))
        {
            let problem = Problem::slip(
                Slip::Unused,
                state.span,
                format!("no token is ever `{}`", state.text),
            );
            warn(problem.hint("no <token> or <put> has this state, and no <move> `becomes` it"));
        }
    }
}

fn containers_never_filled(net: &Net, warn: &mut impl FnMut(Problem)) {
    for container in
        net.containers.iter().filter(|it| it.kinds.is_empty() && !it.origin.is_lowered())
    {
        let message = format!("`{}` is never filled", container.origin.name);
        let hint = "give it a <token>, or have an action <put> or <move> one there";
        warn(Problem::slip(Slip::NeverFilled, container.origin.span, message).hint(hint));
    }
}

fn patterns_never_met(plot: &Manuscript, net: &Net, warn: &mut impl FnMut(Problem)) {
    let mut unmet = std::collections::HashMap::new();
    let mut note = |pattern: &Pattern| {
        if pattern.matches.is_empty() {
            // The uses of one file share their spans.
            let place = |id| (pattern.span, net.containers[id].origin.name.clone());
            unmet.extend(pattern.container.map(|id| (place(id), id)));
        }
    };
    net.rules.iter().flat_map(|rule| &rule.takes).for_each(|take| note(&take.pattern));
    net.rules.iter().flat_map(|rule| &rule.clears).for_each(&mut note);
    net.each_test(|test| {
        if let Condition::Has(pattern) = &test.condition {
            note(pattern);
        }
    });
    let mut report = |tokens: &Tokens| {
        let place = (tokens.span, tokens.container.text.clone());
        let Some(&container) = unmet.get(&place) else { return };
        if net.containers[container].origin.is_lowered()
            || net.setting.person_in(container).is_some()
        {
            return;
        }
        let kinds = net.containers[container].kinds.iter().map(|&kind| &net.kinds[kind]);
        let message = format!("no such token is ever in `{}`", tokens.container.text);
        let problem = Problem::slip(Slip::NoMatch, tokens.span, message);
        let mut looks: Vec<String> = kinds.clone().take(8).map(|kind| kind.to_string()).collect();
        looks.dedup();
        let problem = problem.hint(format!("its tokens can be {}", list(&looks, "or")));
        let names = kinds.filter_map(|kind| kind.token.as_deref());
        match &tokens.token {
            // An empty container has its own warning.
            _ if looks.is_empty() => {}
            Some(token) if names.clone().all(|name| name != token.text) => {
                warn(problem.suggest(&token.text, names));
            }
            _ => warn(problem),
        }
    };
    // An <every> has a rule for each look that a token could have.
    let authored = plot.rules.iter().filter(|rule| !rule.name.text.contains(HIDDEN));
    authored.flat_map(|rule| &rule.takes).for_each(|take| report(&take.tokens));
    plot.rules.iter().flat_map(|rule| &rule.clears).for_each(&mut report);
    plot.each_test(|test| {
        if let plot::Condition::Has(tokens) | plot::Condition::Lacks(tokens) = &test.condition {
            report(tokens);
        }
    });
}

fn wills_never_tested(net: &Net, warn: &mut impl FnMut(Problem)) {
    let mut tested = HashSet::new();
    net.each_test(|test| {
        if let Condition::Will(will) = test.condition {
            tested.insert(will);
        }
    });
    for (_, will) in net.wills.entries().filter(|(id, _)| !tested.contains(id)) {
        let name = &will.origin.name;
        let problem = Problem::slip(
            Slip::Unused,
            will.origin.span,
            format!("nothing tests the will `{name}`"),
        );
        warn(problem.hint(format!(r#"give some action <will name="{name}"/>"#)));
    }
}

fn variables_never_set(net: &Net, warn: &mut impl FnMut(Problem)) {
    let mut is_set = vec![false; net.cells];
    net.rules.iter().flat_map(|rule| &rule.writes).for_each(|&cell| is_set[cell] = true);
    // One that starts above 0, or at a value with a name, is likely a constant.
    let blank = net.variables.iter().filter(|it| it.initial == 0 && it.values.is_empty());
    for variable in blank.filter(|it| !is_set[it.cell]) {
        let message = format!("nothing sets `{}`, so it is always 0", variable.origin.name);
        warn(
            Problem::slip(Slip::NeverSet, variable.origin.span, message)
                .hint("have some action set it"),
        );
    }
}

fn nothing_tested(net: &Net, warn: &mut impl FnMut(Problem)) {
    for rule in net.rules.iter() {
        if rule.tests().next().is_none()
            && rule.takes.is_empty()
            && rule.times.is_none()
            && !rule.has_require
        {
            let message = format!("`{}` fires in every step, for ever", rule.origin.name);
            let hint = r#"give it a test, a <take> or times="1""#;
            warn(Problem::slip(Slip::NoTest, rule.origin.span, message).hint(hint));
        }
    }
    for goal in net.endings.iter().chain(net.nevers.iter()).filter(|goal| goal.tests.is_empty()) {
        let message = format!("`{}` has no test, so it holds from the start", goal.origin.name);
        warn(
            Problem::slip(Slip::NoTest, goal.origin.span, message)
                .hint("add a test, such as <has> or <fired>"),
        );
    }
}
