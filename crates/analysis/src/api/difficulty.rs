//! How hard each ending is for a player who aims at it.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Named, Net, Player, Rule, Skill};
use petriplot_engine::step::{Close, run_seed};
use petriplot_syntax::plot::{Length, MAX_STEPS, Step};
use serde::Serialize;

use super::names::find;
use super::players::validate_runs;
use super::{Error, Estimate};
use crate::aiming::{AimedRun, Planner};
use crate::host::Context;
use crate::simulate::{MAX_RUNS, RunError, Share, parse_share, spread};

/// Each with its share of slips, and its reaction as a multiple of the explorer's pace.
const USUAL_SKILLS: [(&str, f64, f64); 4] =
    [("flawless", 0.0, 0.0), ("good", 0.02, 0.25), ("average", 0.05, 1.0), ("poor", 0.15, 4.0)];
/// For a plot whose own `explorer` has no pace, in milliseconds.
const USUAL_PACE: i64 = 60_000;

/// What [`difficulty`] tries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DifficultyOptions {
    /// The endings to aim at. By default all.
    pub endings: Vec<String>,
    /// Each is `SLIPS` or `SLIPS,REACTION`, such as `5%,2s`. By default four, from flawless to poor.
    pub skills: Vec<String>,
    /// For each ending at each skill. By default 100.
    pub runs: u64,
    /// Fixes the luck.
    pub seed: u64,
}

impl Default for DifficultyOptions {
    fn default() -> Self {
        Self { endings: Vec::new(), skills: Vec::new(), runs: 100, seed: 0 }
    }
}

/// What `difficulty` found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DifficultyReport {
    /// The plot's name.
    pub plot: String,
    /// The seed of its luck.
    pub seed: u64,
    /// How many runs each ending has at each skill.
    pub runs: u64,
    /// The skills that were tried.
    pub skills: Vec<SkillLevel>,
    /// For each ending, how it went at each of those skills.
    pub endings: IndexMap<String, Vec<Attempts>>,
    /// It was cancelled, so the later endings are missing.
    pub is_interrupted: bool,
}

/// How well a player carries its plans out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SkillLevel {
    /// A word for it, or the text that it was given as.
    pub name: String,
    /// How likely it is to get each action wrong, from 0 to 1.
    pub slips: f64,
    /// How long it takes to react, in milliseconds of the story. In a plot of turns it is 0.
    pub reaction_ms: i64,
}

/// The runs that aimed at one ending with one skill.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Attempts {
    /// Those that came to it.
    pub reached: Estimate,
    /// In how many the player found no way from the beginning.
    pub no_way: u64,
    /// Where the others went wrong, the commonest first.
    pub failures: Vec<Miss>,
}

/// Runs that went wrong in the same place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Miss {
    /// The first action of its last plan that the player did not get to do. None if it did them all.
    pub action: Option<String>,
    /// How many runs.
    pub count: u64,
    /// The median step for which that action was planned. With no action, that of the run's end.
    pub step: i64,
    /// What the plot's clock shows then.
    pub time: String,
    /// What most of them came to instead: an ending, `(stuck)` or `(out of steps)`.
    pub instead: String,
}

impl DifficultyReport {
    /// Whether it was not cancelled.
    pub fn is_complete(&self) -> bool {
        !self.is_interrupted
    }
}

/// Has a player aim at each ending with each skill, as `petriplot difficulty` does.
///
/// The context's time and memory limits do not apply. If it is cancelled, the report has the endings
/// that were finished.
pub fn difficulty(
    plot: &Plot,
    options: &DifficultyOptions,
    context: &Context,
) -> Result<DifficultyReport, Error> {
    let (net, &DifficultyOptions { runs, seed, .. }) = (&*plot.net, options);
    validate_runs(Some(runs), MAX_RUNS)?;
    let named = options.endings.iter().map(|it| find(&net.endings, "ending", it.trim()));
    let mut endings = named.collect::<Result<Vec<_>, _>>()?;
    if endings.is_empty() {
        endings.extend(net.endings.ids());
    }
    if endings.is_empty() {
        return Err(Error::Options("the plot has no ending to aim at".into()));
    }
    let skills = match &options.skills[..] {
        [] => usual_skills(net),
        texts => texts.iter().map(|it| skill(net, it)).collect::<Result<_, _>>()?,
    };
    context.expect_runs(runs.checked_mul((endings.len() * skills.len()) as u64));
    let mut found = IndexMap::new();
    for ending in endings {
        let each = skills.iter().take_while(|_| !context.is_cancelled());
        let each = each.map(|skill| attempts(net, (ending, skill), options, context));
        let each = each.collect::<Result<_, _>>().map_err(|error| error.explained(net))?;
        if !context.is_cancelled() {
            found.insert(net.endings[ending].name().into(), each);
        }
    }
    let (plot, is_interrupted) = (net.name.clone(), context.is_cancelled());
    Ok(DifficultyReport { plot, seed, runs, skills, endings: found, is_interrupted })
}

