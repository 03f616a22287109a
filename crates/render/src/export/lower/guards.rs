//! Lowers tests to guards. Each function gives the states in which a test *may* come out as
//! `wanted`, so a test that a format cannot decide can go either way.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{
    Cell, Condition, Id, Named, Pattern, Rule, Statement, Take, Test, Will,
};
use petriplot_syntax::plot::{Expression, Operator, Weight};
use petriplot_syntax::source::Problem;

use super::Lowering;
use crate::export::program::{Guard, Reg, Value, compare, sum};

/// The most cases of a rule's binding. Each is written out in full.
const MAX_CASES: usize = 4096;

pub enum Wills {
    /// This one alone is on.
    Turn(Id<Will>),
    /// Any may be on. Those that several tests share have a register, so that the tests agree.
    Free(BTreeMap<Id<Will>, Reg>),
}

/// What a will's register holds once it is decided.
pub const ON: i64 = 1;
pub const OFF: i64 = 2;

/// A rule's takes, with one kind chosen for each whose token's fields are read.
#[derive(Clone, Default)]
pub struct Case {
    pub takes: Vec<Take>,
    /// For each bound take, which of its matches that is.
    pub matches: Vec<usize>,
    fields: Vec<(Cell, i64)>,
}

impl Case {
    pub fn all_of(rule: &Rule) -> Result<Vec<Self>, Problem> {
        let mut cases = vec![Self { takes: rule.takes.clone(), ..Self::default() }];
        for bound in rule.binding.iter().flat_map(|binding| &binding.bound) {
            let kinds = rule.takes[bound.take].pattern.matches.len();
            if cases.len() * kinds > MAX_CASES {
                let message = format!("this binds tokens in more than {MAX_CASES} ways");
                return Err(Problem::limit(rule.origin.span, message)
                    .hint("an export writes out each; narrow the patterns or the fields"));
            }
            let narrowed = |mut case: Self, index: usize| {
                let Take { pattern, onward, .. } = &mut case.takes[bound.take];
                pattern.matches = vec![pattern.matches[index]];
                *onward = onward.get(index).copied().into_iter().collect();
                case.matches.push(index);
                case.fields.extend(bound.fields.iter().map(|(cell, all)| (*cell, all[index])));
                case
            };
            let each = cases.iter().flat_map(|case| (0..kinds).map(move |index| (case, index)));
            cases = each.map(|(case, index)| narrowed(case.clone(), index)).collect();
        }
        Ok(cases)
    }
}

/// How a stretch of a body may go.
struct BodyGuards {
    /// That it comes to a false `<require>`, and that it comes to a `<stop>`: each for "no" and
    /// for "yes".
    fails: [Guard; 2],
    stops: [Guard; 2],
}

fn both_ways(may: impl FnMut(bool) -> Guard) -> [Guard; 2] {
    [false, true].map(may)
}

