//! What a plot says, and the named values that it may show.

use super::{Reader, label, mention, values};
use crate::plot::{Expression, Line, NamedValue, Setting, Text};
use crate::source::xml::Element;

impl Reader<'_> {
    /// A `<say>`, or the text of another element.
    pub(super) fn line(&mut self, element: &Element) -> Line {
        let span = element.text_span.unwrap_or(element.tag);
        let text = self.problems.keep(Text::parse(&element.text, span, Setting::Line));
        Line {
            id: String::new(),
            span: element.tag,
            speaker: mention(element, "speaker").filter(|name| !name.text.is_empty()),
            tags: element.attribute("tags").map(values::names).unwrap_or_default(),
            at: mention(element, "at"),
            text: text.unwrap_or_default(),
        }
    }

    pub(super) fn named_value(&mut self, element: &Element) -> Option<()> {
        let name = self.operand(element)?;
        let is = self.get(element, "is", values::expression).unwrap_or(Expression::Number(1));
        self.plot.values.push(NamedValue { name, label: label(element), is });
        Some(())
    }
}
