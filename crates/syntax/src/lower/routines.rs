//! Works a person's routines out as a timetable: for every step, the place that they head for.
//!
//! A routine says when somebody is at each place, so they set out earlier by the length of the way.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Lowerer;
use super::calendar::{Stretch, merged};
use super::parts::Parts;
use crate::plot::{DAY, Length, NEVER, Recurrence, Routine, Step, Test};
use crate::source::{Problem, Span};

/// The most stops that one person's routines come to, up to the last day that they name.
const MAX_STOPS: usize = 100_000;

#[derive(Default)]
pub struct Timetable {
    /// None after an error.
    pub start: Option<usize>,
    period: Step,
    /// By place, its stretches in one period. Empty if no routine recurs for ever.
    usual: BTreeMap<usize, Vec<Stretch>>,
    /// By place, the stretches in which it takes over from the usual one.
    exceptions: BTreeMap<usize, Vec<Stretch>>,
}

impl Timetable {
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.usual.keys().chain(self.exceptions.keys()).copied().chain(self.start)
    }
}

#[derive(Clone, Copy)]
struct Stop {
    step: Step,
    /// Of two stops at one time, that of the routine with the higher rank counts.
    rank: u8,
    place: usize,
    span: Span,
    /// As the routine has it.
    time: Length,
}

/// Each place, with the step from which the person heads for it or is there. In order.
type Legs = Vec<(Step, usize)>;

