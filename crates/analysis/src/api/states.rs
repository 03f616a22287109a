//! `states`: counts every state that a plot can reach.

use std::sync::Arc;

use petriplot_engine::Plot;
use petriplot_engine::net::Net;
use petriplot_engine::step::Halt;
use serde::Serialize;

use super::details::Details;
use super::names::names;
use super::{Error, Limit};
use crate::explore::{StateCount, Stop, count_states};
use crate::host::Context;

/// The size of a plot's state space. Unless it is complete, the figures are lower bounds.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StatesReport {
    /// How many states can be reached.
    pub states: usize,
    /// How many steps there are between them.
    pub edges: u64,
    /// The most tokens in one container.
    pub max_in_container: i64,
    /// The most tokens in one state.
    pub max_in_state: i64,
    /// Whether it can come to a standstill, if that is known.
    pub deadlock: Option<bool>,
    /// Whether every state was visited.
    pub complete: bool,
    /// What stopped the count, if a limit did.
    pub limit: Option<Limit>,
    /// The containers that are proved to grow without bound, which also stops the count.
    pub unbounded: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<(Arc<Net>, StateCount)>,
}

impl StatesReport {
    /// Whether every state was visited.
    pub fn is_complete(&self) -> bool {
        self.complete
    }
}

/// Visits every state that a plot or a Petri net can reach, with no reduction.
///
/// # Errors
///
/// If its instant actions can go on for ever.
pub fn states(plot: &Plot, context: &Context) -> Result<StatesReport, Error> {
    let net = &plot.net;
    let count = count_states(net, context);
    if let Some(Stop::Halted(halt @ Halt::Endless(_))) = &count.stopped {
        return Err(halt.error(net).into());
    }
    let (totals, complete) = (&count.tally, count.is_complete());
    Ok(StatesReport {
        states: count.states,
        edges: totals.edges,
        max_in_container: totals.most.in_container,
        max_in_state: totals.most.in_state,
        deadlock: (totals.deadlock || complete).then_some(totals.deadlock),
        complete,
        limit: count.stopped.as_ref().map(Limit::from),
        unbounded: names(&net.containers, &count.unbounded),
        details: Details::new((Arc::clone(net), count)),
    })
}

#[test]
fn schemas_are_current() {
    super::schemas::assert_current::<StatesReport>("states");
}
