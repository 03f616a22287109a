//! A translation as an asset.

use std::io;
use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use petriplot_engine::{LoadError, Plot, Translation};

/// A PO file, as `petriplot translate` writes it. Its errors show when a runner takes it up.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct TranslationAsset {
    file_name: String,
    contents: Arc<[u8]>,
}

impl TranslationAsset {
    /// Fits it to a plot.
    pub fn parse(&self, plot: &Plot) -> Result<Translation, LoadError> {
        Translation::parse(plot, &self.file_name, &self.contents)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.contents, &other.contents)
    }
}

/// Loads `.po` files.
#[derive(TypePath, Default)]
pub struct TranslationLoader;

impl AssetLoader for TranslationLoader {
    type Asset = TranslationAsset;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<TranslationAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(TranslationAsset { file_name: context.path().to_string(), contents: bytes.into() })
    }

    fn extensions(&self) -> &[&str] {
        &["po"]
    }
}
