//! Wills and luck fixed in advance, to replay a play or to force an outcome.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_syntax::plot::Step;

use super::{Outcome, Taken};
use crate::net::{Chance, Conflict, Id, Kind, Rule, Wait, Will};

/// One token's wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Drawn {
    pub wait: Id<Wait>,
    pub kind: Id<Kind>,
    pub serial: u64,
}

/// What a script says happens if the plot allows it. What it leaves out is drawn as usual.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Before this step the script is complete: no simulated will is on, no other chance comes up,
    /// and no other wait runs out unless it must.
    pub until: Step,
    /// The [`super::Opening::luck`] of the play, for [`super::Run::scripted`].
    pub opening: Vec<Taken>,
    /// How long each lasts.
    pub waits: BTreeMap<Drawn, Step>,
    pub cues: BTreeMap<Step, Cue>,
}

/// The script's entry for one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cue {
    pub wills: Vec<Id<Will>>,
    pub chances: Vec<(Id<Chance>, bool)>,
    /// The redrawn waits that are over in this step.
    pub redrawn: BTreeSet<Drawn>,
    /// In the order of resolving.
    pub winners: Vec<(Id<Conflict>, Id<Rule>)>,
    pub turns: Vec<Id<Rule>>,
    pub taken: Vec<Taken>,
}

impl Cue {
    /// Makes the same rules fire, in the same way, once they are ready.
    pub fn repeating(outcome: &Outcome) -> Self {
        let Outcome { winners, turns, taken, .. } = outcome.clone();
        Self { winners, turns, taken, ..Self::default() }
    }
}
