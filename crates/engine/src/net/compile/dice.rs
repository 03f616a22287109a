//! Lowers a drawn number, `uniform(1, 20)` in a `<set>`, to a token that the rule takes.
//!
//! Each draw has a *die*: a hidden container with one token for each face, whose field is the
//! number. The rule moves one of them onto itself, and reads that field.

use std::borrow::Cow;
use std::collections::HashMap;

use petriplot_syntax::plot::{
    Colour, Condition, Container, Expression, Field, Interval, Manuscript, Name, Onward, Operator,
    Rule, Statement, Take, Term, Test, Tokens, With,
};
use petriplot_syntax::source::{Problem, Problems};

/// The most ways in which the dice of one rule can fall. A step tries each of them.
const MAX_THROWS: u64 = 10_000;
const MAX_DICE: usize = 4;
const FACE: &str = "face";

/// Whether a rule's take with this `as` is a die's.
pub fn is_die(called: &Name) -> bool {
    called.text.starts_with("die#")
}

pub fn lower<'a>(plot: &'a Manuscript, problems: &mut Problems) -> Cow<'a, Manuscript> {
    let mut lowered = Cow::Borrowed(plot);
    if !plot.rules.iter().any(|rule| draws(&rule.body)) {
        return lowered;
    }
    let ranges = plot.variables.iter().map(|it| (&*it.name.text, Interval::new(it.min, it.max)));
    let ranges = ranges.collect();
    let Manuscript { rules, colours, containers, .. } = lowered.to_mut();
    for rule in rules.iter_mut().filter(|rule| draws(&rule.body)) {
        let mut finder = Finder { ranges: &ranges, dice: Vec::new(), set: Vec::new(), throws: 1 };
        if let Err(problem) = finder.statements(&mut rule.body) {
            problems.add(problem);
            rule.body.clear();
            continue;
        }
        for die in finder.dice {
            let (colour, container) = die.give_to(rule);
            colours.push(colour);
            containers.push(container);
        }
    }
    lowered
}

fn draws(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Set { to, .. } => {
            let mut found = false;
            to.each_variable(&mut |name| found |= matches!(name.term(), Some(Term::Draw(_))));
            found
        }
        Statement::When { then, otherwise, .. } => draws(then) || draws(otherwise),
        Statement::Say(_) | Statement::Effect(_) | Statement::Require { .. } | Statement::Stop => {
            false
        }
    })
}

struct Die {
    /// What the rule calls its token.
    called: Name,
    /// What traces call it: the variable, and a number after the first for that variable.
    title: String,
    faces: Interval,
    bounds: [Expression<Name>; 2],
}

/// Replaces the draws of one rule by the faces of dice.
struct Finder<'a> {
    ranges: &'a HashMap<&'a str, Interval>,
    dice: Vec<Die>,
    /// The variables that the body has set so far.
    set: Vec<String>,
    throws: u64,
}

