//! For a terminal.

use petriplot_analysis::api::DirectReport;
use petriplot_analysis::direct::Sample;

use super::{Direction, Line, bin_start};
use crate::report::ToText;
use crate::report::columns::{Entry, columns, left, right};
use crate::report::text::{
    DOUBTFUL, FAINT, GOOD, HEADING, INTERRUPTED, counted, percent, say, styled,
};

const BAR_WIDTH: f64 = 26.0;
const MOVES_SHOWN: usize = 10;

impl ToText for DirectReport {
    fn to_styled_text(&self) -> String {
        text(&Direction { report: self })
    }
}

fn text(direction: &Direction) -> String {
    let mut text = String::new();
    say!(text, "{}: {}\n", styled(HEADING, &direction.report.plot), direction.setting());
    if direction.report.interrupted {
        say!(text, "{}\n", styled(DOUBTFUL, INTERRUPTED));
    }
    say!(text, "{}", histograms(direction));
    let heading = |first| vec![left(first), right("no manager"), right("managed")];
    let summary = direction.summary().map(|(name, [a, b])| vec![left(name), right(a), right(b)]);
    say!(text, "{}", columns(heading(""), summary));
    let feature = |((name, [without, with]), share): (Line, f64)| {
        let share = percent(share);
        vec![left(name), right(format!("{without:.2}")), right(format!("{with:.2}")), right(share)]
    };
    let with_share = [heading("feature"), vec![right("its share of the score")]].concat();
    say!(text, "{}", columns(with_share, direction.features().map(feature)));
    let shares = |(name, [a, b]): Line| vec![left(name), right(percent(a)), right(percent(b))];
    let mut wanted = direction.report.wanted_mix.values().map(|&share| right(percent(share)));
    let with_wanted =
        heading("ending").into_iter().chain((wanted.len() > 0).then(|| right("wanted")));
    let endings =
        direction.endings().map(|line| shares(line).into_iter().chain(wanted.next()).collect());
    say!(text, "{}", columns(with_wanted.collect(), endings));
    let moves = direction.moves();
    if !moves.is_empty() {
        let rest = moves.len().saturating_sub(MOVES_SHOWN);
        let rest = (rest > 0).then(|| vec![left(counted(rest, "rarer move")).styled(FAINT)]);
        let rows = moves.into_iter().take(MOVES_SHOWN).map(shares).chain(rest);
        say!(text, "{}", columns(heading("move"), rows));
    }
    say!(text, "{}", direction.verdict());
    text
}

/// Side by side, on one scale.
fn histograms(direction: &Direction) -> String {
    let shares = |sample: &Sample| sample.histogram().map(|count| sample.each(count as f64));
    let [without, with] = direction.samples().map(shares);
    let most = without.iter().chain(&with).copied().fold(f64::MIN_POSITIVE, f64::max);
    let bar = |share: f64| -> Entry {
        let halves = (share / most * BAR_WIDTH * 2.0).ceil() as usize;
        left("█".repeat(halves / 2) + &"▌".repeat(halves % 2))
    };
    let is_filled = |bin: usize| without[bin] + with[bin] > 0.0;
    let row = |bin| match is_filled(bin) {
        true => vec![right(bin_start(bin)), bar(without[bin]), bar(with[bin]).styled(GOOD)],
        false => vec![right("⋮").styled(FAINT)],
    };
    let bins = direction.bins().filter(|&bin| is_filled(bin) || is_filled(bin.saturating_sub(1)));
    columns(vec![right("score"), left("no manager"), left("managed")], bins.map(row))
}
