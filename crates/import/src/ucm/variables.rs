//! A map's variables. In the plot, each is a number.

use std::collections::HashMap;

use petriplot_syntax::plot::{Name, Variable};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Problems, Span};

use super::Formula;
use super::document::{Document, describe, name_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Boolean,
    Integer,
    /// Its place among the file's.
    Enumeration(usize),
}

struct Enumeration {
    tag: Span,
    name: String,
    values: Vec<String>,
}

#[derive(Default)]
pub struct Variables {
    declared: Vec<(Variable, Type)>,
    /// By name in lower case, since case does not count.
    places: HashMap<String, usize>,
    enumerations: Vec<Enumeration>,
}

impl Variables {
    pub fn read(document: &Document, problems: &mut Problems) -> Self {
        let mut variables = Self::default();
        for element in document.all("ucmspec", "enumerationTypes") {
            let values = element.value("values").unwrap_or_default().split(',').map(str::trim);
            let values = values.filter(|value| !value.is_empty()).map(str::to_owned).collect();
            let name = name_of(element);
            variables.enumerations.push(Enumeration { tag: element.tag, name, values });
        }
        for element in document.all("ucmspec", "variables") {
            problems.keep(variables.declare(document, element));
        }
        variables
    }

    fn declare<'a>(
        &mut self,
        document: &Document<'a>,
        element: &'a Element,
    ) -> Result<(), Problem> {
        let name = Name::new(&name_of(element), element.tag);
        let (min, max, of_type) = match element.attribute("type").map(|it| (&*it.value, it.span)) {
            None | Some(("boolean", _)) => (0, 1, Type::Boolean),
            Some(("integer", _)) => (i32::MIN.into(), i32::MAX.into(), Type::Integer),
            Some(("enumeration", _)) => {
                let tag = document.one(element, "enumerationType", "enumerationTypes")?.tag;
                let place = self.enumerations.iter().position(|it| it.tag == tag);
                let place = place.filter(|&place| !self.enumerations[place].values.is_empty());
                let place = place.ok_or_else(|| Problem::error(tag, "this has no `values`"))?;
                (0, self.enumerations[place].values.len() as i64 - 1, Type::Enumeration(place))
            }
            Some((other, span)) => {
                return Err(Problem::error(span, format!("no type `{other}`"))
                    .suggest(other, ["boolean", "integer", "enumeration"]));
            }
        };
        let values = match of_type {
            Type::Enumeration(place) => self.enumerations[place].values[..].into(),
            Type::Boolean | Type::Integer => [].into(),
        };
        let namesake = self.places.insert(name.text.to_lowercase(), self.declared.len());
        self.declared.push((Variable { name, label: None, min, max, initial: 0, values }, of_type));
        if namesake.is_some() {
            let message = format!("the {} is declared twice", describe("variable", element));
            return Err(Problem::error(element.tag, message).hint("case does not count in a name"));
        }
        Ok(())
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.places.get(&Name::normal(name).to_lowercase()).copied()
    }

    /// The variable's name as it is declared, and its type.
    pub fn find(&self, name: &str, span: Span) -> Option<(Name, Type)> {
        let (variable, of_type) = &self.declared[self.place(name)?];
        Some((Name::new(&variable.name.text, span), *of_type))
    }

    /// All that a name may stand for: a variable, and a value of any number of enumerations.
    pub fn meanings(&self, name: &str, span: Span) -> Vec<(Type, Formula)> {
        let variable = self.find(name, span).map(|(name, it)| (it, Formula::Variable(name)));
        let name = name.to_lowercase();
        let values = self.enumerations.iter().enumerate().filter_map(|(place, it)| {
            let value = it.values.iter().position(|value| value.to_lowercase() == name)?;
            Some((Type::Enumeration(place), Formula::Number(value as i64)))
        });
        variable.into_iter().chain(values).collect()
    }

    pub fn unknown(&self, name: &str, span: Span) -> Problem {
        if name.starts_with("_GRL_") {
            let message = format!("`{name}` belongs to the goal model, which is not evaluated");
            return Problem::error(span, message)
                .hint("use a variable that a scenario initialises");
        }
        let variables = self.declared.iter().map(|(it, _)| &it.name.text);
        let values = self.enumerations.iter().flat_map(|it| &it.values);
        Problem::error(span, format!("the map declares no variable `{name}`"))
            .suggest(name, variables.chain(values).map(String::as_str))
    }

    /// Such as "a whole number".
    pub fn spell(&self, of_type: Type) -> String {
        match of_type {
            Type::Boolean => "true or false".into(),
            Type::Integer => "a whole number".into(),
            Type::Enumeration(place) => format!("a value of `{}`", self.enumerations[place].name),
        }
    }

    /// The formula's value before anything has happened.
    pub fn initial(&self, formula: &Formula) -> i64 {
        formula.value(&|name| self.place(&name.text).map_or(0, |it| self.declared[it].0.initial))
    }

    pub fn initialise(&mut self, name: &Name, to: &Formula) {
        let value = self.initial(to);
        if let Some(place) = self.place(&name.text) {
            let variable = &mut self.declared[place].0;
            variable.initial = value.clamp(variable.min, variable.max);
        }
    }

    pub fn into_declarations(self) -> Vec<Variable> {
        self.declared.into_iter().map(|(variable, _)| variable).collect()
    }
}
