//! Random expressions: they read back as written, and interval arithmetic holds their values.

use petriplot_syntax::plot::{Expression, Facts, Interval, Name, Operator};
use petriplot_syntax::source::Span;
use petriplot_testkit::{Case, for_each_case};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Variables may have the names of functions.
const NAMES: [&str; 3] = ["min", "max", "abs"];

#[derive(Clone)]
struct Formula(Expression<usize>);

impl Formula {
    fn random(seed: u64, number: fn(&mut Xoshiro256PlusPlus) -> i64) -> Self {
        Self(expression(&mut Xoshiro256PlusPlus::seed_from_u64(seed), seed % 4 + 1, number))
    }
}

impl Case for Formula {
    fn show(&self) -> String {
        format!("{:?}", self.0)
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        smaller(&self.0).into_iter().map(Self)
    }
}

fn expression(
    rng: &mut Xoshiro256PlusPlus,
    depth: u64,
    number: fn(&mut Xoshiro256PlusPlus) -> i64,
) -> Expression<usize> {
    let operand = |rng: &mut _| expression(rng, depth - 1, number);
    match rng.random_range(0..if depth == 0 { 3 } else { 16 }) {
        0 => Expression::Number(number(rng)),
        1 | 2 => Expression::Variable(rng.random_range(0..NAMES.len())),
        3 => Expression::Negative(operand(rng).into()),
        4 => Expression::Absolute(operand(rng).into()),
        5 => Expression::Not(operand(rng).into()),
        _ => {
            let operator = Operator::ALL[rng.random_range(0..Operator::ALL.len())];
            Expression::Binary(operator, [operand(rng), operand(rng)].into())
        }
    }
}

/// An operand in place of the whole, or the whole with a smaller operand.
fn smaller(expression: &Expression<usize>) -> Vec<Expression<usize>> {
    use Expression::*;
    let around = |operand: &Expression<usize>, wrap: &dyn Fn(_) -> _| {
        Vec::from_iter([operand.clone()].into_iter().chain(smaller(operand).into_iter().map(wrap)))
    };
    match expression {
        Number(_) | Variable(_) => Vec::new(),
        Negative(operand) => around(operand, &|it| Negative(Box::new(it))),
        Absolute(operand) => around(operand, &|it| Absolute(Box::new(it))),
        Not(operand) => around(operand, &|it| Not(Box::new(it))),
        Binary(operator, sides) => {
            let left = around(&sides[0], &|it| Binary(*operator, [it, sides[1].clone()].into()));
            let right = around(&sides[1], &|it| Binary(*operator, [sides[0].clone(), it].into()));
            [left, right].concat()
        }
    }
}

/// Mostly near 0, and otherwise near where sums or products saturate.
fn any_number(rng: &mut Xoshiro256PlusPlus) -> i64 {
    let near = [0, 0, 0, 0, 0, i64::MIN, i64::MAX, 1 << 32];
    near[rng.random_range(0..near.len())].saturating_add(rng.random_range(-5..=5))
}

fn any_interval(rng: &mut Xoshiro256PlusPlus) -> Interval {
    Interval::just(any_number(rng)).join(Interval::just(any_number(rng)))
}

fn value_in(range: Interval, rng: &mut Xoshiro256PlusPlus) -> i64 {
    any_number(rng).clamp(range.low, range.high)
}

#[test]
fn an_expression_keeps_its_grouping() {
    let parse = |text: String| Expression::parse(&text, Span::default());
    let place = |name: &Name| NAMES.iter().position(|it| *it == name.text).unwrap();
    let mut read_back = 0;
    let formula = |seed| Formula::random(seed, |rng| rng.random_range(0..9));
    for_each_case(3000, formula, |formula, _| {
        match parse(formula.0.replace(&mut |&at| Expression::Variable(NAMES[at])).to_string()) {
            Ok(read) => {
                let read = Formula(read.replace(&mut |name| Expression::Variable(place(name))));
                assert_eq!(read.show(), formula.show());
                read_back += 1;
            }
            Err(problem) => assert_eq!(problem.message, "this divides by 0"),
        }
    });
    assert!(read_back > 2500, "{read_back}");
    let least = Expression::<Name>::Number(i64::MIN).to_string();
    assert_eq!(parse(least).unwrap().as_constant(), Some(i64::MIN));
}

#[test]
fn an_interval_holds_every_value_and_narrows_down_to_it() {
    let mut saturated = 0;
    for_each_case(
        3000,
        |seed| Formula::random(seed, any_number),
        |Formula(it), seed| {
            let rng = &mut Xoshiro256PlusPlus::seed_from_u64(!seed);
            for _ in 0..8 {
                let ranges = NAMES.map(|_| any_interval(rng));
                let values = ranges.map(|range| value_in(range, rng));
                let value = it.value(&|&at| values[at]);
                let narrower: [_; 3] = std::array::from_fn(|at| {
                    Interval::just(values[at]).join(Interval::just(value_in(ranges[at], rng)))
                });
                let [wide, narrow, single] = [ranges, narrower, values.map(Interval::just)]
                    .map(|of| it.interval(&|&at| of[at]));
                assert_eq!(single, Interval::just(value), "{values:?}");
                assert!(narrow.contains(value), "{values:?} in {narrower:?}");
                assert!(wide.includes(narrow), "{narrower:?} in {ranges:?}");
                saturated += usize::from(value == i64::MIN || value == i64::MAX);

                let facts = Facts::none(&ranges).given(it, value != 0).unwrap();
                assert!(facts.bounds(it).contains(value), "{values:?} in {ranges:?}");
                for (at, known) in facts.iter() {
                    assert!(
                        known.stretches().iter().any(|it| it.contains(values[at])),
                        "{values:?}"
                    );
                }
            }
        },
    );
    assert!(saturated > 500, "{saturated}");
}

#[test]
fn every_operator_is_sound_on_all_small_intervals() {
    let intervals = || (-4..=4).flat_map(|low| (low..=4).map(move |it| Interval::new(low, it)));
    for operator in Operator::ALL {
        for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
            let result = a.apply(operator, b);
            for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                assert!(result.contains(operator.apply(x, y)), "{a:?} {operator:?} {b:?}");
            }
        }
    }
}
