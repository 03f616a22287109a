//! The opening: before step 0 the instant rules that are ready fire, and luck picks their tokens.

use std::collections::BTreeMap;

use super::choices::Picks;
use super::instants::Instants;
use super::{Halt, Key, OnlyTokens, Outcome, Outlines, Scheduler, State, Taken};
use crate::net::{Id, Net, Rule};

/// Keeps these draws apart from those that a rule makes in a step.
const OPENING: u64 = 2;

/// Testing every instant rule this many times costs about as much as building their worklist.
const LONG_CHAIN: u32 = 256;

/// One way that the opening can go. `explore::openings` lists them all.
#[derive(Clone, Default)]
pub struct Opening {
    pub state: State,
    pub outcome: Outcome,
    /// The tokens that each firing took, where it had a choice. Empty if there is no other way.
    pub luck: Vec<Taken>,
    pub halt: Option<Halt>,
}

impl Opening {
    /// The opening that takes the first option at every choice.
    pub fn of(net: &Net) -> Self {
        Self::listed(net, &[])
    }

    /// The opening with that `luck`, and the first option wherever that says nothing.
    pub fn listed(net: &Net, luck: &[Taken]) -> Self {
        Self::play(net, State::declared(net), luck, None)
    }

    /// With the `forced` luck, and the rest drawn from `seed`.
    pub fn drawn(net: &Net, seed: u64, forced: &[Taken]) -> Self {
        Self::play(net, State::declared(net), forced, Some(Key::new(seed)))
    }

    /// The same for a state that no step has led to, such as a save's.
    pub fn at(net: &Net, state: State, seed: u64) -> Self {
        let key = Key::new(seed).at(state.now as u64);
        Self::play(net, state, &[], Some(key))
    }

    /// An entry of `given` with no round applies to every firing of its rule.
    fn play(net: &Net, mut state: State, given: &[Taken], key: Option<Key>) -> Self {
        let (mut scheduler, mut luck) = (Scheduler::default(), Vec::new());
        let mut draw = OnlyTokens(Draw { key, ..Draw::default() });
        let mut by_round: BTreeMap<u32, Vec<Taken>> = BTreeMap::new();
        given.iter().for_each(|&it| by_round.entry(it.round).or_default().push(it));
        let halt = loop {
            let (round, taken) = (scheduler.outcome.round + 1, scheduler.outcome.taken.len());
            let its = [round, 0].into_iter().filter_map(|it| by_round.get(&it)).flatten();
            draw.0.given = its.map(|&it| Taken { round, ..it }).collect();
            if round == LONG_CHAIN {
                scheduler.instants = Some(Instants::new(net, Outlines::new(net).into()));
            }
            let now = state.now;
            match scheduler.fire_instant(net, &mut state, now, &mut draw) {
                Ok(Some(rule)) => {
                    let was_given = draw.0.given.iter().any(|it| it.rule == rule);
                    if std::mem::take(&mut draw.0.has_picked) || was_given {
                        luck.extend_from_slice(&scheduler.outcome.taken[taken..]);
                    }
                }
                end => break end.err(),
            }
        };
        Self { state, outcome: scheduler.outcome, luck, halt }
    }
}

#[derive(Default)]
struct Draw {
    /// None to take the first way.
    key: Option<Key>,
    given: Vec<Taken>,
    /// How many picks each rule has made, so that editing one leaves the luck of the others alone.
    picks: BTreeMap<Id<Rule>, u64>,
    has_picked: bool,
}

impl Picks for Draw {
    fn dictated(&self) -> &[Taken] {
        &self.given
    }

    fn pick(&mut self, net: &Net, rule: Id<Rule>, weights: &[f64]) -> usize {
        self.has_picked = true;
        let nth = self.picks.entry(rule).and_modify(|nth| *nth += 1).or_default();
        let site = net.rules[rule].site.key;
        self.key.map_or(0, |key| key.at(site).at(0).at(OPENING).at(*nth).pick(weights))
    }
}
