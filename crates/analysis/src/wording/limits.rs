//! Puts into words what stopped some work.

use crate::api::Limit;

/// What stopped some work, to follow "it stopped".
pub fn stopped(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "at the time limit (--time-limit)",
        Limit::Memory => "at the memory limit (--memory-limit)",
        Limit::Work => "when it had tried all that the memory limit is worth",
        Limit::Interrupt => "on an interrupt",
        Limit::Tokens => "where a container overflows",
    }
}

/// For a search of all the luck that a log may have had.
pub fn luck_not_searched(limit: impl Into<Limit>) -> String {
    format!(
        "The search stopped {}. With the story's --seed, none is needed.",
        stopped(limit.into())
    )
}
