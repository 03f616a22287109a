//! The report of `petriplot odds`.

use petriplot_analysis::api::{EndingOdds, OddsReport};
use petriplot_analysis::odds::ACCURACY;
use petriplot_engine::net::Net;

use super::ToText;
use super::text::{FAINT, HEADING, padded, say, stopped, styled, widest};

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
    let mean = |it: &EndingOdds| it.mean_steps.map_or_else(String::new, |it| mean_time(net, it));
    let means: Vec<String> = odds.clone().map(mean).collect();
    let when = if net.turns { "mean turns" } else { "mean time" };
    let times = widest(means.iter().map(String::as_str).chain([when]));
    let heading = format!(
        "{:width$}  {player:>column$}  {when:>times$}  {:>10}  {:>10}",
        "", "worst", "best"
    );
    say!(text, "  {}", styled(FAINT, heading));
    for ((name, odds), mean) in net.endings.titles().zip(odds).zip(&means) {
        let [probability, worst, best] = [odds.probability, odds.worst, odds.best].map(percent);
        say!(
            text,
            "  {}  {probability:>column$}  {mean:>times$}  {worst:>10}  {best:>10}  {}",
            padded(name, width),
            reading(odds)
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

/// To the nearest step. Past the last step that a story can have, it is a plain number.
fn mean_time(net: &Net, steps: f64) -> String {
    match steps {
        _ if steps > u32::MAX.into() => {
            format!("{steps:.1e}{}", if net.turns { "" } else { " steps" })
        }
        _ if net.turns => format!("{steps:.1}"),
        _ => net.clock.time(steps.round() as _),
    }
}

fn reading(odds: &EndingOdds) -> &'static str {
    let worst_playing_on = odds.worst_playing_on.unwrap_or(odds.worst);
    match (odds.worst, odds.best) {
        (_, 0.0) => "impossible",
        (1.0, _) => "certain",
        (worst, _) if worst > 1.0 - ACCURACY => "all but certain",
        _ if worst_playing_on == 1.0 => "certain, if the player plays on",
        _ if worst_playing_on > 1.0 - ACCURACY => "all but certain, if the player plays on",
        (_, 1.0) => "the player can force it",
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
        _ if p > 1.0 - 1e-6 && p < 1.0 => ">99.9999%".into(),
        _ => format!("{:.4}%", p * 100.0),
    }
}
