//! Compiles written ages and times to distributions over whole steps, each a `Law`, and ties them
//! to the kinds of token that they test.

use std::collections::HashMap;

use petriplot_syntax::plot::{self, Clock, Condition, Length, MAX_STEPS, Name, Step, Timing};
use petriplot_syntax::source::{Problem, Span};

use super::{Compiler, Owner};
use crate::net::{Id, Kind, Law, Match, Pattern, Put, Site, Wait, Watch};

/// The steps that a plot's `normal` and `triangular` waits may span together. Each takes 20 bytes.
const MAX_TABLED_STEPS: Step = 1 << 23;

/// A token's "run out" bits are one word.
const BITS: usize = u64::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measure {
    Age,
    Time,
}

/// Equal waits share a law, and so its table.
#[derive(Default)]
pub struct Laws {
    known: HashMap<(Timing, Measure), Law>,
    tabled_steps: Step,
    /// The waits with a name that are compiled already.
    named: HashMap<(String, Measure), Id<Wait>>,
}

impl Laws {
    fn get(&mut self, wait: &plot::Wait, measure: Measure, clock: Clock) -> Result<Law, Problem> {
        if let Some(law) = self.known.get(&(wait.timing, measure)) {
            return Ok(law.clone());
        }
        let tabled_steps = &mut self.tabled_steps;
        let law = Reading { clock, measure, span: wait.span, tabled_steps }.law(wait.timing)?;
        self.known.insert((wait.timing, measure), law.clone());
        Ok(law)
    }
}

struct Reading<'a> {
    clock: Clock,
    measure: Measure,
    span: Span,
    tabled_steps: &'a mut Step,
}

impl Reading<'_> {
    fn law(mut self, timing: Timing) -> Result<Law, Problem> {
        let step = self.clock.ticks_per_step();
        let up = |ticks: i128| ((ticks + step - 1) / step) as Step;
        let nearest = |ticks: i128| (ticks + step / 2).div_euclid(step) as Step;
        let real = |ticks: i128| ticks as f64 / step as f64;
        match timing {
            Timing::Exactly(length) => Ok(Law::exactly(up(self.ticks(length)?))),
            Timing::Uniform { from, to } => {
                let [from, to] = self.in_order([from, to])?;
                Ok(Law::uniform(up(from), up(to), self.least()))
            }
            Timing::Exponential { mean } => {
                Ok(Law::exponential(real(self.above_zero(mean, "the mean")?)))
            }
            Timing::Normal { sd: Length::OnTheClock(_), .. } => Err(self
                .error("the second part of `normal` is a duration, not a time")
                .hint("it is the spread around the mean: normal(16:00, 10m)")),
            Timing::Normal { mean, sd } => {
                let (mean, sd) = (self.ticks(mean)?, self.above_zero(sd, "the spread (sd)")?);
                let beyond =
                    |x| libm::erfc((x - real(mean)) / real(sd) / std::f64::consts::SQRT_2) / 2.0;
                self.table(nearest(mean - 4 * sd), nearest(mean + 4 * sd), beyond)
            }
            Timing::Triangular { from, mode, to } => {
                let ticks @ [from, _, to] = self.in_order([from, mode, to])?;
                let [a, c, b] = ticks.map(real);
                let beyond = |x: f64| match x < c {
                    true => 1.0 - (x - a) * (x - a) / ((b - a) * (c - a)),
                    false => (b - x) * (b - x) / ((b - a) * (b - c)),
                };
                // The upper end has probability 0, so half a step there does not round up.
                self.table(nearest(from), nearest((to - 1).max(from)), beyond)
            }
        }
    }

    /// A drawn age is at least one step.
    fn least(&self) -> Step {
        (self.measure == Measure::Age).into()
    }

    fn table(&mut self, from: Step, to: Step, beyond: impl Fn(f64) -> f64) -> Result<Law, Problem> {
        let (from, to) = (from.max(self.least()), to.max(self.least()));
        if to > MAX_STEPS {
            return Err(self.too_long());
        }
        if *self.tabled_steps + to - from > MAX_TABLED_STEPS {
            let message =
                format!("the plot's distributions span more than {MAX_TABLED_STEPS} steps");
            return Err(
                Problem::limit(self.span, message).hint("use a longer `step`, or `uniform`")
            );
        }
        *self.tabled_steps += to - from;
        Ok(Law::rounded(from, to, beyond))
    }

    fn ticks(&self, length: Length) -> Result<i128, Problem> {
        match self.clock.steps(length) {
            _ if self.measure == Measure::Age && matches!(length, Length::OnTheClock(_)) => {
                Err(self.error("an age is a duration, not a time").hint("such as 1h30m"))
            }
            None => Err(self
                .error(format!("this is before the clock starts, at {}", self.clock.time(0)))
                .hint("the hours go on past midnight: 25:30 is half past one on the next day")),
            Some(0..=MAX_STEPS) => Ok(self.clock.ticks(length)),
            Some(_) => Err(self.too_long()),
        }
    }

    fn in_order<const N: usize>(&self, lengths: [Length; N]) -> Result<[i128; N], Problem> {
        let mut ticks = [0; N];
        for (ticks, length) in ticks.iter_mut().zip(lengths) {
            *ticks = self.ticks(length)?;
        }
        let problem = || self.error("these are out of order").hint("the smallest comes first");
        if ticks.is_sorted() { Ok(ticks) } else { Err(problem()) }
    }

    fn above_zero(&self, length: Length, what: &str) -> Result<i128, Problem> {
        match self.ticks(length)? {
            0 => Err(self.error(format!("{what} must be above 0"))),
            ticks => Ok(ticks),
        }
    }

    fn error(&self, message: impl Into<String>) -> Problem {
        Problem::error(self.span, message)
    }

    fn too_long(&self) -> Problem {
        Problem::limit(self.span, format!("this is more than {MAX_STEPS} steps"))
            .hint("use a longer `step` on the <clock>")
    }
}

