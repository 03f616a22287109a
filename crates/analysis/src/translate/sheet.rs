//! The recording sheet: a CSV file with a row for each line, which people edit in a spreadsheet.
//!
//! Some columns are the plot's, and are written anew. All other cells are people's own, and stay.

use std::collections::HashMap;

use csv::{QuoteStyle, ReaderBuilder, Terminator, WriterBuilder};
use petriplot_engine::translation::{Entry, catalog};
use petriplot_engine::{Plot, Translation};
use petriplot_syntax::plot::Name;
use petriplot_syntax::source::{FileId, LoadError, Problem, Sources, Span};

use super::matching::{Keyed, matches};

const ID: &str = "id";
const SPEAKER: &str = "speaker";
const TEXT: &str = "text";
const ORIGINAL: &str = "original";
const SOURCE: &str = "source";
const STATUS: &str = "status";
const OLD_TEXT: &str = "old text";
const OLD_ID: &str = "old id";

const NEW: &str = "new";
const STALE: &str = "stale";
const RENAMED: &str = "renamed";
const REMOVED: &str = "removed";
/// Between that and the status that a row had, which it gets back if its line returns.
const WAS: &str = ", was ";

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// Read after the file's last row, to tell that no quote is still open there.
const LAST_ROW: &str = "end of the sheet";

type Row = Vec<String>;

pub struct Sheet {
    /// What stands above the header, as it is in the file.
    title: String,
    header: Row,
    rows: Vec<Row>,
    pub separator: u8,
}

impl Default for Sheet {
    fn default() -> Self {
        Self { title: String::new(), header: Row::new(), rows: Vec::new(), separator: b',' }
    }
}

impl Sheet {
    /// Reads the first of the files. Its header is the first row that names `id` and `text`.
    pub fn read(sources: &Sources) -> Result<Self, LoadError> {
        let text = &sources.file(FileId::default()).text;
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let found = SEPARATORS.into_iter().find_map(|separator| Self::parse(text, separator));
        let headless = || {
            Problem::error(Span::default(), "this is no recording sheet")
                .hint("it has no row that names the columns `id` and `text`")
        };
        found.unwrap_or_else(|| Err(headless())).map_err(|problem| sources.refuse(problem))
    }

