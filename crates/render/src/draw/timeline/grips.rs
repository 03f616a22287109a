//! The times that the author wrote, each where it falls on the timeline and where it stands in the text.

use std::collections::BTreeMap;
use std::ops::Range;

use petriplot_analysis::check::Claim;
use petriplot_engine::net::{Condition, Id, Test};
use petriplot_syntax::form::element_at;
use petriplot_syntax::plot::{Clock, DAY, Length, Routine, Step};
use petriplot_syntax::source::Span;

use super::chart::Chart;
use crate::draw::palette::INK;
use crate::draw::source::{Excerpt, attribute};
use crate::draw::synopsis::{Steps, Synopsis, clock_steps};

/// A window or a routine that comes round more often has grips only on the first so many.
const MAX_GRIPS: usize = 200;

/// One opening of a window, or one stay of a routine.
pub struct Stretch {
    pub from: Step,
    pub to: Step,
    /// The times that bound it. None for one that is not written, or not written out.
    pub ends: [Option<Excerpt>; 2],
}

/// The openings of each `time` that an entry tests.
pub fn windows(synopsis: &Synopsis, entry: usize, horizon: Step) -> Vec<Stretch> {
    let (net, mut found) = (synopsis.net, BTreeMap::<Span, Steps>::new());
    let mut left: Vec<&Test> = match entry.checked_sub(net.rules.len()) {
        Some(ending) => net.endings[Id::new(ending)].tests.iter().collect(),
        None => net.rules[Id::new(entry)].tests().collect(),
    };
    while let Some(test) = left.pop() {
        let is_time = element_at(&net.sources, test.span).is_some_and(|it| it.name == "time");
        let claim = is_time.then(|| Claim::of_test(&synopsis.model.ranges, test));
        if let Some(steps) = claim.and_then(|it| clock_steps(net, &it, horizon)) {
            found.entry(test.span).and_modify(|it| *it = it.and(&steps)).or_insert(steps);
        } else if let Condition::All(tests) | Condition::Any(tests) = &test.condition {
            left.extend(tests);
        } else {
            left.extend(test.denied());
        }
    }
    let mut stretches = Vec::new();
    for (span, steps) in found {
        let ends = ["reached", "before"].map(|end| {
            let span = element_at(&net.sources, span)?.attribute(end)?.span;
            let excerpt = Excerpt::of(&net.sources, span);
            Some(excerpt).filter(|it| is_written_out(net.clock, &it.text))
        });
        let openings = steps.stretches().iter().filter(|it| it.0 < horizon).take(MAX_GRIPS);
        stretches.extend(openings.map(|&(from, to)| Stretch { from, to, ends: ends.clone() }));
    }
    stretches
}

/// Not a name or a parameter.
fn is_written_out(clock: Clock, text: &str) -> bool {
    !text.contains('$') && (text.contains('(') || clock.parse_time(text).is_ok())
}

/// The stays of a track's routine, each with the stop that begins it and the one that follows.
pub fn stops(synopsis: &Synopsis, track: usize, horizon: Step) -> Vec<Stretch> {
    let (net, mut arrivals) = (synopsis.net, Vec::new());
    if let Some(id) = synopsis.tracks.all[track].person {
        let (person, stays) = (&net.setting.people[id], &synopsis.timetables.stays[track]);
        let place_at = |step| {
            let (_, kind) = stays[stays.partition_point(|it| it.0 <= step).checked_sub(1)?];
            let at = person.as_kind(Id::new(kind?)).filter(|it| !it.is_walking)?;
            Some(&net.setting.places[at.place].origin.name)
        };
        let written =
            synopsis.plot.setting.people.iter().filter(|it| it.name.text == person.origin.name);
        for routine in written.flat_map(|it| &it.routines) {
            let (times, occasions) =
                (stop_times(synopsis, routine), occasions(synopsis, routine, horizon));
            // Another routine may count before it.
            let kept = occasions
                .into_iter()
                .filter(|it| place_at(it.0) == Some(&routine.stops[it.1].1.text));
            arrivals.extend(kept.map(|(step, stop)| (step, times.get(stop).cloned().flatten())));
        }
    }
    for rule in
        (0..net.rules.len()).filter(|&it| synopsis.tracks.duties[it].routine() == Some(track))
    {
        let opens = windows(synopsis, rule, horizon).into_iter();
        arrivals.extend(opens.map(|Stretch { from, ends: [opens, _], .. }| (from, opens)));
    }
    arrivals.sort_by_key(|it| it.0);
    arrivals.truncate(MAX_GRIPS);
    let stay = |(at, (from, time)): (usize, &(Step, Option<Excerpt>))| {
        let (to, next) = arrivals.get(at + 1).cloned().unwrap_or((horizon, None));
        Stretch { from: *from, to, ends: [time.clone(), next] }
    };
    arrivals.iter().enumerate().map(stay).collect()
}