fn usual_skills(net: &Net) -> Vec<SkillLevel> {
    let explorer = net.players.find(Player::EXPLORER);
    let pace = explorer.and_then(|it| net.players[it].written.pace).unwrap_or(USUAL_PACE);
    let level = |(name, slips, paces): (&str, f64, f64)| {
        let reaction_ms = if net.turns { 0 } else { (paces * pace as f64) as i64 };
        SkillLevel { name: name.into(), slips, reaction_ms }
    };
    USUAL_SKILLS.map(level).into()
}

fn skill(net: &Net, text: &str) -> Result<SkillLevel, Error> {
    let refusal = || {
        Error::Options(format!("a skill is slips and a reaction time, such as 5%,2s, not `{text}`"))
    };
    let (slips, reaction) = text.split_once(',').unwrap_or((text, "0s"));
    let slips = parse_share(slips.trim()).map_err(|_| refusal())?;
    let reaction = Length::parse_duration(reaction.trim()).map_err(|_| refusal())?;
    let reaction_ms = if net.turns { 0 } else { Skill::milliseconds(net.clock, reaction) };
    Ok(SkillLevel { name: text.into(), slips, reaction_ms })
}

/// The action and the step at which a run went wrong, and the index of how it closed.
type Slip = (Option<Id<Rule>>, Step, usize);

/// The counts of one thread.
#[derive(Default)]
struct Counts {
    reached: u64,
    no_way: u64,
    misses: BTreeMap<Slip, u64>,
}

fn attempts(
    net: &Net,
    (ending, level): (Id<Goal>, &SkillLevel),
    options: &DifficultyOptions,
    context: &Context,
) -> Result<Attempts, RunError> {
    let skill = Skill { slips: level.slips, reaction: level.reaction_ms };
    let planner = Arc::new(Planner::new(net, Player::idle(), ending, skill));
    let threads = spread(0..options.runs, context, Counts::default, |counts, batch| {
        for seed in
            batch.map(|it| run_seed(options.seed, it)).take_while(|_| !context.is_cancelled())
        {
            let mut run = AimedRun::new(&planner, seed, None, true);
            let (close, end) =
                run.finish(MAX_STEPS).map_err(|halt| RunError::Halted(halt, seed))?;
            if close == Close::Ended(ending) {
                counts.reached += 1;
            } else if run.had_way {
                let (action, step) = run.pending().map_or((None, end), |it| (Some(it.0), it.1));
                *counts
                    .misses
                    .entry((action, step, close.index(net.endings.len())))
                    .or_default() += 1;
            } else {
                counts.no_way += 1;
            }
        }
        Ok(())
    })?;
    let mut misses: Vec<_> =
        threads.iter().flat_map(|it| &it.misses).map(|(&at, &count)| (at, count)).collect();
    misses.sort_unstable();
    let of_action = misses.chunk_by(|a, b| a.0.0 == b.0.0);
    let mut failures: Vec<_> = of_action.map(|it| miss(net, it)).collect();
    failures.sort_by_key(|it| std::cmp::Reverse(it.count));
    let share = Share::new(threads.iter().map(|it| it.reached).sum(), options.runs);
    let reached = Estimate { count: share.count, share: share.value(), interval: share.interval() };
    Ok(Attempts { reached, no_way: threads.iter().map(|it| it.no_way).sum(), failures })
}

/// From the [`Counts::misses`] of one action, in order.
fn miss(net: &Net, counts: &[(Slip, u64)]) -> Miss {
    let (count, mut closes) = (counts.iter().map(|it| it.1).sum(), vec![0; net.endings.len() + 2]);
    let (mut before, mut step) = (0, 0);
    for &((_, at, close), runs) in counts {
        step = if 2 * before < count { at } else { step };
        before += runs;
        closes[close] += runs;
    }
    let names = net.endings.iter().map(Named::name).chain(Close::UNFINISHED);
    let instead = names.zip(closes).max_by_key(|it| it.1).map_or("", |it| it.0).into();
    let action = counts[0].0.0.map(|rule| net.rules[rule].name().into());
    Miss { action, count, step, time: net.clock.time(step), instead }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemas_are_current() {
        crate::api::schemas::assert_current::<super::DifficultyReport>("difficulty");
    }
}
