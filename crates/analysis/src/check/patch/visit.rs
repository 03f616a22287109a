//! Visits every save of a small plot, by breadth-first search over real stories.
//!
//! The old plot forgets ages and counts that the new one may test. So two saves count as the same
//! only if their states are the same both before the restore and after it.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Net, Resumed, Rule};
use petriplot_engine::step::{Cue, Drawn, Opening, Outcome, Script, State, Taken, View};
use petriplot_engine::story::save::{Placed, Scripted, started_by};
use petriplot_syntax::compose::RUNS_ALREADY;
use petriplot_syntax::plot::Step;

use super::judge::can_end;
use super::{Doubt, Effort, Proof};
use crate::check::replay::Replayer;
use crate::explore::{
    Budget, Canonicaliser, Graph, Limit, StateId, Stop, Successor, Successors, Watcher, openings,
};

/// What a save and its restore cost: so many ticks, and so many more for each part of the plot.
const TICKS_PER_SAVE: usize = 200;
const TICKS_PER_PART: usize = 20;

/// About what a story takes, for each part of its plot.
const BYTES_PER_PART: usize = 200;

/// Each wait that a save has not drawn doubles the states that it may be restored to.
const MOST_UNDRAWN: usize = 10;

/// So many saves that seem to strand are tried for real, of each sort.
const MOST_TRIED: usize = 8;

type Set<T> = IndexSet<T, FixedState>;

/// One step of a script.
#[derive(Clone, Default)]
struct Edge {
    cue: Cue,
    /// The waits that run out in it.
    waits: Vec<(Drawn, Step)>,
}

struct Node {
    /// The node before, or else the luck of the opening.
    from: Result<(usize, Edge), Vec<Taken>>,
    /// Its state's index among those of the old plot.
    old: usize,
    /// Its variant of the new plot, and the states there that it may be restored to.
    variant: usize,
    restored: Vec<usize>,
}

/// A story whose steps are still to be tried.
struct Open {
    node: usize,
    play: Scripted,
    waits: Vec<(Drawn, Step)>,
    /// The rules that have started an episode.
    started: BTreeSet<Id<Rule>>,
}

struct Visit<'a, 'e> {
    effort: &'a mut Effort<'e>,
    old: &'a Plot,
    canon: Canonicaliser<'a>,
    keys: Set<(usize, usize, State, BTreeSet<Id<Rule>>)>,
    nodes: Vec<Node>,
    open: VecDeque<Open>,
    olds: Set<State>,
    variants: Vec<(Arc<Net>, Set<State>)>,
    /// False once a save is met that may differ from another with the same key.
    is_exact: bool,
    parts: usize,
}

impl Effort<'_> {
    pub(super) fn visit(&mut self, budget: &Budget) {
        if !self.patch.may_visit || self.is_visited {
            return;
        }
        // A save keeps a drawn wait that its own plot has no more use for.
        let mut net = Net::clone(&self.patch.old.net);
        for wait in net.waits.ids().filter(|&it| self.patch.old.net.waits[it].law.is_drawn()) {
            net.waits[wait].lapses = None;
        }
        let (old, new) = (&self.patch.old.with_net(net), &self.patch.new.net);
        let net = &*old.net;
        // Tokens that the old plot does not count may be too many for a container that is gone.
        let canon = match self.transfer.hazards.is_empty() && self.transfer.mapping.is_some() {
            true => Canonicaliser::for_verdicts(net),
            false => Canonicaliser::new(net),
        };
        // An action that is used up forgets ages, and one in an episode that repeated is so no more
        // when the old plot starts that again.
        let mut repeats = net.rules.names().filter(|it| it.ends_with(RUNS_ALREADY));
        let may_remember = repeats.any(|it| new.rules.find(it).is_none())
            && new.waits.iter().any(|it| it.lapses.is_some());
        let is_exact = !self.transfer.merges_ages && !may_remember;
        let parts = net.kinds.len() + net.rules.len() + net.variables.len();
        let (keys, nodes, open, olds, variants) = Default::default();
        let mut visit =
            Visit { effort: self, old, canon, keys, nodes, open, olds, variants, is_exact, parts };
        let budget = &mut budget.clone();
        if visit.run(budget).is_ok() && visit.effort.judge.strand.is_none() {
            self.is_visited = visit.conclude(budget).is_ok();
        }
    }

    /// Whether the save at the end of `script` can end, whatever luck its restore has.
    pub(super) fn can_surely_end(&mut self, script: Script, budget: &Budget) -> bool {
        let until = script.until;
        let mut play = Scripted::new(self.patch.old, script, 0);
        play.go_to(until) && {
            let placed = self.transfer.place(play.story());
            let can_end =
                |state: &State| can_end(&placed.net, state, budget.work(), budget) == Some(true);
            restored(&placed, &mut budget.clone()).is_ok_and(|it| it.iter().all(can_end))
        }
    }
}

