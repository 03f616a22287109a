//! Plays the way to an ending again, but forgets one move. That is how players get stuck: in the
//! vault, without having wedged its door.

use rand::seq::IndexedRandom;

use super::stepper::{Manner, Move};
use super::{Plays, Position};
use crate::check::Findings;
use crate::explore::{Budget, Limit};

impl Plays<'_> {
    /// Leaves `at` where the other moves lead, or else at the start.
    pub(super) fn omit_a_move(
        &mut self,
        at: &mut Position,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let Some(path) = self.ways.choose(&mut self.rng).cloned() else { return Ok(()) };
        let (net, mut moves) = (self.net, path.moves());
        let willed = |it: &Move| {
            it.wants.iter().find(|it| !net.rules[it.rule].spends.is_empty()).map(|it| it.rule)
        };
        let mut rules: Vec<_> = moves.iter().filter_map(|it| willed(it)).collect();
        rules.sort_unstable();
        rules.dedup();
        // By rule and not by move, since most moves are walks.
        let omitted = rules.choose(&mut self.rng).copied();
        let last = moves.iter().rposition(|it| willed(it) == omitted);
        _ = last.map(|place| moves.remove(place));
        for next in moves.into_iter().filter(|it| !it.wants.is_empty()) {
            while at.state.now <= next.at && self.view(at).ending().is_none() {
                self.look_ahead(at, None);
                let is_sooner = |it: &Move| {
                    it.at < next.at || (it.at == next.at && it.manner == Manner::Waiting)
                };
                let step = self.idle_move().filter(is_sooner).unwrap_or_else(|| next.clone());
                if !self.advance(at, step, findings, budget)? {
                    *at = self.start();
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
