//! Parallel, deterministic breadth-first search: it expands the states of a store in the order of
//! their numbers.
//!
//! [`Search::expand_one`] is the reference. All else is a quicker way to the same result: the
//! successors of many states are worked out in a [`Batch`], on any thread, and the batches are
//! stored in order. An unusual state, or one that makes the store grow, goes through `expand_one`.
//! So the numbers, and where memory runs out, are the same on any number of threads.

mod batch;
mod expander;
mod pool;
#[cfg(test)]
mod properties;

use std::ops::Range;
use std::sync::Arc;

use petriplot_engine::net::{Id, Net, Rule};
use petriplot_engine::step::{State, View};

use self::batch::Batch;
use self::expander::{Expander, RowTools};
use self::pool::{BATCHES_PER_THREAD, WorkerPool};
use super::masks::{CounterRule, Masks, Scan, counter_rules};
use super::{Budget, Canonicaliser, Crowding, Limit, StateId, Stop, Store, Successors, Totals};

/// Masks may take this share of the memory limit, and so may the batches.
const SPARE_SHARE: usize = 32;

/// About what a step takes in a batch, besides its row.
const BYTES_PER_STEP: usize = 32;

/// Hears of the states as they are expanded, in order, and of the steps from each.
pub trait Listener {
    /// If false, the search does not record the steps at all.
    const LISTENS: bool = true;

    fn begin(&mut self, id: StateId, view: View);

    /// Not told of a step in which nothing fires and nothing changes.
    fn step(&mut self, to: StateId, wills: u32, fired: &[Id<Rule>]) -> Result<(), Limit>;

    fn end(&mut self) -> Result<(), Limit>;

    /// The most memory that it needs for so many states, after so many more steps.
    fn bytes(&self, states: usize, more_steps: usize) -> usize;
}

/// How the work is cut up, which has no bearing on the result.
#[derive(Clone, Copy)]
pub struct Pace {
    pub threads: usize,
    pub batch_bytes: usize,
    /// A batch with fewer steps is not worth handing to another thread.
    pub least_steps_to_share: usize,
    /// How many states are expanded one by one after the packing changes. Compiling masks costs
    /// about as much, and is wasted if the packing soon changes again.
    pub probation: usize,
}

impl Pace {
    fn new(threads: usize) -> Self {
        Self { threads, batch_bytes: 1 << 20, least_steps_to_share: 512, probation: 32 }
    }
}

pub struct Search<'a, L> {
    store: &'a mut Store,
    listener: L,
    budget: &'a mut Budget,
    pace: Pace,
    expander: Expander<'a>,
    counters: Option<Vec<CounterRule>>,
    tools: Option<Arc<RowTools>>,
    /// The states before this one are expanded.
    next: StateId,
    /// The numbers of states and of steps in the last batch, which estimate the branching factor.
    branching: (usize, usize),
    spare_batches: Vec<Batch>,
    ids: Vec<StateId>,
    /// The token counts in it are kept only if there is no listener.
    pub tally: Totals,
}

impl<'a, L: Listener> Search<'a, L> {
    pub fn new(
        net: &'a Net,
        canon: &'a Canonicaliser<'a>,
        store: &'a mut Store,
        listener: L,
        budget: &'a mut Budget,
    ) -> Self {
        let counters = counter_rules(net, canon);
        let expander = Expander {
            net,
            canon,
            successors: Successors::new(net),
            stops_at_endings: true,
            logs: L::LISTENS,
            is_counter_net: counters.is_some(),
            budget: budget.clone(),
            state: State::default(),
            scan: Scan::default(),
        };
        Self {
            store,
            listener,
            pace: Pace::new(budget.host().threads()),
            expander,
            counters,
            budget,
            tools: None,
            next: 0,
            branching: (1, 16),
            spare_batches: Vec::new(),
            ids: Vec::new(),
            tally: Totals::default(),
        }
    }

