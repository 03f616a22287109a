//! Findings for a script.

use serde_json::{Value, json};

use super::verdict;
use crate::check::{Answer, Findings, Question, Walkthrough};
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
        if let Answer::Yes(Some(walkthrough)) = answer {
            entry["shortest"] = walkthrough.is_shortest.into();
            entry["steps"] = walkthrough.steps().into();
            entry["walkthrough"] = beats(net, walkthrough);
        }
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
