//! `audit`: the first event that is out of sequence in a game's log.

mod plays;
mod report;

pub use crate::audit::LogFormat;
pub use report::{AuditDetails, AuditReport, AuditedPlay, Breach};

use std::path::Path;

use petriplot_engine::{Files, Plot, StoryError};

use self::plays::Log;
use super::Error;
use crate::audit::{self as inner, Call};
use crate::explore::Budget;
use crate::host::Context;

/// How [`audit`] reads a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// How the log is written. By default its first lines tell.
    pub format: Option<LogFormat>,
    /// The column or key with the event's name, by default `event`.
    pub event_field: String,
    /// The one with its time on the plot's clock, by default `time` or `timestamp`.
    pub time_field: Option<String>,
    /// The one that tells plays apart, if the log has several.
    pub by: Option<String>,
    /// Pass over the entries that name no event of the plot.
    pub skip_unknown: bool,
    /// The seed that the game's story had. With none, a play is in sequence if any luck allows it.
    pub seed: Option<u64>,
}

impl Default for AuditOptions {
    fn default() -> Self {
        let (format, time_field, by, seed) = Default::default();
        Self { format, event_field: "event".into(), time_field, by, skip_unknown: false, seed }
    }
}

/// Finds the first event that is out of sequence in each play of the `log`, which is one of `files`.
///
/// At a limit, or when it is cancelled, it is unknown whether a play is in sequence if that would
/// take a search. With a seed none does.
///
/// # Errors
///
/// If the log cannot be read, or names what is no event of the plot.
pub fn audit(
    plot: &Plot,
    files: &dyn Files,
    log: impl AsRef<Path>,
    options: &AuditOptions,
    context: &Context,
) -> Result<AuditReport, Error> {
    audit_with(plot, files, log, options, context, |_| {})
}

/// As [`audit`], and calls `on_play` as each play is judged.
pub fn audit_with(
    plot: &Plot,
    files: &dyn Files,
    log: impl AsRef<Path>,
    options: &AuditOptions,
    context: &Context,
    mut on_play: impl FnMut(&AuditedPlay),
) -> Result<AuditReport, Error> {
    let budget = Budget::new(context);
    let log = Log::read(plot, files, log.as_ref(), options)?;
    let (mut plays, mut verdicts) = (Vec::new(), Vec::new());
    for play in &log.plays {
        let call = |&(entry, step): &(usize, _)| Call { event: &log.entries[entry].event, step };
        let mut calls: Vec<Call> = play.iter().map(call).collect();
        inner::defer_answers(plot, &mut calls);
        // One hard play must leave time for the others.
        let mut budget = budget.share(if plays.len() + 1 < log.plays.len() { 0.5 } else { 1.0 });
        let verdict = match options.seed {
            Some(seed) => inner::replay(plot, seed, &calls, 0),
            None => inner::audit(plot, &calls, &mut budget),
        };
        let verdict = verdict.map_err(explained)?;
        let audited = AuditedPlay::new(&log, play, &verdict);
        on_play(&audited);
        plays.push(audited);
        verdicts.push(verdict);
    }
    Ok(AuditReport::new(plays, AuditDetails { plot: plot.clone(), log, verdicts }))
}

pub(super) fn explained(error: StoryError) -> Error {
    match error {
        StoryError::Stopped(error) => error.into(),
        other => Error::Options(other.to_string()),
    }
}
