//! How much time, memory and work a search may use, and why it stopped. Work is counted in *ticks*,
//! each about as much as trying one step.

use std::sync::atomic::Ordering;
use std::time::Duration;

use petriplot_engine::step::Halt;

use crate::host::{Context, Host};

/// Reading the clock costs about as much as trying a step of a small plot.
const MOST_TICKS_BETWEEN_LOOKS: u32 = 256;

/// In a large plot a tick takes far longer, so the clock is read about this often instead.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Memory,
    Interrupt,
    /// What [`Budget::ration`] allowed.
    Work,
}

/// Why a search ended before its work did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    At(Limit),
    /// Some play comes to a step that cannot be completed.
    Halted(Halt),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::At(limit)
    }
}

/// What is left of the limits of a [`Context`].
#[derive(Clone)]
pub struct Budget {
    context: Context,
    /// By the host's clock.
    started: Duration,
    /// The ticks since the clock was last read, how many may pass until it is read again, and when
    /// it was read.
    ticks: u32,
    spacing: u32,
    looked: Duration,
    /// How many more ticks are allowed.
    work: u64,
}

impl Budget {
    pub fn new(context: &Context) -> Self {
        let (context, started, looked) = (context.clone(), context.host.now(), Duration::ZERO);
        Self { context, started, ticks: 0, spacing: 1, looked, work: u64::MAX }
    }

    /// A budget for one part of the work, with that share of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        let left = self.context.time.saturating_sub(self.elapsed());
        let time = Duration::try_from_secs_f64(left.as_secs_f64() * share).unwrap_or(left);
        Self { work: self.work, ..Self::new(&self.context.clone().time_limit(time)) }
    }

    /// The same deadline, but only so many ticks and bytes. Unlike time, these run out at the same
    /// point on every machine.
    pub fn ration(&self, work: u64, memory: usize) -> Self {
        Self { context: self.context.clone().memory_limit(memory), work, ticks: 0, ..*self }
    }

    pub fn left(&self) -> Context {
        self.share(1.0).context
    }

    pub fn host(&self) -> &dyn Host {
        &*self.context.host
    }

    fn elapsed(&self) -> Duration {
        self.host().now().saturating_sub(self.started)
    }

    pub fn memory(&self) -> usize {
        self.context.memory
    }

    /// How many more ticks are allowed.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Allows so many more, whatever was left.
    pub fn set_work(&mut self, work: u64) {
        self.work = work;
    }

    /// To be called for each small piece of work.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Limit> {
        self.spend(1)
    }

    /// To be called for a piece of work that is worth so many ticks.
    #[inline]
    pub fn spend(&mut self, ticks: usize) -> Result<(), Limit> {
        self.work = self.work.checked_sub(ticks as u64).ok_or(Limit::Work)?;
        self.ticks += ticks.min(MOST_TICKS_BETWEEN_LOOKS as usize) as u32;
        if self.ticks < self.spacing { Ok(()) } else { self.look_and_space() }
    }

    #[cold]
    fn look_and_space(&mut self) -> Result<(), Limit> {
        let now = self.elapsed();
        let is_soon = now - std::mem::replace(&mut self.looked, now) < TIME_BETWEEN_LOOKS;
        self.spacing = if is_soon { MOST_TICKS_BETWEEN_LOOKS.min(2 * self.spacing) } else { 1 };
        self.ticks = 0;
        self.look_at(now)
    }

    /// Checks the clock and for cancelling, and fails if the work must stop.
    pub fn look(&self) -> Result<(), Limit> {
        self.look_at(self.elapsed())
    }

    fn look_at(&self, elapsed: Duration) -> Result<(), Limit> {
        self.context.report(self.started + elapsed);
        if self.context.is_cancelled() {
            Err(Limit::Interrupt)
        } else if elapsed >= self.context.time {
            Err(Limit::Time)
        } else if self.context.is_memory_full.load(Ordering::Relaxed) {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }

    /// Fails if this many states, which take this many bytes, are past the limit.
    pub fn allow(&self, states: usize, bytes: usize) -> Result<(), Limit> {
        self.context.count_states(states);
        if bytes > self.context.memory { Err(Limit::Memory) } else { Ok(()) }
    }
}
