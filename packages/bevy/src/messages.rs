//! What stories tell the game's systems.

use bevy_ecs::prelude::*;
use petriplot_engine::{Change, Effect, LoadError, StoryError};

/// A runner has its story. Time passes from the next frame on, so facts can still be set for step 0.
#[derive(Message, Clone, Debug)]
pub struct StoryStarted {
    /// The entity with the [`StoryRunner`](crate::StoryRunner).
    pub runner: Entity,
}

/// A line to show, something to do, a question or the end.
#[derive(Message, Clone, Debug)]
pub struct StoryEffect {
    /// The entity with the [`StoryRunner`](crate::StoryRunner).
    pub runner: Entity,
    /// Each comes once, in the story's order.
    pub effect: Effect,
}

/// A variable has another value. All also come after a start, a reload and a change of language.
#[derive(Message, Clone, Debug)]
pub struct VariableChanged {
    /// The entity with the [`StoryRunner`](crate::StoryRunner).
    pub runner: Entity,
    /// Its name and its values.
    pub change: Change,
}

/// The plot has changed, and the story goes on in the new one from where it was.
#[derive(Message, Clone, Debug)]
pub struct StoryReloaded {
    /// The entity with the [`StoryRunner`](crate::StoryRunner).
    pub runner: Entity,
    /// What could not be carried over, for people.
    pub misfits: Vec<String>,
}

/// Something has gone wrong with a story. It is logged too.
///
/// A plot that does not load is an `AssetLoadFailedEvent<PlotAsset>`, like any other asset.
#[derive(Message, Clone, Debug)]
pub struct StoryFailed {
    /// The entity with the [`StoryRunner`](crate::StoryRunner).
    pub runner: Entity,
    /// The cause.
    pub error: Failure,
}

/// What has gone wrong.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// A save does not open, a reload failed, or a fault in the plot has stopped the story.
    #[error(transparent)]
    Story(#[from] StoryError),
    /// The translation has errors, and the story keeps the language that it had.
    #[error(transparent)]
    Translation(#[from] LoadError),
}
