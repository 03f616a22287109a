//! `petriplot run`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::Difference;
use petriplot_engine::net::{Named, Net};
use petriplot_engine::step::Outcome;
use petriplot_engine::trace::{Act, Beat, Move, Playback, Trace, Verifier};
use petriplot_render::report::ToText;
use petriplot_render::report::playthrough::{self as report, Finish};
use petriplot_render::report::text::{BAD, DOUBTFUL, HEADING, styled};
use petriplot_syntax::plot::{NEVER, Step};
use serde_json::{Value, json};

use super::arguments::{Seed, find, step};
use super::destination::{Permit, keep_apart};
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
    /// Who plays: idle, random, or one of the plot's players [default: random]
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
        let (net, trace) = (&*plot.net, replay.as_ref().map(|(_, trace)| trace));
        keep_apart(&[("--trace", self.trace.as_deref())], self.json)?;
        let permit = Permit::new(net, self.force);
        let permit = replay.iter().fold(permit, |permit, (file, _)| permit.reading(&file.sources));
        let output = self.trace.as_deref().map(|it| permit.result(it, Kind::Trace)).transpose()?;
        let seed = trace.map_or_else(|| self.seed.get(), |trace| trace.seed);
        let is_simulated = self.wills.is_empty() && trace.is_none();
        let name = is_simulated.then(|| self.player.as_deref().unwrap_or("random"));
        let player = name.map(|name| find(&net.players, "player", name)).transpose()?;
        let answers: Vec<_> = self
            .answers
            .iter()
            .map(|it| find(&net.rules, "action", it))
            .collect::<Result<_, _>>()?;
        let mut playback = match (player, trace) {
            (Some(player), _) => Playback::simulated(net, seed, player),
            (_, Some(trace)) => Playback::new(net, trace),
            _ => {
                let moves = self.moves(net)?;
                Playback::new(
                    net,
                    &Trace { seed, moves, unmanaged_until: NEVER, ..Trace::default() },
                )
            }
        };
        let (asked, until) = (self.max_steps.map(Step::from), trace.and_then(|it| it.until));
        let named = trace.map_or_else(|| playback.plan().last_named(), Trace::last_named);
        let from = if is_simulated { 0 } else { named + 1 };
        let limit = asked.or(until).unwrap_or_else(|| playback.bound(net, from));
        // A replay that is cut short is not held to the rest of its trace.
        let whole = trace.filter(|_| limit >= until.unwrap_or(from));
        let mut verifier = whole.map(|trace| Verifier::new(net, trace));

        // A closed pipe must not cost the trace or the verdict.
        let write: fn(&str) -> _ = match &output {
            Some(output) if output.is_standard() => |_| Ok(()),
            None if verifier.is_none() => stream,
            _ => print,
        };
        let mut teller = Teller { net, write, log: self.json.then(Vec::new), refused: Vec::new() };
        let who = name.map(|name| format!("player {name}, ")).unwrap_or_default();
        teller.tell(format!("{}: {who}seed {seed}\n\n", styled(HEADING, &net.name)))?;
        teller.fired(0, &playback.run.opening().outcome)?;
        let finish = loop {
            let beat = playback.next(net, limit).map_err(|halt| halt.error(net))?;
            verifier.iter_mut().for_each(|verifier| verifier.hear(&playback, &beat));
            teller.hear(&playback, &beat)?;
            match beat {
                Beat::NeedsAnswer(_, rivals) => {
                    let answer = answers.iter().find(|rule| rivals.contains(rule));
                    playback.make(net, Act::Answer(*answer.unwrap_or(&rivals[0])));
                }
                Beat::Ended(ending) => break Finish::Ended(ending),
                Beat::Stuck => break Finish::Stuck,
                Beat::Waited if whole.and(until).is_some() => break Finish::EndOfTrace,
                Beat::Waited => break Finish::OutOfSteps,
                Beat::Moved(_) | Beat::Refused(_) | Beat::Fired | Beat::Idle => {}
            }
        };
        let last = playback.now();
        teller.tell(report::finish(net, last, finish))?;

        let difference = verifier.and_then(|verifier| verifier.first_difference());
        let failed = replay
            .as_ref()
            .zip(difference)
            .map(|((file, trace), it)| Difference::new(net, file, trace, it));
        if let Some(failed) = &failed {
            let heading = match failed.is_open {
                true => styled(DOUBTFUL, "It is not known whether this is what the file expects:"),
                false => styled(BAD, "This is not what the file expects:"),
            };
            teller.tell(format!("\n{heading}\n{}", failed.to_styled_text()))?;
        }
        if let Some(output) = output {
            let recorded = match player {
                Some(player) => Trace::simulated(net, seed, player, asked),
                None => playback.plan().recorded(net, last),
            };
            save(vec![traces::draft(net, &path, &recorded, output)])?;
        }
        if let Some(log) = teller.log {
            let ending = finish.ending().map(|ending| net.endings[ending].name());
            let mut all = json!({
                "plot": net.name,
                "seed": seed,
                "player": name,
                "outcome": finish.word(),
                "ending": ending,
                "steps": last,
                "log": log,
                "refused": teller.refused,
            });
            if let Some(failed) = &failed {
                all["difference"] = json!(failed);
            }
            print_json(&all)?;
        }
        let is_unchecked = whole.is_none() && trace.is_some_and(|it| !it.expected.is_empty());
        Ok(match failed {
            Some(failed) if !failed.is_open => Status::Flawed,
            None if !is_unchecked => Status::Done,
            _ => Status::Limited,
        })
    }

    fn moves(&self, net: &Net) -> Result<Vec<Move>, Failure> {
        let mut moves = Vec::new();
        for (text, place) in self.wills.iter().zip(0..) {
            // A will's name may be any text, so a whole name goes before one with a time.
            let Some((name, times)) =
                text.rsplit_once('@').filter(|_| net.wills.find(text).is_none())
            else {
                let act = Act::Want(find(&net.wills, "will", text)?);
                moves.push(Move { step: if net.turns { place } else { 0 }, act });
                continue;
            };
            if net.turns {
                find(&net.wills, "will", name)?;
                let message = format!("`{text}` has a time, and this plot goes by turns");
                return Err(Failure::Usage(message));
            }
            let (from, until) =
                times.split_once("..").map_or((times, None), |(from, until)| (from, Some(until)));
            let (will, from) = (find(&net.wills, "will", name)?, step(net, from)?);
            moves.push(Move { step: from, act: Act::Want(will) });
            match until.map(|until| step(net, until)).transpose()? {
                Some(_) if net.wills[will].is_event() => {
                    let message =
                        format!("`{name}` is an event, and lasts one step; give one time");
                    return Err(Failure::Usage(message));
                }
                Some(until) if until <= from => {
                    return Err(Failure::Usage(format!("`{text}` is over before it begins")));
                }
                until => moves.extend(until.map(|step| Move { step, act: Act::Withdraw(will) })),
            }
        }
        moves.sort_by_key(|it| (it.step, matches!(it.act, Act::Want(_))));
        Ok(moves)
    }
}

