//! Reads a bindings file, and the world file that it names.

use std::collections::HashMap;

use petriplot_syntax::plot::grammar::{Shape, TESTS, call, shape};
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{self, Call, Condition, Name, Test, Wait, World, values};
use petriplot_syntax::source::xml::{self, Element};
use petriplot_syntax::source::{FileId, Problem, Problems, Sources, Span};

use super::{Draft, Topic};

pub static BINDINGS: Shape = Shape {
    children: &[&[
        &Shape { children: &[&TESTS, &[&KEEP]], ..shape("will", &["name"], &[]) },
        &Shape {
            children: &[&TESTS, &[&KEEP, &shape("time-out", &["after"], &[])]],
            ..shape("test", &["in"], &["of"])
        },
        &Shape { children: &[&[&call("effect"), &KEEP]], ..shape("effects", &["of"], &[]) },
    ]],
    ..shape("bindings", &["world"], &["version"])
};

static KEEP: Shape = shape("keep", &[], &[]);

pub struct Bindings {
    pub root: Span,
    /// The world file, as seen from the folder of this one.
    pub world: Name,
    pub entries: Vec<Entry>,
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
        let (mut entries, mut by_topic) = (Vec::<Entry>::new(), HashMap::new());
        for element in &root.children {
            let Some(topic) = topic(element, draft) else { continue };
            if let Some(first) = by_topic.insert(topic.clone(), entries.len()) {
                let line = sources.line(entries[first].span);
                let problem = Problem::error(element.tag, format!("a second entry for {topic}"));
                problems.add(problem.hint(format!("join it with the first, in line {line}")));
            }
            entries.push(Entry { topic, span: element.tag, decision: decision(element, problems) });
        }
        Ok(Self { root: root.tag, world, entries, by_topic })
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

/// In the draft's present names, so that a decision follows a `was`.
fn topic(element: &Element, draft: &Draft) -> Option<Topic> {
    let text = |attribute| element.value(attribute).map(Name::normal);
    let now = |kind, name: &str| draft.plot.renames.now(kind, name).to_owned();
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
