//! The neighbourhood of one part: above it what feeds it, and below it what it feeds.
//!
//! A part's depth becomes its level. Each level takes from one row of circles, and puts into the next.

use std::collections::BTreeMap;

use petriplot_engine::net::{Id, Named};

use super::parts::{Link, Part};
use super::synopsis::{Steps, Synopsis};
use super::{Line, Shape, Stroke, Tone};

pub fn select<'a>(
    name: &str,
    mut parts: Vec<Part<'a>>,
    synopsis: Option<&Synopsis<'a>>,
) -> Vec<Part<'a>> {
    let Some(at) = parts.iter().position(|part| part.name == name) else {
        return of_container(name, parts);
    };
    let mut centre = parts.remove(at);
    let feeds = synopsis.map(|it| feeds(it, name, centre.node.shape == Shape::Ending));
    let is_exact = feeds.is_some();
    let feeds = feeds.unwrap_or_default();
    let mut kept = Vec::new();
    for mut part in parts {
        let between = |from: &Part<'a>, to: &Part<'a>| -> Vec<Feed<'a>> {
            let found = feeds.get(&(from.name, to.name, to.node.shape == Shape::Ending));
            let meets = |it: &&Link| !is_exact && to.inputs.iter().any(|input| input.meets(it));
            let met = from.outputs.iter().filter(meets).map(|it| Feed::Tokens(it.end));
            met.chain(found.into_iter().flatten().cloned()).collect()
        };
        let (given, taken) = (between(&part, &centre), between(&centre, &part));
        let is_cause = centre.causes.iter().any(|it| it.end == part.name);
        part.causes.retain(|link| link.end == name);
        if is_cause || !given.is_empty() {
            let ends = join(&mut part, &mut centre, &given);
            part.outputs.retain(|link| ends.contains(&link.end));
            (part.depth, part.inputs) = (0, Vec::new());
        } else if !part.causes.is_empty() || !taken.is_empty() {
            let ends = join(&mut centre, &mut part, &taken);
            part.inputs.retain(|link| ends.contains(&link.end));
            (part.depth, part.outputs) = (2, Vec::new());
        } else {
            // One that only looks at the same tokens has no bearing on it.
            let is_rival = |link: &Link| {
                link.stroke == Stroke::Flow && centre.inputs.iter().any(|it| it.meets(link))
            };
            part.inputs.retain(is_rival);
            if part.inputs.is_empty() {
                continue;
            }
            (part.depth, part.outputs) = (1, Vec::new());
        }
        kept.push(part);
    }
    centre.depth = 1;
    kept.insert(0, centre);
    kept
}

fn of_container<'a>(name: &str, mut parts: Vec<Part<'a>>) -> Vec<Part<'a>> {
    parts.retain(|part| part.inputs.iter().chain(&part.outputs).any(|link| link.end == name));
    for part in &mut parts {
        part.depth = usize::from(part.inputs.iter().any(|link| link.end == name));
    }
    parts
}

/// What one part brings about that another asks for.
#[derive(Clone, PartialEq)]
enum Feed<'a> {
    /// In this container.
    Tokens(&'a str),
    /// A variable's value, or where somebody is.
    Other(String),
}

/// Makes sure that `from` has an arc for each of `feeds`. Returns their containers.
fn join<'a>(from: &mut Part<'a>, to: &mut Part<'a>, feeds: &[Feed<'a>]) -> Vec<&'a str> {
    let mut ends = Vec::new();
    for feed in feeds {
        match feed {
            &Feed::Tokens(end) if from.outputs.iter().all(|it| it.end != end) => {
                // It changes the token where it is, or takes away what must be absent.
                let change =
                    from.inputs.iter().find(|it| it.end == end && it.stroke <= Stroke::TwoWay);
                from.outputs.extend(change.cloned().map(|mut link| {
                    link.label.retain(|it| it.tone != Tone::Will);
                    link.label.splice(
                        ..0,
                        (link.stroke == Stroke::Flow).then(|| Line::new(Tone::Faint, "takes")),
                    );
                    Link { stroke: Stroke::Flow, ..link }
                }));
                ends.push(end);
            }
            Feed::Tokens(end) => ends.push(end),
            Feed::Other(phrase) => {
                to.causes.push(Link::cause(
                    from.name,
                    Stroke::Test,
                    vec![Line::short(Tone::Plain, phrase)],
                ));
            }
        }
    }
    ends
}

/// By the names of two parts of which one is the subject, and whether the second is an ending.
fn feeds<'a>(
    synopsis: &Synopsis<'a>,
    name: &str,
    is_ending: bool,
) -> BTreeMap<(&'a str, &'a str, bool), Vec<Feed<'a>>> {
    let (net, facts, mut found) = (synopsis.net, &synopsis.facts, BTreeMap::<_, Vec<_>>::new());
    let part = |entry: usize| match entry.checked_sub(net.rules.len()) {
        Some(ending) => net.endings.get(ending).map(|it| (it.name(), true)),
        None => {
            let action = net.setting.beginning_of(Id::new(entry)).unwrap_or(Id::new(entry));
            Some((net.rules[action].name(), false))
        }
    };
    let clock = |entry: usize| facts.entries[entry].need.steps(&|_, _| Steps::always());
    let (opens, closes) = (|it| clock(it).first().unwrap_or(0), |it| clock(it).end());
    let is_subject = |entry| part(entry) == Some((name, is_ending));
    for (id, fact) in facts.all.iter().enumerate() {
        if !fact
            .readers
            .iter()
            .map(|it| it.0)
            .chain(fact.makers.iter().map(|it| it.0))
            .any(is_subject)
        {
            continue;
        }
        let container = fact.cells.first().and_then(|&it| net.kinds.get(it)?.container);
        let feed = match container.filter(|&it| net.setting.person_in(it).is_none()) {
            Some(container) => Feed::Tokens(net.containers[container].name()),
            None => Feed::Other(synopsis.phrase(id)),
        };
        let readers = fact
            .readers
            .iter()
            .filter(|it| it.1.is_none())
            .filter_map(|it| Some((it.0, part(it.0)?)));
        for (reader, (to, ends)) in readers.filter(|_| feed != Feed::Other(String::new())) {
            let is_in_time = |it: &&(usize, usize)| opens(it.0) < closes(reader);
            for (from, _) in fact.makers.iter().filter(is_in_time).filter_map(|it| part(it.0)) {
                if from == name || to == name {
                    let feeds = found.entry((from, to, ends)).or_default();
                    feeds.extend((!feeds.contains(&feed)).then(|| feed.clone()));
                }
            }
        }
    }
    found
}
