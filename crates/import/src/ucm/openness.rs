//! Builds the tests of whether a way to an event is open: a marker is at its origin, and the
//! conditions along it hold.

use std::collections::BTreeMap;

use petriplot_syntax::plot::{Condition, Name, Test, Tokens};
use petriplot_syntax::source::{Problem, Span};

use super::model::Model;
use super::paths::Paths;
use super::spots::Spot;
use super::ways::{Origin, Way, Ways};

/// Each join behind a join nests the test deeper, and a written plot must still load.
const MAX_JOINS: usize = 40;
const MAX_TESTS: usize = 1_000_000;

pub struct Openness<'a> {
    pub model: &'a Model<'a>,
    pub paths: &'a Paths,
    pub ways: &'a Ways,
    pub containers: BTreeMap<Spot, Name>,
    /// The joins whose tests are being written, outermost first.
    within: Vec<usize>,
    written: usize,
}

impl<'a> Openness<'a> {
    pub fn new(
        model: &'a Model<'a>,
        paths: &'a Paths,
        ways: &'a Ways,
        containers: BTreeMap<Spot, Name>,
    ) -> Self {
        Self { model, paths, ways, containers, within: Vec::new(), written: 0 }
    }

    pub fn span(&self, spot: Spot) -> Span {
        self.model.nodes[spot.node].element.tag
    }

    pub fn markers(&self, spot: Spot, count: u32) -> Tokens {
        Tokens::of(self.containers[&spot].clone(), count, self.span(spot))
    }

    /// The conditions on the way.
    pub fn gates(&self, way: &Way) -> Vec<Test> {
        let gates = way.gates.iter().filter_map(|&(spot, branch)| {
            let condition = self.paths.stops[&spot].branches[branch].condition.clone()?;
            Some(Test { span: self.span(spot), condition: Condition::If(condition) })
        });
        gates.collect()
    }

    /// Whether any of the ways is open.
    pub fn any<'w>(
        &mut self,
        ways: impl IntoIterator<Item = &'w Way>,
        span: Span,
    ) -> Result<Test, Problem> {
        self.any_given(ways, None, span)
    }

    /// The same, where `given` fixes whether one join can be passed.
    fn any_given<'w>(
        &mut self,
        ways: impl IntoIterator<Item = &'w Way>,
        given: Option<(usize, bool)>,
        span: Span,
    ) -> Result<Test, Problem> {
        let mut tests = Vec::new();
        for way in ways {
            self.written += 1 + way.gates.len();
            let origin = match (way.origin, given) {
                (Origin::Marker(spot), _) => Test {
                    span: self.span(spot),
                    condition: Condition::Has(self.markers(spot, 1).into()),
                },
                (Origin::Join(join), Some((known, true))) if join == known => all(Vec::new(), span),
                (Origin::Join(join), Some((known, false))) if join == known => continue,
                (Origin::Join(join), _) => self.can_pass(join)?,
            };
            tests.push(all([origin].into_iter().chain(self.gates(way)).collect(), span));
        }
        Ok(any(tests, span))
    }

    /// Whether every input of the join has a marker, or an open way from one.
    pub fn can_pass(&mut self, join: usize) -> Result<Test, Problem> {
        let inputs = &self.paths.joins[join].inputs;
        let span = self.span(inputs[0]);
        if self.within.contains(&join) {
            return Ok(any(Vec::new(), span));
        } else if self.within.len() == MAX_JOINS || self.written > MAX_TESTS {
            let join = self.model.nodes[inputs[0].node].describe();
            let message = format!("too many joins follow the {join} with no event between them");
            return Err(Problem::limit(span, message).hint("put an event behind it"));
        }
        self.within.push(join);
        let shared = shared_join(self.ways, inputs);
        let mut each_input = |given| {
            let each =
                inputs.iter().map(|&it| self.any_given(self.ways.leading_to(it), given, span));
            Ok(all(each.collect::<Result<_, Problem>>()?, span))
        };
        // An earlier join that leads to several inputs is asked once, or a row of optional stages
        // would double the test at each.
        let test = match shared {
            None => each_input(None)?,
            Some(shared) => {
                let (without, with) =
                    (each_input(Some((shared, false)))?, each_input(Some((shared, true)))?);
                any(vec![without, all(vec![with, self.can_pass(shared)?], span)], span)
            }
        };
        self.within.pop();
        Ok(test)
    }
}

/// A join from which more than one way leads to these inputs.
fn shared_join(ways: &Ways, inputs: &[Spot]) -> Option<usize> {
    let mut seen = std::collections::HashSet::new();
    inputs.iter().flat_map(|&input| ways.leading_to(input)).find_map(|way| match way.origin {
        Origin::Join(join) if !seen.insert(join) => Some(join),
        _ => None,
    })
}

// An empty `All` stands for true and an empty `Any` for false, and neither stays inside another.

pub fn all(tests: Vec<Test>, span: Span) -> Test {
    let mut flat = Vec::new();
    for test in tests {
        if let Condition::All(inner) = test.condition {
            flat.extend(inner);
        } else if is_false(&test) {
            return test;
        } else {
            flat.push(test);
        }
    }
    <[Test; 1]>::try_from(flat)
        .map_or_else(|flat| Test { span, condition: Condition::All(flat) }, |[it]| it)
}

pub fn any(tests: Vec<Test>, span: Span) -> Test {
    let mut flat = Vec::new();
    for test in tests {
        if let Condition::Any(inner) = test.condition {
            flat.extend(inner);
        } else if matches!(&test.condition, Condition::All(inner) if inner.is_empty()) {
            return test;
        } else {
            flat.push(test);
        }
    }
    <[Test; 1]>::try_from(flat)
        .map_or_else(|flat| Test { span, condition: Condition::Any(flat) }, |[it]| it)
}

pub fn is_false(test: &Test) -> bool {
    matches!(&test.condition, Condition::Any(inner) if inner.is_empty())
}
