//! `petriplot audit`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use petriplot_analysis::audit::{self, Call, Entry, Fields, Format, Times, Verdict};
use petriplot_analysis::explore::Budget;
use petriplot_engine::net::Net;
use petriplot_engine::{Disk, Plot, StoryError};
use petriplot_render::report::audit::{self as report, Play};
use petriplot_syntax::plot::{Resolve, Step};
use petriplot_syntax::source::{Problem, Problems, Sources, Span};

use super::arguments::PlotFile;
use super::exit::{Exit, Failure, Status};
use super::limits::LimitArguments;
use super::output::{print, print_json, show_diagnostics};
use super::watchdog::Watchdog;

/// Find the first event that is out of sequence in a game's log
#[derive(Args)]
#[command(after_help = "Example:
  petriplot audit dungeon.jucm playtest.csv --by session

Exit status: 0 all in sequence, 1 an event is out of sequence, 2 bad input, 3 unknown.")]
pub struct Audit {
    #[command(flatten)]
    plot: PlotFile,
    /// The events, in the order in which they happened
    log: PathBuf,
    /// How the log is written [default: told from its first lines]
    #[arg(long)]
    format: Option<Format>,
    /// The column or key with the event's name
    #[arg(long, value_name = "NAME", default_value = "event")]
    event_field: String,
    /// The one with its time on the plot's clock, which only a timed plot reads [default: time, or timestamp]
    #[arg(long, value_name = "NAME")]
    time_field: Option<String>,
    /// The one that tells plays apart, if the log has several
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Pass over the entries that name no event of the plot
    #[arg(long)]
    skip_unknown: bool,
    #[command(flatten)]
    luck: Luck,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Audit {
    pub fn run(self) -> Exit {
        let watchdog = self.luck.enforce_limits(self.json);
        let plot = self.plot.load()?;
        let mut sources = Sources::default();
        let file = sources.read(&Disk, &self.log)?;
        let time = self.time_field.as_deref().unwrap_or("time");
        let fields = Fields { event: &self.event_field, time, play: self.by.as_deref() };
        let entries = audit::read(&sources, file, self.format, &fields, |it| is_known(&plot, it));
        let entries = entries.map_err(|problem| sources.refuse(problem))?;
        let mut problems = Problems::default();
        let logged = self.split_plays(&plot, &entries, &mut problems);
        // A failed export, or a log of something else, must not pass as one in perfect order.
        if logged.is_empty() && !problems.has_errors() {
            let span = entries.first().map_or(Span::new(file, 0..0), |first| first.span);
            problems.add(Problem::error(span, "no entry of this log names an event of the plot"));
        }
        self.check_times(&plot.net, &entries, &mut problems);
        show_diagnostics(&sources.judge(problems)?);

        let verdicts: Vec<Verdict> = search_luck(watchdog, |budget| {
            let verdicts = logged.iter().enumerate().map(|(done, play)| {
                let mut calls: Vec<Call> =
                    play.iter().map(|&(entry, step)| Call { event: &entry.event, step }).collect();
                audit::defer_answers(&plot, &mut calls);
                // One hard play must leave time for the others.
                let mut budget = budget.share(if done + 1 < logged.len() { 0.5 } else { 1.0 });
                match self.luck.seed {
                    Some(seed) => audit::replay(&plot, seed, &calls, 0),
                    None => audit::audit(&plot, &calls, &mut budget),
                }
            });
            verdicts.collect()
        })?;
        let plays: Vec<Play> = (logged.iter().zip(verdicts))
            .map(|(play, verdict)| Play { entries: play.iter().map(|it| it.0).collect(), verdict })
            .collect();
        let skipped = entries.len() - logged.iter().map(Vec::len).sum::<usize>();
        if self.json {
            print_json(&report::json(&sources, &plays, skipped))
        } else {
            print(&report::text(&plot, &sources, &plays, skipped))
        }?;
        Ok(match report::in_sequence(&plays) {
            Some(true) => Status::Done,
            Some(false) => Status::Flawed,
            None => Status::Limited,
        })
    }

    /// Without its times, an event that came too early or too late could pass as legal.
    fn check_times(&self, net: &Net, entries: &[Entry], problems: &mut Problems) {
        let Some(first) = entries.first() else { return };
        if net.turns || entries.iter().any(|entry| entry.time.is_some()) {
            return;
        }
        if let Some(field) = &self.time_field {
            problems.add(Problem::error(first.span, format!("no entry has a field `{field}`")));
        } else if !net.waits.is_empty() {
            let message = "no entry has a time, so the events are taken to come one in each step";
            let hint = "if the log has times, name their field with --time-field";
            problems.add(Problem::warning(first.span, message).hint(hint));
        }
    }

    /// The entries of each play, with their steps.
    fn split_plays<'a>(
        &self,
        plot: &Plot,
        entries: &'a [Entry],
        problems: &mut Problems,
    ) -> Vec<Logged<'a>> {
        let (mut plays, mut places) = (Vec::<Logged>::new(), HashMap::new());
        let mut times = HashMap::<_, Times>::new();
        for entry in entries {
            let time = entry.time.as_ref().filter(|_| !plot.net.turns);
            time.inspect(|time| times.entry(&entry.play).or_default().note(time));
            if !is_known(plot, &entry.event) {
                if !self.skip_unknown && !problems.is_full() {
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
            plays[*place].push((entry, step));
        }
        plays
    }
}

const TIMES: &str = "times are on the plot's clock and in order, such as 16:00, day 2 01:30 or \
    2025-05-01T16:00:00; --by names the field that tells plays apart";

type Logged<'a> = Vec<(&'a Entry, Option<Step>)>;

fn unknown(plot: &Plot, entry: &Entry) -> Problem {
    let problem = Problem::error(entry.span, format!("the plot has no event `{}`", entry.event));
    match petriplot_syntax::source::nearest(&entry.event, plot.wills()) {
        Some(meant) => problem.hint(format!("did you mean `{meant}`?")),
        None => problem.hint("if the log holds other things too, add --skip-unknown"),
    }
}

/// Whether it is an event, or an answer to an `ask`.
pub fn is_known(plot: &Plot, name: &str) -> bool {
    let net = &plot.net;
    let asks = net.conflicts.iter().filter(|conflict| conflict.resolve == Resolve::Ask);
    plot.find_event(name).is_some()
        || asks.flat_map(|it| &it.between).any(|&rule| net.rules[rule].origin.name == name)
}

#[derive(Args)]
pub struct Luck {
    /// The seed that the game's story had [default: any luck at all]
    #[arg(long)]
    pub seed: Option<u64>,
    #[command(flatten)]
    limits: LimitArguments,
}

impl Luck {
    pub fn enforce_limits(&self, json: bool) -> Watchdog {
        self.limits.enforce(Duration::from_secs(60), json)
    }
}

/// Runs `search` as the last of the work that `watchdog` bounds.
pub fn search_luck<T>(
    watchdog: Watchdog,
    search: impl FnOnce(&mut Budget) -> Result<T, StoryError>,
) -> Result<T, Failure> {
    watchdog.search(|limits| search(&mut Budget::new(limits))).map_err(|error| match error {
        StoryError::Stopped(error) => error.into(),
        other => Failure::Usage(other.to_string()),
    })
}
