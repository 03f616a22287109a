//! Reads the blocks of a file in the text form as a tree. A line that cannot be read is reported,
//! and keeps as much of its element as was clear.

use super::declared::Declared;
use super::line::{Nearest, Place};
use super::lines::{self, Block};
use super::phrases::{Spelling, examples_of};
use super::statement::{Attempt, Context};
use super::words::{Kind as WordKind, Word};
use super::{ROOTS, mistakes, prose, root_called};
use crate::plot::grammar::{FOR, PLOT, Shape};
use crate::source::xml::{Attribute, Comment, Element, MAX_ATTRIBUTES, MAX_DEPTH, MAX_PARTS};
use crate::source::{FileId, Problem, Problems};

pub fn file(source: &str, file: FileId, problems: &mut Problems) -> (Element, Vec<Comment>) {
    let lines = lines::split(source, file, problems);
    let comments = lines::comments(&lines, source, file);
    let blocks = lines::blocks(lines);
    let read = |declared, purpose, problems: &mut Problems| {
        let context = Context { source, file, declared };
        Reader { context, problems, purpose, parts: 0 }.root(&blocks)
    };
    let nothing = Declared::default();
    let declared = Declared::of(&read(&nothing, Purpose::Declarations, &mut Problems::default()));
    (read(&declared, Purpose::Whole, problems), comments)
}

/// The elements that `source` gives inside a `parent`. None if it has an error or a comment.
pub fn fragment(source: &str, parent: &'static Shape, declared: &Declared) -> Option<Vec<Element>> {
    let (file, mut problems) = (FileId::default(), Problems::default());
    let lines = lines::split(source, file, &mut problems);
    lines.iter().all(|line| line.comment.is_none()).then_some(())?;
    let (context, mut holder) = (Context { source, file, declared }, Element::default());
    let mut reader = Reader { context, problems: &mut problems, purpose: Purpose::Trial, parts: 0 };
    reader.fill(&mut holder, Place::inside(parent), &lines::blocks(lines));
    (!problems.has_errors() && holder.attributes.is_empty()).then_some(holder.children)
}

