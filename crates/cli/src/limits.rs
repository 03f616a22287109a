//! The time and memory that a command may use.

use std::time::Duration;

use clap::Args;
use petriplot_syntax::plot::Length;
use sysinfo::{MemoryRefreshKind, System};

use super::watchdog::Watchdog;

const USUAL_MEMORY: usize = 4 << 30;

#[derive(Args)]
pub struct LimitArguments {
    /// Stop after this long, such as 90s or 10m [default: 60s; none for `states`]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Stop at this much memory, such as 500M or 8G [default: 4G, or half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<usize>,
}

impl LimitArguments {
    /// To be called before any work. `json` if that is what the command is to print.
    pub fn enforce(&self, usual_time: Duration, json: bool) -> Watchdog {
        let free = usize::try_from(free_memory()).unwrap_or(usize::MAX);
        let memory =
            self.memory_limit.map_or(USUAL_MEMORY.min(free / 2), |asked| asked.min(free / 4 * 3));
        Watchdog::start(self.time_limit.unwrap_or(usual_time), memory, json)
    }
}

/// The least of what the machine, the container and `ulimit` allow.
fn free_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    if system.total_memory() == 0 {
        return u64::MAX;
    }
    // A container's `free_memory` leaves out cached files, which give way.
    let container = system.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss));
    // These count what is set aside and not yet used, which can be twice as much.
    #[cfg(unix)]
    let container = [rlimit::Resource::AS, rlimit::Resource::DATA]
        .into_iter()
        .filter_map(|it| Some(it.get_soft().ok()? / 2))
        .chain(container);
    container.into_iter().fold(system.available_memory(), u64::min)
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    match Length::parse(text) {
        // A bare number is read in thousandths, and here means seconds.
        Ok(Length::Milliseconds(ms @ 1..) | Length::Steps(ms @ 1..)) => {
            Ok(Duration::from_millis(ms as u64))
        }
        _ => Err("expected a duration above 0, such as 500ms, 90s or 10m"),
    }
}

fn size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|it| *it == unit.trim_end_matches('B').trim_end_matches('I'));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * (1_u64 << (10 * power)) as f64) as usize)
        }
        _ => Err("expected a size above 0, such as 500M or 4G"),
    }
}
