//! The pictures that the page shows.

use petriplot_analysis::api::Error;
use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_render::draw::{DrawOptions, draw};
use serde_json::{Value, json};

pub fn picture(plot: &Plot, _request: Value, context: &Context) -> Result<Value, Error> {
    Ok(json!({"svg": draw(plot, &DrawOptions::default(), context)?.text}))
}
