//! Fills a batch, by masks where there are any and else by the scheduler.

use std::sync::Arc;

use petriplot_engine::net::Net;
use petriplot_engine::step::{State, View};

use super::batch::{Batch, StepLog};
use crate::explore::masks::{Masks, Scan};
use crate::explore::packing::Packing;
use crate::explore::rows::{same, with_stride};
use crate::explore::{Budget, Canonicaliser, Crowding, Limit, StateId, Successors, Totals};

/// A snapshot of the store's packing, and the masks that were compiled for it.
pub struct RowTools {
    pub packing: Arc<Packing>,
    pub masks: Option<Masks>,
}

/// Works out successors. Each thread has its own.
#[derive(Clone)]
pub struct Expander<'a> {
    pub net: &'a Net,
    pub canon: &'a Canonicaliser<'a>,
    pub successors: Successors<'a>,
    pub stops_at_endings: bool,
    /// Whether to log the steps. If not, the tokens are counted instead.
    pub logs: bool,
    pub is_counter_net: bool,
    /// For the deadline, and for counting ticks.
    pub budget: Budget,
    pub state: State,
    pub scan: Scan,
}

/// Where the steps from one state are written.
struct StepOutput<'b> {
    /// The state's index in the scan.
    scan_index: usize,
    rows: &'b mut [u64],
    log: &'b mut StepLog,
}

impl Expander<'_> {
    /// Stops before a state with anything unusual about it: too many steps, a successor that does
    /// not fit the packing, a step that halts. The search then takes that state by itself.
    pub fn fill(&mut self, tools: &RowTools, batch: &mut Batch) {
        match &tools.masks {
            Some(masks) => with_stride!(stride = batch.stride => {
                self.fill_by(tools, batch, stride, #[inline(always)] |it, row, output| it.by_masks(masks, row, output))
            }),
            None => self.fill_by(tools, batch, batch.stride, |it, row, output| {
                it.by_scheduler(&tools.packing, row, output)
            }),
        }
        batch.deduplicate(self.logs);
    }

    /// `expand` returns the number of steps that it wrote.
    #[inline(always)]
    fn fill_by(
        &mut self,
        tools: &RowTools,
        batch: &mut Batch,
        stride: usize,
        mut expand: impl FnMut(&mut Self, &[u64], StepOutput) -> Option<usize>,
    ) {
        let Batch { ids, sources, max_steps, work, rows, log, .. } = batch;
        let mut work_left = *work;
        rows.resize(rows.len().max(*max_steps * stride), 0);
        log.clear();
        let (rows, mut tally, mut done) = (&mut rows[..*max_steps * stride], Totals::default(), 0);
        let needs_state =
            tools.masks.is_none() || (self.stops_at_endings && !self.net.endings.is_empty());
        let mut scan_index = Scan::ROWS;
        for at in (0..sources.len()).step_by(stride) {
            let row = &sources[at..][..stride];
            scan_index = if scan_index + 1 < Scan::ROWS { scan_index + 1 } else { 0 };
            if let (Some(masks), 0) = (&tools.masks, scan_index) {
                let end = sources.len().min(at + Scan::ROWS * stride);
                masks.scan(&sources[at..end], !self.logs, &mut self.scan);
            }
            let crowding = match self.logs {
                true => Some(Crowding::default()),
                false => tools.masks.as_ref().and(self.scan.crowding.get(scan_index).copied()),
            };
            if needs_state || crowding.is_none() {
                tools.packing.unpack(row, &mut self.state);
            }
            let crowding = crowding.unwrap_or_else(|| Crowding::of(self.net, &self.state));
            let has_ended = needs_state && self.has_ended();
            self.allow(work_left);
            let output =
                StepOutput { scan_index, rows: &mut rows[tally.edges as usize * stride..], log };
            let Some(steps) = (if has_ended { Some(0) } else { expand(self, row, output) }) else {
                break;
            };
            let Some(left) = self.left_of(work_left, steps as u64) else { break };
            work_left = left;
            tally.add(Totals::of_state(crowding, steps as u64, has_ended));
            done += 1;
            if self.logs {
                log.end_state();
            }
        }
        ids.end = ids.start + done as StateId;
        *work -= work_left;
        batch.tally = tally;
    }

    /// To be called before a state is expanded, with the ticks that are left.
    #[inline(always)]
    pub fn allow(&mut self, work: u64) {
        self.budget.set_work(if self.is_counter_net { u64::MAX } else { work });
    }

    /// The ticks left after expanding a state. It costs one, and each try at a step another. In a
    /// net of counters only the steps count, since masks make no tries and both paths must cost the
    /// same.
    #[inline(always)]
    pub fn left_of(&self, work: u64, steps: u64) -> Option<u64> {
        if self.is_counter_net {
            work.checked_sub(steps + 1)
        } else {
            self.budget.work().checked_sub(1)
        }
    }

    pub fn has_ended(&self) -> bool {
        self.stops_at_endings && View { net: self.net, state: &self.state }.ending().is_some()
    }

    #[inline(always)]
    fn by_masks(&self, masks: &Masks, row: &[u64], output: StepOutput) -> Option<usize> {
        let (StepOutput { scan_index, rows, log }, stride, mut steps) = (output, row.len(), 0);
        self.scan.each_ready(
            scan_index,
            #[inline(always)]
            |rule| {
                let next = rows.get_mut(steps * stride..(steps + 1) * stride)?;
                steps += 1;
                if self.logs {
                    log.add_step(masks.wills(rule), &[rule]);
                }
                masks.fire(rule, row, next).then_some(())
            },
        )?;
        Some(steps)
    }

    fn by_scheduler(
        &mut self,
        packing: &Packing,
        row: &[u64],
        output: StepOutput,
    ) -> Option<usize> {
        let Self { canon, successors, logs, budget, state, .. } = self;
        let (StepOutput { rows, log, .. }, stride, mut steps) = (output, row.len(), 0);
        let all = successors.each(state, budget, |next| {
            canon.apply(next.state);
            let to = rows.get_mut(steps * stride..(steps + 1) * stride).ok_or(Limit::Memory)?;
            to.copy_from_slice(row);
            if !packing.repack(state, next.state, to) || log.is_full() {
                return Err(Limit::Memory.into());
            }
            if !same(to, row) || !next.outcome.fired.is_empty() {
                steps += 1;
                if *logs {
                    log.add_step(next.wills.len() as u32, &next.outcome.fired);
                }
            }
            Ok(())
        });
        all.ok().map(|()| steps)
    }
}