    /// None if no header is found with this separator.
    fn parse(text: &str, separator: u8) -> Option<Result<Self, Problem>> {
        let closed = format!("{text}\n{LAST_ROW}");
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);
        let records =
            reader.from_reader(closed.as_bytes()).into_records().flatten().map(|record| {
                // A record is held to start where the one before it has ended.
                let from = record.position().map_or(0, |it| it.byte() as usize).min(text.len());
                let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
                (
                    Span::new(FileId::default(), start..start),
                    Row::from_iter(record.iter().map(String::from)),
                )
            });
        let is_header = |row: &Row| [ID, TEXT].iter().all(|name| column(row, name).is_some());
        let mut records = Vec::from_iter(records.skip_while(|it| !is_header(&it.1)));
        let (last_place, last) = records.pop()?;
        if last != [LAST_ROW] {
            let problem = Problem::error(last_place, "a quote in this row is never closed");
            return Some(Err(problem.hint("the file may be cut short")));
        }
        let mut records = records.into_iter();
        let (place, header) = records.next()?;
        let rows = records.map(|it| it.1).filter(|row| row.iter().any(|it| !it.trim().is_empty()));
        let title = text[..place.range().start].into();
        Some(Ok(Self { title, header, rows: rows.collect(), separator }))
    }

    /// Gives it a row for each line, in the plot's order. Rows of lines that have gone come last.
    pub fn merge(&mut self, plot: &Plot, translation: Option<&Translation>) {
        let lines = Vec::from_iter(catalog(plot).into_iter().filter(|it| it.line.is_some()));
        let cells = Vec::from_iter(lines.iter().map(|it| cells(plot, it, translation)));
        let own = if self.header.is_empty() { &["notes"][..] } else { &[] };
        let plots = cells.first().into_iter().flatten().map(|it| it.0);
        for name in [ID, SPEAKER, TEXT]
            .into_iter()
            .chain(plots)
            .chain([STATUS, OLD_TEXT, OLD_ID])
            .chain(own.iter().copied())
        {
            self.add_column(name);
        }
        let (old, mut groups, loose) = self.take_rows();
        let new = lines.iter().zip(&cells).map(|(line, it)| (plain(&line.id), plain(&it[2].1)));
        for (cells, found) in cells.iter().zip(matches(&old, &Vec::from_iter(new))) {
            let rows =
                found.map_or_else(|| vec![Row::new()], |it| std::mem::take(&mut groups[it.old]));
            for mut row in rows {
                let status = self.status_before_removal(&row);
                self.set(&mut row, STATUS, status);
                self.note_change(&mut row, cells);
                cells.iter().for_each(|(name, text)| self.set(&mut row, name, as_text(text)));
                self.rows.push(row);
            }
        }
        for mut row in groups.into_iter().flatten() {
            let had = self.status_before_removal(&row);
            let status =
                if had.is_empty() { REMOVED.into() } else { format!("{REMOVED}{WAS}{had}") };
            self.set(&mut row, STATUS, status);
            self.rows.push(row);
        }
        self.rows.extend(loose);
    }

    /// Cells that stand beyond the header are somebody's too, so a new column goes after them.
    fn add_column(&mut self, name: &str) {
        if column(&self.header, name).is_none() {
            let used = |row: &Row| row.iter().rposition(|it| !it.is_empty()).map_or(0, |it| it + 1);
            let width = self.rows.iter().chain([&self.header]).map(used).max().unwrap_or(0);
            self.header.resize(width, String::new());
            self.header.push(name.into());
        }
    }

    /// The ids with their texts, the rows of each (a line may have one for each take), and the
    /// rows that are no line's.
    fn take_rows(&mut self) -> (Vec<Keyed>, Vec<Vec<Row>>, Vec<Row>) {
        let (mut keys, mut groups, mut loose) = (Vec::new(), Vec::<Vec<Row>>::new(), Vec::new());
        let mut places = HashMap::new();
        for row in std::mem::take(&mut self.rows) {
            let key = (plain(self.get(&row, ID)), plain(self.get(&row, TEXT)));
            let is_remark = key.1.is_empty() && self.get(&row, SOURCE).is_empty();
            if key.0.is_empty() || key.0 == ID || is_remark {
                loose.push(row);
                continue;
            }
            let place = *places.entry(key.0.clone()).or_insert(groups.len());
            if place == groups.len() {
                keys.push(key);
                groups.push(Vec::new());
            }
            groups[place].push(row);
        }
        (keys, groups, loose)
    }

    /// Sets the row's status by how it differs from its line's `cells`.
    fn note_change(&self, row: &mut Row, cells: &[(&str, String)]) {
        let [id, speaker, text] = [ID, SPEAKER, TEXT].map(|name| self.get(row, name).to_owned());
        let differs = |old: &str, at: usize| plain(old) != plain(&cells[at].1);
        let (status, is_renamed) = (self.status(row), !id.is_empty() && differs(&id, 0));
        // A sheet that had no column of speakers has lost none.
        let is_changed = differs(&text, 2) || (!speaker.is_empty() && differs(&speaker, 1));
        if is_renamed {
            self.set(row, OLD_ID, id.clone());
        }
        let status = match &*status {
            _ if id.is_empty() || text.is_empty() => NEW,
            STALE => STALE,
            _ if is_changed => {
                self.set(row, OLD_TEXT, text);
                STALE
            }
            NEW => NEW,
            _ if is_renamed => RENAMED,
            _ => return,
        };
        self.set(row, STATUS, status.into());
    }

    fn get<'a>(&self, row: &'a Row, name: &str) -> &'a str {
        column(&self.header, name).and_then(|it| row.get(it)).map_or("", String::as_str)
    }

    fn set(&self, row: &mut Row, name: &str, text: String) {
        row.resize(row.len().max(self.header.len()), String::new());
        column(&self.header, name).into_iter().for_each(|it| row[it].clone_from(&text));
    }

    fn status(&self, row: &Row) -> String {
        self.get(row, STATUS).trim().to_lowercase()
    }

    fn status_before_removal(&self, row: &Row) -> String {
        let status = self.get(row, STATUS);
        match status.strip_prefix(REMOVED) {
            Some("") => "",
            rest => rest.and_then(|it| it.strip_prefix(WAS)).unwrap_or(status),
        }
        .into()
    }

    /// Whether it lists a translation. None if it lists nothing yet.
    pub fn is_translated(&self) -> Option<bool> {
        (!self.rows.is_empty()).then(|| column(&self.header, ORIGINAL).is_some())
    }

    /// The ids of the rows that are new, of those that are stale, and of those that are removed.
    pub fn pending(&self) -> [Vec<String>; 3] {
        [NEW, STALE, REMOVED].map(|status| {
            let rows =
                self.rows.iter().filter(|row| self.status(row).split(WAS).next() == Some(status));
            rows.map(|row| plain(self.get(row, ID))).collect()
        })
    }

    /// Excel takes a file for UTF-8 only by its byte order mark.
    pub fn written(&self) -> Vec<u8> {
        let mut writer = WriterBuilder::new();
        writer.delimiter(self.separator).flexible(true).terminator(Terminator::CRLF);
        writer.quote_style(QuoteStyle::Always);
        // Excel goes by a first line such as `sep=;`, which must not name the old separator.
        let names_other = |line: &&str| {
            line.strip_prefix("sep=").is_some_and(|it| it.bytes().next() != Some(self.separator))
        };
        let title =
            String::from_iter(self.title.split_inclusive('\n').filter(|it| !names_other(it)));
        let mut writer = writer.from_writer(format!("\u{FEFF}{title}").into_bytes());
        for row in [&self.header].into_iter().chain(&self.rows) {
            writer.write_record(row).expect("memory takes every row");
        }
        writer.into_inner().expect("memory takes every row")
    }
}

