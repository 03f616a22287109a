//! Saves. They hold names and never positions, so that they outlast changes to the plot.

mod file;
mod fit;
mod renames;
mod tokens;
mod write;

pub use renames::Renames;

use self::file::Save;
use super::{Plot, Story, StoryError};

impl Story {
    /// A save with its checksum mended, as anybody could.
    #[cfg(all(feature = "cli", any(test, fuzzing)))]
    pub(crate) fn resealed(save: &[u8]) -> Option<String> {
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
    ///
    /// Parts may have been added, reordered, or renamed with `was`. Any other change that bears
    /// on the save is a [`StoryError::Misfit`].
    pub fn restore(plot: &Plot, save: impl AsRef<[u8]>) -> Result<Self, StoryError> {
        let (story, misfits) = Self::salvage(plot, save)?;
        if misfits.is_empty() { Ok(story) } else { Err(StoryError::Misfit(misfits)) }
    }

    /// As [`restore`](Self::restore), but drops or adjusts what does not fit, and lists it.
    pub fn salvage(plot: &Plot, save: impl AsRef<[u8]>) -> Result<(Self, Vec<String>), StoryError> {
        fit::fit(plot, Save::open(save.as_ref())?)
    }
}
