//! Lowers the tests of the calendar and of people, and `<fired>` of an action that takes time.

use std::collections::HashMap;

use super::Lowerer;
use super::parts::Parts;
use super::people::Status;
use crate::plot::glossary::UNDER_WAY;
use crate::plot::{Condition, Manuscript, Name, Situation, Test};
use crate::source::{Problem, Slip, list};

impl Lowerer<'_> {
    pub(super) fn situations(&mut self) {
        for rule in self.plot.rules.iter_mut().filter(|it| it.is_instant && !it.is_timed) {
            for test in Test::all_in(&rule.tests).filter(|it| it.condition.is_window()) {
                let problem = Problem::error(test.span, "an instant action cannot test the time");
                self.problems.add(problem.hint(r#"write instant="timed", or remove `instant`"#));
                rule.is_timed = true;
            }
        }
        let activities = self.plot.glossary.activities.iter();
        let ends: HashMap<_, _> =
            activities.map(|it| (it.0.text.clone(), it.1.text.clone())).collect();
        self.rewrite_tests(&mut |lowerer, test| {
            if let Condition::Fired { rule, .. } = &mut test.condition {
                ends.get(&rule.text).inspect(|done| rule.text.clone_from(done));
            } else if let Some(situation) = test.condition.situation() {
                *test = lowerer.situation(situation, Parts(test.span));
            }
        });
    }

    /// As [`Manuscript::rewrite_tests`]. Meanwhile the plot has no rule and nothing else with tests.
    pub(super) fn rewrite_tests(&mut self, change: &mut impl FnMut(&mut Self, &mut Test)) {
        let mut owners = Manuscript::default();
        swap_tested_parts(self.plot, &mut owners);
        owners.rewrite_tests(&mut |test| change(self, test));
        swap_tested_parts(self.plot, &mut owners);
    }

    fn situation(&mut self, situation: &Situation, parts: Parts) -> Test {
        let mut tests = Vec::new();
        match situation {
            Situation::Window(window) => return self.window(window, parts.0),
            Situation::At { who, places } => {
                for person in self.find_people(who, parts.0) {
                    let places = self.haunts_among(person, places);
                    tests.push(parts.has(self.person(
                        person,
                        Some(&places),
                        Status::Present,
                        parts,
                    )));
                }
            }
            Situation::With { who, places } if places.len() == 1 => {
                let (who, places) = (self.company_in(who, parts), places.clone());
                return self.situation(&Situation::At { who, places }, parts);
            }
            Situation::With { who, places } => return self.together(who, places, parts),
            Situation::Walking { who, to } => {
                for person in self.find_people(who, parts.0) {
                    let to = (!to.is_empty()).then(|| self.haunts_among(person, to));
                    tests.push(parts.has(self.person(
                        person,
                        to.as_deref(),
                        Status::Walking,
                        parts,
                    )));
                }
            }
            Situation::Busy { who, action } => return self.busy(who, action.as_ref(), parts),
        }
        parts.all(tests)
    }

    /// Those of a `<with>`: one person is with the played one.
    pub(super) fn company(&self, who: &[Name]) -> Vec<Name> {
        let played = self.played().filter(|_| who.len() == 1).map(|it| &self.people[it].name);
        let played = played.filter(|it| it.text != who[0].text);
        played.map(|it| Name::new(&it.text, who[0].span)).into_iter().chain(who.to_vec()).collect()
    }

    /// The same, with an error for somebody who is alone.
    fn company_in(&mut self, who: &[Name], parts: Parts) -> Vec<Name> {
        let company = self.company(who);
        if let [alone] = &company[..] {
            let problem = Problem::error(parts.0, format!("`{alone}` is with nobody here"));
            self.problems.add(problem.hint("name two or more people, or one who is not played"));
        }
        company
    }

    fn together(&mut self, who: &[Name], places: &[Name], parts: Parts) -> Test {
        let company = self.company_in(who, parts);
        let people = self.find_named_people(&company);
        let mut shared = match places {
            [] => Vec::from_iter(0..self.map.places.len()),
            _ => self.map.find_all(places, self.problems),
        };
        shared.retain(|place| people.iter().all(|&it| self.people[it].haunts.contains(place)));
        if shared.is_empty() {
            let problem =
                Problem::slip(Slip::NoMatch, parts.0, "these people are never at the same place");
            self.problems.add(problem.hint("no routine, road or <send> brings them together"));
        }
        let all_at = |place: &[usize]| {
            let each =
                people.iter().map(|&it| self.person(it, Some(place), Status::Present, parts));
            parts.all(each.map(|token| parts.has(token)))
        };
        parts.any(shared.chunks(1).map(all_at))
    }

    fn busy(&mut self, who: &[Name], action: Option<&Name>, parts: Parts) -> Test {
        if action.is_some_and(|action| !self.find_activity(action)) {
            return parts.all([]);
        }
        let does =
            |person: usize, action: &Name| self.people[person].activities.contains(&action.text);
        let doer = action.and_then(|it| (0..self.people.len()).find(|&person| does(person, it)));
        let people = match (action, doer) {
            (Some(action), None) if who.is_empty() => {
                return parts.has(parts.token(&parts.name(&format!("{action}{UNDER_WAY}"))));
            }
            (_, Some(doer)) if who.is_empty() => vec![doer],
            _ => self.find_people(who, parts.0),
        };
        let mut tests = Vec::new();
        for person in people {
            let (name, activities) = (&self.people[person].name, &self.people[person].activities);
            if let Some(action) = action.filter(|it| !activities.contains(&it.text)) {
                let problem =
                    Problem::error(action.span, format!("`{name}` does not do `{action}`"));
                self.problems.add(problem.hint("an action's `who` says who does it"));
                continue;
            }
            let status = action.map_or(Status::Busy, |it| Status::Doing(&it.text));
            tests.push(parts.has(self.person(person, None, status, parts)));
        }
        parts.all(tests)
    }

    /// Looks the places up, and warns of those that the person never comes to.
    pub(super) fn haunts_among(&mut self, person: usize, names: &[Name]) -> Vec<usize> {
        let places = self.map.find_all(names, self.problems);
        let person = &self.people[person];
        if let Some(name) =
            names.first().filter(|_| places.iter().all(|it| !person.haunts.contains(it)))
        {
            let names = list(names, "or");
            let problem = Problem::slip(
                Slip::NoMatch,
                name.span,
                format!("`{}` is never at {names}", person.name),
            );
            self.problems.add(problem.hint("no routine, road or <send> takes them there"));
        }
        places
    }
}

fn swap_tested_parts(a: &mut Manuscript, b: &mut Manuscript) {
    macro_rules! swap {
        ($($list:ident),*) => { $(std::mem::swap(&mut a.$list, &mut b.$list);)* };
    }
    swap!(rules, fires, conflicts, endings, nevers, possibles, players);
}
