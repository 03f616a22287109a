//! A plot's text in another language. `docs/translating.md` describes the files.

mod catalog;
mod line;
mod plurals;
pub mod po;

pub use catalog::{Entry, catalog};
pub use plurals::Plurals;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use petriplot_syntax::plot::{Name, Step};
use petriplot_syntax::source::{LoadError, Problem, Problems, Sources};

use self::catalog::{DAY, label_id, speaker_id, word_id};
use self::line::TranslatedLine;
use self::po::{Message, PoFile};
use crate::net::{Id, Net, TextPart, Variable};
use crate::{Plot, PlotPart};

/// A plot's lines, choices and labels in another language, from a gettext PO file. A clone shares
/// it, so any number of stories on any threads can speak from one.
///
/// ```
/// use petriplot_engine::{PartKind, Plot, Story, Translation};
///
/// let plot = Plot::parse("ferry.plot", "plot ferry\nwill board \"Go aboard\"\n")?;
/// let po = r#"
/// msgid ""
/// msgstr "Language: de\n"
///
/// msgctxt "will/board"
/// msgid "Go aboard"
/// msgstr "An Bord gehen"
/// "#;
/// let mut story = Story::new(&plot, 7);
/// story.set_language(Some(&Translation::parse(&plot, "de.po", po)?))?;
/// assert_eq!(story.label(PartKind::Will, "board")?, "An Bord gehen");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Translation(Arc<Fitted>);

/// A file's messages, as far as they fit one plot.
struct Fitted {
    file: Arc<PoFile>,
    net: Arc<Net>,
    language: String,
    plurals: Plurals,
    /// By id.
    lines: HashMap<String, TranslatedLine>,
    labels: HashMap<String, String>,
    missing: Vec<String>,
}

impl Translation {
    /// Reads a PO file from the disk.
    #[cfg(feature = "disk")]
    pub fn load(plot: &Plot, path: impl AsRef<std::path::Path>) -> Result<Self, LoadError> {
        let mut sources = Sources::default();
        sources.read(&crate::Disk, path.as_ref())?;
        Self::read(plot, &sources)
    }

    /// Reads the contents of a PO file. Messages call it `file_name`.
    ///
    /// A broken placeholder or plural is an error. What is missing or stale is not: the story then
    /// falls back on the plot's own words.
    pub fn parse(
        plot: &Plot,
        file_name: &str,
        contents: impl AsRef<[u8]>,
    ) -> Result<Self, LoadError> {
        let mut sources = Sources::default();
        sources.add(file_name, contents.as_ref())?;
        Self::read(plot, &sources)
    }

    fn read(plot: &Plot, sources: &Sources) -> Result<Self, LoadError> {
        let (file, mut problems) = (PoFile::read(sources)?, Problems::default());
        if file.language().is_none() {
            let problem = Problem::error(file.header.span, "this file does not name its language");
            problems.add(problem.hint(r#"its first entry needs a line such as "Language: de\n""#));
        }
        let translation = Self::fit(plot, file.into(), &mut problems);
        sources.judge(problems).map(|_| translation)
    }

    fn fit(plot: &Plot, file: Arc<PoFile>, problems: &mut Problems) -> Self {
        let language = file.language().unwrap_or_default().to_owned();
        let (plurals, net) = (Plurals::of(&language), Arc::clone(&plot.net));
        let key = |id: &str, source: &str| (Name::normal(id), Name::normal(source));
        let done = file.messages.iter().filter(|it| it.is_done());
        let done: HashMap<_, &Message> = done.map(|it| (key(it.id(), &it.source), it)).collect();
        let (mut written, mut labels, mut missing) = (Vec::new(), HashMap::new(), Vec::new());
        for entry in catalog(plot) {
            let Some(&message) = done.get(&key(&entry.id, &entry.source)) else {
                missing.push(entry.id);
                continue;
            };
            match entry.line {
                Some(line) => written.push((line, message)),
                None if entry.id == DAY && problems.keep(check_day(message)).is_none() => {}
                None => _ = labels.insert(entry.id, message.translation().to_owned()),
            }
        }
        // Lines come second, since the words of the values that they show are among the labels.
        let says: HashMap<&str, _> = net.effects.entries().map(|it| (&*it.1.id, it.0)).collect();
        let translated = written.into_iter().filter_map(|(line, message)| {
            let say = *says.get(&*line.id)?;
            let compiled = TranslatedLine::new(&net, say, &line.text, message, &plurals, &labels);
            Some((line.id, problems.keep(compiled)?))
        });
        let lines = translated.collect();
        Self(Arc::new(Fitted { file, net, language, plurals, lines, labels, missing }))
    }

    /// As the file names it, such as `pl` or `pt_BR`.
    pub fn language(&self) -> &str {
        &self.0.language
    }

    /// The ids of the texts that fall back on the plot's own words, since they are not translated
    /// or are stale.
    pub fn missing(&self) -> &[String] {
        &self.0.missing
    }

    /// The translation of the line `id`, with its markup.
    #[doc(hidden)]
    pub fn as_written(&self, id: &str) -> Option<&str> {
        self.0.lines.get(id).map(|it| &*it.written)
    }

    pub(crate) fn is_of(&self, plot: &Plot) -> bool {
        Arc::ptr_eq(&self.0.net, &plot.net)
    }

    /// The same file for an edited plot. What no longer fits falls back.
    pub(crate) fn carried_to(&self, plot: &Plot) -> Self {
        Self::fit(plot, Arc::clone(&self.0.file), &mut Problems::default())
    }

    pub(crate) fn label(&self, plot: &Plot, part: &PlotPart) -> Option<&str> {
        self.0.labels.get(&label_id(plot, part)).map(String::as_str)
    }

    pub(crate) fn speaker(&self, plot: &Plot, name: &str) -> Option<&str> {
        self.0.labels.get(&speaker_id(plot, name)).map(String::as_str)
    }

    pub(crate) fn word(&self, variable: Option<&Variable>, word: &str) -> Option<&str> {
        self.0.labels.get(&word_id(variable, word)).map(String::as_str)
    }

    /// The text and the parts of the line `id`, which was `said` in `step` with these values.
    pub(crate) fn line(
        &self,
        id: &str,
        step: Step,
        said: &str,
        values: Vec<i64>,
        variable: impl Fn(Id<Variable>) -> i64,
    ) -> Option<(String, Vec<TextPart>)> {
        let Fitted { net, plurals, lines, labels, .. } = &*self.0;
        let line = lines.get(id)?;
        let source = &net.effects[line.say];
        let time = || source.time(net, step);
        // A line from a save may have been said by an earlier version of the plot.
        let is_current = values.len() == source.reads.len()
            && TextPart::joined(source.fill(&source.texts[0], &source.reads, &values, &time)).0
                == said;
        let local_time = || {
            let time = time();
            let parts = time.strip_prefix("day ").and_then(|it| it.split_once(' '));
            let local = labels.get(DAY).zip(parts);
            local
                .map(|(it, (day, time))| it.replace("{day}", day).replace("{time}", time))
                .unwrap_or(time)
        };
        is_current.then(|| {
            let values = line.all_values(values, plurals, variable);
            TextPart::joined(source.fill(&line.text, &line.reads, &values, &local_time))
        })
    }
}

fn check_day(message: &Message) -> Result<(), Problem> {
    match ["{day}", "{time}"].into_iter().find(|it| !message.translation().contains(it)) {
        Some(lost) => Err(Problem::error(message.span, format!("this leaves out `{lost}`"))),
        None => Ok(()),
    }
}

impl fmt::Debug for Translation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Translation").field(&self.language()).finish()
    }
}
