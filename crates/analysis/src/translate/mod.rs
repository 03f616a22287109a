//! Keeps the files of translators and actors in step with a plot.

mod ids;
mod matching;
mod po;
mod sheet;

pub use ids::{lines_without_id, refuse_shared_ids, with_ids};
pub use po::merge_po;
pub use sheet::Sheet;
