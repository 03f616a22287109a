//! The report of `petriplot convert`.

use std::path::PathBuf;

use petriplot_analysis::convert::{Coverage, Topic};
use petriplot_syntax::source::{Sources, printable};
use serde_json::{Value, json};

use super::text::{FAINT, HEADING, counted, grouped, say, styled};

pub struct Conversion {
    pub coverage: Coverage,
    pub written: Vec<PathBuf>,
    /// Whether there were no bindings before, so that everything is new.
    pub is_first: bool,
}

pub fn text(Conversion { coverage, written, is_first }: &Conversion, sources: &Sources) -> String {
    let mut text = String::new();
    for path in written {
        say!(text, "Wrote {}", printable(&path.display().to_string()));
    }
    let Coverage { undecided, new, stale, preconditions, replaced, effects } = coverage;
    if *is_first {
        say!(text, "It has {} to make, each with a suggestion.", counted(new.len(), "decision"));
        return text;
    }
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            say!(text, "{}", styled(HEADING, title));
            lines.iter().for_each(|line| say!(text, "  {line}"));
        }
    };
    let line = |topic: &Topic| printable(&topic.to_string()).into_owned();
    let placed =
        |(topic, span): &_| format!("{}  {}", line(topic), styled(FAINT, sources.place(*span)));
    section("Stale, since the draft no longer has it:", stale.iter().map(placed).collect());
    section("New in the draft:", new.iter().map(line).collect());
    section("Undecided:", undecided.iter().filter(|it| !new.contains(it)).map(line).collect());
    let percent = (100 * replaced + preconditions / 2).checked_div(*preconditions).unwrap_or(0);
    let (replaced, preconditions) = (grouped(replaced), counted(preconditions, "precondition"));
    let (effects, undecided) = (counted(effects, "effect"), grouped(undecided.len()));
    say!(
        text,
        "{replaced} of {preconditions} replaced ({percent}%), {effects}, {undecided} undecided."
    );
    text
}

pub fn json(Conversion { coverage, written, .. }: &Conversion, sources: &Sources) -> Value {
    let topic = |topic: &Topic| match topic {
        Topic::Will(name) => json!({"kind": "will", "name": name}),
        Topic::Test { owner, of } => json!({"kind": "test", "in": owner, "of": of}),
        Topic::Addition(action) => json!({"kind": "test", "in": action}),
        Topic::Effects(action) => json!({"kind": "effects", "of": action}),
    };
    let stale = coverage.stale.iter().map(|(stale, span)| {
        let mut stale = topic(stale);
        stale["line"] = sources.line(*span).into();
        stale
    });
    json!({
        "written": Value::from_iter(written.iter().map(|path| path.display().to_string())),
        "preconditions": coverage.preconditions,
        "replaced": coverage.replaced,
        "effects": coverage.effects,
        "undecided": Value::from_iter(coverage.undecided.iter().map(topic)),
        "new": Value::from_iter(coverage.new.iter().map(topic)),
        "stale": Value::from_iter(stale),
    })
}
