//! Compares a play with what its trace expects, and finds the first difference.

use std::collections::BTreeSet;

use petriplot_syntax::plot::{MAX_STEPS, Step};
use petriplot_syntax::source::{Span, list};

use super::{Beat, Event, Expected, Playback, Trace};
use crate::net::{Id, Named, Net, Rule};
use crate::step::{Halt, Outcome};

#[derive(Clone, Debug)]
pub struct Difference {
    pub step: Step,
    pub message: String,
    /// The line that expects otherwise, if one does.
    pub span: Option<Span>,
    /// What should have happened by `step`, and is worth a "why not?" there.
    pub missed: Option<Event>,
    /// The play was cut off before it could be told whether this is a difference.
    pub is_open: bool,
}

impl Difference {
    fn new(step: Step, message: String, span: Option<Span>) -> Self {
        Self { step, message, span, missed: None, is_open: false }
    }
}

/// Collects what happens in a playback.
pub struct Verifier<'a> {
    net: &'a Net,
    trace: &'a Trace,
    happened: Vec<(Step, Event)>,
    /// A move that could not be made, or a question that has no answer.
    error: Option<Difference>,
    now: Step,
    /// The play has no `until`, and neither ended nor came to rest.
    is_cut_off: bool,
}

impl Trace {
    /// The step at which a playback stops, if nothing stops it sooner.
    pub fn last_step(&self) -> Step {
        self.until.unwrap_or(MAX_STEPS)
    }

    /// The last step that it says anything about.
    pub fn last_named(&self) -> Step {
        let expected = self.expected.iter().filter_map(|it| it.step);
        self.moves.iter().map(|it| it.step).chain(expected).max().unwrap_or(0)
    }

    /// Plays it to its end, telling `watch` of each beat.
    pub fn play<E: From<Halt>>(
        &self,
        net: &Net,
        limit: Step,
        watch: impl FnMut(&Playback, &Beat) -> Result<(), E>,
    ) -> Result<Playback, E> {
        play_out(net, Playback::new(net, self), limit, watch)
    }

    pub fn first_difference(&self, net: &Net) -> Result<Option<Difference>, Halt> {
        let mut verifier = Verifier::new(net, self);
        let mut playback = Playback::new(net, self);
        let limit = self.until.unwrap_or_else(|| playback.bound(net, self.last_named() + 1));
        play_out(net, playback, limit, |playback, beat| {
            verifier.hear(playback, beat);
            Ok::<_, Halt>(())
        })?;
        Ok(verifier.first_difference())
    }
}

fn play_out<E: From<Halt>>(
    net: &Net,
    mut playback: Playback,
    limit: Step,
    mut watch: impl FnMut(&Playback, &Beat) -> Result<(), E>,
) -> Result<Playback, E> {
    loop {
        let beat = playback.next(net, limit)?;
        watch(&playback, &beat)?;
        match beat {
            Beat::Moved(_) | Beat::Refused(_) | Beat::Fired | Beat::Idle => {}
            Beat::NeedsAnswer(..) | Beat::Ended(_) | Beat::Waited | Beat::Stuck => {
                return Ok(playback);
            }
        }
    }
}

impl<'a> Verifier<'a> {
    pub fn new(net: &'a Net, trace: &'a Trace) -> Self {
        let mut verifier =
            Self { net, trace, happened: Vec::new(), error: None, now: 0, is_cut_off: false };
        verifier.hear_firings(0, &trace.open(net).outcome);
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
        if let Some((step, outcome)) = playback.fired_in(beat) {
            self.hear_firings(step, outcome);
        }
        let error = match beat {
            &Beat::Ended(ending) => return self.happened.push((now, Event::Ends(ending))),
            &Beat::Refused(will) => format!("the command `{}` is refused", net.wills[will].name()),
            Beat::NeedsAnswer(_, rivals) => {
                let rivals = list(rivals.iter().map(|&rule| net.rules[rule].name()), "or");
                format!("no `answer` picks {rivals} when the player is asked")
            }
            Beat::Waited => return self.is_cut_off = self.trace.until.is_none(),
            Beat::Moved(_) | Beat::Fired | Beat::Idle | Beat::Stuck => return,
        };
        let message = format!("{error} {}", self.when(Some(now)));
        self.error.get_or_insert(Difference::new(now, message, None));
    }

    pub fn first_difference(&self) -> Option<Difference> {
        let listed = if self.trace.is_whole { self.line_by_line() } else { self.in_order() };
        let forbidden = self.trace.expected.iter().filter_map(|it| self.forbidden(it));
        self.error
            .clone()
            .into_iter()
            .chain(forbidden)
            .chain(listed)
            .min_by_key(|it| (it.is_open, it.step))
    }

    fn wanted(&self) -> impl Iterator<Item = &Expected> {
        self.trace.expected.iter().filter(|it| !matches!(it.event, Event::NeverFires(_)))
    }

    fn forbidden(&self, expected: &Expected) -> Option<Difference> {
        let Event::NeverFires(rule) = expected.event else { return None };
        let fired = self.happened.iter().find(|(_, it)| *it == Event::Fires(rule));
        let Some(&(step, event)) = fired else {
            let question = format!("whether `{}` ever fires", self.net.rules[rule].name());
            return self.is_cut_off.then(|| self.open(expected, &question));
        };
        let message = format!("{} {}, and never should", self.does(event), self.when(Some(step)));
        Some(Difference::new(step, message, Some(expected.span)))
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
            return Some(Difference::new(step, message, expected.map(|it| it.span)));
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

    /// The expected event happens at `instead`, or not at all. If it has no time of its own, it was
    /// due `by` that step.
    fn missing(&self, expected: &Expected, instead: Option<Step>, by: Step) -> Difference {
        let due = expected.step.unwrap_or(by);
        let what = match expected.event {
            Event::Ends(it) => format!("the ending `{}`", self.net.endings[it].name()),
            Event::Fires(it) | Event::NeverFires(it) => {
                format!("`{}` to fire", self.net.rules[it].name())
            }
        };
        if self.is_cut_off && expected.step.is_none() {
            return self.open(expected, &format!("whether it is right to expect {what}"));
        }
        let outcome = match (instead, self.happened.last()) {
            (Some(step), _) if expected.step.is_none() => {
                format!("it comes out of order, {}", self.when(Some(step)))
            }
            (Some(step), _) => format!("it comes {}", self.when(Some(step))),
            (None, Some(&(step, last @ Event::Ends(_)))) => {
                format!("{} {} without it", self.does(last), self.when(Some(step)))
            }
            (None, _) if self.is_cut_off => "it does not come then".into(),
            (None, _) => match self.trace.until {
                Some(until) => {
                    format!("it has not come when the play stops, {}", self.when(Some(until)))
                }
                None => "it never comes".into(),
            },
        };
        let message = format!(
            "expected {}, but {outcome}",
            [what, self.when(expected.step)].join(" ").trim_end()
        );
        let missed = Some(expected.event).filter(|_| instead.is_none_or(|step| step > due));
        let step = due.min(instead.unwrap_or(due));
        Difference { missed, ..Difference::new(step, message, Some(expected.span)) }
    }

    fn open(&self, expected: &Expected, question: &str) -> Difference {
        let message = format!(
            "could not tell {question}: the story was still going {}, and was cut off; \
             `until` on the scenario says how long to play",
            self.when(Some(self.now))
        );
        Difference { is_open: true, ..Difference::new(self.now, message, Some(expected.span)) }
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