/// Every state that the restore can come to.
fn restored(placed: &Placed, budget: &mut Budget) -> Result<Vec<State>, Stop> {
    let (net, now) = (&*placed.net, placed.state.now);
    let mut states = vec![placed.state.clone()];
    for &(index, wait) in &placed.undrawn {
        let (cohort, law) = (placed.state.young[index], &net.waits[wait].law);
        if (law.shortest + 1..law.longest).contains(&(now - cohort.born)) {
            let mut run_out = states.clone();
            let bit = net.kinds[cohort.kind].bit_of(wait);
            run_out.iter_mut().for_each(|it| it.young[index].run_out |= bit);
            states.append(&mut run_out);
        }
        if states.len() > 1 << MOST_UNDRAWN {
            return Err(Limit::Work.into());
        }
    }
    let mut opened = Vec::new();
    for state in states {
        let opening = Opening::at(net, state.clone(), 0);
        if opening.luck.is_empty() && opening.halt.is_none() {
            opened.push(opening.state);
            continue;
        }
        let resumed = Some(Resumed { state, ..Resumed::default() }.into());
        let ways = openings(&Net { resumed, ..net.clone() }, budget);
        ways.stopped.map_or(Ok(()), Err)?;
        opened.extend(ways.ways.into_iter().map(|it| it.state));
    }
    Ok(opened)
}

impl Edge {
    fn new(net: &Net, before: &State, next: &Successor) -> Self {
        let mut edge = Self { cue: Cue::repeating(next.outcome), waits: Vec::new() };
        edge.cue.wills.extend(next.wills);
        edge.cue.chances.extend(next.chances.iter().filter(|it| it.1));
        for cohort in &next.expired.young {
            let (kind, age) = (cohort.kind, before.now - cohort.born);
            let was = before.young_of(kind).iter().find(|it| it.serials().contains(&cohort.serial));
            let fresh = !was.map_or(0, |it| it.run_out);
            for watch in net.kinds[kind].watches.iter().filter(|it| it.bit & fresh != 0) {
                let wait = &net.waits[watch.wait];
                let tokens =
                    cohort.serials().map(|serial| Drawn { wait: watch.wait, kind, serial });
                match wait.redraw {
                    _ if cohort.run_out & watch.bit == 0 && age < wait.law.longest => {}
                    true => edge.cue.redrawn.extend(tokens),
                    false => edge.waits.extend(tokens.map(|it| (it, age.min(wait.law.longest)))),
                }
            }
        }
        edge
    }
}

impl Visit<'_, '_> {
    /// Stops early at a save that is refused.
    fn run(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let net = &*self.old.net;
        let ways = openings(net, budget);
        ways.stopped.map_or(Ok(()), Err)?;
        for way in ways.ways {
            let fired = Opening::listed(net, &way.luck).outcome.fired;
            let script = Script { opening: way.luck.clone(), ..Script::default() };
            let (play, started) =
                (Scripted::new(self.old, script, 0), self.started(&fired).collect());
            self.add(Open { node: 0, play, waits: Vec::new(), started }, Err(way.luck), budget)?;
        }
        let mut successors = Successors::new(net);
        while let Some(open) = self.open.pop_front().filter(|_| self.effort.judge.strand.is_none())
        {
            let (state, mut steps) = (open.play.story().position().1, Vec::new());
            if (View { net, state: &state }).ending().is_some() {
                continue;
            }
            successors.each(&state, budget, |next| {
                let (edge, mut state) = (Edge::new(net, &state, &next), next.state.clone());
                self.canon.apply(&mut state);
                steps.push((edge, next.outcome.fired.clone(), state));
                Ok(())
            })?;
            steps.sort_by_key(|it| it.0.cue.wills.len());
            for (edge, fired, expected) in steps {
                let (mut play, now) = (open.play.clone(), state.now);
                let is_young = |(it, _): &(Drawn, Step)| {
                    state
                        .young_of(it.kind)
                        .iter()
                        .any(|cohort| cohort.serials().contains(&it.serial))
                };
                let waits =
                    Vec::from_iter(open.waits.iter().chain(&edge.waits).copied().filter(is_young));
                let (listed, cues) =
                    (waits.iter().copied().collect(), [(now, edge.cue.clone())].into());
                play.follow(Script { until: now + 1, opening: Vec::new(), waits: listed, cues });
                let is_played = play.go_to(now + 1);
                let mut reached = play.story().position().1;
                self.canon.apply(&mut reached);
                if !is_played || reached != expected {
                    self.is_exact = false;
                    continue;
                }
                let started = open.started.iter().copied().chain(self.started(&fired)).collect();
                self.add(Open { node: 0, play, waits, started }, Ok((open.node, edge)), budget)?;
            }
        }
        Ok(())
    }

