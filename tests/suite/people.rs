//! Places, people, choices, actions that take time and `<every>`, as a game meets them.

use std::time::Duration;

use petriplot::{Effect, Loader, MemoryFiles, Plot, Story, StoryError, Subject};

use crate::support::{Desk, petriplot};

const TOWN: &str = r#"<clock start="08:00"/>
    <variable name="coins" max="99"/>
    <places names="square inn" apart="10m"/>
    <place name="inn" label="the inn"/>
    <place name="kitchen" phrase="in the kitchen" from="inn" takes="0m"/>
    <place name="mill" from="square" takes="30m"/>
    <person name="you" at="inn" played="true"/>
    <person name="ilse" label="Ilse"><routine stops="07:00 inn, 12:00 kitchen, 13:00 inn"/></person>"#;

const SWEEP: &str = r#"<choice name="sweep" label="Sweep" takes="30m" times="1">
    <at place="inn"/><first><set variable="coins" to="coins + 1"/></first>
    <set variable="coins" to="coins + 10"/></choice>"#;

fn text(inside: &str) -> String {
    format!(r#"<plot name="town" version="2">{TOWN}{inside}</plot>"#)
}

fn plot(inside: &str) -> Plot {
    Plot::parse("town.xml", text(inside)).unwrap()
}

fn begun(inside: &str) -> Story {
    Story::new(&plot(inside), 1)
}

/// Goes on until the step at `time` is the next.
fn until(story: &mut Story, time: &str) {
    let step = (story.step()..10_000).find(|&step| story.plot().time(step) == time).unwrap();
    let due = Duration::from_secs(60 * u64::from(step - 1));
    story.advance(due - story.elapsed()).unwrap();
}

/// Such as `inn`, `to inn` or `inn, sweep`.
fn place_at(story: &mut Story, time: &str, person: &str) -> String {
    until(story, time);
    let it = story.whereabouts(person).unwrap();
    let doing = it.doing.map(|action| format!(", {action}")).unwrap_or_default();
    format!("{}{}{doing}", if it.walking { "to " } else { "" }, it.place)
}

fn assert_day(story: &mut Story, person: &str, day: &[(&str, &str)]) {
    for &(time, place) in day {
        assert_eq!(place_at(story, time, person), place, "at {time}");
    }
}

fn offered(story: &Story) -> Vec<String> {
    story.choices().into_iter().map(|choice| choice.name).collect()
}

fn why_not(story: &Story, will: &str) -> Vec<String> {
    let lines = story.why_not(Subject::Will(will)).unwrap();
    lines.iter().map(|line| line.split_once(": ").unwrap().1.to_owned()).collect()
}

fn coins(story: &Story) -> i64 {
    story.variable("coins").unwrap()
}

#[test]
fn the_player_is_offered_each_road_that_is_open_and_walks_it() {
    let mut story =
        begun(r#"<road between="square mill" takes="5m"><if test="hour ge 9"/></road>"#);
    assert_eq!(offered(&story), ["go-kitchen", "go-square"]);
    story.choose("go-square").unwrap();
    assert_day(&mut story, "you", &[("08:01", "to square"), ("08:09", "to square")]);
    assert!(story.choices().is_empty());
    assert_day(&mut story, "you", &[("08:10", "square")]);
    assert_eq!(story.choices()[0].text, "Go to the inn");
    assert_eq!(why_not(&story, "go-mill"), ["it is 08:10, needs 09:00 to day 2 00:00"]);
    until(&mut story, "09:00");
    story.choose("go-mill").unwrap();
    assert_day(&mut story, "you", &[("09:04", "to mill"), ("09:05", "mill")]);
}

#[test]
fn why_not_reads_like_the_story() {
    let choices = r#"<choice name="chat"><with who="ilse" at="inn"/></choice>
        <choice name="wave"><with who="ilse"/></choice>
        <choice name="pray"><time on="sunday" reached="10:00" before="11:00"/></choice>
        <choice name="boast"><fired action="sweep"/></choice>"#;
    let mut story = begun(&format!("{SWEEP}{choices}"));
    until(&mut story, "12:10");
    let ilse = "Ilse is in the kitchen until 13:00";
    assert_eq!(why_not(&story, "chat"), [format!("{ilse}, and needs to be at the inn")]);
    let apart =
        format!("you are at the inn, and {ilse}; needs them together at the inn or in the kitchen");
    assert_eq!(why_not(&story, "wave"), [apart]);
    assert_eq!(why_not(&story, "pray"), ["it is Monday 12:10, needs Sunday 10:00 to 11:00"]);
    assert_eq!(why_not(&story, "boast"), ["`Sweep` has not been done"]);
    story.choose("sweep").unwrap();
    until(&mut story, "12:20");
    let busy = "you are busy with “Sweep” at the inn until 12:40, and need to be free";
    assert_eq!(why_not(&story, "go-square"), [busy]);
    let refusal = format!("`go-square` is not on offer: {busy}");
    assert!(matches!(story.choose("go-square"), Err(StoryError::Refused(why)) if why == refusal));
}

#[test]
fn picking_a_choice_withdraws_its_rivals() {
    let choices = r#"<choice name="one"><set variable="coins" to="coins + 1"/></choice>
        <choice name="ten"><set variable="coins" to="coins + 10"/></choice>"#;
    let mut story = begun(choices);
    ["go-square", "ten", "one"].into_iter().for_each(|will| story.want(will).unwrap());
    assert_eq!((place_at(&mut story, "08:30", "you"), coins(&story)), ("inn".into(), 1));

    // Here both are on in one step. One fires, and the other does not wait for the next.
    let desk = Desk::new();
    desk.write("town.xml", text(choices));
    let wanted = r#"<want will="one" at="08:00"/><want will="ten" at="08:00"/>"#;
    desk.write("both.xml", format!(r#"<scenario version="1" plot="town.xml">{wanted}</scenario>"#));
    let run = desk.petriplot(&["run", "town.xml", "--replay", "both.xml", "--max-steps", "10"]);
    assert_eq!(run.out.matches("[one]").count() + run.out.matches("[ten]").count(), 1, "{run:?}");
}

#[test]
fn an_action_that_takes_time_keeps_its_doer_and_ends_with_its_consequences() {
    let mut story = begun(SWEEP);
    story.choose("sweep").unwrap();
    assert_eq!((place_at(&mut story, "08:29", "you"), coins(&story)), ("inn, sweep".into(), 1));
    assert_eq!((place_at(&mut story, "08:30", "you"), coins(&story)), ("inn".into(), 11));
    assert_eq!(offered(&story), ["go-kitchen", "go-square"]);
}

#[test]
fn a_duration_is_computed_at_the_beginning_or_drawn_or_lasts_until_a_time() {
    let ends = |duration: &str, seed| {
        let inside = format!(
            r#"<value name="double" is="2 * min(coins, 3)"/>
            <action name="paid" times="1" instant="true"><set variable="coins" to="3"/></action>
            <action name="robbed" times="1"><time reached="08:05"/><set variable="coins" to="double / 9"/></action>
            <action name="job" who="ilse" {duration} times="1"/><ending name="over"><fired action="job"/></ending>"#
        );
        let mut story = Story::new(&plot(&inside), seed);
        story.advance(Duration::from_secs(3 * 86_400)).unwrap();
        story.plot().time(story.step())
    };
    for (duration, end) in [
        (r#"takes="1h - coins * 10m""#, "08:30"),
        (r#"takes="double * 1m30s""#, "08:09"),
        (r#"takes="coins""#, "08:03"),
        (r#"until="08:00""#, "day 2 08:00"),
        (r#"until="06:00""#, "day 2 06:00"),
        (r#"until="day 3 06:00""#, "day 3 06:00"),
    ] {
        assert_eq!(ends(duration, 1), end, "{duration}");
    }
    let drawn = (0..30).map(|seed| ends(r#"takes="uniform(10m, 12m)""#, seed));
    assert!(std::collections::BTreeSet::from_iter(drawn).iter().eq(["08:10", "08:11", "08:12"]));
}

#[test]
fn an_interrupted_action_has_other_consequences_and_can_be_tried_again() {
    let mut story = begun(
        r#"<container name="shelf"><token/></container>
        <choice name="chat" takes="1h" times="1"><while><with who="ilse"/></while><take from="shelf"/>
          <set variable="coins" to="coins + 10"/>
          <interrupted><set variable="coins" to="coins + 1"/></interrupted></choice>
        <choice name="stop"><busy action="chat"/><interrupt/></choice>"#,
    );
    story.choose("chat").unwrap();
    until(&mut story, "08:10");
    assert_eq!(offered(&story), ["stop"]);
    story.choose("stop").unwrap();
    assert_eq!((place_at(&mut story, "11:30", "you"), coins(&story)), ("inn".into(), 1));
    story.choose("chat").unwrap();
    assert_day(&mut story, "you", &[("11:59", "inn, chat"), ("12:00", "inn"), ("13:00", "inn")]);
    assert_eq!((coins(&story), story.tokens("shelf").unwrap().len()), (2, 1));
    story.choose("chat").unwrap();
    until(&mut story, "14:00");
    assert_eq!((coins(&story), story.tokens("shelf").unwrap().len()), (12, 0));
}

#[test]
fn a_send_overrides_a_routine_for_a_while_or_for_good() {
    let sent = |how: &str, day: &[(&str, &str)]| {
        let inside = format!(
            r#"<action name="send" times="1"><send who="ilse" to="mill" {how}/></action>
            <action name="back" times="1"><time reached="day 3"/><resume who="ilse"/></action>"#
        );
        assert_day(&mut begun(&inside), "ilse", day);
    };
    sent(
        "",
        &[("08:39", "to mill"), ("08:40", "mill"), ("day 2 12:30", "mill"), ("day 3 00:40", "inn")],
    );
    sent(
        r#"for="20m""#,
        &[("08:40", "mill"), ("08:59", "mill"), ("09:00", "to inn"), ("12:00", "kitchen")],
    );
    sent(r#"until="12:10""#, &[("12:09", "mill"), ("12:10", "to kitchen"), ("13:00", "inn")]);
    sent(
        r#"at-once="true" for="5m""#,
        &[("08:01", "mill"), ("08:05", "mill"), ("08:06", "to inn")],
    );
    let appointment =
        [("12:00", "kitchen"), ("22:50", "inn"), ("22:51", "to mill"), ("23:30", "mill")];
    let after = [("day 2 00:29", "mill"), ("day 2 00:30", "to inn"), ("day 2 23:45", "inn")];
    sent(r#"from="23:30" until="00:30""#, &[&appointment[..], &after].concat());
}

#[test]
fn somebody_who_is_kept_busy_catches_up_with_their_routine() {
    let mut story = begun(r#"<action name="bake" who="ilse" takes="4h30m" times="1"/>"#);
    assert_day(
        &mut story,
        "ilse",
        &[("12:29", "inn, bake"), ("12:30", "kitchen"), ("13:00", "inn")],
    );
}

#[test]
fn every_deals_once_with_each_token_that_matches() {
    let mut story = begun(
        r#"<colour name="bed"><field name="days" max="5"/></colour>
        <container name="beds" colour="bed"><token count="2" with="days = 1"/><token with="days = 2"/><token/></container>
        <action name="grow" times="2">
          <every in="beds" where="days gt 0" as="bed" with="days = days + 1"><set variable="coins" to="coins + bed.days"/></every>
        </action>"#,
    );
    until(&mut story, "08:05");
    let beds = story.tokens("beds").unwrap();
    let beds = Vec::from_iter(beds.iter().map(|it| (it.fields["days"].as_str(), it.count)));
    assert_eq!((beds, coins(&story)), (vec![("0", 1), ("3", 2), ("4", 1)], 4 + 7));
}

#[test]
fn a_save_outlasts_edits_to_the_map_the_routines_and_the_calendar() {
    let mut story = begun(SWEEP);
    until(&mut story, "day 2 12:30");
    story.choose("go-square").unwrap();
    until(&mut story, "day 2 12:35");
    let shop = r#"<choice name="buy" times="1"><time reached="13:00" before="14:00" daily="true"/>
        <set variable="coins" to="day"/></choice>"#;
    let patched = text(&format!("{SWEEP}{shop}"))
        .replace(r#"names="square inn" apart="10m""#, r#"names="barn square inn" apart="15m""#)
        .replace("12:00 kitchen, 13:00 inn", "12:00 barn, 16:00 inn")
        .replace(r#"at="inn" played"#, r#"at="barn" played"#);
    let patched = Plot::parse("town.xml", patched).unwrap();
    let mut story = Story::restore(&patched, story.save().unwrap()).unwrap();
    assert!(
        story.adjustments().iter().all(|it| !it.message.contains('~')),
        "{:?}",
        story.adjustments()
    );
    assert_day(&mut story, "you", &[("day 2 12:44", "to square"), ("day 2 12:45", "square")]);
    assert_eq!(place_at(&mut story, "day 2 12:59", "ilse"), "barn");
    assert!(story.choose("buy").is_err());
    until(&mut story, "day 2 13:00");
    story.choose("buy").unwrap();
    until(&mut story, "day 2 13:01");
    assert_eq!(coins(&story), 2);

    // A first window, with nothing in the save to tell the time of day by.
    let bare = |inside: &str| {
        Plot::parse("a.xml", format!(r#"<plot version="2">{inside}</plot>"#)).unwrap()
    };
    let mut story = Story::new(&bare(""), 1);
    until(&mut story, "day 3 12:30");
    let patched = bare(&format!(r#"<variable name="coins" max="9"/>{shop}"#));
    let mut story = Story::restore(&patched, story.save().unwrap()).unwrap();
    story.want("buy").unwrap();
    until(&mut story, "day 3 13:00");
    assert_eq!(coins(&story), 0);
    until(&mut story, "day 3 13:01");
    assert_eq!(coins(&story), 3);
}

#[test]
fn an_action_that_is_renamed_under_way_is_completed() {
    let mut story = begun(SWEEP);
    story.choose("sweep").unwrap();
    until(&mut story, "08:10");
    let renamed = format!(
        r#"{}<action name="a" takes="1h" who="you"><if test="coins gt 50"/></action>"#,
        SWEEP.replace(r#"name="sweep""#, r#"name="tidy" was="sweep""#)
    );
    let save = story.save().unwrap();
    let (mut freed, lost) =
        Story::salvage(&plot(&renamed.replace(r#"was="sweep""#, "")), &save).unwrap();
    assert!(
        lost.contains(&"`you` is in the middle of `sweep`, and cannot finish it".into()),
        "{lost:?}"
    );
    assert_eq!(place_at(&mut freed, "08:11", "you"), "inn");
    let mut story = Story::restore(&plot(&renamed), save).unwrap();
    assert_day(&mut story, "you", &[("08:29", "inn, tidy"), ("08:30", "inn")]);
    assert_eq!(coins(&story), 11);
    assert!(story.choose("tidy").is_err());
}

#[test]
fn an_action_that_has_fired_stays_done_once_it_takes_time() {
    let boast = r#"<choice name="boast"><fired action="sweep"/></choice>"#;
    let mut story = begun(&format!(r#"<choice name="sweep"/>{boast}"#));
    story.choose("sweep").unwrap();
    until(&mut story, "08:10");
    let story = Story::restore(&plot(&format!("{SWEEP}{boast}")), story.save().unwrap()).unwrap();
    assert_eq!(offered(&story), ["boast", "go-kitchen", "go-square"]);
}

#[test]
fn an_episode_uses_the_people_and_the_calendar_of_its_story() {
    let episode = r#"<plot version="2"><place name="inn"/><person name="you" at="inn" played="true"/>
        <place name="cellar" from="inn" takes="2m"/><person name="rat" at="cellar"/>
        <choice name="hunt" takes="1h"><with who="rat"/><if test="hour lt 9"/></choice>
        <ending name="late"><time reached="08:30" daily="true"/></ending></plot>"#;
    let town = text(r#"<episode name="rats" file="rats.xml"/>"#);
    let files = MemoryFiles::from_iter([("town.xml", town.as_str()), ("rats.xml", episode)]);
    let mut story = Story::new(&Loader::new().files(files).load("town.xml").unwrap(), 1);
    story.choose("go-cellar").unwrap();
    until(&mut story, "08:02");
    story.choose("rats.hunt").unwrap();
    assert_day(&mut story, "you", &[("08:29", "cellar, rats.hunt"), ("08:30", "cellar")]);
}

#[test]
fn the_end_of_an_action_or_a_walk_tells_the_time_at_which_it_is_over() {
    let mut story = begun(
        r#"<choice name="nap" until="09:00"><first><say>{time}</say></first><say>{time}, {hour}</say>
          <outcome name="only"><say>{time}</say></outcome><send to="barn"/></choice>
        <place name="barn" from="inn" takes="5m"><say>{time}</say></place>"#,
    );
    story.choose("nap").unwrap();
    until(&mut story, "10:00");
    let said = std::iter::from_fn(|| story.next_effect()).filter_map(|effect| {
        let Effect::Say { text, .. } = effect else { return None };
        Some(text)
    });
    assert_eq!(Vec::from_iter(said), ["08:00", "09:00, 9", "09:00", "09:04"]);
}

#[test]
fn a_town_past_the_limits_is_refused() {
    for (repeated, limit) in [
        (r#"<place name="p$n" from="inn" takes="1m"/>"#, "256 places"),
        (r#"<person name="p$n" at="inn"/>"#, "1000 people"),
        (
            r#"<action name="a$n" times="1"><send who="ilse" to="mill" for="1m"/></action>"#,
            "256 ways",
        ),
    ] {
        let error = Plot::parse(
            "town.xml",
            text(&format!(r#"<for each="n" in="1..1000">{repeated}</for>"#)),
        );
        let error = error.unwrap_err();
        let first = error.diagnostics().iter().find(|it| it.message().contains(limit));
        assert_eq!(first.map(|it| it.severity()), Some(petriplot::Severity::Limit), "{limit}");
    }
}

#[test]
fn games_are_told_of_the_authors_actions_alone() {
    let mut story = begun(SWEEP);
    story.choose("sweep").unwrap();
    until(&mut story, "day 3 08:00");
    let fired = std::iter::from_fn(|| story.next_effect()).filter_map(|effect| {
        let Effect::Fired { action, .. } = effect else { return None };
        Some(action)
    });
    assert!(fired.eq(["sweep", "sweep.done"]));
}

#[test]
fn the_stories_load_cleanly_and_tell_the_same_once_flattened() {
    let desk = Desk::new();
    for name in [
        "plots/saltby.plot",
        "tests/stories/lantern.xml",
        "tests/stories/harvest.xml",
        "tests/stories/heist.xml",
    ] {
        let (file, flat) = (name.to_owned(), desk.path(name.rsplit('/').next().unwrap()));
        assert_eq!(Plot::load(&file).unwrap().warnings().len(), 0, "{file}");
        assert_eq!(petriplot(&["flatten", &file, "-o", flat.to_str().unwrap()]).status, 0);
        let run = |file: &str| petriplot(&["run", file, "--player", "random", "--seed", "5"]).out;
        let told = run(&file);
        assert!(told.lines().count() > 10 && !told.contains('~'), "{told}");
        assert_eq!(run(flat.to_str().unwrap()), told);
    }
}

#[test]
fn the_stories_come_to_the_endings_of_their_scenarios() {
    let tested = petriplot(&["test", "tests/stories"]);
    assert!(tested.status == 0 && tested.out.contains("9 passed"), "{tested:?}");
}

#[test]
fn check_explains_a_missed_window_in_the_authors_words() {
    let desk = Desk::with_plot(
        r#"<clock start="08:00" step="1h"/><places names="home chapel" apart="1h"/>
        <person name="you" at="chapel" played="true"/>
        <person name="oswin" label="Oswin"><routine stops="07:00 chapel, 19:00 home"/></person>
        <choice name="ring"><with who="oswin" at="chapel"/><time daily="true" reached="20:00" before="22:00"/></choice>
        <choice name="dig" takes="4h"><while><time every="12h" before="3h"/></while></choice>
        <ending name="rung"><fired action="ring"/></ending><ending name="dug"><fired action="dig"/></ending>"#,
    );
    let told = desk.petriplot(&["check", "story.xml"]).out;
    for part in [
        "`ring` needs both Oswin to be at chapel and it to be 20:00 to 22:00 on some day",
        "Oswin can be at chapel only from 07:00 until 19:00, on any day.",
        "`dig` takes 4h, and is always cut short: it goes on for 3h at most.",
        "All the while it needs it to be 0h to 3h into a round of 12h.",
    ] {
        assert!(told.contains(part) && !told.contains('~'), "{part} in {told}");
    }
}

#[test]
fn logs_list_the_end_of_a_walk_or_an_action_at_the_time_that_it_is_over() {
    let desk = Desk::new();
    let dig = r#"<choice name="dig" takes="30m"><at place="square"/><say>It is {time}.</say></choice>
        <ending name="dug"><fired action="dig"/></ending>"#;
    desk.write("town.xml", text(dig));
    let wills = ["--will", "go-square@08:00", "--will", "dig@08:10"];
    let run = desk.petriplot(&[&["run", "town.xml"], &wills[..]].concat()).out;
    assert!(run.contains("08:10  [Reach square]\n08:10  > dig"), "{run}");
    assert!(run.contains("08:40  It is 08:40. [dig.done]\n08:40  The end"), "{run}");
    let check = desk.petriplot(&["check", "town.xml", "--only", "ending:dug"]).out;
    assert!(
        check.contains("08:10  Reach square\n") && check.contains("08:40  dig.done\n"),
        "{check}"
    );
}