/// Prints the story as it comes, or else keeps it for the JSON.
struct Teller<'a> {
    net: &'a Net,
    write: fn(&str) -> Result<(), Failure>,
    log: Option<Vec<Value>>,
    refused: Vec<Value>,
}

impl Teller<'_> {
    fn tell(&self, text: String) -> Result<(), Failure> {
        if self.log.is_some() { Ok(()) } else { (self.write)(&text) }
    }

    fn fired(&mut self, step: Step, outcome: &Outcome) -> Result<(), Failure> {
        let Some(log) = &mut self.log else {
            return self.tell(report::step(self.net, step, outcome));
        };
        log.extend((!outcome.fired.is_empty()).then(|| report::step_json(self.net, step, outcome)));
        Ok(())
    }

    fn hear(&mut self, playback: &Playback, beat: &Beat) -> Result<(), Failure> {
        let (net, run, now) = (self.net, &playback.run, playback.now());
        match *beat {
            Beat::Fired => self.fired(now - 1, run.outcome()),
            Beat::Moved(Act::Want(will)) if net.wills[will].is_directors => Ok(()),
            Beat::Moved(Act::Want(will)) => self.tell(report::wanted(net, now, will)),
            Beat::Moved(Act::Force(luck)) => self.tell(report::forcing(net, luck, run.state())),
            Beat::Refused(will) => {
                self.refused.push(json!({"step": now, "will": net.wills[will].name()}));
                self.tell(report::refused(net, now, will, run))
            }
            _ => Ok(()),
        }
    }
}
