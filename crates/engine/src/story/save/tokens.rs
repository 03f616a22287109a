//! Puts a fitted save's tokens into a state, with the waits that they have drawn.

use std::collections::{BTreeMap, HashMap, HashSet};

use petriplot_syntax::compose::IS_RUNNING;
use petriplot_syntax::plot::{NEVER, Step};

use super::adjustment::{Adjustments, Harm, Part};
use super::episodes::{is_bookkeeping, owner};
use super::file::{Batch, Look, Save, TokenGroup, Waits};
use super::write::{drawn_waits, look};
use crate::net::{Chance, Container, Id, Kind, Net, Wait, Watch, Will};
use crate::step::{Cohort, Drawn, Draws, State};
use crate::story::past::Past;

/// Tokens that draw their own waits are kept one by one.
const MAX_APART: u64 = 1 << 22;

/// The waits that a token had drawn, with their lengths.
type Lengths = Vec<(Id<Wait>, Step)>;

pub struct Placer<'a> {
    net: &'a Net,
    state: &'a mut State,
    past: &'a mut Past,
    adjustments: &'a mut Adjustments,
    waits: BTreeMap<Drawn, Step>,
    /// How many tokens have waits of their own.
    apart: u64,
    /// The names of the plot's drawn waits.
    sites: HashSet<&'a str>,
    /// The drawn times of the story and of its episodes, by name. A patch that has an episode wait
    /// for its start, or no longer, moves them between the clock and the episode's own token.
    times: HashMap<&'a str, u64>,
}

/// A wait with a name has one site as an age and one as a time.
fn wait_name(site: &str) -> &str {
    let named = site.strip_prefix("age ").or(site.strip_prefix("time "));
    named.filter(|_| !site.contains('/')).unwrap_or(site)
}

impl<'a> Placer<'a> {
    /// Returns the waits that were drawn before the save.
    pub fn place_all(
        net: &'a Net,
        save: &'a Save,
        state: &'a mut State,
        past: &'a mut Past,
        adjustments: &'a mut Adjustments,
    ) -> BTreeMap<Drawn, Step> {
        let runs = save.tokens.iter().filter(|it| owner(&it.look.container, IS_RUNNING).is_some());
        let times = runs.flat_map(|it| &it.batches).flat_map(|it| &it.waits).chain(&save.times);
        let times = times.map(|(site, &length)| (wait_name(site), length)).collect();
        let sites = net.waits.iter().map(|it| wait_name(&it.site.name)).collect();
        let (waits, apart) = Default::default();
        let mut placer = Self { net, state, past, adjustments, waits, apart, sites, times };
        let kinds: HashMap<Look, Id<Kind>> =
            net.kinds.ids().filter_map(|id| Some((look(net, id)?, id))).collect();
        for heap @ TokenGroup { look, .. } in &save.tokens {
            if let Some(&kind) = kinds.get(look) {
                placer.heap(kind, heap);
            } else if heap.count() > 0 && !is_bookkeeping(&look.container) {
                let name = look.token.as_ref().unwrap_or(&look.colour);
                let message = format!("there can no longer be a token {look}");
                placer.adjustments.add(Harm::Loss, Part::Token, name, message);
            }
        }
        for put in &net.initial {
            if net.kinds[put.kind].container.is_some_and(|it| net.containers[it].is_bag) {
                placer.place(put.kind, put.count, 0, None, &Lengths::new());
            }
        }
        placer.clocks(&save.times);
        placer.state.young.sort_by_key(|cohort| (cohort.kind, cohort.serial));
        placer.waits
    }

    fn heap(&mut self, kind: Id<Kind>, heap: &TokenGroup) {
        // Two kinds can have become one, and then the second's tokens are numbered on.
        let mut first = 0;
        if let Some(cell) = self.net.kinds[kind].arrivals {
            first = self.state.cells[cell].unsigned_abs();
            self.state.cells[cell] =
                self.state.cells[cell].saturating_add_unsigned(heap.arrivals).min(1 << 62);
        }
        let keeps_time = owner(&heap.look.container, IS_RUNNING).is_some();
        for &Batch { count, born, serial, ref waits } in &heap.batches {
            let lengths = self.lengths(&[kind], born.into(), waits, keeps_time);
            self.place(kind, count, born.into(), serial.map(|serial| first + serial), &lengths);
        }
    }

