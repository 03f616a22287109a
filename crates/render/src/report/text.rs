//! What all reports are written with.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use petriplot_analysis::explore::Stop;
pub use petriplot_analysis::wording::limits::stopped;
pub use petriplot_analysis::wording::{counted, grouped};
use petriplot_engine::step::Halt;
use petriplot_syntax::source::printable;
use unicode_width::UnicodeWidthStr;

pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const WILL: Style = AnsiColor::Cyan.on_default();

pub const INTERRUPTED: &str = "Interrupted. This is the result so far.";

/// Text from a plot passes through here or [`padded`], so that a terminal obeys none of it.
pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

/// `text`, with spaces after it up to `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    let text = printable(text);
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

pub fn widest<'a>(texts: impl IntoIterator<Item = &'a str>) -> usize {
    texts.into_iter().map(|text| printable(text).width()).max().unwrap_or(0)
}

/// A share with two decimals, or as many more as tell it from 0% and 100%.
pub fn percent(share: f64) -> String {
    let (mut nearest_edge, mut decimals) = (share.min(1.0 - share) * 100.0, 2);
    while nearest_edge > 0.0 && nearest_edge < 0.01 && decimals < 12 {
        (nearest_edge, decimals) = (nearest_edge * 10.0, decimals + 1);
    }
    format!("{:.decimals$}%", share * 100.0)
}

/// As it would be typed in a shell.
pub fn shell_word(word: &str) -> String {
    match word.contains(|c: char| " ()$;&|<>*?#!`\"'".contains(c)) {
        true => format!("'{}'", word.replace('\'', r"'\''")),
        false => word.into(),
    }
}

/// As [`stopped`], for a search, which knows more.
pub fn cause(stop: &Stop) -> &'static str {
    match stop {
        Stop::Halted(Halt::TooManyWays(_)) => {
            "where an action can share its tokens out in too many ways"
        }
        stop => stopped(stop.into()),
    }
}

/// Adds a line to a `String`, which cannot fail.
macro_rules! say {
    ($text:expr) => { $text.push('\n') };
    ($text:expr, $($format:tt)*) => {{
        $text.push_str(&format!($($format)*));
        $text.push('\n');
    }};
}
pub(crate) use say;
