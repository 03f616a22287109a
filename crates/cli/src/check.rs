//! `petriplot check`.

mod saves;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use petriplot_analysis::api::{
    CheckOptions, PatchOptions, Question, check_patch, check_saves, check_with,
};
use petriplot_engine::Loader;
use petriplot_engine::trace::Trace;
use petriplot_render::report::check::title;

use super::arguments::PlotFile;
use super::destination::Permit;
use super::exit::{Exit, Failure, Status};
use super::limits::LimitArguments;
use super::output::{print_report, show_diagnostics};
use super::test::scenarios;
use super::traces::TraceFolder;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// The options that only the usual questions have a use for.
const OF_ONE_PLOT: [&str; 7] =
    ["only", "without", "without_will", "needs", "missable", "shortest", "strict"];

/// Prove which endings can be reached, and find dead ends and broken `never`s
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot check pub.xml\n  petriplot check pub.xml --missable\n  petriplot check pub.xml --only ending:given --without-will call --needs\n  petriplot check pub.xml --since released/pub.xml\n  petriplot check pub.xml --from saves"
)]
pub struct Check {
    #[command(flatten)]
    plot: PlotFile,
    /// Prove that every save of this earlier version restores, and can still end
    #[arg(long, value_name = "OLD", conflicts_with = "from", conflicts_with_all = OF_ONE_PLOT)]
    since: Option<PathBuf>,
    /// With --since, let a save be in a dead end if it was in one before
    #[arg(long, requires = "since")]
    ignore_stuck: bool,
    /// Go on from a player's save, or say of each in a folder whether it can end
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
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
        match (&self.since, &self.from) {
            (Some(old), _) => self.patch(old),
            (_, Some(folder)) if folder.is_dir() => self.saves(folder),
            _ => self.plot(),
        }
    }

    fn patch(&self, path: &Path) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let (new, old) = (self.plot.load()?, self.plot.loader().load(path)?);
        self.traces.validate()?;
        let mut options = PatchOptions::default();
        (options.ignore_stuck, options.full) = (self.ignore_stuck, self.full);
        let report = watchdog.search(|context| check_patch(&old, &new, &options, context))?;
        drop(watchdog);
        print_report(&report, self.json)?;
        let (net, found) = (&*old.net, &report.details.found);
        let strands = found.strand.iter().map(|it| ("strands".into(), &it.way));
        let losses = found
            .lost
            .iter()
            .map(|(&it, way)| (format!("loses {}", net.endings[it].origin.name), way));
        let traces =
            strands.chain(losses).map(|(name, way)| (net, name, Trace::scripted(net, &way.script)));
        self.traces.write(&Permit::new(net, self.force).reading(&new.net.sources), path, traces)?;
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }

    fn saves(&self, folder: &Path) -> Exit {
        let asks_more = self.needs || self.missable || self.shortest || self.strict;
        let narrows = self.only.is_some() || self.without.len() + self.without_will.len() > 0;
        if asks_more || narrows || self.traces.traces.is_some() {
            return Err(Failure::Usage(
                "a folder of saves is only asked what can end; for more, name one save".into(),
            ));
        }
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let (plot, saves) = (self.plot.load()?, saves::read(folder)?);
        let report = watchdog.search(|context| check_saves(&plot, &saves, context));
        drop(watchdog);
        print_report(&report, self.json)?;
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }

    fn plot(self) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let plot = self.from.iter().fold(self.plot.loader(), Loader::save).load(&self.plot.path)?;
        show_diagnostics(plot.warnings());
        self.traces.validate()?;
        let mut options = CheckOptions::default();
        options.only = self.only.as_deref().map(str::parse).transpose()?;
        options.without = self.without;
        options.without_wills = self.without_will;
        options.needs = self.needs;
        options.missable = self.missable;
        options.full = self.full;
        // Scenarios begin at the beginning.
        if !self.no_scenarios && self.from.is_none() {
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
