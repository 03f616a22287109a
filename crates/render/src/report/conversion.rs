//! The report of `petriplot convert`, and what `check` adds for a final plot.

use std::path::PathBuf;

use petriplot_analysis::check::{Answer, Findings, Question};
use petriplot_analysis::convert::{Coverage, Hang, Since, Topic, subject};
use petriplot_engine::net::{Condition, Named, Net, Origin, Rule};
use petriplot_syntax::source::{Sources, list, printable};
use serde_json::{Value, json};

use super::check::{heading, verdict};
use super::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, counted, grouped, say, styled};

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

pub fn since_text(net: &Net, findings: &Findings, since: &Since) -> String {
    let draft = since.draft.as_deref().unwrap_or("the draft, as its stand-ins tell it");
    let title = since.changes.as_ref().map_or("In a game:".into(), |_| format!("Since {draft}:"));
    let mut text = format!("\n{}\n", styled(HEADING, title));
    let is_open = |(question, was): &&(Question, Answer)| {
        [was, &findings.answers[question]].iter().any(|it| matches!(it, Answer::Unknown))
    };
    let (open, changed): (Vec<_>, Vec<_>) = since.changes.iter().flatten().partition(is_open);
    for (question, was) in changed {
        let now = &findings.answers[question];
        let is_yes_good = matches!(question, Question::Ending(_) | Question::Action(_));
        let style = if matches!(now, Answer::Yes(_)) == is_yes_good { GOOD } else { BAD };
        let subject = heading(net, *question, Origin::title);
        let [was, now] = [was, now].map(|answer| verdict(*question, answer));
        say!(text, "  {}: {was} → {}", printable(&subject), styled(style, now));
    }
    if !open.is_empty() {
        let line =
            format!("Within the limits, {} could not be compared.", counted(open.len(), "verdict"));
        say!(text, "  {}", styled(DOUBTFUL, line));
    } else if since.changes.as_ref().is_some_and(Vec::is_empty) {
        say!(text, "  {}", styled(GOOD, "Every verdict stands."));
    }
    match since.hangs.as_deref() {
        None => {
            say!(text, "  Whether the story hangs on an event is checked once it has no dead end.")
        }
        Some([]) => say!(text, "  {}", styled(GOOD, "It hangs on no event or fact.")),
        Some(hangs) => hangs.iter().filter(|it| it.is_proved).for_each(|it| text += &hang(net, it)),
    }
    if since.hang_count(false) > 0 {
        let line = format!(
            "Within the limits, {} could not be ruled out.",
            counted(since.hang_count(false), "hang")
        );
        say!(text, "  {}", styled(DOUBTFUL, line));
    }
    if since.hang_count(true) > 0 {
        say!(text, "  {}", styled(FAINT, "With --strict, a hang counts as a flaw."));
    }
    text
}

fn hang(net: &Net, hang: &Hang) -> String {
    let input = &net.wills[hang.input];
    let lapse = match (input.is_fact(), hang.holds) {
        (false, _) => "never comes",
        (true, false) => "never holds",
        (true, true) => "always holds",
    };
    let line = styled(DOUBTFUL, format!("The story can hang if {} {lapse}.", input.name()));
    let (actions, place) =
        (list(waiting(net, hang).map(Named::title), "and"), net.sources.place(input.origin.span));
    let advice = format!("A time-out in {actions} may free it.");
    let advice = if actions.is_empty() { Default::default() } else { printable(&advice) };
    format!("  {line} {advice}  {}\n", styled(FAINT, place))
}

/// The actions that test it.
fn waiting<'a>(net: &'a Net, hang: &'a Hang) -> impl Iterator<Item = &'a Rule> {
    let tests_it = |rule: &&Rule| {
        let mut found = false;
        for test in rule.tests() {
            test.walk(&mut |test, _| {
                found |= matches!(test.condition, Condition::Will(it) if it == hang.input)
            });
        }
        found
    };
    net.rules.iter().filter(tests_it)
}

pub fn since_json(net: &Net, findings: &Findings, since: &Since) -> Value {
    let change = |(question, was): &(Question, Answer)| {
        let (kind, name) = subject(net, *question);
        let [was, now] = [was, &findings.answers[question]].map(|it| verdict(*question, it));
        json!({"kind": kind, "name": (!name.is_empty()).then_some(name), "was": was, "now": now})
    };
    let hang = |hang: &Hang| {
        json!({
            "input": net.wills[hang.input].name(),
            "holds": hang.holds,
            "verdict": if hang.is_proved { "found" } else { "unknown" },
            "actions": Value::from_iter(waiting(net, hang).map(Named::name)),
        })
    };
    json!({
        "draft": since.draft,
        "changes": since.changes.as_ref().map(|changes| Value::from_iter(changes.iter().map(change))),
        "hangs": since.hangs.as_ref().map(|hangs| Value::from_iter(hangs.iter().map(hang))),
    })
}
