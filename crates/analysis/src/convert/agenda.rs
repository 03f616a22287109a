//! The order in which Brom and Abonyi take the decisions: the wills, the effects that open the
//! story, and then all else by the time at which it is expected to fire.

use std::collections::HashMap;

use petriplot_engine::net::{Condition, Id, Net, Pattern, Rule};
use petriplot_syntax::plot::Step;

use super::preconditions::conflict_name;
use super::{Draft, Topic};
use crate::host::Context;
use crate::simulate::{Experiment, Extent, RunError, Times};

/// For each player. Enough for an order, which is all that is needed.
const RUNS: u64 = 400;
const MAX_FIRINGS: u64 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Wills,
    Opening,
    Rest,
}

pub struct Item {
    pub topic: Topic,
    pub stage: Section,
    /// The median step in which its action first fires, if it did in any run.
    pub expected: Option<Step>,
}

pub fn agenda(draft: &Draft, context: &Context) -> Result<Vec<Item>, RunError> {
    let net = &*draft.plot.net;
    let expected = first_firings(net, context)?;
    let mut owners: HashMap<String, Id<Rule>> =
        net.rules.names().map(str::to_owned).zip(net.rules.ids()).collect();
    for (written, conflict) in draft.manuscript.conflicts.iter().zip(net.conflicts.iter()) {
        let first =
            conflict.between.iter().min_by_key(|it| expected[it.index()].unwrap_or(Step::MAX));
        owners.extend(first.map(|&rule| (conflict_name(written), rule)));
    }
    let mut start = vec![0; net.tested_cells];
    net.initial.iter().for_each(|put| start[put.kind.index()] = put.count.into());
    net.variables.iter().for_each(|it| start[it.cell] = it.initial);
    let item = |topic: Topic| {
        let rule = match &topic {
            Topic::Will(_) => None,
            Topic::Test { owner, .. } | Topic::Addition(owner) | Topic::Effects(owner) => {
                owners.get(owner).copied()
            }
        };
        let expected = rule.and_then(|rule| expected[rule.index()]);
        let stage = match (&topic, rule, expected) {
            (Topic::Will(_), ..) => Section::Wills,
            (Topic::Effects(_), Some(rule), Some(_)) if opens(&start, &net.rules[rule]) => {
                Section::Opening
            }
            _ => Section::Rest,
        };
        (rule, Item { topic, stage, expected })
    };
    let mut items: Vec<_> = draft.questions.iter().cloned().map(item).collect();
    items.sort_by_key(|(rule, item)| (item.stage, item.expected.unwrap_or(Step::MAX), *rule));
    Ok(items.into_iter().map(|(_, item)| item).collect())
}

/// By rule, over all the players that do not have to plan.
fn first_firings(net: &Net, context: &Context) -> Result<Vec<Option<Step>>, RunError> {
    let mut firings = vec![Times::default(); net.rules.len()];
    for player in net.players.ids().filter(|&player| net.players[player].aims.is_none()) {
        let experiment = Experiment::new(net, player);
        let runs = experiment.affordable_runs(RUNS, MAX_FIRINGS, context);
        context.expect_runs(Some(runs));
        let tally = experiment.tally(&Extent::Runs(0..runs), None, context)?;
        firings.iter_mut().zip(&tally.actions).for_each(|(all, times)| all.add(times));
    }
    Ok(firings.iter().map(|times| times.percentile(50)).collect())
}

/// Whether it needs neither the player nor another action to go first, from those cells.
fn opens(start: &[i64], rule: &Rule) -> bool {
    let is_there = |pattern: &Pattern| pattern.cells().any(|cell| start[cell] > 0);
    let needs_nothing = rule.state_tests.iter().all(|test| match &test.condition {
        Condition::Has(pattern) => is_there(pattern),
        Condition::If(test) => test.value(&|&cell| start[cell]) != 0,
        Condition::Fired { .. } => false,
        Condition::Will(_)
        | Condition::Chance(_)
        | Condition::All(_)
        | Condition::Any(_)
        | Condition::Not(_) => true,
    });
    needs_nothing && rule.spends.is_empty() && rule.takes.iter().all(|it| is_there(&it.pattern))
}
