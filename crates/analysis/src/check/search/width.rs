//! Best-first width search for errands against a timetable.
//!
//! The relaxed plan takes whoever passes by once to be there for good, so a good estimate may be a
//! dead end and the way on may look no better. So states go into classes by their estimates, the
//! classes take turns, and each is searched earliest first. That stays small by three rules: a thing
//! is done as soon as it is on offer or not at all, the world's routine makes no state new, and a
//! state is put off unless it has some pair of values sooner than any other of its class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use petriplot_engine::net::{Id, Kind, Rule};
use petriplot_engine::step::State;
use petriplot_syntax::plot::Step;
use rand::Rng;

use super::best_first::{BYTES_PER_ENTRY, TRIES, class_of, hash};
use super::position::Stored;
use super::schedule::Event;
use super::stepper::Move;
use super::waiting::Waited;
use super::walks::mix;
use super::{Plays, Position};
use crate::check::model::Model;
use crate::check::relax::Heuristic;
use crate::check::{Findings, Method, Question, Want};
use crate::explore::{Budget, Limit};

/// Only so many of the best classes take turns, and one turn in so many goes to what was put off.
const CLASSES_SERVED: usize = 24;
const ONE_PUT_OFF_IN: u64 = 16;

const MILESTONES_IN_A_TURN: usize = 24;

/// A state with more cells above 0 than this has too many pairs to go through.
const CELLS_IN_PAIRS: usize = 48;

const PARTS_OF_A_LIFE: Step = 3;

/// By their steps, the places of some entries.
type Queue = BinaryHeap<Reverse<(Step, usize)>>;

struct Node {
    at: Stored,
    /// The hash of its cells, leaving the routine aside.
    own: u64,
    class: u64,
    plan: Rc<[Want]>,
}

/// A move from a node with how many more times it may be tried, or else a node that was put off.
type Entry = (usize, Option<(Move, u8)>);

/// A search from the start, which can be taken up again.
#[derive(Default)]
pub struct Errands {
    is_routine: Rc<[bool]>,
    /// See [`renewable`].
    renewable: Vec<(Id<Kind>, Step)>,
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    /// Each with how many turns it has had.
    classes: BTreeMap<u64, (Queue, u64)>,
    put_off: Queue,
    turns: u64,
    /// The best class before its last turn.
    best_before: Option<u64>,
    /// So many of the milestones have been looked at.
    adopted: usize,
    seen: HashSet<u64>,
    /// The earliest step with each [`Node::own`], and with each pair in each class.
    soonest: HashMap<u64, Step>,
    pub bytes: usize,
}

struct Search<'s, 'a> {
    plays: &'s mut Plays<'a>,
    question: Question,
    kept: &'s mut Errands,
}

impl Errands {
    /// Whether its last turn came to a better class than any before, or it has had none.
    pub fn has_come_nearer(&self) -> bool {
        self.best_before.is_none_or(|it| self.classes.keys().next() < Some(&it))
    }

    /// Looks for a play to the goal of `question`, which is the same each time.
    pub fn go_on(
        &mut self,
        (plays, question): (&mut Plays, Question),
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &Budget,
    ) -> Result<(), Limit> {
        plays.method = Method::Guided;
        self.best_before = self.classes.keys().next().copied();
        // A move that was cut short would be lost.
        let mut unlimited = budget.ration(u64::MAX, budget.memory());
        self.is_routine = plays.routine_cells(&mut unlimited)?;
        self.renewable = renewable(plays.model);
        Search { plays, question, kept: self }.run(
            budget.work(),
            heuristic,
            findings,
            &mut unlimited,
        )
    }
}

/// The kinds that the world takes at some age unless they are renewed, such as a fire to be stoked.
/// Each comes with a part of that age.
fn renewable(model: &Model) -> Vec<(Id<Kind>, Step)> {
    let (net, mut found) = (model.net, Vec::new());
    let renews = |rule: Id<Rule>, cell| {
        let mut flows = model.rule(rule).changes.all_flows();
        flows.any(|it| (it.from, it.to) == (Some(cell), Some(cell)))
    };
    for (id, rule) in
        net.rules.entries().filter(|it| it.1.open_tests.is_empty() && !it.1.is_instant)
    {
        for pattern in rule.takes.iter().map(|it| &it.pattern) {
            let Some(age) = pattern.age.map(|it| net.waits[it].law.longest) else { continue };
            let can_be_saved = |&cell: &usize| {
                !renews(id, cell) && model.touchers[cell].iter().any(|&it| renews(it, cell))
            };
            let kinds = pattern.cells().filter(can_be_saved);
            found.extend(kinds.map(|cell| (Id::new(cell), 1 + age / PARTS_OF_A_LIFE)));
        }
    }
    found
}

