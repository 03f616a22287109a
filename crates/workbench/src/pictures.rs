//! The pictures that the page shows.

use petriplot_analysis::api::Error;
use petriplot_analysis::host::Context;
use petriplot_engine::Plot;
use petriplot_render::draw::{DrawOptions, draw};
use serde_json::{Value, json};

/// The request has the fields of [`DrawOptions`].
pub fn picture(plot: &Plot, request: Value, context: &Context) -> Result<Value, Error> {
    let mut options: DrawOptions =
        serde_json::from_value(request).map_err(|it| Error::Options(it.to_string()))?;
    options.editing = true;
    Ok(json!({"svg": draw(plot, &options, context)?.text}))
}
