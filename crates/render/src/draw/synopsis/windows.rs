//! When things can happen: the clock's tests as sets of steps, the routines as timetables, and the
//! earliest that each fact can hold in the delete relaxation.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petriplot_analysis::check::{Claim, Model};
use petriplot_engine::net::{Cell, Condition, Net, Table, Test};
use petriplot_engine::step::{Progress, Run, Wills};
use petriplot_syntax::plot::{Expression, NEVER, Step};

use super::{Facts, Steps, Tracks};

/// A window that comes round more often than this counts as always open from then on.
const MAX_ROUNDS: Step = 1000;
/// The routines are followed for at most so many steps in which something fires.
const MAX_FIRINGS: usize = 10_000;

/// The steps in which `claim` can hold, if it asks only the clock and the calendar. Past `horizon`
/// a window that recurs counts as open.
pub fn clock_steps(net: &Net, claim: &Claim, horizon: Step) -> Option<Steps> {
    let each = |parts: &[Claim]| -> Option<Vec<Steps>> {
        parts.iter().map(|it| clock_steps(net, it, horizon)).collect()
    };
    let (pattern, holds) = match claim {
        Claim::All(parts) => {
            return Some(each(parts)?.iter().fold(Steps::always(), |a, b| a.and(b)));
        }
        Claim::Any(parts) => {
            return Some(each(parts)?.iter().fold(Steps::default(), |a, b| a.or(b)));
        }
        Claim::Aged(pattern, holds) => (pattern, *holds),
        Claim::Within(_) | Claim::Opaque(..) | Claim::Will(..) | Claim::Luck => return None,
    };
    let law = &net.waits[pattern.age?].law;
    let Some(container) = pattern.container else {
        return Some(if holds { Steps::from(law.shortest) } else { Steps::of([(0, law.longest)]) });
    };
    // The calendar's token is from 1 step to a whole period old.
    let period = net.setting.period_of(container)?;
    let rounds = (horizon / period + 1).min(MAX_ROUNDS);
    let old = Steps::of((0..rounds).map(|it| (it * period + law.shortest, (it + 1) * period + 1)));
    Some(if holds { old } else { old.rest() }.or(&Steps::from(rounds * period + 1)))
}

pub fn named_horizon(model: &Model) -> Step {
    let net = model.net;
    let (mut latest, mut curfew) = (0, NEVER);
    net.each_test(|test| {
        let clock = test.pattern().filter(|it| it.container.is_none()).and_then(|it| it.age);
        let law = clock.map(|it| &net.waits[it].law);
        latest = latest
            .max(law.map_or(0, |it| if it.longest < NEVER { it.longest } else { it.shortest }));
    });
    latest = net.setting.cycles.iter().map(|it| it.1).fold(latest, Step::max);
    for claim in model.endings() {
        curfew =
            curfew.min(clock_steps(net, &claim, latest).and_then(|it| it.first()).unwrap_or(NEVER));
    }
    latest.min(curfew) + 1
}

/// Where the routines take everybody if nothing else happens.
pub struct Timetables {
    pub horizon: Step,
    /// The step up to which they were followed.
    pub known: Step,
    /// By track, each kind that it comes to, after the first step in which that shows.
    pub stays: Vec<Vec<(Step, Option<Cell>)>>,
    /// By rule of a routine, the last step in which it fires.
    pub last_firings: Vec<Option<Step>>,
    /// By track, whether its routine keeps the same hours in every play.
    is_fixed: Vec<bool>,
    /// How many of the tracks are declared people.
    people: usize,
}

impl Timetables {
    /// They are followed for a whole round past `horizon`, and for a horizon of 0 not at all.
    pub fn of(net: &Net, tracks: &Tracks, horizon: Step) -> Self {
        let routines = net.rules.iter().zip(&tracks.duties).filter(|it| it.1.routine().is_some());
        let ages = routines.flat_map(|it| &it.0.takes).filter_map(|it| it.pattern.age);
        let round = ages.map(|it| net.waits[it].law.shortest + 1).sum();
        let round = net.setting.cycles.iter().map(|it| it.1).fold(round, Step::max);
        let (is_wanted, horizon) = (horizon > 0 && !net.turns, horizon + round);
        let mut timetables = Self {
            horizon,
            known: horizon,
            people: net.setting.people.len(),
            stays: vec![Vec::new(); tracks.all.len()],
            last_firings: vec![None; net.rules.len()],
            is_fixed: tracks.all.iter().map(|it| it.has_routine && is_wanted).collect(),
        };
        if timetables.is_fixed.contains(&true) {
            timetables.follow(net, tracks);
            timetables.find_unsteady(net, tracks);
        }
        timetables
    }

