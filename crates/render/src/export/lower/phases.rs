//! Lowers the phases of a step: wills, readiness, conflicts and turns.
//!
//! A step is not an interleaving of single firings: every rule is tested before any fires. So each
//! rule has a flag that says it is ready. The flags are left out where only one rule fires, and any
//! ready rule may be that one.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use petriplot_engine::net::{Conflict, Id, Rule, Test, wills_asked};
use petriplot_syntax::plot::{Firing, Operator, Resolve};

use super::Lowering;
use super::firing::Round;
use super::guards::{OFF, ON, Wills};
use crate::export::program::{Guard, Op, Reg, Value, compare, sum};

/// The register that says whether each rule is ready.
type Flags = BTreeMap<Id<Rule>, Reg>;

impl Lowering<'_> {
    /// A step in which any wills may be on.
    pub fn free_step(&mut self) -> Vec<Op> {
        let rules = self.candidates();
        self.step_of(&rules)
    }

    /// A step of a plot of turns: one will, which some rule offers.
    pub fn turn(&mut self) -> Vec<Op> {
        let net = self.net;
        let with_will = |will| {
            self.wills = Wills::Turn(will);
            let rules = self.candidates();
            let offers = |id: &&Id<Rule>| net.rules[**id].spends.contains(&will);
            let offered = match rules.iter().filter(offers).count() {
                0 => return None,
                // The step itself then asks for one that is ready.
                all if all == rules.len() && self.is_direct(&rules) => Guard::always(true),
                _ => Guard::any(rules.iter().filter(offers).map(|&id| self.ready(id, true))),
            };
            Some((offered, self.step_of(&rules)))
        };
        Op::choose(net.wills.ids().filter_map(with_will))
    }

    /// The first that is ready fires, until none is.
    pub fn instants(&mut self) -> Vec<Op> {
        if self.net.instants.is_empty() {
            return Vec::new();
        }
        let again = self.label();
        let mut ops = vec![Op::Label(again)];
        for &id in &self.net.instants {
            let fires = [self.fire_alone(id), vec![Op::Goto(again)]].concat();
            ops.extend(Op::branch(|wanted| self.ready(id, wanted), fires, Vec::new()));
        }
        ops
    }

    /// The rules that may have a turn.
    fn candidates(&mut self) -> Vec<Id<Rule>> {
        let net = self.net;
        let ordinary = net.rules.ids().filter(|&id| !net.rules[id].is_instant);
        ordinary.filter(|&id| !self.ready(id, true).is_always(false)).collect()
    }

    fn is_direct(&self, rules: &[Id<Rule>]) -> bool {
        let net = self.net;
        rules.len() < 2
            || (net.firing == Firing::One && net.conflicts.is_empty() && !net.has_priorities)
    }

    fn step_of(&mut self, rules: &[Id<Rule>]) -> Vec<Op> {
        let net = self.net;
        if self.is_direct(rules) {
            // A step in which nothing fires changes nothing, since there is no time.
            return Op::choose(rules.iter().map(|&id| self.direct(id)));
        }
        let flags: Flags = rules.iter().map(|&id| (id, self.flag("ready", id))).collect();
        let is_live =
            |it: &&Conflict| it.between.iter().filter(|id| flags.contains_key(id)).count() > 1;
        let conflicts: Vec<&Conflict> = net.conflicts.iter().filter(is_live).collect();
        let of_rules = rules.iter().flat_map(|&id| &net.rules[id].open_tests);
        let forget = self.share_wills(of_rules.chain(conflicts.iter().flat_map(|it| &it.tests)));
        let mut ops = Vec::new();
        for (&id, &flag) in &flags {
            let open = &net.rules[id].open_tests;
            let (decide, raise) = (self.decide(open), vec![Op::Add(flag, 1)]);
            ops.extend(if decide.is_empty() {
                Op::branch(|wanted| self.ready(id, wanted), raise, Vec::new())
            } else {
                let ask = Op::branch(|wanted| self.tests(open, wanted), raise, Vec::new());
                Op::branch(|wanted| self.due(id, wanted), [decide, ask].concat(), Vec::new())
            });
        }
        ops.extend(self.resolve(&conflicts, &flags));
        ops.extend(forget);
        ops.extend(match net.firing {
            Firing::One => self.first_turn(&flags),
            Firing::All => self.all_turns(rules, &flags),
        });
        ops
    }

    fn direct(&mut self, id: Id<Rule>) -> (Guard, Vec<Op>) {
        let open = &self.net.rules[id].open_tests;
        let forget = self.share_wills(open.iter());
        if forget.is_empty() {
            return (self.ready(id, true), self.fire_alone(id));
        }
        let ask = Op::require(self.tests(open, true)).collect();
        (self.due(id, true), [self.decide(open), ask, forget, self.fire_alone(id)].concat())
    }

    /// Gives a register to each will that these tests ask twice. Returns what resets them.
    fn share_wills<'t>(&mut self, tests: impl Iterator<Item = &'t Test>) -> Vec<Op> {
        if let Wills::Turn(_) = self.wills {
            return Vec::new();
        }
        let mut seen = BTreeSet::new();
        let twice = wills_asked(tests).into_iter().filter(|&will| !seen.insert(will));
        let shared: BTreeMap<_, _> = twice.map(|will| (will, self.will_register(will))).collect();
        let forget = shared.values().map(|&it| Op::Set(it, Value::Number(0))).collect();
        self.wills = Wills::Free(shared);
        forget
    }

    /// A shared will is decided when a test first needs it, so that those unasked do not branch.
    fn decide(&self, tests: &[Test]) -> Vec<Op> {
        let Wills::Free(shared) = &self.wills else { return Vec::new() };
        let registers: BTreeSet<Reg> =
            wills_asked(tests).iter().filter_map(|will| shared.get(will)).copied().collect();
        let decide = |it: Reg| {
            let either = Op::Choose(vec![vec![Op::Add(it, ON)], vec![Op::Add(it, OFF)]]);
            Op::branch(|wanted| Guard::at_least(it, 1, wanted), Vec::new(), vec![either])
        };
        registers.into_iter().flat_map(decide).collect()
    }

    /// In any order, until none is left that holds and is contested.
    fn resolve(&mut self, conflicts: &[&Conflict], flags: &Flags) -> Vec<Op> {
        if conflicts.is_empty() {
            return Vec::new();
        }
        let (mut decide, mut options, mut settled) = (Vec::new(), Vec::new(), Vec::new());
        for conflict in conflicts {
            decide.extend(self.decide(&conflict.tests));
            let rivals: Vec<Reg> =
                conflict.between.iter().filter_map(|id| flags.get(id)).copied().collect();
            let is_open = |wanted| {
                let is_contested = Guard::Is(compare(sum(&rivals), Operator::AtLeast, 2), wanted);
                Guard::joined(wanted, [is_contested, self.tests(&conflict.tests, wanted)])
            };
            let wins = rivals.iter().enumerate().map(|(place, &winner)| {
                let ahead = &rivals[..if conflict.resolve == Resolve::First { place } else { 0 }];
                let is_first = ahead.iter().map(|&it| Guard::at_least(it, 1, false));
                let guard = Guard::all(is_first.chain([Guard::at_least(winner, 1, true)]));
                let losers = rivals.iter().filter(|&&it| it != winner);
                (guard, losers.map(|&it| Op::Set(it, Value::Number(0))).collect())
            });
            options.push((is_open(true), Op::choose(wins)));
            settled.push(is_open(false));
        }
        [decide, self.repeat(options, Guard::all(settled))].concat()
    }

    /// That the rule is ready, and none of `flags` that has a higher priority is.
    fn is_next(&self, id: Id<Rule>, flags: &Flags) -> Guard {
        let priority = |id: Id<Rule>| self.net.rules[id].priority;
        let rivals = flags.iter().take_while(|_| self.net.has_priorities);
        let ahead = rivals.filter(|&(&other, _)| priority(other) > priority(id));
        let ahead = ahead.map(|(_, &flag)| Guard::at_least(flag, 1, false));
        Guard::all([Guard::at_least(flags[&id], 1, true)].into_iter().chain(ahead))
    }

    fn first_turn(&mut self, flags: &Flags) -> Vec<Op> {
        let fires =
            Op::choose(flags.keys().map(|&id| (self.is_next(id, flags), self.fire_alone(id))));
        fires.into_iter().chain(flags.values().map(|&it| Op::Set(it, Value::Number(0)))).collect()
    }

    /// Only rules that interfere, directly or through others, are tried in every order.
    fn all_turns(&mut self, rules: &[Id<Rule>], flags: &Flags) -> Vec<Op> {
        let (net, mut linked) = (self.net, UnionFind::new(rules.len()));
        for (a, b) in (0..rules.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if net.rules[rules[a]].interferes_with(&net.rules[rules[b]]) {
                linked.union(a, b);
            }
        }
        let mut groups: BTreeMap<usize, Flags> = BTreeMap::new();
        for (&id, group) in rules.iter().zip(linked.into_labeling()) {
            groups.entry(group).or_default().insert(id, flags[&id]);
        }
        let mut round = self.round(rules);
        let turns = groups.values().flat_map(|group| self.turns_of(group, &mut round)).collect();
        [turns, self.finish(round)].concat()
    }

    fn turns_of(&mut self, group: &Flags, round: &mut Round) -> Vec<Op> {
        let none_left = Guard::all(group.values().map(|&flag| Guard::at_least(flag, 1, false)));
        let mut options = Vec::new();
        for (&id, &flag) in group {
            let mut turn = self.fire(id, round);
            if group.len() > 1 {
                turn = Op::branch(|wanted| self.still(id, wanted), turn, Vec::new());
            }
            options.push((self.is_next(id, group), [vec![Op::Add(flag, -1)], turn].concat()));
        }
        match group.len() {
            1 => Op::choose(options.into_iter().chain([(none_left, Vec::new())])),
            _ => self.repeat(options, none_left),
        }
    }
}
