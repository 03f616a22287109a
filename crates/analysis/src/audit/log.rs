//! Reads a game's event log.

use petriplot_syntax::plot::{Length, Name};
use petriplot_syntax::source::{FileId, Problem, Sources, Span};
use serde_json::Value;

use super::times::Timestamp;

/// How a game's log is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    /// An event on each line, after its time if it has one.
    Text,
    /// With a header, and commas, semicolons or tabs.
    Csv,
    /// An object or a string on each line.
    Jsonl,
}

/// What the columns or the keys are called.
pub struct Fields<'a> {
    pub event: &'a str,
    pub time: &'a str,
    /// Tells one play from another.
    pub play: Option<&'a str>,
}

impl Fields<'_> {
    /// What else the time is called, unless the user has named its field.
    fn other_time(&self) -> &str {
        if self.time == "time" { "timestamp" } else { self.time }
    }
}

#[derive(Debug, Default)]
pub struct Entry {
    pub event: String,
    pub time: Option<String>,
    pub play: Option<String>,
    pub span: Span,
}

impl Entry {
    /// A line of text: an event, or a time and an event, as in `16:00 buy`, `[16:00] buy` and
    /// `16:00 - buy`.
    pub fn of_line(line: &str, is_event: impl Fn(&str) -> bool) -> Self {
        let line = Name::normal(line.trim());
        let is_mark = |c: char| c.is_whitespace() || ",;|:->–—".contains(c);
        let event = |rest: &str| match rest.trim() {
            rest if is_event(rest) => rest.to_owned(),
            rest => rest.trim_start_matches(is_mark).to_owned(),
        };
        let is_time = |text: &str| Length::parse(text).is_ok() || Timestamp::parse(text).is_some();
        let cuts = line.match_indices(|c: char| c.is_whitespace() || ",;|".contains(c)).take(8);
        let cuts = cuts.map(|(at, _)| (line[..at].trim_end_matches(is_mark), &line[at..]));
        let timed = || cuts.clone().filter(|(time, _)| is_time(time));
        let within = |(open, close)| line.strip_prefix(open)?.split_once(close);
        // A time that cannot be read must be refused as that, and not be skipped as no event.
        let is_numeric = |time: &str| {
            time.starts_with(char::is_numeric)
                && !(time.contains(' ') && time.contains(char::is_alphabetic))
        };
        let cut = ([('[', ']'), ('(', ')')].into_iter().find_map(within))
            .filter(|(time, _)| time.contains(char::is_numeric) || is_time(time))
            .or_else(|| timed().find(|(_, rest)| is_event(&event(rest))))
            .or_else(|| {
                cuts.clone().find(|(time, rest)| is_numeric(time) && is_event(&event(rest)))
            })
            .or_else(|| timed().last());
        match cut.filter(|_| !is_event(&line)) {
            Some((time, rest)) => {
                Self { event: event(rest), time: Some(time.trim().into()), ..Self::default() }
            }
            None => Self { event: line.clone(), ..Self::default() },
        }
    }
}

/// An export may have so many lines of titles above its header.
const MAX_TITLE_LINES: usize = 20;
/// Each takes some 200 bytes, however short its line.
const MAX_LINES: usize = 2_000_000;

/// With no `format`, the first lines tell which it is.
pub fn read(
    sources: &Sources,
    file: FileId,
    format: Option<LogFormat>,
    fields: &Fields,
    is_event: impl Fn(&str) -> bool,
) -> Result<Vec<Entry>, Problem> {
    let text = &sources.file(file).text;
    let span = |line: &str| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        Span::new(file, start..start + line.len())
    };
    let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let Some(first) = lines.clone().next() else { return Ok(Vec::new()) };
    if let Some(line) = lines.clone().nth(MAX_LINES) {
        return Err(Problem::limit(span(line), format!("the log has more than {MAX_LINES} lines"))
            .hint("split it between two plays"));
    }
    let is_header = |line: &&str| {
        let mut columns = line.split([',', ';', '\t']).map(|it| it.trim().trim_matches('"'));
        !line.starts_with(['{', '#']) && columns.any(|it| it.eq_ignore_ascii_case(fields.event))
    };
    let header = lines.clone().take(MAX_TITLE_LINES + 1).find(is_header);
    match format
        .unwrap_or_else(|| guess(first, &sources.file(file).name, header.is_some(), &is_event))
    {
        LogFormat::Text if fields.play.is_some() => {
            Err(Problem::error(span(first), "a log of plain text has no field for --by"))
        }
        LogFormat::Text => {
            let lines = lines.filter(|line| !line.starts_with('#') || is_event(line));
            Ok(lines
                .map(|line| Entry { span: span(line), ..Entry::of_line(line, &is_event) })
                .collect())
        }
        LogFormat::Jsonl if first.starts_with('[') => {
            Err(Problem::error(span(first), "this log is one JSON array")
                .hint("write an entry on each line, as `jq -c '.[]'` does"))
        }
        LogFormat::Jsonl => lines.map(|line| json(line, span(line), fields)).collect(),
        LogFormat::Csv => {
            let header = header.unwrap_or(first);
            let above = text[..span(header).range().start].rfind(['\r', '\n']);
            csv(text, above.map_or(0, |end| end + 1), file, header, fields)
        }
    }
}

