//! Holds each proof about a patch to real saves, which a game makes and restores.

use std::collections::BTreeMap;
use std::time::Duration;

use petriplot_engine::net::Named;
use petriplot_engine::story::save::Scripted;
use petriplot_engine::{Loader, MemoryFiles, Plot, Story};
use petriplot_testkit::{Xml, for_each_case, random_plot};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Fault, Patch, PatchFindings, Proof};
use crate::check::{Answer, Inquiry, Polish, Question};
use crate::explore::Budget;
use crate::host::Context;

/// Pieces of a random plot's text, and what to put in their place.
type Edit = &'static [(&'static str, &'static str)];

const EDITS: &[Edit] = &[
    // Renamed, and said to be.
    &[("\"hall\"", "\"lobby\""), ("name=\"lobby\"", "name=\"lobby\" was=\"hall\"")],
    &[("r0", "first"), ("name=\"first\"", "name=\"first\" was=\"r0\"")],
    &[("ending0\"", "close\" was=\"ending0\"")],
    // Renamed or narrowed, and not.
    &[("\"yard\"", "\"garden\"")],
    &[("r1", "second")],
    &[("angry", "cross")],
    &[("\"ann\"", "\"bob\"")],
    &[("ending1", "finale")],
    &[("\"x\" max=\"2\"", "\"x\" max=\"1\"")],
    &[("\"x\" max=\"2\"", "\"x\" max=\"4\"")],
    // Tuned.
    &[("So it goes.", "And so on.")],
    &[(" + 1\"", " + 2\""), (" = 1\"", " = 0\"")],
    &[("x == 0", "x == 1"), ("x lt 2", "x lt 1")],
    &[("becomes=\"angry\"", "becomes=\"calm\"")],
    &[("<token state=\"calm\"", "<token state=\"angry\"")],
    &[("uniform(1, 3)", "uniform(3, 5)"), ("exponential(2)", "2")],
    &[("age=\"2\"", "age=\"5\""), ("age=\"1\"", "age=\"3\"")],
    &[("before=\"4\"", "before=\"2\""), ("before=\"3\"", "before=\"1\"")],
    &[("times=\"1\"", "times=\"2\"")],
    &[("times=\"2\" ", "times=\"1\" "), ("times=\"2\">", "times=\"1\">")],
    &[("<field name=\"hat\"", "<field name=\"age\" max=\"3\" initial=\"2\"/><field name=\"hat\"")],
    // New tests, of what the old plot has forgotten or never had.
    &[("</ending>", "<has in=\"hall\" age=\"3\"/></ending>")],
    &[("</ending>", "<lacks in=\"yard\" age=\"4\"/></ending>")],
    &[("</ending>", "<not><fired action=\"r1\" times=\"2\"/></not></ending>")],
    &[("</ending>", "<time before=\"6\"/></ending>")],
    &[(
        "<will name=\"push\"/><move",
        "<will name=\"push\"/><lacks in=\"attic\" age=\"uniform(2, 4)\"/><move",
    )],
    &[("</ending>", "<has in=\"notes\"/></ending>"), ("</plot>", NOTE_BY_R0)],
    &[("</ending>", "<has in=\"notes\"/></ending>"), ("</plot>", NOTE_BY_MIGRATION)],
    &[("</ending>", "<lacks in=\"fuse\" age=\"2\"/></ending>"), ("</plot>", FUSE)],
    // New parts.
    &[(
        "<container name=\"attic\" colour=\"mood\">",
        "<container name=\"attic\" colour=\"mood\"><token token=\"cat\" state=\"calm\"/>",
    )],
    &[(
        "</plot>",
        "<will name=\"hum\"/><action name=\"hum\"><will name=\"hum\"/><clear in=\"hall\"/></action></plot>",
    )],
    &[("</plot>", "<action name=\"rot\"><take from=\"yard\" age=\"2\"/></action></plot>")],
    &[(
        "</plot>",
        "<action name=\"tidy\" instant=\"true\" times=\"1\"><move from=\"hall\" to=\"attic\"/></action></plot>",
    )],
    &[(
        "</plot>",
        "<migration name=\"calm\"><if test=\"x gt 0\"/><set variable=\"x\" to=\"0\"/></migration></plot>",
    )],
    &[("</plot>", "<ending name=\"late\"><time reached=\"7\"/></ending></plot>")],
    // Of the story around an episode.
    &[("repeats=\"false\"", "repeats=\"true\" ")],
    &[("repeats=\"true\"/", "repeats=\"false\" /")],
    &[("<start episode=\"it\"/>", "")],
];

const NOTE_BY_R0: &str = r#"<container name="notes"/>
<action name="note" times="1"><will name="sing"/><not><fired action="r0"/></not><put into="notes"/></action></plot>"#;
const NOTE_BY_MIGRATION: &str = r#"<container name="notes"/>
<action name="note" times="1"><time before="1"/><put into="notes"/></action>
<migration name="give"><put into="notes"/></migration></plot>"#;
const FUSE: &str = r#"<container name="fuse"><token/></container></plot>"#;

