//! The program and the library, tried from outside. It is one binary, so that it links once.

#![cfg(feature = "cli")]

mod support;

mod cases;
mod commands;
mod nets;
mod parameters;
mod slips;
mod saves;
mod story;
mod simulation;
mod tokens;
