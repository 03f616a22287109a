//! `petriplot compare`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{CompareOptions, compare};
use petriplot_engine::Loader;

use super::arguments::{PlotOptions, setting};
use super::exit::{Exit, Status};
use super::output::{caution, print_report, show_diagnostics};
use super::study::Runs;

/// Play two versions of a plot on the same luck, and show which differences exceed the noise
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot compare old.xml new.xml --all-players
  petriplot compare pub.xml pub.xml --set-new brawl=15m")]
pub struct Compare {
    /// The plot as it was
    old: PathBuf,
    /// The plot as it is
    new: PathBuf,
    #[command(flatten)]
    options: PlotOptions,
    /// Give a parameter a value in the new plot alone
    #[arg(long = "set-new", value_name = "NAME=VALUE", value_parser = setting)]
    new_settings: Vec<(String, String)>,
    #[command(flatten)]
    runs: Runs,
    /// Exit 1 if a difference exceeds the noise, or else 3 if a run was cut off
    #[arg(long)]
    strict: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn run(self) -> Exit {
        let set = |loader: Loader, (name, value): &(String, String)| loader.set(name, value);
        let loader = self.options.set_on(Loader::new());
        let old = loader.load(&self.old)?;
        let new = self.new_settings.iter().fold(loader, set).load(&self.new)?;
        show_diagnostics(new.warnings());

        let mut options = CompareOptions::default();
        options.runs = self.runs.runs;
        options.seed = self.runs.seed.get();
        options.players = self.runs.players.clone();
        options.all_players = self.runs.all_players;
        options.max_steps = self.runs.max_steps;
        options.strict = self.strict;
        let report = self.runs.play(|context| compare(&old, &new, &options, context))?;
        for name in &report.left_out {
            let old = self.old.display();
            caution(&format!("`{name}` is left out, since {old} has no such player"));
        }
        print_report(&report, self.json)?;
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }
}
