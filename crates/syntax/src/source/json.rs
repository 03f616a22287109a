//! JSON files, with a fault reported at its place like any other.

use serde::de::DeserializeOwned;

use super::{FileId, Problem, Sources, Span};

impl Sources {
    /// Reads a file that should be `what`, such as "policy".
    pub fn json<T: DeserializeOwned>(&self, file: FileId, what: &str) -> Result<T, Problem> {
        let text = &self.file(file).text;
        serde_json::from_str(text).map_err(|cause| {
            let lines = text.split_inclusive('\n').take(cause.line().saturating_sub(1));
            let at = lines.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
            let (at, message) = (at.min(text.len()), cause.to_string());
            let cause = message.rsplit_once(" at line ").map_or(&*message, |it| it.0);
            let message = format!("this is no {what}, or a damaged one: {cause}");
            Problem::error(Span::new(file, at..at), message)
        })
    }
}
