//! Findings for a person.

use petriplot_analysis::api::{CheckDetails, CheckOptions, CheckReport, Verdict};
use petriplot_analysis::check::{
    Answer, Explanation, Fatal, Findings, Needs, NoReturn, Question, Walkthrough,
};
use petriplot_analysis::wording::obstacles;
use petriplot_engine::net::{Id, Named, Net, Origin, Rule};
use petriplot_engine::step::Taken;
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::printable;

use super::since::since_text;
use super::{heading, methods};
use crate::report::ToText;
use crate::report::states::growth;
use crate::report::text::{
    BAD, DOUBTFUL, FAINT, GOOD, HEADING, WILL, cause, counted, grouped, padded, say, styled, widest,
};

/// Beside other verdicts, a walkthrough shows only so many steps at each end.
const BEATS_AT_EACH_END: usize = 15;

impl ToText for CheckReport {
    fn to_styled_text(&self) -> String {
        let CheckDetails { options, found, since, .. } = &*self.details;
        let (net, findings) = (&*found.net, &found.findings);
        let mut text = premise(options) + &verdicts(net, findings);
        text.extend(since.as_ref().map(|since| since_text(net, findings, since)));
        text + &summary(net, findings, self)
    }
}

fn premise(options: &CheckOptions) -> String {
    let actions = options.without.iter().map(|name| format!("`{name}` never fires"));
    let wills = options.without_wills.iter().map(|name| format!("`{name}` is never wanted"));
    match actions.chain(wills).collect::<Vec<_>>().join(" and ") {
        none if none.is_empty() => none,
        premise => format!("In the plays in which {}:\n", printable(&premise)),
    }
}

fn verdicts(net: &Net, findings: &Findings) -> String {
    let mut text = format!("{}: {}\n", styled(HEADING, &net.name), extent(findings));
    text += &growth(net, &findings.unbounded);
    let (mut actions, is_alone) = (Vec::new(), findings.answers.len() == 1);
    for (&question, answer) in &findings.answers {
        if let (Question::Action(rule), false) = (question, is_alone) {
            actions.push((rule, answer));
            continue;
        }
        let mut title = heading(net, question, Origin::title);
        title[..1].make_ascii_uppercase();
        say!(text, "\n{}: {}", styled(HEADING, title), headline(net, question, answer));
        if let Some(method) = findings.methods.get(&question) {
            say!(
                text,
                "  {}",
                styled(FAINT, methods::how(net, answer, method, !findings.unbounded.is_empty()))
            );
        }
        if let Answer::Yes(Some(walkthrough)) = answer {
            text += &beats(net, walkthrough, is_alone);
        }
        text.extend(findings.needs.get(&question).map(|it| needs(net, it)));
        text.extend(findings.explanations.get(&question).map(|it| explanation(net, it, is_alone)));
        if let (Question::DeadEnd, Answer::Yes(Some(way))) = (question, answer) {
            text += &match (&findings.fatal, findings.no_return()) {
                (fatal, None) if !way.script.opening.is_empty() => {
                    let fatal = fatal.as_ref().filter(|&it| *it != Fatal::default());
                    let later = fatal.map(|it| points_of_no_return(net, it)).unwrap_or_default();
                    format!("  With that luck, the story is in it from the start.\n{later}")
                }
                (_, None) => "  The story is in it from the start.\n".into(),
                (Some(fatal), _) => points_of_no_return(net, fatal),
                (None, Some(step)) => point_of_no_return(net, &step),
            };
        }
    }
    if !actions.is_empty() {
        text += &action_verdicts(net, findings, &actions);
    }
    text
}

fn extent(findings: &Findings) -> String {
    let states = counted(findings.states, "state");
    match (findings.unbounded.is_empty(), findings.visited_all) {
        (true, true) => format!("{states}, all visited"),
        (true, false) => format!("at least {states}"),
        (false, true) => format!(
            "infinitely many states, of which the plot's tests tell {} apart",
            grouped(findings.states)
        ),
        (false, false) => "infinitely many states".into(),
    }
}

