//! Bytes to text, before any parser sees them, so that all spans count the same thing.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{FileId, Problem, Span};

/// The text, as far as it can be read, and what is wrong with its encoding if anything is.
pub fn decode(file: FileId, bytes: &[u8]) -> (String, Option<Problem>) {
    let (encoding, body) = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, bom)), _) => (Ok(encoding), &bytes[bom..]),
        (None, [1..=127, 0, ..]) => (Ok(UTF_16LE), bytes),
        (None, [0, 1..=127, ..]) => (Ok(UTF_16BE), bytes),
        (None, _) => (declared(bytes), bytes),
    };
    let (text, damaged) = encoding.as_ref().unwrap_or(&UTF_8).decode_without_bom_handling(body);
    let first = |needle: &str| {
        let at = text.find(needle).unwrap_or_default();
        Span::new(file, at..at + needle.len())
    };
    let problem = match encoding {
        Err(label) => Some(Problem::error(first(&label), format!("unknown encoding `{label}`"))),
        Ok(encoding) => damaged.then(|| {
            Problem::error(first("\u{FFFD}"), format!("this is not {} text", encoding.name()))
        }),
    };
    let hint = r#"save the file as UTF-8, or name its encoding: <?xml version="1.0" encoding="windows-1252"?>"#;
    (text.into_owned(), problem.map(|problem| problem.hint(hint)))
}

/// The encoding that the XML declaration names, or the name if it is unknown.
fn declared(bytes: &[u8]) -> Result<&'static Encoding, String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let label = head.trim_start().strip_prefix("<?xml").and_then(|rest| {
        rest.split("?>").next()?.split_once("encoding")?.1.split(['"', '\'']).nth(1)
    });
    let Some(label) = label else { return Ok(UTF_8) };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it claims.
    Encoding::for_label_no_replacement(label.as_bytes())
        .map(Encoding::output_encoding)
        .ok_or_else(|| label.to_owned())
}
