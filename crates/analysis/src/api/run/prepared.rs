//! From options to a playback, and from that to a report.

use petriplot_engine::Plot;
use petriplot_engine::net::{Id, Named, Player};
use petriplot_engine::trace::{Beat, Playback, Trace, TraceFile, Verifier};
use petriplot_syntax::plot::{NEVER, Step};

use super::log::Autoplay;
use super::report::Recording;
use super::{RefusedWill, RunLog, RunOptions, RunOutcome, RunReport, wills};
use crate::aiming;
use crate::api::names::find;
use crate::api::{Difference, Error};
use crate::host::Context;

/// A run whose options are sound. The program tells the story as it is played.
#[doc(hidden)]
pub struct PreparedRun {
    pub seed: u64,
    /// As the options name them, if a simulated player plays.
    pub player_name: Option<String>,
    player: Option<Id<Player>>,
    max_steps: Option<Step>,
    replay: Option<(TraceFile, Trace)>,
    /// Whether the play is held to its trace. One that is cut short is not.
    pub is_verified: bool,
    start: Autoplay,
}

impl PreparedRun {
    /// `replay` is the file that the options name, already read.
    pub fn new(
        plot: &Plot,
        options: &RunOptions,
        replay: Option<(TraceFile, Trace)>,
    ) -> Result<Self, Error> {
        let (net, trace) = (&*plot.net, replay.as_ref().map(|(_, trace)| trace));
        let ways = [options.player.is_some(), !options.wills.is_empty(), trace.is_some()];
        if ways.into_iter().filter(|&it| it).count() > 1 {
            return Err(Error::Options("give only one of a player, wills and a replay".into()));
        } else if options.wills.is_empty() && !options.answers.is_empty() {
            return Err(Error::Options("answers go with wills, and there are none".into()));
        }
        let seed = trace.map_or(options.seed, |trace| trace.seed);
        let is_simulated = options.wills.is_empty() && trace.is_none();
        let name = is_simulated.then(|| options.player.as_deref().unwrap_or(Player::EXPLORER));
        let player = name.map(|name| find(&net.players, "player", name)).transpose()?;
        let answers = options.answers.iter().map(|it| find(&net.rules, "action", it));
        let answers = answers.collect::<Result<_, _>>()?;
        let max_steps = options.max_steps.map(Step::from);
        let simulated = player.map(|player| aiming::playback(net, seed, player, max_steps));
        let max_steps = simulated.as_ref().map_or(max_steps, |it| it.1);
        let mut playback = match (simulated, trace) {
            (Some((playback, _)), _) => playback,
            (_, Some(trace)) => Playback::new(net, trace),
            _ => {
                let moves = wills::moves(net, &options.wills)?;
                let plan = Trace { seed, moves, unmanaged_until: NEVER, ..Trace::default() };
                Playback::new(net, &plan)
            }
        };
        let until = trace.and_then(|it| it.until);
        let named = trace.map_or_else(|| playback.plan().last_named(), Trace::last_named);
        let from = if is_simulated { 0 } else { named + 1 };
        let limit = max_steps.or(until).unwrap_or_else(|| playback.bound(net, from));
        Ok(Self {
            seed,
            player_name: name.map(Into::into),
            player,
            max_steps,
            is_verified: trace.is_some() && limit >= until.unwrap_or(from),
            replay,
            start: Autoplay { plot: plot.clone(), playback, limit, answers },
        })
    }

    /// `hear` is called with None for what happens before step 0, and then with each beat.
    pub fn play<E: From<Error>>(
        &self,
        context: &Context,
        mut hear: impl FnMut(&Playback, Option<&Beat>) -> Result<(), E>,
    ) -> Result<RunReport, E> {
        let (net, mut play) = (&*self.start.plot.net, self.start.clone());
        let trace = self.replay.as_ref().map(|(_, trace)| trace);
        let verified = trace.filter(|_| self.is_verified);
        let mut verifier = verified.map(|trace| Verifier::new(net, trace));
        let (mut beats, mut refused) = (0, Vec::new());
        hear(&play.playback, None)?;
        let (outcome, ending) = loop {
            if context.is_cancelled() {
                verifier = None;
                break (RunOutcome::Interrupted, None);
            }
            let beat = play.next().map_err(|halt| Error::File(halt.error(net)))?;
            beats += 1;
            verifier.iter_mut().for_each(|verifier| verifier.hear(&play.playback, &beat));
            hear(&play.playback, Some(&beat))?;
            play.answer(&beat);
            match beat {
                Beat::Ended(ending) => break (RunOutcome::Ended, Some(ending)),
                Beat::Stuck => break (RunOutcome::Stuck, None),
                Beat::Waited if verified.is_some_and(|it| it.until.is_some()) => {
                    break (RunOutcome::EndOfTrace, None);
                }
                Beat::Waited => break (RunOutcome::OutOfSteps, None),
                Beat::Refused(will) => refused.push(RefusedWill {
                    step: play.playback.now(),
                    will: net.wills[will].name().into(),
                }),
                Beat::Moved(_) | Beat::NeedsAnswer(..) | Beat::Fired | Beat::Idle => {}
            }
        };
        let (steps, is_interrupted) = (play.playback.now(), outcome == RunOutcome::Interrupted);
        let difference = self.replay.as_ref().zip(verifier.and_then(|it| it.first_difference()));
        Ok(RunReport {
            plot: net.name.clone(),
            seed: self.seed,
            player: self.player_name.clone(),
            outcome,
            ending: ending.map(|it| net.endings[it].name().into()),
            epilogue: ending.map_or_else(Vec::new, |it| {
                net.epilogue(it, steps, &play.playback.run.state().cells)
            }),
            steps,
            log: RunLog { start: self.start.clone(), beats },
            refused,
            difference: difference.map(|((file, trace), it)| Difference::new(net, file, trace, it)),
            is_unchecked: !self.is_verified && trace.is_some_and(|it| !it.expected.is_empty()),
            recording: match self.player {
                Some(_) if is_interrupted => Recording::Simulated(Some(steps)),
                Some(_) => Recording::Simulated(self.max_steps),
                None => Recording::Planned(play.playback.plan()),
            },
        })
    }
}
