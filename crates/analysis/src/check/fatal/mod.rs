//! The points of no return: what leads from a state that can still end into one that cannot.
//!
//! Each step into a dead end is made again with some of its rules held back, to see which of them
//! it takes.

#[cfg(test)]
mod properties;
mod prospects;
mod retake;

use std::collections::BTreeSet;

use petriplot_engine::net::{Id, Net, Rule};

use self::prospects::Prospects;
use self::retake::{Retake, Stage};
use super::Fatal;
use crate::explore::{Budget, Graph, StateId, Stop, Successor, Successors};

/// The graph has every reachable state, and those that are `hopeful` are no dead ends. Its store
/// gains some that no play reaches.
pub fn points_of_no_return(
    graph: &mut Graph,
    hopeful: &[bool],
    budget: &mut Budget,
) -> Result<Fatal, Stop> {
    let is_brink = |&from: &StateId| {
        hopeful[from as usize] && graph.edges(from).iter().any(|edge| !hopeful[edge.to as usize])
    };
    let brinks: Vec<StateId> = (0..graph.expanded()).filter(is_brink).collect();
    let (net, mut successors) = (graph.net, Successors::new(graph.net));
    let mut inquest = Inquest {
        net,
        stage: Stage::new(net),
        prospects: Prospects::new(graph, hopeful),
        budget: budget.clone(),
        fatal: BTreeSet::new(),
        wait: false,
    };
    for from in brinks {
        let state = inquest.prospects.state(from);
        successors.each(&state, budget, |step| inquest.look_into(step))?;
    }
    Ok(Fatal { actions: inquest.fatal.into_iter().collect(), wait: inquest.wait })
}

struct Inquest<'g, 'a> {
    net: &'a Net,
    stage: Stage<'a>,
    prospects: Prospects<'g, 'a>,
    budget: Budget,
    fatal: BTreeSet<Id<Rule>>,
    wait: bool,
}

impl Inquest<'_, '_> {
    fn look_into(&mut self, step: Successor) -> Result<(), Stop> {
        if self.prospects.is_hopeful(step.state, &mut self.budget)? {
            return Ok(());
        }
        let fired: BTreeSet<Id<Rule>> = step.outcome.fired.iter().copied().collect();
        let (instants, rules): (Vec<_>, Vec<_>) =
            fired.into_iter().partition(|&rule| self.net.rules[rule].is_instant);
        let mut causes = Vec::new();
        for &rule in &rules {
            let others: Vec<_> = rules.iter().copied().filter(|&it| it != rule).collect();
            causes.extend(self.is_safe(&step, Retake::only(&others))?.then_some(rule));
        }
        if causes.is_empty() && rules.len() > 1 {
            causes = self.joint_causes(&step, &rules)?;
        }
        for rule in instants {
            for retake in [Retake::barring(&rules, rule), Retake::disarming(&rules, rule)] {
                if !causes.contains(&rule) && self.is_safe(&step, retake)? {
                    causes.push(rule);
                }
            }
        }
        self.wait |= causes.is_empty();
        self.fatal.extend(causes);
        Ok(())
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

    /// Whether the step, made in that way, surely leads to no dead end.
    fn is_safe(&mut self, step: &Successor, retake: Retake) -> Result<bool, Stop> {
        let Some(states) = self.stage.play(step, retake, &mut self.budget)? else {
            return Ok(false);
        };
        for mut state in states {
            if !self.prospects.is_hopeful(&mut state, &mut self.budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
