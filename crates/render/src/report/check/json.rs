//! Findings for a script.

use petriplot_analysis::check::{Answer, Findings, NoReturn, Question, Walkthrough};
use petriplot_engine::net::{Id, Named, Net, Table};
use petriplot_syntax::plot::Step;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{obstacles, verdict, why};
use crate::report::text::cause;

/// The walkthroughs may be most of the memory already, so they are written out without a copy.
#[derive(Serialize)]
pub struct Report<'a> {
    endings: Entries<'a>,
    actions: Entries<'a>,
    nevers: Entries<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dead_end: Option<Entry<'a>>,
    #[serde(flatten)]
    pub rest: Value,
}

#[derive(Default)]
struct Entries<'a>(Vec<(&'a str, Entry<'a>)>);

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    facts: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    walkthrough: Option<Beats<'a>>,
}

struct Beats<'a>(&'a Net, &'a Walkthrough);

pub fn json<'a>(net: &'a Net, findings: &'a Findings) -> Report<'a> {
    let (endings, actions, nevers, dead_end, rest) = Default::default();
    let mut report = Report { endings, actions, nevers, dead_end, rest };
    for (&question, answer) in &findings.answers {
        let (mut entry, mut way) = (json!({}), None);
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
            way = Some(Beats(net, walkthrough));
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
                entry["nearest"] = json!({"steps": way.steps(), "walkthrough": Beats(net, way)});
            }
        }
        let entry = Entry { facts: entry, walkthrough: way };
        match question {
            Question::Ending(it) => report.endings.0.push((net.endings[it].name(), entry)),
            Question::Action(it) => report.actions.0.push((net.rules[it].name(), entry)),
            Question::Never(it) => report.nevers.0.push((net.nevers[it].name(), entry)),
            Question::DeadEnd => report.dead_end = Some(entry),
        }
    }
    if let Some(NoReturn { step, fired, is_exact }) = &findings.no_return()
        && let Some(dead_end) = &mut report.dead_end
    {
        dead_end.facts["no_return"] =
            json!({"step": step, "fired": names(&net.rules, fired), "exact": is_exact});
    }
    if let Some(fatal) = &findings.fatal
        && let Some(dead_end) = &mut report.dead_end
    {
        dead_end.facts["fatal_actions"] = names(&net.rules, &fatal.actions);
        dead_end.facts["fatal_wait"] = fatal.wait.into();
    }
    report.rest["states"] = findings.states.into();
    report.rest["limit"] = findings.stopped.as_ref().map(|stop| cause(stop).0).into();
    report.rest["unbounded"] = names(&net.containers, &findings.unbounded);
    if let Some((container, _)) = findings.growing {
        report.rest["growing"] = net.containers[container].name().into();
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

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, entry)| (name, entry)))
    }
}

impl Serialize for Beats<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Beat<'a> {
            step: Step,
            time: String,
            wills: Vec<&'a str>,
            fired: Vec<&'a str>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            answers: Vec<&'a str>,
        }
        let Self(net, walkthrough) = self;
        serializer.collect_seq(walkthrough.beats.iter().map(|beat| Beat {
            step: beat.step,
            time: net.clock.time(beat.step),
            wills: beat.wills.iter().map(|&will| net.wills[will].name()).collect(),
            fired: beat.fired.iter().map(|&rule| net.rules[rule].name()).collect(),
            answers: beat.answers.iter().map(|&(_, rule)| net.rules[rule].name()).collect(),
        }))
    }
}

fn names<T: Named>(table: &Table<T>, ids: &[Id<T>]) -> Value {
    ids.iter().map(|&id| table[id].name()).collect()
}
