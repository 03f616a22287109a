//! Fits a save's variables, and those that count firings in an episode that repeats.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use petriplot_syntax::plot::visit::Kind;

use super::actions::Actions;
use super::adjustment::{Harm, Part};
use super::fit::Fitter;
use super::heirs::Heirs;
use crate::net::{Id, Named, Net, Rule, Statement, Variable};

/// What the name of a rule and the names of its counters have in common.
fn counted(variable: &str) -> Option<String> {
    variable.split_once(".fired.").map(|(episode, rule)| format!("{episode}.{rule}"))
}

fn spelt_as_counted(rule: &str) -> String {
    rule.replace(['-', '#'], "_")
}

/// For each rule, the variables that count its firings in the present run of an episode.
pub fn counters(net: &Net) -> HashMap<Id<Rule>, Vec<&Variable>> {
    let mut counters = HashMap::<_, Vec<_>>::new();
    for (id, rule) in net.rules.entries() {
        for statement in &rule.body {
            if let Statement::Set { variable, .. } = statement
                && let variable = &net.variables[*variable]
                && counted(variable.name()).is_some_and(|it| it == spelt_as_counted(rule.name()))
            {
                counters.entry(id).or_default().push(variable);
            }
        }
    }
    counters
}

impl Fitter<'_> {
    /// Leaves a number for each variable that does not start afresh.
    pub fn variables(&mut self, actions: &mut Actions) {
        let net = self.net;
        self.counters(actions);
        let by_name: HashMap<&str, &Variable> =
            net.variables.names().zip(net.variables.iter()).collect();
        let saved = take(&mut self.save.variables);
        let is_new =
            |it: &&Variable| !saved.contains_key(it.name()) && counted(it.name()).is_none();
        let new = net.variables.iter().filter(is_new);
        let heirs = Heirs::new(&self.episodes, new.map(|it| (it.name(), it)));
        for (name, text) in &saved {
            if let Some(variable) = by_name.get(&**name) {
                let value = self.value(variable, text, actions);
                self.save.variables.insert(name.clone(), value.to_string());
            } else if counted(name).is_none() {
                // If a new variable starts at this value, it does not matter whether it is this one
                // renamed.
                let differs = |it: &&Variable| {
                    it.initial.to_string() != *text && it.show(it.initial) != *text
                };
                let heir = heirs.of(&self.episodes, name).find(differs);
                let heir = heir.filter(|_| !self.renames.is_retired(Kind::Variable, name));
                let message = format!("the variable `{name}` is gone");
                self.adjustments.gone(Part::Variable, name, heir.map(|it| it.name()), message);
            }
        }
    }

    fn value(&mut self, variable: &Variable, text: &str, actions: &Actions) -> i64 {
        let name = variable.name();
        let (value, change) = match &self.save.declared {
            Some(declared) => {
                let value = text.parse().unwrap_or(variable.initial);
                match declared.labels.get(name) {
                    Some((min, labels)) => relabelled(variable, value, *min, labels),
                    None => (value, None),
                }
            }
            None => by_label(variable, text, || set_by_firings(self.net, variable, actions)),
        };
        let kept = value.clamp(variable.min, variable.max);
        let narrowed = || (Harm::Loss, format!("can no longer be {value}, and is {kept}"));
        if let Some((harm, change)) = (kept != value).then(narrowed).or(change) {
            let message = format!("the variable `{name}` {change}");
            self.adjustments.add(harm, Part::Variable, name, message);
        }
        kept
    }

    /// An episode that repeats counts firings in variables, and any other in the rules' own counts.
    /// A patch can move a count from one to the other, or start counting.
    fn counters(&mut self, actions: &mut Actions) {
        let Self { net, save, episodes, renames, adjustments, .. } = self;
        let mut saved = HashMap::<String, u64>::new();
        for (name, text) in &save.variables {
            if let Some((rule, count)) = counted(name).zip(text.parse::<u64>().ok()) {
                saved.entry(rule).and_modify(|it| *it = count.min(*it)).or_insert(count);
            }
        }
        let counts: HashMap<Id<Rule>, u64> = (actions.found.iter())
            .filter_map(|(name, &rule)| {
                let name = spelt_as_counted(&renames.in_present_episode(Kind::Rule, name));
                Some((rule, *saved.get(&name)?))
            })
            .collect();
        let counters = counters(net);
        for (id, rule) in net.rules.entries() {
            let Some(tally) = &mut actions.tallies[id.index()] else { continue };
            let (name, count) = (rule.name(), counts.get(&id));
            let mut is_known = true;
            if save.declared.is_none() && episodes.around(name).any(|it| it.starts > 1) {
                // Format 1 says in which run an action fired only if something counted that.
                tally.earlier = count.map_or(0, |&count| tally.fired.saturating_sub(count));
                is_known = count.is_some();
            }
            let in_this_run = tally.fired - tally.earlier;
            if episodes.around(name).all(|it| !it.repeats) && count.is_some() {
                (tally.fired, tally.earlier) = (in_this_run, 0);
            }
            for counter in counters.get(&id).into_iter().flatten() {
                let value = in_this_run.min(counter.max.unsigned_abs());
                let kept = save.variables.get(counter.name()).and_then(|it| it.parse::<u64>().ok());
                let whole = value.max(kept.unwrap_or(0)).min(counter.max.unsigned_abs());
                save.variables.insert(counter.name().into(), whole.to_string());
                if value > 0 && count.is_none() {
                    let (harm, message) = match is_known {
                        true => (Harm::None, "has fired in this run of its episode, which counts"),
                        false => (Harm::Doubt, "has fired, perhaps in this run of its episode"),
                    };
                    adjustments.add(harm, Part::Action, name, format!("`{name}` {message}"));
                }
            }
        }
    }
}

