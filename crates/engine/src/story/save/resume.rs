//! Makes a story of a save that has been fitted to its plot.

use std::collections::{BTreeMap, HashMap};

use petriplot_syntax::plot::Step;
use petriplot_syntax::plot::glossary::IS_DUE;
use petriplot_syntax::source::list;

use super::actions::{Actions, has_fired};
use super::adjustment::{Adjustments, Harm, Part};
use super::file::Save;
use super::tokens::Placer;
use crate::director::History;
use crate::net::{Id, Named, Net, Rule};
use crate::step::{Cohort, Drawn, Known, Opening, Script, State, View};
use crate::story::guard::Guard;
use crate::story::manager::Status;
use crate::story::past::Past;
use crate::story::{Effect, Plot, Story, StoryError};

/// The save's state before any instant rule, its past, and the waits that it has drawn.
pub fn place(
    net: &Net,
    save: &Save,
    actions: &Actions,
    adjustments: &mut Adjustments,
) -> (State, Past, BTreeMap<Drawn, Step>) {
    let mut state = State { now: save.step.into(), cells: vec![0; net.cells], young: Vec::new() };
    let mut past = Past::empty(net);
    for (index, (rule, tally)) in net.rules.iter().zip(&actions.tallies).enumerate() {
        let Some(tally) = tally else { continue };
        (past.fired[index], past.earlier[index]) = (tally.fired, tally.earlier);
        rule.fired.into_iter().for_each(|cell| state.cells[cell] = tally.fired as i64);
    }
    for variable in net.variables.iter() {
        let saved = save.variables.get(variable.name()).and_then(|it| it.parse().ok());
        state.cells[variable.cell] = saved.unwrap_or(variable.initial);
    }
    let waits = Placer::place_all(net, save, &mut state, &mut past, adjustments);
    (state.singly(net), past, waits)
}

/// The story at the save's step, after any instant rules that a patch has made ready.
pub fn resume(
    plot: &Plot,
    save: Save,
    actions: &Actions,
    adjustments: &mut Adjustments,
) -> Result<Story, StoryError> {
    let (net, seed) = (&*plot.net, save.seed().unwrap_or_default());
    let (state, mut past, waits) = place(net, &save, actions, adjustments);
    report_missing(net, &state, actions, adjustments);
    past.young.clone_from(&state.young);
    let opening = match save.ending {
        Some(_) => Opening { state, ..Opening::default() },
        None => Opening::at(net, state, seed),
    };
    if let Some(halt) = opening.halt {
        return Err(StoryError::Stopped(halt.error(net)));
    }
    report_migrations(net, &opening.outcome.fired, adjustments);
    let mut run = plot.run(opening.state, seed);
    run.luck.times_ready =
        actions.tallies.iter().map(|it| it.as_ref().map_or(0, |it| it.ready)).collect();
    // Unless the plot or the release has changed, the seed draws the same again.
    let is_redrawn_alike = |cohort: &Cohort| {
        net.kinds[cohort.kind].watches.iter().all(|watch| {
            let drawn = Drawn { wait: watch.wait, kind: cohort.kind, serial: cohort.serial };
            waits.get(&drawn).is_none_or(|&it| it == run.luck.length(net, watch.wait, cohort))
        })
    };
    if !run.state().young.iter().all(is_redrawn_alike) {
        run.follow(Script { waits, ..Script::default() });
    }
    let mut story = Story::around(plot, seed, past, run);
    story.guard = Guard::restore(plot, &save.preloaded);
    replay(net, &mut story.history, &save, actions);
    story.effects.extend(save.effects.iter().cloned());
    story.record(story.now(), Some(&opening.outcome));
    (story.elapsed, story.horizon) = (save.elapsed, save.horizon.into());
    go_on(&mut story, plot, save, adjustments)?;
    Ok(story)
}

fn report_migrations(net: &Net, fired: &[Id<Rule>], adjustments: &mut Adjustments) {
    for name in net.variables.names().filter_map(|it| it.strip_suffix(IS_DUE)) {
        if fired.iter().any(|&rule| net.rules[rule].name() == name) {
            let message = format!("the migration `{name}` has run");
            adjustments.add(Harm::None, Part::Action, name, message);
        }
    }
}

/// Format 1 does not tell a new action from one that was never ready. But one that needs no will
/// or luck, and is ready now, is most likely new.
fn report_missing(net: &Net, state: &State, actions: &Actions, adjustments: &mut Adjustments) {
    let is_heir = |&(id, rule): &(Id<Rule>, &Rule)| {
        actions.tallies[id.index()].is_none()
            && rule.fired.is_some()
            && rule.open_tests.is_empty()
            && View { net, state }.is_due(rule, &mut Known)
    };
    if !actions.missing.is_empty() {
        let heir = net.rules.entries().find(is_heir).map(|(_, rule)| rule.name());
        for name in &actions.missing {
            adjustments.gone(Part::Action, name, heir, has_fired(name));
        }
    }
}

/// Actions that had fired before they were made plot points are taken to have come first.
fn replay(net: &Net, history: &mut History, save: &Save, actions: &Actions) {
    let by_name: HashMap<&str, Id<Rule>> = net.rules.names().zip(net.rules.ids()).collect();
    let told = Vec::from_iter(save.history.iter().filter_map(|name| by_name.get(&**name).copied()));
    let is_untold = |rule: &Id<Rule>| actions.fired(*rule) > 0 && !told.contains(rule);
    history.replay(&net.drama, net.drama.points.iter().map(|it| it.rule).filter(is_untold));
    history.replay(&net.drama, told);
    history.is_asking = save.director_is_asked;
}

/// Gives the story its inputs, and brings it back to its question or its ending.
fn go_on(
    story: &mut Story,
    plot: &Plot,
    save: Save,
    adjustments: &mut Adjustments,
) -> Result<(), StoryError> {
    let net = &*plot.net;
    if let Some(ending) = save.ending.and_then(|name| net.endings.find(&name)) {
        story.status = Status::Ended(ending);
    }
    for (step, input) in save.inputs {
        let target = input.target(net)?;
        match step.into() {
            step if step <= story.now() => story.apply(target, input),
            step => story.held_back.push_back((step, target, input)),
        }
    }
    for (conflict, action) in &save.answers {
        match net.conflicts.find(conflict).zip(net.rules.find(action)) {
            Some(answer) => story.run.luck.answers.push(answer),
            None => {
                let message = format!("the answer `{action}` fits no conflict");
                adjustments.add(Harm::Loss, Part::Question, conflict, message);
            }
        }
    }
    let Some(question) = save.question else {
        return if net.turns { story.catch_up() } else { Ok(()) };
    };
    let (earlier, step) = (std::mem::take(&mut story.effects), story.now());
    if let Err(error @ StoryError::Stopped(_)) = story.catch_up() {
        return Err(error);
    }
    let (name, choice) = (question.join(" "), list(&question, "or"));
    match story.effects.front() {
        // The game has had this question once.
        Some(Effect::Ask { actions, .. }) if *actions == question => _ = story.effects.pop_front(),
        Some(Effect::Ask { .. }) if story.now() == step => {
            let message = format!("the open question, {choice}, has changed, and is asked anew");
            adjustments.add(Harm::None, Part::Question, &name, message);
        }
        _ => {
            let message = format!("the open question, {choice}, is not asked any more");
            adjustments.add(Harm::Loss, Part::Question, &name, message);
        }
    }
    story.effects = earlier.into_iter().chain(story.effects.drain(..)).collect();
    Ok(())
}
