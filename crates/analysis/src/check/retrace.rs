//! From a path of stored states to a script that makes a real run follow it.
//!
//! A stored state has forgotten when its tokens arrived and which is which. A [`Ledger`] is
//! carried along the path to remember.

use std::collections::BTreeMap;
use std::ops::Range;

use petriplot_engine::net::{Id, Kind, Net, Watch};
use petriplot_engine::step::{Cohort, Cue, Drawn, Script, State, Taken};
use petriplot_syntax::plot::Step;

use crate::explore::{Budget, Canonicaliser, Successor, Successors};
use crate::host::Context;

/// The script, on the fewest wills, and the state that it leads to. None if the states do not
/// follow from the start and from one another.
pub fn retrace(
    net: &Net,
    canon: &Canonicaliser,
    start: &State,
    path: &mut impl Iterator<Item = State>,
) -> Option<(Script, State)> {
    let (mut state, mut script) = (start.clone(), script_from(net, start));
    let mut ledger = Ledger::open(net, &mut state);
    ledger.carry_over(net, canon, &mut state);
    let mut end = path.next()?;
    let mut successors = Successors::new(net);
    // Each of these steps was already tried once, within the limits.
    let mut budget = Budget::new(&Context::untimed(usize::MAX));
    for (wanted, now) in path.zip(start.now..) {
        let (mut best, mut found) = (None::<Found>, State::default());
        let visit = |next: Successor| {
            found.clone_from(next.state);
            canon.apply(&mut found);
            let cost = (next.wills.len(), next.outcome.fired.len());
            if found == wanted && best.as_ref().is_none_or(|best| cost < best.cost) {
                best = Some(Found::new(next, cost));
            }
            Ok(())
        };
        successors.each(&state, &mut budget, visit).ok()?;
        let Found { expired, next, mut cue, arrived, .. } = best?;
        arrived.into_iter().for_each(|put| ledger.arrive(put.kind, put.count, now));
        ledger.note_waits(net, &state, &expired, now, &mut script, &mut cue);
        cue.taken = cue.taken.iter().flat_map(|taken| ledger.really(taken)).collect();
        if cue != Cue::default() {
            script.cues.insert(now, cue);
        }
        (state, end, script.until) = (next, wanted, now + 1);
        ledger.carry_over(net, canon, &mut state);
    }
    Some((script, end))
}

/// A script of no steps, under which the waits that are over in `start` stay so.
pub fn script_from(net: &Net, start: &State) -> Script {
    let mut script = Script { until: start.now, ..Script::default() };
    for cohort @ &Cohort { kind, run_out, .. } in &start.young {
        for &Watch { wait, .. } in net.kinds[kind].watches.iter().filter(|it| it.bit & run_out != 0)
        {
            let over = |serial| (Drawn { wait, kind, serial }, net.waits[wait].law.shortest);
            script.waits.extend(cohort.serials().map(over));
        }
    }
    script
}

struct Found {
    cost: (usize, usize),
    expired: State,
    next: State,
    cue: Cue,
    arrived: Vec<petriplot_engine::net::Put>,
}

impl Found {
    fn new(
        Successor { expired, state, wills, chances, outcome }: Successor,
        cost: (usize, usize),
    ) -> Self {
        let mut cue = Cue::repeating(outcome);
        cue.wills.extend(wills);
        cue.wills.sort_unstable();
        cue.chances.extend(chances.iter().filter(|(_, comes_up)| *comes_up));
        Self {
            cost,
            expired: expired.clone(),
            next: state.clone(),
            cue,
            arrived: outcome.arrived.clone(),
        }
    }
}

/// In the states that are retraced, a token's serial is its place in this ledger, which holds the
/// token as a real run knows it.
#[derive(Default)]
struct Ledger {
    /// For each kind whose age is tested: its tokens, and how many have ever arrived.
    kinds: BTreeMap<Id<Kind>, (Vec<Cohort>, u64)>,
}

impl Ledger {
    /// Takes over the tokens of a real state.
    fn open(net: &Net, state: &mut State) -> Self {
        let account = |(kind, it): (Id<Kind>, &Kind)| {
            Some((kind, (state.young_of(kind).to_vec(), state.cells[it.arrivals?] as u64)))
        };
        let ledger = Self { kinds: net.kinds.entries().filter_map(account).collect() };
        for cohorts in state.young.chunk_by_mut(|a, b| a.kind == b.kind) {
            let mut place = 0;
            for cohort in cohorts {
                (cohort.serial, place) = (place, place + u64::from(cohort.count));
            }
        }
        ledger
    }

    fn arrive(&mut self, kind: Id<Kind>, count: u32, born: Step) {
        if let Some((tokens, arrived)) = self.kinds.get_mut(&kind) {
            tokens.push(Cohort { kind, count, born, serial: *arrived, run_out: 0 });
            *arrived += u64::from(count);
        }
    }

    /// The real tokens at those places.
    fn at(&self, kind: Id<Kind>, places: Range<u64>) -> impl Iterator<Item = Cohort> {
        let mut end = 0;
        self.kinds[&kind].0.iter().filter_map(move |&cohort| {
            let start = end;
            end += u64::from(cohort.count);
            let (from, to) = (start.max(places.start), end.min(places.end));
            (from < to).then(|| Cohort {
                count: (to - from) as u32,
                serial: cohort.serial + from - start,
                ..cohort
            })
        })
    }

    fn really(&self, taken: &Taken) -> Vec<Taken> {
        let Some(first) = taken.serial else { return vec![*taken] };
        let tokens = self.at(taken.kind, first..first + u64::from(taken.count));
        tokens
            .map(|Cohort { serial, count, .. }| Taken { serial: Some(serial), count, ..*taken })
            .collect()
    }

    /// Writes down the waits that are over in `expired` and were not in `before`.
    fn note_waits(
        &self,
        net: &Net,
        before: &State,
        expired: &State,
        now: Step,
        script: &mut Script,
        cue: &mut Cue,
    ) {
        for cohort @ &Cohort { kind, serial, run_out, .. } in &expired.young {
            let was = before.young_of(kind).iter().find(|it| it.serials().contains(&serial));
            let fresh = run_out & !was.map_or(0, |was| was.run_out);
            for watch in net.kinds[kind].watches.iter().filter(|watch| watch.bit & fresh != 0) {
                for real in self.at(kind, cohort.serials()) {
                    let tokens =
                        real.serials().map(|serial| Drawn { wait: watch.wait, kind, serial });
                    match net.waits[watch.wait].redraw {
                        true => cue.redrawn.extend(tokens),
                        false => script.waits.extend(tokens.map(|drawn| (drawn, now - real.born))),
                    }
                }
            }
        }
    }

    /// Puts `state` in its one form, but for its serials, and keeps the tokens that are left in it.
    fn carry_over(&mut self, net: &Net, canon: &Canonicaliser, state: &mut State) {
        canon.forget(state);
        let left: Vec<Cohort> =
            state.young.iter().flat_map(|it| self.at(it.kind, it.serials())).collect();
        for (&kind, (tokens, _)) in &mut self.kinds {
            *tokens = left.iter().copied().filter(|cohort| cohort.kind == kind).collect();
        }
        canon.merge(state);
        for cohort in &mut state.young {
            if let Some(arrivals) = net.kinds[cohort.kind].arrivals {
                cohort.serial = state.cells[arrivals] as u64;
                state.cells[arrivals] += i64::from(cohort.count);
            }
        }
    }
}
