//! Makes the ordinary tests, tokens and rules that constructs are lowered to.

use super::Stage;
use crate::plot::{
    Condition, Container, Expression, Length, Manuscript, Name, Onward, Operator, Rule, Statement,
    Step, Take, Test, Timing, Tokens, Wait,
};
use crate::source::Span;

/// Makes parts that stand for what is written at this span.
#[derive(Clone, Copy)]
pub struct Parts(pub Span);

impl Parts {
    pub fn name(self, text: &str) -> Name {
        Name::new(text, self.0)
    }

    pub fn test(self, condition: Condition) -> Test {
        Test { span: self.0, condition }
    }

    pub fn all(self, tests: impl IntoIterator<Item = Test>) -> Test {
        self.test(Condition::All(Vec::from_iter(tests)))
    }

    pub fn any(self, tests: impl IntoIterator<Item = Test>) -> Test {
        self.test(Condition::Any(Vec::from_iter(tests)))
    }

    pub fn not(self, test: Test) -> Test {
        self.test(Condition::Not(test.into()))
    }

    pub fn when(self, test: Expression<Name>) -> Test {
        self.test(Condition::If(test))
    }

    pub fn has(self, tokens: Tokens) -> Test {
        self.test(Condition::Has(tokens.into()))
    }

    pub fn lacks(self, tokens: Tokens) -> Test {
        self.test(Condition::Lacks(tokens.into()))
    }

    /// From the one step, and before the other if there is one.
    pub fn between(self, from: Step, to: Option<Step>) -> Test {
        let opens = (from > 0).then(|| Condition::Reached(self.wait(from)));
        let closes = to.map(|to| Condition::Before(self.wait(to)));
        match to.is_some_and(|to| to <= from.max(0)) {
            true => self.any([]),
            false => self.all(opens.into_iter().chain(closes).map(|it| self.test(it))),
        }
    }

    pub fn wait(self, steps: Step) -> Wait {
        let timing = Timing::Exactly(Length::Steps(steps.saturating_mul(1000)));
        Wait { span: self.0, name: None, timing, redraw: false }
    }

    /// Any one token in the container.
    pub fn token(self, container: &Name) -> Tokens {
        Tokens::of(self.name(&container.text), 1, self.0)
    }

    pub fn named(self, container: &Name, token: &Name) -> Tokens {
        Tokens { token: Some(token.clone()), ..self.token(container) }
    }

    pub fn aged(self, tokens: Tokens, steps: Step) -> Tokens {
        Tokens { age: Some(self.wait(steps)), ..tokens }
    }

    /// A hidden rule that fires between two steps.
    pub fn instant(self, name: Name, stage: Stage) -> Rule {
        Rule {
            name: Name { span: self.0, ..name },
            span: self.0,
            priority: stage.priority(),
            is_instant: true,
            is_timed: true,
            is_hidden: true,
            ..Rule::default()
        }
    }

    pub fn variable(self, name: &str) -> Expression<Name> {
        Expression::Variable(self.name(name))
    }

    pub fn word(self, word: &str) -> Expression<Name> {
        self.variable(&format!("'{word}'"))
    }

    /// `name`, compared with a number or added to one.
    pub fn apply(self, name: &str, operator: Operator, number: i64) -> Expression<Name> {
        binary(self.variable(name), operator, Expression::Number(number))
    }

    pub fn set(self, variable: &str, to: Expression<Name>) -> Statement {
        Statement::Set { variable: self.name(variable), to }
    }
}

pub fn binary(
    left: Expression<Name>,
    operator: Operator,
    right: Expression<Name>,
) -> Expression<Name> {
    Expression::Binary(operator, [left, right].into())
}

/// The parts joined by `and`, `or` or `+`.
pub fn joined(
    operator: Operator,
    parts: impl IntoIterator<Item = Expression<Name>>,
) -> Expression<Name> {
    let joined = parts.into_iter().reduce(|left, right| binary(left, operator, right));
    joined.unwrap_or(Expression::Number((operator == Operator::And).into()))
}

pub fn taken(tokens: Tokens) -> Take {
    Take { tokens, onward: None }
}

pub fn moved(tokens: Tokens, to: &Name) -> Take {
    Take { onward: Some(Onward { to: Name::new(&to.text, tokens.span), becomes: None }), tokens }
}

/// Takes the tokens, and puts them back aged anew.
pub fn renewed(tokens: Tokens) -> Take {
    let home = tokens.container.clone();
    moved(tokens, &home)
}

/// The name of a part of `owner`. It is renamed with its owner.
pub fn derived(owner: &Name, suffix: &str) -> Name {
    let space = owner.text.rfind('.').map_or("", |dot| &owner.text[..=dot]);
    // A leading dot means that an old name is given in full.
    let past = |old: &str| match old.starts_with('.') {
        true => format!("{old}{suffix}"),
        false => format!(".{space}{old}{suffix}"),
    };
    let was = owner.was.as_ref().map(|was| Vec::from_iter(was.split_whitespace().map(past)));
    Name {
        text: format!("{owner}{suffix}"),
        span: owner.span,
        was: was.map(|olds| olds.join(" ").into()),
    }
}

impl Manuscript {
    pub(super) fn add_container(&mut self, name: &Name, token: Option<Tokens>) {
        let tokens = Vec::from_iter(token);
        self.containers.push(Container { name: name.clone(), tokens, ..Container::default() });
    }
}
