//! What `petriplot test` says of each scenario.

use std::fmt::{self, Display};
use std::path::Path;

use petriplot_engine::net::Net;
use petriplot_engine::step::Halt;
use petriplot_engine::trace::{Difference, Event, Trace, TraceFile};
use petriplot_engine::why::{Asker, Reason, Truth};
use petriplot_syntax::source::{LoadError, Sources, Span, printable};
use serde_json::{Value, json};

use super::text::{BAD, DOUBTFUL, FAINT, GOOD, say, styled};

pub enum Verdict {
    Passed,
    Failed(Failed),
    /// The play was cut off first.
    Unknown(Failed),
    /// The file or its plot is wrong, or they do not fit.
    Unreadable(LoadError),
}

pub struct Failed {
    difference: Difference,
    time: String,
    /// Of the line that expects otherwise.
    place: Option<Place>,
    /// The tests that kept it from happening, each with its place in the plot.
    causes: Vec<(String, Place)>,
}

/// A line of a file.
struct Place {
    file: String,
    line: usize,
}

impl Place {
    fn of(sources: &Sources, span: Span) -> Self {
        Self { file: sources.file(span.file).name.clone(), line: sources.line(span) }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Failed {
    pub fn new(net: &Net, file: &TraceFile, trace: &Trace, difference: Difference) -> Self {
        let mut causes = Vec::new();
        if let Some(reason) = why_missed(net, trace, &difference) {
            blame(net, &reason, &mut causes);
        }
        let place = difference.span.map(|span| Place::of(&file.sources, span));
        Self { time: net.moment(difference.step), difference, place, causes }
    }

    pub fn is_open(&self) -> bool {
        self.difference.is_open
    }

    pub fn text(&self) -> String {
        let place = self.place.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        let mut text = format!("  {}\n", printable(&(place + &self.difference.message)));
        if !self.causes.is_empty() {
            say!(text, "  why not, at {}:", self.time);
        }
        for (cause, place) in &self.causes {
            say!(text, "    {}  {}", printable(cause), styled(FAINT, place));
        }
        text
    }

    pub fn json(&self) -> Value {
        let cause =
            |(text, at): &(_, Place)| json!({"text": text, "file": at.file, "line": at.line});
        json!({
            "step": self.difference.step,
            "message": self.difference.message,
            "file": self.place.as_ref().map(|it| &it.file),
            "line": self.place.as_ref().map(|it| it.line),
            "why_not": self.causes.iter().map(cause).collect::<Vec<_>>(),
        })
    }
}

fn why_missed(net: &Net, trace: &Trace, difference: &Difference) -> Option<Reason> {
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
fn blame(net: &Net, reason: &Reason, causes: &mut Vec<(String, Place)>) {
    if reason.truth == Truth::Yes {
        return;
    } else if reason.parts.is_empty() {
        causes.push((reason.text.clone(), Place::of(&net.sources, reason.span)));
    }
    let parts = reason.parts.iter().filter(|part| part.truth == reason.truth);
    parts.for_each(|part| blame(net, part, causes));
}

pub fn text(path: &Path, verdict: &Verdict) -> String {
    let name = printable(&path.to_string_lossy()).into_owned();
    match verdict {
        Verdict::Passed => format!("{}  {name}\n", styled(GOOD, "pass")),
        Verdict::Failed(failed) => format!("{}  {name}\n{}", styled(BAD, "FAIL"), failed.text()),
        Verdict::Unknown(open) => format!("{}  {name}\n{}", styled(DOUBTFUL, "????"), open.text()),
        Verdict::Unreadable(_) => format!("{}  {name}\n", styled(BAD, "FAIL")),
    }
}

pub fn summary(passed: usize, failed: usize, unknown: usize) -> String {
    let style = if failed > 0 {
        BAD
    } else if unknown > 0 {
        DOUBTFUL
    } else {
        GOOD
    };
    let rest = if unknown > 0 { format!(", {unknown} unknown") } else { String::new() };
    format!("\n{}\n", styled(style, format!("{passed} passed, {failed} failed{rest}")))
}

pub fn json(path: &Path, verdict: &Verdict) -> Value {
    let file = path.to_string_lossy();
    match verdict {
        Verdict::Passed => json!({"file": file, "verdict": "passed"}),
        Verdict::Failed(it) => json!({"file": file, "verdict": "failed", "difference": it.json()}),
        Verdict::Unknown(it) => {
            json!({"file": file, "verdict": "unknown", "difference": it.json()})
        }
        Verdict::Unreadable(it) => {
            json!({"file": file, "verdict": "error", "error": it.to_string()})
        }
    }
}
