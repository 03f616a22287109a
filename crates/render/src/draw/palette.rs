//! The colours of drawings, in light and dark, and the element that an SVG starts with.
//!
//! Shapes carry the light colours, which any viewer shows. A browser swaps them by a style sheet.

use std::fmt::{self, Display, Formatter};

use super::layout::FONT_SIZE;
use super::{FONT, escaped};

#[derive(Clone, Copy)]
pub struct Colour(&'static str, &'static str);

pub const PAPER: Colour = Colour("#ffffff", "#16191d");
pub const INK: Colour = Colour("#1f2933", "#e4e7eb");
pub const FAINT: Colour = Colour("#55606d", "#a7b0bb");
pub const ARC: Colour = Colour("#6b7785", "#8793a1");
pub const RULE: Colour = Colour("#d9dee4", "#353b43");
pub const WILL: Colour = Colour("#0b62c4", "#7db7ff");
pub const FLAW: Colour = Colour("#c0182b", "#ff7b88");
pub const HEAT: Colour = Colour("#ffaf5a", "#9a5410");
pub const FIRING: Colour = Colour("#d9560b", "#ffa14d");
pub const ACTION: Colour = Colour("#eef1f5", "#282e36");
pub const EPISODE: Colour = Colour("#e2f1e4", "#1f3626");
pub const ENDING: Colour = Colour("#fdf0c8", "#463a14");
pub const ACTOR: Colour = Colour("#d5e6fa", "#1e3653");
/// For the places and states on a timeline.
pub const STAYS: [Colour; 12] = [
    Colour("#cfe3fb", "#23456b"),
    Colour("#d3eed0", "#2a5030"),
    Colour("#fde3bf", "#63441a"),
    Colour("#e5d8f6", "#47356a"),
    Colour("#f9d4d9", "#682f39"),
    Colour("#c8eeea", "#1c524e"),
    Colour("#f3efb4", "#535019"),
    Colour("#dfe3e8", "#3c434c"),
    Colour("#f6d5f0", "#5f2f58"),
    Colour("#e6d9c9", "#4f4133"),
    Colour("#d2d6fb", "#34397a"),
    Colour("#e2f3b9", "#41541c"),
];

impl Display for Colour {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// A whole SVG file. `view` is `net`, `quests`, `timeline` or `play`, and `more` has further
/// attributes. By itself it follows the reader's theme, and within a page that page's.
pub fn document(
    view: &str,
    title: &str,
    (width, height): (f64, f64),
    more: &str,
    body: &str,
) -> String {
    let all =
        [PAPER, INK, FAINT, ARC, RULE, WILL, FLAW, HEAT, FIRING, ACTION, EPISODE, ENDING, ACTOR];
    let mut rules = String::new();
    for Colour(light, dark) in all.into_iter().chain(STAYS) {
        for paint in ["fill", "stroke"] {
            rules += &format!(
                r#":where(.petriplot [{paint}="{light}"]){{{paint}:light-dark({light},{dark})}}"#
            );
        }
    }
    let title = escaped(title);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="petriplot" data-view="{view}"{more} width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" role="group" aria-label="{title}" font-family="{FONT}" font-size="{FONT_SIZE}">
<title>{title}</title>
<style>@supports (fill:light-dark(red,red)){{.petriplot:root{{color-scheme:light dark}}{rules}}}</style>
<rect class="paper" width="100%" height="100%" fill="{PAPER}"/>
<g fill="{INK}">
{body}</g>
</svg>
"#
    )
}
