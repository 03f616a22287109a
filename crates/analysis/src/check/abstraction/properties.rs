//! Holds abstractions of every precision to the real step.

use std::rc::Rc;

use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_testkit::for_each_seed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::compiled::{Abstraction, Purpose};
use super::cover::Cover;
use super::groups::{Groups, Sort};
use super::precision::{Part, Precision};
use super::reach::{Found, Goal, Reach};
use crate::check::model::{Claim, Model, tidy};
use crate::check::properties::{any_plot, start_for};
use crate::explore::Budget;
use crate::host::Context;

fn random_precision(groups: &Groups, rng: &mut impl RngExt) -> Precision {
    let (share, mut precision) = (rng.random_range(0.2..1.2), Precision::default());
    for group in (0..groups.all.len()).filter(|&it| groups.all[it].sort != Sort::Field) {
        let is_timed = groups.is_kind(groups.all[group].cells[0]);
        let parts = [Part::Most(group), Part::Least(group), Part::Age(group), Part::Urgency(group)];
        for part in parts.into_iter().take(if is_timed { 4 } else { 2 }) {
            precision
                .0
                .extend((rng.random::<f64>() < share).then(|| (part, rng.random_range(0..2))));
        }
    }
    let sum = tidy(groups.model.net.variables.iter().map(|it| (it.cell, rng.random_range(-2..3))));
    precision
        .0
        .extend((sum.len() > 1).then(|| (Part::Sum(sum, rng.random()), rng.random_range(0..2))));
    precision
}

#[test]
fn every_state_of_a_real_play_is_in_the_abstraction() {
    let (mut searched, mut timed, mut compared) = (0, 0, 0);
    for_each_seed(2500, any_plot, |plot, seed| {
        let (net, mut rng) = (&*plot.net, Xoshiro256PlusPlus::seed_from_u64(seed));
        let (model, start) = (Model::new(net), start_for(net, seed));
        let groups = Rc::new(Groups::new(&model, &start));
        let stops: Vec<_> = model.endings().map(|it| (it, false)).collect();
        let claims: Vec<_> = stops.iter().map(|it| &it.0).collect();
        let purpose = Purpose {
            claims: &claims,
            rules: &[],
            is_dead: &vec![false; net.rules.len()],
            is_for_a_game: seed % 5 == 0,
            is_crowded: seed % 2 == 0,
        };
        let of = Abstraction::new(&groups, &random_precision(&groups, &mut rng), &purpose);
        let (mut reach, nowhere) = (Reach::default(), Goal::State(Claim::surely(false)));
        reach.bears_crowds = true;
        let mut budget = Budget::new(&Context::untimed(1 << 22)).ration(20_000, 1 << 22);
        if !matches!(reach.run((&of, &stops), &nowhere, None, &mut budget), Ok(Found::Nothing)) {
            return;
        }
        searched += 1;
        timed += usize::from(of.tracks.iter().any(|it| it.clock.is_some()));
        let mut eager = net.players[petriplot_engine::net::Player::random()].written.clone();
        eager.wants.iter_mut().flatten().for_each(|want| want.p = 0.5);
        for play in 0..8 {
            let mut run = Run::starting_at(
                net,
                start.clone(),
                play,
                Wills::Simulated(petriplot_engine::net::Player::random()),
            );
            run.follow(crate::check::retrace::script_from(net, &start));
            run.adopt(eager.clone());
            for limit in start.now..start.now + 16 {
                if !matches!(run.advance(net, limit), Ok(Progress::Fired | Progress::Waited)) {
                    break;
                }
                assert!(reach.includes(&of, run.state()), "play {play}: {:?}", run.state());
                compared += 1;
            }
        }
    });
    assert!(searched > 800 && timed > 300 && compared > 50_000, "{searched}, {timed}, {compared}");
}

#[test]
fn the_blocks_of_a_cover_hide_no_row() {
    let (mut rng, mut found) = (Xoshiro256PlusPlus::seed_from_u64(0), [0, 0]);
    for width in 1..6 {
        let (mut cover, mut rows) = (Cover::default(), Vec::<Vec<i64>>::new());
        for size in 0..700 {
            let row: Vec<i64> = (0..width).map(|_| rng.random_range(0..40) + size / 20).collect();
            let includes = |other: &[i64]| other.iter().zip(&row).all(|(a, b)| a >= b);
            let index = cover.find(&row, &mut 0);
            assert_eq!(index.is_some(), rows.iter().any(|it| includes(it)));
            assert!(index.is_none_or(|it| includes(cover.row(it))));
            found[usize::from(index.is_some())] += 1;
            assert_eq!(cover.add(&row), rows.len());
            rows.push(row);
        }
    }
    assert!(found.iter().all(|&it| it > 200), "{found:?}");
}
