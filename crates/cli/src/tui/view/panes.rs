//! The panes that are lists: wills, containers, endings and what is due.

use petriplot_analysis::debugger::{Node, Prospect, Status};
use petriplot_engine::net::{Goal, Id, Named, Will};
use petriplot_render::report::play::{percent, tokens};
use petriplot_render::report::text::{padded, widest};
use petriplot_syntax::plot::Step;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::text::{
    BAD, DOUBTFUL, FAINT, GOOD, HEADING, PLAIN, SELECTED, WILL, apart, exactly, fitted, span,
};
use super::{Canvas, Wheel};
use crate::tui::app::App;
use crate::tui::keys::{Command, WILL_KEYS};
use crate::tui::selection::{Holding, Pane};

/// A will's key and its box.
const BOX_WIDTH: u16 = 6;
const ODDS_WIDTH: usize = 9;
/// So much of a will's row is kept for its key, its box and its title.
const LEAST_WILL_WIDTH: usize = 20;

/// The rows of the page that has `index` on it.
pub fn page(index: usize, height: u16, count: usize) -> std::ops::Range<usize> {
    let height = usize::from(height).max(1);
    let first = (index / height * height).min(count.saturating_sub(height));
    first..count.min(first + height)
}

impl Canvas<'_> {
    pub(super) fn pane(&mut self, area: Rect, pane: Pane) {
        let (app, width) = (self.app, usize::from(area.width));
        let (cursor, has_cursor) =
            (app.cursor_row(pane), app.cursor.is_some_and(|it| it.pane == pane));
        self.targets.wheels.push((area, Wheel::Pane(pane)));
        if pane == Pane::Story {
            let aside = if has_cursor { "Enter rewinds to here" } else { "" };
            let area = self.heading(area, "Story", aside, has_cursor);
            return self.story(area, cursor.map(|(index, _)| index));
        }
        let nodes = app.rows(pane);
        let in_view = match (cursor, &app.session.status) {
            (Some((index, _)), _) => index,
            (None, Status::Ended(ending)) if pane == Pane::Endings => ending.index(),
            _ => 0,
        };
        let shown = page(in_view, area.height.saturating_sub(1), nodes.len());
        let holdings = if pane == Pane::Containers { app.holdings() } else { Vec::new() };
        let (title, aside) = titles(app, pane);
        let title = match shown.len() < nodes.len() && pane != Pane::Due {
            true => format!("{title} {}-{}/{}", shown.start + 1, shown.end, nodes.len()),
            false => title,
        };
        let area = self.heading(area, &title, &aside, has_cursor);
        let names = holdings.iter().map(|(node, _)| node.origin(app.net()).title());
        let name_width = widest(names.take(shown.end).skip(shown.start)).min(width / 2);
        for (row, index) in shown.enumerate() {
            let line = match (pane, nodes[index]) {
                (Pane::Wills, Some(Node::Will(id))) => will(app, id, width),
                (Pane::Endings, Some(Node::Ending(id))) => ending(app, id, width),
                (Pane::Containers, _) => holding(app, holdings[index], name_width, width),
                _ => due(app, app.digest.due.events[index], width),
            };
            let is_selected = cursor == Some((index, true));
            let place = self.put(area, row, if is_selected { line.style(SELECTED) } else { line });
            self.on_click(
                place,
                if is_selected { Command::Enter } else { Command::Select(pane, index) },
            );
            if let (Pane::Wills, Some(Node::Will(id))) = (pane, nodes[index]) {
                self.on_click(Rect { width: BOX_WIDTH, ..place }, Command::Toggle(id));
            }
        }
        let last_word = match pane {
            Pane::Due if app.session.is_over() || app.is_busy() => "",
            Pane::Due if matches!(app.session.status, Status::Asking(..)) => "your answer (Enter)",
            Pane::Due if nodes.is_empty() && app.digest.due.is_all => "nothing, without a will",
            Pane::Due if nodes.is_empty() => "nothing soon",
            Pane::Wills if nodes.is_empty() && !app.prompt.text.is_empty() => {
                "none starts like that"
            }
            Pane::Wills if nodes.is_empty() => "none can do anything now",
            _ => "",
        };
        if !last_word.is_empty() {
            self.put(area, 0, span(last_word, FAINT).into());
        }
    }
}

