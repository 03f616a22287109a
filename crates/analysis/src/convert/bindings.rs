//! Reads a bindings file, and the world file that it names.

use std::collections::HashMap;

use petriplot_syntax::plot::grammar::{Shape, TESTS, call, shape};
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{self, Call, Condition, Name, Test, Wait, World, values};
use petriplot_syntax::source::xml::{self, Element};
use petriplot_syntax::source::{FileId, Problem, Problems, Sources, Span};

use super::uses::EPISODE;
use super::{Draft, Topic};

pub static BINDINGS: Shape = Shape {
    children: &[
        &ENTRIES,
        &[
            &Shape { children: &[&ENTRIES], ..shape("template", &["file"], &[]) },
            &Shape { children: &[&[&KEEP]], ..shape("person", &["name"], &[]) },
        ],
    ],
    ..shape("bindings", &["world"], &["version"])
};

static ENTRIES: [&Shape; 3] = [
    &Shape { children: &[&TESTS, &[&KEEP]], ..shape("will", &["name"], &[]) },
    &Shape {
        children: &[&TESTS, &[&KEEP, &shape("time-out", &["after"], &[])]],
        ..shape("test", &["in"], &["of"])
    },
    &Shape { children: &[&[&call("effect"), &KEEP]], ..shape("effects", &["of"], &[]) },
];

static KEEP: Shape = shape("keep", &[], &[]);

pub struct Bindings {
    pub root: Span,
    /// The world file, as seen from the folder of this one.
    pub world: Name,
    /// A template has one for each of its episodes.
    pub entries: Vec<Entry>,
    /// Those who move by the clock alone.
    pub kept_people: Vec<Name>,
    by_topic: HashMap<Topic, usize>,
}

pub struct Entry {
    pub topic: Topic,
    pub span: Span,
    pub decision: Decision,
}

pub enum Decision {
    Open,
    /// As in the draft.
    Keep,
    Test {
        test: Box<Test>,
        time_out: Option<Wait>,
    },
    Effects(Vec<Call>),
}

impl Bindings {
    /// The error is a problem after which nothing more can be read; others go to `problems`.
    pub fn read(
        sources: &Sources,
        file: FileId,
        draft: &Draft,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let mut root = root(sources, file, "bindings")?;
        plot::check_version(&root, problems)?;
        BINDINGS.enforce(&mut root, problems);
        plot::migrate(&mut root, problems);
        petriplot_syntax::compose::lower_cues(&mut root);
        let world = root.attribute("world").map(|it| Name {
            text: it.value.clone(),
            span: it.span,
            was: None,
        });
        let world = world.unwrap_or_default();
        let is_entry = |it: &&Element| !["template", "person"].contains(&it.name.as_str());
        let own =
            root.children.iter().filter(is_entry).filter_map(|it| entry(it, draft, None, problems));
        let mut entries = Vec::from_iter(own);
        let mut by_topic = indices(&entries, sources, problems);
        let shared = root.children("template").flat_map(|it| template(it, draft, problems));
        let shared = Vec::from_iter(shared);
        indices(&shared, sources, problems);
        // A decision for one episode prevails over the template's.
        for entry in shared {
            let own = by_topic.get(&entry.topic).map(|&index| &entries[index].decision);
            if own.is_none_or(|it| matches!(it, Decision::Open)) {
                by_topic.insert(entry.topic.clone(), entries.len());
                entries.push(entry);
            }
        }
        let kept = root.children("person").filter(|it| it.child("keep").is_some());
        let kept = kept.filter_map(|it| it.attribute("name")).map(|it| {
            Name::new(draft.plot.renames.now(Kind::Container, &Name::normal(&it.value)), it.span)
        });
        Ok(Self { root: root.tag, world, entries, kept_people: kept.collect(), by_topic })
    }

    pub fn entry(&self, topic: &Topic) -> Option<&Entry> {
        self.by_topic.get(topic).map(|&index| &self.entries[index])
    }

    pub fn decision(&self, topic: &Topic) -> &Decision {
        self.entry(topic).map_or(&Decision::Open, |entry| &entry.decision)
    }
}

pub fn read_world(
    sources: &Sources,
    file: FileId,
    problems: &mut Problems,
) -> Result<World, Problem> {
    plot::read_world(root(sources, file, "world")?, problems)
}

fn root(sources: &Sources, file: FileId, name: &str) -> Result<Element, Problem> {
    let root = xml::parse(sources, file)?;
    if root.name != name {
        let message = format!("a {name} file starts with <{name}>, not with <{}>", root.name);
        return Err(Problem::error(root.name_span, message));
    }
    Ok(root)
}

/// Reports any two entries with the same topic.
fn indices(entries: &[Entry], sources: &Sources, problems: &mut Problems) -> HashMap<Topic, usize> {
    let mut by_topic = HashMap::new();
    for (index, Entry { topic, span, .. }) in entries.iter().enumerate() {
        if let Some(first) = by_topic.insert(topic.clone(), index) {
            let line = sources.line(entries[first].span);
            let problem = Problem::error(*span, format!("a second entry for {topic}"));
            problems.add(problem.hint(format!("join it with the first, in line {line}")));
        }
    }
    by_topic
}

