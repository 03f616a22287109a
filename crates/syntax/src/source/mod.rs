//! Reads every input file: decodes bytes to text, parses XML to a tree with spans, and reports
//! problems at those spans.

mod decode;
mod diagnostic;
mod files;
mod host;
mod json;
mod map_options;
mod problem;
mod slip;
mod tag;
pub mod xml;

pub use decode::decode;
pub use decode::encode_like;
pub use diagnostic::{Diagnostic, LoadError, Severity};
pub use files::{FileId, Sources, Span};
pub use host::{Files, MemoryFiles};
pub use map_options::{MapOptions, Markers};
pub use problem::{Problem, Problems, list, nearest, printable};
pub use slip::{Intended, Slip};
pub(crate) use tag::Escaped;
pub use tag::Tag;
