//! Verdicts, odds and first firings.

use petriplot_analysis::host::Cancel;

use super::*;

const FERRY: &str = "plot ferry
clock from 08:00
container quay
action docks, once
  from uniform(08:05, 08:15)
  put into quay
action sails
  take from quay, aged 10m
  75% smooth
  else rough
action early
  before 08:10
  after sails
ending crossed
  after sails.smooth
ending sick
  after sails.rough
ending punctual
  after early
";

impl Editor {
    /// Each hint, after the line that it ends.
    fn margin(&mut self, name: &str) -> Vec<String> {
        let range =
            json!({"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}});
        let params = json!({"textDocument": {"uri": uri(name)}, "range": range});
        let hints = self.request("textDocument/inlayHint", params).unwrap();
        let line = |it: &Value| {
            self.texts[name].lines().nth(it["position"]["line"].as_u64().unwrap() as usize)
        };
        let show =
            |it: &Value| format!("{} {}", line(it).unwrap().trim(), it["label"].as_str().unwrap());
        hints.as_array().unwrap().iter().map(show).collect()
    }
}

#[test]
fn the_margin_has_verdicts_odds_and_first_firings() {
    let mut editor = Editor::new(&[("a.plot", FERRY)]);
    editor.survey();
    let margin = editor.margin("a.plot");
    assert_eq!(
        margin[..4],
        [
            "plot ferry · no dead end",
            "action docks, once · can fire from 08:05",
            "action sails · can fire from 08:15",
            "action early · never fires"
        ]
    );
    let share = margin[4].strip_prefix("ending crossed · attainable, ").unwrap();
    assert!(["74% of plays", "75% of plays", "76% of plays"].contains(&share), "{share}");
    assert_eq!(margin[6], "ending punctual · unattainable");

    let [dimmed, underlined] = &editor.diagnostics["a.plot"][..] else {
        panic!("{:?}", editor.underlined())
    };
    assert_eq!(
        editor.show("a.plot", &dimmed["range"]),
        "a.plot:11:action early\n  before 08:10\n  after sails"
    );
    assert_eq!(dimmed["tags"], json!([1]));
    assert_eq!(editor.show("a.plot", &underlined["range"]), "a.plot:18:punctual");
    assert!(underlined["message"].as_str().unwrap().contains("08:10"), "{underlined}");
    assert!(editor.hover("a.plot", "after ear|ly").contains("08:10"));
}

#[test]
fn an_episode_is_judged_as_a_part_of_its_story() {
    let mut editor = story("rescue.xml");
    // Alone, the episode has a hero of its own.
    editor.replace("story.plot", "container magician\n  token\n", "container magician\n");
    editor.survey();
    assert!(
        editor.margin("rescue.xml").contains(&r#"<action name="dig-out"> · never fires"#.into())
    );
}

#[test]
fn an_episode_that_can_get_stuck_is_a_flaw() {
    let story = "plot main\nepisode raid, file \"raid.plot\"\nending late: from 01:00\n";
    let raid = "plot\nchoice win, once\n  before fall\nchoice fall, once\nending won: after win\n";
    let mut editor = Editor::new(&[("main.plot", story), ("raid.plot", raid)]);
    editor.survey();
    assert_eq!(editor.margin("main.plot")[1], r#"episode raid, file "raid.plot" · can get stuck"#);
    let message = editor.diagnostics["main.plot"][0]["message"].to_string();
    assert!(message.contains("no way to end when `raid.fall` fires"), "{message}");
}

#[test]
fn a_key_drops_the_verdicts_and_all_that_was_still_to_come() {
    let mut editor = Editor::new(&[("a.plot", FERRY)]);
    let (job, mut reports) = (editor.server.job().unwrap(), Vec::new());
    job.run(&Context::untimed(1 << 28), |report| reports.push(report));
    editor.survey();
    editor.replace("a.plot", "before 08:10", "before 08:30");
    reports.into_iter().for_each(|report| editor.server.receive(report));
    editor.flush();
    assert_eq!((editor.margin("a.plot"), editor.underlined()), (vec![], vec![]));
    assert!(editor.server.wanted().is_some_and(|it| it != job.revision));

    let (cancel, mut count) = (Cancel::new(), 0);
    job.run(&Context::untimed(1 << 28).cancelled_by(&cancel), |_| {
        count += 1;
        cancel.cancel();
    });
    assert_eq!(count, 1);
}

#[test]
fn the_settings_pick_the_player_and_switch_the_margin_off() {
    let mut editor = story("story.plot");
    let set = |settings| json!({"settings": {"petriplot": settings}});
    editor.notify("workspace/didChangeConfiguration", set(json!({"player": "idle"})));
    editor.survey();
    assert!(
        editor.margin("story.plot").contains(&"ending poor · attainable, 100% of plays".into())
    );
    editor.notify("workspace/didChangeConfiguration", set(json!({"timeLimit": 0})));
    assert_eq!((editor.server.wanted(), editor.margin("story.plot")), (None, vec![]));
}
