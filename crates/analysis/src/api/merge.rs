//! Puts the shards of a simulation together.

use std::path::Path;

use petriplot_engine::{Loader, Plot};
use petriplot_syntax::source::{Files, Sources};

use super::{Error, SimulateReport};
use crate::simulate::{self, Expectation, Shard, Trial, judge};

/// What [`merge`] asks of the whole.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergeOptions {
    /// Bounds on shares, such as `ashes < 30%` or `stolen >= 50% for thief`.
    pub expect: Vec<String>,
    /// Fills in [`TrialReport::variables`](super::TrialReport::variables).
    pub variables: bool,
}

/// The very report that one big simulation would have given, as `petriplot merge` prints it.
///
/// `shards` are the paths in `files` of each [`SimulateReport::shard`], once and in any order.
pub fn merge(
    files: &dyn Files,
    shards: &[impl AsRef<Path>],
    options: &MergeOptions,
) -> Result<SimulateReport, Error> {
    MergedShards::read(files, shards)?.report(options)
}

/// Shards that make a whole. The program also draws the plot that they are of.
#[doc(hidden)]
pub struct MergedShards {
    /// The files of the shards.
    pub sources: Sources,
    whole: Shard,
}

impl MergedShards {
    pub fn read(files: &dyn Files, shards: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let read = shards.iter().map(|it| sources.read(files, it.as_ref()));
        let read: Vec<_> = read.collect::<Result<_, _>>()?;
        let none = || Error::Options("there is no shard to merge".into());
        let (&first, others) = read.split_first().ok_or_else(none)?;
        Ok(Self { whole: simulate::merge(&sources, first, others)?, sources })
    }

    pub fn report(&self, options: &MergeOptions) -> Result<SimulateReport, Error> {
        let study = &self.whole.study;
        let expectations =
            Expectation::all(&options.expect, &study.trials).map_err(Error::Options)?;
        Ok(SimulateReport::new(
            study.clone(),
            judge(&expectations, &study.trials),
            options.variables,
        ))
    }

    /// Loads the plot as it was for the first trial, and makes sure that it is the one simulated.
    pub fn plot(&self, loader: Loader, path: &Path, scripts: Option<&Path>) -> Result<Plot, Error> {
        let (trials, loading) = (&self.whole.study.trials, &self.whole.study.loading);
        if loading.has_scripts && scripts.is_none() {
            let cause = "these shards were simulated with --scripts; give that file here too";
            return Err(Error::Options(cause.into()));
        }
        let loader = scripts.into_iter().fold(loader, Loader::scripts);
        let loader = loading.scenario.as_deref().into_iter().fold(loader, Loader::scenario);
        let loader = loading.markers.parse().into_iter().fold(loader, Loader::markers);
        let loader = loader.draft_stands_in(loading.draft_stands_in);
        let load = |same: &[Trial]| {
            let set = |loader: Loader, (name, value): &(String, String)| loader.set(name, value);
            same[0].settings.iter().fold(loader.clone(), set).load(path)
        };
        let mut plots: Vec<_> =
            trials.chunk_by(|a, b| a.settings == b.settings).map(load).collect::<Result<_, _>>()?;
        if !self.whole.is_of(plots.iter().map(|plot| &*plot.net)) {
            let cause = format!("these shards are of another plot than {}", path.display());
            return Err(Error::Options(cause));
        }
        Ok(plots.swap_remove(0))
    }
}
