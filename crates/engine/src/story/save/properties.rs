//! Save, apply a random patch, restore.

use std::collections::BTreeMap;

use petriplot_testkit::{Case, Xml, for_each_case, random_plot};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Adjustment, Part};
use crate::net::Named;
use crate::testing::{for_random_plots, scaled, text_of};
use crate::{Effect, Loader, MemoryFiles, Plot, Story, StoryError};

/// Pieces of a random plot's text, and what to put in their place.
type Patch = &'static [(&'static str, &'static str)];

const HARMLESS: [Patch; 13] = [
    &[("\"hall\"", "\"lobby\""), ("name=\"lobby\"", "name=\"lobby\" was=\"hall\"")],
    &[("r0", "first"), ("name=\"first\"", "name=\"first\" was=\"r0\"")],
    &[("coin", "cash"), ("name=\"cash\"", "name=\"cash\" was=\"coin\"")],
    &[("\"mood\"", "\"temper\""), ("name=\"temper\"", "name=\"temper\" was=\"mood\"")],
    &[("<field name=\"hat\"", "<field name=\"age\" max=\"3\" initial=\"2\"/><field name=\"hat\"")],
    &[(
        "</plot>",
        "<container name=\"new\"><token/></container><variable name=\"z\" max=\"1\"/></plot>",
    )],
    &[(" + 1\"", " + 2\""), (" = 1\"", " = 0\"")],
    &[("becomes=\"angry\"", "becomes=\"calm\"")],
    &[("<token state=\"calm\"", "<token state=\"angry\"")],
    &[("uniform(1, 3)", "uniform(5, 9)"), ("exponential(2)", "2")],
    &[("age=\"2\"", "age=\"uniform(3, 8)\" "), ("age=\"1\"", "age=\"7\"")],
    &[("times=\"1\"", "times=\"2\"")],
    &[("max=\"2\"", "max=\"5\""), ("'on'", "'worn'"), ("off on", "off worn")],
];

const HARMFUL: [Patch; 6] = [
    &[("\"yard\"", "\"garden\"")],
    &[("r1", "second")],
    &[("angry", "cross")],
    &[("\"ann\"", "\"bob\"")],
    &[("hat", "cap")],
    &[("max=\"2\"", "max=\"1\"")],
];

const WILLS: [&str; 3] = ["push", "pull", "sing"];

