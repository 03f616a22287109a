#![doc = include_str!("../README.md")]

mod messages;
mod plot;
mod retry;
mod runner;
mod translation;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_asset::{AssetApp, AssetTrackingSystems};
use bevy_ecs::prelude::*;

pub use messages::{
    Failure, StoryEffect, StoryFailed, StoryReloaded, StoryStarted, VariableChanged,
};
/// The runtime: `Story`, `Effect` and the rest.
pub use petriplot_engine as petriplot;
pub use plot::{PlotAsset, PlotError, PlotLoader, PlotSettings};
pub use runner::StoryRunner;
pub use translation::{TranslationAsset, TranslationLoader};

/// What most games need.
pub mod prelude {
    pub use crate::petriplot::{Effect, Story};
    pub use crate::{
        PetriplotPlugin, PlotAsset, StoryEffect, StoryFailed, StoryReloaded, StoryRunner,
        StoryStarted, StorySystems, TranslationAsset, VariableChanged,
    };
}

/// Loads plots, and runs each [`StoryRunner`]. Add it after `DefaultPlugins`, or else after the
/// `AssetPlugin` and the `TimePlugin`.
#[derive(Default)]
pub struct PetriplotPlugin;

/// Where stories move: in `PreUpdate`, so that every system in `Update` has this frame's effects.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct StorySystems;

impl Plugin for PetriplotPlugin {
    fn build(&self, app: &mut App) {
        let systems = (runner::follow_plots, runner::follow_languages, runner::advance)
            .chain()
            .in_set(StorySystems);
        app.init_asset::<PlotAsset>()
            .register_asset_loader(PlotLoader)
            .init_asset::<TranslationAsset>()
            .register_asset_loader(TranslationLoader)
            .add_plugins(retry::plugin)
            .add_message::<StoryStarted>()
            .add_message::<StoryEffect>()
            .add_message::<VariableChanged>()
            .add_message::<StoryReloaded>()
            .add_message::<StoryFailed>()
            .configure_sets(PreUpdate, StorySystems.after(AssetTrackingSystems))
            .add_systems(PreUpdate, systems);
    }
}
