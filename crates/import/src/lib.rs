//! Tells a file's format from its content, and reads it into a manuscript.

mod pnfg;
mod pnml;
mod ucm;

use petriplot_syntax::compose;
use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::{FileId, MapOptions, Problem, Problems, Sources, Span, xml};

/// The error is a problem after which nothing more can be read; others go to `problems`.
pub fn read(
    sources: &mut Sources,
    file: FileId,
    problems: &mut Problems,
) -> Result<Manuscript, Problem> {
    let imported = if pnfg::recognises(sources, file) {
        refuse_map_options(sources, Span::new(file, 0..0))?;
        pnfg::read(sources, file, problems)
    } else {
        let root = xml::parse(sources, file)?;
        if root.name != "URNspec" {
            refuse_map_options(sources, root.name_span)?;
        }
        match root.name.as_str() {
            "plot" => return compose::read(root, sources, problems),
            "pnml" => pnml::read(&root, problems),
            "URNspec" => ucm::read(&root, sources, problems),
            other => Err(Problem::error(
                root.name_span,
                format!("a file that starts with <{other}> is no plot"),
            )
            .suggest(other, ["plot", "pnml"])),
        }
    }?;
    for (name, _) in &sources.settings {
        let problem = Problem::error(imported.span, format!("no parameter `{name}`"));
        problems.add(problem.hint("only a plot has parameters; `petriplot import` writes one"));
    }
    Ok(imported)
}

fn refuse_map_options(sources: &Sources, span: Span) -> Result<(), Problem> {
    if sources.map == MapOptions::default() {
        return Ok(());
    }
    Err(Problem::error(span, "this is no Use Case Map")
        .hint("--scripts, --scenario and --markers are for a `.jucm` file"))
}
