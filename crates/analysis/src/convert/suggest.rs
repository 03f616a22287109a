//! A first guess at each decision.

use std::collections::{BTreeSet, HashMap, HashSet};

use petriplot_engine::net::Named;
use petriplot_syntax::lower::ARRIVED;
use petriplot_syntax::plot::{
    Condition, Length, Name, Offer, Rule, Sort, Test, Timing, Tokens, Wait, World,
};
use petriplot_syntax::source::Tag;

use super::preconditions::describe;
use super::{Draft, Topic};

pub struct Suggestion {
    /// What the draft has here.
    pub note: Option<String>,
    pub tags: Vec<Tag>,
    /// Whether it is to leave the draft as it is.
    keeps: bool,
    /// An event that the world does not offer yet.
    pub new_event: Option<String>,
}

pub struct Adviser<'a> {
    draft: &'a Draft,
    world: &'a World,
    rules: HashMap<&'a str, &'a Rule>,
    tests: HashMap<&'a Topic, &'a Test>,
    actors: HashSet<&'a str>,
    events: Vec<&'a Offer>,
    /// The places of those that have a stem in their name.
    by_stem: HashMap<String, Vec<usize>>,
    /// And of those that need arguments, which may fit by these alone.
    with_arguments: Vec<usize>,
}

/// The wills, and all else for which the suggestion is to change something.
pub(super) fn questions(draft: &Draft) -> Vec<Topic> {
    let (empty, plot) = (World::default(), &draft.manuscript);
    let adviser = Adviser::new(draft, &empty);
    let tests = draft.preconditions.iter().filter(|it| it.is_time_or_chance());
    let shown = plot.rules.iter().filter(|rule| !rule.is_hidden);
    let effects = shown.map(|rule| Topic::Effects(rule.name.text.clone()));
    let others =
        tests.map(|it| it.topic.clone()).chain(effects).filter(|it| !adviser.suggest(it).keeps);
    plot.wills.iter().map(|it| Topic::Will(it.name.text.clone())).chain(others).collect()
}

/// A world that offers all the events that are suggested without one, and what people need.
pub fn starter_world(draft: &Draft) -> String {
    let empty = World::default();
    let adviser = Adviser::new(draft, &empty);
    let mut events: BTreeSet<_> =
        draft.questions.iter().filter_map(|it| adviser.suggest(it).new_event).collect();
    let setting = &draft.plot.net.setting;
    let actors = BTreeSet::from_iter(adviser.actors.into_iter().chain(setting.people.names()));
    let places = Vec::from_iter(setting.places.iter().map(Named::name));
    let types = [("actor", Vec::from_iter(actors)), ("location", places)].into_iter();
    let types = types.filter(|it| !it.1.is_empty());
    let types = types.map(|it| Tag::new("type").with("name", it.0).with("values", it.1.join(" ")));
    let arrived = (!setting.people.is_empty()).then(|| {
        events.remove(ARRIVED);
        let argument = |name| Tag::new("argument").with("name", name);
        let arguments = [argument("actor"), argument("at").with("type", "location")];
        Tag::new("event").with("name", ARRIVED).holding(arguments)
    });
    let events =
        arrived.into_iter().chain(events.iter().map(|it| Tag::new("event").with("name", it)));
    Tag::new("world").with("version", 1).holding(types).holding(events).document()
}

impl<'a> Adviser<'a> {
    pub fn new(draft: &'a Draft, world: &'a World) -> Self {
        let plot = &draft.manuscript;
        let actors = plot.containers.iter().filter(|it| it.is_actor);
        let events: Vec<_> = world.offers(Sort::Event).collect();
        let (mut by_stem, mut with_arguments) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (place, event) in events.iter().enumerate() {
            stems(&event.name.text).for_each(|stem| by_stem.entry(stem).or_default().push(place));
            with_arguments
                .extend(event.parameters.iter().any(|it| !it.is_optional).then_some(place));
        }
        Self {
            events,
            by_stem,
            with_arguments,
            draft,
            world,
            rules: plot.rules.iter().map(|rule| (rule.name.text.as_str(), rule)).collect(),
            tests: draft.preconditions.iter().map(|it| (&it.topic, &it.test)).collect(),
            actors: actors.map(|it| it.name.text.as_str()).collect(),
        }
    }

    pub fn suggest(&self, topic: &Topic) -> Suggestion {
        match topic {
            Topic::Will(name) => {
                let wills = &self.draft.plot.net.wills;
                let label = wills.find(name).and_then(|will| wills[will].origin.label.clone());
                let clues = [name, label.as_deref().unwrap_or_default()];
                Suggestion {
                    note: label.as_ref().map(|it| format!("“{it}”")),
                    ..self.event(&clues)
                }
            }
            Topic::Test { owner, .. } => self.test(owner, self.tests[topic]),
            Topic::Addition(action) | Topic::Effects(action) => {
                keep_unless(self.effects(self.rules[action.as_str()]))
            }
        }
    }