impl Lowering<'_> {
    pub fn value(&self, expression: &Expression<Cell>, case: &Case) -> Value {
        expression.replace(&mut |cell| match case.fields.iter().find(|field| field.0 == *cell) {
            Some(&(_, value)) => Value::Number(value),
            None => Value::Variable(self.cells[cell]),
        })
    }

    pub fn truth(&self, expression: &Expression<Cell>, case: &Case, wanted: bool) -> Guard {
        Guard::of(&self.value(expression, case), wanted, &self.program.ranges)
    }

    pub fn tests(&self, tests: &[Test], wanted: bool) -> Guard {
        Guard::joined(wanted, tests.iter().map(|test| self.test(test, wanted)))
    }

    fn test(&self, test: &Test, wanted: bool) -> Guard {
        match &test.condition {
            Condition::Has(Pattern { container: None, age, .. }) => {
                Guard::always(wanted || age.is_some())
            }
            Condition::Has(Pattern { age: Some(_), .. }) if !wanted => Guard::always(true),
            Condition::Has(pattern) => self.holds(pattern.cells(), pattern.count.into(), wanted),
            Condition::Will(will) => match &self.wills {
                Wills::Turn(on) => Guard::always((will == on) == wanted),
                Wills::Free(shared) => shared.get(will).map_or(Guard::always(true), |&it| {
                    Guard::Is(compare(Value::Variable(it), Operator::Equal, ON), wanted)
                }),
            },
            Condition::Fired { cell, times, .. } => self.holds([*cell], (*times).into(), wanted),
            Condition::Chance(_) => Guard::always(true),
            Condition::If(expression) => self.truth(expression, &Case::default(), wanted),
            Condition::All(tests) => self.tests(tests, wanted),
            Condition::Any(tests) => {
                Guard::joined(!wanted, tests.iter().map(|test| self.test(test, wanted)))
            }
            Condition::Not(test) => self.test(test, !wanted),
        }
    }

    /// The guard that these cells add up to at least `count`.
    fn holds(&self, cells: impl IntoIterator<Item = Cell>, count: i64, wanted: bool) -> Guard {
        let registers: Vec<Reg> = cells.into_iter().map(|cell| self.cells[&cell]).collect();
        let reaches = |registers: &[Reg]| {
            Guard::of(
                &compare(sum(registers), Operator::AtLeast, count),
                wanted,
                &self.program.ranges,
            )
        };
        match count {
            // A net would have to cut the sum into as many regions, each as long as the sum.
            1 => Guard::joined(!wanted, registers.chunks(1).map(reaches)),
            _ => reaches(&registers),
        }
    }

    /// All that makes a rule ready, but for its wills and chances.
    pub fn due(&mut self, id: Id<Rule>, wanted: bool) -> Guard {
        let rule = &self.net.rules[id];
        let times = rule.fired.zip(rule.times);
        let has_times_left = times.map(|(cell, times)| self.holds([cell], times.into(), !wanted));
        let has_weight = match &rule.weight {
            Weight::Fixed(_) => None,
            Weight::Varying(weight) => {
                let is_positive = compare(weight.clone(), Operator::More, 0);
                Some(self.truth(&is_positive, &Case::default(), wanted))
            }
        };
        let rest = [self.tests(&rule.state_tests, wanted), self.can_act(id, wanted)];
        Guard::joined(wanted, has_times_left.into_iter().chain(has_weight).chain(rest))
    }

    pub fn ready(&mut self, id: Id<Rule>, wanted: bool) -> Guard {
        let open = self.tests(&self.net.rules[id].open_tests, wanted);
        if open.is_always(!wanted) {
            open
        } else {
            Guard::joined(wanted, [self.due(id, wanted), open])
        }
    }

    /// The guard that a ready rule can still fire at its turn.
    pub fn still(&mut self, id: Id<Rule>, wanted: bool) -> Guard {
        let can_act = self.can_act(id, wanted);
        let tests = self.net.rules[id].still.iter();
        let tests = tests.map(|test| self.truth(test, &Case::default(), wanted));
        Guard::joined(wanted, tests.chain([can_act]))
    }

    /// The guard that its takes can be met, and its body comes to no false `<require>`.
    fn can_act(&mut self, id: Id<Rule>, wanted: bool) -> Guard {
        let rule = &self.net.rules[id];
        let mut is_exact = true;
        let in_case = |case: &Case| {
            let bundles = case.takes.chunk_by(Take::competes).map(|it| self.can_meet(it, wanted));
            let passes = rule.has_require.then(|| {
                let course = self.body_guards(&rule.body, case, &mut Vec::new(), &mut is_exact);
                course.fails[usize::from(!wanted)].clone()
            });
            Guard::joined(wanted, bundles.chain([self.binds(rule, case, wanted)]).chain(passes))
        };
        let guard = Guard::joined(!wanted, self.cases[id.index()].iter().map(in_case));
        if !is_exact {
            let what = "whether a rule is ready, where a <require> depends on its own <set>s";
            self.leave_out(format!("{what}: `{}`", rule.name()));
        }
        guard
    }

    /// The guard that the rule's tests of its tokens' fields hold.
    pub fn binds(&self, rule: &Rule, case: &Case, wanted: bool) -> Guard {
        let tests = rule.binding.iter().flat_map(|binding| &binding.tests);
        Guard::joined(wanted, tests.map(|(_, test)| self.truth(test, case, wanted)))
    }

    /// Hall's condition: each set of takes has enough tokens that suit one of them.
    fn can_meet(&self, bundle: &[Take], wanted: bool) -> Guard {
        if !wanted && bundle.iter().any(|take| take.pattern.age.is_some()) {
            return Guard::always(true);
        }
        let mut needs: BTreeMap<BTreeSet<Cell>, i64> = BTreeMap::new();
        for set in 1..1_u32 << bundle.len() {
            let takes = bundle.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
            let patterns = takes.map(|(_, take)| &take.pattern);
            let need =
                needs.entry(patterns.clone().flat_map(Pattern::cells).collect()).or_default();
            *need = patterns.map(|it| i64::from(it.count)).sum::<i64>().max(*need);
        }
        Guard::joined(wanted, needs.into_iter().map(|(cells, it)| self.holds(cells, it, wanted)))
    }

    /// How `statements` may go. A test that reads a cell that may have `changed` can go either way.
    fn body_guards(
        &self,
        statements: &[Statement],
        case: &Case,
        changed: &mut Vec<Cell>,
        is_exact: &mut bool,
    ) -> BodyGuards {
        let never = || both_ways(|wanted| Guard::always(!wanted));
        let mut so_far = BodyGuards { fails: never(), stops: never() };
        for statement in statements {
            let (mut is_known, mut holds) = (true, never());
            if let Statement::When { test, .. } | Statement::Require { test, .. } = statement {
                test.each_variable(&mut |cell| is_known &= !changed.contains(cell));
                holds = both_ways(|wanted| match is_known {
                    true => self.truth(test, case, wanted),
                    false => Guard::always(true),
                });
            }
            let next = match statement {
                Statement::Set { variable, .. } => {
                    changed.push(self.net.variables[*variable].cell);
                    continue;
                }
                Statement::Effect(_) => continue,
                Statement::Stop => BodyGuards { fails: never(), stops: both_ways(Guard::always) },
                Statement::Require { .. } => {
                    holds.reverse();
                    BodyGuards { fails: holds, stops: never() }
                }
                Statement::When { then, otherwise, .. } => {
                    let mut changed_otherwise = changed.clone();
                    let no = self.body_guards(otherwise, case, &mut changed_otherwise, is_exact);
                    let before = changed.len();
                    let yes = self.body_guards(then, case, changed, is_exact);
                    changed.extend(&changed_otherwise[before..]);
                    let [fails, stops] = [[no.fails, yes.fails], [no.stops, yes.stops]]
                        .map(|arms| both_ways(|wanted| by_arm(&holds, &arms, wanted)));
                    BodyGuards { fails, stops }
                }
            };
            let can_fail = !next.fails[1].is_always(false);
            *is_exact &= is_known || (!can_fail && next.stops[1].is_always(false));
            so_far = so_far.then(&next);
        }
        so_far
    }
}

/// The guard that the arm of a `<when>` that is taken comes out as `wanted`.
fn by_arm(holds: &[Guard; 2], arms: &[[Guard; 2]; 2], wanted: bool) -> Guard {
    let outcomes = arms.iter().map(|arm| &arm[usize::from(wanted)]);
    if outcomes.clone().all(|it| it.is_always(true)) {
        return Guard::always(true);
    }
    Guard::any(holds.iter().zip(outcomes).map(|(test, it)| Guard::all([test.clone(), it.clone()])))
}

impl BodyGuards {
    fn then(&self, next: &Self) -> Self {
        let at = |guards: &[Guard; 2], wanted: bool| guards[usize::from(wanted)].clone();
        let fails = both_ways(|wanted| {
            let later = Guard::joined(wanted, [at(&self.stops, !wanted), at(&next.fails, wanted)]);
            Guard::joined(!wanted, [at(&self.fails, wanted), later])
        });
        let stops = both_ways(|it| Guard::joined(!it, [at(&self.stops, it), at(&next.stops, it)]));
        Self { fails, stops }
    }
}
