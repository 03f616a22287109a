//! Results and plots written out: text, HTML, drawings, and nets for other checkers.
//!
//! Its items change freely between releases. The `petriplot` crate has those that are kept.

pub mod draw;
pub mod export;
pub mod report;
