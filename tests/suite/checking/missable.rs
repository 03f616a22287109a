//! What can be missed: `--missable`, `<possible>`, and episodes that cannot end.

use serde_json::json;

use crate::support::Desk;

const LOCKOUT: &str = r#"<will name="sell"/><will name="join"/>
<container name="letter"><token/></container>
<action name="sell-letter"><will name="sell"/><take from="letter"/></action>
<action name="join-guild"><will name="join"/><take from="letter"/></action>
<ending name="guild"><fired action="join-guild"/></ending>
<ending name="old-age"><time reached="1h"/></ending>"#;

const ERRAND: &str = r#"<plot version="1"><will name="hunt"/>
<container name="rats" shared="true"><token/></container><container name="sack"/>
<action name="kill-rat"><will name="hunt"/><move from="rats" to="sack"/></action>
<ending name="paid"><has in="sack" age="5"/></ending>
CLAIM</plot>"#;

fn town(inside: &str, claim: &str) -> Desk {
    let desk = Desk::with_plot(&format!(
        r#"<container name="rats"><token/></container><episode name="errand" file="errand.xml"/>
        <ending name="night"><time reached="20"/></ending>{inside}"#
    ));
    desk.write("errand.xml", ERRAND.replace("CLAIM", claim));
    desk
}

const CAT: &str = r#"<will name="whistle"/><action name="cat"><will name="whistle"/><take from="rats"/></action>"#;

#[test]
fn an_ending_behind_a_catch_all_is_lost_by_an_action_and_by_waiting() {
    let check = Desk::with_plot(LOCKOUT).petriplot(&["check", "story.xml", "--missable", "--json"]);
    let (guild, old_age) = (&check.json()["endings"]["guild"], &check.json()["endings"]["old-age"]);
    assert_eq!((check.status, &guild["lost_by"]), (0, &json!(["sell-letter"])));
    assert!(guild["lost_by_waiting"] == true && guild["last_moment"]["time"] == "00:59", "{guild}");
    assert_eq!(guild["losses"][1]["walkthrough"][0]["fired"], json!(["sell-letter"]));
    assert!(old_age["lost_by"] == json!([]) && old_age["lost_by_waiting"] == false, "{old_age}");
    assert!(old_age["last_moment"].is_null());
}

#[test]
fn in_a_plot_too_large_to_visit_what_is_proved_is_not_called_all() {
    let heap = r#"<will name="dig"/><container name="heap"/>
        <action name="dig"><will name="dig"/><put into="heap"/></action>
        <action name="rot"><take from="heap" age="uniform(5, 50)"/></action>"#;
    let desk = Desk::with_plot(&format!("{LOCKOUT}{heap}"));
    let options = ["--only=ending:guild", "--missable", "--memory-limit=8M", "--json"];
    let report = desk.petriplot(&[&["check", "story.xml"], &options[..]].concat()).json();
    let guild = &report["endings"]["guild"];
    assert!(guild["lost_by"].is_null() && guild["lost_by_waiting"] == true, "{guild}");
    assert!(
        guild["losses"][1]["action"] == "sell-letter" && guild["last_moment"]["step"] == 59,
        "{guild}"
    );
}

#[test]
fn the_last_moment_allows_for_the_way_there() {
    let desk = Desk::with_plot(
        r#"<will name="go"/><container name="road"/>
        <action name="go" times="1"><will name="go"/><put into="road"/></action>
        <ending name="aboard"><has in="road" age="10"/><time before="30"/></ending>
        <ending name="night"><time reached="60"/></ending>"#,
    );
    let text = desk.petriplot(&["check", "story.xml", "--missable"]).out;
    assert!(text.contains("does nothing can save it until 00:19, at best"), "{text}");
}

#[test]
fn a_possible_is_proved_or_broken_like_a_never() {
    let desk = Desk::with_plot(&format!(
        r#"{LOCKOUT}<possible ending="guild"><time reached="10" before="30"/></possible>
        <possible name="kept" ending="guild"><has in="letter"/></possible>
        <possible name="rid"><reach><lacks in="letter"/></reach></possible>"#
    ));
    desk.write("flat.xml", desk.petriplot(&["flatten", "story.xml"]).out);
    for plot in ["story.xml", "flat.xml"] {
        let check = desk.petriplot(&["check", plot, "--json"]);
        let claims = &check.json()["possibles"];
        let verdicts = ["guild", "kept", "rid"].map(|it| claims[it]["verdict"].clone());
        assert_eq!((check.status, json!(verdicts)), (1, json!(["broken", "holds", "holds"])));
        assert_eq!(claims["guild"]["steps"], 10);
        assert_eq!(claims["guild"]["no_return"]["fired"], json!(["sell-letter"]));
    }
    assert_eq!(desk.petriplot(&["check", "story.xml", "--only=possible:kept"]).status, 0);
}

