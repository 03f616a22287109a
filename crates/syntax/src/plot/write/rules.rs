//! Writes rules, and the tests and patterns in them.

use super::drama::point;
use super::spaced;
use super::world::call;
use crate::plot::{
    Condition, Line, Name, Onward, Rule, Setting, Statement, Take, Test, Tokens, Wait, Weight,
};
use crate::source::Tag;

/// The container being written, which `in`, `from` and `into` default to.
#[derive(Clone, Copy)]
pub struct Home<'a>(pub Option<&'a Name>);

impl Home<'_> {
    /// `rules` is the action and then its outcomes.
    pub fn action(self, rules: &[Rule]) -> Tag {
        let element = match &rules[0] {
            it if it.is_choice() => "choice",
            it if it.is_migration() => "migration",
            _ => "action",
        };
        self.with_outcomes(element, rules)
    }

    pub fn trigger(self, rules: &[Rule]) -> Tag {
        let takes = !rules[0].takes.is_empty() || !rules[0].clears.is_empty();
        self.with_outcomes(if takes { "consume" } else { "generate" }, rules)
    }

    fn with_outcomes(self, element: &'static str, rules: &[Rule]) -> Tag {
        self.rule(element, &rules[0]).holding(rules[1..].iter().map(|it| self.rule("outcome", it)))
    }

    fn rule(self, element: &'static str, rule: &Rule) -> Tag {
        let Rule {
            name,
            span: _,
            label,
            trigger_of: _,
            outcome_of,
            priority,
            times,
            weight,
            is_instant,
            is_timed,
            is_hidden,
            role: _,
            acting,
            orders: _,
            tests: _,
            takes: _,
            clears: _,
            puts: _,
            body: _,
        } = rule;
        let weight =
            Some(weight).filter(|it| outcome_of.is_some() || !matches!(it, Weight::Fixed(1.0)));
        let tag = Tag::new(element)
            // A name with a `#` is a default, which is not written.
            .maybe("name", Some(rule.short_name()).filter(|name| !name.contains('#')))
            .maybe("was", name.was.as_ref())
            .maybe("times", *times)
            .maybe(if outcome_of.is_some() { "p" } else { "weight" }, weight)
            .unless("priority", *priority, 0)
            .maybe("instant", is_instant.then_some(if *is_timed { "timed" } else { "true" }))
            .unless("hidden", *is_hidden, false)
            .maybe("label", label.as_ref())
            .holding(rule.as_point().map(point));
        acting.iter().fold(self.parts(tag, rule), |tag, acting| self.acting(tag, acting))
    }

    /// Puts the tests and the consequences of a rule into `tag`.
    pub(super) fn parts(self, tag: Tag, rule: &Rule) -> Tag {
        let Rule { tests, takes, clears, puts, orders, body, .. } = rule;
        tag.holding(self.tests(tests))
            .holding(takes.iter().map(|take| self.take(take)))
            .holding(clears.iter().map(|tokens| self.tokens("clear", "in", tokens)))
            .holding(puts.iter().map(|tokens| self.tokens("put", "into", tokens)))
            .holding(orders.iter().map(|order| self.order(order)))
            .holding(body.iter().map(statement))
    }

    fn take(self, take: &Take) -> Tag {
        let element = if take.onward.is_some() { "move" } else { "take" };
        self.moved(self.tokens(element, "from", &take.tokens), take)
    }

    /// Adds where the tokens go, if they go on.
    pub(super) fn moved(self, tag: Tag, Take { tokens, onward }: &Take) -> Tag {
        let Some(Onward { to, becomes }) = onward else { return tag };
        tag.unless("to", &to.text, &tokens.container.text).maybe("becomes", becomes.as_ref())
    }

    /// `place` is the attribute that names the container.
    pub fn tokens(self, element: &'static str, place: &'static str, tokens: &Tokens) -> Tag {
        let Tokens { span: _, container, token, colour, state, age, filter, called, with, count } =
            tokens;
        let is_away = self.0.is_none_or(|home| home.text != container.text);
        let tag = Tag::new(element)
            .maybe(place, is_away.then_some(container))
            .maybe("token", token.as_ref())
            .maybe("was", token.as_ref().and_then(|token| token.was.as_ref()))
            .maybe("colour", colour.as_ref())
            .maybe("state", state.as_ref())
            .maybe("where", filter.as_ref());
        let tag = age.iter().fold(tag, |tag, age| wait(tag, "age", age));
        tag.unless("count", *count, 1)
            .maybe("as", called.as_ref())
            .maybe("with", Some(with).filter(|with| !with.is_empty()))
    }

    pub fn tests(self, tests: &[Test]) -> impl Iterator<Item = Tag> {
        tests.iter().map(move |test| self.test(test))
    }

    fn test(self, Test { span: _, condition }: &Test) -> Tag {
        match condition {
            Condition::Has(tokens) => self.tokens("has", "in", tokens),
            Condition::Lacks(tokens) => self.tokens("lacks", "in", tokens),
            Condition::Reached(time) => wait(Tag::new("time"), "reached", time),
            Condition::Before(time) => wait(Tag::new("time"), "before", time),
            Condition::World(query) => call(&query.call).holding(
                query.stand_in.iter().map(|tests| Tag::new("stand-in").holding(self.tests(tests))),
            ),
            Condition::Situation(situation) => super::setting::situation(situation),
            Condition::Will(name) => Tag::new("will").with("name", name),
            Condition::Fired { rule, times } => {
                Tag::new("fired").with("action", rule).unless("times", *times, 1)
            }
            Condition::Chance(p) => Tag::new("chance").with("p", p),
            Condition::If(test) => Tag::new("if").with("test", test),
            Condition::All(tests) => match &tests[..] {
                [] => Tag::new("if").with("test", 1),
                [
                    Test { condition: Condition::Reached(from), .. },
                    Test { condition: Condition::Before(to), .. },
                ] if from.redraw == to.redraw && from.name.is_none() && to.name.is_none() => {
                    wait(Tag::new("time").with("reached", from.timing), "before", to)
                }
                _ => Tag::new("all").holding(self.tests(tests)),
            },
            Condition::Any(tests) if tests.is_empty() => Tag::new("if").with("test", 0),
            Condition::Any(tests) => Tag::new("any").holding(self.tests(tests)),
            Condition::Not(test) => Tag::new("not").holding([self.test(test)]),
        }
    }
}

