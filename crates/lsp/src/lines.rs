//! Between byte offsets and the protocol's positions, whose columns count units of UTF-16.

use std::ops::Range;

use lsp_types::Position;

/// A text that knows where its lines start. They end with LF, CRLF or CR.
pub struct Lines {
    text: String,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let starts = ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        Self { starts: std::iter::once(0).chain(starts).collect(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// What ends the first line.
    pub fn line_end(&self) -> &str {
        self.starts.get(1).map_or("\n", |&second| &self.text[self.line(0).end..second])
    }

    /// The line that `offset` is in, without its end.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        self.line(self.number_at(offset))
    }

    /// The spaces that start the line that `offset` is in.
    pub fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.line_at(offset)];
        &line[..line.len() - line.trim_start().len()]
    }

    fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    fn line(&self, number: usize) -> Range<usize> {
        let at = |number: usize| self.starts.get(number).copied().unwrap_or(self.text.len());
        let start = at(number);
        start..start + self.text[start..at(number + 1)].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let number = self.number_at(offset);
        let line = self.line(number);
        let before = &self.text[line.start..self.text.floor_char_boundary(offset.min(line.end))];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position::new(number as u32, units as u32)
    }

    pub fn range(&self, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line is that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let (line, mut units) = (self.line(line as usize), 0);
        let past = self.text[line.clone()].char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > character as usize
        });
        past.map_or(line.end, |(at, _)| line.start + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_and_any_line_end_ends_a_line() {
        let lines = Lines::new("a\r\né🎭x\rb\n".into());
        for (offset, line, column) in
            [(1, 0, 1), (3, 1, 0), (5, 1, 1), (9, 1, 3), (11, 2, 0), (13, 3, 0)]
        {
            assert_eq!(lines.position(offset), Position::new(line, column));
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
        assert_eq!(lines.offset(Position::new(0, 99)), 1);
        assert_eq!(lines.offset(Position::new(99, 0)), 13);
        assert_eq!(lines.line_end(), "\r\n");
    }
}