/// The entries of a `<template>`, for each episode that uses its file.
fn template(element: &Element, draft: &Draft, problems: &mut Problems) -> Vec<Entry> {
    let Some(file) = element.attribute("file") else { return Vec::new() };
    let episodes = Vec::from_iter(draft.uses.of(&file.value));
    if episodes.is_empty() {
        let problem = Problem::error(file.span, format!("no episode uses `{}`", file.value));
        problems.add(problem.suggest(&file.value, draft.uses.file_names()));
    }
    let mut entries = Vec::new();
    for episode in episodes {
        let mut element = element.clone();
        fill_in(&mut element, episode);
        entries.extend(
            element.children.iter().filter_map(|it| entry(it, draft, Some(episode), problems)),
        );
    }
    entries
}

fn fill_in(element: &mut Element, episode: &str) {
    for attribute in &mut element.attributes {
        // An expression spells an episode's name as a variable does.
        let is_expression = element.name == "if" || attribute.name == "where";
        let name = if is_expression { episode.replace('-', "_") } else { episode.into() };
        attribute.value = attribute.value.replace(EPISODE, &name);
    }
    element.children.iter_mut().for_each(|child| fill_in(child, episode));
}

/// With an `episode`, the element has the names that are in that one's file.
fn entry(
    element: &Element,
    draft: &Draft,
    episode: Option<&str>,
    problems: &mut Problems,
) -> Option<Entry> {
    let mut topic = topic(element, draft, episode)?;
    // What a test looks at may be the episode's own, or shared.
    if let (Some(episode), Topic::Test { owner, .. }) = (episode, &topic) {
        let is_meant = |it: &&Topic| {
            matches!(it, Topic::Test { owner: its, .. } if its == owner)
                && it.within(episode) == topic.within(episode)
        };
        let meant = draft.preconditions.iter().map(|it| &it.topic).find(is_meant).cloned();
        topic = meant.unwrap_or(topic);
    }
    Some(Entry { topic, span: element.tag, decision: decision(element, problems) })
}

/// In the draft's present names, so that a decision follows a `was`.
fn topic(element: &Element, draft: &Draft, episode: Option<&str>) -> Option<Topic> {
    let text = |attribute| element.value(attribute).map(Name::normal);
    let now = |kind, name: &str| {
        let is_conflict =
            name == "conflict" && element.value("in").is_some_and(|it| it.contains(' '));
        let whole = episode.filter(|_| !is_conflict).map(|it| format!("{it}.{name}"));
        draft.plot.renames.now(kind, whole.as_deref().unwrap_or(name)).to_owned()
    };
    let words = |text: String, word: &dyn Fn(&str) -> String| {
        text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
    };
    let owner = |attribute| Some(words(text(attribute)?, &|word| now(Kind::Rule, word)));
    Some(match (element.name.as_str(), text("of")) {
        ("will", _) => Topic::Will(now(Kind::Will, &text("name")?)),
        ("effects", _) => Topic::Effects(owner("of")?),
        (_, Some(of)) => Topic::Test { owner: owner("in")?, of: words(of, &str::to_owned) },
        (_, None) => Topic::Addition(owner("in")?),
    })
}

fn decision(element: &Element, problems: &mut Problems) -> Decision {
    if let Some(keep) = element.child("keep") {
        if element.children.len() > 1 {
            let problem = Problem::error(keep.tag, "<keep/> stands alone");
            problems.add(problem.hint("it says that the draft stays as it is here"));
        }
        return Decision::Keep;
    } else if element.children.is_empty() {
        return Decision::Open;
    } else if element.name == "effects" {
        return Decision::Effects(element.children.iter().filter_map(plot::read_call).collect());
    }
    let time_outs: Vec<&Element> = element.children("time-out").collect();
    if let [_, second, ..] = time_outs[..] {
        problems.add(Problem::error(second.tag, "a test has one <time-out>"));
    } else if time_outs.len() == element.children.len() {
        let problem = Problem::error(element.tag, "there is nothing here to time out");
        problems.add(problem.hint("add the <event> or the <fact> to wait for"));
    }
    let time_out = time_outs.first().and_then(|it| it.attribute("after")).and_then(|after| {
        let is_time = element.value("of").is_some_and(|of| of.starts_with("time"));
        let timing = problems.keep(values::timing(after, is_time.then(plot::Clock::default)))?;
        Some(Wait { span: after.span, name: None, timing, redraw: false })
    });
    let test = match <[Test; 1]>::try_from(plot::read_tests(element, problems)) {
        Ok([only]) => only,
        Err(tests) => Test { span: element.tag, condition: Condition::All(tests) },
    };
    Decision::Test { test: test.into(), time_out }
}
