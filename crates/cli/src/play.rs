//! `petriplot play`.

use std::io::{IsTerminal, stdin, stdout};
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use petriplot_engine::net::{Net, Player};
use petriplot_engine::trace::{Trace, TraceFile};
use petriplot_engine::{Director, Disk};
use petriplot_syntax::source::printable;

use super::arguments::{Seed, find};
use super::destination::Permit;
use super::exit::{Exit, Failure, Status};
use super::managers::ManagerOptions;
use super::output::print;
use super::saving::save_despite;
use super::signals::HANG_UP;
use super::traces::{self, Opened, PlotOrTrace};
use crate::tui::{self, App, Files};

/// Play a plot in the terminal: ask why not, rewind, force luck, and reload on every save
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot play pub.xml --seed 7\n\nPress ? for the keys.")]
pub struct Play {
    #[command(flatten)]
    source: PlotOrTrace,
    #[command(flatten)]
    seed: Seed,
    /// Whose odds of each ending to show: explorer, idle, random, or one of the plot's players [default: explorer]
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Start with the clock stopped
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    managing: ManagerOptions,
}

impl Play {
    pub fn run(self) -> Exit {
        let Opened { plot, path, loader, replay } = self.source.open()?;
        let named = |otherwise| self.player.as_deref().unwrap_or(otherwise);
        let player = find(&plot.net.players, "player", named(Player::EXPLORER))?;
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if !stdin().is_terminal() || !stdout().is_terminal() || is_dumb {
            return Err(Failure::Usage(
                "`play` needs a terminal; `petriplot run` prints a playthrough without one".into(),
            ));
        }
        let director = match self.managing.is_asked_for() {
            // As in `direct`, so that a policy from there is made for the same player.
            true => self.managing.director(&plot, named("random"))?,
            false => Director::new(&plot),
        };
        let [to_load, to_name] = [path.clone(), path.clone()];
        let save = move |net: &Net, trace: &Trace, file: &Path, may_replace| {
            if file.exists() && !(file.is_file() && TraceFile::is_at(&Disk, file)) {
                return Err(format!("{} is no trace or test; choose another name", file.display()));
            }
            // A person's play cannot be made again, so it is no result for a command to replace.
            let output = Permit::new(net, may_replace).original(file);
            let draft = output.and_then(|output| traces::draft(net, &to_name, trace, output));
            // On the other signals, the terminal finishes saving before it quits.
            draft.and_then(|it| save_despite(HANG_UP, vec![it])).map_err(|it| it.to_string())
        };
        let files = Files {
            plot: path,
            load: Box::new(move || loader.load(&to_load)),
            save: Arc::new(save),
        };
        let seed = self.seed.for_play(&plot);
        let mut app = App::new(plot, director, player, seed, files);
        if let Some((_, trace)) = &replay {
            app.follow(trace);
        } else if !self.paused {
            app.start_clock();
        }
        tui::run(&mut app).map_err(|cause| Failure::Write("to the terminal".into(), cause))?;
        print(&format!("{}\n", printable(&app.farewell())))?;
        Ok(Status::Done)
    }
}
