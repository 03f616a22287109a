//! Writes a manuscript as a plot file that reads back as the same plot.
//!
//! Every part is taken apart field by field, so that a new field does not compile until it is
//! written too.

mod drama;
pub mod names;
mod rules;
mod setting;
mod values;
mod world;

use std::collections::HashMap;

use self::rules::Home;
use super::grammar::INTENDED;
use super::read::VERSION;
use super::{
    Clock, Colour, Conflict, Container, Field, Fire, Firing, Goal, Length, Manuscript, Name,
    NamedValue, NamedWait, Often, Player, Possible, Resolve, Rule, Variable, WEEKDAYS, Want, Will,
};
use crate::source::{Slip, Tag};

/// The plot as XML. A name that the format does not allow is changed to one that it does, and
/// kept as the label.
pub fn write(plot: &Manuscript) -> String {
    let mut plot = plot.clone();
    names::mend(&mut plot);
    let answers = answers(&mut plot);
    let Manuscript {
        name,
        span: _,
        firing,
        turns,
        bare_net,
        is_generated: _,
        world,
        draft,
        clock,
        taste,
        setting,
        glossary: _,
        colours,
        variables,
        values,
        waits,
        wills,
        containers,
        rules,
        fires,
        conflicts,
        endings,
        nevers,
        possibles,
        players,
        episodes: _,
        retired,
        intended: _,
    } = &plot;
    Tag::new("plot")
        .unless("name", name.as_str(), "")
        .with("version", VERSION)
        .maybe("firing", (*firing == Firing::One).then_some("one"))
        .unless("turns", *turns, false)
        .unless("bare", *bare_net, false)
        .maybe("stage", world.as_ref().map(|_| "final"))
        .maybe("draft", draft.as_ref())
        .holding(world.iter().map(world::world))
        .holding(self::clock(*clock, setting.first_weekday))
        .holding(setting::setting(setting))
        .holding(colours.iter().map(colour))
        .holding(variables.iter().map(variable))
        .holding(values.iter().map(named_value))
        .holding(waits.iter().map(named_wait))
        .holding(wills.iter().map(will))
        .holding(containers_and_actions(containers, rules, fires))
        .holding(conflicts.iter().map(conflict))
        .holding(endings.iter().map(|ending| goal("ending", ending)))
        .holding(nevers.iter().map(|never| goal("never", never)))
        .holding(possibles.iter().map(possible))
        .holding(drama::director(*taste, rules))
        .holding(players.iter().map(player))
        .holding(
            retired
                .iter()
                .map(|(kind, name)| Tag::new("retired").with_any(&kind.to_string(), &name.text)),
        )
        .annotate(INTENDED, |element, name| {
            let kind = match element {
                "value" => "variable",
                "choice" | "migration" => "action",
                _ => element,
            };
            answers.get(&(kind.into(), name.into())).cloned()
        })
        .document()
}

/// The `intended` of each declaration that has one, by its kind and its name.
fn answers(plot: &mut Manuscript) -> HashMap<(String, String), String> {
    let (intended, mut answers) = (std::mem::take(&mut plot.intended), HashMap::new());
    plot.each_declaration(&mut |kind, name, _| {
        let slips: Vec<&str> = intended.at(name.span).map(Slip::name).collect();
        if !slips.is_empty() {
            answers.insert((kind.to_string(), name.text.clone()), slips.join(" "));
        }
    });
    answers
}

fn named_value(NamedValue { name, label, is }: &NamedValue) -> Tag {
    Tag::new("value").with("name", name).with("is", is).maybe("label", label.as_ref())
}

fn clock(clock @ Clock { start, step }: Clock, first_weekday: usize) -> Option<Tag> {
    let tag = Tag::new("clock")
        .with("start", Length::OnTheClock(start))
        .with("step", Length::Milliseconds(step))
        .unless("weekday", WEEKDAYS[first_weekday], WEEKDAYS[0]);
    (clock != Clock::default() || first_weekday > 0).then_some(tag)
}

fn colour(Colour { name, label, states, fields }: &Colour) -> Tag {
    let tag = Tag::new("colour").with("name", name).maybe("was", name.was.as_ref()).unless(
        "states",
        spaced(states),
        String::new(),
    );
    let renamed =
        |it: &Name| Some(Tag::new("state").with("name", it).with("was", it.was.as_ref()?));
    tag.holding(states.iter().filter_map(renamed))
        .holding(fields.iter().map(field))
        .maybe("label", label.as_ref())
}

fn field(field: &Field) -> Tag {
    let &Field { ref name, ref label, ref words, min, max, initial } = field;
    let tag = Tag::new("field").with("name", name).maybe("was", name.was.as_ref());
    match words.is_empty() {
        true => tag.unless("min", min, 0).with("max", max),
        false => tag.with("values", spaced(words)),
    }
    .unless("initial", field.show(initial), field.show(0.max(min).min(max)))
    .maybe("label", label.as_ref())
}

fn named_wait(NamedWait { name, label, wait }: &NamedWait) -> Tag {
    let tag = Tag::new("wait").with("name", name).maybe("was", name.was.as_ref());
    rules::wait(tag, "lasts", wait).maybe("label", label.as_ref())
}

