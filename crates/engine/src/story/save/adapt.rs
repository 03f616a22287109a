//! Recompiles the net for a save that it has no room for.
//!
//! A net has only the kinds of token that can arise from the plot's own start. A save from before a
//! patch can hold others, and its story then runs on a variant of the net that has them too.

use std::collections::{BTreeSet, HashMap, HashSet};

use petriplot_syntax::compose::IS_RUNNING;
use petriplot_syntax::plot::visit::rewrite;
use petriplot_syntax::plot::{
    Condition, Container, Expression, Manuscript, Name, Test, Tokens, With,
};
use petriplot_syntax::source::Span;

use super::episodes::{Episodes, owner};
use super::file::{Look, Save};
use super::write::looks;
use crate::story::Plot;

/// The most compilations in the search for tokens that the plot cannot hold.
const MAX_TRIES: usize = 64;

pub fn adapted(plot: &Plot, save: &Save, episodes: &Episodes) -> Plot {
    let net = &plot.net;
    let known = looks(net);
    let containers: HashSet<&str> = net.containers.names().collect();
    let held = save.tokens.iter().filter(|heap| heap.count() > 0).map(|heap| &heap.look);
    let strange = held.filter(|it| !known.contains(it) && containers.contains(&*it.container));
    let strange = Vec::from_iter(strange);
    if strange.is_empty() && episodes.iter().all(|it| it.late.is_none()) {
        return plot.clone();
    }
    let mut manuscript = Manuscript::clone(&plot.manuscript);
    let mut adapted = plot.clone();
    if !count_from_late_starts(&mut manuscript, episodes).is_empty() {
        adapted = plot.variant(&manuscript).unwrap_or(adapted);
    }
    // Such a token can make a `becomes` invalid. Bisection finds it, and keeps the others.
    let (mut left, mut tries) = (vec![&strange[..]], 0..MAX_TRIES);
    while let Some(some) = left.pop().filter(|it| !it.is_empty() && tries.next().is_some()) {
        let mut wider = manuscript.clone();
        allow(&mut wider, some);
        match plot.variant(&wider) {
            Some(variant) => (adapted, manuscript) = (variant, wider),
            None if some.len() > 1 => left.extend(some.chunks(some.len().div_ceil(2))),
            None => {}
        }
    }
    adapted
}

/// Declares each of these tokens with a count of 0, which gives the net a kind for it.
fn allow(plot: &mut Manuscript, looks: &[&Look]) {
    let name = |text: &str| Name::new(text, plot.span);
    let mut added = HashMap::<&str, Vec<Tokens>>::new();
    for look in looks {
        let colour = plot.colours.iter().find(|it| it.name.text == look.colour);
        let fields = colour.iter().flat_map(|it| &it.fields).filter_map(|field| {
            let text = look.fields.get(&field.name.text)?;
            let value = match field.words.is_empty() {
                true => Expression::Number(text.parse().ok()?),
                false => Expression::Variable(name(&format!("'{text}'"))),
            };
            Some((field.name.clone(), value))
        });
        added.entry(&look.container).or_default().push(Tokens {
            token: look.token.as_deref().map(name),
            colour: Some(name(&look.colour)),
            state: look.state.as_deref().map(name),
            with: With(fields.collect()),
            ..Tokens::of(name(&look.container), 0, plot.span)
        });
    }
    for container in &mut plot.containers {
        container.tokens.extend(added.remove(&*container.name.text).unwrap_or_default());
    }
}

/// Makes an episode that a patch has added count its durations from when it came, as a started one
/// does. Returns the containers whose ages now stand for such durations.
pub fn count_from_late_starts(plot: &mut Manuscript, episodes: &Episodes) -> BTreeSet<String> {
    let mut owned: Vec<(&Name, &mut Vec<Test>)> = Vec::new();
    owned.extend(plot.rules.iter_mut().map(|it| (&it.name, &mut it.tests)));
    owned.extend(plot.fires.iter_mut().map(|it| (&it.action, &mut it.tests)));
    owned.extend(
        plot.conflicts.iter_mut().filter_map(|it| Some((it.between.first()?, &mut it.tests))),
    );
    owned.extend(plot.nevers.iter_mut().map(|it| (&it.name, &mut it.tests)));
    for claim in &mut plot.possibles {
        owned.extend([(&claim.name, &mut claim.tests), (&claim.name, &mut claim.reach)]);
    }
    let mut timed = BTreeSet::new();
    for (name, tests) in owned {
        let Some(episode) = episodes.around(&name.text).rfind(|it| it.late.is_some()) else {
            continue;
        };
        let (space, running) =
            (format!("{}.", episode.name), format!("{}.{IS_RUNNING}", episode.name));
        let is_outer = |container: &Name| {
            owner(&container.text, IS_RUNNING)
                .is_some_and(|it| episode.name.starts_with(&format!("{it}.")))
        };
        rewrite(tests, &mut |test| {
            let (wait, is_reached) = match &test.condition {
                Condition::Reached(wait) => (Some(wait), true),
                Condition::Before(wait) => (Some(wait), false),
                // A parent that is started has made these of its episode's durations.
                Condition::Has(it) if is_outer(&it.container) => (it.age.as_ref(), true),
                Condition::Lacks(it) if is_outer(&it.container) => (it.age.as_ref(), false),
                Condition::Has(_)
                | Condition::Lacks(_)
                | Condition::Will(_)
                | Condition::World(_)
                | Condition::Situation(_)
                | Condition::Fired { .. }
                | Condition::Chance(_)
                | Condition::If(_)
                | Condition::All(_)
                | Condition::Any(_)
                | Condition::Not(_) => return,
            };
            let wait =
                wait.filter(|it| it.name.as_ref().is_none_or(|it| it.text.starts_with(&space)));
            if let Some(wait) = wait.filter(|it| it.timing.is_duration()) {
                let age = Some(wait.clone());
                let run = Tokens { age, ..one_of(&running, test.span) }.into();
                test.condition =
                    if is_reached { Condition::Has(run) } else { Condition::Lacks(run) };
                timed.insert(running.clone());
            }
        });
    }
    let changed = timed.clone();
    plot.containers.iter().for_each(|it| _ = timed.remove(&it.name.text));
    for name in timed {
        let token = Tokens { count: 0, ..one_of(&name, plot.span) };
        let name = token.container.clone();
        plot.containers.push(Container { name, tokens: vec![token], ..Container::default() });
    }
    changed
}

fn one_of(container: &str, span: Span) -> Tokens {
    Tokens::of(Name::new(container, span), 1, span)
}
