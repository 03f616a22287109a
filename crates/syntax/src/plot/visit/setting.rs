//! Visits what rules say of people and of time. The names of people and places are the same in
//! every episode, and are not visited.

use super::{Kind, Visit, in_expression, in_rule, in_statements, in_tests, in_wait};
use crate::plot::{
    Acting, Duration, Lasting, Order, Ordered, Place, Rule, Situation, Stay, StorySetting, Test,
    Wait,
};

pub(super) fn in_setting(setting: &mut StorySetting, visit: &mut Visit) {
    let StorySetting { first_weekday: _, places, groups: _, roads, people: _ } = setting;
    for Place { name: _, label: _, phrase: _, is_private: _, neighbours: _, body } in places {
        in_statements(body, visit);
    }
    roads.iter_mut().for_each(|road| in_rule(&mut road.rule, visit));
}

pub(super) fn in_situation(situation: &mut Situation, visit: &mut Visit) {
    match situation {
        Situation::Busy { who: _, action } => {
            action.iter_mut().for_each(|action| visit(Kind::Rule, action))
        }
        Situation::Window(_)
        | Situation::At { .. }
        | Situation::With { .. }
        | Situation::Walking { .. } => {}
    }
}

pub(super) fn in_acting(acting: &mut Acting, visit: &mut Visit) {
    let Acting { is_choice: _, is_migration: _, who: _, lasting } = acting;
    let Some(Lasting { span: _, duration, first, throughout, interrupted }) = lasting else {
        return;
    };
    match duration {
        Duration::Wait(wait) => in_wait(wait, visit),
        Duration::Computed(expression) => in_expression(expression, visit),
        Duration::Until(_) => {}
    }
    in_tests(throughout, visit);
    first.iter_mut().chain(interrupted).for_each(|rule| in_rule(rule, visit));
}

pub(super) fn in_order(Order { span: _, who: _, what }: &mut Order, visit: &mut Visit) {
    match what {
        Ordered::Send { stay: Stay::For(wait), .. } => in_wait(wait, visit),
        Ordered::Interrupt { action } => action.iter_mut().for_each(|it| visit(Kind::Rule, it)),
        Ordered::Every(rule) => in_rule(rule, visit),
        Ordered::Send { stay: Stay::ForGood | Stay::Until { .. }, .. } | Ordered::Resume => {}
    }
}

impl Rule {
    /// Its own tests, and those of its `<while>`.
    pub(super) fn test_lists(&mut self) -> impl Iterator<Item = &mut Vec<Test>> {
        let lasting = self.acting.as_mut().and_then(|it| it.lasting.as_mut());
        [&mut self.tests].into_iter().chain(lasting.map(|it| &mut it.throughout))
    }

    /// The durations that it waits for, but for those in its tests and its blocks.
    pub(super) fn own_waits(&mut self) -> impl Iterator<Item = &mut Wait> {
        let Self { takes, clears, acting, orders, .. } = self;
        let patterns = takes.iter_mut().map(|take| &mut take.tokens).chain(clears);
        let takes = acting.as_mut().and_then(|it| match &mut it.lasting.as_mut()?.duration {
            Duration::Wait(wait) => Some(wait),
            Duration::Computed(_) | Duration::Until(_) => None,
        });
        let stays = orders.iter_mut().filter_map(|order| {
            let Ordered::Send { stay: Stay::For(wait), .. } = &mut order.what else { return None };
            Some(wait)
        });
        patterns.filter_map(|it| it.age.as_mut()).chain(takes).chain(stays)
    }

    /// Visits this rule, and then its `<first>`, its `<interrupted>` and each `<every>`.
    pub fn each_block(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        if let Some(Lasting { first, interrupted, .. }) = self.lasting_mut() {
            first.iter_mut().chain(interrupted).for_each(|rule| rule.each_block(visit));
        }
        for order in &mut self.orders {
            if let Ordered::Every(rule) = &mut order.what {
                rule.each_block(visit);
            }
        }
    }
}
