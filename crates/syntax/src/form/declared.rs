//! The names that a file declares, as far as they decide how one of its lines is read: whether
//! `ripe` is a state or a token's name, and whether `after dusk` is about a wait or an action.

use std::collections::HashSet;

use crate::plot::Name;
use crate::source::xml::Element;

#[derive(Default)]
pub struct Declared {
    pub states: Names,
    pub containers: Names,
    pub people: Names,
    pub waits: Names,
    pub tests: Names,
    /// With the named values.
    pub variables: Names,
    /// The names that variables and fields give to their numbers.
    pub words: Names,
}

#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        if name.is_ascii() { self.0.contains(name) } else { self.0.contains(&Name::normal(name)) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn add(&mut self, element: &Element, attribute: &str) {
        self.0.extend(
            element.value(attribute).unwrap_or_default().split_whitespace().map(Name::normal),
        );
    }
}

impl Declared {
    /// The elements that [`Self::of`] looks at.
    pub const BY: [&str; 11] = [
        "person",
        "player",
        "container",
        "colour",
        "state",
        "field",
        "wait",
        "test",
        "variable",
        "value",
        "for",
    ];

    pub fn of(root: &Element) -> Self {
        let mut declared = Self::default();
        declared.add_children(root);
        declared
    }

    fn add_children(&mut self, parent: &Element) {
        for element in parent.children.iter().filter(|it| Self::BY.contains(&it.name.as_str())) {
            match element.name.as_str() {
                "colour" => self.states.add(element, "states"),
                "state" => self.states.add(element, "name"),
                "container" => self.containers.add(element, "name"),
                "person" => self.people.add(element, "name"),
                "wait" => self.waits.add(element, "name"),
                "test" => self.tests.add(element, "name"),
                "variable" | "value" => self.variables.add(element, "name"),
                _ => {}
            }
            self.words.add(element, "values");
            self.add_children(element);
        }
    }
}
