//! Choices, actions that take time, and the consequences that deal with people or with every token.

use super::calendar::moment;
use super::outcomes::refuse_requires;
use super::{Reader, mention, values};
use crate::plot::{
    Acting, Duration, Expression, Lasting, Length, Moment, Name, Onward, Order, Ordered, Rule,
    Stay, Take, Timing, Wait,
};
use crate::source::Problem;
use crate::source::xml::{Attribute, Element};

impl Reader<'_> {
    /// None for a rule that is no choice or migration, has no doer and takes no time.
    pub(super) fn acting(&mut self, element: &Element) -> Option<Box<Acting>> {
        let [is_choice, is_migration] = ["choice", "migration"].map(|it| element.name == it);
        let (who, lasting) = (self.listed(element, "who"), self.lasting(element));
        (is_choice || is_migration || !who.is_empty() || lasting.is_some())
            .then(|| Acting { is_choice, is_migration, who, lasting }.into())
    }

    fn lasting(&mut self, element: &Element) -> Option<Lasting> {
        let [first, throughout, interrupted] = ["first", "while", "interrupted"].map(|part| {
            for second in element.children(part).skip(1) {
                let problem = Problem::error(second.tag, format!("an action has one <{part}>"));
                self.error(problem.hint("join the two"));
            }
            element.child(part)
        });
        let (span, duration) = match [element.attribute("takes"), element.attribute("until")] {
            [Some(takes), None] => (takes.span, self.duration(takes)),
            [None, Some(until)] => (until.span, moment(until).map(Duration::Until)),
            [Some(_), Some(until)] => {
                let message = "an action has `takes` or `until`, not both";
                (until.span, Err(Problem::error(until.name_span, message)))
            }
            [None, None] => {
                for part in [first, throughout, interrupted].into_iter().flatten() {
                    let message = format!("only an action that takes time has <{}>", part.name);
                    let hint = r#"give it takes="…" or until="…""#;
                    self.error(Problem::error(part.tag, message).hint(hint));
                }
                return None;
            }
        };
        Some(Lasting {
            span,
            first: first.map(|it| self.consequences(it)),
            throughout: throughout.map(|it| self.group(it)).unwrap_or_default(),
            interrupted: interrupted.map(|it| self.consequences_that_must_happen(it)),
            duration: self.problems.keep(duration)?,
        })
    }

    fn duration(&self, attribute: &Attribute) -> Result<Duration, Problem> {
        let is_drawn = attribute.value.split_once('(').is_some_and(|(name, _)| {
            Timing::FORMS.iter().any(|&(known, _)| known == name.trim_end())
        });
        let is_sum = attribute.value.contains(['+', '-', '*', '/', '%', '(']);
        match self.stretch(attribute) {
            Err(_) if !is_drawn && (is_sum || attribute.value.starts_with(char::is_alphabetic)) => {
                computed(attribute).map(Duration::Computed)
            }
            wait => wait.map(Duration::Wait),
        }
    }

    /// A duration that may be drawn, or be a named wait.
    fn stretch(&self, attribute: &Attribute) -> Result<Wait, Problem> {
        let wait = self.wait(attribute, false, false)?;
        match wait.timing.is_duration() {
            true => Ok(wait),
            false => {
                Err(values::not_a(attribute, "a duration").hint(r#"a time goes in until="…""#))
            }
        }
    }

    /// As [`Self::consequences`], for those that nothing can hold back.
    pub(super) fn consequences_that_must_happen(&mut self, element: &Element) -> Rule {
        let rule = self.consequences(element);
        let message = format!("a <require> cannot hold back this <{}>", element.name);
        refuse_requires(&rule.body, &message, self.problems);
        rule
    }

    /// None for an element that is no order.
    pub(super) fn order(&mut self, element: &Element) -> Option<Order> {
        let what = match element.name.as_str() {
            "send" => self.send(element)?,
            "resume" => Ordered::Resume,
            "interrupt" => Ordered::Interrupt { action: mention(element, "action") },
            "every" => Ordered::Every(self.every(element)?.into()),
            _ => return None,
        };
        Some(Order { span: element.tag, who: self.listed(element, "who"), what })
    }

    fn send(&mut self, element: &Element) -> Option<Ordered> {
        let is_at_once = self.get(element, "at-once", values::boolean).unwrap_or_default();
        let error = |message: &str| Problem::error(element.tag, message);
        let stay = match ["for", "from", "until"].map(|it| element.attribute(it)) {
            [None, None, None] => Ok(Stay::ForGood),
            [Some(stay), None, None] => self.stretch(stay).map(Stay::For),
            [None, Some(_), _] if is_at_once => {
                Err(error("a <send> is `at-once` or `from` a time, not both"))
            }
            [None, from, Some(until)] => match (from.map(moment).transpose(), moment(until)) {
                (Ok(Some(Moment::Next(_))), Ok(Moment::Once(_)))
                | (Ok(Some(Moment::Once(_))), Ok(Moment::Next(_))) => {
                    Err(error("one of `from` and `until` has a day, and the other has none")
                        .hint("give both their day, or neither"))
                }
                (Ok(from), Ok(until)) => Ok(Stay::Until { from, until }),
                (Err(problem), _) | (_, Err(problem)) => Err(problem),
            },
            [None, Some(_), None] => Err(error("this <send> has `from`, and needs `until`")
                .hint("to send somebody for good at a later time, write an action for that time")),
            [Some(_), ..] => Err(error("`for` goes with neither `from` nor `until`")),
        };
        let stay = self.problems.keep(stay)?;
        Some(Ordered::Send { to: mention(element, "to")?, is_at_once, stay })
    }

    fn every(&mut self, element: &Element) -> Option<Rule> {
        let mut rule = self.consequences_that_must_happen(element);
        let tokens = self.tokens(element, "in")?;
        let removes = self.get(element, "remove", values::boolean).unwrap_or_default();
        let change = ["to", "becomes", "with"].iter().find_map(|it| element.attribute(it));
        if let Some(change) = change.filter(|_| removes) {
            let message = format!("a token that is removed has no `{}`", change.name);
            self.error(Problem::error(change.name_span, message));
        }
        let onward = (!removes).then(|| Onward {
            to: mention(element, "to").unwrap_or_else(|| tokens.container.clone()),
            becomes: mention(element, "becomes"),
        });
        rule.takes.push(Take { tokens, onward });
        Some(rule)
    }
}

/// Reads `1h - skill * 10m`, where each duration becomes a word.
fn computed(attribute: &Attribute) -> Result<Expression<Name>, Problem> {
    let in_word = |c: char| c != '-' && Name::allows(c);
    let mut quoted = String::new();
    for piece in attribute.value.split_inclusive(|c| !in_word(c)) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !in_word(c)).len());
        match Length::parse(word) {
            Ok(Length::Milliseconds(_)) => quoted.extend(["'", word, "'", rest]),
            _ => quoted += piece,
        }
    }
    Expression::parse(&quoted, attribute.span)
}