pub fn wait(tag: Tag, attribute: &'static str, wait: &Wait) -> Tag {
    match wait {
        Wait { name: Some(name), .. } => tag.with(attribute, name),
        Wait { span: _, name: None, timing, redraw } => {
            tag.with(attribute, timing).unless("redraw", *redraw, false)
        }
    }
}

pub fn statement(statement: &Statement) -> Tag {
    let block =
        |tag: Tag, statements: &[Statement]| tag.holding(statements.iter().map(self::statement));
    match statement {
        Statement::Set { variable, to } => {
            Tag::new("set").with("variable", variable).with("to", to)
        }
        Statement::Effect(effect) => call(effect),
        Statement::Say(line) => say(line),
        Statement::When { test, then, otherwise } => {
            block(Tag::new("when").with("test", test), then)
                .holding((!otherwise.is_empty()).then(|| block(Tag::new("else"), otherwise)))
        }
        Statement::Require { span: _, test } => Tag::new("require").with("test", test),
        Statement::Stop => Tag::new("stop"),
    }
}

pub fn say(Line { id: _, span: _, speaker, tags, at, text }: &Line) -> Tag {
    Tag::new("say")
        .maybe("speaker", speaker.as_ref())
        .unless("tags", spaced(tags), String::new())
        .maybe("at", at.as_ref())
        .text(text.written(Setting::Line))
}
