//! `analyze`: what is useless in an adventure, what stalls, and its shortest win.

mod hint;
mod report;
mod win;

pub use hint::{HintOptions, HintReport, hint};
pub use report::{ActionFacts, AnalyzeDetails, AnalyzeReport, Stall};
pub use win::{Pointlessness, PointlessnessVerdict, Useless, Win};

use std::time::Duration;

use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Net};

use super::Error;
use super::names::find;
use crate::analyze as inner;
use crate::explore::Budget;
use crate::host::Context;

/// What to ask of [`analyze`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    /// The ending that counts as the win. By default it is `win`, or else the first.
    pub ending: Option<String>,
    /// The most time to spend on pointlessness. Few games are small enough to settle it, so by
    /// default it is a second.
    pub time_for_pointlessness: Duration,
}

impl Default for AnalyzeOptions {
    fn default() -> Self {
        Self { ending: None, time_for_pointlessness: Duration::from_secs(1) }
    }
}

/// Finds what each action needs and leaves, what is useless, what stalls, and the shortest win.
///
/// At a limit, or when it is cancelled, the verdicts that are still open are unknown.
///
/// # Errors
///
/// If the plot has no such ending.
pub fn analyze(
    plot: &Plot,
    options: &AnalyzeOptions,
    context: &Context,
) -> Result<AnalyzeReport, Error> {
    let (net, budget) = (&plot.net, Budget::new(context));
    let (ending, ranges) = (winning(net, options.ending.as_deref())?, net.ranges());
    let patience = options.time_for_pointlessness;
    let analysis = inner::analyze(&plot.written, net, &ranges, ending, patience, &budget);
    Ok(AnalyzeReport::new(net, analysis))
}

fn winning(net: &Net, name: Option<&str>) -> Result<Option<Id<Goal>>, Error> {
    match name {
        Some(name) => find(&net.endings, "ending", name).map(Some),
        None => Ok(inner::usual_win(net)),
    }
}
