//! The answers, held to what the scheduler then does, and to their words.

use super::{Asker, Reason, Truth};
use crate::Plot;
use crate::step::{Halt, Progress, Run, Wills, run_seed};
use crate::testing::for_random_plots;

#[test]
fn what_is_called_ready_is_and_what_cannot_fire_does_not() {
    let mut seen = [0; 3];
    for_random_plots(400, |plot, seed| {
        let net = &*plot.net;
        let mut run = Run::new(net, seed, Wills::Live);
        for now in 0..12 {
            let coins = run_seed(seed, now as u64);
            for will in net.wills.ids() {
                let is_on = match net.turns {
                    true => coins as usize % net.wills.len() == will.index(),
                    false => coins >> (will.index() % 50) & 1 == 1,
                };
                run.set_will(will, is_on);
            }
            let asker = Asker::new(net, &run);
            let actions: Vec<Reason> = net.rules.ids().map(|rule| asker.action(rule)).collect();
            let ending = net.endings.ids().find(|&it| asker.ending(it).truth == Truth::Yes);
            let limit = run.state().now + 1;
            if let Progress::Ended(ended) = run.advance(net, limit - 1).unwrap() {
                return assert_eq!(ending, Some(ended));
            }
            assert_eq!(ending, None);
            let has_fired = loop {
                match run.advance(net, limit) {
                    Err(Halt::NeedsAnswer(conflict, rules)) => {
                        run.luck.answers.push((conflict, rules[0]))
                    }
                    Err(_) => return,
                    Ok(progress) => break progress == Progress::Fired,
                }
            };
            for (rule, reason) in net.rules.ids().zip(actions) {
                seen[reason.truth as usize] += 1;
                match reason.truth {
                    _ if net.rules[rule].is_instant => {}
                    Truth::No => {
                        assert!(!has_fired || !run.outcome().fired.contains(&rule), "{reason:#?}")
                    }
                    Truth::Yes if !net.turns => {
                        assert!(has_fired && run.outcome().ready.contains(&rule), "{reason:#?}")
                    }
                    _ => {}
                }
            }
        }
    });
    assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
}

fn outline(reason: &Reason, depth: usize) -> String {
    let line = format!("{}{:?}: {}\n", "  ".repeat(depth), reason.truth, reason.text);
    reason.parts.iter().fold(line, |text, part| text + &outline(part, depth + 1))
}

#[test]
fn each_kind_of_test_is_told_in_the_authors_words() {
    let xml = r#"<plot version="1"><clock start="15:00"/>
        <variable name="gold" max="9" initial="4"/><variable name="debt" max="9"/>
        <will name="calm">Calm them</will>
        <colour name="mood" states="brawl peace"/>
        <container name="pub"><token state="brawl"/></container><container name="street"/>
        <action name="truce" times="1"><time reached="20:00"/><put into="pub" state="peace"/><put into="street"/></action>
        <action name="settle">
          <will name="calm"/>
          <take from="pub" state="brawl" age="20m"/>
          <has in="pub" state="peace"/>
          <lacks in="street" count="2"/>
          <if test="gold >= 10 and not debt"/>
          <any><time before="15:10"/><not><fired action="truce"/></not><chance p="0.25"/></any>
        </action></plot>"#;
    let net = &*Plot::parse("pub.xml", xml).unwrap().net;
    let mut run = Run::new(net, 0, Wills::Live);
    run.advance(net, 12).unwrap();
    let (asker, settle) = (Asker::new(net, &run), net.rules.find("settle").unwrap());
    insta::assert_snapshot!(outline(&asker.action(settle), 0), @r"
    No: `settle` cannot fire now
      No: “Calm them” is not wanted
      No: the `brawl` token in pub is 12m old, needs 20m
      No: pub has no `peace` token, only `brawl`
      Yes: street has 0 tokens, needs fewer than 2
      No: all of these:
        No: gold is 4, needs gold >= 10
        Yes: debt is 0, needs to be 0
      Yes: one of these:
        No: it is 15:12, needs to be before 15:10
        Yes: `truce` has not fired
        Maybe: a chance of 25% in each step
    ");
    let will = asker.will(net.wills.find("calm").unwrap());
    assert_eq!(will.cause().text, "the `brawl` token in pub is 12m old, needs 20m");
    assert_eq!(net.sources.line(will.cause().span), 9);
}

#[test]
fn fields_are_told_as_written_and_outcomes_without_their_bag() {
    let xml = r#"<plot version="1"><variable name="risk" max="9" initial="5"/>
        <colour name="hero"><field name="gold" max="20" initial="4"/></colour>
        <container name="road" colour="hero"><token/></container>
        <action name="tip" times="1"><move from="road" with="gold = 15"/><time reached="9"/></action>
        <action name="rob">
          <has in="road" where="gold ge 10"/>
          <take from="road" as="victim"/>
          <if test="victim.gold gt risk"/>
          <outcome name="loot"/><outcome name="fight"/>
        </action></plot>"#;
    let net = &*Plot::parse("road.xml", xml).unwrap().net;
    let run = Run::new(net, 0, Wills::Live);
    let ask = |name| outline(&Asker::new(net, &run).action(net.rules.find(name).unwrap()), 0);
    insta::assert_snapshot!(ask("rob") + &ask("rob.loot"), @r"
    No: `rob` cannot fire now
      No: road has no `gold ge 10` token, only `hero, gold 4`
      Yes: road has a token
      No: no token that it can take passes its `if`
    No: `rob.loot` cannot fire now
      No: it is an outcome of `rob`, drawn when that fires
    ");
}
