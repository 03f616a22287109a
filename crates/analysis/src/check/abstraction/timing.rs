//! Gives the firings of an abstract play their steps: the earliest solution of a simple temporal
//! network.

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id};
use petriplot_engine::step::State;
use petriplot_syntax::plot::{Interval, Step};

use super::branch::Branch;
use crate::check::Want;
use crate::check::search::Timetable;

/// An abstract play need not have a solution, so the search for one is given up after so many passes.
const MOST_PASSES: usize = 64;

/// What a branch did, in order.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// Any number of steps pass.
    Wait,
    Tick,
    /// The age of the kind's oldest token is in this range.
    Age(Cell, Interval),
    /// Its oldest token is now so many steps old.
    Born(Cell, Step),
    /// Its oldest token may now be another, younger one.
    Younger(Cell),
    Fired(Want),
    /// What fires next may need a step of its own.
    Apart,
}

impl Branch<'_, '_> {
    pub fn log_firings(&mut self, first: usize) {
        let fired = self.fired[first..].iter().map(|&want| Entry::Fired(want));
        self.log.iter_mut().for_each(|log| log.extend(fired.clone()));
    }

    pub fn log_wait(&mut self, limits: &[(usize, Step)]) {
        let kinds = &self.at.zone.kinds;
        let ages = limits
            .iter()
            .map(|&(clock, most)| Entry::Age(kinds[clock - 1], Interval::at_most(most)));
        self.log
            .iter_mut()
            .for_each(|log| log.extend([Entry::Wait].into_iter().chain(ages.clone())));
    }
}

/// So many steps after one of the moments at which a wait ends. Moment 0 is the start.
type Time = (usize, Step);

/// `is_instant` tells the rules that fire after the clock has ticked.
pub fn timetable(start: &State, log: &[Entry], is_instant: impl Fn(Want) -> bool) -> Timetable {
    let (mut now, mut born) = ((0, 0), HashMap::<Cell, Option<(Time, bool)>>::default());
    // Each says that the first time is no earlier than the second.
    let (mut orders, mut firings) = (Vec::<(Time, Time)>::new(), Vec::new());
    let mut breaks = 0;
    let at_start = |kind: Cell| {
        let young = start.young_of(Id::new(kind));
        let are_young =
            young.iter().map(|it| i64::from(it.count)).sum::<i64>() == start.cells[kind];
        young.iter().map(|it| ((0, it.born - start.now), true)).min().filter(|_| are_young)
    };
    for &entry in log {
        match entry {
            Entry::Wait => {
                orders.push(((now.0 + 1, 0), now));
                now = (now.0 + 1, 0);
            }
            Entry::Tick => now.1 += 1,
            Entry::Age(kind, Interval { low, high }) => {
                let Some(((moment, after), is_exact)) =
                    *born.entry(kind).or_insert_with(|| at_start(kind))
                else {
                    continue;
                };
                orders.extend((low > i64::MIN).then(|| (now, (moment, after + low))));
                orders.extend((high < i64::MAX && is_exact).then(|| ((moment, after + high), now)));
            }
            Entry::Born(kind, age) => _ = born.insert(kind, Some(((now.0, now.1 - age), true))),
            Entry::Apart => breaks += 1,
            Entry::Younger(kind) => {
                born.entry(kind)
                    .or_insert_with(|| at_start(kind))
                    .iter_mut()
                    .for_each(|it| it.1 = false);
            }
            Entry::Fired(want) => {
                firings.push(((now.0, now.1 - Step::from(is_instant(want))), breaks, want))
            }
        }
    }
    let solve = |orders: &[(Time, Time)]| {
        let mut moments = vec![start.now; now.0 + 1];
        let settles = (0..MOST_PASSES).any(|_| {
            let mut has_settled = true;
            for &((late, own), (early, other)) in
                orders.iter().filter(|it| it.0.0 > 0 && it.0.0 != it.1.0)
            {
                has_settled &= moments[late] + own >= moments[early] + other;
                moments[late] = moments[late].max(moments[early] + other - own);
            }
            has_settled
        });
        settles.then_some(moments)
    };
    let moments = solve(&orders).or_else(|| {
        orders.retain(|(late, early)| late.0 > early.0);
        solve(&orders)
    });
    let step = |(moment, after): Time| moments.as_ref().map_or(start.now, |it| it[moment]) + after;
    let steps = firings.chunk_by(|a, b| (step(a.0), a.1) == (step(b.0), b.1));
    let steps = steps.map(|it| (step(it[0].0), it.iter().map(|it| it.2).collect())).collect();
    Timetable { steps, until: step(now) }
}
