//! `petriplot::analysis`, called as a game's tools would call it.

mod analyze;
mod audit;
mod check;
mod convert;
mod debugger;
mod direct;
mod draw;
mod long_work;
mod odds;
mod run;
mod scenarios;
mod simulate;
mod states;
