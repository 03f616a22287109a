//! What a game offers to a final plot: events and facts to test, and effects to perform.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::{Name, Test};
use crate::source::{Problem, Span, list};

/// The types that every world has.
const TEXT: &str = "text";
const NUMBER: &str = "number";

/// The four effects of Brom and Abonyi's paper. `?` marks an optional argument. An argument has the
/// type of its own name if the world lists that type, or else the type after `:`.
const BUILT_IN: [(&str, &[&str]); 4] = [
    ("create", &["object?", "location?", "actor?", "at?:location"]),
    ("plan", &["actor", "plan", "at?:location"]),
    ("drive", &["actor", "drive", "by:number"]),
    ("detail", &["location", "level:number"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// It happens once.
    Event,
    /// It holds until it is changed.
    Fact,
    Effect,
}

impl Sort {
    pub const ALL: [Self; 3] = [Self::Event, Self::Fact, Self::Effect];

    /// Also the name of its element.
    pub fn word(self) -> &'static str {
        match self {
            Self::Event => "event",
            Self::Fact => "fact",
            Self::Effect => "effect",
        }
    }
}

/// An event, a fact or an effect, with its arguments.
#[derive(Clone, Debug)]
pub struct Call {
    pub sort: Sort,
    pub name: Name,
    /// Names and values, in the order of the names.
    pub arguments: Vec<(Name, Name)>,
}

/// A test of the world.
#[derive(Clone, Debug)]
pub struct Query {
    pub call: Call,
    /// What the draft tested here. It takes the query's place when there is no world to ask.
    pub stand_in: Option<Vec<Test>>,
}

#[derive(Clone, Debug, Default)]
pub struct World {
    pub name: Option<String>,
    pub(super) types: Vec<Type>,
    pub(super) offers: Vec<Offer>,
    /// Indices by name: of each type, with its values, and of each offer.
    type_places: HashMap<String, (usize, HashSet<String>)>,
    offer_places: HashMap<String, Vec<usize>>,
}

/// The values that an argument can have.
#[derive(Clone, Debug)]
pub struct Type {
    pub name: Name,
    pub label: Option<String>,
    pub values: Vec<Name>,
}

/// An event, a fact or an effect that the game declares.
#[derive(Clone, Debug)]
pub struct Offer {
    pub sort: Sort,
    pub name: Name,
    pub label: Option<String>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    /// By default the type of the same name, or else text.
    pub of: Option<Name>,
    pub is_optional: bool,
}

impl Call {
    pub fn new(sort: Sort, name: Name, mut arguments: Vec<(Name, Name)>) -> Self {
        arguments.sort_by(|a, b| a.0.text.cmp(&b.0.text));
        Self { sort, name, arguments }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.arguments.iter().map(|(name, value)| (name.text.as_str(), value.text.as_str()))
    }

    fn value(&self, argument: &str) -> Option<&str> {
        self.pairs().find(|&(name, _)| name == argument).map(|(_, value)| value)
    }

    /// Whether this, as a test, is met by what the game `posted`.
    pub fn is_met_by(&self, posted: &Self) -> bool {
        (self.sort, &self.name.text) == (posted.sort, &posted.name.text)
            && self.pairs().all(|(name, value)| posted.value(name) == Some(value))
    }

    /// Whether one posting could meet both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.name.text == other.name.text
            && self.pairs().all(|(name, value)| other.value(name).is_none_or(|it| it == value))
    }
}

/// `arrived(actor=theatre, at=pub)`.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.pairs().map(|(name, value)| format!("{name}={value}")).collect();
        write!(f, "{}({})", self.name.text, pairs.join(", "))
    }
}

