//! `petriplot check`.

use std::time::{Duration, Instant};

use clap::Args;

use super::arguments::{PlotFile, find};
use super::exit::{Ending, Failure, Status};
use super::limits::LimitArguments;
use super::output::{print, print_json};
use crate::check::{Question, check};
use crate::convert::since_draft;
use crate::explore::Stop;
use crate::net::Net;
use crate::report::check as report;
use crate::report::conversion::{since_json, since_text};
use crate::step::Halt;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Prove which endings can be reached, and find dead ends and broken `never`s
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot check pub.xml --only ending:given")]
pub struct Check {
    #[command(flatten)]
    plot: PlotFile,
    /// Answer one question: ending:NAME, action:NAME, never:NAME or dead-end
    #[arg(long, value_name = "QUESTION")]
    only: Option<String>,
    /// Count an action that never fires, or a hang on an event, as a flaw
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: LimitArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Ending {
        let (plot, manuscript) = self.plot.load_with_manuscript()?;
        let net = &plot.net;
        let only = self.only.as_deref().map(|text| question(net, text)).transpose()?;
        let asks_world = net.world.is_some() && !net.sources.draft_stands_in && only.is_none();
        let converted = asks_world.then_some(manuscript);
        let (findings, since) = self.limits.search(USUAL_TIME, |limits| {
            let (started, findings) = (Instant::now(), check(net, only, limits));
            let since = converted.map(|it| since_draft(&it, net, &findings, limits, started));
            (findings, since.transpose())
        });
        if let Some(Stop::Halted(halt @ Halt::Endless(_))) = &findings.stopped {
            return Err(halt.error(net).into());
        }
        let since = since?;
        if self.json {
            let mut json = report::json(net, &findings);
            since.iter().for_each(|it| json["since_draft"] = since_json(net, &findings, it));
            print_json(&json)?;
        } else {
            print(&report::text(net, &findings, self.strict))?;
            since.iter().try_for_each(|it| print(&since_text(net, &findings, it)))?;
        }
        let [hangs, open] =
            [true, false].map(|it| since.as_ref().map_or(0, |of| of.hang_count(it)));
        let flaws = findings.flaws(self.strict) + if self.strict { hangs } else { 0 };
        Ok(match (flaws, findings.unknowns() + open) {
            (0, 0) => Status::Done,
            (0, _) => Status::Limited,
            _ => Status::Flawed,
        })
    }
}

fn question(net: &Net, text: &str) -> Result<Question, Failure> {
    match text.split_once(':') {
        Some(("ending", name)) => find(&net.endings, "ending", name).map(Question::Ending),
        Some(("action", name)) => find(&net.rules, "action", name).map(Question::Action),
        Some(("never", name)) => find(&net.nevers, "never", name).map(Question::Never),
        None if text == "dead-end" => Ok(Question::DeadEnd),
        _ => Err(Failure::Usage(format!(
            "--only takes ending:NAME, action:NAME, never:NAME or dead-end, not `{text}`"
        ))),
    }
}
