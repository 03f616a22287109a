//! Plot points, and the director with its moves. Both are read as rules.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::{Reader, label, mention, values};
use crate::plot::{
    Condition, Does, FEATURES, Move, Name, Point, Role, Rule, Statement, Test, Will,
};
use crate::source::Problem;
use crate::source::xml::{Attribute, Element};

const MAX_NESTING: usize = 64;

impl Reader<'_> {
    /// A `<point>` by itself is a will, and an action that fires on it once.
    pub(super) fn lone_point(&mut self, element: &Element) -> Option<()> {
        let (name, span, label) = (self.declared(element)?, element.tag, label(element));
        self.plot.wills.push(Will { name: name.clone(), label: label.clone() });
        let tests =
            vec![Test { span, condition: Condition::Will(Name::new(&name.text, name.span)) }];
        let said = Some(self.line(element)).filter(|line| !line.text.0.is_empty());
        let body = said.map(Statement::Say).into_iter().collect();
        let mut rule = Rule { name, span, label, times: Some(1), tests, body, ..Rule::default() };
        self.annotate(&mut rule, element);
        self.plot.rules.push(rule);
        Some(())
    }

    /// Makes `rule` a plot point, if its `element` holds a `<point>`.
    pub(super) fn inner_point(&mut self, rule: &mut Rule, element: &Element) {
        for second in element.children("point").skip(1) {
            let problem = Problem::error(second.tag, "an action is one plot point");
            self.error(problem.hint("remove this <point>"));
        }
        if let Some(point) = element.child("point") {
            self.annotate(rule, point);
        }
    }

    fn annotate(&mut self, rule: &mut Rule, element: &Element) {
        rule.tests.extend(self.get(element, "after", order));
        let point = Point {
            location: self.word(element, "location"),
            subplot: self.word(element, "subplot"),
            thoughts: self.words(element, "thoughts"),
            motivated_by: listed(element, "motivated-by"),
            importance: self.get(element, "importance", number(0.001, 1000.0)),
        };
        rule.role = Some(Role::Point(point).into());
    }

    fn word(&mut self, element: &Element, attribute: &str) -> Option<Name> {
        mention(element, attribute).inspect(|it| _ = self.problems.keep(values::check_name(it)))
    }

    fn words(&mut self, element: &Element, attribute: &str) -> Vec<Name> {
        let words = listed(element, attribute);
        words.iter().for_each(|it| _ = self.problems.keep(values::check_name(it)));
        words
    }

    pub(super) fn director(&mut self, element: &Element) {
        let weights = FEATURES.map(|name| self.get(element, name, number(0.0, 1e6)).unwrap_or(1.0));
        if self.plot.taste.replace(weights).is_some() {
            let problem = Problem::error(element.tag, "a plot has one <director>");
            self.error(problem.hint("move what is in this one into the first"));
        } else if weights.iter().all(|&weight| weight == 0.0) {
            let problem = Problem::error(element.tag, "every feature has the weight 0");
            self.error(problem.hint("then no story is better than another; weigh at least one"));
        }
        for child in &element.children {
            self.director_move(child);
        }
    }

    fn director_move(&mut self, element: &Element) -> Option<()> {
        let does = match element.name.as_str() {
            "deny" => Does::Deny,
            "re-enable" => Does::ReEnable,
            "cause" => Does::Cause,
            "end" => Does::End,
            _ => Does::Hint {
                multiplier: self.get(element, "multiplier", number(1e-6, 1e6)).unwrap_or(1.0),
                duration: self.get(element, "duration", values::count).unwrap_or(1),
            },
        };
        let it = Move {
            does,
            target: mention(element, does.words().1)?,
            must_follow: listed(element, "must-follow"),
            must_follow_location: listed(element, "must-follow-location"),
            cost: self.get(element, "cost", number(0.0, 1.0)),
        };
        let (name, role) = (self.declared(element)?, Some(Role::Move(it).into()));
        let rule = Rule { name, role, ..self.consequences(element) };
        self.plot.rules.push(rule);
        Some(())
    }
}

fn listed(element: &Element, attribute: &str) -> Vec<Name> {
    element.attribute(attribute).map(values::names).unwrap_or_default()
}

fn number(least: f64, most: f64) -> impl Fn(&Attribute) -> Result<f64, Problem> {
    move |attribute| {
        let number = attribute.value.parse().ok().filter(|it| (least..=most).contains(it));
        number.ok_or_else(|| values::not_a(attribute, &format!("a number from {least} to {most}")))
    }
}

/// Parses an `after`, such as `a and (b or c)`, into the test that those actions have fired.
fn order(attribute: &Attribute) -> Result<Test, Problem> {
    let (text, mut at, mut words) = (&attribute.value, 0, Vec::new());
    while let Some(first) = text[at..].chars().next() {
        let length = text[at..].find(|c| !Name::allows(c)).unwrap_or(text.len() - at);
        let range = at..at + length.max(first.len_utf8());
        at = range.end;
        if !first.is_whitespace() {
            words.push(Name::new(&text[range.clone()], attribute.part(range)));
        }
    }
    let end = Name::new("", attribute.part(at..at));
    let mut parser = OrderParser { words: words.into_iter().peekable(), end };
    let test = parser.joined("or", 0)?;
    parser.expect("").map(|()| test)
}

struct OrderParser {
    words: Peekable<IntoIter<Name>>,
    end: Name,
}

impl OrderParser {
    fn joined(&mut self, joint: &str, nesting: usize) -> Result<Test, Problem> {
        let part = |parser: &mut Self| match joint {
            "or" => parser.joined("and", nesting),
            _ => parser.operand(nesting),
        };
        let mut parts = vec![part(self)?];
        while self.words.next_if(|word| word.text == joint).is_some() {
            parts.push(part(self)?);
        }
        let span = parts[0].span;
        Ok(match (parts.len(), joint) {
            (1, _) => parts.remove(0),
            (_, "or") => Test { span, condition: Condition::Any(parts) },
            _ => Test { span, condition: Condition::All(parts) },
        })
    }

    fn operand(&mut self, nesting: usize) -> Result<Test, Problem> {
        let word = self.next();
        match word.text.as_str() {
            "(" if nesting == MAX_NESTING => {
                Err(Problem::limit(word.span, format!("this nests more than {MAX_NESTING} deep")))
            }
            "(" => {
                let inside = self.joined("or", nesting + 1)?;
                self.expect(")").map(|()| inside)
            }
            text if text.starts_with(Name::allows) && text != "and" && text != "or" => {
                Ok(Test { span: word.span, condition: Condition::Fired { rule: word, times: 1 } })
            }
            _ => Err(unexpected(&word, "a plot point")),
        }
    }

    fn expect(&mut self, closing: &str) -> Result<(), Problem> {
        let word = self.next();
        match closing {
            _ if word.text == closing => Ok(()),
            "" => Err(unexpected(&word, "`and` or `or`")),
            _ => Err(unexpected(&word, "`and`, `or` or `)`")),
        }
    }

    fn next(&mut self) -> Name {
        self.words.next().unwrap_or_else(|| self.end.clone())
    }
}

fn unexpected(word: &Name, expected: &str) -> Problem {
    let found = if word.text.is_empty() { "the end".into() } else { format!("`{word}`") };
    Problem::error(word.span, format!("expected {expected}, found {found}"))
        .hint(r#"such as after="find-safe and (read-note or ask-butler)""#)
}
