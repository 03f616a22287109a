//! Loading a plot with values for its parameters, or a map with its scripts and scenario.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::{
    FileId, Files, LoadError, MapOptions, Markers, MemoryFiles, Sources,
};

use super::Plot;

/// Loads plots with values for their `<parameter>`s, as `--set` does, and Use Case Maps with
/// their scripts and scenario.
///
/// ```
/// let xml = r#"<plot version="1" name="$title"><parameter name="title" default="Draft"/></plot>"#;
/// let plot = petriplot_engine::Loader::new().set("title", "The ferry").parse("ferry.xml", xml)?;
/// assert_eq!(plot.name(), "The ferry");
/// # Ok::<(), petriplot_engine::LoadError>(())
/// ```
#[derive(Clone, Default)]
pub struct Loader {
    files: Option<Arc<dyn Files>>,
    settings: Vec<(String, String)>,
    /// With its contents, if it is not to be read from a disk.
    scripts: Option<(PathBuf, Option<Vec<u8>>)>,
    scenario: Option<String>,
    markers: Markers,
    draft_stands_in: bool,
    /// As `scripts`.
    save: Option<(PathBuf, Option<Vec<u8>>)>,
}

impl Loader {
    /// One that leaves every parameter at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads every file from `files`, and none from the disk.
    ///
    /// ```
    /// use petriplot_engine::{Loader, MemoryFiles};
    ///
    /// let files = MemoryFiles::from_iter([
    ///     ("story/town.xml", r#"<plot version="1"><episode name="fair" file="fair.xml"/></plot>"#),
    ///     ("story/fair.xml", r#"<plot version="1"><will name="dance"/></plot>"#),
    /// ]);
    /// let plot = Loader::new().files(files).load("story/town.xml")?;
    /// assert!(plot.wills().eq(["fair.dance"]));
    /// # Ok::<(), petriplot_engine::LoadError>(())
    /// ```
    #[must_use]
    pub fn files(self, files: impl Files + 'static) -> Self {
        self.shared_files(Arc::new(files))
    }

    #[doc(hidden)]
    pub fn shared_files(self, files: Arc<dyn Files>) -> Self {
        Self { files: Some(files), ..self }
    }

    /// Those that it was given, or else the disk's.
    fn own_files(&self) -> Arc<dyn Files> {
        #[cfg(feature = "disk")]
        let usual = crate::Disk;
        #[cfg(not(feature = "disk"))]
        let usual = MemoryFiles::new();
        self.files.clone().unwrap_or_else(|| Arc::new(usual))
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

    /// Has a final plot's stand-ins answer for its world, as `--stand-in draft` does. The commands
    /// `simulate`, `compare`, `odds` and `direct` load a plot so.
    #[must_use]
    pub fn draft_stands_in(self, draft_stands_in: bool) -> Self {
        Self { draft_stands_in, ..self }
    }

    /// Has every play and analysis of the plot go on from a player's save, as `--from` does. Loading
    /// fails if the save cannot be restored, or if its story has ended.
    #[must_use]
    pub fn save(self, path: impl Into<PathBuf>) -> Self {
        Self { save: Some((path.into(), None)), ..self }
    }

    /// Gives the contents of such a save. Messages call it `file_name`.
    #[must_use]
    pub fn save_from(self, file_name: &str, contents: impl Into<Vec<u8>>) -> Self {
        Self { save: Some((file_name.into(), Some(contents.into()))), ..self }
    }

    /// Reads a plot file, or a file that can be imported. They are told apart by content.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Plot, LoadError> {
        Ok(self.load_with_manuscript(path.as_ref())?.0)
    }

    /// As [`Plot::parse`]. Its episodes are looked for only in the loader's [`files`](Self::files).
    pub fn parse(&self, file_name: &str, contents: impl AsRef<[u8]>) -> Result<Plot, LoadError> {
        let mut sources = Sources::with_settings(self.settings.clone());
        let file = sources.add(file_name, contents.as_ref())?;
        let files = self.files.clone().unwrap_or_else(|| Arc::new(MemoryFiles::new()));
        Ok(self.build(files, sources, file)?.0)
    }

    #[doc(hidden)]
    pub fn load_with_manuscript(&self, path: &Path) -> Result<(Plot, Manuscript), LoadError> {
        let mut sources = Sources::with_settings(self.settings.clone());
        let files = self.own_files();
        let file = sources.read(&*files, path)?;
        self.build(files, sources, file)
    }

    fn build(
        &self,
        files: Arc<dyn Files>,
        mut sources: Sources,
        file: FileId,
    ) -> Result<(Plot, Manuscript), LoadError> {
        let mut read = |(path, contents): &(PathBuf, Option<Vec<u8>>)| match contents {
            None => sources.read(&*self.own_files(), path),
            Some(contents) => sources.add(&path.to_string_lossy(), contents),
        };
        let scripts = self.scripts.as_ref().map(&mut read).transpose()?;
        sources.save = self.save.as_ref().map(read).transpose()?;
        sources.map =
            MapOptions { scripts, scenario: self.scenario.clone(), markers: self.markers };
        sources.draft_stands_in = self.draft_stands_in;
        Plot::read(files, sources, file)
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("settings", &self.settings).finish_non_exhaustive()
    }
}
