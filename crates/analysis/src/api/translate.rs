//! `translate` and `voice`: the files of translators and of actors, kept in step with a plot.

use std::path::PathBuf;

use petriplot_engine::translation::catalog;
use petriplot_engine::translation::po::{Message, PoFile};
use petriplot_engine::{Plot, Translation};
use petriplot_syntax::source::{LoadError, Sources};

use super::Error;
use crate::translate::{Sheet, lines_without_id, merge_po, refuse_shared_ids, with_ids};

/// The PO file that [`translate`] is to write or to bring up to date.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TranslateOptions {
    /// What messages call it.
    pub file_name: String,
    /// What it holds now. Empty for a new file.
    pub contents: Vec<u8>,
    /// A code such as `pl` or `pt_BR`, for a file that names no language yet. With none, that file
    /// is a template.
    pub language: Option<String>,
}

/// The recording sheet that [`voice`] is to write or to bring up to date.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VoiceOptions {
    /// What messages call it.
    pub file_name: String,
    /// What it holds now. Empty for a new file.
    pub contents: Vec<u8>,
    /// The language to record in, if that is not the plot's own.
    pub translation: Option<Translation>,
    /// What stands between the cells. By default that is what the file has, or else a comma.
    pub separator: Option<u8>,
}

/// A PO file or a recording sheet that is up to date, and what is left to do in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextFile {
    /// What is to be written.
    pub contents: Vec<u8>,
    /// How many texts of the plot it has.
    pub texts: usize,
    /// The ids of those that are not translated, or are marked as new.
    pub new: Vec<String>,
    /// Those that have changed since they were translated or listed.
    pub stale: Vec<String>,
    /// Those that the plot no longer has. They are kept at the end of the file.
    pub removed: Vec<String>,
    /// How many lines would get another id if they were edited; see [`write_line_ids`].
    pub lines_without_id: usize,
}

/// Gives a PO file an entry for each of the plot's lines, choices and labels.
///
/// The translation of a text that has changed is marked as stale, and that of one that has gone is
/// kept as obsolete. To learn whether the placeholders are sound, load the result as a
/// [`Translation`].
///
/// # Errors
///
/// If the file is no PO file, or two lines have the same id.
pub fn translate(plot: &Plot, options: &TranslateOptions) -> Result<TextFile, Error> {
    refuse_shared_ids(plot)?;
    let old = PoFile::read(&decoded(&options.file_name, &options.contents)?)?;
    let language = old.language().or(options.language.as_deref()).unwrap_or_default().to_owned();
    let file = merge_po(plot, old, &language);
    let ids = |is_it: fn(&Message) -> bool| {
        file.messages.iter().filter(|it| is_it(it)).map(|it| it.id().to_owned()).collect()
    };
    Ok(TextFile {
        texts: file.messages.iter().filter(|it| !it.is_obsolete).count(),
        new: ids(|it| !it.is_obsolete && !it.is_translated()),
        stale: ids(|it| !it.is_obsolete && it.is_translated() && it.is_stale()),
        removed: ids(|it| it.is_obsolete),
        lines_without_id: lines_without_id(plot),
        contents: file.to_string().into(),
    })
}

/// Gives a CSV file a row for each of the plot's lines, and marks those that have changed. Columns
/// and rows that people have added are kept.
///
/// # Errors
///
/// If the file is no such sheet, or is a translation's and none is given or the reverse, or if two lines have the same id.
pub fn voice(plot: &Plot, options: &VoiceOptions) -> Result<TextFile, Error> {
    refuse_shared_ids(plot)?;
    let mut sheet = Sheet::read(&decoded(&options.file_name, &options.contents)?)?;
    // Every line would seem to have changed.
    if let Some(is_translated) =
        sheet.is_translated().filter(|&it| it != options.translation.is_some())
    {
        let name = &options.file_name;
        return Err(Error::Options(match is_translated {
            true => format!("{name} lists a translation; name its PO file with --language"),
            false => format!("{name} lists the plot's own words; give each language its own sheet"),
        }));
    }
    sheet.separator = options.separator.unwrap_or(sheet.separator);
    sheet.merge(plot, options.translation.as_ref());
    let [new, stale, removed] = sheet.pending();
    let texts = catalog(plot).iter().filter(|it| it.line.is_some()).count();
    let (contents, lines_without_id) = (sheet.written(), lines_without_id(plot));
    Ok(TextFile { contents, texts, new, stale, removed, lines_without_id })
}

/// Gives each line that has no id of its own a tag with one, which it then keeps through any edit.
/// Returns the path and the new text of each file that changes.
///
/// # Errors
///
/// For a final plot that `convert` writes, and if two lines have the same id.
pub fn write_line_ids(plot: &Plot) -> Result<Vec<(PathBuf, String)>, Error> {
    if let Some(draft) = &plot.written.draft {
        let message =
            format!("this plot is made from {draft}; write the ids there, and convert again");
        return Err(Error::Options(message));
    }
    refuse_shared_ids(plot)?;
    let named = |(file, text)| (plot.net.sources.path(file).to_owned(), text);
    Ok(with_ids(plot)?.into_iter().map(named).collect())
}

fn decoded(file_name: &str, contents: &[u8]) -> Result<Sources, LoadError> {
    let mut sources = Sources::default();
    sources.add(file_name, contents).map(|_| sources)
}
