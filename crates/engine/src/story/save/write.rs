//! Writes a story as a save.

use std::collections::HashSet;

use petriplot_syntax::form;
use petriplot_syntax::plot::{Sort, Step};
use petriplot_syntax::source::Span;

use super::episodes::started_by;
use super::file::{ActionCounts, Batch, Declared, Look, Save, TokenGroup, Waits, hash};
use crate::net::{Id, Kind, Named, Net, Rule, Wait};
use crate::story::input::Input;
use crate::story::{Plot, Story};

impl Save {
    pub fn of(story: &Story) -> Self {
        let (net, state, luck) = (&*story.plot.net, story.run.state(), &story.run.luck);
        let mut times = Waits::new();
        for clock in state.young.iter().filter(|it| net.kinds[it.kind].container.is_none()) {
            times.extend(waits(net, clock.kind, |wait| luck.length(net, wait, clock)));
        }
        let tally = |(id, rule): (Id<Rule>, &Rule)| {
            let (fired, ready) = (story.past.fired[id.index()], luck.times_ready[id.index()]);
            let earlier = story.past.earlier[id.index()];
            (rule.name().into(), ActionCounts { fired, ready, shape: shape(net, rule), earlier })
        };
        let values =
            net.variables.iter().map(|it| (it.name().into(), state.cells[it.cell].to_string()));
        let answers = (luck.answers.iter())
            .map(|&(id, rule)| (net.conflicts[id].name().into(), net.rules[rule].name().into()));
        let initial = first_counts(net);
        let heaps = net.kinds.ids().filter_map(|id| heap(story, id, initial[id.index()]));
        let mut tokens = Vec::from_iter(heaps);
        let original = &*story.plot().net;
        if original.kinds.len() < net.kinds.len() {
            let made = looks(original);
            tokens.iter_mut().for_each(|it| it.is_left_over = !made.contains(&it.look));
        }
        Self {
            plot: net.name.clone(),
            seed: story.seed.to_string(),
            start_ms: net.clock.start,
            step_ms: net.clock.step,
            elapsed: story.elapsed,
            step: story.step(),
            horizon: story.horizon as u32,
            ending: story.ending().map(str::to_owned),
            containers: net
                .containers
                .iter()
                .filter(|it| !it.is_bag)
                .map(|it| it.name().into())
                .collect(),
            tokens,
            times,
            variables: values.collect(),
            actions: net.rules.entries().map(tally).collect(),
            inputs: inputs(story),
            answers: answers.collect(),
            question: story.question().map(|it| it.into_iter().map(str::to_owned).collect()),
            history: story
                .history
                .rules(&net.drama)
                .iter()
                .map(|&it| net.rules[it].name().into())
                .collect(),
            director_is_asked: story.history.is_asking,
            effects: story.effects.iter().cloned().collect(),
            preloaded: story.guard.preloaded(net),
            declared: Some(declared(&story.plot)),
        }
    }
}

fn declared(plot: &Plot) -> Declared {
    let net = &plot.original().net;
    let labelled = net.variables.iter().filter(|it| !it.values.is_empty());
    let words = plot.manuscript.colours.iter().flat_map(|colour| {
        colour.fields.iter().filter(|it| !it.words.is_empty()).map(|field| {
            let words = field.words.iter().map(|word| word.text.clone());
            (format!("{}.{}", colour.name, field.name), words.collect())
        })
    });
    let offers =
        net.world.iter().flat_map(|it| it.offers(Sort::Event).chain(it.offers(Sort::Fact)));
    let is_kept = |kind: &&Kind| kind.container.is_some_and(|it| !net.containers[it].is_bag);
    Declared {
        turns: net.turns,
        labels: labelled.map(|it| (it.name().into(), (it.min, it.values.to_vec()))).collect(),
        words: words.collect(),
        tokens: net.kinds.iter().filter(is_kept).filter_map(|it| it.token.clone()).collect(),
        inputs: offers.map(|it| it.name.text.clone()).collect(),
    }
}

/// By kind, how many tokens the story or their episode starts with.
pub fn first_counts(net: &Net) -> Vec<u64> {
    let mut counts = vec![0; net.kinds.len()];
    let starts = net.rules.iter().filter(|rule| started_by(rule).is_some());
    let puts = net.initial.iter().chain(starts.flat_map(|rule| &rule.puts));
    puts.for_each(|put| counts[put.kind.index()] += u64::from(put.count));
    counts
}

