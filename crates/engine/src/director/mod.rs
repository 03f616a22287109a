//! The drama manager: after each plot point it makes one of the author's moves, or passes.
//!
//! A [`History`] is the story so far, and a `Judge` scores it when it is over. A *manager* is a
//! way to choose moves: by sampling, by a learnt policy or exactly. Each looks ahead in an
//! `Environment`, where a simulated player goes on from the present story.

mod environment;
mod exact;
mod history;
mod judge;
mod learn;
mod mix;
mod played;
mod policy;
mod policy_file;
mod sampling;
mod search;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use self::environment::{Environment, PointEnvironment};
pub use self::history::{Choice, History};
pub use self::judge::Feature;
pub use self::played::Played;

use petriplot_syntax::source::{FileId, LoadError, Sources};

use self::exact::Exact;
use self::judge::Judge;
use self::policy::{Evaluator, Policy, PolicyEstimator};
use self::sampling::Sampling;
use self::search::{Effort, Spent, best_of, weigh};
use crate::net::{Does, Goal, Id, Net, Player};
use crate::step::{Run, run_seed};

pub const USUAL_SIMULATIONS: u64 = 10_000;

#[derive(Clone, Default)]
pub enum Manager {
    /// Only ends the story, as soon as it can.
    #[default]
    None,
    Sas,
    SasPlus,
    Exact(Arc<Mutex<Exact>>),
    Best(Arc<Policy>),
}

/// A plot's drama manager. After each plot point it makes one of the author's moves, or passes.
///
/// A clone is cheap, and any number of stories can share one: it keeps nothing of theirs.
///
/// ```
/// use petriplot_engine::{Director, Plot, Story};
///
/// let plot = Plot::load("../../plots/anchorhead.xml")?;
/// let director = Director::new(&plot).learn(100).simulations(100);
/// let mut story = Story::new(&plot, 7);
/// story.direct(&director)?;
/// while let Some(will) = story.available_wills().first().map(|will| will.to_string()) {
///     story.want(&will)?;
/// }
/// assert!(director.score(&story)? > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Director {
    #[doc(hidden)]
    pub net: Arc<Net>,
    #[doc(hidden)]
    pub manager: Manager,
    #[doc(hidden)]
    pub judge: Judge,
    /// The simulated player that it plans for.
    #[doc(hidden)]
    pub player: Id<Player>,
    #[doc(hidden)]
    pub simulations: u64,
    /// How many steps a [`Played`] waits for the next point. It depends on the player.
    #[doc(hidden)]
    pub patience: Arc<OnceLock<usize>>,
    /// Whether it learns to keep the mix of endings.
    #[doc(hidden)]
    pub keeps_mix: bool,
}

pub struct Decision {
    pub choice: Choice,
    /// The expected score of this choice, and of what would be done with no manager.
    pub expects: Option<[f64; 2]>,
}

/// Why a plot cannot be solved exactly.
#[derive(Debug, PartialEq, Eq)]
pub enum Unsolved {
    NotPlain,
    TooLarge,
}

/// Runs some code with the fastest environment that suits the plot, set before the first point.
#[doc(hidden)]
#[macro_export]
macro_rules! on_environment {
    ($director:expr, |$environment:pat_param| $work:expr) => {
        match $director.wants() {
            Some(wants) => {
                let $environment =
                    $crate::director::PointEnvironment::start(&$director.net.drama, &wants);
                $work
            }
            None => {
                let $environment = $crate::director::Played::start($director);
                $work
            }
        }
    };
}

impl Director {
    #[doc(hidden)]
    pub fn of(net: &Arc<Net>) -> Self {
        Self {
            net: Arc::clone(net),
            manager: Manager::None,
            judge: Judge::default(),
            player: Player::random(),
            simulations: USUAL_SIMULATIONS,
            patience: Arc::default(),
            keeps_mix: true,
        }
    }

    /// The player's weight for each point, if a [`PointEnvironment`] can play the plot.
    #[doc(hidden)]
    pub fn wants(&self) -> Option<Vec<f64>> {
        let drama = Some(&self.net.drama).filter(|drama| drama.is_plain)?;
        let wants = &self.net.players[self.player].written.wants;
        let want = |will: Id<_>| match wants[will.index()].first() {
            Some(want) => want.tests.is_empty().then_some(want.p),
            None => Some(0.0),
        };
        drama.points.iter().map(|point| want(*point.wills.first()?)).collect()
    }

    /// How many rehearsals are enough to learn from, and take a few seconds.
    #[doc(hidden)]
    pub fn usual_rehearsals(&self) -> u64 {
        if self.wants().is_some() { 100_000 } else { 30_000 }
    }

    /// Becomes the manager `best`. `goes_on` is asked before each rehearsal.
    #[doc(hidden)]
    pub fn rehearse(&mut self, rehearsals: u64, goes_on: &dyn Fn() -> bool) {
        let policy = on_environment!(self, |start| learn::learn(
            &start,
            &self.judge,
            (rehearsals, self.keeps_mix),
            goes_on
        ));
        self.manager = Manager::Best(policy.into());
    }

