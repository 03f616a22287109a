//! Places, roads, people and their routines, and the tests of them.

use super::calendar::{duration, recurring_time};
use super::{Reader, label, mention, values};
use crate::plot::{Name, Person, Place, PlaceGroup, Road, Routine, Rule, Situation};
use crate::source::Problem;
use crate::source::xml::{Attribute, Element};

impl Reader<'_> {
    pub(super) fn place(&mut self, element: &Element) -> Option<()> {
        let name = self.declared(element)?;
        let takes = self.get(element, "takes", duration);
        if element.attribute("from").is_some() != element.attribute("takes").is_some() {
            let problem = Problem::error(element.tag, "a place's `from` and `takes` go together");
            self.error(problem.hint(r#"such as from="gate" takes="90m""#));
        }
        let place = Place {
            name,
            label: label(element),
            phrase: element.value("phrase").map(str::to_owned),
            is_private: self.get(element, "private", values::boolean).unwrap_or_default(),
            neighbours: takes.map(|takes| (self.listed(element, "from"), takes)),
            body: self.consequences_that_must_happen(element).body,
        };
        self.plot.setting.places.push(place);
        Some(())
    }

    pub(super) fn place_group(&mut self, element: &Element) -> Option<()> {
        let names = self.listed(element, "names");
        names.iter().for_each(|name| _ = self.problems.keep(values::check_name(name)));
        let apart = self.get(element, "apart", duration)?;
        self.plot.setting.groups.push(PlaceGroup { span: element.tag, names, apart });
        Some(())
    }

    pub(super) fn road(&mut self, element: &Element) -> Option<()> {
        let between = self.listed(element, "between");
        let is_one_way = self.get(element, "one-way", values::boolean).unwrap_or_default();
        let span = element.attribute("between")?.span;
        if between.len() == 1 {
            let problem = Problem::error(span, "a road is between two or more places");
            self.error(problem.hint("list their names, with spaces between"));
        } else if is_one_way && between.len() > 2 {
            let problem = Problem::error(span, "a one-way road is between two places");
            self.error(problem.hint("it leads from the first to the second"));
        }
        let rule = Rule { tests: self.tests(element), ..self.consequences(element) };
        let takes = self.get(element, "takes", duration)?;
        self.plot.setting.roads.push(Road { between, takes, is_one_way, rule });
        Some(())
    }

    pub(super) fn person(&mut self, element: &Element) -> Option<()> {
        let person = Person {
            name: self.declared(element)?,
            label: label(element),
            at: mention(element, "at"),
            is_played: self.get(element, "played", values::boolean).unwrap_or_default(),
            is_embodied: self.get(element, "embodied", values::boolean).unwrap_or_default(),
            has_stand_in: false,
            routines: element.children("routine").filter_map(|it| self.routine(it)).collect(),
        };
        if let Some(routine) = element.child("routine").filter(|_| person.is_played) {
            let problem = Problem::error(routine.tag, "a played person has no routine");
            self.error(problem.hint("the player says where they go. An action can <send> them"));
        } else if person.at.is_none() && element.child("routine").is_none() {
            let problem = Problem::error(element.tag, format!("`{}` is nowhere", person.name));
            self.error(problem.hint(r#"say where they start, with at="…""#));
        }
        self.plot.setting.people.push(person);
        Some(())
    }

    fn routine(&mut self, element: &Element) -> Option<Routine> {
        let recurrence = self.recurrence(element);
        if recurrence.every.is_none() && element.attribute("every").is_some() {
            return None;
        }
        let attribute = element.attribute("stops")?;
        let stop = |text: &str| {
            let span = |part| values::span_of(attribute, part);
            let (time, place) = text.rsplit_once(char::is_whitespace).ok_or_else(|| {
                Problem::error(span(text), "a stop is a time and a place")
                    .hint(r#"such as stops="08:00 inn, 12:00 kitchen""#)
            })?;
            let time = recurring_time(time.trim_end(), span(time), &recurrence).map_err(|it| {
                let lacks_a_comma = time.contains(char::is_whitespace) && it.hint.is_none();
                if lacks_a_comma { it.hint("put a comma between two stops") } else { it }
            })?;
            Ok((time, Name::new(place, span(place))))
        };
        let texts = attribute.value.trim_end_matches(',').split(',').map(str::trim);
        let stops = texts.filter_map(|text| self.problems.keep(stop(text))).collect();
        Some(Routine { span: element.tag, recurrence, stops })
    }

    pub(super) fn situation(&mut self, element: &Element) -> Situation {
        let who = self.listed(element, "who");
        match element.name.as_str() {
            "at" => Situation::At { who, places: self.listed(element, "place") },
            "with" => Situation::With { who, places: self.listed(element, "at") },
            "walking" => Situation::Walking { who, to: self.listed(element, "to") },
            _ => Situation::Busy { who, action: mention(element, "action") },
        }
    }

    /// The people or the places in an attribute. None if it is left out.
    pub(super) fn listed(&mut self, element: &Element, attribute: &str) -> Vec<Name> {
        let names = self.get(element, attribute, |it: &Attribute| {
            let names = Vec::from_iter(values::items(it).map(|(word, span)| Name::new(word, span)));
            match names.is_empty() {
                true => Err(Problem::error(it.span, format!("`{attribute}` is empty"))),
                false => Ok(names),
            }
        });
        let names = names.unwrap_or_default();
        self.refuse_repeats("name", names.iter());
        names
    }
}
