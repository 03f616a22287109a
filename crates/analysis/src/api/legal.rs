//! `legal`: the events that may come next.

use petriplot_engine::Plot;
use serde::Serialize;

use super::Error;
use super::audit::explained;
use super::details::Details;
use crate::audit::{self, Call, Entry, TimeReader, Verdict, is_known};
use crate::explore::Budget;
use crate::host::Context;
use crate::wording::limits::luck_not_searched;

/// Where [`legal`] is asked. The default is the start of the story.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LegalOptions {
    /// The events to call first. In a timed plot each may follow its time: `16:05 enter`.
    pub after: Vec<String>,
    /// In a timed plot, the time to wait until after that.
    pub at: Option<String>,
    /// The seed that the game's story had. With none, an event is legal if any luck allows it.
    pub seed: Option<u64>,
}

/// The events that may come next, or the first of those given that may not.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(into = "Printed")]
#[non_exhaustive]
pub struct LegalReport {
    /// The first of the given events that is not legal, if one is not.
    pub illegal: Option<String>,
    /// Its place among them, from 0.
    pub index: Option<usize>,
    /// What may come next, or in its place, sorted. While the story asks, these are the answers.
    pub legal: Vec<String>,
    /// The ending that the story has come to, if that is certain.
    pub ending: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<(Plot, Verdict)>,
}

/// JSON has one of two shapes.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged)]
enum Printed {
    /// The events that may come next, and the ending that the story has come to if that is certain.
    Next { legal: Vec<String>, ending: Option<String> },
    /// The first event that is not legal, its place from 0, and what could have come instead.
    Illegal { illegal: String, index: usize, legal: Vec<String> },
}

impl From<LegalReport> for Printed {
    fn from(LegalReport { illegal, index, legal, ending, .. }: LegalReport) -> Self {
        match illegal.zip(index) {
            None => Self::Next { legal, ending },
            Some((illegal, index)) => Self::Illegal { illegal, index, legal },
        }
    }
}

impl LegalReport {
    /// Whether one of the given events is not legal.
    pub fn is_flawed(&self) -> bool {
        self.illegal.is_some()
    }

    /// Whether what is legal next depends on luck, so that this is all that some luck allows.
    pub fn depends_on_luck(&self) -> bool {
        matches!(&self.details.1, Verdict::InSequence(outlook) if outlook.varies)
    }
}

/// Lists the events that may come next.
///
/// # Errors
///
/// If a time cannot be read. A part of the list would mislead, so a limit or cancelling gives
/// [`Error::Limit`].
pub fn legal(plot: &Plot, options: &LegalOptions, context: &Context) -> Result<LegalReport, Error> {
    let entries: Vec<Entry> =
        options.after.iter().map(|it| Entry::of_line(it, |name| is_known(plot, name))).collect();
    let mut times = TimeReader::default();
    let mut step = |time: &Option<String>| match time {
        Some(time) if plot.net.turns => {
            Err(Error::Options(format!("`{time}` is a time, and this plot goes by turns")))
        }
        Some(time) => (times.step(&plot.net, time).map(Some))
            .map_err(|cause| Error::Options(format!("`{time}` {cause}"))),
        None => Ok(None),
    };
    let calls = entries.iter().map(|it| Ok(Call { event: &it.event, step: step(&it.time)? }));
    let calls: Vec<Call> = calls.collect::<Result<_, Error>>()?;
    let until = step(&options.at)?.unwrap_or(0);
    let verdict = match options.seed {
        Some(seed) => audit::replay(plot, seed, &calls, until),
        None => audit::legal(plot, &calls, until, &mut Budget::new(context)),
    };
    let verdict = verdict.map_err(explained)?;
    let (index, legal, ending) = match &verdict {
        Verdict::InSequence(outlook) => (None, &outlook.legal, outlook.ending()),
        Verdict::Breach(breach) => (Some(breach.index), &breach.legal, None),
        &Verdict::Unknown(limit, _) => {
            let cause = luck_not_searched(limit);
            return Err(Error::Limit(format!("what is legal is unknown. {cause}")));
        }
    };
    Ok(LegalReport {
        illegal: index.map(|index| entries[index].event.clone()),
        index,
        legal: legal.iter().cloned().collect(),
        ending: ending.map(String::from),
        details: Details::new((plot.clone(), verdict)),
    })
}

#[test]
fn schemas_are_current() {
    super::schemas::assert_current::<LegalReport>("legal");
}
