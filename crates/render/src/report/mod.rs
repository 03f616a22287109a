//! Results as text for a person and as JSON for a script. The text carries colours, which are
//! stripped on the way out where they are not wanted.

pub mod analysis;
pub mod audit;
pub mod check;
pub mod columns;
pub mod comparison;
pub mod conversion;
pub mod difficulty;
pub mod direction;
pub mod html;
pub mod odds;
pub mod play;
pub mod playthrough;
pub mod scenario;
pub mod simulation;
pub mod states;
pub mod text;
mod to_text;

pub use to_text::ToText;
