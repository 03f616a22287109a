//! Writes the endings and `never`s as reachability properties. Each asks whether some marking meets
//! its goal, at the point of the step where that is tested.

use petriplot_syntax::plot::Interval;
use petriplot_syntax::source::Tag;

use super::regions::{self, Region};
use super::unfold::too_many_cases;
use crate::export::names::Identifiers;
use crate::export::program::{Goal, Guard, Program};

pub struct Formulas<'a> {
    program: &'a Program,
    ranges: Vec<Interval>,
    /// The place of each register.
    places: &'a [String],
    pub left_out: Vec<String>,
}

impl<'a> Formulas<'a> {
    pub fn new(program: &'a Program, places: &'a [String]) -> Self {
        Self { program, ranges: program.ranges.clone(), places, left_out: Vec::new() }
    }

    /// `points` has the place of each goal's point, unless the net has only one point.
    pub fn all<'p>(&mut self, points: impl Iterator<Item = Option<&'p String>>) -> Tag {
        let mut ids = Identifiers::default();
        let goals = self.program.goals.iter().zip(points);
        let properties = goals.map(|(Goal { role, name, guard }, point)| {
            let is_asked = point.map(|place| in_order(constant(1), tokens(place)));
            let holds = join(true, is_asked.into_iter().chain([self.guard(guard)]));
            let formula = ["finally", "exists-path", "formula"]
                .into_iter()
                .fold(holds, |inner, outer| Tag::new(outer).holding([inner]));
            let id = Tag::new("id").text(ids.fresh(&format!("{role} {name}")));
            let description = Tag::new("description").text(format!("{role} {name}"));
            Tag::new("property").holding([id, description, formula])
        });
        Tag::new("property-set").with("xmlns", "http://mcc.lip6.fr/").holding(properties)
    }

    fn guard(&mut self, guard: &Guard) -> Tag {
        match guard {
            Guard::All(parts) => join(true, parts.iter().map(|part| self.guard(part))),
            Guard::Any(parts) => join(false, parts.iter().map(|part| self.guard(part))),
            Guard::Is(value, wanted) => match regions::where_is(value, *wanted, &mut self.ranges) {
                Some(regions) => join(false, regions.iter().map(|region| self.region(region))),
                None => {
                    self.left_out.push(too_many_cases(self.program, value));
                    join(true, [])
                }
            },
        }
    }

    fn region(&self, region: &Region) -> Tag {
        let limits = region.iter().flat_map(|&(at, Interval { low, high })| {
            let (Interval { low: min, high: max }, held) =
                (self.ranges[at], || tokens(&self.places[at]));
            let floor = (low > min).then(|| in_order(constant(low - min), held()));
            floor.into_iter().chain((high < max).then(|| in_order(held(), constant(high - min))))
        });
        join(true, limits)
    }
}

/// All of `parts`, or else any. The contest's grammar wants two at least, and has no constants.
fn join(is_all: bool, parts: impl IntoIterator<Item = Tag>) -> Tag {
    match <[Tag; 1]>::try_from(Vec::from_iter(parts)) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => in_order(constant(1), constant(is_all.into())),
        Err(parts) => Tag::new(if is_all { "conjunction" } else { "disjunction" }).holding(parts),
    }
}

fn in_order(low: Tag, high: Tag) -> Tag {
    Tag::new("integer-le").holding([low, high])
}

fn constant(number: i64) -> Tag {
    Tag::new("integer-constant").text(number)
}

fn tokens(place: &str) -> Tag {
    Tag::new("tokens-count").holding([Tag::new("place").text(place)])
}
