//! `<every>`: instant rules deal with the tokens one at a time, at the end of the step.
//!
//! Tokens that would match again wait in a hidden container until all are done. There is a rule for
//! each state and combination of fields, so that no luck picks the order, and a search has only one.

use std::collections::HashMap;

use super::durations::assignments;
use super::parts::{Parts, binary, derived, joined, moved, taken};
use super::{Lowerer, Stage};
use crate::plot::{
    Colour, Container, Expression, Interval, Logic, Name, Operator, Rule, Take, Tokens,
};

/// With more combinations than this, one rule serves them all.
const MAX_RULES: u128 = 512;
/// Nor is any split once the lowering has made so many rules.
const MAX_RULES_IN_ALL: usize = 20_000;

impl Lowerer<'_> {
    /// `rule` deals with one token, and `block` holds the `<every>`.
    pub(super) fn every(&mut self, owner: &Name, block: &mut Rule, mut rule: Rule) {
        let (parts, source) = (Parts(rule.span), rule.takes[0].tokens.container.clone());
        let name = self.order_name(owner, &format!("every~{source}"));
        let home = self.plot.containers.iter().find(|it| it.name.text == source.text);
        let colour = rule.takes[0].tokens.colour.clone().or(home.and_then(|it| it.colour.clone()));
        let waiting = (home.is_some()
            && may_match_again(&rule.takes[0], self.colour(colour.as_ref())))
        .then(|| derived(&name, "~waiting"));
        self.plot.add_container(&name, None);
        block.puts.push(parts.token(&name));
        rule.tests.push(parts.has(parts.token(&name)));
        if let Some((onward, waiting)) = rule.takes[0].onward.as_mut().zip(waiting.as_ref()) {
            onward.to = parts.name(&waiting.text);
        }
        self.add_for_each_look(&name, rule, colour.as_ref());
        let ends = parts.instant(derived(&name, "~ends"), Stage::Every);
        self.plot.rules.push(Rule { takes: vec![taken(parts.token(&name))], ..ends });
        if let Some(waiting) = waiting {
            let takes = vec![moved(parts.token(&waiting), &source)];
            let returns = Rule { takes, span: parts.0, ..Rule::default() };
            self.add_for_each_look(&derived(&name, "~returns"), returns, colour.as_ref());
            self.plot.containers.push(Container { name: waiting, colour, ..Container::default() });
        }
    }

    fn colour(&self, name: Option<&Name>) -> Option<&Colour> {
        self.plot.colours.iter().find(|it| name.is_some_and(|name| name.text == it.name.text))
    }

    fn add_for_each_look(&mut self, name: &Name, rule: Rule, colour: Option<&Name>) {
        let Rule { span, tests, takes, clears, puts, body, .. } = rule;
        let (parts, pattern) = (Parts(span), &takes[0].tokens);
        let colour = colour.filter(|_| self.plot.rules.len() < MAX_RULES_IN_ALL);
        let mut looks =
            self.colour(colour).and_then(|colour| looks(pattern, colour)).unwrap_or_default();
        // This one has what is left: tokens of other colours, and errors in the pattern.
        looks.push((String::new(), pattern.clone()));
        for (look, tokens) in looks {
            self.plot.rules.push(Rule {
                tests: tests.clone(),
                takes: vec![Take { tokens, onward: takes[0].onward.clone() }],
                clears: clears.clone(),
                puts: puts.clone(),
                body: body.clone(),
                ..parts.instant(derived(name, &format!("~one{look}")), Stage::Every)
            });
        }
    }
}

/// The pattern, narrowed to each state and combination of fields that it can match, with a name
/// for that. None if there are too many, or only one.
fn looks(pattern: &Tokens, colour: &Colour) -> Option<Vec<(String, Tokens)>> {
    let parts = Parts(pattern.span);
    let states = match &pattern.state {
        None if !colour.states.is_empty() => colour.states.iter().map(Some).collect(),
        state => vec![state.as_ref()],
    };
    let ranges =
        colour.fields.iter().map(|it| (it.name.text.clone(), Interval::new(it.min, it.max)));
    let (ranges, mut looks) = (Vec::from_iter(ranges), Vec::new());
    for values in assignments(&ranges, MAX_RULES / states.len() as u128)? {
        let (mut name, mut given) = (String::new(), Vec::new());
        for field in &colour.fields {
            let value = values[field.name.text.as_str()];
            name += &format!("~{}", field.show(value));
            given.push(match field.words.is_empty() {
                true => (parts.name(&field.name.text), Expression::Number(value)),
                false => (parts.name(&field.name.text), parts.word(&field.show(value))),
            });
        }
        if pattern.filter.as_ref().is_some_and(|filter| fails(filter, &given)) {
            continue;
        }
        let each = given
            .into_iter()
            .map(|(field, it)| binary(Expression::Variable(field), Operator::Equal, it));
        let filter = Some(joined(Operator::And, each.chain(pattern.filter.clone())));
        for state in &states {
            let name = state.map_or(name.clone(), |state| format!("~{state}{name}"));
            let state = state.map(|state| Name::new(&state.text, state.span));
            let colour = Some(parts.name(&colour.name.text));
            looks.push((name, Tokens { colour, state, filter: filter.clone(), ..pattern.clone() }));
        }
    }
    Some(looks).filter(|looks| looks.len() > 1)
}

fn may_match_again(Take { tokens, onward }: &Take, colour: Option<&Colour>) -> bool {
    let Some(onward) = onward.as_ref().filter(|it| it.to.text == tokens.container.text) else {
        return false;
    };
    // A number outside its field's range would be clamped.
    let stands = |(name, value): &&(Name, Expression<Name>)| {
        let field = colour.and_then(|it| it.fields.iter().find(|it| it.name.text == name.text));
        let fits = |number| field.is_some_and(|it| (it.min..=it.max).contains(&number));
        value.as_number().is_some_and(fits) || value.as_variable().and_then(Name::word).is_some()
    };
    let given = Vec::from_iter(tokens.with.0.iter().filter(stands).cloned());
    let changes_state =
        tokens.state.as_ref().zip(onward.becomes.as_ref()).is_some_and(|(a, b)| a.text != b.text);
    !changes_state && !tokens.filter.as_ref().is_some_and(|filter| fails(filter, &given))
}

/// Whether a `where` is false for all tokens whose fields have these constant values.
fn fails(filter: &Expression<Name>, given: &[(Name, Expression<Name>)]) -> bool {
    if let Logic::Joined { is_and: true, sides } = filter.logic() {
        return sides.iter().any(|side| fails(side, given));
    }
    let filled = filter.replace(&mut |name| match given.iter().find(|it| it.0.text == name.text) {
        Some((_, value)) => value.clone(),
        None => Expression::Variable(name.clone()),
    });
    // Words are only compared for equality, so any numbering of them will do.
    let mut words = HashMap::new();
    let numbered = filled.replace(&mut |name| match name.word() {
        Some(word) => {
            let next = words.len() as i64;
            Expression::Number(*words.entry(word.to_owned()).or_insert(next))
        }
        None => Expression::Variable(()),
    });
    numbered.as_constant() == Some(0)
}
