//! The timeline of the whole plot: the routines, and the window in which each action can fire, shaded
//! by how often it does.

use std::collections::{BTreeMap, HashSet};

use petriplot_analysis::aiming;
use petriplot_analysis::host::Context;
use petriplot_engine::net::{Id, Named, Net, Player};
use petriplot_engine::step::run_seed;
use petriplot_engine::trace::Playback;
use petriplot_syntax::plot::{MAX_STEPS, Manuscript, Step};

use super::chart::{Chart, Heading, LANE_HEIGHT};
use super::grips::{stops, windows};
use super::lanes::{Lane, Shows, lanes};
use super::record::{Record, Stay, Watcher, record};
use super::{FEWEST_STEPS, MAX_ROWS, Settings};
use crate::draw::marks::percent;
use crate::draw::palette::{ARC, ENDING, FIRING};
use crate::draw::synopsis::{Event, Steps, Synopsis};
use crate::draw::{Line, Marks, Tone};

const ROW_HEIGHT: f64 = 18.0;
const MAX_RUNS: u64 = 500;
/// Each run of a player who aims is planned anew.
const MAX_AIMED_RUNS: u64 = 5;
/// Of the runs, so many are followed lane by lane.
const WATCHED_RUNS: u64 = 20;
/// While every run has been cut off, more tell little, so each counts for so many times its work.
const CUT_OFF_COST: usize = 8;
/// No run is cut off before it has tried so many steps.
const FEWEST_BEATS: usize = 4000;
/// The width of a shaded cell, in pixels.
const CELL: f64 = 4.0;

/// Some simulated runs.
pub struct Sample {
    player: Id<Player>,
    seed: u64,
    most_beats: usize,
    /// Starting a run over is cheaper than setting one up.
    blank: Playback,
    records: Vec<Record>,
}

impl Sample {
    /// As many as take about so much `work`. A step that is tried costs more in a plot with more rules.
    pub fn of(net: &Net, player: Id<Player>, seed: u64, work: usize, context: &Context) -> Self {
        let (beats, blank) =
            (work / (1 + net.rules.len() / 40), Playback::simulated(net, seed, player));
        let most_beats = (beats / CUT_OFF_COST / 3).max(FEWEST_BEATS);
        let mut sample = Self { player, seed, most_beats, blank, records: Vec::new() };
        let (runs, mut spent) =
            (if net.players[player].aims.is_some() { MAX_AIMED_RUNS } else { MAX_RUNS }, 0);
        while (sample.records.len() as u64) < runs && spent < beats && !context.is_cancelled() {
            let record = sample.play(net, sample.records.len() as u64, context, None);
            let is_endless = record.is_cut && sample.records.iter().all(|it| it.is_cut);
            spent += record.beats * if is_endless { CUT_OFF_COST } else { 1 };
            sample.records.push(record);
        }
        sample
    }

    fn play(
        &self,
        net: &Net,
        number: u64,
        context: &Context,
        mut watcher: Option<&mut Watcher>,
    ) -> Record {
        let seed = run_seed(self.seed, number);
        let (playback, cut) = if net.players[self.player].aims.is_some() {
            aiming::playback(net, seed, self.player, None)
        } else {
            let mut playback = self.blank.clone();
            playback.run.restart(net, seed);
            (playback, None)
        };
        let limits = (cut.unwrap_or(MAX_STEPS), self.most_beats);
        record(net, playback, limits, context, |a, b| {
            watcher.iter_mut().for_each(|it| it.hear(a, b))
        })
    }

    /// The step by which nearly all have come to a stop, or to the last action that is new to them.
    fn length(&self, net: &Net) -> Step {
        let last_news = |record: &Record| {
            let mut seen = HashSet::new();
            let news = record.firings.iter().filter(|it| !net.rules[it.1].is_hidden);
            news.filter(|it| seen.insert(it.1)).map(|it| it.0).max().unwrap_or(0)
        };
        let ends = self.records.iter().map(|it| if it.is_cut { last_news(it) } else { it.end });
        let mut ends = Vec::from_iter(ends);
        ends.sort_unstable();
        ends.get(ends.len().saturating_sub(1) * 9 / 10).map_or(0, |it| it + 1)
    }
}

