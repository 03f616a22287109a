//! Holds what is proved of time and of sums to a plain search, on small plots that are made for
//! that: machines with few tokens, a bell that goes round, and an end by the clock.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{Opening, State, View};
use petriplot_syntax::plot::Step;
use petriplot_testkit::for_each_seed;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};

use super::any_plot;
use crate::check::abstraction::{Groups, Routine};
use crate::check::model::{Claim, Model};
use crate::check::relax::Relaxation;
use crate::check::{Question, counting};
use crate::explore::{Budget, Canonicaliser, Successors};
use crate::host::Context;

fn budget(work: u64) -> Budget {
    Budget::new(&Context::untimed(4 << 20)).ration(work, 4 << 20)
}

fn workshop(seed: u64) -> String {
    let mut rng = Rng::seed_from_u64(seed);
    let mut below = |bound: usize| rng.random_range(0..bound);
    let (end, hands, room) = (7 + below(7), 1 + below(2), 1 + below(3));
    let mut xml = format!(
        r#"<plot version="2" firing="{}">
<colour name="stage" states="idle busy"/><colour name="peal" states="quiet ringing"/>
<container name="hands" colour="stage"><token state="idle" count="{hands}"/></container>
<container name="bell" colour="peal"><token state="quiet"/></container>
<container name="pen"/>
<variable name="done" max="20"/><variable name="rest" max="4" initial="2"/>
<variable name="room" max="5" initial="{room}"/><variable name="score" max="9"/>
<will name="a"/><will name="b"/>
<action name="ring"><move from="bell" state="quiet" age="{}" becomes="ringing"/></action>
<action name="hush" {}><move from="bell" state="ringing" age="{}" becomes="quiet"/></action>
"#,
        ["all", "all", "one"][below(3)],
        1 + below(5),
        ["", r#"times="1""#][below(2)],
        1 + below(2),
    );
    let when = |pick: usize, time: usize| match pick {
        0 | 1 => r#"<has in="bell" state="ringing"/>"#.to_owned(),
        2 => format!(r#"<time before="{time}"/>"#),
        _ => String::new(),
    };
    let age = ["2", "3", "4", "uniform(2, 4)"][below(4)];
    let state = [r#"state="busy""#, ""][below(2)];
    if below(2) == 0 {
        xml += &format!(
            r#"<action name="bake" takes="{}"><will name="b"/>{}<set variable="done" to="done + 1"/></action>"#,
            2 + below(3),
            when(below(6), 3 + below(6)),
        );
    }
    xml += &format!(
        r#"<action name="begin"><will name="a"/>{}<move from="hands" state="idle" becomes="busy"/></action>
<action name="finish"><move from="hands" {state} age="{age}" becomes="idle"/><set variable="done" to="done + 1"/><set variable="rest" to="rest - {}"/></action>
<action name="doze" times="1"><will name="b"/>{}<if test="done ge {}"/><set variable="rest" to="rest + 1"/></action>
<action name="judge" times="1"><time reached="{}"/><set variable="score" to="3 * (done gt {}) + (rest gt 1)"/></action>
"#,
        when(below(6), 3 + below(6)),
        below(2),
        when(below(3), 3 + below(6)),
        below(3),
        end - 1 - below(3),
        below(5),
    );
    xml += &format!(
        r#"<action name="answer" times="1"><has in="bell" state="ringing"/><time reached="{}"/></action>
<variable name="left" max="2" initial="1"/><variable name="right" max="2"/>"#,
        2 + below(8),
    );
    for (up, down) in
        [("left", "right"), ("right", "left")].into_iter().filter(|_| seed.is_multiple_of(4))
    {
        xml += &format!(
            r#"<will name="{up}"/><action name="court-{up}"><will name="{up}"/><time before="4"/><set variable="{up}" to="{up} + 1"/><set variable="{down}" to="{down} - {}"/></action>"#,
            below(4).min(1),
        );
    }
    for (name, will) in [("stock", "a"), ("restock", "b")].into_iter().take(1 + below(2)) {
        xml += &format!(
            r#"<action name="{name}"><will name="{will}"/><if test="count(pen) lt room"/><put into="pen" count="{}"/></action>"#,
            1 + below(2)
        );
    }
    let mut nevers = Vec::from_iter((2..9).map(|it| format!(r#"<if test="done ge {it}"/>"#)));
    nevers.extend((0..4).map(|it| format!(r#"<if test="count(pen) gt room + {it}"/>"#)));
    nevers.extend([1, 3, 4].map(|it| format!(r#"<if test="score == {it}"/>"#)));
    nevers.push(format!(r#"<if test="done ge 2"/><time before="{}"/>"#, 4 + below(6)));
    nevers.push(r#"<if test="left ge 2 and right ge 1"/>"#.to_owned());
    for (number, tests) in nevers.iter().enumerate() {
        xml += &format!("\n<never name=\"n{number}\">{tests}</never>");
    }
    xml + &format!(r#"<ending name="closed"><time reached="{end}"/></ending></plot>"#)
}

/// A state, with the rules that fired in some step to it and the state that this was from.
type Visited = (State, Vec<(usize, Vec<Id<Rule>>)>);

/// Breadth first, each with its least number of steps. None if there are too many.
fn every_state(net: &Net, work: u64) -> Option<Vec<(Step, Visited)>> {
    let (canon, mut successors, mut budget) =
        (Canonicaliser::for_verdicts(net), Successors::new(net), budget(work));
    let mut states = vec![(0, (canon.start(), Vec::new()))];
    let (mut places, mut at) = (HashMap::from_iter([(canon.start(), 0)]), 0);
    while let Some((steps, state)) = states.get(at).map(|it| (it.0, it.1.0.clone())) {
        if (View { net, state: &state }).ending().is_none() {
            let each = successors.each(&state, &mut budget, |next| {
                canon.apply(next.state);
                let place = *places.entry(next.state.clone()).or_insert(states.len());
                if place == states.len() {
                    states.push((steps + 1, (next.state.clone(), Vec::new())));
                }
                states[place].1.1.push((at, next.outcome.fired.clone()));
                Ok(())
            });
            each.ok()?;
        }
        at += 1;
    }
    Some(states)
}

#[test]
fn no_play_is_sooner_than_the_routine_allows_nor_does_more_than_fits_the_time() {
    let [mut put_off, mut by_time, mut by_ceilings, mut by_makings, mut by_trade] = [0; 5];
    for_each_seed(1000, workshop, |plot, seed| {
        let (net, start) = (&*plot.net, Opening::of(&plot.net).state);
        let Some(states) = every_state(net, 30_000) else { return };
        let model = Model::new(net);
        let (groups, mut relaxation) =
            (Rc::new(Groups::new(&model, &start)), Relaxation::new(&model));
        let plain = relaxation.soonest_firings(&start);
        let mut routine =
            Routine::new(groups.clone(), &plain, &relaxation.is_dead, &budget(20_000));
        relaxation.keep_to(&mut routine, &model, &mut budget(20_000));
        let soonest = relaxation.soonest_firings(&start);
        put_off += usize::from(soonest != plain);
        for (from, fired) in states.iter().flat_map(|it| &it.1.1) {
            let is_in_time =
                |it: &Id<Rule>| soonest[it.index()].is_some_and(|it| it <= states[*from].0 + 1);
            assert!(fired.iter().all(is_in_time), "{fired:?} after {} steps", states[*from].0);
        }
        for (id, never) in net.nevers.entries() {
            let claim = model.goal(Question::Never(id));
            let timed = counting::refute_in_time(&groups, &soonest, &claim, &mut budget(10_000));
            if !matches!(timed, Ok(Some(_))) {
                continue;
            }
            let breaks = |state| View { net, state }.meets(never);
            assert!(!states.iter().any(|it| breaks(&it.1.0)), "{}", never.origin.name);
            let is_timeless = counting::refute(&model, &start, &claim, &mut budget(10_000));
            match (id.index(), matches!(is_timeless, Ok(Some(_)))) {
                (0..7 | 14, false) => by_time += 1,
                (7..11, _) => by_ceilings += 1,
                (11..14, false) => by_makings += 1,
                (15, true) if seed.is_multiple_of(4) => by_trade += 1,
                _ => {}
            }
        }
    });
    let counts = [put_off, by_time, by_ceilings, by_makings, by_trade];
    assert!(counts.iter().all(|&it| it >= 50), "{counts:?}");
}

#[test]
fn no_transient_rule_fires_round_a_cycle() {
    let mut seen = 0;
    for_each_seed(1000, any_plot, |plot, _| {
        let (net, model) = (&*plot.net, Model::new(&plot.net));
        let Some(states) = every_state(net, 1500) else { return };
        let is_transient = model.transients(false);
        let leads_to = |first: usize, last: usize| {
            let (mut open, mut before) = (vec![last], HashSet::from_iter([last]));
            while let Some(state) = open.pop() {
                open.extend(
                    states[state].1.1.iter().map(|it| it.0).filter(|&it| before.insert(it)),
                );
            }
            before.contains(&first)
        };
        let mut has_one = false;
        for (to, (_, (_, steps))) in states.iter().enumerate() {
            for (from, fired) in steps {
                let transient = fired.iter().find(|it| is_transient[it.index()]);
                assert!(transient.is_none() || !leads_to(to, *from), "{transient:?}");
                has_one |= transient.is_some_and(|&it| net.rules[it].times.is_none());
            }
        }
        seen += usize::from(has_one);
    });
    assert!(seen >= 100, "{seen}");
}

#[test]
fn a_simplified_goal_holds_where_the_whole_does() {
    let mut shorter = 0;
    let with_endings = |seed: u64| {
        let tests = [
            r#"<time reached="5"/>"#,
            r#"<time before="7"/>"#,
            r#"<fired action="judge"/>"#,
            r#"<if test="done ge 2"/>"#,
            r#"<if test="done ge 1"/>"#,
            r#"<has in="hands" state="busy" age="2"/>"#,
        ];
        let ending = |it: u64| {
            let [a, b] = [seed + it, seed / 6 + 3 * it].map(|it| tests[it as usize % tests.len()]);
            format!(r#"<ending name="e{it}">{a}{b}</ending>"#)
        };
        let endings: String = (0..3).map(ending).collect();
        workshop(seed).replace("</plot>", &(endings + "</plot>"))
    };
    for_each_seed(200, with_endings, |plot, _| {
        let (net, model) = (&*plot.net, Model::new(&plot.net));
        let Some(states) = every_state(net, 10_000) else { return };
        for ending in net.endings.ids() {
            let goal = model.goal(Question::Ending(ending));
            let earlier = model.endings().take(ending.index()).map(Claim::denied);
            let whole = Claim::all(model.endings().skip(ending.index()).take(1).chain(earlier));
            shorter += usize::from(goal.cells().len() < whole.cells().len());
            for view in states.iter().map(|it| View { net, state: &it.1.0 }) {
                assert_eq!(goal.holds(view), view.ending() == Some(ending));
            }
        }
    });
    assert!(shorter >= 100, "{shorter}");
}
