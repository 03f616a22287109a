//! A set of states: an interval for each cell, and a zone for the ages.

use petriplot_engine::net::{Cell, Id, Pattern, Rule};
use petriplot_syntax::plot::{Expression, Interval, NEVER, Operator, Step};

use super::compiled::Abstraction;
use super::reach::AMID_TURNS;
use super::step::Mark;
use super::zone::{Clock, Zone};
use crate::check::model::Bound;
use crate::check::relax::Situation;

pub struct Valuation<'v, 'a> {
    pub of: &'v Abstraction<'a>,
    /// A cell that is not tracked has its whole range.
    pub cells: Vec<Interval>,
    pub zone: Zone,
    /// What each changed cell was before.
    pub trail: Vec<(Cell, Interval)>,
    /// Whether the state that was decoded is, and its marks.
    pub is_amid_turns: bool,
    pub marks: Vec<(Id<Rule>, Mark)>,
    /// The marks that are encoded, if a branch ends amid the turns.
    pub next_marks: Vec<(Id<Rule>, Mark)>,
}

/// A valuation as it is stored. One includes another if their keys are equal, and its row is at
/// least as large in every place.
#[derive(Clone, Default)]
pub struct Encoded {
    /// A tag of the caller's, the numbers of clocks and of marks, the clocks' kinds, the marks, and
    /// the exact cells that are not 0.
    pub key: Vec<i64>,
    /// The bounds of the other cells, and then the zone's.
    pub row: Vec<i64>,
}

impl<'v, 'a> Valuation<'v, 'a> {
    pub fn at_start(of: &'v Abstraction<'a>) -> Self {
        let (start, mut cells, mut zone) =
            (&of.groups.start, of.ranges.clone(), Zone::of_no_clock());
        for &cell in of.exact.iter().chain(&of.bounded) {
            let value = match cell.checked_sub(of.groups.of.len()) {
                Some(sum) => of.sums[sum].iter().map(|it| start.cells[it.0] * it.1).sum(),
                None => start.cells[cell],
            };
            cells[cell] = Interval::just(value);
            if let Some(Clock { horizon, .. }) = of.tracks[cell].clock.filter(|_| value > 0) {
                let young = start.young_of(Id::new(cell));
                let has_settled = young.iter().map(|it| i64::from(it.count)).sum::<i64>() < value;
                let oldest = young.iter().map(|it| start.now - it.born).max();
                zone.start(cell, oldest.filter(|_| !has_settled).unwrap_or(horizon + 1));
            }
        }
        let (trail, marks, next_marks) = Default::default();
        Self { of, cells, zone, trail, is_amid_turns: false, marks, next_marks }
    }

    pub fn set(&mut self, cell: Cell, value: Interval) {
        self.trail.push((cell, std::mem::replace(&mut self.cells[cell], value)));
    }

    /// Takes back all but the first so many changes of cells.
    pub fn undo(&mut self, kept: usize) {
        for (cell, was) in self.trail.drain(kept..).rev() {
            self.cells[cell] = was;
        }
    }

    pub fn value(&self, expression: &Expression<Cell>) -> Interval {
        expression.interval(&|&cell| self.cells[cell])
    }

    pub fn count(&self, pattern: &Pattern) -> Interval {
        pattern.cells().fold(Interval::just(0), |all, cell| plus(all, self.cells[cell]))
    }

    pub fn sum(&self, Bound { sum, .. }: &Bound) -> Interval {
        let term = |&(cell, factor): &(Cell, i64)| match factor {
            1 => self.cells[cell],
            _ => self.cells[cell].apply(Operator::Times, Interval::just(factor)),
        };
        let total = sum.iter().map(term).fold(Interval::just(0), plus);
        let own = self.of.sums.iter().position(|it| it == sum);
        own.map_or(total, |at| total.meet(self.cells[self.of.groups.of.len() + at]))
    }

    /// Large values are lumped together here.
    pub fn encode(&self, tag: i64, into: &mut Encoded) {
        let (of, Encoded { key, row }) = (self.of, into);
        let lumped = |cell: Cell| {
            let (Interval { low, high }, top) = (self.cells[cell], of.tracks[cell].top);
            let range = of.ranges[cell];
            Interval::new(low.min(top).max(range.low), if high >= top { range.high } else { high })
        };
        key.clear();
        let marks = if tag == AMID_TURNS { &self.next_marks[..] } else { &[] };
        key.extend([tag, self.zone.kinds.len() as i64, marks.len() as i64]);
        key.extend(self.zone.kinds.iter().map(|&kind| kind as i64));
        key.extend(marks.iter().map(|it| (it.0.index() * Mark::ALL.len() + it.1 as usize) as i64));
        for &cell in of.exact.iter().filter(|&&cell| self.cells[cell] != Interval::just(0)) {
            let Interval { low, high } = lumped(cell);
            key.extend([cell as i64, low, high]);
        }
        row.clear();
        row.extend(of.bounded.iter().map(|&cell| match of.tracks[cell].has_most {
            true => lumped(cell).high,
            false => !lumped(cell).low,
        }));
        row.extend_from_slice(&self.zone.bounds);
    }

