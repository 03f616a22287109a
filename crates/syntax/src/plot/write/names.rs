//! Renames what an imported format allows as a name and a plot does not, in all its uses.

use std::collections::{HashMap, HashSet};

use crate::plot::visit::Kind;
use crate::plot::{Container, Expression, Manuscript, Name};

/// Gives out names that no other has.
#[derive(Default)]
pub struct Namer {
    /// Each name that is taken, and how many have asked for it since.
    taken: HashMap<String, usize>,
}

impl Namer {
    /// `wanted`, or else that with `joiner` and a number after it.
    pub fn name(&mut self, wanted: &str, joiner: char) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let askers = self.taken.entry(wanted.to_owned()).or_default();
            *askers += 1;
            name = format!("{wanted}{joiner}{}", *askers + 1);
        }
        self.taken.insert(name.clone(), 0);
        name
    }
}

pub fn mend(plot: &mut Manuscript) {
    if plot.containers.is_empty() && !plot.fires.is_empty() {
        // Only a container can hold a `<fire>`.
        let name = Name::new("triggers", plot.span);
        plot.containers.push(Container { name, ..Container::default() });
    }
    let numbered = numbered_triggers(plot);
    let is_sound = |kind, text: &str| {
        allowed(kind, text) == text || (kind == Kind::Rule && numbered.contains(text))
    };
    // Valid names are reserved first, since they stay as they are.
    let mut namers: HashMap<Kind, Namer> = HashMap::new();
    plot.each_name(&mut |kind, name| {
        if is_sound(kind, &name.text) {
            namers.entry(kind).or_default().taken.insert(name.text.clone(), 0);
        }
    });
    plot.each_declaration(&mut |kind, name, label| {
        if !is_sound(kind, &name.text) {
            label.get_or_insert_with(|| name.text.clone());
        }
    });
    let mut mended: HashMap<(Kind, String), String> = HashMap::new();
    plot.each_name(&mut |kind, name| {
        if !is_sound(kind, &name.text) {
            let fresh =
                || namers.entry(kind).or_default().name(&allowed(kind, &name.text), joiner(kind));
            name.text = mended.entry((kind, name.text.clone())).or_insert_with(fresh).clone();
        }
    });
}

/// The triggers that have their default name, `CONTAINER#k`.
fn numbered_triggers(plot: &Manuscript) -> HashSet<String> {
    let homes = plot.containers.iter().map(|container| container.name.text.as_str());
    let mut counts: HashMap<&str, usize> =
        homes.filter(|home| allowed(Kind::Container, home) == *home).map(|it| (it, 0)).collect();
    let numbered = plot.rules.iter().filter_map(|rule| {
        let home = rule.trigger_of.as_ref().filter(|_| rule.outcome_of.is_none())?;
        let count = counts.get_mut(home.text.as_str())?;
        *count += 1;
        Some(format!("{home}#{count}")).filter(|name| *name == rule.name.text)
    });
    numbered.collect()
}

fn joiner(kind: Kind) -> char {
    if kind == Kind::Variable { '_' } else { '-' }
}

/// The nearest thing to `text` that may name something of this kind.
fn allowed(kind: Kind, text: &str) -> String {
    let is_variable = matches!(kind, Kind::Variable | Kind::Taken);
    let part = |part: &str| {
        let words = part.split(|c| !Name::allows(c) || (is_variable && c == '-'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        Some(words.join(&joiner(kind).to_string())).filter(|part| !part.is_empty())
    };
    let name = match kind {
        Kind::Will => text.trim().replace(|c| c < ' ' && !"\t\r\n".contains(c), "\u{FFFD}"),
        _ => text.split('.').filter_map(part).collect::<Vec<_>>().join("."),
    };
    match name.as_str() {
        "" => "unnamed".into(),
        _ if is_variable && (name.starts_with(char::is_numeric) || Expression::reserves(&name)) => {
            format!("_{name}")
        }
        _ => Name::normal(&name),
    }
}