/// A way out that some states have, so that more plots have no dead end to begin with.
const EXITS: [&str; 3] = [
    r#"<action name="leave" times="1"><will name="sing"/></action>
    <ending name="left"><fired action="leave"/></ending></plot>"#,
    r#"<action name="soothe"><will name="pull"/><set variable="x" to="0"/></action>
    <action name="leave" times="1"><will name="sing"/><if test="x == 0"/></action>
    <ending name="left"><fired action="leave"/></ending></plot>"#,
    "</plot>",
];

/// Its start is needed no more once an edit has removed it.
const STORY: &str = r#"<will name="go"/><episode name="it" file="it.xml" repeats="REPEATS"/>
<action name="go" times="3"><will name="go"/><start episode="it"/></action>
<ending name="over"><ended episode="it"/><fired action="go"/></ending>"#;

const WORK: u64 = 600_000;
const PLAYS: u64 = 6;
const STEPS: usize = 9;

fn random_update(seed: u64) -> (Vec<Edit>, Xml) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let xml = random_plot(seed).replace("</plot>", EXITS.choose(&mut rng).unwrap());
    let applies = |edit: &&Edit| {
        edit.iter().any(|it| xml.contains(it.0) || (is_episode(seed) && STORY.contains(&it.0[..5])))
    };
    let (edits, count) =
        (Vec::from_iter(EDITS.iter().filter(applies).copied()), rng.random_range(1..=2));
    (edits.sample(&mut rng, count).copied().collect(), Xml(xml))
}

fn is_episode(seed: u64) -> bool {
    seed.is_multiple_of(5)
}

fn load(xml: &str, edits: &[Edit], seed: u64) -> Option<Plot> {
    let edited = |text: &str| {
        edits.iter().copied().flatten().fold(text.to_owned(), |text, it| text.replace(it.0, it.1))
    };
    if !is_episode(seed) {
        return Plot::parse("random.xml", edited(xml)).ok();
    }
    let (head, _) = xml.split_once('\n')?;
    let story = STORY.replace("REPEATS", &seed.is_multiple_of(2).to_string());
    let is_of_story =
        |edit: &&Edit| edit[0].0.starts_with("repeats") || edit[0].0.starts_with("<start");
    let story =
        edits.iter().filter(is_of_story).fold(story, |text, it| text.replace(it[0].0, it[0].1));
    let files = MemoryFiles::from_iter([("it.xml", edited(xml))]);
    Loader::new().files(files).parse("story.xml", format!("{head}{story}</plot>")).ok()
}

/// By ending, whether the story can come to it. With no ending, whether it can go on. None if that
/// takes too long.
fn outlook(story: &Story, budget: &Budget) -> Option<Vec<bool>> {
    let (net, state) = story.position();
    if let Some(ending) = story.ending() {
        return Some(net.endings.names().map(|it| it == ending).collect());
    } else if net.endings.is_empty() {
        let can_go_on =
            crate::check::exhaustive::can_go_on(&net, &state, &mut budget.ration(WORK, 1 << 22));
        return can_go_on.map(|it| vec![it]);
    }
    let (questions, start) = (net.endings.ids().map(Question::Ending).collect(), Some(&state));
    let inquiry =
        Inquiry { start, questions, polish: Polish::None, work: WORK, ..Inquiry::new(&net, None) };
    let answers = inquiry.run(budget).answers.into_values();
    answers
        .map(|it| (!matches!(it, Answer::Unknown)).then_some(matches!(it, Answer::Yes(_))))
        .collect()
}

/// What some saves show.
#[derive(Default, Debug)]
struct Seen {
    saves: usize,
    /// A save that is refused or that the patch leaves in a dead end, and one that is in a dead end
    /// both before and after.
    stranded: Option<String>,
    stuck: Option<String>,
    lost: Vec<String>,
}

/// Plays as a game would, and restores the save after every call.
fn try_saves(patch: Patch, seed: u64, budget: &Budget) -> Seen {
    let (mut rng, mut seen) = (Xoshiro256PlusPlus::seed_from_u64(seed), Seen::default());
    let (wills, mut known) = (Vec::from_iter(patch.old.wills()), foldhash::HashSet::default());
    for _ in 0..PLAYS {
        let mut story = Story::new(patch.old, rng.random());
        for step in 0..STEPS {
            let Ok(save) = story.save() else { break };
            seen.saves += 1;
            match Story::restore(patch.new, &save) {
                Err(_) => seen.stranded = Some(save),
                Ok(_) if story.question().is_some() => {}
                Ok(restored) if known.insert((story.position().1, restored.position().1)) => {
                    seen.compare(patch, [&story, &restored], save, budget);
                }
                Ok(_) => {}
            }
            if let Some(answer) =
                story.question().map(|it| it.choose(&mut rng).unwrap().to_string())
            {
                _ = story.answer(&answer);
                continue;
            }
            for will in &wills {
                // In a plot of turns it may be refused.
                _ = if rng.random_bool(0.3) { story.want(will) } else { story.withdraw(will) };
            }
            _ = story.advance(
                Duration::from_millis(patch.old.net.clock.step as u64) * u32::from(step > 0),
            );
        }
    }
    seen
}

