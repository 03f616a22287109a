//! A box over the screen.

use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};

use super::layout::below;
use super::panes::page;
use super::text::{DOUBTFUL, FAINT, HEADING, PLAIN, SELECTED, WILL, hanging, span};
use super::{Canvas, Targets, Wheel};
use crate::tui::dialog::{Dialog, Pick};
use crate::tui::keys::{Command, WILL_KEYS};

const USUAL_WIDTH: usize = 72;
const PICK_ROWS: usize = 13;

impl Canvas<'_> {
    pub(super) fn dialog(&mut self, screen: Rect, dialog: &Dialog) {
        (self.targets, self.caret) = (Targets::default(), None);
        self.targets.wheels.push((screen, Wheel::Cursor));
        self.on_click(screen, Command::Escape);
        match dialog {
            Dialog::Text { title, lines, scroll } => self.text(screen, title, lines, *scroll),
            Dialog::Pick(pick) => self.pick(screen, pick),
            Dialog::Save { is_test, name, is_fresh, may_replace } => {
                let title = if *is_test { "Save this play as a test" } else { "Save a trace" };
                let area = self.frame(screen, title, "Enter saves, Esc does not", (USUAL_WIDTH, 2));
                self.input(area, span(name, if *is_fresh { SELECTED } else { PLAIN }));
                let remark = match may_replace {
                    true => span("That file exists. Enter again replaces it.", DOUBTFUL),
                    false => span("It goes beside the plot.", FAINT),
                };
                self.put(area, 1, remark.into());
            }
        }
    }

    /// Returns the inside, which has that size if the screen allows.
    fn frame(&mut self, screen: Rect, title: &str, keys: &str, size: (usize, usize)) -> Rect {
        let within = |wanted: usize, most: u16| wanted.min(most.into()) as u16;
        let (width, height) = (within(size.0 + 4, screen.width), within(size.1 + 2, screen.height));
        let (x, y) = ((screen.width - width) / 2, (screen.height - height) / 2);
        let area = Rect::new(screen.x + x, screen.y + y, width, height);
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .padding(Padding::horizontal(1))
            .title(span(format!(" {title} "), HEADING))
            .title_bottom(Line::from(span(format!(" {keys} "), FAINT)).right_aligned());
        let inside = block.inner(area);
        // One more column on the left, where half of a wide character would push the border over.
        Clear.render(area.union(Rect { x: area.x.saturating_sub(1), ..area }), self.buffer);
        block.render(area, self.buffer);
        inside
    }

    fn input(&mut self, area: Rect, text: ratatui::text::Span<'static>) {
        let line = Line::from(vec![span("> ", WILL), text]);
        let column = line.width().min(usize::from(area.width) - 1) as u16;
        self.caret = Some(Position::new(area.x + column, area.y));
        self.put(area, 0, line);
    }

    fn text(&mut self, screen: Rect, title: &str, lines: &[String], scroll: usize) {
        let room = usize::from(screen.width) - 4;
        let fit = |text: &String| match text.trim_start_matches([' ', '=']).split_once(": ") {
            // A source line and its marks must stay one above the other.
            Some(("error" | "warning" | "help", _)) => {
                hanging(span("", PLAIN), text, HEADING, room)
            }
            _ => vec![span(text.trim_end(), PLAIN).into()],
        };
        let all: Vec<Line> = lines.iter().flat_map(fit).collect();
        let size = (all.iter().map(Line::width).max().unwrap_or(0).max(USUAL_WIDTH), all.len());
        let is_long = all.len() + 2 > screen.height.into();
        let area = self.frame(
            screen,
            title,
            if is_long { "↑ ↓ scroll, Esc closes" } else { "Esc closes" },
            size,
        );
        let first = scroll.min(all.len().saturating_sub(area.height.into()));
        for (row, line) in all.into_iter().skip(first).take(area.height.into()).enumerate() {
            self.put(area, row, line);
        }
    }

    fn pick(&mut self, screen: Rect, pick: &Pick) {
        let choices = pick.matches();
        let (keys, rows) = match pick.query {
            Some(_) => (format!("{} found: ↑ ↓, Enter, Esc", choices.len()), PICK_ROWS),
            None => ("a number or Enter picks, Esc puts it off".into(), choices.len()),
        };
        let mut area = self.frame(screen, &pick.title, &keys, (USUAL_WIDTH, rows));
        if let Some(query) = &pick.query {
            self.input(area, span(query, PLAIN));
            area = below(area, 1);
        }
        for (row, index) in page(pick.index, area.height, choices.len()).enumerate() {
            let key = WILL_KEYS.chars().nth(index).filter(|_| pick.query.is_none()).unwrap_or(' ');
            let line = Line::from(vec![
                span(format!("{key} "), HEADING),
                span(&choices[index].text, PLAIN),
                span(format!("  {}", choices[index].detail), FAINT),
            ]);
            let place =
                self.put(area, row, if index == pick.index { line.style(SELECTED) } else { line });
            self.on_click(place, Command::Choose(index));
        }
    }
}
