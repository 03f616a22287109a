//! Holds a play to what its trace expects, and finds the first difference.

use std::collections::BTreeSet;

use super::{Beat, Event, Expected, Playback, Trace};
use crate::net::{Id, Named, Net, Rule};
use crate::plot::{MAX_STEPS, Step};
use crate::source::{Span, list};
use crate::step::{Halt, Opening, Outcome};

/// With no `until`, a play may go on for so long after the last time that its file names.
pub const USUAL_STEPS: Step = 100_000;

#[derive(Clone, Debug)]
pub struct Difference {
    pub step: Step,
    pub message: String,
    /// The line that expects otherwise, if one does.
    pub span: Option<Span>,
    /// What should have happened by `step`, and is worth a "why not?" there.
    pub missed: Option<Event>,
}

/// Hears what happens in a playback.
pub struct Verifier<'a> {
    net: &'a Net,
    trace: &'a Trace,
    happened: Vec<(Step, Event)>,
    /// A move that could not be made, or a question that has no answer.
    mishap: Option<Difference>,
    now: Step,
}

impl Trace {
    /// The step at which a playback stops.
    pub fn last_step(&self) -> Step {
        let expected = self.expected.iter().filter_map(|it| it.step);
        let named = self.moves.iter().map(|it| it.step).chain(expected).max();
        self.until.unwrap_or((named.unwrap_or(0) + USUAL_STEPS).min(MAX_STEPS))
    }

    /// Plays it to its end, telling `watch` of each beat.
    pub fn play<E: From<Halt>>(
        &self,
        net: &Net,
        limit: Step,
        mut watch: impl FnMut(&Playback, &Beat) -> Result<(), E>,
    ) -> Result<Playback, E> {
        let mut playback = Playback::new(net, self);
        loop {
            let beat = playback.next(net, limit)?;
            watch(&playback, &beat)?;
            match beat {
                Beat::Moved(_) | Beat::Refused(_) | Beat::Fired | Beat::Idle => {}
                Beat::Asks(..) | Beat::Ended(_) | Beat::Waited | Beat::Stuck => {
                    return Ok(playback);
                }
            }
        }
    }

    pub fn first_difference(&self, net: &Net) -> Result<Option<Difference>, Halt> {
        let mut verifier = Verifier::new(net, self);
        self.play(net, self.last_step(), |playback, beat| {
            verifier.hear(playback, beat);
            Ok::<_, Halt>(())
        })?;
        Ok(verifier.first_difference())
    }
}

impl<'a> Verifier<'a> {
    pub fn new(net: &'a Net, trace: &'a Trace) -> Self {
        let mut verifier = Self { net, trace, happened: Vec::new(), mishap: None, now: 0 };
        verifier.hear_firings(0, &Opening::of(net).outcome);
        verifier
    }

    fn hear_firings(&mut self, step: Step, outcome: &Outcome) {
        // A trace leaves out the hidden rules, but a scenario may ask for one.
        let counts = |rule: &&Id<Rule>| !self.trace.is_whole || !self.net.rules[**rule].is_hidden;
        let fired = outcome.fired.iter().filter(counts);
        self.happened.extend(fired.map(|&rule| (step, Event::Fires(rule))));
    }

    pub fn hear(&mut self, playback: &Playback, beat: &Beat) {
        let (net, now) = (self.net, playback.now());
        self.now = now;
        let mishap = match beat {
            Beat::Fired => return self.hear_firings(now - 1, playback.run.outcome()),
            &Beat::Ended(ending) => return self.happened.push((now, Event::Ends(ending))),
            &Beat::Refused(will) => format!("the command `{}` is refused", net.wills[will].name()),
            Beat::Asks(_, rivals) => {
                let rivals = list(rivals.iter().map(|&rule| net.rules[rule].name()), "or");
                format!("no <answer> picks {rivals} when the player is asked")
            }
            Beat::Moved(_) | Beat::Idle | Beat::Waited | Beat::Stuck => return,
        };
        let message = format!("{mishap} {}", self.when(Some(now)));
        self.mishap.get_or_insert(Difference { step: now, message, span: None, missed: None });
    }

    pub fn first_difference(&self) -> Option<Difference> {
        let listed = if self.trace.is_whole { self.line_by_line() } else { self.in_order() };
        let forbidden = self.trace.expected.iter().filter_map(|it| self.forbidden(it));
        self.mishap.clone().into_iter().chain(forbidden).chain(listed).min_by_key(|it| it.step)
    }

