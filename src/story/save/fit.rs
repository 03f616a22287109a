//! From a save to a story, on a plot that may have changed since.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::file::{Save, Tally};
use super::renames::Renames;
use super::write::shape;
use crate::director::Tale;
use crate::net::{Id, Named, Net, Rule, Variable};
use crate::plot::visit::Kind;
use crate::plot::{Clock, MAX_STEPS, NEVER, Step};
use crate::source::list;
use crate::step::{Cohort, Drawn, Opening, Outcome, Script, State};
use crate::story::guard::Guard;
use crate::story::input::Input;
use crate::story::ledger::Ledger;
use crate::story::manager::Status;
use crate::story::{Effect, Plot, Story, StoryError};

pub struct Fitter<'a> {
    pub net: &'a Net,
    pub renames: &'a Renames,
    pub state: State,
    pub ledger: Ledger,
    /// The waits that were drawn before the save.
    pub waits: BTreeMap<Drawn, Step>,
    /// How many tokens have waits of their own.
    pub apart: u64,
    /// What each of the save's actions is called now.
    actions: HashMap<String, &'a str>,
    /// The length of a step when the save was made.
    step_ms: i64,
    pub misfits: Vec<String>,
}

pub fn fit(plot: &Plot, save: Save) -> Result<(Story, Vec<String>), StoryError> {
    let net = &*plot.net;
    let mut fitter = Fitter {
        net,
        renames: &plot.renames,
        state: State { cells: vec![0; net.cells], ..State::default() },
        ledger: Ledger::empty(net),
        waits: BTreeMap::new(),
        apart: 0,
        actions: HashMap::new(),
        step_ms: save.step_ms,
        misfits: Vec::new(),
    };
    fitter.heading(&save);
    let times_ready = fitter.actions(&save.actions);
    fitter.variables(&save.variables);
    fitter.tokens(&save);
    let mut story = fitter.start(plot, &save, times_ready)?;
    fitter.go_on(&mut story, save)?;
    let mut misfits = fitter.misfits;
    let mut seen = HashSet::new();
    misfits.retain(|misfit| seen.insert(misfit.clone()));
    Ok((story, misfits))
}

impl<'a> Fitter<'a> {
    /// So many of the save's steps, in the plot's.
    pub fn steps(&self, saved: impl Into<u64>) -> Step {
        let ms = u128::from(saved.into()) * self.step_ms.unsigned_abs() as u128;
        ms.div_ceil(self.net.clock.step.unsigned_abs().into()).min(NEVER as u128) as Step
    }

    /// As [`Self::steps`], for a step that has come.
    pub fn step(&self, saved: u32) -> Step {
        self.steps(saved).min(MAX_STEPS)
    }

    /// What the actions in `text`, with spaces between, are called now.
    pub fn renamed(&self, text: &str) -> String {
        let now =
            |name| self.actions.get(name).copied().unwrap_or(self.renames.now(Kind::Rule, name));
        text.split(' ').map(now).collect::<Vec<_>>().join(" ")
    }

    fn heading(&mut self, save: &Save) {
        let (net, old) = (self.net, Clock { start: save.start_ms, step: save.step_ms });
        if save.plot != net.name {
            self.misfits.push(format!("the plot was `{}`, and is `{}`", save.plot, net.name));
        }
        if old != net.clock {
            let [old, new] =
                [old, net.clock].map(|it| format!("{} by {}", it.time(0), it.duration(1)));
            self.misfits.push(format!("the clock ran from {old}, and now runs from {new}"));
        }
        self.state.now = self.step(save.step);
    }

    /// Returns how often each rule was ready.
    fn actions(&mut self, tallies: &BTreeMap<String, Tally>) -> Vec<u64> {
        let net = self.net;
        let by_name: HashMap<&str, Id<Rule>> = net.rules.names().zip(net.rules.ids()).collect();
        let (mut times_ready, mut is_claimed) =
            (vec![0; net.rules.len()], vec![false; net.rules.len()]);
        for (name, tally) in tallies {
            let found = match &tally.shape {
                Some(shape) => self.trigger(name, shape, &is_claimed),
                None => by_name.get(self.renames.now(Kind::Rule, name)).copied(),
            };
            let Some(id) = found else {
                let change =
                    if tally.shape.is_some() { "has changed or is gone" } else { "is gone" };
                self.misfits.extend(
                    (tally.fired > 0)
                        .then(|| format!("the action `{name}` has fired, and {change}")),
                );
                continue;
            };
            let (rule, fired) = (&net.rules[id], &mut self.ledger.fired[id.index()]);
            *fired = tally.fired.max(*fired);
            if let Some(cell) = rule.fired {
                self.state.cells[cell] = *fired as i64;
            }
            (times_ready[id.index()], is_claimed[id.index()]) = (tally.ready, true);
            self.actions.insert(name.clone(), rule.name());
        }
        times_ready
    }

    /// The trigger that was called `CONTAINER#k`. Its number changes when others are added or
    /// moved, so it is known by what it does, or else by a `was`.
    fn trigger(&self, name: &str, saved: &str, is_claimed: &[bool]) -> Option<Id<Rule>> {
        let (net, (home, number)) = (self.net, name.rsplit_once('#')?);
        let home = self.renames.now(Kind::Container, home);
        let numbered = format!("{home}#{number}");
        let alike = net.rules.entries().filter(|&(id, rule)| {
            rule.trigger_of.is_some_and(|it| net.containers[it].name() == home)
                && !is_claimed[id.index()]
                && shape(net, rule).as_deref() == Some(saved)
        });
        let renamed = Some(self.renames.now(Kind::Rule, name)).filter(|&now| now != name);
        let alike = alike.min_by_key(|(_, rule)| rule.name() != numbered).map(|(id, _)| id);
        alike.or_else(|| net.rules.find(renamed?))
    }

