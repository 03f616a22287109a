//! As a page.

use petriplot_analysis::api::DirectReport;
use petriplot_analysis::simulate::Share;

use super::{Direction, Line, bin_start};
use crate::report::html::charts::{self, Colour, Mark};
use crate::report::html::{Html, markup, page, section, table, text};
use crate::report::text::percent;

const SIDES: [&str; 2] = ["no manager", "managed"];

pub fn html(report: &DirectReport) -> String {
    let direction = &Direction { report };
    let colours = [Colour::GREYS[0], Colour::nth(0)];
    let heading = |first| [first, SIDES[0], SIDES[1]].map(text).to_vec();
    let bars = |(name, shares): Line, show: fn(f64) -> String| {
        let bar = |side: usize| {
            let mark = Mark { share: shares[side], interval: [0.0; 2], tip: String::new() };
            markup!(
                "{} {}",
                text(show(shares[side])),
                charts::bar(140.0, 10.0, [(colours[side], mark)])
            )
        };
        vec![text(name), bar(0), bar(1)]
    };
    let summary = direction.summary().map(|(name, [a, b])| vec![text(name), text(a), text(b)]);
    let scores = [
        charts::legend(colours.into_iter().zip(SIDES)),
        chart(direction, colours),
        table(heading(""), summary),
    ];
    let features = direction.features().map(|(line, share)| {
        [bars(line, |mean| format!("{mean:.2}")), vec![text(percent(share))]].concat()
    });
    let with_share = [heading("feature"), vec![text("its share of the score")]].concat();
    let endings = direction.endings().map(|line| bars(line, percent));
    let moves = direction.moves().into_iter().map(|line| bars(line, percent));
    let sections = [
        section("Scores", &direction.verdict(), scores.into_iter().collect()),
        section("Features", "The mean of each, from 0 to 1.", table(with_share, features)),
        section("Endings", "The share of stories with each.", table(heading("ending"), endings)),
        section("Moves", "The share of stories with each.", table(heading("move"), moves)),
    ];
    page(&report.plot, &direction.setting(), sections.into_iter().collect())
}

/// The share of stories in each bin.
fn chart(direction: &Direction, colours: [Colour; 2]) -> Html {
    let ticks: Vec<String> = direction.bins().map(bin_start).collect();
    let series = [0, 1].map(|side| {
        let (sample, counts) = (direction.samples()[side], direction.samples()[side].histogram());
        let mark = |bin: usize| {
            let share = Share::new(counts[bin], sample.scores.len() as u64);
            let tip =
                format!("{}, from {}: {}", SIDES[side], bin_start(bin), percent(share.value()));
            Mark { share: share.value(), interval: share.interval(), tip }
        };
        (colours[side], direction.bins().map(mark).collect())
    });
    let ticks: Vec<&str> = ticks.iter().map(String::as_str).collect();
    charts::lines(&ticks, "score, in bins of 0.02", &series)
}
