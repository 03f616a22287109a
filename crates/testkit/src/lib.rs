//! What the tests of all crates share: random plots, and ways to try a property on them.

pub mod games;
mod random_drama;
mod random_net;
mod random_plot;

pub use games::for_random_games;
pub use random_drama::random_drama;
pub use random_net::random_counter_net;
pub use random_plot::random_plot;

use petriplot_engine::Plot;

/// So many, or `PETRIPLOT_CASES` times as many.
pub fn cases(count: u64) -> u64 {
    count * std::env::var("PETRIPLOT_CASES").map_or(1, |times| times.parse().unwrap())
}

/// Tries `property` on so many [`cases`] of a random plot. A failure prints the plot, which its
/// seed always gives again.
pub fn for_random_plots(count: u64, property: impl FnMut(&Plot, u64)) {
    for_each_seed(count, random_plot, property);
}

/// The same for the plots that `write` makes.
pub fn for_each_seed(count: u64, write: fn(u64) -> String, mut property: impl FnMut(&Plot, u64)) {
    for_each_text(count, write, |xml, seed| {
        property(&Plot::parse("random.xml", xml).unwrap(), seed);
    });
}

/// The same, for a property of the plot's text.
pub fn for_each_text(count: u64, write: fn(u64) -> String, mut property: impl FnMut(&str, u64)) {
    for seed in 0..cases(count) {
        let xml = write(seed);
        let _shown = ShownOnPanic(format!("random plot {seed}:\n{xml}"));
        property(&xml, seed);
    }
}

struct ShownOnPanic(String);

impl Drop for ShownOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}
