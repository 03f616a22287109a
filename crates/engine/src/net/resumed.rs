//! A start in the middle of the story, for the commands that go on from a save.

use std::collections::BTreeMap;

use petriplot_syntax::plot::Step;

use super::Net;
use crate::step::{Drawn, State};

#[derive(Clone, Debug, Default)]
pub struct Resumed {
    /// With the waits that have run out marked in it.
    pub state: State,
    /// The waits that were drawn before. Every sampled run keeps them, whatever its seed.
    pub waits: BTreeMap<Drawn, Step>,
    /// With these two, a run has the luck that the save's own story would have had.
    pub seed: u64,
    pub times_ready: Vec<u64>,
}

impl Net {
    /// The text of the save that its plays go on from.
    pub fn save(&self) -> Option<&str> {
        self.sources.save.map(|file| self.sources.file(file).text.trim())
    }
}
