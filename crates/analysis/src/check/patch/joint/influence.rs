//! What a patch can have a bearing on, read off the rules alone: its cone of influence.

use petriplot_engine::net::{Cell, Condition, Conflict, Id, Rule, Test, cells_read};
use petriplot_syntax::plot::Firing;

use super::compare::{Comparison, Side};
use crate::check::logic::{all, any};

/// Whether a question that is open in a save is asked after the restore too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stability {
    Kept,
    /// It is, unless [`Comparison::ends_anew`] holds.
    UnlessItEnds,
    Changed,
}

/// Every cell that has a say in whether the rule fires, or in what it does.
fn cells_of(rule: &Rule) -> Vec<Cell> {
    let (footprint, mut cells) = (rule.footprint(), Vec::new());
    rule.tests().for_each(|test| test.each_cell(|cell| cells.push(cell)));
    footprint.expressions().for_each(|it| it.each_variable(&mut |&cell| cells.push(cell)));
    cells.extend(rule.takes.iter().flat_map(|it| it.pattern.cells()));
    cells.extend(rule.fired.filter(|_| rule.times.is_some()));
    cells
}

impl Comparison {
    /// By cell, whether the restore changes it before any rule fires.
    fn given(&self) -> Vec<bool> {
        let mut is_given = vec![false; self.net.cells];
        let puts = self.gifts.iter().flatten().flat_map(|it| &it.1);
        let copied = self.copies.iter().map(|&[_, to]| self.net.variables[to].cell);
        puts.map(|it| it.kind.index()).chain(copied).for_each(|cell| is_given[cell] = true);
        is_given
    }

