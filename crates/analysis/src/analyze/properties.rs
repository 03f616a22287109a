//! Holds the analyses to an interpreter's visit of every position of a game.

use std::time::Duration;

use petriplot_engine::net::{Id, Named, Net, Rule, Will};
use petriplot_syntax::plot::{Facts, Interval};
use petriplot_testkit::for_random_games;
use petriplot_testkit::games::{Atlas, Game, Position};

use super::{Analysis, Length, analyze};
use crate::check::Answer;
use crate::explore::Budget;
use crate::host::Context;

/// None if the last command stalls.
fn follow(game: &Game, net: &Net, commands: &[Id<Will>]) -> Option<Position> {
    let mut position = Some(game.begin().unwrap().0);
    for &command in commands {
        let here = position.unwrap();
        let action = game.action(&here, net.wills[command].name()).unwrap();
        position = game.turn(&here, action).map(|it| it.0);
    }
    position
}

fn commands(way: &Answer) -> Option<Vec<Id<Will>>> {
    assert!(!matches!(way, Answer::Unknown));
    let Answer::Yes(Some(way)) = way else { return None };
    assert!(way.is_shortest);
    Some(way.beats.iter().map(|beat| beat.wills[0]).collect())
}

fn check_conditions(game: &Game, net: &Net, atlas: &Atlas, analysis: &Analysis) {
    let rules: Vec<Id<Rule>> =
        game.actions.iter().map(|it| net.rules.find(&it.name()).unwrap()).collect();
    let graph = analysis.dependencies.as_ref().unwrap();
    let fits = |facts: &Option<Facts>, at: usize| {
        let cells = atlas.positions[at].state(net).cells;
        let fit = |facts, (cell, value)| Facts::narrowed(facts, cell, &[Interval::just(value)]);
        facts.clone().and_then(|it| cells.into_iter().enumerate().try_fold(it, fit)).is_some()
    };
    for (here, exits) in atlas.exits.iter().enumerate().step_by(atlas.exits.len() / 20 + 1) {
        for (rule, next) in
            exits.iter().filter_map(|&(action, next)| Some((rules[action].index(), next?)))
        {
            let conditions = &analysis.conditions[rule];
            assert!(fits(&conditions.before, here) && fits(&conditions.after, next));
            assert!(here == next || fits(&conditions.to_act, here));
            let mut onward = atlas.exits[next].iter().filter(|exit| exit.1.is_some());
            assert!(onward.all(|exit| graph.followers[rule].contains(&rules[exit.0])));
            let ending = atlas.positions[next].ending.and_then(|name| net.endings.find(name));
            assert!(ending.is_none_or(|ending| graph.endings[rule].contains(&ending)));
        }
    }
}

/// The most commands that can be given from one of the `lost` positions on.
fn longest(atlas: &Atlas, mut lost: Vec<usize>) -> Length {
    if lost.is_empty() {
        return Length::NeverLost;
    }
    // Only the timer can put an end to a long game, and it does so well within this.
    for commands in 0..100 {
        lost = lost.iter().flat_map(|&at| &atlas.exits[at]).filter_map(|exit| exit.1).collect();
        lost.sort_unstable();
        lost.dedup();
        if lost.is_empty() {
            return Length::Exactly(commands);
        }
    }
    Length::ForEver
}

#[test]
fn the_analyses_agree_with_a_visit_of_every_position() {
    let (mut stalling, mut lengths) = (0, Vec::new());
    for_random_games(60, |game, plot, manuscript, _| {
        let Some(atlas) = Atlas::of(game, 1500) else { return };
        let (net, budget) = (&plot.net, Budget::new(&Context::untimed(1 << 28)));
        let ranges = net.ranges();
        let analysis =
            analyze(manuscript, net, &ranges, net.endings.find("win"), Duration::MAX, &budget);
        check_conditions(game, net, &atlas, &analysis);

        let ways: Vec<_> =
            analysis.stalls.iter().flatten().map(|it| commands(&it.way).unwrap()).collect();
        assert!(ways.iter().all(|way| follow(game, net, way).is_none()));
        let first_stall =
            atlas.exits.iter().position(|exits| exits.iter().any(|exit| exit.1.is_none()));
        assert_eq!(ways.iter().map(Vec::len).min(), first_stall.map(|at| atlas.depths[at] + 1));
        stalling += ways.len();

        let (win, distances) = (analysis.win.unwrap(), atlas.distances("win"));
        assert_eq!(commands(&win.way).map(|way| way.len()), distances[0]);
        let is_lost = |&at: &usize| distances[at].is_none() && atlas.positions[at].ending.is_none();
        let lost: Vec<usize> = (0..distances.len()).filter(is_lost).collect();
        let found = win.pointlessness.unwrap();
        assert_eq!(found.way.as_ref().map(Vec::len), lost.first().map(|&at| atlas.depths[at]));
        let end = found.way.map(|way| follow(game, net, &way).unwrap());
        assert!(end.is_none_or(|end| lost.iter().any(|&at| atlas.positions[at] == end)));
        assert_eq!(found.length, longest(&atlas, lost));
        lengths.push(found.length);
    });
    assert!(
        stalling > 20 && lengths.contains(&Length::NeverLost) && lengths.contains(&Length::ForEver)
    );
    assert!(lengths.iter().any(|length| matches!(length, Length::Exactly(2..))));
}
