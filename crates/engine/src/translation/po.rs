//! Reads and writes gettext's PO format.
//!
//! The crates for it either drop obsolete entries and earlier sources, which are a translator's
//! work, or cannot say where in the file an entry is.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::mem::take;

use petriplot_syntax::source::{FileId, LoadError, Problem, Sources, Span};

const FUZZY: &str = "fuzzy";

const ESCAPES: [(char, char); 9] = [
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('"', '"'),
    ('\\', '\\'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('f', '\x0c'),
    ('v', '\x0b'),
];

#[derive(Clone, Debug, Default)]
pub struct PoFile {
    /// Its translation has a line for each field.
    pub header: Message,
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    /// The translator's, after `#`.
    pub comments: Vec<String>,
    /// For the translator, after `#.`.
    pub notes: Vec<String>,
    /// Where it stands in the plot, after `#:`.
    pub references: Vec<String>,
    pub flags: Vec<String>,
    /// The source that a stale translation was made of, after `#|`.
    pub previous: Option<String>,
    /// Its `msgctxt`, which is a text's id.
    pub context: Option<String>,
    pub source: String,
    /// Only in an entry that another tool has put there.
    pub plural_source: Option<String>,
    /// One, unless it has a plural source.
    pub translations: Vec<String>,
    /// It is commented out with `#~`, since the plot no longer has it.
    pub is_obsolete: bool,
    /// Of the first line of its translation.
    pub span: Span,
}

impl Message {
    pub fn id(&self) -> &str {
        self.context.as_deref().unwrap_or_default()
    }

    pub fn translation(&self) -> &str {
        self.translations.first().map_or("", String::as_str)
    }

    pub fn is_translated(&self) -> bool {
        self.translations.iter().any(|it| !it.trim().is_empty())
    }

    pub fn is_stale(&self) -> bool {
        self.flags.iter().any(|flag| flag == FUZZY)
    }

    /// Whether a game may show its translation.
    pub fn is_done(&self) -> bool {
        self.is_translated()
            && !self.is_stale()
            && !self.is_obsolete
            && self.plural_source.is_none()
    }

    pub fn mark_stale(&mut self) {
        if !self.is_stale() {
            self.flags.insert(0, FUZZY.into());
        }
    }
}

impl PoFile {
    /// Reads the first of the files.
    pub fn read(sources: &Sources) -> Result<Self, LoadError> {
        parse(&sources.file(FileId::default()).text).map_err(|problem| sources.refuse(problem))
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let mut fields = self.header.translation().lines().filter_map(|it| it.split_once(':'));
        Some(fields.find(|it| it.0.trim().eq_ignore_ascii_case(name))?.1.trim())
    }

    pub fn set_field(&mut self, name: &str, value: &str) {
        let is_it = |line: &String| {
            line.split(':').next().is_some_and(|it| it.trim().eq_ignore_ascii_case(name))
        };
        let mut lines =
            Vec::from_iter(self.header.translation().lines().map(|it| format!("{it}\n")));
        match lines.iter().position(is_it) {
            Some(at) => lines[at] = format!("{name}: {value}\n"),
            None => lines.push(format!("{name}: {value}\n")),
        }
        self.header.translations = vec![lines.concat()];
    }

    pub fn language(&self) -> Option<&str> {
        self.field("Language").filter(|it| !it.is_empty())
    }
}

/// Which string of an entry a line that is only a string adds to.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Field {
    #[default]
    None,
    Context,
    Source,
    PluralSource,
    Translation,
}

#[derive(Default)]
struct Parser {
    messages: Vec<Message>,
    message: Message,
    field: Field,
    is_in_previous: bool,
}

