//! Gives the draft's people bodies in the game, where the world has all that this takes.

use petriplot_engine::net::{Named, Net, Person};
use petriplot_syntax::lower::{ARRIVED, IDLING, WALKING, about};
use petriplot_syntax::plot::{Call, Manuscript, Name, Sort, World};
use petriplot_syntax::source::{Problem, Problems, list};

use super::bindings::Bindings;

/// All that the game would be told of `person`, and would tell.
fn calls(net: &Net, person: &Person) -> Vec<Call> {
    let (name, mut calls) = (Name::new(person.name(), person.origin.span), Vec::new());
    let effect = |effect, arguments: &[(&str, &str)]| about(Sort::Effect, effect, &name, arguments);
    for (_, it) in &person.kinds {
        let at = ("at", net.setting.places[it.place].name());
        calls.push(about(Sort::Event, ARRIVED, &name, &[at]));
        calls.extend([effect("create", &[at]), effect("plan", &[("plan", WALKING), at])]);
        let plans = it.doing.into_iter().flat_map(|it| [net.rules[it].name(), IDLING]);
        calls.extend(plans.map(|plan| effect("plan", &[("plan", plan)])));
    }
    calls
}

/// `net` is the draft's.
pub fn embody(
    plot: &mut Manuscript,
    net: &Net,
    world: &World,
    bindings: &Bindings,
    problems: &mut Problems,
) {
    for name in bindings.kept_people.iter().filter(|it| net.setting.people.find(&it.text).is_none())
    {
        let problem = Problem::error(name.span, format!("the draft has no person `{name}`"));
        problems.add(problem.suggest(&name.text, net.setting.people.names()));
    }
    let (world, mut unknown) = (world.clone().with_built_ins(), Vec::new());
    for (written, person) in plot.setting.people.iter_mut().zip(net.setting.people.iter()) {
        if bindings.kept_people.iter().any(|it| it.text == person.name()) {
            continue;
        }
        match calls(net, person).iter().try_for_each(|call| world.vet(call)) {
            Ok(()) => written.is_embodied = true,
            Err(cause) => unknown.push((person.name(), cause.message)),
        }
    }
    if let Some((first, cause)) = unknown.first() {
        let people = list(unknown.iter().map(|it| it.0), "and");
        let message =
            format!("the game is not told where {people} should go: for `{first}`, {cause}");
        let hint = format!(
            r#"have the world offer {ARRIVED}(actor, at) for them, or write <person name="{first}"><keep/></person>"#
        );
        problems.add(Problem::warning(bindings.root, message).hint(hint));
    }
}
