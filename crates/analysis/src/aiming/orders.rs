//! Standing orders, such as "draw water whenever there is less than 40": a decision list.
//!
//! Unlike a plan's tasks they have no sequence, so they suit whatever luck brings. They read only
//! what the player can know: counts, variables, ages and the clock.

use petriplot_engine::net::{Cell, Id, Pattern, Rule, Test};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{Firing, Interval, NEVER, Step};

use crate::check::first_chance;

/// The action is done whenever it can be, and the provisos hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub action: Id<Rule>,
    pub provisos: Vec<Proviso>,
}

/// A cell is within a range. With no cell, the step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Proviso {
    pub cell: Option<Cell>,
    pub range: Interval,
}

/// Whether they all hold. `until` is lowered to the step in which waiting may change that.
pub fn all_hold(provisos: &[Proviso], state: &State, until: &mut Step) -> bool {
    provisos.iter().all(|&Proviso { cell, range }| match cell {
        Some(cell) => range.contains(state.cells[cell]),
        None => {
            let changes = [range.low, range.high.saturating_add(1)];
            *until = changes.into_iter().filter(|&it| it > state.now).fold(*until, Step::min);
            range.contains(state.now)
        }
    })
}

/// What some orders call for in a state.
#[derive(Clone, Default)]
pub struct DueOrders {
    /// To be done now. None of them gets in the way of another.
    pub actions: Vec<Id<Rule>>,
    /// The kinds whose tokens are left to grow old enough for an order.
    spared: Vec<Cell>,
    /// They stay the same up to that step, unless something fires.
    pub until: Step,
}

impl DueOrders {
    /// An order gives way to those before it.
    pub fn read(&mut self, orders: &[Order], view: View) {
        let View { net, state } = view;
        self.actions.clear();
        self.spared.clear();
        self.until = NEVER;
        for Order { action, provisos } in orders {
            let rule = &net.rules[*action];
            if !rule.needs.iter().all(|&cell| state.cells[cell] > 0)
                || !all_hold(provisos, state, &mut self.until)
                || self.hinder(view, rule)
            {
                continue;
            }
            match first_chance(view, rule, state.now) {
                Some(step) if step == state.now => self.actions.push(*action),
                Some(step) => self.spare_for(view, rule, step),
                None => {}
            }
        }
    }

    /// Whether doing `rule` now would get in their way.
    pub fn hinder(&mut self, View { net, state }: View, rule: &Rule) -> bool {
        let is_alone = net.turns || net.firing == Firing::One;
        let is_rival =
            self.actions.iter().any(|&it| is_alone || net.rules[it].interferes_with(rule));
        if is_rival {
            // The chance to do those may pass with nothing fired.
            self.until = state.now + 1;
        }
        is_rival || self.spared.iter().any(|cell| rule.writes.binary_search(cell).is_ok())
    }

    /// For a rule that can fire in `step` at the soonest.
    fn spare_for(&mut self, View { net, state }: View, rule: &Rule, step: Step) {
        self.until = self.until.min(step);
        let tested = rule.state_tests.iter().filter_map(Test::pattern);
        for pattern @ Pattern { age, container, .. } in
            rule.takes.iter().map(|take| &take.pattern).chain(tested)
        {
            let Some(wait) = age.filter(|_| container.is_some() && !net.turns) else { continue };
            match step - net.waits[wait].law.shortest {
                from if from < state.now => self.spared.extend(pattern.cells()),
                from => self.until = self.until.min(from + 1),
            }
        }
    }
}
