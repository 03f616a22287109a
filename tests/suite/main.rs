//! The program and the library, tried from outside. It is one binary, so that it links once.

#![cfg(feature = "cli")]

mod support;

mod adventures;
mod arithmetic;
mod cases;
mod checking;
mod commands;
mod convert;
mod directing;
mod drawings;
mod episodes;
mod exhaustive;
mod exports;
mod files;
mod formats;
mod guard;
mod harm;
mod library;
mod limits;
mod manual;
mod maps;
mod memory;
mod nets;
mod opening;
mod parameters;
mod patching;
mod people;
mod properties;
mod reports;
mod saves;
mod screen;
mod shorthand;
mod simulation;
mod slips;
mod story;
mod text;
mod text_form;
mod tokens;
mod traces;
mod translating;
mod troubles;
mod voice;
mod writing;
