//! `petriplot legal`.

use clap::Args;
use petriplot_analysis::audit::{self, Call, Entry, Times, Verdict};
use petriplot_render::report::audit as report;

use super::arguments::PlotFile;
use super::audit::{Luck, is_known, search_luck};
use super::exit::{Exit, Failure, Status};
use super::output::{caution, complain, print, print_json};

/// List the events that may come next
#[derive(Args)]
#[command(after_help = "Example:
  petriplot legal dungeon.jucm --after \"Take the torch\" --after \"Pull the red lever\"

Exit status: 0 done, 1 an --after is not legal, 2 bad input, 3 unknown.")]
pub struct Legal {
    #[command(flatten)]
    plot: PlotFile,
    /// Call this event first. In a timed plot it may follow its time: "16:05 enter"
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true)]
    after: Vec<String>,
    /// In a timed plot, then wait until this time
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    luck: Luck,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Legal {
    pub fn run(self) -> Exit {
        let watchdog = self.luck.enforce_limits(self.json);
        let plot = self.plot.load()?;
        let entries: Vec<Entry> =
            self.after.iter().map(|it| Entry::of_line(it, |name| is_known(&plot, name))).collect();
        let mut times = Times::default();
        let mut step = |time: &Option<String>| match time {
            Some(time) if plot.net.turns => {
                Err(Failure::Usage(format!("`{time}` is a time, and this plot goes by turns")))
            }
            Some(time) => (times.step(&plot.net, time).map(Some))
                .map_err(|cause| Failure::Usage(format!("`{time}` {cause}"))),
            None => Ok(None),
        };
        let calls = entries.iter().map(|it| Ok(Call { event: &it.event, step: step(&it.time)? }));
        let calls: Vec<Call> = calls.collect::<Result<_, Failure>>()?;
        let until = step(&self.at)?.unwrap_or(0);
        match search_luck(watchdog, |budget| match self.luck.seed {
            Some(seed) => audit::replay(&plot, seed, &calls, until),
            None => audit::legal(&plot, &calls, until, budget),
        })? {
            Verdict::InSequence(outlook) => {
                if outlook.varies {
                    caution(
                        "this depends on luck, and is all that some luck allows; --seed fixes it",
                    );
                }
                match self.json {
                    true => print_json(&report::legal_json(&outlook))?,
                    false => print(&report::legal_text(&outlook))?,
                }
            }
            Verdict::Unknown(limit, _) => {
                let unfinished = report::unfinished(limit);
                return Err(Failure::Limit(format!("what is legal is unknown. {unfinished}")));
            }
            Verdict::Breach(breach) => {
                let event = &entries[breach.index].event;
                complain(report::refusal(&plot, event, &breach));
                if self.json {
                    print_json(&report::refusal_json(event, &breach))?;
                }
                return Ok(Status::Flawed);
            }
        }
        Ok(Status::Done)
    }
}
