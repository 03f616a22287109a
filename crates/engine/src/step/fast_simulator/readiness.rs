//! When an entry holds, given that its gates are open.

use petriplot_syntax::plot::{NEVER, Step};

use super::guards::{AgeGuard, ExtraGuards, Guards, Subject};
use super::marking::{LISTED, Marking};
use crate::net::{Id, Kind};
use crate::step::forecast::Forecast;
use crate::step::outline::OpenTest;
use crate::step::{Known, View};

impl Marking<'_> {
    /// The step in which it will hold, if nothing fires until then. For an entry that is not exact,
    /// a step before which it will not.
    #[inline(always)]
    pub fn forecast(&mut self, guards: &Guards) -> Step {
        if !guards.is_exact {
            return self.estimate(guards);
        }
        let (mut step, too_late) = self.window(guards);
        if let Some((luck, place)) = guards.luck
            && step < too_late
        {
            step = match self.upcoming[place].next(step) {
                Some(next) => next,
                None => self.draw(luck, place, step),
            };
        }
        if step < too_late { step } else { NEVER }
    }

    /// The first step from `from` on in which the will or the chance comes up.
    #[inline(never)]
    fn draw(&mut self, luck: OpenTest, place: usize, from: Step) -> Step {
        let (rate, key) = self.luck.process(self.net, luck);
        self.upcoming[place].draw(rate, key, from)
    }

    /// Leaving its will or chance aside: the first step in which an exact entry holds, and the step
    /// in which it stops holding.
    #[inline(always)]
    pub fn window(&mut self, guards: &Guards) -> (Step, Step) {
        let (mut from, mut until) = (self.state.now, NEVER);
        if let Some(extra) = &guards.extra {
            (from, until) = self.extra_window(extra);
            if from >= until {
                return (NEVER, NEVER);
            }
        }
        if let Some(wait) = &guards.wait {
            from = from.max(self.end_of(wait));
        }
        (from, until)
    }

    #[inline(never)]
    fn extra_window(&mut self, extra: &ExtraGuards) -> (Step, Step) {
        let (ExtraGuards { gates, expressions, tests, from, until, waivable }, cells) =
            (extra, &self.state.cells);
        let mut window = (self.state.now, NEVER);
        if !gates.iter().all(|&(cell, threshold, wanted)| (cells[cell] >= threshold) == wanted)
            || !expressions.hold(cells)
            || (!tests.is_empty() && !self.view().all_hold(tests, &mut Known))
        {
            return (NEVER, NEVER);
        }
        for wait in from {
            window.0 = window.0.max(self.end_of(wait));
        }
        for wait in until {
            window.1 = window.1.min(self.end_if_any(wait));
        }
        for (waiver, wait, wanted) in waivable {
            match wanted {
                _ if self.view().holds(waiver, &mut Known) => {}
                true => window.0 = window.0.max(self.end_if_any(wait)),
                false => window.1 = window.1.min(self.end_if_any(wait)),
            }
        }
        window
    }

    #[inline]
    fn end_if_any(&mut self, wait: &AgeGuard) -> Step {
        let has_tokens = self.state.cells[wait.cell] >= wait.pattern.count.into();
        if has_tokens { self.end_of(wait) } else { NEVER }
    }

    /// The step in which a wait runs out, given that its tokens are there.
    #[inline(always)]
    fn end_of(&mut self, wait: &AgeGuard) -> Step {
        match wait.fixed {
            Some(length) if !wait.is_sum && self.born[wait.cell] != LISTED => {
                self.born[wait.cell] + Step::from(length)
            }
            _ => self.end_of_any(wait),
        }
    }

    #[inline(never)]
    fn end_of_any(&mut self, wait: &AgeGuard) -> Step {
        let (net, cells, AgeGuard { id, pattern, .. }) = (self.net, &self.state.cells, wait);
        let held = cells[wait.cell];
        let only: Option<Id<Kind>> = match wait.is_sum {
            true => (held == 1).then(|| pattern.matches[cells[wait.cell + 1] as usize].kind),
            false => Some(Id::new(wait.cell)),
        };
        if let Some(kind) = only.filter(|it| self.born[it.index()] != LISTED) {
            let born = self.born[kind.index()];
            if let Some(length) = wait.fixed {
                return born + Step::from(length);
            } else if let Some(arrivals) = net.kinds[kind].arrivals
                && held == i64::from(pattern.count)
            {
                let serials = (cells[arrivals] - held) as u64..cells[arrivals] as u64;
                return born
                    + serials.map(|it| self.luck.draw(net, *id, kind, it)).fold(0, Step::max);
            }
        }
        self.list(pattern.matches.iter().map(|found| found.kind));
        self.forecaster().holds_from(pattern, true)
    }

    pub fn forecaster(&mut self) -> Forecast<'_> {
        let view = View { net: self.net, state: &self.state };
        Forecast { view, luck: &self.luck, deadlines: &mut self.deadlines }
    }

    #[inline(never)]
    fn estimate(&mut self, guards: &Guards) -> Step {
        let (net, now) = (self.net, self.state.now);
        self.list(guards.aged_kinds.iter().copied());
        match guards.subject {
            Subject::Ending(ending) => self.forecaster().all(&net.endings[ending].tests, true, now),
            Subject::Rule(rule) => self.forecaster().rule(&net.rules[rule]),
        }
    }

    /// Whether it holds in the coming step, leaving aside its wills and chances.
    #[inline]
    pub fn is_due(&mut self, guards: &Guards) -> bool {
        if guards.is_exact {
            let (from, until) = self.window(guards);
            return (from..until).contains(&self.state.now);
        }
        self.list(guards.aged_kinds.iter().copied());
        let view = View { net: self.net, state: &self.state };
        match guards.subject {
            Subject::Ending(ending) => view.meets(&view.net.endings[ending]),
            Subject::Rule(rule) => view.is_due(&view.net.rules[rule], &mut self.luck),
        }
    }

    /// Whether it holds in the coming step.
    pub fn is_ready(&mut self, guards: &Guards) -> bool {
        self.is_due(guards)
            && match guards.subject {
                Subject::Ending(_) => true,
                Subject::Rule(rule) => {
                    let view = View { net: self.net, state: &self.state };
                    view.all_hold(&view.net.rules[rule].open_tests, &mut self.luck)
                }
            }
    }
}
