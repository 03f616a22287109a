//! What a gesture in a picture does to the text: the least edit that has its meaning, in the file's own
//! form, with every comment kept.
//!
//! The story is loaded again after each, and a gesture that would break it is refused.

#[cfg(test)]
mod properties;
mod retime;
mod splice;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use petriplot_engine::{LoadError, Loader, MemoryFiles, Plot};
use petriplot_syntax::plot::grammar::TESTS;
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{Name, Step};
use petriplot_syntax::source::Span;
use petriplot_syntax::source::xml::Element;
use serde::Deserialize;

use self::tree::Tree;
use crate::document::Document;
use crate::overlay::BYTE_ORDER_MARK;
use crate::paths::uri_of;

/// By path.
type Texts = BTreeMap<String, String>;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Gesture {
    /// A `title` that is no name becomes the label, and a name is made of it.
    Add {
        kind: NewKind,
        title: String,
    },
    Connect {
        from: Part,
        to: Part,
        how: Connection,
    },
    /// Removes the test or the consequence that this text is of.
    Remove {
        source: Excerpt,
    },
    /// Removes a part, with the tests and consequences that name it.
    Delete {
        part: Part,
    },
    /// Changes the label that a part has.
    Relabel {
        part: Part,
        label: String,
    },
    /// Gives a container one more token to start with, or takes the last away.
    Tokens {
        container: String,
        more: bool,
    },
    /// Has an action or an ending wait for one time, and perhaps be over by another.
    Window {
        part: Part,
        from: Time,
        to: Option<Time>,
    },
    /// Moves times by so many steps.
    Retime {
        times: Vec<Excerpt>,
        by: Step,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NewKind {
    Container,
    Action,
    Choice,
    Ending,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Connection {
    Take,
    Has,
    Lacks,
    Put,
    After,
    Before,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Time {
    Step(Step),
    Typed(String),
}

/// As a picture names it.
#[derive(Clone, Debug, Deserialize)]
pub struct Part {
    pub kind: String,
    pub name: String,
}

/// Some text of a file, as it was when the picture was drawn.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Excerpt {
    pub file: String,
    pub start: usize,
    pub text: String,
}

/// The elements that an arc or a window stands for.
const LINKS: [&str; 9] = ["has", "lacks", "take", "move", "put", "clear", "fired", "fire", "time"];

impl Gesture {
    /// The new text of each file that it changes, or else why it is refused, in words for the author.
    pub fn apply(&self, main: &str, files: &Texts) -> Result<Texts, String> {
        let plot =
            load(main, files).map_err(|it| format!("mend the text first: {}", first(&it)))?;
        let mut story = Story { plot, main, files: files.clone() };
        match self {
            Self::Add { kind, title } => story.add(*kind, title),
            Self::Connect { from, to, how } => story.connect(from, to, *how),
            Self::Remove { source } => story.remove(source),
            Self::Delete { part } => story.delete(part),
            Self::Tokens { container, more } => story.tokens(container, *more),
            Self::Window { part, from, to } => story.window(part, from, to.as_ref()),
            Self::Relabel { part, label } => story.relabel(part, label),
            Self::Retime { times, by } => story.retime(times, *by),
        }?;
        load(main, &story.files)
            .map_err(|it| format!("that would break the story: {}", first(&it)))?;
        story.files.retain(|path, text| files.get(path) != Some(text));
        Ok(story.files)
    }
}

fn load(main: &str, files: &Texts) -> Result<Plot, LoadError> {
    let marked = files.iter().map(|(path, text)| (path, [BYTE_ORDER_MARK, text].concat()));
    Loader::new().files(MemoryFiles::from_iter(marked)).load(main)
}

fn first(error: &LoadError) -> String {
    error.diagnostics().first().map_or_else(|| error.to_string(), |it| it.message().into())
}

/// The plot as it was loaded, and its files as they are being changed.
struct Story<'a> {
    plot: Plot,
    main: &'a str,
    files: Texts,
}

impl Story<'_> {
    fn document(&self, file: &str) -> Result<Document, String> {
        let (text, path) =
            (self.files.get(file).ok_or(format!("there is no file {file}"))?, Path::new(file));
        let document =
            Document::new(&MemoryFiles::new(), uri_of(path), path.into(), text.clone(), None);
        let refusal = "this is another tool's format. Import it as a plot, and draw on that";
        document.format.map(|_| document).ok_or(refusal.into())
    }

    fn file_of(&self, span: Span) -> String {
        self.plot.net.sources.path(span.file).to_string_lossy().into()
    }

    /// The file and the place in it, if the text is still there.
    fn find(
        &self,
        Excerpt { file, start, text }: &Excerpt,
    ) -> Result<(Document, Range<usize>), String> {
        let (document, range) = (self.document(file)?, *start..start.saturating_add(text.len()));
        match document.text().get(range.clone()) == Some(text) {
            true => Ok((document, range)),
            false => Err("the text has changed since the picture was drawn. Try again".into()),
        }
    }

    fn name_of(&self, Part { kind, name }: &Part) -> Result<&Name, String> {
        let plot = &self.plot.written;
        let mut names: Box<dyn Iterator<Item = &Name>> = match kind.as_str() {
            "container" => Box::new(plot.containers.iter().map(|it| &it.name)),
            "action" => Box::new(plot.rules.iter().map(|it| &it.name)),
            "ending" => Box::new(plot.endings.iter().map(|it| &it.name)),
            _ => {
                return Err(
                    "only a container, an action or an ending can be changed by drawing".into()
                );
            }
        };
        names.find(|it| it.text == *name).ok_or(format!("the plot has no {kind} `{name}`"))
    }

    /// The file that declares a part, and the way to its element there.
    fn declaration(&self, part: &Part) -> Result<(String, Document, Vec<usize>), String> {
        let span = self.name_of(part)?.span;
        let file = self.file_of(span);
        let document = self.document(&file)?;
        let path = splice::path_to(&document, span.range());
        let element = splice::element(&document, &path);
        let is_own = |name: &str| part.name == name || part.name.ends_with(&format!(".{name}"));
        let is_part = ["container", "action", "choice", "generate", "consume", "outcome", "ending"];
        if !is_part.contains(&&*element.name)
            || !element.value("name").is_some_and(|it| is_own(&Name::normal(it)))
        {
            return Err(format!(
                "`{}` is not written out under that name, so change it in the text",
                part.name
            ));
        }
        Ok((file, document, path))
    }

    fn add(&mut self, kind: NewKind, title: &str) -> Result<(), String> {
        let title = Vec::from_iter(title.split_whitespace()).join(" ");
        let words = title
            .split(|c| c == '.' || !Name::allows(c) && !"'’".contains(c))
            .filter(|it| !it.is_empty());
        let name =
            Name::normal(&Vec::from_iter(words).join("-").replace(['\'', '’'], "").to_lowercase());
        if name.is_empty() {
            return Err("give it a name with a letter or a digit in it".into());
        }
        const ACTIONS: [&str; 2] = ["action", "choice"];
        // It goes after the last of its kin, or else before what usually follows those.
        let (element, kin, later): (_, &[&str], &[&str]) = match kind {
            NewKind::Container => ("container", &["container"], &["action", "choice", "ending"]),
            NewKind::Action => ("action", &ACTIONS, &["ending"]),
            NewKind::Choice => ("choice", &ACTIONS, &["ending"]),
            NewKind::Ending => ("ending", &["ending"], &[]),
        };
        if self.name_of(&Part { kind: kin[0].into(), name: name.clone() }).is_ok() {
            return Err(format!("the name `{name}` is in use already"));
        }
        let mut attributes = vec![("name", name.as_str())];
        // With nothing to wait for yet, it would fire in every step.
        attributes.extend(kin.contains(&"action").then_some(("times", "1")));
        attributes.extend((title != name).then_some(("label", title.as_str())));
        let document = self.document(self.main)?;
        let all = &document.root().children;
        let index = all.iter().rposition(|it| kin.contains(&&*it.name)).map(|it| it + 1);
        let index = index.or_else(|| all.iter().position(|it| later.contains(&&*it.name)));
        let text = splice::insert(
            &document,
            &[],
            index.unwrap_or(all.len()),
            &Tree::new(element, &attributes),
        )?;
        self.files.insert(self.main.into(), text);
        Ok(())
    }

    fn connect(&mut self, from: &Part, to: &Part, how: Connection) -> Result<(), String> {
        let (owner, other) = if matches!(how, Connection::Put) { (from, to) } else { (to, from) };
        let (element, attribute, kinds) = match how {
            Connection::Take => ("take", "from", ["container", "action"]),
            Connection::Put => ("put", "into", ["action", "container"]),
            Connection::Has => ("has", "in", ["container", "action ending"]),
            Connection::Lacks => ("lacks", "in", ["container", "action ending"]),
            Connection::After | Connection::Before => {
                ("fired", "action", ["action", "action ending"])
            }
        };
        if from.kind != kinds[0] || !kinds[1].contains(&to.kind) {
            return Err(format!(
                "`{}` cannot be connected to `{}` in that way",
                from.name, to.name
            ));
        }
        self.name_of(other)?;
        // Within an episode, names go without its own.
        let episodes = self.plot.written.episodes.iter().map(|it| format!("{}.", it.name));
        let prefix = episodes.filter(|it| owner.name.starts_with(it)).max_by_key(String::len);
        let name = other.name.strip_prefix(&prefix.unwrap_or_default());
        let name =
            name.ok_or(format!("`{}` is outside the episode of `{}`", other.name, owner.name))?;
        let link = Tree::new(element, &[(attribute, name)]);
        self.give(owner, &if matches!(how, Connection::Before) { link.denied() } else { link })
    }

    /// Puts a test after the other tests of a part, and a consequence before its lines and outcomes.
    fn give(&mut self, part: &Part, new: &Tree) -> Result<(), String> {
        let (file, document, path) = self.declaration(part)?;
        let all = &splice::element(&document, &path).children;
        let is_test = |name: &str| TESTS.iter().any(|it| it.name == name);
        if is_test(&new.name) && all.iter().any(|it| Tree::of(it) == *new) {
            return Err(format!("`{}` has that test already", part.name));
        }
        let is_earlier = |it: &Element| match new.name.as_str() {
            "token" => it.name == "token",
            "take" => is_test(&it.name) || ["take", "move"].contains(&&*it.name),
            "put" => !["say", "effect", "outcome"].contains(&&*it.name),
            _ => is_test(&it.name),
        };
        let index = all.iter().rposition(is_earlier).map_or(0, |it| it + 1);
        self.files.insert(file, splice::insert(&document, &path, index, new)?);
        Ok(())
    }

    fn remove(&mut self, source: &Excerpt) -> Result<(), String> {
        let (document, range) = self.find(source)?;
        let path = splice::path_to(&document, range);
        if !LINKS.contains(&&*splice::element(&document, &path).name) {
            return Err("this cannot be removed by drawing, so change it in the text".into());
        }
        self.files.insert(source.file.clone(), splice::remove(&document, &path)?);
        Ok(())
    }

    fn delete(&mut self, part: &Part) -> Result<(), String> {
        let (file, document, path) = self.declaration(part)?;
        let own = splice::element(&document, &path).whole.range();
        let at = self.name_of(part)?.span.range();
        let mut doomed = BTreeSet::from([(file.clone(), at.start, at.end)]);
        let mut uses = Vec::new();
        (*self.plot.written).clone().each_name(&mut |kind, name| {
            let is_it = match part.kind.as_str() {
                "container" => kind == Kind::Container && name.text == part.name,
                "action" => {
                    kind == Kind::Rule && format!("{name}.").starts_with(&format!("{}.", part.name))
                }
                _ => false,
            };
            uses.extend(is_it.then_some(name.span));
        });
        let mut seen = BTreeSet::new();
        for span in uses
            .into_iter()
            .filter(|it| self.file_of(*it) != file || !own.contains(&it.range().start))
        {
            let (file, range) = (self.file_of(span), span.range());
            let document = self.document(&file)?;
            let element = splice::element(&document, &splice::path_to(&document, range.clone()));
            // A `$` stands for others too. What is left then makes the story refuse the deletion.
            let is_link =
                LINKS.contains(&&*element.name) && !document.text()[range.clone()].contains('$');
            if is_link && seen.insert((file.clone(), element.tag)) {
                doomed.insert((file, range.start, range.end));
            }
        }
        // From the end, so that the places of the others stay as they are.
        for (file, start, end) in doomed.into_iter().rev() {
            let document = self.document(&file)?;
            self.files
                .insert(file, splice::remove(&document, &splice::path_to(&document, start..end))?);
        }
        Ok(())
    }

    fn tokens(&mut self, container: &str, more: bool) -> Result<(), String> {
        let part = Part { kind: "container".into(), name: container.into() };
        let (file, document, mut path) = self.declaration(&part)?;
        let all = &splice::element(&document, &path).children;
        let last = all.iter().rposition(|it| it.name == "token");
        let count = last.and_then(|it| all[it].attribute("count"));
        let count = count.and_then(|it| Some((it.span.range(), it.value.parse::<u64>().ok()?)));
        let text = match (last, count.filter(|it| more || it.1 > 1)) {
            (_, Some((range, count))) => {
                let count = if more { count + 1 } else { count - 1 };
                crate::features::edits::applied(document.text(), vec![(range, count.to_string())])
            }
            _ if more => return self.give(&part, &Tree::new("token", &[])),
            (Some(last), _) => {
                path.push(last);
                splice::remove(&document, &path)?
            }
            (None, _) => return Err(format!("`{container}` starts empty already")),
        };
        self.files.insert(file, text);
        Ok(())
    }

    fn relabel(&mut self, part: &Part, label: &str) -> Result<(), String> {
        let (file, document, path) = self.declaration(part)?;
        self.files.insert(file, splice::replace(&document, &path, "label", label.trim())?);
        Ok(())
    }

    fn window(&mut self, part: &Part, from: &Time, to: Option<&Time>) -> Result<(), String> {
        let net = &self.plot.net;
        let time = |time: &Time| match *time {
            Time::Step(step) if net.turns => Ok(step.max(0).to_string()),
            Time::Step(step) => Ok(net.clock.time(step.max(0))),
            Time::Typed(ref text) => net
                .clock
                .parse_time(text)
                .map(|it| it.to_string())
                .map_err(|cause| format!("`{text}` {cause}")),
        };
        let (from, to) = (time(from)?, to.map(time).transpose()?);
        let attributes =
            [("reached", from.as_str())].into_iter().chain(to.as_deref().map(|it| ("before", it)));
        self.give(part, &Tree::new("time", &Vec::from_iter(attributes)))
    }
}