    pub fn past_endings(mut self, goes_on: bool) -> Self {
        self.expander.stops_at_endings = !goes_on;
        self
    }

    /// The states before this one are expanded.
    pub fn expanded(&self) -> StateId {
        self.next
    }

    /// Expands the states with these numbers, including those that are found on the way.
    pub fn run(&mut self, ids: Range<StateId>) -> Result<(), Stop> {
        let affordable = self.spare_bytes() / (BATCHES_PER_THREAD * self.pace.batch_bytes);
        let threads = self.pace.threads.min(affordable).max(1);
        self.next = ids.start;
        let host = self.budget.left().host;
        host.scoped(|scope| {
            let (mut pool, mut handed_out, mut probation) =
                (WorkerPool::new(scope, threads), 0, self.pace.probation);
            while let end = ids.end.min(self.store.len() as StateId)
                && self.next < end
            {
                self.budget.look()?;
                let is_awaited = pool.next_due() == Some(self.next);
                if !is_awaited && probation > 0 {
                    probation -= 1;
                } else {
                    handed_out = self.hand_out(&mut pool, handed_out.max(self.next)..end);
                    if self.expand_many(&mut pool, end)? {
                        continue;
                    }
                }
                let packing = Arc::clone(self.store.packing());
                self.expand_one()?;
                if self.counters.is_some() && !Arc::ptr_eq(&packing, self.store.packing()) {
                    probation = self.pace.probation;
                }
            }
            Ok(())
        })
    }

    /// Expands the next state by itself, with the scheduler.
    fn expand_one(&mut self) -> Result<(), Stop> {
        let Self { store, listener, budget: room, expander, next: id, .. } = self;
        expander.allow(room.work());
        store.fetch(*id, &mut expander.state);
        let has_ended = expander.has_ended();
        let Expander { net, canon, successors, budget, state, .. } = expander;
        listener.begin(*id, View { net, state });
        let mut edges = 0;
        if !has_ended {
            successors.each(state, budget, |next| {
                canon.apply(next.state);
                let to = store.insert_beside(next.state, listener.bytes(store.len(), 0), room)?;
                if to != *id || !next.outcome.fired.is_empty() {
                    edges += 1;
                    listener.step(to, next.wills.len() as u32, &next.outcome.fired)?;
                    room.allow(store.len(), store.bytes() + listener.bytes(store.len(), 0))?;
                }
                Ok(())
            })?;
        }
        let crowding = if L::LISTENS { Crowding::default() } else { Crowding::of(net, state) };
        room.set_work(expander.left_of(room.work(), edges).ok_or(Limit::Work)?);
        listener.end()?;
        self.tally.add(Totals::of_state(crowding, edges, has_ended));
        self.next += 1;
        Ok(())
    }