    /// An age usually stands for something that happens in the world, and so does the time of a
    /// container's trigger. The rest is the author's own pacing.
    fn test(&self, owner: &str, test: &Test) -> Suggestion {
        let home = self.rules.get(owner).and_then(|rule| rule.trigger_of.as_ref());
        let awaited = match (&test.condition, home) {
            (Condition::Has(tokens), _) => tokens.age.as_ref().map(|age| (age, names(tokens))),
            (Condition::Reached(time), Some(home)) => Some((time, vec![home.text.as_str()])),
            (
                Condition::Lacks(_)
                | Condition::Reached(_)
                | Condition::Before(_)
                | Condition::Will(_)
                | Condition::World(_)
                | Condition::Situation(_)
                | Condition::Fired { .. }
                | Condition::Chance(_)
                | Condition::If(_)
                | Condition::All(_)
                | Condition::Any(_)
                | Condition::Not(_),
                _,
            ) => None,
        };
        // An instant action may not test the world.
        let awaited = awaited.filter(|_| !self.rules.get(owner).is_some_and(|it| it.is_instant));
        let mut suggestion = awaited.map_or(keep_unless(Vec::new()), |(wait, names)| {
            let mut event = self.event(&[&[owner], &names[..]].concat());
            event
                .tags
                .push(Tag::new("time-out").with("after", self.time_out(wait, &test.condition)));
            event
        });
        suggestion.note = Some(format!("The draft has {}.", describe(test).1));
        suggestion
    }

    /// Twice as long as the draft usually waits.
    fn time_out(&self, wait: &Wait, condition: &Condition) -> Length {
        let clock = self.draft.manuscript.clock;
        let usual = match wait.timing {
            Timing::Exactly(length) | Timing::Exponential { mean: length } => length,
            Timing::Normal { mean, .. } => mean,
            Timing::Uniform { to, .. } | Timing::Triangular { to, .. } => to,
        };
        let ms = clock.steps(usual).unwrap_or(0).max(1).saturating_mul(2 * clock.step);
        match matches!(condition, Condition::Reached(_)) {
            true => Length::OnTheClock(ms.saturating_add(clock.start)),
            false => Length::Milliseconds(ms),
        }
    }

    /// The world's event that the `clues` fit best, or else a new one that is named after the first.
    fn event(&self, clues: &[&str]) -> Suggestion {
        let new_event = clues[0].split(|c| !Name::allows(c)).filter(|it| !it.is_empty());
        let new_event = Some(new_event.collect::<Vec<_>>().join("-")).filter(|it| !it.is_empty());
        let new_event = new_event.unwrap_or("unnamed".into());
        let known: HashSet<String> = clues.iter().copied().flat_map(stems).collect();
        let namesake = self.world.offer(Sort::Event, &new_event);
        let best = namesake.map(|it| self.fit(it, clues, &known)).or_else(|| {
            let named = known.iter().filter_map(|stem| self.by_stem.get(stem)).flatten();
            let places: BTreeSet<_> = named.chain(&self.with_arguments).collect();
            let fits = places.into_iter().map(|&place| self.fit(self.events[place], clues, &known));
            fits.filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score)
        });
        let (tag, new_event) = match best {
            Some((_, tag)) => (tag, None),
            None => (Tag::new("event").with("name", &new_event), Some(new_event)),
        };
        Suggestion { note: None, tags: vec![tag], keeps: false, new_event }
    }

    /// An event fits if the clues speak of its name, or give all of its arguments. `known` has
    /// their stems.
    fn fit(&self, offer: &Offer, clues: &[&str], known: &HashSet<String>) -> (usize, Tag) {
        let named = stems(&offer.name.text).filter(|stem| known.contains(stem)).count();
        let mut unused: Vec<&str> = clues.iter().flat_map(|it| it.split([' ', '-', '.'])).collect();
        unused.extend(clues);
        let (mut tag, mut given, mut missing) = (Tag::new("event").with("name", &offer.name), 0, 0);
        for parameter in offer.parameters.iter().filter(|it| !it.is_optional) {
            let mut values = self.world.values(parameter).into_iter().flatten().map(|it| &*it.text);
            let value = values.find(|value| unused.contains(value));
            unused.retain(|&word| Some(word) != value);
            *(if value.is_some() { &mut given } else { &mut missing }) += 1;
            tag = tag.with_any(&parameter.name.text, value.unwrap_or("?"));
        }
        (if named > 0 || missing == 0 { 2 * named + given } else { 0 }, tag)
    }

    /// An actor that is put is created, and one that changes its state gets a plan.
    fn effects(&self, rule: &Rule) -> Vec<Tag> {
        let is_actor = |name: &Name| self.actors.contains(name.text.as_str());
        let effect = |name, actor| Tag::new("effect").with("name", name).with("actor", actor);
        let made = rule.puts.iter().filter(|put| is_actor(&put.container));
        let moved = rule.takes.iter().filter_map(|take| take.onward.as_ref());
        // What the player wills, the game has shown already.
        let is_willed = rule.tests.iter().any(|test| matches!(test.condition, Condition::Will(_)));
        let plans = moved
            .filter(|it| is_actor(&it.to) && !is_willed)
            .filter_map(|it| Some(effect("plan", &it.to).with("plan", it.becomes.as_ref()?)));
        made.map(|put| effect("create", &put.container)).chain(plans).collect()
    }
}

fn keep_unless(tags: Vec<Tag>) -> Suggestion {
    Suggestion { note: None, keeps: tags.is_empty(), tags, new_event: None }
}

fn names(tokens: &Tokens) -> Vec<&str> {
    let names = [&tokens.container].into_iter().chain(&tokens.token).chain(&tokens.state);
    names.map(|name| name.text.as_str()).collect()
}

/// The starts of the longer words, so that `arriving` meets `arrived`.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() > 2);
    words.map(|word| word.to_lowercase().chars().take(4).collect()).filter(|stem| stem != "the")
}
