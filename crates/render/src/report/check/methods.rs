//! Puts into words how a verdict was reached.

use std::collections::HashSet;

use petriplot_analysis::check::{Answer, Method, Tracked};
use petriplot_analysis::wording::conditions::{cell_name, few};
use petriplot_engine::net::{Cell, Net};

use crate::report::text::counted;

pub fn how(net: &Net, answer: &Answer, method: &Method, is_unbounded: bool) -> String {
    match method {
        Method::Visit if is_unbounded && matches!(answer, Answer::No) => {
            "Proved by visiting every state that the tests tell apart.".into()
        }
        Method::Visit if matches!(answer, Answer::No) => "Proved by visiting every state.".into(),
        Method::Visit => "Found by visiting states.".into(),
        Method::Pruned { rules, states } => format!(
            "{} by visiting {} of the {} that can matter.",
            if matches!(answer, Answer::No) { "Proved" } else { "Found" },
            counted(states, "state"),
            counted(rules, "action")
        ),
        Method::EachOpening(ways) => {
            format!(
                "Proved for each of the {} that luck can set the story up.",
                counted(ways, "way")
            )
        }
        Method::Scenario => "Found in a scenario.".into(),
        Method::Simulation => "Found by a simulated player.".into(),
        Method::Guided => "Found by guided play.".into(),
        Method::Relaxation => {
            "Proved by relaxation: it is out of reach even if nothing is ever used up.".into()
        }
        Method::Counting(cells) => {
            let names = names(net, cells);
            match names.is_empty() {
                true => "Proved by counting: no number of firings adds up to it.".into(),
                false => {
                    format!("Proved by counting: it does not add up for {}.", few(names, "and"))
                }
            }
        }
        Method::Scheduling(rules) => {
            let shown = rules.iter().map(|&it| &net.rules[it]).filter(|it| !it.is_hidden);
            let names: Vec<_> = shown.map(|it| it.origin.name.as_str()).collect();
            let needs =
                if names.is_empty() { "all that it needs".into() } else { few(names, "and") };
            format!("Proved by scheduling: there is no time for {needs}, in any order.")
        }
        Method::Abstraction(it) => format!("Proved by abstraction: {}.", tracking(net, it)),
        Method::Game(it) if it.cells.is_empty() => {
            "Proved by a game: there is a way on at any time, whatever has happened.".into()
        }
        Method::Game(it) => {
            format!("Proved by a game: there is a way on from each of {}.", tracking(net, it))
        }
        Method::Stubborn { states } => format!(
            "Proved by stubborn sets: {}, with unrelated actions in one order.",
            counted(states, "state")
        ),
    }
}

fn tracking(net: &Net, Tracked { cells, is_timed, states, .. }: &Tracked) -> String {
    let mut names = names(net, cells);
    names.splice(..0, is_timed.then_some("the time"));
    let things =
        if names.is_empty() { String::new() } else { format!(" of {}", few(names, "and")) };
    format!("{}{things}, whatever the rest does", counted(states, "state"))
}

fn names<'a>(net: &'a Net, cells: &[Cell]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    cells
        .iter()
        .filter_map(|&cell| cell_name(net, cell))
        .filter(|name| seen.insert(*name))
        .collect()
}
