//! Choosing a drama manager, and getting it ready.

use std::cell::Cell;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use petriplot_engine::director::{Manager, USUAL_SIMULATIONS, Unsolved};
use petriplot_engine::net::{Id, Player};
use petriplot_engine::{Director, Disk, Plot};
use petriplot_syntax::source::Sources;

use super::exit::Failure;
use super::output::caution;
use super::progress::Bar;

const HEADING: &str = "The director";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ManagerName {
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
    pub simulations: Option<u64>,
    /// How many stories `best` learns from [default: 100000, or 30000 in a plot with more than points]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    rehearsals: Option<u64>,
    /// Have `best` go by this policy, and learn nothing
    #[arg(long, value_name = "FILE", conflicts_with = "rehearsals", help_heading = HEADING)]
    policy: Option<PathBuf>,
}

impl ManagerOptions {
    pub fn is_asked_for(&self) -> bool {
        let efforts = self.simulations.or(self.rehearsals);
        self.manager.is_some() || self.policy.is_some() || efforts.is_some()
    }

    pub fn manager(&self) -> ManagerName {
        self.manager.unwrap_or(ManagerName::Best)
    }

    /// A policy that it reads is added to `inputs`.
    pub fn director(
        &self,
        plot: &Plot,
        player: Id<Player>,
        inputs: &mut Sources,
    ) -> Result<Director, Failure> {
        let simulations = self.simulations.unwrap_or(USUAL_SIMULATIONS);
        let mut director = Director { player, simulations, ..Director::new(plot) };
        match (self.manager(), &self.policy) {
            (ManagerName::Best, Some(path)) => {
                let file = inputs.read(&Disk, path)?;
                if !director.adopt(inputs, file)? {
                    caution(
                        "the policy was learnt on other plot points or moves; a new one will do better",
                    );
                }
            }
            (ManagerName::Best, None) => self.learn(&mut director),
            _ if self.policy.is_some() || self.rehearsals.is_some() => {
                return Err(Failure::Usage("only the manager `best` learns a policy".into()));
            }
            (ManagerName::None, _) => {}
            (ManagerName::Sas, _) => director.manager = Manager::Sas,
            (ManagerName::SasPlus, _) => director.manager = Manager::SasPlus,
            (ManagerName::Exact, _) => _ = director.solve().map_err(refusal)?,
        }
        Ok(director)
    }

    fn learn(&self, director: &mut Director) {
        let rehearsals = self.rehearsals.unwrap_or_else(|| director.usual_rehearsals());
        let (bar, done) = (Bar::new(), Cell::new(0));
        director.rehearse(rehearsals, &|| {
            done.set(done.get() + 1);
            bar.show("rehearsals", done.get(), Some(rehearsals));
        });
    }
}

fn refusal(cause: Unsolved) -> Failure {
    match cause {
        Unsolved::NotPlain => Failure::Usage(
            "`exact` needs a plot of turns that is only plot points in some order; use `best`"
                .into(),
        ),
        Unsolved::TooLarge => {
            Failure::Limit("the story is too large for `exact`; use `best`".into())
        }
    }
}
