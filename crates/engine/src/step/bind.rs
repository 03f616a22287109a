//! Chooses a binding for a rule that reads the fields of the tokens that it takes.
//!
//! A *case* gives each bound take one kind of token. The rule can fire in the cases in which its
//! tests hold and its takes can be met. A case is drawn in proportion to its number of ways to meet
//! them.

use std::ops::ControlFlow;

use petriplot_syntax::plot::Expression;

use super::{Choices, Draws, Halt, State, View, ways};
use crate::net::{Binding, Cell, Id, Made, Net, Pattern, Put, Rule, Take};

/// So many cases are tried at most. Fewer may pass: see [`ways::MAX_WAYS`].
const MAX_CASES: u64 = 1 << 22;

#[derive(Clone)]
pub struct Case<'a> {
    binding: &'a Binding,
    /// For each bound take, which of its pattern's matches it is given.
    matches: Vec<usize>,
    /// The rule's takes, with the bound ones narrowed to that.
    pub takes: Vec<Take>,
}

impl<'a> Case<'a> {
    fn bundles(&self) -> impl Iterator<Item = &[Take]> {
        self.takes.chunk_by(Take::competes)
    }

    fn fields(&self) -> impl Iterator<Item = (Cell, i64)> {
        let each = self.binding.bound.iter().zip(&self.matches);
        each.flat_map(|(bound, &at)| bound.fields.iter().map(move |(cell, all)| (*cell, all[at])))
    }

    fn value(&self, state: &State, expression: &Expression<Cell>) -> i64 {
        expression.value(&|&cell| {
            self.fields().find(|field| field.0 == cell).map_or(state.cells[cell], |field| field.1)
        })
    }

    /// The tokens whose fields are computed.
    pub fn made(&self, state: &State) -> impl Iterator<Item = Put> {
        self.binding.made.iter().map(|Made { moved, count, fields, kinds }| {
            let first = moved.map_or(0, |bound| self.matches[bound]);
            let index = fields.iter().rfold(first, |index, &(ref to, min, max)| {
                let offset = self.value(state, to).clamp(min, max).abs_diff(min);
                index * (max.abs_diff(min) as usize + 1) + offset as usize
            });
            Put { kind: kinds[index], count: *count }
        })
    }

    /// Writes the fields into their cells, where the body reads them.
    pub fn show(&self, state: &mut State) {
        self.fields().for_each(|(cell, value)| state.cells[cell] = value);
    }

    pub fn hide(&self, state: &mut State) {
        self.fields().for_each(|(cell, _)| state.cells[cell] = 0);
    }

    /// Visits the cases that complete this partial one, and in which the rule's tests hold.
    fn extend(
        &mut self,
        state: &State,
        rule: &Rule,
        visit: &mut impl FnMut(&Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(bound) = self.binding.bound.get(self.matches.len()) else {
            let holds = self.binding.tests.iter().all(|(_, test)| self.value(state, test) != 0);
            return if holds { visit(self) } else { ControlFlow::Continue(()) };
        };
        let Take { place, ref pattern, ref onward, bundle } = rule.takes[bound.take];
        for (index, &found) in pattern.matches.iter().enumerate() {
            if state.cells[found.kind.index()] > 0 {
                let pattern = Pattern { matches: vec![found], ..*pattern };
                let onward = onward.get(index).copied().into_iter().collect();
                self.takes[bound.take] = Take { place, pattern, onward, bundle };
                self.matches.push(index);
                self.extend(state, rule, visit)?;
                self.matches.pop();
            }
        }
        ControlFlow::Continue(())
    }

    fn blank(rule: &'a Rule, binding: &'a Binding) -> Self {
        Self { binding, matches: Vec::new(), takes: rule.takes.clone() }
    }
}

fn has_too_many_cases(state: &State, rule: &Rule, binding: &Binding) -> bool {
    let kinds = binding.bound.iter().map(|bound| {
        rule.takes[bound.take].pattern.cells().filter(|&cell| state.cells[cell] > 0).count() as u64
    });
    binding.bound.len() > 1 && kinds.fold(1, u64::saturating_mul) > MAX_CASES
}

impl View<'_> {
    /// Whether the rule can be given tokens for which its tests of their fields hold. Also true if
    /// there are too many to try, so that its firing stops the story with that cause.
    #[inline]
    pub fn can_bind(self, rule: &Rule, draws: &mut impl Draws) -> bool {
        rule.binding.as_ref().is_none_or(|binding| {
            let mut until_met =
                |case: &Case| match case.bundles().all(|it| self.can_meet(it, draws)) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                };
            has_too_many_cases(self.state, rule, binding)
                || Case::blank(rule, binding).extend(self.state, rule, &mut until_met).is_break()
        })
    }
}

/// Draws the case for a rule that can fire. None if the rule has no binding.
#[inline]
pub fn choose<'a>(
    net: &'a Net,
    state: &State,
    firing: (Id<Rule>, u32),
    choices: &mut impl Choices,
) -> Result<Option<Case<'a>>, Halt> {
    let Some(binding) = &net.rules[firing.0].binding else { return Ok(None) };
    choose_among_cases(net, state, firing, binding, choices).map(Some)
}

fn choose_among_cases<'a>(
    net: &'a Net,
    state: &State,
    (id, round): (Id<Rule>, u32),
    binding: &'a Binding,
    choices: &mut impl Choices,
) -> Result<Case<'a>, Halt> {
    let (rule, view) = (&net.rules[id], View { net, state });
    if has_too_many_cases(state, rule, binding) {
        return Err(Halt::TooManyWays(id));
    }
    let (mut cases, mut ln_ways) = (Vec::new(), Vec::new());
    let listing = Case::blank(rule, binding).extend(state, rule, &mut |case| {
        if case.bundles().all(|bundle| view.can_meet(bundle, choices)) {
            match case.bundles().map(|it| ways::ln_count(view, it, choices)).sum() {
                Some(ln) if cases.len() < ways::MAX_WAYS as usize => ln_ways.push(ln),
                _ => return ControlFlow::Break(()),
            }
            cases.push(case.clone());
        }
        ControlFlow::Continue(())
    });
    if listing.is_break() {
        return Err(Halt::TooManyWays(id));
    }
    let is_dictated = |take: &Take| {
        let wanted = (take.place, take.pattern.matches[0].kind);
        let mut dictated = choices.dictated(state.now).iter();
        dictated.any(|it| it.is_for((id, round)) && (it.take, it.kind) == wanted)
    };
    let dictated =
        |case: &Case| binding.bound.iter().filter(|it| is_dictated(&case.takes[it.take])).count();
    let most = cases.iter().map(dictated).max().unwrap_or(0);
    if most > 0 {
        // Luck decides only the takes that are not dictated.
        let fitting = cases.into_iter().zip(ln_ways).filter(|(case, _)| dictated(case) == most);
        (cases, ln_ways) = fitting.unzip();
    }
    let index = match most == binding.bound.len() {
        true => 0,
        false => {
            ways::pick_by_logarithm(&mut ln_ways, &mut |weights| choices.pick(net, id, weights))
        }
    };
    Ok(cases.swap_remove(index))
}
