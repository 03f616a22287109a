//! Fits a save's tokens, and the waits that they have drawn, to a plot.

use std::collections::{HashMap, HashSet};

use super::file::{Batch, Heap, Look, Save, Waits};
use super::fit::Fitter;
use super::write::{drawn_waits, initial_counts, look};
use crate::net::{Chance, Container, Id, Kind, Named, Net, Wait, Watch, Will};
use crate::plot::Step;
use crate::plot::visit::Kind as Of;
use crate::step::{Cohort, Drawn, Draws};

/// Tokens that draw their own waits are kept one by one.
const MAX_APART: u64 = 1 << 22;

/// The waits that a token had drawn, with their lengths.
type Lengths = Vec<(Id<Wait>, Step)>;

impl Fitter<'_> {
    pub fn tokens(&mut self, save: &Save) {
        let net = self.net;
        let kinds: HashMap<Look, Id<Kind>> =
            net.kinds.ids().filter_map(|id| Some((look(net, id)?, id))).collect();
        let mut initial = vec![0_u64; net.kinds.len()];
        for heap in &save.tokens {
            let Some(&kind) = kinds.get(&self.present(&heap.look)) else {
                if !heap.batches.is_empty() || heap.initial > 0 {
                    self.misfits.push(format!("there can no longer be a token {}", heap.look));
                }
                continue;
            };
            initial[kind.index()] = initial[kind.index()].saturating_add(heap.initial);
            self.heap(kind, heap);
        }
        self.newcomers(save, &initial);
        self.clocks(&save.times);
        self.state.young.sort_by_key(|cohort| (cohort.kind, cohort.serial));
    }

    fn present(&self, saved: &Look) -> Look {
        let now = |of, name: &String| self.renames.now(of, name).to_owned();
        Look {
            container: now(Of::Container, &saved.container),
            token: saved.token.as_ref().map(|name| now(Of::Token, name)),
            colour: now(Of::Colour, &saved.colour),
            state: saved.state.as_ref().map(|name| now(Of::State, name)),
            fields: saved.fields.clone(),
        }
    }

    fn heap(&mut self, kind: Id<Kind>, heap: &Heap) {
        // Two kinds can have become one, and then the second's tokens are numbered on.
        let mut first = 0;
        if let Some(cell) = self.net.kinds[kind].arrivals {
            first = self.state.cells[cell].unsigned_abs();
            self.state.cells[cell] =
                self.state.cells[cell].saturating_add_unsigned(heap.arrivals).min(1 << 62);
        }
        for &Batch { count, born, serial, ref waits } in &heap.batches {
            let born = self.step(born);
            let lengths = self.lengths(&[kind], born, waits, &heap.look.to_string());
            self.place(kind, count, born, serial.map(|serial| first + serial), &lengths);
        }
    }

    /// A container that the save does not know has what the plot starts it with.
    fn newcomers(&mut self, save: &Save, saved: &[u64]) {
        let net = self.net;
        let known: HashSet<&str> =
            save.containers.iter().map(|name| self.renames.now(Of::Container, name)).collect();
        for (kind, count) in net.kinds.ids().zip(initial_counts(net)) {
            let (Some(container), was) = (net.kinds[kind].container, saved[kind.index()]) else {
                continue;
            };
            let is_new = !known.contains(net.containers[container].name());
            if is_new && count > 0 {
                self.place(kind, count as u32, 0, None, &Lengths::new());
            } else if let Some(look) = (count != was).then(|| look(net, kind)).flatten() {
                self.misfits
                    .push(format!("the plot started with {was} of {look}, and now with {count}"));
            }
        }
    }

    fn clocks(&mut self, times: &Waits) {
        let net = self.net;
        let clocks: Vec<_> =
            net.kinds.ids().filter(|&id| net.kinds[id].container.is_none()).collect();
        let lengths = self.lengths(&clocks, 0, times, "the clock");
        for kind in clocks {
            if let Some(cell) = net.kinds[kind].arrivals {
                self.state.cells[cell] = 1;
            }
            self.place(kind, 1, 0, Some(0), &lengths);
        }
    }

    /// Those of the `saved` waits that `kinds` still have. One that is over is not missed.
    fn lengths(&mut self, kinds: &[Id<Kind>], born: Step, saved: &Waits, of: &str) -> Lengths {
        let (net, mut lengths) = (self.net, Lengths::new());
        for (site, &length) in saved {
            let (length, age) = (self.steps(length), self.state.now - born);
            let name = match site.rsplit_once('/') {
                Some((owner, number)) => format!("{}/{number}", self.renamed(owner)),
                None => site.clone(),
            };
            let mut waits = kinds.iter().flat_map(|&kind| drawn_waits(net, kind));
            let wait = waits.find(|&wait| net.waits[wait].site.name == name);
            let law = wait.map(|wait| &net.waits[wait].law);
            let fits = law.is_some_and(|law| (law.shortest..=law.longest).contains(&length));
            if !fits && length >= age {
                let (length, change) =
                    (net.clock.duration(length), law.map_or("is gone", |_| "has changed"));
                self.misfits
                    .push(format!("the wait `{site}`, drawn as {length} for {of}, {change}"));
            }
            lengths.extend(wait.map(|wait| (wait, length)));
        }
        lengths
    }

    /// Adds tokens. Those with no `serial` are settled, unless the plot now tests a greater age.
    fn place(
        &mut self,
        kind: Id<Kind>,
        count: u32,
        born: Step,
        serial: Option<u64>,
        lengths: &Lengths,
    ) {
        let (net, state) = (self.net, &mut self.state);
        let mut cohort =
            Cohort { kind, count, born, serial: serial.unwrap_or_default(), run_out: 0 };
        let is_young = serial.is_some() || !state.is_settled(net, &cohort, &mut Saved(lengths));
        self.apart +=
            u64::from(if is_young && net.kinds[kind].has_drawn_waits { count } else { 0 });
        if let Some(id) = net.kinds[kind].container {
            let Container { origin, kinds, .. } = &net.containers[id];
            let held: i64 = kinds.iter().map(|kind| state.cells[kind.index()]).sum();
            if held + i64::from(count) > u32::MAX.into() || self.apart > MAX_APART {
                return self.misfits.push(format!("`{}` has too many tokens", origin.name));
            }
        }
        state.cells[kind.index()] += i64::from(count);
        let Some(arrivals) = net.kinds[kind].arrivals.filter(|_| is_young) else {
            return self.ledger.add(kind, born, count);
        };
        if serial.is_none() {
            cohort.serial = state.cells[arrivals].unsigned_abs();
            state.cells[arrivals] += i64::from(count);
        }
        for &(wait, length) in lengths {
            self.waits
                .extend(cohort.serials().map(|serial| (Drawn { wait, kind, serial }, length)));
        }
        state.young.push(cohort);
    }
}

/// Answers from the waits in a save. A wait that is new has not run out.
struct Saved<'a>(&'a Lengths);

impl Draws for Saved<'_> {
    fn will(&mut self, _: &Net, _: Id<Will>, _: Step) -> bool {
        false
    }

    fn chance(&mut self, _: &Net, _: Id<Chance>, _: Step) -> bool {
        false
    }

    fn has_run_out(&mut self, _: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        self.0.iter().any(|&(wait, length)| wait == watch.wait && length <= now - cohort.born)
    }
}
