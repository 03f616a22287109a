//! Matches a save's actions to the plot's rules, and carries over how often each has fired.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use petriplot_syntax::plot::visit::Kind;

use super::adjustment::{Harm, Part};
use super::episodes::is_bookkeeping;
use super::file::ActionCounts;
use super::fit::{Fitter, rename_keys};
use super::heirs::Heirs;
use super::variables::counters;
use super::write::{shape, shape_as_written};
use crate::net::{Id, Named, Rule};
use crate::story::Effect;

pub struct Actions {
    /// By rule. None for one that the save does not have.
    pub tallies: Vec<Option<ActionCounts>>,
    /// Each saved name, with the rule that it stands for.
    pub found: HashMap<String, Id<Rule>>,
    /// For a save in format 1: the actions that fired, are gone and are not retired. They are
    /// reported once the state is known.
    pub missing: Vec<String>,
}

impl Actions {
    pub fn fired(&self, rule: Id<Rule>) -> u64 {
        self.tallies[rule.index()].as_ref().map_or(0, |tally| tally.fired)
    }

    fn claim(&mut self, name: String, tally: ActionCounts, rule: Id<Rule>) {
        self.found.insert(name, rule);
        // Two actions can have become one.
        if tally.fired >= self.fired(rule) {
            self.tallies[rule.index()] = Some(tally);
        }
    }
}

impl Fitter<'_> {
    pub fn actions(&mut self) -> Actions {
        let net = self.net;
        let by_name: HashMap<&str, Id<Rule>> = net.rules.names().zip(net.rules.ids()).collect();
        let tallies = vec![None; net.rules.len()];
        let mut actions = Actions { tallies, found: HashMap::new(), missing: Vec::new() };
        let (mut gone, mut triggers) = (Vec::new(), BTreeMap::<String, Vec<_>>::new());
        for (name, tally) in take(&mut self.save.actions) {
            let now = self.renames.present(Kind::Rule, &name);
            match (name.rsplit_once('#'), by_name.get(&*now)) {
                (Some((home, _)), _) if tally.shape.is_some() => {
                    let home = self.renames.present(Kind::Container, home);
                    triggers.entry(home).or_default().push((name, tally));
                }
                (_, Some(&rule)) => actions.claim(name, tally, rule),
                (_, None) => gone.push((now, tally)),
            }
        }
        let mut unnamed = HashMap::<&str, Vec<_>>::new();
        for (id, rule) in net.rules.entries() {
            if let Some((home, shape)) = rule.trigger_of.zip(shape(net, rule)) {
                unnamed
                    .entry(net.containers[home].name())
                    .or_default()
                    .push((id, [Some(shape), shape_as_written(net, rule)]));
            }
        }
        for (home, saved) in triggers {
            let present = unnamed.remove(&*home).unwrap_or_default();
            gone.extend(self.triggers(&home, saved, present, &by_name, &mut actions));
        }
        self.report_gone(gone, &mut actions);
        self.rename_actions(&actions);
        actions
    }

    /// Matches the unnamed triggers of one container, and returns those that are gone. The `k` of
    /// `CONTAINER#k` changes when others are added or moved, so each is matched by what it does, or
    /// else by a `was`, or else by its position.
    fn triggers(
        &mut self,
        home: &str,
        saved: Vec<(String, ActionCounts)>,
        mut present: Vec<(Id<Rule>, [Option<String>; 2])>,
        by_name: &HashMap<&str, Id<Rule>>,
        actions: &mut Actions,
    ) -> Vec<(String, ActionCounts)> {
        let (net, mut left) = (self.net, Vec::new());
        let numbered = |name: &str| format!("{home}#{}", name.rsplit('#').next().unwrap_or(name));
        for (name, tally) in saved {
            let alike = present.iter().filter(|it| it.1.contains(&tally.shape));
            let alike = alike.min_by_key(|it| net.rules[it.0].name() != numbered(&name));
            let renamed = Some(self.renames.present(Kind::Rule, &name))
                .filter(|now| *now != name && *now != numbered(&name));
            match alike.map(|it| it.0).or_else(|| by_name.get(&*renamed?).copied()) {
                Some(rule) => {
                    present.retain(|it| it.0 != rule);
                    actions.claim(name, tally, rule);
                }
                None => left.push((name, tally)),
            }
        }
        // Format 1 lacks the triggers that were never ready, so there they cannot be counted.
        let are_edited = left.len() == present.len() || self.save.declared.is_none();
        let mut gone = Vec::new();
        for (name, tally) in left {
            let now = numbered(&name);
            match present.iter().find(|it| are_edited && net.rules[it.0].name() == now) {
                Some(&(rule, _)) => {
                    if tally.fired > 0 {
                        let message = format!("`{now}` has changed, and still counts as fired");
                        self.adjustments.add(Harm::None, Part::Action, &now, message);
                    }
                    actions.claim(name, tally, rule);
                }
                None => gone.push((now, tally)),
            }
        }
        gone
    }

    /// Reports the actions that are gone. That does harm only if a new action, which counts its
    /// firings, may be the same one renamed.
    fn report_gone(&mut self, gone: Vec<(String, ActionCounts)>, actions: &mut Actions) {
        let Self { net, episodes, adjustments, renames, save, .. } = self;
        let counters = counters(net);
        let new = net.rules.entries().filter(|&(id, rule)| {
            let is_counted = rule.fired.is_some() || counters.contains_key(&id);
            is_counted && actions.tallies[id.index()].is_none() && !is_bookkeeping(rule.name())
        });
        let heirs = Heirs::new(episodes, new.map(|(_, rule)| (rule.name(), rule.name())));
        for (name, tally) in gone {
            if tally.fired == 0 || is_bookkeeping(&name) {
                continue;
            }
            let is_retired = renames.is_retired(Kind::Rule, &name);
            if save.declared.is_none() && !is_retired {
                actions.missing.push(name);
                continue;
            }
            let heir = heirs.of(episodes, &name).next().filter(|_| !is_retired);
            adjustments.gone(Part::Action, &name, heir, has_fired(&name));
        }
    }

    fn rename_actions(&mut self, actions: &Actions) {
        let Self { net, renames, save, .. } = self;
        let action = |name: &str| match actions.found.get(name) {
            Some(&rule) => net.rules[rule].name().to_owned(),
            None => renames.present(Kind::Rule, name),
        };
        // A conflict goes by its actions, with spaces between.
        let all = |text: &str| Vec::from_iter(text.split(' ').map(action)).join(" ");
        let site = |site: &str| match (site.rsplit_once('/'), site.split_once(' ')) {
            (Some((owner, number)), _) => format!("{}/{number}", all(owner)),
            (_, Some((measure, name))) => {
                format!("{measure} {}", renames.present(Kind::Wait, name))
            }
            _ => site.into(),
        };
        rename_keys(&mut save.times, site);
        for batch in save.tokens.iter_mut().flat_map(|heap| &mut heap.batches) {
            rename_keys(&mut batch.waits, site);
        }
        let mut names =
            Vec::from_iter(save.history.iter_mut().chain(save.question.iter_mut().flatten()));
        names.extend(save.answers.iter_mut().flat_map(|(conflict, action)| [conflict, action]));
        for effect in &mut save.effects {
            match effect {
                Effect::Fired { action, .. } => names.push(action),
                Effect::Ask { actions, .. } => names.extend(actions),
                _ => {}
            }
        }
        for name in names {
            *name = if actions.found.contains_key(name) { action(name) } else { all(name) };
        }
    }
}

pub fn has_fired(name: &str) -> String {
    format!("the action `{name}` has fired, and is gone")
}
