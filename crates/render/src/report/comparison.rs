//! The report of `petriplot compare`.

use petriplot_analysis::api::CompareReport;
use petriplot_analysis::simulate::{Comparison, Figure};
use petriplot_syntax::plot::Clock;

use super::ToText;
use super::columns::{Entry, columns, left, right};
use super::simulation::cut_off_note;
use super::text::{DOUBTFUL, FAINT, HEADING, INTERRUPTED, counted, percent, say, styled};

impl ToText for CompareReport {
    fn to_styled_text(&self) -> String {
        text(self)
    }
}

fn text(report: &CompareReport) -> String {
    let CompareReport { comparisons, seed, .. } = report;
    let mut text = String::new();
    for comparison @ Comparison { player, runs, closes, actions, length, turn, .. } in comparisons {
        let row = |change, show: &dyn Fn(f64) -> String| row(change, show, comparison.is_open());
        let runs = counted(runs, "run");
        say!(
            text,
            "{}: {runs} of each, seed {seed}\n",
            styled(HEADING, format!("player {player}"))
        );
        let heading = |what| {
            let figures = ["old", "new", "change", "95% margin"].map(right);
            [left(what)].into_iter().chain(figures).collect()
        };
        let is_news = |it: &&Figure| !it.is_unfinished() || it.values != [Some(0.0); 2];
        let rows = closes.iter().filter(is_news).map(|it| row(it, &percent));
        let length = match *turn {
            Some(turn) => row(length, &|ms| format!("{:.1} turns", ms / turn as f64)),
            None => row(length, &duration),
        };
        say!(text, "{}", columns(heading("ending"), rows.chain([length])));
        let is_news =
            |it: &&Figure| !it.is_hidden && (it.exceeds_noise || it.values.contains(&None));
        let rows: Vec<_> = actions.iter().filter(is_news).map(|it| row(it, &percent)).collect();
        if !rows.is_empty() {
            say!(text, "{}", columns(heading("action"), rows));
        }
    }
    if report.interrupted {
        say!(text, "{}", styled(DOUBTFUL, INTERRUPTED));
    }
    let cut_off: u64 = comparisons.iter().flat_map(|it| it.cut_off).sum();
    if cut_off > 0 {
        say!(
            text,
            "{}",
            styled(
                DOUBTFUL,
                cut_off_note(cut_off, "A difference may lie in what would have followed")
            )
        );
    }
    match report.changed {
        true => text + "What is marked `up` or `down` exceeds the noise.\n",
        false if cut_off > 0 => text + "It is not known whether the two differ.\n",
        false => text + "No difference exceeds the noise.\n",
    }
}

fn row(change: &Figure, show: impl Fn(f64) -> String, is_open: bool) -> Vec<Entry> {
    let [old, new] = change.values.map(|value| right(value.map_or("absent".into(), &show)));
    let (sign, way) = if change.difference < 0.0 { ('-', "down") } else { ('+', "up") };
    let verdict = match change.exceeds_noise {
        true => left(way).styled(DOUBTFUL),
        false if is_open => left("unknown").styled(FAINT),
        false if change.margin == 0.0 && change.difference == 0.0 => left("same").styled(FAINT),
        false => left("within noise").styled(FAINT),
    };
    let difference = right(format!("{sign}{}", show(change.difference.abs())));
    let margin = right(format!("±{}", show(change.margin))).styled(FAINT);
    vec![left(&change.title), old, new, difference, margin, verdict]
}

/// To the second, unless it is only a few.
fn duration(ms: f64) -> String {
    let step = if ms < 5000.0 && ms > 0.0 { 1 } else { 1000 };
    Clock { start: 0, step }.duration((ms / step as f64).round() as i64)
}