impl Search<'_, '_> {
    fn run(
        &mut self,
        work: u64,
        heuristic: &mut Heuristic,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let (net, question, mut at) = (self.plays.net, self.question, self.plays.start());
        let mut before = at.state.clone();
        if self.kept.nodes.is_empty() {
            self.rate(&at, heuristic, &[], budget)?;
        }
        // What the other searches have come to may be the way on.
        let milestones = self.plays.milestones.len();
        let first = self.kept.adopted.max(milestones.saturating_sub(MILESTONES_IN_A_TURN));
        self.kept.adopted = milestones;
        for index in first..milestones {
            self.plays.milestones[index].restore(&mut at);
            self.rate(&at, heuristic, &[], budget)?;
        }
        while u64::MAX - budget.work() < work
            && let Some((node, next)) = self.pop()
        {
            budget.allow(self.kept.nodes.len(), self.kept.bytes)?;
            let Node { at: ref stored, own, class, ref plan } = self.kept.nodes[node];
            let plan = plan.clone();
            stored.restore(&mut at);
            let Some((next, tries)) = next else {
                self.rate(&at, heuristic, &[], budget)?;
                continue;
            };
            let is_idle = next.wants.iter().all(|it| net.rules[it.rule].spends.is_empty());
            let mut declined = Vec::new();
            if is_idle {
                self.plays.look_ahead(&at, Some(question));
                declined = self.plays.on_offer();
                declined.retain(|&it| next.wants.is_empty() || !net.rules[it].spends.is_empty());
            }
            before.clone_from(&at.state);
            if !self.plays.advance(&mut at, next.clone(), findings, budget)? {
                continue;
            } else if self.plays.has_arrived(&at, question, self.plays.stepper.fired()) {
                break;
            } else if self.plays.stepper.was_random && tries > 1 {
                let again = Move { seed: self.plays.rng.next_u32(), ..next };
                self.push(class, node, again, tries - 1);
            }
            match self.plays.wait((&mut at, question), (&mut declined, &plan), findings, budget)? {
                Waited::Arrived => break,
                Waited::Failed => continue,
                Waited::Stopped => {}
            }
            if self.plays.view(&at).ending().is_some() || !self.is_unseen(&at.state) {
                continue;
            }
            let (its_own, now) = (self.own(&at.state), at.state.now);
            if is_idle && its_own == own {
                self.expand(&at, (class, plan), &declined, budget)?;
            } else if is_idle
                || (self.is_sooner(its_own, now) && self.is_novel(class, &before, &at.state))
            {
                self.rate(&at, heuristic, &declined, budget)?;
            } else {
                let node = self.store(&at, (class, plan));
                self.kept.put_off.push(Reverse((now, self.kept.entries.len())));
                self.kept.entries.push((node, None));
            }
        }
        Ok(())
    }

    /// The better a class, the more turns it has.
    fn pop(&mut self) -> Option<Entry> {
        self.kept.turns += 1;
        let turn = self.kept.turns;
        let classes = self.kept.classes.values_mut().filter(|it| !it.0.is_empty());
        let ranked = classes.take(CLASSES_SERVED).zip(2..);
        let queue = match ranked.min_by_key(|(it, rank)| (it.1 + 1) * rank) {
            Some(((queue, turns), _))
                if !turn.is_multiple_of(ONE_PUT_OFF_IN) || self.kept.put_off.is_empty() =>
            {
                *turns += 1;
                queue
            }
            _ => &mut self.kept.put_off,
        };
        let (node, next) = &mut self.kept.entries[queue.pop()?.0.1];
        Some((*node, next.take()))
    }

    fn push(&mut self, class: u64, node: usize, next: Move, tries: u8) {
        self.kept
            .classes
            .entry(class)
            .or_default()
            .0
            .push(Reverse((next.at, self.kept.entries.len())));
        self.kept.entries.push((node, Some((next, tries))));
        self.kept.bytes += BYTES_PER_ENTRY;
    }

