//! Holds scheduling to the visit of every state, on errands and rotas whose deadlines are close.

use std::fmt::Write;

use petriplot_engine::step::Opening;
use petriplot_testkit::for_each_seed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::check::exhaustive::Visit;
use crate::check::model::Model;
use crate::check::techniques::{Proof, Techniques};
use crate::check::{Answer, Findings, Method, Question};
use crate::explore::Budget;
use crate::host::Context;

const ERRANDS: usize = 3;

/// Somebody walks between three places, and some errands borrow a tool for a while.
fn errands(seed: u64) -> String {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut xml = String::from(
        r#"<plot version="1"><colour name="c" states="p0 p1 p2"/>
        <container name="you" colour="c"><token state="p0"/></container>
        <variable name="done" max="9"/><container name="tool"><token/></container>"#,
    );
    for (from, to) in [(0, 1), (1, 2), (2, 0), (1, 0), (2, 1)] {
        let (will, age) = (format!("go{from}{to}"), rng.random_range(0..4));
        _ = write!(
            xml,
            r#"<will name="{will}"/><action name="{will}"><will name="{will}"/>
            <move from="you" state="p{from}" age="{age}" becomes="p{to}"/></action>"#
        );
    }
    let mut goal = ["", r#"<has in="you" state="p0"/>"#, r#"<has in="tool" age="2"/>"#]
        [seed as usize % 3]
        .to_string();
    for n in 0..ERRANDS {
        let (place, age) = (rng.random_range(0..3), rng.random_range(0..4));
        let (opens, closes) = (rng.random_range(0..5), rng.random_range(5..14));
        let worth = 1 + n / 2;
        let need = match rng.random_range(0..5) {
            0 => format!(r#"<has in="you" state="p{place}"/>"#),
            1 => format!(r#"<has in="you" state="p{place}" age="{age}"/>"#),
            2 => format!(r#"<move from="you" state="p{place}" age="{age}"/>"#),
            3 => format!(
                r#"<has in="you" state="p{place}"/><take from="tool"/><put into="job{n}"/>"#
            ),
            _ => format!(r#"<take from="tool"/><put into="job{n}"/>"#),
        };
        let (instant, will) = match rng.random_range(0..6) {
            0 if !need.contains("age") => ("true", String::new()),
            1 => ("false", String::new()),
            _ => ("false", format!(r#"<will name="do{n}"/>"#)),
        };
        // A window is the clock's, or else lasts as long as a token that the clock brings.
        let window = match instant == "false" && rng.random_bool(0.5) {
            true => format!(r#"<time reached="{opens}" before="{closes}"/>"#),
            false => format!(r#"<has in="open{n}"/>"#),
        };
        _ = write!(
            xml,
            r#"<container name="open{n}"/>
            <action name="opens{n}" times="1"><time reached="{opens}"/><put into="open{n}"/></action>
            <action name="closes{n}"><take from="open{n}" age="{}"/></action>"#,
            closes - opens
        );
        _ = write!(
            xml,
            r#"<will name="do{n}"/><container name="job{n}"/>
            <action name="do{n}" times="1" instant="{instant}">{will}{window}{need}
            <set variable="done" to="done + {worth}"/></action>
            <action name="done{n}"><take from="job{n}" age="{age}"/><put into="tool"/></action>"#
        );
        if seed.is_multiple_of(2) {
            _ = write!(goal, r#"<fired action="do{n}"/>"#);
        }
    }
    if seed % 2 == 1 {
        _ = write!(goal, r#"<if test="done ge {}"/>"#, rng.random_range(2..5));
    }
    let deadline = rng.random_range(4..12);
    xml + &format!(
        r#"<ending name="all">{goal}<time before="{deadline}"/></ending><ending name="late"><time reached="12"/></ending></plot>"#
    )
}

#[test]
fn no_schedule_is_refuted_that_some_play_keeps() {
    let (mut refuted, mut played) = (0, 0);
    for_each_seed(600, errands, |plot, _| {
        let (net, budget) = (&*plot.net, Budget::new(&Context::untimed(1 << 24)));
        let (model, start) = (Model::new(net), Opening::of(net).state);
        let question = Question::Ending(net.endings.ids().next().unwrap());
        let [mut found, mut truth] = [(); 2].map(|()| Findings::new(&[question]));
        let mut techniques = Techniques::new(&model, &start, &found, &|_| {});
        techniques.prove(question, Proof::Scheduling, &mut found, &budget.ration(50_000, 1 << 24));
        if let Some(Method::Scheduling(_)) = found.methods.get(&question) {
            Visit::new(net, &start, &budget).go_on(&mut truth, u64::MAX);
            assert!(matches!(truth.answers[&question], Answer::No));
            refuted += 1;
        }
        played += usize::from(found.walkthrough(question).is_some());
    });
    assert!(refuted > 40 && played > 100, "{refuted}, {played}");
}
