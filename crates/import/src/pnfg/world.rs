//! The symbol table: what a game declares, and the variables that hold its state.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use petriplot_syntax::plot::{self, Expression, Interval, Name, Operator};
use petriplot_syntax::source::{Problem, Problems, Sources, Span};

use super::parse::MAX_NESTING;
use super::syntax::{self, Block, Counter, Function, Game};

/// The things and the variables that every game has.
const OFFSCREEN: usize = 0;
pub const YOU: usize = 1;
const GAME: usize = 2;
pub const WIN: usize = 0;
pub const LOSE: usize = 1;

/// The most members in all sets together, counted again where one set includes another.
const MAX_MEMBERS: usize = 4_000_000;

#[derive(Default)]
pub struct DeclaredThing<'a> {
    pub name: Name,
    /// For a room, the value that a thing's location has while it is in that room.
    pub room: Option<i64>,
    /// The variable that says where it is. `offscreen` and `game` are nowhere.
    pub place: Option<usize>,
    pub properties: HashMap<String, usize>,
    pub enter: Option<&'a Block>,
    pub exit: Option<&'a Block>,
}

pub struct Variable {
    pub declared: plot::Variable,
    pub is_counter: bool,
    /// Left out of the plot unless an instruction needs it.
    pub is_optional: bool,
}

pub struct World<'a> {
    pub game: &'a Game,
    pub things: Vec<DeclaredThing<'a>>,
    pub by_name: HashMap<String, usize>,
    /// Flattened, each thing once.
    pub sets: HashMap<&'a str, Vec<usize>>,
    pub functions: HashMap<&'a str, &'a Function>,
    pub variables: Vec<Variable>,
    pub ranges: Vec<Interval>,
    pub timers: Vec<usize>,
}

impl<'a> World<'a> {
    /// The built-in things get the span `top`.
    pub fn declare(game: &'a Game, top: Span, sources: &Sources, problems: &mut Problems) -> Self {
        let (things, by_name, sets, functions, variables, ranges, timers) = Default::default();
        let mut world = Self { game, things, by_name, sets, functions, variables, ranges, timers };
        report_repeats(game, sources, problems);
        let built_in = ["offscreen", "you", "game"].map(|name| Name::new(name, top));
        for name in built_in.iter().chain(game.things.iter().map(|thing| &thing.name)) {
            world.by_name.entry(name.text.clone()).or_insert_with(|| {
                world.things.push(DeclaredThing { name: name.clone(), ..DeclaredThing::default() });
                world.things.len() - 1
            });
        }
        for name in ["win", "lose"] {
            world.add_property(GAME, &Name::new(name, top), None);
        }
        world.variables[LOSE].is_optional = true;
        world.places();
        for thing in &game.things {
            world.add_contents(thing, problems);
        }
        for timer in &game.timers {
            let variable = world.add_property(GAME, &timer.name, Some(timer));
            world.timers.push(variable);
        }
        world.functions = game.functions.iter().map(|it| (it.name.text.as_str(), it)).collect();
        let written = game.sets.iter().map(|it| (it.name.text.as_str(), it)).collect();
        let mut members = 0;
        for set in &game.sets {
            world.flatten(set, &written, &mut Vec::new(), &mut members, problems);
        }
        world
    }

    pub fn thing(&self, name: &Name) -> Option<usize> {
        self.by_name.get(&name.text).copied()
    }

    /// Compares the place of `thing` with `room`.
    pub fn is_in(&self, thing: usize, operator: Operator, room: usize) -> Expression<usize> {
        let place = self.things[thing].place.map_or(Expression::Number(-1), Expression::Variable);
        let room = Expression::Number(self.things[room].room.unwrap_or_default());
        Expression::Binary(operator, [place, room].into())
    }

    pub fn name_of(&self, variable: usize, span: Span) -> Name {
        Name::new(&self.variables[variable].declared.name.text, span)
    }

    pub fn named(&self, expression: &Expression<usize>, span: Span) -> Expression<Name> {
        expression.replace(&mut |&variable| Expression::Variable(self.name_of(variable, span)))
    }

    /// Numbers the rooms, and gives each thing a variable for the one that it is in.
    fn places(&mut self) {
        let declared = self.game.things.iter().filter(|thing| thing.is_room);
        let declared = declared.map(|room| self.by_name[&room.name.text]);
        let mut names = Vec::new();
        for room in [OFFSCREEN, YOU].into_iter().chain(declared).filter(|&room| room != GAME) {
            let room = &mut self.things[room];
            room.room.get_or_insert_with(|| {
                names.push(room.name.text.clone());
                names.len() as i64 - 1
            });
        }
        let (max, names) = (names.len() as i64 - 1, Arc::<[String]>::from(names));
        for thing in (YOU..self.things.len()).filter(|&thing| thing != GAME) {
            let DeclaredThing { name, room, .. } = &self.things[thing];
            let (span, is_optional) = (name.span, room.is_some() && thing != YOU);
            let place = self.add_variable(thing, &Name::new("in", span), (0, max));
            self.variables[place].declared.values = Arc::clone(&names);
            self.variables[place].is_optional = is_optional;
            self.things[thing].place = Some(place);
        }
    }

