//! What holds for every abstraction of a plot from one state: which cells are tracked together,
//! and the values that each can have.

use std::collections::VecDeque;

use petriplot_engine::net::{Cell, Id, Net, Pattern, Put, Rule};
use petriplot_engine::step::State;
use petriplot_syntax::plot::Interval;

use crate::check::model::{Claim, Flow, Model, Ranges};

/// A group with no more tokens than this is always tracked exactly.
const FEW_TOKENS: i64 = 2;

/// Of a group with more kinds than this, it is first tracked only which can be there at all.
pub const MANY_KINDS: usize = 8;

/// Each pass over the rules can tighten the bounds on their firings, and any leaves them true.
const PASSES: usize = 16;

pub struct Groups<'a> {
    pub model: &'a Model<'a>,
    pub start: State,
    /// By cell, its index in `all`.
    pub of: Vec<usize>,
    pub all: Vec<Group>,
    /// By cell, in all plays from the start.
    pub ranges: Ranges,
    /// By cell, the value from which no test tells greater ones apart.
    pub tested: Vec<i64>,
    pub can_fall: Vec<bool>,
    /// By kind, whether a `<clear>` or a count can tell a token that is taken and put back from one
    /// that stays.
    pub is_watched: Vec<bool>,
}

/// A variable, a firing count, or all the kinds that moves turn into one another.
pub struct Group {
    pub cells: Vec<Cell>,
    pub sort: Sort,
    /// The most tokens that it can hold in all.
    pub most: i64,
    /// Whether it is one token that no will moves, and whose waits are not drawn.
    pub is_clockwork: bool,
    /// Whether it is one token that is always put back as it was, by rules that need not fire.
    pub is_borrowed: bool,
}

impl Group {
    /// Whether it is somebody whom wills take through many places and doings.
    pub fn is_busy(&self) -> bool {
        self.sort == Sort::FewTokens && self.cells.len() > MANY_KINDS && !self.is_clockwork
    }