impl Finder<'_> {
    fn statements(&mut self, statements: &mut [Statement]) -> Result<(), Problem> {
        for statement in statements {
            match statement {
                Statement::Set { variable, to } => {
                    let mut failure = None;
                    *to = to.replace(&mut |name| {
                        let Some(Term::Draw(bounds)) = name.term() else {
                            return Expression::Variable(name.clone());
                        };
                        self.die(variable, name, bounds).unwrap_or_else(|problem| {
                            failure.get_or_insert(problem);
                            Expression::Number(0)
                        })
                    });
                    failure.map_or(Ok(()), Err)?;
                    self.set.push(variable.text.clone());
                }
                Statement::When { then, otherwise, .. } => {
                    self.statements(then)?;
                    self.statements(otherwise)?;
                }
                Statement::Require { span, .. } if !self.dice.is_empty() => {
                    return Err(Problem::error(*span, "a <require> cannot come after a draw")
                        .hint("move it before the <set> that draws, or use <when>"));
                }
                Statement::Require { .. }
                | Statement::Say(_)
                | Statement::Effect(_)
                | Statement::Stop => {}
            }
        }
        Ok(())
    }

    fn die(
        &mut self,
        variable: &Name,
        draw: &Name,
        bounds: [Expression<Name>; 2],
    ) -> Result<Expression<Name>, Problem> {
        let [from, to] = [self.range(&bounds[0])?, self.range(&bounds[1])?];
        if from.low > to.high {
            let [from, to] = &bounds;
            return Err(Problem::error(draw.span, format!("`{draw}` has its bounds out of order"))
                .hint(format!("write uniform({to}, {from})")));
        }
        let faces = Interval::new(from.low, to.high.max(from.high));
        self.throws = self.throws.saturating_mul(faces.high.abs_diff(faces.low).saturating_add(1));
        if self.throws > MAX_THROWS || self.dice.len() == MAX_DICE {
            let message = format!(
                "an action makes at most {MAX_DICE} draws, which can fall in at most {MAX_THROWS} ways together"
            );
            return Err(Problem::limit(draw.span, message).hint(
                "draw from a narrower range and multiply, or share the draws among actions",
            ));
        }
        let is_namesake = |die: &&Die| die.title.split('#').next() == Some(&variable.text);
        let title = match self.dice.iter().filter(is_namesake).count() {
            0 => variable.text.clone(),
            before => format!("{variable}#{}", before + 1),
        };
        let called = Name::new(&format!("die#{}", self.dice.len() + 1), draw.span);
        let die = Die { called, title, faces, bounds };
        let face = die.face();
        self.dice.push(die);
        Ok(face)
    }

    /// The dice are thrown before the body runs, so a bound must be known by then.
    fn range(&self, bound: &Expression<Name>) -> Result<Interval, Problem> {
        let mut problem = None;
        bound.each_variable(&mut |name| {
            if !self.ranges.contains_key(&*name.text) {
                let error = Problem::error(name.span, format!("no variable `{name}`"))
                    .hint("the bounds of a draw are made of numbers and variables");
                problem = Some(match name.term() {
                    Some(_) => {
                        Problem { message: format!("`{name}` cannot bound a draw"), ..error }
                    }
                    None => error.suggest(&name.text, self.ranges.keys().copied()),
                });
            } else if self.set.contains(&name.text) {
                let message =
                    format!("`{name}` bounds this draw, and is set earlier in the action");
                problem = Some(Problem::error(name.span, message).hint("draw first"));
            }
        });
        problem.map_or_else(|| Ok(bound.interval(&|name| self.ranges[&*name.text])), Err)
    }
}

impl Die {
    fn face(&self) -> Expression<Name> {
        Expression::Variable(Name::new(&format!("{}.{FACE}", self.called), self.called.span))
    }

    fn give_to(self, rule: &mut Rule) -> (Colour, Container) {
        let (span, Interval { low, high }) = (self.called.span, self.faces);
        let name = Name::new(&format!("{}.{}", rule.name, self.called), span);
        let [from, to] = self.bounds.clone();
        if from.as_constant().zip(to.as_constant()).is_none() {
            let binary = |operator, sides: [_; 2]| Expression::Binary(operator, sides.into());
            let to = binary(Operator::Max, [from.clone(), to]);
            for (operator, bound) in [(Operator::AtLeast, from), (Operator::AtMost, to)] {
                let condition = Condition::If(binary(operator, [self.face(), bound]));
                rule.tests.push(Test { span, condition });
            }
        }
        let one = Tokens::of(name.clone(), 1, span);
        rule.takes.push(Take {
            tokens: Tokens { called: Some(self.called), ..one.clone() },
            onward: Some(Onward { to: name.clone(), becomes: None }),
        });
        let field = Name::new(FACE, span);
        let tokens = (low..=high).map(|face| Tokens {
            token: Some(Name::new(&format!("{}={face}", self.title), span)),
            with: With(vec![(field.clone(), Expression::Number(face))]),
            ..one.clone()
        });
        let (colour, tokens) = (Some(name.clone()), tokens.collect());
        let container = Container { name: name.clone(), colour, tokens, ..Container::default() };
        let field =
            Field { name: field, label: None, words: vec![], min: low, max: high, initial: low };
        (Colour { name, fields: vec![field], ..Colour::default() }, container)
    }
}