fn stop_times(synopsis: &Synopsis, routine: &Routine) -> Vec<Option<Excerpt>> {
    let sources = &synopsis.net.sources;
    let stops = element_at(sources, routine.span).and_then(|it| it.attribute("stops"));
    let Some(span) = stops.map(|it| it.span) else { return Vec::new() };
    let (text, mut start) = (sources.text(span), 0);
    let time = |stop: &str| -> Option<Range<usize>> {
        let at = start + stop.len() - stop.trim_start().len();
        start += stop.len() + 1;
        let (time, _) = stop.trim().rsplit_once(char::is_whitespace)?;
        Clock::default().parse_time(time).ok().map(|_| at..at + time.trim_end().len())
    };
    let times = Vec::from_iter(text.trim_end_matches(',').split(',').map(time));
    let is_whole = times.len() == routine.stops.len();
    times
        .into_iter()
        .map(|it| Some(Excerpt::of(sources, span.part(it.filter(|_| is_whole)?))))
        .collect()
}

/// Each step that a routine names, with the index of the stop.
fn occasions(synopsis: &Synopsis, routine: &Routine, horizon: Step) -> Vec<(Step, usize)> {
    let (clock, recurrence) = (synopsis.net.clock, &routine.recurrence);
    let ms = |length| match length {
        Length::Steps(thousandths) => thousandths * clock.step / 1000,
        Length::Milliseconds(ms) | Length::OnTheClock(ms) => ms,
    };
    let (origin, round) = recurrence.every.map_or((0, DAY), |it| (clock.start, ms(it).max(1)));
    let applies = |&index: &i64| {
        let weekday = (index + synopsis.net.setting.first_weekday as i64).rem_euclid(7) as usize;
        (recurrence.days.is_empty() || recurrence.days.iter().any(|it| it.contains(&(index + 1))))
            && (recurrence.weekdays.is_empty() || recurrence.weekdays.contains(&weekday))
    };
    let mut found = Vec::new();
    for index in ((clock.start - origin) / round - 1..).take(MAX_GRIPS).filter(applies) {
        let mut previous = 0;
        for (stop, &(time, _)) in routine.stops.iter().enumerate() {
            previous = ms(time) + if ms(time) < previous { DAY } else { 0 };
            let step = clock.steps(Length::OnTheClock(origin + index * round + previous));
            found.extend(step.filter(|&it| it < horizon).map(|step| (step, stop)));
        }
    }
    found
}

impl Chart<'_> {
    /// Handles by which an editor lets the times be dragged: one for each stretch, and one for each
    /// of its ends. In a routine, the end of one stretch is the start of the next.
    pub fn grips(
        &mut self,
        stretches: &[Stretch],
        (down, height): (f64, f64),
        what: &str,
        is_routine: bool,
    ) {
        let (mut edges, y) = (String::new(), self.top + down);
        for (nth, Stretch { from, to, ends }) in stretches.iter().enumerate() {
            let grip = |part: &str, step: Step, label: String, times: &[Excerpt]| {
                format!(
                    r#"class="grip {part}" data-grip="{nth}-{part}" data-step="{step}"{} tabindex="0" role="button" aria-label="{}""#,
                    Excerpt::attribute(times),
                    attribute(&label)
                )
            };
            if let [Some(opens), Some(closes)] = ends {
                let label = format!("{what}, {} to {}", opens.text, closes.text);
                let more = grip("whole", *from, label.clone(), &[opens.clone(), closes.clone()]);
                self.bar(
                    (*from, *to),
                    (down, height),
                    &format!(r#"{more} data-end="{to}" fill="none" pointer-events="all""#),
                    "",
                );
            }
            let sides = [("opens", *from, &ends[0]), ("closes", *to, &ends[1])];
            for (part, step, time) in sides.into_iter().take(if is_routine { 1 } else { 2 }) {
                let Some(time) = time.as_ref().filter(|_| step <= self.axis.end) else { continue };
                let word = if is_routine { "arrives" } else { part };
                let label = format!("{what} {word} at {}", time.text);
                let (x, more) = (
                    self.axis.x(step),
                    grip(part, step, label.clone(), std::slice::from_ref(time)),
                );
                edges += &format!(
                    r#"<g {more}><title>{}</title><rect x="{:.1}" y="{y}" width="8" height="{height}" fill="none" pointer-events="all"/><rect x="{:.1}" y="{y}" width="2" height="{height}" rx="1" fill="{INK}"/></g>"#,
                    attribute(&label),
                    x - 4.0,
                    x - 1.0
                );
            }
        }
        self.marks += &edges;
    }
}
