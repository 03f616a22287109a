//! `petriplot odds`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::explore::Stop;
use petriplot_analysis::odds::odds;
use petriplot_render::report::odds as report;
use petriplot_render::report::text::cause;
use serde_json::json;

use super::arguments::{PlotFile, find};
use super::exit::{Exit, Status};
use super::limits::LimitArguments;
use super::output::{complain, print, print_json};

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Work out the exact odds of each ending: for one player, and the best and worst for any
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot odds pub.xml --player thief")]
pub struct Odds {
    #[command(flatten)]
    plot: PlotFile,
    /// Who plays: idle, random, or one of the plot's players
    #[arg(long, value_name = "NAME", default_value = "random")]
    player: String,
    #[command(flatten)]
    limits: LimitArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Odds {
    pub fn run(self) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let net = &self.plot.load()?.net;
        let player = find(&net.players, "player", &self.player)?;
        let odds = watchdog.search(|limits| odds(net, player, limits));
        drop(watchdog);
        match odds {
            Ok(odds) if self.json => print_json(&report::json(net, player, &odds))?,
            Ok(odds) => print(&report::text(net, player, &odds))?,
            Err(Stop::Halted(halt)) => return Err(halt.error(net).into()),
            Err(stop) => {
                let (limit, why) = cause(&stop);
                complain(format!(
                    "the exact odds are not known: the work stopped {why}. `petriplot simulate` estimates them for a plot of any size"
                ));
                if self.json {
                    print_json(&json!({"endings": {}, "limit": limit}))?;
                }
                return Ok(Status::Limited);
            }
        }
        Ok(Status::Done)
    }
}
