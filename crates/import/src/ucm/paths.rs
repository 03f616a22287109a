//! Flattens the maps into one graph. A marker stops only where it must wait: for a call of an
//! event, a condition, a signal or other markers. All between two such spots is passed in one move.

use std::collections::{BTreeMap, HashSet};

use petriplot_syntax::plot::Operator;
use petriplot_syntax::source::{Problem, Problems};

use super::Formula;
use super::model::{Kind, LinkId, Model, NodeId};
use super::spots::{Copies, CopyId, Landing, Part, Spot};

/// How many nodes may be passed in all, while the moves are worked out.
const MAX_HOPS: usize = 5_000_000;

pub struct Paths {
    pub copies: Copies,
    pub start: Landing,
    pub stops: BTreeMap<Spot, Stop>,
    pub joins: Vec<Join>,
}

/// The moves from one spot.
#[derive(Default)]
pub struct Stop {
    /// Where a call of its event leads, or a timer's timeout.
    pub onward: Option<Landing>,
    pub branches: Vec<Branch>,
    /// The joins that it is an input of.
    pub joins: Vec<usize>,
}

pub struct Branch {
    /// None if it is always open.
    pub condition: Option<Formula>,
    pub to: Landing,
}

/// A move that needs a marker on each input: an and-join, or a signal meeting one that waits.
pub struct Join {
    pub inputs: Vec<Spot>,
    pub to: Landing,
    /// Whether it uses up all the markers at its inputs, as the paper's and-join does.
    pub takes_all: bool,
}

/// A marker on its way.
#[derive(Clone, Copy)]
enum Hop {
    /// Before the link, whose condition is still to be met.
    Along(LinkId),
    Across(LinkId),
    /// At a start point.
    Begin(NodeId),
}

impl Paths {
    pub fn unfold(
        model: &Model,
        starts: &[NodeId],
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let copies = Copies::new(model, starts)?;
        let paths =
            Self { copies, start: Landing::new(), stops: BTreeMap::new(), joins: Vec::new() };
        let mut unfolder =
            Unfolder { model, paths, left: Vec::new(), hops: 0, started: reach(model, starts) };
        let roots = &unfolder.paths.copies.roots;
        let begin = |&start: &NodeId| (roots[&model.nodes[start].map], Hop::Begin(start));
        let hops: Vec<_> = starts.iter().map(begin).collect();
        unfolder.paths.start = unfolder.travel(hops, Part::EarlySignal)?;
        let mut done = HashSet::new();
        while let Some(spot) = unfolder.left.pop() {
            if done.insert(spot) {
                unfolder.stop(spot, problems)?;
            }
        }
        Ok(unfolder.paths)
    }
}

/// The links that markers from `starts` can come along, without leaving their maps.
fn reach(model: &Model, starts: &[NodeId]) -> HashSet<LinkId> {
    let (mut reached, mut left) = (HashSet::new(), starts.to_vec());
    while let Some(node) = left.pop() {
        let new = model.nodes[node].exits.iter().filter(|&&link| reached.insert(link));
        left.extend(new.map(|&link| model.links[link].target));
    }
    reached
}

struct Unfolder<'a> {
    model: &'a Model<'a>,
    paths: Paths,
    /// The spots that have been reached, and are still to be expanded.
    left: Vec<Spot>,
    hops: usize,
    started: HashSet<LinkId>,
}

