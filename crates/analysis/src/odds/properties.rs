//! Holds exact odds to the sampler, and their short cuts to the long way.

use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id};
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_testkit::{Case, for_each_case, for_random_plots};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::build::build;
use super::chain::{Chain, Equation};
use super::game::{Game, Kind, START};
use super::{Odds, odds, odds_in};
use crate::explore::Budget;
use crate::host::Context;

fn limits() -> Context {
    Context::untimed(1 << 19)
}

fn all_three(odds: &Odds) -> [f64; 3] {
    [odds.probability, odds.best, odds.worst_playing_on]
}

#[test]
fn sampled_runs_end_as_often_as_the_odds_say() {
    const RUNS: u64 = 400;
    let mut uncertain = 0;
    for_random_plots(400, |plot, _| {
        let (net, player) = (&plot.net, plot.net.players.find("random").unwrap());
        let Ok(odds) = odds(net, player, &limits()) else { return };
        if odds.iter().all(|odds| odds.probability == 0.0) {
            return;
        }
        let (mut run, mut counts) =
            (Run::new(net, 0, Wills::Simulated(player)), vec![0.0; odds.len()]);
        let mut cut_short = 0.0;
        for seed in 0..RUNS {
            run.restart(net, seed);
            match std::iter::repeat_with(|| run.advance(net, 200).unwrap())
                .find(|it| *it != Progress::Fired)
            {
                Some(Progress::Ended(ending)) => counts[ending.index()] += 1.0,
                _ => cut_short += f64::from(run.next_wake(net).is_some()),
            }
        }
        for (count, odds) in counts.iter().zip(&odds) {
            let expected = RUNS as f64 * odds.probability;
            let slack = 5.0 * (expected * (1.0 - odds.probability) + 1.0).sqrt();
            assert!(
                (count - slack..=count + cut_short + slack).contains(&expected),
                "{counts:?}, {odds:?}"
            );
            uncertain += usize::from((0.05..0.95).contains(&odds.probability));
        }
    });
    assert!(uncertain > 20, "{uncertain}");
}

#[test]
fn no_players_odds_lie_outside_the_worst_and_the_best() {
    let mut stops = 0;
    for_random_plots(400, |plot, _| {
        let net = &plot.net;
        for odds in net.players.ids().map_while(|it| odds(net, it, &limits()).ok()).flatten() {
            assert!((odds.worst..=odds.best + 1e-12).contains(&odds.probability), "{odds:?}");
            stops += usize::from(odds.probability < odds.worst_playing_on);
        }
    });
    assert!(stops > 0);
}

/// Plain value iteration: a lower bound that creeps up to the odds.
fn creeping(game: &Game, ending: Id<Goal>) -> [f64; 3] {
    let mut values = vec![[0.0; 3]; game.nodes.len()];
    for _ in 0..100_000 {
        let before = values.clone();
        for (node, it) in game.nodes.iter().enumerate().rev() {
            let lotteries = game.lotteries(node as u32).iter();
            let worth = |lottery, aim: usize| {
                game.edges(lottery).iter().map(|it| it.p * values[it.to as usize][aim]).sum::<f64>()
            };
            values[node] = match it.kind {
                Kind::End(end) => [f64::from(end == ending); 3],
                _ => [
                    lotteries.clone().map(|it| it.share * worth(it, 0)).sum(),
                    lotteries.clone().map(|it| worth(it, 1)).fold(0.0, f64::max),
                    lotteries.map(|it| worth(it, 2)).reduce(f64::min).unwrap_or(0.0),
                ],
            };
        }
        if values.as_flattened().iter().zip(before.as_flattened()).all(|(a, b)| a - b < 1e-14) {
            break;
        }
    }
    values[START as usize]
}

#[test]
fn races_and_policy_iteration_give_what_subsets_and_plain_iteration_do() {
    let (mut races, mut budget) = (0, Budget::new(&Context::untimed(1 << 17)));
    for_random_plots(600, |plot, _| {
        let (net, player) = (&plot.net, plot.net.players.find("random").unwrap());
        let [Ok(quick), Ok(plain)] =
            [1, usize::MAX].map(|fewest| build(net, player, fewest, &mut budget))
        else {
            return;
        };
        races += quick.nodes.iter().filter(|node| matches!(node.kind, Kind::Races(_))).count();
        for (ending, odds) in net.endings.ids().zip(odds_in(net, &quick, &mut budget).unwrap()) {
            let (ours, theirs) = (all_three(&odds), creeping(&plain, ending));
            assert!(
                ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-8),
                "{ours:?}, {theirs:?}"
            );
        }
    });
    assert!(races > 200, "{races}");
}

/// Nodes in a ring, each with two more edges. The first has an exit.
#[derive(Clone, Debug)]
struct Ring {
    rows: Vec<Equation>,
    wins: Vec<f64>,
}

