//! Reads a `<plot>` element. A part with an error is reported and left out, and reading goes on.

mod acting;
mod calendar;
mod drama;
mod fields;
mod lines;
mod outcomes;
mod players;
mod rules;
mod setting;
pub mod values;
mod waits;
pub mod world;

use std::collections::HashMap;

use super::grammar::PLOT;
use super::visit::Kind;
use super::{
    Clock, Colour, Conflict, Container, Expression, Fire, Firing, Goal, Length, Manuscript, Name,
    Resolve, Variable, Wait, Will,
};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Problems};

/// The newest version of the format.
pub const VERSION: i64 = 2;

/// Removes from `root` what the format does not allow. Fails only if the format version is too new.
pub fn check_grammar(root: &mut Element, problems: &mut Problems) -> Result<(), Problem> {
    check_version(root, problems)?;
    PLOT.enforce(root, problems);
    Ok(())
}

/// Reads what has been through [`check_grammar`].
pub fn read(root: &Element, problems: &mut Problems) -> Manuscript {
    let mut reader = Reader::new(problems);
    reader.plot(root);
    reader.plot
}

pub fn check_version(root: &Element, problems: &mut Problems) -> Result<(), Problem> {
    let Some(attribute) = root.attribute("version") else {
        let problem =
            Problem::warning(root.name_span, format!("the {} names no format version", root.name));
        problems.add(problem.hint(r#"add version="1"; that is how it is read"#));
        return Ok(());
    };
    match values::whole(attribute) {
        Ok(1..=VERSION) => {}
        Ok(newer @ 1..) => {
            let message =
                format!("this {} is in format {newer}; the newest known is {VERSION}", root.name);
            return Err(Problem::error(attribute.span, message)
                .hint("update petriplot. `version` is the format's, not the story's"));
        }
        _ => problems.add(
            Problem::error(attribute.span, format!("no format version `{}`", attribute.value))
                .hint(format!(r#"write version="{VERSION}""#)),
        ),
    }
    Ok(())
}

struct Reader<'a> {
    problems: &'a mut Problems,
    plot: Manuscript,
    /// The waits that have a name.
    named: HashMap<String, Wait>,
    /// The container being read, which `in`, `from` and `into` default to.
    home: Option<Name>,
}

impl<'a> Reader<'a> {
    fn new(problems: &'a mut Problems) -> Self {
        Self { problems, plot: Manuscript::default(), named: HashMap::new(), home: None }
    }

    fn error(&mut self, problem: Problem) {
        self.problems.add(problem);
    }

    /// An attribute's value, if it is there and can be read.
    fn get<T>(
        &mut self,
        element: &Element,
        name: &str,
        parse: impl FnOnce(&Attribute) -> Result<T, Problem>,
    ) -> Option<T> {
        self.problems.keep(parse(element.attribute(name)?))
    }

    /// The name that `element` declares. An ill-formed one is kept, so that its uses give no more
    /// errors.
    fn declared(&mut self, element: &Element) -> Option<Name> {
        let name = with_past(element, "name")?;
        self.problems.keep(values::check_name(&name));
        Some(name)
    }

    fn plot(&mut self, root: &Element) {
        self.plot.name = root.value("name").unwrap_or_default().into();
        self.plot.span = root.tag;
        let firing = values::one_of(&[("all", Firing::All), ("one", Firing::One)]);
        self.plot.firing = self.get(root, "firing", firing).unwrap_or_default();
        self.plot.turns = self.get(root, "turns", values::boolean).unwrap_or_default();
        self.plot.bare_net = self.get(root, "bare", values::boolean).unwrap_or_default();
        self.stage(root);
        for second in root.children("clock").skip(1) {
            self.error(
                Problem::error(second.tag, "a plot has one <clock>").hint("remove this one"),
            );
        }
        // How a time is read depends on the clock, wherever that stands.
        root.children("clock").for_each(|clock| self.clock(clock));
        self.named_waits(root);
        for element in &root.children {
            self.declaration(element);
        }
    }

    fn declaration(&mut self, element: &Element) -> Option<()> {
        // `shared` matters only in an episode, but a bad value is reported anywhere.
        self.get(element, "shared", values::boolean);
        match element.name.as_str() {
            "world" | "clock" => {}
            "colour" => self.colour(element)?,
            "variable" => self.variable(element)?,
            "value" => self.named_value(element)?,
            "will" => self.will(element)?,
            "container" => self.container(element)?,
            "conflict" => self.conflict(element)?,
            "point" => self.lone_point(element)?,
            "director" => self.director(element),
            "player" => self.player(element)?,
            "retired" => self.retired(element),
            "place" => self.place(element)?,
            "places" => self.place_group(element)?,
            "road" => self.road(element)?,
            "person" => self.person(element)?,
            "action" | "choice" | "migration" => {
                let name = self.declared(element)?;
                self.rule(element, name);
            }
            "ending" => self.goal(element).map(|goal| self.plot.endings.push(goal))?,
            "never" => self.goal(element).map(|goal| self.plot.nevers.push(goal))?,
            "possible" => self.possible(element)?,
            // The rest is read by `compose`.
            _ => {}
        }
        Some(())
    }

    fn clock(&mut self, element: &Element) {
        let start = self.get(element, "start", |attribute| match values::start(attribute)? {
            Length::OnTheClock(ms) | Length::Milliseconds(ms) if ms <= Clock::LATEST_START => {
                Ok(ms)
            }
            Length::Steps(0) => Ok(0),
            _ => Err(Problem::error(attribute.span, "`start` is a time").hint("such as 15:00")),
        });
        let step = self.get(element, "step", |attribute| match values::length(attribute)? {
            Length::Milliseconds(ms @ 1..=Clock::LONGEST_STEP) => Ok(ms),
            _ => Err(Problem::error(attribute.span, "`step` is a duration from 1ms to 20d")
                .hint("such as 1m or 30s")),
        });
        let weekday = self.get(element, "weekday", |it| calendar::weekday(&it.value, it.span));
        self.plot.setting.first_weekday = weekday.unwrap_or_default();
        let clock = &mut self.plot.clock;
        *clock = Clock { start: start.unwrap_or(clock.start), step: step.unwrap_or(clock.step) };
    }

    fn colour(&mut self, element: &Element) -> Option<()> {
        let name = self.declared(element)?;
        let mut states = element.attribute("states").map(values::names).unwrap_or_default();
        for state in element.children("state").filter_map(|it| with_past(it, "name")) {
            match states.iter_mut().find(|listed| listed.text == state.text) {
                Some(listed) => listed.was = state.was,
                None => states.push(state),
            }
        }
        for state in &states {
            self.problems.keep(values::check_name(state));
        }
        let fields = self.fields(element);
        self.plot.colours.push(Colour { name, label: label(element), states, fields });
        Some(())
    }

    fn variable(&mut self, element: &Element) -> Option<()> {
        let name = self.operand(element)?;
        let words = element.attribute("values").map(values::names).unwrap_or_default();
        if element.attribute("max").is_none() && words.is_empty() {
            let problem = Problem::error(element.tag, "<variable> needs `max`");
            self.error(problem.hint(r#"add max="…""#));
        }
        let (min, max, initial) = self.range(element, &words);
        let values = self.get(element, "values", |attribute| {
            let names = values::names(attribute);
            names.iter().try_for_each(values::check_name)?;
            let (given, needed) = (names.len(), u128::from(max.abs_diff(min)) + 1);
            if given as u128 != needed {
                let message = format!("{needed} values need as many names, not {given}");
                let hint = format!("name each of {min} to {max}, with spaces between");
                return Err(Problem::error(attribute.span, message).hint(hint));
            }
            Ok(names.into_iter().map(|name| name.text).collect())
        });
        let (label, values) = (label(element), values.unwrap_or_default());
        self.plot.variables.push(Variable { name, label, min, max, initial, values });
        Some(())
    }

    /// A name that is declared for use in expressions.
    fn operand(&mut self, element: &Element) -> Option<Name> {
        with_past(element, "name").inspect(|name| self.check_operand(name))
    }

    fn check_operand(&mut self, name: &Name) {
        self.problems.keep(values::check_name(name));
        let text = &name.text;
        if text.contains('-') || text.starts_with(char::is_numeric) || Expression::reserves(text) {
            let message = format!("`{text}` would be misread in an expression");
            self.error(
                Problem::error(name.span, message).hint(
                    "such a name has no `-` (use `_`), starts with no digit and is no operator",
                ),
            );
        }
    }

    /// A number's `min`, `max` and `initial`. The `words` name its values.
    fn range(&mut self, element: &Element, words: &[Name]) -> (i64, i64, i64) {
        let min = self.get(element, "min", values::whole).unwrap_or(0);
        let max = self.get(element, "max", |attribute| match values::whole(attribute)? {
            max if max >= min => Ok(max),
            _ => Err(Problem::error(attribute.span, format!("`max` is below `min`, {min}"))),
        });
        let last_named = words.len().checked_sub(1).map(|last| min.saturating_add(last as i64));
        let max = max.or(last_named).unwrap_or(i64::MAX);
        let named: Vec<(&str, i64)> = words.iter().map(|it| &*it.text).zip(min..=max).collect();
        let value = |attribute: &Attribute| match values::whole(attribute) {
            Err(_) if !named.is_empty() => values::one_of(&named)(attribute),
            number => number,
        };
        let initial = self.get(element, "initial", |attribute| match value(attribute)? {
            initial if (min..=max).contains(&initial) => Ok(initial),
            _ => {
                Err(Problem::error(attribute.span, format!("`initial` is not from {min} to {max}")))
            }
        });
        (min, max, initial.unwrap_or(0.clamp(min, max)))
    }

    fn will(&mut self, element: &Element) -> Option<()> {
        let name = with_past(element, "name")?;
        if name.text.is_empty() {
            self.problems.keep(values::check_name(&name));
        }
        let text = Some(element.prose()).filter(|text| !text.is_empty());
        self.plot.wills.push(Will { name, label: text.or_else(|| label(element)) });
        Some(())
    }

    fn container(&mut self, element: &Element) -> Option<()> {
        let name = self.declared(element)?;
        self.home = Some(name.clone());
        let (mut tokens, mut triggers) = (Vec::new(), 0);
        for child in &element.children {
            match child.name.as_str() {
                "token" => tokens.extend(self.tokens(child, "into")),
                "conflict" => _ = self.conflict(child),
                "fire" => {
                    let (span, tests) = (child.tag, self.tests(child));
                    let fire = mention(child, "action").map(|action| Fire { span, action, tests });
                    self.plot.fires.extend(fire);
                }
                _ => {
                    triggers += 1;
                    let numbered = || Name {
                        was: past(child),
                        ..Name::new(&format!("{}#{triggers}", name.text), child.name_span)
                    };
                    let name = self.declared(child).unwrap_or_else(numbered);
                    self.rule(child, name);
                }
            }
        }
        self.home = None;
        let is_actor =
            self.get(element, "type", values::one_of(&[("actor", true), ("prec", false)]));
        self.plot.containers.push(Container {
            name,
            label: label(element),
            is_actor: is_actor.unwrap_or_default(),
            colour: mention(element, "colour"),
            tokens,
        });
        Some(())
    }

    fn conflict(&mut self, element: &Element) -> Option<()> {
        let ways = [("first", Resolve::First), ("random", Resolve::Random), ("ask", Resolve::Ask)];
        let resolve = self.get(element, "resolve", values::one_of(&ways)).unwrap_or_default();
        let tests = self.tests(element);
        let attribute = element.attribute("between")?;
        let between = values::names(attribute);
        if between.len() < 2 {
            let problem =
                Problem::error(attribute.span, "a conflict is between two or more actions");
            self.error(problem.hint("list their names, with spaces between"));
        }
        let (span, label) = (element.tag, label(element));
        self.plot.conflicts.push(Conflict { span, label, between, resolve, tests });
        Some(())
    }

    fn retired(&mut self, element: &Element) {
        let before = self.plot.retired.len();
        for kind in Kind::RETIRED {
            let Some(attribute) = element.attribute(&kind.to_string()) else { continue };
            let names = match kind {
                // A will's name may have spaces in it.
                Kind::Will => vec![Name::new(&attribute.value, attribute.span)],
                _ => values::names(attribute),
            };
            if kind == Kind::Field && names.iter().any(|name| !name.text.contains('.')) {
                let problem = Problem::error(attribute.span, "a field is retired with its colour");
                self.error(problem.hint(r#"such as field="hero.gold""#));
            }
            self.plot.retired.extend(names.into_iter().map(|name| (kind, name)));
        }
        if self.plot.retired.len() == before {
            let problem = Problem::error(element.tag, "this <retired> names nothing");
            self.error(problem.hint(r#"such as <retired action="old-name"/>"#));
        }
    }

    fn goal(&mut self, element: &Element) -> Option<Goal> {
        let tests = self.tests(element);
        let says = element.children("say").map(|say| self.line(say)).collect();
        let name = self.declared(element)?;
        let share = self.get(element, "share", values::probability);
        Some(Goal { name, span: element.tag, label: label(element), tests, says, share })
    }

    fn possible(&mut self, element: &Element) -> Option<()> {
        let ending = mention(element, "ending");
        if usize::from(ending.is_some()) + element.children("reach").count() != 1 {
            let message = "a <possible> has either an `ending` or one <reach>";
            let hint =
                r#"such as <possible ending="wedding">, with the tests under which it stays so"#;
            self.error(Problem::error(element.tag, message).hint(hint));
            return None;
        }
        let Some(name) = self.declared(element).or_else(|| ending.clone()) else {
            let problem = Problem::error(element.tag, "a <possible> with a <reach> needs `name`");
            self.error(problem.hint(r#"add name="…""#));
            return None;
        };
        let tests = self.tests(element);
        let reach = element.child("reach").map(|it| self.tests(it)).unwrap_or_default();
        self.plot.possibles.push(super::Possible {
            name,
            label: label(element),
            tests,
            ending,
            reach,
        });
        Some(())
    }
}

/// The name in an attribute, to be looked up when the plot is compiled.
fn mention(element: &Element, attribute: &str) -> Option<Name> {
    element.attribute(attribute).map(|attribute| Name::new(&attribute.value, attribute.span))
}

/// As [`mention`], with what the element says that the name `was`.
fn with_past(element: &Element, attribute: &str) -> Option<Name> {
    mention(element, attribute).map(|name| Name { was: past(element), ..name })
}

fn past(element: &Element) -> Option<Box<str>> {
    element.value("was").map(|was| Name::normal(was).into())
}

fn label(element: &Element) -> Option<String> {
    element.value("label").map(str::to_owned)
}
