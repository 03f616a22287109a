//! Random changes to a plan, for `practice` to try.
//!
//! They are made with an eye on some moment of a rehearsal, so that they have an effect: a new
//! action is one that could be done then, and a new proviso holds then.

use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Id, Net, Rule};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Interval, Step};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};

use super::orders::{Order, Proviso};
use super::plan::{Begins, Plan, Task, players_wills};
use crate::check::{Model, first_chance};

const MOST_ORDERS: usize = 24;
const MOST_PROVISOS: usize = 4;
const MOST_SEQUELS: usize = 6;
/// So many draws are made for something that suits, before an edit is given up.
const DRAWS: usize = 12;

/// A state in a rehearsal, and the task that the player had come to.
pub type Moment = (State, usize);

#[derive(Clone, Copy)]
enum Edit {
    AddOrder,
    BorrowOrder,
    DropOrder,
    MoveOrder,
    AddProviso,
    DropProviso,
    ShiftProviso,
    AddTask,
    DropTasks,
    MoveTask,
    RepeatTasks,
    RetimeTask,
    GuardTask,
    TasksToOrder,
}

const EDITS: [(Edit, u32); 14] = [
    (Edit::AddOrder, 36),
    (Edit::BorrowOrder, 5),
    (Edit::DropOrder, 6),
    (Edit::MoveOrder, 8),
    (Edit::AddProviso, 16),
    (Edit::DropProviso, 4),
    (Edit::ShiftProviso, 16),
    (Edit::AddTask, 12),
    (Edit::DropTasks, 12),
    (Edit::MoveTask, 5),
    (Edit::RepeatTasks, 3),
    (Edit::RetimeTask, 6),
    (Edit::GuardTask, 6),
    (Edit::TasksToOrder, 6),
];

pub struct Editor<'a> {
    net: &'a Net,
    /// The actions that a will of the player's can fire, and the [`effects`] of each rule among them.
    actions: Vec<Id<Rule>>,
    effects: BTreeMap<Id<Rule>, Vec<(Cell, Interval)>>,
    moments: Vec<Moment>,
    /// The cells that differ among those.
    changing: Vec<Cell>,
    /// The orders of other plans.
    others: Vec<Order>,
    pub rng: Xoshiro256PlusPlus,
}

/// The variables that an action changes, and by how much. What follows from it by itself counts too,
/// such as the end of the work that it begins.
fn effects(model: &Model, action: Id<Rule>) -> Vec<(Cell, Interval)> {
    let (mut rules, mut done) = (vec![action], 0);
    while done < rules.len().min(MOST_SEQUELS) {
        for kind in model.rule(rules[done]).changes.all_flows().filter_map(|it| it.to) {
            for rule in model.movers.going(kind, Interval::just(-1)) {
                if model.net.rules[rule].spends.is_empty() && !rules.contains(&rule) {
                    rules.push(rule);
                }
            }
        }
        done += 1;
    }
    let sets = rules.iter().take(MOST_SEQUELS).flat_map(|&it| &model.rule(it).changes.sets);
    sets.map(|set| (set.cell, set.by)).collect()
}

impl<'a> Editor<'a> {
    /// None if the player has no action.
    pub fn new(net: &'a Net, rng: Xoshiro256PlusPlus) -> Option<Self> {
        let is_willed = |&rule: &Id<Rule>| players_wills(net, rule).next().is_some();
        let (actions, model) = (Vec::from_iter(net.rules.ids().filter(is_willed)), Model::new(net));
        let effects = actions.iter().map(|&it| (it, effects(&model, it))).collect();
        let (moments, changing, others) = Default::default();
        (!actions.is_empty()).then_some(Self {
            net,
            actions,
            effects,
            moments,
            changing,
            others,
            rng,
        })
    }

    pub fn actions(&self) -> usize {
        self.actions.len()
    }

