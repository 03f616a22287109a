//! The shortcut for a [`UsualFiring`].

use petriplot_syntax::plot::Firing;

use super::Play;
use super::marking::Marking;
use super::rules::{CompiledRule, UsualFiring};
use super::tables::Tables;
use crate::net::{Id, Rule};

impl Play<'_> {
    /// Fires a rule that has no other firing beside it, if the shortcut applies.
    #[inline(always)]
    pub(super) fn fire_as_usual(&mut self, tables: &Tables, rule: &CompiledRule) -> bool {
        let Some(usual) = self.as_usual(tables, rule) else { return false };
        self.apply(usual);
        true
    }

    #[inline(always)]
    fn as_usual<'a>(&self, tables: &Tables, rule: &'a CompiledRule) -> Option<&'a UsualFiring> {
        let Marking { state, most_tokens, .. } = &self.marking;
        rule.usual.as_ref().filter(|usual| {
            let mut off = 0;
            usual.cells.each(|&(cell, before, _)| off |= state.cells[cell] ^ before);
            (off == 0) & (state.young.len() == tables.clocks) & (usual.most_tokens <= *most_tokens)
        })
    }

    #[inline(always)]
    fn apply(&mut self, usual: &UsualFiring) {
        let Marking { state, born, .. } = &mut self.marking;
        let (cells, now) = (&mut state.cells[..], state.now);
        usual.cells.each(|&(cell, _, after)| cells[cell] = after);
        usual.arrivals.each(|&(kind, cell, count)| {
            born[kind] = now;
            cells[cell] += count;
        });
        usual.gates.each(
            #[inline(always)]
            |gate| self.agenda.apply(gate, true),
        );
    }

    /// Fires the ready rules without drawing their order, if all are usual and none affects another.
    pub(super) fn fire_independently(&mut self, tables: &Tables) -> bool {
        let join = |bits: u64, rule: &Id<Rule>| {
            let signature = self.as_usual(tables, &tables.rules[rule.index()])?.signature;
            (bits & signature == 0).then_some(bits | signature)
        };
        if tables.net.firing == Firing::One || self.ready.iter().try_fold(0, join).is_none() {
            return false;
        }
        for at in 0..self.ready.len() {
            let id = self.ready[at];
            tables.rules[id.index()].usual.iter().for_each(|usual| self.apply(usual));
            self.note_firing(tables, id);
            self.fired.push(id);
        }
        true
    }
}