fn parse(text: &str) -> Result<PoFile, Problem> {
    let (mut parser, mut start, mut last) = (Parser::default(), 0, Span::default());
    for whole in text.split_inclusive(['\n', '\r']) {
        let (line, from) = (whole.trim(), start + whole.len() - whole.trim_start().len());
        start += whole.len();
        if !line.is_empty() {
            last = Span::new(FileId::default(), from..from + line.len());
            parser.line(line, last)?;
        }
    }
    if ![Field::None, Field::Translation].contains(&parser.field) {
        return Err(Problem::error(last, "the file ends before this entry has its `msgstr`"));
    }
    parser.close_entry();
    let (mut file, mut seen) = (PoFile::default(), HashSet::new());
    for message in parser.messages {
        if !message.is_obsolete && !seen.insert((message.context.clone(), message.source.clone())) {
            let problem = Problem::error(message.span, "this entry is in the file twice");
            return Err(problem.hint("keep one of the two"));
        }
        match message.context.is_none() && message.source.is_empty() && !message.is_obsolete {
            true => file.header = message,
            false => file.messages.push(message),
        }
    }
    Ok(file)
}

impl Parser {
    fn close_entry(&mut self) {
        if self.field == Field::Translation {
            self.messages.push(take(&mut self.message));
            self.field = Field::None;
        }
    }

    fn line(&mut self, line: &str, span: Span) -> Result<(), Problem> {
        if let Some(rest) = line.strip_prefix("#|").or(line.strip_prefix("#~|")) {
            self.close_entry();
            return self.previous(rest.trim_start(), span);
        } else if let Some(rest) = line.strip_prefix("#~").map(str::trim_start) {
            if !rest.is_empty() {
                self.statement(rest, span)?;
                self.message.is_obsolete = true;
            }
            return Ok(());
        }
        let Some(comment) = line.strip_prefix('#') else { return self.statement(line, span) };
        self.close_entry();
        let Message { comments, notes, references, flags, .. } = &mut self.message;
        match comment.split_at_checked(1) {
            Some((".", note)) => notes.push(note.trim().into()),
            Some((":", reference)) => references.push(reference.trim().into()),
            Some((",", listed)) => flags.extend(
                listed.split(',').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()),
            ),
            _ => comments.push(comment.strip_prefix(' ').unwrap_or(comment).into()),
        }
        Ok(())
    }

    fn previous(&mut self, line: &str, span: Span) -> Result<(), Problem> {
        let (keyword, string) = split(line);
        self.is_in_previous = keyword == "msgid" || (keyword.is_empty() && self.is_in_previous);
        if self.is_in_previous {
            *self.message.previous.get_or_insert_default() += &unquoted(string, span)?;
        }
        Ok(())
    }

    fn statement(&mut self, line: &str, span: Span) -> Result<(), Problem> {
        let (keyword, string) = split(line);
        if ["msgctxt", "msgid"].contains(&keyword) {
            self.close_entry();
        }
        let is_form = keyword.starts_with("msgstr[") && self.field >= Field::PluralSource;
        self.field = match (keyword, self.field) {
            ("", field) if field != Field::None => field,
            ("msgctxt", Field::None) => Field::Context,
            ("msgid", Field::None | Field::Context) => Field::Source,
            ("msgid_plural", Field::Source) => Field::PluralSource,
            ("msgstr", Field::Source) => Field::Translation,
            _ if is_form && self.message.plural_source.is_some() => Field::Translation,
            (_, field) => return Err(misplaced(line, field, span)),
        };
        let message = &mut self.message;
        if keyword.starts_with("msgstr") {
            message.span = span;
            message.translations.push(String::new());
        }
        let text = match (self.field, message.translations.last_mut()) {
            (Field::Translation, Some(translation)) => translation,
            (Field::Context, _) => message.context.get_or_insert_default(),
            (Field::PluralSource, _) => message.plural_source.get_or_insert_default(),
            _ => &mut message.source,
        };
        *text += &unquoted(string, span)?;
        Ok(())
    }
}

