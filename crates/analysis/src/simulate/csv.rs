//! A row for each run, for spreadsheets and data frames.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use indexmap::IndexSet;
use petriplot_engine::net::{Id, Named};

use super::{Close, Playthrough, Study, Trial};

/// The columns that all the trials of a study share.
pub struct Csv<'a> {
    swept: &'a [String],
    actions: Vec<&'a str>,
    variables: IndexSet<&'a str>,
    /// When they are read.
    moments: Vec<String>,
    /// Whether there is a last, empty column for a file's seal.
    is_sealed: bool,
}

impl<'a> Csv<'a> {
    pub fn new(study: &'a Study, is_sealed: bool) -> Self {
        let variables = study.trials.iter().flat_map(|trial| &trial.variables);
        let variables = variables.map(|it| it.title.name.as_str()).collect();
        let first = &study.trials[0];
        let has_one_clock =
            study.trials.iter().all(|it| (it.clock, it.turns) == (first.clock, first.turns));
        let moment =
            |&step| if has_one_clock { first.moment(step) } else { format!("step {step}") };
        let moments = first.readings.iter().map(moment).chain(["end".into()]).collect();
        Self {
            swept: &study.swept,
            actions: study.actions(|it| &it.name),
            variables,
            moments,
            is_sealed,
        }
    }

    pub fn header(&self) -> String {
        let swept: String =
            self.swept.iter().map(|it| format!("{},", field(&format!("set:{it}")))).collect();
        let actions: String =
            self.actions.iter().map(|it| format!(",{}", field(&format!("first:{it}")))).collect();
        let readings = self.variables.iter().flat_map(|name| {
            self.moments
                .iter()
                .map(move |moment| format!(",{}", field(&format!("{name}@{moment}"))))
        });
        let readings: String = readings.collect();
        let seal = if self.is_sealed { ",seal" } else { "" };
        format!("run,seed,player,{swept}outcome,ending,steps,time{actions}{readings}{seal}\n")
    }

    /// What adds the row of one of that trial's runs.
    pub fn rows(&self, trial: &Trial) -> impl Fn(&Playthrough, &mut String) + Sync + use<> {
        let values = self.swept.iter().map(|name| number_or_field(trial.value(name)));
        let constant: Vec<_> = [field(&trial.player)].into_iter().chain(values).collect();
        let constant = constant.join(",");
        let ids: HashMap<_, _> = trial.actions.iter().map(|it| it.name.as_str()).zip(0..).collect();
        let rules: Vec<_> =
            self.actions.iter().map(|it| ids.get(it).map(|&id| Id::new(id))).collect();
        let place = |&name: &&str| trial.variables.iter().position(|it| it.title.name == name);
        let places: Vec<_> = self.variables.iter().map(place).collect();
        let (variables, readings) = (trial.variables.clone(), trial.readings.len());
        let end = if self.is_sealed { ",\n" } else { "\n" };
        move |run, out| {
            let (outcome, ending) = match run.close {
                Close::Ended(ending) => ("ended", field(run.net.endings[ending].name())),
                Close::Stuck => ("stuck", "".into()),
                Close::OutOfSteps => ("out-of-steps", "".into()),
            };
            let (Playthrough { number, seed, steps, .. }, time) =
                (run, run.net.clock.time(run.steps));
            _ = write!(out, "{number},{seed},{constant},{outcome},{ending},{steps},{time}");
            for rule in &rules {
                out.push(',');
                if let Some(step) = rule.and_then(|rule| run.first_firing(rule)) {
                    _ = write!(out, "{step}");
                }
            }
            let (on_the_way, at_end) = run.values();
            for &place in &places {
                for reading in 0..=readings {
                    out.push(',');
                    let Some(place) = place else { continue };
                    let value = match reading < readings {
                        true => on_the_way.get(reading * variables.len() + place),
                        false => at_end.get(place),
                    };
                    match (value, &variables[place]) {
                        (Some(value), it) if it.values.is_empty() => _ = write!(out, "{value}"),
                        (Some(&value), it) => out.push_str(&field(&it.show(value))),
                        (None, _) => {}
                    }
                }
            }
            out.push_str(end);
        }
    }
}

/// A number may have a sign, and is no formula for that.
fn number_or_field(text: &str) -> Cow<'_, str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>();
    if number.is_ok_and(f64::is_finite) { text.into() } else { field(text) }
}

/// A spreadsheet takes what begins like a formula for one, unless an apostrophe goes before it.
fn field(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let text: Cow<str> = if is_formula { format!("'{text}").into() } else { text.into() };
    match text.contains([',', ';', '"', '\n', '\r', '\t']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")).into(),
        false => text,
    }
}