/// None if it is too large.
pub fn whole(
    (plot, net): (&Manuscript, &Net),
    sample: &Sample,
    marks: &Marks,
    settings: &Settings,
    context: &Context,
) -> Option<String> {
    let least =
        if net.turns { 10 } else { FEWEST_STEPS * if settings.is_for_editing { 3 } else { 1 } };
    let end = Synopsis::named_horizon(net).max(sample.length(net)).max(least).min(MAX_STEPS);
    // An editor needs room to drag the last time later.
    let end = end + end / if settings.is_for_editing { 8 } else { 40 };
    let synopsis = Synopsis::of(plot, net, Some(end))?;
    let lanes = lanes(&synopsis, settings.prefix);
    if lanes.iter().map(|it| 1 + it.events.len()).sum::<usize>() > MAX_ROWS {
        return None;
    }
    let mut chart = Chart::new(net, end, settings);
    let width = ((CELL / chart.axis.scale()).ceil() as Step).max(1);
    let (firings, runs) = (Firings::of(&synopsis, sample, width), sample.records.len());
    let plays = watch(&synopsis, &lanes, sample, end, context);
    for (index, lane) in lanes.iter().enumerate() {
        let stays = match lane.shows {
            Shows::Track(track) if synopsis.tracks.all[track].has_routine => {
                routine(&synopsis, track, end)
            }
            Shows::Track(track) if synopsis.tracks.all[track].is_players => Vec::new(),
            Shows::Track(_) | Shows::Tokens => commonest(&plays, index, width, end),
            Shows::Variable(_) | Shows::Nothing => Vec::new(),
        };
        if stays.is_empty() && lane.events.is_empty() {
            continue;
        }
        chart.stays(&stays, lane.is_person(&synopsis));
        if let (Shows::Track(track), true) = (lane.shows, settings.is_for_editing) {
            chart.grips(&stops(&synopsis, track, end), (4.0, 18.0), &lane.title, true);
        }
        let whats = stays.iter().filter(|it| !it.what.is_empty()).take(12);
        let summary =
            Vec::from_iter(whats.map(|it| format!("{} from {}", it.what, net.moment(it.from))));
        let (subject, summary) = (lane.subject.as_ref(), summary.join("; "));
        let heading = Heading { subject, title: &lane.title, is_lane: true, figure: None, summary };
        chart.row(heading, if stays.is_empty() { LANE_HEIGHT - 4.0 } else { LANE_HEIGHT });
        let mut events = lane.events.clone();
        events
            .sort_by_key(|&it| synopsis.windows[synopsis.events[it].entry].first().unwrap_or(end));
        for index in events {
            let row = Row { event: &synopsis.events[index], firings: &firings[index], runs, width };
            row.draw(&mut chart, &synopsis, marks, settings);
        }
        chart.top += if lane.events.is_empty() { 0.0 } else { 4.0 };
    }
    let (player, cut) =
        (net.players[sample.player].title(), sample.records.iter().filter(|it| it.is_cut).count());
    let cut = if cut > 0 {
        format!(" {cut} of them were cut off with no ending.")
    } else {
        String::new()
    };
    let key = [
        "A lane has a routine, as it goes if nothing disturbs it, or else what is commonest there.".into(),
        "Pale band: when the clock, the routines and what must come first allow an action. Outline: its own window.".into(),
        format!("Orange: when it fires, in {runs} runs of the player “{player}”. The figure is the share of those in which it does.{cut}"),
    ];
    let caption =
        key.iter().map(|it| Line::new(Tone::Faint, it)).chain(marks.caption.iter().cloned());
    Some(chart.finish("timeline", &format!("{}: timeline", net.name), &Vec::from_iter(caption)))
}

/// When one event happens, over all the runs.
#[derive(Clone, Default)]
struct Firings {
    /// The runs in which it does at all.
    runs: usize,
    /// By cell of the timeline, the runs in which it does then, and its first and last step.
    cells: BTreeMap<Step, (usize, Step, Step)>,
}

impl Firings {
    /// By event. A cell is `width` steps long.
    fn of(synopsis: &Synopsis, sample: &Sample, width: Step) -> Vec<Self> {
        let (net, events) = (synopsis.net, &synopsis.events);
        let mut event_of = vec![None; net.rules.len() + net.endings.len()];
        events.iter().enumerate().for_each(|(index, it)| event_of[it.entry] = Some(index));
        let mut all = vec![Self::default(); events.len()];
        for record in &sample.records {
            let ending = record.ending.map(|it| (record.end, net.rules.len() + it.index()));
            let mut last = vec![None; events.len()];
            for (step, entry) in record.firings.iter().map(|it| (it.0, it.1.index())).chain(ending)
            {
                let Some(event) = event_of[entry] else { continue };
                let before = last[event].replace(step / width);
                let cell = all[event].cells.entry(step / width).or_insert((0, step, step));
                *cell = (
                    cell.0 + usize::from(before != last[event]),
                    cell.1.min(step),
                    cell.2.max(step),
                );
                all[event].runs += usize::from(before.is_none());
            }
        }
        all
    }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    event: &'a Event<'a>,
    firings: &'a Firings,
    runs: usize,
    width: Step,
}

