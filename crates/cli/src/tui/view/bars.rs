//! The line at the top, and those at the bottom: the hint, the prompt, and a note or the keys.

use petriplot_analysis::debugger::{Node, Note, Status};
use petriplot_render::report::play::hint;
use petriplot_render::report::text::counted;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::Canvas;
use super::layout::split_off;
use super::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, PLAIN, WILL, apart, hanging, span};
use crate::tui::app::App;
use crate::tui::keys::Command;

/// A note is cut off after so many.
const NOTE_LINES: usize = 3;

impl Canvas<'_> {
    pub(super) fn header(&mut self, area: Rect) {
        let (app, net, session) = (self.app, self.app.net(), &self.app.session);
        let state = match session.status {
            Status::Ended(_) => span("the end", HEADING),
            Status::Halted(_) => span("stopped", BAD),
            Status::Asking(..) => span("waiting for your answer", WILL),
            Status::Going if app.pace.is_running => {
                span(format!("▶ {}", app.pace.show(net.clock)), GOOD)
            }
            Status::Going if app.session.awaits_decision() => span("the director decides", GOOD),
            Status::Going if app.is_busy() => span("▶▶ Esc stops", GOOD),
            Status::Going if net.turns => span("", PLAIN),
            Status::Going => span(format!("paused ({})", app.pace.show(net.clock)), DOUBTFUL),
        };
        let time = span(format!("{}  ", net.moment(session.now())), HEADING);
        let left = vec![time, state, span(format!("  {}", net.name), PLAIN)];
        let problems = match (&app.errors, session.plot.warnings().len()) {
            (Some(errors), _) => {
                span(format!(" {} (x)", counted(errors.diagnostics().len(), "error")), BAD)
            }
            (None, 0) => span("", PLAIN),
            (None, count) => span(format!(" {} (x)", counted(count, "warning")), DOUBTFUL),
        };
        let luck = match session.trace_end.filter(|&end| end > session.now()) {
            Some(_) => "  following a trace".into(),
            None => format!("  seed {}", session.playback.seed()),
        };
        let right = vec![problems, span(luck, FAINT)];
        let place = self.put(area, 0, apart(left.into(), right.into(), area.width.into()));
        self.on_click(Rect { width: place.width / 2, ..place }, Command::RunOrPause);
    }

    /// Takes the bottom of `area`, and returns the rest.
    pub(super) fn footer(&mut self, area: Rect) -> Rect {
        let (app, width) = (self.app, usize::from(area.width));
        let mut area = match &app.note {
            Some(Note::Plain(text)) => {
                self.sentence(area, hanging(span("", PLAIN), text, HEADING, width))
            }
            Some(Note::Urgent(text)) => {
                self.sentence(area, hanging(span("! ", DOUBTFUL), text, DOUBTFUL, width))
            }
            None => self.keys(area),
        };
        if app.prompt.is_open {
            area = self.prompt(area);
        }
        match app.aim.filter(|_| !app.session.is_over()) {
            Some(aim) => {
                let (is_searching, is_running) = (app.surveyor.is_busy(), app.pace.is_running);
                let hint = hint(&app.session, &app.outlook, aim, is_searching, is_running);
                self.sentence(area, hanging(span("Hint: ", WILL), &hint, WILL, width))
            }
            None => area,
        }
    }

    fn sentence(&mut self, area: Rect, lines: Vec<Line>) -> Rect {
        let (rest, area) = split_off(area, lines.len().min(NOTE_LINES));
        for (row, line) in lines.into_iter().enumerate() {
            self.put(area, row, line);
        }
        rest
    }

    fn prompt(&mut self, area: Rect) -> Rect {
        let ((rest, area), typed) = (split_off(area, 1), &self.app.prompt.text);
        let mut line = Line::from(vec![span("> ", WILL), span(typed, PLAIN)]);
        let column = line.width().min(usize::from(area.width) - 1) as u16;
        self.caret = Some(Position::new(area.x + column, area.y));
        if let ([(_, only)], false) = (&self.app.completions()[..], typed.is_empty()) {
            line.push_span(span(
                only.strip_prefix(&typed.to_lowercase()).unwrap_or_default(),
                FAINT,
            ));
        }
        self.put(area, 0, line);
        rest
    }

    fn keys(&mut self, area: Rect) -> Rect {
        let ((rest, area), mut line) = (split_off(area, 1), Line::default());
        let help = ("?", "help", Command::Help);
        for (key, word, command) in [help].into_iter().chain(useful_keys(self.app)) {
            let item = Line::from(vec![span(key, HEADING), span(format!(" {word}"), FAINT)]);
            let x = line.width() + if line.spans.is_empty() { 0 } else { 2 };
            if x + item.width() <= area.width.into() {
                self.on_click(
                    Rect { x: area.x + x as u16, width: item.width() as u16, ..area },
                    command,
                );
                line.push_span(" ".repeat(x - line.width()));
                line.extend(item);
            }
        }
        self.put(area, 0, line);
        rest
    }
}

/// The most useful first, since the last may not fit.
fn useful_keys(app: &App) -> Vec<(&'static str, &'static str, Command)> {
    if app.prompt.is_open {
        return vec![
            ("Tab", "complete", Command::Complete),
            ("Esc", "the author's keys", Command::Escape),
        ];
    }
    let is_branch = app.walk.as_ref().is_some_and(|walk| walk.branch.is_some());
    let enter = match app.subject() {
        Some(_) if is_branch => Some("go there"),
        Some(Node::Will(_)) if app.net().turns => Some("do it"),
        Some(Node::Will(_)) => Some("on/off"),
        Some(Node::Action(_)) => Some("run until it fires"),
        Some(Node::Ending(_)) => Some("hint"),
        _ => None,
    };
    let (is_selected, is_over) =
        (app.cursor.is_some() || app.walk.is_some(), app.session.is_over());
    let has_clock = !is_over && (!app.net().turns || app.session.trace_end.is_some());
    let keys = [
        (true, ("q", "quit", Command::Quit)),
        (is_selected, ("Esc", "close", Command::Escape)),
        (app.walk.is_some(), ("←↑↓→", "walk", Command::Move(1))),
        (enter.is_some(), ("Enter", enter.unwrap_or_default(), Command::Enter)),
        (app.cursor.is_some() && app.walk.is_none(), ("v", "net", Command::ViewNet)),
        (is_selected || app.errors.is_some(), ("o", "edit", Command::Edit)),
        (app.net().turns, ("i", "type", Command::StartTyping)),
        (
            has_clock,
            ("Space", if app.pace.is_running { "pause" } else { "run" }, Command::RunOrPause),
        ),
        (has_clock, ("n", "next", Command::NextFiring)),
        (is_over, ("r", "restart", Command::Restart)),
        (is_over, ("t", "save test", Command::SaveTest)),
        (true, ("/", "why not?", Command::Search)),
        (true, ("Tab", "select", Command::NextPane(1))),
        (true, ("b", "back", Command::Back)),
        (!is_over, ("f", "force", Command::PickLuck)),
        (has_clock, (".", "step", Command::Step)),
        (has_clock, ("g", "go until", Command::PickGoal)),
        (!is_over, ("h", "hint", Command::PickAim)),
        (true, ("s", "save trace", Command::SaveTrace)),
        (!is_over, ("t", "save test", Command::SaveTest)),
    ];
    keys.into_iter().filter_map(|(is_useful, key)| is_useful.then_some(key)).collect()
}
