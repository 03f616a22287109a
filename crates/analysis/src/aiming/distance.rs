//! How near a state is to an ending, so that of two plans that fail, one can still be the better.
//!
//! This is the branch distance of search-based testing. A number counts by how far it is off, and a
//! missing token or firing by how near a rule that brings it is to being ready.

use petriplot_engine::net::{Goal, Id, Net, Pattern, Rule};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Interval, NEVER, Step};

use crate::check::{Bound, Claim, Model, Question};

/// Rules are followed back as far as so many tests allow.
const MOST_TESTS: usize = 120;
const DEEPEST: usize = 10;
/// What brings a number is followed only if it is never further off than this.
const FEW: i64 = 4;
/// A number that can be further off than this has no range to speak of.
const WIDEST: i64 = 1 << 20;

/// The part of a distance that is for a number being off at all.
const MISSING: f64 = 0.2;
/// Among the tests of an ending, a time to be reached counts for so much more than all the rest.
const TIME: f64 = 2.0;

pub struct Distance {
    whole: Part,
    /// About how many tests it makes.
    pub tests: usize,
}

enum Part {
    /// The weighted mean.
    All(Vec<(f64, Part)>),
    /// The least.
    Any(Vec<Part>),
    /// With the furthest that it can be off, and the distance to the next firing that helps.
    Number(Bound, f64, Option<Box<Part>>),
    Reached(Step),
    Before(Step),
    Other(Claim),
}

impl Distance {
    pub fn to(net: &Net, ending: Id<Goal>) -> Self {
        let model = Model::new(net);
        let goal = simplified(net, &model.goal(Question::Ending(ending)));
        let build = |depth| {
            let mut builder = Builder { model: &model, path: Vec::new(), depth, tests: 0 };
            Self { whole: builder.of(&goal), tests: builder.tests }
        };
        let deeper = (1..=DEEPEST).map(build).take_while(|it| it.tests <= MOST_TESTS);
        deeper.last().unwrap_or_else(|| build(0))
    }

    /// From 0, where the ending's tests hold but for ages, to 1.
    pub fn from(&self, view: View) -> f64 {
        self.whole.from(view)
    }
}

impl Part {
    fn from(&self, view: View) -> f64 {
        let now = view.state.now;
        match self {
            Self::All(parts) => parts.iter().map(|(weight, it)| weight * it.from(view)).sum(),
            Self::Any(parts) => parts.iter().map(|it| it.from(view)).fold(1.0, f64::min),
            Self::Number(bound, widest, next) => match bound.gap(view.state).unsigned_abs() {
                0 => 0.0,
                gap => {
                    let left = gap as f64 - next.as_ref().map_or(0.0, |it| 1.0 - it.from(view));
                    let part = if *widest > 0.0 { left / widest } else { left / (left + 1.0) };
                    MISSING + (1.0 - MISSING) * part.min(1.0)
                }
            },
            Self::Reached(step) if now >= *step => 0.0,
            Self::Reached(step) => (step - now) as f64 / *step as f64,
            Self::Before(step) => f64::from(now >= *step),
            Self::Other(claim) => f64::from(!claim.holds(view)),
        }
    }
}

/// Leaves out those ways around an earlier ending that would spoil this one too.
fn simplified(net: &Net, goal: &Claim) -> Claim {
    let step = |it: &Pattern| it.age.map(|wait| net.waits[wait].law.longest);
    let clash = |leaf: &Claim, needed: &Claim| match (leaf, needed) {
        (Claim::Within(a), Claim::Within(b)) => a.sum == b.sum && !a.range.overlaps(b.range),
        _ => leaf.time(false).zip(needed.time(true)).is_some_and(|(a, b)| step(a) <= step(b)),
    };
    goal.replace(&|leaf| match goal.conjuncts().iter().any(|it| clash(leaf, it)) {
        true => Claim::surely(false),
        false => leaf.clone(),
    })
}

struct Builder<'a> {
    model: &'a Model<'a>,
    /// The rules that have been followed back to here.
    path: Vec<Id<Rule>>,
    depth: usize,
    tests: usize,
}

impl Builder<'_> {
    fn of(&mut self, claim: &Claim) -> Part {
        let waits = &self.model.net.waits;
        match claim {
            Claim::All(parts) => {
                let parts = parts.iter().filter(|it| !matches!(it, Claim::Will(..) | Claim::Luck));
                let parts: Vec<_> = parts.map(|it| self.of(it)).collect();
                let weight = |it: &Part| match it {
                    Part::Reached(_) => TIME * parts.len() as f64,
                    _ => 1.0,
                };
                let weights: Vec<_> = parts.iter().map(weight).collect();
                let total: f64 = weights.iter().sum();
                Part::All(weights.iter().map(|it| it / total).zip(parts).collect())
            }
            Claim::Any(parts) => Part::Any(parts.iter().map(|it| self.of(it)).collect()),
            Claim::Within(bound) => self.number(bound),
            Claim::Aged(pattern, holds) => match pattern.age.map(|it| &waits[it].law) {
                Some(law) if pattern.container.is_none() && law.longest < NEVER => match holds {
                    true => Part::Reached(law.longest),
                    false => Part::Before(law.longest),
                },
                _ => self.of(&claim.ageless()),
            },
            Claim::Opaque(..) | Claim::Will(..) | Claim::Luck => {
                self.tests += 1;
                Part::Other(claim.clone())
            }
        }
    }

    fn number(&mut self, bound: &Bound) -> Part {
        self.tests += 1;
        let model = self.model;
        let Interval { low, high } = model.ranges.of_sum(&bound.sum);
        let [up, down] = [bound.range.gap(low), bound.range.gap(high).saturating_neg()];
        let is_followed =
            (1..=FEW).contains(&up) && self.path.len() < self.depth && self.tests <= MOST_TESTS;
        let next = is_followed.then(|| {
            let raising = |&(cell, factor)| model.movers.going(cell, Interval::just(factor));
            let mut rules: Vec<_> = bound.sum.iter().flat_map(raising).collect();
            rules.retain(|it| !self.path.contains(it));
            rules.sort_unstable();
            rules.dedup();
            let ready = |rule| {
                self.path.push(rule);
                let distance = self.of(&model.rule(rule).ready);
                self.path.pop();
                distance
            };
            Part::Any(rules.into_iter().map(ready).collect()).into()
        });
        let widest = Some(up.max(down)).filter(|&it| it < WIDEST).unwrap_or(0);
        Part::Number(bound.clone(), widest as f64, next)
    }
}