    fn add_contents(&mut self, written: &'a syntax::Thing, problems: &mut Problems) {
        let thing = self.by_name[&written.name.text];
        if thing == OFFSCREEN || (thing == GAME && written.is_room) {
            let message = format!("`{}` is built in", written.name.text);
            problems.add(Problem::error(written.name.span, message).hint("choose another name"));
        }
        let states = written.states.iter().map(|name| (name, None));
        for (name, counter) in states.chain(written.counters.iter().map(|it| (&it.name, Some(it))))
        {
            self.add_property(thing, name, counter);
        }
        self.things[thing].enter = written.enters.first();
        self.things[thing].exit = written.exits.first();
    }

    fn add_property(&mut self, thing: usize, name: &Name, counter: Option<&Counter>) -> usize {
        if let Some(&repeated) = self.things[thing].properties.get(&name.text) {
            return repeated;
        }
        // `lamp.in` is the lamp's place, and no other name has a second dot.
        let own = if name.text == "in" { &Name::new("is.in", name.span) } else { name };
        let variable = self.add_variable(thing, own, counter.map_or((0, 1), |it| (it.min, it.max)));
        self.variables[variable].is_counter = counter.is_some();
        self.things[thing].properties.insert(name.text.clone(), variable);
        variable
    }

    fn add_variable(&mut self, thing: usize, name: &Name, (min, max): (i64, i64)) -> usize {
        let name = Name::new(&format!("{}.{}", self.things[thing].name.text, name.text), name.span);
        let values = Arc::default();
        let declared = plot::Variable { name, label: None, min, max, initial: min, values };
        self.variables.push(Variable { declared, is_counter: false, is_optional: false });
        self.ranges.push(Interval::new(min, max));
        self.variables.len() - 1
    }

    fn flatten(
        &mut self,
        set: &'a syntax::Set,
        written: &HashMap<&str, &'a syntax::Set>,
        within: &mut Vec<&'a str>,
        members: &mut usize,
        problems: &mut Problems,
    ) {
        if self.sets.contains_key(set.name.text.as_str()) {
            return;
        }
        within.push(&set.name.text);
        let mut things = Vec::new();
        for member @ Name { text, span, .. } in &set.members {
            match (self.thing(member), written.get(text.as_str())) {
                (Some(thing), _) => things.push(thing),
                (None, Some(_)) if within.contains(&text.as_str()) => {
                    problems.add(Problem::error(*span, format!("the set `{text}` is in itself")));
                }
                (None, Some(_)) if within.len() > MAX_NESTING => {
                    let message = format!("sets nest more than {MAX_NESTING} deep here");
                    problems.add(Problem::limit(*span, message));
                }
                (None, Some(_)) if *members > MAX_MEMBERS => {}
                (None, Some(inner)) => {
                    self.flatten(inner, written, within, members, problems);
                    let inner = &self.sets[text.as_str()];
                    things.extend(inner);
                    *members += inner.len();
                    if *members > MAX_MEMBERS {
                        let message = format!("the sets grow past {MAX_MEMBERS} members here");
                        problems.add(Problem::limit(*span, message));
                    }
                }
                (None, None) => {
                    let known =
                        self.by_name.keys().map(String::as_str).chain(written.keys().copied());
                    let problem = Problem::error(*span, format!("no object, room or set `{text}`"));
                    problems.add(problem.suggest(text, known.take_while(|_| !problems.is_full())));
                }
            }
        }
        let mut seen = HashSet::new();
        things.retain(|&thing| seen.insert(thing));
        self.sets.insert(&set.name.text, things);
        within.pop();
    }
}

fn report_repeats(game: &Game, sources: &Sources, problems: &mut Problems) {
    let mut once = |names: &mut dyn Iterator<Item = (&str, Span)>, built_in: &[&str]| {
        let mut first = HashMap::new();
        for (name, span) in names {
            let earlier = *first.entry(name).or_insert(span);
            if built_in.contains(&name) {
                let problem = Problem::error(span, format!("`{name}` is built in"));
                problems.add(problem.hint("choose another name"));
            } else if earlier != span {
                let problem =
                    Problem::error(earlier.max(span), format!("`{name}` is declared twice"));
                problems.add(
                    problem.hint(format!("the first is at {}", sources.place(earlier.min(span)))),
                );
            }
        }
    };
    fn placed(name: &Name) -> (&str, Span) {
        (&name.text, name.span)
    }
    let sets = game.sets.iter().map(|set| placed(&set.name));
    once(&mut sets.clone(), &["offscreen", "you", "game"]);
    once(&mut game.things.iter().map(|thing| placed(&thing.name)).chain(sets), &[]);
    once(&mut game.functions.iter().map(|function| placed(&function.name)), &["if", "for"]);
    once(&mut game.starts.iter().map(|block| ("start", block.span)), &[]);
    for function in &game.functions {
        once(&mut function.parameters.iter().map(placed), &[]);
    }
    let mut of_game: Vec<_> = game.timers.iter().map(|timer| placed(&timer.name)).collect();
    for thing in &game.things {
        let counters = thing.counters.iter().map(|counter| &counter.name);
        let mut properties = thing.states.iter().chain(counters).map(placed);
        match thing.name.text == "game" {
            true => of_game.extend(properties),
            false => once(&mut properties, &[]),
        }
        once(&mut thing.enters.iter().map(|block| ("enter", block.span)), &[]);
        once(&mut thing.exits.iter().map(|block| ("exit", block.span)), &[]);
    }
    once(&mut of_game.into_iter(), &["win", "lose"]);
}
