//! Where a play first differs from what a scenario expects, and why.

use petriplot_engine::net::Net;
use petriplot_engine::step::Halt;
use petriplot_engine::trace::{self, Event, Trace, TraceFile};
use petriplot_engine::why::{self, Asker, Truth};
use petriplot_syntax::source::Span;
use serde::Serialize;

use crate::api::Reason;

/// Where a play first differs from what a scenario or a trace expects.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Difference {
    /// The step, from 0.
    pub step: i64,
    /// What was expected, and what happened.
    pub message: String,
    /// The file that expects otherwise, if one of its lines does.
    pub file: Option<String>,
    /// That line, from 1.
    pub line: Option<usize>,
    /// The tests of the plot that kept it from happening.
    pub why_not: Vec<Reason>,
    /// The step, as a time or a turn.
    #[doc(hidden)]
    #[serde(skip)]
    pub moment: String,
    /// The play was cut off before it could be told whether this is a difference.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_open: bool,
}

impl Difference {
    #[doc(hidden)]
    pub fn new(net: &Net, file: &TraceFile, trace: &Trace, difference: trace::Difference) -> Self {
        let mut why_not = Vec::new();
        if let Some(reason) = why_missed(net, trace, &difference) {
            blame(net, &reason, &mut why_not);
        }
        let trace::Difference { step, message, span, is_open, .. } = difference;
        Self {
            step,
            message,
            file: span.map(|span| file.sources.file(span.file).name.clone()),
            line: span.map(|span| file.sources.line(span)),
            why_not,
            moment: net.moment(step),
            is_open,
        }
    }

    /// For a line of a scenario that is among the sources of `net`.
    pub(super) fn at(net: &Net, step: i64, message: String, span: Span) -> Self {
        let (file, line) = (net.sources.file(span.file).name.clone(), net.sources.line(span));
        let (moment, why_not) = (net.moment(step), Vec::new());
        Self { step, message, file: Some(file), line: Some(line), why_not, moment, is_open: false }
    }
}

fn why_missed(net: &Net, trace: &Trace, difference: &trace::Difference) -> Option<why::Reason> {
    let (missed, step) = (difference.missed?, difference.step);
    let mut playback = trace.play(net, step, |_, _| Ok::<_, Halt>(())).ok()?;
    playback.idle_until(net, step).ok()?;
    let asker = Asker::new(net, &playback.run);
    // A command is made only as its step begins, so it is not on yet.
    let asker = playback.coming_command(net).map_or(asker, |will| asker.supposing(will));
    let reason = match missed {
        Event::Fires(rule) | Event::NeverFires(rule) => asker.action(rule),
        Event::Ends(ending) => asker.ending(ending),
    };
    (playback.now() == step).then_some(reason)
}

/// The single tests that are false or, if none is, those that hang on luck.
pub(super) fn blame(net: &Net, reason: &why::Reason, causes: &mut Vec<Reason>) {
    if reason.truth == Truth::Yes {
        return;
    } else if reason.parts.is_empty() {
        causes.push(Reason::new(net, reason.text.clone(), reason.span));
    }
    let parts = reason.parts.iter().filter(|part| part.truth == reason.truth);
    parts.for_each(|part| blame(net, part, causes));
}
