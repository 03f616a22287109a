//! Charts of how some values were spread at each of a row of times.

use petriplot_analysis::simulate::Values;

use super::charts::{Colour, label, rect, rule};
use super::{Html, markup, text};

const SIZE: [f64; 2] = [470.0, 170.0];
const LEFT: f64 = 52.0;
const RIGHT: f64 = 450.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 146.0;

/// The values at one time. The tip shows when the pointer rests there.
pub struct Column<'a> {
    pub tick: String,
    pub tip: String,
    pub values: &'a Values,
}

fn width(columns: &[Column]) -> f64 {
    (RIGHT - LEFT) / columns.len() as f64
}

fn middle(columns: &[Column], at: usize) -> f64 {
    LEFT + width(columns) * (at as f64 + 0.5)
}

/// The shapes, with the ticks below them and the tips over them.
fn chart(columns: &[Column], mut shapes: Vec<Html>) -> Html {
    let widest = columns.iter().map(|it| 7 * it.tick.chars().count() + 16).max().unwrap_or(0);
    let stride = (widest as f64 / width(columns)) as usize + 1;
    for (at, column) in columns.iter().enumerate() {
        let x = middle(columns, at);
        if at % stride == 0 && x + widest as f64 / 2.0 < SIZE[0] + 8.0 {
            shapes.push(rule([x, BOTTOM, x, BOTTOM + 5.0]));
            shapes.push(label([x, BOTTOM + 18.0], "middle", &column.tick));
        }
        let (x, width) = (x - width(columns) / 2.0, width(columns));
        let area = markup!(r#"x="{:.1}" width="{:.1}" height="{}""#, x, width, BOTTOM);
        shapes.push(markup!(
            r#"<rect {} opacity="0"><title>{}</title></rect>"#,
            area,
            text(&column.tip)
        ));
    }
    let shapes: Html = shapes.into_iter().collect();
    markup!(
        r#"<svg class="chart" width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2}</svg>"#,
        SIZE[0],
        SIZE[1],
        shapes
    )
}

/// The median as a line, within bands for the middle half and for nine in ten. The axis takes in
/// `low` and `high`.
pub fn bands(columns: &[Column], [low, high]: [i64; 2]) -> Html {
    let (low, high) = (i128::from(low), i128::from(high));
    // It starts at 0, unless that would flatten the bands.
    let low = if (0..=high / 2).contains(&low) { 0 } else { low };
    let units = (0..20).flat_map(|power| [1, 2, 5].map(|it| it * 10_i128.pow(power)));
    let unit = units.into_iter().find(|unit| (high - low) <= 4 * unit).unwrap_or(1);
    let first = low.div_euclid(unit);
    let last = (-(-high).div_euclid(unit)).max(first + 1);
    let y = |value: i128| {
        BOTTOM - (BOTTOM - TOP) * (value - first * unit) as f64 / ((last - first) * unit) as f64
    };
    let mut shapes = Vec::new();
    for value in (first..=last).map(|nth| nth * unit) {
        shapes.push(rule([LEFT, y(value), RIGHT, y(value)]));
        shapes.push(label([LEFT - 6.0, y(value) + 4.0], "end", &value.to_string()));
    }
    let points = |percent: u64| {
        let point = move |(at, column): (usize, &Column)| {
            let value = column.values.percentile(percent)?;
            Some(markup!("{:.1},{:.1} ", middle(columns, at), y(value.into())))
        };
        columns.iter().enumerate().filter_map(point)
    };
    let colour = Colour::nth(0).html();
    for [below, above] in [[5, 95], [25, 75]] {
        let band: Html = points(above).chain(points(below).rev()).collect();
        shapes.push(markup!(r#"<polygon points="{}" fill="{}" opacity=".25"/>"#, band, colour));
    }
    let line: Html = points(50).collect();
    shapes.push(markup!(
        r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>"#,
        line,
        colour
    ));
    chart(columns, shapes)
}

/// Each value's share of the runs, one on another.
pub fn stacks(columns: &[Column], colour: impl Fn(i64) -> Colour) -> Html {
    let ticks = [(TOP, "100%"), (BOTTOM, "0%")];
    let mut shapes = Vec::from(ticks.map(|(y, words)| label([LEFT - 6.0, y + 4.0], "end", words)));
    for (at, Column { values, .. }) in columns.iter().enumerate() {
        let (x, mut y) = (LEFT + width(columns) * at as f64, BOTTOM);
        for (value, count) in values.each() {
            let height = (BOTTOM - TOP) * count as f64 / values.total() as f64;
            y -= height;
            shapes.push(rect([x, y, width(columns) * 0.94, height], colour(value), ""));
        }
    }
    chart(columns, shapes)
}