    /// Gives the pool batches of these states, and returns the first state that is left over.
    fn hand_out<'s>(
        &mut self,
        pool: &mut WorkerPool<'s, 'a>,
        Range { mut start, end }: Range<StateId>,
    ) -> StateId {
        // A narrow frontier is cut finer, so that its start is stored while its end is worked on.
        let share = (end - self.next) as usize / pool.capacity().max(1);
        let least = self.states_for(self.pace.least_steps_to_share);
        let size = share.max(least).min(self.states_for(self.most_steps() / 3)) as StateId;
        while pool.has_room() && end - start >= size && self.room() == self.most_steps() {
            let batch = self.batch(start..start + size);
            pool.give(&self.tools(), batch, &self.expander);
            start += size;
        }
        start
    }

    /// Expands a batch of states before `end`. False if the next one needs [`Self::expand_one`].
    fn expand_many(&mut self, pool: &mut WorkerPool, end: StateId) -> Result<bool, Limit> {
        let is_due = pool.next_due() == Some(self.next);
        let filled = if is_due { pool.collect(&mut self.expander) } else { None };
        let is_usable = |batch: &Batch| {
            batch.generation == self.store.generation()
                && batch.steps() <= self.room()
                && batch.work <= self.budget.work()
        };
        let batch = filled.filter(is_usable).unwrap_or_else(|| {
            let size = self.states_for(self.most_steps() / 3) as StateId;
            let end = pool.next_due().unwrap_or(end).min(self.next.saturating_add(size));
            let (mut batch, tools) = (self.batch(self.next..end), self.tools());
            self.expander.fill(&tools, &mut batch);
            batch
        });
        let has_any = !batch.ids.is_empty();
        if has_any {
            self.store_batch(&batch)?;
        }
        self.spare_batches.push(batch);
        Ok(has_any)
    }

    fn store_batch(&mut self, batch: &Batch) -> Result<(), Limit> {
        self.store.insert_rows(
            batch.targets(),
            &batch.hashes,
            &mut self.ids,
            self.budget.host(),
        )?;
        let Expander { net, state, .. } = &mut self.expander;
        let sources = batch.ids.clone().zip(batch.sources.chunks_exact(batch.stride));
        for ((id, row), steps) in sources.zip(batch.log.states()) {
            self.store.packing().unpack(row, state);
            self.listener.begin(id, View { net, state });
            for step in steps {
                let (wills, fired) = batch.log.step(step);
                self.listener.step(self.ids[batch.place(step)], wills, fired)?;
            }
            self.listener.end()?;
        }
        self.tally.add(batch.tally);
        (self.next, self.branching) = (batch.ids.end, (batch.ids.len(), batch.steps()));
        self.budget.set_work(self.budget.work() - batch.work);
        self.budget.allow(self.store.len(), self.store.bytes())
    }

    fn batch(&mut self, ids: Range<StateId>) -> Batch {
        let mut batch = self.spare_batches.pop().unwrap_or_default();
        self.store.copy_rows(ids.clone(), &mut batch.sources);
        (batch.ids, batch.max_steps, batch.work) = (ids, self.room(), self.budget.work());
        (batch.generation, batch.stride) = (self.store.generation(), self.store.packing().stride());
        batch
    }

    fn tools(&mut self) -> Arc<RowTools> {
        let (packing, max_bytes) = (self.store.packing(), self.spare_bytes());
        let tools =
            self.tools.take().filter(|tools| Arc::ptr_eq(&tools.packing, packing)).unwrap_or_else(
                || {
                    let compile = |rules| Masks::new(self.expander.net, rules, packing, max_bytes);
                    Arc::new(RowTools {
                        packing: Arc::clone(packing),
                        masks: self.counters.as_deref().and_then(compile),
                    })
                },
            );
        Arc::clone(self.tools.insert(tools))
    }

    fn spare_bytes(&self) -> usize {
        self.budget.memory() / SPARE_SHARE
    }

    fn most_steps(&self) -> usize {
        (self.pace.batch_bytes / (self.store.row_bytes() + BYTES_PER_STEP)).min(Batch::MAX_STEPS)
    }

    /// How many states are likely to have so many steps.
    fn states_for(&self, steps: usize) -> usize {
        (steps * self.branching.0 / self.branching.1.max(self.branching.0)).max(1)
    }

    /// How many steps a batch may have. Were each to find a new state, the store would neither
    /// have to grow nor pass the memory limit.
    fn room(&self) -> usize {
        let (store, limit) = (&self.store, self.budget.memory());
        let fits = |&steps: &usize| {
            let rows = store.bytes() + steps * store.row_bytes();
            rows + self.listener.bytes(store.len() + steps, steps) <= limit
        };
        // `expand_one` grows a full store at its next step, even one that finds nothing new.
        let most = self.most_steps().min(store.room().saturating_sub(1));
        std::iter::successors(Some(most), |&steps| (steps > 0).then_some(steps / 2))
            .find(fits)
            .unwrap_or(0)
    }
}
