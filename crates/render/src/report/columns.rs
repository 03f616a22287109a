//! Tables for a terminal.

use anstyle::Style;

use super::text::{FAINT, say, styled, widest};

#[derive(Clone, Default)]
pub struct Entry {
    text: String,
    style: Style,
    is_right: bool,
}

pub fn left(text: impl ToString) -> Entry {
    Entry { text: text.to_string(), ..Entry::default() }
}

pub fn right(text: impl ToString) -> Entry {
    Entry { is_right: true, ..left(text) }
}

impl Entry {
    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    fn width(&self) -> usize {
        widest([self.text.as_str()])
    }
}

/// Indented, under a faint heading. A row may stop short.
pub fn columns(heading: Vec<Entry>, rows: impl IntoIterator<Item = Vec<Entry>>) -> String {
    let heading = heading.into_iter().map(|entry| entry.styled(FAINT)).collect();
    let rows: Vec<Vec<Entry>> = std::iter::once(heading).chain(rows).collect();
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(Entry::width).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let mut text = String::new();
    for row in &rows {
        let mut spaces = 0;
        for (entry, width) in row.iter().zip(&widths) {
            let room = width - entry.width();
            let before = if entry.is_right { room } else { 0 };
            spaces += 2 + before;
            if !entry.text.is_empty() {
                text += &" ".repeat(std::mem::take(&mut spaces));
                text += &styled(entry.style, &entry.text);
            }
            spaces += room - before;
        }
        say!(text);
    }
    text
}
