//! Draws the app, a file for each part of the screen. Drawing changes nothing.

mod bars;
mod dialog;
mod layout;
mod net;
mod panes;
mod story;
mod text;
mod why;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use ratatui::text::Line;

pub use why::rows as why_rows;

use self::text::{FAINT, HEADING, fitted, span};
use super::app::App;
use super::keys::Command;
use super::selection::Pane;

/// Below this, nothing could be made out.
const SMALLEST: (u16, u16) = (40, 10);

/// What the mouse does where. The last drawn is on top.
#[derive(Default)]
pub struct Targets {
    clicks: Vec<(Rect, Command)>,
    wheels: Vec<(Rect, Wheel)>,
}

#[derive(Clone, Copy)]
enum Wheel {
    Pane(Pane),
    Why,
    Cursor,
}

impl Targets {
    pub fn command(&self, mouse: MouseEvent) -> Option<Command> {
        let is_under = |area: &Rect| area.contains(Position::new(mouse.column, mouse.row));
        let by = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                return self.clicks.iter().rfind(|it| is_under(&it.0)).map(|it| it.1);
            }
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            _ => return None,
        };
        Some(match self.wheels.iter().rfind(|it| is_under(&it.0))?.1 {
            Wheel::Pane(pane) => Command::Scroll(pane, by),
            Wheel::Why => Command::ScrollWhy(by),
            Wheel::Cursor => Command::Move(by),
        })
    }
}

struct Canvas<'a> {
    app: &'a App,
    buffer: &'a mut Buffer,
    targets: Targets,
    /// Where text is being typed.
    caret: Option<Position>,
}

impl Canvas<'_> {
    /// Writes row `row` of `area`, if it has one, and returns that row.
    fn put(&mut self, area: Rect, row: usize, line: Line) -> Rect {
        let Some(place) = area.rows().nth(row) else { return Rect::default() };
        self.buffer.set_style(place, line.style);
        self.buffer.set_line(place.x, place.y, &fitted(line, place.width.into()), place.width);
        place
    }

    fn on_click(&mut self, area: Rect, command: Command) {
        self.targets.clicks.push((area, command));
    }

    /// Draws a rule with a title in the first row, and returns the rest.
    fn heading(&mut self, area: Rect, title: &str, aside: &str, has_cursor: bool) -> Rect {
        let (rule, style) = if has_cursor { ("━", HEADING) } else { ("─", FAINT) };
        let aside = if aside.is_empty() { String::new() } else { format!(" {aside}") };
        let (title, aside) = (span(format!("{title} "), HEADING), span(aside, FAINT));
        let length = usize::from(area.width).saturating_sub(title.width() + aside.width());
        self.put(area, 0, Line::from(vec![title, span(rule.repeat(length), style), aside]));
        layout::below(area, 1)
    }
}

pub fn draw(app: &App, frame: &mut Frame) -> Targets {
    let area = frame.area();
    let mut canvas =
        Canvas { app, buffer: frame.buffer_mut(), targets: Targets::default(), caret: None };
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        canvas.put(area, 0, Line::from("Make the window larger."));
    } else {
        canvas.screen(area);
    }
    let Canvas { targets, caret, buffer, .. } = canvas;
    if !app.has_colour {
        buffer.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
    }
    if let Some(caret) = caret {
        frame.set_cursor_position(caret);
    }
    targets
}
