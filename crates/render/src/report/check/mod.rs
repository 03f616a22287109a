//! The report of `petriplot check`.

mod losses;
mod methods;
mod patch;
mod saves;
mod since;
mod text;
mod walkthrough;

use petriplot_analysis::check::Question;
use petriplot_engine::net::{Net, Origin};

/// Such as `ending stolen`, with the name that a script would use.
pub fn title(net: &Net, question: Question) -> String {
    heading(net, question, |origin| &origin.name)
}

fn heading(net: &Net, question: Question, call: fn(&Origin) -> &str) -> String {
    let what = match question {
        Question::Ending(_) => "ending",
        Question::Never(_) => "never",
        Question::Lost(claim) if net.possibilities[claim].is_episode => "episode",
        Question::Lost(_) => "possible",
        Question::DeadEnd => "dead end",
        Question::Action(_) => "action",
    };
    question.origin(net).map_or(what.into(), |origin| format!("{what} {}", call(origin)))
}