    fn store(&mut self, at: &Position, (class, plan): (u64, Rc<[Want]>)) -> usize {
        let (own, at) = (self.own(&at.state), Stored::new(at));
        self.kept.bytes += at.bytes() + 16 * plan.len();
        self.kept.nodes.push(Node { at, own, class, plan });
        self.kept.nodes.len() - 1
    }

    /// Expands the position in the class of its own estimate, unless the goal seems out of reach.
    fn rate(
        &mut self,
        at: &Position,
        heuristic: &mut Heuristic,
        declined: &[Id<Rule>],
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        budget.spend(3 * heuristic.cost / 2)?;
        let Some(plan) = heuristic.plan(&at.state) else { return Ok(()) };
        self.expand(at, (plan.moves, plan.wants.into()), declined, budget)
    }

    fn expand(
        &mut self,
        at: &Position,
        (class, plan): (u64, Rc<[Want]>),
        declined: &[Id<Rule>],
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        self.plays.look_ahead(at, Some(self.question));
        let moves = self.plays.moves(&at.state, &plan);
        budget.spend(self.plays.cost + moves.len())?;
        let node = self.store(at, (class, plan));
        for (is_preferred, next) in moves {
            let is_prompt = |want: &Want| {
                let mut events = self.plays.schedule.events.iter();
                let is_it = |it: &Event| (it.rule, it.at) == (want.rule, next.at);
                events.any(|it| is_it(it) && (is_preferred || !it.is_forced))
                    && !declined.contains(&want.rule)
            };
            let first = next.wants.first().filter(|it| !self.plays.net.rules[it.rule].is_instant);
            if first.is_none_or(is_prompt) {
                self.push(class, node, next, TRIES);
            }
        }
        Ok(())
    }

    /// The cells above 0 that are no part of the routine.
    fn held<'t>(&'t self, state: &'t State) -> impl Iterator<Item = (u64, i64)> + 't {
        let cells = (0..).zip(state.cells.iter().copied().zip(&*self.kept.is_routine));
        cells
            .filter(|&(_, (value, &is_routine))| value != 0 && !is_routine)
            .map(|it| (it.0, it.1.0))
    }

    fn own(&self, state: &State) -> u64 {
        let held = self.held(state).flat_map(|(cell, value)| [cell, value as u64]);
        hash(1, held.chain(self.renewals(state)))
    }

    /// About when each token was last renewed that the player can keep from running out.
    fn renewals<'t>(&'t self, state: &'t State) -> impl Iterator<Item = u64> + 't {
        self.kept.renewable.iter().filter_map(|&(kind, stretch)| {
            let born = state.young_of(kind).first()?.born;
            Some(mix((kind.index() as u64) << 40 ^ (born / stretch) as u64))
        })
    }

    fn is_unseen(&mut self, state: &State) -> bool {
        let ages = state.young.iter().flat_map(|it| [it.kind.index() as u64, it.born as u64]);
        let cells =
            state.cells[..self.kept.is_routine.len()].iter().zip(0..).filter(|it| *it.0 != 0);
        let cells = cells.flat_map(|(&value, cell)| [cell, value as u64]);
        self.kept.seen.insert(hash(state.now as u64, cells.chain(ages)))
    }

    fn is_sooner(&mut self, key: u64, now: Step) -> bool {
        let soonest = self.kept.soonest.entry(key).or_insert(Step::MAX);
        self.kept.bytes += if *soonest == Step::MAX { 32 } else { 0 };
        std::mem::replace(soonest, now.min(*soonest)) > now
    }

    fn is_novel(&mut self, class: u64, before: &State, state: &State) -> bool {
        let atom = |(cell, value): (u64, i64)| mix(cell << 8 | class_of(value) as u8 as u64);
        let held: Vec<u64> = self.held(state).map(atom).chain(self.renewals(state)).collect();
        let cells =
            (0..self.kept.is_routine.len()).filter(|&it| state.cells[it] != before.cells[it]);
        let changed = cells.filter(|&it| !self.kept.is_routine[it]);
        let changed = changed.map(|it| atom((it as u64, state.cells[it])));
        let renewed = self.renewals(state).filter(|&it| self.renewals(before).all(|was| was != it));
        let changed: Vec<u64> = changed.chain(renewed).collect();
        let others = if held.len() > CELLS_IN_PAIRS { &[][..] } else { &held };
        let pairs =
            changed.iter().flat_map(|a| others.iter().chain([&0]).map(|b| a.wrapping_add(*b)));
        pairs.fold(false, |any, pair| self.is_sooner(pair ^ mix(class), state.now) | any)
    }
}