    fn started(&self, fired: &[Id<Rule>]) -> impl Iterator<Item = Id<Rule>> {
        fired.iter().copied().filter(|&it| started_by(&self.old.net.rules[it]).is_some())
    }

    fn add(
        &mut self,
        open: Open,
        from: Result<(usize, Edge), Vec<Taken>>,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        budget.spend(TICKS_PER_SAVE + TICKS_PER_PART * self.parts)?;
        let stories = self.open.len() + self.nodes.len() / 4;
        budget.allow(self.nodes.len(), stories * BYTES_PER_PART * self.parts)?;
        let ended = open.play.ended();
        let story = ended.as_ref().filter(|_| self.old.net.turns).unwrap_or(open.play.story());
        let (placed, mut old) = (self.effort.transfer.place(story), story.position().1);
        let known = self.variants.iter().position(|it| Arc::ptr_eq(&it.0, &placed.net));
        let variant = known.unwrap_or_else(|| {
            self.variants.push((Arc::clone(&placed.net), Set::default()));
            self.variants.len() - 1
        });
        let (canon, mut new) = (Canonicaliser::for_verdicts(&placed.net), placed.state.clone());
        self.canon.apply(&mut old);
        canon.apply(&mut new);
        // A graph has no room for more firings than an action now has `times`.
        let mut counted = placed.net.rules.iter().filter_map(|it| it.fired.zip(it.times));
        self.is_exact &= counted.all(|(cell, times)| new.cells[cell] <= times.into());
        let (old, is_misfit) =
            (self.olds.insert_full(old).0, placed.adjustments.iter().any(|it| it.misfit));
        if !self.keys.insert((old, variant, new, open.started.clone())) && !is_misfit {
            return Ok(());
        }
        let node = self.nodes.len();
        self.nodes.push(Node { from, old, variant, restored: Vec::new() });
        let lost = placed.adjustments.iter().filter(|it| it.lost && !it.misfit);
        self.effort.judge.retired.extend(lost.map(|it| it.message.clone()));
        let ends_badly =
            ended.is_some_and(|it| matches!(self.effort.judge.restore(&it), Some(Err(_))));
        let states = match placed.has_ended {
            true => Ok(Vec::new()),
            false => restored(&placed, budget),
        };
        if is_misfit || ends_badly || matches!(states, Err(Stop::Halted(_))) {
            self.effort.judge.try_play(&self.script(node), budget);
            return Err(Limit::Work.into());
        }
        for mut state in states? {
            canon.apply(&mut state);
            self.nodes[node].restored.push(self.variants[variant].1.insert_full(state).0);
        }
        self.open.push_back(Open { node, ..open });
        Ok(())
    }

    fn script(&self, mut node: usize) -> Script {
        let mut edges = Vec::new();
        let opening = loop {
            match &self.nodes[node].from {
                Ok((before, edge)) => {
                    edges.push(edge);
                    node = *before;
                }
                Err(opening) => break opening.clone(),
            }
        };
        let cues = (0..).zip(edges.iter().rev().map(|it| it.cue.clone()));
        Script {
            until: edges.len() as Step,
            opening,
            waits: edges.iter().flat_map(|it| it.waits.iter().copied()).collect(),
            cues: cues.filter(|it| it.1 != Cue::default()).collect(),
        }
    }

