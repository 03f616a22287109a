//! `petriplot check`.

use std::time::Duration;

use clap::Args;

use super::arguments::{PlotFile, find};
use super::exit::{Ending, Failure, Status};
use super::limits::LimitArguments;
use super::output::{print, print_json};
use crate::check::{Question, check};
use crate::explore::Stop;
use crate::net::Net;
use crate::report::check as report;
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
    /// Count an action that never fires as a flaw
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
        let net = &self.plot.load()?.net;
        let only = self.only.as_deref().map(|text| question(net, text)).transpose()?;
        let findings = self.limits.search(USUAL_TIME, |limits| check(net, only, limits));
        if let Some(Stop::Halted(halt @ Halt::Endless(_))) = &findings.stopped {
            return Err(halt.error(net).into());
        }
        match self.json {
            true => print_json(&report::json(net, &findings))?,
            false => print(&report::text(net, &findings, self.strict))?,
        }
        Ok(match (findings.flaws(self.strict), findings.unknowns()) {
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
