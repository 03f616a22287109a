//! Plays a story once, and keeps what a timeline shows of it.

use petriplot_analysis::host::Context;
use petriplot_engine::net::{Goal, Id, Net, Rule};
use petriplot_engine::step::{Halt, Outcome};
use petriplot_engine::trace::{Act, Beat, Playback};
use petriplot_syntax::plot::Step;

use super::lanes::{Lane, Shows};
use crate::draw::synopsis::Synopsis;

/// One play.
#[derive(Default)]
pub struct Record {
    /// In order.
    pub firings: Vec<(Step, Id<Rule>)>,
    pub ending: Option<Id<Goal>>,
    /// The step at which it stopped.
    pub end: Step,
    /// What it cost.
    pub beats: usize,
    /// Whether it stopped for its cost.
    pub is_cut: bool,
    /// The step that could not be completed, if that stopped it.
    pub halt: Option<Halt>,
}

/// What a lane shows from one step to just before another.
#[derive(Clone)]
pub struct Stay {
    pub from: Step,
    pub to: Step,
    pub what: String,
    /// Of the runs, those in which it is so.
    pub share: f64,
}

/// Plays up to step `limit`, or for so many beats. `hear` is shown each step in which something fires,
/// and first the opening. A question that the playback cannot answer gets the first answer.
pub fn record(
    net: &Net,
    mut playback: Playback,
    (limit, most_beats): (Step, usize),
    context: &Context,
    mut hear: impl FnMut(&Playback, Option<&Outcome>),
) -> Record {
    let mut record = Record::default();
    record.firings.extend(playback.run.opening().outcome.fired.iter().map(|&it| (0, it)));
    hear(&playback, None);
    loop {
        record.beats += 1;
        record.is_cut = record.beats > most_beats || context.is_cancelled();
        let beat = match playback.next(net, limit) {
            _ if record.is_cut => break,
            Ok(beat) => beat,
            Err(halt) => break record.halt = Some(halt),
        };
        if let Some((step, outcome)) = playback.fired_in(&beat) {
            record.firings.extend(outcome.fired.iter().map(|&it| (step, it)));
            hear(&playback, Some(outcome));
        }
        match beat {
            Beat::NeedsAnswer(_, rivals) => playback.make(net, Act::Answer(rivals[0])),
            Beat::Fired | Beat::Moved(_) | Beat::Refused(_) | Beat::Idle => {}
            Beat::Ended(ending) => break record.ending = Some(ending),
            Beat::Waited | Beat::Stuck => break,
        }
    }
    Record { end: playback.now(), ..record }
}

/// Follows the lanes through one play.
pub struct Watcher<'a> {
    synopsis: &'a Synopsis<'a>,
    lanes: &'a [Lane],
    lane_of: Vec<Option<usize>>,
    stays: Vec<Vec<Stay>>,
    /// By lane, a variable's last value.
    values: Vec<Option<i64>>,
}

impl<'a> Watcher<'a> {
    pub fn new(synopsis: &'a Synopsis<'a>, lanes: &'a [Lane]) -> Self {
        let mut lane_of = vec![None; synopsis.net.cells];
        for (index, lane) in lanes.iter().enumerate() {
            lane.cells.iter().for_each(|&cell| lane_of[cell] = Some(index));
        }
        let (stays, values) = (vec![Vec::new(); lanes.len()], vec![None; lanes.len()]);
        Self { synopsis, lanes, lane_of, stays, values }
    }

    pub fn hear(&mut self, playback: &Playback, outcome: Option<&Outcome>) {
        let (now, cells) = (playback.now(), &playback.run.state().cells);
        let mut is_changed = vec![outcome.is_none(); self.lanes.len()];
        for it in outcome.iter() {
            let kinds = it.taken.iter().map(|it| it.kind).chain(it.cleared.iter().copied());
            let kinds = kinds.chain(it.arrived.iter().map(|it| it.kind));
            kinds.filter_map(|it| self.lane_of[it.index()]).for_each(|it| is_changed[it] = true);
        }
        for (index, lane) in self.lanes.iter().enumerate() {
            if let Shows::Variable(_) = lane.shows {
                let value = cells[lane.cells[0]];
                is_changed[index] = self.values[index].replace(value) != Some(value);
            }
            let stays = &mut self.stays[index];
            let what = is_changed[index].then(|| lane.describe(self.synopsis, cells));
            if let Some(what) = what.filter(|it| stays.last().is_none_or(|last| last.what != *it)) {
                stays.last_mut().into_iter().for_each(|last| last.to = now);
                stays.push(Stay { from: now, to: now, what, share: 1.0 });
            }
        }
    }

    /// By lane.
    pub fn finish(mut self, end: Step) -> Vec<Vec<Stay>> {
        self.stays.iter_mut().filter_map(|it| it.last_mut()).for_each(|last| last.to = end);
        self.stays
    }
}
