//! The fields of a colour.

use std::collections::HashSet;

use super::{Reader, label, values};
use crate::plot::{Field, Name};
use crate::source::Problem;
use crate::source::xml::Element;

impl Reader<'_> {
    pub(super) fn fields(&mut self, colour: &Element) -> Vec<Field> {
        let mut fields: Vec<Field> =
            colour.children("field").filter_map(|child| self.field(child)).collect();
        self.refuse_repeats("field", fields.iter().map(|field| &field.name));
        // All of a token's fields are kept in one number.
        let size = fields.iter().try_fold(1_u64, |size, field| size.checked_mul(field.size()));
        if size.is_none_or(|size| size == u64::MAX) {
            let message = "these fields have 2^64 or more combinations of values";
            self.error(Problem::limit(colour.tag, message).hint("narrow their ranges"));
            fields.iter_mut().for_each(|it| (it.min, it.max) = (it.initial, it.initial));
        }
        fields
    }

    fn field(&mut self, element: &Element) -> Option<Field> {
        let name = self.operand(element)?;
        if name.text.contains('.') {
            self.error(Problem::error(name.span, "a field's name has no `.`"));
        }
        let label = label(element);
        let words = element.attribute("values").map(values::names).unwrap_or_default();
        let has = |attribute| element.attribute(attribute).is_some();
        let is_unclear = if words.is_empty() { !has("max") } else { has("min") || has("max") };
        if is_unclear {
            let problem = Problem::error(element.tag, "a field has either `values` or a `max`");
            self.error(problem.hint(r#"such as values="road pub", or max="20""#));
        }
        if words.is_empty() {
            let (min, max, initial) = self.range(element, &[]);
            let max = if has("max") { max } else { initial };
            return Some(Field { name, label, words, min, max, initial });
        }
        words.iter().for_each(|word| _ = self.problems.keep(values::check_name(word)));
        self.refuse_repeats("value", words.iter());
        let numbered: Vec<(&str, i64)> = words.iter().map(|word| &*word.text).zip(0..).collect();
        let initial = self.get(element, "initial", values::one_of(&numbered)).unwrap_or(0);
        Some(Field { name, label, min: 0, max: words.len() as i64 - 1, initial, words })
    }

    pub(super) fn refuse_repeats<'a>(&mut self, what: &str, names: impl Iterator<Item = &'a Name>) {
        let mut seen = HashSet::new();
        for name in names.filter(|name| !seen.insert(&name.text)) {
            self.error(Problem::error(name.span, format!("the {what} `{name}` is given twice")));
        }
    }
}