/// A will to want, and the seconds that then pass.
type Move = (&'static str, u64);

fn random_moves(rng: &mut Xoshiro256PlusPlus) -> Vec<Move> {
    let count = rng.random_range(0..8);
    (0..count).map(|_| (*WILLS.choose(rng).unwrap(), rng.random_range(0..150))).collect()
}

/// A plot, its patches, and the moves before the save and after it.
#[derive(Clone)]
struct Update {
    xml: Xml,
    patches: Vec<Patch>,
    before: Vec<Move>,
    after: Vec<Move>,
}

fn random_update(seed: u64) -> Update {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let before = random_moves(&mut rng);
    let mut patches = Vec::from_iter(HARMLESS.into_iter().filter(|_| rng.random_bool(0.25)));
    patches.extend(HARMFUL.choose(&mut rng).filter(|_| seed.is_multiple_of(3)));
    Update { xml: Xml(random_plot(seed)), patches, before, after: random_moves(&mut rng) }
}

impl Case for Update {
    fn show(&self) -> String {
        let Self { xml, patches, before, after } = self;
        format!("{}\npatches: {patches:?}\nbefore: {before:?}\nafter: {after:?}", xml.0)
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        let parts = ((self.patches, self.xml), (self.before, self.after));
        parts.smaller().map(|((patches, xml), (before, after))| Self {
            xml,
            patches,
            before,
            after,
        })
    }

    fn is_valid(&self) -> bool {
        self.xml.is_valid()
    }
}

/// The names of the story's wills begin with `prefix`.
fn play(story: &mut Story, moves: &[Move], prefix: &str) -> Vec<Effect> {
    for &(will, seconds) in moves {
        if let Some(answer) = story.question().map(|actions| actions[0].to_owned()) {
            story.answer(&answer).unwrap();
        }
        // In a plot of turns it may be refused.
        _ = story.want(&format!("{prefix}{will}"));
        story.advance(scaled(story, seconds)).unwrap();
    }
    std::iter::from_fn(|| story.next_effect()).collect()
}

/// All that a player has, under the names that it had before any harmless patch.
fn belongings(story: &Story) -> BTreeMap<(&'static str, String), i64> {
    let (net, mut all) = (&story.plot.net, BTreeMap::new());
    let mut add = |what, name: String, count: i64| {
        let old = [("lobby", "hall"), ("first", "r0"), ("cash", "coin"), ("worn", "on")];
        let name = old.iter().fold(name, |name, (new, old)| name.replace(new, old));
        *all.entry((what, name)).or_default() += count;
    };
    for container in net.containers.iter().filter(|it| !it.is_bag && it.name() != "new") {
        for mut it in story.tokens(container.name()).unwrap() {
            it.fields.remove("age");
            let name =
                format!("{} {:?} {:?} {:?}", container.name(), it.token, it.state, it.fields);
            add("token", name, it.count.into());
            add("count", container.name().into(), it.count.into());
        }
    }
    ["x", "y"].into_iter().for_each(|it| add("variable", it.into(), story.variable(it).unwrap()));
    let fired = net.rules.names().zip(&story.past.fired).filter(|it| *it.1 > 0);
    fired.for_each(|(name, &fired)| add("action", name.into(), fired as i64));
    all
}

#[test]
fn a_patch_changes_nothing_that_it_does_not_report_and_a_harmless_one_restores() {
    let mut compared = 0;
    for_each_case(300, random_update, |Update { xml: Xml(xml), patches, before, after }, seed| {
        let mut old = Story::new(&Plot::parse("random.xml", xml).unwrap(), seed);
        play(&mut old, before, "");
        let is_harmless = patches.iter().all(|patch| HARMLESS.contains(patch));
        let edits = patches.iter().copied().flatten();
        let xml = edits.fold(xml.clone(), |xml, (old, new)| xml.replace(old, new));
        // An ending cannot test a wait that a patch has made a drawn one.
        let Ok(patched) = Plot::parse("random.xml", xml) else { return };
        let save = old.save().unwrap();
        let (mut new, misfits) = Story::salvage(&patched, &save).unwrap();
        let adjustments = new.adjustments().to_vec();
        let context = format!("{adjustments:#?}");
        match Story::restore(&patched, &save) {
            Ok(_) => assert!(adjustments.iter().all(|it| !it.misfit && !it.lost), "{context}"),
            Err(StoryError::Misfit(listed)) => assert_eq!(listed, misfits),
            Err(error) => panic!("{error}"),
        }
        // New rules may not ask what the old ones did.
        let is_fair = |it: &Adjustment| !it.misfit || it.kind == Part::Question;
        assert!(!is_harmless || adjustments.iter().all(is_fair), "{context}");

        let again = Story::restore(&patched, new.save().unwrap());
        let has_fired = new.effects.iter().any(|it| matches!(it, Effect::Fired { .. }));
        if !has_fired {
            let [mut before, mut after] = [&old, &new].map(belongings);
            let is_reported = |what| {
                adjustments.iter().any(|it| match it.kind {
                    Part::Container => what == "token" || what == "count",
                    Part::Token if !is_harmless => what == "token" || what == "count",
                    Part::State | Part::Field => what == "token" && !is_harmless,
                    kind => kind.word() == what && !is_harmless,
                })
            };
            before.retain(|key, _| !is_reported(key.0));
            after.retain(|key, _| !is_reported(key.0));
            assert_eq!(before, after, "{context}");
            compared += 1;
        }
        let mut again = again.unwrap();
        assert_eq!(play(&mut again, after, ""), play(&mut new, after, ""));
    });
    assert!(compared > 150, "{compared}");
}

#[test]
fn an_episode_goes_on_alike_when_it_is_made_to_repeat_or_no_longer() {
    for_random_plots(80, |plot, seed| {
        let xml = text_of(plot);
        let (head, _) = xml.split_once('\n').unwrap();
        let [old, new] = [seed % 2 == 0, seed % 2 == 1].map(|repeats| {
            let story = format!(
                r#"{head}<episode name="it" file="it.xml" repeats="{repeats}"/>
                <action name="go" instant="true" times="1"><start episode="it"/></action></plot>"#
            );
            let files = MemoryFiles::from_iter([("it.xml", xml)]);
            Loader::new().files(files).parse("story.xml", story).unwrap()
        });
        let (mut rng, mut old) = (Xoshiro256PlusPlus::seed_from_u64(seed), Story::new(&old, seed));
        play(&mut old, &random_moves(&mut rng), "it.");
        let moves = random_moves(&mut rng);
        let mut new = Story::restore(&new, old.save().unwrap()).unwrap();
        assert_eq!(play(&mut new, &moves, "it."), play(&mut old, &moves, "it."));
    });
}
