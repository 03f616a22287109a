//! The debugger, on one thread and a clock of its own, as a browser would host it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use petriplot::analysis::debugger::{Event, OutlookOptions, Prospect, Status, Until, Voice};
use petriplot::analysis::{Cancel, Context, Debugger, DebuggerOptions, Error, Host};
use petriplot::{Director, Plot, Subject};

/// With seed 7 he knocks at 21:07.
const STRANGER: &str = include_str!("../../../plots/stranger.xml");

const FORK: &str = r#"<plot version="1"><container name="road"><token/></container>
    <action name="left" weight="1000"><take from="road" age="3m"/></action>
    <action name="right"><take from="road" age="3m"/></action>
    <ending name="town"><fired action="left"/></ending>
    <ending name="wood"><fired action="right"/></ending></plot>"#;

/// A microsecond passes at each look.
#[derive(Default)]
struct Page(AtomicU64);

impl Host for Page {
    fn now(&self) -> Duration {
        Duration::from_micros(self.0.fetch_add(1, Ordering::Relaxed))
    }
}

fn context() -> Context {
    Context::new(Page::default())
}

fn plot(text: &str) -> Plot {
    Plot::parse("story.xml", text).unwrap()
}

fn play(text: &str) -> Debugger {
    let mut options = DebuggerOptions::default();
    options.seed = 7;
    Debugger::new(&plot(text), &options).unwrap()
}

fn go(debugger: &mut Debugger, until: Until) {
    debugger.go(until).unwrap();
    debugger.work(&context());
}

fn fired(debugger: &Debugger) -> Vec<(u32, String)> {
    let actions = debugger.log().filter_map(|line| match line.voice {
        Voice::Action(name) => Some((line.step, name.into())),
        _ => None,
    });
    actions.collect()
}

fn ending(debugger: &Debugger) -> String {
    let Status::Ended(ending) = debugger.status() else { panic!("{:?}", debugger.status()) };
    ending
}

#[test]
fn what_is_due_happens_in_slices_as_it_does_at_once() {
    let (mut whole, mut sliced) = (play(STRANGER), play(STRANGER));
    let due = whole.due(&context());
    go(&mut whole, Until::End);
    let firings = due.coming.into_iter().filter(|it| it.event == Event::Fires);
    assert_eq!(fired(&whole), firings.map(|it| (it.step, it.name)).collect::<Vec<_>>());
    assert!(due.is_complete && ending(&whole) == "alone");

    let (slice, mut slices) = (context().time_limit(Duration::ZERO), 0);
    sliced.go(Until::End).unwrap();
    while sliced.is_busy() {
        sliced.work(&slice);
        slices += 1;
    }
    assert!(slices > 1);
    assert_eq!(sliced.trace(), whole.trace());
}

#[test]
fn a_story_that_never_ends_is_cancelled() {
    let mut debugger = play(
        r#"<plot version="1"><container name="heap"/>
        <action name="dig"><put into="heap" count="3"/></action></plot>"#,
    );
    let cancel = Cancel::new();
    let cancelling = context().cancelled_by(&cancel).on_progress(move |_| cancel.cancel());
    debugger.go(Until::End).unwrap();
    debugger.work(&cancelling);
    assert!(debugger.is_busy());
    debugger.stop();
    assert!(!debugger.is_busy());
    assert_eq!(debugger.tokens("heap").unwrap()[0].count, 3 * debugger.step());
}

#[test]
fn why_not_names_the_test_and_its_line() {
    let mut debugger = play(STRANGER);
    assert!(debugger.wills()[0].why_idle.is_some());
    debugger.want("open").unwrap();
    assert!(debugger.wills()[0].is_on);
    go(&mut debugger, Until::Fires("let-in"));
    let why = debugger.why_not(Subject::Action("hide-stranger")).unwrap();
    let test = why.parts.iter().find(|it| it.text.contains("needs 10m")).unwrap();
    assert_eq!((why.holds, test.holds, test.line), (Some(false), Some(false), 32));
}

#[test]
fn a_rewind_keeps_the_luck_and_a_trace_tells_the_play_again() {
    let mut debugger = play(STRANGER);
    debugger.want("open").unwrap();
    go(&mut debugger, Until::End);
    let (first, trace) = (fired(&debugger), debugger.trace());
    assert_eq!(ending(&debugger), "caught");

    let line = debugger.log().position(|it| it.voice == Voice::Action("let-in")).unwrap();
    debugger.rewind(line).unwrap();
    assert!(matches!(debugger.want("hide"), Err(Error::Refused(_))));
    debugger.work(&context());
    debugger.want("hide").unwrap();
    go(&mut debugger, Until::End);
    assert_eq!((ending(&debugger).as_str(), fired(&debugger).last()), ("saved", first.last()));

    debugger.restart(8);
    assert!(debugger.scenario().is_none() && trace.is_complete);
    debugger.follow("first.trace.xml", &trace.text).unwrap();
    go(&mut debugger, Until::End);
    assert_eq!(fired(&debugger), first);
    assert!(debugger.scenario().unwrap().text.contains("<scenario"));
}

