//! Symbolic execution of a command, for a game whose state is in its variables: it lists every path
//! through the command's body.
//!
//! A path says, for each variable that it reads or sets, which values take that path and what each
//! of them becomes. The paths of one command partition the states.

use std::rc::Rc;

use petriplot_engine::net::{Cell, Condition, Goal, Id, Net, Rule, Statement, Test};
use petriplot_syntax::plot::{Expression, Interval, Logic};

use crate::explore::Budget;

/// A variable with more values than this is not followed.
const MAX_VALUES: u64 = 4096;
/// For all commands together.
const MAX_PATHS: usize = 300_000;

/// A variable's value before a command, and after it.
#[derive(Clone, Copy)]
pub struct ValueChange {
    pub from: i64,
    pub to: i64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    GoesOn,
    Wins,
    /// The command is refused, or the story is over in another way.
    Fails,
}

#[derive(Clone, Default)]
pub struct Path {
    pub fate: Fate,
    /// Each list is in the order of `from`, and none is empty.
    pub changes: Vec<(Cell, Rc<[ValueChange]>)>,
}

impl Path {
    pub fn of(&self, cell: Cell) -> Option<&Rc<[ValueChange]>> {
        self.changes.iter().find(|it| it.0 == cell).map(|it| &it.1)
    }

    /// What `from` becomes. None if that value does not take this path.
    pub fn after(&self, cell: Cell, from: i64) -> Option<i64> {
        let Some(changes) = self.of(cell) else { return Some(from) };
        changes.binary_search_by_key(&from, |it| it.from).ok().map(|at| changes[at].to)
    }

    /// The cost of reading it, in ticks.
    pub fn size(&self) -> usize {
        self.changes.iter().map(|it| it.1.len()).sum::<usize>() / 8 + 1
    }

    fn with(mut self, cell: Cell, changes: Rc<[ValueChange]>) -> Self {
        self.changes.retain(|it| it.0 != cell);
        self.changes.push((cell, changes));
        self
    }

    /// The variable's value so far, if it has only one.
    fn value(&self, cell: Cell) -> Option<i64> {
        let changes = self.of(cell)?;
        changes.iter().all(|it| it.to == changes[0].to).then_some(changes[0].to)
    }

    /// The value of an expression in which only `cell` can have several, given that one's.
    fn evaluate(&self, expression: &Expression<Cell>, cell: Cell, value: i64) -> i64 {
        expression
            .value(&|&at| if at == cell { value } else { self.of(at).map_or(0, |it| it[0].to) })
    }

    /// A variable of `expression` that can have several values.
    fn open_in(&self, expression: &Expression<Cell>, but: Option<Cell>) -> Option<Cell> {
        let mut open = None;
        expression.each_variable(&mut |&cell| {
            open = open.or((Some(cell) != but && self.value(cell).is_none()).then_some(cell));
        });
        open
    }
}

/// Paths on which a test is false, and those on which it is true.
type Sides = [Vec<Path>; 2];

/// Each method gives None at a test of something other than variables, or when it is too much work.
pub struct Tracer<'a> {
    pub net: &'a Net,
    pub ranges: &'a [Interval],
    pub budget: &'a mut Budget,
    pub traced: usize,
}

