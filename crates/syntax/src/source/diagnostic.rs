//! Problems as users see them: with file, line, column and the source line.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::files::File;
use super::{Problem, Slip, Sources, printable};

/// The most bytes of a line that are shown on either side of a problem.
const FAR: usize = 1 << 16;

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// A likely slip. The file loads all the same.
    Warning,
    /// The file is wrong.
    Error,
    /// The file may be right, but it asks for more than petriplot can hold.
    Limit,
}

/// One thing that is wrong with a file, or likely to be. It displays with its source line.
#[derive(Clone)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    hint: Option<String>,
    slip: Option<Slip>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Within(Arc<File>, Range<usize>),
    Unread(String),
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn new(problem: Problem, sources: &Sources) -> Self {
        let Problem { severity, span, message, hint, slip } = problem;
        let file = Arc::clone(sources.file(span.file));
        let message = file.form.respell(message);
        let hint = hint.map(|hint| file.form.respell(hint));
        let on_character = |at| file.text.floor_char_boundary(at);
        let range = on_character(span.range().start)..on_character(span.range().end);
        Self { severity, message, hint, slip, place: Place::Within(file, range) }
    }

    /// How bad it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// For a warning that can be answered, what to write in `intended` on its element.
    pub fn name(&self) -> Option<&'static str> {
        self.slip.map(Slip::name)
    }

    /// The file's name, as it was given.
    pub fn file(&self) -> &str {
        match &self.place {
            Place::Within(file, _) => &file.name,
            Place::Unread(name) => name,
        }
    }

    /// The line and the column in characters, each from 1. None if the file could not be read.
    pub fn position(&self) -> Option<(usize, usize)> {
        let Place::Within(file, range) = &self.place else { return None };
        let (number, line) = file.line_at(range.start);
        Some((number, file.text[line.start..range.start].chars().count() + 1))
    }

    /// The bytes of the file's decoded text that it is about.
    #[doc(hidden)]
    pub fn range(&self) -> Option<Range<usize>> {
        let Place::Within(_, range) = &self.place else { return None };
        Some(range.clone())
    }

    #[doc(hidden)]
    pub fn render(&self, renderer: &Renderer) -> String {
        let level = if self.severity == Severity::Warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        let name = printable(self.file());
        group = match &self.place {
            Place::Unread(_) => group.element(Origin::path(name)),
            Place::Within(file, range) => {
                let (number, line) = file.line_at(range.start);
                // The renderer would go through all of a line of many megabytes.
                let near =
                    |at: usize| file.text.floor_char_boundary(at.clamp(line.start, line.end));
                let line = near(range.start.saturating_sub(FAR))..near(range.start + FAR);
                let text = printable_line(&file.text[line.clone()]);
                let within = |at: usize| at.min(line.end) - line.start;
                let mark = AnnotationKind::Primary.span(within(range.start)..within(range.end));
                group.element(Snippet::source(text).line_start(number).path(name).annotation(mark))
            }
        };
        let help = self.hint().map(|hint| Level::HELP.message(printable(hint)));
        let answer = self.name().map(|name| format!(r#"if it is meant, add intended="{name}""#));
        let answer = answer.map(|answer| match &self.place {
            Place::Within(file, _) => file.form.respell(answer),
            Place::Unread(_) => answer,
        });
        renderer.render(&[group.elements(help).elements(answer.map(|it| Level::NOTE.message(it)))])
    }
}

/// Replaces the control characters that the renderer does not, keeping every byte offset.
fn printable_line(line: &str) -> String {
    line.replace(|c: char| c.is_control() && !c.is_ascii(), "¤")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why a file was refused: every error in it, in order.
#[derive(Clone)]
pub struct LoadError {
    diagnostics: Vec<Diagnostic>,
}

impl LoadError {
    pub(super) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }

    pub(super) fn unreadable(name: &str, cause: &std::io::Error) -> Self {
        Self::about_file(name, format!("cannot read the file: {cause}"))
    }

    /// For a fault that is in no one line.
    #[doc(hidden)]
    pub fn about_file(name: &str, message: String) -> Self {
        Self::new(vec![Diagnostic {
            severity: Severity::Error,
            message,
            hint: None,
            slip: None,
            place: Place::Unread(name.into()),
        }])
    }

    /// The errors; there is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

// `?` in `main` prints with `Debug`, and that should be readable too.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}