    /// Several tokens of several kinds can be in too many states, so those in each container are tracked
    /// apart. Not so in a net of plain tokens, where that would only take more rounds of refinement.
    fn by_container(self, net: &Net) -> Vec<Self> {
        let Sort::Tokens { is_conserved, .. } = self.sort else { return vec![self] };
        let container = |cell: &Cell| net.kinds[Id::new(*cell)].container;
        let mut cells = self.cells.clone();
        cells.sort_by_key(container);
        let parts = cells.chunk_by(|a, b| container(a) == container(b));
        if parts.clone().all(|it| it.len() == 1) {
            return vec![self];
        }
        let sort =
            |cells: &[Cell]| Sort::Tokens { is_conserved, is_wide: cells.len() > MANY_KINDS };
        parts.map(|it| Self { cells: it.to_vec(), sort: sort(it), ..self }).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Clock,
    FewTokens,
    /// The tokens from which an outcome or a number is drawn.
    Bag,
    Tokens {
        is_conserved: bool,
        is_wide: bool,
    },
    Variable,
    Firings(Id<Rule>),
    /// It shows a token's field during a turn, and is no part of a state.
    Field,
}

impl<'a> Groups<'a> {
    pub fn new(model: &'a Model<'a>, start: &State) -> Self {
        let (net, mut ranges) = (model.net, model.ranges.clone());
        let (cells, mut is_watched) = (net.tested_cells, net.counted());
        let (mut leaders, firings) = ((0..cells).collect::<Vec<_>>(), most_firings(model, start));
        // By kind, the most tokens that can be made of it or, with computed fields, of its group.
        let mut made = vec![0_i64; cells];
        let (mut can_rise, mut can_fall) = (vec![false; cells], vec![false; cells]);
        for (id, outline) in model.rules() {
            let (rule, changes) = (&net.rules[id], &outline.changes);
            for flow in changes.all_flows() {
                flow.from.iter().for_each(|&cell| can_fall[cell] = true);
                flow.to.iter().for_each(|&cell| can_rise[cell] = true);
                flow.from.zip(flow.to).into_iter().for_each(|it| unite(&mut leaders, it));
            }
            let mut note = |cell: Cell, count: u32| {
                made[cell] =
                    made[cell].saturating_add(firings[id.index()].saturating_mul(count.into()));
            };
            // Taking one token and putting one is a move in all but name.
            let gone: Vec<_> = changes.flows.iter().filter(|it| it.to.is_none()).collect();
            match (&gone[..], &rule.puts[..]) {
                (&[&Flow { from: Some(from), count: 1, .. }], &[Put { kind, count: 1 }])
                    if rule.binding.is_none() =>
                {
                    unite(&mut leaders, (from, kind.index()));
                }
                (_, puts) => puts.iter().for_each(|put| note(put.kind.index(), put.count)),
            }
            for (binding, made) in
                rule.binding.iter().flat_map(|it| it.made.iter().map(move |made| (it, made)))
            {
                let moved = made.moved.map(|bound| &rule.takes[binding.bound[bound].take].pattern);
                let kinds = made.kinds.iter().map(|kind| kind.index());
                kinds
                    .clone()
                    .take(usize::from(moved.is_none()))
                    .for_each(|cell| note(cell, made.count));
                let kinds: Vec<_> =
                    kinds.chain(moved.into_iter().flat_map(|it| it.cells())).collect();
                kinds.windows(2).for_each(|pair| unite(&mut leaders, (pair[0], pair[1])));
            }
            changes
                .clears
                .iter()
                .for_each(|&cell| (can_fall[cell], is_watched[cell]) = (true, true));
            for set in &changes.sets {
                can_rise[set.cell] |= set.by.high > 0;
                can_fall[set.cell] |= set.by.low < 0;
            }
        }
        let mut sorts = vec![Sort::Field; cells];
        net.variables.iter().for_each(|it| sorts[it.cell] = Sort::Variable);
        for (id, rule) in net.rules.entries() {
            rule.fired.iter().for_each(|&cell| sorts[cell] = Sort::Firings(id));
        }
        let (mut all, mut of) = (Vec::<Group>::new(), vec![0; cells]);
        for cell in 0..cells {
            match leader(&mut leaders, cell) {
                first if first < cell => of[cell] = of[first],
                _ => {
                    of[cell] = all.len();
                    all.push(Group {
                        cells: Vec::new(),
                        sort: sorts[cell],
                        most: i64::MAX,
                        is_clockwork: false,
                        is_borrowed: false,
                    });
                }
            }
            all[of[cell]].cells.push(cell);
        }
        for Group { cells, sort, most, is_clockwork, is_borrowed } in
            all.iter_mut().filter(|it| it.cells[0] < net.kinds.len())
        {
            let tokens = cells
                .iter()
                .flat_map(|&cell| [start.cells[cell], made[cell]])
                .fold(0, i64::saturating_add);
            let is_conserved = cells.iter().all(|&cell| made[cell] == 0);
            *most = tokens;
            let borrows = |&rule: &Id<Rule>| {
                let mut flows =
                    model.rule(rule).changes.all_flows().filter(|it| it.from == Some(cells[0]));
                model.rule(rule).ready.is_avoidable() && flows.all(|it| it.to == it.from)
            };
            *is_borrowed = cells.len() == 1
                && tokens == 1
                && is_conserved
                && !is_watched[cells[0]]
                && model.touchers[cells[0]].iter().all(borrows);
            let kinds = || cells.iter().map(|&cell| &net.kinds[Id::new(cell)]);
            let mut rules = cells.iter().flat_map(|&cell| &model.touchers[cell]);
            *is_clockwork = tokens == 1
                && is_conserved
                && kinds().all(|it| it.container.is_some() && !it.has_drawn_waits)
                && kinds().any(|it| it.arrivals.is_some())
                && rules.all(|&it| net.rules[it].open_tests.is_empty());
            let container = |cell: Cell| net.kinds[Id::new(cell)].container;
            let is_bag = |&cell: &Cell| container(cell).is_some_and(|it| net.containers[it].is_bag);
            *sort = match container(cells[0]) {
                None => Sort::Clock,
                Some(_) if cells.iter().any(is_bag) => Sort::Bag,
                Some(_) if tokens <= FEW_TOKENS => Sort::FewTokens,
                Some(_) => Sort::Tokens { is_conserved, is_wide: cells.len() > MANY_KINDS },
            };
            cells.iter().for_each(|&cell| ranges.0[cell].high = tokens);
        }
        let all: Vec<_> = all.into_iter().flat_map(|it| it.by_container(net)).collect();
        for (index, group) in all.iter().enumerate() {
            group.cells.iter().for_each(|&cell| of[cell] = index);
        }
        for cell in (0..cells).filter(|&cell| all[of[cell]].sort != Sort::Field) {
            let (range, value) = (&mut ranges.0[cell], start.cells[cell]);
            // A save can hold more firings than the plot now allows.
            *range = range.join(Interval::just(value));
            range.high = if can_rise[cell] { range.high } else { value };
            range.low = if can_fall[cell] { range.low } else { value };
        }
        Self {
            model,
            start: start.clone(),
            of,
            all,
            ranges,
            tested: tested(model),
            can_fall,
            is_watched,
        }
    }

    pub fn sort(&self, cell: Cell) -> Sort {
        self.all[self.of[cell]].sort
    }

