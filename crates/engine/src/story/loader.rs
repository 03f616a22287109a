//! Loading a plot with values for its parameters, or a map with its scripts and scenario.

use std::path::{Path, PathBuf};

use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::{FileId, LoadError, MapOptions, Markers, Sources};

use super::Plot;

/// Loads plots with values for their `<parameter>`s, as `--set` does, and Use Case Maps with
/// their scripts and scenario.
///
/// ```
/// let xml = r#"<plot version="1" name="$title"><parameter name="title" default="Draft"/></plot>"#;
/// let plot = petriplot_engine::Loader::new().set("title", "The ferry").parse("ferry.xml", xml)?;
/// assert_eq!(plot.name(), "The ferry");
/// # Ok::<(), petriplot::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    settings: Vec<(String, String)>,
    /// With its contents, if it is not to be read from a disk.
    scripts: Option<(PathBuf, Option<Vec<u8>>)>,
    scenario: Option<String>,
    markers: Markers,
    draft_stands_in: bool,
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

    /// Names the file of a Use Case Map's event scripts.
    #[must_use]
    pub fn scripts(self, path: impl Into<PathBuf>) -> Self {
        Self { scripts: Some((path.into(), None)), ..self }
    }

    /// Gives the contents of such a file. Messages call it `file_name`.
    #[must_use]
    pub fn scripts_from(self, file_name: &str, contents: impl Into<Vec<u8>>) -> Self {
        Self { scripts: Some((file_name.into(), Some(contents.into()))), ..self }
    }

    /// Chooses one of a Use Case Map's scenarios, by its name or its id.
    #[must_use]
    pub fn scenario(self, name: &str) -> Self {
        Self { scenario: Some(name.into()), ..self }
    }

    /// Chooses which of several markers an event of a Use Case Map moves on.
    #[must_use]
    pub fn markers(self, markers: Markers) -> Self {
        Self { markers, ..self }
    }

    /// Has a final plot's stand-ins answer for its world.
    #[doc(hidden)]
    pub fn draft_stands_in(self, draft_stands_in: bool) -> Self {
        Self { draft_stands_in, ..self }
    }

    /// As [`Plot::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Plot, LoadError> {
        Ok(self.load_with_manuscript(path.as_ref())?.0)
    }

    /// As [`Plot::parse`].
    pub fn parse(&self, file_name: &str, contents: impl AsRef<[u8]>) -> Result<Plot, LoadError> {
        let mut sources = Sources::with_settings(self.settings.clone());
        let file = sources.add(file_name, contents.as_ref())?;
        Ok(self.build(sources, file)?.0)
    }

    #[doc(hidden)]
    pub fn load_with_manuscript(&self, path: &Path) -> Result<(Plot, Manuscript), LoadError> {
        let mut sources = Sources::with_settings(self.settings.clone());
        let file = sources.read(path)?;
        self.build(sources, file)
    }

    fn build(&self, mut sources: Sources, file: FileId) -> Result<(Plot, Manuscript), LoadError> {
        let scripts = match &self.scripts {
            Some((path, None)) => Some(sources.read(path)?),
            Some((name, Some(contents))) => Some(sources.add(&name.to_string_lossy(), contents)?),
            None => None,
        };
        sources.map =
            MapOptions { scripts, scenario: self.scenario.clone(), markers: self.markers };
        sources.draft_stands_in = self.draft_stands_in;
        Plot::with_manuscript(sources, file)
    }
}
