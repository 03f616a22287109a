//! Puts tests of people into words: "Ilse is in the kitchen until 13:00".

use std::collections::BTreeSet;

use petriplot_syntax::plot::Step;
use petriplot_syntax::plot::glossary::UNDER_WAY;

use super::calendar::{Foresight, time_after};
use super::{Asker, Reason, Truth};
use crate::net::{Condition, Id, Kind, Named, Net, Pattern, Person, Test, Whereabouts};
use crate::step::{Known, State};

/// How many times at which something may change are looked at, in foreseeing a departure.
const NEAR: usize = 40;
/// Lists of places are cut off after so many.
const FEW: usize = 4;

impl Net {
    /// "in the kitchen", "on the way to the inn", "busy with “Sweep” at the inn".
    pub fn whereabouts(&self, Whereabouts { place, is_walking, doing }: Whereabouts) -> String {
        let place = &self.setting.places[place];
        match doing {
            Some(action) => format!("busy with “{}” {}", self.rules[action].title(), place.phrase),
            None if is_walking => format!("on the way to {}", place.title()),
            None => place.phrase.clone(),
        }
    }

    /// When the person whose token is of this kind leaves, arrives or is done, if nothing else
    /// happens first. None if that is not soon, or is up to luck or the player.
    pub fn next_move(&self, state: &State, person: &Person, kind: Id<Kind>) -> Option<Step> {
        let foresight = Foresight { net: self, state: Some(state) };
        let is_walking = |kind| person.as_kind(kind).is_some_and(|it| it.is_walking);
        let moves = self.instants.iter().map(|&rule| &self.rules[rule]).filter_map(|rule| {
            let own =
                rule.takes.iter().find(|it| it.pattern.container == Some(person.container))?;
            let found = own.pattern.matches.iter().position(|it| it.kind == kind)?;
            rule.takes
                .iter()
                .all(|it| it.pattern.cells().any(|it| state.cells[it] > 0))
                .then_some(())?;
            let step = foresight.next(&rule.state_tests, true, state.now, NEAR)?;
            // A walk is counted from the last step in which they are still there.
            Some(step - Step::from(own.onward.get(found).copied().is_some_and(is_walking)))
        });
        moves.min()
    }

    /// What a test of one person asks of them, such as "at the inn" or "free".
    fn asked_of(&self, person: &Person, pattern: &Pattern) -> String {
        let asked = Vec::from_iter(pattern.matches.iter().filter_map(|it| person.as_kind(it.kind)));
        let places = BTreeSet::from_iter(asked.iter().map(|it| it.place));
        let is_like =
            |it: &&Whereabouts| asked.iter().any(|asked| asked.is_walking == it.is_walking);
        let alike = person.kinds.iter().map(|it| &it.1).filter(is_like);
        let is_anywhere = alike.clone().all(|it| places.contains(&it.place));
        let places = places.iter().map(|&place| &self.setting.places[place]);
        match &asked[..] {
            [] => "where they never are".into(),
            _ if asked.iter().all(|it| it.is_walking) && is_anywhere => "on the way".into(),
            _ if asked.iter().all(|it| it.is_walking) => {
                format!("on the way to {}", either(places.map(Named::title)))
            }
            [Whereabouts { doing: Some(action), .. }, ..]
                if asked.iter().all(|it| it.doing == Some(*action)) =>
            {
                format!("busy with “{}”", self.rules[*action].title())
            }
            _ if asked.iter().all(|it| it.doing.is_some()) => "busy".into(),
            _ if is_anywhere && asked.iter().all(|it| it.doing.is_none()) => "free".into(),
            _ => either(places.map(|it| it.phrase.as_str())),
        }
    }
}

fn either<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut words = Vec::from_iter(words);
    if words.len() > FEW {
        words.splice(FEW - 1.., ["elsewhere"]);
    }
    listed(&words, "or")
}

fn listed(words: &[&str], joiner: &str) -> String {
    match words.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {joiner} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

fn is_you(person: &Person) -> bool {
    person.title().eq_ignore_ascii_case("you")
}

/// The person that a pattern is about, unless it tests their age.
fn subject<'a>(net: &'a Net, pattern: &Pattern) -> Option<&'a Person> {
    net.setting
        .person_in(pattern.container?)
        .filter(|_| pattern.age.is_none() && pattern.count == 1)
}

/// The person and the duration, for a pattern that tests how long they have walked or been busy.
fn occupation<'a>(net: &'a Net, pattern: &Pattern) -> Option<(&'a Person, String)> {
    let length = net.clock.duration(net.waits[pattern.age?].law.shortest);
    Some((net.setting.person_in(pattern.container?)?, length))
}

/// The title of the action with no doer that has a token in the pattern's container.
fn under_way<'a>(net: &'a Net, pattern: &Pattern) -> Option<&'a str> {
    let name = net.containers[pattern.container?].name().strip_suffix(UNDER_WAY)?;
    Some(net.rules[net.rules.find(name)?].title()).filter(|_| pattern.age.is_none())
}

