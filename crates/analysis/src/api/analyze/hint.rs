//! `analyze --after`: the next command on the way to the win.

use std::sync::Arc;

use petriplot_engine::Plot;
use petriplot_engine::net::{Goal, Id, Named, Net};
use petriplot_engine::step::{Opening, View};
use serde::Serialize;

use super::{Win, winning};
use crate::analyze::{obey, shortest};
use crate::api::details::Details;
use crate::api::names::find;
use crate::api::{Error, Verdict};
use crate::check::Answer;
use crate::explore::Budget;
use crate::host::Context;

/// Where a [`hint`] is asked for. The default is the start of the game.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HintOptions {
    /// The ending that counts as the win. By default it is `win`, or else the first.
    pub ending: Option<String>,
    /// The commands that have been given, in turn.
    pub after: Vec<String>,
}

/// The way on to the win.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HintReport {
    /// The command to give next, if a way was found and needs one.
    pub hint: Option<String>,
    /// All the way.
    pub win: Win,
    #[doc(hidden)]
    #[serde(skip)]
    pub details: Details<(Arc<Net>, Id<Goal>, Answer)>,
}

impl HintReport {
    /// Whether the game can no longer be won.
    pub fn is_flawed(&self) -> bool {
        self.win.verdict == Verdict::Unattainable
    }

    /// Whether it is known if it can.
    pub fn is_complete(&self) -> bool {
        self.win.verdict != Verdict::Unknown
    }
}

/// Gives some commands, with the luck of seed 0, and finds the shortest way on to the win.
///
/// # Errors
///
/// If the plot does not go by turns or has no such ending, or a command is refused.
pub fn hint(plot: &Plot, options: &HintOptions, context: &Context) -> Result<HintReport, Error> {
    let (net, budget) = (&*plot.net, Budget::new(context));
    let Some(ending) = winning(net, options.ending.as_deref())?.filter(|_| net.turns) else {
        let message =
            "--after needs a plot of turns with an ending; `petriplot play` gives hints in others";
        return Err(Error::Options(message.into()));
    };
    let mut state = Opening::drawn(net, 0, &[]).state;
    for (command, number) in options.after.iter().zip(1..) {
        let will = find(&net.wills, "command", command)?;
        state = obey(net, &state, will).ok_or_else(|| {
            let cause = match (View { net, state: &state }).ending() {
                Some(ending) => format!("comes after the ending `{}`", net.endings[ending].name()),
                None => "is refused there".into(),
            };
            Error::Options(format!("command {number}, `{command}`, {cause}"))
        })?;
    }
    let way = shortest(net, Some(&state), ending, &budget);
    let win = Win::new(net, ending, &way);
    let hint = win.commands.iter().flatten().next().cloned();
    Ok(HintReport { hint, win, details: Details::new((Arc::clone(&plot.net), ending, way)) })
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<HintReport>("analyze-after");
}
