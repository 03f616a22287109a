//! Finds the new part that one which is gone may have become.

use std::collections::HashMap;

use super::episodes::Episodes;

/// The parts of one sort that a patch has added. One may be a part that is gone, renamed within its
/// episode, or moved to another episode under its old name.
pub struct Heirs<T> {
    by_last_name: HashMap<String, Vec<T>>,
    by_episode: HashMap<String, Vec<T>>,
}

impl<T: Copy> Heirs<T> {
    pub fn new<'n>(episodes: &Episodes, added: impl IntoIterator<Item = (&'n str, T)>) -> Self {
        let mut heirs = Self { by_last_name: HashMap::new(), by_episode: HashMap::new() };
        for (name, part) in added {
            heirs.by_last_name.entry(last_name(name).into()).or_default().push(part);
            heirs.by_episode.entry(episodes.space(name).into()).or_default().push(part);
        }
        heirs
    }

    /// Those that the part called `gone` may have become, the likeliest first.
    pub fn of(&self, episodes: &Episodes, gone: &str) -> impl Iterator<Item = T> {
        let moved = self.by_last_name.get(last_name(gone));
        moved.into_iter().chain(self.by_episode.get(episodes.space(gone))).flatten().copied()
    }
}

fn last_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
