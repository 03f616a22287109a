//! The same moves on an edited plot, and where its story first differs.

use petriplot_engine::trace::{Act, Trace, TraceFile};
use petriplot_engine::{Director, Plot};
use petriplot_syntax::plot::{Length, MAX_STEPS, Step};
use petriplot_syntax::source::LoadError;

use super::{Entry, Log, Note, Session, Target, Voice};
use crate::wording::counted;

#[derive(Clone)]
pub(super) struct Reload {
    /// The moves by name, and how far they went. They are kept while the author does nothing but
    /// edit, so that a bad edit, once undone, has lost none of them.
    moves: String,
    reach: Length,
    /// Where the last replay stopped.
    reached: Step,
    /// The story before the edit, until it has been compared.
    before: Option<Transcript>,
    /// What could not be carried over to the new plot, as sentences.
    losses: Vec<String>,
}

/// A story's lines, in words that do not depend on its plot.
#[derive(Clone)]
struct Transcript {
    forgotten: usize,
    lines: Vec<Line>,
}

#[derive(Clone, PartialEq)]
struct Line {
    time: String,
    action: Option<String>,
    text: String,
}

fn story(log: &Log) -> impl Iterator<Item = (usize, &Entry)> {
    log.entries.iter().enumerate().filter(|(_, entry)| entry.voice != Voice::Remark)
}

impl Session {
    /// The play on the new plot. Its replay is still to be worked through.
    pub fn reloaded(&self, plot: Plot) -> Self {
        let (old, new) = (self.net(), &*plot.net);
        let on_the_clock = |step: Step| match old.turns {
            true => Length::Steps(step * 1000),
            false => Length::OnTheClock(old.clock.start + old.clock.step * step),
        };
        let step = |length| new.clock.steps(length).unwrap_or(0).min(MAX_STEPS);
        let kept =
            self.reload.as_ref().filter(|it| self.is_replaying() || it.reached == self.now());
        let (moves, reach) = kept.map(|it| (it.moves.clone(), it.reach)).unwrap_or_else(|| {
            let mut plan = self.playback.plan();
            // The director decides anew, unless it is a trace's.
            let is_its = |act| matches!(act, Act::Want(will) if old.wills[will].is_directors);
            plan.moves.retain(|it| it.step < plan.listed_until || !is_its(it.act));
            let plan = Trace { until: Some(plan.listed_until).filter(|&it| it > 0), ..plan };
            (plan.write(old, None), on_the_clock(self.now()))
        });
        let (plan, errors) = match TraceFile::parse("your moves", &moves) {
            Ok(file) => file.salvage(new),
            Err(errors) => (Trace { seed: self.playback.seed(), ..Trace::default() }, Some(errors)),
        };
        let left_out = errors
            .as_ref()
            .map(LoadError::diagnostics)
            .map(|all| format!("{} left out: {}.", counted(all.len(), "move"), all[0].message()));
        let director = self.direction.carried(&plot);
        let unmanaged = director.is_none().then(|| "The manager does not fit, and is off.".into());
        let (before, losses) =
            (Some(self.transcript()), left_out.into_iter().chain(unmanaged).collect());
        let director = director.unwrap_or_else(|| Director::new(&plot));
        // The same commands may now take more turns, if a director has turns too.
        let is_typed = new.turns && old.turns && self.trace_end.is_none();
        Self {
            target: Some(Target::Replay(if is_typed { MAX_STEPS } else { step(reach) })),
            trace_end: self.trace_end.map(|end| step(on_the_clock(end))),
            reload: Some(Reload { moves, reach, reached: 0, before, losses }),
            ..Self::directed_from(plan.listed_until, plot.clone(), director, &plan)
        }
    }

    fn transcript(&self) -> Transcript {
        let told = |(_, entry): (usize, &Entry)| Line {
            time: self.net().moment(entry.step),
            action: entry.action(self.net()).map(str::to_owned),
            // What a director expects is not recorded, and is no part of the story.
            text: match entry.text.split_once(", and expects") {
                Some((made, _)) if entry.voice == Voice::Director => made.into(),
                _ => entry.text.clone(),
            },
        };
        Transcript { forgotten: self.log.forgotten, lines: story(&self.log).map(told).collect() }
    }

    /// After a replay: what the edit has changed, if it was for an edit.
    pub(super) fn conclude_reload(&mut self) -> Option<Note> {
        let (now, after) = (self.now(), self.transcript());
        let reload = self.reload.as_mut()?;
        let before = reload.before.take()?;
        reload.reached = now;
        let losses: String = reload.losses.iter().map(|loss| format!(" {loss}")).collect();
        let unseen = before.forgotten.max(after.forgotten);
        let [old, new] =
            [&before, &after].map(|it| it.lines.get(unseen - it.forgotten..).unwrap_or_default());
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let scope = if unseen > 0 { " in the lines that are kept" } else { "" };
        let Some(change) = change(&old[same..], &new[same..]) else {
            let text = format!("Reloaded. The story so far is the same{scope}.{losses}");
            return Some(if losses.is_empty() { Note::Plain(text) } else { Note::Urgent(text) });
        };
        let place = story(&self.log).nth(unseen - after.forgotten + same);
        let (at, step, moves) = match place {
            Some((at, entry)) => (at, entry.step, entry.moves),
            None => (self.log.entries.len(), now, self.playback.past().len()),
        };
        let text = "the story differs from here on".into();
        self.log.entries.insert(at, Entry::new(step, moves, Voice::Remark, text));
        Some(Note::Urgent(format!("Reloaded. First difference{scope}: {change}.{losses}")))
    }
}

/// How two stories differ that do so from their first lines.
fn change(old: &[Line], new: &[Line]) -> Option<String> {
    let what = |told: &Line| match &told.action {
        Some(action) => format!("`{action}`"),
        None => format!("“{}”", told.text.trim_start_matches("> ")),
    };
    let twin =
        |told: &Line, among: &[Line]| among.iter().find(|it| what(it) == what(told)).cloned();
    let moved = |was: &Line, is: &Line| match was.time == is.time {
        true if was.text != is.text => format!("{} at {} says something else", what(is), is.time),
        true => format!("{} at {} comes in another order", what(is), is.time),
        false => format!("{} comes at {}, not at {}", what(is), is.time, was.time),
    };
    let gone = |was: &Line| format!("{} no longer comes at {}", what(was), was.time);
    let added = |is: &Line| format!("{} now comes at {}", what(is), is.time);
    Some(match (old.first(), new.first()) {
        (None, None) => return None,
        (Some(was), None) => gone(was),
        (None, Some(is)) => added(is),
        (Some(was), Some(is)) => match (twin(was, new), twin(is, old)) {
            (None, None) => format!("{}, and {}", added(is), gone(was)),
            (_, None) => added(is),
            (None, _) => gone(was),
            (Some(later), Some(earlier)) if earlier == *is => moved(was, &later),
            (_, Some(earlier)) => moved(&earlier, is),
        },
    })
}
