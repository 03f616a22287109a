//! Resolves the names in an instruction. A look-up gives None after reporting a fault, and for a
//! `$name` that is not yet bound.

use petriplot_syntax::plot::{Expression, Interval, Name, Operator};
use petriplot_syntax::source::{Problem, Span};

use super::Compiler;
use crate::pnfg::syntax::{Function, Property, Test};
use crate::pnfg::words::name_length;

impl<'a> Compiler<'a, '_> {
    pub(super) fn test(&mut self, test: &Test) -> Option<Expression<usize>> {
        self.parts += 1;
        Some(match test {
            Test::State(state) => Expression::Variable(self.property(state, false)?),
            Test::Counter(counter, operator, number) => {
                let counter = Expression::Variable(self.property(counter, true)?);
                Expression::Binary(*operator, [counter, Expression::Number(*number)].into())
            }
            Test::Contains { room, thing } => {
                let (room, thing) = (self.room(room), self.movable(thing));
                self.world.is_in(thing?, Operator::Equal, room?)
            }
            Test::Not(inner) => Expression::Not(self.test(inner)?.into()),
            Test::Both(operator, sides) => {
                let [a, b] = [self.test(&sides[0]), self.test(&sides[1])];
                Expression::Binary(*operator, [a?, b?].into())
            }
        })
    }

    pub(super) fn thing(&mut self, name: &Name) -> Option<usize> {
        let (world, text) = (self.world, name.text.as_str());
        if let Some(meant) = self.meaning(text).or(world.thing(name).map(Some)) {
            return meant;
        }
        let problem = |what| Problem::error(name.span, format!("no {what} `{text}`"));
        if text.starts_with('$') {
            let known: Vec<&str> = self.bound.iter().map(|it| it.0).collect();
            let hint = "a `for` or a function's head gives such a name its meaning";
            self.unknown(problem("element or parameter").hint(hint), text, known)
        } else if world.sets.contains_key(text) {
            let problem = Problem::error(name.span, format!("`{text}` is a set, not one thing"));
            self.fault(problem.hint(format!("go through it: for ({text} $each) {{ … }}")))
        } else {
            let problem =
                problem("object or room").hint(format!("declare it: object {text} {{ }}"));
            self.unknown(problem, text, world.by_name.keys().map(String::as_str))
        }
    }

    pub(super) fn movable(&mut self, name: &Name) -> Option<usize> {
        let thing = self.thing(name)?;
        let found = &self.world.things[thing];
        found.place.and(Some(thing)).or_else(|| {
            self.fault(Problem::error(name.span, format!("`{}` is in no room", found.name.text)))
        })
    }

    pub(super) fn room(&mut self, name: &Name) -> Option<usize> {
        let thing = self.thing(name)?;
        let found = &self.world.things[thing];
        found.room.and(Some(thing)).or_else(|| {
            let message = format!("`{}` is an object, so nothing is in it", found.name.text);
            self.fault(Problem::error(name.span, message).hint("declare it as a `room`"))
        })
    }

    /// The variable of a counter, or else of a state.
    pub(super) fn property(&mut self, property: &Property, is_counter: bool) -> Option<usize> {
        let (world, Name { text, span, .. }) = (self.world, &property.name);
        let owner = &world.things[self.thing(&property.owner)?];
        let [wanted, other] = if is_counter { ["counter", "state"] } else { ["state", "counter"] };
        match owner.properties.get(text) {
            Some(&found) if world.variables[found].is_counter == is_counter => Some(found),
            Some(_) => {
                let message = format!("`{}.{text}` is a {other}, not a {wanted}", owner.name.text);
                self.fault(Problem::error(*span, message).hint(match is_counter {
                    true => {
                        "test it bare or with `!`, and change it with `+`, `-` or `^` before it"
                    }
                    false => "compare it with a number, and change it with `++`, `--` or `=`",
                }))
            }
            None => {
                let message = format!("`{}` has no {wanted} `{text}`", owner.name.text);
                let range = if is_counter { " 0 9" } else { "" };
                let hint = format!("declare it there: {wanted} {{{text}{range}}}");
                let known = owner.properties.keys().map(String::as_str);
                self.unknown(Problem::error(*span, message).hint(hint), text, known)
            }
        }
    }

    pub(super) fn counter_that_holds(
        &mut self,
        counter: &Property,
        value: i64,
        span: Span,
    ) -> Option<usize> {
        let counter = self.property(counter, true)?;
        let Interval { low: min, high: max } = self.world.ranges[counter];
        (min..=max).contains(&value).then_some(counter).or_else(|| {
            let name = self.world.name_of(counter, span).text;
            self.fault(Problem::error(
                span,
                format!("`{name}` runs from {min} to {max}, so it cannot be {value}"),
            ))
        })
    }

    pub(super) fn members(&mut self, Name { text, span, .. }: &Name) -> &'a [usize] {
        let sets = &self.world.sets;
        let found = sets.get(text.as_str()).or_else(|| {
            let problem = Problem::error(*span, format!("no set `{text}`"));
            self.unknown(
                problem.hint(format!("declare it: {text} = {{…}}")),
                text,
                sets.keys().copied(),
            )
        });
        found.map_or(&[], Vec::as_slice)
    }

    pub(super) fn function(
        &mut self,
        Name { text, span, .. }: &Name,
        given: usize,
    ) -> Option<&'a Function> {
        let functions = &self.world.functions;
        match functions.get(text.as_str()) {
            Some(function) if function.parameters.len() == given => Some(function),
            Some(function) => {
                let count = function.parameters.len();
                let plural = if count == 1 { "" } else { "s" };
                self.fault(Problem::error(
                    *span,
                    format!("`{text}` takes {count} argument{plural}, not {given}"),
                ))
            }
            None => {
                let problem = Problem::error(*span, format!("no function `{text}`"));
                self.unknown(problem, text, functions.keys().copied())
            }
        }
    }

    /// What a string prints, with its spacing evened out as that of a `<say>` is.
    pub(super) fn lines(&mut self, text: &str, span: Span) -> Vec<String> {
        let (mut said, mut rest) = (String::new(), text);
        while let Some(at) = rest.find(['\\', '$']) {
            said += &rest[..at];
            rest = &rest[at..];
            let is_escape = rest.starts_with('\\');
            let (word, after) =
                rest.split_at(1 + if is_escape { 1 } else { name_length(&rest[1..]) });
            said += match self.meaning(&Name::normal(word)) {
                _ if word == "\\n" => "\n",
                _ if is_escape => &word[1..],
                Some(Some(thing)) => &self.world.things[thing].name.text,
                None if word[1..].starts_with(char::is_alphabetic) => {
                    let at = 1 + text.len() - rest.len();
                    let message =
                        format!("`{word}` stands for nothing here, and is printed as it is");
                    let problem = Problem::warning(span.part(at..at + word.len()), message);
                    self.report(problem.hint(format!("if that is meant, write `\\{word}`")));
                    word
                }
                _ => word,
            };
            rest = after;
        }
        said += rest;
        said.split('\n')
            .map(|line| line.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    }

    fn meaning(&self, placeholder: &str) -> Option<Option<usize>> {
        self.bound.iter().rfind(|it| it.0 == placeholder).map(|it| it.1)
    }

    fn unknown<'k, T>(
        &mut self,
        problem: Problem,
        typed: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<T> {
        let is_heard = !self.reported.contains(&problem.span) && !self.problems.is_full();
        self.fault(if is_heard { problem.suggest(typed, known) } else { problem })
    }

    fn fault<T>(&mut self, problem: Problem) -> Option<T> {
        self.report(problem);
        None
    }
}
