//! The C interface, which is also what a WebAssembly build exports. `wrappers/c/petriplot.h` is
//! generated from this folder, so the `///` comments here speak C.
//!
//! A pointer from C arrives as an `Option` of a reference, or as one of the types in `pointers`,
//! which alone follows raw pointers. The header says what a caller must promise.

#![allow(unsafe_code, reason = "exported symbols, and pointers from C")]
// The engine's enums are open to outside crates. This still finds a new case that C is not told of.
#![deny(clippy::wildcard_enum_match_arm)]

#[cfg(all(target_family = "wasm", feature = "analysis"))]
mod analysis;
mod calls;
#[cfg(all(target_family = "wasm", any(feature = "analysis", feature = "lsp")))]
mod clock;
#[cfg(all(target_family = "wasm", feature = "lsp"))]
mod editor;
mod effect;
mod guard;
mod handles;
mod language;
mod people;
mod pointers;
mod questions;
mod screen;
mod status;
#[cfg(test)]
mod tests;
#[cfg(target_family = "wasm")]
mod wasm;
