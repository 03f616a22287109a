//! Sends people where their routine or a `<send>` wants them.
//!
//! A `<send>` leaves a token that stands for the errand. For each place, one instant rule makes the
//! person set out whenever they are free, elsewhere, and wanted there. So whoever is held up, or is
//! let go, finds the way back to their routine with no rule for that.

use std::collections::BTreeMap;

use super::parts::{Parts, derived, moved, taken};
use super::people::Status;
use super::{Lowerer, Stage};
use crate::plot::{Moment, Name, Rule, Stay, Step, Test, Timing, Tokens, Wait};
use crate::source::{Problem, Span};

/// Each errand is tested against all that outrank it.
const MAX_ERRANDS: usize = 256;

// A person's containers. Their tokens stand for errands.
const FOR_GOOD: &str = "sent";
const FOR_A_WHILE: &str = "errand";
/// Holds the token of an errand with `for` from when they arrive.
const STAYING: &str = "staying";
const APPOINTMENTS: &str = "appointments";
const AT_ONCE: &str = "moved";

#[derive(Clone)]
pub struct Errand {
    pub place: usize,
    pub is_at_once: bool,
    stay: Stay,
    token: Name,
    span: Span,
}

impl Errand {
    /// The errand that comes first prevails.
    fn rank(&self) -> u8 {
        match self.stay {
            Stay::For(_) | Stay::Until { from: None, .. } => 0,
            Stay::Until { from: Some(_), .. } => 1,
            Stay::ForGood => 2,
        }
    }

    fn container(&self) -> &'static str {
        [FOR_A_WHILE, APPOINTMENTS, FOR_GOOD][usize::from(self.rank())]
    }
}