impl Compiler<'_> {
    /// Adds the clock: one token, and one more for each word's worth of drawn times.
    pub(super) fn clocks(&mut self) {
        let mut drawn = 0;
        self.plot.each_test(|test| {
            if let Condition::Reached(wait) | Condition::Before(wait) = &test.condition {
                drawn += usize::from(!matches!(wait.timing, Timing::Exactly(_)));
            }
        });
        for _ in 0..=drawn / BITS {
            let kind =
                self.net.kinds.add(Kind { site: Site::new("clock".into()), ..Kind::default() });
            self.net.initial.push(Put { kind, count: 1 });
            self.clocks.insert(0, kind);
        }
    }

    /// The pattern which tests that the clock has reached `time`.
    pub(super) fn reached(&mut self, time: &plot::Wait, span: Span, owner: &mut Owner) -> Pattern {
        let age = self.wait(time, Measure::Time, owner);
        let free = self.clocks[self.clocks.len() - 1];
        let mut clocks = self.net.kinds.ids().skip(self.kind_index.len());
        let watches =
            |&id: &Id<Kind>| self.net.kinds[id].watches.iter().any(|it| Some(it.wait) == age);
        let known = time.name.as_ref().and_then(|_| clocks.find(watches));
        let found = self.watch(known.unwrap_or(free), age);
        if found.bit == 1 << (BITS - 1) && known.is_none() {
            self.clocks.pop();
        }
        Pattern { span, container: None, matches: vec![found], age, count: 1 }
    }

    /// None if there is nothing to wait for.
    pub(super) fn wait(
        &mut self,
        wait: &plot::Wait,
        measure: Measure,
        owner: &mut Owner,
    ) -> Option<Id<Wait>> {
        let site = match (wait.timing, &wait.name) {
            (Timing::Exactly(_), _) => Site::default(),
            (_, Some(name)) => return self.named_wait(name, wait, measure, owner),
            _ => self.problems.keep(owner.site(wait.span, "a distribution"))?,
        };
        let law = self.problems.keep(self.laws.get(wait, measure, self.net.clock))?;
        let (span, redraw, lapses) = (wait.span, wait.redraw && law.is_drawn(), owner.lapses);
        (law.longest > 0).then(|| self.net.waits.add(Wait { site, span, law, redraw, lapses }))
    }

    /// One wait for all the tests that name it. It outlasts any one rule, and so never lapses.
    fn named_wait(
        &mut self,
        name: &Name,
        wait: &plot::Wait,
        measure: Measure,
        owner: &Owner,
    ) -> Option<Id<Wait>> {
        self.problems.keep(owner.allow(name.span, "a distribution"))?;
        let key = (name.text.clone(), measure);
        if let Some(&known) = self.laws.named.get(&key) {
            return Some(known);
        }
        let law = self.problems.keep(self.laws.get(wait, measure, self.net.clock))?;
        let site =
            Site::new(format!("{} {name}", if measure == Measure::Age { "age" } else { "time" }));
        let (span, redraw) = (wait.span, wait.redraw && law.is_drawn());
        let wait =
            Some(Wait { site, span, law, redraw, lapses: None }).filter(|it| it.law.longest > 0)?;
        Some(*self.laws.named.entry(key).or_insert(self.net.waits.add(wait)))
    }

    /// Notes that `wait` looks at the tokens of `id`.
    pub(super) fn watch(&mut self, id: Id<Kind>, wait: Option<Id<Wait>>) -> Match {
        let Some(wait) = wait else { return Match { kind: id, bit: 0 } };
        let (kind, Wait { law, lapses, span, .. }) =
            (&mut self.net.kinds[id], &self.net.waits[wait]);
        let mut bit = 0;
        if let Some(known) = kind.watches.iter().find(|it| law.is_drawn() && it.wait == wait) {
            return Match { kind: id, bit: known.bit };
        }
        if law.is_drawn() {
            let last = kind.watches.iter().rfind(|watch| watch.bit != 0);
            bit = last.map_or(1, |watch| watch.bit << 1);
            if bit == 0 {
                let message = format!("more than {BITS} drawn ages look at the same tokens");
                self.problems.add(Problem::limit(*span, message).hint("narrow their patterns"));
            }
            kind.has_drawn_waits = true;
        }
        if law.is_drawn() || lapses.is_some() {
            kind.watches.push(Watch { wait, bit });
        } else {
            kind.tested_age = kind.tested_age.max(law.longest);
        }
        Match { kind: id, bit }
    }
}
