//! Between a file's bytes and the editor's text. A file is saved in the encoding, and with the line
//! ends, that it had.

use std::path::Path;

use petriplot_engine::MemoryFiles;
use petriplot_engine::trace::TraceFile;
use petriplot_lsp::is_story_xml;
use petriplot_syntax::source::{self, FileId, encode_like};
use serde_json::{Value, json};

/// JavaScript hands bytes over as a string, with a character for each.
fn bytes_of(string: &str) -> Vec<u8> {
    string.chars().map(|c| c as u8).collect()
}

/// The text, any reason why it cannot be read, and whether it is a `story`'s, a `trace` or `other`.
pub fn decode(path: &str, bytes: &str) -> Value {
    let bytes = bytes_of(bytes);
    let (text, problem) = source::decode(FileId::default(), &bytes);
    let problem = problem.map(|it| {
        let line = text[..it.span.range().start].matches('\n').count() + 1;
        let hint = it.hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        format!("{}, line {line}: {}{hint}", path.trim_start_matches('/'), it.message)
    });
    let files = MemoryFiles::from_iter([(path, &bytes)]);
    let is_xml = path.to_lowercase().ends_with(".xml");
    let kind = match TraceFile::load(&files, Path::new(path)) {
        Ok(file) if file.is_whole() => "trace",
        _ if is_xml && !is_story_xml(Path::new(path), &text) => "other",
        _ => "story",
    };
    json!({"text": text.replace("\r\n", "\n").replace('\r', "\n"), "problem": problem, "kind": kind})
}

pub fn encode(text: &str, earlier: &str) -> String {
    let earlier = bytes_of(earlier);
    let (was, _) = source::decode(FileId::default(), &earlier);
    let line_end = match was.find(['\r', '\n']).map(|at| &was[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    };
    encode_like(&earlier, &text.replace('\n', line_end)).into_iter().map(char::from).collect()
}
