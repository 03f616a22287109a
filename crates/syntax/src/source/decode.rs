//! Decodes a file before any parser sees it, so that all spans count bytes of UTF-8.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::{FileId, Problem, Span};

const SAVE: &str = "save the file as UTF-8";
const SAVE_OR_DECLARE: &str = r#"save the file as UTF-8, or declare its encoding on the first line, as in <?xml version="1.0" encoding="windows-1252"?>"#;

/// Decodes by the byte order mark, else by the XML declaration, else as UTF-8. If there is an
/// error, the text is only good for showing where it is.
pub fn decode(file: FileId, bytes: &[u8]) -> (String, Option<Problem>) {
    let declared = declared(bytes);
    let (text, used, is_damaged) = declared.as_ref().unwrap_or(&UTF_8).decode(bytes);
    let error = |needle: &str, message: String| {
        let at = text.find(needle).unwrap_or_default();
        Problem::error(Span::new(file, at..at + needle.len()), message)
    };
    let problem = if let Err(label) = &declared {
        Some(error(label, format!("unknown encoding `{label}`")).hint(SAVE_OR_DECLARE))
    } else if text.contains('\0') {
        let message = "this is not text: it has zero bytes, as UTF-16 with no byte order mark does";
        Some(error("\0", message.into()).hint(SAVE))
    } else if is_damaged {
        let hint = if text.trim_start().starts_with('<') { SAVE_OR_DECLARE } else { SAVE };
        Some(error("\u{FFFD}", format!("this is not {} text", used.name())).hint(hint))
    } else {
        None
    };
    (text.into_owned(), problem)
}

/// Encodes `text` as the file's `earlier` contents were encoded. A character that the encoding
/// lacks becomes a character reference.
pub fn encode_like(earlier: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) =
        Encoding::for_bom(earlier).unwrap_or((declared(earlier).unwrap_or(UTF_8), 0));
    let mut bytes = earlier[..mark].to_vec();
    // `encoding_rs` cannot write UTF-16.
    match encoding.name() {
        "UTF-16LE" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend_from_slice(&encoding.encode(text).0),
    }
    bytes
}

/// The encoding that the XML declaration names, or the name if it is unknown.
fn declared(bytes: &[u8]) -> Result<&'static Encoding, String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let head = head.trim_start();
    // Behind a byte order mark, the declaration has no say.
    let first = head.starts_with('<').then(|| Reader::from_str(head).read_event());
    let Some(Ok(Event::Decl(declaration))) = first else { return Ok(UTF_8) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it claims.
    Encoding::for_label_no_replacement(label.as_bytes())
        .map(Encoding::output_encoding)
        .ok_or_else(|| label.into_owned())
}
