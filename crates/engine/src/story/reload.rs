//! Moving a running story to a plot that has been edited.

use petriplot_syntax::plot::Step;
use petriplot_syntax::source::{LoadError, Sources};

use super::{Plot, Story, StoryError};
use crate::Director;
use crate::net::Named;

impl Story {
    /// Goes on from here in a changed plot, as a [salvaged](Self::salvage) save would, and gives
    /// the messages of the misfits. It keeps its language, its director's policy and the effects
    /// that wait. After an error the story is unchanged.
    pub fn reload(&mut self, plot: &Plot) -> Result<Vec<String>, StoryError> {
        let (mut next, mut misfits) = Self::salvage(plot, self.save()?)?;
        match self.director.carried_to(plot) {
            Some(director) => next.appoint(&director),
            None => misfits.push("the director's policy does not fit, and is off".into()),
        }
        next.language = self.language.as_ref().map(|it| it.carried_to(plot));
        next.offered_since = self.offered_since.as_ref().map(|since| {
            let since = |name| -> Option<Step> { since[self.plot.net.wills.find(name)?.index()] };
            next.plot.net.wills.names().map(since).collect()
        });
        *self = next;
        Ok(misfits)
    }
}

impl Director {
    /// The same director for an edited plot. None if what it has learnt does not fit that.
    #[doc(hidden)]
    pub fn carried_to(&self, plot: &Plot) -> Option<Self> {
        let mut new = Self::new(plot).simulations(self.simulations);
        let player = plot.net.players.find(self.net.players[self.player].name());
        new.player = player.unwrap_or(new.player);
        new.judge.added.clone_from(&self.judge.added);
        match (&self.manager, self.policy()) {
            (_, Some(policy)) => new.with_policy("policy", policy).ok(),
            (crate::director::Manager::Exact(_), _) => new.solve().is_ok().then_some(new),
            (manager, _) => Some(Self { manager: manager.clone(), ..new }),
        }
    }
}

impl Plot {
    /// The plot as its files are now, loaded with the same options.
    pub(super) fn read_again(&self) -> Result<Self, LoadError> {
        let (old, files) = (&self.net.sources, &*self.files);
        let mut sources = Sources::with_settings(old.settings.clone());
        (sources.map, sources.draft_stands_in) = (old.map.clone(), old.draft_stands_in);
        let file = sources.read(files, old.path(Default::default()))?;
        sources.map.scripts =
            old.map.scripts.map(|it| sources.read(files, old.path(it))).transpose()?;
        sources.save = old.save.map(|it| sources.read(files, old.path(it))).transpose()?;
        Ok(Self::read(self.files.clone(), sources, file)?.0)
    }
}
