//! The app as an author meets it, by keys and by what is on the screen, with no terminal.

mod files;
mod games;
mod playing;
mod properties;
mod screens;

use std::sync::Arc;
use std::time::Duration;

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use petriplot_engine::net::Player;
use petriplot_engine::trace::{Trace, TraceFile};
use petriplot_engine::{Director, Plot};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::view::{self, Targets};
use super::{App, Files};

/// With seed 7 he knocks at 21:07.
const STRANGER: &str = include_str!("../../../../../plots/stranger.xml");

struct Author {
    app: App,
    folder: TempDir,
    size: (u16, u16),
}

impl Author {
    fn of(plot: &str) -> Self {
        let mut author = Self::hasty(plot);
        // What is on the screen must not depend on how busy the machine is.
        author.app.surveyor.patience = Duration::from_secs(3600);
        author.wait();
        author
    }

    /// One who gives the outlook no time.
    fn hasty(plot: &str) -> Self {
        Self::directed(plot, |director| director)
    }

    fn directed(plot: &str, direct: impl Fn(Director) -> Director) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("story.xml");
        std::fs::write(&path, plot).unwrap();
        let files = Files {
            plot: path.clone(),
            load: Box::new(move || Plot::load(&path)),
            save: Arc::new(|net, trace, file, _| {
                std::fs::write(file, trace.write(net, None)).map_err(|cause| cause.to_string())
            }),
        };
        let plot = (files.load)().unwrap();
        let mut app =
            App::new(plot.clone(), direct(Director::new(&plot)), Player::random(), 7, files);
        app.surveyor.patience = Duration::ZERO;
        Self { app, folder, size: (80, 24) }
    }

    fn of_parts(inside: &str) -> Self {
        Self::of(&format!(r#"<plot name="story" version="1">{inside}</plot>"#))
    }

    /// A character is its key. `⏎ ⇥ ⎋ ⌫` and the arrows are those keys.
    fn press(&mut self, key: char) {
        let code = match key {
            '⏎' => KeyCode::Enter,
            '⇥' => KeyCode::Tab,
            '⎋' => KeyCode::Esc,
            '⌫' => KeyCode::Backspace,
            '↑' => KeyCode::Up,
            '↓' => KeyCode::Down,
            '←' => KeyCode::Left,
            '→' => KeyCode::Right,
            _ => KeyCode::Char(key),
        };
        self.app.press(code.into());
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.press(key);
            self.finish_target();
        }
        self.wait()
    }

    fn finish_target(&mut self) {
        while self.app.is_busy() {
            self.app.work();
        }
    }

    /// Until all the work in the background is done.
    fn wait(&mut self) -> &mut Self {
        self.app.finish_saving();
        loop {
            self.app.tick(Duration::ZERO);
            if !self.app.is_busy() && !self.app.surveyor.is_busy() {
                return self;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// On the first place where `text` is shown.
    fn clicks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        let place = |(row, line): (usize, &str)| Some((line[..line.find(text)?].width(), row));
        let (column, row) = screen.lines().enumerate().find_map(place).expect(&screen);
        let mouse = MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column: column as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        };
        let command = self.draw().1.command(mouse).expect("nothing to click on");
        self.app.obey(command);
        self.wait()
    }

    /// Saves the plot with `old` replaced.
    fn edits(&mut self, old: &str, new: &str) -> &mut Self {
        let text = self.read("story.xml");
        assert!(text.contains(old), "{text}");
        // The length changes too, for a file system that keeps only whole seconds.
        std::fs::write(&self.app.files.plot, text.replace(old, new) + &" ".repeat(text.len()))
            .unwrap();
        (0..2).for_each(|_| self.app.tick(Duration::from_millis(500)));
        self.wait()
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    fn trace(&self, file: &str) -> Trace {
        TraceFile::parse(file, &self.read(file)).unwrap().trace(self.app.net()).unwrap()
    }

    fn draw(&self) -> (Buffer, Targets) {
        let mut terminal = Terminal::new(TestBackend::new(self.size.0, self.size.1)).unwrap();
        let mut targets = Targets::default();
        let frame = terminal.draw(|frame| targets = view::draw(&self.app, frame)).unwrap();
        (frame.buffer.clone(), targets)
    }

    fn screen(&self) -> String {
        let (buffer, mut screen) = (self.draw().0, String::new());
        for row in buffer.content.chunks(self.size.0.into()) {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate() {
                // The cell after a wide character is under it.
                if line.width() <= column {
                    line += cell.symbol();
                }
            }
            screen += &format!("{}\n", line.trim_end());
        }
        screen
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }

    #[track_caller]
    fn misses(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
        self
    }

    fn time(&self) -> String {
        self.app.net().moment(self.app.session.now())
    }

    /// Each action that has fired, with its time.
    fn story(&self) -> Vec<String> {
        let net = self.app.net();
        let entries = self.app.session.log.entries.iter();
        entries
            .filter_map(|it| Some(format!("{} {}", net.moment(it.step), it.action(net)?)))
            .collect()
    }
}
