//! State machines: sets of kinds that never hold more than one token between them. That may be a
//! person on a map, or a tool together with the jobs that it is out on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use petriplot_engine::net::{Cell, Id, Pattern, Rule, Take};
use petriplot_engine::step::State;
use petriplot_syntax::plot::{Interval, Step};

use crate::check::model::{Claim, Flow, Model};

const MOST_KINDS: usize = 1 << 12;

pub struct Machine<'a> {
    model: &'a Model<'a>,
    kinds: BTreeSet<Cell>,
    /// By kind, the rules that take its token, each with its take.
    takers: BTreeMap<Cell, Vec<(Id<Rule>, usize)>>,
}

/// What an event needs of the token, and where it leaves it.
pub struct Use {
    needs: Vec<Cell>,
    age: Step,
    /// None if it only looks.
    leaves: Option<Vec<Cell>>,
    /// See [`delay`].
    delay: Step,
}

impl Use {
    pub fn takes(&self) -> bool {
        self.leaves.is_some()
    }
}

/// How soon after an event the token can be each kind.
#[derive(Default)]
pub struct Routes(BTreeMap<Cell, Arrival>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    after: Step,
    /// If not, it may have been there for any length of time.
    is_new: bool,
    /// The last rule on the way, and the kind that it took.
    by: Option<(Id<Rule>, Cell)>,
}

impl Arrival {
    /// When the token can be so old at the start of a step. A new one is one step old.
    fn aged(self, age: Step) -> Step {
        self.after + if self.is_new { age.max(1) - 1 } else { 0 }
    }
}

/// The steps from the state that a rule reads to the one in which it has fired.
pub fn delay(rule: &Rule) -> Step {
    Step::from(!rule.is_instant)
}

impl<'a> Machine<'a> {
    /// Adds to the `seeds` whatever their tokens come from. None if that is no state machine.
    pub fn around(model: &'a Model<'a>, start: &State, seeds: &[Cell]) -> Option<Self> {
        let (mut kinds, mut open, mut rules) = (BTreeSet::new(), seeds.to_vec(), BTreeSet::new());
        while let Some(kind) = open.pop() {
            if !kinds.insert(kind) {
                continue;
            }
            (kinds.len() <= MOST_KINDS).then_some(())?;
            rules.extend(&model.touchers[kind]);
            for id in model.movers.going(kind, Interval::just(1)) {
                // One that takes a tool and makes a job is carrying the tool on.
                let is_lent = |it: &Take| {
                    it.onward.is_empty() && it.pattern.cells().all(|it| kinds.contains(&it))
                };
                if model.net.rules[id].takes.iter().any(is_lent) {
                    continue;
                }
                for flow in model.rule(id).changes.all_flows().filter(|it| it.to == Some(kind)) {
                    match flow.from {
                        Some(from) => open.push(from),
                        None => open.extend(source(model, id, (kind, &kinds))?.cells()),
                    }
                }
            }
        }
        let gain = |it: &Flow| {
            let is_in = |end: Option<Cell>| i64::from(end.is_some_and(|it| kinds.contains(&it)));
            it.count * (is_in(it.to) - is_in(it.from))
        };
        let mut takers = BTreeMap::<_, Vec<_>>::new();
        for id in rules {
            let changes = &model.rule(id).changes;
            let mixtures = changes.mixtures().filter_map(|ways| ways.iter().map(gain).max());
            (changes.flows.iter().map(gain).chain(mixtures).sum::<i64>() <= 0).then_some(())?;
            for (at, take) in model.net.rules[id].takes.iter().enumerate() {
                let taken = take.pattern.cells().filter(|it| kinds.contains(it));
                taken.for_each(|kind| takers.entry(kind).or_default().push((id, at)));
            }
        }
        let tokens: i64 = kinds.iter().map(|&it| start.cells[it]).sum();
        (tokens == 1).then_some(Self { model, kinds, takers })
    }

    pub fn has_all(&self, kinds: &[Cell]) -> bool {
        kinds.iter().all(|it| self.kinds.contains(it))
    }

    /// For the firing of a rule, or else for a goal.
    pub fn used_by(&self, rule: Option<Id<Rule>>, claim: &Claim) -> Option<Use> {
        let net = self.model.net;
        let delay = rule.map_or(0, |it| delay(&net.rules[it]));
        let takes =
            rule.iter().flat_map(|&id| net.rules[id].takes.iter().zip(0..).map(move |it| (id, it)));
        for (id, (take, at)) in takes {
            let needs: Vec<_> = take.pattern.cells().collect();
            if take.pattern.count > 0 && self.has_all(&needs) {
                let leaves = needs.iter().flat_map(|&kind| self.onward(id, at, kind)).collect();
                return Some(Use {
                    needs,
                    age: self.age(&take.pattern),
                    leaves: Some(leaves),
                    delay,
                });
            }
        }
        let (needs, pattern) = tokens_needed(self.model, claim).find(|it| self.has_all(&it.0))?;
        Some(Use { needs, age: pattern.map_or(0, |it| self.age(it)), leaves: None, delay })
    }

