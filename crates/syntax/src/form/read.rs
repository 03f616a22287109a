//! Reads the blocks of a file in the text form as a tree. A line that cannot be read is reported,
//! and keeps as much of its element as was clear.

use super::declared::Declared;
use super::lines::{self, Block};
use super::phrases::{ALL_HEADS, Phrase, Spelling, examples_of};
use super::statement::{Attempt, Context};
use super::values::{COMPARISONS, JOINERS, Kind};
use super::words::{Kind as WordKind, Word};
use super::{ROOTS, mistakes, prose, root_called};
use crate::plot::grammar::{FOR, PLOT, Shape, TESTS};
use crate::source::xml::{Attribute, Comment, Element, MAX_ATTRIBUTES, MAX_DEPTH, MAX_PARTS};
use crate::source::{FileId, Problem, Problems};

/// The most `and`s, `or`s and commas of a line that is tried as several tests.
const MAX_JOINERS: usize = 16;

pub fn file(source: &str, file: FileId, problems: &mut Problems) -> (Element, Vec<Comment>) {
    let lines = lines::split(source, file, problems);
    let comments = lines::comments(&lines, source, file);
    let blocks = lines::blocks(lines);
    let read = |declared, purpose, problems: &mut Problems| {
        let context = Context { source, file, declared };
        Reader { context, problems, is_plot: true, purpose, parts: 0 }.root(&blocks)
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
    let mut reader = Reader {
        context,
        problems: &mut problems,
        is_plot: true,
        purpose: Purpose::Trial,
        parts: 0,
    };
    reader.fill(&mut holder, Place { own: parent, inner: parent, depth: 1 }, &lines::blocks(lines));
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
    is_plot: bool,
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

/// Where a statement stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// Of the element that holds it.
    pub own: &'static Shape,
    /// The same or, in a `for`, that of the element around the `for`.
    pub inner: &'static Shape,
    depth: usize,
}

impl Place {
    fn within(self, shape: &'static Shape) -> Self {
        let inner = if shape.name == FOR.name { self.inner } else { shape };
        Self { own: shape, inner, depth: self.depth + 1 }
    }
}

/// The attempt that read the most words of a statement that none could read whole.
pub type Nearest<'a> = Option<Attempt<'a>>;

impl<'a> Reader<'a, '_> {
    fn root(&mut self, blocks: &'a [Block<'a>]) -> Element {
        let context = self.context;
        let heading =
            blocks.first().and_then(|it| Some((it, root_called(&it.words.first()?.text)?)));
        let (shape, version) = heading.map_or(ROOTS[0], |it| it.1);
        self.is_plot = shape.name == PLOT.name;
        let place = Place { own: shape, inner: shape, depth: 1 };
        let mut root = match heading {
            Some((block, _)) => {
                let (spelling, mut nearest) = (Spelling::of(shape), None);
                let read = spelling
                    .heads()
                    .find_map(|head| self.try_head(spelling, head, &block.words, &mut nearest));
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

    fn child(&self, place: Place, name: &str) -> Option<&'static Shape> {
        let may_repeat = self.is_plot && !place.inner.children.is_empty();
        place.inner.child(name).or((name == FOR.name && may_repeat).then_some(&FOR))
    }

    /// Reads `blocks` as the children and the further attributes of `parent`.
    fn fill(&mut self, parent: &mut Element, place: Place, blocks: &'a [Block<'a>]) {
        for block in blocks {
            let is_wanted = |block: &Block| {
                block
                    .words
                    .first()
                    .is_some_and(|it| it.is_any(&Declared::BY) || it.is_any(&["states", "values"]))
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
        let mut elements = match self.statement(words, place, &mut nearest) {
            Some(element) => vec![element],
            None if words.is_empty() => return,
            None if self.attribute_line(parent, place, words) => Vec::new(),
            None => match self.joined_tests(words, place) {
                Some(tests) => tests,
                None => {
                    let Some(mut element) = self.salvage(words, place, nearest) else { return };
                    // After an `if` that is misread, the lines under it are still a body.
                    let shape = self
                        .child(place, if element.name == "if" { "when" } else { &element.name });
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
            [only] if only.children.is_empty() => Some(only),
            _ => None,
        };
        let mut stray = &block.children[..];
        if let Some(element) = holder {
            let has_body = !stray.is_empty() && words[0].is("if");
            if element.name == "if" && has_body && place.inner.child("when").is_some() {
                element.name = "when".into();
            }
            if let Some(shape) = self.child(place, &element.name) {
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
        let fits = |parent: &'static Shape| {
            let place = Place { own: parent, inner: parent, ..place };
            self.statement(words, place, &mut None).is_some()
        };
        let (problem, meant) =
            mistakes::unreadable(self.context, words, place, nearest.as_ref(), &fits);
        self.problems.add_last(problem, self.context.span_of(words));
        let Some(meant) = meant else {
            return nearest.filter(|it| it.keyword == Some(0)).map(Attempt::finish);
        };
        let mut mended = words.to_vec();
        mended[0].text = meant.into();
        let reader = Reader { context: self.context, problems: &mut Problems::default(), ..*self };
        reader.statement(&mended, place, &mut None)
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

    fn try_head(
        &self,
        spelling: &'static Spelling,
        head: &Phrase,
        words: &'a [Word<'a>],
        nearest: &mut Nearest<'a>,
    ) -> Option<Element> {
        let mut attempt = self.context.attempt(spelling, words);
        if attempt.read(head) {
            let element = attempt.finish();
            // No two elements have the same tag, so that each can be found by it.
            let not = |test| Element {
                whole: self.context.span_of(words),
                ..self.around("not", &words[..1], vec![test])
            };
            return Some(if head.is_negated { not(element) } else { element });
        }
        if attempt.keyword.is_some() && nearest.as_ref().is_none_or(|it| it.at < attempt.at) {
            *nearest = Some(attempt);
        }
        None
    }

    fn around(&self, name: &str, words: &[Word], children: Vec<Element>) -> Element {
        Element { children, ..self.context.element(name, words) }
    }

    /// One element, if that is what all of `words` say.
    fn statement(
        &self,
        words: &'a [Word<'a>],
        place: Place,
        nearest: &mut Nearest<'a>,
    ) -> Option<Element> {
        let (context, first) = (self.context, words.first()?);
        let takes_tests = place.inner.child("if").is_some();
        let with = |name, attribute, kind| Element {
            attributes: vec![context.attribute(attribute, kind, words)],
            ..context.element(name, words)
        };
        if place.inner.child("when").is_some()
            && let Some(change) = context.change(words)
        {
            return Some(change);
        }
        let is_expression = takes_tests
            && context.expression_length(words) == words.len()
            && !words.get(1).is_some_and(|it| it.is("="))
            && !first.is_any(&["if", "when", "require"]);
        if is_expression
            && (words.iter().any(|it| it.is_any(&COMPARISONS)) || first.text.starts_with('('))
        {
            return Some(with("if", "test", Kind::Expression));
        }
        let may_start = |head: &&Phrase| {
            let keywords = head.template.first_keywords();
            keywords.is_empty() || first.is_any(keywords)
        };
        let special = ALL_HEADS.iter().filter(may_start).filter_map(|head| {
            let shape = self.child(place, head.element).filter(|shape| head.fits(shape))?;
            Some((Spelling::of(shape), head))
        });
        let named = self
            .child(place, &first.text.to_ascii_lowercase())
            .filter(|_| first.kind == WordKind::Plain);
        let general = named
            .map(Spelling::of)
            .into_iter()
            .flat_map(|it| it.general_heads.iter().map(move |head| (it, head)));
        // A named test is one even if a statement could be called so.
        if takes_tests
            && words.len() == 1
            && context.declared.tests.has(&first.text)
            && named.is_none()
        {
            return Some(with("holds", "name", Kind::Words));
        } else if let Some(element) =
            special.chain(general).find_map(|(it, head)| self.try_head(it, head, words, nearest))
        {
            return Some(element);
        } else if !takes_tests {
            return None;
        }
        let operand = words.iter().find(|it| !it.is("not"))?;
        if is_expression
            && (context.declared.variables.has(&operand.text) || operand.text.starts_with("count("))
        {
            return Some(with("if", "test", Kind::Expression));
        } else if !first.is_any(&["not", "if"]) || place.depth >= MAX_DEPTH {
            return None;
        }
        let inside = Place { depth: place.depth + 1, ..place };
        let test = self.statement(&words[1..], inside, &mut None).filter(is_test)?;
        Some(if first.is("not") { self.around("not", words, vec![test]) } else { test })
    }

    /// Reads tests with `and`, `or` or commas between them.
    fn joined_tests(&self, words: &'a [Word<'a>], place: Place) -> Option<Vec<Element>> {
        let joiners: Vec<usize> =
            (0..words.len()).filter(|&at| words[at].is_any(&JOINERS)).collect();
        (joiners.len() <= MAX_JOINERS).then_some(())?;
        let (mut tests, mut start, mut is_any) = (Vec::new(), 0, None);
        while start < words.len() {
            let ends =
                joiners.iter().copied().chain([words.len()]).rev().take_while(|&end| end > start);
            let read = |end| {
                Some((self.statement(&words[start..end], place, &mut None).filter(is_test)?, end))
            };
            let (test, end) = ends.filter_map(read).next()?;
            // After a comma, `tam at inn` could as well go on with a list of people.
            if start > 0 && words[start - 1].is(",") && test.attribute("who").is_some() {
                return None;
            }
            let joins_any = words.get(end).map(|it| it.is("or"));
            is_any = is_any.or(joins_any);
            let other = if is_any == Some(true) { "and" } else { "or" };
            let is_mixed = test.name == "if" && words[start..end].iter().any(|it| it.is(other));
            if is_mixed || joins_any.is_some_and(|it| Some(it) != is_any) || end + 1 == words.len()
            {
                return None;
            }
            tests.push(test);
            start = end + 1;
        }
        Some(match is_any? {
            true => vec![self.around("any", words, tests)],
            false if ["any", "not"].contains(&place.inner.name) => {
                vec![self.around("all", words, tests)]
            }
            false => tests,
        })
    }
}

fn is_test(element: &Element) -> bool {
    TESTS.iter().any(|shape| shape.name == element.name)
}
