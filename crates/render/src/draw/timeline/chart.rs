//! Writes a timeline as SVG, row by row.
//!
//! The rows' titles and the axis are groups of their own, so that a page can keep them in sight.

use foldhash::HashMap;
use petriplot_engine::net::Net;
use petriplot_syntax::plot::Step;

use super::axis::Axis;
use super::{Settings, record::Stay};
use crate::draw::layout::{LINE_HEIGHT, text_size};
use crate::draw::palette::{self, ARC, Colour, FAINT, PAPER, RULE, STAYS};
use crate::draw::source::{attribute, focusable};
use crate::draw::{Line, Subject, Tone, escaped};

pub const LANE_HEIGHT: f64 = 26.0;
const MARGIN: f64 = 10.0;
const AXIS_HEIGHT: f64 = 36.0;
/// Of the text on the chart, against that of a net.
const SMALL: f64 = 11.0 / 13.0;

pub struct Chart<'a> {
    pub axis: Axis<'a>,
    /// Of the next row.
    pub top: f64,
    /// What is drawn on the row that is being written.
    pub marks: String,
    /// The same among the titles.
    pub aside: String,
    rows: String,
    titles: String,
    colours: HashMap<String, Colour>,
}

/// The start of a row.
pub struct Heading<'a> {
    pub subject: Option<&'a Subject>,
    pub title: &'a str,
    pub is_lane: bool,
    /// Stands at the right of the title.
    pub figure: Option<Line>,
    /// All that the row shows, in words.
    pub summary: String,
}

pub fn width_of(text: &str) -> f64 {
    text_size(&[Line::new(Tone::Plain, text)]).0 * SMALL * 0.92
}

/// As much of `text` as fits, if that is enough to know it by.
pub fn fitted(text: &str, room: f64) -> Option<String> {
    if width_of(text) <= room {
        return Some(text.into());
    }
    let text = text.strip_prefix("the ").unwrap_or(text);
    let cuts = text.char_indices().map(|it| it.0).skip(3).take(120);
    let shorter = cuts.map(|end| format!("{}…", text[..end].trim_end()));
    Some(text.to_owned())
        .filter(|it| width_of(it) <= room)
        .or_else(|| shorter.take_while(|it| width_of(it) <= room).last())
}

impl<'a> Chart<'a> {
    pub fn new(net: &'a Net, end: Step, settings: &Settings) -> Self {
        let left = if settings.is_for_editing { 190.0 } else { 250.0 };
        let axis = Axis { net, left, right: settings.width - 2.0 * MARGIN, end };
        let (marks, aside, rows, titles, colours) = Default::default();
        Self { axis, top: AXIS_HEIGHT, marks, aside, rows, titles, colours }
    }

