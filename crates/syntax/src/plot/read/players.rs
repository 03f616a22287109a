//! Simulated players.

use super::{Reader, label, mention, values};
use crate::plot::{Length, Often, Player, Want};
use crate::source::Problem;
use crate::source::xml::{Attribute, Element};

impl Reader<'_> {
    pub(super) fn player(&mut self, element: &Element) -> Option<()> {
        let wants = element.children("will").filter_map(|child| self.want(child)).collect();
        let (name, aims) = (self.declared(element)?, mention(element, "aims"));
        let pace = self.get(element, "pace", pace);
        let rates = element.children("will").filter_map(|child| child.attribute("rate"));
        for (other, word) in element
            .attribute("aims")
            .map(|it| (it, "aims"))
            .into_iter()
            .chain(rates.map(|it| (it, "rate")))
        {
            if pace.is_some() {
                let problem = Problem::error(
                    other.name_span,
                    format!("a player with a `pace` explores, and has no `{word}`"),
                );
                self.error(problem.hint("remove one of the two"));
            }
        }
        let slips = self.get(element, "slips", values::probability);
        let reaction = self.get(element, "reaction", reaction);
        for word in ["slips", "reaction"] {
            if let (Some(skill), None) = (element.attribute(word), &aims) {
                let message = format!("only a player who aims has `{word}`");
                let hint = r#"add aims="ENDING""#;
                self.error(Problem::error(skill.name_span, message).hint(hint));
            }
        }
        let label = label(element);
        self.plot.players.push(Player { name, label, aims, slips, reaction, pace, wants });
        Some(())
    }

    fn want(&mut self, element: &Element) -> Option<Want> {
        let tests = self.tests(element);
        let often = match (element.attribute("p"), element.attribute("rate")) {
            (Some(p), None) => values::probability(p).map(Often::EachStep),
            (None, Some(attribute)) => rate(attribute),
            (Some(_), Some(rate)) => {
                Err(Problem::error(rate.name_span, "this <will> has both `p` and `rate`")
                    .hint("keep one of them"))
            }
            (None, None) => Err(Problem::error(element.tag, "this <will> needs `p` or `rate`")
                .hint(r#"add p="0.1" (in each step) or rate="2/h" (twice an hour)"#)),
        };
        Some(Want { often: self.problems.keep(often)?, will: mention(element, "name")?, tests })
    }
}

fn pace(attribute: &Attribute) -> Result<Length, Problem> {
    match values::length(attribute)? {
        pace @ (Length::Steps(1..) | Length::Milliseconds(1..)) => Ok(pace),
        _ => Err(values::not_a(attribute, "a duration above 0").hint("such as 10s or 1h")),
    }
}

fn reaction(attribute: &Attribute) -> Result<Length, Problem> {
    match values::length(attribute)? {
        time @ (Length::Steps(0..) | Length::Milliseconds(0..)) => Ok(time),
        _ => Err(values::not_a(attribute, "a duration").hint("such as 2s or 5m")),
    }
}

/// `2/h`, `1/30m` or `3 per day`.
fn rate(Attribute { value, span, .. }: &Attribute) -> Result<Often, Problem> {
    let read = || {
        let (times, per) = value.split_once('/').or_else(|| value.split_once(" per "))?;
        let times = times.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0)?;
        let one = if per.trim().starts_with(char::is_alphabetic) { "1" } else { "" };
        match Length::parse(&format!("{one}{per}")).ok()? {
            per @ (Length::Steps(1..) | Length::Milliseconds(1..)) => {
                Some(Often::Rate { times, per })
            }
            _ => None,
        }
    };
    read().ok_or_else(|| {
        Problem::error(*span, format!("`rate` is a number per duration, not `{value}`"))
            .hint("such as 2/h, 0.5/d or 1/30m")
    })
}
