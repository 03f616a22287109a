//! The language server, with no transport: messages go into a [`Server`], and others come out.
//!
//! It opens no file, reads no clock and starts no thread, so the program and a WebAssembly build
//! run the same code. The slow work is a [`Job`], which the transport runs wherever it can stop it.
//!
//! Its items change freely between releases.

mod diagnostics;
mod document;
mod features;
mod gestures;
mod help;
mod lines;
mod names;
mod overlay;
mod paths;
mod project;
mod server;
mod settings;
mod stories;
mod survey;
#[cfg(test)]
mod tests;
mod workspace;

pub use gestures::Gesture;
pub use lsp_server::Message;
pub use paths::uri_of;
pub use server::Server;
pub use settings::Settings;
pub use survey::{Discovery, Job, Report};
pub use workspace::{is_passed_over, is_story_xml};