    /// By rule, whether it is new, and is never ready unless a new will has been on.
    fn dormant(&self) -> Vec<bool> {
        let net = &self.net;
        let mut is_dormant = Vec::from_iter(self.sides.iter().map(|&it| it == Side::New));
        // Only the new plot has such cells, and they are 0 until one of its own rules fires.
        let mut is_empty = vec![false; net.cells];
        is_empty[self.old_kinds..net.kinds.len()].fill(true);
        let fired = net.rules.iter().zip(&is_dormant).filter_map(|it| it.0.fired.filter(|_| *it.1));
        fired.for_each(|cell| is_empty[cell] = true);
        net.initial.iter().for_each(|it| is_empty[it.kind.index()] = false);
        self.given().into_iter().zip(&mut is_empty).for_each(|(is_given, it)| *it &= !is_given);
        // A rule that both have makes old kinds of old kinds, and the same again of the same.
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for (id, rule) in net.rules.entries() {
                let fails = |test: &Test| match &test.condition {
                    Condition::Will(will) => will.index() >= self.old_wills,
                    Condition::Has(pattern) => pattern.cells().all(|it| is_empty[it]),
                    Condition::Fired { cell, .. } => is_empty[*cell],
                    Condition::Chance(_)
                    | Condition::If(_)
                    | Condition::All(_)
                    | Condition::Any(_)
                    | Condition::Not(_) => false,
                };
                let lacks = rule.takes.iter().any(|it| it.pattern.cells().all(|it| is_empty[it]));
                if is_dormant[id.index()] && !lacks && !rule.tests().any(fails) {
                    (is_dormant[id.index()], is_growing) = (false, true);
                    rule.footprint().changes(net).into_iter().for_each(|it| is_empty[it] = false);
                }
            }
            // It may pass a new kind on, once there is a token of that.
            for rule in net.rules.iter().zip(&self.sides).filter(|it| *it.1 == Side::Both) {
                let taken = rule.0.takes.iter().flat_map(|it| it.pattern.cells());
                if taken.filter(|&it| it >= self.old_kinds).any(|it| !is_empty[it]) {
                    for cell in rule.0.footprint().filled() {
                        is_growing |= std::mem::take(&mut is_empty[cell]);
                    }
                }
            }
        }
        is_dormant
    }

    /// Whether all that bears on the old plot's endings is as it was, for a player who wants
    /// nothing new.
    pub(super) fn leaves_ways_alone(&self) -> bool {
        let (net, is_dormant) = (&self.net, self.dormant());
        let awake = Vec::from_iter(net.rules.entries().filter(|it| !is_dormant[it.0.index()]));
        let changes = Vec::from_iter(awake.iter().map(|it| it.1.footprint().changes(net)));
        let (mut bears, mut is_relevant) = (vec![false; net.cells], vec![false; net.rules.len()]);
        let old_endings = self.endings.iter().filter(|it| it.1 != Side::New);
        old_endings.flat_map(|it| cells_read(&it.0.tests)).for_each(|it| bears[it] = true);
        let mut conflicts: Vec<Id<Conflict>> = Vec::new();
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for (&(id, rule), changes) in awake.iter().zip(&changes) {
                // Any rule can take the one firing of a step, pass a turn, or keep a story alive.
                let is_in_the_way = net.firing == Firing::One
                    || self.endings.is_empty()
                    || (net.turns && self.sides[id.index()] != Side::New);
                let matters = is_in_the_way
                    || changes.iter().any(|&it| bears[it])
                    || rule.conflicts.iter().any(|it| conflicts.contains(it));
                if matters && !std::mem::replace(&mut is_relevant[id.index()], true) {
                    is_growing = true;
                    conflicts.extend(&rule.conflicts);
                    let tested =
                        rule.conflicts.iter().flat_map(|&it| cells_read(&net.conflicts[it].tests));
                    cells_of(rule).into_iter().chain(tested).for_each(|it| bears[it] = true);
                }
            }
        }
        is_relevant
            .iter()
            .zip(&self.sides)
            .all(|(is_relevant, &side)| !is_relevant || side == Side::Both)
            && conflicts.iter().all(|it| self.conflict_sides[it.index()] == Side::Both)
            && self.endings.iter().all(|it| it.1 != Side::Old)
            && self.given().into_iter().zip(bears).all(|(is_given, bears)| !(is_given && bears))
    }

    /// By cell, whether it may change between a save and the step after its restore; and the kinds
    /// that may gain tokens then.
    pub(super) fn disturbed(&self) -> (Vec<bool>, Vec<Cell>) {
        let (net, mut is_disturbed) = (&self.net, self.given());
        let mut filled = Vec::from_iter((0..net.kinds.len()).filter(|&it| is_disturbed[it]));
        let mut left = net.instants.clone();
        let is_dormant = self.dormant();
        left.retain(|it| self.sides[it.index()] != Side::Old && !is_dormant[it.index()]);
        // No instant rule of the old plot is ready in a save.
        while let Some(place) = left.iter().position(|&it| {
            !self.is_ready_alike[it.index()]
                || cells_of(&net.rules[it]).iter().any(|&it| is_disturbed[it])
        }) {
            let footprint = net.rules[left.swap_remove(place)].footprint();
            footprint.changes(net).into_iter().for_each(|it| is_disturbed[it] = true);
            filled.extend(footprint.filled());
        }
        (is_disturbed, filled)
    }

    /// For a conflict of the old plot that asks.
    pub fn stability(&self, conflict: Id<Conflict>) -> Stability {
        let (net, is_disturbed) = (&self.net, self.disturbed().0);
        let (mut conflicts, mut done, mut cells) = (vec![conflict], 0, Vec::new());
        let (mut is_alike, mut is_renamed) = (true, false);
        while let Some(&conflict) = conflicts.get(done) {
            is_alike &= self.conflict_sides[conflict.index()] == Side::Both;
            cells.extend(cells_read(&net.conflicts[conflict].tests));
            for &rule in &net.conflicts[conflict].between {
                is_alike &= self.is_ready_alike[rule.index()];
                is_renamed |= self.keeps_name.get(rule.index()) == Some(&false);
                cells.extend(cells_of(&net.rules[rule]));
                let linked = Vec::from_iter(
                    net.rules[rule].conflicts.iter().filter(|it| !conflicts.contains(it)),
                );
                conflicts.extend(linked);
            }
            done += 1;
        }
        cells.extend(
            self.endings
                .iter()
                .filter(|it| it.1 != Side::Old)
                .flat_map(|it| cells_read(&it.0.tests)),
        );
        // Names key the luck that orders conflicts.
        if !is_alike
            || (is_renamed && conflicts.len() > 1)
            || cells.iter().any(|&it| is_disturbed[it])
        {
            Stability::Changed
        } else if self.endings.iter().any(|it| it.1 == Side::New) {
            Stability::UnlessItEnds
        } else {
            Stability::Kept
        }
    }

    /// Holds in a state of the old plot in which an ending that the patch has brought does.
    pub fn ends_anew(&self) -> Test {
        any(self.endings.iter().filter(|it| it.1 == Side::New).map(|it| all(it.0.tests.clone())))
    }
}
