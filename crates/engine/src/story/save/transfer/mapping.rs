//! The state after a restore, part by part, in terms of the state before it.

use std::collections::HashSet;
use std::sync::Arc;

use petriplot_syntax::compose::RUNS_ALREADY;
use petriplot_syntax::plot::DAY;
use petriplot_syntax::plot::visit::Kind as Sort;

use super::gifts::Gift;
use super::probe::{Probe, Prober};
use crate::net::{Id, Kind, Named, Net, Rule, Variable, Will};
use crate::story::save::episodes::started_by;
use crate::story::save::variables::counters;

/// It holds for the saves that are not refused, and tells of them before any instant rule fires.
pub struct Mapping {
    /// The new plot, with room for every token of the old one.
    pub net: Arc<Net>,
    /// By old kind, what its tokens become, with their ages. None if they are dropped, and for
    /// the clock and the bags, which no save holds. No two kinds become one.
    pub kinds: Vec<Option<Id<Kind>>>,
    /// By new variable.
    pub variables: Vec<Source>,
    /// By new rule, the old one whose firings count as its own.
    pub rules: Vec<Option<Id<Rule>>>,
    /// By new will, what it was.
    pub wills: Vec<Option<Id<Will>>>,
    /// A save passes the tests of exactly one in each list. No list tests what an earlier one puts.
    pub gifts: Vec<Vec<Gift>>,
}

#[derive(Clone, Copy)]
pub enum Source {
    Kept(Id<Variable>),
    StartsAt(i64),
}

impl Prober<'_> {
    /// None if something depends on the save in another way, or if the work has to stop.
    pub fn mapping(
        &self,
        net: &Arc<Net>,
        kinds: Vec<Option<Id<Kind>>>,
        gifts: Vec<Vec<Gift>>,
    ) -> Option<Mapping> {
        let (old, renames) = (&*self.old.net, &self.new.renames);
        let barest = self.barest();
        let step = barest.step.checked_add(u32::try_from(DAY / old.clock.step).ok()? + 1)?;
        let later = self.fit(&Probe { step, fired: vec![1; old.rules.len()], ..self.barest() })?;
        let barest = self.fit(&barest)?;
        let repeats = |net: &Net, episode: &str| {
            net.rules.find(&format!("{episode}.{RUNS_ALREADY}")).is_some()
        };
        // An episode that is made to repeat, or no longer, counts only the present run.
        let repeat_alike = later.actions.found.iter().all(|(name, &rule)| {
            let episodes = old.rules.find(name).and_then(|it| started_by(&old.rules[it]));
            let episodes = episodes.zip(started_by(&net.rules[rule]));
            episodes.is_none_or(|(was, is)| repeats(old, was) == repeats(net, is))
        });
        let found: HashSet<_> = later.actions.found.values().collect();
        if !repeat_alike || found.len() < later.actions.found.len() {
            return None;
        }
        let mut rules = Vec::new();
        for tally in &later.actions.tallies {
            if tally.as_ref().is_some_and(|it| it.fired != 2) {
                return None;
            }
            rules.push(tally.as_ref().map(|it| Id::new(it.ready as usize - 1)));
        }
        let counters = counters(net).into_iter().filter(|it| rules[it.0.index()].is_some());
        let counters: HashSet<&str> = counters.flat_map(|it| it.1).map(Named::name).collect();
        let names =
            Vec::from_iter(old.variables.names().map(|it| renames.present(Sort::Variable, it)));
        let source = |variable: &Variable| {
            let name = variable.name();
            let mut olds = old.variables.entries().filter(|it| names[it.0.index()] == name);
            let [first, last] = [&barest, &later].map(|it| it.save.variables.get(name));
            match (olds.next(), olds.next()) {
                (Some((id, was)), None) if first.is_some() => (!counters.contains(name)
                    || was.max == variable.max)
                    .then_some(Source::Kept(id)),
                (None, _) if first == last => Some(Source::StartsAt(
                    first.map_or(Some(variable.initial), |it| it.parse().ok())?,
                )),
                _ => None,
            }
        };
        let variables = net.variables.iter().map(source).collect::<Option<_>>()?;
        let names = Vec::from_iter(old.wills.names().map(|it| renames.present(Sort::Will, it)));
        let was = |will: &Will| {
            let mut olds = old.wills.ids().filter(|it| names[it.index()] == will.name());
            olds.next().filter(|_| olds.next().is_none())
        };
        let wills = net.wills.iter().map(was).collect();
        Some(Mapping { net: Arc::clone(net), kinds, variables, rules, wills, gifts })
    }
}
