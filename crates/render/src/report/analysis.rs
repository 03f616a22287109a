//! The report of `petriplot analyze`.

use anstyle::Style;
use petriplot_analysis::analyze::naming::{Useless, actions, commands, object};
use petriplot_analysis::analyze::{Length, Pointlessness, Stall, Win};
use petriplot_analysis::api::{AnalyzeDetails, AnalyzeReport, HintReport};
use petriplot_analysis::check::Answer;
use petriplot_engine::net::{Goal, Id, Named, Net, Origin};
use unicode_width::UnicodeWidthStr;

use super::ToText;
use super::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, WILL, counted, say, styled};

const WIDTH: usize = 100;
/// More followers than this are only counted.
const MAX_LISTED: usize = 12;

impl ToText for AnalyzeReport {
    fn to_styled_text(&self) -> String {
        text(&self.details.net, &self.details)
    }
}

impl ToText for HintReport {
    fn to_styled_text(&self) -> String {
        let (net, ending, way) = &*self.details;
        hint_text(net, *ending, way)
    }
}

/// The findings come last, where a terminal leaves them in sight.
fn text(net: &Net, analysis: &AnalyzeDetails) -> String {
    let mut out = String::new();
    each_action(&mut out, net, analysis);
    match &analysis.win {
        Some(win) => {
            sets(&mut out, net, win);
            way_to(&mut out, net, win.ending, &win.way);
            win.pointlessness.iter().for_each(|found| pointlessness(&mut out, net, found));
        }
        None => say!(out, "The plot has no ending, so nothing is judged useful or useless."),
    }
    analysis.stalls.iter().for_each(|found| stalls(&mut out, net, found));
    out
}

fn hint_text(net: &Net, ending: Id<Goal>, way: &Answer) -> String {
    let mut out = String::new();
    if let Answer::Yes(Some(way)) = way {
        let hint = commands(net, way, Origin::title).first().copied();
        hint.into_iter().for_each(|hint| say!(out, "{} {}\n", heading("Hint"), styled(WILL, hint)));
    }
    way_to(&mut out, net, ending, way);
    out
}

fn each_action(out: &mut String, net: &Net, analysis: &AnalyzeDetails) {
    for &(id, ref facts) in &analysis.labelled {
        let rule = &net.rules[id];
        say!(
            out,
            "{}  {}",
            styled(HEADING, rule.title()),
            styled(FAINT, net.sources.place(rule.origin.span))
        );
        let Some((before, after)) = facts.pre.as_ref().zip(facts.post.as_ref()) else {
            say!(out, "  {}", styled(BAD, "can never be carried out"));
            continue;
        };
        let plain = Style::new();
        listing(out, "  pre      ", plain, before);
        if let Some(to_act) = &facts.acts_if {
            listing(out, "  acts if  ", plain, to_act);
        }
        listing(out, "  post     ", plain, after);
        if let Some(graph) = &analysis.dependencies {
            let followers = graph.followers[id.index()].iter().map(|&it| &net.rules[it]);
            let mut next: Vec<String> =
                followers.filter(|it| !it.is_hidden).map(|it| it.title().into()).collect();
            if next.len() > MAX_LISTED {
                next = vec![counted(next.len(), "action")];
            }
            next.extend(
                graph.endings[id.index()]
                    .iter()
                    .map(|&it| format!("ending {}", net.endings[it].title())),
            );
            let lead = if graph.is_causal { "  leads to " } else { "  then     " };
            listing(out, lead, plain, &next);
        }
    }
    if analysis.dependencies.is_none() {
        say!(out, "There are too many actions to say which can follow which.");
    }
    say!(out);
}

fn sets(out: &mut String, net: &Net, win: &Win) {
    let Useless { objects, variables, containers, actions: idle } =
        Useless::of(net, win, Origin::title);
    let all = net.rules.iter().filter(|rule| !rule.is_hidden).count();
    let mut set = |title: &str, names: &[&str], all: usize| match all {
        0 => {}
        _ if names.is_empty() => say!(out, "{} none\n", heading(title)),
        _ => {
            say!(out, "{} {} of {all}", heading(title), names.len());
            listing(out, "  ", Style::new(), names);
            say!(out);
        }
    };
    let things = net.variables.iter().filter_map(object).filter(|&it| it != "you").count();
    let places = net.variables.iter().filter_map(object).count();
    set("Useless actions", &idle, all);
    set("Useless variables", &variables, net.variables.len() - places);
    set("Useless containers", &containers, net.containers.iter().filter(|it| !it.is_bag).count());
    set("Useless objects", &objects, things);
    set("Winning set", &actions(net, &win.winning_set, true, Origin::title), all);
}

