//! Compiles what a rule does when it fires.

use std::collections::BTreeMap;

use petriplot_syntax::plot::Operator;

use super::agenda::Gate;
use super::guards::{Sums, aged_kinds};
use super::tables::Links;
use crate::net::{Cell, Net, Put, Rule, Statement, Take};
use crate::step::agenda::Entry;

pub struct CompiledRule<'a> {
    pub rule: &'a Rule,
    pub entry: Entry,
    /// Whether the scheduler fires it. Then it has no takes or puts here.
    pub is_general: bool,
    pub takes: Vec<CompiledTake<'a>>,
    /// The same takes, if each matches one kind and the rule does nothing else at its turn.
    pub plain_takes: Option<Vec<Put>>,
    /// Its puts, and the tokens that its takes of one kind move.
    pub puts: Vec<Arrival>,
    pub has_clears: bool,
    /// See [`Rule::fired`].
    pub fired: Option<Cell>,
    pub variables: Vec<Cell>,
    /// Its body, if that does no more.
    pub assignments: Option<Vec<Assignment>>,
    pub usual: Option<UsualFiring>,
}

/// Sets a variable to a number, or adds one to it.
pub struct Assignment {
    pub cell: Cell,
    pub is_added: bool,
    pub number: i64,
    pub min: i64,
    pub max: i64,
}

/// A firing that takes all the tokens of some kinds and fills some empty ones, as most do. What it
/// does to the gates is then known in advance.
pub struct UsualFiring {
    /// Each cell with what it must hold, and what it is left with.
    pub cells: Padded<(Cell, i64, i64), 3>,
    /// Each kind with ages that it fills, with the cell that counts its arrivals, and their number.
    pub arrivals: Padded<(Cell, Cell, i64), 1>,
    /// All in one for each block, as if its threshold were reached.
    pub gates: Padded<Gate, 1>,
    /// The most tokens that it leaves of a kind.
    pub most_tokens: i64,
    /// A bit for each of its cells, modulo 64. Firings with no bit in common may go in any order. All
    /// the bits if its turn depends on more.
    pub signature: u64,
}

/// A list that is filled up to `N` with items that do nothing. Going through it then takes the same
/// branches for most rules, so the processor predicts them.
pub struct Padded<T, const N: usize> {
    first: [T; N],
    rest: Vec<T>,
}

impl<T: Clone, const N: usize> Padded<T, N> {
    fn new(items: impl IntoIterator<Item = T>, blank: T) -> Self {
        let mut items = items.into_iter().fuse();
        let first = std::array::from_fn(|_| items.next().unwrap_or_else(|| blank.clone()));
        Self { first, rest: items.collect() }
    }

    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(&T)) {
        for item in &self.first {
            visit(item);
        }
        for item in &self.rest {
            visit(item);
        }
    }
}

#[derive(Clone, Copy)]
pub struct CompiledTake<'a> {
    pub take: &'a Take,
    /// The cell that counts the tokens that it matches.
    pub cell: Cell,
    /// Whether it matches a kind whose age is tested anywhere.
    pub has_ages: bool,
}

/// A put, with its [`crate::net::Kind::arrivals`] at hand.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub put: Put,
    pub arrivals: Option<Cell>,
}

impl Arrival {
    pub fn new(net: &Net, put: Put) -> Self {
        Self { put, arrivals: net.kinds[put.kind].arrivals }
    }
}