impl Seen {
    fn compare(&mut self, patch: Patch, stories: [&Story; 2], save: String, budget: &Budget) {
        let Some(after) = outlook(stories[1], budget) else { return };
        let is_stuck = !after.contains(&true);
        let is_whole = after.iter().all(|&it| it);
        let Some(before) = (!is_whole).then(|| outlook(stories[0], budget)).flatten() else {
            return;
        };
        if is_stuck {
            *(if before.contains(&true) { &mut self.stranded } else { &mut self.stuck }) =
                Some(save);
        }
        for (id, ending) in patch.old.net.endings.entries().filter(|it| before[it.0.index()]) {
            if stories[0].ending().is_none() && patch.heir(id).is_none_or(|it| !after[it.index()]) {
                self.lost.push(ending.name().into());
            }
        }
    }
}

/// A word for the verdict, once it is held to what was `seen`.
fn judge(patch: Patch, found: &PatchFindings, seen: &Seen, budget: &Budget) -> &'static str {
    let lost =
        Vec::from_iter(found.lost.keys().map(|&it| patch.old.net.endings[it].name().to_owned()));
    assert!(
        !found.lost_is_whole || seen.lost.iter().all(|it| lost.contains(it)),
        "{lost:?} {seen:?}"
    );
    for (&ending, way) in &found.lost {
        // The luck of the restore is the save's own, so some seed has to show it.
        let is_lost = |seed| {
            let mut play = Scripted::new(patch.old, way.script.clone(), seed);
            assert!(play.go_to(way.steps()));
            assert!(outlook(play.story(), budget).is_none_or(|it| it[ending.index()]));
            let after =
                outlook(&Story::restore(patch.new, play.story().save().unwrap()).unwrap(), budget);
            after.zip(patch.heir(ending)).is_none_or(|(after, it)| !after[it.index()])
        };
        assert!((0..20).any(is_lost), "{ending:?} {way:?}");
    }
    if let Some(strand) = &found.strand {
        let old = Story::restore(patch.old, &strand.save).unwrap();
        return match (&strand.fault, Story::restore(patch.new, &strand.save)) {
            (Fault::Refused(_), Err(_)) => "refused",
            (&Fault::DeadEnd { could_end }, Ok(new)) => {
                assert!(outlook(&new, budget).is_none_or(|it| !it.contains(&true)));
                let before = outlook(&old, budget).map(|it| it.contains(&true));
                assert!(before.zip(could_end).is_none_or(|it| it.0 == it.1));
                if could_end == Some(false) { "stuck before" } else { "dead end" }
            }
            (fault, restored) => panic!("{fault:?}, but {restored:?}"),
        };
    } else if !found.doubts.is_empty() {
        return "unknown";
    }
    assert_eq!(seen.stranded, None, "{:?}", found.proof);
    assert_eq!(seen.stuck.as_ref().filter(|_| !patch.ignores_stuck), None, "{:?}", found.proof);
    match found.proof.as_ref().unwrap() {
        Proof::Visit(_) => "visit",
        Proof::Clock(_) => "clock",
        Proof::Unchanged(_) => "unchanged",
        Proof::Joint(_) => "joint",
    }
}

#[test]
fn no_patch_is_called_safe_that_strands_a_real_save() {
    let (mut counts, mut saves) = (BTreeMap::<_, usize>::new(), 0);
    let budget = &Budget::new(&Context::untimed(1 << 24));
    for_each_case(180, random_update, |(edits, Xml(xml)), seed| {
        let (Some(old), Some(new)) = (load(xml, &[], seed), load(xml, edits, seed)) else { return };
        let ignores_stuck = seed % 3 == 1;
        let patch = Patch { most_work: WORK, ..Patch::new(&old, &new, ignores_stuck) };
        let seen = try_saves(patch, seed, budget);
        saves += seen.saves;
        // With no play to find a fault first, a proof that is wrong shows.
        let proving = Patch { may_visit: false, may_play: false, ..patch };
        let patches = [
            Patch { may_play: seed % 2 == 0, ..patch },
            proving,
            Patch { may_argue: false, ..proving },
        ];
        let words = patches.map(|patch| judge(patch, &patch.check(budget), &seen, budget));
        let is_safe = |word: &&str| ["visit", "clock", "unchanged", "joint"].contains(word);
        let are_known = words.iter().filter(|&&it| it != "unknown");
        assert!(are_known.clone().all(is_safe) || !are_known.clone().any(is_safe), "{words:?}");
        words.into_iter().for_each(|it| *counts.entry(it).or_default() += 1);
        *counts.entry("loses an ending").or_default() += usize::from(!seen.lost.is_empty());
    });
    println!("{saves} {counts:?}");
    let least = [
        ("visit", 20),
        ("clock", 1),
        ("unchanged", 5),
        ("joint", 10),
        ("refused", 20),
        ("dead end", 20),
        ("stuck before", 20),
        ("loses an ending", 10),
    ];
    assert!(
        saves > 5000 && least.iter().all(|(word, least)| counts.get(word) >= Some(least)),
        "{saves} saves, {counts:?}"
    );
}
