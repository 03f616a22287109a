//! How the plot of a scenario or a trace is loaded.

use std::path::PathBuf;

use petriplot_engine::trace::TraceFile;
use petriplot_engine::{LoadError, Loader, Markers};

/// Ways of loading a plot that take the place of those that a scenario names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overrides {
    /// Values for the plot's parameters, by name.
    pub settings: Vec<(String, String)>,
    /// Whether the draft's wills and timings answer a final plot's tests of the world.
    pub draft_stands_in: Option<bool>,
    /// The file of a Use Case Map's event scripts.
    pub scripts: Option<PathBuf>,
    /// The map's scenario to start, by name or id.
    pub scenario: Option<String>,
    /// Which of several markers at one event a call moves on.
    pub markers: Option<Markers>,
}

impl Overrides {
    #[doc(hidden)]
    pub fn set_on(&self, loader: Loader) -> Loader {
        let loader = self.scripts.iter().fold(loader, Loader::scripts);
        let loader = self.scenario.as_deref().into_iter().fold(loader, Loader::scenario);
        let loader = self.markers.into_iter().fold(loader, Loader::markers);
        let loader = self.draft_stands_in.into_iter().fold(loader, Loader::draft_stands_in);
        self.settings.iter().fold(loader, |loader, (name, value)| loader.set(name, value))
    }
}

/// Loads the plot as it was when the file was written.
#[doc(hidden)]
pub fn loader_for(file: &TraceFile) -> Result<Loader, LoadError> {
    let loader = file.scripts().into_iter().fold(Loader::new(), Loader::scripts);
    let loader = file.map_scenario().into_iter().fold(loader, Loader::scenario);
    let name = file.sources.names().next().unwrap_or_default();
    let loader = file.save().into_iter().fold(loader, |loader, save| loader.save_from(name, save));
    let loader = loader.markers(file.markers()?).draft_stands_in(file.draft_stands_in()?);
    Ok(file.settings().fold(loader, |loader, (name, value)| loader.set(name, value)))
}
