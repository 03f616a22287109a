//! Rules, and the tests and patterns in them.

use super::{Reader, label, mention, values, with_past, world};
use crate::plot::{
    Condition, Expression, Name, Onward, Rule, Situation, Statement, Take, Test, Tokens, With,
};
use crate::source::Problem;
use crate::source::xml::Element;

impl Reader<'_> {
    pub(super) fn rule(&mut self, element: &Element, name: Name) {
        let is_timed = element.value("instant") == Some("timed");
        let mut rule = Rule {
            name: name.clone(),
            trigger_of: self.home.clone(),
            times: self.get(element, "times", values::count),
            weight: self.get(element, "weight", values::weight).unwrap_or_default(),
            priority: self.get(element, "priority", values::priority).unwrap_or_default(),
            is_instant: is_timed
                || self.get(element, "instant", values::boolean).unwrap_or_default(),
            is_timed,
            is_hidden: self.get(element, "hidden", values::boolean).unwrap_or_default(),
            acting: self.acting(element),
            tests: self.tests(element),
            ..self.consequences(element)
        };
        self.inner_point(&mut rule, element);
        self.refuse_repeats("name", rule.takes.iter().filter_map(|it| it.tokens.called.as_ref()));
        if element.name == "consume"
            && ["take", "move", "clear"].iter().all(|it| element.child(it).is_none())
        {
            let problem = Problem::error(element.tag, "this <consume> takes nothing");
            self.error(problem.hint("add a <take> or a <move>, or make it a <generate>"));
        }
        self.plot.rules.push(rule);
        self.outcomes(element, &name);
    }

    /// A rule with the consequences in `element`, and as yet no name and no test.
    pub(super) fn consequences(&mut self, element: &Element) -> Rule {
        let (span, label, body) = (element.tag, label(element), self.body(element));
        let mut rule = Rule { span, label, body, ..Rule::default() };
        for child in &element.children {
            match child.name.as_str() {
                "take" | "move" => rule.takes.extend(self.take(child)),
                "put" => rule.puts.extend(self.tokens(child, "into")),
                "clear" => rule.clears.extend(self.tokens(child, "in")),
                _ => rule.orders.extend(self.order(child)),
            }
        }
        rule
    }

    fn take(&mut self, element: &Element) -> Option<Take> {
        let tokens = self.tokens(element, "from")?;
        let onward = (element.name == "move").then(|| Onward {
            to: mention(element, "to").unwrap_or_else(|| tokens.container.clone()),
            becomes: mention(element, "becomes"),
        });
        Some(Take { tokens, onward })
    }

    /// Those children of `element` that are statements.
    fn body(&mut self, element: &Element) -> Vec<Statement> {
        element.children.iter().filter_map(|child| self.statement(child)).collect()
    }

    fn statement(&mut self, element: &Element) -> Option<Statement> {
        let mut expression =
            |name| self.get(element, name, values::expression).unwrap_or(Expression::Number(0));
        let span = element.tag;
        Some(match element.name.as_str() {
            "set" => {
                Statement::Set { to: expression("to"), variable: mention(element, "variable")? }
            }
            "effect" => Statement::Effect(world::call(element)?),
            "say" => Statement::Say(self.line(element)),
            "require" => Statement::Require { span, test: expression("test") },
            "stop" => Statement::Stop,
            "when" => Statement::When {
                test: expression("test"),
                then: self.body(element),
                otherwise: self.otherwise(element),
            },
            _ => return None,
        })
    }

    fn otherwise(&mut self, when: &Element) -> Vec<Statement> {
        if let Some(late) = when.children.iter().skip_while(|child| child.name != "else").nth(1) {
            let problem = Problem::error(late.tag, "nothing in a <when> comes after its <else>");
            self.error(problem.hint("move this into the <else>, or before it"));
        }
        when.child("else").map(|otherwise| self.body(otherwise)).unwrap_or_default()
    }

    /// Tokens to make or to find, in the container that the attribute `place` names.
    pub(super) fn tokens(&mut self, element: &Element, place: &str) -> Option<Tokens> {
        let [age] = self.waits(element, ["age"]);
        let count = self.get(element, "count", values::count).unwrap_or(1);
        let token = with_past(element, "token");
        if let Some(token) = &token {
            self.problems.keep(values::check_name(token));
        }
        let Some(container) = mention(element, place).or_else(|| self.home.clone()) else {
            let problem =
                Problem::error(element.tag, format!("<{}> needs `{place}`", element.name));
            self.error(problem.hint(format!(r#"name the container: {place}="…""#)));
            return None;
        };
        let (colour, state) = (mention(element, "colour"), mention(element, "state"));
        let called = mention(element, "as");
        if let Some(called) = &called {
            self.check_operand(called);
            if count > 1 {
                let problem = Problem::error(called.span, "`as` names one token");
                self.error(problem.hint("take each by itself, under a name of its own"));
            }
        }
        let filter = self.get(element, "where", values::expression);
        let with =
            self.get(element, "with", |it| With::parse(&it.value, it.span)).unwrap_or_default();
        let span = element.tag;
        Some(Tokens { span, container, token, colour, state, age, filter, called, with, count })
    }

    /// Those children of `element` that are tests.
    pub(super) fn tests(&mut self, element: &Element) -> Vec<Test> {
        let test = |child| self.test(child).map(|condition| Test { span: child.tag, condition });
        element.children.iter().filter_map(test).collect()
    }

    fn test(&mut self, element: &Element) -> Option<Condition> {
        Some(match element.name.as_str() {
            "has" => Condition::Has(self.tokens(element, "in")?.into()),
            "lacks" => Condition::Lacks(self.tokens(element, "in")?.into()),
            "time" if self.recurs(element) => {
                Condition::Situation(Situation::Window(self.window(element)).into())
            }
            "at" | "with" | "walking" | "busy" => {
                Condition::Situation(self.situation(element).into())
            }
            "time" => self.time(element)?,
            "event" | "fact" => self.query(element)?,
            "will" => Condition::Will(mention(element, "name")?),
            "fired" => Condition::Fired {
                times: self.get(element, "times", values::count).unwrap_or(1),
                rule: mention(element, "action")?,
            },
            "chance" => Condition::Chance(self.get(element, "p", values::probability)?),
            "if" => Condition::If(self.get(element, "test", values::expression)?),
            // In a plot, each has been replaced by now.
            "holds" => {
                let problem = Problem::error(element.tag, "only a plot has named tests");
                self.error(problem.hint("write the tests out here"));
                return None;
            }
            "all" => Condition::All(self.group(element)),
            "any" => Condition::Any(self.group(element)),
            "not" => {
                if let Some(second) = element.children.get(1) {
                    let problem = Problem::error(second.tag, "<not> holds one test");
                    self.error(
                        problem.hint("wrap several in <any> (none holds) or <all> (not all hold)"),
                    );
                }
                Condition::Not(self.group(element).pop()?.into())
            }
            _ => return None,
        })
    }

    pub(super) fn group(&mut self, element: &Element) -> Vec<Test> {
        if element.children.is_empty() {
            let problem = Problem::error(element.tag, format!("this <{}> is empty", element.name));
            self.error(problem.hint("put a test in it, or remove it"));
        }
        self.tests(element)
    }

    fn time(&mut self, element: &Element) -> Option<Condition> {
        if element.attribute("reached").or(element.attribute("before")).is_none() {
            let problem = Problem::error(element.tag, "this <time> is empty");
            self.error(problem.hint("give it `reached`, `before` or both"));
        }
        let test = |condition| Test { span: element.tag, condition };
        match self.waits(element, ["reached", "before"]) {
            [Some(from), Some(to)] => Some(Condition::All(vec![
                test(Condition::Reached(from)),
                test(Condition::Before(to)),
            ])),
            [from, to] => from.map(Condition::Reached).or(to.map(Condition::Before)),
        }
    }
}
