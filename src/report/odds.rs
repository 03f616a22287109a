//! The report of `petriplot odds`.

use serde_json::{Map, Value, json};

use super::text::{FAINT, HEADING, padded, say, styled, widest};
use crate::net::{Id, Named, Net, Player};
use crate::odds::Odds;

/// Odds are exact to this, so nearer than it to 1 is as good as certain.
const ACCURACY: f64 = 1e-9;

pub fn json(net: &Net, player: Id<Player>, odds: &[Odds]) -> Value {
    let entry = |&Odds { probability, best, worst }| json!({"probability": probability, "best": best, "worst": worst});
    json!({
        "player": net.players[player].name(),
        "endings": net.endings.names().map(String::from).zip(odds.iter().map(entry)).collect::<Map<_, _>>(),
        "unfinished": {"probability": unfinished(odds)},
    })
}

pub fn text(net: &Net, player: Id<Player>, odds: &[Odds]) -> String {
    const UNFINISHED: &str = "(unfinished)";
    let (player, unfinished) = (net.players[player].name(), unfinished(odds));
    let width = widest(net.endings.names().chain((unfinished > 0.0).then_some(UNFINISHED)));
    let column = widest([player]).max(10);
    let mut text = format!("{}: exact odds\n\n", styled(HEADING, &net.name));
    let heading = format!("{:width$}  {player:>column$}  {:>10}  {:>10}", "", "worst", "best");
    say!(text, "  {}", styled(FAINT, heading));
    for (name, odds) in net.endings.names().zip(odds) {
        let [probability, worst, best] = [odds.probability, odds.worst, odds.best].map(percent);
        say!(
            text,
            "  {}  {probability:>column$}  {worst:>10}  {best:>10}  {}",
            padded(name, width),
            reading(odds)
        );
    }
    if unfinished > 0.0 {
        say!(text, "  {}  {:>column$}", padded(UNFINISHED, width), percent(unfinished));
    }
    say!(
        text,
        "\n{}",
        styled(FAINT, "Worst and best are over all players who see the whole state.")
    );
    text
}

fn unfinished(odds: &[Odds]) -> f64 {
    let rest = 1.0 - odds.iter().map(|odds| odds.probability).sum::<f64>();
    if rest < ACCURACY { 0.0 } else { rest }
}

fn reading(odds: &Odds) -> &'static str {
    match (odds.worst, odds.best) {
        (_, 0.0) => "impossible",
        (worst, _) if worst > 1.0 - ACCURACY => "certain",
        (_, best) if best > 1.0 - ACCURACY => "the player can force it",
        (worst, best) if best - worst < ACCURACY * best => "luck alone decides",
        _ => "possible with luck",
    }
}

/// Never rounds what is possible to 0%.
fn percent(p: f64) -> String {
    if p > 0.0 && p < 1e-6 { format!("{:.1e}%", p * 100.0) } else { format!("{:.4}%", p * 100.0) }
}
