//! Compiles conditions into a flat list of comparisons and jumps, as a compiler does with `&&` and
//! `||`. That spares a walk of the tree after each change of a variable.

use petriplot_syntax::plot::{Expression, Logic, Operator};

use super::guards::SMALL;
use crate::net::{Cell, Id, Net};

/// Where a jump leads once the answer is known.
const HOLDS: usize = usize::MAX;
const FAILS: usize = usize::MAX - 1;

/// Some conditions that must all hold. The last branch is taken first.
#[derive(Default)]
pub struct Branches(Vec<Branch>);

struct Branch {
    question: Question,
    /// For a no, and for a yes.
    next: [usize; 2],
}

enum Question {
    /// Whether the sum of two cells, each with its factor, is from `low` to `high`.
    Within { terms: [(Cell, i64); 2], low: i64, high: i64 },
    /// Whether it is not 0.
    Other(Expression<Cell>),
}

impl Branches {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds that `test` is to come out as `wanted`.
    pub fn require(&mut self, net: &Net, test: &Expression<Cell>, wanted: bool) {
        let rest = self.first();
        self.add(net, test, if wanted { [FAILS, rest] } else { [rest, FAILS] });
    }

    #[inline]
    fn first(&self) -> usize {
        self.0.len().checked_sub(1).unwrap_or(HOLDS)
    }

    /// Its own first branch comes last in the list.
    fn add(&mut self, net: &Net, test: &Expression<Cell>, next @ [no, yes]: [usize; 2]) {
        match test.logic() {
            Logic::Not(inner) => self.add(net, inner, [yes, no]),
            Logic::Joined { is_and, sides: [left, right] } => {
                self.add(net, right, next);
                self.add(net, left, if is_and { [no, self.first()] } else { [self.first(), yes] });
            }
            Logic::Atom => self.0.push(match comparison(net, test) {
                Some((question, true)) => Branch { question, next },
                Some((question, false)) => Branch { question, next: [yes, no] },
                None => Branch { question: Question::Other(test.clone()), next },
            }),
        }
    }

    #[inline]
    pub fn hold(&self, cells: &[i64]) -> bool {
        let mut at = self.first();
        while let Some(Branch { question, next }) = self.0.get(at) {
            let answer = match question {
                &Question::Within { terms: [(a, times_a), (b, times_b)], low, high } => {
                    let sum = cells[a] * times_a + cells[b] * times_b;
                    (low <= sum) & (sum <= high)
                }
                Question::Other(test) => test.value(&|&cell| cells[cell]) != 0,
            };
            // A jump that is predicted does not wait for the answer.
            at = if answer { next[1] } else { next[0] };
        }
        at == HOLDS
    }
}

/// The question that a test such as `key`, `here == there` or `wit + charm ge 30` asks, and the answer
/// with which it holds.
fn comparison(net: &Net, test: &Expression<Cell>) -> Option<(Question, bool)> {
    let (mut sum, mut asked) = (Sum::default(), Operator::Unequal);
    if let Expression::Binary(operator, sides) = test
        && operator.is_comparison()
    {
        asked = *operator;
        sum.add(net, &sides[0], 1)?;
        sum.add(net, &sides[1], -1)?;
    } else {
        sum.add(net, test, 1)?;
    }
    let terms = match sum.terms[..] {
        [only] => [only, (only.0, 0)],
        [first, second] => [first, second],
        _ => return None,
    };
    let [below, at, above] = [-1, 0, 1].map(|it| asked.apply(it, 0) != 0);
    let low = if below == at { i64::MIN } else { -sum.constant };
    let high = if above == at { i64::MAX } else { -sum.constant };
    Some((Question::Within { terms, low, high }, at))
}

/// Its parts are so small that nothing saturates.
#[derive(Default)]
struct Sum {
    terms: Vec<(Cell, i64)>,
    constant: i64,
    /// The most that all its parts can come to.
    size: u64,
}

impl Sum {
    /// None unless `part` is made of variables, numbers, `+` and `-`.
    fn add(&mut self, net: &Net, part: &Expression<Cell>, sign: i64) -> Option<()> {
        if let Some(number) = part.as_constant() {
            self.grow(number.unsigned_abs())?;
            self.constant += sign * number;
        } else if let Some(&cell) = part.as_variable() {
            let variable = net.variables.binary_search_by_key(&cell, |it| it.cell).ok()?;
            let variable = &net.variables[Id::new(variable)];
            self.grow(variable.min.unsigned_abs().max(variable.max.unsigned_abs()))?;
            self.terms.push((cell, sign));
        } else if let Expression::Binary(operator, sides) = part
            && [Operator::Plus, Operator::Minus].contains(operator)
        {
            self.add(net, &sides[0], sign)?;
            self.add(net, &sides[1], operator.apply(0, sign))?;
        } else {
            return None;
        }
        Some(())
    }

    fn grow(&mut self, by: u64) -> Option<()> {
        self.size = self.size.checked_add(by).filter(|&it| it < SMALL)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::Branches;
    use crate::Plot;

    #[test]
    fn branches_answer_as_the_expression_does() {
        let atoms = [
            "a",
            "a == b",
            "a != 1",
            "1 - a lt b",
            "a + b ge 2",
            "a - (b - 1) gt 0",
            "2 le a",
            "a + a le b",
            "a * b",
            "huge + a gt 0",
            "a + 9223372036854775807 - 9223372036854775807",
        ];
        let rule = |(x, y): (&str, &str)| {
            format!(
                "<if test='{x}'/><if test='({x}) and not ({y})'/>\
                 <if test='not (({x}) or b) or ({y}) and ({x})'/>"
            )
        };
        let pairs = atoms.iter().flat_map(|&x| atoms.map(|y| (x, y)));
        let xml = format!(
            "<plot><variable name='a' min='-2' max='2'/><variable name='b' min='-2' max='2'/>
            <variable name='huge' max='9223372036854775807'/>
            <action name='all'>{}</action></plot>",
            pairs.map(rule).collect::<String>()
        );
        let net = &*Plot::parse("tests.xml", &xml).unwrap().net;
        let mut tests = Vec::new();
        net.each_test(|test| tests.extend(test.expression()));
        assert!(tests.len() > 300, "{}", tests.len());
        for (at, pair) in tests.windows(2).enumerate() {
            let (mut branches, wanted) = (Branches::default(), at % 2 == 0);
            branches.require(net, pair[0], wanted);
            branches.require(net, pair[1], true);
            for case in 0..25 {
                let mut cells = vec![i64::MAX; net.cells];
                for (name, value) in [("a", case / 5 - 2), ("b", case % 5 - 2)] {
                    cells[net.variables[net.variables.find(name).unwrap()].cell] = value;
                }
                let holds = |it: usize| pair[it].value(&|&cell| cells[cell]) != 0;
                assert_eq!(
                    branches.hold(&cells),
                    holds(0) == wanted && holds(1),
                    "{pair:?} {case}"
                );
            }
        }
    }
}