    fn variables(&mut self, values: &BTreeMap<String, String>) {
        let variables = &self.net.variables;
        variables.iter().for_each(|it| self.state.cells[it.cell] = it.initial);
        let by_name: HashMap<&str, &Variable> = variables.names().zip(variables.iter()).collect();
        for (name, text) in values {
            let Some(variable) = by_name.get(self.renames.now(Kind::Variable, name)) else {
                self.misfits.push(format!("the variable `{name}` is gone"));
                continue;
            };
            let named = variable.values.iter().position(|it| it == text);
            let value = named.map(|index| variable.min + index as i64).or(text.parse().ok());
            let kept = value.map_or(variable.initial, |it| it.clamp(variable.min, variable.max));
            if value != Some(kept) {
                self.misfits.push(format!("the variable `{name}` can no longer be {text}"));
            }
            self.state.cells[variable.cell] = kept;
        }
    }

    /// The story at the save's step, after any instant rules that a patch has made ready.
    fn start(
        &mut self,
        plot: &Plot,
        save: &Save,
        times_ready: Vec<u64>,
    ) -> Result<Story, StoryError> {
        let (net, seed) = (self.net, save.seed().unwrap_or_default());
        let state = std::mem::take(&mut self.state).singly(net);
        self.ledger.young.clone_from(&state.young);
        let opening = match save.ending {
            Some(_) => Opening { state, outcome: Outcome::default(), halt: None },
            None => Opening::at(net, state),
        };
        if let Some(halt) = opening.halt {
            return Err(StoryError::Stopped(halt.error(net)));
        }
        let mut run = plot.run(opening.state, seed);
        run.luck.times_ready = times_ready;
        // Unless the plot or the release has changed, the seed draws the same again.
        let is_redrawn_alike = |cohort: &Cohort| {
            net.kinds[cohort.kind].watches.iter().all(|watch| {
                let drawn = Drawn { wait: watch.wait, kind: cohort.kind, serial: cohort.serial };
                self.waits
                    .get(&drawn)
                    .is_none_or(|&it| it == run.luck.length(net, watch.wait, cohort))
            })
        };
        if !run.state().young.iter().all(is_redrawn_alike) {
            run.follow(Script { waits: std::mem::take(&mut self.waits), ..Script::default() });
        }
        let mut story = Story::around(plot, seed, self.ledger.clone(), run);
        story.guard = Guard::restore(plot, &save.preloaded);
        self.retell(&mut story.tale, save);
        story.effects.extend(save.effects.iter().cloned());
        story.record(story.now(), Some(&opening.outcome));
        (story.elapsed, story.horizon) = (save.elapsed, self.step(save.horizon));
        Ok(story)
    }

    /// Actions that had fired before they were made plot points are taken to have come first.
    fn retell(&self, tale: &mut Tale, save: &Save) {
        let (net, find) = (self.net, |name: &String| self.net.rules.find(&self.renamed(name)));
        let told: Vec<Id<Rule>> = save.tale.iter().filter_map(find).collect();
        let is_untold =
            |rule: &Id<Rule>| self.ledger.fired[rule.index()] > 0 && !told.contains(rule);
        tale.retell(&net.drama, net.drama.points.iter().map(|it| it.rule).filter(is_untold));
        tale.retell(&net.drama, told);
        tale.is_asking = save.director_is_asked;
    }

    /// Gives the story its inputs, and brings it back to its question or its ending.
    fn go_on(&mut self, story: &mut Story, save: Save) -> Result<(), StoryError> {
        let net = self.net;
        if let Some(name) = &save.ending {
            match net.endings.find(self.renames.now(Kind::Ending, name)) {
                Some(ending) => story.status = Status::Ended(ending),
                None => self.misfits.push(format!("the story ended with `{name}`, which is gone")),
            }
        }
        for (step, mut input) in save.inputs {
            if let Input::Will { name, .. } | Input::Call { name } = &mut input {
                *name = self.renames.now(Kind::Will, name).to_owned();
            }
            match (input.target(net), self.step(step)) {
                (Ok(target), step) if step <= story.now() => story.apply(target, input),
                (Ok(target), step) => story.held_back.push_back((step, target, input)),
                (Err(error), _) => self.misfits.push(format!("an input is lost: {error}")),
            }
        }
        for (conflict, action) in &save.answers {
            let conflict = net.conflicts.find(&self.renamed(conflict));
            match conflict.zip(net.rules.find(&self.renamed(action))) {
                Some(answer) => story.run.luck.answers.push(answer),
                None => self.misfits.push(format!("the answer `{action}` fits no conflict")),
            }
        }
        if let Some(question) = save.question {
            let question: Vec<String> = question.iter().map(|it| self.renamed(it)).collect();
            let earlier = std::mem::take(&mut story.effects);
            if let Err(error @ StoryError::Stopped(_)) = story.catch_up() {
                return Err(error);
            }
            // The game has had this question once.
            if matches!(story.effects.front(), Some(Effect::Ask { actions, .. }) if *actions == question)
            {
                story.effects.pop_front();
            } else {
                let actions = list(question, "or");
                self.misfits.push(format!("the open question, {actions}, is not asked any more"));
            }
            story.effects = earlier.into_iter().chain(story.effects.drain(..)).collect();
        } else if net.turns {
            story.catch_up()?;
        }
        Ok(())
    }
}
