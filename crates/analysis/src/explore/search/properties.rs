//! Holds batches, masks and threads to the plain way, and the store to a map.

use std::collections::HashMap;
use std::time::Duration;

use petriplot_engine::Plot;
use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{State, View};
use petriplot_testkit::{for_each_seed, for_random_plots, random_counter_net};

use super::{Listener, Pace, Search};
use crate::explore::count::NoListener;
use crate::explore::masks::counter_rules;
use crate::explore::{Budget, Canonicaliser, Limit, StateId, Stop, Store, Successors, Totals};
use crate::host::{Context, System};

const PLAIN: Pace =
    Pace { threads: 1, batch_bytes: 1, least_steps_to_share: 1, probation: usize::MAX };
const BATCHED: Pace = Pace { batch_bytes: 1 << 14, probation: 0, ..PLAIN };
const SHARED: Pace = Pace { threads: 3, batch_bytes: 1000, probation: 1, ..PLAIN };

type Step = (StateId, u32, Vec<Id<Rule>>);

/// Each state that was expanded, with its steps.
#[derive(Debug, Default, PartialEq)]
struct Record(Vec<(State, Vec<Step>)>);

impl Listener for &mut Record {
    fn begin(&mut self, id: StateId, view: View) {
        assert_eq!(id as usize, self.0.len());
        self.0.push((view.state.clone(), Vec::new()));
    }

    fn step(&mut self, to: StateId, wills: u32, fired: &[Id<Rule>]) -> Result<(), Limit> {
        self.0.last_mut().unwrap().1.push((to, wills, fired.to_vec()));
        Ok(())
    }

    fn end(&mut self) -> Result<(), Limit> {
        Ok(())
    }

    fn bytes(&self, states: usize, _: usize) -> usize {
        states * 1000
    }
}

fn unlimited() -> Budget {
    Budget::new(&Context::new(System::new()).time_limit(Duration::MAX).memory_limit(usize::MAX))
}

/// How the search ended, and with what.
fn search(
    net: &Net,
    canon: &Canonicaliser,
    listener: impl Listener,
    pace: Pace,
    (work, memory): (u64, usize),
) -> (Result<(), Stop>, (Totals, usize, u64)) {
    let (mut store, mut budget) = (Store::new(net), unlimited().ration(work, memory));
    store.insert(&canon.start(), &budget).unwrap();
    let mut search = Search { pace, ..Search::new(net, canon, &mut store, listener, &mut budget) };
    (search.run(0..StateId::MAX), (search.tally, store.len(), budget.work()))
}

/// The first states, found with nothing but the scheduler and a map.
fn by_map(net: &Net, canon: &Canonicaliser, count: usize) -> Record {
    let (mut found, mut record) = (vec![canon.start()], Record::default());
    let mut ids = HashMap::from([(canon.start(), 0)]);
    let (mut successors, mut budget) = (Successors::new(net), unlimited());
    for id in 0..count {
        let (state, mut steps) = (found[id].clone(), Vec::new());
        if (View { net, state: &state }).ending().is_none() {
            let all = successors.each(&state, &mut budget, |next| {
                canon.apply(next.state);
                let to = *ids.entry(next.state.clone()).or_insert_with(|| {
                    found.push(next.state.clone());
                    found.len() as StateId - 1
                });
                if to as usize != id || !next.outcome.fired.is_empty() {
                    steps.push((to, next.wills.len() as u32, next.outcome.fired.clone()));
                }
                Ok(())
            });
            all.unwrap();
        }
        record.0.push((state, steps));
    }
    record
}

/// Returns how many states were compared.
fn compare_paces(net: &Net, seed: u64, work: u64) -> usize {
    let canon = if seed.is_multiple_of(2) {
        Canonicaliser::new(net)
    } else {
        Canonicaliser::for_verdicts(net)
    };
    let limits = (work + seed % 100, if seed.is_multiple_of(3) { 1 << 20 } else { usize::MAX });
    let mut plain = Record::default();
    let end = search(net, &canon, &mut plain, PLAIN, limits);
    let count = search(net, &canon, NoListener, PLAIN, limits);
    for pace in [BATCHED, SHARED] {
        let mut record = Record::default();
        assert_eq!(search(net, &canon, &mut record, pace, limits), end);
        assert_eq!(record, plain);
        assert_eq!(search(net, &canon, NoListener, pace, limits), count);
    }
    plain.0.truncate(plain.0.len() - usize::from(end.0.is_err()));
    assert_eq!(plain, by_map(net, &canon, plain.0.len()));
    plain.0.len()
}

#[test]
fn batches_and_threads_change_nothing() {
    let mut compared = 0;
    for_random_plots(200, |plot, seed| compared += compare_paces(&plot.net, seed, 4000));
    assert!(compared > 2000, "{compared}");
}

#[test]
fn masks_make_the_steps_that_the_scheduler_makes() {
    let mut compared = Vec::new();
    for_each_seed(120, random_counter_net, |plot, seed| {
        let net = &plot.net;
        assert!(counter_rules(net, &Canonicaliser::new(net)).is_some());
        compared.push(compare_paces(net, seed, if seed % 5 == 0 { 15_000 } else { 1500 }));
    });
    // Some must be large enough for the store to grow and to be tidied.
    assert!(compared.iter().filter(|&&states| states > 1000).count() > 5, "{compared:?}");
}

#[test]
fn values_of_any_width_come_back() {
    let variable =
        |name| format!(r#"<variable name="{name}" min="{}" max="{}"/>"#, i64::MIN, i64::MAX);
    let xml = format!(r#"<plot version="1">{}</plot>"#, ["a", "b", "c"].map(variable).concat());
    let net = &Plot::parse("wide.xml", xml).unwrap().net;
    let state = |n: i64| {
        let mut cells = vec![0; net.cells];
        let values = [i64::MIN + n, i64::MAX >> (63 - n % 64), i64::MIN + n * n * n];
        net.variables.iter().zip(values).for_each(|(variable, it)| cells[variable.cell] = it);
        State { cells, ..State::default() }
    };
    let (mut store, budget, mut fetched) = (Store::new(net), unlimited(), State::default());
    for n in (0..4000).chain(0..4000) {
        assert_eq!(store.insert(&state(n), &budget), Ok(n as StateId));
        store.fetch(n as StateId / 2, &mut fetched);
        assert_eq!(fetched, state(n / 2));
    }
}