fn headline(net: &Net, question: Question, answer: &Answer) -> String {
    let word = Verdict::of(question, answer);
    let is_good = matches!(answer, Answer::Yes(_))
        == matches!(question, Question::Ending(_) | Question::Action(_));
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
    match question.origin(net).filter(|_| !is_good) {
        Some(origin) => format!("{line}  {}", place(net, origin)),
        None => line,
    }
}

fn beats(net: &Net, walkthrough: &Walkthrough, in_full: bool) -> String {
    let mut text = String::new();
    let width = when(net, walkthrough.steps()).len();
    let takes = walkthrough.script.opening.iter().map(|&Taken { rule, kind, count, .. }| {
        let count = if count == 1 { String::new() } else { format!("{count} × ") };
        format!("`{}` takes {count}`{}`", net.rules[rule].title(), net.kinds[kind])
    });
    let takes = takes.collect::<Vec<_>>().join(", ");
    if !takes.is_empty() {
        say!(text, "  {} {}", styled(FAINT, "at the start, by luck:"), printable(&takes));
    }
    let middle = BEATS_AT_EACH_END..walkthrough.beats.len().saturating_sub(BEATS_AT_EACH_END);
    for (index, beat) in walkthrough.beats.iter().enumerate() {
        if !in_full && middle.len() > BEATS_AT_EACH_END && middle.contains(&index) {
            if index == middle.start {
                let gap = format!("… {} more, which --only shows", grouped(middle.len()));
                say!(text, "  {}", styled(FAINT, gap));
            }
            continue;
        }
        let wills = beat.wills.iter().map(|&will| match &net.wills[will].origin {
            Origin { label: Some(label), .. } => format!("will “{label}”"),
            Origin { name, .. } => format!("will {name}"),
        });
        let answers =
            beat.answers.iter().map(|&(_, rule)| format!("answer {}", net.rules[rule].title()));
        let choices = wills.chain(answers).collect::<Vec<_>>().join(", ");
        let fired = beat.fired.iter().map(|&rule| &net.rules[rule]).filter(|rule| !rule.is_hidden);
        let fired = fired.map(Named::title).collect::<Vec<_>>().join(", ");
        let what = match (choices.is_empty(), fired.is_empty()) {
            (true, true) => continue,
            (true, _) => printable(&fired).into(),
            (_, true) => styled(WILL, choices),
            _ => format!("{} → {}", styled(WILL, choices), printable(&fired)),
        };
        say!(text, "  {}  {what}", styled(FAINT, padded(&when(net, beat.step), width)));
    }
    text
}

/// Turns are numbered.
fn when(net: &Net, step: Step) -> String {
    if net.turns { format!("{}.", step + 1) } else { net.clock.time(step) }
}

fn needs(net: &Net, needs: &Needs) -> String {
    let names = |rules: &[Id<Rule>]| {
        let names: Vec<_> = rules.iter().map(|&rule| printable(net.rules[rule].title())).collect();
        names.join(", ")
    };
    let mut text = String::new();
    if !needs.proved.is_empty() {
        say!(text, "  Every way needs: {}", names(&needs.proved));
    } else if needs.undecided.is_empty() {
        let begun = if net.instants.is_empty() { "" } else { " once the story has begun" };
        say!(text, "  No one action is needed by every way{begun}.");
    }
    if !needs.undecided.is_empty() {
        say!(text, "  {} {}", styled(DOUBTFUL, "It may need:"), names(&needs.undecided));
    }
    text
}

fn explanation(net: &Net, explanation: &Explanation, in_full: bool) -> String {
    let mut text = String::new();
    for (reason, span) in obstacles::reasons(net, explanation) {
        say!(text, "  {}  {}", printable(&reason), styled(FAINT, net.sources.place(span)));
    }
    if let Some(way) = explanation.nearest.as_ref().filter(|way| way.steps() > 0) {
        say!(text, "  The nearest play:");
        text += &beats(net, way, in_full);
        if let Some(blocker) = obstacles::blocker(net, explanation) {
            let time = styled(FAINT, when(net, way.steps()));
            say!(text, "  {time}  {}", styled(BAD, format!("but {blocker}")));
        }
    }
    text
}

