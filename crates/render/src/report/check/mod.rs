//! The report of `petriplot check`.

mod json;
mod obstacles;
mod text;
mod why;

pub use json::json;
pub use text::{Closing, endless, summary, text};

use petriplot_analysis::check::{Answer, Question};
use petriplot_engine::net::{Named, Net, Origin};

/// Such as `ending stolen`, with the name that a script would use.
pub fn title(net: &Net, question: Question) -> String {
    heading(net, question, |origin| &origin.name)
}

pub(super) fn heading(net: &Net, question: Question, call: fn(&Origin) -> &str) -> String {
    let what = match question {
        Question::Ending(_) => "ending",
        Question::Never(_) => "never",
        Question::DeadEnd => "dead end",
        Question::Action(_) => "action",
    };
    origin(net, question).map_or(what.into(), |origin| format!("{what} {}", call(origin)))
}

fn origin(net: &Net, question: Question) -> Option<&Origin> {
    match question {
        Question::Ending(ending) => Some(net.endings[ending].origin()),
        Question::Never(never) => Some(net.nevers[never].origin()),
        Question::DeadEnd => None,
        Question::Action(rule) => Some(net.rules[rule].origin()),
    }
}

pub(super) fn verdict(question: Question, answer: &Answer) -> &'static str {
    let [yes, no] = match question {
        Question::Ending(_) | Question::Action(_) => ["attainable", "unattainable"],
        Question::Never(_) => ["broken", "holds"],
        Question::DeadEnd => ["found", "none"],
    };
    match answer {
        Answer::Yes(_) => yes,
        Answer::No => no,
        Answer::Unknown => "unknown",
    }
}