fn column(header: &Row, name: &str) -> Option<usize> {
    header.iter().position(|it| it.trim().replace('_', " ").eq_ignore_ascii_case(name))
}

/// What the plot has to say in a line's row. The id, the speaker and the text come first.
fn cells(
    plot: &Plot,
    entry: &Entry,
    translation: Option<&Translation>,
) -> Vec<(&'static str, String)> {
    let text =
        translation.map_or(&*entry.source, |it| it.as_written(&entry.id).unwrap_or_default());
    let tags = Vec::from_iter(entry.line.iter().flat_map(|it| it.other_tags()));
    let speaker = entry.speaker.clone().unwrap_or_default();
    let mut cells = vec![(ID, entry.id.clone()), (SPEAKER, speaker), (TEXT, text.into())];
    cells.extend(translation.map(|_| (ORIGINAL, entry.source.clone())));
    cells.extend([
        ("tags", tags.join(" ")),
        ("context", entry.context.clone()),
        ("after", entry.cue.clone().unwrap_or_default()),
        (SOURCE, plot.place_within(entry.span)),
    ]);
    cells
}

/// A cell without what a trip through a spreadsheet may add or change.
fn plain(cell: &str) -> String {
    let straight = cell
        .replace(['‘', '’'], "'")
        .replace(['“', '”'], "\"")
        .replace(['–', '—'], "-")
        .replace('…', "...");
    let words = straight.trim().trim_start_matches('\'').split_whitespace();
    Name::normal(&Vec::from_iter(words).join(" "))
}

/// With an apostrophe before what a spreadsheet would take for a formula, a number, a date or a
/// truth value.
fn as_text(text: &str) -> String {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let lower = text.trim().to_lowercase();
    let is_in_numbers = |word: &str| {
        ["", "e", "t", "am", "pm"].contains(&word)
            || (word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word)))
    };
    let is_number = lower.contains(|c: char| c.is_ascii_digit())
        && lower.split(|c: char| !c.is_alphabetic()).all(is_in_numbers);
    let is_taken = is_number
        || lower.starts_with(['=', '+', '-', '@'])
        || ["true", "false"].contains(&&*lower);
    if is_taken { format!("'{text}") } else { text.into() }
}
