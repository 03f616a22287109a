//! Fits the parts that only the lowering knows of. They follow from the author's parts, so a patch
//! that adds or removes some has nothing to report.

use std::collections::HashSet;

use petriplot_syntax::plot::DAY;
use petriplot_syntax::plot::glossary::{HIDDEN, UNDER_WAY};
use petriplot_syntax::plot::visit::Kind;

use super::file::{Batch, TokenGroup};
use super::fit::Fitter;
use super::write::{look, looks};
use crate::net::{Named, age_of_cycle};

impl Fitter<'_> {
    pub fn lowered(&mut self) {
        let Self { net, save, renames, .. } = self;
        let rules: HashSet<&str> = net.rules.names().collect();
        save.actions.retain(|name, _| {
            !name.contains(HIDDEN) || rules.contains(&*renames.present(Kind::Rule, name))
        });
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
