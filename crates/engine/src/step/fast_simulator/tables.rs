//! Compiles a net into the tables that the fast simulator runs on.

use std::collections::BTreeMap;

use petriplot_syntax::plot::{NEVER, Step};

use super::Midway;
use super::agenda::{BitAgenda, EntrySet, Gate, GateGroup, WIDTH, set_of};
use super::guards::{Compiled, Guards, Subject, Sums, aged_kinds};
use super::marking::separate;
use super::rules::CompiledRule;
use crate::net::{Cell, Habits, Id, Kind, Net, Player, Rule, Test, Will};
use crate::step::agenda::Entry;
use crate::step::outline::{OpenTest, Outlines};
use crate::step::scheduler::MAX_YOUNG;
use crate::step::{Opening, State};

pub struct Tables<'a> {
    pub net: &'a Net,
    pub midway: Option<&'a Midway>,
    /// If it has luck in it, each run has its own, and its own start.
    pub opening: Opening,
    pub start: Start,
    /// The endings, the rules that a step may wait for, and then the instant rules in their order.
    pub entries: Vec<Guards>,
    pub rules: Vec<CompiledRule<'a>>,
    /// By cell, the sums' among them.
    pub links: Vec<Links>,
    /// The kinds in no container, whose cohorts are always listed.
    pub clocks: usize,
    live: EntrySet,
    pub instants: EntrySet,
    /// The entries that test an age: the instant rules, and the others.
    pub timed_instants: EntrySet,
    pub timed: EntrySet,
    /// The rules that a player's will can fire.
    pub willed: EntrySet,
    /// By will: the entries that test it, and the exact ones among them.
    pub of_will: Vec<[EntrySet; 2]>,
    /// The tests of the player's habits that waiting can change, if it has any tests at all.
    pub timed_wants: Option<Vec<&'a Test>>,
    /// 0 if what the player does depends on the state, and else [`NEVER`].
    pub look_after_firing: Step,
    /// See [`Guards::aged_kinds`].
    pub wants_aged_kinds: Vec<Id<Kind>>,
    pub conflicts_aged_kinds: Vec<Id<Kind>>,
}

/// Where a run starts. See [`super::marking::Marking`] for the fields.
#[derive(Default)]
pub struct Start {
    pub state: State,
    /// For the kinds that have tokens.
    pub born: Vec<(Cell, Step)>,
    pub most_tokens: i64,
    pub agenda: BitAgenda,
}

/// What depends on a cell. Most have one gate and no more.
#[derive(Default)]
pub struct Links {
    /// One that is alone in its block, or else one that does nothing.
    pub gate: Gate,
    pub has_more: bool,
    /// The other gates.
    pub groups: Vec<GateGroup>,
    /// All of them, by block and threshold.
    pub gates: Vec<Gate>,
    /// The sums that it counts towards, each with its place in their list.
    pub sums: Vec<(Cell, i64)>,
}

impl<'a> Tables<'a> {
    pub fn new(net: &'a Net, player: Id<Player>, midway: Option<&'a Midway>) -> Self {
        let (habits, mut sums) = (&net.players[player].written, Sums::new(net));
        let mut outlines = Outlines::new(net);
        if midway.is_some() {
            // A forecast is not exact under a script.
            outlines.entries.fill_with(|| None);
        }
        let (compiled, entry_of) = entries(net, &mut outlines, &mut sums);
        let rule =
            |(rule, &entry)| CompiledRule::new(net, rule, entry, midway.is_some(), &mut sums);
        let mut rules: Vec<_> =
            net.rules.iter().zip(&entry_of[net.endings.len()..]).map(rule).collect();
        let links = links(&compiled, &sums);
        rules.iter_mut().for_each(|rule| rule.usual = rule.usual_firing(net, &links));
        let entries: Vec<_> = compiled.into_iter().map(|it| it.guards).collect();

        let awaited = 0..entries.len() - net.instants.len();
        let instants = awaited.end..entries.len();
        let will_of = |entry: Entry| match entries[entry].luck {
            Some((OpenTest::Will(will), _)) => Some(will),
            Some((OpenTest::Chance(_), _)) | None => None,
        };
        let is_live =
            |&entry: &Entry| will_of(entry).is_none_or(|will| may_be_on(net, habits, will));
        let is_timed = |&entry: &Entry| is_timed(net, entries[entry].subject);
        let is_willed = |&entry: &Entry| match entries[entry].subject {
            Subject::Rule(rule) => {
                net.rules[rule].spends.iter().any(|&it| net.wills[it].is_players())
            }
            Subject::Ending(_) => false,
        };
        let of_will = outlines.of_will.iter().map(|outlines| {
            let entries = outlines.iter().map(|&outline| entry_of[outline]);
            [set_of(entries.clone()), set_of(entries.filter(|&it| will_of(it).is_some()))]
        });
        let opening = match midway {
            Some(midway) => Opening { state: midway.state.clone(), ..Opening::default() },
            None => Opening::of(net),
        };
        let timed_wants = || habits.tests().filter(|test| test.is_timed()).collect();
        let mut tables = Self {
            net,
            midway,
            opening,
            start: Start::default(),
            clocks: net
                .kinds
                .iter()
                .filter(|it| it.container.is_none() && it.arrivals.is_some())
                .count(),
            live: set_of(awaited.clone().filter(is_live)),
            instants: set_of(instants.clone()),
            timed_instants: set_of(instants.filter(is_timed)),
            timed: set_of(awaited.clone().filter(is_timed)),
            willed: set_of(awaited.filter(is_willed)),
            of_will: of_will.collect(),
            timed_wants: habits.tests().next().is_some().then(timed_wants),
            look_after_firing: if habits.reads_state() { 0 } else { NEVER },
            wants_aged_kinds: aged_kinds(net, habits.tests(), []),
            conflicts_aged_kinds: aged_kinds(
                net,
                net.conflicts.iter().flat_map(|it| &it.tests),
                [],
            ),
            entries,
            rules,
            links,
        };
        tables.start = Start::new(&tables, &tables.opening.state);
        tables
    }
}

