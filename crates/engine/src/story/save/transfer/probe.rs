//! Made-up saves of the old plot, and what the fitter makes of them.

use std::collections::HashMap;

use petriplot_syntax::compose::IS_RUNNING;

use crate::net::{Id, Kind, Net};
use crate::story::save::episodes::owner;
use crate::story::save::file::{Batch, Look, Save, TokenGroup};
use crate::story::save::fit::Fitted;
use crate::story::save::write::{first_counts, look};
use crate::story::{Plot, Story};

/// A probe's step is later than any of its tokens' births.
const STEP: u32 = 1000;

/// What a made-up save holds. No play need come to it.
#[derive(Clone)]
pub struct Probe {
    pub step: u32,
    /// By kind.
    pub counts: Vec<u32>,
    /// By variable.
    pub values: Vec<i64>,
    /// By rule: how often it has fired in this run of its episode, and as often in an earlier one.
    pub fired: Vec<u64>,
}

pub struct Prober<'a> {
    pub old: &'a Plot,
    pub new: &'a Plot,
    may_go_on: &'a dyn Fn() -> bool,
    blank: Save,
    /// By kind: its look, and the step in which its tokens are born.
    pub looks: Vec<Option<(Look, u32)>>,
    /// By kind, how many tokens the story or their episode starts with.
    pub first_counts: Vec<u64>,
}

impl<'a> Prober<'a> {
    pub fn new(old: &'a Plot, new: &'a Plot, may_go_on: &'a dyn Fn() -> bool) -> Self {
        let net = &*old.net;
        let mut blank = Save::of(&Story::new(old, 0));
        (blank.ending, blank.effects) = (None, Vec::new());
        // An episode that is started runs from later than the one around it.
        let born = |container: &str| {
            let name = format!("{}.", owner(container, IS_RUNNING)?);
            let around =
                name.match_indices('.').map(|(dot, _)| format!("{}.is-started", &name[..dot]));
            Some(around.filter(|it| net.rules.find(it).is_some()).count() as u32)
        };
        let looks = net.kinds.ids().map(|kind| {
            let look = look(net, kind)?;
            let born = born(&look.container).unwrap_or(0);
            Some((look, born))
        });
        Self { old, new, may_go_on, blank, looks: looks.collect(), first_counts: first_counts(net) }
    }

    /// With no token, and nothing fired.
    pub fn barest(&self) -> Probe {
        let net = &self.old.net;
        Probe {
            step: STEP,
            counts: vec![0; net.kinds.len()],
            values: net.variables.iter().map(|it| it.initial).collect(),
            fired: vec![0; net.rules.len()],
        }
    }

    /// With a token of every kind.
    pub fn fullest(&self) -> Probe {
        Probe { counts: vec![1; self.looks.len()], ..self.barest() }
    }

    /// None if the work has to stop. Each group of tokens has its kind's index, plus 1, for its
    /// `arrivals`, and each action the same for its `ready`, so that they can be found again.
    pub fn fit(&self, probe: &Probe) -> Option<Fitted> {
        let (net, mut save) = (&self.old.net, self.blank.clone());
        (save.step, save.horizon) = (probe.step, probe.step);
        let group = |(index, look): (usize, &Option<(Look, u32)>)| {
            let (count, initial) = (probe.counts[index], self.first_counts[index]);
            let (look, born) = look.as_ref().filter(|_| count > 0 || initial > 0)?;
            let batches = Vec::from_iter((count > 0).then(|| Batch::settled(count, *born)));
            let (look, arrivals) = (look.clone(), index as u64 + 1);
            Some(TokenGroup { look, initial, arrivals, batches, is_left_over: false })
        };
        save.tokens = self.looks.iter().enumerate().filter_map(group).collect();
        for (name, value) in net.variables.names().zip(&probe.values) {
            *save.variables.get_mut(name)? = value.to_string();
        }
        for (index, (name, &fired)) in net.rules.names().zip(&probe.fired).enumerate() {
            let counts = save.actions.get_mut(name)?;
            (counts.fired, counts.earlier, counts.ready) = (2 * fired, fired, index as u64 + 1);
        }
        (self.may_go_on)().then(|| Fitted::new(self.new, save))
    }

    /// By old kind, what its tokens are in `net`. `fullest` is the fitted probe of that name.
    pub fn kinds_in(&self, net: &Net, fullest: &Fitted) -> Vec<Option<Id<Kind>>> {
        let (by_look, mut kinds) = (by_look(net), vec![None; self.looks.len()]);
        for (kind, group) in kept(fullest) {
            kinds[kind.index()] = by_look.get(&group.look).copied();
        }
        kinds
    }
}

/// The probe's own tokens that are still there, each with its old kind.
pub fn kept(fitted: &Fitted) -> impl Iterator<Item = (Id<Kind>, &TokenGroup)> {
    let held = fitted.save.tokens.iter().filter(|it| it.count() > 0);
    held.filter_map(|it| Some((Id::new(it.arrivals.checked_sub(1)? as usize), it)))
}

pub fn by_look(net: &Net) -> HashMap<Look, Id<Kind>> {
    net.kinds.ids().filter_map(|id| Some((look(net, id)?, id))).collect()
}
