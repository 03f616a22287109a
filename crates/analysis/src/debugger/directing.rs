//! The director's part in a play. Its moves are wills, so traces and rewinds keep them like any.

use petriplot_engine::director::{Decision, History, Manager};
use petriplot_engine::net::{Id, Net, Rule, Will};
use petriplot_engine::step::View;
use petriplot_engine::trace::Act;
use petriplot_engine::{Director, Plot};
use petriplot_syntax::plot::Step;

use super::{Session, Status, Target};

#[derive(Clone)]
pub struct Direction {
    pub director: Director,
    /// Before this step its moves are those that were recorded.
    pub from: Step,
    history: History,
    /// The step after the last plot point, until the director has had its say in it.
    asked_in: Option<Step>,
    /// What it expects of the move that it is about to make.
    expects: Option<[f64; 2]>,
}

impl Direction {
    pub(super) fn new(net: &Net, director: Director) -> Self {
        Self { director, from: 0, history: History::new(&net.drama), asked_in: None, expects: None }
    }

    /// `now` is the step after the one in which these fired.
    pub(super) fn note(&mut self, net: &Net, fired: &[Id<Rule>], now: Step) {
        self.history.note(&net.drama, fired);
        self.asked_in = net.drama.points_among(fired).next().map(|_| now);
    }

    /// If the will is a move of the director's: which, and why.
    pub(super) fn hear(&mut self, net: &Net, will: Id<Will>) -> Option<String> {
        let (id, made) = net.drama.moves.entries().find(|(_, it)| it.will == will)?;
        self.history.decide(&net.drama, Some(id));
        self.asked_in = None;
        let why = Decision { choice: Some(id), expects: self.expects.take() }.why(net);
        Some(format!("director: `{}` {why}", made.origin.title()))
    }

    /// The same manager for an edited plot. None if it does not suit that.
    pub(super) fn carried(&self, plot: &Plot) -> Option<Director> {
        self.director.carried_to(plot)
    }
}

impl Session {
    /// Whether a plot point has just happened, and the director's answer is not known.
    fn is_director_asked(&self) -> bool {
        let (net, now) = (self.net(), self.now());
        self.direction.asked_in == Some(now)
            && now >= self.direction.from
            && matches!(self.status, Status::Going)
            && !net.drama.moves.is_empty()
            && !self.playback.is_directors_move(net)
            && (View { net, state: self.playback.run.state() }).ending().is_none()
    }

    /// Whether nothing can happen until [`Self::abide_by`] is called.
    pub fn awaits_decision(&self) -> bool {
        self.defers_decisions
            && !matches!(self.direction.director.manager, Manager::None)
            && self.is_director_asked()
    }

    /// The work of making the decision that is awaited, for the caller to run where it likes.
    pub fn consultation(&self) -> Option<impl FnOnce() -> Decision + Send + use<>> {
        self.awaits_decision().then(|| {
            let Direction { director, history, .. } = self.direction.clone();
            let (run, seed) = (self.playback.run.clone(), self.playback.seed());
            move || director.consult(&run, &history, seed)
        })
    }

    /// Takes the result of the [`Self::consultation`].
    pub fn abide_by(&mut self, decision: Decision) {
        self.adopt(decision);
        self.settle();
        if self.target.is_none() && self.is_directors_turn() {
            self.target = Some(Target::Until(self.now() + 1));
        }
    }

    /// Has the director decide here and now, if it is asked.
    pub(super) fn consult(&mut self) {
        if self.is_director_asked() {
            let Direction { director, history, .. } = &self.direction;
            self.adopt(director.consult(&self.playback.run, history, self.playback.seed()));
        }
    }

    fn adopt(&mut self, decision: Decision) {
        let (drama, Direction { history, asked_in, expects, .. }) =
            (&self.plot.net.drama, &mut self.direction);
        (*asked_in, *expects) = (None, decision.expects);
        match decision.choice {
            Some(made) => self.playback.interpose(Act::Want(drama.moves[made].will)),
            None => history.decide(drama, None),
        }
    }

    /// In a plot of turns the director's move is a turn, which waits for no key.
    pub(super) fn is_directors_turn(&self) -> bool {
        let is_live = self.now() >= self.direction.from && matches!(self.status, Status::Going);
        is_live && self.net().turns && self.playback.is_directors_move(self.net())
    }
}
