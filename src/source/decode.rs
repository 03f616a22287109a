//! Bytes to text, before any parser sees them, so that all spans count the same thing.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{FileId, Problem, Span};

const HINT: &str = r#"save the file as UTF-8, or name its encoding: <?xml version="1.0" encoding="windows-1252"?>"#;

/// The text, as far as it can be read. The problem is an error, or a warning if the encoding had
/// to be guessed.
pub fn decode(file: FileId, bytes: &[u8]) -> (String, Option<Problem>) {
    let (encoding, body) = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, bom)), _) => (Ok(encoding), &bytes[bom..]),
        (None, [1..=127, 0, ..]) => (Ok(UTF_16LE), bytes),
        (None, [0, 1..=127, ..]) => (Ok(UTF_16BE), bytes),
        (None, _) => (declared(bytes), bytes),
    };
    // An editor saves in its own encoding, whatever the file declares.
    let has_utf8 = || body.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let guess = match encoding {
        _ if body.is_ascii() || body.len() < bytes.len() => None,
        Ok(it) if it == UTF_8 && !has_utf8() => Some(guess(body)),
        Ok(it) if it.is_single_byte() && str::from_utf8(body).is_ok() => Some(UTF_8),
        _ => None,
    };
    let used = guess.or(encoding.clone().ok()).unwrap_or(UTF_8);
    let (text, is_damaged) = used.decode_without_bom_handling(body);
    let first = |needle: &str| {
        let at = text.find(needle).unwrap_or_default();
        Span::new(file, at..at + needle.len())
    };
    let problem = match (encoding, text.matches(|c: char| !c.is_ascii()).next()) {
        (Err(label), _) => {
            Some(Problem::error(first(&label), format!("unknown encoding `{label}`")))
        }
        _ if is_damaged => {
            Some(Problem::error(first("\u{FFFD}"), format!("this is not {} text", used.name())))
        }
        (Ok(expected), Some(letter)) if guess.is_some() => {
            let (expected, used) = (expected.name(), used.name());
            let message = format!("this is not {expected}; read as {used}, it is `{letter}`");
            Some(Problem::warning(first(letter), message))
        }
        _ => None,
    };
    (text.into_owned(), problem.map(|problem| problem.hint(HINT)))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A megabyte from the first accent on tells all that more would.
    let from = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    detector.feed(&bytes[from..bytes.len().min(from + (1 << 20))], false);
    detector.guess(None, Utf8Detection::Deny)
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
