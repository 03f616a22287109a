//! The test kit's random plots, loaded by this build of the engine. The kit links another, whose
//! types are not these.

use std::time::Duration;

use petriplot_testkit::{for_each_text, random_plot};

use crate::{Plot, Story};

pub fn for_random_plots(count: u64, property: impl FnMut(&Plot, u64)) {
    for_each_seed(count, random_plot, property);
}

pub fn for_each_seed(count: u64, write: fn(u64) -> String, mut property: impl FnMut(&Plot, u64)) {
    for_each_text(count, write, |xml, seed| {
        property(&Plot::parse("random.xml", xml).unwrap(), seed);
    });
}

/// The text of the file that `plot` was loaded from.
pub fn text_of(plot: &Plot) -> &str {
    plot.net.sources.texts().next().unwrap()
}

/// As much of the story's time as so many seconds would be if its steps were minutes.
pub fn scaled(story: &Story, seconds: u64) -> Duration {
    Duration::from_millis(seconds * story.plot().net.clock.step.unsigned_abs() / 60)
}
