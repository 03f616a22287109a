//! `petriplot::analysis`, called as a game's tools would call it.

mod check;
mod debugger;
mod long_work;
mod odds;
mod states;
