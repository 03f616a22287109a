//! From a `<plot>` element to one manuscript, with its parameters filled in.

mod parameters;

use self::parameters::{Given, Parameters};
use crate::plot::{self, Manuscript, Name};
use crate::source::xml::Element;
use crate::source::{Problem, Problems, Sources};

/// The error is a problem after which nothing more can be read; others go to `problems`.
pub fn read(
    mut root: Element,
    sources: &mut Sources,
    problems: &mut Problems,
) -> Result<Manuscript, Problem> {
    plot::check_grammar(&mut root, problems)?;
    let given = |(name, value): &(String, String)| Given {
        name: Name::new(name, root.name_span),
        value: value.clone(),
    };
    let given: Vec<Given> = sources.settings.iter().map(given).collect();
    Ok(match Parameters::new(problems, &mut 0).apply(&mut root, &given, None) {
        true => plot::read(&root, problems),
        // Whatever else was said would be an echo.
        false => Manuscript::default(),
    })
}