/// None for the clock.
pub fn look(net: &Net, kind: Id<Kind>) -> Option<Look> {
    let Kind { container, token, colour, state, fields, .. } = &net.kinds[kind];
    Some(Look {
        // The odds of outcomes are the plot's to say, and no part of a save.
        container: Some(&net.containers[(*container)?]).filter(|it| !it.is_bag)?.name().into(),
        token: token.clone(),
        colour: colour.clone(),
        state: state.clone(),
        fields: fields.iter().cloned().collect(),
    })
}

/// The looks of all the kinds that the net has.
pub fn looks(net: &Net) -> HashSet<Look> {
    net.kinds.ids().filter_map(|kind| look(net, kind)).collect()
}

/// The waits that a token of `kind` draws once.
pub fn drawn_waits(net: &Net, kind: Id<Kind>) -> impl Iterator<Item = Id<Wait>> {
    let waits = net.kinds[kind].watches.iter().map(|watch| watch.wait);
    waits.filter(|&wait| net.waits[wait].law.is_drawn() && !net.waits[wait].redraw)
}

fn waits(net: &Net, kind: Id<Kind>, length: impl Fn(Id<Wait>) -> Step) -> Waits {
    let entry = |wait| (net.waits[wait].site.name.clone(), length(wait).unsigned_abs());
    drawn_waits(net, kind).map(entry).collect()
}

/// None if there is nothing to say of `kind`.
fn heap(story: &Story, kind: Id<Kind>, initial: u64) -> Option<TokenGroup> {
    let (net, state) = (&*story.plot.net, story.run.state());
    let arrivals = net.kinds[kind].arrivals.map_or(0, |cell| state.cells[cell].unsigned_abs());
    if state.cells[kind.index()] == 0 && initial == 0 && arrivals == 0 {
        return None;
    }
    let settled = story.past.settled[kind.index()].iter().map(|&(born, count)| Batch {
        count,
        born: born as u32,
        serial: None,
        waits: waits(net, kind, |wait| net.waits[wait].law.shortest),
    });
    let young = state.young_of(kind).iter().map(|cohort| Batch {
        count: cohort.count,
        born: cohort.born as u32,
        serial: Some(cohort.serial),
        waits: waits(net, kind, |wait| story.run.luck.length(net, wait, cohort)),
    });
    Some(TokenGroup {
        look: look(net, kind)?,
        initial,
        arrivals,
        batches: settled.chain(young).collect(),
        is_left_over: false,
    })
}

/// A hash of what an unnamed trigger does. It identifies the trigger wherever it stands in its
/// container, and in either form.
pub fn shape(net: &Net, rule: &Rule) -> Option<String> {
    shape_by(net, rule, |span| form::element_at(&net.sources, span).and_then(form::as_xml))
}

/// The same as release 0.1.0 saved it, which went by the order of attributes too.
pub fn shape_as_written(net: &Net, rule: &Rule) -> Option<String> {
    shape_by(net, rule, |_| None)
}

fn shape_by(net: &Net, rule: &Rule, respelt: impl Fn(Span) -> Option<String>) -> Option<String> {
    let text = |span| respelt(span).unwrap_or_else(|| net.sources.text(span).into());
    let words = |span| text(span).split_whitespace().collect::<String>();
    rule.trigger_of.filter(|_| rule.name().contains('#')).map(|_| {
        let mut parts: Vec<String> = rule.takes.iter().map(|it| words(it.pattern.span)).collect();
        rule.tests().for_each(|test| test.walk(&mut |test, _| parts.push(words(test.span))));
        parts.extend(rule.puts.iter().map(|put| format!("{} {}", put.count, net.kinds[put.kind])));
        hash(parts.join("\n"))
    })
}

fn inputs(story: &Story) -> Vec<(u32, Input)> {
    let wills = story.plot.net.wills.entries();
    let wills = wills.filter(|&(id, will)| will.call.is_none() && story.is_wanted(id));
    let wills = wills.map(|(_, will)| Input::Will { name: will.name().into(), on: true });
    let facts = (story.facts.iter().cloned()).map(|(name, arguments)| Input::Fact {
        name,
        arguments,
        holds: true,
    });
    let events = story.events.iter().cloned().map(|(will, name, arguments)| {
        match story.plot.net.wills[will].call {
            Some(_) => Input::Event { name, arguments },
            None => Input::Call { name },
        }
    });
    let later = story.held_back.iter().map(|(step, _, input)| (*step as u32, input.clone()));
    wills.chain(facts).chain(events).map(|input| (story.step(), input)).chain(later).collect()
}
