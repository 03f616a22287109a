//! The pieces of a page that stands alone: no script, and nothing to fetch.
//!
//! Text becomes [`Html`] only by being escaped, so nothing that a plot says is ever markup.

pub mod charts;
pub mod time_charts;

use std::fmt::{self, Display};

use petriplot_syntax::source::printable;

#[derive(Clone, Debug, Default)]
pub struct Html(String);

/// How every page begins.
const PAGE_START: &str = "<!doctype html>\n<!-- Written by petriplot -->\n";

pub fn text(text: impl Display) -> Html {
    Html(quick_xml::escape::escape(printable(&text.to_string())).into_owned())
}

/// Markup from a literal, whose `{}` holes take only [`Html`] and numbers.
macro_rules! markup {
    ($format:literal $(, $part:expr)* $(,)?) => {
        $crate::report::html::Html::trusted(
            format!(concat!($format) $(, $crate::report::html::Safe::safe(&$part))*)
        )
    };
}
pub(crate) use markup;

/// What may stand in markup as it is.
pub trait Safe: Display {
    fn safe(&self) -> &Self {
        self
    }
}

impl Safe for Html {}
impl Safe for usize {}
impl Safe for f64 {}
impl<T: Safe> Safe for &T {}

impl Html {
    /// For markup that this program made, with all text in it escaped.
    pub fn trusted(markup: String) -> Self {
        Self(markup)
    }
}

impl Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<T: IntoIterator<Item = Html>>(parts: T) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

pub fn page(title: &str, subtitle: &str, body: Html) -> String {
    let page = markup!(
        r#"<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>
{1}</style>
<main>
<h1>{0}</h1>
<p class="faint">{2}</p>
{3}</main>
</html>
"#,
        text(title),
        Html::trusted(include_str!("page.css").replace('\r', "")),
        text(subtitle),
        body
    );
    format!("{PAGE_START}{page}")
}

pub fn section(heading: &str, explanation: &str, body: Html) -> Html {
    let (heading, explanation) = (text(heading), text(explanation));
    markup!(
        "<section>\n<h2>{}</h2>\n<p class=\"faint\">{}</p>\n{}</section>\n",
        heading,
        explanation,
        body
    )
}

/// A part that the reader can open and shut.
pub fn fold(summary: &str, is_open: bool, body: Html) -> Html {
    let open = text(if is_open { " open" } else { "" });
    markup!("<details{}><summary>{}</summary>\n{}</details>\n", open, text(summary), body)
}

/// The first entry of a row names it.
pub fn table(heading: Vec<Html>, rows: impl IntoIterator<Item = Vec<Html>>) -> Html {
    let heading: Html = heading.iter().map(|it| markup!("<th>{}</th>", it)).collect();
    let entry = |(column, entry): (usize, &Html)| match column {
        0 => markup!(r#"<th scope="row">{}</th>"#, entry),
        _ => markup!("<td>{}</td>", entry),
    };
    let row = |row: Vec<Html>| {
        markup!("<tr>{}</tr>\n", row.iter().enumerate().map(entry).collect::<Html>())
    };
    let rows: Html = rows.into_iter().map(row).collect();
    markup!(
        "<div class=\"scroll\"><table>\n<thead><tr>{}</tr></thead>\n{}</table></div>\n",
        heading,
        rows
    )
}

pub fn faint(words: impl Display) -> Html {
    markup!(r#"<span class="faint">{}</span>"#, text(words))
}

pub fn warning(words: impl Display) -> Html {
    markup!(r#"<span class="warning">{}</span>"#, text(words))
}