impl Tracer<'_> {
    pub fn command(&mut self, rule: &Rule, goal: Id<Goal>) -> Option<Vec<Path>> {
        let (mut done, mut going) = (Vec::new(), vec![Path::default()]);
        let mut settle = |paths: Vec<Path>, fate| {
            done.extend(paths.into_iter().map(|path| Path { fate, ..path }));
        };
        let [refused, ready] = self.all(going, &rule.state_tests, true)?;
        settle(refused, Fate::Fails);
        going = ready;
        for ending in self.net.endings.iter() {
            let [open, over] = self.all(going, &ending.tests, true)?;
            settle(over, Fate::Fails);
            going = open;
        }
        let mut ends = Sides::default();
        going = self.body(going, &rule.body, &mut ends)?;
        let [stalled, stopped] = ends;
        settle(stalled, Fate::Fails);
        going.extend(stopped);
        for (id, ending) in self.net.endings.entries() {
            let [open, over] = self.all(going, &ending.tests, true)?;
            settle(over, if id == goal { Fate::Wins } else { Fate::Fails });
            going = open;
        }
        settle(going, Fate::GoesOn);
        Some(done)
    }

    /// The paths that run to the end of `statements`. The others go to `ends`: stalled, then stopped.
    fn body(
        &mut self,
        mut paths: Vec<Path>,
        statements: &[Statement],
        ends: &mut Sides,
    ) -> Option<Vec<Path>> {
        for statement in statements {
            match statement {
                _ if paths.is_empty() => break,
                Statement::Set { variable, to } => {
                    paths = self.set(paths, self.net.variables[*variable].cell, to)?;
                }
                Statement::When { test, then, otherwise } => {
                    let [no, yes] = self.split(paths, test)?;
                    paths = self.body(no, otherwise, ends)?;
                    paths.extend(self.body(yes, then, ends)?);
                }
                Statement::Require { test, .. } => {
                    let [no, yes] = self.split(paths, test)?;
                    ends[0].extend(no);
                    paths = yes;
                }
                Statement::Stop => ends[1].append(&mut paths),
                Statement::Effect(_) => {}
            }
        }
        Some(paths)
    }

    /// Splits by whether all of the tests come out as `truth`.
    fn all(&mut self, mut paths: Vec<Path>, tests: &[Test], truth: bool) -> Option<Sides> {
        let mut others = Vec::new();
        for test in tests {
            let mut sides = match &test.condition {
                Condition::If(test) => self.split(paths, test)?,
                Condition::All(tests) => self.all(paths, tests, true)?,
                Condition::Any(tests) => swapped(self.all(paths, tests, false)?),
                Condition::Not(test) => self.all(paths, std::slice::from_ref(test), false)?,
                Condition::Has(_)
                | Condition::Will(_)
                | Condition::Fired { .. }
                | Condition::Chance(_) => return None,
            };
            others.append(&mut sides[usize::from(!truth)]);
            paths = std::mem::take(&mut sides[usize::from(truth)]);
        }
        Some([others, paths])
    }

    fn split(&mut self, mut paths: Vec<Path>, test: &Expression<Cell>) -> Option<Sides> {
        let mut sides = Sides::default();
        match test.logic() {
            Logic::Not(inner) => sides = swapped(self.split(paths, inner)?),
            Logic::Joined { is_and, sides: parts } => {
                let undecided = usize::from(is_and);
                sides = self.split(paths, &parts[0])?;
                let rest = self.split(std::mem::take(&mut sides[undecided]), &parts[1])?;
                sides.iter_mut().zip(rest).for_each(|(side, rest)| side.extend(rest));
            }
            Logic::Atom => {
                while let Some(path) = paths.pop() {
                    self.budget.tick().ok()?;
                    let Some(cell) = path.open_in(test, None) else {
                        sides[usize::from(path.evaluate(test, Cell::MAX, 0) != 0)].push(path);
                        continue;
                    };
                    if path.open_in(test, Some(cell)).is_some() {
                        self.fan_out(path, cell, &mut paths)?;
                        continue;
                    }
                    let holds = |it: &ValueChange| path.evaluate(test, cell, it.to) != 0;
                    let (yes, no): (Vec<_>, Vec<_>) =
                        self.changes(&path, cell)?.iter().copied().partition(holds);
                    if !yes.is_empty() && !no.is_empty() {
                        sides[0].push(self.fork(&path)?.with(cell, no.into()));
                        sides[1].push(path.with(cell, yes.into()));
                    } else {
                        sides[usize::from(no.is_empty())].push(path);
                    }
                }
            }
        }
        Some(sides)
    }

    fn set(
        &mut self,
        mut paths: Vec<Path>,
        cell: Cell,
        to: &Expression<Cell>,
    ) -> Option<Vec<Path>> {
        let (mut done, Interval { low: min, high: max }) = (Vec::new(), self.ranges[cell]);
        while let Some(path) = paths.pop() {
            if let Some(other) = path.open_in(to, Some(cell)) {
                self.fan_out(path, other, &mut paths)?;
                continue;
            }
            let next = |it: &ValueChange| ValueChange {
                to: path.evaluate(to, cell, it.to).clamp(min, max),
                ..*it
            };
            let changes = self.changes(&path, cell)?.iter().map(next).collect();
            done.push(path.with(cell, changes));
        }
        Some(done)
    }

    /// Adds a path for each value that the variable can have.
    fn fan_out(&mut self, path: Path, cell: Cell, paths: &mut Vec<Path>) -> Option<()> {
        let mut changes = self.changes(&path, cell)?.to_vec();
        changes.sort_by_key(|it| it.to);
        for alike in changes.chunk_by(|a, b| a.to == b.to) {
            paths.push(self.fork(&path)?.with(cell, alike.into()));
        }
        Some(())
    }

    fn fork(&mut self, path: &Path) -> Option<Path> {
        self.traced += 1;
        (self.traced <= MAX_PATHS).then(|| path.clone())
    }

    fn changes(&mut self, path: &Path, cell: Cell) -> Option<Rc<[ValueChange]>> {
        let Interval { low: min, high: max } = self.ranges[cell];
        let untouched =
            || (min..=max).map(|value| ValueChange { from: value, to: value }).collect();
        let changes: Rc<[ValueChange]> =
            path.of(cell).cloned().or_else(|| (max.abs_diff(min) < MAX_VALUES).then(untouched))?;
        // A tick for each keeps their memory within bounds as well.
        self.budget.spend(changes.len()).ok()?;
        Some(changes)
    }
}

fn swapped([no, yes]: Sides) -> Sides {
    [yes, no]
}
