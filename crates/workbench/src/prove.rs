//! Verdicts and odds, from the same job that fills the editor's margin, and the plays behind them.

use std::collections::HashMap;
use std::time::Duration;

use petriplot_analysis::api::{
    CheckOptions, EndingRuns, Error, Finding, Question, RunOptions, TrialReport, Verdict,
    check_with, run,
};
use petriplot_analysis::host::{Cancel, Context};
use petriplot_engine::net::Net;
use petriplot_engine::{Loader, Plot};
use petriplot_lsp::{Discovery, Job, Settings};
use petriplot_render::report::play::percent;
use serde_json::{Value, json};

use crate::sources::Sources;

pub fn survey(
    story: &Sources,
    revision: u64,
    player: String,
    seconds: f64,
    context: &Context,
    tell: &dyn Fn(Value),
) -> Result<Value, Error> {
    let plot = story.load()?;
    let files = story.files.iter().map(|(path, text)| (path.into(), text.clone())).collect();
    let settings = Settings { player, time_limit: seconds, ..Settings::default() };
    let job = Job::new(revision, story.main.as_str().into(), files, settings);
    let mut told = HashMap::new();
    let observe = |found: Discovery| match found {
        Discovery::Verdict(question, verdict, finding) => {
            // Recording a play is dear, so the same answer is not told twice.
            let gist =
                finding.map(|it| (it.steps, it.shortest, it.why.len(), it.no_return.is_some()));
            if told.insert(question.clone(), (verdict, gist)) != Some((verdict, gist)) {
                tell(json!({"answer": answer(&plot.net, question, verdict, finding)}));
            }
        }
        Discovery::Runs(trial) => tell(json!({"odds": odds(&plot.net, trial)})),
        Discovery::NoOdds(cause) => tell(json!({"noOdds": cause})),
        Discovery::Failure(error) => tell(json!({"failure": error.to_string()})),
    };
    job.run_with(context, |report| tell(json!({"margin": report})), observe);
    Ok(Value::Null)
}

/// A plot may have thousands of actions, so the play for one is found when it is asked for.
fn answer(net: &Net, question: &Question, verdict: Verdict, finding: Option<&Finding>) -> Value {
    let is_action = matches!(question, Question::Action(_));
    let way = finding.and_then(|it| it.walkthrough.as_ref());
    let nearest = finding.and_then(|it| Some(&it.nearest.as_ref()?.walkthrough));
    let no_return = finding.and_then(|it| it.no_return.as_ref());
    json!({
        "question": question.to_string(),
        "verdict": verdict,
        "isFlaw": matches!(verdict, Verdict::Broken | Verdict::Found)
            || verdict == Verdict::Unattainable && !is_action,
        "time": finding.and_then(|it| it.steps).map(|steps| net.moment(steps)),
        "why": finding.map_or(&[][..], |it| &it.why),
        "noReturn": no_return.map(|it| {
            json!({"step": it.step, "time": net.moment(it.step), "fired": it.fired})
        }),
        "trace": way.filter(|_| !is_action).or(nearest).map(|it| it.trace()),
    })
}

fn odds(net: &Net, trial: &TrialReport) -> Value {
    let bar = |runs: &EndingRuns| {
        json!({
            "share": runs.share,
            "percent": percent(Some(runs.share)),
            "count": runs.count,
            "interval": runs.interval,
            "typicalTime": runs.steps.map(|it| net.moment(it.p50)),
            // JavaScript's numbers have too few digits.
            "seed": runs.seed.map(|it| it.to_string()),
        })
    };
    let endings = trial.endings.iter().map(|(name, runs)| (name.clone(), bar(runs)));
    let actions = trial.actions.iter().map(|(name, it)| (name, percent(Some(it.share))));
    json!({
        "player": trial.player,
        "runs": trial.runs,
        "endings": Value::from_iter(endings),
        "stuck": bar(&trial.stuck),
        "cutOff": bar(&trial.out_of_steps),
        "actions": Value::from_iter(actions),
    })
}

/// The first play that is found for `question`, as a trace.
pub fn walkthrough(
    plot: &Plot,
    question: &str,
    seconds: f64,
    context: &Context,
) -> Result<Value, Error> {
    let mut options = CheckOptions::default();
    options.only = Some(question.parse()?);
    let (time, cancel) = (Duration::try_from_secs_f64(seconds).unwrap_or_default(), Cancel::new());
    let mut trace = None;
    check_with(
        plot,
        &options,
        &context.clone().time_limit(time).cancelled_by(&cancel),
        |_, it| {
            trace = it.walkthrough.map(|it| it.trace());
            cancel.cancel();
        },
    )?;
    trace.map(Value::from).ok_or_else(|| Error::Limit("no such play was found in time".into()))
}

/// A final plot is simulated with its stand-ins, and its trace says so.
pub fn sample(
    story: &Sources,
    player: String,
    seed: &str,
    context: &Context,
) -> Result<Value, Error> {
    let mut plot = story.load()?;
    if plot.net.world.is_some() {
        plot = story.load_with(Loader::new().draft_stands_in(true)).unwrap_or(plot);
    }
    let mut options = RunOptions::default();
    options.seed = seed.parse().map_err(|_| Error::Options(format!("`{seed}` is no seed")))?;
    options.player = Some(player);
    Ok(run(&plot, &options, context)?.recorded().write(&plot.net, None).into())
}
