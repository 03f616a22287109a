//! `petriplot compare`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::simulate::{Comparison, compare};
use petriplot_engine::Loader;
use petriplot_engine::net::Named;
use petriplot_render::report::comparison as report;

use super::arguments::{PlotOptions, find, setting};
use super::exit::{Exit, Failure, Status};
use super::output::{caution, print, print_json, show_diagnostics};
use super::study::{Runs, failure};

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
        let (nets, seed) = ([&*old.net, &*new.net], self.runs.seed.get());
        let mut pairs = Vec::new();
        for player in self.runs.players(&new.net)? {
            match find(&old.net.players, "player", new.net.players[player].name()) {
                Ok(before) => pairs.push([before, player]),
                Err(_) if self.runs.all_players => {
                    let (name, old) = (new.net.players[player].name(), self.old.display());
                    caution(&format!("`{name}` is left out, since {old} has no such player"));
                }
                Err(cause) => {
                    return Err(Failure::Usage(format!("{}: {cause}", self.old.display())));
                }
            }
        }
        let sides = |players: &[_; 2]| {
            [0, 1].map(|side| self.runs.experiment(nets[side], players[side], seed))
        };
        let (runs, among) =
            (self.runs.count(&Vec::from_iter(pairs.iter().flat_map(sides))), pairs.len());
        let total = runs.checked_mul(among as u64);
        let (comparisons, is_interrupted) = self.runs.play(total, |context| {
            let one = |players: &[_; 2]| {
                compare(sides(players), runs, among, context)
                    .map_err(|(side, it)| failure(nets[side], it))
            };
            let begun = pairs.iter().take_while(|_| !context.is_cancelled());
            Ok((begun.map(one).collect::<Result<Vec<_>, _>>()?, context.is_cancelled()))
        })?;
        match self.json {
            true => print_json(&report::json(&comparisons, seed, is_interrupted))?,
            false => print(&report::text(&comparisons, seed, is_interrupted))?,
        }
        Ok(if self.strict && comparisons.iter().any(Comparison::has_changed) {
            Status::Flawed
        } else if is_interrupted || (self.strict && comparisons.iter().any(Comparison::is_open)) {
            Status::Limited
        } else {
            Status::Done
        })
    }
}