    /// Returns the tag.
    pub fn decode(&mut self, key: &[i64], row: &[i64]) -> i64 {
        let of = self.of;
        self.undo(0);
        let (kinds, rest) = key[3..].split_at(key[1] as usize);
        let (marks, exact) = rest.split_at(key[2] as usize);
        self.is_amid_turns = key[0] == AMID_TURNS;
        self.marks.clear();
        self.marks.extend(marks.iter().map(|&it| {
            (Id::new(it as usize / Mark::ALL.len()), Mark::ALL[it as usize % Mark::ALL.len()])
        }));
        of.exact.iter().for_each(|&cell| self.cells[cell] = Interval::just(0));
        exact.chunks(3).for_each(|it| self.cells[it[0] as usize] = Interval::new(it[1], it[2]));
        for (&cell, &bound) in of.bounded.iter().zip(row) {
            self.cells[cell] = match of.tracks[cell].has_most {
                true => Interval { high: bound, ..of.ranges[cell] },
                false => Interval { low: !bound, ..of.ranges[cell] },
            };
        }
        self.zone.kinds.clear();
        self.zone.kinds.extend(kinds.iter().map(|&kind| kind as usize));
        self.zone.bounds.clear();
        self.zone.bounds.extend_from_slice(&row[of.bounded.len()..]);
        key[0]
    }

    pub fn extrapolate(&mut self) {
        let idle = Clock { horizon: 0, is_urgent: false };
        self.zone.extrapolate(|kind| self.of.tracks[kind].clock.unwrap_or(idle));
    }

    /// The earliest step that it can be, as far as it knows.
    pub fn earliest(&self) -> Step {
        let clock = self.of.clock.and_then(|kind| self.zone.clock(kind));
        clock.map_or(0, |clock| self.zone.least(clock))
    }

    /// How old the oldest token of that kind can be at the earliest step.
    fn oldest(&self, kind: Cell) -> Step {
        let time = self.of.clock.and_then(|kind| self.zone.clock(kind)).unwrap_or(0);
        match self.zone.clock(kind).map(|clock| self.zone.ahead(clock, time)) {
            Some(ahead @ ..NEVER) => ahead + self.earliest(),
            _ => NEVER,
        }
    }
}

/// An end at the limit of `i64` stays there.
pub fn plus(a: Interval, b: Interval) -> Interval {
    let add =
        |a: i64, b: i64, end: i64| if a == end || b == end { end } else { a.saturating_add(b) };
    Interval::new(add(a.low, b.low, i64::MIN), add(a.high, b.high, i64::MAX))
}

impl Situation for Valuation<'_, '_> {
    fn gap(&self, bound: &Bound) -> i64 {
        let sum = self.sum(bound);
        bound.range.gap(if sum.high < bound.range.low {
            sum.high
        } else {
            sum.low.max(bound.range.low)
        })
    }

    fn may_be(&self, condition: &Expression<Cell>, holds: bool) -> bool {
        Valuation::value(self, condition).truth() != Some(!holds)
    }

    fn aged(&self, pattern: &Pattern, holds: bool) -> (Option<Step>, i64) {
        let age = pattern.age.map_or(0, |wait| self.of.groups.model.net.waits[wait].law.shortest);
        match i64::from(pattern.count).saturating_sub(self.count(pattern).high) {
            _ if !holds => (Some(0), -1),
            gap @ 1.. => (None, gap),
            _ => {
                let held = pattern.cells().filter(|&kind| self.cells[kind].high > 0);
                (held.map(|kind| (age - self.oldest(kind)).max(0)).min(), 1)
            }
        }
    }

    fn sure_in(&self, time: &Pattern) -> Step {
        let longest = time.age.map_or(0, |wait| self.of.groups.model.net.waits[wait].law.longest);
        if self.of.clock.is_some() { (longest - self.earliest()).max(0) } else { NEVER }
    }

    fn value(&self, cell: Cell) -> Option<i64> {
        self.cells[cell].single()
    }
}
