//! Setting up a director, and letting it steer a story.

use std::sync::Arc;

use petriplot_syntax::plot::Step;
use petriplot_syntax::source::{LoadError, Sources};

use super::error::find;
use super::{Effect, Plot, Story, StoryError};
use crate::director::{Decision, Director, Feature, History};
use crate::net::{Id, Will};
use crate::step::View;

impl Director {
    /// One with no manager yet, which does what a story does by itself: it makes an `<end>` move as
    /// soon as it can, and no other.
    pub fn new(plot: &Plot) -> Self {
        Self::of(&plot.net)
    }

    /// Has it expect one of the plot's simulated players, in place of `random`.
    pub fn player(self, name: &str) -> Result<Self, StoryError> {
        Ok(Self {
            player: find(&self.net.players, "player", name)?,
            patience: Arc::default(),
            ..self
        })
    }

    /// Adds a feature to the plot's seven, with a weight like theirs. `measure` is given the names
    /// of a whole story's plot points, in order, and returns a value from 0 to 1.
    #[must_use]
    pub fn feature(
        mut self,
        name: &str,
        weight: f64,
        measure: impl Fn(&[&str]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let net = Arc::clone(&self.net);
        let measure = Arc::new(move |history: &History| {
            let names = history.points.iter().map(|&it| net.drama.points[it].origin.name.as_str());
            measure(&names.collect::<Vec<_>>())
        });
        let weight = if weight > 0.0 { weight.min(1e6) } else { 0.0 };
        self.judge.added.push(Feature { name: name.into(), weight, measure });
        self
    }

    /// Has it [`learn`](Self::learn) only to raise the score, whatever endings that leads to.
    #[must_use]
    pub fn any_mix(self) -> Self {
        Self { keeps_mix: false, ..self }
    }

    /// Learns to manage the plot by rehearsing so many stories, for the player and the features
    /// that it has by now. 100,000 take some seconds; keep the [`policy`](Self::policy).
    #[must_use]
    pub fn learn(mut self, rehearsals: u64) -> Self {
        self.rehearse(rehearsals, &|| true);
        self
    }

    /// Manages by a [`policy`](Self::policy) that was learnt before, perhaps on an earlier version
    /// of the plot. Messages call it `file_name`.
    pub fn with_policy(
        mut self,
        file_name: &str,
        contents: impl AsRef<[u8]>,
    ) -> Result<Self, LoadError> {
        let mut sources = Sources::default();
        let file = sources.add(file_name, contents.as_ref())?;
        self.adopt(&sources, file).map(|_| self)
    }

    /// How many positions it may look at for one decision. The usual 10,000 take some milliseconds.
    #[must_use]
    pub fn simulations(self, simulations: u64) -> Self {
        Self { simulations, ..self }
    }

    /// How good a story is, from 0 to 1. One that has no ending, or none yet, scores 0.
    pub fn score(&self, story: &Story) -> Result<f64, StoryError> {
        story.admit(self)?;
        let mut history = story.history.clone();
        history.ending = story.ending().and_then(|name| self.net.endings.find(name));
        Ok(self.judge.score(&self.net.drama, &history))
    }
}

impl Story {
    /// From now on `director` is asked after each plot point, and tells of each move with an
    /// [`Effect::Move`]. A save holds what has happened but no director, so give a restored story
    /// its director again.
    pub fn direct(&mut self, director: &Director) -> Result<(), StoryError> {
        self.admit(director)?;
        self.appoint(director);
        Ok(())
    }

    /// A restored story may run on a variant of its plot, and its director must look ahead on that.
    pub(super) fn appoint(&mut self, director: &Director) {
        self.future = None;
        self.director = Director { net: Arc::clone(&self.plot.net), ..director.clone() };
    }

    fn admit(&self, director: &Director) -> Result<(), StoryError> {
        match Arc::ptr_eq(&director.net, &self.plot().net) {
            true => Ok(()),
            false => Err(StoryError::Refused("this director was made for another plot".into())),
        }
    }

    pub(super) fn is_directors_turn(&self) -> bool {
        self.history.is_asking && !self.plot.net.drama.moves.is_empty()
    }

    /// If the director has a move for the coming step, turns that move's will on.
    pub(super) fn consult(&mut self) -> Option<(Id<Will>, Decision)> {
        let net = &self.plot.net;
        if !self.is_directors_turn() || (View { net, state: self.run.state() }).ending().is_some() {
            return None;
        }
        let decision = self.director.consult(&self.run, &self.history, self.seed);
        self.history.is_asking = decision.choice.is_some();
        let will = net.drama.moves[decision.choice?].will;
        self.set_will(will, true);
        Some((will, decision))
    }

    /// Called after `step` was tried. If a question held the step up, the director is asked again
    /// later.
    pub(super) fn conclude_move(&mut self, step: Step, (will, decision): (Id<Will>, Decision)) {
        self.set_will(will, false);
        let net = &self.plot.net;
        if let Some(made) = decision.choice.filter(|_| self.run.state().now > step) {
            self.history.decide(&net.drama, Some(made));
            let (name, why) = (net.drama.moves[made].origin.name.clone(), decision.why(net));
            self.effects.push_back(Effect::Move { step: step as u32, name, why });
        }
    }
}