impl<'a> CompiledRule<'a> {
    pub fn new(
        net: &Net,
        rule: &'a Rule,
        entry: Entry,
        is_scripted: bool,
        sums: &mut Sums,
    ) -> Self {
        let Rule {
            takes,
            puts,
            clears,
            binding,
            fired,
            body,
            // `firing` reads these from the rule.
            still: _,
            spends: _,
            // `Outlines` sorts these into gates and guards.
            times: _,
            state_tests: _,
            open_tests: _,
            has_require: _,
            is_instant: _,
            // The scheduler orders the rules that are ready in one step.
            weight: _,
            conflicts: _,
            priority: _,
            site: _,
            // These follow from the rest, or mean nothing to a simulation.
            writes: _,
            reads: _,
            needs: _,
            origin: _,
            trigger_of: _,
            is_hidden: _,
        } = rule;
        let mut variables = rule.footprint().counters(net);
        variables.retain(|&cell| Some(cell) != *fired);
        let is_general = is_scripted || binding.is_some() || rule.bundles().any(|it| it.len() > 1);
        let (takes, puts) = if is_general { (&[][..], &[][..]) } else { (&takes[..], &puts[..]) };
        let of_one_kind = || takes.iter().filter(|take| take.pattern.matches.len() == 1);
        let taken =
            |take: &Take| Put { kind: take.pattern.matches[0].kind, count: take.pattern.count };
        let moved =
            of_one_kind().filter_map(|it| Some(Put { kind: *it.onward.first()?, ..taken(it) }));
        let is_plain = !is_general && variables.is_empty() && of_one_kind().count() == takes.len();
        let compile = |take: &'a Take| {
            let has_ages = !aged_kinds(net, [], [&take.pattern]).is_empty();
            CompiledTake { take, cell: sums.cell(&take.pattern), has_ages }
        };
        Self {
            rule,
            entry,
            is_general,
            takes: takes.iter().map(compile).collect(),
            plain_takes: is_plain.then(|| takes.iter().map(taken).collect()),
            puts: moved.chain(puts.iter().copied()).map(|put| Arrival::new(net, put)).collect(),
            has_clears: !clears.is_empty(),
            fired: *fired,
            variables,
            assignments: body
                .iter()
                .filter(|it| !it.is_output())
                .map(|it| assignment(net, it))
                .collect(),
            usual: None,
        }
    }

    pub fn usual_firing(&self, net: &Net, links: &[Links]) -> Option<UsualFiring> {
        let mut cells: BTreeMap<Cell, [i64; 2]> =
            self.fired.map(|cell| (cell, [0, 1])).into_iter().collect();
        for take in self.plain_takes.as_ref().filter(|_| !self.has_clears)? {
            cells.entry(take.kind.index()).or_default()[0] += i64::from(take.count);
        }
        let mut aged = Vec::new();
        for &Arrival { put, arrivals } in &self.puts {
            cells.entry(put.kind.index()).or_default()[1] += i64::from(put.count);
            aged.extend(arrivals.map(|cell| (put.kind.index(), cell, put.count.into())));
        }
        let mut gates = BTreeMap::new();
        for (&cell, &[_, after]) in &cells {
            let Links { gates: its_gates, sums, .. } = &links[cell];
            if !sums.is_empty() {
                return None;
            }
            for gate in its_gates {
                let all = gates
                    .entry(gate.block)
                    .or_insert(Gate { block: gate.block, ..Gate::default() });
                all.readers |= gate.readers;
                for (side, all) in all.shuts.iter_mut().enumerate() {
                    let theirs = gate.shuts[side ^ usize::from(after < gate.threshold)];
                    all.iter_mut().zip(theirs).for_each(|(all, theirs)| *all |= theirs);
                }
            }
        }
        let Rule { still, has_require, conflicts, .. } = self.rule;
        let is_independent = still.is_empty() && !has_require && conflicts.is_empty();
        let signature =
            cells.keys().fold(u64::from(cells.is_empty()), |bits, cell| bits | 1 << (cell % 64));
        let spare = links.len();
        Some(UsualFiring {
            signature: if is_independent { signature } else { u64::MAX },
            cells: Padded::new(cells.iter().map(|(&cell, it)| (cell, it[0], it[1])), (spare, 0, 0)),
            arrivals: Padded::new(aged, (net.kinds.len(), spare, 0)),
            gates: Padded::new(gates.into_values(), Gate::default()),
            most_tokens: cells.values().map(|it| it[1]).max().unwrap_or(0),
        })
    }
}

fn assignment(net: &Net, statement: &Statement) -> Option<Assignment> {
    let Statement::Set { variable, to } = statement else { return None };
    let variable = &net.variables[*variable];
    let (is_added, number) = match to.as_increment(|&cell| cell == variable.cell) {
        Some((sign, by)) => {
            let by = by.as_constant()?;
            (true, if sign == Operator::Plus { by } else { by.checked_neg()? })
        }
        None => (false, to.as_constant()?),
    };
    Some(Assignment { cell: variable.cell, is_added, number, min: variable.min, max: variable.max })
}
