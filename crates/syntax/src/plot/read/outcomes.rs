//! The `<outcome>`s of a rule. Each is read as a rule of its own, with its probability as weight.

use super::{Reader, values};
use crate::plot::{Name, Statement, Weight};
use crate::source::xml::Element;
use crate::source::{Problem, Problems};

/// How far from 1 the sum of some probabilities may be, for having been rounded.
const SLACK: f64 = 1e-12;

impl Reader<'_> {
    pub(super) fn outcomes(&mut self, rule: &Element, owner: &Name) {
        let outcomes: Vec<&Element> = rule.children("outcome").collect();
        let Some(first) = outcomes.first() else { return };
        if rule.attribute("name").is_none() {
            let message = format!("a <{}> with outcomes needs a `name`", rule.name);
            self.error(Problem::error(rule.tag, message).hint("they are named after it"));
        }
        if self.plot.rules.last().is_some_and(|rule| rule.is_instant && rule.lasting().is_none()) {
            let problem = Problem::error(first.tag, "an instant action has no luck in it");
            self.error(problem.hint("remove `instant`, or choose with <when>"));
        }
        let shares: Vec<Share> = outcomes.iter().map(|outcome| self.share(outcome)).collect();
        let fixed: f64 = shares.iter().map(|share| share.p).sum();
        let weights: f64 = shares.iter().map(|share| share.weight).sum();
        if fixed > 1.0 + SLACK || (fixed < 1.0 - SLACK && weights == 0.0) {
            let percent = libm::round(fixed * 1e12) / 1e10;
            let problem = Problem::error(first.tag, format!("these outcomes add up to {percent}%"));
            self.error(
                problem.hint("an outcome with no `p` gets all that is left, and may be empty"),
            );
        }
        let left = if fixed < 1.0 - SLACK && weights > 0.0 { (1.0 - fixed) / weights } else { 0.0 };
        let home = self.home.clone();
        for (outcome, Share { p, weight }) in outcomes.into_iter().zip(shares) {
            let Some(name) = self.declared(outcome) else { continue };
            let mut rule = self.consequences(outcome);
            rule.name = Name { text: format!("{owner}.{name}"), ..name };
            (rule.outcome_of, rule.trigger_of) = (Some(owner.clone()), home.clone());
            rule.weight = Weight::Fixed((p + weight * left).min(1.0));
            refuse_requires(&rule.body, "an outcome that is drawn always happens", self.problems);
            self.plot.rules.push(rule);
        }
    }

    fn share(&mut self, outcome: &Element) -> Share {
        let weight = self.get(outcome, "weight", |attribute| match values::weight(attribute)? {
            _ if outcome.attribute("p").is_some() => {
                Err(Problem::error(attribute.span, "an outcome has a `p` or a `weight`, not both"))
            }
            Weight::Fixed(weight) => Ok(weight),
            Weight::Varying(_) => Err(Problem::error(attribute.span, "this weight is a number")
                .hint("for odds that change, let several actions take the same token")),
        });
        match self.get(outcome, "p", values::probability) {
            Some(p) => Share { p, weight: 0.0 },
            None => Share { p: 0.0, weight: weight.unwrap_or(1.0) },
        }
    }
}

pub(super) fn refuse_requires(statements: &[Statement], message: &str, problems: &mut Problems) {
    for statement in statements {
        if let Statement::Require { span, .. } = statement {
            let problem = Problem::error(*span, message);
            problems.add(problem.hint("move the <require> out into the action, or use <when>"));
        } else if let Statement::When { then, otherwise, .. } = statement {
            refuse_requires(then, message, problems);
            refuse_requires(otherwise, message, problems);
        }
    }
}

/// A probability, or a weight by which to share what the probabilities leave.
struct Share {
    p: f64,
    weight: f64,
}
