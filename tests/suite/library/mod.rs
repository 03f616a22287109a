//! `petriplot::analysis`, called as a game's tools would call it.

mod check;
mod debugger;
mod direct;
mod long_work;
mod odds;
mod simulate;
mod states;
