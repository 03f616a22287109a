//! Verdicts, odds and first firings, as inlay hints at the ends of their lines.

use lsp_types::{InlayHint, Range};

use super::Asked;
use crate::survey::Note;

pub fn hints(&Asked { document, stories, .. }: &Asked, within: Range) -> Vec<InlayHint> {
    let hint = |note: &Note| InlayHint {
        position: document.lines.position(document.lines.line_at(note.range.start).end),
        // Without the dot, it would read on from the line.
        label: format!("· {}", note.label).into(),
        tooltip: Some(note.sentences().join("\n")).filter(|it| !it.is_empty()).map(Into::into),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    };
    let all = stories.notes_in(&document.key).filter(|it| !it.label.is_empty()).map(hint);
    all.filter(|it| (within.start.line..=within.end.line).contains(&it.position.line)).collect()
}
