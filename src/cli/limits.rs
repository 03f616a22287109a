//! The time and memory that a search may use.

use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::Args;

use super::output::with_progress;
use super::signals::on_interrupt;
use crate::explore::Limits;
use crate::plot::Length;

const USUAL_MEMORY: usize = 4 << 30;

#[derive(Args)]
pub struct LimitArguments {
    /// Stop searching after this long, such as 90s or 10m [default: 60s; none for `states`]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Stop searching at this much memory, such as 500M or 8G [default: 4G, or half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<usize>,
}

impl LimitArguments {
    /// Runs `search` within the limits, showing its progress. Ctrl-C stops it like a limit.
    pub fn search<T>(&self, usual_time: Duration, search: impl FnOnce(&Limits) -> T) -> T {
        let free = free_memory().unwrap_or(usize::MAX);
        let memory =
            self.memory_limit.map_or(USUAL_MEMORY.min(free / 2), |asked| asked.min(free / 4 * 3));
        let limits = Limits::new(self.time_limit.unwrap_or(usual_time), memory);
        on_interrupt(&limits.interrupt);
        with_progress(
            "states",
            None,
            || limits.progress.load(Ordering::Relaxed) as u64,
            || search(&limits),
        )
    }
}

/// The least of what the machine, the container and `ulimit` allow, where the system tells.
fn free_memory() -> Option<usize> {
    let number = |(file, label, unit): (&str, &str, usize)| {
        let text = std::fs::read_to_string(file).ok()?;
        let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
        Some(rest.split_whitespace().next()?.parse::<usize>().ok()?.saturating_mul(unit))
    };
    let bounds = [
        ("/proc/meminfo", "MemAvailable:", 1024),
        ("/sys/fs/cgroup/memory.max", "", 1),
        ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 1),
    ];
    // These two count what is set aside and not yet used, which can be twice as much.
    let reserved =
        [("/proc/self/limits", "Max address space", 1), ("/proc/self/limits", "Max data size", 1)];
    bounds
        .into_iter()
        .filter_map(number)
        .chain(reserved.into_iter().filter_map(number).map(|it| it / 2))
        .min()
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
