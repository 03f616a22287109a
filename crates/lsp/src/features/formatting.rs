//! Lays a file out as `petriplot fmt` does.

use lsp_types::TextEdit;
use petriplot_syntax::form::lay_out;

use crate::document::Document;

/// Nothing, while the file has an error of syntax. That is underlined already.
pub fn format(document: &Document) -> Option<Vec<TextEdit>> {
    let (sources, file) = document.sources()?;
    let (old, new) = (document.text(), lay_out(&sources, file).ok()?);
    // Only the lines from the first change to the last are replaced, so a cursor outside them stays.
    let lines = |text| str::split_inclusive(text, '\n');
    let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let start: usize = lines(old).zip(lines(&new)).map_while(same).sum();
    let end: usize =
        lines(&old[start..]).rev().zip(lines(&new[start..]).rev()).map_while(same).sum();
    let edit = (start..old.len() - end, new[start..new.len() - end].to_owned());
    Some(Vec::from_iter((old != new).then(|| document.edit(&edit))))
}