/// Those examples of `element` that are one in `parent`.
pub fn examples_in(parent: &'static Shape, element: &str) -> Vec<&'static str> {
    let is_one = |example: &&str| {
        let read = fragment(example, parent, &Declared::default()).unwrap_or_default();
        let shape = parent.child(element);
        matches!((&read[..], shape), ([only], Some(shape))
            if only.name == element && shape.required.iter().all(|it| only.attribute(it).is_some()))
    };
    examples_of(element).iter().copied().filter(is_one).collect()
}

struct Reader<'a, 'p> {
    context: Context<'a>,
    problems: &'p mut Problems,
    purpose: Purpose,
    parts: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Whole,
    /// Only what has a bearing on [`Declared`] is read.
    Declarations,
    /// It matters whether there is an error, and not which.
    Trial,
}

impl<'a> Reader<'a, '_> {
    fn root(&mut self, blocks: &'a [Block<'a>]) -> Element {
        let context = self.context;
        let heading =
            blocks.first().and_then(|it| Some((it, root_called(&it.words.first()?.text)?)));
        let (shape, version) = heading.map_or(ROOTS[0], |it| it.1);
        let place = Place::root(shape);
        let mut root = match heading {
            Some((block, _)) => {
                let (spelling, mut nearest) = (Spelling::of(shape), None);
                let read = spelling
                    .heads()
                    .find_map(|head| context.try_head(spelling, head, &block.words, &mut nearest));
                let mut root =
                    read.or_else(|| self.salvage(&block.words, place, nearest)).unwrap_or_default();
                self.fill(&mut root, place, &block.children);
                root
            }
            None => {
                let start = context.span(blocks.first().map_or(0..0, |it| it.own.clone()));
                let problem = Problem::error(start, "this file does not say what it is");
                self.problems
                    .add(problem.hint("start it with the line `plot NAME`, or `scenario of FILE`"));
                Element {
                    name: shape.name.into(),
                    tag: start.part(0..0),
                    name_span: start.part(0..0),
                    ..Element::default()
                }
            }
        };
        self.fill(&mut root, place, &blocks[usize::from(heading.is_some())..]);
        if root.attribute("version").is_none() {
            let (name, value, span) = ("version".into(), version.into(), root.name_span);
            root.attributes.push(Attribute { name, name_span: span, value, span });
        }
        root.whole = context.span(root.tag.range().start..context.source.len());
        root
    }

    /// Reads `blocks` as the children and the further attributes of `parent`.
    fn fill(&mut self, parent: &mut Element, place: Place, blocks: &'a [Block<'a>]) {
        for block in blocks {
            let is_wanted = |block: &Block| {
                block.words.first().is_some_and(|it| {
                    it.is_any(&Declared::BY)
                        || it.is_any(&["states", "values", "containers", "actor"])
                })
            };
            if self.problems.is_full() || self.parts > MAX_PARTS {
                return;
            } else if self.purpose == Purpose::Declarations && !is_wanted(block) {
                continue;
            } else if !block.prose.is_empty() {
                self.prose(parent, place, block);
            } else if block.words.first().is_some_and(|it| it.is("else"))
                && self.otherwise(parent, place, block)
            {
            } else {
                self.block(parent, place, block, &block.words);
            }
        }
    }

    fn prose(&mut self, parent: &mut Element, place: Place, block: &Block) {
        self.problems.keep(prose::refuse_statements(self.context, block));
        let span = self.context.span(block.prose[0].0.clone());
        if place.inner.child("say").is_some() {
            let say = prose::say(self.context, block);
            self.add(parent, say, place);
        } else if place.own.has_text && parent.text_span.is_none() {
            (parent.text, parent.text_span) = prose::text(self.context, block);
        } else {
            self.problems.add(mistakes::misplaced_prose(span, place.inner));
        }
    }

    /// Reads an `else` that follows a `when`, and returns whether it is one.
    fn otherwise(&mut self, parent: &mut Element, mut place: Place, block: &'a Block<'a>) -> bool {
        let rest = match &block.words[1..] {
            [colon] if colon.is(":") => &[],
            rest @ ([] | [_, _, ..])
                if rest.first().is_none_or(|it| it.is_any(&["when", "if"])) =>
            {
                rest
            }
            _ => return false,
        };
        let is_open = |it: &&mut Element| it.name == "when";
        let Some((mut when, shape)) =
            parent.children.last_mut().filter(is_open).zip(place.inner.child("when"))
        else {
            return false;
        };
        let Some(else_shape) = shape.child("else") else { return false };
        let extend =
            |it: &mut Element| it.whole = self.context.span(it.tag.range().start..block.end);
        // It belongs to the last of a chain of `else when`s.
        loop {
            extend(when);
            place = place.within(shape).within(else_shape);
            if when.children.last().is_none_or(|it| it.name != "else") {
                break;
            }
            let Some(earlier) = when.children.last_mut() else { return false };
            extend(earlier);
            let line = self.context.source.get(earlier.tag.range().end..).unwrap_or_default();
            let is_chained = |it: &&mut Element| {
                let gap = it.tag.range().start.checked_sub(earlier.tag.range().end);
                gap.is_some_and(|gap| !line[..gap].contains(['\n', '\r']))
            };
            let Some(next) = earlier.children.first_mut().filter(is_chained) else {
                let span = self.context.span_of(&block.words[..1]);
                self.problems.add(Problem::error(span, "this `when` has an `else` already"));
                return true;
            };
            when = next;
        }
        let mut otherwise = self.context.element("else", &block.words[..1]);
        extend(&mut otherwise);
        match rest {
            [] => self.fill(&mut otherwise, place, &block.children),
            _ => self.block(&mut otherwise, place, block, rest),
        }
        self.add(when, otherwise, place);
        true
    }

    /// Reads a statement, which is `words`, and what is under it.
    fn block(
        &mut self,
        parent: &mut Element,
        place: Place,
        block: &'a Block<'a>,
        words: &'a [Word<'a>],
    ) {
        // ink starts an assignment so.
        let words = if words.len() > 1 && words[0].is("~") { &words[1..] } else { words };
        let mut nearest = None;
        let mut elements = match self.context.statement(words, place, &mut nearest) {
            Some(element) => vec![element],
            None if words.is_empty() => return,
            None if self.attribute_line(parent, place, words) => Vec::new(),
            None => match self.context.several(words, place) {
                Some(tests) => tests,
                None => {
                    let Some(mut element) = self.salvage(words, place, nearest) else { return };
                    // After an `if` that is misread, the lines under it are still a body.
                    let shape =
                        place.child(if element.name == "if" { "when" } else { &element.name });
                    if let Some(shape) = shape
                        .filter(|it| it.has_text || !it.children.is_empty() || it.name == FOR.name)
                    {
                        self.fill(&mut element, place.within(shape), &block.children);
                    }
                    element.whole = self.context.span(element.tag.range().start..block.end);
                    return self.add(parent, element, place);
                }
            },
        };
        if let Err(problem) =
            mistakes::refuse_near_misses(self.context, &elements, words, block.end)
        {
            self.problems.add_last(problem, self.context.span_of(words));
        }
        let holder = match &mut elements[..] {
            [only] if only.children.is_empty() || only.whole != only.tag && only.name != "not" => {
                Some(only)
            }
            _ => None,
        };
        let mut stray = &block.children[..];
        if let Some(element) = holder {
            let has_body = !stray.is_empty() && words[0].is("if");
            if element.name == "if" && has_body && place.inner.child("when").is_some() {
                element.name = "when".into();
            }
            if let Some(shape) = place.child(&element.name) {
                let inside = place.within(shape);
                if shape.has_text || !inside.inner.children.is_empty() {
                    self.fill(element, inside, std::mem::take(&mut stray));
                }
                while let [first, rest @ ..] = stray
                    && first.children.is_empty()
                    && self.attribute_line(element, inside, &first.words)
                {
                    stray = rest;
                }
            }
            element.whole = self.context.span(element.tag.range().start..block.end);
        }
        elements.into_iter().for_each(|element| self.add(parent, element, place));
        if let [first, ..] = stray {
            self.problems
                .add(mistakes::indented_too_far(self.context.span(first.own.clone()), words));
            // What is under a declaration is not tried as declarations.
            if place.inner.name != PLOT.name {
                self.fill(parent, place, stray);
            }
        }
    }

    fn add(&mut self, parent: &mut Element, element: Element, place: Place) {
        self.parts += 1 + element.attributes.len();
        if place.depth >= MAX_DEPTH {
            self.problems.add(Problem::limit(
                element.tag,
                format!("statements nest more than {MAX_DEPTH} deep"),
            ));
            self.parts = MAX_PARTS + 1;
        } else if self.parts <= MAX_PARTS {
            parent.children.push(element);
        } else if !self.problems.has_limit() {
            let message = format!("the file has more than {MAX_PARTS} statements and attributes");
            self.problems.add(Problem::limit(element.tag, message));
        }
    }

    /// Reports a statement that cannot be read, and returns what is clear of it.
    fn salvage(
        &mut self,
        words: &'a [Word<'a>],
        place: Place,
        nearest: Nearest<'a>,
    ) -> Option<Element> {
        if self.purpose == Purpose::Trial {
            self.problems.add(Problem::error(self.context.span_of(words), ""));
            return None;
        }
        let (part, its_place) = self.context.culprit(words, place);
        let mut its_nearest = nearest.clone().filter(|_| part.len() == words.len());
        self.context.statement(part, its_place, &mut its_nearest);
        let fits =
            |parent| self.context.statement(part, Place::inside(parent), &mut None).is_some();
        let (problem, meant) =
            mistakes::unreadable(self.context, part, its_place, its_nearest.as_ref(), &fits);
        let meant = meant.filter(|_| part.len() == words.len());
        self.problems.add_last(problem, self.context.span_of(words));
        let Some(meant) = meant else {
            return nearest.filter(|it| it.keyword == Some(0)).map(Attempt::finish);
        };
        let mut mended = words.to_vec();
        mended[0].text = meant.into();
        self.context.statement(&mended, place, &mut None)
    }

    /// Reads a line such as `takes 30m`, and returns whether it is one.
    fn attribute_line(
        &mut self,
        element: &mut Element,
        place: Place,
        words: &'a [Word<'a>],
    ) -> bool {
        let mut attempt = self.context.attempt(Spelling::of(place.own), words);
        let is_named = |word: &Word| word.kind == WordKind::Plain;
        if !words.first().is_some_and(is_named)
            || !attempt.parts()
            || element.attributes.len() > MAX_ATTRIBUTES
        {
            return false;
        }
        for again in attempt.attributes.extract_if(.., |it| element.attribute(&it.name).is_some()) {
            self.problems
                .add(Problem::error(again.span, format!("`{}` is given twice", again.name)));
        }
        attempt.give_to(element);
        true
    }
}
