//! `odds`: the exact odds of each ending.

use std::sync::Arc;

use indexmap::IndexMap;
use petriplot_engine::Plot;
use petriplot_engine::net::{Named, Net};
use serde::Serialize;

use super::details::Details;
use super::names::find;
use super::{Error, Limit, TrialClock};
use crate::explore::Stop;
use crate::host::Context;
use crate::odds::{self as inner, AllOdds, Odds};

/// What to ask of [`odds`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OddsOptions {
    /// Who plays: `idle`, `random` (the default), or one of the plot's players.
    pub player: String,
}

impl Default for OddsOptions {
    fn default() -> Self {
        Self { player: "random".into() }
    }
}

/// The odds of a plot's endings, exact to 1e-9. At a limit none are known.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OddsReport {
    /// Who plays. Left out at a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// It turns steps into times. Left out at a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<TrialClock>,
    /// In the order of the file. Empty at a limit.
    pub endings: IndexMap<String, EndingOdds>,
    /// Of coming to no ending. Left out at a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<UnfinishedOdds>,
    /// What stopped the work, if anything did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<Arc<Net>>,
}

/// The odds of one ending, from 0 to 1. They are 1 only if it is certain.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EndingOdds {
    /// For the player who was named.
    pub probability: f64,
    /// The mean number of steps, or turns, in those of that player's plays that end so. Left out
    /// if there are none, or their odds are below 1e-290.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_steps: Option<f64>,
    /// The highest for any player who sees the whole state.
    pub best: f64,
    /// The lowest.
    pub worst: f64,
    /// In a plot of turns, the lowest for a player who never stops taking them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_playing_on: Option<f64>,
}

/// The odds of coming to no ending.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnfinishedOdds {
    /// For the player who was named.
    pub probability: f64,
}

impl OddsReport {
    /// Whether the odds are known.
    pub fn is_complete(&self) -> bool {
        self.limit.is_none()
    }
}

/// Works out the exact odds of each ending: for one player, and the best and worst for any.
///
/// # Errors
///
/// If the plot has no such player, or some play comes to a step that cannot be completed.
pub fn odds(plot: &Plot, options: &OddsOptions, context: &Context) -> Result<OddsReport, Error> {
    let (net, details) = (&*plot.net, Details::new(Arc::clone(&plot.net)));
    let player = find(&net.players, "player", &options.player)?;
    if net.players[player].written.pace.is_some() || net.players[player].aims.is_some() {
        let name = &options.player;
        return Err(Error::Options(format!(
            "`{name}` remembers what it has done, so its odds are not worked out exactly; `petriplot simulate --player {name}` estimates them"
        )));
    }
    let AllOdds { endings, unfinished } = match inner::odds(net, player, context) {
        Ok(odds) => odds,
        Err(Stop::Halted(halt)) => return Err(halt.error(net).into()),
        Err(Stop::At(limit)) => {
            let (endings, limit) = (IndexMap::new(), Some(limit.into()));
            return Ok(OddsReport {
                player: None,
                clock: None,
                endings,
                unfinished: None,
                limit,
                details,
            });
        }
    };
    let each = endings.into_iter().map(
        |Odds { probability, mean_steps, best, worst, worst_playing_on }| {
            let worst_playing_on = net.turns.then_some(worst_playing_on);
            EndingOdds { probability, mean_steps, best, worst, worst_playing_on }
        },
    );
    Ok(OddsReport {
        player: Some(net.players[player].name().into()),
        clock: Some(TrialClock { start_ms: net.clock.start, step_ms: net.clock.step }),
        endings: net.endings.names().map(String::from).zip(each).collect(),
        unfinished: Some(UnfinishedOdds { probability: unfinished }),
        limit: None,
        details,
    })
}

#[test]
fn schemas_are_current() {
    super::schemas::assert_current::<OddsReport>("odds");
}
