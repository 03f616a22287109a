//! Fits the parts that only the lowering knows of. They follow from the author's parts, so a patch
//! that adds or removes some has nothing to report.

use std::collections::HashSet;

use petriplot_syntax::plot::glossary::{DOING, HIDDEN, IDLE, IS_DUE, TRIP, UNDER_WAY};
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{DAY, DONE};

use super::adjustment::{Harm, Part};
use super::file::{Batch, TokenGroup};
use super::fit::Fitter;
use super::write::{look, looks};
use crate::net::{Named, age_of_cycle};

impl Fitter<'_> {
    /// Follows an action that is renamed while somebody is doing it, and frees whoever is doing one
    /// that is no longer theirs.
    fn activities(&mut self) {
        let Self { net, save, renames, adjustments, .. } = self;
        for heap in save.tokens.iter_mut().filter(|it| it.look.colour.contains(HIDDEN)) {
            let Some(person) = net.setting.people.find(&heap.look.container) else { continue };
            let (person, is_held) = (&net.setting.people[person], heap.count() > 0);
            let mut can_be = person.kinds.iter().map(|it| it.1);
            if !can_be.clone().any(|it| it.is_walking) {
                heap.look.fields.insert(TRIP.into(), "0".into());
            }
            let Some(doing) = heap.look.fields.get_mut(DOING).filter(|it| *it != IDLE) else {
                continue;
            };
            *doing = renames.present(Kind::Rule, doing);
            if !can_be.any(|it| it.doing.is_some_and(|it| net.rules[it].name() == doing)) {
                let (action, who) = (std::mem::replace(doing, IDLE.into()), person.name());
                let is_retired = renames.is_retired(Kind::Rule, &action);
                let harm = if is_retired { Harm::Retired } else { Harm::Loss };
                let message =
                    format!("`{who}` is in the middle of `{action}`, and cannot finish it");
                if is_held {
                    adjustments.add(harm, Part::Action, &action, message);
                }
            }
        }
    }

    /// Makes due the migrations that the save has not heard of, and forgets those that are gone.
    pub fn migrations(&mut self) {
        let Self { net, save, renames, .. } = self;
        let saved = save.variables.keys().filter_map(|it| it.strip_suffix(IS_DUE));
        let saved: HashSet<String> = saved.map(|it| renames.present(Kind::Rule, it)).collect();
        save.actions.retain(|name, _| {
            let name = renames.present(Kind::Rule, name);
            !saved.contains(&name) || net.rules.find(&name).is_some()
        });
        for variable in net.variables.names() {
            let is_new = variable.strip_suffix(IS_DUE).is_some_and(|it| !saved.contains(it));
            if is_new && save.ending.is_none() {
                save.variables.insert(variable.into(), "1".into());
            }
        }
    }

    pub fn lowered(&mut self) {
        self.activities();
        let Self { net, save, renames, .. } = self;
        let rules: HashSet<&str> = net.rules.names().collect();
        let is_present = |name: &str| rules.contains(&*renames.present(Kind::Rule, name));
        save.actions.retain(|name, _| {
            let is_part = name.contains(HIDDEN) || name.strip_suffix(DONE).is_some_and(is_present);
            !is_part || is_present(name)
        });
        // An action that now takes time was completed whenever it fired.
        for &(action, end) in &net.setting.activities {
            if let Some(counts) = save.actions.get(net.rules[action].name()).cloned() {
                save.actions.entry(net.rules[end].name().into()).or_insert(counts);
            }
        }
        save.variables
            .retain(|name, _| !name.contains(HIDDEN) || net.variables.find(name).is_some());
        for variable in net.variables.iter().filter(|it| it.origin.is_lowered()) {
            save.variables.entry(variable.name().into()).or_insert(variable.initial.to_string());
        }
        if let Some(day) = net.setting.day {
            let today = (net.clock.start + i64::from(save.step) * net.clock.step) / DAY + 1;
            save.variables.entry(net.variables[day].name().into()).or_insert(today.to_string());
        }
        // An action that is cut short is a loss, and is reported with the other containers.
        let present = looks(net);
        save.tokens.retain(|TokenGroup { look, .. }| {
            !look.container.contains(HIDDEN)
                || look.container.ends_with(UNDER_WAY)
                || present.contains(look)
        });
        for put in &net.initial {
            let Some(container) = net.kinds[put.kind].container else { continue };
            let Some(look) = look(net, put.kind).filter(|it| it.container.contains(HIDDEN)) else {
                continue;
            };
            if save.containers.insert(look.container.clone()) {
                let period = net.setting.period_of(container);
                let age = period.map_or(0, |period| age_of_cycle(period, save.step.into()));
                let batch = Batch::settled(put.count, save.step - age as u32);
                save.tokens.push(TokenGroup { initial: 1, ..TokenGroup::of(look, batch) });
            }
        }
    }
}
