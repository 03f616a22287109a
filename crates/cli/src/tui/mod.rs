//! `petriplot play`: a story in the terminal.
//!
//! A key or a click becomes a [`keys::Command`], which changes the [`App`], which `view` draws.
//! Only `terminal` touches the terminal. The play itself is [`petriplot_analysis::debugger`]. Work
//! that can take long is done a slice at a time or on another thread (`surveyor`), so keys wait only
//! for a reload or for one decision of the director's.

mod app;
mod arcs;
mod control;
mod decider;
mod dialog;
mod handover;
mod keys;
mod pace;
mod prompt;
mod selection;
mod surveyor;
mod terminal;
#[cfg(test)]
mod tests;
mod view;
mod watch;

pub use app::{App, Files};
pub use terminal::run;
