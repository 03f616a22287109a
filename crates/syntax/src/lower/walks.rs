//! Setting out and arriving. A played person has a will for each place, and takes one road at a time.

use std::collections::BTreeMap;

use super::embodied::PATIENCE;
use super::parts::{Parts, binary, derived, joined};
use super::people::{Status, changed};
use super::{Lowerer, Stage};
use crate::plot::glossary::{PLACE, TRIP};
use crate::plot::{
    Condition, Expression, Name, Operator, Place, Road, Rule, Step, Take, Tokens, Will,
};

impl Lowerer<'_> {
    /// Sends the person's `token` off to a place, by whichever of the `ways` starts where they are.
    pub(super) fn setting_out(
        &mut self,
        person: usize,
        token: Tokens,
        ways: &[(usize, Step)],
        place: usize,
    ) -> Take {
        let (parts, is_played) = (Parts(token.span), self.people[person].is_played);
        let mut by_trip = BTreeMap::<Step, Vec<usize>>::new();
        for &(from, way) in ways {
            // A walk of one step is over by the next. It is a walk only if its end is told of.
            let is_walked = way > 1 || (is_played && from != place);
            by_trip.entry(if is_walked { way.max(1) } else { 0 }).or_default().push(from);
        }
        by_trip.remove(&0);
        self.people[person].trips.extend(by_trip.keys());
        self.people[person].destinations.extend((!by_trip.is_empty()).then_some(place));
        let trip = |(&trip, origins): (&Step, &Vec<usize>)| {
            binary(self.is_among(origins, parts), Operator::Times, Expression::Number(trip))
        };
        let trip = joined(Operator::Plus, by_trip.iter().map(trip));
        changed(token, [(PLACE, parts.word(&self.map.name(place).text)), (TRIP, trip)])
    }

    pub(super) fn walks(&mut self, roads: &[Road]) {
        for person in 0..self.people.len() {
            for place in self.people[person].haunts.clone() {
                if self.people[person].is_played && !self.map.places[place].is_private {
                    self.walks_to(person, place, roads);
                }
            }
        }
    }

    /// One action serves all the roads to a place. A road with tests or consequences has its own.
    fn walks_to(&mut self, person: usize, place: usize, roads: &[Road]) {
        let (to, who) = (&self.map.places[place], &self.people[person]);
        let (parts, title) = (Parts(to.name.span), to.label.as_ref().unwrap_or(&to.name.text));
        let (name, label) = match self.played() == Some(person) {
            true => (format!("go-{}", to.name), format!("Go to {title}")),
            false => {
                (format!("{}.go-{}", who.name, to.name), format!("{}: go to {title}", who.title()))
            }
        };
        let (mut open, mut walks) = (Vec::new(), Vec::new());
        let leading_here = self.map.roads.range((place, 0)..(place + 1, 0));
        for (&(_, from), road) in leading_here {
            let Some(rule) = road.written.map(|it| &roads[it].rule).filter(|it| !is_bare(it))
            else {
                open.push((from, road.takes));
                continue;
            };
            if !who.haunts.contains(&from) {
                continue;
            }
            let origin = &self.map.places[from];
            let name = Name::new(&format!("{name}.from-{}", origin.name), rule.span);
            let label =
                format!("{label} from {}", origin.label.as_ref().unwrap_or(&origin.name.text));
            walks.push((
                Rule { name, label: Some(label), ..rule.clone() },
                vec![(from, road.takes)],
            ));
        }
        let will = Will { name: parts.name(&name), label: Some(label) };
        // The others count too, since a save may have the person where they no longer go.
        if open.iter().any(|way| who.haunts.contains(&way.0)) {
            let (name, label) = (will.name.clone(), will.label.clone());
            walks.insert(0, (Rule { name, label, span: parts.0, ..Rule::default() }, open));
        }
        if !walks.is_empty() {
            self.add_choice(Some(person), will);
        }
        for (mut rule, ways) in walks {
            let (parts, origins) = (Parts(rule.span), Vec::from_iter(ways.iter().map(|way| way.0)));
            let token = self.person(person, Some(&origins), Status::Free, parts);
            rule.tests.push(parts.test(Condition::Will(parts.name(&name))));
            rule.takes.push(self.setting_out(person, token, &ways, place));
            self.plot.rules.push(rule);
        }
    }

    /// Adds the rules that end a person's walks. Call it once all of those are known.
    pub(super) fn arrivals(&mut self, person: usize) {
        let news = self.news_of_arrival(person);
        let patience = if news.is_some() { PATIENCE } else { 1 };
        let who = &self.people[person];
        let places = who.destinations.iter().copied().filter(|_| who.is_played).map(Some);
        for place in places.chain([None]).filter(|_| !who.trips.is_empty()) {
            let arrival = match place.map(|place| &self.map.places[place]) {
                Some(it) => self.reaching(person, it),
                None => {
                    Parts(who.name.span).instant(derived(&who.name, "~arrives"), Stage::Arrival)
                }
            };
            let (parts, places) = (Parts(arrival.span), place.as_ref().map(std::slice::from_ref));
            let walker = self.person(person, places, Status::Walking, parts);
            // The ranges leave no gap, since a save may hold a walk of a length that is gone.
            let (mut shorter, longest) = (0, who.trips.last().copied());
            let is_over = who.trips.iter().map(|&trip| {
                let lower =
                    parts.apply(TRIP, Operator::More, std::mem::replace(&mut shorter, trip));
                let upper =
                    (Some(trip) != longest).then(|| parts.apply(TRIP, Operator::AtMost, trip));
                let filter = walker.filter.clone().into_iter().chain([lower]).chain(upper);
                let filter = Some(joined(Operator::And, filter));
                parts.has(parts.aged(Tokens { filter, ..walker.clone() }, trip * patience))
            });
            let tests = vec![parts.any(is_over.chain(news.clone()))];
            let takes = vec![changed(walker, [(TRIP, Expression::Number(0))])];
            self.plot.rules.push(Rule { tests, takes, ..arrival });
        }
    }

    /// A played person's arrival is an action that everybody hears of.
    fn reaching(&self, person: usize, place: &Place) -> Rule {
        let (who, title) = (&self.people[person], place.label.as_ref().unwrap_or(&place.name.text));
        let label = match self.played() == Some(person) {
            true => format!("Reach {title}"),
            false => format!("{}: reach {title}", who.title()),
        };
        let name = derived(&who.name, &format!(".reaches.{}", place.name));
        let rule = Parts(place.name.span).instant(name, Stage::Arrival);
        Rule { label: Some(label), is_hidden: false, body: place.body.clone(), ..rule }
    }
}

fn is_bare(Rule { tests, takes, clears, puts, body, .. }: &Rule) -> bool {
    tests.len() + takes.len() + clears.len() + puts.len() + body.len() == 0
}
