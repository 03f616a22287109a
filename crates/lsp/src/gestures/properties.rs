//! On any plot, a gesture means the same in both forms, keeps every comment, touches little, and is
//! undone by its opposite.

use petriplot_engine::Plot;
use petriplot_syntax::form::{Form, convert};
use petriplot_syntax::plot::{Condition, Test};
use petriplot_testkit::{for_each_text, random_plot};
use serde_json::{Value, json};

use super::tests::{apply, connect, part};
use super::{Story, Texts, Tree};

const FILES: [&str; 2] = ["/a.xml", "/a.plot"];

/// The plot in both forms, with a comment on each line that can have one.
fn commented(xml: &str) -> [String; 2] {
    let text = convert(FILES[0], xml, Form::Text).unwrap();
    let xml = convert(FILES[1], &text, Form::Xml).unwrap();
    let mark = |text: &str, can: fn(&str) -> bool, [open, close]: [&str; 2]| {
        let line = |(nth, line): (usize, &str)| match nth % 2 == 1 && can(line.trim()) {
            true => format!("{line}  {open} note {nth}{close}\n"),
            false => format!("{line}\n"),
        };
        String::from_iter(text.lines().enumerate().map(line))
    };
    let is_code = |it: &str| !it.is_empty() && !it.starts_with('>');
    [mark(&xml, |it| it.ends_with('>'), ["<!--", " -->"]), mark(&text, is_code, ["//", ""])]
}

fn notes(text: &str) -> Vec<&str> {
    text.split(" note ").skip(1).filter_map(|it| it.split_whitespace().next()).collect()
}

/// What it says, with the children of each element in no order.
fn meaning(file: &str, text: &str) -> String {
    fn sorted(tree: &Tree) -> String {
        let mut children = Vec::from_iter(tree.children.iter().map(sorted));
        children.sort();
        format!("{} {:?} {children:?}", tree.name, tree.attributes).replace('\\', "")
    }
    let text = convert(file, text, Form::Xml).unwrap();
    let (plot, files) =
        (Plot::parse(FILES[0], &text).unwrap(), Texts::from([(FILES[0].into(), text)]));
    sorted(
        &Tree::of(Story { plot, main: FILES[0], files }.document(FILES[0]).unwrap().root()).plain(),
    )
}

/// How many lines of `before` are not in `after`.
fn lines_lost(before: &str, after: &str) -> usize {
    let mut left = Vec::from_iter(after.lines());
    before
        .lines()
        .filter(|line| left.iter().position(|it| it == line).map(|at| left.remove(at)).is_none())
        .count()
}

#[test]
fn a_gesture_does_the_same_in_both_forms_and_keeps_the_comments() {
    let (mut done, mut undone, mut deleted) = (0, 0, 0);
    for_each_text(8, random_plot, |xml, seed| {
        let plot = Plot::parse(FILES[0], xml).unwrap().written;
        let pick = |kind: &str, names: Vec<&str>| {
            Some(format!("{kind}:{}", names.get(seed as usize % names.len().max(1))?))
        };
        let actions =
            plot.rules.iter().filter(|it| it.trigger_of.is_none() && it.outcome_of.is_none());
        let action = pick("action", actions.map(|it| &*it.name.text).collect());
        let container =
            pick("container", plot.containers.iter().map(|it| &*it.name.text).collect());
        let ending = pick("ending", plot.endings.iter().map(|it| &*it.name.text).collect());
        let (Some(action), Some(container), Some(ending)) = (action, container, ending) else {
            return;
        };
        let delete = |name: &str| json!({"do": "delete", "part": part(name)});
        let tokens = |more: bool| json!({"do": "tokens", "container": part(&container)["name"], "more": more});
        let kind = ["container", "action", "ending"][seed as usize % 3];
        let gestures: [(Value, Option<Value>); 9] = [
            (
                json!({"do": "add", "kind": kind, "title": "New <one>"}),
                Some(delete(&format!("{kind}:new-one"))),
            ),
            (tokens(true), Some(tokens(false))),
            (connect(&container, ["take", "has", "lacks"][seed as usize % 3], &action), None),
            (connect(&action, "put", &container), None),
            (connect(&action, ["after", "before"][seed as usize % 2], &ending), None),
            (json!({"do": "window", "part": part(&action), "from": 2, "to": 9}), None),
            (delete(&action), None),
            (delete(&container), None),
            (delete(&ending), None),
        ];
        let texts = commented(xml);
        for (gesture, opposite) in gestures {
            let results = [0, 1].map(|it| apply(FILES[it], &texts[it], gesture.clone()));
            let [Ok(xml), Ok(text)] = &results else {
                let is_for_sense = |it: &Result<_, String>| {
                    it.as_ref().is_err_and(|it| !it.contains("the way that"))
                };
                assert!(results.iter().all(is_for_sense), "{gesture}: {results:?}\n{}", texts[1]);
                continue;
            };
            assert_eq!(meaning(FILES[0], xml), meaning(FILES[1], text), "{gesture}");
            for ((file, before), after) in FILES.iter().zip(&texts).zip([xml, text]) {
                assert!(before != after && notes(before) == notes(after), "{gesture}:\n{after}");
                assert!(
                    gesture["do"] == "delete" || lines_lost(before, after) <= 1,
                    "{gesture}:\n{after}"
                );
                if let Some(opposite) = opposite.clone() {
                    assert_eq!(
                        meaning(file, &apply(file, after, opposite).unwrap()),
                        meaning(file, before)
                    );
                    undone += 1;
                }
            }
            (done, deleted) = (done + 1, deleted + usize::from(gesture["do"] == "delete"));
        }
    });
    assert!(
        done > 20 && undone > 6 && deleted > 5,
        "{done} done, {undone} undone, {deleted} deleted"
    );
}

#[test]
fn a_time_moves_by_so_many_steps_and_back() {
    let mut moved = 0;
    for_each_text(12, random_plot, |xml, seed| {
        for (file, text) in FILES.into_iter().zip(commented(xml)) {
            let first_time = |text: &str| {
                let plot = Plot::parse(file, text).unwrap();
                let tests = Test::all_in(plot.written.rules.iter().flat_map(|it| &it.tests));
                let mut times = tests.filter(|it| matches!(it.condition, Condition::Reached(_)));
                let span =
                    times.find_map(|it| it.condition.wait().filter(|it| it.name.is_none()))?.span;
                let law = &plot.net.waits.iter().find(|it| it.span == span)?.law;
                let excerpt =
                    json!({"file": file, "start": span.range().start, "text": &text[span.range()]});
                Some((excerpt, law.longest)).filter(|_| !text[span.range()].contains("exp"))
            };
            let retime = |text: &str, time: &Value, by: i64| {
                apply(file, text, json!({"do": "retime", "times": [time], "by": by}))
            };
            let (Some((time, step)), by) = (first_time(&text), 1 + seed as i64 % 3) else {
                continue;
            };
            let Ok(later) = retime(&text, &time, by) else { continue };
            let (time, later_step) = first_time(&later).unwrap();
            assert_eq!(
                (later_step, lines_lost(&text, &later), notes(&later)),
                (step + by, 1, notes(&text))
            );
            assert_eq!(first_time(&retime(&later, &time, -by).unwrap()).unwrap().1, step);
            moved += 1;
        }
    });
    assert!(moved > 3, "{moved}");
}
