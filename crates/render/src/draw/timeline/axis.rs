//! The scale of a timeline, and its ticks.

use petriplot_engine::net::Net;
use petriplot_syntax::plot::{DAY, Step, WEEKDAYS};

const MINUTE: i64 = 60_000;
/// Round lengths of time, in milliseconds. Longer ones are doublings of the last.
const ROUND: [i64; 20] = [
    1,
    10,
    100,
    1000,
    5000,
    10_000,
    30_000,
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    10 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    60 * MINUTE,
    120 * MINUTE,
    180 * MINUTE,
    360 * MINUTE,
    720 * MINUTE,
    DAY,
    7 * DAY,
];
/// The least room for a tick's label, and the least that a drag moves by, in pixels.
const TICK_ROOM: f64 = 58.0;
const SNAP_ROOM: f64 = 2.5;

pub struct Axis<'a> {
    pub net: &'a Net,
    pub left: f64,
    pub right: f64,
    /// The step at its right end.
    pub end: Step,
}

pub struct Tick {
    pub step: Step,
    pub label: String,
}

impl Axis<'_> {
    /// Pixels for each step.
    pub fn scale(&self) -> f64 {
        (self.right - self.left) / self.end as f64
    }

    pub fn x(&self, step: Step) -> f64 {
        self.left + step.clamp(0, self.end) as f64 * self.scale()
    }

    /// The shortest round length that takes so many pixels and is whole steps, in milliseconds.
    fn round(&self, room: f64) -> i64 {
        let step = self.net.clock.step;
        let least = (room / self.scale()).max(1.0) * step as f64;
        let found = ROUND.into_iter().find(|&it| it as f64 >= least && it % step == 0);
        let found = found.filter(|_| !self.net.turns);
        let base = if step < DAY && DAY % step == 0 && !self.net.turns { 7 * DAY } else { step };
        found.unwrap_or_else(|| {
            base * ((least / base as f64).ceil() as u64).next_power_of_two() as i64
        })
    }

    /// The steps by which a drag moves a time.
    pub fn snap(&self) -> Step {
        self.round(SNAP_ROOM) / self.net.clock.step
    }

    /// The steps at which the clock comes to a multiple of `length`, each with that time.
    fn multiples(&self, length: i64) -> impl Iterator<Item = (Step, i64)> {
        let (clock, end) = (self.net.clock, self.end);
        let times =
            ((clock.start + length - 1) / length..).map(move |it| it.saturating_mul(length));
        let steps = times.map(move |it| ((it - clock.start + clock.step - 1) / clock.step, it));
        steps.take_while(move |it| it.0 <= end)
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let length = self.round(TICK_ROOM);
        let label = |step| match self.net.moment(step) {
            label if self.net.turns => label,
            label => label.rsplit(' ').next().unwrap_or_default().into(),
        };
        let ticks = self.multiples(length).filter(|_| length < DAY || self.net.turns);
        ticks.map(|(step, _)| Tick { step, label: label(step) }).collect()
    }

    /// The starts of days, or of some if they are close. Empty for a story within one day.
    pub fn days(&self) -> Vec<Tick> {
        let (net, length) = (self.net, self.round(TICK_ROOM * 0.7).max(DAY));
        let has_weekdays = net.setting.first_weekday > 0
            || net.setting.cycles.iter().any(|it| it.1 * net.clock.step == 7 * DAY);
        let has_room = (DAY / net.clock.step) as f64 * self.scale() > 2.0 * TICK_ROOM;
        let tick = |(step, time): (Step, i64)| {
            let weekday = WEEKDAYS[(time / DAY + net.setting.first_weekday as i64) as usize % 7];
            let weekday =
                if has_weekdays && has_room { format!(", {weekday}") } else { String::new() };
            Tick { step, label: format!("day {}{weekday}", time / DAY + 1) }
        };
        let mut days = Vec::from_iter(self.multiples(length).filter(|it| it.0 > 0 && !net.turns));
        if days.first().is_some_and(|it| {
            self.x(it.0) - self.left > TICK_ROOM * if has_weekdays { 1.6 } else { 0.6 }
        }) {
            days.insert(0, (0, net.clock.start));
        }
        days.into_iter().map(tick).collect()
    }
}
