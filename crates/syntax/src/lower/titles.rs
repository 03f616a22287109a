//! Gives each hidden part a label in the author's words, for wherever one has to be named.

use std::collections::HashMap;

use crate::plot::glossary::HIDDEN;
use crate::plot::{Manuscript, Name};

pub fn give(plot: &mut Manuscript) {
    let titled = |name: &Name, label: &Option<String>| {
        (name.text.clone(), label.clone().unwrap_or_else(|| name.text.clone()))
    };
    let rules: HashMap<_, _> = plot.rules.iter().map(|it| titled(&it.name, &it.label)).collect();
    let places: HashMap<_, _> =
        plot.glossary.places.iter().map(|it| titled(&it.0, &it.1)).collect();
    let is_person = |name: &Name| plot.glossary.people.iter().any(|it| it.0.text == name.text);
    let people = plot.containers.iter().filter(|it| is_person(&it.name));
    let people: HashMap<_, _> = people.map(|it| titled(&it.name, &it.label)).collect();
    let title = |name: &str| {
        let parts = Vec::from_iter(name.split(HIDDEN));
        let place = parts.last().and_then(|&it| places.get(it));
        match (people.get(parts[0]), parts[1], place) {
            (Some(who), "heads-for", Some(place)) => format!("{who}, setting out for {place}"),
            (Some(who), "is-moved-to", Some(place)) => {
                format!("{who}, reaching {place}")
            }
            (Some(who), "arrives", _) => format!("{who}, arriving"),
            _ => match rules.get(parts[0]).or(people.get(parts[0])) {
                Some(owner) => owner.clone(),
                None if matches!(parts[0], "road" | "choices") => format!("the {}", parts[0]),
                None => "the calendar".into(),
            },
        }
    };
    let labels = plot.rules.iter_mut().map(|it| (&it.name, &mut it.label));
    let labels = labels.chain(plot.containers.iter_mut().map(|it| (&it.name, &mut it.label)));
    for (name, label) in labels.filter(|it| it.0.text.contains(HIDDEN)) {
        *label = Some(title(&name.text));
    }
}
