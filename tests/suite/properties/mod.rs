//! Properties that span several crates.

mod directing;
mod episodes;
mod expressions;
mod schema;
mod writing;
