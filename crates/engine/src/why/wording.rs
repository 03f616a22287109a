//! Puts one test into words. A `<not>` gets no line of its own: it inverts `wanted`.

use petriplot_syntax::plot::{Expression, Logic, Operator, Sort};
use petriplot_syntax::source::Span;

use super::{Asker, Reason, Truth, all_of, any_of};
use crate::net::{Cell, Condition, Id, Named, Rule, Test};

impl Asker<'_> {
    pub(super) fn each(self, tests: &[Test], wanted: bool) -> Vec<Reason> {
        let mut parts: Vec<Reason> = tests.iter().map(|test| self.test(test, wanted)).collect();
        parts.sort_by_key(|part| part.span);
        parts
    }

    pub(super) fn test(self, test: &Test, wanted: bool) -> Reason {
        let (net, span) = (self.net, test.span);
        if let Some(reason) = self.window(test, wanted).or_else(|| self.together(test, wanted)) {
            return reason;
        }
        match &test.condition {
            Condition::Has(pattern) => self.has(pattern, wanted),
            Condition::Will(will) => {
                let is_on = self.supposed == Some(*will) || self.run.is_held(*will);
                let sort = net.wills[*will].call.as_ref().map(|call| call.sort);
                let how = match (sort, is_on, wanted) {
                    (None, true, true) if !self.run.is_held(*will) => "would be wanted",
                    (None, true, true) => "is wanted",
                    (None, true, false) => "is wanted, and must not be",
                    (None, false, _) => "is not wanted",
                    (Some(Sort::Event), true, true) => "happens",
                    (Some(Sort::Event), true, false) => "happens, and must not",
                    (Some(Sort::Event), false, _) => "does not happen now",
                    (Some(_), true, true) => "holds",
                    (Some(_), true, false) => "holds, and must not",
                    (Some(_), false, _) => "does not hold",
                };
                let text = format!("“{}” {how}", net.wills[*will].origin.title());
                Reason::new(is_on == wanted, span, text)
            }
            &Condition::Fired { rule, cell, times } => self.fired(rule, cell, times, wanted, span),
            Condition::Chance(chance) => {
                let p = net.chances[*chance].p;
                let percent = (if wanted { p } else { 1.0 - p } * 100.0) as f32;
                Reason::new(Truth::Maybe, span, format!("a chance of {percent}% in each step"))
            }
            Condition::If(expression) => self.condition(expression, wanted, span),
            Condition::Not(inner) => Reason { span, ..self.test(inner, !wanted) },
            Condition::All(tests) => group(self.each(tests, wanted), wanted, span),
            Condition::Any(tests) => group(self.each(tests, wanted), !wanted, span),
        }
    }

    fn fired(self, rule: Id<Rule>, cell: Cell, times: u32, wanted: bool, span: Span) -> Reason {
        let begun = self.net.setting.beginning_of(rule);
        let (name, count) =
            (self.net.rules[begun.unwrap_or(rule)].title(), self.run.state().cells[cell]);
        let fired = if begun.is_some() { "been done" } else { "fired" };
        let text = match (count, times, wanted) {
            (0, 1, _) => format!("`{name}` has not {fired}"),
            (_, 1, true) => format!("`{name}` has {fired}"),
            (_, 1, false) => format!("`{name}` has {fired}, and must not have"),
            (_, _, true) => format!("`{name}` has {fired} {count} of the {times} times needed"),
            (_, _, false) => {
                format!("`{name}` has {fired} {count} times, needs fewer than {times}")
            }
        };
        let gist = format!("{}after {name}", if wanted { "" } else { "not " });
        Reason::new((count >= times.into()) == wanted, span, text).in_short(gist)
    }

    /// Splits it at `and` and `or`, so that the false half shows.
    pub(super) fn condition(self, test: &Expression<Cell>, wanted: bool, span: Span) -> Reason {
        match test.logic() {
            Logic::Not(inner) => self.condition(inner, !wanted, span),
            Logic::Joined { is_and, .. } => {
                let (mut left, mut parts) = (vec![test], Vec::new());
                while let Some(next) = left.pop() {
                    match next.logic() {
                        Logic::Joined { is_and: same, sides } if same == is_and => {
                            left.extend(sides.iter().rev())
                        }
                        Logic::Joined { .. } | Logic::Not(_) | Logic::Atom => {
                            parts.push(self.condition(next, wanted, span))
                        }
                    }
                }
                group(parts, is_and == wanted, span)
            }
            Logic::Atom => {
                let holds = (self.view().value(test) != 0) == wanted;
                let (text, gist) = self.comparison(test, wanted);
                Reason::new(holds, span, text).in_short(gist)
            }
        }
    }

    /// How the variables stand, and what is needed of them; and the gist of that.
    fn comparison(self, test: &Expression<Cell>, wanted: bool) -> (String, String) {
        let (named, mut values) = (self.net.quantities(test), Vec::new());
        named.each_variable(&mut |it| {
            let value = format!("{it} is {}, ", it.show(it.value(&self.run.state().cells)));
            if !values.contains(&value) {
                values.push(value);
            }
        });
        let is_set = named.as_variable().map(|it| (it, Operator::Unequal, 0));
        let equality = is_set.or(named.as_comparison()).filter(|(_, how, _)| how.is_equality());
        let value_needed =
            equality.map(|(it, how, value)| (it, value, (how == Operator::Equal) == wanted));
        let needed = match (value_needed, wanted) {
            (Some((it, value, true)), _) => format!("to be {}", it.show(value)),
            (Some((it, value, false)), _) => format!("not to be {}", it.show(value)),
            (None, true) => self.net.spell_with_signs(test),
            (None, false) => format!("not ({})", self.net.spell_with_signs(test)),
        };
        let gist = match value_needed {
            Some(_) => values.concat().trim_end_matches(", ").into(),
            None => format!("needs {needed}"),
        };
        (format!("{}needs {needed}", values.concat()), gist)
    }
}

fn group(mut parts: Vec<Reason>, needs_all: bool, span: Span) -> Reason {
    let (truth, text) = match needs_all {
        true => (all_of(&parts), "all of these:"),
        false => (any_of(&parts), "one of these:"),
    };
    match parts.len() {
        1 => Reason { span, ..parts.remove(0) },
        _ => Reason::of(parts, truth, span, text.into()),
    }
}
