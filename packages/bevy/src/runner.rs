//! The component that plays a plot, and the systems that move it.

use std::time::Duration;

use bevy_asset::{AssetServer, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use petriplot_engine::{Story, StoryError};

use crate::{
    Failure, PlotAsset, StoryEffect, StoryFailed, StoryReloaded, StoryStarted, TranslationAsset,
    VariableChanged,
};

/// Plays a plot once it has loaded. It gives the story the time of each frame, and sends its
/// effects as [`StoryEffect`]s.
#[derive(Component)]
pub struct StoryRunner {
    /// If this changes, or its asset does, the story goes on in the new plot.
    pub plot: Handle<PlotAsset>,
    /// The story's seconds for each second of `Time`. At 0 it moves only when you advance it.
    pub speed: f64,
    /// None for the plot's own words. It may change at any time.
    pub language: Option<Handle<TranslationAsset>>,
    beginning: Beginning,
    story: Option<Story>,
    /// The last plot that was tried, whether that went well or not.
    tried: Option<PlotAsset>,
    tried_language: Option<TranslationAsset>,
    /// In the frame in which it starts, so that the game can set facts for step 0.
    is_new: bool,
    /// So that a fault is told once, and not in every frame.
    has_failed: bool,
}

enum Beginning {
    Seed(u64),
    Save(String),
}

impl StoryRunner {
    /// A new story. The same plot, seed and calls give the same story on every platform.
    pub fn new(plot: Handle<PlotAsset>, seed: u64) -> Self {
        Self::beginning(plot, Beginning::Seed(seed))
    }

    /// Goes on from what [`Story::save`] gave, on this plot or on an earlier version of it.
    pub fn restore(plot: Handle<PlotAsset>, save: impl Into<String>) -> Self {
        Self::beginning(plot, Beginning::Save(save.into()))
    }

    fn beginning(plot: Handle<PlotAsset>, beginning: Beginning) -> Self {
        Self {
            plot,
            speed: 1.0,
            language: None,
            beginning,
            story: None,
            tried: None,
            tried_language: None,
            is_new: false,
            has_failed: false,
        }
    }

    /// With 60, a minute of the story passes in each second.
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// The story waits for the translation to load before it starts.
    #[must_use]
    pub fn with_language(self, language: Handle<TranslationAsset>) -> Self {
        Self { language: Some(language), ..self }
    }

    /// None until the plot has loaded.
    pub fn story(&self) -> Option<&Story> {
        self.story.as_ref()
    }

    /// For choices, events, facts and all else that the game tells the story.
    pub fn story_mut(&mut self) -> Option<&mut Story> {
        self.story.as_mut()
    }
}

/// Starts each story whose plot has come, and reloads each whose plot has changed.
pub fn follow_plots(
    mut runners: Query<(Entity, &mut StoryRunner)>,
    plots: Res<Assets<PlotAsset>>,
    server: Res<AssetServer>,
    mut started: MessageWriter<StoryStarted>,
    mut reloaded: MessageWriter<StoryReloaded>,
    mut failed: MessageWriter<StoryFailed>,
) {
    for (entity, mut runner) in &mut runners {
        let Some(plot) = plots.get(&runner.plot) else { continue };
        if runner.tried.as_ref().is_some_and(|tried| tried.is_same(plot)) {
            continue;
        }
        let is_loading = |language| server.load_state(language).is_loading();
        if runner.story.is_none() && runner.language.as_ref().is_some_and(is_loading) {
            continue;
        }
        runner.tried = Some(plot.clone());
        let outcome = if let Some(story) = &mut runner.story {
            story.reload(plot).map(|misfits| {
                misfits.iter().for_each(|it| tracing::warn!("in reloading {}: {it}", plot.name()));
                runner.has_failed = false;
                reloaded.write(StoryReloaded { runner: entity, misfits });
            })
        } else {
            let story = match &runner.beginning {
                Beginning::Seed(seed) => Ok(Story::new(plot, *seed)),
                Beginning::Save(save) => Story::restore(plot, save),
            };
            story.map(|story| {
                (runner.story, runner.is_new) = (Some(story), true);
                started.write(StoryStarted { runner: entity });
            })
        };
        if let Err(error) = outcome {
            fail(&mut failed, entity, error);
        }
    }
}

pub fn follow_languages(
    mut runners: Query<(Entity, &mut StoryRunner)>,
    translations: Res<Assets<TranslationAsset>>,
    mut failed: MessageWriter<StoryFailed>,
) {
    for (entity, runner) in &mut runners {
        let StoryRunner { story: Some(story), language, tried_language, .. } = runner.into_inner()
        else {
            continue;
        };
        let wanted = match (language.as_ref().map(|it| translations.get(it)), &tried_language) {
            (Some(Some(wanted)), Some(tried)) if wanted.is_same(tried) => continue,
            (Some(None), _) | (None, None) => continue,
            (wanted, _) => wanted.flatten(),
        };
        *tried_language = wanted.cloned();
        if let Err(error) = speak(story, wanted) {
            fail(&mut failed, entity, error);
        }
    }
}

fn speak(story: &mut Story, language: Option<&TranslationAsset>) -> Result<(), Failure> {
    let translation = language.map(|it| it.parse(story.plot())).transpose()?;
    Ok(story.set_language(translation.as_ref())?)
}

pub fn advance(
    mut runners: Query<(Entity, &mut StoryRunner)>,
    time: Res<Time>,
    mut effects: MessageWriter<StoryEffect>,
    mut changes: MessageWriter<VariableChanged>,
    mut failed: MessageWriter<StoryFailed>,
) {
    for (entity, runner) in &mut runners {
        let StoryRunner { story: Some(story), speed, is_new, has_failed, .. } = runner.into_inner()
        else {
            continue;
        };
        if !std::mem::take(is_new) && *speed > 0.0 && !*has_failed {
            let seconds = time.delta_secs_f64() * *speed;
            match story.advance(Duration::try_from_secs_f64(seconds).unwrap_or_default()) {
                // The effects are taken below, and it catches up in the next frame.
                Ok(()) | Err(StoryError::Backlog) => {}
                Err(error) => {
                    *has_failed = true;
                    fail(&mut failed, entity, error);
                }
            }
        }
        while let Some(effect) = story.next_effect() {
            effects.write(StoryEffect { runner: entity, effect });
        }
        for change in story.take_changes() {
            changes.write(VariableChanged { runner: entity, change });
        }
    }
}

fn fail(failed: &mut MessageWriter<StoryFailed>, runner: Entity, error: impl Into<Failure>) {
    let error = error.into();
    tracing::error!("the story of {runner}: {error}");
    failed.write(StoryFailed { runner, error });
}