#[test]
fn a_reload_tells_where_the_story_first_differs() {
    let mut debugger = play(&STRANGER.replace(r#""inside" age="10m""#, r#""inside" age="20m""#));
    ["open", "hide"].into_iter().for_each(|will| debugger.want(will).unwrap());
    go(&mut debugger, Until::End);
    debugger.reload(&plot(STRANGER));
    let note = debugger.work(&context()).unwrap();
    assert!(note.is_urgent && note.text.contains("`hide-stranger` now comes at 21:18"), "{note:?}");
    assert_eq!(ending(&debugger), "saved");
}

#[test]
fn luck_is_forced_from_a_list_that_is_still_true() {
    let mut debugger = play(FORK);
    let luck = debugger.luck(&context());
    let index = luck.iter().position(|it| it.text.starts_with("`right` wins")).unwrap();
    let mut later = debugger.clone();
    go(&mut later, Until::Step(1));
    assert!(matches!(later.force(index), Err(Error::Refused(_))));

    debugger.force(index).unwrap();
    debugger.work(&context());
    go(&mut debugger, Until::End);
    assert_eq!(ending(&debugger), "wood");
}

#[test]
fn a_question_waits_for_one_of_its_answers() {
    let ask = r#"<conflict between="left right" resolve="ask"/></plot>"#;
    let mut debugger = play(&FORK.replace("</plot>", ask));
    assert!(matches!(debugger.answer("right"), Err(Error::Refused(_))));
    go(&mut debugger, Until::End);
    assert!(matches!(debugger.status(), Status::Asking(answers) if answers == ["left", "right"]));
    let slip = debugger.answer("rihgt").unwrap_err().to_string();
    assert_eq!(slip, "the plot has no action `rihgt`; did you mean `right`?");
    debugger.answer("right").unwrap();
    debugger.work(&context());
    assert_eq!(ending(&debugger), "wood");
    assert!(matches!(debugger.go(Until::End), Err(Error::Refused(_))));
}

#[test]
fn a_game_of_turns_goes_on_by_commands_alone() {
    let mut debugger = play(include_str!("../../../plots/cloak.pnfg"));
    assert!(matches!(debugger.go(Until::Step(1)), Err(Error::Refused(_))));
    for command in ["west", "hang cloak", "east", "south", "read message"] {
        debugger.want(command).unwrap();
        debugger.work(&context());
    }
    assert!(debugger.log().any(|line| line.text.contains("You have won")));
}

#[test]
fn a_director_of_another_plot_is_refused() {
    let mut options = DebuggerOptions::default();
    options.director = Some(Director::new(&plot(FORK)));
    assert!(matches!(Debugger::new(&plot(STRANGER), &options), Err(Error::Options(_))));
}

#[test]
fn the_outlook_gives_odds_a_hint_and_the_step_that_lost_an_ending() {
    let (mut debugger, mut options) = (play(STRANGER), OutlookOptions::default());
    options.aim = Some("saved".into());
    let outlook = debugger.outlook(&options, &context()).unwrap();
    assert!(outlook.endings.iter().all(|it| it.prospect == Prospect::Attainable));
    assert_eq!(outlook.endings[2].odds_as_is, Some(1.0));
    assert_eq!(outlook.hint.unwrap().wills, ["open"]);

    debugger.want("open").unwrap();
    go(&mut debugger, Until::Step(12));
    for _ in 0..2 {
        let outlook = debugger.outlook(&options, &context()).unwrap();
        assert!(outlook.is_complete() && outlook.endings[2].prospect == Prospect::Lost);
    }
    let remarks = debugger.log().filter(|it| it.voice == Voice::Remark);
    let remarks: Vec<_> = remarks.map(|it| (it.step, it.text)).collect();
    assert_eq!(remarks, [(8, "the ending `alone` is lost")]);
}

#[test]
fn the_outlook_gives_the_last_moment_and_remarks_on_a_claim_that_fails() {
    let mut debugger = play(
        r#"<plot version="1"><will name="go"/><container name="road"/>
        <action name="go" times="1"><will name="go"/><put into="road"/></action>
        <ending name="aboard"><has in="road" age="10"/><time before="30"/></ending>
        <ending name="night"><time reached="60"/></ending>
        <possible name="ferry" ending="aboard"/></plot>"#,
    );
    let mut options = OutlookOptions::default();
    options.aim = Some("aboard".into());
    assert_eq!(debugger.outlook(&options, &context()).unwrap().hint.unwrap().last_moment, Some(19));
    go(&mut debugger, Until::Step(25));
    for _ in 0..2 {
        debugger.outlook(&options, &context()).unwrap();
    }
    let remarks = debugger.log().filter(|it| it.text.contains("ferry"));
    let remarks: Vec<_> = remarks.map(|it| (it.step, it.text)).collect();
    assert_eq!(remarks, [(19, "the possible `ferry` is out of reach")]);
}

#[test]
fn a_cancelled_outlook_returns_what_it_has() {
    let (mut debugger, cancel) = (play(STRANGER), Cancel::new());
    let (options, context) = (OutlookOptions::default(), context().cancelled_by(&cancel));
    let outlook = debugger.outlook_with(&options, &context, |_| cancel.cancel()).unwrap();
    let prospects: Vec<_> = outlook.endings.iter().map(|it| it.prospect).collect();
    assert_eq!(prospects, [Prospect::Unknown, Prospect::Unknown, Prospect::Attainable]);
    assert!(!outlook.is_complete() && outlook.endings[2].odds_for_player.is_none());
}
