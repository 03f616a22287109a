//! The report of `petriplot odds`.

use petriplot_analysis::odds::Odds;
use petriplot_engine::net::{Id, Named, Net, Player};
use serde_json::{Map, Value, json};

use super::text::{FAINT, HEADING, padded, say, styled, widest};

/// Odds are exact to this.
const ACCURACY: f64 = 1e-9;
/// What rounding alone can take off a certainty.
const ROUNDING: f64 = 1e-14;

pub fn json(net: &Net, player: Id<Player>, odds: &[Odds]) -> Value {
    let entry = |&Odds { probability, best, worst, worst_playing_on }| {
        let mut entry = json!({"probability": probability, "best": best, "worst": worst});
        if net.turns {
            entry["worst_playing_on"] = worst_playing_on.into();
        }
        entry
    };
    json!({
        "player": net.players[player].name(),
        "endings": net.endings.names().map(String::from).zip(odds.iter().map(entry)).collect::<Map<_, _>>(),
        "unfinished": {"probability": unfinished(odds)},
    })
}

pub fn text(net: &Net, player: Id<Player>, odds: &[Odds]) -> String {
    const UNFINISHED: &str = "(unfinished)";
    let (player, unfinished) = (net.players[player].name(), unfinished(odds));
    let width = widest(net.endings.titles().chain((unfinished > 0.0).then_some(UNFINISHED)));
    let column = widest([player]).max(10);
    let mut text = format!("{}: exact odds\n\n", styled(HEADING, &net.name));
    let heading = format!("{:width$}  {player:>column$}  {:>10}  {:>10}", "", "worst", "best");
    say!(text, "  {}", styled(FAINT, heading));
    let possible = odds.iter().filter(|it| it.best > 0.0).count();
    for (name, odds) in net.endings.titles().zip(odds) {
        let [probability, worst, best] = [odds.probability, odds.worst, odds.best].map(percent);
        say!(
            text,
            "  {}  {probability:>column$}  {worst:>10}  {best:>10}  {}",
            padded(name, width),
            reading(odds, possible == 1)
        );
    }
    if unfinished > 0.0 {
        say!(text, "  {}  {:>column$}", padded(UNFINISHED, width), percent(unfinished));
    }
    let stops = if net.turns { " One may stop taking turns." } else { "" };
    let note = format!("Worst and best are over all players who see the whole state.{stops}");
    say!(text, "\n{}", styled(FAINT, note));
    text
}

fn unfinished(odds: &[Odds]) -> f64 {
    let rest = 1.0 - odds.iter().map(|odds| odds.probability).sum::<f64>();
    if rest < ACCURACY { 0.0 } else { rest }
}

/// It `is_alone` if no other ending is possible.
fn reading(odds: &Odds, is_alone: bool) -> &'static str {
    match (odds.worst, odds.best) {
        (_, 0.0) => "impossible",
        (worst, _) if worst > 1.0 - ROUNDING && is_alone => "certain",
        (worst, _) if worst > 1.0 - ACCURACY => "all but certain",
        _ if odds.worst_playing_on > 1.0 - ACCURACY => "certain, if the player plays on",
        (_, best) if best > 1.0 - ROUNDING => "the player can force it",
        (_, best) if best > 1.0 - ACCURACY => "the player can all but force it",
        (worst, best) if best - worst < ACCURACY * best => "luck alone decides",
        (_, best) if best - odds.worst_playing_on < ACCURACY * best => {
            "luck alone decides, if the player plays on"
        }
        _ => "possible with luck",
    }
}

/// Never rounds what is possible to 0%, nor what can fail to 100%.
fn percent(p: f64) -> String {
    match p {
        _ if p > 0.0 && p < 1e-99 => "<1e-97%".into(),
        _ if p > 0.0 && p < 1e-6 => format!("{:.1e}%", p * 100.0),
        _ if p > 1.0 - 1e-6 && p <= 1.0 - ROUNDING => ">99.9999%".into(),
        _ => format!("{:.4}%", p * 100.0),
    }
}
