//! Lowers the calendar, places, people, choices and actions that take time to ordinary containers,
//! rules and tests. `docs/architecture.md` lists what each becomes.
//!
//! All that happens by itself is an instant rule, so it costs no step and no turn. Nothing counts
//! steps: whatever waits tests the age of a token. Every part has a name made of the author's
//! names, so that saves and luck outlast edits, and the span of what it stands for.

mod activities;
mod calendar;
mod choices;
mod clock_names;
mod durations;
mod embodied;
mod errands;
mod every;
mod map;
mod migrations;
mod parts;
mod people;
mod routines;
mod situations;
mod titles;
mod walks;

use std::collections::{BTreeMap, HashSet};
use std::mem::take;

pub use self::embodied::{ARRIVED, IDLING, WALKING, about};
use self::map::Map;
use self::people::Person;
use crate::plot::visit::Kind;
use crate::plot::{
    CALENDAR_NAMES, Condition, Length, Manuscript, Name, Order, Ordered, Rule, Step, StorySetting,
};
use crate::source::{Problems, Span};

/// Returns whether there was anything to lower.
pub fn lower(plot: &mut Manuscript, problems: &mut Problems) -> bool {
    if !has_work(plot) {
        return false;
    }
    let StorySetting { first_weekday, places, groups, mut roads, people } = take(&mut plot.setting);
    plot.glossary.first_weekday = first_weekday;
    let map = Map::new(places, &groups, &roads, plot.clock, problems);
    let mut rules = take(&mut plot.rules);
    let mut lowerer = Lowerer {
        plot,
        problems,
        map,
        people: Vec::new(),
        cycles: BTreeMap::new(),
        interruptions: Vec::new(),
        order_names: HashSet::new(),
    };
    if !lowerer.add_people(&people) {
        // Further errors would only follow from that one.
        *plot = Manuscript { span: plot.span, ..Manuscript::default() };
        return true;
    }
    for rule in &mut rules {
        lowerer.orders(&rule.name.clone(), rule);
    }
    for road in &mut roads {
        let ends = Vec::from_iter(road.between.iter().map(|it| it.text.as_str())).join("~");
        lowerer.orders(&Name::new(&format!("road~{ends}"), road.rule.span), &mut road.rule);
    }
    lowerer.find_haunts();
    lowerer.actions(&mut rules);
    lowerer.walks(&roads);
    for person in 0..lowerer.people.len() {
        lowerer.errands(person);
        lowerer.arrivals(person);
    }
    // The author's rules keep their indices.
    lowerer.plot.rules.splice(..0, rules);
    lowerer.plans();
    lowerer.situations();
    lowerer.clock_names();
    lowerer.declare_people();
    lowerer.declare_cycles();
    titles::give(plot);
    note_conclusions(plot);
    true
}

fn note_conclusions(Manuscript { rules, glossary, .. }: &mut Manuscript) {
    let stages = [Stage::Completion, Stage::Interruption, Stage::Arrival].map(Stage::priority);
    let ends = rules.iter().filter(|rule| rule.is_timed && stages.contains(&rule.priority));
    let ends: HashSet<&str> = ends.map(|rule| rule.name.text.as_str()).collect();
    let all =
        rules.iter().filter(|it| ends.contains(&*it.outcome_of.as_ref().unwrap_or(&it.name).text));
    glossary.conclusions = all.map(|rule| rule.name.text.clone()).collect();
}

fn has_work(plot: &mut Manuscript) -> bool {
    let StorySetting { first_weekday: _, places, groups, roads, people } = &plot.setting;
    let mut found = places.len() + groups.len() + roads.len() + people.len() > 0;
    found |= plot.rules.iter().any(|rule| rule.acting.is_some() || !rule.orders.is_empty());
    plot.each_test(|test| found |= matches!(test.condition, Condition::Situation(_)));
    let undeclared = undeclared_calendar_names(plot);
    if !found && !plot.is_generated {
        plot.each_name(&mut |kind, name| {
            found |= kind == Kind::Variable && undeclared.contains(&name.text.as_str());
        });
    }
    found
}

/// An author's own variable hides the calendar's of the same name.
fn undeclared_calendar_names(plot: &Manuscript) -> Vec<&'static str> {
    let declared =
        plot.variables.iter().map(|it| &it.name).chain(plot.values.iter().map(|it| &it.name));
    let is_free = |name: &&str| declared.clone().all(|it| it.text != *name);
    CALENDAR_NAMES.into_iter().filter(is_free).collect()
}

struct Lowerer<'a> {
    plot: &'a mut Manuscript,
    problems: &'a mut Problems,
    map: Map,
    people: Vec<Person>,
    /// Each period that some window has, in steps, with the first such window.
    cycles: BTreeMap<Step, Span>,
    /// The actions that some `<interrupt>` names.
    interruptions: Vec<Name>,
    order_names: HashSet<String>,
}

/// The order in which the instant rules are tried. All come before the author's.
#[derive(Clone, Copy)]
enum Stage {
    Renewal = 1,
    Calendar,
    Every,
    Completion,
    Interruption,
    /// A request to interrupt somebody who was not busy is dropped.
    Lapse,
    Relocation,
    Arrival,
    Stay,
    Departure,
    Migration,
}

impl Stage {
    fn priority(self) -> i32 {
        i32::MAX - self as i32
    }
}

impl Lowerer<'_> {
    /// Turns the orders of `rule`, and of the blocks in it, into puts that other rules answer.
    fn orders(&mut self, owner: &Name, rule: &mut Rule) {
        rule.each_block(&mut |block| {
            for Order { span, who, what } in take(&mut block.orders) {
                match what {
                    Ordered::Send { to, is_at_once, stay } => {
                        for person in self.find_people(&who, span) {
                            self.send((owner, block), (person, &to), is_at_once, &stay, span);
                        }
                    }
                    Ordered::Resume => {
                        for person in self.find_people(&who, span) {
                            self.resume(block, person, span);
                        }
                    }
                    Ordered::Interrupt { action: Some(action) } => {
                        self.find_named_people(&who);
                        self.interrupt_action(block, action, span);
                    }
                    Ordered::Interrupt { action: None } => {
                        for person in self.find_people(&who, span) {
                            self.interrupt_person(block, person, span);
                        }
                    }
                    Ordered::Every(rule) => self.every(owner, block, *rule),
                }
            }
        });
    }

    /// A name for one of the orders of `owner`, with a number if there are several alike.
    fn order_name(&mut self, owner: &Name, part: &str) -> Name {
        let mut name = parts::derived(owner, &format!("~{part}"));
        for number in 2.. {
            if self.order_names.insert(name.text.clone()) {
                break;
            }
            name = parts::derived(owner, &format!("~{part}~{number}"));
        }
        name
    }

    /// A duration in whole steps.
    fn steps(&self, length: Length) -> Step {
        self.plot.clock.steps(length).unwrap_or(0)
    }
}
