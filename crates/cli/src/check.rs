//! `petriplot check`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::check::{Findings, Inquiry, Polish, Question, without};
use petriplot_analysis::convert::since_draft;
use petriplot_analysis::explore::{Budget, unbounded_at_a_glance};
use petriplot_analysis::host::Context;
use petriplot_engine::net::Net;
use petriplot_engine::trace::Trace;
use petriplot_render::report::check as report;
use petriplot_render::report::conversion::{since_json, since_text};
use petriplot_syntax::source::printable;

use super::arguments::{PlotFile, find};
use super::destination::Permit;
use super::exit::{Exit, Failure, Status};
use super::limits::LimitArguments;
use super::output::{print, print_json};
use super::traces::TraceFolder;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Of the time that the verdicts leave.
const SHARE_FOR_EXPLAINING: f64 = 0.25;

/// Prove which endings can be reached, and find dead ends and broken `never`s
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot check pub.xml\n  petriplot check pub.xml --only ending:given --without-will call --needs"
)]
pub struct Check {
    #[command(flatten)]
    plot: PlotFile,
    /// Answer one question: ending:NAME, action:NAME, never:NAME or dead-end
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
        let (plot, manuscript) = self.plot.load_with_manuscript()?;
        let whole = &*plot.net;
        self.traces.validate()?;
        let actions = self.without.iter().map(|name| find(&whole.rules, "action", name));
        let wills = self.without_will.iter().map(|name| find(&whole.wills, "will", name));
        let (actions, wills): (Vec<_>, Vec<_>) =
            (actions.collect::<Result<_, _>>()?, wills.collect::<Result<_, _>>()?);
        let (net, questions) = (&without(whole, &actions, &wills), self.questions(whole)?);
        let asks_all = self.only.is_none() && actions.is_empty() && wills.is_empty();
        let asks_world = net.world.is_some() && !net.sources.draft_stands_in && asks_all;
        let converted = asks_world.then_some(manuscript);
        let (findings, since) = watchdog.search(|limits| {
            let (budget, findings) = (Budget::new(limits), self.inquire(net, questions, limits));
            let since = converted.map(|it| since_draft(&it, net, &plot.files, &findings, &budget));
            (findings, since.transpose())
        });
        drop(watchdog);
        if let Some(error) = report::endless(net, &findings) {
            return Err(error.into());
        }
        let since = since?;
        let [hangs, open] =
            [true, false].map(|it| since.as_ref().map_or(0, |of| of.hang_count(it)));
        let flaws = findings.flaws(self.strict) + if self.strict { hangs } else { 0 };
        let closing = report::Closing {
            flaws,
            open: findings.unknowns() + open,
            warnings: plot.warnings().len() + findings.flaws(true) + hangs - flaws,
            is_partial: !asks_all,
        };
        let traces = findings.walkthroughs().map(|(question, way)| {
            (whole, report::title(whole, question), Trace::scripted(whole, &way.script))
        });
        if self.json {
            let mut json = report::json(net, &findings);
            since.iter().for_each(|it| json.rest["since_draft"] = since_json(net, &findings, it));
            print_json(&json)?;
        } else {
            print(&(self.premise() + &report::text(net, &findings)))?;
            since.iter().try_for_each(|it| print(&since_text(net, &findings, it)))?;
            print(&report::summary(net, &findings, closing))?;
        }
        self.traces.write(&Permit::new(whole, self.force), &self.plot.path, traces)?;
        Ok(match (closing.flaws, closing.open) {
            (0, 0) => Status::Done,
            (0, _) => Status::Limited,
            _ => Status::Flawed,
        })
    }

    fn questions(&self, net: &Net) -> Result<Vec<Question>, Failure> {
        let can_be_asked = |question: &Question| {
            self.without.is_empty() || matches!(question, Question::Ending(_) | Question::Never(_))
        };
        let questions: Vec<_> = match &self.only {
            Some(text) => Some(question(net, text)?).into_iter().filter(can_be_asked).collect(),
            None => Question::all(net).filter(can_be_asked).collect(),
        };
        match questions.is_empty() {
            true => Err(Failure::Usage("--without asks about an ending or a `never`".into())),
            false => Ok(questions),
        }
    }

    fn inquire(&self, net: &Net, questions: Vec<Question>, limits: &Context) -> Findings {
        let polish = if self.shortest { Polish::ToTheLimits } else { Polish::WhilePromising };
        let budget = Budget::new(limits);
        // Only JSON lists the hidden actions.
        let lists_all = self.json && self.only.is_none() && self.without.is_empty();
        let asides = Question::hidden(net).filter(|_| lists_all).collect();
        let inquiry = Inquiry { questions, asides, polish, ..Inquiry::new(net, None) };
        let unbounded = unbounded_at_a_glance(net, &budget);
        let mut findings = inquiry.run(&budget);
        findings.unbounded = unbounded;
        findings.explain(net, &budget.share(SHARE_FOR_EXPLAINING));
        if self.needs {
            findings.find_needs(net, &budget);
        }
        findings
    }

    fn premise(&self) -> String {
        let actions = self.without.iter().map(|name| format!("`{name}` never fires"));
        let wills = self.without_will.iter().map(|name| format!("`{name}` is never wanted"));
        match actions.chain(wills).collect::<Vec<_>>().join(" and ") {
            none if none.is_empty() => none,
            premise => format!("In the plays in which {}:\n", printable(&premise)),
        }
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