    pub fn borrow_from<'p>(&mut self, plans: impl Iterator<Item = &'p Plan>) {
        self.others.extend(plans.flat_map(|it| &it.orders).cloned());
    }

    /// There is at least one.
    pub fn look_at(&mut self, moments: Vec<Moment>) {
        let first = &moments[0].0.cells;
        let differs = |&cell: &Cell| moments.iter().any(|it| it.0.cells[cell] != first[cell]);
        self.changing = (0..self.net.tested_cells).filter(differs).collect();
        self.moments = moments;
    }

    /// Many of the actions as standing orders, in any order. In some lists most have a proviso.
    pub fn random_orders(&mut self) -> Plan {
        let count = self.rng.random_range(self.actions.len() / 2..=self.actions.len());
        let mut actions: Vec<_> =
            self.actions.sample(&mut self.rng, count.min(MOST_ORDERS)).copied().collect();
        actions.shuffle(&mut self.rng);
        let restricted = [0.0, 0.4, 0.8][self.rng.random_range(0..3)];
        let order = |action| {
            let moment = self.below(self.moments.len());
            let moment = moment.filter(|_| self.rng.random_bool(restricted));
            Order {
                action,
                provisos: moment.and_then(|it| self.need(action, it)).into_iter().collect(),
            }
        };
        Plan { orders: actions.into_iter().map(order).collect(), ..Plan::default() }
    }

    /// With one change, or now and then with several.
    pub fn edited(&mut self, plan: &Plan) -> Plan {
        let mut new = plan.clone();
        for _ in 0..DRAWS {
            let edit = EDITS.choose_weighted(&mut self.rng, |it| it.1).map(|it| it.0);
            if edit.is_ok_and(|it| self.apply(it, &mut new).is_some()) && self.rng.random_bool(0.7)
            {
                break;
            }
        }
        new
    }

    /// None if it does not apply.
    fn apply(&mut self, edit: Edit, Plan { tasks, orders, .. }: &mut Plan) -> Option<()> {
        match edit {
            Edit::AddOrder => {
                let (action, moment) = self.offer().filter(|_| orders.len() < MOST_ORDERS)?;
                let count = *[0, 1, 1, 1, 2].choose(&mut self.rng)?;
                let provisos = (0..count).filter_map(|_| self.proviso(action, moment)).collect();
                self.insert(Order { action, provisos }, orders);
            }
            Edit::BorrowOrder => {
                let order = self.others.choose(&mut self.rng).filter(|it| !orders.contains(it))?;
                self.insert(Some(order).filter(|_| orders.len() < MOST_ORDERS)?.clone(), orders);
            }
            Edit::DropOrder => _ = orders.remove(self.below(orders.len())?),
            Edit::MoveOrder => {
                let order = orders.remove(self.below(orders.len()).filter(|_| orders.len() > 1)?);
                orders.insert(self.rng.random_range(0..=orders.len()), order);
            }
            Edit::AddProviso => {
                let at = self.below(orders.len())?;
                self.restrict(orders[at].action, &mut orders[at].provisos)?;
            }
            Edit::DropProviso | Edit::ShiftProviso => {
                let of_tasks = tasks.iter_mut().map(|it| &mut it.provisos);
                let lists = orders.iter_mut().map(|it| &mut it.provisos).chain(of_tasks);
                let mut lists: Vec<_> = lists.filter(|it| !it.is_empty()).collect();
                let list = lists.swap_remove(self.below(lists.len())?);
                let at = self.below(list.len())?;
                match matches!(edit, Edit::DropProviso) {
                    true => _ = list.remove(at),
                    false => self.shift(&mut list[at]),
                }
            }
            Edit::AddTask => {
                let (action, moment) = self.offer()?;
                let (ref state, at) = self.moments[moment];
                let mut task = Task::doing(self.net, action, state.now);
                if self.rng.random_bool(0.3) {
                    task.begins = Begins::At(task.step);
                }
                tasks.insert(at.min(tasks.len()), task);
            }
            Edit::DropTasks => {
                let from = self.task(tasks)?;
                let most = *[1, 1, 1, 2, 4, tasks.len()].choose(&mut self.rng)?;
                tasks.drain(from..tasks.len().min(from + most));
            }
            Edit::MoveTask => {
                let from = self.task(tasks).filter(|_| tasks.len() > 1)?;
                let task = tasks.remove(from);
                let to = (from + self.rng.random_range(0..9)).saturating_sub(4);
                tasks.insert(to.min(tasks.len()), task);
            }
            Edit::RepeatTasks => {
                let to = self.task(tasks)?;
                let from = to.saturating_sub(self.rng.random_range(0..4));
                let again = |it: &Task| Task { begins: Begins::AtOnce, ..it.clone() };
                let repeated: Vec<_> = tasks[from..=to].iter().map(again).collect();
                tasks.splice(from..from, repeated);
            }
            Edit::RetimeTask => {
                let at = self.task(tasks)?;
                let (task, moment) = (&mut tasks[at], self.moments.choose(&mut self.rng)?.0.now);
                task.begins = match task.begins {
                    Begins::At(step) if self.rng.random() => {
                        Begins::At(step + self.nudge(step.abs_diff(moment)))
                    }
                    Begins::AtOnce => Begins::At(moment.max(task.step)),
                    Begins::At(_) | Begins::After(..) if task.actions.is_empty() => return None,
                    Begins::At(_) | Begins::After(..) => Begins::AtOnce,
                };
            }
            Edit::GuardTask => {
                let at = self.task(tasks)?;
                self.restrict(*tasks[at].actions.first()?, &mut tasks[at].provisos)?;
            }
            Edit::TasksToOrder => {
                let at = self.task(tasks).filter(|_| orders.len() < MOST_ORDERS)?;
                let action = *tasks[at].actions.first()?;
                let mut provisos = Vec::new();
                if self.rng.random() {
                    self.restrict(action, &mut provisos);
                }
                tasks.retain(|it| it.actions != [action]);
                self.insert(Order { action, provisos }, orders);
            }
        }
        Some(())
    }

    /// Mostly near the top, where it has an effect.
    fn insert(&mut self, order: Order, orders: &mut Vec<Order>) {
        orders.retain(|it| *it != order);
        let places = [(); 2].map(|()| self.rng.random_range(0..=orders.len()));
        orders.insert(places[0].min(places[1]), order);
    }

    fn below(&mut self, end: usize) -> Option<usize> {
        (end > 0).then(|| self.rng.random_range(0..end))
    }

    /// Any task, or one that a rehearsal was at: that is where they get stuck.
    fn task(&mut self, tasks: &[Task]) -> Option<usize> {
        let (any, waiting) = (self.below(tasks.len())?, self.moments.choose(&mut self.rng)?.1);
        Some(if waiting < tasks.len() && self.rng.random() { waiting } else { any })
    }

    /// An action, and a moment at which it could be done.
    fn offer(&mut self) -> Option<(Id<Rule>, usize)> {
        (0..DRAWS).find_map(|_| {
            let action = *self.actions.choose(&mut self.rng)?;
            Some((action, self.moment_for(action)?))
        })
    }

    fn moment_for(&mut self, action: Id<Rule>) -> Option<usize> {
        let net = self.net;
        (0..DRAWS).find_map(|_| {
            let at = self.below(self.moments.len())?;
            let state = &self.moments[at].0;
            first_chance(View { net, state }, &net.rules[action], state.now).map(|_| at)
        })
    }

    fn restrict(&mut self, action: Id<Rule>, provisos: &mut Vec<Proviso>) -> Option<()> {
        let moment = self.moment_for(action).filter(|_| provisos.len() < MOST_PROVISOS)?;
        provisos.push(self.proviso(action, moment)?);
        Some(())
    }

    /// One that holds at that moment, and not at some other.
    fn proviso(&mut self, action: Id<Rule>, moment: usize) -> Option<Proviso> {
        if let Some(need) = self.rng.random_bool(0.5).then(|| self.need(action, moment)).flatten() {
            return Some(need);
        }
        (0..DRAWS).find_map(|_| {
            let cell = match self.rng.random_range(0..6) {
                0 => None,
                _ => Some(*self.changing.choose(&mut self.rng)?),
            };
            let read = |state: &State| cell.map_or(state.now, |cell| state.cells[cell]);
            let here = read(&self.moments[moment].0);
            let other = read(&self.moments.choose(&mut self.rng)?.0);
            let range = match other.cmp(&here) {
                std::cmp::Ordering::Equal => return None,
                _ if self.is_named(cell) && self.rng.random() => Interval::just(here),
                std::cmp::Ordering::Less => Interval::at_least(here),
                std::cmp::Ordering::Greater => Interval::at_most(here),
            };
            Some(Proviso { cell, range })
        })
    }

    /// Whether it is a variable whose values are names, and so in no order.
    fn is_named(&self, cell: Option<Cell>) -> bool {
        self.net.variables.iter().any(|it| Some(it.cell) == cell && !it.values.is_empty())
    }

    /// That something which the action raises is as low as at that moment, or the reverse.
    fn need(&mut self, action: Id<Rule>, moment: usize) -> Option<Proviso> {
        let &(cell, by) = self.effects.get(&action)?.choose(&mut self.rng)?;
        let here = self.moments[moment].0.cells[cell];
        let range = if by.high > 0 { Interval::at_most(here) } else { Interval::at_least(here) };
        Some(Proviso { cell: Some(cell), range })
    }

    fn shift(&mut self, Proviso { cell, range }: &mut Proviso) {
        let read = |it: &Moment| cell.map_or(it.0.now, |cell| it.0.cells[cell]);
        let values = self.moments.iter().map(|it| Interval::just(read(it)));
        let spread = values.reduce(Interval::join).map_or(0, |it| it.high.abs_diff(it.low));
        let by = self.nudge(spread);
        for end in [&mut range.low, &mut range.high] {
            if ![i64::MIN, i64::MAX].contains(end) {
                *end = end.saturating_add(by);
            }
        }
    }

    /// Up or down, by up to half of `spread` and mostly by much less.
    fn nudge(&mut self, spread: u64) -> Step {
        let most = (spread >> self.rng.random_range(1..5)).clamp(1, u32::MAX.into()) as Step;
        self.rng.random_range(1..=most) * if self.rng.random() { 1 } else { -1 }
    }
}
