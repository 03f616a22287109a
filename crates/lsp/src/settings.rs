//! What the user can set. `docs/editors.md` describes each.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Whose odds are shown.
    pub player: String,
    /// In seconds, for the verdicts after one edit. With 0 there are none.
    pub time_limit: f64,
    pub leave_was: LeaveWas,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeaveWas {
    Ask,
    Always,
    Never,
}

impl Default for Settings {
    fn default() -> Self {
        Self { player: "explorer".into(), time_limit: 30.0, leave_was: LeaveWas::Ask }
    }
}
