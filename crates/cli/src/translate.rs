//! `petriplot translate`, and what it shares with `voice`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::Args;
use petriplot_analysis::api::{TextFile, TranslateOptions, translate, write_line_ids};
use petriplot_engine::translation::Plurals;
use petriplot_engine::{Plot, Translation};
use petriplot_render::report::text::counted;
use petriplot_syntax::source::{encode_like, printable};

use super::arguments::PlotFile;
use super::destination::{Permit, is_standard};
use super::exit::{Exit, Failure, Status, conclude};
use super::output::{caution, print};
use super::saving::{Draft, save};

/// Write a plot's text as gettext PO files for translators, or bring those up to date
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot translate story.plot de.po pl.po --write-ids
  petriplot translate story.plot *.po --check

A translation of a changed line is marked as fuzzy, and one of a removed line is kept as obsolete.")]
pub struct Translate {
    #[command(flatten)]
    source: TextSource,
    /// Each is made if it is not there. A new file's name gives its language, as in de.po or story.pt_BR.po; a .pot is a template
    #[arg(value_name = "PO", required_unless_present = "write_ids")]
    files: Vec<PathBuf>,
    /// The language of a new file whose name does not give it, such as de or pt_BR
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
}

/// The plot whose text is wanted, and whether any file may change.
#[derive(Args)]
pub struct TextSource {
    #[command(flatten)]
    plot: PlotFile,
    /// First add a tag such as #line:sell.3fa2c1 to each line of the plot, so that its id survives edits
    #[arg(long)]
    write_ids: bool,
    /// Change nothing, but list what is new or stale, and exit with 1 if anything is
    #[arg(long, conflicts_with = "write_ids")]
    check: bool,
}

/// A file as it was read, which is None for a new one, and as it is to be.
pub struct Update<'a> {
    pub path: &'a Path,
    pub old: Option<Vec<u8>>,
    pub new: TextFile,
}

impl Translate {
    pub fn run(self) -> Exit {
        let plot = self.source.load()?;
        let updates = self.files.iter().map(|path| self.update(&plot, path));
        let updates: Vec<Update> = updates.collect::<Result<_, _>>()?;
        let status = self.source.carry_out(&plot, &updates, "text")?;
        // A broken placeholder must not keep a file from being merged, so it is looked for last.
        let faults = updates.iter().filter(|it| !is_template(it.path)).filter_map(|it| {
            let written = if self.source.check { it.old.as_ref()? } else { &it.new.contents };
            Translation::parse(&plot, &it.path.to_string_lossy(), written).err()
        });
        let mut faults = Vec::from_iter(faults);
        let Some(last) = faults.pop() else { return Ok(status) };
        faults.into_iter().for_each(|fault| _ = conclude(Err(fault.into())));
        Err(last.into())
    }

    fn update<'a>(&self, plot: &Plot, path: &'a Path) -> Result<Update<'a>, Failure> {
        if !is_template(path) && !has_extension(path, "po") {
            return Err(Failure::Usage(format!("{} does not end in .po or .pot", path.display())));
        }
        let (old, mut options) = (read_if_there(path)?, TranslateOptions::default());
        options.file_name = path.display().to_string();
        options.contents = old.clone().unwrap_or_default();
        let language = self.language.clone().or_else(|| language_in(path));
        options.language = language.filter(|_| !is_template(path));
        if old.is_none() && options.language.is_none() && !is_template(path) {
            let message =
                format!("{} names no language; add --language, such as de", path.display());
            return Err(Failure::Usage(message));
        }
        let mut new = translate(plot, &options)?;
        // Git shows every line as changed if their ends do.
        if options.contents.windows(2).any(|it| it == b"\r\n") {
            new.contents = String::from_utf8_lossy(&new.contents).replace('\n', "\r\n").into();
        }
        Ok(Update { path, old, new })
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn is_template(path: &Path) -> bool {
    has_extension(path, "pot")
}

fn language_in(path: &Path) -> Option<String> {
    let code = path.file_stem()?.to_str()?.rsplit('.').next()?;
    (!Plurals::of(code).forms().is_empty()).then(|| code.into())
}

pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    match std::fs::read(path) {
        _ if is_standard(path) => Err(Failure::Usage("name a file, since it is read too".into())),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Failure::Usage(format!("cannot read {}: {cause}", path.display()))),
        Ok(bytes) => Ok(Some(bytes)),
    }
}

impl TextSource {
    /// With its ids written, if that is asked for.
    pub fn load(&self) -> Result<Plot, Failure> {
        let plot = self.plot.load()?;
        let edited = if self.write_ids { write_line_ids(&plot)? } else { Vec::new() };
        if edited.is_empty() {
            return Ok(plot);
        }
        let drafts = edited.iter().map(|(path, text)| {
            let old = read_if_there(path)?.unwrap_or_default();
            let new = encode_like(&old, text);
            Ok(Draft::of(Permit::default().extension(path, old)?, new))
        });
        save(drafts.collect::<Result<_, Failure>>()?)?;
        let names = edited
            .iter()
            .map(|it| format!("wrote ids into {}\n", printable(&it.0.to_string_lossy())));
        print(&names.collect::<String>())?;
        self.plot.load()
    }

    /// Writes the files that change, unless this is a check, and tells how each stands.
    pub fn carry_out(&self, plot: &Plot, updates: &[Update], unit: &str) -> Exit {
        let permit = Permit::new(&plot.net, false);
        let changed =
            updates.iter().filter(|it| !self.check && it.old.as_ref() != Some(&it.new.contents));
        let drafts = changed.map(|Update { path, old, new }| {
            let output =
                old.clone().map_or_else(|| permit.original(path), |it| permit.extension(path, it));
            Ok(Draft::of(output?, &new.contents[..]))
        });
        save(drafts.collect::<Result<_, Failure>>()?)?;
        for Update { path, new: TextFile { texts, new, stale, removed, .. }, .. } in updates {
            let lists = [("new", new), ("stale", stale), ("removed", removed)];
            let counts = lists.iter().filter(|it| !it.1.is_empty());
            let counts: String =
                counts.map(|(word, ids)| format!(", {} {word}", ids.len())).collect();
            let name = printable(&path.to_string_lossy()).into_owned();
            let mut report = format!("{name}: {}{counts}\n", counted(*texts, unit));
            for (word, ids) in lists[..2].iter().filter(|_| self.check) {
                report.extend(ids.iter().map(|id| format!("  {word:5}  {}\n", printable(id))));
            }
            print(&report)?;
        }
        if let Some(bare) = updates.first().map(|it| it.new.lines_without_id).filter(|&it| it > 0) {
            let place =
                plot.written.draft.as_ref().map(|it| format!(" on {it}")).unwrap_or_default();
            let lines = counted(bare, "line");
            caution(&format!(
                "an edit would change the id of {lines}; --write-ids{place} prevents that"
            ));
        }
        let is_pending = updates.iter().any(|it| it.new.new.len() + it.new.stale.len() > 0);
        Ok(Status::judged(self.check && is_pending, true))
    }
}
