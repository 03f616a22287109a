//! What `check` adds for a final plot.

use petriplot_analysis::api::Verdict;
use petriplot_analysis::check::{Answer, Findings, Question};
use petriplot_analysis::convert::{Hang, Since};
use petriplot_engine::net::{Named, Net, Origin};
use petriplot_syntax::source::{list, printable};

use super::heading;
use crate::report::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, counted, say, styled};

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
        let [was, now] = [was, now].map(|answer| Verdict::of(*question, answer));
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
        (list(hang.waiting(net).map(Named::title), "and"), net.sources.place(input.origin.span));
    let advice = format!("A time-out in {actions} may free it.");
    let advice = if actions.is_empty() { Default::default() } else { printable(&advice) };
    format!("  {line} {advice}  {}\n", styled(FAINT, place))
}
