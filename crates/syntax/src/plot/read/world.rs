//! Reads what final plots add: the world, and the tests and effects that use it.

use std::collections::HashSet;

use super::{Reader, check_version, label, mention, values};
use crate::plot::grammar::WORLD;
use crate::plot::{Call, Condition, Manuscript, Name, Offer, Parameter, Query, Sort, Type, World};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Problems};

/// Reads the root of a world file.
pub fn read_world(mut root: Element, problems: &mut Problems) -> Result<World, Problem> {
    check_version(&root, problems)?;
    WORLD.enforce(&mut root, problems);
    Ok(Reader::new(problems).world(&root))
}

/// Those children of `element` that are tests, for a file that is no plot.
pub fn read_tests(element: &Element, problems: &mut Problems) -> Vec<crate::plot::Test> {
    Reader::new(problems).tests(element)
}

impl crate::plot::Manuscript {
    /// The same, with times read by this plot's clock.
    pub fn read_tests(&self, element: &Element, problems: &mut Problems) -> Vec<crate::plot::Test> {
        let mut reader = Reader::new(problems);
        reader.plot.clock = self.clock;
        reader.tests(element)
    }
}

/// An `<event>`, `<fact>` or `<effect>`. Every attribute but `name` is an argument.
pub fn call(element: &Element) -> Option<Call> {
    let argument =
        |it: &Attribute| (Name::new(&it.name, it.name_span), Name::new(&it.value, it.span));
    let arguments = element.attributes.iter().filter(|it| it.name != "name").map(argument);
    Some(Call::new(sort(element)?, mention(element, "name")?, arguments.collect()))
}

fn sort(element: &Element) -> Option<Sort> {
    Sort::ALL.into_iter().find(|sort| sort.word() == element.name)
}

impl Reader<'_> {
    pub(super) fn stage(&mut self, root: &Element) {
        let stages = values::one_of(&[("draft", false), ("final", true)]);
        let is_final = self.get(root, "stage", stages).unwrap_or_default();
        for (index, world) in root.children("world").enumerate() {
            if !is_final {
                self.error(Manuscript::not_final(world.tag, "a <world>"));
            } else if index > 0 {
                self.error(Problem::error(world.tag, "a plot has one <world>"));
            } else if world.attribute("version").is_some() {
                let version = check_version(world, self.problems);
                self.problems.keep(version);
            }
        }
        self.plot.draft = root.value("draft").map(str::to_owned);
        self.plot.world =
            is_final.then(|| root.child("world").map(|it| self.world(it)).unwrap_or_default());
    }

    pub(super) fn query(&mut self, element: &Element) -> Option<Condition> {
        if let Some(second) = element.children.get(1) {
            self.error(Problem::error(second.tag, "put all these tests in one <stand-in>"));
        }
        let stand_in = element.child("stand-in").map(|it| self.tests(it));
        Some(Condition::World(Query { call: call(element)?, stand_in }.into()))
    }

    fn world(&mut self, root: &Element) -> World {
        let mut world = World::default();
        world.name = root.value("name").map(str::to_owned);
        for element in root.children("type") {
            let Some(name) = self.declared(element) else { continue };
            if world.has_type(&name.text) {
                let message = format!("there is a type `{}` already", name.text);
                self.error(Problem::error(name.span, message));
            }
            let values = element.attribute("values").map(values::names).unwrap_or_default();
            world.add_type(Type { name, label: label(element), values });
        }
        // Events and facts share their names, since a plot lists them together among its wills.
        let mut declared = HashSet::new();
        for element in &root.children {
            let Some(offer) = self.offer(element, &world) else { continue };
            if !declared.insert((offer.sort == Sort::Effect, offer.name.text.clone())) {
                let message = format!("`{}` is declared twice", offer.name.text);
                self.error(Problem::error(offer.name.span, message));
            }
            world.add_offer(offer);
        }
        world
    }

    fn offer(&mut self, element: &Element, world: &World) -> Option<Offer> {
        let (sort, mut parameters) = (sort(element)?, Vec::<Parameter>::new());
        for child in &element.children {
            let Some(name) = self.declared(child) else { continue };
            if name.text == "name" || parameters.iter().any(|it| it.name.text == name.text) {
                let message = format!("this {} has a `{}` already", sort.word(), name.text);
                self.error(Problem::error(name.span, message).hint("choose another name"));
            }
            let of = mention(child, "type");
            if let Some(of) = of.as_ref().filter(|of| !world.has_type(&of.text)) {
                let problem = Problem::error(of.span, format!("no type `{}`", of.text));
                self.error(problem.suggest(&of.text, world.type_names()));
            }
            let is_optional = self.get(child, "optional", values::boolean).unwrap_or_default();
            if is_optional && sort == Sort::Fact {
                let problem = Problem::error(child.tag, "a fact has no optional argument");
                self.error(problem.hint("its arguments together say which fact it is"));
            }
            parameters.push(Parameter { name, of, is_optional });
        }
        Some(Offer { sort, name: self.declared(element)?, label: label(element), parameters })
    }
}
