//! When each rule is next ready, if nothing fires. A search goes from state to like state, so only
//! the rules that read something that differs are asked again.

use petriplot_engine::net::{Id, Net, Rule, cells_read};
use petriplot_engine::step::{Cohort, State, View};
use petriplot_syntax::plot::{NEVER, Step};

use super::schedule::Timer;

#[derive(Clone, Copy)]
pub struct Forecast {
    /// The first step in which wills and luck can make it ready, or [`NEVER`]. For an instant rule,
    /// the step at whose end it is.
    pub at: Step,
    /// The first in which it is ready without them.
    pub forced: Step,
    /// The step from which it was looked for. [`NEVER`] if it is to be looked for again.
    from: Step,
}

pub struct Forecasts {
    /// By rule.
    pub all: Vec<Forecast>,
    /// By cell, the rules whose being ready depends on it.
    readers: Vec<Vec<Id<Rule>>>,
    /// The state that they are for.
    state: State,
}

impl Forecasts {
    pub fn new(net: &Net) -> Self {
        let mut readers = vec![Vec::new(); net.tested_cells];
        for (id, rule) in net.rules.entries() {
            let mut cells = [cells_read(&rule.state_tests), cells_read(&rule.open_tests)].concat();
            cells.extend(rule.takes.iter().flat_map(|take| take.pattern.cells()));
            cells.extend(rule.reads.iter().chain(&rule.needs).chain(&rule.fired));
            rule.footprint()
                .weight
                .iter()
                .for_each(|it| it.each_variable(&mut |&it| cells.push(it)));
            cells.into_iter().for_each(|cell| readers[cell].push(id));
        }
        readers.iter_mut().for_each(Vec::dedup);
        let all = vec![Forecast { at: NEVER, forced: NEVER, from: NEVER }; net.rules.len()];
        Self { all, readers, state: State::declared(net) }
    }

    /// Returns how many rules had to be asked.
    pub fn update(&mut self, view: View) -> usize {
        let (View { net, state }, mut asked) = (view, 0);
        let Self { all, readers, state: last } = self;
        let mut forget =
            |cell: usize| readers[cell].iter().for_each(|it| all[it.index()].from = NEVER);
        let cells = ..net.tested_cells;
        let blocks = state.cells[cells].chunks(BLOCK).zip(last.cells[cells].chunks_mut(BLOCK));
        for ((new, old), first) in blocks.zip((0..).step_by(BLOCK)).filter(|it| it.0.0 != it.0.1) {
            (0..new.len()).filter(|&at| new[at] != old[at]).for_each(|at| forget(first + at));
            old.copy_from_slice(new);
        }
        if state.young != last.young {
            let is_same = |a: &[Cohort], b: &[Cohort]| {
                let age = |it: &Cohort| (it.born, it.count, it.run_out);
                a.iter().map(age).eq(b.iter().map(age))
            };
            for (one, other) in [(state, &*last), (&*last, state)] {
                let kinds = one.young.chunk_by(|a, b| a.kind == b.kind);
                let changed = kinds.filter(|it| !is_same(it, other.young_of(it[0].kind)));
                changed.for_each(|it| forget(it[0].kind.index()));
            }
            last.young.clone_from(&state.young);
        }
        for (it, rule) in all.iter_mut().zip(net.rules.iter()) {
            if it.from > state.now || it.at < state.now {
                *it = forecast(view, rule);
                asked += 1;
            }
        }
        asked
    }
}

/// So many cells are compared at once.
const BLOCK: usize = 16;

fn forecast(view: View, rule: &Rule) -> Forecast {
    let (net, now) = (view.net, view.state.now);
    let (eager, idle) = (Timer { view, is_eager: true }, Timer { view, is_eager: false });
    let has_tokens = || {
        rule.takes.iter().all(|it| view.count_at_any_age(&it.pattern) >= it.pattern.count.into())
    };
    if !view.is_in_play(rule) || !has_tokens() {
        return Forecast { at: NEVER, forced: NEVER, from: 0 };
    } else if rule.is_instant {
        let at = super::schedule::before(idle.ready(rule, now + 1));
        let is_timed = at < NEVER && net.has_timed_instants && rule.is_timed_instant();
        return Forecast { at, forced: if is_timed { at } else { NEVER }, from: now };
    }
    let at = eager.ready(rule, now);
    let forced = match rule.open_tests.iter().any(|it| it.will().is_some()) {
        true => NEVER,
        false if at >= NEVER || (rule.open_tests.is_empty() && net.waits.is_empty()) => at,
        false => idle.ready(rule, at),
    };
    Forecast { at, forced, from: now }
}

#[cfg(test)]
mod tests {
    use petriplot_engine::step::{Progress, Run, Wills};
    use petriplot_testkit::for_each_seed;

    use super::*;
    use crate::check::properties::any_plot;

    #[test]
    fn kept_forecasts_are_the_fresh_ones() {
        let mut kept = 0;
        for_each_seed(400, any_plot, |plot, seed| {
            let (net, mut forecasts) = (&*plot.net, Forecasts::new(&plot.net));
            let player = Wills::Simulated(net.players.ids().last().unwrap());
            let (mut run, mut states) = (Run::new(net, seed, player), Vec::new());
            while states.len() < 12 && run.advance(net, 40) == Ok(Progress::Fired) {
                states.push(run.known_state(net));
            }
            // A search goes back as well as on.
            for state in states.iter().chain(states.iter().rev().step_by(2)) {
                let view = View { net, state };
                kept += net.rules.len() - forecasts.update(view);
                for (it, rule) in forecasts.all.iter().zip(net.rules.iter()) {
                    let fresh = forecast(view, rule);
                    assert_eq!(
                        (it.at, it.forced),
                        (fresh.at, fresh.forced),
                        "{}",
                        rule.origin.name
                    );
                }
            }
        });
        assert!(kept > 1000, "{kept}");
    }
}
