//! Holds exact odds to the sampler, and their short cuts to the long way.

use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Net, Player};
use petriplot_engine::step::{Progress, Run, View, Wills};
use petriplot_testkit::{
    Case, for_each_case, for_each_seed, for_random_plots, random_plot, random_rivals,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::build::build;
use super::chain::{Chain, Equation};
use super::endings::EndingIndex;
use super::game::{Game, Kind, START};
use super::player::PlayersChain;
use super::{Odds, odds_in};
use crate::explore::{Budget, Stop};
use crate::host::Context;

fn limits() -> Context {
    Context::untimed(1 << 19)
}

fn odds(net: &Net, player: Id<Player>, limits: &Context) -> Result<Vec<Odds>, Stop> {
    super::odds(net, player, limits).map(|all| all.endings)
}

fn all_three(odds: &Odds) -> [f64; 3] {
    [odds.probability, odds.best, odds.worst_playing_on]
}

#[test]
fn sampled_runs_end_as_often_and_as_late_as_the_odds_say() {
    const RUNS: u64 = 400;
    let (mut uncertain, mut timed) = (0, 0);
    for_random_plots(400, |plot, _| {
        let (net, player) = (&plot.net, plot.net.players.find("random").unwrap());
        let Ok(odds) = odds(net, player, &limits()) else { return };
        if odds.iter().all(|odds| odds.probability == 0.0) {
            return;
        }
        let (mut run, mut counts) =
            (Run::new(net, 0, Wills::Simulated(player)), vec![0.0; odds.len()]);
        let (mut cut_short, mut lengths) = (0.0, vec![Vec::new(); odds.len()]);
        let index = EndingIndex::new(net);
        for seed in 0..RUNS {
            run.restart(net, seed);
            match std::iter::repeat_with(|| run.advance(net, 200).unwrap())
                .find(|it| *it != Progress::Fired)
            {
                Some(Progress::Ended(ending)) => {
                    counts[ending.index()] += 1.0;
                    lengths[ending.index()].push(run.state().now as f64);
                    assert_eq!(index.ending(View { net, state: run.state() }), Some(ending));
                }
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
        for (lengths, odds) in
            lengths.iter().zip(&odds).filter(|it| it.0.len() > 100 && cut_short == 0.0)
        {
            let (runs, exact) = (lengths.len() as f64, odds.mean_steps.unwrap());
            let mean = lengths.iter().sum::<f64>() / runs;
            let squares: f64 = lengths.iter().map(|it| (it - mean) * (it - mean)).sum();
            assert!((mean - exact).abs() < 5.0 * squares.sqrt() / runs + 0.1, "{mean}, {odds:?}");
            timed += usize::from(squares > 0.0);
        }
    });
    assert!(uncertain > 20 && timed > 20, "{uncertain}, {timed}");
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

/// How often each short cut was taken.
#[derive(Debug, Default)]
struct Coverage {
    races: usize,
    /// States whose decisions are not a power of two in number, as all subsets would be.
    menus: usize,
    certainties: usize,
}

fn compare_with_subsets(plots: u64, write: fn(u64) -> String, memory: usize) -> Coverage {
    let (mut coverage, mut budget) = (Coverage::default(), Budget::new(&Context::untimed(memory)));
    for_each_seed(plots, write, |plot, _| {
        let (net, player) = (&plot.net, plot.net.players.find("random").unwrap());
        let [Ok(quick), Ok(plain)] =
            [1, usize::MAX].map(|fewest| build(net, player, fewest, &mut budget))
        else {
            return;
        };
        for node in quick.nodes.iter().filter(|node| node.steps == 1 && !net.turns) {
            match node.kind {
                Kind::Races(_) => coverage.races += 1,
                Kind::Choice => {
                    coverage.menus += usize::from(!node.lotteries.len().is_power_of_two())
                }
                Kind::End(_) => {}
            }
        }
        let [all, long] = [&quick, &plain].map(|game| odds_in(net, game, &mut budget).unwrap());
        let total = all.endings.iter().map(|it| it.probability).sum::<f64>() + all.unfinished;
        assert!((total - 1.0).abs() < 1e-9, "{total}");
        let chain = PlayersChain::new(&plain, net.endings.len(), &mut budget).unwrap();
        assert!(chain.forward(&mut budget).unwrap().is_some());
        for ((ending, odds), long) in net.endings.ids().zip(all.endings).zip(long.endings) {
            let (ours, theirs) = (all_three(&odds), creeping(&plain, ending));
            assert!(
                ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-8),
                "{ours:?}, {theirs:?}"
            );
            // No luck in these plots is so rare that an ending can fail and yet come this close.
            assert!(ours.iter().all(|&it| it == 1.0 || it < 1.0 - 1e-14), "{ours:?}");
            assert_eq!(ours.map(|it| it == 1.0), all_three(&long).map(|it| it == 1.0));
            coverage.certainties += ours.iter().filter(|&&it| it == 1.0).count();
            let [p, steps] = chain.backward(ending.index(), &mut budget).unwrap();
            assert_eq!(odds.mean_steps.is_some(), p > 0.0);
            assert!(
                odds.mean_steps.is_none_or(|it| (it - steps / p).abs() <= 1e-9 * it),
                "{odds:?}"
            );
        }
    });
    coverage
}

#[test]
fn short_cuts_give_what_subsets_and_plain_iteration_do() {
    let coverage = compare_with_subsets(600, random_plot, 1 << 17);
    assert!(coverage.races > 100 && coverage.certainties > 100, "{coverage:?}");
}

#[test]
fn rival_wills_have_the_odds_of_all_their_subsets() {
    let coverage = compare_with_subsets(300, random_rivals, 1 << 18);
    assert!(coverage.races > 200 && coverage.menus > 200, "{coverage:?}");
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

#[test]
fn sixty_rivals_of_every_kind_cost_no_subsets() {
    let names: Vec<String> = (0..60).map(|n| format!("a{n}")).collect();
    let conflict = |how| format!(r#"<conflict between="{}" resolve="{how}"/>"#, names.join(" "));
    let (token, flag) =
        (r#"<take from="turn"/>"#, r#"<if test="x == 0"/><set variable="x" to="1"/>"#);
    // In the one step, the first action wins if it goes before the others whose wills are on.
    let as_one_of_many = (1.0 - libm::pow(0.9, 60.0)) / 60.0;
    let contests = [
        (token, 0, String::new(), as_one_of_many),
        (flag, 0, String::new(), as_one_of_many),
        (token, 1, String::new(), 0.1 * libm::pow(0.9, 59.0)),
        ("", 0, conflict("first"), 0.1),
        ("", 0, conflict("random"), as_one_of_many),
        ("", 0, conflict("ask"), as_one_of_many),
    ];
    for (contest, rise, conflict, expected) in contests {
        let action = |n: usize| {
            format!(
                r#"<will name="w{n}"/><action name="a{n}" priority="{}"><will name="w{n}"/>{contest}</action>"#,
                n * rise
            )
        };
        let [probability, best, worst] = odds_of(&format!(
            r#"<plot version="1"><container name="turn"><token/></container><variable name="x" max="1"/>
            {}{conflict}<ending name="first"><fired action="a0"/></ending>
            <ending name="late"><time reached="1"/></ending></plot>"#,
            (0..60).map(action).collect::<String>()
        ));
        assert!((probability - expected).abs() < 1e-13, "{contest}{conflict}: {probability}");
        assert_eq!((best, worst), (1.0, 0.0));
    }
}

#[test]
fn what_can_fail_is_never_certain() {
    let plot = |slip: &str| {
        format!(
            r#"<plot version="1"><container name="turn"><token/></container>{slip}
            <action name="win"><chance p="0.3"/><take from="turn"/></action>
            <will name="hum"/><action name="hum"><will name="hum"/></action>
            <ending name="won"><fired action="win"/></ending></plot>"#
        )
    };
    assert_eq!(odds_of(&plot("")), [1.0; 3]);
    let slip = |test| {
        format!(r#"<action name="slip">{test}<chance p="1e-30"/><take from="turn"/></action>"#)
    };
    assert!(odds_of(&plot(&slip(""))).iter().all(|it| (1.0 - 1e-9..1.0).contains(it)));
    let [probability, best, worst] = odds_of(&plot(&slip(r#"<will name="hum"/>"#)));
    assert!(probability < 1.0 && best == 1.0 && worst < 1.0, "{probability}, {best}, {worst}");
}

#[test]
fn the_mean_time_of_a_fair_gamble_is_the_textbooks() {
    // From k of n coins, a gambler who wins has played (n² − k²) / 3 rounds on average.
    let xml = r#"<plot version="1" firing="one"><variable name="coins" max="10" initial="4"/>
        <action name="up"><set variable="coins" to="coins + 1"/></action>
        <action name="down"><set variable="coins" to="coins - 1"/></action>
        <ending name="rich"><if test="coins == 10"/></ending>
        <ending name="ruined"><if test="coins == 0"/></ending></plot>"#;
    let net = Plot::parse("test.xml", xml).unwrap().net;
    let odds = odds(&net, Player::idle(), &limits()).unwrap();
    for (odds, (p, rounds)) in odds.iter().zip([(0.4, 84.0 / 3.0), (0.6, 64.0 / 3.0)]) {
        assert!((odds.probability - p).abs() < 1e-12, "{odds:?}");
        assert!((odds.mean_steps.unwrap() - rounds).abs() < 1e-10, "{odds:?}");
    }
}
