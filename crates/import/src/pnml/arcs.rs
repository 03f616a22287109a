//! Combines the arcs between one place and one transition.

use petriplot_syntax::plot::{Condition, Name, Rule, Take, Test, Tokens};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Span};

use super::labels::{arc_kind, too_many};

#[derive(Default)]
pub struct Arcs {
    /// Of the first arc.
    span: Span,
    taken: u32,
    put: u32,
    read: u32,
    /// So many tokens keep the transition from firing.
    inhibited_at: Option<u32>,
    is_reset: bool,
}

impl Arcs {
    pub fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    /// Parallel plain arcs add up. Of several read or inhibitor arcs, the strictest counts.
    pub fn add(&mut self, arc: &Element, is_input: bool, weight: u32) -> Result<(), Problem> {
        let (kind, span) = arc_kind(arc);
        match kind.to_lowercase().as_str() {
            "normal" | "regular" => {
                let total = if is_input { &mut self.taken } else { &mut self.put };
                *total = total.checked_add(weight).ok_or_else(|| too_many(arc.tag))?;
            }
            "read" | "test" => self.read = self.read.max(weight),
            "reset" => self.is_reset = true,
            "inhibitor" | "inhibition" => {
                if !is_input || weight == 0 {
                    let message = "an inhibitor arc must lead from a place, and weigh at least 1";
                    return Err(Problem::error(arc.tag, message));
                }
                self.inhibit_at(weight);
            }
            _ => {
                return Err(Problem::error(span, format!("`{kind}` arcs cannot be read"))
                    .suggest(kind, ["normal", "inhibitor", "read", "reset"]));
            }
        }
        Ok(())
    }

    fn inhibit_at(&mut self, count: u32) {
        self.inhibited_at = Some(self.inhibited_at.map_or(count, |known| known.min(count)));
    }

    /// The place must be within its capacity once the transition has fired.
    fn keep_within(&mut self, capacity: u32) {
        let gain = self.put.saturating_sub(if self.is_reset { 0 } else { self.taken });
        if gain > capacity {
            // No marking passes both.
            self.read = self.read.max(1);
            self.inhibit_at(1);
        } else if gain > 0 && !self.is_reset {
            self.inhibit_at(capacity - gain + 1);
        }
    }

    pub fn write(mut self, place: &Name, capacity: Option<u32>, rule: &mut Rule) {
        capacity.into_iter().for_each(|capacity| self.keep_within(capacity));
        let span = self.span;
        let tokens = |count| (count > 0).then(|| Tokens::of(place.clone(), count, span));
        let has = tokens(self.read).map(|it| Condition::Has(it.into()));
        let lacks = self.inhibited_at.and_then(tokens).map(|it| Condition::Lacks(it.into()));
        rule.tests.extend(has.into_iter().chain(lacks).map(|condition| Test { span, condition }));
        rule.takes.extend(tokens(self.taken).map(|tokens| Take { tokens, onward: None }));
        rule.clears.extend(tokens(self.is_reset.into()));
        rule.puts.extend(tokens(self.put));
    }
}
