//! `petriplot::analysis`, called as a game's tools would call it.

mod debugger;
