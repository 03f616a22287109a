//! Properties that span several crates.

mod directing;
mod episodes;
mod schema;
mod writing;