    /// As if the start were an event.
    pub fn at_first(&self, start: &State) -> Use {
        let needs = self.kinds.iter().copied().filter(|&it| start.cells[it] > 0).collect();
        Use { needs, age: 0, leaves: None, delay: 0 }
    }

    fn age(&self, pattern: &Pattern) -> Step {
        pattern.age.map_or(0, |wait| self.model.net.waits[wait].law.shortest)
    }

    /// What the token can be after that take has had it.
    fn onward(&self, rule: Id<Rule>, take: usize, kind: Cell) -> Vec<Cell> {
        let take = &self.model.net.rules[rule].takes[take];
        let moved = take.pattern.cells().zip(&take.onward).find(|it| it.0 == kind);
        // Whatever else the rule puts here was no part of the machine before.
        let others = self.model.rule(rule).changes.all_flows();
        let others = others.filter(|it| it.from.is_none_or(|it| !self.kinds.contains(&it)));
        let mut onward: Vec<_> = moved.map(|it| it.1.index()).into_iter().collect();
        onward.extend(others.filter_map(|it| it.to));
        onward.retain(|it| self.kinds.contains(it));
        onward
    }

    /// By Dijkstra's algorithm. It counts the moves that it tries.
    pub fn routes(&self, from: &Use, tried: &mut usize) -> Routes {
        let (kinds, after, is_new) = match &from.leaves {
            Some(kinds) => (kinds, 0, true),
            None => (&from.needs, -from.delay, false),
        };
        let first = kinds.iter().map(|&it| Reverse((Arrival { after, is_new, by: None }, it)));
        let (mut open, mut routes) = (BinaryHeap::from_iter(first), Routes::default());
        while let Some(Reverse((arrival, kind))) = open.pop() {
            if routes.0.contains_key(&kind) {
                continue;
            }
            routes.0.insert(kind, arrival);
            for &(id, take) in self.takers.get(&kind).into_iter().flatten() {
                let rule = &self.model.net.rules[id];
                let after = arrival.aged(self.age(&rule.takes[take].pattern)) + delay(rule);
                let next = Arrival { after, is_new: true, by: Some((id, kind)) };
                open.extend(self.onward(id, take, kind).into_iter().map(|it| Reverse((next, it))));
                *tried += 1;
            }
        }
        routes
    }
}

impl Routes {
    fn best(&self, to: &Use) -> Option<(Step, Cell)> {
        let reached = to.needs.iter().filter_map(|&kind| Some((self.0.get(&kind)?, kind)));
        reached.map(|(it, kind)| (it.aged(to.age) + to.delay, kind)).min()
    }

    /// How much later that use comes at least, if it can come later at all.
    pub fn lag(&self, to: &Use) -> Option<Step> {
        self.best(to).map(|it| it.0)
    }

    /// The firings on the quickest way to that use, each with its time, the last first.
    pub fn firings(&self, to: &Use) -> impl Iterator<Item = (Step, Id<Rule>)> {
        let last = self.best(to).map(|it| self.0[&it.1]);
        let back = std::iter::successors(last, |it| it.by.map(|by| self.0[&by.1]));
        back.filter_map(|it| Some((it.after, it.by?.0)))
    }
}

/// The sets of kinds that the claim needs a token of, each with its pattern if that has an age.
pub fn tokens_needed<'c>(
    model: &Model,
    claim: &'c Claim,
) -> impl Iterator<Item = (Vec<Cell>, Option<&'c Pattern>)> {
    let kinds = model.net.kinds.len();
    claim.conjuncts().iter().filter_map(move |part| match part {
        Claim::Aged(it, true) if it.container.is_some() && it.count > 0 => {
            Some((part.cells(), Some(it)))
        }
        Claim::Within(it) if it.range.low > 0 && it.sum.iter().all(|it| it.0 < kinds) => {
            Some((part.cells(), None))
        }
        _ => None,
    })
}

/// A guess at the take whose token the rule makes one of that `kind` from.
fn source<'m>(
    model: &'m Model,
    rule: Id<Rule>,
    (kind, known): (Cell, &BTreeSet<Cell>),
) -> Option<&'m Pattern> {
    let net = model.net;
    let takes = net.rules[rule].takes.iter().filter(|it| it.pattern.count == 1);
    let likeliest = takes.min_by_key(|it| {
        let is_known = it.pattern.cells().all(|it| known.contains(&it));
        let is_elsewhere = it.pattern.container != net.kinds[Id::new(kind)].container;
        let stays = it.pattern.cells().eq(it.onward.iter().map(|it| it.index()));
        (stays, !is_known, is_elsewhere)
    });
    likeliest.map(|it| &it.pattern)
}
