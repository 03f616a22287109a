//! `petriplot legal`.

use clap::Args;

use super::arguments::{self, PlotFile};
use super::audit::{Luck, is_known, story_failure};
use super::exit::{Exit, Failure, Status};
use super::output::{complain, print, print_json};
use crate::audit::{AuditError, Auditor, Entry};
use crate::report::audit as report;

/// List the events that may come next
#[derive(Args)]
#[command(after_help = "Example:
  petriplot legal dungeon.jucm --after \"Take the torch\" --after \"Pull the red lever\"

Exit status: 0 done, 1 an --after is not legal, 2 bad input.")]
pub struct Legal {
    #[command(flatten)]
    plot: PlotFile,
    /// Call this event first. In a timed plot it may follow its time: "16:05 enter"
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true)]
    after: Vec<String>,
    /// In a timed plot, then wait until this time
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    luck: Luck,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Legal {
    pub fn run(self) -> Exit {
        let plot = self.plot.load()?;
        let entries: Vec<Entry> =
            self.after.iter().map(|it| Entry::of_line(it, |name| is_known(&plot, name))).collect();
        let mut last = 0;
        let mut step = |time: &Option<String>| match time {
            Some(time) if plot.net.turns => {
                Err(Failure::Usage(format!("`{time}` is a time, and this plot goes by turns")))
            }
            Some(time) => match arguments::step(&plot.net, time)? {
                step if step < last => Err(Failure::Usage(format!("`{time}` goes back in time"))),
                step => {
                    last = step;
                    Ok(Some(step))
                }
            },
            None => Ok(None),
        };
        let steps: Vec<_> = entries.iter().map(|it| step(&it.time)).collect::<Result<_, _>>()?;
        let at = step(&self.at)?;
        let mut auditor = Auditor::new(&plot, self.luck.seed(&plot.net));
        let mut calls = entries.iter().zip(steps);
        let called = calls.try_for_each(|(entry, step)| auditor.call(&entry.event, step));
        let called = called.and_then(|()| auditor.settle());
        match called.and_then(|()| at.map_or(Ok(()), |at| auditor.pass_to(at))) {
            Ok(()) if self.json => print_json(&report::legal_json(&auditor))?,
            Ok(()) => print(&report::legal_text(&auditor))?,
            Err(AuditError::Story(error)) => return Err(story_failure(error)),
            Err(AuditError::Breach(breach)) => {
                let event = &entries[breach.index].event;
                complain(report::refusal(&plot, event, &breach));
                if self.json {
                    print_json(&report::refusal_json(event, &breach))?;
                }
                return Ok(Status::Flawed);
            }
        }
        Ok(Status::Done)
    }
}