    fn clocks(&mut self, times: &Waits) {
        let net = self.net;
        let clocks: Vec<_> =
            net.kinds.ids().filter(|&id| net.kinds[id].container.is_none()).collect();
        let lengths = self.lengths(&clocks, 0, times, true);
        for kind in clocks {
            if let Some(cell) = net.kinds[kind].arrivals {
                self.state.cells[cell] = 1;
            }
            self.place(kind, 1, 0, Some(0), &lengths);
        }
    }

    /// Those of the `saved` waits that `kinds` still have, each within its present range.
    fn lengths(
        &mut self,
        kinds: &[Id<Kind>],
        born: Step,
        saved: &Waits,
        keeps_time: bool,
    ) -> Lengths {
        let (net, age) = (self.net, (self.state.now - born).unsigned_abs());
        let present = Vec::from_iter(kinds.iter().flat_map(|&kind| drawn_waits(net, kind)));
        let sites: HashSet<&str> = present.iter().map(|&it| &*net.waits[it].site.name).collect();
        let mut spare = Vec::from_iter(saved.iter().filter(|it| !sites.contains(&**it.0)));
        let (mut lengths, shown) = (Lengths::new(), |length| net.clock.duration(length));
        for wait in present {
            let Wait { site, law, .. } = &net.waits[wait];
            let name = wait_name(&site.name);
            // Sites are numbered within their action, so a new test can have shifted this one.
            let shifted = || {
                let action = |site: &str| Some(site.rsplit_once('/')?.0.to_owned());
                let of = action(&site.name)?;
                let at = spare.iter().position(|it| action(it.0).as_ref() == Some(&of))?;
                Some(*spare.remove(at).1)
            };
            let length = saved.get(&site.name).copied();
            let length = length.or_else(|| self.times.get(name).copied().filter(|_| keeps_time));
            let Some(length) = length.or_else(shifted) else { continue };
            let length = Step::try_from(length).unwrap_or(Step::MAX).min(NEVER);
            let kept = length.clamp(law.shortest, law.longest);
            if kept != length && kept.max(length).unsigned_abs() >= age {
                let message =
                    format!("the wait `{name}` now lasts {}, not {}", shown(kept), shown(length));
                self.adjustments.add(Harm::None, Part::Wait, name, message);
            }
            lengths.push((wait, kept));
        }
        for (site, _) in spare.into_iter().filter(|it| *it.1 >= age) {
            let name = wait_name(site);
            if !self.sites.contains(name) {
                let message = format!("the wait `{name}` is no longer drawn");
                self.adjustments.add(Harm::None, Part::Wait, name, message);
            }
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
        let (net, state) = (self.net, &mut *self.state);
        let mut cohort =
            Cohort { kind, count, born, serial: serial.unwrap_or_default(), run_out: 0 };
        let is_young = serial.is_some() || !state.is_settled(net, &cohort, &mut Saved(lengths));
        self.apart +=
            u64::from(if is_young && net.kinds[kind].has_drawn_waits { count } else { 0 });
        if let Some(id) = net.kinds[kind].container {
            let Container { origin, kinds, .. } = &net.containers[id];
            let held: i64 = kinds.iter().map(|kind| state.cells[kind.index()]).sum();
            if held + i64::from(count) > u32::MAX.into() || self.apart > MAX_APART {
                let message = format!("`{}` has too many tokens", origin.name);
                return self.adjustments.add(Harm::Loss, Part::Container, &origin.name, message);
            }
        }
        state.cells[kind.index()] += i64::from(count);
        let Some(arrivals) = net.kinds[kind].arrivals.filter(|_| is_young) else {
            return self.past.add(kind, born, count);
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
