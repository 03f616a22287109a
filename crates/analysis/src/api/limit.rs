//! What can stop work early.

use serde::Serialize;

use crate::explore::{self, Stop};

/// What stopped the work early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// The time limit.
    Time,
    /// The memory limit.
    Memory,
    /// The most work that is done within that memory limit.
    Work,
    /// It was cancelled, as by Ctrl-C.
    Interrupt,
    /// A container overflows, or an action can share its tokens out in too many ways.
    Tokens,
}

/// All that the program prints if it passes a limit before it has a report.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[doc(hidden)]
pub struct NoReport {
    /// The limit that it passed.
    pub limit: Limit,
}

#[doc(hidden)]
impl From<explore::Limit> for Limit {
    fn from(limit: explore::Limit) -> Self {
        match limit {
            explore::Limit::Time => Self::Time,
            explore::Limit::Memory => Self::Memory,
            explore::Limit::Work => Self::Work,
            explore::Limit::Interrupt => Self::Interrupt,
        }
    }
}

#[doc(hidden)]
impl From<&Stop> for Limit {
    fn from(stop: &Stop) -> Self {
        match *stop {
            Stop::At(limit) => limit.into(),
            Stop::Halted(_) => Self::Tokens,
        }
    }
}

#[test]
fn schemas_are_current() {
    super::schemas::assert_current::<NoReport>("limit");
}
