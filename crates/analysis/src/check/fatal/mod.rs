//! The points of no return: what leads from a state that can still come to an ending, or to a
//! certain one, into a state that cannot.
//!
//! Each such step is made again with some of its rules held back, to see which of them
//! it takes.

#[cfg(test)]
mod properties;
mod prospects;
mod retake;

use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{Goal, Id, Net, Rule};
use petriplot_engine::step::State;

use self::prospects::Prospects;
use self::retake::{Retake, Stage};
use crate::explore::{Budget, Graph, StateId, Stop, Successor, Successors};

/// The points of no return.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fatal {
    pub actions: Vec<Id<Rule>>,
    /// Whether waiting alone is one.
    pub wait: bool,
}

/// An action, or None for waiting.
pub type Cause = Option<Id<Rule>>;

impl FromIterator<Cause> for Fatal {
    fn from_iter<I: IntoIterator<Item = Cause>>(causes: I) -> Self {
        let causes = BTreeSet::from_iter(causes);
        Self { wait: causes.contains(&None), actions: causes.into_iter().flatten().collect() }
    }
}

/// The states that are `hopeful` and have a step to one that is not.
pub fn brinks(graph: &Graph, hopeful: &[bool]) -> Vec<StateId> {
    let is_brink = |&from: &StateId| {
        hopeful[from as usize] && graph.edges(from).iter().any(|edge| !hopeful[edge.to as usize])
    };
    (0..graph.expanded()).filter(is_brink).collect()
}

/// What loses the ending `aim`, or else every ending, each with the first of the `brinks` from which
/// it does and the state that it leads to.
///
/// The graph has every reachable state, and the aim can be reached from those that are `hopeful`.
/// Its store gains some that no play reaches.
pub fn points_of_no_return(
    graph: &mut Graph,
    aim: Option<Id<Goal>>,
    hopeful: &[bool],
    brinks: &[StateId],
    budget: &mut Budget,
) -> Result<BTreeMap<Cause, [StateId; 2]>, Stop> {
    let (net, mut successors) = (graph.net, Successors::new(graph.net));
    let (mut prospects, mut found) = (Prospects::new(graph, aim, hopeful), BTreeMap::new());
    let (mut stage, mut spare) = (Stage::new(net), budget.clone());
    for &from in brinks {
        let state = prospects.state(from);
        successors.each(&state, budget, |step| {
            let mut suspects = step.outcome.fired.iter().copied().map(Some).chain([None]);
            if suspects.all(|it| found.contains_key(&it))
                || prospects.is_hopeful(step.state, &mut spare)?
            {
                return Ok(());
            }
            let causes = if prospects.is_lost(step.state, &mut spare)? {
                let is_lost = &mut |state: &mut _, budget: &mut _| prospects.is_lost(state, budget);
                Inquest { net, stage: &mut stage, is_lost, budget: &mut spare }.causes(&step)?
            } else {
                // Choosing another ending loses nothing, but letting the clock bring one does.
                Vec::from_iter(step.outcome.fired.is_empty().then_some(None))
            };
            let to = prospects.id(step.state, &spare)?;
            causes.into_iter().for_each(|cause| _ = found.entry(cause).or_insert([from, to]));
            Ok(())
        })?;
    }
    Ok(found)
}

/// Says whether the aim is lost in a state, which it may put in its canonical form.
pub type IsLost<'a> = dyn FnMut(&mut State, &mut Budget) -> Result<bool, Stop> + 'a;

/// What is to blame for one `step` that loses an aim.
pub fn causes(
    net: &Net,
    step: &Successor,
    is_lost: &mut IsLost<'_>,
    budget: &mut Budget,
) -> Result<Vec<Cause>, Stop> {
    Inquest { net, stage: &mut Stage::new(net), is_lost, budget }.causes(step)
}

struct Inquest<'i, 'a> {
    net: &'a Net,
    stage: &'i mut Stage<'a>,
    is_lost: &'i mut IsLost<'i>,
    budget: &'i mut Budget,
}

impl Inquest<'_, '_> {
    fn causes(&mut self, step: &Successor) -> Result<Vec<Cause>, Stop> {
        let fired: BTreeSet<Id<Rule>> = step.outcome.fired.iter().copied().collect();
        let (instants, rules): (Vec<_>, Vec<_>) =
            fired.into_iter().partition(|&rule| self.net.rules[rule].is_instant);
        let mut causes = Vec::new();
        for &rule in &rules {
            let others: Vec<_> = rules.iter().copied().filter(|&it| it != rule).collect();
            causes.extend(self.is_safe(step, Retake::only(&others))?.then_some(rule));
        }
        if causes.is_empty() && rules.len() > 1 {
            causes = self.joint_causes(step, &rules)?;
        }
        for rule in instants {
            for retake in [Retake::barring(&rules, rule), Retake::disarming(&rules, rule)] {
                if !causes.contains(&rule) && self.is_safe(step, retake)? {
                    causes.push(rule);
                }
            }
        }
        Ok(if causes.is_empty() { vec![None] } else { causes.into_iter().map(Some).collect() })
    }

    /// For a step in which several rules would each suffice: those that cannot join some safe
    /// set of the others. None if the step is fatal whatever fires.
    fn joint_causes(
        &mut self,
        step: &Successor,
        rules: &[Id<Rule>],
    ) -> Result<Vec<Id<Rule>>, Stop> {
        let mut start = None;
        for few in std::iter::once(&[][..]).chain(rules.chunks(1)) {
            if start.is_none() && self.is_safe(step, Retake::only(few))? {
                start = Some(few);
            }
        }
        let Some(start) = start else { return Ok(Vec::new()) };
        let mut causes = Vec::new();
        loop {
            // The known causes join first, so that what they need for doing harm is left over.
            let (mut safe, mut left) = (start.to_vec(), rules.to_vec());
            left.retain(|rule| !safe.contains(rule));
            left.sort_by_key(|rule| !causes.contains(rule));
            let mut tried = 0;
            while tried < left.len() {
                safe.push(left.remove(0));
                if self.is_safe(step, Retake::only(&safe))? {
                    tried = 0;
                } else {
                    left.extend(safe.pop());
                    tried += 1;
                }
            }
            left.retain(|rule| !causes.contains(rule));
            if left.is_empty() {
                return Ok(causes);
            }
            causes.append(&mut left);
        }
    }

    /// Whether the step, made in that way, surely loses nothing.
    fn is_safe(&mut self, step: &Successor, retake: Retake) -> Result<bool, Stop> {
        let Some(states) = self.stage.play(step, retake, self.budget)? else {
            return Ok(false);
        };
        for mut state in states {
            if (self.is_lost)(&mut state, self.budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
