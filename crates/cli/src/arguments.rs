//! Arguments that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use petriplot_analysis::api::{Overrides, names};
use petriplot_analysis::host::System;
use petriplot_engine::net::{Id, Named, Table};
use petriplot_engine::{Loader, Plot};
use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::Markers;

use super::exit::Failure;
use super::output::show_diagnostics;

#[derive(Args)]
pub struct PlotFile {
    /// A plot, or a file that can be imported
    #[arg(value_name = "PLOT")]
    pub path: PathBuf,
    #[command(flatten)]
    options: PlotOptions,
}

/// How a plot is loaded.
#[derive(Args)]
pub struct PlotOptions {
    /// Give one of the plot's parameters a value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Who answers a final plot's tests of the world: you, or the draft's wills and timings
    #[arg(long, value_name = "WHO", value_parser = ["author", "draft"])]
    stand_in: Option<String>,
    /// The file of the map's event scripts
    #[arg(long, value_name = "FILE", help_heading = MAPS)]
    scripts: Option<PathBuf>,
    /// The scenario to start, by name or id [default: Default Scenario, or else the first]
    #[arg(long, value_name = "NAME", help_heading = MAPS)]
    scenario: Option<String>,
    /// Which of several markers at one event a call moves on [default: first]
    #[arg(long, value_name = "WHICH", help_heading = MAPS)]
    #[arg(value_parser = PossibleValuesParser::new(Markers::NAMES).try_map(|it| it.parse::<Markers>()))]
    markers: Option<Markers>,
}

const MAPS: &str = "Use Case Maps";

/// For a command in which no author is there to play the world.
pub fn draft_by_default(stand_in: clap::Arg) -> clap::Arg {
    stand_in.default_value("draft")
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as brawl=15m")?;
    Ok((name.trim().into(), value.into()))
}

impl PlotOptions {
    pub fn overrides(&self) -> Overrides {
        let mut overrides = Overrides::default();
        overrides.settings = self.settings.clone();
        overrides.draft_stands_in = self.stand_in.as_ref().map(|who| who == "draft");
        overrides.scripts = self.scripts.clone();
        overrides.scenario = self.scenario.clone();
        overrides.markers = self.markers;
        overrides
    }

    /// They take the place of any that `loader` has.
    pub fn set_on(&self, loader: Loader) -> Loader {
        self.overrides().set_on(loader)
    }
}

impl PlotFile {
    /// With every `--set` in it, and the options for a map.
    pub fn loader(&self) -> Loader {
        self.options.set_on(Loader::new())
    }

    pub fn sets(&self, parameter: &str) -> bool {
        self.options.settings.iter().any(|(name, _)| name == parameter)
    }

    /// Shows its warnings too.
    pub fn load(&self) -> Result<Plot, Failure> {
        Ok(self.load_with_manuscript()?.0)
    }

    /// For a command that writes the plot out again.
    pub fn load_with_manuscript(&self) -> Result<(Plot, Manuscript), Failure> {
        let (plot, manuscript) = self.loader().load_with_manuscript(&self.path)?;
        show_diagnostics(plot.warnings());
        Ok((plot, manuscript))
    }
}

#[derive(Args)]
pub struct FromSave {
    /// Go on from a player's save, which may be of an earlier version of the plot
    #[arg(long = "from", id = "from", value_name = "SAVE")]
    path: Option<PathBuf>,
}

impl FromSave {
    pub fn set_on(&self, loader: Loader) -> Loader {
        self.path.iter().fold(loader, Loader::save)
    }
}

#[derive(Args)]
pub struct Seed {
    /// Fixes the luck [default: a new one, which is shown]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Seed {
    /// A new one is short enough to type again.
    pub fn get(&self) -> u64 {
        self.seed.unwrap_or_else(|| rand::random_range(0..1_000_000))
    }

    /// For one play, which by default has the luck of the save that it goes on from.
    pub fn for_play(&self, plot: &Plot) -> u64 {
        self.seed.or(plot.net.resumed.as_ref().map(|it| it.seed)).unwrap_or_else(|| self.get())
    }
}

#[derive(Args)]
pub struct Threads {
    /// How many threads to use; the result is the same [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Threads {
    pub fn host(&self) -> System {
        self.threads.map_or_else(System::new, System::with_threads)
    }
}

pub fn find<T: Named>(table: &Table<T>, what: &str, name: &str) -> Result<Id<T>, Failure> {
    Ok(names::find(table, what, name)?)
}
