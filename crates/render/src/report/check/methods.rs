//! Puts into words how a verdict was reached.

use std::collections::HashSet;

use petriplot_analysis::check::{Answer, Method};
use petriplot_analysis::wording::conditions::{cell_name, few};
use petriplot_engine::net::{Named, Net};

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
        Method::Guided => "Found by guided play.".into(),
        Method::Relaxation => {
            "Proved by relaxation: it is out of reach even if nothing is ever used up.".into()
        }
        Method::Counting(cells) => {
            let mut names: Vec<_> = cells.iter().filter_map(|&cell| cell_name(net, cell)).collect();
            let mut seen = HashSet::new();
            names.retain(|name| seen.insert(*name));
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
            let title = net.endings[*ending].title();
            match net.endings.len() {
                1 => format!("Proved by curfew: waiting always brings `{title}`."),
                _ => format!(
                    "Proved by curfew: waiting always brings an ending, `{title}` at the latest."
                ),
            }
        }
        Method::Threads(ending) => format!(
            "Proved thread by thread: each part of `{}` can always be brought about{}.",
            net.endings[*ending].title(),
            if net.endings.len() > 1 { ", unless the story ends sooner" } else { "" }
        ),
        Method::RunDown if net.endings.is_empty() => {
            "Proved by running down: no play comes to a standstill.".into()
        }
        Method::RunDown => {
            "Proved by running down: an ending holds wherever play comes to a standstill.".into()
        }
    }
}
