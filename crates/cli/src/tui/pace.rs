//! How fast the story's clock runs against the one on the wall.

use std::time::Duration;

use petriplot_syntax::plot::{Clock, Step};

/// Steps in a second. Real time takes its place among them.
const SPEEDS: [f64; 9] = [0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 1000.0, 10_000.0];
const USUAL_SPEED: f64 = 2.0;

pub struct Pace {
    pub is_running: bool,
    speed: f64,
    /// The part of a step that has passed.
    owed: f64,
}

fn real_time(clock: Clock) -> f64 {
    1000.0 / clock.step as f64
}

impl Pace {
    /// Real time, unless that would be a long wait.
    pub fn new(clock: Clock) -> Self {
        let speed = Some(real_time(clock)).filter(|&it| it >= 1.0).unwrap_or(USUAL_SPEED);
        Self { is_running: false, speed, owed: 0.0 }
    }

    pub fn shift(&mut self, clock: Clock, is_up: bool) {
        let speeds = SPEEDS.into_iter().chain([real_time(clock)]);
        let next = match is_up {
            true => speeds.filter(|&it| it > self.speed).min_by(f64::total_cmp),
            false => speeds.filter(|&it| it < self.speed).max_by(f64::total_cmp),
        };
        self.speed = next.unwrap_or(self.speed);
    }

    /// The steps that fall due in `elapsed`.
    pub fn steps(&mut self, elapsed: Duration) -> Step {
        // A machine that slept does not skip the story.
        self.owed += elapsed.as_secs_f64().min(1.0) * self.speed;
        let steps = self.owed.floor();
        self.owed -= steps;
        steps as Step
    }

    pub fn show(&self, clock: Clock) -> String {
        match self.speed {
            speed if speed == real_time(clock) => "real time".into(),
            speed @ ..1.0 => format!("{} in {:.0}s", clock.duration(1), 1.0 / speed),
            speed => format!("{} a second", clock.duration(speed as Step)),
        }
    }
}
