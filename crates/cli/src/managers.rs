//! The arguments that choose a drama manager.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use petriplot_analysis::api::{DirectOptions, Manager};
use petriplot_analysis::host::{Context, System};
use petriplot_engine::{Director, Plot};

use super::exit::Failure;
use super::output::caution;
use super::progress::shown;

const HEADING: &str = "The director";
pub const STALE_POLICY: &str =
    "the policy was learnt on other plot points, moves or shares; a new one will do better";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ManagerName {
    /// Only ends the story, as soon as it can
    None,
    /// Weyhrauch's sampling search
    Sas,
    /// The same, taking it that temporary denials will be undone
    #[value(name = "sas+")]
    SasPlus,
    /// The best possible, for small stories
    Exact,
    /// Learns the plot, and searches with what it has learnt
    Best,
}

#[derive(Args)]
pub struct ManagerOptions {
    /// Who makes the director's moves [default: best; none in `play` without any of these options]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    manager: Option<ManagerName>,
    /// How many stories or positions one decision may look at [default: 10000]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    simulations: Option<u64>,
    /// How many stories `best` learns from [default: 100000, or 30000 in a plot with more than points]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    rehearsals: Option<u64>,
    /// Have `best` go by this policy, and learn nothing
    #[arg(long, value_name = "FILE", conflicts_with = "rehearsals", help_heading = HEADING)]
    policy: Option<PathBuf>,
    /// Have `best` mind only the score, and not the mix of endings
    #[arg(long, conflicts_with = "policy", help_heading = HEADING)]
    any_mix: bool,
}

impl ManagerOptions {
    pub fn is_asked_for(&self) -> bool {
        let efforts = self.simulations.or(self.rehearsals);
        self.manager.is_some() || self.policy.is_some() || efforts.is_some() || self.any_mix
    }

    /// With all else at its default.
    pub fn options(&self, player: &str) -> DirectOptions {
        let mut options = DirectOptions::default();
        options.manager = match self.manager.unwrap_or(ManagerName::Best) {
            ManagerName::None => Manager::None,
            ManagerName::Sas => Manager::Sas,
            ManagerName::SasPlus => Manager::SasPlus,
            ManagerName::Exact => Manager::Exact,
            ManagerName::Best => Manager::Best,
        };
        options.simulations = self.simulations;
        options.rehearsals = self.rehearsals;
        options.policy = self.policy.clone();
        options.any_mix = self.any_mix;
        options.player = player.into();
        options
    }

    /// One that expects `player`, for a live play.
    pub fn director(&self, plot: &Plot, player: &str) -> Result<Director, Failure> {
        let prepare = |context: &Context| self.options(player).director(plot, context);
        let (director, is_policy_stale) = shown(Context::new(System::new()), prepare)?;
        if is_policy_stale {
            caution(STALE_POLICY);
        }
        Ok(director)
    }
}
