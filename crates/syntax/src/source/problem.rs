//! Problems as the readers collect them, and help with wording them.

use std::borrow::Cow;
use std::fmt::Display;

use super::{Intended, Severity, Slip, Span};

/// Past this many errors, or warnings, the rest are only counted.
const MAX_PROBLEMS: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    /// For a warning that the author can answer.
    pub slip: Option<Slip>,
}

impl Problem {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), hint: None, slip: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn slip(slip: Slip, span: Span, message: impl Into<String>) -> Self {
        Self { slip: Some(slip), ..Self::warning(span, message) }
    }

    pub fn limit(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Limit, ..Self::error(span, message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the one of `known` that `typed` was probably meant to be, or else lists them.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // No author can write the names that lowering makes.
        let mut known: Vec<&str> =
            known.into_iter().filter(|it| !it.contains('~') || typed.contains('~')).collect();
        known.sort_unstable();
        known.dedup();
        match nearest(typed, known.iter().copied()) {
            Some(meant) => self.hint(format!("did you mean `{meant}`?")),
            None if (1..=16).contains(&known.len()) => {
                self.hint(format!("expected {}", list(known, "or")))
            }
            None => self,
        }
    }
}

/// All that is wrong with a file, so that the author hears of it in one go.
#[derive(Debug, Default)]
pub struct Problems {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    left_out: [usize; 2],
    /// The warnings that the author has answered. They are dropped.
    pub intended: Intended,
    /// Statements that could be read only in part. Further errors in them would only follow from that.
    misread: Vec<Span>,
}

impl Problems {
    pub fn add(&mut self, problem: Problem) {
        if problem.slip.is_some_and(|slip| self.intended.covers(slip, problem.span)) {
            return;
        }
        let start = problem.span.range().start;
        if self.misread.iter().any(|it| it.file == problem.span.file && it.range().contains(&start))
        {
            return;
        }
        let is_error = problem.severity != Severity::Warning;
        let kept = if is_error { &mut self.errors } else { &mut self.warnings };
        if kept.len() < MAX_PROBLEMS {
            kept.push(problem);
        } else {
            self.left_out[usize::from(is_error)] += 1;
        }
    }

    /// Adds the last problem that is to be reported within `statement`.
    pub fn add_last(&mut self, problem: Problem, statement: Span) {
        self.add(problem);
        if !self.is_full() {
            self.misread.push(statement);
        }
    }

    /// Adds the errors of `other`, and returns whether it has any.
    pub fn absorb(&mut self, other: Self) -> bool {
        let has_errors = other.has_errors();
        other.errors.into_iter().for_each(|problem| self.add(problem));
        self.left_out[1] += other.left_out[1];
        self.misread.extend(other.misread);
        has_errors
    }

    pub fn has_limit(&self) -> bool {
        self.errors.iter().any(|it| it.severity == Severity::Limit)
    }

    /// Returns the value, or records the problem and returns None.
    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether further errors go unseen, so that no time need be spent on their hints.
    pub fn is_full(&self) -> bool {
        self.errors.len() == MAX_PROBLEMS
    }

    /// The errors or, if there are none, the warnings, in the order of the file.
    pub(super) fn into_sorted(self) -> impl Iterator<Item = Problem> {
        let left_out = self.left_out[usize::from(self.has_errors())];
        let mut kept = if self.has_errors() { self.errors } else { self.warnings };
        kept.sort_by_key(|problem| problem.span);
        kept.dedup();
        let rest = kept.last().filter(|_| left_out > 0).map(|last| Problem {
            message: format!("and {left_out} more"),
            hint: None,
            slip: None,
            ..last.clone()
        });
        kept.into_iter().chain(rest)
    }
}

/// The one of `known` that `typed` is a likely misspelling of.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let slips = (length / 3).clamp(1, 8);
    known
        .into_iter()
        .filter(|name| length <= 200 && name.chars().count().abs_diff(length) <= slips)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= slips)
        .min()
        .map(|(_, name)| name)
}

/// "`a`, `b` or `c`".
pub fn list(names: impl IntoIterator<Item = impl Display>, joiner: &str) -> String {
    let quoted: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match quoted.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {joiner} {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// `text` with no control character that a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) {
        text.replace(char::is_control, "\u{FFFD}").into()
    } else {
        text.into()
    }
}
