//! `petriplot::analysis`, called as a game's tools would call it.

mod check;
mod convert;
mod debugger;
mod direct;
mod draw;
mod long_work;
mod odds;
mod simulate;
mod states;