impl Unfolder<'_> {
    fn stop(&mut self, spot: Spot, problems: &mut Problems) -> Result<(), Problem> {
        let (model, Spot { copy, node, part }) = (self.model, spot);
        let node = &model.nodes[node];
        let condition = |link: LinkId| model.links[link].condition.clone();
        let along = || node.exits.iter().map(|&link| (copy, Hop::Along(link))).collect();
        self.paths.stops.entry(spot).or_default();
        match (&node.kind, part) {
            (_, Part::Signal | Part::EarlySignal) => {}
            (kind, Part::Exit(link)) => {
                self.branch(spot, condition(link), vec![(copy, Hop::Across(link))])?;
                if let Kind::AndFork = kind {
                    self.branch(spot, condition(link).map(not), Vec::new())?;
                }
            }
            (Kind::Start { precondition }, _) => {
                self.branch(spot, Some(precondition.clone()), along())?
            }
            (Kind::Event { .. }, _) => self.lead_on(spot, along())?,
            (Kind::OrFork, _) => {
                for &link in &node.exits {
                    self.branch(spot, condition(link), vec![(copy, Hop::Across(link))])?;
                }
            }
            (Kind::AndJoin, Part::Entry(link)) if link == node.entries[0] => {
                let inputs = node.entries.iter().map(|&it| Spot { part: Part::Entry(it), ..spot });
                let to = self.travel(along(), Part::Signal)?;
                self.join(Join { inputs: inputs.collect(), to, takes_all: true });
            }
            (Kind::Wait { .. }, _) => self.wait(spot)?,
            (Kind::Stub { .. }, Part::Entry(link)) => {
                let plugins = self.plugins(copy, link);
                if plugins.is_empty() {
                    let message = format!("a path stops for good at the {}", node.describe());
                    let hint = "bind that entry to a start point of a plug-in";
                    problems.add(Problem::warning(node.element.tag, message).hint(hint));
                }
                for (condition, hops) in plugins {
                    self.branch(spot, Some(condition), hops)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A timer, or a waiting place that a connect can release.
    fn wait(&mut self, spot: Spot) -> Result<(), Problem> {
        let node = &self.model.nodes[spot.node];
        let condition =
            |link: LinkId| self.model.links[link].condition.clone().unwrap_or(Formula::Number(0));
        let (normal, passes) =
            (vec![(spot.copy, Hop::Across(node.exits[0]))], condition(node.exits[0]));
        self.branch(spot, Some(passes.clone()), normal.clone())?;
        if let Some(&link) = node.exits.get(1) {
            let timeout = vec![(spot.copy, Hop::Across(link))];
            let early = match (constant(&passes), constant(&condition(link))) {
                (Some(false), _) => condition(link),
                (Some(true), _) | (_, Some(false)) => Formula::Number(0),
                _ => Formula::Binary(Operator::And, [not(passes), condition(link)].into()),
            };
            self.branch(spot, Some(early), timeout.clone())?;
            self.lead_on(spot, timeout)?;
        }
        if self.model.is_triggered(spot.node) {
            // A path that a scenario starts inside a plug-in signals to every use of that plug-in.
            let root = self.paths.copies.roots.get(&node.map).copied();
            let mut signals = vec![Spot { part: Part::Signal, ..spot }];
            for part in [Part::Signal, Part::EarlySignal] {
                signals.extend(root.map(|copy| Spot { copy, part, ..spot }));
            }
            signals.push(Spot { part: Part::EarlySignal, ..spot });
            signals.sort_unstable();
            signals.dedup();
            let to = self.travel(normal, Part::Signal)?;
            for signal in signals {
                self.join(Join { inputs: vec![spot, signal], to: to.clone(), takes_all: false });
            }
        }
        Ok(())
    }

    fn lead_on(&mut self, spot: Spot, hops: Vec<(CopyId, Hop)>) -> Result<(), Problem> {
        let to = self.travel(hops, Part::Signal)?;
        self.paths.stops.entry(spot).or_default().onward = Some(to);
        Ok(())
    }

    fn branch(
        &mut self,
        spot: Spot,
        condition: Option<Formula>,
        hops: Vec<(CopyId, Hop)>,
    ) -> Result<(), Problem> {
        let condition = match condition.as_ref().and_then(constant) {
            Some(false) => return Ok(()),
            Some(true) => None,
            None => condition,
        };
        let to = self.travel(hops, Part::Signal)?;
        self.paths.stops.entry(spot).or_default().branches.push(Branch { condition, to });
        Ok(())
    }

    fn join(&mut self, join: Join) {
        for &input in &join.inputs {
            self.paths.stops.entry(input).or_default().joins.push(self.paths.joins.len());
        }
        self.paths.joins.push(join);
    }

    /// The plug-ins that a marker on `link` may enter, each with its condition.
    fn plugins(&self, copy: CopyId, link: LinkId) -> Vec<(Formula, Vec<(CopyId, Hop)>)> {
        let stub = self.model.links[link].target;
        let plugins = self.model.bindings(stub).iter().enumerate().map(|(index, binding)| {
            let inner = self.paths.copies.plugged[&(copy, stub, index)];
            let starts = binding.ins.iter().filter(|&&(entry, _)| entry == link);
            (
                binding.condition.clone(),
                Vec::from_iter(starts.map(|&(_, it)| (inner, Hop::Begin(it)))),
            )
        });
        plugins.filter(|(_, hops)| !hops.is_empty()).collect()
    }

    /// Where these markers come to stand. A connect leaves its signal on the part `signal`.
    fn travel(&mut self, hops: Vec<(CopyId, Hop)>, signal: Part) -> Result<Landing, Problem> {
        let mut left: Vec<_> = hops.into_iter().map(|hop| (hop, 0)).collect();
        let (mut landing, mut next) = (Landing::new(), Vec::new());
        while let Some(((copy, hop), passed)) = left.pop() {
            let node = &self.model.nodes[match hop {
                Hop::Along(link) | Hop::Across(link) => self.model.links[link].target,
                Hop::Begin(start) => start,
            }];
            self.hops += 1;
            // A node takes three hops at most, so this marker is going round a cycle.
            if passed > 3 * self.paths.copies.nodes {
                let message =
                    format!("a path goes round and round through the {}", node.describe());
                return Err(
                    Problem::error(node.element.tag, message).hint("put an event on the loop")
                );
            } else if self.hops > MAX_HOPS {
                let message =
                    format!("the paths through the {} are too many to follow", node.describe());
                return Err(Problem::limit(node.element.tag, message));
            }
            if let Some(spot) = self.hop(copy, hop, signal, &mut next) {
                *landing.entry(spot).or_default() += 1;
            }
            left.extend(next.drain(..).map(|hop| (hop, passed + 1)));
        }
        self.left.extend(landing.keys());
        Ok(landing)
    }

    /// The spot where this hop ends, or else the hops that follow it.
    fn hop(
        &self,
        copy: CopyId,
        hop: Hop,
        signal: Part,
        next: &mut Vec<(CopyId, Hop)>,
    ) -> Option<Spot> {
        let model = self.model;
        let (id, entry) = match hop {
            Hop::Along(link) => {
                let gate =
                    model.links[link].condition.as_ref().filter(|it| constant(it) != Some(true));
                next.extend(gate.is_none().then_some((copy, Hop::Across(link))));
                return gate.map(|_| Spot {
                    copy,
                    node: model.links[link].source,
                    part: Part::Exit(link),
                });
            }
            Hop::Across(link) => (model.links[link].target, Some(link)),
            Hop::Begin(start) => (start, None),
        };
        let (node, at) = (&model.nodes[id], |part| Some(Spot { copy, node: id, part }));
        match (&node.kind, entry) {
            (Kind::Start { precondition }, _) if constant(precondition) != Some(true) => {
                return at(Part::Itself);
            }
            (Kind::Event { .. } | Kind::OrFork, _) => return at(Part::Itself),
            (Kind::AndJoin, Some(link)) => {
                return Some(Spot {
                    copy: self.meeting_place(copy, id),
                    node: id,
                    part: Part::Entry(link),
                });
            }
            (Kind::Wait { is_timer, .. }, Some(link)) => {
                if let Kind::Connect = model.nodes[model.links[link].source].kind {
                    return at(signal);
                } else if *is_timer || model.is_triggered(id) {
                    return at(Part::Itself);
                }
            }
            (Kind::Stub { .. }, Some(link)) => {
                return match &self.plugins(copy, link)[..] {
                    [(condition, hops)] if constant(condition) == Some(true) => {
                        next.extend(hops);
                        None
                    }
                    _ => at(Part::Entry(link)),
                };
            }
            (Kind::End, _) => {
                if let Some((outer, stub, binding)) = self.paths.copies.all[copy].socket {
                    let outs = model.bindings(stub)[binding].outs.iter().filter(|it| it.0 == id);
                    next.extend(outs.map(|&(_, exit)| (outer, Hop::Along(exit))));
                }
            }
            _ => {}
        }
        next.extend(node.exits.iter().map(|&link| (copy, Hop::Along(link))));
        None
    }

    /// A marker that a scenario starts inside a plug-in is in a copy of its own. At an and-join
    /// that needs one from outside too, it crosses over to the copy that the stub leads into.
    fn meeting_place(&self, copy: CopyId, join: NodeId) -> CopyId {
        let (copies, join) = (&self.paths.copies.all, &self.model.nodes[join]);
        if copies[copy].socket.is_some() || join.entries.iter().all(|it| self.started.contains(it))
        {
            return copy;
        }
        copies.iter().position(|it| it.map == join.map && it.socket.is_some()).unwrap_or(copy)
    }
}

/// Whether the condition holds, if no variable has a say.
fn constant(condition: &Formula) -> Option<bool> {
    let mut varies = false;
    condition.each_variable(&mut |_| varies = true);
    (!varies).then(|| condition.value(&|_| 0) != 0)
}

pub fn not(condition: Formula) -> Formula {
    if let Formula::Not(denied) = condition { *denied } else { Formula::Not(condition.into()) }
}
