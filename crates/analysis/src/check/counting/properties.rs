//! Holds traps, congruences, reserves and firing sequences to the states that a plain visit comes to.

use std::collections::BTreeSet;

use petriplot_engine::net::{Net, Player};
use petriplot_engine::step::{
    Known, OnlyTokens, Opening, Progress, Run, Scheduler, State, View, Wills,
};
use petriplot_syntax::plot::Interval;
use petriplot_testkit::for_each_seed;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};

use super::reserves::reserves;
use super::{Equations, Failure, Solver, Traps, firing_sequence};
use crate::check::abstraction::Groups;
use crate::check::model::{Bound, Claim, Model};
use crate::check::properties::{any_plot, start_for};
use crate::explore::{Budget, Successors};
use crate::host::Context;

fn budget(work: u64) -> Budget {
    Budget::new(&Context::untimed(4 << 20)).ration(work, 4 << 20)
}

/// A few containers and variables, with actions that pass on several tokens at a time, or that need
/// what they do not use up.
fn small_net(seed: u64) -> String {
    let mut rng = Rng::seed_from_u64(seed);
    let mut below = |bound: usize| rng.random_range(0..bound);
    let (places, variables, most) = (3 + below(3), below(3), [1, 1, 3, 4][below(4)]);
    let mut xml = format!(r#"<plot version="1" firing="{}">"#, ["one", "all"][below(2)]);
    for it in 0..places {
        xml += &match (it < variables, below(2) * (1 + below(most))) {
            (true, count) => format!(r#"<variable name="p{it}" max="99" initial="{count}"/>"#),
            (false, 0) => format!(r#"<container name="p{it}"/>"#),
            (false, count) => {
                format!(r#"<container name="p{it}"><token count="{count}"/></container>"#)
            }
        };
    }
    for rule in 0..2 + below(4) {
        let (mut tests, mut body) = (String::new(), String::new());
        let first = below(places);
        for part in 0..2 + below(3) {
            let it = if part < 2 {
                (first + part * (1 + below(places - 1))) % places
            } else {
                below(places)
            };
            let (count, verb) =
                (1 + below(most), if part < 2 { part } else { [0, 1, 1, 1, 2, 2, 3][below(7)] });
            match (it < variables, verb) {
                (true, 0 | 2) => tests += &format!(r#"<if test="p{it} ge {count}"/>"#),
                (true, 1) => tests += &format!(r#"<if test="p{it} le 9"/>"#),
                (false, 2) => tests += &format!(r#"<has in="p{it}"/>"#),
                _ => {}
            }
            body += &match (it < variables, verb) {
                (true, 0) => format!(r#"<set variable="p{it}" to="p{it} - {count}"/>"#),
                (true, 1) => format!(r#"<set variable="p{it}" to="p{it} + {count}"/>"#),
                (true, 3) => format!(r#"<set variable="p{it}" to="0"/>"#),
                (false, 0) => format!(r#"<take from="p{it}" count="{count}"/>"#),
                (false, 1) => format!(r#"<put into="p{it}" count="{count}"/>"#),
                (false, 3) => format!(r#"<clear in="p{it}"/>"#),
                _ => String::new(),
            };
        }
        xml += &format!(
            "\n<will name=\"w{rule}\"/><action name=\"r{rule}\"><will name=\"w{rule}\"/>{tests}{body}</action>"
        );
    }
    xml + "</plot>"
}

/// The first states of a visit, with their cells as they are.
fn visit(net: &Net, start: &State) -> Vec<State> {
    let (mut states, mut seen) = (vec![start.clone()], BTreeSet::new());
    let (mut successors, mut budget) = (Successors::new(net), budget(1500));
    for at in 0..100 {
        let Some(state) = states.get(at).cloned() else { break };
        if (View { net, state: &state }).ending().is_none() {
            _ = successors.each(&state, &mut budget, |next| {
                let waited = if next.outcome.fired.is_empty() { next.state.now.min(5) } else { 0 };
                if seen.insert((next.state.cells[..net.tested_cells].to_vec(), waited)) {
                    states.push(next.state.clone());
                }
                Ok(())
            });
        }
    }
    states
}

/// Most cells are as in `state` and some a little off, or else some are empty and the rest as may be.
fn claim_near(net: &Net, state: &State, rng: &mut Rng) -> Claim {
    let ways = if rng.random() { 0..8 } else { 1..3 };
    let mut near = |cell| {
        let value = state.cells[cell];
        let range = match rng.random_range(ways.clone()) {
            0 | 1 => Interval::at_least(0),
            2 => Interval::just(0),
            3 => Interval::just(value + 1),
            _ => Interval::just(value),
        };
        Claim::Within(Bound { sum: vec![(cell, 1)], range })
    };
    let each =
        |cell| if cell % 4 == 3 { Claim::any([near(cell), near(cell - 1)]) } else { near(cell) };
    Claim::all((0..net.tested_cells).map(each))
}

#[test]
fn no_play_empties_a_trap() {
    let mut traps_found = 0;
    let either =
        |seed: u64| if seed.is_multiple_of(4) { any_plot(seed / 4) } else { small_net(seed) };
    for_each_seed(2400, either, |plot, seed| {
        let (net, start) = (&*plot.net, start_for(&plot.net, seed));
        let model = Model::new(net);
        let traps = Traps::new(&model, &start);
        for state in visit(net, &start) {
            let emptied = traps.emptied(|cell| state.cells[cell] == 0, &mut budget(u64::MAX));
            assert_eq!(emptied, Ok(None), "{:?}", state.cells);
        }
        let can_fall = |cell| model.movers.going(cell, Interval::just(-1)).next().is_some();
        traps_found +=
            usize::from(traps.emptied(can_fall, &mut budget(u64::MAX)).unwrap().is_some());
    });
    assert!(traps_found > 100, "{traps_found}");
}

#[test]
fn what_traps_and_congruences_refute_no_play_comes_to() {
    let (mut by_traps, mut by_congruences) = (0, 0);
    let either =
        |seed: u64| if seed.is_multiple_of(4) { any_plot(seed / 4) } else { small_net(seed) };
    for_each_seed(1000, either, |plot, seed| {
        let (net, start) = (&*plot.net, start_for(&plot.net, seed));
        let (model, states, mut rng) =
            (Model::new(net), visit(net, &start), Rng::seed_from_u64(seed));
        for near in states.iter().rev().cycle().take(if net.tested_cells < 8 { 24 } else { 2 }) {
            let claim = claim_near(net, near, &mut rng);
            let Ok(equations) = Equations::new(&model, &start, &claim) else { continue };
            let mut solver = Solver::new(equations, Traps::new(&model, &start));
            if let Err(Failure::Clash(clash)) = solver.meet(&claim, &mut budget(3000)) {
                assert!(!states.iter().any(|state| claim.holds(View { net, state })), "{claim:?}");
                by_traps += usize::from(solver.learned.iter().any(|it| clash.has(it.1)));
                by_congruences += usize::from(solver.incongruent > 0);
            }
        }
    });
    assert!(by_traps > 200 && by_congruences > 200, "{by_traps}, {by_congruences}");
}

/// Two people and the world, who all gain and spend. Prices are tested well, badly or not at all.
fn shopping(seed: u64) -> String {
    let mut rng = Rng::seed_from_u64(seed);
    let mut below = |bound: usize| rng.random_range(0..bound);
    let mut xml = format!(
        r#"<plot version="2"><variable name="gold" max="12" initial="{}"/><place name="shop"/>
        <person name="you" at="shop" played="true"/><person name="ann" at="shop"/>"#,
        below(13)
    );
    for rule in 0..3 + below(4) {
        let (by, slack) = (1 + below(6), [0, 0, 0, 1, 12][below(5)]);
        let (tested, sign) = (by.saturating_sub(slack), ["-", "-", "+"][below(3)]);
        let test = if sign == "-" {
            format!("gold ge {tested}")
        } else {
            format!("gold + {tested} le 12")
        };
        let set = format!(r#"<set variable="gold" to="gold {sign} {by}"/>"#);
        let takes = format!(r#"takes="{}m""#, 1 + below(4));
        let (who, takes) =
            [("you", &*takes), ("you", &takes), ("you", ""), ("ann", &takes), ("", "")][below(5)];
        let more = match below(6) {
            0 if !takes.is_empty() => format!("<first>{set}</first>"),
            1 if !takes.is_empty() => r#"<while><if test="gold ge 1"/></while>"#.into(),
            _ => String::new(),
        };
        let who = if who.is_empty() { String::new() } else { format!(r#"who="{who}""#) };
        xml += &format!(
            r#"<will name="w{rule}"/><action name="r{rule}" {who} {takes}><will name="w{rule}"/>
            <if test="{test}"/>{more}{set}</action>"#
        );
    }
    xml + "</plot>"
}

#[test]
fn no_play_spends_more_than_its_reserves_allow() {
    let (mut bounded, mut met) = (0, 0);
    for_each_seed(1200, shopping, |plot, seed| {
        let (net, start) = (&*plot.net, start_for(&plot.net, seed));
        let model = Model::new(net);
        let bounds = reserves(&Groups::new(&model, &start));
        bounded += usize::from(!bounds.conjuncts().is_empty());
        let mut eager = net.players[Player::random()].written.clone();
        eager.wants.iter_mut().flatten().for_each(|want| want.p = 0.5);
        for play in 0..6 {
            let mut run =
                Run::starting_at(net, start.clone(), play, Wills::Simulated(Player::random()));
            run.follow(crate::check::retrace::script_from(net, &start));
            run.adopt(eager.clone());
            let mut firings = vec![0; net.rules.len()];
            while run.advance(net, start.now + 20) == Ok(Progress::Fired) {
                run.outcome().fired.iter().for_each(|it| firings[it.index()] += 1);
                let cells = [&run.state().cells[..net.tested_cells], &firings].concat();
                bounds.each_leaf(&mut |leaf| {
                    let Claim::Within(Bound { sum, range }) = leaf else { unreachable!() };
                    let value: i64 = sum.iter().map(|&(cell, factor)| cells[cell] * factor).sum();
                    assert!(range.contains(value), "{leaf:?} at {cells:?}");
                    let has_paid = sum[1..].iter().any(|it| it.1 > 0 && cells[it.0] > 0);
                    met += usize::from(value == range.high && has_paid);
                });
            }
        }
    });
    assert!(bounded > 600 && met > 2000, "{bounded}, {met}");
}

#[test]
fn most_states_of_a_small_net_get_a_firing_sequence_that_leads_there() {
    let (mut asked, mut found) = (0, 0);
    let one_at_a_time = |seed| small_net(seed).replace(r#"firing="all""#, r#"firing="one""#);
    for_each_seed(600, one_at_a_time, |plot, _| {
        let (model, start) = (Model::new(&plot.net), Opening::of(&plot.net).state);
        let net = &crate::check::stubborn::untimed(&plot.net);
        let last = visit(&plot.net, &start).into_iter().rfind(|it| it.cells != start.cells);
        let Some(last) = last else { return };
        let just = |cell| Bound { sum: vec![(cell, 1)], range: Interval::just(last.cells[cell]) };
        let goal = Claim::all((0..net.tested_cells).map(just).map(Claim::Within));
        asked += 1;
        let Ok(Some(wants)) = firing_sequence((&model, net), &start, &goal, &mut budget(5000))
        else {
            return;
        };
        let mut state = start;
        for want in wants {
            assert!(View { net, state: &state }.is_due(&net.rules[want.rule], &mut Known));
            Scheduler::default()
                .step(net, &mut state, &[want.rule], &mut OnlyTokens(|_| 0))
                .unwrap();
        }
        assert!(goal.holds(View { net, state: &state }));
        found += 1;
    });
    assert!(found > 200 && 4 * found > 3 * asked, "{found} of {asked}");
}
