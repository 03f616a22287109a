//! The report of `petriplot check`.

mod json;
mod text;

pub use json::json;
pub use text::text;

use crate::check::{Answer, Question};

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