fn variable(&Variable { ref name, ref label, min, max, initial, ref values }: &Variable) -> Tag {
    Tag::new("variable")
        .with("name", name)
        .maybe("was", name.was.as_ref())
        .unless("min", min, 0)
        .with("max", max)
        .unless("initial", initial, 0.max(min).min(max))
        .unless("values", values.join(" "), String::new())
        .maybe("label", label.as_ref())
}

fn will(Will { name, label }: &Will) -> Tag {
    let tag = Tag::new("will").with("name", name).maybe("was", name.was.as_ref());
    match label {
        // An element's text is read with its spacing evened out.
        Some(text) if text.split(' ').eq(text.split_ascii_whitespace()) => tag.text(text),
        _ => tag.maybe("label", label.as_ref()),
    }
}

/// The order of the rules can matter, so actions stand between the containers that hold triggers.
fn containers_and_actions(containers: &[Container], rules: &[Rule], fires: &[Fire]) -> Vec<Tag> {
    let mut triggers: HashMap<&str, (usize, Vec<&[Rule]>)> =
        containers.iter().map(|it| (it.name.text.as_str(), (0, Vec::new()))).collect();
    let mut actions = Vec::new();
    for rule in rules.chunk_by(|_, next| next.outcome_of.is_some()) {
        match rule[0].trigger_of.as_ref().and_then(|home| triggers.get_mut(home.text.as_str())) {
            Some((actions_before, held)) => {
                *actions_before = actions.len();
                held.push(rule);
            }
            None if rule[0].as_move().is_some() => {}
            None => actions.push(Home(None).action(rule)),
        }
    }
    let (mut tags, mut actions) = (Vec::new(), actions.into_iter().enumerate().peekable());
    for (container, fires) in containers.iter().zip(share_out(fires, containers)) {
        let (actions_before, triggers) = &triggers[container.name.text.as_str()];
        while let Some((_, action)) = actions.next_if(|(index, _)| index < actions_before) {
            tags.push(action);
        }
        tags.push(self::container(container, triggers, &fires));
    }
    tags.extend(actions.map(|(_, action)| action));
    tags
}

/// Assigns the `<fire>`s to containers. One means the same in any container, so each goes back to
/// the one that it came from, as far as that keeps their order.
fn share_out<'a>(fires: &'a [Fire], containers: &[Container]) -> Vec<Vec<&'a Fire>> {
    let (mut shares, mut home) = (vec![Vec::new(); containers.len()], 0);
    for fire in fires {
        let span = |&index: &usize| containers[index].name.span;
        let above = (home..containers.len()).rev().filter(|index| span(index) <= fire.span);
        home = above.max_by_key(span).unwrap_or(home);
        shares[home].push(fire);
    }
    shares
}

fn container(container: &Container, triggers: &[&[Rule]], fires: &[&Fire]) -> Tag {
    let Container { name, label, is_actor, colour, tokens } = container;
    let home = Home(Some(name));
    let fire = |Fire { span: _, action, tests }: &Fire| {
        Tag::new("fire").with("action", action).holding(home.tests(tests))
    };
    Tag::new("container")
        .with("name", name)
        .maybe("was", name.was.as_ref())
        .maybe("type", is_actor.then_some("actor"))
        .maybe("colour", colour.as_ref())
        .maybe("label", label.as_ref())
        .holding(tokens.iter().map(|tokens| home.tokens("token", "into", tokens)))
        .holding(triggers.iter().map(|rule| home.trigger(rule)))
        .holding(fires.iter().copied().map(fire))
}

fn conflict(Conflict { span: _, label, between, resolve, tests }: &Conflict) -> Tag {
    let resolve = match resolve {
        Resolve::First => "first",
        Resolve::Random => "random",
        Resolve::Ask => "ask",
    };
    Tag::new("conflict")
        .with("between", spaced(between))
        .with("resolve", resolve)
        .maybe("label", label.as_ref())
        .holding(Home(None).tests(tests))
}

fn goal(element: &'static str, Goal { name, span: _, label, tests, says, share }: &Goal) -> Tag {
    Tag::new(element)
        .with("name", name)
        .maybe("was", name.was.as_ref())
        .maybe("label", label.as_ref())
        .maybe("share", *share)
        .holding(Home(None).tests(tests))
        .holding(says.iter().map(rules::say))
}

fn possible(Possible { name, label, tests, ending, reach }: &Possible) -> Tag {
    Tag::new("possible")
        .with("name", name)
        .maybe("ending", ending.as_ref())
        .maybe("label", label.as_ref())
        .holding(Home(None).tests(tests))
        .holding(ending.is_none().then(|| Tag::new("reach").holding(Home(None).tests(reach))))
}

fn player(Player { name, label, aims, slips, reaction, pace, wants }: &Player) -> Tag {
    let want = |Want { will, often, tests }: &Want| {
        let tag = Tag::new("will").with("name", will);
        let tag = match often {
            Often::EachStep(p) => tag.with("p", p),
            Often::Rate { times, per } => tag.with("rate", format!("{times}/{per}")),
        };
        tag.holding(Home(None).tests(tests))
    };
    let tag =
        Tag::new("player").with("name", name).maybe("aims", aims.as_ref()).maybe("pace", *pace);
    let tag = tag.maybe("slips", *slips).maybe("reaction", *reaction);
    tag.maybe("label", label.as_ref()).holding(wants.iter().map(want))
}

fn spaced(names: &[Name]) -> String {
    names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(" ")
}