/// The keyword, if there is one, and what follows it.
fn split(line: &str) -> (&str, &str) {
    let is_keyword = |c: char| c.is_ascii_alphanumeric() || ['_', '[', ']'].contains(&c);
    let (keyword, rest) = line.split_at(line.find(|c| !is_keyword(c)).unwrap_or(line.len()));
    (keyword, rest.trim_start())
}

fn misplaced(line: &str, after: Field, span: Span) -> Problem {
    if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| line.starts_with(it)) {
        return Problem::error(span, "this file has a merge conflict in it")
            .hint("resolve it first");
    }
    let expected = match after {
        Field::None | Field::Translation => "`msgctxt`",
        Field::Context => "`msgid`",
        Field::Source => "`msgstr`",
        Field::PluralSource => "`msgstr[0]`",
    };
    Problem::error(span, format!("a PO file would have {expected} here"))
        .hint("an entry is `msgctxt`, `msgid` and `msgstr`, and each line of its text is in quotes")
}

fn unquoted(string: &str, span: Span) -> Result<String, Problem> {
    let refuse = |message: &str, hint: &str| Err(Problem::error(span, message).hint(hint));
    let (mut chars, mut text) = (string.chars(), String::new());
    if chars.next() != Some('"') {
        return refuse("this text does not start with a `\"`", "a PO file needs straight quotes");
    }
    while let Some(c) = chars.next() {
        match c {
            '"' if chars.as_str().is_empty() => return Ok(text),
            '"' => {
                return refuse(
                    "more follows the `\"` that ends this text",
                    "a quote within it is `\\\"`",
                );
            }
            '\\' => match chars.next().and_then(|c| ESCAPES.iter().find(|it| it.0 == c)) {
                Some(&(_, meant)) => text.push(meant),
                None => {
                    return refuse(
                        "this text has an unknown escape",
                        "a backslash itself is `\\\\`",
                    );
                }
            },
            _ => text.push(c),
        }
    }
    refuse("this text does not end with a `\"`", "each line of a text has its own quotes")
}

impl Display for PoFile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.header.fmt(f)?;
        self.messages.iter().try_for_each(|message| write!(f, "\n{message}"))
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let flags = Vec::from_iter((!self.flags.is_empty()).then(|| self.flags.join(", ")));
        let comments =
            [("#", &self.comments), ("#.", &self.notes), ("#:", &self.references), ("#,", &flags)];
        for (sign, lines) in comments {
            for line in lines {
                writeln!(f, "{}", format!("{sign} {line}").replace(['\n', '\r'], " ").trim_end())?;
            }
        }
        let (lead, previous) = if self.is_obsolete { ("#~ ", "#~| ") } else { ("", "#| ") };
        self.previous.iter().try_for_each(|it| write_string(f, previous, "msgid", it))?;
        self.context.iter().try_for_each(|it| write_string(f, lead, "msgctxt", it))?;
        write_string(f, lead, "msgid", &self.source)?;
        let Some(plural) = &self.plural_source else {
            return write_string(f, lead, "msgstr", self.translation());
        };
        write_string(f, lead, "msgid_plural", plural)?;
        let mut forms = self.translations.iter().enumerate();
        forms.try_for_each(|(index, it)| write_string(f, lead, &format!("msgstr[{index}]"), it))
    }
}

/// A text is broken only where it has a line break, so that an edit changes one line of the file.
fn write_string(f: &mut Formatter<'_>, lead: &str, keyword: &str, text: &str) -> fmt::Result {
    let quoted = |line: &str| {
        let escaped = line.chars().map(|c| match ESCAPES.iter().find(|it| it.1 == c) {
            Some((letter, _)) => format!("\\{letter}"),
            None => c.into(),
        });
        format!("\"{}\"", escaped.collect::<String>())
    };
    if !text.contains('\n') {
        return writeln!(f, "{lead}{keyword} {}", quoted(text));
    }
    writeln!(f, "{lead}{keyword} \"\"")?;
    text.split_inclusive('\n').try_for_each(|line| writeln!(f, "{lead}{}", quoted(line)))
}