/// See [`Tables::entries`]. Also gives the entry of each outline.
fn entries(net: &Net, outlines: &mut Outlines, sums: &mut Sums) -> (Vec<Compiled>, Vec<Entry>) {
    let mut watched = vec![(Vec::new(), Vec::new()); outlines.entries.len()];
    for (cell, watchers) in outlines.of_cell.iter().enumerate() {
        for watcher in watchers {
            let (gates, reads) = &mut watched[watcher.entry as usize];
            let gate = (cell, watcher.threshold.into(), watcher.opens_below == 0);
            gates.extend((watcher.bit != 0).then_some(gate));
            reads.push(cell);
        }
    }
    let is_awaited = |&it: &Id<Rule>| !net.rules[it].is_instant || net.rules[it].is_timed_instant();
    let rules = net.rules.ids().filter(is_awaited).chain(net.instants.iter().copied());
    let subjects = net.endings.ids().map(Subject::Ending).chain(rules.map(Subject::Rule));
    let mut entry_of = vec![0; watched.len()];
    let compile = |(entry, subject)| {
        let outline = match subject {
            Subject::Ending(ending) => ending.index(),
            Subject::Rule(rule) => net.endings.len() + rule.index(),
        };
        entry_of[outline] = entry;
        let (gates, reads) = watched[outline].clone();
        Compiled::new(net, subject, (gates, reads, outlines.entries[outline].take()), sums)
    };
    (subjects.enumerate().map(compile).collect(), entry_of)
}

/// Whether the will may be on, before an exploring player has picked it.
fn may_be_on(net: &Net, habits: &Habits, will: Id<Will>) -> bool {
    let is_picked = habits.pace.is_some() && net.wills[will].is_players();
    net.turns || (!is_picked && habits.wants[will.index()].iter().any(|want| want.p > 0.0))
}

fn is_timed(net: &Net, subject: Subject) -> bool {
    match subject {
        Subject::Ending(ending) => net.endings[ending].tests.iter().any(Test::is_timed),
        Subject::Rule(rule) => {
            let rule = &net.rules[rule];
            rule.tests().any(Test::is_timed) || rule.takes.iter().any(|it| it.pattern.age.is_some())
        }
    }
}

/// By cell.
fn links(entries: &[Compiled], sums: &Sums) -> Vec<Links> {
    let mut gates = BTreeMap::new();
    for (entry, compiled) in entries.iter().enumerate() {
        let (block, bit) = (entry / WIDTH, 1 << (entry % WIDTH));
        for (layer, &(cell, threshold, wanted)) in compiled.gates.iter().enumerate() {
            let blank = Gate { threshold, block, ..Gate::default() };
            let gate = gates.entry((cell, block, threshold)).or_insert(blank);
            gate.shuts[usize::from(!wanted)][layer] |= bit;
        }
    }
    for (entry, compiled) in entries.iter().enumerate() {
        let (block, bit) = (entry / WIDTH, 1 << (entry % WIDTH));
        for &cell in &compiled.reads {
            // Any of the block's gates on that cell will do.
            let known = gates.range((cell, block, i64::MIN)..=(cell, block, i64::MAX)).next();
            let key = known.map_or((cell, block, 0), |(&key, _)| key);
            gates.entry(key).or_insert(Gate { block, ..Gate::default() }).readers |= bit;
        }
    }
    let mut links: Vec<Links> = std::iter::repeat_with(Links::default).take(sums.end()).collect();
    gates.into_iter().for_each(|((cell, ..), gate)| links[cell].gates.push(gate));
    for (kinds, &sum) in &sums.cells {
        kinds.iter().zip(0..).for_each(|(&kind, place)| links[kind].sums.push((sum, place)));
    }
    for it in &mut links {
        let mut blocks: Vec<_> = it.gates.chunk_by(|a, b| a.block == b.block).collect();
        if let Some(alone) = blocks.iter().position(|gates| gates.len() == 1) {
            it.gate = blocks.remove(alone)[0].clone();
        }
        it.groups = blocks.into_iter().map(GateGroup::new).collect();
        it.sums.sort_unstable();
        it.has_more = !it.groups.is_empty() || !it.sums.is_empty();
    }
    links
}

impl Start {
    pub fn new(tables: &Tables, state: &State) -> Self {
        let net = tables.net;
        let (mut state, born) = separate(net, state.clone().singly(net));
        state.cells.resize(tables.links.len() + 1, 0);
        for (kind, links) in tables.links[..net.kinds.len()].iter().enumerate() {
            for &(sum, place) in &links.sums {
                state.cells[sum] += state.cells[kind];
                state.cells[sum + 1] += state.cells[kind] * place;
            }
        }
        let entries = tables.entries.len();
        let mut agenda = BitAgenda::new(entries, entries - net.instants.len(), &tables.live);
        for (links, &value) in tables.links.iter().zip(&state.cells) {
            links.gates.iter().for_each(|gate| agenda.set(gate, value));
        }
        let most = (MAX_YOUNG / net.kinds.len().max(1)) as i64;
        let is_crowded = state.cells[..net.kinds.len()].iter().any(|&held| held > most);
        Self { state, born, most_tokens: if is_crowded { 0 } else { most }, agenda }
    }
}
