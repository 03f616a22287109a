//! What a plot tells its game, as compiled, and how the values of a moment are filled into it.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use petriplot_syntax::plot::{Call, Expression, Name, Piece, Step, Text};
use serde::{Deserialize, Serialize};

use super::{Cell, Goal, Id, Net};

/// A `<say>` or an `<effect>`.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// As it is written, for where there are no values to fill in.
    pub text: String,
    /// None for a `<say>`.
    pub call: Option<Call>,
    pub speaker: Option<Speaker>,
    pub tags: Vec<String>,
    /// That of a `<say>`, or one for each argument. Their variables are indices of `reads`.
    pub texts: Vec<Text<usize>>,
    pub reads: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Speaker {
    pub name: String,
    pub label: Option<String>,
}

/// A cell that a text reads.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub cell: Cell,
    /// What its values are shown as, from `first` up. Empty if they are shown as numbers.
    pub words: Arc<[String]>,
    pub first: i64,
}

impl Reading {
    pub fn show(&self, value: i64) -> String {
        let index = value.checked_sub(self.first).and_then(|index| usize::try_from(index).ok());
        index.and_then(|it| self.words.get(it)).map_or_else(|| value.to_string(), Clone::clone)
    }
}

/// A stretch of a line that is all in one style.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TextPart {
    /// Its words.
    pub text: String,
    /// It was written `*so*`.
    pub italic: bool,
    /// It was written `**so**`.
    pub bold: bool,
}

/// An effect with its values filled in.
pub enum Told<'a> {
    Line(Said<'a>),
    Call(Call),
}

pub struct Said<'a> {
    pub speaker: Option<&'a Speaker>,
    pub tags: &'a [String],
    pub parts: Vec<TextPart>,
}

impl Said<'_> {
    /// With no emphasis, and a blank line between paragraphs.
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    /// The parts, if any of them has emphasis.
    pub fn styled_parts(&self) -> &[TextPart] {
        if self.parts.iter().any(|part| part.italic || part.bold) { &self.parts } else { &[] }
    }

    /// What goes before the text where it is printed: `Ilse: `.
    pub fn attribution(&self) -> String {
        let title = self.speaker.map(|it| it.label.as_ref().unwrap_or(&it.name));
        title.map(|title| format!("{title}: ")).unwrap_or_default()
    }
}

impl Display for Told<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(said) => write!(f, "{}{}", said.attribution(), said.text()),
            Self::Call(call) => call.fmt(f),
        }
    }
}

impl Effect {
    /// What `cells` hold of all that it reads.
    pub fn values<'a>(&'a self, cells: &'a [i64]) -> impl Iterator<Item = i64> {
        self.reads.iter().map(|read| cells[read.cell])
    }

    /// `values` are those that [`Self::values`] gave when it was performed in `step`.
    pub fn tell(&self, net: &Net, step: Step, values: &[i64]) -> Told<'_> {
        let mut texts = self.texts.iter().map(|text| {
            let mut filler = Filler { net, step, effect: self, values, parts: vec![], gap: false };
            filler.text(text, 0);
            filler.finish()
        });
        let Some(call) = &self.call else {
            let parts = texts.next().unwrap_or_default();
            return Told::Line(Said { speaker: self.speaker.as_ref(), tags: &self.tags, parts });
        };
        let mut call = call.clone();
        for ((_, value), parts) in call.arguments.iter_mut().zip(texts) {
            let text = parts.into_iter().map(|part| part.text).collect();
            *value = Name { text, ..value.clone() };
        }
        Told::Call(call)
    }
}

impl Net {
    /// What an ending says when it comes in `step`, with these cells.
    pub fn epilogue(&self, ending: Id<Goal>, step: Step, cells: &[i64]) -> Vec<Told<'_>> {
        let says = self.endings[ending].says.iter().map(|&id| &self.effects[id]);
        says.map(|say| say.tell(self, step, &Vec::from_iter(say.values(cells)))).collect()
    }
}

struct Filler<'a> {
    net: &'a Net,
    step: Step,
    effect: &'a Effect,
    values: &'a [i64],
    parts: Vec<TextPart>,
    /// A test in braces has just chosen no words. The spaces round it then count as one.
    gap: bool,
}

impl Filler<'_> {
    /// `stars` has a bit for italic and one for bold.
    fn text(&mut self, text: &Text<usize>, stars: usize) {
        for piece in &text.0 {
            match piece {
                Piece::Words(words) => self.add(words, stars),
                Piece::Paragraph => self.add("\n\n", stars),
                Piece::Time => self.add(&self.net.clock.time(self.step), stars),
                Piece::Value(value) => {
                    let words = match value.as_variable() {
                        Some(&read) => self.effect.reads[read].show(self.values[read]),
                        None => self.value(value).to_string(),
                    };
                    self.add(&words, stars);
                }
                Piece::Either { test, then, otherwise } => {
                    let chosen = if self.value(test) != 0 { then } else { otherwise };
                    self.gap |= chosen.0.is_empty() && self.effect.call.is_none();
                    self.text(chosen, stars);
                }
                Piece::Emphasis(more, inner) => self.text(inner, stars | more),
            }
        }
    }

    fn value(&self, expression: &Expression<usize>) -> i64 {
        expression.value(&|&read| self.values[read])
    }

    fn add(&mut self, mut words: &str, stars: usize) {
        if self.gap && words.starts_with([' ', '\n', '.', ',', ';', ':', '!', '?']) {
            self.trim_end(&[' ']);
            if self.parts.last().is_none_or(|last| last.text.ends_with('\n')) {
                words = words.trim_start_matches([' ', '\n']);
            }
        }
        if words.is_empty() {
            return;
        }
        self.gap = false;
        let (italic, bold) = (stars & 1 != 0, stars & 2 != 0);
        match self.parts.last_mut() {
            Some(last) if (last.italic, last.bold) == (italic, bold) => last.text += words,
            _ => self.parts.push(TextPart { text: words.into(), italic, bold }),
        }
    }

    fn trim_end(&mut self, spaces: &[char]) {
        if let Some(last) = self.parts.last_mut() {
            last.text.truncate(last.text.trim_end_matches(spaces).len());
        }
        self.parts.pop_if(|last| last.text.is_empty());
    }

    fn finish(mut self) -> Vec<TextPart> {
        if self.gap {
            self.trim_end(&[' ', '\n']);
        }
        self.parts
    }
}
