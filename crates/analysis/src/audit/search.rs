//! Follows a log under all luck at once, by state estimation: step by step, it keeps the set of all
//! states that fit the log so far.
//!
//! It takes calls as the guard does, and a property test compares it with [`super::replay()`].

use std::collections::{BTreeSet, HashSet};

use foldhash::fast::FixedState;
use petriplot_engine::net::{Id, Move, Named, Net, Rule, Will};
use petriplot_engine::step::{Cohort, Halt, Known, Scheduler, State, View};
use petriplot_syntax::plot::{NEVER, Step};

use super::tries::LogChoices;
use super::{Breach, Call, Outlook, is_chancy};
use crate::explore::{
    Budget, Canonicaliser, Limit, Openings, Start, Stop, Trail, expire_waits, openings,
};

/// The result of following the calls.
#[derive(Default)]
pub struct LogResult {
    /// How the story may stand, over all the luck that allows the calls. None if no luck does.
    pub outlook: Option<Outlook>,
    /// The latest call at which some luck fails.
    pub breach: Option<Breach>,
    /// A step that some luck makes impossible to complete.
    pub halt: Option<Halt>,
    /// Whether some states were left out, so that having no outlook proves nothing.
    pub is_partial: bool,
}

/// How many states are kept for each step.
#[derive(Clone, Copy)]
pub enum Width {
    All,
    /// A beam search: it goes on with at most this many.
    Sample(usize),
    /// It gives up if there are more than this.
    AtMost(usize),
}

/// A state, and how far the log has come in it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    state: State,
    /// The first call that has not been made.
    next: usize,
    /// The calls that are made, and still to take effect.
    pending: Vec<(usize, Id<Will>)>,
    /// A director's `<end>`, which a story with no manager makes as soon as it can.
    end: Option<Id<Move>>,
}

/// The positions after one step. The hasher is fixed, so that a sample is the same in every run.
type Layer = HashSet<Position, FixedState>;

pub struct LogSearch<'a> {
    net: &'a Net,
    canon: Canonicaliser<'a>,
    calls: &'a [Call<'a>],
    /// By call, and one more for the end: the step that time has passed to before it.
    times: Vec<Step>,
    /// The ages at which some test may change its answer, sorted.
    ages: Vec<Step>,
    now: Step,
    layer: Layer,
    bytes: usize,
    /// Whether nothing but time has passed in this step, in every position.
    is_idle: bool,
    found: LogResult,
    scheduler: Scheduler,
    tries: LogChoices<'a>,
}

