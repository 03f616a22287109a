//! Two versions of a plot, played on the same seeds.
//!
//! Luck is keyed by name, so what an edit leaves alone goes the same way in both. Only the pairs
//! of runs that differ carry noise, and a small change shows in far fewer runs than it would apart.

use std::collections::HashMap;
use std::ops::Range;

use super::spread::spread;
use super::stats::Differences;
use super::{Close, Experiment, Playthrough, RunError, Share};
use crate::host::Context;

/// How likely a comparison of two plots that play alike is to call anything changed.
const FALSE_ALARMS: f64 = 0.05;

#[derive(Clone, Debug)]
pub struct Comparison {
    pub player: String,
    pub runs: u64,
    /// How many runs of the old plot and of the new were cut off.
    pub cut_off: [u64; 2],
    /// The endings, and those of [`Close::UNFINISHED`].
    pub closes: Vec<Figure>,
    pub actions: Vec<Figure>,
    /// How long a run lasts on average, in milliseconds of the plot's clock.
    pub length: Figure,
    /// How many of those a turn is, if both plots go by turns of one length.
    pub turn: Option<i64>,
}

impl Comparison {
    /// Whether a difference may lie in what was cut off.
    pub fn is_open(&self) -> bool {
        self.cut_off != [0; 2]
    }

    pub fn has_changed(&self) -> bool {
        self.closes.iter().chain(&self.actions).chain([&self.length]).any(|it| it.exceeds_noise)
    }
}

/// An ending, an action or the length, in both plots.
#[derive(Clone, Debug)]
pub struct Figure {
    pub name: String,
    /// What people are shown.
    pub title: String,
    /// In the old and the new plot. None where that has no such thing.
    pub values: [Option<f64>; 2],
    pub difference: f64,
    /// Of the difference, at 95%. For a share, it allows for the runs that were cut off.
    pub margin: f64,
    pub exceeds_noise: bool,
    /// An action that is only bookkeeping.
    pub is_hidden: bool,
}

impl Figure {
    /// Whether it is one of [`Close::UNFINISHED`].
    pub fn is_unfinished(&self) -> bool {
        Close::UNFINISHED.contains(&self.name.as_str())
    }
}

/// The names of both plots in one list, and where each plot's own are in it.
struct Rows<'a> {
    names: Vec<&'a str>,
    places: [Vec<usize>; 2],
}

impl<'a> Rows<'a> {
    /// In the order of the new plot.
    fn new([old, new]: [Vec<&'a str>; 2]) -> Self {
        let (mut names, mut known) = (Vec::new(), HashMap::new());
        let mut place = |name| {
            *known.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            })
        };
        let new = new.into_iter().map(&mut place).collect();
        let old = old.into_iter().map(&mut place).collect();
        Self { names, places: [old, new] }
    }
}

/// For one row, the runs that came to it in the old plot, in the new, and in both.
#[derive(Clone, Copy, Default)]
struct Overlap {
    counts: [u64; 2],
    both: u64,
    /// One more than the number of the last run that came to it in the old plot.
    mark: u64,
}

impl Overlap {
    fn count(&mut self, side: usize, number: u64) {
        self.counts[side] += 1;
        self.both += u64::from(std::mem::replace(&mut self.mark, number + 1) == number + 1);
    }
}

#[derive(Clone, Default)]
struct Counts {
    runs: u64,
    closes: Vec<Overlap>,
    actions: Vec<Overlap>,
    lengths: [u128; 2],
    longer: Differences,
}

impl Counts {
    fn new(closes: &Rows, actions: &Rows) -> Self {
        let [closes, actions] =
            [closes, actions].map(|it| vec![Overlap::default(); it.names.len()]);
        Self { closes, actions, ..Self::default() }
    }

    fn add(&mut self, other: &Self) {
        self.runs += other.runs;
        self.longer.add(other.longer);
        self.lengths = [0, 1].map(|side| self.lengths[side] + other.lengths[side]);
        let theirs = other.closes.iter().chain(&other.actions);
        for (ours, theirs) in self.closes.iter_mut().chain(&mut self.actions).zip(theirs) {
            ours.counts = [0, 1].map(|side| ours.counts[side] + theirs.counts[side]);
            ours.both += theirs.both;
        }
    }
}

/// One player's runs of the old plot and of the new, as far as they have been played.
pub struct Pairing<'a> {
    sides: &'a [Experiment<'a>; 2],
    /// How many comparisons are read together. False alarms are kept rare over all of them.
    among: usize,
    closes: Rows<'a>,
    actions: Rows<'a>,
    counts: Counts,
}

