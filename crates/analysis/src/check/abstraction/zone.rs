//! Zones: sets of ages, kept as difference-bound matrices over whole steps.

use petriplot_engine::net::Cell;
use petriplot_syntax::plot::{NEVER, Step};

/// Clock 0 always reads 0. Clock `i + 1` is the age of the oldest token of `kinds[i]`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Zone {
    /// Sorted.
    pub kinds: Vec<Cell>,
    /// Row `i`, column `j` is the most that clock `i` can be ahead of clock `j`, or [`NEVER`]. Every
    /// bound is as tight as the others allow.
    pub bounds: Vec<Step>,
}

/// What the tests can tell of one clock.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The greatest age that is tested.
    pub horizon: Step,
    /// Whether being older can ever be a drawback. If not, only upper bounds are kept.
    pub is_urgent: bool,
}

fn plus(a: Step, b: Step) -> Step {
    if a >= NEVER || b >= NEVER { NEVER } else { a + b }
}

impl Clone for Zone {
    fn clone(&self) -> Self {
        Self { kinds: self.kinds.clone(), bounds: self.bounds.clone() }
    }

    // The derived one would allocate.
    fn clone_from(&mut self, source: &Self) {
        self.kinds.clone_from(&source.kinds);
        self.bounds.clone_from(&source.bounds);
    }
}

impl Zone {
    pub fn of_no_clock() -> Self {
        Self { kinds: Vec::new(), bounds: vec![0] }
    }

    fn size(&self) -> usize {
        self.kinds.len() + 1
    }

    pub fn clock(&self, kind: Cell) -> Option<usize> {
        self.kinds.iter().position(|&it| it == kind).map(|index| index + 1)
    }

    pub fn ahead(&self, clock: usize, of: usize) -> Step {
        self.bounds[clock * self.size() + of]
    }

    pub fn most(&self, clock: usize) -> Step {
        self.ahead(clock, 0)
    }

    pub fn least(&self, clock: usize) -> Step {
        -self.ahead(0, clock)
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.kinds == other.kinds && self.bounds.iter().zip(&other.bounds).all(|(a, b)| a >= b)
    }

    /// Keeps the ages at which `clock` is at most so far ahead `of` another. None if there are none.
    pub fn constrain(&mut self, clock: usize, of: usize, most: Step) -> Option<()> {
        if plus(self.ahead(of, clock), most) < 0 {
            return None;
        }
        let size = self.size();
        for from in (0..size).filter(|_| most < NEVER) {
            let head = plus(self.bounds[from * size + clock], most);
            if head < self.bounds[from * size + of] {
                for to in 0..size {
                    let through = plus(head, self.bounds[of * size + to]);
                    let bound = &mut self.bounds[from * size + to];
                    *bound = through.min(*bound);
                }
            }
        }
        Some(())
    }

    /// Lets any number of steps pass, while each of these clocks stays within its limit.
    pub fn elapse(&mut self, limits: &[(usize, Step)]) -> Option<()> {
        let size = self.size();
        (1..size).for_each(|clock| self.bounds[clock * size] = NEVER);
        limits.iter().try_for_each(|&(clock, most)| self.constrain(clock, 0, most))
    }

    pub fn tick(&mut self) {
        let size = self.size();
        for clock in 1..size {
            self.bounds[clock * size] = plus(self.bounds[clock * size], 1);
            self.bounds[clock] -= 1;
        }
    }

    /// Adds a clock that reads `age`.
    pub fn start(&mut self, kind: Cell, age: Step) {
        let (size, new) = (self.size(), self.kinds.partition_point(|&it| it < kind) + 1);
        self.kinds.insert(new - 1, kind);
        self.bounds.resize((size + 1) * (size + 1), 0);
        let old = |at: usize| if at == new { 0 } else { at - usize::from(at > new) };
        let moved = (0..=size).flat_map(|row| (0..=size).map(move |column| (row, column)));
        for (row, column) in moved.rev().filter(|&(row, column)| row != new && column != new) {
            self.bounds[row * (size + 1) + column] = self.bounds[old(row) * size + old(column)];
        }
        let size = size + 1;
        for other in (0..size).filter(|&other| other != new) {
            self.bounds[new * size + other] = plus(self.bounds[other], age);
            self.bounds[other * size + new] = plus(self.bounds[other * size], -age);
        }
        self.bounds[new * size + new] = 0;
    }

    pub fn remove(&mut self, clock: usize) {
        let (size, mut at) = (self.size(), 0);
        self.kinds.remove(clock - 1);
        self.bounds.retain(|_| {
            at += 1;
            (at - 1) / size != clock && (at - 1) % size != clock
        });
    }

    /// Lets the clock be any younger, down to the `least` age.
    pub fn rejuvenate(&mut self, clock: usize, least: Step) {
        let size = self.size();
        for other in (0..size).filter(|&other| other != clock) {
            let bound = plus(self.bounds[other * size], -least);
            self.bounds[other * size + clock] = bound.max(self.bounds[other * size + clock]);
        }
    }

    /// Forgets what no test can tell, so that there are finitely many zones. This is the
    /// extrapolation by lower and upper bounds of Behrmann, Bouyer, Larsen and Pelánek.
    pub fn extrapolate(&mut self, clock_of: impl Fn(Cell) -> Clock) {
        let (size, mut has_changed) = (self.size(), false);
        let clock = |at: usize| clock_of(self.kinds[at - 1]);
        // Row 0 has the least ages, which the other rows go by.
        for (row, column) in (0..size).rev().flat_map(|row| (0..size).map(move |it| (row, it))) {
            let (bound, least) = (self.bounds[row * size + column], -self.bounds[column]);
            if row == column || bound >= NEVER {
                continue;
            }
            let floor = (column > 0).then(|| clock(column)).and_then(|it| match it.is_urgent {
                true => (least > it.horizon).then_some(it.horizon + 1),
                false => Some(0),
            });
            let is_past = |it: Clock| match it.is_urgent {
                true => bound > it.horizon || -self.bounds[row] > it.horizon,
                false => bound + least >= it.horizon,
            };
            let wider = match floor {
                Some(floor) if row == 0 => -floor,
                Some(_) => NEVER,
                None if row > 0 && is_past(clock(row)) => NEVER,
                None => bound,
            };
            has_changed |= wider > bound;
            self.bounds[row * size + column] = wider.max(bound);
        }
        for via in (0..size).filter(|_| has_changed) {
            for (from, to) in (0..size).flat_map(|from| (0..size).map(move |to| (from, to))) {
                let through = plus(self.bounds[from * size + via], self.bounds[via * size + to]);
                self.bounds[from * size + to] = through.min(self.bounds[from * size + to]);
            }
        }
    }
}