fn point_of_no_return(net: &Net, NoReturn { step, fired, is_exact }: &NoReturn) -> String {
    let (time, or_sooner) = (when(net, *step), if *is_exact { "" } else { " or sooner" });
    let what = match (fired.is_empty(), is_exact) {
        (true, true) => "waiting too long",
        (true, false) => "nothing fires in that step",
        (false, _) => "that step fires",
    };
    format!("  Point of no return ({time}{or_sooner}): {what}\n") + &placed(net, fired)
}

/// A line for each action, with where it is.
fn placed(net: &Net, actions: &[Id<Rule>]) -> String {
    let rules = actions.iter().map(|&rule| &net.rules[rule]);
    let has_shown = rules.clone().any(|rule| !rule.is_hidden);
    let origins = rules.filter(|rule| !(rule.is_hidden && has_shown)).map(|rule| &rule.origin);
    let width = widest(origins.clone().map(|origin| origin.title()));
    origins.map(|it| format!("    {}  {}\n", padded(it.title(), width), place(net, it))).collect()
}

fn points_of_no_return(net: &Net, fatal: &Fatal) -> String {
    let mut text = String::new();
    say!(text, "  Points of no return:");
    text += &placed(net, &fatal.actions);
    if fatal.wait {
        say!(text, "    waiting too long");
    }
    text
}

fn action_verdicts(net: &Net, findings: &Findings, actions: &[(Id<Rule>, &Answer)]) -> String {
    let others: Vec<_> =
        actions.iter().filter(|(_, answer)| !matches!(answer, Answer::Yes(_))).collect();
    let headline = match others.len() {
        0 => styled(GOOD, format!("all {} can fire", grouped(actions.len()))),
        others => {
            format!("{} of {} can fire", grouped(actions.len() - others), grouped(actions.len()))
        }
    };
    let mut text = format!("\n{}: {headline}\n", styled(HEADING, "Actions"));
    let verdict = |&&(rule, _): &&(Id<Rule>, _)| match findings.methods.get(&Question::Action(rule))
    {
        Some(method) => format!("never fires ({})", method.name()),
        None => "unknown".into(),
    };
    let verdicts: Vec<String> = others.iter().map(verdict).collect();
    let origins = others.iter().map(|&&(rule, _)| &net.rules[rule].origin);
    let widths = [
        widest(origins.clone().map(|origin| origin.title())),
        widest(verdicts.iter().map(String::as_str)),
    ];
    for (origin, verdict) in origins.zip(&verdicts) {
        let (name, verdict) = (padded(origin.title(), widths[0]), padded(verdict, widths[1]));
        say!(text, "  {name}  {}  {}", styled(DOUBTFUL, verdict), place(net, origin));
    }
    text
}

fn summary(net: &Net, findings: &Findings, report: &CheckReport) -> String {
    let mut text = String::from("\n");
    if let Some(stop) = &findings.stopped {
        say!(text, "The search stopped {}.", cause(stop));
    }
    if let Some((container, tokens)) = findings.growing {
        let origin = &net.containers[container].origin;
        let (name, tokens) = (printable(origin.title()), counted(tokens, "token"));
        say!(text, "`{name}` held {tokens} and was still filling up.  {}", place(net, origin));
    }
    let style = match (report.flaws(), report.open_questions() + report.warnings()) {
        (1.., _) => BAD,
        (0, 0) => GOOD,
        (0, _) => DOUBTFUL,
    };
    text + &styled(style, last_line(report)) + "\n"
}

fn last_line(report: &CheckReport) -> String {
    let (flaws, open, warnings) = (report.flaws(), report.open_questions(), report.warnings());
    let (questions, warned) = (counted(open, "question"), counted(warnings, "warning"));
    let asked = if report.details.options.asks_all() { "" } else { " in what was asked" };
    let line = match (flaws, open) {
        (0, 0) if warnings > 0 => return format!("No flaw{asked}, but {warned}."),
        (0, 0) => format!("No flaw{asked}."),
        (0, _) => format!("Not proved: {questions} open."),
        (_, 0) => format!("{}.", counted(flaws, "flaw")),
        _ => format!("{}, and {questions} open.", counted(flaws, "flaw")),
    };
    if warnings > 0 { format!("{line} Also {warned}.") } else { line }
}

fn place(net: &Net, origin: &Origin) -> String {
    styled(FAINT, net.sources.place(origin.span))
}
