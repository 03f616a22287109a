//! A plot as its pictures tell it: the author's actions, who moves about, what needs what, and when.
//!
//! It is read off the compiled net, so a person who is a token with a field counts as much as one
//! who is declared. It is a guide for the eye. Verdicts come from `check`.

mod effects;
mod facts;
mod reach;
mod steps;
mod tracks;
mod windows;
mod words;

use foldhash::HashMap;
use petriplot_analysis::check::Model;
use petriplot_engine::net::{Id, Named, Net, Rule};
use petriplot_syntax::plot::{self, DONE, Manuscript, Step};

pub use self::facts::{Fact, FactId, Facts, Need};
pub use self::reach::Reach;
pub use self::steps::Steps;
pub use self::tracks::{Duty, Tracks};
pub use self::windows::{Timetables, clock_steps};
use super::Subject;

/// A plot with more rules is drawn without a synopsis.
const MAX_RULES: usize = 20_000;

pub struct Synopsis<'a> {
    pub plot: &'a Manuscript,
    pub net: &'a Net,
    pub model: Model<'a>,
    pub tracks: Tracks,
    pub timetables: Timetables,
    pub facts: Facts,
    /// The author's actions that are neither hidden, routine nor travel, and then the endings.
    pub events: Vec<Event<'a>>,
    /// By rule.
    pub owners: Vec<Option<Owner<'a>>>,
    /// By entry of the facts, the steps that the clock, the routines and its causes leave it.
    pub windows: Vec<Steps>,
}

/// An action or an ending.
pub struct Event<'a> {
    pub name: &'a str,
    pub title: &'a str,
    /// Its entry in the facts. For an action that is the index of its rule.
    pub entry: usize,
    /// The entries of its end and its outcomes too.
    pub entries: Vec<usize>,
    pub tests: &'a [plot::Test],
    /// None for an ending.
    pub written: Option<&'a plot::Rule>,
}

/// The action that a rule is a part of.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub event: usize,
    /// An outcome's name, or `interrupted`.
    pub outcome: Option<&'a str>,
}

impl Event<'_> {
    pub fn is_ending(&self) -> bool {
        self.written.is_none()
    }

    pub fn subject(&self) -> Subject {
        Subject::new(if self.is_ending() { "ending" } else { "action" }, self.name)
    }
}

impl<'a> Synopsis<'a> {
    /// Routines and recurring windows are followed up to `horizon`, or else as far as the plot names
    /// times. None if the plot is too large.
    pub fn of(plot: &'a Manuscript, net: &'a Net, horizon: Option<Step>) -> Option<Self> {
        if net.rules.len() > MAX_RULES {
            return None;
        }
        let model = Model::new(net);
        let ids: HashMap<&str, Id<Rule>> = net.rules.names().zip(net.rules.ids()).collect();
        let mut written = vec![None; net.rules.len()];
        for rule in &plot.rules {
            ids.get(rule.name.text.as_str()).inspect(|id| written[id.index()] = Some(rule));
        }
        let tracks = Tracks::of(plot, &model, &written);
        let (mut events, mut owners) = (Vec::new(), vec![None; net.rules.len()]);
        for (entry, rule) in written.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            if rule.outcome_of.is_none() && !rule.is_hidden && !tracks.duties[entry].is_folded() {
                let origin = &net.rules[Id::new(entry)].origin;
                let (name, title, event) = (origin.name.as_str(), origin.title(), events.len());
                let (entries, tests) = (Vec::new(), &rule.tests[..]);
                events.push(Event { name, title, entry, entries, tests, written: Some(rule) });
                owners[entry] = Some(Owner { event, outcome: None });
                let ends = [(DONE, None), (".interrupted", Some("interrupted"))];
                for (suffix, outcome) in ends.into_iter().filter(|_| rule.lasting().is_some()) {
                    let id = ids.get(format!("{name}{suffix}").as_str());
                    id.inspect(|id| owners[id.index()] = Some(Owner { event, outcome }));
                }
            }
        }
        for (entry, rule) in written.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            if let Some(id) = rule.outcome_of.as_ref().and_then(|it| ids.get(it.text.as_str())) {
                let outcome = Some(rule.label.as_deref().unwrap_or(rule.short_name()));
                owners[entry] = owners[id.index()].map(|owner| Owner { outcome, ..owner });
            }
        }
        for (entry, owner) in owners.iter().enumerate() {
            owner.inspect(|owner| events[owner.event].entries.push(entry));
        }
        let tests: HashMap<&str, &[plot::Test]> =
            plot.endings.iter().map(|it| (it.name.text.as_str(), &it.tests[..])).collect();
        for (entry, ending) in (net.rules.len()..).zip(net.endings.iter()) {
            let (name, title) = (ending.name(), ending.title());
            let tests = tests.get(name).copied().unwrap_or_default();
            events.push(Event { name, title, entry, entries: vec![entry], tests, written: None });
        }
        let horizon = horizon.unwrap_or_else(|| windows::named_horizon(&model));
        let timetables = Timetables::of(net, &tracks, horizon);
        let facts = Facts::of(&model, &tracks, &timetables, &written);
        let windows = facts.windows();
        Some(Self { plot, net, model, tracks, timetables, facts, events, owners, windows })
    }

    /// The step by which the plot has run out of times to name, and has shown its routines once.
    pub fn named_horizon(net: &Net) -> Step {
        windows::named_horizon(&Model::new(net))
    }

    pub fn owner(&self, entry: usize) -> Option<Owner<'a>> {
        self.owners.get(entry).copied().flatten()
    }

    /// By entry, the index of the stretch of time that it can first happen in, and the steps at
    /// which those begin. One begins wherever something that `is_drawn` waits for the clock.
    pub fn bands(&self, is_drawn: impl Fn(usize) -> bool) -> (Vec<usize>, Vec<Step>) {
        let entries = self.facts.entries.iter().enumerate().filter(|it| is_drawn(it.0));
        let opens = entries.filter_map(|(_, it)| it.need.steps(&|_, _| Steps::always()).opening());
        let mut starts = Vec::from_iter(opens.chain([0]));
        starts.sort_unstable();
        starts.dedup();
        let band = |(window, entry): (&Steps, &facts::Entry)| {
            let first =
                window.first().or_else(|| entry.need.steps(&|_, _| Steps::always()).first());
            starts.partition_point(|&start| start <= first.unwrap_or(0)) - 1
        };
        (self.windows.iter().zip(&self.facts.entries).map(band).collect(), starts)
    }
}
