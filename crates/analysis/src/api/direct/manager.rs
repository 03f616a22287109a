//! Choosing a drama manager, and getting it ready.

use petriplot_engine::director::{self, USUAL_SIMULATIONS, Unsolved};
use petriplot_engine::{Director, Plot};
use petriplot_syntax::source::Sources;
use serde::Serialize;

use super::DirectOptions;
use crate::api::Error;
use crate::api::names::find;
use crate::host::{Context, Unit};

/// Who makes the director's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Manager {
    /// Only ends the story, as soon as it can.
    None,
    /// Weyhrauch's sampling search.
    Sas,
    /// The same, taking it that temporary denials will be undone.
    #[serde(rename = "sas+")]
    SasPlus,
    /// The best possible, for small stories.
    Exact,
    /// Learns the plot, and searches with what it has learnt.
    Best,
}

impl Manager {
    /// What `--manager` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Sas => "sas",
            Self::SasPlus => "sas+",
            Self::Exact => "exact",
            Self::Best => "best",
        }
    }
}

impl DirectOptions {
    /// The director, and whether its policy was learnt on other plot points, moves or shares. If the work
    /// is cancelled, it has learnt less.
    #[doc(hidden)]
    pub fn director(&self, plot: &Plot, context: &Context) -> Result<(Director, bool), Error> {
        let player = find(&plot.net.players, "player", &self.player)?;
        if plot.net.players[player].aims.is_some() {
            let name = &self.player;
            return Err(Error::Options(format!(
                "`{name}` aims at an ending, and the director cannot foresee its plans; choose a player with no `aims`"
            )));
        }
        let usual = if self.decision_time.is_some() { u64::MAX } else { USUAL_SIMULATIONS };
        let simulations = self.simulations.unwrap_or(usual);
        let mut director =
            Director { player, simulations, keeps_mix: !self.any_mix, ..Director::new(plot) };
        let mut is_stale = false;
        match (self.manager, &self.policy) {
            (Manager::Best, Some(_)) if self.rehearsals.is_some() => {
                return Err(Error::Options("give a policy or rehearsals, not both".into()));
            }
            (Manager::Best, Some(_)) if self.any_mix => {
                return Err(Error::Options("a policy has the mix that it was learnt with".into()));
            }
            (Manager::Best, Some(path)) => {
                let mut sources = Sources::default();
                let file = sources.read(&*plot.files, path)?;
                is_stale = !director.adopt(&sources, file)?;
            }
            (Manager::Best, None) => {
                let rehearsals = self.rehearsals.unwrap_or_else(|| director.usual_rehearsals());
                context.expect(Unit::Rehearsals, Some(rehearsals));
                director.rehearse(rehearsals, &|| {
                    context.add_runs(1);
                    !context.is_cancelled()
                });
            }
            _ if self.policy.is_some() || self.rehearsals.is_some() => {
                return Err(Error::Options("only the manager `best` learns a policy".into()));
            }
            (Manager::None, _) => {}
            (Manager::Sas, _) => director.manager = director::Manager::Sas,
            (Manager::SasPlus, _) => director.manager = director::Manager::SasPlus,
            (Manager::Exact, _) => _ = director.solve().map_err(refusal)?,
        }
        Ok((director, is_stale))
    }
}

fn refusal(cause: Unsolved) -> Error {
    match cause {
        Unsolved::NotPlain => Error::Options(
            "`exact` needs a plot of turns that is only plot points in some order; use `best`"
                .into(),
        ),
        Unsolved::TooLarge => Error::Limit("the story is too large for `exact`; use `best`".into()),
    }
}
