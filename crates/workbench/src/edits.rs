//! What a gesture in a picture does to the text.

use petriplot_analysis::api::Error;
use petriplot_lsp::Gesture;
use serde_json::{Value, json};

use crate::sources::Sources;

pub fn edit(story: &Sources, request: Value) -> Result<Value, Error> {
    let gesture: Gesture =
        serde_json::from_value(request).map_err(|it| Error::Options(it.to_string()))?;
    Ok(json!({"files": gesture.apply(&story.main, &story.files).map_err(Error::Refused)?}))
}
