//! The test kit's random plots, loaded by this build of the engine. The kit links another, whose
//! types are not these.

pub use petriplot_testkit::random_plot;

use crate::Plot;

pub fn for_random_plots(count: u64, mut property: impl FnMut(&Plot, u64)) {
    petriplot_testkit::for_each_text(count, random_plot, |xml, seed| {
        property(&Plot::parse("random.xml", xml).unwrap(), seed);
    });
}
