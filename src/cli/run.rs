//! `petriplot run`.

use clap::Args;
use serde_json::json;

use super::arguments::{PlotFile, Seed, find, step};
use super::exit::{Ending, Failure, Status};
use super::output::{print_json, stream};
use crate::net::{Id, Named, Net, Will};
use crate::plot::Step;
use crate::report::playthrough::{self as report, Close};
use crate::report::text::{HEADING, styled};
use crate::step::{self, Halt, Opening, Outcome, Progress, Wills};

/// Print one playthrough, by a simulated player or from a list of timed wills
#[derive(Args)]
#[command(
    after_help = "Example:\n  petriplot run pub.xml --seed 7 --will enter@15:30 --will steal@16:00..18:00"
)]
pub struct Run {
    #[command(flatten)]
    plot: PlotFile,
    #[command(flatten)]
    seed: Seed,
    /// Who plays: idle, random, or one of the plot's players [default: random]
    #[arg(long, value_name = "NAME", conflicts_with = "wills")]
    player: Option<String>,
    /// Turn a will on at a time, until it is used or until a second time
    #[arg(long = "will", value_name = "NAME@TIME[..TIME]")]
    wills: Vec<String>,
    /// With --will, the action to pick when the player is asked [default: the first]
    #[arg(long = "answer", value_name = "ACTION", requires = "wills")]
    answers: Vec<String>,
    /// Stop after so many steps
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    max_steps: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// At that step, the will goes on or off.
type Switch = (Step, bool, Id<Will>);

impl Run {
    pub fn run(self) -> Ending {
        let (net, seed) = (&self.plot.load()?.net, self.seed.get());
        let player =
            Some(self.player.as_deref().unwrap_or("random")).filter(|_| self.wills.is_empty());
        let wills = player.map(|name| find(&net.players, "player", name)).transpose()?;
        let mut run = step::Run::new(net, seed, wills.map_or(Wills::Live, Wills::Simulated));
        let answers: Vec<_> = self
            .answers
            .iter()
            .map(|name| find(&net.rules, "action", name))
            .collect::<Result<_, _>>()?;
        let mut switches = self.switches(net)?.into_iter().peekable();

        let tell = |text: String| if self.json { Ok(()) } else { stream(&text) };
        let mut log = Vec::new();
        let mut note = |step: Step, outcome: &Outcome| {
            log.extend(
                (self.json && !outcome.fired.is_empty())
                    .then(|| report::step_json(net, step, outcome)),
            );
            tell(report::step(net, step, outcome))
        };
        let who = player.map(|name| format!("player {name}, ")).unwrap_or_default();
        tell(format!("{}: {who}seed {seed}\n\n", styled(HEADING, &net.name)))?;
        note(0, &Opening::of(net).outcome)?;
        let (close, last) = loop {
            let (now, max_steps) = (run.state().now, self.max_steps.into());
            let limit = switches.peek().map_or(max_steps, |&(step, ..)| step.min(max_steps));
            match run.advance(net, limit) {
                Ok(Progress::Fired) => note(run.state().now - 1, run.outcome())?,
                Ok(Progress::Ended(ending)) => break (Close::Ended(ending), run.state().now),
                Ok(Progress::Waited) => match switches.next().filter(|_| limit < max_steps) {
                    Some((_, on, will)) => {
                        run.set_will(will, on);
                        tell(if on {
                            report::wanted(net, run.state().now, will)
                        } else {
                            String::new()
                        })?;
                    }
                    None if limit == max_steps && run.next_wake(net).is_none() => {
                        break (Close::Stuck, now);
                    }
                    None => break (Close::OutOfSteps, run.state().now),
                },
                Err(Halt::Asks(conflict, rules)) => {
                    let answer =
                        answers.iter().find(|rule| rules.contains(rule)).unwrap_or(&rules[0]);
                    run.luck.answers.push((conflict, *answer));
                }
                Err(halt) => return Err(halt.error(net).into()),
            }
        };
        tell(report::close(net, last, close))?;
        if self.json {
            let ending = if let Close::Ended(ending) = close {
                Some(net.endings[ending].name())
            } else {
                None
            };
            print_json(
                &json!({"seed": seed, "player": player, "ending": ending, "steps": last, "log": log}),
            )?;
        }
        Ok(Status::Done)
    }

    fn switches(&self, net: &Net) -> Result<Vec<Switch>, Failure> {
        let mut switches = Vec::new();
        for (text, place) in self.wills.iter().zip(0..) {
            // A will's name may be any text, so a whole name goes before one with a time.
            let Some((name, times)) =
                text.rsplit_once('@').filter(|_| net.wills.find(text).is_none())
            else {
                switches.push((
                    if net.turns { place } else { 0 },
                    true,
                    find(&net.wills, "will", text)?,
                ));
                continue;
            };
            let (from, until) =
                times.split_once("..").map_or((times, None), |(from, until)| (from, Some(until)));
            let (will, from) = (find(&net.wills, "will", name)?, step(net, from)?);
            switches.push((from, true, will));
            match until.map(|until| step(net, until)).transpose()? {
                Some(until) if until <= from => {
                    return Err(Failure::Usage(format!("`{text}` is over before it begins")));
                }
                until => switches.extend(until.map(|until| (until, false, will))),
            }
        }
        switches.sort_by_key(|&(step, on, _)| (step, on));
        Ok(switches)
    }
}