fn way_to(out: &mut String, net: &Net, ending: Id<Goal>, way: &Answer) {
    let title = heading(&format!("Ending {}", net.endings[ending].title()));
    match way {
        Answer::Yes(Some(way)) => {
            let length = counted(way.wills(), if net.turns { "command" } else { "will" });
            let proof =
                if way.is_shortest { "the fewest possible" } else { "perhaps not the fewest" };
            say!(out, "{title} {} with {length}, {proof}", styled(GOOD, "attainable"));
            listing(out, "  ", WILL, &commands(net, way, Origin::title));
        }
        Answer::No => say!(out, "{title} {}", styled(BAD, "unattainable")),
        Answer::Yes(None) | Answer::Unknown => say!(out, "{title} {}", unknown()),
    }
}

fn pointlessness(out: &mut String, net: &Net, Pointlessness { length, way }: &Pointlessness) {
    let lost = |how_long: String| format!("a lost game can go on {}", styled(DOUBTFUL, how_long));
    let verdict = match *length {
        Length::NeverLost => {
            format!("{}; until it is over, the game can be won", styled(GOOD, "none"))
        }
        Length::Exactly(commands) => lost(format!("for {}", counted(commands, "command"))),
        Length::AtLeast(commands) => lost(format!("for at least {}", counted(commands, "command"))),
        Length::ForEver => lost("for ever".into()),
        Length::Unknown => unknown(),
    };
    say!(out, "\n{} {verdict}", heading("Pointlessness"));
    match way.as_deref() {
        Some([]) => say!(out, "  It is lost from the start."),
        Some(way) => {
            let names: Vec<_> = way.iter().map(|&will| net.wills[will].title()).collect();
            listing(out, "  Lost after  ", WILL, &names);
        }
        None => {}
    }
}

fn stalls(out: &mut String, net: &Net, stalls: &[Stall]) {
    let found = stalls.iter().filter(|stall| matches!(stall.way, Answer::Yes(_))).count();
    let count = match (found, stalls.len() - found) {
        (0, 0) => styled(GOOD, "none"),
        (_, 0) => styled(BAD, found),
        (_, open) => styled(DOUBTFUL, format!("{found} found, and {open} unknown")),
    };
    say!(out, "\n{} {count}", heading("Stalls"));
    for &Stall { span, ref way } in stalls {
        let statement = net.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
        say!(
            out,
            "  {}  {}",
            styled(Style::new(), statement),
            styled(FAINT, net.sources.place(span))
        );
        match way {
            Answer::Yes(Some(way)) => {
                listing(out, "    fails at the last of  ", WILL, &commands(net, way, Origin::title))
            }
            _ => say!(out, "    {}", unknown()),
        }
    }
}

fn heading(title: &str) -> String {
    styled(HEADING, format!("{title}:"))
}

fn unknown() -> String {
    format!(
        "{}; a higher --time-limit or --memory-limit may settle it",
        styled(DOUBTFUL, "unknown")
    )
}

/// The items after `lead`, with commas, on as many lines as they need. Nothing if there are none.
fn listing(out: &mut String, lead: &str, style: Style, items: &[impl AsRef<str>]) {
    let mut column = 0;
    for (index, item) in items.iter().map(AsRef::as_ref).enumerate() {
        if index == 0 {
            *out += lead;
        } else if column + item.width() + 3 > WIDTH - lead.len() {
            *out += &format!(",\n{}", " ".repeat(lead.len()));
            column = 0;
        } else {
            *out += ", ";
            column += 2;
        }
        *out += &styled(style, item);
        column += item.width();
    }
    if !items.is_empty() {
        say!(out);
    }
}
