//! What a gesture in a picture does to the text.

use petriplot_analysis::api::Error;
use serde_json::Value;

use crate::sources::Sources;

pub fn edit(_story: &Sources, request: Value) -> Result<Value, Error> {
    Err(Error::Options(format!("no gesture {request}")))
}