impl Lowerer<'_> {
    pub(super) fn send(
        &mut self,
        (owner, block): (&Name, &mut Rule),
        (person, to): (usize, &Name),
        is_at_once: bool,
        stay: &Stay,
        span: Span,
    ) {
        let Some(place) = self.map.find(to, self.problems) else { return };
        if self.problems.keep(self.check_send(person, stay, span)).is_none() {
            return;
        }
        let (parts, who) = (Parts(span), self.people[person].name.text.clone());
        self.plot.glossary.sendings.push(([owner.clone(), parts.name(&who), to.clone()], span));
        let token = match stay {
            Stay::ForGood => parts.name(&format!("~{to}")),
            Stay::For(_) | Stay::Until { .. } => self.order_name(owner, &format!("{who}~{to}")),
        };
        let errand = Errand { place, is_at_once, stay: stay.clone(), token, span };
        let own = parts.named(&self.container_of(person, errand.container()), &errand.token);
        let ended: &[_] = match errand.rank() {
            _ if self.people[person].is_played => &[FOR_GOOD],
            0 => &[FOR_A_WHILE, STAYING],
            1 => &[],
            _ => &[FOR_A_WHILE, STAYING, APPOINTMENTS, FOR_GOOD],
        };
        block.clears.extend(ended.iter().map(|it| parts.token(&self.container_of(person, it))));
        block.clears.extend(ended.is_empty().then(|| own.clone()));
        if !(is_at_once && self.people[person].is_played) {
            block.puts.push(own);
        }
        if is_at_once {
            self.interrupt_person(block, person, span);
            let request = parts.name(&format!("~{to}"));
            block.puts.push(parts.named(&self.container_of(person, AT_ONCE), &request));
        }
        let errands = &mut self.people[person].errands;
        let is_alike =
            |it: &Errand| it.token.text == errand.token.text && it.is_at_once == is_at_once;
        if !errands.iter().any(is_alike) {
            errands.push(errand);
        }
    }

    fn check_send(&self, person: usize, stay: &Stay, span: Span) -> Result<(), Problem> {
        let step = |moment| match moment {
            Moment::Next(time) => self.step_at(time),
            Moment::Once(time) => self.step_at(self.milliseconds(time)),
        };
        let is_empty = match *stay {
            Stay::Until { from: Some(from @ Moment::Next(_)), until } => step(from) == step(until),
            Stay::Until { from: Some(from), until } => step(from) >= step(until),
            Stay::Until { from: None, .. } | Stay::For(_) | Stay::ForGood => false,
        };
        let person = &self.people[person];
        if person.is_played && !matches!(stay, Stay::ForGood) {
            Err(Problem::error(span, "a played person stays for as long as the player likes")
                .hint("to keep them there, give them an action that takes time"))
        } else if is_empty {
            Err(Problem::error(span, "this stay is empty")
                .hint("`until` is at least a step after `from`"))
        } else if person.errands.len() >= MAX_ERRANDS {
            let name = &person.name;
            Err(Problem::limit(span, format!("`{name}` is sent in more than {MAX_ERRANDS} ways")))
        } else {
            Ok(())
        }
    }

    pub(super) fn resume(&mut self, block: &mut Rule, person: usize, span: Span) {
        for container in [FOR_A_WHILE, STAYING, APPOINTMENTS, FOR_GOOD] {
            block.clears.push(Parts(span).token(&self.container_of(person, container)));
        }
    }

    /// Adds the rules that move a person, other than by the player's will.
    pub(super) fn errands(&mut self, person: usize) {
        let mut errands = self.people[person].errands.clone();
        errands.sort_by_key(Errand::rank);
        self.check_ways(person, &errands);
        let mut by_place = BTreeMap::new();
        for errand in errands.iter().filter(|it| it.is_at_once) {
            by_place.entry(errand.place).or_insert(errand.span);
        }
        by_place.into_iter().for_each(|(place, span)| self.relocation(person, place, span));
        if self.people[person].is_played {
            let walked = errands.iter().filter(|it| !it.is_at_once);
            return walked.for_each(|errand| self.played_errand(person, errand));
        }
        errands.iter().for_each(|errand| self.end_of(person, errand));
        for place in self.people[person].haunts.clone() {
            let span = self.people[person].name.span;
            let routine = self.heads_for(person, place, span);
            self.departure(person, place, &errands, routine);
        }
    }

    /// Refuses an errand that no road leads to, or none back from.
    fn check_ways(&mut self, person: usize, errands: &[Errand]) {
        let (map, person) = (&self.map, &self.people[person]);
        let Some(start) = person.timetable.start.filter(|_| !self.problems.has_errors()) else {
            return;
        };
        for &Errand { place, is_at_once, span, .. } in errands {
            let mut origins = person.haunts.iter().filter(|&&from| from != place);
            if !is_at_once && place != start && origins.all(|&it| map.distance(it, place).is_none())
            {
                self.problems.add(map.no_road(start, place, span));
            }
        }
        for &Errand { place, span, .. } in errands.iter().filter(|it| it.rank() < 2) {
            if person.timetable.places().all(|home| map.distance(place, home).is_none()) {
                self.problems.add(map.no_road(place, start, span));
            }
        }
    }

    fn relocation(&mut self, person: usize, place: usize, span: Span) {
        let (parts, to) = (Parts(span), self.map.name(place).clone());
        let name = derived(&self.people[person].name, &format!("~is-moved-to~{to}"));
        let request =
            parts.named(&self.container_of(person, AT_ONCE), &parts.name(&format!("~{to}")));
        let token = self.person(person, None, Status::NotBusy, parts);
        let ways = Vec::from_iter(self.people[person].haunts.iter().map(|&from| (from, 0)));
        let takes = vec![taken(request), self.setting_out(person, token, &ways, place)];
        self.plot.rules.push(Rule { takes, ..parts.instant(name, Stage::Relocation) });
    }

    /// A played person walks there once, and is then free to go.
    fn played_errand(&mut self, person: usize, errand: &Errand) {
        let (parts, to) = (Parts(errand.span), self.map.name(errand.place));
        let name = derived(&self.people[person].name, &format!("~heads-for~{to}"));
        let mut ways = self.ways_to(person, errand.place);
        ways.push((errand.place, 0));
        let origins = Vec::from_iter(ways.iter().map(|way| way.0));
        let token = self.person(person, Some(&origins), Status::Free, parts);
        let takes = vec![
            taken(parts.named(&self.container_of(person, FOR_GOOD), &errand.token)),
            self.setting_out(person, token, &ways, errand.place),
        ];
        self.plot.rules.push(Rule { takes, ..parts.instant(name, Stage::Departure) });
    }

    /// The other places that the person can come from, each with how far it is.
    fn ways_to(&self, person: usize, place: usize) -> Vec<(usize, Step)> {
        let origins = self.people[person].haunts.iter().filter(|&&from| from != place);
        origins.filter_map(|&from| Some((from, self.map.distance(from, place)?))).collect()
    }

    /// Adds the rules that take the errand's token when the stay is over.
    fn end_of(&mut self, person: usize, errand: &Errand) {
        let parts = Parts(errand.span);
        let token = parts.named(&self.container_of(person, errand.container()), &errand.token);
        let mut ends = parts.instant(derived(&errand.token, "~ends"), Stage::Stay);
        match &errand.stay {
            Stay::ForGood => return,
            Stay::Until { until, .. } => {
                ends.tests.push(self.has_come(*until, errand.span));
                ends.takes.push(taken(token));
            }
            Stay::For(wait) => {
                let staying = self.container_of(person, STAYING);
                let is_there = self.person(person, Some(&[errand.place]), Status::Present, parts);
                self.plot.rules.push(Rule {
                    tests: vec![parts.has(is_there)],
                    takes: vec![moved(token, &staying)],
                    ..parts.instant(derived(&errand.token, "~begins"), Stage::Stay)
                });
                ends = self.end_of_stay(ends, parts.named(&staying, &errand.token), wait);
            }
        }
        self.plot.rules.push(ends);
    }

    /// `token` is one step old in the first step of the stay.
    fn end_of_stay(&self, mut ends: Rule, token: Tokens, wait: &Wait) -> Rule {
        let parts = Parts(ends.span);
        if let Timing::Exactly(length) = wait.timing {
            ends.tests.push(parts.has(parts.aged(token.clone(), self.steps(length) + 1)));
            ends.takes.push(taken(token));
            return ends;
        }
        // Only a rule that takes a turn can draw.
        let takes = vec![taken(Tokens { age: Some(wait.clone()), ..token })];
        Rule { takes, is_instant: false, is_timed: false, priority: 0, ..ends }
    }

    /// Adds the rule by which the person sets out for `place`.
    fn departure(
        &mut self,
        person: usize,
        place: usize,
        errands: &[Errand],
        routine: Option<Test>,
    ) {
        let parts = Parts(self.people[person].name.span);
        let ways = self.ways_to(person, place);
        let (mut reasons, mut unless) = (Vec::new(), Vec::new());
        for errand in errands {
            let calls = self.calls(person, errand, &ways, place);
            match errand.place == place {
                true => reasons.push(parts.all(unless.iter().cloned().chain([calls]))),
                false => unless.push(parts.not(calls)),
            }
        }
        reasons.extend(routine.map(|routine| parts.all(unless.into_iter().chain([routine]))));
        if reasons.is_empty() {
            return;
        }
        let name =
            derived(&self.people[person].name, &format!("~heads-for~{}", self.map.name(place)));
        // A save may have them where they no longer go. From there they come at once.
        let is_stray = |from: &usize| !self.people[person].haunts.contains(from);
        let strays = (0..self.map.places.len()).filter(is_stray);
        let origins = Vec::from_iter(ways.iter().map(|way| way.0).chain(strays));
        let token = self.person(person, Some(&origins), Status::Free, parts);
        let takes = vec![self.setting_out(person, token, &ways, place)];
        let tests = vec![parts.any(reasons)];
        self.plot.rules.push(Rule { tests, takes, ..parts.instant(name, Stage::Departure) });
    }

    /// Holds if the errand has a claim on somebody who would take one of the `ways` to `place`. An
    /// appointment has one from when they would have to set out, to keep it by way of that place.
    fn calls(
        &mut self,
        person: usize,
        errand: &Errand,
        ways: &[(usize, Step)],
        place: usize,
    ) -> Test {
        let parts = Parts(errand.span);
        let mut has = |it| parts.has(parts.named(&self.container_of(person, it), &errand.token));
        let is_sent = has(errand.container());
        let (from, until) = match errand.stay {
            Stay::Until { from: Some(from), until } => (from, until),
            Stay::For(_) => return parts.any([is_sent, has(STAYING)]),
            Stay::Until { from: None, .. } | Stay::ForGood => return is_sent,
        };
        let onward = self.map.distance(place, errand.place).unwrap_or(0);
        let onward = if place == errand.place { 0 } else { onward.max(1) };
        let mut by_lead = BTreeMap::<Step, Vec<usize>>::new();
        for &(origin, way) in ways {
            by_lead.entry(way.max(1) + onward - 1).or_default().push(origin);
        }
        let mut each = Vec::new();
        for (lead, origins) in by_lead {
            let is_there = parts.has(self.person(person, Some(&origins), Status::Any, parts));
            each.push(parts.all([is_there, self.during([from, until], lead, errand.span)]));
        }
        parts.all([is_sent, parts.any(each)])
    }
}
