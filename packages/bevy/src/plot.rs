//! A plot as an asset, with its episodes.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;
use petriplot_engine::{Files, LoadError, Loader, Plot};
use serde::{Deserialize, Serialize};

/// A loaded plot, in either form. A change to one of its episodes reloads it too.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct PlotAsset(Arc<Plot>);

impl PlotAsset {
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<Plot> for PlotAsset {
    fn from(plot: Plot) -> Self {
        Self(Arc::new(plot))
    }
}

impl Deref for PlotAsset {
    type Target = Plot;

    fn deref(&self) -> &Plot {
        &self.0
    }
}

/// How a plot is loaded, from code or from its `.meta` file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlotSettings {
    /// Values for its parameters, as `--set` gives them.
    pub parameters: BTreeMap<String, String>,
}

/// Why a plot did not load.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlotError {
    /// Its own file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// It has errors, or an episode has.
    #[error("{error}")]
    #[non_exhaustive]
    Faulty {
        /// Each with its file and line.
        error: LoadError,
        /// The episodes that it names, each with what was read of it.
        episodes: Vec<(AssetPath<'static>, Option<Vec<u8>>)>,
    },
}

/// Loads `.plot` files, and any other file that is asked for as a [`PlotAsset`].
#[derive(TypePath, Default)]
pub struct PlotLoader;

impl AssetLoader for PlotLoader {
    type Asset = PlotAsset;
    type Settings = PlotSettings;
    type Error = PlotError;

    // The engine cannot wait for a file, so it is tried again with those that it missed: once for
    // each level of episodes.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &PlotSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<PlotAsset, PlotError> {
        let own = context.path().clone();
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut files = Fetched::default();
        files.contents.insert(files.real_path(own.path())?, Ok(bytes));
        let parameters = settings.parameters.iter();
        let loader =
            parameters.fold(Loader::new(), |loader, (name, value)| loader.set(name, value));
        let mut episodes = Vec::new();
        loop {
            let error = match loader.clone().files(files.clone()).load(own.path()) {
                Ok(plot) => {
                    plot.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
                    return Ok(plot.into());
                }
                Err(error) => error,
            };
            let missed = std::mem::take(&mut *files.missed.lock().expect("nothing panics with it"));
            if missed.is_empty() {
                return Err(PlotError::Faulty { error, episodes });
            }
            for path in missed {
                let asset = AssetPath::from(path.clone()).with_source(own.source().clone_owned());
                let contents = match asset.is_unapproved() {
                    true => Err("it is outside the assets".into()),
                    false => context.read_asset_bytes(&asset).await.map_err(|it| it.to_string()),
                };
                episodes.push((asset, contents.clone().ok()));
                files.contents.insert(path, contents);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["plot"]
    }
}

/// The files that have been fetched so far. It notes each other one that is asked for.
#[derive(Clone, Default)]
struct Fetched {
    contents: BTreeMap<PathBuf, Result<Vec<u8>, String>>,
    missed: Arc<Mutex<Vec<PathBuf>>>,
}

impl Files for Fetched {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let path = self.real_path(path)?;
        match self.contents.get(&path) {
            Some(Ok(bytes)) => Ok(Box::new(&bytes[..])),
            Some(Err(cause)) => Err(io::Error::other(cause.clone())),
            None => {
                self.missed.lock().expect("nothing panics with it").push(path);
                Err(io::ErrorKind::NotFound.into())
            }
        }
    }
}
