//! Reads the files of other tools as plots: PNML nets, PNFG games and Use Case Maps. Each becomes
//! a manuscript, so none has an engine of its own.
//!
//! Its items change freely between releases. The `petriplot` crate has those that are kept.

mod pnfg;
mod pnml;
mod ucm;

use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{FileId, Problem, Problems, Sources};

/// The error is a problem after which nothing more can be read. Others go to `problems`.
type Imported = Result<Manuscript, Problem>;

/// Reads a file that is not XML. None if it is of no format known here.
pub fn read_text(sources: &Sources, file: FileId, problems: &mut Problems) -> Option<Imported> {
    pnfg::recognises(sources, file).then(|| pnfg::read(sources, file, problems))
}

/// Reads an XML file, by its root element. None if it is of no format known here.
pub fn read_xml(root: &Element, sources: &Sources, problems: &mut Problems) -> Option<Imported> {
    match root.name.as_str() {
        "pnml" => Some(pnml::read(root, problems)),
        "URNspec" => Some(ucm::read(root, sources, problems)),
        _ => None,
    }
}