impl Row<'_> {
    fn draw(&self, chart: &mut Chart, synopsis: &Synopsis, marks: &Marks, settings: &Settings) {
        let (Self { event, firings, runs, width }, end) = (*self, chart.axis.end);
        let window = &synopsis.windows[event.entry];
        let shown = window.before(end);
        for &stretch in shown.stretches() {
            let tip = format!("can happen {}", chart.span(stretch));
            chart.bar(stretch, (3.0, 12.0), &format!(r#"class="window" fill="{ENDING}""#), &tip);
        }
        // Shades go by the logarithm, so that what is rare still shows.
        let level = |count: usize| 1 + 4 * (count * count).ilog2() / (runs * runs).max(2).ilog2();
        let mut levels = BTreeMap::<u32, Vec<_>>::new();
        for (cell, &(count, first, last)) in firings.cells.range(..=end / width) {
            let has_neighbour = |by: Step| firings.cells.contains_key(&(cell + by));
            let from = if has_neighbour(-1) { cell * width } else { first };
            levels
                .entry(level(count))
                .or_default()
                .push((from, if has_neighbour(1) { (cell + 1) * width } else { last + 1 }));
        }
        for (level, stretches) in levels {
            let paint = format!(
                r#"fill="{FIRING}" fill-opacity="{:.2}" pointer-events="none""#,
                0.1 + 0.18 * f64::from(level)
            );
            Steps::of(stretches)
                .stretches()
                .iter()
                .for_each(|&it| chart.bar(it, (3.0, 12.0), &paint, ""));
        }
        let written = windows(synopsis, event.entry, end);
        for it in &written {
            chart.bar(
                (it.from, it.to),
                (2.0, 14.0),
                &format!(r#"rx="2" fill="none" stroke="{ARC}""#),
                "",
            );
        }
        if settings.is_for_editing {
            chart.grips(&written, (1.0, 16.0), event.title, false);
        }
        let verdict = marks.of(event.is_ending(), event.name).and_then(|it| it.verdict.clone());
        let no_time = (window.first().is_none() && firings.runs == 0)
            .then(|| Line::new(Tone::Flaw, "no time suits all that it needs"));
        let share = percent(firings.runs as f64 / runs.max(1) as f64);
        let mut summary =
            Vec::from_iter(shown.stretches().iter().take(4).map(|&it| chart.span(it)));
        summary.push(format!("in {share} of the runs"));
        let remark = verdict.or(no_time);
        if let Some(Line { text, tone }) = &remark {
            let last = written.iter().map(|it| chart.axis.x(it.to)).fold(chart.axis.left, f64::max);
            let x = if last + 200.0 < chart.axis.right { last } else { chart.axis.left };
            chart.text(
                (x + 8.0, 13.0),
                &format!(r#" class="remark" pointer-events="none" fill="{}""#, tone.ink()),
                text,
            );
            summary.push(text.clone());
        }
        let figure = Some(Line::new(remark.map_or(Tone::Faint, |it| it.tone), share));
        let (subject, summary) = (Some(&event.subject()), summary.join("; "));
        chart.row(
            Heading { subject, title: event.title, is_lane: false, figure, summary },
            ROW_HEIGHT,
        );
    }
}

fn routine(synopsis: &Synopsis, track: usize, end: Step) -> Vec<Stay> {
    let (timetables, mut stays) = (&synopsis.timetables, Vec::<Stay>::new());
    for &(from, kind) in timetables.stays[track].iter().take_while(|it| it.0 < end) {
        let what = kind.and_then(|it| synopsis.whereabouts(track, it)).unwrap_or_default();
        if stays.last().is_none_or(|last| last.what != what) {
            stays.last_mut().into_iter().for_each(|last| last.to = from);
            stays.push(Stay { from, to: timetables.known, what, share: 1.0 });
        }
    }
    stays
}

/// The first runs again, each lane by lane. In one that has no ending, the last state lasts.
fn watch(
    synopsis: &Synopsis,
    lanes: &[Lane],
    sample: &Sample,
    end: Step,
    context: &Context,
) -> Vec<Vec<Vec<Stay>>> {
    let most = if synopsis.net.players[sample.player].aims.is_some() { 1 } else { WATCHED_RUNS };
    let most = most.min((sample.records.len() as u64).div_ceil(3));
    let play = |number| {
        let mut watcher = Watcher::new(synopsis, lanes);
        let record = sample.play(synopsis.net, number, context, Some(&mut watcher));
        watcher.finish(if record.ending.is_some() || record.is_cut { record.end } else { end })
    };
    (0..most).map(play).collect()
}

/// For each cell of a lane, what it most often shows, of all but nothing.
fn commonest(plays: &[Vec<Vec<Stay>>], lane: usize, width: Step, end: Step) -> Vec<Stay> {
    let (mut stays, mut cells) = (Vec::<Stay>::new(), 0.0);
    for from in (0..end).step_by(width as usize) {
        let mut counts = BTreeMap::<&str, usize>::new();
        for play in plays {
            let stay = play[lane].get(play[lane].partition_point(|it| it.to <= from));
            stay.filter(|it| !it.what.is_empty())
                .inspect(|it| *counts.entry(&it.what).or_default() += 1);
        }
        let last = stays.last_mut().filter(|it| it.to == from);
        // The last one stays on a tie, or the lane would flicker.
        let best = counts
            .iter()
            .max_by_key(|it| (it.1, last.as_ref().is_some_and(|last| last.what == **it.0)));
        let Some((what, &count)) = best else { continue };
        let (to, share) = (from + width, count as f64 / plays.len() as f64);
        match last.filter(|it| it.what == *what) {
            Some(last) => {
                cells += 1.0;
                (last.to, last.share) = (to, last.share + (share - last.share) / cells);
            }
            None => {
                cells = 1.0;
                stays.push(Stay { from, to, what: (*what).into(), share });
            }
        }
    }
    stays
}
