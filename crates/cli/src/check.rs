//! `petriplot check`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::api::{CheckOptions, Question, check_with};
use petriplot_engine::trace::Trace;
use petriplot_render::report::check::title;

use super::arguments::PlotFile;
use super::destination::Permit;
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::print_report;
use super::test::scenarios;
use super::traces::TraceFolder;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Prove which endings can be reached, and find dead ends and broken `never`s
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot check pub.xml\n  petriplot check pub.xml --missable\n  petriplot check pub.xml --only ending:given --without-will call --needs"
)]
pub struct Check {
    #[command(flatten)]
    plot: PlotFile,
    /// Answer one question: ending:NAME, action:NAME, never:NAME, possible:NAME, episode:NAME or dead-end
    #[arg(long, value_name = "QUESTION")]
    only: Option<String>,
    /// Ask about the plays in which this action never fires: their endings and `never`s
    #[arg(long, value_name = "ACTION")]
    without: Vec<String>,
    /// Ask about the plays in which this will is never on
    #[arg(long, value_name = "WILL")]
    without_will: Vec<String>,
    /// List, for each ending, the actions that every way to it needs
    #[arg(long)]
    needs: bool,
    /// Find, for each ending, what loses it and the last moment at which it can be saved
    #[arg(long, conflicts_with = "without")]
    missable: bool,
    /// Show every firing of a walkthrough, and not only what the player's moves depend on
    #[arg(long)]
    full: bool,
    /// Do not play the scenarios beside the plot before searching
    #[arg(long)]
    no_scenarios: bool,
    /// Go on to the limits for the shortest walkthroughs and all points of no return
    #[arg(long)]
    shortest: bool,
    /// Count an action that never fires, or a hang on an event, as a flaw
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    traces: TraceFolder,
    /// Replace a trace even if it is not an earlier one of this plot, as it was written
    #[arg(long, requires = "traces")]
    force: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let plot = self.plot.load()?;
        self.traces.validate()?;
        let mut options = CheckOptions::default();
        options.only = self.only.as_deref().map(str::parse).transpose()?;
        options.without = self.without;
        options.without_wills = self.without_will;
        options.needs = self.needs;
        options.missable = self.missable;
        options.full = self.full;
        if !self.no_scenarios {
            options.scenarios = scenarios::beside(&self.plot.path);
        }
        options.shortest = self.shortest;
        options.strict = self.strict;
        options.hidden_actions = self.json;
        let report = watchdog.search_noting(|context, note| {
            check_with(&plot, &options, context, |question, finding| {
                if !matches!(question, Question::Action(_) | Question::Episode(_)) {
                    note(format!("{question}  {}", finding.verdict));
                }
            })
        })?;
        drop(watchdog);
        print_report(&report, self.json)?;
        let net = &*plot.net;
        let traces = (report.details.found.findings.walkthroughs())
            .map(|(question, way)| (net, title(net, question), Trace::scripted(net, &way.script)));
        self.traces.write(&Permit::new(net, self.force), &self.plot.path, traces)?;
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }
}
