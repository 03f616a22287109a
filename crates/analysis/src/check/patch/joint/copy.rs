//! Copies rules and tests into the joint net, with nothing that only serves to tell of them.

use petriplot_engine::net::{
    Binding, Bound, Cell, Condition, Id, Kind, Made, Pattern, Put, Rule, Statement, Take, Test,
    Variable,
};
use petriplot_syntax::plot::{Expression, Weight};
use petriplot_syntax::source::Span;

use super::renumber::{Places, Renumberer};
use crate::check::logic::{all, any, not};

/// A count of firings that two rules share is spelt out, up to this many.
const MOST_SHARED_FIRINGS: u32 = 200;

pub struct Copier<'a> {
    pub into: &'a mut Renumberer,
    pub of: &'a Places<'a>,
    /// By rule of this net, the other rule whose firings add to those that [`Places::rules`] names.
    pub copies: &'a [Option<Id<Rule>>],
    /// Whether to leave out the kinds that no old save has, for comparing two rules.
    pub is_narrow: bool,
    /// The rule that is being copied, as the joint net has it, and the cells of its tokens' fields.
    pub owner: Option<Id<Rule>>,
    pub fields: Vec<Cell>,
}

pub fn test(condition: Condition) -> Test {
    Test { span: Span::default(), condition }
}

/// Fills in what follows from the rest of a rule, as the compiler does.
pub fn summarise(rule: &mut Rule, variable_cell: impl Fn(Id<Variable>) -> Cell) {
    let had = rule.state_tests.iter().filter_map(Test::pattern).filter(|it| it.container.is_some());
    let required = rule.takes.iter().map(|take| &take.pattern).chain(had);
    rule.needs = required.filter(|it| it.matches.len() == 1).flat_map(Pattern::cells).collect();
    let (footprint, mut reads) = (rule.footprint(), Vec::new());
    footprint.evaluated.iter().for_each(|it| it.each_variable(&mut |&cell| reads.push(cell)));
    let taken = rule.takes.iter().flat_map(|take| take.pattern.cells());
    let mut writes =
        Vec::from_iter(taken.chain(footprint.sets.iter().map(|it| variable_cell(it.0))));
    for cells in [&mut reads, &mut writes] {
        cells.sort_unstable();
        cells.dedup();
    }
    (rule.reads, rule.writes) = (reads, writes);
}

