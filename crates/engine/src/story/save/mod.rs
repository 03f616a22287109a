//! Saves. They hold names and never positions, so that they outlast changes to the plot.
//!
//! A restore has two halves. A `Fitter` edits the save, part by part, until it fits the plot, and
//! notes each edit as an [`Adjustment`]. Then `resume` makes a story of it.

mod actions;
mod adapt;
mod adjustment;
mod episodes;
mod file;
mod first_tokens;
mod fit;
mod heirs;
mod inputs;
mod looks;
mod lowered;
#[cfg(test)]
mod properties;
mod renames;
mod resume;
mod scripted;
mod starting;
mod tokens;
mod transfer;
mod variables;
mod write;

pub use adjustment::{Adjustment, Part};
pub use episodes::started_by;
pub use renames::Renames;
pub use scripted::Scripted;
pub use transfer::{Gift, Hazard, Mapping, Placed, Source, Transfer};

use self::file::Save;
use super::recording::Recording;
use super::{Plot, Story, StoryError};

impl Story {
    /// A save with its checksum recomputed, as anybody who edits one could do.
    #[doc(hidden)]
    pub fn resealed(save: &[u8]) -> Option<String> {
        let mut envelope: serde_json::Value = serde_json::from_slice(save).ok()?;
        serde_json::from_value::<Save>(envelope.get_mut("story")?.take()).ok().map(Save::seal)
    }

    /// All of the story as one line of JSON: its tokens and their pending waits, its luck, the
    /// inputs that it holds and the effects that the game has not taken.
    pub fn save(&self) -> Result<String, StoryError> {
        self.stoppage()?;
        Ok(Save::of(self).seal())
    }

    /// Goes on from a [save](Self::save), of this plot or of an earlier version of it.
    /// [`adjustments`](Self::adjustments) then tells what was done to make it fit.
    ///
    /// A change that costs the player something, or lets the save be read in two ways, is a
    /// [`StoryError::Misfit`].
    pub fn restore(plot: &Plot, save: impl AsRef<[u8]>) -> Result<Self, StoryError> {
        let (story, misfits) = Self::salvage(plot, save)?;
        if misfits.is_empty() { Ok(story) } else { Err(StoryError::Misfit(misfits)) }
    }

    /// As [`restore`](Self::restore), but goes on in spite of misfits, with all that still fits.
    /// It gives their messages too.
    pub fn salvage(plot: &Plot, save: impl AsRef<[u8]>) -> Result<(Self, Vec<String>), StoryError> {
        let mut story = fit::fit(plot.original(), Save::open(save.as_ref())?)?;
        story.recording = Recording::after(save.as_ref());
        let misfits = story.adjustments().iter().filter(|it| it.misfit);
        let misfits = misfits.map(|it| it.message.clone()).collect();
        Ok((story, misfits))
    }

    /// What was done to fit its save to the plot. Empty for a story that was not restored.
    pub fn adjustments(&self) -> &[Adjustment] {
        &self.adjustments
    }
}