    /// Becomes the manager `best` by a policy file. Tells whether that has exactly this plot's
    /// parts.
    #[doc(hidden)]
    pub fn adopt(&mut self, sources: &Sources, file: FileId) -> Result<bool, LoadError> {
        let (policy, fits) = policy_file::read(&self.net, sources, file)?;
        self.manager = Manager::Best(policy.into());
        Ok(fits)
    }

    /// What it has learnt, as the text of a policy file. None if it has learnt nothing.
    pub fn policy(&self) -> Option<String> {
        let Manager::Best(policy) = &self.manager else { return None };
        Some(policy_file::write(&self.net, policy))
    }

    /// Becomes the manager `exact`, and gives the mean score of its stories.
    #[doc(hidden)]
    pub fn solve(&mut self) -> Result<f64, Unsolved> {
        let (wants, mut exact) = (self.wants().ok_or(Unsolved::NotPlain)?, Exact::default());
        let mean =
            exact.worth(&PointEnvironment::start(&self.net.drama, &wants), &self.judge, None);
        self.manager = Manager::Exact(Arc::new(exact.into()));
        mean.map_err(|Spent| Unsolved::TooLarge)
    }

    /// By ending, the shares that it has learnt to keep. Empty if it minds only the score.
    #[doc(hidden)]
    pub fn wanted_mix(&self) -> &[f64] {
        if let Manager::Best(policy) = &self.manager { &policy.mix.wanted } else { &[] }
    }

    /// The ending that it steers the story with that seed towards, if any.
    #[doc(hidden)]
    pub fn aim(&self, seed: u64) -> Option<Id<Goal>> {
        if let Manager::Best(policy) = &self.manager { policy.mix.aim(seed) } else { None }
    }

    /// The decision in a live play. It depends on the seed and the story so far, and nothing else.
    #[doc(hidden)]
    pub fn consult(&self, run: &Run, history: &History, seed: u64) -> Decision {
        let never = &|| false;
        if let Manager::None = self.manager {
            return Decision { choice: history.ending_move(&self.net.drama), expects: None };
        }
        match self.wants() {
            Some(wants) => {
                let environment = PointEnvironment {
                    history: history.clone(),
                    ..PointEnvironment::start(&self.net.drama, &wants)
                };
                self.decide(&environment, seed, never)
            }
            None => {
                let environment = Played::at(self, run.clone(), history.clone());
                self.decide(&environment, seed, never)
            }
        }
    }

    /// `seed` is the story's.
    #[doc(hidden)]
    pub fn decide(
        &self,
        environment: &impl Environment,
        seed: u64,
        is_out_of_time: &dyn Fn() -> bool,
    ) -> Decision {
        let (judge, unmanaged) = (&self.judge.aiming(self.aim(seed)), environment.unmanaged());
        let seed = run_seed(!seed, environment.history().points.len() as u64);
        let effort = Effort { simulations: self.simulations, is_out_of_time };
        let weighed = match &self.manager {
            _ if environment.choices().nth(1).is_none() => Vec::new(),
            Manager::None => Vec::new(),
            Manager::Sas => {
                weigh(environment, judge, Sampling { judge, lifts_denials: false }, effort, seed)
            }
            Manager::SasPlus => {
                weigh(environment, judge, Sampling { judge, lifts_denials: true }, effort, seed)
            }
            Manager::Best(policy) => weigh(
                environment,
                judge,
                PolicyEstimator(policy, Evaluator::new(judge)),
                effort,
                seed,
            ),
            Manager::Exact(exact) => {
                let mut exact = exact.lock().unwrap_or_else(PoisonError::into_inner);
                exact.weigh(environment, judge).unwrap_or_default()
            }
        };
        best_of(weighed, unmanaged)
    }
}

impl Decision {
    /// What its move does and what is expected of it, for people.
    pub fn why(&self, net: &Net) -> String {
        let name = |point| &net.drama.points[point].origin.name;
        let does = match self.choice.map(|it| net.drama.moves[it].does) {
            None => "passes".into(),
            Some(Does::Deny { point, is_temporary: true }) => format!("holds back {}", name(point)),
            Some(Does::Deny { point, .. }) => format!("rules out {}", name(point)),
            Some(Does::ReEnable { point, .. }) => format!("allows {} again", name(point)),
            Some(Does::Cause(point)) => format!("causes {}", name(point)),
            Some(Does::Hint { point, .. }) => format!("hints at {}", name(point)),
            Some(Does::End(_)) => "ends the story".into(),
        };
        match self.expects {
            Some([with, without]) if with > without => {
                format!("{does}, and expects a score of {with:.3} in place of {without:.3}")
            }
            Some([with, _]) => format!("{does}, and expects a score of {with:.3}"),
            None => does,
        }
    }
}

impl std::fmt::Debug for Director {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Director").field(&self.net.name).finish()
    }
}
