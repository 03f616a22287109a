//! For `firing="one"`: tries actions that have nothing to do with each other in just one order.
//!
//! Each state is left only by a *stubborn set*: rules of which one has to fire before the target
//! holds, those that the waiting ones wait for, and those that the ready ones interfere with. Any
//! play to the target can be reordered to start with one of these. That is no argument where several
//! rules fire in a step, nor where time passes, so ages go as they suit here, and so do wills.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petriplot_engine::net::{Cell, Id, Net, Rule};
use petriplot_engine::step::{Known, OnlyTokens, Scheduler, State, View};
use petriplot_syntax::plot::{Firing, Interval};

use super::abstraction::Verdict;
use super::logic::{self, conjuncts, rewritten, surely};
use super::model::{Claim, Model, Movers};
use super::search::{Plays, Timetable};
use super::{Findings, Method, Question, Want, counting};
use crate::explore::{Budget, Canonicaliser, Limit, StateId, Store, Trail};

/// Besides the store: the way back, and a place in the queue.
const BYTES_PER_STATE: usize = 64;

enum Search {
    Nowhere { states: usize },
    Play(Vec<Want>),
}

/// Tries to show that no play comes to `claim`, which is the goal of the question if there is one.
pub fn refute(
    model: &Model,
    plays: &mut Plays,
    (question, claim): (Option<Question>, &Claim),
    findings: &mut Findings,
    budget: &mut Budget,
) -> Verdict {
    let (net, start) = (model.net, plays.start());
    if net.firing != Firing::One
        || net.rules.iter().flat_map(|it| &it.clears).any(|it| it.age.is_some())
    {
        return Verdict::Hopeless;
    }
    let mut attempt = || -> Result<Verdict, Limit> {
        budget.spend(2 * net.cells + 16 * net.rules.len())?;
        let state = State { young: Vec::new(), ..start.state.clone() };
        let (untimed, goal) = (untimed(net), claim.ageless());
        // Where there is a play, its firings are often known at once, however many they are.
        let mut ration = budget.ration(budget.work() / 2, budget.memory());
        let guess = counting::firing_sequence((model, &untimed), &state, &goal, &mut ration);
        budget.spend((budget.work() / 2 - ration.work()) as usize)?;
        let end = match guess {
            Ok(Some(wants)) => Some(Search::Play(wants)),
            Ok(None) | Err(_) => search(&untimed, state, &goal, budget)?,
        };
        Ok(match end {
            Some(Search::Nowhere { states }) => Verdict::Proved(Method::Stubborn { states }),
            Some(Search::Play(mut wants)) => {
                wants.extend(question.and_then(Question::action).map(Want::from));
                wants.retain(|it| !net.rules[it.rule].is_instant);
                let steps: Vec<_> =
                    (start.state.now..).zip(wants.into_iter().map(|it| vec![it])).collect();
                let timetable = Timetable { until: start.state.now + steps.len() as i64, steps };
                plays.method = Method::Guided;
                let budget = &mut budget.ration(u64::MAX, budget.memory());
                let end = plays.follow(
                    (&start, &timetable),
                    question,
                    &mut |_, _| {},
                    findings,
                    budget,
                )?;
                end.map_or(Verdict::Hopeless, Verdict::Refuted)
            }
            None => Verdict::Hopeless,
        })
    };
    attempt().unwrap_or(Verdict::Open)
}

/// The plot with ages, wills and chances as they suit, and its instant rules like any other.
pub fn untimed(net: &Net) -> Net {
    let mut net = net.clone();
    (net.instants, net.has_timed_instants) = (Vec::new(), false);
    for id in net.rules.ids() {
        let rule = &mut net.rules[id];
        rule.state_tests.append(&mut rule.open_tests);
        rule.state_tests =
            conjuncts(rewritten(&rule.state_tests, &mut |leaf, helps| match leaf.pattern() {
                Some(pattern) if pattern.age.is_some() && helps => logic::at_any_age(pattern),
                _ if leaf.is_open() || leaf.is_timed() => surely(helps),
                _ => leaf.clone(),
            }));
        rule.takes.iter_mut().for_each(|take| take.pattern.age = None);
    }
    for id in net.kinds.ids() {
        let kind = &mut net.kinds[id];
        (kind.arrivals, kind.tested_age, kind.has_drawn_waits) = (None, 0, false);
        kind.watches.clear();
    }
    net
}

