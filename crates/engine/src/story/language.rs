//! The language that a story speaks to its player.
//!
//! A line is put into the plot's own words when it is said, and translated when the game takes it.
//! So the play, its saves and its trace are the same in every language.

use super::changes::Reported;
use super::{Effect, Story, StoryError};
use crate::Translation;

impl Story {
    /// From now on its lines, offers and labels are in that language, or with `None` in the plot's
    /// own. That holds for the effects that wait, too. A save holds no language, so give a restored
    /// story its language again.
    pub fn set_language(&mut self, translation: Option<&Translation>) -> Result<(), StoryError> {
        if translation.is_some_and(|it| !it.is_of(self.plot())) {
            return Err(StoryError::Refused("this translation was loaded for another plot".into()));
        }
        (self.language, self.reported) = (translation.cloned(), Reported::default());
        Ok(())
    }

    /// The translation's language, such as `pl`. None while it speaks the plot's own.
    pub fn language(&self) -> Option<&str> {
        self.language.as_ref().map(Translation::language)
    }

    /// The effect as the game is to have it.
    pub(super) fn delivered(&self, mut effect: Effect) -> Effect {
        if let Effect::Say { step, id, text, speaker, speaker_label, parts, values, .. } =
            &mut effect
        {
            let values = std::mem::take(values);
            let Some(language) = &self.language else { return effect };
            let variables = &self.plot.net.variables;
            let variable = |it| self.run.state().cells[variables[it].cell];
            if let Some(translated) = language.line(id, (*step).into(), text, values, variable) {
                (*text, *parts) = translated;
            }
            let label = speaker.as_ref().and_then(|name| language.speaker(self.plot(), name));
            *speaker_label = label.map(str::to_owned).or(speaker_label.take());
        }
        effect
    }
}
