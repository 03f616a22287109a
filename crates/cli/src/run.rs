//! `petriplot run`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{PreparedRun, RunOptions};
use petriplot_analysis::host::{Context, System};
use petriplot_render::report::playthrough as story;

use super::arguments::Seed;
use super::destination::{Output, Permit, keep_apart};
use super::exit::{Exit, Failure, Status};
use super::output::{print, print_json, stream};
use super::saving::save;
use super::seal::Kind;
use super::traces::{self, Opened, PlotOrTrace};

/// Print one playthrough, by a simulated player, from a list of timed wills, or from a trace
#[derive(Args)]
#[command(
    after_help = "Example:\n  petriplot run pub.xml --seed 7 --will enter@15:30 --will steal@16:00..18:00"
)]
pub struct Run {
    #[command(flatten)]
    source: PlotOrTrace,
    #[command(flatten)]
    seed: Seed,
    /// Who plays: explorer, idle, random, or one of the plot's players [default: explorer]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["wills", "replay"])]
    player: Option<String>,
    /// Turn a will on at a time, until it is used or until a second time. In a plot of turns, the next command
    #[arg(long = "will", value_name = "NAME[@TIME[..TIME]]", conflicts_with = "replay")]
    wills: Vec<String>,
    /// With --will, the action to pick when the player is asked [default: the first]
    #[arg(long = "answer", value_name = "ACTION", requires = "wills")]
    answers: Vec<String>,
    /// Stop after so many steps [default: the trace's, or when it only goes round and round]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Save the play as a trace; with -, print that in place of the story
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Replace that file even if it is not an earlier trace of this plot, as it was written
    #[arg(long, requires = "trace")]
    force: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn run(self) -> Exit {
        let Opened { plot, path, replay, .. } = self.source.open()?;
        let net = &*plot.net;
        keep_apart(&[("--trace", self.trace.as_deref())], self.json)?;
        let permit = Permit::new(net, self.force);
        let permit = replay.iter().fold(permit, |permit, (file, _)| permit.reading(&file.sources));
        let output = self.trace.as_deref().map(|it| permit.result(it, Kind::Trace)).transpose()?;

        let mut options = RunOptions::default();
        options.seed = self.seed.for_play(&plot);
        options.player = self.player;
        options.wills = self.wills;
        options.answers = self.answers;
        options.max_steps = self.max_steps;
        let run = PreparedRun::new(&plot, &options, replay)?;
        let context = Context::new(System::new());
        let is_told = !self.json && !output.as_ref().is_some_and(Output::is_standard);
        // A closed pipe must not cost the trace or the verdict.
        let tell = if output.is_none() && !run.is_verified { stream } else { print };
        let report = if is_told {
            tell(&story::heading(net, &run))?;
            let report = run.play(&context, |at, beat| tell(&story::beat(net, at, beat)))?;
            tell(&story::conclusion(net, &report)).map(|()| report)?
        } else {
            run.play(&context, |_, _| Ok::<_, Failure>(()))?
        };
        if let Some(output) = output {
            save(vec![traces::draft(net, &path, &report.recorded(), output)?])?;
        }
        if self.json {
            print_json(&report)?;
        }
        Ok(Status::judged(report.is_flawed(), report.is_complete()))
    }
}