impl Lowerer<'_> {
    pub(super) fn timetable(&mut self, at: Option<usize>, routines: &[Routine]) -> Timetable {
        let stays_put = |start: Option<usize>| Timetable {
            start,
            exceptions: start.into_iter().map(|place| (place, vec![(0, NEVER)])).collect(),
            ..Timetable::default()
        };
        let Some(span) = routines.first().map(|it| it.span) else { return stays_put(at) };
        let Some((round, period)) = self.round(routines) else { return stays_put(at) };
        let last_day = routines.iter().flat_map(|it| &it.recurrence.days).map(|it| *it.end()).max();
        // After this, only the routines that recur for ever have a say.
        let settled = self.plot.clock.start.max(last_day.map_or(0, |day| (day + 1) * DAY));
        let mut stops = Vec::new();
        for routine in routines {
            self.add_stops(routine, settled + 4 * round, round, &mut stops);
        }
        if stops.len() > MAX_STOPS {
            let message = format!("these routines come to more than {MAX_STOPS} stops");
            self.problems
                .add(Problem::limit(span, message).hint("leave out `days`, or name fewer"));
            return stays_put(at);
        }
        stops.sort_by_key(|stop| (stop.step, Reverse(stop.rank)));
        // With no place to start at, they are wherever they would have been.
        let counts = |stop: &&Stop| at.is_none() || stop.step >= 0;
        let actual = self.legs(at, stops.iter().filter(counts), true);
        let usual = self.legs(None, stops.iter().filter(|stop| stop.rank < 2), false);
        let mut timetable =
            Timetable { start: place_in(&actual, 0), period, ..Timetable::default() };
        for (stretch, place) in stretches(&usual, &[], period) {
            timetable.usual.entry(place).or_default().push(stretch);
        }
        let end = if usual.is_empty() { NEVER } else { self.step_at(settled + 2 * round) };
        for (stretch, place) in stretches(&actual, &usual, end) {
            if place_in(&usual, stretch.0) != Some(place) {
                timetable.exceptions.entry(place).or_default().push(stretch);
            }
        }
        timetable
    }

    /// After how long the routines repeat, in milliseconds and in steps.
    fn round(&mut self, routines: &[Routine]) -> Option<(i64, Step)> {
        let rounds = routines.iter().find_map(|it| Some((it.recurrence.every?, it.span)));
        let round = match (rounds, routines) {
            (Some((every, _)), [_]) => self.milliseconds(every),
            (Some((_, span)), _) => {
                let problem = Problem::error(span, "a routine with `every` is a person's only one");
                self.problems.add(problem.hint("an action can <send> them elsewhere for a while"));
                return None;
            }
            _ if routines.iter().any(|it| !it.recurrence.weekdays.is_empty()) => 7 * DAY,
            _ if routines.iter().all(|it| !it.recurrence.days.is_empty()) => return Some((DAY, 1)),
            _ => DAY,
        };
        Some((round, self.period(round, routines[0].span)?))
    }

    /// Adds the stops of a routine, from well before the start up to `end`.
    fn add_stops(&mut self, routine: &Routine, end: i64, round: i64, stops: &mut Vec<Stop>) {
        let Recurrence { days, weekdays, every } = &routine.recurrence;
        let start = self.plot.clock.start;
        let (origin, length) = if every.is_some() { (start, round) } else { (0, DAY) };
        let rank = 2 * u8::from(!days.is_empty()) + u8::from(!weekdays.is_empty());
        let first_weekday = self.plot.glossary.first_weekday as i64;
        let applies = |&index: &i64| {
            let weekday = (index + first_weekday).rem_euclid(7) as usize;
            (days.is_empty() || days.iter().any(|days| days.contains(&(index + 1))))
                && (weekdays.is_empty() || weekdays.contains(&weekday))
        };
        let first = (start - 3 * round - origin).div_euclid(length);
        let rounds = Vec::from_iter((first..=(end - origin) / length).filter(applies));
        let mut previous = 0;
        for (time, name) in &routine.stops {
            let Some(place) = self.map.find(name, self.problems) else { continue };
            let mut offset = self.milliseconds(*time);
            if every.is_some() && offset >= round {
                let message = format!("{time} is past the end of the round");
                let hint = "a round starts at 0, and ends just before `every`";
                self.problems.add(Problem::error(name.span, message).hint(hint));
                continue;
            } else if every.is_none() && offset < previous {
                // The stops of one routine go on past midnight.
                offset += DAY;
            }
            if offset < previous || offset >= 2 * DAY.max(round) {
                let problem = Problem::error(name.span, "this stop is out of order");
                self.problems.add(problem.hint("list the earliest first"));
                continue;
            }
            previous = offset;
            let room = (MAX_STOPS + 1).saturating_sub(stops.len());
            stops.extend(rounds.iter().take(room).map(|index| {
                let step = self.step_at(origin + index * length + offset);
                Stop { step, rank, place, span: name.span, time: *time }
            }));
        }
    }

    /// The legs through `stops`. Those that cannot be walked are errors if `is_checked`.
    fn legs<'s>(
        &mut self,
        at: Option<usize>,
        stops: impl Iterator<Item = &'s Stop>,
        is_checked: bool,
    ) -> Legs {
        let mut legs = Vec::from_iter(at.map(|place| (-NEVER, place)));
        let (mut last, mut faults): (Option<&Stop>, _) = (None, BTreeMap::new());
        for stop in stops {
            if let Some(rival) = last.filter(|last| last.step == stop.step) {
                if rival.rank == stop.rank && rival.place != stop.place {
                    let [a, b] = [rival, stop].map(|it| self.map.name(it.place));
                    let message = format!("nobody can be at both `{a}` and `{b}` in one step");
                    faults.entry(stop.span).or_insert(Problem::error(stop.span, message));
                }
                continue;
            }
            match legs.last() {
                None => legs.push((-NEVER, stop.place)),
                Some(&(_, from)) if from == stop.place => {}
                Some(&(_, from)) => {
                    let since = last.map_or(0, |last| last.step);
                    let way = self.way(from, last.map(|it| it.time), stop, stop.step - since);
                    let way = way.unwrap_or_else(|problem| {
                        faults.entry(stop.span).or_insert(problem);
                        1
                    });
                    legs.push((stop.step - way + 1, stop.place));
                }
            }
            last = Some(stop);
        }
        faults.into_values().filter(|_| is_checked).for_each(|it| self.problems.add(it));
        legs
    }

    /// How many steps it takes to get to `stop`, which must be no more than the `room` for it.
    fn way(
        &self,
        from: usize,
        since: Option<Length>,
        stop: &Stop,
        room: Step,
    ) -> Result<Step, Problem> {
        let way = self.map.distance(from, stop.place);
        let way = way.ok_or_else(|| self.map.no_road(from, stop.place, stop.span))?;
        if way.max(1) <= room {
            return Ok(way.max(1));
        }
        let [from, to] = [from, stop.place].map(|it| self.map.name(it));
        let [way, room] = [way.max(1), room].map(|it| self.plot.clock.duration(it));
        let since = since.map_or("the start".into(), |it| it.to_string());
        let message = format!("this cannot be walked in time: from `{from}` to `{to}` takes {way}");
        Err(Problem::error(stop.span, message).hint(format!(
            "a routine says when somebody arrives, and from {since} to {} is only {room}",
            stop.time
        )))
    }

    /// Holds while the person's routine has them head for `place`. None if it never does.
    pub(super) fn heads_for(&mut self, person: usize, place: usize, span: Span) -> Option<Test> {
        let (parts, timetable) = (Parts(span), &self.people[person].timetable);
        let during = |stretches: Vec<Stretch>| {
            let each = merged(stretches).into_iter();
            parts.any(each.map(|(from, to)| parts.between(from, (to < NEVER).then_some(to))))
        };
        let others = timetable.exceptions.iter().filter(|it| *it.0 != place);
        let others = Vec::from_iter(others.flat_map(|it| it.1).copied());
        let own = timetable.exceptions.get(&place).cloned().map(during);
        let (period, usual) = (timetable.period, timetable.usual.get(&place).cloned());
        let usual = usual.map(|stretches| {
            let undisturbed = (!others.is_empty()).then(|| parts.not(during(others)));
            parts.all([self.periodic(period, &stretches, span)].into_iter().chain(undisturbed))
        });
        (own.is_some() || usual.is_some()).then(|| parts.any(own.into_iter().chain(usual)))
    }
}

fn place_in(legs: &Legs, step: Step) -> Option<usize> {
    Some(legs[..legs.partition_point(|leg| leg.0 <= step)].last()?.1)
}

/// The steps from 0 to `end`, cut wherever `legs` or `others` change, with the place in `legs`.
fn stretches(legs: &Legs, others: &[(Step, usize)], end: Step) -> Vec<(Stretch, usize)> {
    let changes = legs.iter().chain(others).map(|leg| leg.0).filter(|it| (0..end).contains(it));
    let mut cuts = Vec::from_iter(changes.chain([0, end]));
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).filter_map(|it| Some(((it[0], it[1]), place_in(legs, it[0])?))).collect()
}
