//! Compiles a net into the tables that the fast simulator runs on.

use std::collections::BTreeMap;
use std::ops::Range;

use petriplot_syntax::plot::Weight;

use super::agenda::{BitAgenda, Gate, LAYERS, WIDTH};
use crate::net::{self, Cell, Habits, Id, Kind, Net, Pattern, Put, Rule, Take, Test};
use crate::step::State;
use crate::step::agenda::Entry;
use crate::step::outline::{OpenTest, Outlines, Plain, Watcher};
use crate::step::scheduler::MAX_YOUNG;

pub struct Tables<'a> {
    pub start: State,
    pub agenda: BitAgenda,
    /// By ending and then by rule. None for one that the fast simulator cannot deal with.
    pub entries: Vec<Option<Guards>>,
    /// By rule.
    pub compiled_rules: Vec<CompiledRule<'a>>,
    pub gates: Vec<Gate>,
    pub of_will: Vec<Vec<Entry>>,
    /// Whether the player's wills depend on the state.
    pub wills_read_state: bool,
    /// With no more than this of any kind, no container is overfull.
    pub most_tokens: i64,
}

/// What an entry asks besides the gates that are on the agenda.
pub struct Guards {
    pub waits: Vec<AgeGuard>,
    pub luck: Option<OpenTest>,
    pub extra: Option<Box<ExtraGuards>>,
}

/// An age that so many tokens of one kind must have.
#[derive(Clone, Copy)]
pub struct AgeGuard {
    pub id: Id<net::Wait>,
    pub kind: Id<Kind>,
    pub count: u32,
    /// Its length, unless that is drawn.
    pub fixed: Option<u32>,
}

/// The conditions that few entries have. See [`Plain`].
pub struct ExtraGuards {
    /// A cell, a threshold, and whether that is to be reached.
    pub gates: Vec<(Cell, i64, bool)>,
    pub tests: Vec<Test>,
    pub from: Vec<Pattern>,
    pub until: Vec<Pattern>,
}

/// What a rule does when it fires.
pub struct CompiledRule<'a> {
    pub rule: &'a Rule,
    /// The takes that match one kind each, and then the others.
    pub takes: Vec<Put>,
    pub loose_takes: Vec<&'a Take>,
    /// Its puts, and the tokens that `takes` move.
    pub puts: Vec<Arrival>,
    /// See [`Rule::fired`].
    pub fired: Option<Cell>,
    /// Whether it has loose takes or sets a variable.
    pub has_more: bool,
    /// The gates on every cell that it can change.
    pub gates: Vec<u32>,
}

/// A put, with its [`Kind::arrivals`] at hand.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub kind: Id<Kind>,
    pub count: u32,
    pub arrivals: Option<Cell>,
}

impl Arrival {
    pub fn new(net: &Net, Put { kind, count }: Put) -> Self {
        Self { kind, count, arrivals: net.kinds[kind].arrivals }
    }
}

impl<'a> Tables<'a> {
    pub fn new(net: &'a Net, habits: &Habits) -> Option<Self> {
        let mut tests = habits.tests().chain(net.conflicts.iter().flat_map(|it| &it.tests));
        let start = State { young: Vec::new(), ..State::declared(net) };
        let most_tokens = (MAX_YOUNG / net.kinds.len().max(1)) as i64;
        let is_crowded = start.cells[..net.kinds.len()].iter().any(|&held| held > most_tokens);
        if habits.pace.is_some()
            || net.turns
            || !net.instants.is_empty()
            || is_crowded
            || tests.any(Test::is_timed)
        {
            return None;
        }
        let Outlines { entries, of_cell, of_will, counters, .. } = Outlines::new(net);
        let is_live = |plain: &Option<Plain>| match plain.as_ref().and_then(|it| it.luck) {
            Some(OpenTest::Will(will)) => {
                habits.wants[will.index()].iter().any(|want| want.p > 0.0)
            }
            _ => true,
        };
        let mut agenda = BitAgenda::new(&entries.iter().map(is_live).collect::<Vec<_>>())?;

        let (mut gates, mut spilt) = (Vec::new(), vec![Vec::new(); entries.len()]);
        let lay = |(cell, watchers): (Cell, &Vec<Watcher>)| {
            let first = gates.len() as u32;
            gates.extend(gates_on(cell, watchers, &mut spilt));
            first..gates.len() as u32
        };
        let gates_of_cell: Vec<_> = of_cell.iter().enumerate().map(lay).collect();
        gates.iter().for_each(|gate| agenda.set(gate, &start.cells));

        let guards = |(plain, gates): (Option<_>, _)| Some(Guards::new(net, plain?, gates));
        let mut entries: Vec<_> = entries.into_iter().zip(spilt).map(guards).collect();
        for (entry, rule) in entries[net.endings.len()..].iter_mut().zip(&*net.rules) {
            entry.take_if(|_| !can_fire(rule));
        }
        let rules = net.rules.iter().zip(&counters);
        let compiled_rules =
            rules.map(|(rule, it)| CompiledRule::new(net, rule, it, &gates_of_cell)).collect();
        let wills_read_state = habits.tests().next().is_some();
        Some(Self {
            start,
            agenda,
            entries,
            compiled_rules,
            gates,
            of_will,
            wills_read_state,
            most_tokens,
        })
    }
}

