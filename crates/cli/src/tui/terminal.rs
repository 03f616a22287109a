//! The real terminal: taken over, fed to the app, and given back however the program ends.

use std::io::{self, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event, KeyEventKind};
use crossterm::terminal::{ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, terminal};
use petriplot_analysis::debugger::Note;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::app::App;
use super::view::{self, Targets};

/// How long a frame waits for a key while the screen is changing by itself, and otherwise.
const LIVELY: Duration = Duration::from_millis(30);
const QUIET: Duration = Duration::from_millis(120);
/// The same while the director decides, which mostly takes some milliseconds.
const DECIDING: Duration = Duration::from_millis(5);

/// The exit status that Rust gives a panic.
const PANICKED: i32 = 101;

/// Plays until the author quits, or a signal asks the program to.
pub fn run(app: &mut App) -> io::Result<()> {
    app.has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let is_signalled = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
    }
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // Whichever thread has failed, the screen must not be drawn over the message.
        let _screen = stdout().lock();
        give_back();
        usual_hook(panic);
        std::process::exit(PANICKED);
    }));
    let played = take_over().and_then(|()| play(app, &is_signalled));
    give_back();
    app.finish_saving();
    played
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, terminal::Clear(ClearType::All), EnableMouseCapture)
}

/// If this fails the terminal is gone, and there is nothing to restore.
fn give_back() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        _ = execute!(stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}

fn play(app: &mut App, is_signalled: &AtomicBool) -> io::Result<()> {
    let mut terminal = Terminal::new(CrosstermBackend::new(stdout()))?;
    let (mut last_tick, mut targets) = (Instant::now(), Targets::default());
    while !app.is_done && !is_signalled.load(Ordering::Relaxed) {
        if let Some(handover) = app.handover.take() {
            give_back();
            let went = handover.go();
            take_over()?;
            // A new one knows that nothing is on the screen.
            terminal = Terminal::new(CrosstermBackend::new(stdout()))?;
            // A Ctrl-C in the meantime was meant for the editor.
            is_signalled.store(false, Ordering::Relaxed);
            app.pace.is_running = false;
            went.unwrap_or_else(|cause| app.tell(Note::Urgent(cause)));
        }
        app.tick(std::mem::replace(&mut last_tick, Instant::now()).elapsed());
        terminal.draw(|frame| targets = view::draw(app, frame))?;
        let mut patience = match app.pace.is_running || app.surveyor.is_busy() {
            _ if app.session.awaits_decision() => DECIDING,
            _ if app.is_busy() => Duration::ZERO,
            true => LIVELY,
            false => QUIET,
        };
        while !app.is_done && app.handover.is_none() && event::poll(std::mem::take(&mut patience))?
        {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => app.press(key),
                Event::Mouse(mouse) => {
                    if let Some(command) = targets.command(mouse) {
                        app.obey(command);
                        // What a click means depends on what was drawn.
                        break;
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}
