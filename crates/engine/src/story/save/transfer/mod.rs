//! What a restore does to *every* save of an older plot, for the checker's proofs.
//!
//! The rules of restoring are not written a second time. Made-up saves, *probes*, go through the
//! real `Fitter`, and what comes out is read off. That rests on how the fitter works: it deals with
//! each kind of token, variable and action by itself, and only with an episode's first tokens does
//! it look further, at how far the episodes around them have come.

mod gifts;
mod hazards;
mod mapping;
mod probe;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub use self::gifts::Gift;
pub use self::hazards::Hazard;
pub use self::mapping::{Mapping, Source};
use self::probe::Prober;
use super::adapt::adapted;
use super::file::Save;
use super::fit::Fitted;
use super::resume::place;
use super::write::drawn_waits;
use crate::net::{Id, Net, Wait};
use crate::step::{Drawn, State};
use crate::story::{Adjustment, Plot, Story};

pub struct Transfer {
    /// Every save that is refused meets one of these, unless its inputs or its open question are
    /// the cause. A save may meet one and still restore.
    pub hazards: Vec<Hazard>,
    /// None if the state after a restore follows from the one before in no way that this can say.
    pub mapping: Option<Mapping>,
    /// Whether kinds of token become one whose age is tested. Its ages then say less than theirs.
    pub merges_ages: bool,
    new: Plot,
    /// A fitted save with every kind of token.
    fullest: Save,
    /// The new plot with room for all those, by the episodes that count from the restore.
    variants: HashMap<BTreeSet<String>, Arc<Net>>,
}

/// A save as a restore places it, before any instant rule has fired.
pub struct Placed {
    pub net: Arc<Net>,
    /// With the waits that have run out marked in it.
    pub state: State,
    /// The waits that the save has not drawn, each with its token's place among the young ones.
    pub undrawn: Vec<(usize, Id<Wait>)>,
    pub has_ended: bool,
    pub adjustments: Vec<Adjustment>,
}

impl Transfer {
    /// None if `may_go_on` says no. It is asked before each probe.
    pub fn new(old: &Plot, new: &Plot, may_go_on: &dyn Fn() -> bool) -> Option<Self> {
        let prober = Prober::new(old, new, may_go_on);
        let (fullest, barest) = (prober.fit(&prober.fullest())?, prober.fit(&prober.barest())?);
        let net = adapted(new, &fullest.save, &barest.episodes).net;
        let kinds = prober.kinds_in(&net, &fullest);
        let mut hazards = prober.hazards(&net, &fullest)?;
        let gifts = prober.gifts(&net, &mut hazards)?;
        let mut images = Vec::from_iter(kinds.iter().flatten().copied());
        images.sort_unstable();
        let mut merged = images.chunk_by(|a, b| a == b).filter(|it| it.len() > 1).peekable();
        let gifts = gifts.filter(|_| merged.peek().is_none());
        let merges_ages = merged.any(|it| net.kinds[it[0]].arrivals.is_some());
        let mapping = gifts.and_then(|gifts| prober.mapping(&net, kinds, gifts));
        let variants = HashMap::from([(barest.episodes.late(), net)]);
        Some(Self {
            hazards,
            mapping,
            merges_ages,
            new: new.clone(),
            fullest: fullest.save,
            variants,
        })
    }

    /// Saves a story of the old plot, and restores it up to the instant rules. Saves share their
    /// nets as far as they can.
    pub fn place(&mut self, story: &Story) -> Placed {
        let Fitted { save, episodes, actions, mut adjustments } =
            Fitted::new(&self.new, Save::of(story));
        let variant = || adapted(&self.new, &self.fullest, &episodes).net;
        let net = Arc::clone(self.variants.entry(episodes.late()).or_insert_with(variant));
        let (mut state, _, waits) = place(&net, &save, &actions, &mut adjustments);
        let (now, mut undrawn) = (state.now, Vec::new());
        for (index, cohort) in state.young.iter_mut().enumerate() {
            for wait in drawn_waits(&net, cohort.kind) {
                match waits.get(&Drawn { wait, kind: cohort.kind, serial: cohort.serial }) {
                    Some(&length) if length < now - cohort.born => {
                        cohort.run_out |= net.kinds[cohort.kind].bit_of(wait);
                    }
                    Some(_) => {}
                    None => undrawn.push((index, wait)),
                }
            }
        }
        let (has_ended, adjustments) = (save.ending.is_some(), adjustments.list);
        Placed { net, state, undrawn, has_ended, adjustments }
    }
}