/// The people of a `<with>`, which is a choice of places that they are all at, and those places.
fn company<'a>(net: &'a Net, test: &Test) -> Option<(Vec<&'a Person>, Vec<&'a str>)> {
    let Condition::Any(choices) = &test.condition else { return None };
    let (mut people, mut places) = (Vec::<&Person>::new(), Vec::new());
    for choice in choices {
        let Condition::All(tests) = &choice.condition else { return None };
        let patterns = tests.iter().map(|it| it.pattern().filter(|_| it.span == tests[0].span));
        let patterns: Vec<_> = patterns.collect::<Option<_>>()?;
        people = patterns.iter().map(|it| subject(net, it)).collect::<Option<_>>()?;
        let place = people.first()?.as_kind(patterns[0].matches.first()?.kind)?.place;
        places.push(net.setting.places[place].phrase.as_str());
    }
    (people.len() > 1).then_some((people, places))
}

/// Whom a pattern is about and what it asks of them, such as "at the inn". None for any other.
pub fn asked_of_person<'a>(net: &'a Net, pattern: &Pattern) -> Option<(&'a Person, String)> {
    subject(net, pattern).map(|person| (person, net.asked_of(person, pattern)))
}

/// What it takes for a pattern of a person to come out as `wanted`. None for any other.
pub fn needed_person(net: &Net, pattern: &Pattern, wanted: bool) -> Option<String> {
    let not = if wanted { "" } else { "not " };
    if let Some(action) = under_way(net, pattern) {
        return Some(format!("`{action}` {not}to be under way"));
    }
    if let Some((person, length)) = occupation(net, pattern) {
        let how = net.asked_of(person, pattern);
        return Some(format!("{} {not}to have been {how} for {length}", person.title()));
    }
    let person = subject(net, pattern)?;
    Some(format!("{} {not}to be {}", person.title(), net.asked_of(person, pattern)))
}

/// The same for a `<with>`.
pub fn needed_company(net: &Net, test: &Test, wanted: bool) -> Option<String> {
    let (people, places) = company(net, test)?;
    let names = listed(&Vec::from_iter(people.iter().map(|it| it.title())), "and");
    Some(format!("{names} {}to be together{}", if wanted { "" } else { "not " }, meeting(&places)))
}

fn meeting(places: &[&str]) -> String {
    if places.len() > 2 { String::new() } else { format!(" {}", listed(places, "or")) }
}

impl Asker<'_> {
    /// "Ilse is in the kitchen until 13:00".
    fn status(self, person: &Person) -> Option<String> {
        let (net, state) = (self.net, self.run.state());
        let (kind, whereabouts) = person.now(&state.cells)?;
        let until = net.next_move(state, person, kind);
        let until = until.map(|step| format!(" until {}", time_after(net, step, state.now)));
        let is = if is_you(person) { "are" } else { "is" };
        let (who, how) = (person.title(), net.whereabouts(whereabouts));
        Some(format!("{who} {is} {how}{}", until.unwrap_or_default()))
    }

    /// None for a pattern that is not of a person.
    pub(super) fn person(self, pattern: &Pattern, wanted: bool) -> Option<Reason> {
        if let Some((person, _)) = occupation(self.net, pattern) {
            let has = self.at_worst_and_best(|draws| self.view().has(pattern, draws));
            let truth =
                if has == Truth::Maybe { has } else { ((has == Truth::Yes) == wanted).into() };
            let text = format!(
                "{}; needs {}",
                self.status(person)?,
                needed_person(self.net, pattern, wanted)?
            );
            return Some(Reason::new(truth, pattern.span, text));
        }
        let person = subject(self.net, pattern)?;
        let (status, (_, now)) = (self.status(person)?, person.now(&self.run.state().cells)?);
        let holds = self.view().has(pattern, &mut Known) == wanted;
        let is_only_busy = now.doing.is_some()
            && pattern
                .matches
                .iter()
                .any(|it| person.as_kind(it.kind) == Some(Whereabouts { doing: None, ..now }));
        let needs = if is_you(person) { "need" } else { "needs" };
        let text = match (holds, wanted) {
            (true, _) => status.clone(),
            (false, false) => format!("{status}, and must not be"),
            (false, true) if is_only_busy => format!("{status}, and {needs} to be free"),
            (false, true) => {
                format!("{status}, and {needs} to be {}", self.net.asked_of(person, pattern))
            }
        };
        Some(Reason::new(holds, pattern.span, text).in_short(status))
    }

    /// None unless the pattern tells whether an action is taking its time.
    pub(super) fn under_way(self, pattern: &Pattern, wanted: bool) -> Option<Reason> {
        let action = under_way(self.net, pattern)?;
        let has = self.view().has(pattern, &mut Known);
        let text = format!("`{action}` is {}under way", if has { "" } else { "not " });
        Some(Reason::new(has == wanted, pattern.span, text))
    }

    /// None for a test that is no `<with>`.
    pub(super) fn together(self, test: &Test, wanted: bool) -> Option<Reason> {
        let (people, places) = company(self.net, test)?;
        let each: Vec<String> = people.iter().map(|it| self.status(it)).collect::<Option<_>>()?;
        let holds = self.view().holds(test, &mut Known) == wanted;
        let lack = match (holds, wanted) {
            (true, _) => String::new(),
            (false, true) => format!("; needs them together{}", meeting(&places)),
            (false, false) => "; needs them apart".into(),
        };
        let reason = Reason::new(holds, test.span, each.join(", and ") + &lack);
        Some(reason.in_short(each.last()?))
    }
}
