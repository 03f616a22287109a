//! An episode does in its parent what it does alone.

use std::path::Path;

use petriplot_analysis::check::{Answer, Question, check};
use petriplot_analysis::host::Context;
use petriplot_analysis::odds::odds;
use petriplot_engine::Plot;
use petriplot_testkit::{for_each_seed, random_plot, text_of};

/// Each sort of plot has its share of the seeds, and most have endings that test the time.
fn any_sort(seed: u64) -> String {
    let plot = random_plot(seed);
    let (_, body) = plot.split_once('\n').unwrap();
    let turns = if seed % 5 < 2 { r#" turns="true""# } else { "" };
    let firing = if seed % 7 < 3 { r#" firing="one""# } else { "" };
    let more = [
        r#"<ending name="late"><time reached="3"/></ending><never name="idle"><time reached="3"/><if test="x == 0"/></never>"#,
        r#"<ending name="brief"><time reached="2" before="3"/><if test="x"/></ending><ending name="low"><if test="y lt 0"/></ending>"#,
        r#"<ending name="old"><has in="yard" age="2"/></ending><never name="alone"><has in="yard" age="2"/><lacks in="hall"/></never>"#,
        r#"<ending name="done"><fired action="r1"/></ending><never name="both"><fired action="r1"/><has in="hall"/></never>"#,
    ];
    let body = body.replace("</plot>", more[(seed / 4 % 4) as usize]);
    format!("<plot version=\"1\"{turns}{firing}>\n{body}</plot>")
}

/// A story that runs `it.xml`, and ends as that does.
fn wrapper(alone: &Plot, seed: u64, file: &str) -> String {
    let (head, _) = text_of(alone).split_once('\n').unwrap();
    // A drawn time becomes an age in an episode that is started, and so is never 0.
    let can_draw_zero = alone.net.waits.iter().any(|it| it.law.shortest == 0);
    let start = match seed.is_multiple_of(3) || can_draw_zero {
        true => "/>",
        false => {
            r#"repeats="true"/><action name="go" instant="true" times="1"><start episode="it"/></action>"#
        }
    };
    let ending =
        |name| format!(r#"<ending name="{name}"><ended episode="it" ending="{name}"/></ending>"#);
    let endings: String = alone.endings().map(ending).collect();
    let clock = text_of(alone).lines().find(|line| line.starts_with("<clock")).unwrap_or_default();
    format!(r#"{head}{clock}<episode name="it" file="{file}" {start}{endings}</plot>"#)
}

/// Every other one is two episodes deep.
fn wrapped(alone: &Plot, seed: u64, folder: &Path) -> Plot {
    let write = |file, text: &str| std::fs::write(folder.join(file), text).unwrap();
    write("it.xml", text_of(alone));
    write("middle.xml", &wrapper(alone, seed, "it.xml"));
    write("story.xml", &wrapper(alone, seed / 3, "middle.xml"));
    Plot::load(folder.join(if (seed / 16).is_multiple_of(2) { "middle.xml" } else { "story.xml" }))
        .unwrap()
}

/// For each ending: the random player's odds, the best and the worst.
fn all_odds(plot: &Plot, memory: usize) -> Option<Vec<f64>> {
    let player = plot.net.players.find("random")?;
    let odds = odds(&plot.net, player, &Context::untimed(memory)).ok()?;
    let each =
        odds.endings.iter().flat_map(|it| [it.probability, it.best, it.worst, it.worst_playing_on]);
    Some(each.collect())
}

/// For each ending, each `never` and the dead end: the wills and steps of the shortest way to it.
fn shortest_ways(plot: &Plot, memory: usize) -> Option<Vec<Option<(usize, i64)>>> {
    let findings = check(&plot.net, None, &Context::untimed(memory));
    let goals = findings.answers.iter().filter(|it| !matches!(it.0, Question::Action(_)));
    let cost = |(_, answer): (_, &Answer)| match answer {
        Answer::Yes(Some(way)) if way.is_shortest => Some(Some((way.wills(), way.steps()))),
        Answer::No => Some(None),
        _ => None,
    };
    goals.map(cost).collect()
}

#[test]
fn an_episode_has_the_odds_the_verdicts_and_the_timing_that_it_has_alone() {
    let (folder, mut timed, mut broken_at_last) = (tempfile::tempdir().unwrap(), 0, 0);
    for_each_seed(160, any_sort, |alone, seed| {
        let Some(ours) = all_odds(alone, 1 << 18) else { return };
        let story = wrapped(alone, seed, folder.path());
        let theirs = all_odds(&story, 1 << 28).unwrap();
        let is_same = ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-9);
        assert!(is_same, "{ours:?} alone, but {theirs:?}");

        let Some(ways) = shortest_ways(alone, 1 << 20) else { return };
        assert_eq!(Some(&ways), shortest_ways(&story, 1 << 28).as_ref());
        timed += usize::from(story.net.has_timed_instants);
        let (endings, nevers) = ways[..ways.len() - 1].split_at(alone.net.endings.len());
        broken_at_last += nevers.iter().filter(|it| it.is_some() && endings.contains(it)).count();
    });
    assert!(timed > 50 && broken_at_last > 20, "{timed}, {broken_at_last}");
}