fn guess(
    first: &str,
    file_name: &str,
    has_header: bool,
    is_event: impl Fn(&str) -> bool,
) -> LogFormat {
    let is_array = first
        .strip_prefix('[')
        .is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', '"']));
    let is_table = [".csv", ".tsv"].iter().any(|end| file_name.to_lowercase().ends_with(end));
    if is_event(first) {
        LogFormat::Text
    } else if is_array || first.starts_with('{') {
        LogFormat::Jsonl
    } else if is_table || has_header {
        LogFormat::Csv
    } else if first.starts_with('"') {
        LogFormat::Jsonl
    } else {
        LogFormat::Text
    }
}

fn json(line: &str, span: Span, fields: &Fields) -> Result<Entry, Problem> {
    let value: Value = serde_json::from_str(line).map_err(|cause| {
        let at = line.floor_char_boundary(cause.column().saturating_sub(1));
        let cause = cause.to_string();
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Problem::error(span.part(at..line.len()), format!("this line is not JSON: {cause}"))
    })?;
    let word = |value: &Value| {
        value.as_str().map_or_else(|| value.to_string(), |it| Name::normal(it.trim()))
    };
    let pairs = value.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let keys = pairs.clone().map(|(key, _)| key.as_str());
    let field = |name: &str| {
        let named = pairs.clone().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        named.min_by_key(|&(key, _)| key != name).map(|(_, value)| word(value))
    };
    let needed = |name, flag| field(name).ok_or_else(|| missing(span, name, flag, keys.clone()));
    let event =
        if value.is_string() { word(&value) } else { needed(fields.event, "--event-field")? };
    let play = fields.play.map(|name| needed(name, "--by")).transpose()?;
    let time = field(fields.time).or_else(|| field(fields.other_time()));
    Ok(Entry { event, time: time.filter(|time| !time.is_empty()), play, span })
}

/// Reads the table that starts at the byte `top`.
fn csv(
    text: &str,
    top: usize,
    file: FileId,
    header: &str,
    fields: &Fields,
) -> Result<Vec<Entry>, Problem> {
    let count = |delimiter: &u8| header.matches(char::from(*delimiter)).count();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).trim(csv::Trim::All).has_headers(false).flexible(true);
    let (mut reader, mut record) =
        (builder.from_reader(&text.as_bytes()[top..]), csv::StringRecord::new());
    let mut next = |record: &mut csv::StringRecord| {
        let start = top + reader.position().byte() as usize;
        let is_read = reader.read_record(record);
        let row = &text[start..top + reader.position().byte() as usize];
        let start = start + row.len() - row.trim_start().len();
        let span = Span::new(file, start..start + row.trim().len());
        let is_read =
            is_read.map_err(|cause| Problem::error(span, format!("broken CSV: {cause}")))?;
        if has_runaway_quote(row.trim(), delimiter.into()) {
            return Err(Problem::error(span, "a quote in this row is not closed")
                .hint(r#"close it, and write a quote inside a field as """#));
        }
        Ok(is_read.then_some(span))
    };
    let mut names = csv::StringRecord::new();
    let Some(span) = next(&mut names)? else { return Ok(Vec::new()) };
    let column = |name: &str| {
        let mut named = (0..names.len()).filter(|&at| names[at].eq_ignore_ascii_case(name));
        match (named.next(), named.next()) {
            (_, Some(_)) => Err(Problem::error(span, format!("two columns are called `{name}`"))),
            (only, None) => Ok(only),
        }
    };
    let needed = |name, flag| column(name)?.ok_or_else(|| missing(span, name, flag, names.iter()));
    let event = needed(fields.event, "--event-field")?;
    let time = column(fields.time)?.or(column(fields.other_time())?);
    let play = fields.play.map(|name| needed(name, "--by")).transpose()?;
    let mut entries = Vec::new();
    while let Some(span) = next(&mut record)? {
        if record.iter().all(str::is_empty) {
            continue;
        } else if record.len() != names.len() {
            let message =
                format!("this row has {} fields, and the header {}", record.len(), names.len());
            return Err(Problem::error(span, message).hint("put quotes around a name with a comma"));
        }
        let field = |column: usize| Name::normal(&record[column]);
        let time = time.map(field).filter(|time| !time.is_empty());
        entries.push(Entry { event: field(event), time, play: play.map(field), span });
    }
    Ok(entries)
}

/// Whether a stray quote has made one row of several. The CSV reader lets that pass.
fn has_runaway_quote(row: &str, delimiter: char) -> bool {
    let mut after_closing = row.split('"').step_by(2).skip(1).map(|it| it.trim_start_matches(' '));
    row.contains(['\r', '\n'])
        && (row.matches('"').count() % 2 == 1
            || after_closing.any(|it| !it.is_empty() && !it.starts_with(delimiter)))
}

fn missing<'a>(
    span: Span,
    name: &str,
    flag: &str,
    known: impl Iterator<Item = &'a str>,
) -> Problem {
    let known: Vec<&str> = known.filter(|name| !name.is_empty()).take(16).collect();
    let problem = Problem::error(span, format!("there is no field `{name}` here"));
    match petriplot_syntax::source::list(known, "or") {
        known if known.is_empty() => problem,
        known => problem.hint(format!("{flag} can name {known}")),
    }
}
