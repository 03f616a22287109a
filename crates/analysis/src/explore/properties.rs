//! Holds the search's short cuts to a search with none.

use std::collections::{BTreeSet, HashMap};

use petriplot_engine::Plot;
use petriplot_engine::net::{Chance, Conflict, Id, Net, Rule, Watch, Will};
use petriplot_engine::step::{
    Choices, Cohort, Contender, Draws, Halt, Known, Outcome, Scheduler, State, Taken, View,
};
use petriplot_syntax::plot::Step;
use petriplot_testkit::{for_each_seed, random_plot, random_rivals};

use super::expire_waits::expire_waits;
use super::trail::Trail;
use super::{Budget, Canonicaliser, Store, Successor, Successors};
use crate::host::Context;

/// Every set of wills, every order of conflicts and every order of turns.
struct Everything {
    trail: Trail,
    wills: Vec<Id<Will>>,
}

impl Draws for Everything {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.wills.contains(&will)
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        self.trail.choose(2) == 1
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for Everything {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, _: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        self.trail.choose(open.len())
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, rivals: &[Contender], _: Step) -> Option<usize> {
        Some(self.trail.choose(rivals.len()))
    }

    fn next_turn(
        &mut self,
        _: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        Ok(first + self.trail.choose(waiting.len() - first))
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.trail.choose(weights.len())
    }
}

/// For each next state and set of rules that fire, the fewest wills.
#[derive(Debug, Default, PartialEq)]
struct Steps(HashMap<(State, BTreeSet<Id<Rule>>), usize>);

impl Steps {
    fn add(&mut self, canon: &Canonicaliser, state: &mut State, outcome: &Outcome, wills: usize) {
        canon.apply(state);
        let fewest =
            self.0.entry((state.clone(), outcome.fired.iter().copied().collect())).or_insert(wills);
        *fewest = wills.min(*fewest);
    }
}

/// Also tells whether two rules that have wills were ever ready, and one lost to the other.
fn every_step(net: &Net, canon: &Canonicaliser, from: &State) -> (Steps, bool) {
    let (mut steps, mut scheduler, mut has_rivals) =
        (Steps::default(), Scheduler::default(), false);
    let mut all = Everything { trail: Trail::default(), wills: Vec::new() };
    loop {
        let (mut state, mut offered) = (from.clone(), Vec::new());
        expire_waits(net, &mut state, |count, _| all.trail.choose(count as usize + 1) as u32);
        all.wills = net.wills.ids().filter(|_| all.trail.choose(2) == 1).collect();
        let view = View { net, state: &state };
        let due: Vec<_> =
            net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut Known)).collect();
        view.turns_on_offer(&due, &mut Known, &mut offered);
        if !net.turns || matches!(all.wills[..], [will] if offered.contains(&will)) {
            scheduler.step(net, &mut state, &due, &mut all).unwrap();
            steps.add(canon, &mut state, &scheduler.outcome, all.wills.len());
            let Outcome { ready, fired, .. } = &scheduler.outcome;
            let willed = || ready.iter().filter(|&&rule| !net.rules[rule].spends.is_empty());
            has_rivals |=
                willed().any(|it| fired.contains(it)) && willed().any(|it| !fired.contains(it));
        }
        if !all.trail.advance() {
            return (steps, has_rivals);
        }
    }
}

/// Follows what a successor says of its step, as a script does.
struct AsTold<'s>(&'s Successor<'s>);

impl Draws for AsTold<'_> {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.0.wills.contains(&will)
    }

    fn chance(&mut self, _: &Net, chance: Id<Chance>, _: Step) -> bool {
        self.0.chances.contains(&(chance, true))
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for AsTold<'_> {
    const BRANCHES: bool = true;

    fn next_conflict(&mut self, _: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        let mut told = self.0.outcome.winners.iter();
        told.find_map(|(id, _)| open.iter().position(|it| it == id)).unwrap_or(0)
    }

    fn winner(
        &mut self,
        _: &Net,
        id: Id<Conflict>,
        rivals: &[Contender],
        _: Step,
    ) -> Option<usize> {
        rivals.iter().position(|it| self.0.outcome.winners.contains(&(id, it.rule))).or(Some(0))
    }

    fn next_turn(
        &mut self,
        _: &Net,
        waiting: &[Contender],
        first: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        let place = |rule: &Id<Rule>| waiting[first..].iter().position(|it| it.rule == *rule);
        Ok(first + self.0.outcome.turns.iter().find_map(place).unwrap_or(0))
    }

    fn dictated(&self, _: Step) -> &[Taken] {
        &self.0.outcome.taken
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, _: &[f64]) -> usize {
        0
    }
}

