//! For scripts.

use petriplot_analysis::simulate::{Judged, Judgement, Share, Study, Subject, Times, Trial};
use petriplot_syntax::plot::{MAX_STEPS, Step};
use serde_json::{Map, Value, json};

use super::{End, all_actions, ends};

const PERCENTILES: [u64; 5] = [5, 25, 50, 75, 95];
const BINS: Step = 24;

/// A lone trial stands at the top level. Several are listed as `results`.
pub fn json(study: &Study, judged: &[Judged]) -> Value {
    let mut report = json!({
        "plot": study.plot,
        "seed": study.seed,
        "max_steps": study.max_steps.unwrap_or(MAX_STEPS),
        "given": study.given,
        "interrupted": study.is_interrupted,
    });
    let rest = match study.only_trial().filter(|_| study.swept.is_empty()) {
        Some(one) => trial(study, one),
        None => {
            let results: Vec<_> = study.trials.iter().map(|it| trial(study, it)).collect();
            json!({"sweep": study.swept, "results": results})
        }
    };
    join(&mut report, rest);
    if !judged.is_empty() {
        report["expectations"] = judged.iter().map(expectation).collect();
    }
    report
}

fn join(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

fn trial(study: &Study, trial: &Trial) -> Value {
    let ends = ends(study, trial);
    let (endings, unfinished) = ends.split_at(trial.endings.len());
    let action = |share: Share, times| {
        let first_step = percentiles(times);
        json!({"runs": share.count, "share": share.value(), "first_step": first_step})
    };
    let actions =
        all_actions(trial).map(|(title, share, times)| (title.name.clone(), action(share, times)));
    json!({
        "player": trial.player,
        "set": settings(trial),
        "runs": trial.tally.runs,
        "played": trial.tally.played,
        "cut_off": trial.tally.cut_off(),
        "firings": trial.tally.firings,
        "clock": {"start_ms": trial.clock.start, "step_ms": trial.clock.step},
        "endings": endings.iter().map(|it| (it.name.into(), end(it))).collect::<Map<_, _>>(),
        "unfinished": share(trial.tally.share(Subject::Unfinished)),
        "stuck": end(&unfinished[0]),
        "out_of_steps": end(&unfinished[1]),
        "actions": actions.collect::<Map<_, _>>(),
    })
}

fn settings(trial: &Trial) -> Map<String, Value> {
    trial.settings.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect()
}

fn share(share: Share) -> Value {
    json!({"count": share.count, "share": share.value(), "interval": share.interval()})
}

fn end(end: &End) -> Value {
    let mut report = share(end.share);
    if let Some(prospect) = end.prospect {
        report["verdict"] = json!(prospect);
    }
    if let Some(histogram) = end.times.span().map(|span| end.times.histogram(span, BINS)) {
        let more = json!({
            "seed": end.seed,
            "steps": percentiles(end.times),
            "histogram": {"from": histogram.from, "width": histogram.width, "counts": histogram.counts},
        });
        join(&mut report, more);
    }
    report
}

fn percentiles(times: &Times) -> Value {
    let Some([min, max]) = times.span() else { return Value::Null };
    let between = PERCENTILES.map(|it| (format!("p{it}"), times.percentile(it)));
    let all =
        [("min".into(), Some(min))].into_iter().chain(between).chain([("max".into(), Some(max))]);
    all.collect()
}

fn expectation(judged: &Judged) -> Value {
    let verdict = match judged.judgement {
        Judgement::Met => "met",
        Judgement::TooClose | Judgement::CutOff => "unknown",
        Judgement::Missed => "missed",
    };
    let mut report = json!({
        "expect": judged.expectation.text,
        "player": judged.trial.player,
        "set": settings(judged.trial),
        "verdict": verdict,
    });
    join(&mut report, share(judged.share));
    report
}
