//! Merges the optional rules that a slice cannot tell apart.
//!
//! Keeping something that fifty episodes share brings fifty rules, each of which may take it in any
//! step. Trying all their subsets would never end, but only a few of them can fire together.

use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Id, Kind, Net, Put, Rule};
use petriplot_syntax::plot::{Firing, Step, Weight};

use super::Slice;
use crate::check::model::Model;
use crate::check::model::logic::{cells_read, surely};

/// All that a rule needs and does, wills and luck aside.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    priority: i32,
    cell: Cell,
    count: u32,
    age: Option<Step>,
    onward: Vec<Id<Kind>>,
    puts: Vec<Put>,
}

/// The plot's rule that is `spared` stays as it is.
pub fn merge_alike(slice: &mut Slice, model: &Model, spared: Option<Id<Rule>>) {
    if slice.net.firing == Firing::One || slice.net.turns {
        return;
    }
    let mut groups = BTreeMap::<Likeness, Vec<Id<Rule>>>::new();
    for (id, rule) in slice.net.rules.entries() {
        let can_merge = slice.is_optional[id.index()] && Some(slice.rules[id.index()]) != spared;
        if let Some(likeness) = Likeness::of(&slice.net, rule).filter(|_| can_merge) {
            groups.entry(likeness).or_default().push(id);
        }
    }
    for (Likeness { cell, count, .. }, rules) in groups {
        let at_once = (slice.start.cells[cell] / i64::from(count)) as usize;
        if model.movers.can_raise(cell) || rules.len() <= at_once {
            continue;
        }
        for (place, id) in rules.into_iter().enumerate() {
            let rule = &mut slice.net.rules[id];
            // The first is the chance that makes it optional.
            rule.open_tests.truncate(1);
            rule.state_tests.extend((place >= at_once).then(|| surely(false)));
        }
    }
}

impl Likeness {
    /// None unless the rule has one take of one kind, and reads nothing else of the state.
    fn of(net: &Net, rule: &Rule) -> Option<Self> {
        let [take] = &rule.takes[..] else { return None };
        let [found] = take.pattern.matches[..] else { return None };
        let wait = take.pattern.age.map(|wait| &net.waits[wait]);
        let is_plain = wait.is_none_or(|it| !it.law.is_drawn() && it.lapses.is_none())
            && rule.state_tests.is_empty()
            && cells_read(&rule.open_tests).is_empty()
            && (rule.still.is_empty() && rule.body.is_empty() && rule.clears.is_empty())
            && (rule.conflicts.is_empty() && rule.fired.is_none() && rule.binding.is_none())
            && rule.needs.iter().all(|&cell| cell == found.kind.index())
            && matches!(rule.weight, Weight::Fixed(_));
        is_plain.then(|| Self {
            priority: rule.priority,
            cell: found.kind.index(),
            count: take.pattern.count,
            age: wait.map(|it| it.law.shortest),
            onward: take.onward.clone(),
            puts: rule.puts.clone(),
        })
    }
}
