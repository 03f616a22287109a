//! Moves the times of windows and of routines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use petriplot_syntax::plot::{Clock, DAY, Length, MAX_STEPS, Step};
use petriplot_syntax::source::xml::Element;

use super::{Excerpt, Story, splice};
use crate::document::Edit;
use crate::features::edits::applied;

impl Story<'_> {
    pub(super) fn retime(&mut self, times: &[Excerpt], by: Step) -> Result<(), String> {
        let (clock, by) = (self.plot.net.clock, by.clamp(-MAX_STEPS, MAX_STEPS));
        for file in BTreeSet::from_iter(times.iter().map(|it| &it.file)) {
            let (document, mut moved) = (self.document(file)?, BTreeMap::<_, Vec<_>>::new());
            for time in BTreeSet::from_iter(times.iter().filter(|it| it.file == *file)) {
                let (_, range) = self.find(time)?;
                moved.entry(splice::path_to(&document, range.clone())).or_default().push(range);
            }
            let (text, mut edits) = (document.text(), Vec::new());
            for (path, ranges) in moved {
                let element = splice::element(&document, &path);
                let recurs =
                    ["days", "on", "every"].iter().any(|it| element.attribute(it).is_some())
                        || element.value("daily").is_some_and(|it| it != "false");
                match element.name.as_str() {
                    "time" if !recurs => {
                        for range in ranges {
                            edits.extend(once(clock, text, range, by)?);
                        }
                    }
                    "time" | "routine" => {
                        edits.extend(recurring(clock, text, element, &ranges, by)?)
                    }
                    _ => return Err("this is no time of a window or a routine".into()),
                }
            }
            self.files.insert(file.clone(), applied(text, edits));
        }
        Ok(())
    }
}

fn parse(clock: Clock, text: &str) -> Result<Length, String> {
    clock
        .parse_time(text)
        .map_err(|_| format!("`{text}` cannot be moved by drawing, so change it in the text"))
}

/// A time, or the times in a distribution.
fn once(clock: Clock, text: &str, range: Range<usize>, by: Step) -> Result<Vec<Edit>, String> {
    let mut ranges = vec![range.clone()];
    if let Some((name, list)) = text[range.clone()].trim_end_matches(')').split_once('(') {
        ranges = pieces(range.start + name.len() + 1, list);
        // The others say how widely it is spread.
        ranges.truncate(if name.trim().eq_ignore_ascii_case("normal") { 1 } else { usize::MAX });
    }
    let edit = |range: Range<usize>| {
        let (old, ms) = (&text[range.clone()], by.saturating_mul(clock.step));
        let time = match parse(clock, old)? {
            Length::Steps(thousandths) => Length::Steps(thousandths + by * 1000),
            Length::Milliseconds(it) => Length::Milliseconds(it.saturating_add(ms)),
            Length::OnTheClock(it) => Length::OnTheClock(it.saturating_add(ms)),
        };
        clock.steps(time).ok_or("that is before the story starts")?;
        let new = time.to_string();
        let has_lost_day = old.to_lowercase().starts_with("day") && !new.starts_with("day");
        Ok((range, if has_lost_day { format!("day 1 {new}") } else { new }))
    };
    ranges.into_iter().map(edit).collect()
}

/// Where the items of a list with commas stand, given that it begins at `start`.
fn pieces(mut start: usize, list: &str) -> Vec<Range<usize>> {
    let piece = |item: &str| {
        let at = start + item.len() - item.trim_start().len();
        start += item.len() + 1;
        at..at + item.trim().len()
    };
    list.split(',').map(piece).filter(|it| !it.is_empty()).collect()
}

/// Times of day, or within a round. One that is earlier than the one before it means the next day, so
/// a time that passed its neighbour would quietly mean something else.
fn recurring(
    clock: Clock,
    text: &str,
    element: &Element,
    moved: &[Range<usize>],
    by: Step,
) -> Result<Vec<Edit>, String> {
    let ms = |text: &str| {
        parse(Clock::default(), text).map(|it| match it {
            Length::Steps(thousandths) => thousandths.saturating_mul(clock.step) / 1000,
            Length::Milliseconds(ms) | Length::OnTheClock(ms) => ms,
        })
    };
    let every = element.value("every").map(ms).transpose()?;
    let round = every.unwrap_or(DAY).max(1);
    let ranges = match element.attribute("stops").map(|it| it.span.range()) {
        Some(stops) => {
            let time = |stop: Range<usize>| {
                let (time, _) = text[stop.clone()].rsplit_once(char::is_whitespace)?;
                Some(stop.start..stop.start + time.trim_end().len())
            };
            pieces(stops.start, &text[stops]).into_iter().map(time).collect()
        }
        None => {
            Vec::from(["reached", "before"].map(|it| Some(element.attribute(it)?.span.range())))
        }
    };
    let (mut times, mut edits, mut previous) = (Vec::new(), Vec::new(), 0);
    for (nth, range) in ranges.iter().enumerate() {
        let unwritten = if nth == 0 { 0 } else { round };
        let time = range.clone().map_or(Ok(unwritten), |it| ms(&text[it]))?;
        previous = time + if time < previous { round } else { 0 };
        let range = range.clone().filter(|it| moved.contains(it));
        let time = previous.saturating_add(if range.is_some() {
            by.saturating_mul(clock.step)
        } else {
            0
        });
        // A window may close at the very end of its round.
        let shown = if element.name == "time" && time == round && nth == 1 && every.is_some() {
            time
        } else {
            time.rem_euclid(round)
        };
        let shown =
            if every.is_some() { Length::Milliseconds(shown) } else { Length::OnTheClock(shown) };
        edits.extend(range.map(|it| (it, shown.to_string())));
        times.push(time);
    }
    let (first, last) = (times[0], times[times.len() - 1]);
    let is_bounded = element.name == "routine" && every.is_some() || ranges.contains(&None);
    let has_days = ["days", "on"].iter().any(|it| element.attribute(it).is_some());
    let is_whole =
        last - first < round || ranges.contains(&None) || element.name == "routine" && has_days;
    if edits.len() < moved.len() {
        Err("this is no time of a window or a routine".into())
    } else if !times.is_sorted_by(|a, b| a < b) || !is_whole {
        Err("that would take it past the time before or after it".into())
    } else if (has_days || is_bounded) && !(0..round).contains(&first) || is_bounded && last > round
    {
        Err("that would take it into another day or round, so change it in the text".into())
    } else {
        Ok(edits)
    }
}
