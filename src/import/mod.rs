//! Tells a file's format from its content, and reads it into a manuscript.

mod pnml;

use crate::plot::{self, Manuscript};
use crate::source::{FileId, Problem, Problems, Sources, xml};

/// The error is a problem after which nothing more can be read; others go to `problems`.
pub fn read(
    sources: &Sources,
    file: FileId,
    problems: &mut Problems,
) -> Result<Manuscript, Problem> {
    let root = xml::parse(sources, file)?;
    match root.name.as_str() {
        "plot" => plot::read(root, problems),
        "pnml" => pnml::read(&root, problems),
        other => Err(Problem::error(
            root.name_span,
            format!("a file that starts with <{other}> is no plot"),
        )
        .suggest(other, ["plot", "pnml"])),
    }
}
