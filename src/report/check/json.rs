//! Findings for a script.

use serde_json::{Value, json};

use super::{obstacles, verdict, why};
use crate::check::{Answer, Findings, NoReturn, Question, Walkthrough};
use crate::net::{Id, Named, Net, Table};
use crate::report::text::cause;

pub fn json(net: &Net, findings: &Findings) -> Value {
    let mut report = json!({"endings": {}, "actions": {}, "nevers": {}});
    for (&question, answer) in &findings.answers {
        let entry = match question {
            Question::Ending(ending) => &mut report["endings"][net.endings[ending].name()],
            Question::Action(rule) => &mut report["actions"][net.rules[rule].name()],
            Question::Never(never) => &mut report["nevers"][net.nevers[never].name()],
            Question::DeadEnd => &mut report["dead_end"],
        };
        entry["verdict"] = verdict(question, answer).into();
        if matches!(question, Question::Action(rule) if net.rules[rule].is_hidden) {
            entry["hidden"] = true.into();
        }
        if let Some(method) = findings.methods.get(&question) {
            entry["method"] = why::method_name(method).into();
        }
        if let Answer::Yes(Some(walkthrough)) = answer {
            entry["shortest"] = walkthrough.is_shortest.into();
            entry["steps"] = walkthrough.steps().into();
            entry["walkthrough"] = beats(net, walkthrough);
            if !walkthrough.script.opening.is_empty() {
                entry["opening"] = opening(net, walkthrough);
            }
        }
        if let Some(needs) = findings.needs.get(&question) {
            entry["needs"] = names(&net.rules, &needs.proved);
            entry["may_need"] = names(&net.rules, &needs.undecided);
        }
        if let Some(explanation) = findings.explanations.get(&question) {
            let reasons = obstacles::reasons(net, explanation).into_iter().map(|(text, span)| {
                let (file, line) = (&net.sources.file(span.file).name, net.sources.line(span));
                json!({"text": text, "file": file, "line": line})
            });
            entry["why"] = reasons.collect();
            if let Some(way) = &explanation.nearest {
                entry["nearest"] = json!({"steps": way.steps(), "walkthrough": beats(net, way)});
            }
        }
    }
    if let Some(NoReturn { step, fired, is_exact }) = &findings.no_return() {
        report["dead_end"]["no_return"] =
            json!({"step": step, "fired": names(&net.rules, fired), "exact": is_exact});
    }
    if let Some(fatal) = &findings.fatal {
        report["dead_end"]["fatal_actions"] = names(&net.rules, &fatal.actions);
        report["dead_end"]["fatal_wait"] = fatal.wait.into();
    }
    report["states"] = findings.states.into();
    report["limit"] = findings.stopped.as_ref().map(|stop| cause(stop).0).into();
    if let Some((container, _)) = findings.growing {
        report["growing"] = net.containers[container].name().into();
    }
    report
}

fn opening(net: &Net, walkthrough: &Walkthrough) -> Value {
    let takes = walkthrough.script.opening.iter().map(|it| {
        let (action, token) = (net.rules[it.rule].name(), net.kinds[it.kind].to_string());
        json!({"action": action, "token": token, "count": it.count})
    });
    takes.collect()
}

fn beats(net: &Net, walkthrough: &Walkthrough) -> Value {
    let beats = walkthrough.beats.iter().map(|beat| {
        let mut entry = json!({
            "step": beat.step,
            "time": net.clock.time(beat.step),
            "wills": names(&net.wills, &beat.wills),
            "fired": names(&net.rules, &beat.fired),
        });
        if !beat.answers.is_empty() {
            entry["answers"] =
                beat.answers.iter().map(|&(_, rule)| net.rules[rule].name()).collect();
        }
        entry
    });
    beats.collect()
}

fn names<T: Named>(table: &Table<T>, ids: &[Id<T>]) -> Value {
    ids.iter().map(|&id| table[id].name()).collect()
}
