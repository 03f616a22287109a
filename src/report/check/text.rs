//! Findings for a person.

use super::verdict;
use crate::check::{Answer, Fatal, Findings, Question, Walkthrough};
use crate::net::{Named, Net, Origin};
use crate::report::text::{
    BAD, DOUBTFUL, FAINT, GOOD, HEADING, WILL, cause, counted, grouped, padded, say, styled, widest,
};
use crate::source::printable;

pub fn text(net: &Net, findings: &Findings, strict: bool) -> String {
    let mut text = format!("{}: {}\n", styled(HEADING, &net.name), extent(findings));
    let mut actions = Vec::new();
    for (&question, answer) in &findings.answers {
        let (what, origin) = match question {
            Question::Ending(ending) => ("Ending", Some(&net.endings[ending].origin)),
            Question::Never(never) => ("Never", Some(&net.nevers[never].origin)),
            Question::DeadEnd => ("Dead end", None),
            Question::Action(rule) => {
                actions.push((&net.rules[rule].origin, answer));
                continue;
            }
        };
        let title = origin.map_or(what.into(), |origin| format!("{what} {}", origin.name));
        say!(text, "\n{}: {}", styled(HEADING, title), headline(net, question, answer, origin));
        if let Answer::Yes(Some(walkthrough)) = answer {
            text += &beats(net, walkthrough);
        }
        if let (Question::DeadEnd, Some(fatal)) = (question, &findings.fatal) {
            text += &points_of_no_return(net, fatal);
        }
    }
    if !actions.is_empty() {
        text += &action_verdicts(net, &actions);
    }
    text + "\n" + &summary(net, findings, strict)
}

fn extent(findings: &Findings) -> String {
    let states = counted(findings.states, "state");
    if findings.visited_all { format!("{states}, all visited") } else { format!("{states} found") }
}

fn headline(net: &Net, question: Question, answer: &Answer, origin: Option<&Origin>) -> String {
    let word = verdict(question, answer);
    let is_good = matches!(answer, Answer::Yes(_)) == matches!(question, Question::Ending(_));
    let mut line = match answer {
        Answer::Unknown => return styled(DOUBTFUL, word),
        _ => styled(if is_good { GOOD } else { BAD }, word),
    };
    if let Answer::Yes(Some(walkthrough)) = answer {
        if !net.turns {
            line += &format!(" at {},", net.clock.time(walkthrough.steps()));
        }
        line += &format!(" with {}", counted(walkthrough.wills(), "will"));
        line += if walkthrough.is_shortest { "" } else { " (there may be a shorter way)" };
    }
    match origin.filter(|_| !is_good) {
        Some(origin) => format!("{line}  {}", place(net, origin)),
        None => line,
    }
}

fn beats(net: &Net, walkthrough: &Walkthrough) -> String {
    let mut text = String::new();
    let when = |step| if net.turns { format!("{}.", step + 1) } else { net.clock.time(step) };
    let width = when(walkthrough.steps()).len();
    for beat in &walkthrough.beats {
        let wills = beat.wills.iter().map(|&will| format!("will {}", net.wills[will].name()));
        let answers =
            beat.answers.iter().map(|&(_, rule)| format!("answer {}", net.rules[rule].name()));
        let choices = wills.chain(answers).collect::<Vec<_>>().join(", ");
        let fired = beat.fired.iter().map(|&rule| &net.rules[rule]).filter(|rule| !rule.is_hidden);
        let fired = fired.map(Named::name).collect::<Vec<_>>().join(", ");
        let what = match (choices.is_empty(), fired.is_empty()) {
            (true, true) => continue,
            (true, _) => printable(&fired).into(),
            (_, true) => styled(WILL, choices),
            _ => format!("{} → {}", styled(WILL, choices), printable(&fired)),
        };
        say!(text, "  {}  {what}", styled(FAINT, padded(&when(beat.step), width)));
    }
    text
}

fn points_of_no_return(net: &Net, fatal: &Fatal) -> String {
    let mut text = String::new();
    if fatal.actions.is_empty() && !fatal.wait {
        say!(text, "  The story is in it from the start.");
        return text;
    }
    say!(text, "  Points of no return:");
    let rules = fatal.actions.iter().map(|&rule| &net.rules[rule]);
    let has_shown = rules.clone().any(|rule| !rule.is_hidden);
    let origins = rules.filter(|rule| !(rule.is_hidden && has_shown)).map(|rule| &rule.origin);
    let width = widest(origins.clone().map(|origin| origin.name.as_str()));
    for origin in origins {
        say!(text, "    {}  {}", padded(&origin.name, width), place(net, origin));
    }
    if fatal.wait {
        say!(text, "    waiting too long");
    }
    text
}

fn action_verdicts(net: &Net, actions: &[(&Origin, &Answer)]) -> String {
    let others: Vec<_> =
        actions.iter().filter(|(_, answer)| !matches!(answer, Answer::Yes(_))).collect();
    let headline = match others.len() {
        0 => styled(GOOD, format!("all {} can fire", grouped(actions.len()))),
        others => {
            format!("{} of {} can fire", grouped(actions.len() - others), grouped(actions.len()))
        }
    };
    let mut text = format!("\n{}: {headline}\n", styled(HEADING, "Actions"));
    let width = widest(others.iter().map(|(origin, _)| origin.name.as_str()));
    for (origin, answer) in others {
        let verdict = if matches!(answer, Answer::No) { "never fires" } else { "unknown    " };
        say!(
            text,
            "  {}  {}  {}",
            padded(&origin.name, width),
            styled(DOUBTFUL, verdict),
            place(net, origin)
        );
    }
    text
}

fn summary(net: &Net, findings: &Findings, strict: bool) -> String {
    let (mut text, flaws, unknowns) = (String::new(), findings.flaws(strict), findings.unknowns());
    if let Some(stop) = &findings.stopped {
        say!(text, "The search stopped {}.", cause(stop).1);
    }
    if let Some((container, tokens)) = findings.growing {
        let origin = &net.containers[container].origin;
        let (name, tokens) = (printable(&origin.name), counted(tokens, "token"));
        say!(text, "`{name}` held {tokens} and was still filling up.  {}", place(net, origin));
    }
    let open = || counted(unknowns, "question") + " open";
    let line = match (flaws, unknowns) {
        (0, 0) => styled(GOOD, "No flaw."),
        (0, _) => styled(DOUBTFUL, format!("Not proved: {}.", open())),
        (_, 0) => styled(BAD, counted(flaws, "flaw") + "."),
        _ => styled(BAD, format!("{}, and {}.", counted(flaws, "flaw"), open())),
    };
    text + &line + "\n"
}

fn place(net: &Net, origin: &Origin) -> String {
    styled(FAINT, net.sources.place(origin.span))
}
