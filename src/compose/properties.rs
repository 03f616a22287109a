//! An episode does in its parent what it does alone.

use std::time::Duration;

use crate::Plot;
use crate::explore::Limits;
use crate::odds::odds;
use crate::testing::for_random_plots;

/// For each ending: the random player's odds, the best and the worst.
fn all_odds(plot: &Plot, memory: usize) -> Option<Vec<f64>> {
    let player = plot.net.players.find("random")?;
    let odds = odds(&plot.net, player, &Limits::new(Duration::MAX, memory)).ok()?;
    Some(odds.iter().flat_map(|it| [it.probability, it.best, it.worst]).collect())
}

#[test]
fn an_episode_ends_as_often_in_each_way_as_it_does_alone() {
    let folder = tempfile::tempdir().unwrap();
    for_random_plots(60, |alone, seed| {
        let xml = alone.net.sources.texts().next().unwrap();
        // In turns, an ending that tests the time needs a will that is accepted.
        if alone.net.turns || alone.endings().next().is_none() {
            return;
        }
        let (head, _) = xml.split_once('\n').unwrap();
        // A drawn time becomes an age in an episode that is started, and so is never 0.
        let can_draw_zero = alone.net.waits.iter().any(|it| it.law.shortest == 0);
        let episode = match seed % 3 == 0 || can_draw_zero {
            true => r#"<episode name="it" file="it.xml"/>"#,
            false => {
                r#"<episode name="it" file="it.xml" repeats="true"/>
                <action name="go" instant="true" times="1"><start episode="it"/></action>"#
            }
        };
        let ending = |name| {
            format!(r#"<ending name="{name}"><ended episode="it" ending="{name}"/></ending>"#)
        };
        let endings: String = alone.endings().map(ending).collect();
        let [inner, outer] = ["it.xml", "story.xml"].map(|file| folder.path().join(file));
        std::fs::write(inner, xml).unwrap();
        std::fs::write(&outer, format!("{head}{episode}{endings}</plot>")).unwrap();
        let Some(alone) = all_odds(alone, 1 << 19) else { return };
        let within = all_odds(&Plot::load(outer).unwrap(), 1 << 28).unwrap();
        let is_same = alone.iter().zip(&within).all(|(a, b)| (a - b).abs() < 1e-9);
        assert!(is_same, "{alone:?} alone, but {within:?}");
    });
}
