//! Tells a file's format from its content, and reads it into a manuscript.

#[cfg(feature = "import")]
use petriplot_import::{read_text, read_xml};
use petriplot_syntax::compose;
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::{FileId, Files, MapOptions, Problem, Problems, Sources, Span, xml};

#[cfg(not(feature = "import"))]
type Read = Result<Manuscript, Problem>;

/// The error is a problem after which nothing more can be read. Others go to `problems`, and
/// there is no manuscript if they leave none worth compiling.
pub fn read(
    files: &dyn Files,
    sources: &mut Sources,
    file: FileId,
    problems: &mut Problems,
) -> Result<Option<Manuscript>, Problem> {
    let is_other = sources.form(file) != Form::Text;
    let imported = match is_other.then(|| read_text(sources, file, problems)).flatten() {
        Some(game) => refuse_map_options(sources, Span::new(file, 0..0)).and(game),
        None => {
            let Some(root) = form::read(sources, file, problems) else { return Ok(None) };
            if root.name != "URNspec" {
                refuse_map_options(sources, root.name_span)?;
            }
            if root.name == "plot" {
                return compose::read(root, files, sources, problems).map(Some);
            }
            read_xml(&root, sources, problems).unwrap_or_else(|| Err(no_plot(&root)))
        }
    }?;
    for (name, _) in &sources.settings {
        let problem = Problem::error(imported.span, format!("no parameter `{name}`"));
        problems.add(problem.hint("only a plot has parameters; `petriplot import` writes one"));
    }
    Ok(Some(imported))
}

fn no_plot(root: &xml::Element) -> Problem {
    let message = format!("a file that starts with <{}> is no plot", root.name);
    let problem = Problem::error(root.name_span, message);
    match cfg!(feature = "import") {
        true => problem.suggest(&root.name, ["plot", "pnml"]),
        false => problem.hint("`petriplot import` writes a file from another tool as one"),
    }
}

fn refuse_map_options(sources: &Sources, span: Span) -> Result<(), Problem> {
    if sources.map == MapOptions::default() {
        return Ok(());
    }
    Err(Problem::error(span, "this is no Use Case Map")
        .hint("--scripts, --scenario and --markers are for a `.jucm` file"))
}

#[cfg(not(feature = "import"))]
fn read_text(_: &Sources, _: FileId, _: &mut Problems) -> Option<Read> {
    None
}

#[cfg(not(feature = "import"))]
fn read_xml(_: &xml::Element, _: &Sources, _: &mut Problems) -> Option<Read> {
    None
}
