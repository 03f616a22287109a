//! Recurring windows, days and weekdays, and times of day.

use std::ops::RangeInclusive;

use super::{Reader, values};
use crate::plot::{Clock, DAY, Length, Moment, Recurrence, WEEKDAYS, Window};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Span};

/// A routine is worked out for each day up to the last that it names.
const LAST_DAY: i64 = 10_000;

impl Reader<'_> {
    /// Whether this `<time>` comes round again.
    pub(super) fn recurs(&mut self, element: &Element) -> bool {
        let is_daily = self.get(element, "daily", values::boolean).unwrap_or_default();
        is_daily || ["days", "on", "every"].iter().any(|it| element.attribute(it).is_some())
    }

    pub(super) fn window(&mut self, element: &Element) -> Window {
        let recurrence = self.recurrence(element);
        let [reached, before] = ["reached", "before"].map(|end| {
            self.get(element, end, |it| recurring_time(&it.value, it.span, &recurrence))
        });
        let says_when = |it| element.attribute(it).is_some();
        if !["reached", "before", "days", "on"].into_iter().any(says_when) {
            let problem = Problem::error(element.tag, "this <time> always holds");
            self.error(problem.hint("give it `reached`, `before` or both"));
        }
        if let Some(redraw) = element.attribute("redraw") {
            self.error(Problem::error(redraw.name_span, "a window that recurs is never drawn"));
        }
        Window { recurrence, reached, before }
    }

    pub(super) fn recurrence(&mut self, element: &Element) -> Recurrence {
        let every = self.get(element, "every", |attribute| {
            let mut others = ["daily", "days", "on"].into_iter();
            match others.find(|it| element.attribute(it).is_some()) {
                Some(other) => Err(Problem::error(
                    attribute.name_span,
                    format!("`every` cannot go with `{other}`"),
                )
                .hint("its rounds count from the start of the story, and take no notice of days")),
                None => duration(attribute),
            }
        });
        Recurrence {
            days: self.get(element, "days", days).unwrap_or_default(),
            weekdays: self.get(element, "on", weekdays).unwrap_or_default(),
            every,
        }
    }
}

/// A fixed duration.
pub fn duration(attribute: &Attribute) -> Result<Length, Problem> {
    fixed_duration(&attribute.value, attribute.span)
}

fn fixed_duration(text: &str, span: Span) -> Result<Length, Problem> {
    match Length::parse_duration(text) {
        _ if text.contains('(') => {
            Err(Problem::error(span, "this duration is fixed, and not drawn").hint("such as 10m"))
        }
        Ok(Length::OnTheClock(_)) => {
            Err(Problem::error(span, format!("`{text}` is a time, not a duration"))
                .hint("such as 1h30m"))
        }
        length => length.map_err(|cause| Problem::error(span, format!("`{text}` {cause}"))),
    }
}

/// A time of day or, with `every`, a duration since the round began.
pub fn recurring_time(text: &str, span: Span, recurrence: &Recurrence) -> Result<Length, Problem> {
    if recurrence.every.is_some() {
        return fixed_duration(text, span);
    }
    match Clock::default().parse_time(text) {
        Ok(time @ Length::OnTheClock(ms)) if ms < 2 * DAY && !names_a_day(text) => Ok(time),
        Ok(Length::OnTheClock(_)) => {
            Err(Problem::error(span, format!("`{text}` is on one day, and this recurs"))
                .hint(r#"write only the time of day, and name the days with days="…""#))
        }
        Err(cause) if !text.contains('(') => Err(Problem::error(span, format!("`{text}` {cause}"))),
        _ => Err(Problem::error(span, format!("`{text}` is not a fixed time of day"))
            .hint("such as 08:00 or 6pm")),
    }
}

pub fn moment(attribute: &Attribute) -> Result<Moment, Problem> {
    match values::time(attribute, Clock::default())? {
        Length::OnTheClock(ms @ ..=DAY) if !names_a_day(&attribute.value) => {
            Ok(Moment::Next(ms % DAY))
        }
        time @ Length::OnTheClock(_) => Ok(Moment::Once(time)),
        Length::Steps(_) | Length::Milliseconds(_) => Err(values::not_a(attribute, "a time")
            .hint("06:00 is the next time that the clock shows it, and `day 2 06:00` that one")),
    }
}

fn names_a_day(text: &str) -> bool {
    text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("day"))
}

/// The items of a list such as `1-2, 5`, each with both of its ends.
fn ranges(attribute: &Attribute) -> Result<Vec<(Span, [&str; 2])>, Problem> {
    let items = values::items(attribute)
        .map(|(item, span)| (span, item.split_once(['-', '–']).map_or([item; 2], Into::into)));
    let items = Vec::from_iter(items);
    match items.is_empty() {
        true => Err(Problem::error(attribute.span, format!("`{}` is empty", attribute.name))),
        false => Ok(items),
    }
}

fn days(attribute: &Attribute) -> Result<Vec<RangeInclusive<i64>>, Problem> {
    let range = |(span, ends): (Span, [&str; 2])| match ends.map(str::parse::<i64>) {
        [Ok(1..), Ok(last)] if last > LAST_DAY => {
            Err(Problem::limit(span, format!("`days` goes up to {LAST_DAY}"))
                .hint("leave it out for every day"))
        }
        [Ok(first @ 1..), Ok(last)] if first <= last => Ok(first..=last),
        _ => Err(Problem::error(span, "expected a day from 1 up, or a first and a last")
            .hint(r#"such as days="1-3 5". Weekdays go in on="…""#)),
    };
    ranges(attribute)?.into_iter().map(range).collect()
}

fn weekdays(attribute: &Attribute) -> Result<Vec<usize>, Problem> {
    let mut all = Vec::new();
    for (span, [first, last]) in ranges(attribute)? {
        let (first, last) = match first.to_lowercase().as_str() {
            "weekdays" if first == last => (0, 4),
            "weekend" | "weekends" if first == last => (5, 6),
            _ => (weekday(first, span)?, weekday(last, span)?),
        };
        all.extend((first..=first + (last + 7 - first) % 7).map(|day| day % 7));
    }
    all.sort_unstable();
    all.dedup();
    Ok(all)
}

/// Its name in any case, or the first three letters of that.
pub fn weekday(word: &str, span: Span) -> Result<usize, Problem> {
    let lower = word.to_lowercase();
    let found = WEEKDAYS.iter().position(|name| *name == lower || name[..3] == lower);
    found
        .ok_or_else(|| Problem::error(span, format!("no weekday `{word}`")).suggest(word, WEEKDAYS))
}
