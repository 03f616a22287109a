//! Simulated players.

use super::{Reader, label, mention, values};
use crate::plot::{Length, Often, Player, Want};
use crate::source::Problem;
use crate::source::xml::{Attribute, Element};

impl Reader<'_> {
    pub(super) fn player(&mut self, element: &Element) -> Option<()> {
        let wants = element.children("will").filter_map(|child| self.want(child)).collect();
        let (name, aims) = (self.declared(element)?, mention(element, "aims"));
        self.plot.players.push(Player { name, label: label(element), aims, wants });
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
