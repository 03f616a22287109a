//! A log's entries, checked against the plot and split into plays.

use std::collections::HashMap;
use std::path::Path;

use petriplot_engine::net::Net;
use petriplot_engine::{Files, Plot};
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::{Diagnostic, LoadError, Problem, Problems, Sources, Span, nearest};

use super::AuditOptions;
use crate::audit::{self, Entry, Fields, TimeReader, is_known};

const TIMES: &str = "times are on the plot's clock and in order, such as 16:00, day 2 01:30 or \
    2025-05-01T16:00:00; --by names the field that tells plays apart";

/// The index of each entry of one play, with its step. There is at least one.
pub type Play = Vec<(usize, Option<Step>)>;

#[doc(hidden)]
pub struct Log {
    pub sources: Sources,
    pub entries: Vec<Entry>,
    pub plays: Vec<Play>,
    pub warnings: Vec<Diagnostic>,
}

impl Log {
    pub fn read(
        plot: &Plot,
        files: &dyn Files,
        path: &Path,
        options: &AuditOptions,
    ) -> Result<Self, LoadError> {
        let mut sources = Sources::default();
        let file = sources.read(files, path)?;
        let time = options.time_field.as_deref().unwrap_or("time");
        let fields = Fields { event: &options.event_field, time, play: options.by.as_deref() };
        let entries = audit::read(&sources, file, options.format, &fields, |it| is_known(plot, it));
        let entries = entries.map_err(|problem| sources.refuse(problem))?;
        let mut problems = Problems::default();
        let plays = split(plot, &entries, options.skip_unknown, &mut problems);
        // A failed export, or a log of something else, must not pass as one in perfect order.
        if plays.is_empty() && !problems.has_errors() {
            let span = entries.first().map_or(Span::new(file, 0..0), |first| first.span);
            problems.add(Problem::error(span, "no entry of this log names an event of the plot"));
        }
        check_times(&plot.net, &entries, options.time_field.as_deref(), &mut problems);
        let warnings = sources.judge(problems)?;
        Ok(Self { sources, entries, plays, warnings })
    }
}

/// Without its times, an event that came too early or too late could pass as legal.
fn check_times(net: &Net, entries: &[Entry], field: Option<&str>, problems: &mut Problems) {
    let Some(first) = entries.first() else { return };
    if net.turns || entries.iter().any(|entry| entry.time.is_some()) {
        return;
    }
    if let Some(field) = field {
        problems.add(Problem::error(first.span, format!("no entry has a field `{field}`")));
    } else if !net.waits.is_empty() {
        let message = "no entry has a time, so the events are taken to come one in each step";
        let hint = "if the log has times, name their field with --time-field";
        problems.add(Problem::warning(first.span, message).hint(hint));
    }
}

fn split(plot: &Plot, entries: &[Entry], skip_unknown: bool, problems: &mut Problems) -> Vec<Play> {
    let (mut plays, mut places) = (Vec::<Play>::new(), HashMap::new());
    let mut times = HashMap::<_, TimeReader>::new();
    for (index, entry) in entries.iter().enumerate() {
        let time = entry.time.as_ref().filter(|_| !plot.net.turns);
        time.inspect(|time| times.entry(&entry.play).or_default().note(time));
        if !is_known(plot, &entry.event) {
            if !skip_unknown && !problems.is_full() {
                problems.add(unknown(plot, entry));
            }
            continue;
        }
        let place = places.entry(&entry.play).or_insert_with(|| {
            plays.push(Vec::new());
            plays.len() - 1
        });
        let step = time.and_then(|time| {
            let step = times.entry(&entry.play).or_default().step(&plot.net, time);
            problems.keep(step.map_err(|cause| {
                Problem::error(entry.span, format!("`{time}` {cause}")).hint(TIMES)
            }))
        });
        plays[*place].push((index, step));
    }
    plays
}

fn unknown(plot: &Plot, entry: &Entry) -> Problem {
    let problem = Problem::error(entry.span, format!("the plot has no event `{}`", entry.event));
    match nearest(&entry.event, plot.wills()) {
        Some(meant) => problem.hint(format!("did you mean `{meant}`?")),
        None => problem.hint("if the log holds other things too, add --skip-unknown"),
    }
}
