//! Loads a faulty plot again when one of its episodes is mended or made.
//!
//! Bevy learns which files an asset depends on only from a load that succeeds. So the episodes of
//! one that failed are held as assets of their own, and Bevy watches those.

use std::collections::HashMap;
use std::io;

use bevy_app::{App, PostUpdate};
use bevy_asset::io::Reader;
use bevy_asset::prelude::*;
use bevy_asset::{AssetLoadError, AssetLoadFailedEvent, AssetLoader, AssetPath, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;

use crate::{PlotAsset, PlotError};

pub fn plugin(app: &mut App) {
    app.init_asset::<Episode>().register_asset_loader(EpisodeLoader).add_systems(PostUpdate, retry);
}

#[derive(Asset, TypePath)]
struct Episode(Vec<u8>);

#[derive(TypePath)]
struct EpisodeLoader;

impl AssetLoader for EpisodeLoader {
    type Asset = Episode;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Episode> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Episode(bytes))
    }
}

/// An episode, and what it held when its plot failed.
struct Watched {
    episode: Handle<Episode>,
    tried: Option<Vec<u8>>,
}

fn retry(
    mut failures: MessageReader<AssetLoadFailedEvent<PlotAsset>>,
    mut faulty: Local<HashMap<AssetPath<'static>, Vec<Watched>>>,
    episodes: Res<Assets<Episode>>,
    server: Res<AssetServer>,
) {
    if !server.watching_for_changes() {
        return;
    }
    for failure in failures.read() {
        if let AssetLoadError::AssetLoaderError(cause) = &failure.error
            && let Some(PlotError::Faulty { episodes, .. }) = cause.error().downcast_ref()
        {
            let watched = episodes.iter().filter(|(path, _)| !path.is_unapproved());
            let watched = watched
                .map(|(path, tried)| Watched { episode: server.load(path), tried: tried.clone() });
            faulty.insert(failure.path.clone(), watched.collect());
        }
    }
    for (plot, watched) in faulty.iter_mut() {
        for Watched { episode, tried } in watched {
            if let Some(Episode(now)) = episodes.get(&*episode)
                && tried.as_ref() != Some(now)
            {
                *tried = Some(now.clone());
                server.reload(plot);
            }
        }
    }
    faulty.retain(|plot, _| {
        let handle = server.get_handle::<PlotAsset>(plot);
        handle.is_some_and(|it| !server.is_loaded(&it))
    });
}
