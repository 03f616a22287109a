//! People who have a body in the game, as in Brom and Abonyi's final plots. Whatever sets one off or
//! makes one busy gives the game a plan, and a walk ends when the game tells of the arrival.

use super::parts::{Parts, derived, taken};
use super::people::{Person, Status};
use super::{Lowerer, Stage};
use crate::plot::glossary::{DOING, IDLE, PLACE};
use crate::plot::{Call, Condition, Name, Query, Rule, Sort, Statement, Step, Test, Tokens};

/// The event, and the two plans that are no action's name.
pub const ARRIVED: &str = "arrived";
pub const WALKING: &str = "walk";
pub const IDLING: &str = "idle";

/// If the game tells of no arrival, a walk is over after so many times its length.
pub const PATIENCE: Step = 2;

/// A call that has `actor` and these other arguments.
pub fn about(sort: Sort, name: &str, actor: &Name, arguments: &[(&str, &str)]) -> Call {
    let named = |text: &str| Name::new(text, actor.span);
    let arguments = arguments.iter().copied().chain([("actor", actor.text.as_str())]);
    Call::new(sort, named(name), arguments.map(|it| (named(it.0), named(it.1))).collect())
}

/// The word that a move of a person's token gives that field.
fn word<'a>(tokens: &'a Tokens, field: &str) -> Option<&'a str> {
    let (_, to) = tokens.with.0.iter().find(|it| it.0.text == field)?;
    to.as_variable()?.text.strip_prefix('\'')?.strip_suffix('\'')
}

impl Lowerer<'_> {
    /// Adds the rules that hear of the person's arrivals. Returns the test that one just has.
    pub(super) fn news_of_arrival(&mut self, person: usize) -> Option<Test> {
        let who = Some(&self.people[person]).filter(|it| it.is_awaited && !it.trips.is_empty())?;
        let (name, places) = (who.name.clone(), who.destinations.clone());
        let parts = Parts(name.span);
        let news = parts.token(&self.container_of(person, ARRIVED));
        for place in places {
            let at = &self.map.name(place).text;
            let call = about(Sort::Event, ARRIVED, &name, &[("at", at)]);
            let tests = vec![
                parts.has(self.person(person, Some(&[place]), Status::Walking, parts)),
                parts.test(Condition::World(Query { call, stand_in: None }.into())),
            ];
            let (name, puts) = (derived(&name, &format!("~is-seen-at~{at}")), vec![news.clone()]);
            let rule =
                Rule { name, span: parts.0, is_hidden: true, tests, puts, ..Rule::default() };
            self.plot.rules.push(rule);
        }
        // It goes before they can set out again.
        let forgets = parts.instant(derived(&name, "~is-there"), Stage::Stay);
        self.plot.rules.push(Rule { takes: vec![taken(news.clone())], ..forgets });
        Some(parts.has(news))
    }

    /// Tells the game where each embodied person starts, and of all that they then do. Call it once
    /// every rule is there.
    pub(super) fn plans(&mut self) {
        for person in self.people.iter().filter(|it| it.is_embodied) {
            for rule in &mut self.plot.rules {
                let mut own = rule.takes.iter().map(|it| &it.tokens);
                let Some(tokens) = own.find(|it| it.container.text == person.name.text) else {
                    continue;
                };
                let is_moved_at_once = rule.priority == Stage::Relocation.priority();
                let plan = match (word(tokens, PLACE), word(tokens, DOING)) {
                    (Some(at), _) if is_moved_at_once => tell(person, "create", &[("at", at)]),
                    (Some(at), _) => tell(person, "plan", &[("plan", WALKING), ("at", at)]),
                    (_, Some(IDLE)) => tell(person, "plan", &[("plan", IDLING)]),
                    (_, Some(action)) => tell(person, "plan", &[("plan", action)]),
                    (None, None) => continue,
                };
                rule.body.insert(0, plan);
            }
            let Some(start) = person.timetable.start else { continue };
            let appears = derived(&person.name, "~appears");
            self.plot.rules.push(Rule {
                times: Some(1),
                body: vec![tell(person, "create", &[("at", &self.map.name(start).text)])],
                ..Parts(person.name.span).instant(appears, Stage::Renewal)
            });
        }
    }
}

fn tell(person: &Person, effect: &str, arguments: &[(&str, &str)]) -> Statement {
    Statement::Effect(about(Sort::Effect, effect, &person.name, arguments))
}
