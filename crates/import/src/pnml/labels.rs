//! The ways in which editors spell a name, a number or a kind of arc.

use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Span};

pub fn required<'a>(element: &'a Element, name: &str) -> Result<(&'a str, Span), Problem> {
    let missing = || Problem::error(element.tag, format!("<{}> needs `{name}`", element.name));
    attribute(element, name).ok_or_else(missing)
}

pub fn attribute<'a>(element: &'a Element, name: &str) -> Option<(&'a str, Span)> {
    element.attribute(name).filter(|it| !it.value.is_empty()).map(|it| (it.value.as_str(), it.span))
}

/// What a label says. The standard has it in `<text>`, and some editors in `<value>` or `value`.
pub fn text(label: &Element) -> Option<(&str, Span)> {
    let holder = label.child("text").or(label.child("value")).unwrap_or(label);
    holder.text_span.map(|span| (holder.text.trim(), span)).or_else(|| attribute(label, "value"))
}

/// What the label of that name says, or else the attribute.
pub fn label_text<'a>(element: &'a Element, label: &str) -> Option<(&'a str, Span)> {
    element.child(label).and_then(text).or_else(|| attribute(element, label))
}

pub fn name(element: &Element) -> Option<&str> {
    label_text(element, "name").map(|(name, _)| name)
}

pub fn arc_kind(arc: &Element) -> (&str, Span) {
    let kinds =
        ["type", "arctype", "arcType"].into_iter().filter_map(|label| label_text(arc, label));
    kinds.min_by_key(|&(kind, _)| kind == "normal").unwrap_or(("normal", arc.tag))
}

/// Reads numbers of tokens. PIPE writes them by class, as `Default,1,Red,0`, which is a plain net
/// for as long as one class alone is used.
#[derive(Default)]
pub struct TokenCounts<'a> {
    class: Option<&'a str>,
    has_refused_classes: bool,
}

impl<'a> TokenCounts<'a> {
    pub fn label(&mut self, element: &'a Element, label: &str) -> Result<Option<u32>, Problem> {
        if let Some(second) = element.children.iter().filter(|it| it.name == label).nth(1) {
            return Err(Problem::error(second.tag, format!("<{label}> is given twice")));
        }
        match element.child(label) {
            Some(label) => self.count(label),
            None => attribute(element, label).map(|it| self.parse(it)).transpose(),
        }
    }

    pub fn count(&mut self, label: &'a Element) -> Result<Option<u32>, Problem> {
        let is_known = |it: &&Element| {
            ["text", "value", "graphics", "toolspecific"].contains(&it.name.as_str())
        };
        let holder = label.child("text").or(label.child("value"));
        let strange = holder.and_then(|it| it.children.first());
        match (text(label), strange.or(label.children.iter().find(|it| !is_known(it)))) {
            (Some(said), _) => self.parse(said).map(Some),
            (None, None) => Ok(None),
            (None, Some(other)) => {
                Err(Problem::error(other.tag, format!("<{}> is no number of tokens", other.name))
                    .hint("write it as in <text>2</text>"))
            }
        }
    }

    fn parse(&mut self, (text, span): (&'a str, Span)) -> Result<u32, Problem> {
        let words: Vec<&str> = text.split(',').map(str::trim).collect();
        let (pairs, rest) = words.as_chunks();
        if !rest.is_empty() || pairs.iter().any(|[class, _]| class.parse::<f64>().is_ok()) {
            return number(text, span);
        }
        let mut total = 0_u32;
        for &[class, count] in pairs {
            let count @ 1.. = number(count, span)? else { continue };
            let first = *self.class.get_or_insert(class);
            if first != class && !std::mem::replace(&mut self.has_refused_classes, true) {
                let message = format!("token classes cannot be read: `{first}` and `{class}`");
                return Err(Problem::error(span, message).hint("unfold the net to one class"));
            }
            total = total.checked_add(count).ok_or_else(|| too_many(span))?;
        }
        Ok(total)
    }
}

fn number(text: &str, span: Span) -> Result<u32, Problem> {
    text.parse().map_err(|_| match !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit()) {
        true => too_many(span),
        false => Problem::error(span, format!("`{text}` is not a whole number of tokens")),
    })
}

pub fn too_many(span: Span) -> Problem {
    Problem::limit(span, format!("a place holds at most {} tokens", u32::MAX))
}