    fn wanted(&self) -> impl Iterator<Item = &Expected> {
        self.trace.expected.iter().filter(|it| !matches!(it.event, Event::NeverFires(_)))
    }

    fn forbidden(&self, expected: &Expected) -> Option<Difference> {
        let Event::NeverFires(rule) = expected.event else { return None };
        let &(step, event) = self.happened.iter().find(|(_, it)| *it == Event::Fires(rule))?;
        let message = format!("{} {}, and never should", self.does(event), self.when(Some(step)));
        Some(Difference { step, message, span: Some(expected.span), missed: None })
    }

    fn line_by_line(&self) -> Option<Difference> {
        let mut wanted = self.wanted();
        for (index, &(step, event)) in self.happened.iter().enumerate() {
            let expected = wanted.next();
            match expected {
                Some(it) if it.event == event && it.step.is_none_or(|at| at == step) => continue,
                Some(it) if it.event == event || it.step.is_none_or(|at| at <= step) => {
                    let later = self.happened[index..].iter().find(|(_, later)| *later == it.event);
                    if later.is_none_or(|&(at, _)| at != step) || it.event == event {
                        return Some(self.missing(it, later.map(|&(at, _)| at), step));
                    }
                }
                _ => {}
            }
            let when = self.when(Some(step));
            let message =
                format!("{} {when}, which the trace does not have here", self.does(event));
            return Some(Difference {
                step,
                message,
                span: expected.map(|it| it.span),
                missed: None,
            });
        }
        wanted.next().map(|it| self.missing(it, None, self.now))
    }

    /// Other things may happen in between, and within a step the order does not count.
    fn in_order(&self) -> Option<Difference> {
        let numbered = self.happened.iter().enumerate();
        let mut left: BTreeSet<_> = numbered.map(|(nth, &(step, it))| (it, step, nth)).collect();
        let mut from = 0;
        for expected in self.wanted() {
            let key = (expected.event, expected.step.unwrap_or(from), 0);
            let is_it = |found: &(Event, Step, usize)| found.0 == expected.event;
            let next = left.range(key..).next().copied().filter(is_it);
            match next.filter(|found| expected.step.is_none_or(|at| at == found.1)) {
                Some(found) => (from, _) = (found.1, left.remove(&found)),
                None => {
                    let before = left.range(..key).next_back().copied().filter(is_it);
                    let instead = before.or(next).map(|(_, step, _)| step);
                    return Some(self.missing(expected, instead, self.now));
                }
            }
        }
        None
    }

    /// It happens at `instead` or not at all. Without a time of its own, it was due `by` then.
    fn missing(&self, expected: &Expected, instead: Option<Step>, by: Step) -> Difference {
        let due = expected.step.unwrap_or(by);
        let what = match expected.event {
            Event::Ends(it) => format!("the ending `{}`", self.net.endings[it].name()),
            Event::Fires(it) | Event::NeverFires(it) => {
                format!("`{}` to fire", self.net.rules[it].name())
            }
        };
        let outcome = match (instead, self.happened.last()) {
            (Some(step), _) if expected.step.is_none() => {
                format!("it comes out of order, {}", self.when(Some(step)))
            }
            (Some(step), _) => format!("it comes {}", self.when(Some(step))),
            (None, Some(&(step, last @ Event::Ends(_)))) => {
                format!("{} {} without it", self.does(last), self.when(Some(step)))
            }
            (None, _) => "it never comes".into(),
        };
        let message = format!(
            "expected {}, but {outcome}",
            [what, self.when(expected.step)].join(" ").trim_end()
        );
        let missed = Some(expected.event).filter(|_| instead.is_none_or(|step| step > due));
        Difference {
            step: due.min(instead.unwrap_or(due)),
            message,
            span: Some(expected.span),
            missed,
        }
    }

    fn does(&self, event: Event) -> String {
        match event {
            Event::Ends(it) => format!("the story ends with `{}`", self.net.endings[it].name()),
            Event::Fires(it) | Event::NeverFires(it) => {
                format!("`{}` fires", self.net.rules[it].name())
            }
        }
    }

    fn when(&self, step: Option<Step>) -> String {
        match step {
            Some(step) => format!("at {}", self.net.moment(step)),
            None => String::new(),
        }
    }
}