    /// Once every save is known, finds those that cannot end and those that lose an ending.
    fn conclude(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let (patch, old) = (self.effort.patch, &*self.old.net);
        let before = Outlook::of(old, &self.olds, budget)?;
        let afters = self.variants.iter().map(|(net, states)| Outlook::of(net, states, budget));
        let afters = afters.collect::<Result<Vec<_>, _>>()?;
        let mut is_safe = true;
        for could_end in [true, false].into_iter().filter(|&it| it || !patch.ignores_stuck) {
            let is_stuck = |node: &&Node| {
                let after = &afters[node.variant].can_end;
                before.can_end[node.old] == could_end && node.restored.iter().any(|&it| !after[it])
            };
            let stuck = self.nodes.iter().enumerate().filter(|it| is_stuck(&it.1));
            for node in Vec::from_iter(stuck.take(MOST_TRIED).map(|it| it.0)) {
                is_safe = false;
                self.effort.judge.try_play(&self.script(node), budget);
            }
        }
        for ending in old.endings.ids() {
            let is_lost = |node: &Node| {
                let after = patch.heir(ending).map(|it| &afters[node.variant].reaches[it.index()]);
                let mut restored = node.restored.iter();
                before.reaches[ending.index()][node.old]
                    && restored.any(|&it| after.is_none_or(|after| !after[it]))
            };
            let Some(script) = self.nodes.iter().position(is_lost).map(|it| self.script(it)) else {
                continue;
            };
            let played = Replayer::opening_as(&patch.old.net, &script).play(script, None);
            self.effort.found.lost.extend(played.map(|it| (ending, it.way)));
        }
        let Effort { found, judge, .. } = &mut *self.effort;
        found.lost_is_whole = self.is_exact;
        // One that was stuck before is then the verdict, unless one is stuck anew.
        let is_decided = judge.stuck_before.is_some() && !patch.ignores_stuck;
        if self.is_exact && (is_safe || is_decided) {
            found.proof = Some(Proof::Visit(self.nodes.len()));
            found.doubts.remove(&Doubt::Ends);
        }
        if self.is_exact {
            found.doubts.remove(&Doubt::Fits);
        }
        Ok(())
    }
}

/// What can come of some states.
struct Outlook {
    can_end: Vec<bool>,
    /// By ending.
    reaches: Vec<Vec<bool>>,
}

#[derive(Default)]
struct Ends {
    endings: Vec<(StateId, Id<Goal>)>,
    /// The states in which something can fire.
    lively: Vec<StateId>,
}

impl Watcher for Ends {
    fn state(&mut self, id: StateId, _: View, ending: Option<Id<Goal>>) {
        self.endings.extend(ending.map(|it| (id, it)));
    }

    fn step(&mut self, from: StateId, outcome: &Outcome) {
        if !outcome.fired.is_empty() && self.lively.last() != Some(&from) {
            self.lively.push(from);
        }
    }
}

impl Outlook {
    fn of(net: &Net, states: &Set<State>, budget: &mut Budget) -> Result<Self, Stop> {
        if states.is_empty() {
            return Ok(Self { can_end: Vec::new(), reaches: vec![Vec::new(); net.endings.len()] });
        }
        let mut graph = Graph::starting_at_any(net, states.iter().cloned(), budget)?;
        let mut ids = Vec::new();
        for mut state in states.iter().cloned() {
            graph.canon.apply(&mut state);
            ids.push(graph.store.insert(&state, budget)? as usize);
        }
        let mut ends = Ends::default();
        graph.expand(StateId::MAX, budget, &mut ends)?;
        let leading_to = |targets: &mut dyn Iterator<Item = StateId>| {
            let leads = graph.leading_to(targets);
            Vec::from_iter(ids.iter().map(|&it| leads[it]))
        };
        let can_end = match net.endings.is_empty() {
            true => leading_to(&mut ends.lively.iter().copied()),
            false => leading_to(&mut ends.endings.iter().map(|it| it.0)),
        };
        let reaches = net.endings.ids().map(|ending| {
            leading_to(&mut ends.endings.iter().filter(|it| it.1 == ending).map(|it| it.0))
        });
        Ok(Self { can_end, reaches: reaches.collect() })
    }
}