/// Whether a fast simulator can fire the rule. If not, it leaves the story to the scheduler.
fn can_fire(rule: &Rule) -> bool {
    let Rule {
        clears,
        binding,
        has_require,
        is_instant,
        weight,
        // `Outlines` sorts these into gates and guards.
        times: _,
        state_tests: _,
        open_tests: _,
        // `CompiledRule` has these.
        takes: _,
        puts: _,
        fired: _,
        body: _,
        // These matter only where several rules are ready in one step.
        still: _,
        conflicts: _,
        priority: _,
        site: _,
        writes: _,
        reads: _,
        // These follow from the rest, or mean nothing to a simulation.
        needs: _,
        spends: _,
        origin: _,
        trigger_of: _,
        is_hidden: _,
    } = rule;
    clears.is_empty()
        && binding.is_none()
        && !has_require
        && !is_instant
        && matches!(weight, Weight::Fixed(_))
}

/// The gates on one cell. Those beyond an entry's first [`LAYERS`] go to its list in `spilt`.
fn gates_on(
    cell: Cell,
    watchers: &[Watcher],
    spilt: &mut [Vec<(Cell, i64, bool)>],
) -> impl Iterator<Item = Gate> + use<> {
    let mut gates = BTreeMap::new();
    for watcher in watchers {
        // An entry that only reads the cell joins the commonest gate.
        let (entry, threshold) = (watcher.entry as Entry, i64::from(watcher.threshold.max(1)));
        let (block, bit, wanted) = (entry / WIDTH, 1 << (entry % WIDTH), watcher.opens_below == 0);
        let blank = Gate { cell, threshold, block, ..Gate::default() };
        let gate = gates.entry((block, threshold)).or_insert(blank);
        gate.readers |= bit;
        match watcher.bit.checked_ilog2().map(|layer| layer as usize) {
            Some(layer @ ..LAYERS) => gate.shuts[usize::from(!wanted)][layer] |= bit,
            Some(_) => spilt[entry].push((cell, threshold, wanted)),
            None => {}
        }
    }
    gates.into_values()
}

impl Guards {
    fn new(net: &Net, plain: Plain, gates: Vec<(Cell, i64, bool)>) -> Self {
        let Plain { timeless: tests, mut from, until, luck } = plain;
        let mut waits = Vec::new();
        // If no gate was spilt, the agenda has already checked that the tokens of a single kind are
        // there.
        from.retain(|pattern| match (&pattern.matches[..], pattern.age) {
            ([found], Some(id)) if gates.is_empty() => {
                waits.push(AgeGuard::new(net, id, found.kind, pattern.count));
                false
            }
            _ => true,
        });
        let is_usual = gates.is_empty() && tests.is_empty() && from.is_empty() && until.is_empty();
        Self {
            waits,
            luck,
            extra: (!is_usual).then(|| ExtraGuards { gates, tests, from, until }.into()),
        }
    }
}

impl AgeGuard {
    pub fn new(net: &Net, id: Id<net::Wait>, kind: Id<Kind>, count: u32) -> Self {
        let law = &net.waits[id].law;
        Self { id, kind, count, fixed: law.longest.try_into().ok().filter(|_| !law.is_drawn()) }
    }
}

impl<'a> CompiledRule<'a> {
    fn new(net: &Net, rule: &'a Rule, counters: &[Cell], gates_of_cell: &[Range<u32>]) -> Self {
        let (mut takes, mut loose_takes, mut puts) = (Vec::new(), Vec::new(), rule.puts.clone());

        for take in &rule.takes {
            let count = take.pattern.count;

            if let [found] = take.pattern.matches[..] {
                takes.push(Put { kind: found.kind, count });
                puts.extend(take.onward.iter().map(|&kind| Put { kind, count }));
            } else {
                loose_takes.push(take);
            }
        }
        let cells = rule.footprint().changes(net);
        let gates = cells.iter().flat_map(|&cell| gates_of_cell[cell].clone()).collect();
        let has_more = !loose_takes.is_empty() || counters.iter().any(|&it| Some(it) != rule.fired);
        let puts = puts.into_iter().map(|put| Arrival::new(net, put)).collect();
        Self { rule, takes, loose_takes, puts, fired: rule.fired, has_more, gates }
    }
}
