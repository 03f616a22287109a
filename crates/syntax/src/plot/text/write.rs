//! Writes a text so that it reads back as it was.

use super::{Piece, Setting, Text};

/// A text that reads back as these very words.
pub fn escaped(words: &str, setting: Setting) -> String {
    Text(vec![Piece::Words(words.into())]).written(setting)
}

impl Text {
    pub fn written(&self, setting: Setting) -> String {
        let is_plain = matches!(self.0[..], [Piece::Words(_)]);
        let mut writer = Writer { text: String::new(), setting, is_plain };
        writer.text(self, false);
        writer.text
    }
}

struct Writer {
    text: String,
    setting: Setting,
    /// Whether it is all words, so that nothing stands next to their ends.
    is_plain: bool,
}

impl Writer {
    fn text(&mut self, text: &Text, is_in_braces: bool) {
        for piece in &text.0 {
            match piece {
                Piece::Words(words) => self.words(words, is_in_braces),
                Piece::Paragraph => self.text += "\n\n",
                Piece::Time => self.text += "{time}",
                Piece::Value(value) if value.to_string() == "time" => self.text += "{(time)}",
                Piece::Value(value) => self.text += &format!("{{{value}}}"),
                Piece::Either { test, then, otherwise } => {
                    self.text += &format!("{{{test}: ");
                    self.text(then, true);
                    if !otherwise.0.is_empty() {
                        self.text += " | ";
                        self.text(otherwise, true);
                    }
                    self.text.push('}');
                }
                Piece::Emphasis(stars, inner) => {
                    self.text += &"*".repeat(*stars);
                    self.text(inner, is_in_braces);
                    self.text += &"*".repeat(*stars);
                }
            }
        }
    }

    fn words(&mut self, words: &str, is_in_braces: bool) {
        for (index, word) in words.split(' ').enumerate() {
            self.text += if index > 0 { " " } else { "" };
            // Stars that stand apart, as in `*** You have won ***`, are no emphasis.
            let are_stars_plain = self.setting == Setting::Argument
                || (self.is_plain && word.bytes().all(|c| c == b'*'));
            for c in word.chars() {
                match c {
                    '}' | '|' if is_in_braces => self.text.push('\\'),
                    '{' | '}' => self.text.push(c),
                    '\\' => self.text.push('\\'),
                    '*' if !are_stars_plain => self.text.push('\\'),
                    _ => {}
                }
                self.text.push(c);
            }
        }
    }
}

/// For where there are no values to fill in: the words, and each value's expression in braces.
impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Words(words) => f.write_str(words),
            Piece::Paragraph => f.write_str(" "),
            Piece::Time => f.write_str("{time}"),
            Piece::Value(value) => write!(f, "{{{value}}}"),
            Piece::Either { test: _, then, otherwise } => write!(f, "{{{then} | {otherwise}}}"),
            Piece::Emphasis(_, inner) => inner.fmt(f),
        })
    }
}