impl<'a> LogSearch<'a> {
    /// After the calls, time passes until the step `until` is the next.
    pub fn new(net: &'a Net, calls: &'a [Call<'a>], until: Step) -> Self {
        let steps = calls.iter().map(|call| call.step.unwrap_or(0)).chain([until]);
        let times = steps.scan(0, |latest, step| {
            *latest = step.max(*latest);
            Some(*latest)
        });
        // What fires between two steps sees the ages of the later one.
        let bounds = net.waits.iter().flat_map(|wait| [wait.law.shortest, wait.law.longest]);
        let ages: BTreeSet<Step> = bounds.flat_map(|age| [age - 1, age]).collect();
        Self {
            net,
            canon: Canonicaliser::for_verdicts(net),
            calls,
            times: times.collect(),
            ages: ages.into_iter().collect(),
            now: 0,
            layer: Layer::default(),
            bytes: 0,
            is_idle: true,
            found: LogResult::default(),
            scheduler: Scheduler::default(),
            tries: LogChoices::default(),
        }
    }

    pub fn run(mut self, width: Width, budget: &mut Budget) -> Result<LogResult, Limit> {
        let Openings { ways, stopped, .. } = openings(self.net, budget);
        match stopped {
            Some(Stop::At(limit)) => return Err(limit),
            Some(Stop::Halted(halt)) => self.found.halt = Some(halt),
            None => {}
        }
        for Start { state, .. } in ways {
            self.keep(Position { state, next: 0, pending: Vec::new(), end: None });
        }
        while !self.layer.is_empty() {
            let before = std::mem::take(&mut self.layer);
            (self.bytes, self.is_idle) = (0, true);
            for position in &before {
                if !self.expand(position, width, budget)? {
                    self.found.is_partial = true;
                    break;
                }
            }
            if self.found.is_partial && matches!(width, Width::AtMost(_)) {
                break;
            }
            self.now += 1;
            self.skip(&before);
        }
        Ok(self.found)
    }

    /// Jumps over the steps that would only repeat the last one.
    fn skip(&mut self, before: &Layer) {
        let due = before.iter().map(|it| self.times[it.next]).min().unwrap_or(0);
        if due <= self.now {
            return;
        }
        if self.layer == *before {
            self.now = due;
        } else if self.is_idle {
            let calm = |cohort: &Cohort| {
                let later = self.ages.partition_point(|&age| age <= -cohort.born);
                self.ages.get(later).map_or(NEVER, |age| age + cohort.born - 1)
            };
            let cohorts = before.iter().flat_map(|it| &it.state.young);
            let steps = cohorts.map(calm).fold(due - self.now, Step::min);
            self.now += steps;
            for mut position in std::mem::take(&mut self.layer) {
                position.state.now += steps;
                self.keep(position);
            }
        }
    }

    fn keep(&mut self, mut position: Position) {
        self.canon.apply(&mut position.state);
        let State { cells, young, .. } = &position.state;
        let bytes = 2 * size_of::<Position>() + size_of_val(&cells[..]) + size_of_val(&young[..]);
        if self.layer.insert(position) {
            self.bytes += bytes;
        }
    }

    /// Adds all that can follow `position` to the next layer. False if there is no room for it all.
    fn expand(
        &mut self,
        position: &Position,
        width: Width,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let net = self.net;
        if let Some(ending) = (View { net, state: &position.state }).ending() {
            self.stop(position.next, Vec::new(), Some(net.endings[ending].name()));
            return Ok(true);
        }
        let mut ripening = Trail::default();
        loop {
            budget.tick()?;
            let mut expired = position.clone();
            expire_waits(net, &mut expired.state, |count, _| {
                ripening.choose(count as usize + 1) as u32
            });
            let view = View { net, state: &expired.state };
            let is_due = |rule: &Id<Rule>| view.is_due(&net.rules[*rule], &mut Known);
            let due: Vec<_> = net.rules.ids().filter(is_due).collect();
            if self.make_calls(&mut expired, &due) {
                self.tries.trail.restart();
                loop {
                    budget.tick()?;
                    self.step(&expired, &due);
                    // The layer before is held too.
                    budget.allow(self.layer.len(), 2 * self.bytes)?;
                    if let Width::Sample(most) | Width::AtMost(most) = width
                        && self.layer.len() > most
                    {
                        return Ok(false);
                    } else if !self.tries.trail.advance() {
                        break;
                    }
                }
            }
            if !ripening.advance() {
                return Ok(true);
            }
            self.is_idle = false;
        }
    }

    /// Makes the calls that are for this step. False if the log goes no further with this luck.
    fn make_calls(&mut self, position: &mut Position, due: &[Id<Rule>]) -> bool {
        let net = self.net;
        while self.now >= self.times[position.next] {
            let call = self.calls.get(position.next);
            let has_time = call.is_some_and(|call| call.step.is_some());
            if (!has_time && !position.pending.is_empty()) || (net.turns && position.end.is_some())
            {
                break;
            }
            let legal = self.legal(&position.state, due);
            let will = call.and_then(|call| net.wills.find(call.event));
            let Some(will) = will.filter(|will| legal.contains(will)) else {
                self.stop(position.next, self.names(legal), None);
                return false;
            };
            position.pending.push((position.next, will));
            position.next += 1;
        }
        true
    }

    fn legal(&self, state: &State, due: &[Id<Rule>]) -> Vec<Id<Will>> {
        let mut wills = Vec::new();
        View { net: self.net, state }.turns_on_offer(due, &mut Known, &mut wills);
        wills.retain(|&will| self.net.wills[will].is_players());
        wills
    }

    fn names(&self, wills: Vec<Id<Will>>) -> Vec<&'a str> {
        wills.into_iter().map(|will| self.net.wills[will].name()).collect()
    }

    /// Takes the step in the next way that is to be tried.
    fn step(&mut self, before: &Position, due: &[Id<Rule>]) {
        let Self { net, calls, tries, scheduler, .. } = self;
        let (net, mut state) = (*net, before.state.clone());
        tries.wills.clear();
        tries.wills.extend(before.pending.iter().map(|&(_, will)| will));
        tries.wills.extend(before.end.map(|it| net.drama.moves[it].will));
        tries.calls = &calls[before.next..];
        let stepped = scheduler.step(net, &mut state, due, tries);
        let (next, fired) = (calls.len() - tries.calls.len(), &scheduler.outcome.fired);
        self.is_idle &= stepped.is_ok() && fired.is_empty() && tries.wills.is_empty();
        match stepped {
            Ok(()) => {}
            Err(Halt::NeedsAnswer(_, rivals)) => {
                let answers = rivals.iter().map(|&rule| net.rules[rule].name()).collect();
                return self.stop(next, answers, None);
            }
            Err(halt) => return self.found.halt = Some(halt),
        }
        // Calls of one event take a step each, and those that nothing uses are missed.
        let (mut pending, mut used) = (Vec::new(), Vec::new());
        for &(index, will) in before.pending.iter().filter(|_| !net.turns) {
            if used.contains(&will) {
                pending.push((index, will));
            } else if fired.iter().any(|&rule| net.rules[rule].spends.contains(&will)) {
                used.push(will);
            } else if !is_chancy(net, calls[index].event) {
                let mut legal = self.legal(&before.state, due);
                legal.retain(|&other| other != will);
                return self.stop(index, self.names(legal), None);
            }
        }
        let end = net.drama.points_among(fired).last().and_then(|it| net.drama.ending_after(it));
        self.keep(Position { state, next, pending, end });
    }

    /// Notes that some luck comes as far as the call at `index`, or the end of the log.
    fn stop(&mut self, index: usize, legal: Vec<&str>, ending: Option<&str>) {
        let legal: BTreeSet<String> = legal.into_iter().map(str::to_owned).collect();
        let LogResult { outlook, breach, .. } = &mut self.found;
        if index == self.calls.len() {
            let new = Outlook::new(legal, ending);
            *outlook = Some(outlook.take().into_iter().fold(new, Outlook::or));
            return;
        }
        match breach {
            Some(known) if known.index > index => {}
            Some(known) if known.index == index => known.legal.extend(legal),
            _ => *breach = Some(Breach { index, legal }),
        }
    }
}
