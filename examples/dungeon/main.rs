//! A small game with a cheat, and a guard that catches it.
//!
//!     cargo run --example dungeon [LOG]
//!
//! `g` lets you walk through walls. Whatever you then reach too early is refused, since
//! `dungeon.jucm` does not allow it yet. The events that you tried are written to LOG.

mod level;

use std::error::Error;
use std::io::{self, Write};

use crossterm::event::{self, KeyCode, KeyModifiers};
use crossterm::style::{Print, PrintStyledContent, StyledContent, Stylize};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use petriplot::Plot;

use self::level::{Level, PLAN, Place};

fn main() -> Result<(), Box<dyn Error>> {
    let mut level = Level::new(&Plot::parse("dungeon.jucm", include_bytes!("dungeon.jucm"))?);
    play(&mut level, Screen::open()?)?;
    if level.story.ending().is_some() {
        println!("You are out, with all three coins.");
    }
    if let Some(path) = std::env::args_os().nth(1) {
        std::fs::write(path, level.log.join("\n") + "\n")?;
    }
    Ok(())
}

fn play(level: &mut Level, mut screen: Screen) -> Result<(), Box<dyn Error>> {
    while level.story.ending().is_none() {
        screen.draw(level)?;
        let Some(key) = event::read()?.as_key_press_event() else { continue };
        match key.code {
            KeyCode::Left | KeyCode::Char('a') => level.walk(-1, 0)?,
            KeyCode::Right | KeyCode::Char('d') => level.walk(1, 0)?,
            KeyCode::Up | KeyCode::Char('w') => level.walk(0, -1)?,
            KeyCode::Down | KeyCode::Char('s') => level.walk(0, 1)?,
            KeyCode::Char('g') => level.is_ghost = !level.is_ghost,
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => break,
            KeyCode::Char('q') | KeyCode::Esc => break,
            _ => {}
        }
    }
    Ok(())
}

/// The terminal, which is put back as it was when this is dropped.
struct Screen(io::BufWriter<io::Stdout>);

impl Screen {
    fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let mut screen = Self(io::BufWriter::new(io::stdout()));
        execute!(screen.0, EnterAlternateScreen, cursor::Hide)?;
        Ok(screen)
    }

    fn draw(&mut self, level: &Level) -> Result<(), Box<dyn Error>> {
        let (out, coins) = (&mut self.0, level.story.variable("coins")?);
        let walls = if level.is_ghost { "be solid again" } else { "walk through walls" };
        queue!(out, cursor::MoveTo(0, 0), Clear(ClearType::All))?;
        for (y, row) in PLAN.iter().enumerate() {
            for x in 0..row.len() {
                queue!(out, PrintStyledContent(glyph(level, (x, y))))?;
            }
            queue!(out, Print("\r\n"))?;
        }
        let text = format!(
            "Coins: {coins} of 3    $ coin  / lever  ! torch  + gate  > exit\n\
             Arrows or wasd: move    g: {walls}    q: quit\n\n{}",
            level.message
        );
        queue!(out, Print(text.replace('\n', "\r\n")))?;
        Ok(out.flush()?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = execute!(self.0, cursor::Show, LeaveAlternateScreen);
        _ = terminal::disable_raw_mode();
    }
}

fn glyph(level: &Level, place: Place) -> StyledContent<char> {
    let tile = level.tile(place);
    let glyph = match tile {
        _ if place == level.player => return '@'.bold(),
        _ if !level.is_lit(place) => return ' '.stylize(),
        b'1'..=b'3' => '$'.yellow(),
        b't' => '!'.yellow(),
        b'r' => '/'.red(),
        b'b' => '/'.blue(),
        b'>' => '>'.green(),
        b'R' => return '+'.red(),
        b'B' => return '+'.blue(),
        b'X' => return '+'.green(),
        _ => return char::from(tile).dark_grey(),
    };
    if level.is_live(tile) { glyph.bold() } else { glyph.dim() }
}