fn random_ring(seed: u64) -> Ring {
    let (mut rng, size) = (Xoshiro256PlusPlus::seed_from_u64(seed), 2 + seed as usize % 38);
    let rarity = if size % 2 == 0 { 1.0 } else { 1e-10 };
    let row = |node: usize| {
        let others = [1, rng.random_range(1..size), rng.random_range(1..size)];
        let edges = others.map(|ahead| ((node + ahead) % size, rng.random_range(0.1..1.0))).into();
        Equation {
            edges,
            exit: if node.is_multiple_of(3) { rarity * rng.random::<f64>() } else { 0.0 },
        }
    };
    let rows: Vec<Equation> = (0..size).map(row).collect();
    Ring { wins: rows.iter().map(|row| row.exit * rng.random::<f64>()).collect(), rows }
}

impl Case for Ring {
    fn show(&self) -> String {
        format!("{self:?}")
    }

    /// Without its last node. What led there leads to the first.
    fn smaller(mut self) -> impl Iterator<Item = Self> {
        let size = self.rows.len() - 1;
        self.rows.truncate(size);
        self.wins.truncate(size);
        for (node, row) in self.rows.iter_mut().enumerate() {
            row.edges.iter_mut().for_each(|edge| edge.0 %= size);
            row.edges.retain(|edge| edge.0 != node);
        }
        (size > 1).then_some(self).into_iter()
    }
}

#[test]
fn iterating_a_chain_gives_what_eliminating_it_does() {
    for_each_case(38, random_ring, |Ring { rows, wins }, _| {
        let (size, mut budget) = (rows.len(), Budget::new(&limits()));
        let [exact, mixed, iterated] = [usize::MAX, size * 3, 0].map(|work| {
            Chain::with_work(rows.clone(), work, &mut budget)
                .unwrap()
                .solve(wins.clone(), &mut budget)
                .unwrap()
        });
        for other in [mixed, iterated] {
            assert!(
                exact.iter().zip(&other).all(|(a, b)| (a - b).abs() < 1e-11),
                "{exact:?}, {other:?}"
            );
        }
    });
}

fn odds_of(xml: &str) -> [f64; 3] {
    let net = Plot::parse("test.xml", xml).unwrap().net;
    all_three(
        &odds(&net, net.players.find("random").unwrap(), &Context::untimed(1 << 26)).unwrap()[0],
    )
}

#[test]
fn a_loop_that_is_hardly_ever_left_keeps_its_digits() {
    // Day and night go round. The sleeper may rise by night or fall by day, and praying tips the odds.
    let [_, best, worst] = odds_of(
        r#"<plot version="1"><will name="pray"/><variable name="night" max="1"/>
        <action name="turn"><set variable="night" to="1 - night"/></action>
        <action name="rise"><not><if test="not night"/></not><any><chance p="1e-13"/><all><will name="pray"/><chance p="1e-20"/></all></any></action>
        <action name="fall"><not><if test="night"/></not><chance p="1e-13"/></action>
        <ending name="up"><fired action="rise"/></ending><ending name="down"><fired action="fall"/></ending></plot>"#,
    );
    assert!((worst - 0.5).abs() < 1e-12 && (best - 0.500_000_025).abs() < 1e-12, "{worst}, {best}");
}

#[test]
fn sixty_wills_racing_a_hidden_fuse_cost_no_subsets() {
    // Of 60 wires, every other one is right. The fuse is due in step 1 or 2, and as quick as two wires.
    let wire = |n| {
        format!(
            r#"<will name="w{n}"/><action name="cut{n}"><will name="w{n}"/><time reached="1" before="2"/><set variable="cut" to="{}"/></action>"#,
            1 + n % 2
        )
    };
    let [_, best, worst] = odds_of(&format!(
        r#"<plot version="1" firing="one"><variable name="cut" max="2"/>{}
        <action name="bang" weight="2"><time reached="uniform(1, 2)"/><set variable="cut" to="2"/></action>
        <ending name="saved"><if test="cut == 1"/></ending><ending name="lost"><if test="cut == 2"/></ending></plot>"#,
        (0..60).map(wire).collect::<String>()
    ));
    assert!((best - (1.0 + 30.0 / 32.0) / 2.0).abs() < 1e-12 && worst == 0.0, "{best}, {worst}");
}

#[test]
fn a_race_that_luck_leaves_empty_is_solved() {
    let cut = |n| {
        format!(
            r#"<will name="w{n}"/><action name="cut{n}"><will name="w{n}"/><chance p="0.5"/><time before="1"/></action>"#
        )
    };
    let [probability, best, _] = odds_of(&format!(
        r#"<plot version="1" firing="one">{}{}<ending name="cut"><fired action="cut0"/></ending></plot>"#,
        cut(0),
        cut(1)
    ));
    assert!((probability - 0.05 * 0.975).abs() < 1e-12 && best == 0.5, "{probability}, {best}");
}

#[test]
fn odds_too_small_for_a_number_are_not_called_impossible() {
    let [_, best, _] = odds_of(
        r#"<plot version="1"><action name="luck"><chance p="1e-20"/></action>
        <ending name="streak"><fired action="luck" times="20"/></ending>
        <ending name="late"><time reached="20"/></ending></plot>"#,
    );
    assert!(best > 0.0);
}
