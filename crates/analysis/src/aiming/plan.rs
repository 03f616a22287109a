//! What the player means to do: a sequence of tasks, as a walkthrough has them, and standing orders.

use petriplot_engine::net::{Conflict, Id, Net, Rule, Will};
use petriplot_engine::step::{Key, Outcome, Progress, Run, State, View, Wills};
use petriplot_syntax::plot::Step;

use super::orders::{Order, Proviso};
use crate::check::{Beat, Walkthrough};

/// A task's actions are ticked off in the bits of a word.
const MOST_ACTIONS: usize = 63;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plan {
    pub tasks: Vec<Task>,
    /// These go before the tasks.
    pub orders: Vec<Order>,
    /// The step in which it should come to the ending.
    pub end: Step,
}

/// What the player does in one step of a walkthrough.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    /// When the walkthrough has it.
    pub step: Step,
    pub wills: Vec<Id<Will>>,
    pub answers: Vec<(Id<Conflict>, Id<Rule>)>,
    /// The wills are held until these have fired. With none, they are on for one step.
    pub actions: Vec<Id<Rule>>,
    pub begins: Begins,
    /// Its wills are on only while these hold.
    pub provisos: Vec<Proviso>,
}

/// When a task is taken up, once the one before it is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Begins {
    AtOnce,
    At(Step),
    /// When the rule has fired so many times since then.
    After(Id<Rule>, u32),
}

/// What the player expects of a plan.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The [`mark`]s of the ways that it may go, sorted.
    pub marks: Vec<u64>,
    /// For each task and then for the ending, the step by which it is overdue.
    pub deadlines: Vec<Step>,
}

/// A hash of all that has happened since a plan was made, given that up to the last step.
pub fn mark(before: u64, now: Step, outcome: &Outcome) -> u64 {
    // A sum, since the order within a step is of no account.
    let fired = outcome.fired.iter().map(|it| 2 * it.index());
    let parts = fired.chain(outcome.taken.iter().map(|it| 2 * it.kind.index() + 1));
    let key = Key::new(before).at(now as u64);
    parts.map(|it| key.at(it as u64).unit().to_bits()).fold(0, u64::wrapping_add)
}

/// Those that the player has on to do an action.
pub fn players_wills(net: &Net, action: Id<Rule>) -> impl Iterator<Item = Id<Will>> {
    net.rules[action].spends.iter().copied().filter(|&it| net.wills[it].is_players())
}

impl Plan {
    /// The plan that waits only where the walkthrough lets a chance to act go by, and what happens
    /// if luck is as the walkthrough has it.
    pub fn of(net: &Net, start: &State, way: &Walkthrough) -> (Self, Expectation) {
        let mut run = Run::starting_at(net, start.clone(), 0, Wills::Live);
        run.follow(way.script.clone());
        let (mut plan, mut expected) =
            (Self { end: way.steps(), ..Self::default() }, Expectation::default());
        let is_acted = |beat: &Beat| !beat.wills.is_empty() || !beat.answers.is_empty();
        for beats in way.beats.split_inclusive(is_acted) {
            let mut task = beats.last().filter(|it| is_acted(it)).map(|it| Task::of(net, it));
            for (index, beat) in beats.iter().enumerate() {
                if let Some(task) = task.as_mut().filter(|it| it.begins != Begins::At(it.step)) {
                    let (first, last) = (run.state().now, beat.step.min(task.step - 1));
                    if first <= last
                        && [first, last].iter().any(|&it| task.is_offered(net, &mut run, it))
                    {
                        task.begins = match beat.fired.first() {
                            Some(rule) if beat.step < task.step => {
                                let so_far = beats[..=index].iter().flat_map(|it| &it.fired);
                                Begins::After(*rule, so_far.filter(|&it| it == rule).count() as u32)
                            }
                            _ => Begins::At(task.step),
                        };
                    }
                }
                if let Ok(Progress::Fired) = run.advance(net, beat.step + 1) {
                    let before = expected.marks.last().copied().unwrap_or(0);
                    expected.marks.push(mark(before, run.state().now, run.outcome()));
                }
            }
            plan.tasks.extend(task);
        }
        expected.marks.sort_unstable();
        let steps = plan.tasks.iter().map(|it| it.step).chain([way.steps()]);
        expected.deadlines = steps.map(|step| step + 1).collect();
        (plan, expected)
    }

    /// The same tasks, each begun as `begins` says.
    pub fn retimed(&self, begins: impl Fn(&Task) -> Begins) -> Self {
        let tasks = self.tasks.iter().map(|it| Task { begins: begins(it), ..it.clone() });
        Self { tasks: tasks.collect(), orders: self.orders.clone(), end: self.end }
    }

    /// Its actions as standing orders. Those nearer the ending go first, as in a triangle table.
    pub fn as_orders(&self) -> Self {
        let mut orders = Vec::new();
        for &action in self.tasks.iter().rev().flat_map(|it| &it.actions) {
            let order = Order { action, provisos: Vec::new() };
            if !orders.contains(&order) {
                orders.push(order);
            }
        }
        Self { tasks: Vec::new(), orders, end: self.end }
    }

    /// How many tasks, orders and provisos it has.
    pub fn size(&self) -> usize {
        let of_tasks = self.tasks.iter().map(|it| &it.provisos);
        of_tasks.chain(self.orders.iter().map(|it| &it.provisos)).map(|it| 1 + it.len()).sum()
    }
}

impl Task {
    pub fn doing(net: &Net, action: Id<Rule>, step: Step) -> Self {
        let (wills, actions) = (players_wills(net, action).collect(), vec![action]);
        let (answers, provisos) = Default::default();
        Self { step, wills, answers, actions, begins: Begins::AtOnce, provisos }
    }

    fn of(net: &Net, beat: &Beat) -> Self {
        let is_meant = |rule: &Id<Rule>| {
            net.rules[*rule].spends.iter().any(|it| beat.wills.contains(it))
                || beat.answers.iter().any(|it| it.1 == *rule)
        };
        let actions: Vec<_> =
            beat.fired.iter().copied().filter(is_meant).take(MOST_ACTIONS).collect();
        let begins =
            if actions.is_empty() && !net.turns { Begins::At(beat.step) } else { Begins::AtOnce };
        Self {
            step: beat.step,
            wills: beat.wills.clone(),
            answers: beat.answers.clone(),
            actions,
            begins,
            provisos: Vec::new(),
        }
    }

    /// Whether its wills would fire something in that step, if nothing fires before.
    fn is_offered(&self, net: &Net, run: &mut Run, now: Step) -> bool {
        let view = View { net, state: &State { now, ..run.state().clone() } };
        net.rules.entries().any(|(id, rule)| {
            let mut wills = self.wills.iter().filter(|it| rule.spends.contains(it)).peekable();
            wills.peek().is_some()
                && view.is_due(rule, &mut run.luck)
                && (self.actions.contains(&id)
                    || wills.any(|&it| view.offers(rule, it, &mut run.luck)))
        })
    }
}