    fn follow(&mut self, net: &Net, tracks: &Tracks) {
        let mut quiet = Net { endings: Table::default(), ..net.clone() };
        for (id, rule) in net.rules.entries() {
            let duty = tracks.duties[id.index()];
            if duty.routine().is_none() && !rule.origin.is_lowered() {
                let condition = Condition::If(Expression::Number(0));
                quiet.rules[id].state_tests.push(Test { span: rule.origin.span, condition });
            }
        }
        let mut run = Run::new(&quiet, 0, Wills::Live);
        for _ in 0..MAX_FIRINGS {
            let state = run.state();
            for (track, stays) in
                tracks.all.iter().zip(&mut self.stays).filter(|it| it.0.has_routine)
            {
                if stays.last().and_then(|it| it.1).is_none_or(|kind| state.cells[kind] == 0) {
                    stays.push((
                        state.now,
                        track.kinds.iter().copied().find(|&it| state.cells[it] > 0),
                    ));
                }
            }
            self.known = state.now;
            match run.advance(&quiet, self.horizon) {
                Ok(Progress::Fired) => {}
                Ok(Progress::Waited | Progress::Ended(_)) => return self.known = self.horizon,
                Err(_) => return,
            }
            let step = Some(run.state().now - 1);
            run.outcome().fired.iter().for_each(|rule| self.last_firings[rule.index()] = step);
        }
    }

    /// Luck shifts a routine. So does the story, where the routine goes by how long it has stayed.
    fn find_unsteady(&mut self, net: &Net, tracks: &Tracks) {
        let mut is_disturbed = vec![false; tracks.all.len()];
        for (moves, duty) in tracks.moves.iter().zip(&tracks.duties) {
            let moved = moves.iter().filter_map(|it| tracks.of_cell(it.from?));
            moved.filter(|&it| duty.routine() != Some(it)).for_each(|it| is_disturbed[it] = true);
        }
        for (id, rule) in net.rules.entries() {
            let Some(track) = tracks.duties[id.index()].routine() else { continue };
            let mut patterns = Vec::from_iter(rule.takes.iter().map(|it| &it.pattern));
            rule.tests().for_each(|it| it.walk(&mut |test, _| patterns.extend(test.pattern())));
            let is_unsteady = patterns.iter().any(|it| {
                let is_own = it.container.is_some_and(|it| net.setting.period_of(it).is_none());
                it.age.is_some_and(|age| {
                    net.waits[age].law.is_drawn() || is_own && is_disturbed[track]
                })
            });
            let has_outcomes = net.outcomes(id).next().is_some();
            self.is_fixed[track] &= !is_unsteady && !has_outcomes && rule.open_tests.is_empty();
        }
    }

    /// The steps in which the track's kind is one that `fits`. None if it has no fixed routine.
    pub fn steps(&self, track: usize, fits: impl Fn(Option<Cell>) -> bool) -> Option<Steps> {
        let stays = Some(&self.stays[track]).filter(|_| self.is_fixed[track])?;
        let ends = stays.iter().skip(1).map(|it| it.0).chain([self.known]);
        let fitting = stays.iter().zip(ends).filter(|it| fits(it.0.1));
        let steps = Steps::of(fitting.map(|(stay, end)| (stay.0, end)));
        // A declared person has been through their whole routine by then.
        let goes_on = steps.first().is_some() || self.known < self.horizon || track >= self.people;
        Some(if goes_on { steps.or(&Steps::from(self.known)) } else { steps })
    }
}

impl Facts {
    /// By entry, the steps in which it can fire.
    pub fn windows(&self) -> Vec<Steps> {
        // By fact, the first step in which it can hold other than by a routine.
        let at_start = |it: &super::Fact| it.holds_at_start && it.timetable.is_none();
        let mut since =
            Vec::from_iter(self.all.iter().map(|it| if at_start(it) { 0 } else { NEVER }));
        let mut windows = vec![Steps::default(); self.entries.len()];
        let mut left = BinaryHeap::from_iter((0..windows.len()).map(|it| Reverse((0, it, None))));
        while let Some(Reverse((_, index, effect))) = left.pop() {
            let entry = &self.entries[index];
            let of = |fact: usize, age: Step| {
                let brought = Steps::from(since[fact].saturating_add(age.max(1) - 1));
                self.all[fact]
                    .timetable
                    .as_ref()
                    .map_or_else(|| brought.clone(), |it| it.or(&brought))
            };
            let effects = match effect {
                Some(nth) => &entry.effects[nth..=nth],
                None => match entry.need.steps(&of) {
                    window if window == windows[index] => continue,
                    window => {
                        windows[index] = window;
                        &entry.effects[..]
                    }
                },
            };
            let mut made = Vec::new();
            for effect in effects {
                let lead = if effect.is_in_body { entry.delay } else { 0 };
                let steps =
                    effect.need.steps(&of).first().map(|it| Steps::from((it - lead).max(0)));
                let first = steps.and_then(|it| it.and(&windows[index]).first());
                made.extend(
                    first.iter().flat_map(|it| effect.makes.iter().map(move |&fact| (fact, *it))),
                );
            }
            for (fact, first) in made {
                let step = first + entry.delay;
                if step < since[fact] && !(entry.is_scheduled && self.all[fact].timetable.is_some())
                {
                    since[fact] = step;
                    left.extend(
                        self.all[fact].readers.iter().map(|it| Reverse((step, it.0, it.1))),
                    );
                }
            }
        }
        windows
    }
}