    /// A rectangle from one step to another, `down` from the top of the row.
    pub fn bar(
        &mut self,
        (from, to): (Step, Step),
        (down, height): (f64, f64),
        more: &str,
        tip: &str,
    ) {
        let (x, y) = (self.axis.x(from), self.top + down);
        let width = (self.axis.x(to) - x).max(2.0);
        self.marks +=
            &format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height}" {more}"#);
        self.marks += &match tip {
            "" => "/>".into(),
            _ => format!("><title>{}</title></rect>", attribute(tip)),
        };
    }

    pub fn text(&mut self, (x, down): (f64, f64), more: &str, text: &str) {
        let y = self.top + down;
        self.marks += &format!(r#"<text x="{x:.1}" y="{y:.1}"{more}>{}</text>"#, attribute(text));
    }

    pub fn span(&self, (from, to): (Step, Step)) -> String {
        let net = self.axis.net;
        match to {
            _ if to >= self.axis.end => format!("from {}", net.moment(from)),
            _ if to == from + 1 => net.moment(from),
            _ => format!("{} to {}", net.moment(from), net.moment(to)),
        }
    }

    /// Bars for where somebody is, or what a container holds. One place has one colour in all lanes.
    pub fn stays(&mut self, stays: &[Stay], is_person: bool) {
        if let (Some(first), Some(last), true) = (stays.first(), stays.last(), is_person) {
            self.bar((first.from, last.to), (12.5, 1.0), &format!(r#"fill="{ARC}""#), "on the way");
        }
        let mut drawn = f64::MIN;
        for Stay { from, to, what, share } in stays {
            let (x, right) = (self.axis.x(*from), self.axis.x(*to));
            if what.is_empty() || right < drawn + 1.0 {
                continue;
            }
            let next = STAYS[self.colours.len() % STAYS.len()];
            let colour = *self.colours.entry(what.clone()).or_insert(next);
            let mut paint = format!(
                r#"class="stay" rx="3" fill="{colour}" stroke="{PAPER}" stroke-width=".6""#
            );
            let mut tip = format!("{what}, {}", self.span((*from, *to)));
            if *share < 1.0 {
                paint += &format!(r#" fill-opacity="{:.2}""#, 0.35 + 0.65 * share);
                tip += &format!(", in about {:.0}% of the runs", share * 100.0);
            }
            self.bar((*from, *to), (4.0, 18.0), &paint, &tip);
            fitted(what, right - x - 6.0).inspect(|it| self.text((x + 4.0, 17.0), "", it));
            drawn = right;
        }
    }

    /// Ends the row whose marks have been written.
    pub fn row(&mut self, heading: Heading, height: f64) {
        let Heading { subject, title, is_lane, figure, summary } = heading;
        let (Axis { left, right, .. }, top) = (&self.axis, self.top);
        let (class, subject) =
            (if is_lane { "lane" } else { "row" }, subject.map(Subject::attributes));
        let (subject, marks) = (subject.unwrap_or_default(), std::mem::take(&mut self.marks));
        let rule = |from: f64, to: f64| match is_lane {
            true => format!(r#"<path d="M{from:.0} {top}H{to:.0}" stroke="{RULE}"/>"#),
            false => String::new(),
        };
        let ground = |x: f64, to: f64| {
            format!(
                r#"<rect class="ground" x="{x:.0}" y="{top}" width="{:.0}" height="{height}" fill="none" pointer-events="all"/>"#,
                to - x
            )
        };
        self.rows += &format!(
            "<g class=\"{class}\"{subject}>{}{}{marks}</g>\n",
            ground(*left, *right),
            rule(*left, *right)
        );
        let (x, y) =
            (MARGIN + if is_lane { 0.0 } else { 10.0 }, top + if is_lane { 17.0 } else { 13.0 });
        let room = left - x - 8.0 - figure.as_ref().map_or(0.0, |it| width_of(&it.text) + 4.0);
        let shown = fitted(title, if is_lane { room / 1.2 } else { room }).unwrap_or_default();
        let style = if is_lane { r#" font-weight="bold" font-size="12""# } else { "" };
        let figure = figure.map(|Line { text, tone }| {
            format!(
                r#"<text x="{:.0}" y="{y}" text-anchor="end" fill="{}">{}</text>"#,
                left - 6.0,
                tone.ink(),
                escaped(&text)
            )
        });
        let summary = if summary.is_empty() { title.into() } else { format!("{title}: {summary}") };
        self.titles += &format!(
            "<g class=\"title\"{subject}{}><title>{}</title>{}{}<text x=\"{x}\" y=\"{y}\"{style}>{}</text>{}</g>\n",
            focusable(&summary),
            attribute(&summary),
            ground(0.0, *left),
            rule(0.0, *left),
            attribute(&shown),
            figure.unwrap_or_default() + &std::mem::take(&mut self.aside),
        );
        self.top += height;
    }

    /// The `caption` stands below, after the title.
    pub fn finish(self, view: &str, title: &str, caption: &[Line]) -> String {
        let Self { axis, top: bottom, rows, titles, .. } = self;
        let (mut grid, mut labels) = (String::new(), String::new());
        for (ticks, y, is_day) in [(axis.ticks(), 30.0, false), (axis.days(), 14.0, true)] {
            for tick in ticks {
                let (x, colour) = (axis.x(tick.step), if is_day { ARC } else { RULE });
                grid += &format!(
                    r#"<path d="M{x:.1} {AXIS_HEIGHT}V{bottom}" stroke="{colour}" stroke-width=".6"/>"#
                );
                let style = if is_day {
                    r#"font-weight="bold""#.into()
                } else {
                    format!(r#"fill="{FAINT}" text-anchor="middle""#)
                };
                if !is_day || x + width_of(&tick.label) < axis.right + MARGIN {
                    labels += &format!(r#"<text x="{x:.1}" y="{y}" {style}>{}</text>"#, tick.label);
                }
            }
        }
        let (width, title) = (axis.right + 2.0 * MARGIN, Line::new(Tone::Strong, title));
        let columns = (width.min(1100.0) / 6.0) as usize;
        let caption = caption.iter().flat_map(|it| Line::wrapped(it.tone, &it.text, columns));
        let (mut notes, mut y) = (String::new(), bottom + 6.0);
        for Line { text, tone } in [title.clone()].into_iter().chain(caption) {
            let weight = if tone == Tone::Strong { r#" font-weight="bold""# } else { "" };
            y += LINE_HEIGHT;
            notes += &format!(
                r#"<text x="{MARGIN}" y="{y}" fill="{}"{weight}>{}</text>"#,
                tone.ink(),
                escaped(&text)
            );
        }
        let (clock, left) = (axis.net.clock, axis.left);
        let body = format!(
            r#"<g font-size="11"><g class="grid">{grid}</g>
<g class="rows">{rows}</g>
<g class="titles"><rect y="{AXIS_HEIGHT}" width="{:.0}" height="{:.0}" fill="{PAPER}"/>{titles}{notes}</g>
<g class="axis"><rect width="{width:.0}" height="{AXIS_HEIGHT}" fill="{PAPER}"/>{labels}</g></g>
"#,
            left - 2.0,
            bottom - AXIS_HEIGHT
        );
        let scale = format!(
            r#" data-left="{left}" data-bottom="{bottom}" data-scale="{}" data-steps="{}" data-snap="{}" data-start-ms="{}" data-step-ms="{}""#,
            axis.scale(),
            axis.end,
            axis.snap(),
            clock.start,
            clock.step
        );
        palette::document(view, &title.text, (width, y + MARGIN), &scale, &body)
    }
}
