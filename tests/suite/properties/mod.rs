//! Properties that span several crates.

mod calendar;
mod directing;
mod episodes;
mod expressions;
mod forms;
mod schema;
mod writing;
