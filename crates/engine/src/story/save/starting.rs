//! A plot whose plays start from a save, so that every command can go on from one.

use std::collections::BTreeMap;
use std::sync::Arc;

use petriplot_syntax::source::LoadError;

use super::write::drawn_waits;
use crate::net::{Net, Resumed};
use crate::step::{Drawn, State};
use crate::story::{Plot, Story};

impl Plot {
    /// The same plot, if it was loaded with no save.
    pub(in crate::story) fn at_its_save(self) -> Result<Self, LoadError> {
        let Some(file) = self.net.sources.save else { return Ok(self) };
        let file = self.net.sources.file(file);
        let refuse = |message| LoadError::about_file(&file.name, message);
        let story = Story::restore(&self, &file.text).map_err(|it| refuse(it.to_string()))?;
        match story.ending() {
            Some(ending) => Err(refuse(format!("the save's story has ended, with `{ending}`"))),
            None => Ok(story.as_start()),
        }
    }
}

impl Story {
    /// The net that it runs on, and its state as a search holds it.
    #[doc(hidden)]
    pub fn position(&self) -> (Arc<Net>, State) {
        let (mut net, state) = (Arc::clone(&self.plot.net), self.run.known_state(&self.plot.net));
        // The proofs take it that no action fires more often than its `times`, which a patch can lower.
        for (id, rule) in self.plot.net.rules.entries() {
            if let Some((cell, times)) = rule.fired.zip(rule.times)
                && state.cells[cell] > times.into()
            {
                Arc::make_mut(&mut net).rules[id].times =
                    Some(state.cells[cell].try_into().unwrap_or(u32::MAX));
            }
        }
        (net, state)
    }

    /// Its plot, with plays that start where the story is now.
    #[doc(hidden)]
    pub fn as_start(&self) -> Plot {
        let ((net, state), mut waits) = (self.position(), BTreeMap::new());
        let (net, luck) = (&*net, &self.run.luck);
        for cohort in &state.young {
            for wait in drawn_waits(net, cohort.kind) {
                let drawn = Drawn { wait, kind: cohort.kind, serial: cohort.serial };
                waits.insert(drawn, luck.length(net, wait, cohort));
            }
        }
        let resumed =
            Resumed { state, waits, seed: self.seed, times_ready: luck.times_ready.clone() };
        self.plot.with_net(Net { resumed: Some(resumed.into()), ..net.clone() })
    }
}