/// Goes on from the state with the fewest parts of the goal unmet, and of those from the newest.
/// None if some step cannot be made.
fn search(
    net: &Net,
    start: State,
    goal: &Claim,
    budget: &mut Budget,
) -> Result<Option<Search>, Limit> {
    let model = Model::new(net);
    let (sets, canon, mut store) =
        (Sets::new(&model), Canonicaliser::for_verdicts(net), Store::new(net));
    let (mut state, mut next) = (start, State::default());
    canon.apply(&mut state);
    let mut open = BinaryHeap::from([(Reverse(0), store.insert(&state, budget)?)]);
    let mut ways: Vec<(StateId, Option<Want>)> = vec![(0, None)];
    let (mut scheduler, mut picks) = (Scheduler::default(), Trail::default());
    let cost = 2 * model.step_cost() + goal.cells().len() / 16;
    while let Some((_, id)) = open.pop() {
        budget.spend(2 * cost)?;
        store.fetch(id, &mut state);
        let view = View { net, state: &state };
        let Some(awaited) = model.movers.awaited(goal, view) else {
            let back = std::iter::successors(Some(id), |&it| Some(ways[it as usize].0));
            let mut steps: Vec<_> = back.map_while(|it| ways[it as usize].1).collect();
            steps.reverse();
            return Ok(Some(Search::Play(steps)));
        };
        for rule in sets.ready_among(awaited, view, budget)? {
            picks.restart();
            loop {
                budget.spend(cost)?;
                next.clone_from(&state);
                let mut choices = OnlyTokens(|ways| picks.choose(ways));
                if scheduler.step(net, &mut next, &[rule], &mut choices).is_err() {
                    return Ok(None);
                }
                canon.apply(&mut next);
                let to = store.insert(&next, budget)?;
                if to as usize == ways.len() {
                    let view = View { net, state: &next };
                    let unmet = goal.conjuncts().iter().filter(|part| !part.holds(view)).count();
                    open.push((Reverse(unmet), to));
                    ways.push((id, Some(want_of(net, rule, &scheduler))));
                    budget.allow(store.len(), store.bytes() + store.len() * BYTES_PER_STATE)?;
                }
                if !picks.advance() {
                    break;
                }
            }
        }
    }
    Ok(Some(Search::Nowhere { states: store.len() }))
}

/// What has the rule fire as it did in the scheduler's last step.
pub fn want_of(net: &Net, rule: Id<Rule>, scheduler: &Scheduler) -> Want {
    let choosing = || net.rules[rule].takes.iter().filter(|take| take.pattern.matches.len() > 1);
    let picked =
        scheduler.outcome.taken.iter().find(|it| choosing().any(|take| take.place == it.take));
    Want { rule, kind: picked.map(|it| it.kind) }
}

struct Sets<'a> {
    model: &'a Model<'a>,
    /// For each rule, the cells that can stop it or make it do something else, and by going which way.
    fears: Vec<Vec<(Cell, Interval)>>,
    /// The same, by cell.
    fearful: Movers,
}

impl<'a> Sets<'a> {
    fn new(model: &'a Model<'a>) -> Self {
        let (mut fears, mut fearful) = (Vec::new(), Movers::none(model.net.tested_cells));
        for (id, outline) in model.rules() {
            let (rule, changes, mut its) = (&model.net.rules[id], &outline.changes, Vec::new());
            // What it does hangs on these, where other rules only add to cells and take from them.
            let picked = changes.picks.iter().flat_map(|(_, ways)| ways).filter_map(|it| it.from);
            let mut read: Vec<Cell> = picked.chain(changes.clears.iter().copied()).collect();
            read.extend(changes.sets.iter().map(|set| set.cell).chain(rule.reads.iter().copied()));
            read.extend(rule.writes.iter().filter(|_| !outline.is_exact));
            outline.ready.each_leaf(&mut |leaf| match leaf {
                Claim::Within(bound) => its.extend(bound.fears()),
                _ => read.extend(leaf.cells()),
            });
            its.extend(read.into_iter().map(|cell| (cell, Interval::ANY)));
            its.iter().for_each(|&(cell, way)| fearful.add(id, cell, way));
            fears.push(its);
        }
        Self { model, fears, fearful }
    }

    /// The ready rules of a stubborn set that has all of `open` in it.
    fn ready_among(
        &self,
        mut open: Vec<Id<Rule>>,
        view: View,
        budget: &mut Budget,
    ) -> Result<Vec<Id<Rule>>, Limit> {
        let (movers, mut ready) = (&self.model.movers, Vec::new());
        let mut is_in = vec![false; view.net.rules.len()];
        while let Some(id) = open.pop() {
            if std::mem::replace(&mut is_in[id.index()], true) {
                continue;
            }
            let (outline, fears, before) =
                (self.model.rule(id), &self.fears[id.index()], open.len());
            if view.is_due(&view.net.rules[id], &mut Known) {
                ready.push(id);
                open.extend(fears.iter().flat_map(|&(cell, way)| movers.going(cell, way)));
                let moves = outline.changes.moves();
                open.extend(moves.flat_map(|(cell, way)| self.fearful.going(cell, way)));
            } else if let Some(awaited) = movers.awaited(&outline.ready, view) {
                open.extend(awaited);
            } else {
                open.extend(fears.iter().flat_map(|&(cell, _)| movers.going(cell, Interval::ANY)));
            }
            budget.spend(1 + (open.len() - before) / 64)?;
        }
        Ok(ready)
    }
}
