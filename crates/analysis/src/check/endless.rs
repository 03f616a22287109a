//! The error for instant actions that go on for ever.

use petriplot_engine::net::{Named, Net};
use petriplot_engine::step::Halt;
use petriplot_syntax::source::{LoadError, list};

use super::{Beat, Findings};
use crate::explore::Stop;

/// A long way to them shows only so many steps at each end.
const BEATS_AT_EACH_END: usize = 15;

/// The error for instant actions that do not stop, with a way to them, if the search met some.
pub fn endless(net: &Net, findings: &Findings) -> Option<LoadError> {
    let Some(Stop::Halted(halt @ Halt::Endless(_))) = &findings.stopped else { return None };
    let mut problem = halt.problem(net);
    if let Some(way) = &findings.way_to_halt {
        let fired = |beat: &Beat| {
            let rules = beat.fired.iter().map(|&it| &net.rules[it]).filter(|it| !it.is_hidden);
            let rules = list(rules.map(Named::title), "and");
            (!rules.is_empty()).then(|| format!("{rules} at {}", net.moment(beat.step)))
        };
        let mut steps: Vec<String> = way.beats.iter().filter_map(fired).collect();
        if steps.len() > 2 * BEATS_AT_EACH_END {
            steps.splice(BEATS_AT_EACH_END..steps.len() - BEATS_AT_EACH_END, ["…".into()]);
        }
        let after =
            if steps.is_empty() { String::new() } else { format!(", after {}", steps.join(", ")) };
        let way = format!("it can begin at {}{after}", net.moment(way.steps()));
        problem.hint = problem.hint.map(|hint| format!("{way}; {hint}"));
    }
    Some(net.sources.refuse(problem))
}
