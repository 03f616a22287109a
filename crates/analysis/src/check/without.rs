//! The plays that do without some actions or wills, as a plot of their own.

use petriplot_engine::net::{Goal, Id, Net, Rule, Test, Will};

use super::logic::{conjuncts, not, unfired, with_wills_off};

/// Every play of this is one of `net`, with the same ids, so a walkthrough holds for both.
///
/// The wills are never on. The actions are not taken out, since one that fires by itself has to be
/// averted: once one fires, no ending or `never` holds any more, but for a last one that is added.
pub fn without(net: &Net, actions: &[Id<Rule>], wills: &[Id<Will>]) -> Net {
    let mut net = net.clone();
    if !wills.is_empty() {
        turn_off(&mut net, wills);
    }
    actions.iter().for_each(|&action| count_firings(&mut net, action));
    let averted: Vec<Test> = actions.iter().filter_map(|&it| unfired(&net, it, 1)).collect();
    for goals in [&mut net.endings, &mut net.nevers] {
        goals.ids().for_each(|goal| goals[goal].tests.extend(averted.iter().cloned()));
    }
    for (test, &action) in averted.into_iter().zip(actions) {
        let origin = net.rules[action].origin.clone();
        net.endings.add(Goal { origin, tests: vec![not(test)], says: Vec::new() });
    }
    net
}

/// Whether [`without`] added this ending, to stop the plays in which an action fires.
pub fn averted(net: &Net, ending: Id<Goal>) -> bool {
    let origin = &net.endings[ending].origin;
    net.rules.find(&origin.name).is_some_and(|rule| net.rules[rule].origin.span == origin.span)
}

fn turn_off(net: &mut Net, wills: &[Id<Will>]) {
    let with_them_off = |tests: &[Test]| conjuncts(with_wills_off(tests, wills));
    for id in net.rules.ids() {
        let rule = &mut net.rules[id];
        rule.open_tests = with_them_off(&rule.open_tests);
        rule.state_tests.extend(rule.open_tests.extract_if(.., |test| !test.is_open()));
        rule.spends.retain(|will| !wills.contains(will));
    }
    for id in net.conflicts.ids() {
        net.conflicts[id].tests = with_them_off(&net.conflicts[id].tests);
    }
}

/// Gives the action a cell for its firings, if it has none.
pub fn count_firings(net: &mut Net, action: Id<Rule>) {
    if net.rules[action].fired.is_none() {
        net.rules[action].fired = Some(net.tested_cells);
        (net.tested_cells, net.cells) = (net.tested_cells + 1, net.cells + 1);
        for kind in net.kinds.ids() {
            net.kinds[kind].arrivals.iter_mut().for_each(|cell| *cell += 1);
        }
    }
}
