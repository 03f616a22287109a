//! Findings for a person.

use petriplot_analysis::api::{CheckDetails, CheckOptions, CheckReport, Verdict};
use petriplot_analysis::check::{Answer, Explanation, Findings, Needs, Question};
use petriplot_engine::net::{Id, Named, Net, Origin, Rule, Test};
use petriplot_syntax::source::printable;

use super::losses::{missable, what_is_lost};
use super::since::since_text;
use super::walkthrough::{Detail, walkthrough, when};
use super::{heading, methods};
use crate::report::ToText;
use crate::report::states::growth;
use crate::report::text::{
    BAD, DOUBTFUL, FAINT, GOOD, HEADING, cause, counted, grouped, padded, say, styled, widest,
};

impl ToText for CheckReport {
    fn to_styled_text(&self) -> String {
        let CheckDetails { options, found, since, .. } = &*self.details;
        let (net, findings) = (&*found.net, &found.findings);
        let mut text = start(net) + &premise(options) + &verdicts(net, findings, options);
        text.extend(since.as_ref().map(|since| since_text(net, findings, since)));
        text + &summary(net, findings, self)
    }
}

fn start(net: &Net) -> String {
    let Some((file, resumed)) = net.sources.save.zip(net.resumed.as_ref()) else {
        return String::new();
    };
    let (name, time) = (printable(&net.sources.file(file).name), net.moment(resumed.state.now));
    format!("From {name}, at {time}:\n")
}

fn premise(options: &CheckOptions) -> String {
    let actions = options.without.iter().map(|name| format!("`{name}` never fires"));
    let wills = options.without_wills.iter().map(|name| format!("`{name}` is never wanted"));
    match actions.chain(wills).collect::<Vec<_>>().join(" and ") {
        none if none.is_empty() => none,
        premise => format!("In the plays in which {}:\n", printable(&premise)),
    }
}

fn verdicts(net: &Net, findings: &Findings, options: &CheckOptions) -> String {
    let mut text = format!("{}: {}\n", styled(HEADING, &net.name), extent(findings));
    text += &growth(net, &findings.unbounded);
    let is_alone = findings.answers.len() == 1;
    let detail = match (options.full, is_alone) {
        (true, _) => Detail::Everything,
        (false, true) => Detail::AllThatMatters,
        (false, false) => Detail::Brief,
    };
    let (mut actions, mut episodes) = (Vec::new(), Vec::new());
    for (&question, answer) in &findings.answers {
        if let (Question::Action(rule), false) = (question, is_alone) {
            actions.push((rule, answer));
            continue;
        } else if question.is_episode(net) && !is_alone {
            episodes.push(answer);
            if !matches!(answer, Answer::Yes(_)) {
                continue;
            }
        }
        let mut title = heading(net, question, Origin::title);
        title[..1].make_ascii_uppercase();
        say!(text, "\n{}: {}", styled(HEADING, title), headline(net, question, answer));
        if let Some(method) = findings.methods.get(&question) {
            let how = methods::how(net, answer, method, !findings.unbounded.is_empty());
            say!(text, "  {}", styled(FAINT, how));
        }
        if let Answer::Yes(Some(way)) = answer {
            text += &walkthrough(net, way, goal(net, question), detail);
            text += &what_is_lost(net, findings, question, way);
        }
        text.extend(findings.needs.get(&question).map(|it| needs(net, it)));
        text.extend(findings.missable.get(&question).map(|it| missable(net, it, detail)));
        text.extend(findings.explanations.get(&question).map(|it| explanation(net, it, detail)));
    }
    text += &episode_verdicts(&episodes);
    if !actions.is_empty() {
        text += &action_verdicts(net, findings, &actions);
    }
    text
}

/// The tests that a walkthrough for `question` comes to.
fn goal(net: &Net, question: Question) -> Option<&[Test]> {
    match question {
        Question::Ending(ending) => Some(&net.endings[ending].tests),
        Question::Never(never) => Some(&net.nevers[never].tests),
        Question::Lost(_) | Question::DeadEnd | Question::Action(_) => None,
    }
}

fn episode_verdicts(answers: &[&Answer]) -> String {
    let sound = answers.iter().filter(|it| matches!(it, Answer::No)).count();
    let unknown = answers.iter().filter(|it| matches!(it, Answer::Unknown)).count();
    let line = match (sound, unknown) {
        (0, 0) => return String::new(),
        _ if sound == answers.len() => styled(GOOD, "each can always end"),
        (_, 0) => format!("{} of {} can always end", grouped(sound), grouped(answers.len())),
        _ => format!(
            "{} of {} proved able to end always; --only episode:NAME looks harder",
            grouped(sound),
            grouped(answers.len())
        ),
    };
    format!("\n{}: {line}\n", styled(HEADING, "Episodes"))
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
    let word = match (question.is_episode(net), answer) {
        (true, Answer::Yes(_)) => "can be left with no way to end".into(),
        (true, Answer::No) => "can always end".into(),
        _ => Verdict::of(question, answer).to_string(),
    };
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

fn explanation(net: &Net, explanation: &Explanation, detail: Detail) -> String {
    let mut text = String::new();
    for (reason, span) in explanation.reasons(net) {
        say!(text, "  {}  {}", printable(&reason), styled(FAINT, net.sources.place(span)));
    }
    if let Some((question, origin)) =
        explanation.unexplained.and_then(|it| Some((it, it.origin(net)?)))
    {
        let sort = if question.action().is_some() { "action" } else { "ending" };
        say!(text, "  {}", styled(FAINT, format!("--only {sort}:{} looks further.", origin.name)));
    }
    if let Some(nearest) = explanation.nearest.as_ref().filter(|it| it.way.steps() > 0) {
        let way = &nearest.way;
        say!(text, "  The nearest play:");
        text += &walkthrough(net, way, Some(&nearest.met), detail);
        if let Some(blocker) = explanation.blocker(net) {
            let time = styled(FAINT, when(net, way.steps()));
            say!(text, "  {time}  {}", styled(BAD, format!("but {blocker}")));
        }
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

pub(super) fn place(net: &Net, origin: &Origin) -> String {
    styled(FAINT, net.sources.place(origin.span))
}
