//! Small charts as inline SVG. They know shares and names, and nothing of plots.

use super::{Html, markup, text};

/// Okabe and Ito's colours, which are told apart under colour blindness, and some of Tol's.
const PALETTE: [&str; 12] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bb2e", "#882255",
    "#44aa99", "#6a5acd", "#a6761d", "#117733",
];

/// The width of a histogram, a range and their axis, which line up in a column.
const STRIP: f64 = 300.0;

#[derive(Clone, Copy)]
pub struct Colour(&'static str);

impl Colour {
    pub const GREYS: [Self; 2] = [Self("#6b7280"), Self("#b4bac3")];

    pub fn nth(index: usize) -> Self {
        Self(PALETTE[index % PALETTE.len()])
    }

    pub(super) fn html(self) -> Html {
        text(self.0)
    }
}

/// A stretch of a bar, or a point of a line. The tip shows when the pointer rests on it.
pub struct Mark {
    pub share: f64,
    pub interval: [f64; 2],
    pub tip: String,
}

fn svg(width: f64, height: f64, shapes: Html) -> Html {
    markup!(r#"<svg width="{}" height="{}">{}</svg>"#, width, height, shapes)
}

pub(super) fn rect([x, y, width, height]: [f64; 4], colour: Colour, tip: &str) -> Html {
    let tip =
        if tip.is_empty() { Html::default() } else { markup!("<title>{}</title>", text(tip)) };
    let shape = markup!(r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#, x, y, width, height);
    markup!(r#"<rect {} fill="{}">{}</rect>"#, shape, colour.html(), tip)
}

pub(super) fn label([x, y]: [f64; 2], anchor: &str, words: &str) -> Html {
    markup!(
        r#"<text x="{:.1}" y="{:.1}" text-anchor="{}">{}</text>"#,
        x,
        y,
        text(anchor),
        text(words)
    )
}

pub(super) fn rule([x1, y1, x2, y2]: [f64; 4]) -> Html {
    markup!(r#"<path class="rule" d="M{:.1} {:.1}L{:.1} {:.1}"/>"#, x1, y1, x2, y2)
}

/// A name after a patch of its colour.
pub fn key(colour: Colour, name: &str) -> Html {
    let patch = svg(11.0, 11.0, rect([0.0, 0.0, 11.0, 11.0], colour, ""));
    markup!(r#"<span class="key">{} {}</span>"#, patch, text(name))
}

pub fn legend<'a>(keys: impl IntoIterator<Item = (Colour, &'a str)>) -> Html {
    let keys = keys.into_iter().map(|(colour, name)| key(colour, name));
    markup!("<p class=\"legend\">{}</p>\n", keys.collect::<Html>())
}

/// Shares laid end to end, on a track that stands for all.
pub fn bar(width: f64, height: f64, parts: impl IntoIterator<Item = (Colour, Mark)>) -> Html {
    let mut x = 0.0;
    let parts = parts.into_iter().filter(|(_, mark)| mark.share > 0.0).map(|(colour, mark)| {
        let (from, length) = (x, mark.share * width);
        x += length;
        rect([from, 0.0, length.max(1.0), height], colour, &mark.tip)
    });
    let track = markup!(r#"<rect class="track" width="{}" height="{}"/>"#, width, height);
    svg(width, height, [track].into_iter().chain(parts).collect())
}

/// Scaled to its tallest bin. `tip` is given a bin's index.
pub fn histogram(counts: &[u64], colour: Colour, tip: impl Fn(usize) -> String) -> Html {
    const HEIGHT: f64 = 36.0;
    let (most, width) = (counts.iter().copied().max().unwrap_or(0), STRIP / counts.len() as f64);
    let bins = counts.iter().enumerate().filter(|&(_, &count)| count > 0).map(|(bin, &count)| {
        let height = (count as f64 / most as f64 * HEIGHT).max(1.0);
        rect([bin as f64 * width, HEIGHT - height, width - 0.6, height], colour, &tip(bin))
    });
    svg(STRIP, HEIGHT, [rule([0.0, HEIGHT, STRIP, HEIGHT])].into_iter().chain(bins).collect())
}

/// A thin bar from the first to the last of three places from 0 to 1, with a tick at the second.
pub fn range(places: [f64; 3], colour: Colour) -> Html {
    let [from, middle, to] = places.map(|place| place * (STRIP - 3.0));
    let (bar, tick) = ([from, 5.0, to - from + 3.0, 4.0], [middle, 0.0, 3.0, 14.0]);
    let shapes = [rule([0.0, 7.0, STRIP, 7.0]), rect(bar, colour, ""), rect(tick, colour, "")];
    svg(STRIP, 14.0, shapes.into_iter().collect())
}

/// What the left, the middle and the right of a histogram or a range stand for.
pub fn axis([left, middle, right]: [String; 3]) -> Html {
    let labels = [(0.0, "start", left), (STRIP / 2.0, "middle", middle), (STRIP, "end", right)];
    let labels = labels.into_iter().map(|(x, anchor, words)| label([x, 12.0], anchor, &words));
    svg(STRIP, 16.0, labels.collect())
}

/// A line for each series over evenly spaced `ticks`, in a band that shows its intervals.
pub fn lines(ticks: &[&str], caption: &str, series: &[(Colour, Vec<Mark>)]) -> Html {
    let marks = series.iter().flat_map(|(_, marks)| marks);
    lines_up_to(ticks, caption, marks.map(|mark| mark.interval[1]).fold(0.0, f64::max), series)
}

/// The same, on an axis with room for a share of `most`.
pub fn lines_up_to(
    ticks: &[&str],
    caption: &str,
    most: f64,
    series: &[(Colour, Vec<Mark>)],
) -> Html {
    let ([width, height], [left, right, top, bottom]) =
        ([490.0, 280.0], [44.0, 465.0, 10.0, 235.0]);
    // The axis ends at a multiple of 20%, so that its quarters are round.
    let most = (most.max(0.01) * 5.0).ceil() / 5.0;
    let x = |tick: usize| left + (right - left) * (tick as f64 + 0.5) / ticks.len() as f64;
    let y = |share: f64| bottom - (bottom - top) * share / most;
    let mut shapes = vec![label([(left + right) / 2.0, height - 6.0], "middle", caption)];
    for share in (0..=4).map(|quarter| most * f64::from(quarter) / 4.0) {
        shapes.push(rule([left, y(share), right, y(share)]));
        shapes.push(label([left - 6.0, y(share) + 4.0], "end", &format!("{:.0}%", share * 100.0)));
    }
    let room = ticks.iter().map(|tick| 7 * tick.chars().count() + 12).sum::<usize>();
    let shown = ticks.iter().enumerate().step_by(room / (right - left) as usize + 1);
    shapes.extend(shown.map(|(tick, words)| label([x(tick), bottom + 18.0], "middle", words)));
    for (colour, marks) in series {
        let points = |share: fn(&Mark) -> f64| {
            let point = move |(tick, mark)| markup!("{:.1},{:.1} ", x(tick), y(share(mark)));
            marks.iter().enumerate().map(point)
        };
        let band: Html =
            points(|it| it.interval[1]).chain(points(|it| it.interval[0]).rev()).collect();
        let (line, colour) = (points(|it| it.share).collect::<Html>(), colour.html());
        shapes.push(markup!(r#"<polygon points="{}" fill="{}" opacity=".2"/>"#, band, colour));
        shapes.push(markup!(
            r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>"#,
            line,
            colour
        ));
        shapes.extend(marks.iter().enumerate().map(|(tick, mark)| {
            let centre = markup!(r#"cx="{:.1}" cy="{:.1}""#, x(tick), y(mark.share));
            markup!(
                r#"<circle {} r="3.5" fill="{}"><title>{}</title></circle>"#,
                centre,
                colour,
                text(&mark.tip)
            )
        }));
    }
    let shapes: Html = shapes.into_iter().collect();
    markup!(
        r#"<svg class="chart" width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2}</svg>"#,
        width,
        height,
        shapes
    )
}

/// An entry of a table, tinted from not at all, at a `strength` of 0, to strongly at 1.
pub fn heat(words: &str, strength: f64, colour: Colour) -> Html {
    let tint = markup!("{}{:02x}", colour.html(), (strength * 170.0) as usize);
    markup!(r#"<span class="heat" style="background:{}">{}</span>"#, tint, text(words))
}
