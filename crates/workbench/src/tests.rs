//! The calls as the page makes them.

use std::cell::RefCell;

use petriplot_analysis::host::Context;
use serde_json::{Value, from_value, json};

use crate::Workbench;

const INN: &str = "\
plot inn
clock from 21:00, step 1m
place hall
place yard: 5m from hall
player you at hall

action knock, once
  from 21:10
  > Someone *knocks*.

choice open \"Open the door\", once, takes 3m
  you at hall
  after knock

ending company
  after open

ending alone
  from 21:30

never outside: you at yard
";

struct Page(Workbench, RefCell<Vec<Value>>);

impl Page {
    fn new() -> Self {
        Self(Workbench::new(Context::untimed(1 << 28), ""), RefCell::default())
    }

    fn playing(text: &str) -> Self {
        let mut page = Self::new();
        page.call(json!({"method": "resume", "story": story(text), "seed": 1}));
        page
    }

    fn attempt(&mut self, call: Value) -> Result<Value, String> {
        let Self(core, told) = self;
        core.call(from_value(call).unwrap(), &|it| told.borrow_mut().push(it))
            .map_err(|it| it.to_string())
    }

    fn call(&mut self, call: Value) -> Value {
        self.attempt(call).unwrap()
    }

    fn play(&mut self, command: Value) -> Value {
        self.call(json!({"method": "play", "command": command}))
    }
}

fn story(text: &str) -> Value {
    json!({"main": "/inn.plot", "files": {"/inn.plot": text}})
}

fn offers(view: &Value) -> Vec<&str> {
    let wills = view["wills"].as_array().unwrap().iter().filter(|it| it["isOffered"] == true);
    wills.map(|it| it["title"].as_str().unwrap()).collect()
}

#[test]
fn waiting_and_choosing_stop_where_the_reader_has_something_to_do() {
    let mut page = Page::playing(INN);
    let view = page.play(json!({"do": "wait"}));
    assert_eq!(view["time"], "21:11");
    assert_eq!(view["fired"], json!(["knock"]));
    assert_eq!(offers(&view)[0], "Open the door");
    let view = page.play(json!({"do": "choose", "will": "open"}));
    assert_eq!(view["status"], json!({"is": "ended", "ending": "company"}));
    assert_eq!(view["time"], "21:14");
}

#[test]
fn waiting_for_nothing_takes_no_time() {
    let mut page = Page::playing("plot still\nwill go\naction leave, once\n  will go\n");
    let view = page.play(json!({"do": "wait"}));
    assert_eq!(view["step"], 0);
    assert_eq!(view["note"]["text"], "Nothing more happens with these wills.");
}

#[test]
fn seeking_keeps_the_moves_ahead_until_another_is_made() {
    let mut page = Page::playing(INN);
    page.play(json!({"do": "wait"}));
    let end = page.play(json!({"do": "choose", "will": "open"}));
    let early = page.play(json!({"do": "seek", "step": 4}));
    assert_eq!((&early["time"], &early["reach"]), (&json!("21:04"), &json!(14)));
    assert_eq!((&early["lines"], &early["trace"]), (&json!([]), &end["trace"]));
    assert_eq!(page.play(json!({"do": "seek", "step": 99}))["lines"], end["lines"]);

    page.play(json!({"do": "seek", "step": 11}));
    page.play(json!({"do": "toggle", "will": "open"}));
    assert_eq!(page.play(json!({"do": "end"}))["status"]["ending"], "alone");
    page.play(json!({"do": "undo"}));
    assert_eq!(page.play(json!({"do": "end"}))["status"]["ending"], "company");
}

#[test]
fn another_worker_takes_a_play_up_from_its_memo() {
    let mut page = Page::playing(INN);
    page.play(json!({"do": "wait"}));
    page.play(json!({"do": "choose", "will": "open"}));
    let view = page.play(json!({"do": "seek", "step": 12}));

    let mut other = Page::new();
    other.call(json!({"method": "resume", "story": story(INN), "memo": view["memo"], "seed": 9}));
    let resumed = other.play(json!({"do": "work"}));
    for field in ["time", "reach", "seed", "lines", "people", "trace"] {
        assert_eq!(resumed[field], view[field], "{field}");
    }
    let call =
        json!({"method": "outlook", "story": story(INN), "memo": view["memo"], "player": "idle"});
    let endings = &other.call(call)["endings"];
    assert_eq!([&endings[0]["prospect"], &endings[1]["prospect"]], ["attainable", "lost"]);
}

#[test]
fn a_walkthrough_and_a_bar_play_what_they_promise() {
    let mut page = Page::playing(INN);
    let story = story(INN);
    page.call(
        json!({"method": "prove", "story": story, "revision": 1, "player": "idle", "seconds": 9}),
    );
    let told = page.1.take();
    let answer =
        |question| &told.iter().rfind(|it| it["answer"]["question"] == question).unwrap()["answer"];
    assert_eq!(answer("never:outside")["isFlaw"], true);
    assert_eq!(answer("dead-end")["verdict"], "none");
    let bar = &told.iter().rfind(|it| it["odds"].is_object()).unwrap()["odds"]["endings"]["alone"];
    assert_eq!(bar["percent"], "100%");

    let sample = page
        .call(json!({"method": "sample", "story": story, "player": "idle", "seed": bar["seed"]}));
    for (text, ending) in [(&answer("ending:company")["trace"], "company"), (&sample, "alone")] {
        let view = page.play(json!({"do": "follow", "name": "it", "text": text}));
        assert_eq!((&view["status"]["ending"], &view["note"]), (&json!(ending), &Value::Null));
    }
}

#[test]
fn an_episode_is_described_as_a_part_of_its_story() {
    let files = json!({
        "/main.plot": "plot main\nepisode raid, file \"parts/raid.plot\"\n",
        "/parts/raid.plot": "plot raid\n\naction attack, once\n  from 5m\n",
        "/other.plot": INN,
    });
    let mut page = Page::new();
    page.call(json!({"method": "start", "files": files}));
    page.call(
        json!({"method": "change", "files": {"/parts/raid.plot": files["/parts/raid.plot"]}}),
    );
    let found = page
        .call(json!({"method": "describe", "active": "/parts/raid.plot", "main": "/other.plot"}));
    assert_eq!(found["main"], "/main.plot", "{found}");
    assert_eq!(found["story"]["files"].as_object().unwrap().len(), 2);
    assert_eq!(
        found["outline"]["parts"][0],
        json!({"kind": "action", "name": "raid.attack", "label": null, "file": "/parts/raid.plot",
            "line": 3, "column": 7, "lastLine": 4}),
    );
}

#[test]
fn a_file_is_saved_as_it_was_encoded() {
    let mut page = Page::new();
    let latin = "<?xml version='1.0' encoding='windows-1252'?>\r\n<plot name='caf\u{e9}'/>\r\n";
    for bytes in ["\u{ff}\u{fe}p\0\u{e9}\0\r\0\n\0", "\u{ef}\u{bb}\u{bf}p\u{c3}\u{a9}\r", latin] {
        let read = page.call(json!({"method": "decode", "path": "/a", "bytes": bytes}));
        let text = read["text"].as_str().unwrap();
        assert!(text.contains('é') && !text.contains('\r'), "{read}");
        assert_eq!(page.call(json!({"method": "encode", "text": text, "earlier": bytes})), bytes);
    }
    let read =
        page.call(json!({"method": "decode", "path": "/a.plot", "bytes": "plot\ncaf\u{e9}"}));
    assert_eq!(read["problem"], "a.plot, line 2: this is not UTF-8 text; save the file as UTF-8");
}
