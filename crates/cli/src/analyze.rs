//! `petriplot analyze`.

use std::time::Duration;

use clap::Args;
use petriplot_analysis::analyze::{analyze, obey, shortest, usual_win};
use petriplot_analysis::check::Answer;
use petriplot_analysis::explore::Budget;
use petriplot_engine::net::{Goal, Id, Named, Net};
use petriplot_engine::step::{Opening, View};
use petriplot_render::report::analysis as report;

use super::arguments::{PlotFile, find};
use super::exit::{Exit, Failure, Status};
use super::limits::LimitArguments;
use super::output::{print, print_json};
use super::watchdog::Watchdog;

const USUAL_TIME: Duration = Duration::from_secs(60);
/// Few games are small enough to settle pointlessness, so it gets little time unless asked.
const USUAL_PATIENCE: Duration = Duration::from_secs(1);

/// Find what is useless, what stalls and the shortest win of an adventure, or give a hint
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot analyze cloak.pnfg\n  petriplot analyze cloak.pnfg --after west --after \"hang cloak\""
)]
pub struct Analyze {
    #[command(flatten)]
    plot: PlotFile,
    /// The ending that counts as the win [default: `win`, or else the first]
    #[arg(long, value_name = "NAME")]
    ending: Option<String>,
    /// Give these commands in turn, and then print only a hint and the way on
    #[arg(long, value_name = "COMMAND")]
    after: Vec<String>,
    /// Exit with 1 if a command stalls or there is no win
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: LimitArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Analyze {
    pub fn run(self) -> Exit {
        let watchdog = self.limits.enforce(USUAL_TIME, self.json);
        let (plot, manuscript) = self.plot.load_with_manuscript()?;
        let net = &*plot.net;
        let ending = match &self.ending {
            Some(name) => Some(find(&net.endings, "ending", name)?),
            None => usual_win(net),
        };
        if !self.after.is_empty() {
            return self.hint(net, ending, watchdog);
        }
        let (ranges, patience) = (net.ranges(), self.limits.time_limit.unwrap_or(USUAL_PATIENCE));
        let analysis = watchdog.search(|limits| {
            analyze(&manuscript, net, &ranges, ending, patience, &Budget::new(limits))
        });
        drop(watchdog);
        match self.json {
            true => print_json(&report::json(net, &analysis))?,
            false => print(&report::text(net, &analysis))?,
        }
        let stalls: Vec<_> = analysis.stalls.iter().flatten().map(|stall| &stall.way).collect();
        Ok(self.status(analysis.win.as_ref().map(|win| &win.way), &stalls))
    }

    fn hint(&self, net: &Net, ending: Option<Id<Goal>>, watchdog: Watchdog) -> Exit {
        let Some(ending) = ending.filter(|_| net.turns) else {
            let message = "--after needs a plot of turns with an ending; `petriplot play` gives hints in others";
            return Err(Failure::Usage(message.into()));
        };
        let mut state = Opening::drawn(net, 0, &[]).state;
        for (command, number) in self.after.iter().zip(1..) {
            let will = find(&net.wills, "command", command)?;
            state = obey(net, &state, will).ok_or_else(|| {
                let cause = match (View { net, state: &state }).ending() {
                    Some(ending) => {
                        format!("comes after the ending `{}`", net.endings[ending].name())
                    }
                    None => "is refused there".into(),
                };
                Failure::Usage(format!("command {number}, `{command}`, {cause}"))
            })?;
        }
        let way =
            watchdog.search(|limits| shortest(net, Some(&state), ending, &Budget::new(limits)));
        drop(watchdog);
        match self.json {
            true => print_json(&report::hint_json(net, ending, &way))?,
            false => print(&report::hint_text(net, ending, &way))?,
        }
        Ok(self.status(Some(&way), &[]))
    }

    fn status(&self, win: Option<&Answer>, stalls: &[&Answer]) -> Status {
        let is_flawed =
            matches!(win, Some(Answer::No)) || stalls.iter().any(|it| matches!(it, Answer::Yes(_)));
        if self.strict && is_flawed {
            Status::Flawed
        } else if win.iter().chain(stalls).any(|it| matches!(it, Answer::Unknown)) {
            Status::Limited
        } else {
            Status::Done
        }
    }
}
