//! What a plot has told its game, with the values filled in, and how that is shown to a reader.

use std::fmt::{self, Display, Formatter};

use petriplot_syntax::plot::Call;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub enum Told {
    Line(Said),
    Call(Call),
}

/// What a `<say>` has said.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Said {
    /// For the reader, with no markup and no speaker. A blank line parts its paragraphs.
    pub text: String,
    /// Who says it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// The speaker's label, if that is a person or a container with one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker_label: Option<String>,
    /// As the plot gives them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Where it is said, if only those who are there hear it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The people who hear such a line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub present: Vec<String>,
    /// The text again, in stretches of one style. Empty if it has no emphasis.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<TextPart>,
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

impl TextPart {
    fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Their words as one text, and the parts again if any has emphasis.
    pub(crate) fn joined(mut parts: Vec<Self>) -> (String, Vec<Self>) {
        let text = parts.iter().map(|part| part.text.as_str()).collect();
        if !parts.iter().any(Self::has_emphasis) {
            parts.clear();
        }
        (text, parts)
    }

    /// Whether it is italic or bold.
    pub fn has_emphasis(&self) -> bool {
        self.italic || self.bold
    }
}

impl Said {
    fn speaker_title(&self) -> Option<&String> {
        self.speaker_label.as_ref().or(self.speaker.as_ref())
    }
}

impl Told {
    pub fn into_line(self) -> Option<Said> {
        if let Self::Line(said) = self { Some(said) } else { None }
    }

    /// What one firing has told, as a reader is shown it. A speaker's line and a paragraph start on
    /// a new line. Between the others stands the `joiner`.
    pub fn passage(all: &[Self], joiner: &str) -> Vec<TextPart> {
        let is_spoken = |it: &Self| matches!(it, Self::Line(said) if said.speaker.is_some());
        let mut parts = Vec::new();
        for (index, told) in all.iter().enumerate() {
            if index > 0 {
                let stands_apart = is_spoken(told) || is_spoken(&all[index - 1]);
                parts.push(TextPart::plain(if stands_apart { "\n" } else { joiner }));
            }
            let start = parts.len();
            match told {
                Self::Call(call) => parts.push(TextPart::plain(format!("→ {call}"))),
                Self::Line(said) if said.parts.is_empty() => {
                    parts.push(TextPart::plain(told.to_string()))
                }
                Self::Line(said) => {
                    parts.extend(said.speaker_title().map(|it| TextPart::plain(format!("{it}: "))));
                    parts.extend(said.parts.iter().cloned());
                }
            }
            parts[start..].iter_mut().for_each(|it| it.text = it.text.replace("\n\n", "\n"));
        }
        parts
    }
}

/// A line has its speaker before it.
impl Display for Told {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(said) => {
                said.speaker_title().iter().try_for_each(|title| write!(f, "{title}: "))?;
                f.write_str(&said.text)
            }
            Self::Call(call) => call.fmt(f),
        }
    }
}
