//! Compiles a plot's tests: `<has>`, `<will>`, `<if>` and the rest.

use petriplot_syntax::plot::{self, Expression, Tokens};
use petriplot_syntax::source::{Problem, Span};

use super::Compiler;
use super::waits::Measure;
use crate::net::{Cell, Chance, Condition, Pattern, Site, Test};

/// The rule, conflict, ending or player that some tests belong to.
pub struct Owner<'a> {
    name: &'a str,
    /// What messages call it, if its tests may use no will and no luck.
    certain: Option<&'static str>,
    pub lapses: Option<(Cell, u32)>,
    sites: usize,
}

impl<'a> Owner<'a> {
    pub fn lucky(name: &'a str, lapses: Option<(Cell, u32)>) -> Self {
        Self { name, certain: None, lapses, sites: 0 }
    }

    pub fn certain(name: &'a str, what: &'static str) -> Self {
        Self { certain: Some(what), ..Self::lucky(name, None) }
    }

    /// The site of its next piece of luck: `name/1`, `name/2` and so on.
    pub fn site(&mut self, span: Span, what: &str) -> Result<Site, Problem> {
        self.allow(span, what)?;
        self.sites += 1;
        Ok(Site::new(format!("{}/{}", self.name, self.sites)))
    }

    pub fn allow(&self, span: Span, what: &str) -> Result<(), Problem> {
        let Some(owner) = self.certain else { return Ok(()) };
        Err(plot::Goal::cannot_test(owner, what, span))
    }
}

impl Compiler<'_> {
    pub(super) fn tests(&mut self, tests: &[plot::Test], owner: &mut Owner) -> Vec<Test> {
        tests.iter().filter_map(|test| self.test(test, owner)).collect()
    }

    pub(super) fn test(&mut self, test: &plot::Test, owner: &mut Owner) -> Option<Test> {
        let span = test.span;
        let not = |condition| Condition::Not(Test { span, condition }.into());
        let condition = match &test.condition {
            plot::Condition::Has(tokens) => Condition::Has(self.pattern(tokens, owner)?),
            plot::Condition::Lacks(tokens) => not(Condition::Has(self.pattern(tokens, owner)?)),
            plot::Condition::Reached(time) => Condition::Has(self.reached(time, span, owner)),
            plot::Condition::Before(time) => not(Condition::Has(self.reached(time, span, owner))),
            plot::Condition::Will(name) => {
                self.problems.keep(owner.allow(span, "a will"));
                Condition::Will(self.names.wills.find(name, self.problems)?)
            }
            plot::Condition::World(query) => {
                self.problems.keep(owner.allow(span, "the world"));
                Condition::Will(*self.inputs.get(&query.call.to_string())?)
            }
            plot::Condition::Situation(_) => {
                unreachable!("a plot is lowered before it is compiled")
            }
            plot::Condition::Fired { rule, times } => {
                let rule = self.names.rules.find(rule, self.problems)?;
                Condition::Fired { rule, cell: self.fired_cell(rule), times: *times }
            }
            &plot::Condition::Chance(p) => {
                match self.problems.keep(owner.site(span, "a chance"))? {
                    _ if p == 0.0 || p == 1.0 => Condition::If(Expression::Number(p as i64)),
                    site => Condition::Chance(self.net.chances.add(Chance { site, p })),
                }
            }
            plot::Condition::If(expression) => Condition::If(self.expression(expression)),
            plot::Condition::All(tests) => Condition::All(open_last(self.tests(tests, owner))),
            plot::Condition::Any(tests) => Condition::Any(open_last(self.tests(tests, owner))),
            plot::Condition::Not(test) => Condition::Not(self.test(test, owner)?.into()),
        };
        Some(Test { span, condition })
    }

    pub(super) fn pattern(&mut self, tokens: &Tokens, owner: &mut Owner) -> Option<Pattern> {
        let age = tokens.age.as_ref().and_then(|age| self.wait(age, Measure::Age, owner));
        let (container, kinds) = self.matching(tokens)?;
        let matches = kinds.into_iter().map(|kind| self.watch(kind, age)).collect();
        Some(Pattern {
            span: tokens.span,
            container: Some(container),
            matches,
            age,
            count: tokens.count,
        })
    }
}

/// Puts tests with a will or a chance last, so that they are asked only if the state has not
/// settled the answer.
pub fn open_last(mut tests: Vec<Test>) -> Vec<Test> {
    tests.sort_by_key(Test::is_open);
    tests
}