fn titles(app: &App, pane: Pane) -> (String, String) {
    let net = app.net();
    let wills = match net.world {
        _ if net.turns => "Commands",
        Some(_) if net.wills.iter().any(|will| will.call.is_some()) => "Wills, events, facts",
        _ => "Wills",
    };
    match pane {
        Pane::Wills if app.hides_idle_wills => (wills.into(), "usable now".into()),
        Pane::Wills => (wills.into(), String::new()),
        Pane::Containers if Node::containers(net).next().is_none() => {
            ("Variables".into(), String::new())
        }
        Pane::Containers => ("Containers".into(), String::new()),
        Pane::Endings if app.session.is_over() => ("Endings".into(), String::new()),
        Pane::Endings => {
            let stale = app.outlook.as_of.filter(|&step| step != app.session.now());
            let title =
                stale.map_or("Endings".into(), |it| format!("Endings at {}", net.moment(it)));
            let player = net.players[app.outlook.player].name();
            let player = format!("{player:>0$.0$}", ODDS_WIDTH - 1);
            (title, if net.turns { player } else { format!("as is {player}") })
        }
        Pane::Story | Pane::Due => ("Due".into(), "if you do nothing".into()),
    }
}

fn will(app: &App, id: Id<Will>, width: usize) -> Line<'static> {
    let (idle, is_on) = (&app.digest.idle[id.index()], app.session.playback.run.is_held(id));
    let (mark, style) = match (is_on, idle) {
        (true, _) => ("[x] ", WILL),
        (false, None) => ("[ ] ", PLAIN),
        (false, Some(_)) => ("[-] ", FAINT),
    };
    // A command is never on for longer than its turn.
    let mark = if app.net().turns { "" } else { mark };
    let key = WILL_KEYS.chars().zip(app.wills()).find(|it| it.1 == id && !app.prompt.is_open);
    let key = key.map_or(' ', |(key, _)| key);
    let line = Line::from(vec![
        span(format!("{key} "), HEADING),
        span(format!("{mark}{}", app.net().wills[id].origin.title()), style),
    ]);
    let Some(why) = idle else { return line };
    let room = width.saturating_sub(line.width().min(LEAST_WILL_WIDTH));
    apart(line, fitted(span(format!(" {}", why.gist()), FAINT).into(), room), width)
}

fn holding(app: &App, (node, kind): Holding, name_width: usize, width: usize) -> Line<'static> {
    let net = app.net();
    let (what, age, style) = match (node, kind.map(|kind| tokens(&app.session, kind))) {
        (_, Some((what, age))) => (what, format!(" {age}"), PLAIN),
        (Node::Variable(id), _) => {
            let variable = &net.variables[id];
            let value = variable.show(app.session.playback.run.state().cells[variable.cell]);
            (format!("= {value}"), String::new(), PLAIN)
        }
        _ => ("empty".into(), String::new(), FAINT),
    };
    let mut left = exactly(span(node.origin(net).title(), style).into(), name_width);
    left.push_span(span(format!(" {what}"), if style == PLAIN { GOOD } else { style }));
    apart(left, span(age, FAINT).into(), width)
}

fn ending(app: &App, id: Id<Goal>, width: usize) -> Line<'static> {
    let (chances, title) = (&app.outlook.endings[id.index()], app.net().endings[id].origin.title());
    let (sign, style, word) = match (&app.session.status, &chances.prospect) {
        (&Status::Ended(ending), _) if ending == id => ("★", HEADING, Some("the end")),
        (Status::Ended(_) | Status::Halted(_), _) => (" ", FAINT, Some("")),
        (_, Prospect::Lost) => ("✗", BAD, Some("lost")),
        (_, Prospect::Attainable(_)) => ("✓", GOOD, None),
        (_, Prospect::Unknown) => ("?", DOUBTFUL, None),
        (_, Prospect::Pending) => ("…", FAINT, None),
    };
    let odds = chances.odds[usize::from(app.net().turns)..].iter();
    let odds = || odds.map(|&it| format!("{:>ODDS_WIDTH$}", percent(it))).collect::<String>();
    let aim = if app.aim == Some(id) { " ◂" } else { "" };
    let name_style = if style == BAD || style == FAINT { FAINT } else { PLAIN };
    let left = vec![span(format!("{sign} "), style), span(title, name_style), span(aim, WILL)];
    apart(left.into(), span(word.map_or_else(odds, Into::into), name_style).into(), width)
}

fn due(app: &App, (_, step, node): (Step, Step, Node), width: usize) -> Line<'static> {
    let (net, origin) = (app.net(), node.origin(app.net()));
    let what = match node {
        Node::Will(_) => span(format!("> {}", origin.title()), WILL),
        Node::Ending(_) => span(format!("The end: {}", origin.title()), HEADING),
        Node::Conflict(_) => span("you are asked", WILL),
        _ => span(origin.title(), PLAIN),
    };
    let wait = match step - app.session.now() {
        _ if net.turns => String::new(),
        0 => " now".into(),
        steps => format!(" in {}", net.clock.duration(steps)),
    };
    let time = span(padded(&net.moment(step), 5) + " ", FAINT);
    apart(vec![time, what].into(), span(wait, FAINT).into(), width)
}
