//! Finds which elements the words of one line stand for, in the place where the line stands.

use super::phrases::{ALL_HEADS, Phrase, Spelling, USUAL_CHILDREN};
use super::statement::{Attempt, Context};
use super::values::{COMPARISONS, JOINERS, Kind};
use super::words::{Kind as WordKind, Word};
use crate::plot::grammar::{FOR, PLOT, Shape, TESTS};
use crate::source::xml::{Element, MAX_DEPTH};

/// The most `and`s, `or`s and commas of a line that is tried as several tests.
const MAX_JOINERS: usize = 16;

/// Where a statement stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// Of the element that holds it.
    pub own: &'static Shape,
    /// The same or, in a `for`, that of the element around the `for`.
    pub inner: &'static Shape,
    /// Only a plot has `for`.
    is_in_plot: bool,
    pub depth: usize,
}

impl Place {
    /// Directly in a file of that shape.
    pub fn root(shape: &'static Shape) -> Self {
        Self { own: shape, inner: shape, is_in_plot: shape.name == PLOT.name, depth: 1 }
    }

    /// In some element of a plot.
    pub fn inside(shape: &'static Shape) -> Self {
        Self { is_in_plot: true, ..Self::root(shape) }
    }

    pub fn child(self, name: &str) -> Option<&'static Shape> {
        let may_repeat = self.is_in_plot && !self.inner.children.is_empty();
        self.inner.child(name).or((name == FOR.name && may_repeat).then_some(&FOR))
    }

    pub fn within(self, shape: &'static Shape) -> Self {
        let inner = if shape.name == FOR.name { self.inner } else { shape };
        Self { own: shape, inner, depth: self.depth + 1, ..self }
    }
}

/// The attempt that read the most words of a statement that none could read whole.
pub type Nearest<'a> = Option<Attempt<'a>>;

impl<'a> Context<'a> {
    pub fn try_head(
        &self,
        spelling: &'static Spelling,
        head: &Phrase,
        words: &'a [Word<'a>],
        nearest: &mut Nearest<'a>,
    ) -> Option<Element> {
        let mut attempt = self.attempt(spelling, words);
        if attempt.read(head) {
            let element = attempt.finish();
            // No two elements have the same tag, so that each can be found by it.
            let not = |test| Element {
                whole: self.span_of(words),
                ..self.around("not", &words[..1], vec![test])
            };
            return Some(if head.is_negated { not(element) } else { element });
        }
        if attempt.keyword.is_some() && nearest.as_ref().is_none_or(|it| it.at < attempt.at) {
            *nearest = Some(attempt);
        }
        None
    }

    /// The elements of a line that is more than one statement.
    pub fn several(&self, words: &'a [Word<'a>], place: Place) -> Option<Vec<Element>> {
        match place.child("container").filter(|_| words[0].is("containers")) {
            Some(container) => self.listed(&words[1..], container),
            None => self
                .joined_tests(words, place)
                .or_else(|| Some(vec![self.with_children(words, place)?])),
        }
    }

    /// The part of an unreadable line that is to blame, and where that stands.
    pub fn culprit(&self, words: &'a [Word<'a>], place: Place) -> (&'a [Word<'a>], Place) {
        let after_colon = || {
            let colon = words.iter().position(|it| it.is(":"))?;
            let shape = place.child(&self.statement(&words[..colon], place, &mut None)?.name)?;
            let holds_statements = shape.child("if").or(shape.child("when")).is_some()
                && !["place", "road"].contains(&shape.name);
            holds_statements.then(|| (&words[colon + 1..], place.within(shape)))
        };
        let joiners: &[&str] = if after_colon().is_some() { &JOINERS } else { &["and", "or"] };
        let (words, place) = after_colon().filter(|it| !it.0.is_empty()).unwrap_or((words, place));
        let is_read = |words| {
            self.statement(words, place, &mut None).is_some()
                || self.joined_tests(words, place).is_some()
        };
        let joiners =
            (1..words.len() - 1).filter(|&at| words[at].is_any(joiners)).take(MAX_JOINERS);
        let last = joiners.filter(|&at| is_read(&words[..at])).last();
        (last.map(|at| &words[at + 1..]).filter(|rest| !is_read(rest)).unwrap_or(words), place)
    }

    /// Reads `ending rich: coins > 9, at home`, which has after its colon what could stand under it.
    fn with_children(&self, words: &'a [Word<'a>], place: Place) -> Option<Element> {
        let colon = words.iter().position(|it| it.is(":"))?;
        let mut element = self.statement(&words[..colon], place, &mut None)?;
        if element.name == "if" && words[0].is("if") {
            element.name = "when".into();
        }
        let (inside, rest) = (place.within(place.child(&element.name)?), &words[colon + 1..]);
        let usual = USUAL_CHILDREN.iter().find(|it| it.0 == element.name);
        // In those a comma could mean `and` or `or`.
        (element.children.is_empty() && !["any", "not"].contains(&inside.inner.name))
            .then_some(())?;
        element.children = match usual {
            Some((_, child)) => self.listed(rest, inside.child(child)?)?,
            None => (self.statement(rest, inside, &mut None).map(|it| vec![it]))
                .or_else(|| self.joined_tests(rest, inside))?,
        };
        element.whole = self.span_of(words);
        Some(element)
    }

    /// Reads elements of one shape with commas between them. Each may leave out its keyword.
    fn listed(&self, mut words: &'a [Word<'a>], shape: &'static Shape) -> Option<Vec<Element>> {
        let (spelling, mut elements) = (Spelling::of(shape), Vec::new());
        let has_keyword = |head: &&Phrase| head.template.first_keywords() == [shape.name];
        let whole = spelling.heads().map(|head| &head.template.0[..]);
        let heads =
            whole.chain(spelling.heads().filter(has_keyword).map(|head| &head.template.0[1..]));
        while !words.is_empty() {
            let read = |head| {
                let mut attempt = self.attempt(spelling, words);
                let is_last = attempt.pieces(head).then(|| attempt.parts())?;
                let is_whole = is_last || words[..attempt.at].last().is_some_and(|it| it.is(","));
                let length = attempt.at - usize::from(!is_last && is_whole);
                (is_whole && length > 0).then(|| (attempt.cut_to(length).finish(), length))
            };
            let (element, length) = heads.clone().find_map(read)?;
            elements.push(element);
            words = words.get(length + 1..).unwrap_or_default();
        }
        (!elements.is_empty()).then_some(elements)
    }

    fn around(&self, name: &str, words: &[Word], children: Vec<Element>) -> Element {
        Element { children, ..self.element(name, words) }
    }

    /// One element, if that is what all of `words` say.
    pub fn statement(
        &self,
        words: &'a [Word<'a>],
        place: Place,
        nearest: &mut Nearest<'a>,
    ) -> Option<Element> {
        let (context, first) = (*self, words.first()?);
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
            let shape = place.child(head.element).filter(|shape| head.fits(shape))?;
            Some((Spelling::of(shape), head))
        });
        let named =
            place.child(&first.text.to_ascii_lowercase()).filter(|_| first.kind == WordKind::Plain);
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
