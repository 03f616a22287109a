//! From a draft to a final plot. The decisions live in a bindings file, which is laid over the
//! draft's manuscript, so the draft stays the one source.

mod agenda;
mod bindings;
mod comments;
mod coverage;
mod hangs;
mod overlay;
mod people;
mod preconditions;
#[cfg(test)]
mod properties;
mod since;
mod suggest;
mod template;
mod uses;

pub use agenda::agenda;
pub use bindings::{BINDINGS, Bindings, read_world};
pub use coverage::Coverage;
pub use hangs::Hang;
pub use since::{Since, since_draft};
pub use suggest::starter_world;
pub use template::{blank, extended};

use std::fmt;

use petriplot_engine::Plot;
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::{self, Cast, Manuscript, World};
use petriplot_syntax::source::{LoadError, Problem, Problems, Sources};

use self::preconditions::Precondition;
use self::uses::Uses;

/// How every converted plot starts.
const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `petriplot convert`. Edit the draft or the bindings, and convert again. -->
"#;

/// What a decision is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Will(String),
    /// One of the preconditions of an action or a conflict.
    Test {
        owner: String,
        of: String,
    },
    /// What an action is to test besides.
    Addition(String),
    Effects(String),
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Will(will) => write!(f, "the will `{will}`"),
            Self::Test { owner, of } => write!(f, "the test `{of}` in `{owner}`"),
            Self::Addition(action) => write!(f, "the test added to `{action}`"),
            Self::Effects(action) => write!(f, "the effects of `{action}`"),
        }
    }
}

pub struct Draft {
    pub plot: Plot,
    manuscript: Manuscript,
    preconditions: Vec<Precondition>,
    uses: Uses,
    /// What needs a decision, in the order of the file.
    questions: Vec<Topic>,
}

impl Draft {
    pub fn new(plot: Plot, mut manuscript: Manuscript) -> Result<Self, LoadError> {
        if manuscript.world.is_some() {
            let problem = Problem::error(manuscript.span, "this plot is final already");
            return Err(plot
                .net
                .sources
                .refuse(problem.hint("convert the draft that it came from")));
        }
        // A plot with no name has its file's, which saves must not lose.
        manuscript.name.clone_from(&plot.net.name);
        let preconditions = preconditions::list(&mut manuscript);
        let uses = Uses::new(&manuscript, &plot.net.sources);
        let draft = Self { plot, manuscript, preconditions, uses, questions: Vec::new() };
        Ok(Self { questions: suggest::questions(&draft), ..draft })
    }

    /// The final plot and its text, in which `draft_path` leads back to the draft. `problems` are those
    /// met so far in `sources`, which hold the draft, the bindings and the world.
    pub fn convert(
        &self,
        bindings: &Bindings,
        world: World,
        draft_path: Option<String>,
        sources: &Sources,
        mut problems: Problems,
    ) -> Result<(Plot, String), LoadError> {
        Coverage::of(self, bindings).report_problems(self, bindings, &mut problems);
        let mut converted = overlay::apply(self, bindings, &mut problems);
        people::embody(&mut converted, &self.plot.net, &world, bindings, &mut problems);
        let converted = Manuscript { world: Some(world), draft: draft_path, ..converted };
        converted.intended.iter().for_each(|(slip, tag)| problems.intended.add(slip, tag));
        let plot = Plot::compile(&converted, Cast::World, sources.clone(), problems)?;
        Plot::compile(&converted, Cast::Draft, sources.clone(), Problems::default())?;

        let written = plot::write(&converted);
        let body = written.split_once('\n').map_or("", |(_, body)| body);
        let draft = sources.file(converted.span.file);
        let draft = form::convert(&draft.name, &draft.text, Form::Xml)?;
        let text = HEADER.to_owned() + &comments::carry(&draft, body);
        // What nests too deep or grows too large for a plot file is refused now, not in the game.
        Plot::parse("the final plot", &text)?;
        Ok((plot, text))
    }
}
