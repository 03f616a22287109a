//! What the tests of all crates share: random inputs, and ways to try a property on them.
//!
//! A property is a closure that panics if it does not hold. It is tried on the inputs of the seeds
//! from 0 up, so every run tries the same ones, and a test can count what they covered. The first
//! input that fails is shrunk with proptest, and printed with its seed.
//!
//! A property must work on the input that it is handed, and not make it again from the seed:
//! [`text_of`] gives a plot's text. For a new kind of input, implement [`Case`].

mod case;
pub mod games;
pub mod maps;
mod panics;
mod random_drama;
mod random_net;
mod random_plot;
mod random_rivals;
mod random_shorthand;
mod random_threads;
mod runner;
pub mod sagas;
mod xml;

pub use case::Case;
pub use games::for_random_games;
pub use random_drama::random_drama;
pub use random_net::random_counter_net;
pub use random_plot::random_plot;
pub use random_rivals::random_rivals;
pub use random_threads::random_threads;
pub use runner::{cases, for_each_case, for_one_case, shrunk};
pub use xml::Xml;

use petriplot_engine::Plot;

/// Tries `property` on so many [`cases`] of a random plot, each with its seed.
pub fn for_random_plots(count: u64, property: impl FnMut(&Plot, u64)) {
    for_each_seed(count, random_plot, property);
}

/// The same for the plots that `write` makes.
pub fn for_each_seed(
    count: u64,
    write: impl Fn(u64) -> String,
    mut property: impl FnMut(&Plot, u64),
) {
    for_each_text(count, write, |xml, seed| {
        property(&Plot::parse("random.xml", xml).unwrap(), seed);
    });
}

/// The same, for a property of the plot's text.
pub fn for_each_text(
    count: u64,
    write: impl Fn(u64) -> String,
    mut property: impl FnMut(&str, u64),
) {
    for_each_case(count, |seed| Xml(write(seed)), |xml, seed| property(&xml.0, seed));
}

/// The text of the file that `plot` was loaded from.
pub fn text_of(plot: &Plot) -> &str {
    plot.net.sources.texts().next().unwrap()
}
