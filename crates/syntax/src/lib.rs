//! A plot as its author wrote it: from bytes to a [`plot::Manuscript`] and back, with diagnostics.
//!
//! Its items change freely between releases. The `petriplot` crate has those that are kept.

pub mod compose;
pub mod form;
pub mod lower;
pub mod plot;
pub mod source;