#[test]
fn a_faulty_possible_is_refused_with_its_cause() {
    for (claim, cause) in [
        (r#"<possible ending="gild"/>"#, "no ending `gild`"),
        (r#"<possible name="x"/>"#, "either an `ending` or one <reach>"),
        (r#"<possible><reach><has in="letter"/></reach></possible>"#, "needs `name`"),
        (r#"<possible ending="guild"><will name="sell"/></possible>"#, "cannot test a will"),
        (r#"<possible ending="guild"/><possible ending="guild"/>"#, "declared twice"),
    ] {
        let check =
            Desk::with_plot(&format!("{LOCKOUT}{claim}")).petriplot(&["check", "story.xml"]);
        assert!(check.status == 2 && check.err.contains(cause), "{check:?}");
    }
}

#[test]
fn an_episode_that_cannot_end_is_a_flaw_whatever_ends_the_story() {
    let desk = town(CAT, "");
    desk.write("flat.xml", desk.petriplot(&["flatten", "story.xml"]).out);
    for plot in ["story.xml", "flat.xml"] {
        let check = desk.petriplot(&["check", plot, "--json"]);
        let errand = &check.json()["episodes"]["errand"];
        assert!(check.status == 1 && errand["no_return"]["fired"] == json!(["cat"]), "{errand}");
    }
}

#[test]
fn an_episode_that_is_cut_short_or_can_be_cancelled_is_sound() {
    let give_up = r#"<will name="quit"/>
        <action name="quit" times="1"><will name="quit"/><cancel episode="errand"/></action>"#;
    for inside in [String::new(), format!("{CAT}{give_up}")] {
        let check = town(&inside, "").petriplot(&["check", "story.xml", "--json"]);
        assert!(
            check.status == 0 && check.json()["episodes"]["errand"]["verdict"] == "holds",
            "{check:?}"
        );
    }
}

#[test]
fn an_episode_can_claim_that_its_own_ending_stays_possible() {
    let claim = r#"<possible ending="paid"><time before="10"/></possible>"#;
    for (inside, verdict) in [("", "holds"), (CAT, "broken")] {
        let report = town(inside, claim).petriplot(&["check", "story.xml", "--json"]).json();
        assert_eq!(report["possibles"]["errand.paid"]["verdict"], verdict);
    }
}

#[test]
fn a_scenario_can_expect_tests_broken_nevers_and_lost_endings() {
    let desk = Desk::with_plot(&format!(
        r#"{LOCKOUT}<never name="empty"><lacks in="letter"/><time reached="20" before="21"/></never>
        <never name="both"><fired action="sell-letter"/><fired action="join-guild"/></never>"#
    ));
    let test = |lines: &str| {
        let start = r#"<scenario version="1" plot="story.xml"><want at="5" will="sell"/>"#;
        desk.write("a.test.xml", format!("{start}\n{lines}</scenario>"));
        desk.petriplot(&["test", "a.test.xml"])
    };
    let right = test(
        r#"<holds at="5"><has in="letter"/></holds><possible at="5" ending="guild"/>
        <lost at="6" ending="guild"/><breaks never="empty"/><breaks at="20" never="empty"/>
        <holds><fired action="sell-letter"/><time reached="01:00"/></holds>"#,
    );
    assert_eq!(right.status, 0, "{right:?}");
    for (line, status, words) in [
        (
            r#"<holds at="6"><has in="letter"/></holds>"#,
            1,
            "a.test.xml:2: expected these tests to hold at 00:06",
        ),
        (r#"<lost at="5" ending="guild"/>"#, 1, "some play still reaches it"),
        (r#"<possible at="6" ending="guild"/>"#, 1, "no play from there reaches it"),
        (r#"<dead-end at="6"/>"#, 1, "the story can go on"),
        (r#"<breaks never="both"/>"#, 1, "`both` to be broken"),
        (r#"<lost at="2h" ending="guild"/>"#, 1, "the play stops at 01:00"),
        (r#"<holds><has in="leter"/></holds>"#, 2, "a.test.xml:2"),
        (r#"<holds><will name="sell"/></holds>"#, 2, "tests only the state"),
        (r#"<holds><has in="letter" age="uniform(1, 3)"/></holds>"#, 2, "not a distribution"),
        (r#"<breaks never="neither"/>"#, 2, "has no never `neither`"),
    ] {
        let wrong = test(line);
        assert!(
            wrong.status == status && format!("{}{}", wrong.out, wrong.err).contains(words),
            "{wrong:?}"
        );
    }
}
