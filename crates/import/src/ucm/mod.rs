//! Imports Use Case Maps as jUCMNav saves them. They are traversed as in Shelley, Corriveau and
//! Shi's "Use Case Map Traversal against Sequence Breaking" (2014), which is "the paper" in this
//! module. `docs/maps.md` has the rules.
//!
//! A *marker* is the paper's token. The file is read into a `Model`, whose stubs are inlined to
//! give `Paths`: the *spots* where a marker can stand, and the moves between them. `Ways` works out
//! from where each event can be reached with no other event in between. Then spots become
//! containers, and moves become rules.

mod counters;
mod document;
mod language;
mod model;
mod openness;
mod paths;
mod rules;
mod scenario;
mod scripts;
mod spots;
#[cfg(test)]
mod tests;
mod variables;
mod ways;

use petriplot_syntax::plot::{Expression, Manuscript, Name};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Problems, Sources};

use self::document::Document;
use self::model::Model;
use self::paths::Paths;
use self::scenario::Scenario;
use self::variables::Variables;
use self::ways::Ways;

type Formula = Expression<Name>;

pub fn read(
    root: &Element,
    sources: &Sources,
    problems: &mut Problems,
) -> Result<Manuscript, Problem> {
    let (document, options) = (Document::new(root), &sources.map);
    let mut variables = Variables::read(&document, problems);
    let mut model = Model::read(&document, &variables, problems);
    if let Some(file) = options.scripts {
        scripts::read(sources, file, &variables, &mut model.events, problems)?;
    }
    let mut plot =
        Manuscript { span: root.tag, turns: true, is_generated: true, ..Manuscript::default() };
    if problems.has_errors() {
        return Ok(plot);
    }
    let scenario = Scenario::choose(&document, options.scenario.as_deref(), problems)?;
    scenario.initialise(&mut variables, problems);
    let paths = Paths::unfold(&model, &scenario.starts(&model, problems)?, problems)?;
    let ways = Ways::find(&model, &paths, problems)?;
    rules::write(&model, &paths, &ways, options.markers, &mut plot)?;
    plot.variables = variables.into_declarations();
    counters::cap(&mut plot);
    if options.scripts.is_none() && scenario.is_the_papers() {
        counters::warn_of_constants(&plot, problems);
    }
    Ok(plot)
}
