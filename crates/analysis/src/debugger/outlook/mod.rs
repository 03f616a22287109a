//! "Where can this still go?": each ending's odds, verdict and hint, from the present state.
//!
//! A [`Survey`] holds its own copy of the play, so the story may go on while it runs. What it proves
//! lost stays lost in every later state, and the rest is kept with the step that it was true at.

mod odds;
mod survey;

use petriplot_engine::net::{Goal, Id, Named, Net, Player, Possibility, Rule, Will};
use petriplot_syntax::plot::Step;

pub use self::survey::{Finding, Survey};
use super::{Session, Status};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Prospect {
    #[default]
    Pending,
    /// The search gave up.
    Unknown,
    /// With no hint if no search was needed to tell, or if it gave up.
    Attainable(Option<Hint>),
    Lost,
}

/// What the player does first on a way to an ending. With no wills and no answer: wait.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hint {
    pub step: Step,
    pub wills: Vec<Id<Will>>,
    pub answer: Option<Id<Rule>>,
    pub is_shortest: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chances {
    pub prospect: Prospect,
    /// If the author does no more, and if the simulated player takes over.
    pub odds: [Option<f64>; 2],
    /// The last step known from which it could be reached.
    pub alive_at: Option<Step>,
    /// For the ending that hints lead to: the last step that waiting may leave it within reach.
    pub last_moment: Option<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lost {
    Ending(Id<Goal>),
    /// The aim of a `possible`, or the end of an episode.
    Claim(Id<Possibility>),
}

/// Something that is out of reach from that step on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss {
    pub of: Lost,
    pub step: Step,
    /// False if it may have been lost sooner.
    pub is_exact: bool,
    /// False if it was lost before the play was first surveyed.
    pub is_news: bool,
}

/// What the surveys of one play have found. After a rewind or a reload none of it need be true.
#[derive(Clone)]
pub struct Outlook {
    pub endings: Vec<Chances>,
    broken: Vec<Id<Possibility>>,
    pub player: Id<Player>,
    /// The step that the prospects are for.
    pub as_of: Option<Step>,
}

impl Outlook {
    pub fn new(net: &Net, player: Id<Player>) -> Self {
        let endings = vec![Chances::default(); net.endings.len()];
        Self { endings, broken: Vec::new(), player, as_of: None }
    }

    /// The odds of the player before are forgotten.
    pub fn set_player(&mut self, player: Id<Player>) {
        self.player = player;
        self.endings.iter_mut().for_each(|ending| ending.odds[1] = None);
    }

    /// The work of bringing it up to date, with a hint towards `aim`.
    pub fn survey(&self, session: &Session, aim: Option<Id<Goal>>) -> Survey {
        Survey {
            plot: session.plot.clone(),
            playback: session.playback.clone(),
            player: self.player,
            known: self.endings.clone(),
            broken: self.broken.clone(),
            aim,
        }
    }

    /// A loss is handed back, for [`Session::log_loss`].
    pub fn take_in(&mut self, finding: Finding) -> Option<Loss> {
        match finding {
            Finding::Odds(column, odds) => {
                for (at, ending) in self.endings.iter_mut().enumerate() {
                    ending.odds[column] = odds.as_ref().map(|odds| odds[at]);
                }
            }
            Finding::Prospect(step, ending, prospect) => {
                let chances = &mut self.endings[ending.index()];
                if matches!(prospect, Prospect::Attainable(_)) {
                    chances.alive_at = Some(step);
                }
                chances.last_moment = None;
                (self.as_of, chances.prospect) = (Some(step), prospect);
            }
            Finding::LastMoment(ending, step) => self.endings[ending.index()].last_moment = step,
            Finding::Loss(loss) => {
                if let Lost::Claim(claim) = loss.of {
                    self.broken.push(claim);
                }
                return Some(loss);
            }
        }
        None
    }
}

impl Session {
    /// Writes a loss into the log where it happened, and returns the place of that line.
    pub fn log_loss(&mut self, Loss { of, step, is_exact, .. }: Loss) -> Option<usize> {
        // That the story's ending rules out the others goes without saying.
        if matches!(self.status, Status::Ended(_)) && (step == self.now() || !is_exact) {
            return None;
        }
        let (net, by_now) = (self.net(), if is_exact { "" } else { "by now, " });
        let text = match of {
            Lost::Ending(it) if step == 0 => {
                format!("no play reaches the ending `{}`", net.endings[it].title())
            }
            Lost::Ending(it) => format!("{by_now}the ending `{}` is lost", net.endings[it].title()),
            Lost::Claim(it) => match &net.possibilities[it] {
                it if it.is_episode => {
                    format!("{by_now}the episode `{}` has no way to end", it.title())
                }
                it => format!("{by_now}the possible `{}` is out of reach", it.title()),
            },
        };
        let moves = self.playback.past().partition_point(|it| it.step < step);
        Some(self.log.remark((step - 1).max(0), moves, text))
    }
}
