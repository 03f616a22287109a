//! `petriplot play`: a story in the terminal.
//!
//! A key or a click becomes a [`keys::Command`], which changes the [`App`], which `view` draws.
//! Only `terminal` touches the terminal. Work that can take long is done a slice at a time
//! (`session`) or on another thread (`outlook`), so keys wait only for a reload or for one
//! decision of the director's.

mod app;
mod control;
mod dialog;
mod handover;
mod keys;
mod node;
mod outlook;
mod pace;
mod prompt;
mod selection;
mod session;
mod terminal;
#[cfg(test)]
mod tests;
mod view;
mod watch;

pub use app::{App, Files};
pub use terminal::run;