impl World {
    /// The same world, with those of the paper's effects that it does not declare itself.
    pub fn with_built_ins(mut self) -> Self {
        let name = |text| Name::new(text, Span::default());
        for (effect, parameters) in BUILT_IN {
            let parameter = |text: &'static str| {
                let (head, of) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
                let (bare, of) = (head.trim_end_matches('?'), of.map(name));
                Parameter { name: name(bare), of, is_optional: bare != head }
            };
            if self.offer(Sort::Effect, effect).is_none() {
                let parameters = parameters.iter().copied().map(parameter).collect();
                let name = name(effect);
                self.add_offer(Offer { sort: Sort::Effect, name, label: None, parameters });
            }
        }
        self
    }

    pub(super) fn add_type(&mut self, new: Type) {
        let values = new.values.iter().map(|it| it.text.clone()).collect();
        self.type_places.entry(new.name.text.clone()).or_insert((self.types.len(), values));
        self.types.push(new);
    }

    pub(super) fn add_offer(&mut self, offer: Offer) {
        self.offer_places.entry(offer.name.text.clone()).or_default().push(self.offers.len());
        self.offers.push(offer);
    }

    pub(super) fn has_type(&self, name: &str) -> bool {
        [TEXT, NUMBER].contains(&name) || self.type_places.contains_key(name)
    }

    pub fn offers(&self, sort: Sort) -> impl Iterator<Item = &Offer> {
        self.offers.iter().filter(move |offer| offer.sort == sort)
    }

    pub fn offer(&self, sort: Sort, name: &str) -> Option<&Offer> {
        self.offer_places.get(name)?.iter().map(|&it| &self.offers[it]).find(|it| it.sort == sort)
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> + Clone {
        [TEXT, NUMBER].into_iter().chain(self.types.iter().map(|it| it.name.text.as_str()))
    }

    /// None if the world does not list them.
    pub fn values(&self, parameter: &Parameter) -> Option<&[Name]> {
        self.type_of(parameter).map(|&(place, _)| &self.types[place].values[..])
    }

    fn type_of(&self, parameter: &Parameter) -> Option<&(usize, HashSet<String>)> {
        self.type_places.get(&parameter.of.as_ref().unwrap_or(&parameter.name).text)
    }

    /// Checks a call against the world: one that the game posts, or a plot's effect.
    pub fn vet(&self, call: &Call) -> Result<(), Problem> {
        let offer = self.vet_given(call)?;
        let mut needed = offer.parameters.iter().filter(|it| !it.is_optional);
        if let Some(missing) = needed.find(|it| call.value(&it.name.text).is_none()) {
            let (sort, name) = (call.sort.word(), &call.name.text);
            let message = format!("the {sort} `{name}` needs `{}`", missing.name.text);
            return Err(Problem::error(call.name.span, message));
        }
        const MADE: [&str; 3] = ["object", "location", "actor"];
        let is_built_in = offer.name.span == Span::default() && offer.name.text == "create";
        if is_built_in && MADE.iter().filter_map(|what| call.value(what)).count() != 1 {
            let message = format!("`create` needs one of {}", list(MADE, "or"));
            return Err(Problem::error(call.name.span, message));
        }
        Ok(())
    }

    /// As [`Self::vet`], but a test of an event may leave arguments open.
    pub fn vet_test(&self, call: &Call) -> Result<(), Problem> {
        if call.sort == Sort::Event { self.vet_given(call).map(drop) } else { self.vet(call) }
    }

    fn vet_given(&self, Call { sort, name, arguments }: &Call) -> Result<&Offer, Problem> {
        let offer = self.offer(*sort, &name.text).ok_or_else(|| self.no_offer(*sort, name))?;
        for (index, (argument, value)) in arguments.iter().enumerate() {
            let text = &argument.text;
            let Some(parameter) = offer.parameters.iter().find(|it| it.name.text == *text) else {
                let message = format!("`{}` has no argument `{text}`", name.text);
                let known = offer.parameters.iter().map(|it| it.name.text.as_str());
                return Err(Problem::error(argument.span, message).suggest(text, known));
            };
            if index > 0 && arguments[index - 1].0.text == *text {
                return Err(Problem::error(argument.span, format!("`{text}` is given twice")));
            }
            self.vet_value(parameter, value)?;
        }
        Ok(offer)
    }

    fn no_offer(&self, sort: Sort, Name { text, span, .. }: &Name) -> Problem {
        let problem = Problem::error(*span, format!("the world has no {} `{text}`", sort.word()));
        match Sort::ALL.into_iter().find(|&other| self.offer(other, text).is_some()) {
            Some(other) => problem.hint(format!("it has the {} of that name", other.word())),
            None => problem.suggest(text, self.offers(sort).map(|it| it.name.text.as_str())),
        }
    }

    fn vet_value(&self, parameter: &Parameter, value: &Name) -> Result<(), Problem> {
        let (name, text) = (&parameter.name.text, &value.text);
        let problem = || Problem::error(value.span, format!("`{name}` cannot be `{text}`"));
        // Values are compared as text, so a number has one spelling.
        let is_number = || text.parse::<i64>().is_ok_and(|number| number.to_string() == *text);
        match self.type_of(parameter) {
            Some((place, values)) if !values.contains(text) => Err(problem()
                .suggest(text, self.types[*place].values.iter().map(|it| it.text.as_str()))),
            None if parameter.of.as_ref().is_some_and(|of| of.text == NUMBER) && !is_number() => {
                Err(problem().hint("write a whole number, such as 3 or -20"))
            }
            _ => Ok(()),
        }
    }
}