/// A saved value as it is now read, and any harm in that.
type FittedValue = (i64, Option<(Harm, String)>);

fn value_of(variable: &Variable, label: &str) -> Option<i64> {
    variable.values.iter().position(|it| it == label).map(|index| variable.min + index as i64)
}

fn moved(label: &str, from: i64, to: i64) -> Option<(Harm, String)> {
    Some((Harm::Doubt, format!("was {from}, called `{label}`, which is now the name of {to}")))
}

fn renamed(variable: &Variable, label: &str, value: i64) -> Option<(Harm, String)> {
    Some((Harm::None, format!("was `{label}`, which is now called `{}`", variable.show(value))))
}

/// For a value that was saved with the `labels` of its variable, from `min` up.
fn relabelled(variable: &Variable, value: i64, min: i64, labels: &[String]) -> FittedValue {
    let index = value.checked_sub(min).and_then(|index| usize::try_from(index).ok());
    let now = variable.show(value);
    let label = index.and_then(|index| labels.get(index));
    let Some(label) = label.filter(|&it| *it != now && !variable.values.is_empty()) else {
        return (value, None);
    };
    match value_of(variable, label) {
        // Where values were added or removed, the author has most likely numbered them anew.
        Some(to) if labels.len() != variable.values.len() => (to, moved(label, value, to)),
        Some(to) => (value, moved(label, value, to)),
        None if labels.contains(&now) => {
            (value, Some((Harm::Doubt, format!("was `{label}`, and that value is now `{now}`"))))
        }
        None => (value, renamed(variable, label, value)),
    }
}

/// Format 1 has a value's label in place of its number, which may be told from what has fired.
fn by_label(variable: &Variable, text: &str, set: impl Fn() -> Option<(i64, bool)>) -> FittedValue {
    match (value_of(variable, text), text.parse()) {
        (Some(to), _) => match set() {
            Some((value, true)) if value != to => {
                let doubt = format!(
                    "was `{text}`, which is the name of {to}, but the actions that have fired set it to {value}"
                );
                (value, Some((Harm::Doubt, doubt)))
            }
            _ => (to, None),
        },
        (None, Ok(value)) => (value, None),
        (None, Err(_)) => match set() {
            Some((value, _)) => (value, renamed(variable, text, value)),
            None => (variable.initial, Some((Harm::Loss, format!("can no longer be {text}")))),
        },
    }
}

/// The one value that the rules which have fired can have left in `variable`, and whether one of
/// them has set it.
fn set_by_firings(net: &Net, variable: &Variable, actions: &Actions) -> Option<(i64, bool)> {
    let (mut values, mut is_set) = (BTreeSet::new(), false);
    let value_set = |statement: &Statement| {
        let Statement::Set { variable: it, to } = statement else { return None };
        let value = to.as_number().map(|value| value.clamp(variable.min, variable.max));
        (net.variables[*it].cell == variable.cell).then_some(value)
    };
    for (_, rule) in net.rules.entries().filter(|&(id, _)| actions.fired(id) > 0) {
        rule.each_statement(|statement| values.extend(value_set(statement)));
        let mut certain = rule.body.iter().take_while(|it| !it.may_stop());
        is_set |= certain.any(|statement| value_set(statement).is_some());
    }
    values.extend((!is_set).then_some(Some(variable.initial)));
    let only = values.first().filter(|_| values.len() == 1 && actions.missing.is_empty());
    Some(((*only?)?, is_set))
}