impl Copier<'_> {
    fn kind(&self, kind: Id<Kind>) -> Id<Kind> {
        self.of.kinds[kind.index()]
    }

    fn cell(&mut self, cell: Cell) -> Cell {
        if let Some(kind) = self.of.kinds.get(cell) {
            return kind.index();
        } else if let Some(&variable) = self.of.variables.get(cell - self.of.kinds.len()) {
            return self.into.net.variables[variable].cell;
        }
        let nth = self.fields.iter().position(|&it| it == cell).unwrap_or_else(|| {
            self.fields.push(cell);
            self.fields.len() - 1
        });
        self.into.field_cell(nth)
    }

    fn expression(&mut self, expression: &Expression<Cell>) -> Expression<Cell> {
        expression.replace(&mut |&cell| Expression::Variable(self.cell(cell)))
    }

    /// The places in the pattern of the matches that are kept, in the order of their new kinds.
    fn order(&self, pattern: &Pattern) -> Vec<usize> {
        let kind = |&place: &usize| self.kind(pattern.matches[place].kind);
        let is_kept =
            |place: &usize| !self.is_narrow || kind(place).index() < self.into.first_new_kind;
        let mut places = Vec::from_iter((0..pattern.matches.len()).filter(is_kept));
        places.sort_by_key(kind);
        places
    }

    fn pattern(&mut self, pattern: &Pattern) -> Pattern {
        let Pattern { span: _, container, matches, age, count } = pattern;
        let age = age.map(|wait| self.into.wait(self.of, wait, self.owner));
        let kinds =
            Vec::from_iter(self.order(pattern).iter().map(|&it| self.kind(matches[it].kind)));
        Pattern {
            span: Span::default(),
            container: container.map(|it| self.of.containers[it.index()]),
            matches: kinds.into_iter().map(|kind| self.into.watch(kind, age)).collect(),
            age,
            count: *count,
        }
    }

    /// That `rule` has fired so often, before the restore and after it together.
    fn fired(&mut self, rule: Id<Rule>, times: u32) -> Test {
        let mut one = |rule, times| match times {
            0 => all([]),
            _ => test(Condition::Fired { rule, cell: self.into.fired_cell(rule), times }),
        };
        let before = self.of.rules[rule.index()];
        let Some(&Some(after)) = self.copies.get(rule.index()) else { return one(before, times) };
        let ways = (0..=times.min(MOST_SHARED_FIRINGS))
            .map(|it| all([one(before, it), one(after, times - it)]));
        let test = any(Vec::from_iter(ways));
        self.into.fits &= times <= MOST_SHARED_FIRINGS;
        test
    }

    pub fn tests(&mut self, tests: &[Test]) -> Vec<Test> {
        tests.iter().map(|it| self.test(it)).collect()
    }

    fn test(&mut self, written: &Test) -> Test {
        test(match &written.condition {
            Condition::Has(pattern) => Condition::Has(self.pattern(pattern)),
            Condition::Will(will) => Condition::Will(self.of.wills[will.index()]),
            &Condition::Fired { rule, cell: _, times } => return self.fired(rule, times),
            &Condition::Chance(chance) => {
                Condition::Chance(self.into.chance(&self.of.net.chances[chance]))
            }
            Condition::If(expression) => Condition::If(self.expression(expression)),
            Condition::All(tests) => Condition::All(self.tests(tests)),
            Condition::Any(tests) => Condition::Any(self.tests(tests)),
            Condition::Not(inner) => Condition::Not(self.test(inner).into()),
        })
    }

    fn body(&mut self, body: &[Statement]) -> Vec<Statement> {
        let statement = |statement: &Statement| {
            Some(match statement {
                Statement::Set { variable, to } => Statement::Set {
                    variable: self.of.variables[variable.index()],
                    to: self.expression(to),
                },
                Statement::Effect(_) => return None,
                Statement::When { test, then, otherwise } => Statement::When {
                    test: self.expression(test),
                    then: self.body(then),
                    otherwise: self.body(otherwise),
                },
                Statement::Require { span: _, test } => {
                    Statement::Require { span: Span::default(), test: self.expression(test) }
                }
                Statement::Stop => Statement::Stop,
            })
        };
        body.iter().filter_map(statement).collect()
    }

    fn take(&mut self, Take { place, pattern, onward, bundle }: &Take) -> Take {
        let onward = self.order(pattern).into_iter().filter_map(|it| onward.get(it));
        let onward = onward.map(|&it| self.kind(it)).collect();
        Take { place: *place, pattern: self.pattern(pattern), onward, bundle: *bundle }
    }

    fn binding(&mut self, Binding { bound, tests, made }: &Binding, takes: &[Take]) -> Binding {
        let orders = Vec::from_iter(bound.iter().map(|it| self.order(&takes[it.take].pattern)));
        let mut copy = Binding::default();
        for (Bound { take, fields }, order) in bound.iter().zip(&orders) {
            let field = |(cell, values): &(Cell, Vec<i64>)| {
                (self.cell(*cell), order.iter().map(|&it| values[it]).collect())
            };
            copy.bound.push(Bound { take: *take, fields: fields.iter().map(field).collect() });
        }
        copy.tests = tests.iter().map(|it| (Span::default(), self.expression(&it.1))).collect();
        for Made { moved, count, fields, kinds } in made {
            let matches = moved.map_or(1, |it| takes[bound[it].take].pattern.matches.len());
            let each = kinds.len() / matches.max(1);
            let order = moved.map_or(&[0][..], |it| &orders[it]);
            let kinds = order.iter().flat_map(|it| &kinds[it * each..][..each]);
            let kinds = kinds.map(|&it| self.kind(it)).collect();
            let fields = fields.iter().map(|(to, min, max)| (self.expression(to), *min, *max));
            copy.made.push(Made { moved: *moved, count: *count, fields: fields.collect(), kinds });
        }
        copy
    }

    /// The rule `id` of this net, which is to be `owner` in the joint one. It is in no conflict yet.
    pub fn rule(&mut self, id: Id<Rule>, owner: Id<Rule>) -> Rule {
        let Rule {
            origin,
            site,
            times,
            weight,
            priority,
            is_instant,
            is_hidden,
            state_tests,
            open_tests,
            still,
            takes,
            clears,
            puts,
            body,
            binding,
            has_require,
            spends,
            // These are worked out anew.
            fired: _,
            needs: _,
            conflicts: _,
            writes: _,
            reads: _,
            trigger_of: _,
        } = &self.of.net.rules[id];
        (self.owner, self.fields) = (Some(owner), Vec::new());
        let mut state_tests = self.tests(state_tests);
        if let Some(times) = *times {
            self.into.fired_cell(owner);
            let goes_on_counting = owner != self.of.rules[id.index()];
            state_tests.extend(goes_on_counting.then(|| not(self.fired(id, times))));
        }
        let mut puts =
            Vec::from_iter(puts.iter().map(|it| Put { kind: self.kind(it.kind), ..*it }));
        puts.sort_by_key(|it| it.kind);
        let mut rule = Rule {
            origin: origin.clone(),
            site: site.clone(),
            trigger_of: None,
            times: *times,
            fired: None,
            weight: match weight {
                Weight::Fixed(weight) => Weight::Fixed(*weight),
                Weight::Varying(weight) => Weight::Varying(self.expression(weight)),
            },
            priority: *priority,
            is_instant: *is_instant,
            is_hidden: *is_hidden,
            needs: Vec::new(),
            state_tests,
            open_tests: self.tests(open_tests),
            still: still.iter().map(|it| self.expression(it)).collect(),
            takes: takes.iter().map(|it| self.take(it)).collect(),
            clears: clears.iter().map(|it| self.pattern(it)).collect(),
            puts,
            body: self.body(body),
            binding: binding.as_ref().map(|it| self.binding(it, takes).into()),
            has_require: *has_require,
            spends: spends.iter().map(|it| self.of.wills[it.index()]).collect(),
            conflicts: Vec::new(),
            writes: Vec::new(),
            reads: Vec::new(),
        };
        summarise(&mut rule, |it| self.into.net.variables[it].cell);
        self.owner = None;
        rule
    }
}
