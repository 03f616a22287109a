//! Loading a plot with values for its parameters.

use std::path::Path;

use super::Plot;
use crate::plot::Manuscript;
use crate::source::{LoadError, Sources};

/// Loads plots with values for their `<parameter>`s, as `--set` does.
///
/// ```
/// let xml = r#"<plot version="1" name="$title"><parameter name="title" default="Draft"/></plot>"#;
/// let plot = petriplot::Loader::new().set("title", "The ferry").parse("ferry.xml", xml)?;
/// assert_eq!(plot.name(), "The ferry");
/// # Ok::<(), petriplot::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    settings: Vec<(String, String)>,
}

impl Loader {
    /// One that leaves every parameter at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a parameter its value, in place of any given before. `north.fuse` is the parameter
    /// `fuse` of the episode `north`. Loading fails if the plot has no such parameter.
    #[must_use]
    pub fn set(mut self, parameter: &str, value: impl ToString) -> Self {
        self.settings.retain(|(name, _)| name != parameter);
        self.settings.push((parameter.into(), value.to_string()));
        self.settings.sort();
        self
    }

    /// As [`Plot::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Plot, LoadError> {
        Ok(self.load_with_manuscript(path.as_ref())?.0)
    }

    /// As [`Plot::parse`].
    pub fn parse(&self, file_name: &str, contents: impl AsRef<[u8]>) -> Result<Plot, LoadError> {
        let mut sources = Sources::with_settings(self.settings.clone());
        let file = sources.add(file_name, contents.as_ref())?;
        Ok(Plot::with_manuscript(sources, file)?.0)
    }

    pub(crate) fn load_with_manuscript(
        &self,
        path: &Path,
    ) -> Result<(Plot, Manuscript), LoadError> {
        let mut sources = Sources::with_settings(self.settings.clone());
        let file = sources.read(path)?;
        Plot::with_manuscript(sources, file)
    }
}
