//! Migrates a save: edits it until it fits a plot that may have changed since.

use std::collections::BTreeMap;
use std::mem::take;

use petriplot_syntax::compose::HAS_ENDED;
use petriplot_syntax::plot::visit::Kind;
use petriplot_syntax::plot::{Clock, MAX_STEPS, Manuscript, NEVER};

use super::actions::Actions;
use super::adjustment::{Adjustments, Harm, Part};
use super::episodes::Episodes;
use super::file::{Save, Waits};
use super::renames::Renames;
use super::{adapt, resume};
use crate::net::Net;
use crate::story::input::Input;
use crate::story::{Effect, Plot, Story, StoryError};

pub struct Fitter<'a> {
    pub net: &'a Net,
    pub manuscript: &'a Manuscript,
    pub renames: &'a Renames,
    pub save: Save,
    pub episodes: Episodes,
    pub adjustments: Adjustments,
}

/// A save that fits its plot, and what was found on the way.
pub struct Fitted {
    pub save: Save,
    pub episodes: Episodes,
    pub actions: Actions,
    pub adjustments: Adjustments,
}

impl Fitted {
    pub fn new(plot: &Plot, save: Save) -> Self {
        let (net, manuscript, renames) = (&*plot.net, &*plot.manuscript, &*plot.renames);
        let (episodes, adjustments) = Default::default();
        let mut fitter = Fitter { net, manuscript, renames, save, episodes, adjustments };
        fitter.heading();
        fitter.rename();
        fitter.ending();
        fitter.migrations();
        fitter.lowered();
        fitter.episodes();
        let mut actions = fitter.actions();
        fitter.variables(&mut actions);
        fitter.looks();
        fitter.first_tokens();
        fitter.inputs();
        let Fitter { save, episodes, adjustments, .. } = fitter;
        Self { save, episodes, actions, adjustments }
    }

    pub fn is_misfit(&self) -> bool {
        self.adjustments.list.iter().any(|it| it.misfit)
    }
}

pub fn fit(plot: &Plot, save: Save) -> Result<Story, StoryError> {
    let Fitted { save, episodes, actions, mut adjustments } = Fitted::new(plot, save);
    let adapted = adapt::adapted(plot, &save, &episodes);
    let mut story = resume::resume(&adapted, save, &actions, &mut adjustments)?;
    story.adjustments = adjustments.list;
    Ok(story)
}

impl Fitter<'_> {
    fn heading(&mut self) {
        let Self { net, save, adjustments, .. } = self;
        let old = Clock { start: save.start_ms, step: save.step_ms };
        let mut doubt = |kind, message| adjustments.add(Harm::Doubt, kind, &net.name, message);
        if save.plot != net.name {
            doubt(Part::Plot, format!("the plot was `{}`, and is `{}`", save.plot, net.name));
        }
        if save.declared.as_ref().is_some_and(|it| it.turns != net.turns) {
            doubt(Part::Plot, format!("the plot's `turns` is now {}", net.turns));
        }
        if old != net.clock {
            let [was, is] =
                [old, net.clock].map(|it| format!("{} by {}", it.time(0), it.duration(1)));
            doubt(Part::Clock, format!("the clock ran from {was}, and now runs from {is}"));
            rescale(save, net.clock.step);
        }
    }

    /// A story whose ending is gone goes on.
    fn ending(&mut self) {
        let Self { net, save, renames, adjustments, .. } = self;
        if let Some(name) = save.ending.take_if(|name| net.endings.find(name).is_none()) {
            let is_retired = renames.is_retired(Kind::Ending, &name);
            let harm = if is_retired { Harm::Retired } else { Harm::Loss };
            let message = format!("the story ended with `{name}`, which is gone");
            adjustments.add(harm, Part::Ending, &name, message);
        }
    }

    /// Gives all but the actions their present names.
    fn rename(&mut self) {
        let Self { renames, save, .. } = self;
        let rename = |kind, name: &mut String| *name = renames.present(kind, name);
        let field = |colour: &str, name: &str| {
            let whole = renames.present(Kind::Field, &format!("{colour}.{name}"));
            whole.rsplit('.').next().unwrap_or_default().to_owned()
        };
        save.containers =
            save.containers.iter().map(|it| renames.present(Kind::Container, it)).collect();
        rename_keys(&mut save.variables, |name| renames.present(Kind::Variable, name));
        for look in save.tokens.iter_mut().map(|heap| &mut heap.look) {
            rename(Kind::Container, &mut look.container);
            rename(Kind::Colour, &mut look.colour);
            look.state.iter_mut().for_each(|state| rename(Kind::State, state));
            rename_keys(&mut look.fields, |name| field(&look.colour, name));
            let Some(token) = &mut look.token else { continue };
            // How an episode ended is a token with the name of that ending.
            match look.container.strip_suffix(HAS_ENDED).filter(|it| it.ends_with('.')) {
                Some(space) => {
                    let rule = renames.present(Kind::Rule, &format!("{space}ends.{token}"));
                    if let Some(ending) = rule.strip_prefix(&format!("{space}ends.")) {
                        *token = ending.into();
                    }
                }
                None => rename(Kind::Token, token),
            }
        }
        if let Some(declared) = &mut save.declared {
            rename_keys(&mut declared.labels, |name| renames.present(Kind::Variable, name));
            rename_keys(&mut declared.words, |name| {
                let (colour, name) = name.rsplit_once('.').unwrap_or_default();
                let colour = renames.present(Kind::Colour, colour);
                format!("{colour}.{}", field(&colour, name))
            });
            declared.tokens =
                declared.tokens.iter().map(|it| renames.present(Kind::Token, it)).collect();
            let input =
                |it: &String| renames.present(Kind::Fact, &renames.present(Kind::Event, it));
            declared.inputs = declared.inputs.iter().map(input).collect();
        }
        for (_, input) in &mut save.inputs {
            match input {
                Input::Will { name, .. } | Input::Call { name } => rename(Kind::Will, name),
                Input::Event { name, .. } => rename(Kind::Event, name),
                Input::Fact { name, .. } => rename(Kind::Fact, name),
            }
        }
        save.ending.iter_mut().for_each(|name| rename(Kind::Ending, name));
        for effect in &mut save.effects {
            if let Effect::End { ending, .. } = effect {
                rename(Kind::Ending, ending);
            }
        }
    }
}

pub fn rename_keys<T>(map: &mut BTreeMap<String, T>, now: impl Fn(&str) -> String) {
    *map = take(map).into_iter().map(|(name, value)| (now(&name), value)).collect();
}

/// Counts the save's times in steps of another length.
fn rescale(save: &mut Save, step_ms: i64) {
    let [old, new] = [save.step_ms, step_ms].map(|it| u128::from(it.unsigned_abs()));
    let steps = |saved: u64| (u128::from(saved) * old).div_ceil(new).min(NEVER as u128) as u64;
    let step = |it: &mut u32| *it = steps((*it).into()).min(MAX_STEPS as u64) as u32;
    let waits = |waits: &mut Waits| waits.values_mut().for_each(|it| *it = steps(*it));
    [&mut save.step, &mut save.horizon].into_iter().for_each(step);
    save.inputs.iter_mut().for_each(|(at, _)| step(at));
    waits(&mut save.times);
    for batch in save.tokens.iter_mut().flat_map(|heap| &mut heap.batches) {
        step(&mut batch.born);
        waits(&mut batch.waits);
    }
}
