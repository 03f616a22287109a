//! The report of `petriplot odds`.

use petriplot_analysis::api::{EndingOdds, OddsReport};
use petriplot_analysis::odds::ACCURACY;
use petriplot_engine::net::Net;

use super::ToText;
use super::text::{FAINT, HEADING, padded, say, stopped, styled, widest};

/// What rounding alone can take off a certainty.
const ROUNDING: f64 = 1e-14;

impl ToText for OddsReport {
    fn to_styled_text(&self) -> String {
        match self.limit {
            None => table(&self.details, self),
            Some(limit) => format!(
                "the exact odds are not known: the work stopped {}. `petriplot simulate` estimates them for a plot of any size\n",
                stopped(limit)
            ),
        }
    }
}

fn table(net: &Net, report: &OddsReport) -> String {
    const UNFINISHED: &str = "(unfinished)";
    let (player, odds) = (report.player.as_deref().unwrap_or_default(), report.endings.values());
    let unfinished = report.unfinished.as_ref().map_or(0.0, |it| it.probability);
    let width = widest(net.endings.titles().chain((unfinished > 0.0).then_some(UNFINISHED)));
    let column = widest([player]).max(10);
    let mut text = format!("{}: exact odds\n\n", styled(HEADING, &net.name));
    let heading = format!("{:width$}  {player:>column$}  {:>10}  {:>10}", "", "worst", "best");
    say!(text, "  {}", styled(FAINT, heading));
    let possible = odds.clone().filter(|it| it.best > 0.0).count();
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

/// It `is_alone` if no other ending is possible.
fn reading(odds: &EndingOdds, is_alone: bool) -> &'static str {
    let worst_playing_on = odds.worst_playing_on.unwrap_or(odds.worst);
    match (odds.worst, odds.best) {
        (_, 0.0) => "impossible",
        (worst, _) if worst > 1.0 - ROUNDING && is_alone => "certain",
        (worst, _) if worst > 1.0 - ACCURACY => "all but certain",
        _ if worst_playing_on > 1.0 - ACCURACY => "certain, if the player plays on",
        (_, best) if best > 1.0 - ROUNDING => "the player can force it",
        (_, best) if best > 1.0 - ACCURACY => "the player can all but force it",
        (worst, best) if best - worst < ACCURACY * best => "luck alone decides",
        (_, best) if best - worst_playing_on < ACCURACY * best => {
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