impl<'a> Pairing<'a> {
    pub fn new(sides: &'a [Experiment<'a>; 2], among: usize) -> Self {
        let nets = sides.each_ref().map(|side| side.net);
        let closes =
            Rows::new(nets.map(|net| net.endings.names().chain(Close::UNFINISHED).collect()));
        let actions = Rows::new(nets.map(|net| net.rules.names().collect()));
        Self { sides, among, counts: Counts::new(&closes, &actions), closes, actions }
    }

    /// An error comes with the side that it is on.
    pub fn play(&mut self, runs: Range<u64>, context: &Context) -> Result<(), (usize, RunError)> {
        let (closes, actions) = (&self.closes, &self.actions);
        let first = self.sides.each_ref().map(Playthrough::new);
        let worker = || (first.clone(), Counts::new(closes, actions));
        let workers = spread(runs, context, worker, |(pair, counts), batch| {
            for number in batch {
                for (side, run) in pair.iter_mut().enumerate() {
                    if !run
                        .play(number, &|| context.is_cancelled())
                        .map_err(|error| (side, error))?
                    {
                        return Ok(());
                    }
                }
                for (side, run) in pair.iter().enumerate() {
                    let close = closes.places[side][run.close.index(run.net.endings.len())];
                    counts.closes[close].count(side, number);
                    for rule in run.firings().rules() {
                        counts.actions[actions.places[side][rule.index()]].count(side, number);
                    }
                }
                let lengths = pair.each_ref().map(|run| run.steps * run.net.clock.step);
                counts.lengths = [0, 1].map(|side| counts.lengths[side] + lengths[side] as u128);
                counts.longer.count(lengths[1] - lengths[0]);
                counts.runs += 1;
            }
            Ok(())
        })?;
        workers.iter().for_each(|(_, counts)| self.counts.add(counts));
        Ok(())
    }

    pub fn comparison(&self) -> Comparison {
        let Self { sides, among, closes, actions, counts } = self;
        let nets = sides.each_ref().map(|side| side.net);
        let (runs, tests) = (counts.runs, among * (closes.names.len() + actions.names.len() + 1));
        let out_of_steps = closes.places[1][Close::OutOfSteps.index(nets[1].endings.len())];
        let cut_off = counts.closes[out_of_steps].counts;
        // `sure` is what would be left of the differences, whatever became of the runs cut off.
        let change = |name: &str, values, differences: Differences, sure: Differences| {
            let (difference, margin) = differences.mean(runs);
            let exceeds_noise = sure.p_value() * (tests as f64) < FALSE_ALARMS;
            Figure {
                name: name.into(),
                title: name.into(),
                values,
                difference,
                margin,
                exceeds_noise,
                is_hidden: false,
            }
        };
        let changes = |rows: &Rows, overlaps: &[Overlap]| {
            let mut is_there = vec![[false; 2]; rows.names.len()];
            (0..2).for_each(|side| {
                rows.places[side].iter().for_each(|&at| is_there[at][side] = true)
            });
            let row = |((name, it), is_there): ((&&str, &Overlap), [bool; 2])| {
                let share = |side: usize| Share::new(it.counts[side], runs).value();
                let [lost, gained] = it.counts.map(|count| count - it.both);
                let values = [0, 1].map(|side| is_there[side].then(|| share(side)));
                let open = [0, 1].map(|side| {
                    if is_there[side] { cut_off[side].min(runs - it.counts[side]) } else { 0 }
                });
                let sure = match [gained > lost + open[0], lost > gained + open[1]] {
                    _ if *name == closes.names[out_of_steps] => Differences::default(),
                    [true, _] => Differences::of_ones(gained, lost + open[0]),
                    [_, true] => Differences::of_ones(gained + open[1], lost),
                    _ => Differences::default(),
                };
                let change = change(name, values, Differences::of_ones(gained, lost), sure);
                let doubt = Share::new(open[0].max(open[1]), runs).value();
                Figure { margin: change.margin + doubt, ..change }
            };
            rows.names.iter().zip(overlaps).zip(is_there).map(row).collect()
        };
        let lengths = counts.lengths.map(|sum| Some(sum as f64 / runs.max(1) as f64));
        // A run that was cut off could have gone on for any time.
        let surely_longer = if cut_off == [0; 2] { counts.longer } else { Differences::default() };
        let mut action_changes: Vec<Figure> = changes(actions, &counts.actions);
        for (net, places) in nets.iter().zip(&actions.places) {
            for (rule, &at) in net.rules.iter().zip(places) {
                action_changes[at].is_hidden = rule.is_hidden;
                action_changes[at].title = rule.origin.title().into();
            }
        }
        let mut close_changes: Vec<Figure> = changes(closes, &counts.closes);
        for (net, places) in nets.iter().zip(&closes.places) {
            for (title, &at) in net.endings.titles().zip(places) {
                close_changes[at].title = title.into();
            }
        }
        Comparison {
            player: nets[1].players[sides[1].player].origin.name.clone(),
            runs,
            cut_off,
            closes: close_changes,
            actions: action_changes,
            length: change("(length)", lengths, counts.longer, surely_longer),
            turn: Some(nets[1].clock.step)
                .filter(|&step| nets.iter().all(|net| net.turns && net.clock.step == step)),
        }
    }
}