    /// The group that has all the kinds of the pattern, if it never holds more than one token.
    pub fn of_one_token(&self, pattern: &Pattern) -> Option<usize> {
        let group = self.of[pattern.cells().next()?];
        (self.all[group].most == 1 && pattern.cells().all(|it| self.of[it] == group))
            .then_some(group)
    }

    /// By group, through how many rules it bears on the claim.
    pub fn distances(&self, claim: &Claim) -> Vec<u32> {
        let (model, mut distances) = (self.model, vec![u32::MAX; self.all.len()]);
        let mut is_seen = vec![false; model.net.rules.len()];
        let mut open: VecDeque<_> = claim.cells().into_iter().map(|cell| (cell, 0)).collect();
        while let Some((cell, distance)) = open.pop_front() {
            if distances[self.of[cell]] < u32::MAX {
                continue;
            }
            distances[self.of[cell]] = distance;
            for &rule in self.all[self.of[cell]].cells.iter().flat_map(|&it| &model.touchers[it]) {
                if !std::mem::replace(&mut is_seen[rule.index()], true) {
                    let read = model.rule(rule).ready.cells().into_iter();
                    let read = read.chain(model.net.rules[rule].reads.iter().copied());
                    open.extend(read.map(|cell| (cell, distance + 1)));
                }
            }
        }
        distances
    }

    pub fn is_kind(&self, cell: Cell) -> bool {
        cell < self.model.net.kinds.len()
    }
}

/// Union-find, in which the least cell of a set leads it.
pub fn leader(leaders: &mut [usize], mut cell: usize) -> usize {
    while leaders[cell] != cell {
        leaders[cell] = leaders[leaders[cell]];
        cell = leaders[cell];
    }
    cell
}

pub fn unite(leaders: &mut [usize], (a, b): (usize, usize)) {
    let (a, b) = (leader(leaders, a), leader(leaders, b));
    leaders[a.max(b)] = a.min(b);
}

/// By rule, how often it can fire at most: as its `times` allows, and the tokens that can ever come.
fn most_firings(model: &Model, start: &State) -> Vec<i64> {
    let net = model.net;
    let mut firings: Vec<i64> =
        net.rules.iter().map(|it| it.times.map_or(i64::MAX, i64::from)).collect();
    let footprints: Vec<_> = net.rules.iter().map(Rule::footprint).collect();
    let mut sources = vec![Vec::new(); net.kinds.len()];
    for (rule, footprint) in footprints.iter().enumerate() {
        footprint.arrivals().for_each(|it| {
            it.cells().for_each(|kind| sources[kind].push((rule, i64::from(it.count))))
        });
    }
    for _ in 0..PASSES {
        let before = firings.clone();
        for (rule, footprint) in footprints.iter().enumerate() {
            for pattern in footprint
                .takes
                .iter()
                .map(|it| &it.pattern)
                .filter(|it| it.matches.len() <= MANY_KINDS)
            {
                let arrivals = pattern
                    .cells()
                    .flat_map(|kind| &sources[kind])
                    .map(|&(rule, count)| firings[rule].saturating_mul(count));
                let ever = arrivals
                    .chain(pattern.cells().map(|kind| start.cells[kind]))
                    .fold(0, i64::saturating_add);
                firings[rule] = firings[rule].min(if ever == i64::MAX {
                    ever
                } else {
                    ever / i64::from(pattern.count)
                });
            }
        }
        if firings == before {
            break;
        }
    }
    firings
}

fn tested(model: &Model) -> Vec<i64> {
    let (net, mut tested) = (model.net, vec![0; model.net.tested_cells]);
    let mut note = |leaf: &Claim| {
        let from = match leaf {
            Claim::Within(it) if it.sum.iter().all(|term| term.1 == 1) => match it.range.high {
                _ if it.sum.len() > 1 && it.sum.iter().any(|term| term.0 >= net.kinds.len()) => {
                    i64::MAX
                }
                i64::MAX => it.range.low,
                high => high + 1,
            },
            Claim::Aged(pattern, _) => pattern.count.into(),
            _ => i64::MAX,
        };
        leaf.cells().into_iter().for_each(|cell| tested[cell] = from.max(tested[cell]));
    };
    model.rules().for_each(|(_, rule)| rule.ready.each_leaf(&mut note));
    let goals = net.endings.iter().chain(net.nevers.iter()).map(|it| &it.tests[..]);
    let claims = net.possibilities.ids().flat_map(|it| {
        let aim = crate::check::Question::Lost(it).aim_tests(net);
        aim.into_iter().chain([&net.possibilities[it].during[..]])
    });
    goals.chain(claims).for_each(|it| Claim::of_tests(&model.ranges, it).each_leaf(&mut note));
    tested
}
