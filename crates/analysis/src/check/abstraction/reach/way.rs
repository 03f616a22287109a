//! Retraces the search to one of its states, as a timetable for the real plot to try.

use petriplot_engine::net::Cell;

use super::{NARROW, Reach, go_on};
use crate::check::abstraction::step::Successors;
use crate::check::abstraction::timing::{Entry, timetable};
use crate::check::model::Claim;
use crate::check::search::Timetable;
use crate::explore::{Budget, Limit};

/// A cycle that was accelerated is gone round at most so many times, while the play is no longer
/// than that.
const MOST_ROUNDS: i64 = 64;
const LONGEST_LOG: usize = 1 << 12;

pub struct Way {
    pub timetable: Timetable,
    /// The cells whose bounds were pushed to the end of their ranges on the way, each with whether
    /// the timetable repeats the cycle often enough for that.
    pub accelerated: Vec<(Cell, bool)>,
    /// Whether it has firings in one step that may need several.
    pub is_interleaved: bool,
}

#[derive(Clone, Copy)]
pub enum Last<'c> {
    Branch(u32),
    State(&'c Claim),
}

impl Reach {
    /// The abstract play to a node, and from there to the `last` thing.
    pub fn way(
        &self,
        node: usize,
        last: Last,
        next: &mut Successors,
        budget: &Budget,
    ) -> Result<Way, Limit> {
        let back =
            std::iter::successors(self.nodes[node].parent, |it| self.nodes[it.0 as usize].parent);
        let mut path: Vec<_> =
            back.map(|(node, branch)| (node as usize, Last::Branch(branch))).collect();
        path.reverse();
        path.push((node, last));
        // Each of these branches was paid for once.
        let (mut log, budget) = (Vec::new(), &mut budget.ration(u64::MAX, budget.memory()));
        let (mut starts, mut accelerated) = (Vec::new(), Vec::new());
        for &(node, last) in &path {
            let first = self.accelerated.partition_point(|it| it.to < node);
            let cycles = || self.accelerated[first..].iter().take_while(|it| it.to == node);
            let rounds = cycles().map(|it| it.rounds).max().unwrap_or(0).min(MOST_ROUNDS);
            let from =
                cycles().next().and_then(|it| path.binary_search_by_key(&it.from, |it| it.0).ok());
            let cycle = from.map_or(log.len(), |at| starts[at])..log.len();
            let rounds =
                rounds.min((LONGEST_LOG.saturating_sub(log.len()) / (1 + cycle.len())) as i64);
            (0..rounds).for_each(|_| log.extend_from_within(cycle.clone()));
            accelerated.extend(cycles().map(|it| (it.cell, it.rounds <= rounds)));
            starts.push(log.len());
            next.branch.log = Some(Vec::new());
            let tag = self.load(node, next);
            if self.nodes[node].has_waited {
                let zone = next.branch.at.zone.clone();
                let limits = next.elapse().unwrap_or_default();
                next.branch.at.zone = zone;
                next.branch.log_wait(&limits);
                log.extend(next.branch.log.replace(Vec::new()).into_iter().flatten());
            }
            let mut branches = if let Last::Branch(it) = last { it & NARROW } else { 0 };
            next.is_narrow = branches > 0;
            next.each_branch(budget, |next, _| {
                branches += 1;
                Ok(match last {
                    Last::Branch(wanted) => {
                        go_on(next, tag).filter(|_| branches == wanted).map(drop)
                    }
                    Last::State(claim) => {
                        next.branch.assume(&next.branch.at.guard(claim, None), true)
                    }
                })
            })?;
            log.extend(next.branch.log.take().into_iter().flatten());
        }
        let groups = &next.branch.at.of.groups;
        Ok(Way {
            timetable: timetable(&groups.start, &log, |it| {
                groups.model.net.rules[it.rule].is_instant
            }),
            accelerated,
            is_interleaved: log.iter().any(|it| matches!(it, Entry::Apart)),
        })
    }
}