fn assert_the_scheduler_repeats(net: &Net, next: &Successor) {
    let (mut state, mut scheduler) = (next.expired.clone(), Scheduler::default());
    let view = View { net, state: next.expired };
    let due: Vec<_> =
        net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut Known)).collect();
    scheduler.step(net, &mut state, &due, &mut AsTold(next)).unwrap();
    assert_eq!(scheduler.outcome.fired, next.outcome.fired);
    // Tokens of one kind are told apart by serials, which a canonical state lacks.
    if state.young.is_empty() && next.expired.young.is_empty() {
        assert_eq!(&state, next.state);
    }
}

/// Returns how many steps were compared, and from how many states there were rival wills.
fn compare_steps(plots: u64, write: fn(u64) -> String, states: usize) -> (usize, usize) {
    let mut budget = Budget::new(&Context::untimed(usize::MAX));
    let (mut compared, mut with_rivals) = (0, 0);
    for_each_seed(plots, write, |plot, _| {
        let net = &plot.net;
        let (canon, mut successors, mut store) =
            (Canonicaliser::new(net), Successors::new(net), Store::new(net));
        let (mut found, mut state) = (vec![canon.start()], State::default());
        store.insert(&found[0], &budget).unwrap();
        for id in 0..states {
            let Some(expected) =
                found.get(id).filter(|it| it.young.iter().map(|it| it.count).sum::<u32>() < 5)
            else {
                break;
            };
            store.fetch(id as u32, &mut state);
            assert_eq!(&state, expected);
            let (mut steps, room) = (Steps::default(), budget.clone());
            let visit = |next: Successor| {
                if next.expired.young.iter().map(|it| it.count).sum::<u32>() < 2 {
                    assert_the_scheduler_repeats(net, &next);
                }
                steps.add(&canon, next.state, next.outcome, next.wills.len());
                let known = found.iter().position(|it| it == next.state);
                assert_eq!(store.insert(next.state, &room)? as usize, known.unwrap_or(found.len()));
                found.extend(known.is_none().then(|| next.state.clone()));
                Ok(())
            };
            successors.each(&state, &mut budget, visit).unwrap();
            let (all, has_rivals) = every_step(net, &canon, &state);
            assert_eq!(steps, all, "from {state:?}");
            compared += steps.0.len();
            with_rivals += usize::from(has_rivals);
        }
    });
    (compared, with_rivals)
}

#[test]
fn short_cuts_lose_no_step_and_the_store_no_state() {
    let (compared, with_rivals) = compare_steps(500, random_plot, 12);
    assert!(compared > 5000 && with_rivals > 20, "{compared}, {with_rivals}");
}

#[test]
fn rival_wills_have_the_outcomes_of_all_their_subsets_and_orders() {
    let (compared, with_rivals) = compare_steps(400, random_rivals, 4);
    assert!(compared > 5000 && with_rivals > 800, "{compared}, {with_rivals}");
}

#[test]
fn forty_rivals_are_forty_tries() {
    const RIVALS: usize = 40;
    let names: Vec<String> = (0..RIVALS).map(|n| format!("a{n}")).collect();
    let conflict = |how| format!(r#"<conflict between="{}" resolve="{how}"/>"#, names.join(" "));
    let contests = [
        (r#"<take from="turn"/>"#, String::new()),
        (r#"<chance p="0.5"/><will name="boldly"/><take from="turn"/>"#, String::new()),
        (r#"<if test="busy == 0"/><set variable="busy" to="1"/>"#, String::new()),
        ("", conflict("first")),
        ("", conflict("random")),
        ("", conflict("ask")),
    ];
    for (contest, conflict) in &contests {
        for (firing, levels) in [("all", 1), ("all", 3), ("all", RIVALS), ("one", 1), ("one", 3)] {
            let action = |n| {
                let priority = n % levels;
                format!(
                    r#"<will name="w{n}"/><action name="a{n}" priority="{priority}"><will name="w{n}"/>{contest}</action>"#
                )
            };
            let xml = format!(
                r#"<plot version="1" firing="{firing}"><container name="turn"><token/></container>
                <will name="boldly"/><variable name="busy" max="1"/>{}{conflict}</plot>"#,
                (0..RIVALS).map(action).collect::<String>()
            );
            let net = Plot::parse("rivals.xml", &xml).unwrap().net;
            let budget = Budget::new(&Context::untimed(usize::MAX));
            let (mut budget, mut outcomes) = (budget.ration(3 * RIVALS as u64, usize::MAX), 0);
            let all = Successors::new(&net).each(&State::declared(&net), &mut budget, |_| {
                outcomes += 1;
                Ok(())
            });
            assert_eq!((all, outcomes), (Ok(()), RIVALS + 1), "{xml}");
        }
    }
}
