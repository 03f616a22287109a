//! Converts a log's times to steps.

use chrono::{FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use petriplot_engine::net::Net;
use petriplot_syntax::plot::{Length, Step};

/// A bare number from this on, in thousandths, is taken for a Unix time. Those passed it in 2001.
const UNIX_TIMES: i64 = 1_000_000_000_000;

/// A date and a time of day, as in ISO 8601.
#[derive(Clone, Copy)]
pub struct Timestamp {
    local: NaiveDateTime,
    zone: Option<FixedOffset>,
}

impl Timestamp {
    pub fn parse(text: &str) -> Option<Self> {
        // Python and Java log their milliseconds after a comma.
        let text = text.replace(',', ".");
        let (date, rest) = NaiveDate::parse_and_remainder(&text, "%Y-%m-%d").ok()?;
        let rest = rest.strip_prefix(['T', 't', ' '])?;
        let time = |format| NaiveTime::parse_and_remainder(rest, format).ok();
        let (time, zone) = time("%H:%M:%S%.f").or_else(|| time("%H:%M"))?;
        let zone = match zone.trim_start() {
            "" => None,
            "Z" | "z" | "UTC" => FixedOffset::east_opt(0),
            hours if hours.len() == 3 => Some(format!("{hours}:00").parse().ok()?),
            offset if offset.len() <= 6 => Some(offset.parse().ok()?),
            _ => return None,
        };
        // `01-05-24` is in some other order.
        (text.find('-') == Some(4)).then_some(Self { local: date.and_time(time), zone })
    }

    /// Its time on a clock whose first day is that of `first`, and which keeps that time zone.
    fn on_the_clock(self, first: Self) -> i64 {
        let seconds = |zone: FixedOffset| i64::from(zone.local_minus_utc());
        let shift = first.zone.zip(self.zone).map_or(0, |(to, from)| seconds(to) - seconds(from));
        (self.local - first.local.date().and_time(NaiveTime::MIN)).num_milliseconds() + shift * 1000
    }
}

/// Reads the times of one play, in order.
#[derive(Default)]
pub struct TimeReader {
    first: Option<Timestamp>,
    latest: Step,
}

impl TimeReader {
    /// The first date of a play is the plot's day 1, whether its entry is an event or not.
    pub fn note(&mut self, time: &str) {
        self.first = self.first.or_else(|| Timestamp::parse(time));
    }

    /// The error is worded to follow the text.
    pub fn step(&mut self, net: &Net, time: &str) -> Result<Step, String> {
        let length = match Timestamp::parse(time) {
            Some(stamp) => Length::OnTheClock(stamp.on_the_clock(*self.first.get_or_insert(stamp))),
            None => net.clock.parse_time(time)?,
        };
        if Length::is_bare(time) && matches!(length, Length::Steps(UNIX_TIMES..)) {
            return Err("looks like a Unix time, which says nothing of the plot's clock".into());
        }
        match net.step_at(length)? {
            step if step < self.latest => Err("goes back in time".into()),
            step => {
                self.latest = step;
                Ok(step)
            }
        }
    }
}
