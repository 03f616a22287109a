//! What is underlined: the errors and warnings of loading, and the flaws that a survey has proved.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Position,
    PublishDiagnosticsParams,
};
use petriplot_engine::Severity;

use crate::document::Document;
use crate::stories::Stories;
use crate::survey::{Flaw, Note};
use crate::workspace::Workspace;

/// Of a line that a reason is about, no more characters are quoted.
const MAX_QUOTED: usize = 100;

type ByUri = BTreeMap<String, Vec<Diagnostic>>;

/// What the editor has been told.
#[derive(Default)]
pub struct Published(ByUri);

impl Published {
    /// For the files whose diagnostics have changed, and those that were `edited`.
    pub fn update(
        &mut self,
        stories: &Stories,
        workspace: &mut Workspace,
        edited: BTreeSet<String>,
    ) -> Vec<PublishDiagnosticsParams> {
        let earlier = std::mem::replace(&mut self.0, gather(stories, workspace));
        let uris: BTreeSet<&String> = earlier.keys().chain(self.0.keys()).chain(&edited).collect();
        let is_news =
            |uri: &&String| edited.contains(*uri) || earlier.get(*uri) != self.0.get(*uri);
        let params = |uri: &String| PublishDiagnosticsParams {
            uri: uri.as_str().into(),
            version: None,
            diagnostics: self.0.get(uri).cloned().unwrap_or_default(),
        };
        uris.into_iter().filter(is_news).map(params).collect()
    }
}

fn gather(stories: &Stories, workspace: &mut Workspace) -> ByUri {
    let mut all = ByUri::new();
    let mut add = |document: &Document, diagnostic| {
        let known = all.entry(document.uri.0.clone()).or_default();
        // A file may be in several stories.
        known.extend((!known.contains(&diagnostic)).then_some(diagnostic));
    };
    let mut documents = HashMap::new();
    for story in stories.iter() {
        for found in &story.diagnostics {
            let path = if found.range().is_some() { Path::new(found.file()) } else { story.path() };
            if let Some(document) =
                documents.entry(path).or_insert_with(|| workspace.document(path))
            {
                add(document, of_loading(document, found));
            }
        }
    }
    for document in Vec::from_iter(workspace.buffers().map(Arc::clone)) {
        for note in stories.notes_in(&document.key) {
            note.flaw.iter().for_each(|it| add(&document, of_flaw(&document, note, it, workspace)));
        }
    }
    all
}

pub fn of_loading(document: &Document, found: &petriplot_engine::Diagnostic) -> Diagnostic {
    let message = match found.range() {
        Some(_) => found.message().to_owned(),
        None => format!("{}: {}", found.file(), found.message()),
    };
    let message = found.hint().map_or(message.clone(), |hint| format!("{message}\n{hint}"));
    let severity = match found.severity() {
        Severity::Warning => DiagnosticSeverity::Warning,
        _ => DiagnosticSeverity::Error,
    };
    Diagnostic {
        code: found.name().map(|name| Code::String(name.into())),
        ..new(document, found.range().unwrap_or_default(), severity, message)
    }
}

fn of_flaw(document: &Document, note: &Note, flaw: &Flaw, workspace: &mut Workspace) -> Diagnostic {
    let message = flaw.sentences().join("\n");
    // The message has the reasons, and each leads to its line.
    let related = flaw.reasons.iter().filter_map(|reason| {
        let file = workspace.document(&reason.file)?;
        let start = file.lines.offset(Position::new(reason.line.saturating_sub(1) as u32, 0));
        let line = start + file.lines.indent_at(start).len()..file.lines.line_at(start).end;
        let source = file.text()[line.clone()].chars().take(MAX_QUOTED).collect();
        Some(DiagnosticRelatedInformation::new(file.location(line), source))
    });
    if flaw.is_dead_code {
        let whole = document.elements_at(note.range.start).pop().map(|it| it.whole.range());
        let range = whole.unwrap_or(note.range.clone());
        let tags = Some(vec![DiagnosticTag::Unnecessary]);
        Diagnostic { tags, ..new(document, range, DiagnosticSeverity::Hint, message) }
    } else {
        let related_information = Some(related.collect());
        Diagnostic {
            related_information,
            ..new(document, note.range.clone(), DiagnosticSeverity::Warning, message)
        }
    }
}

fn new(
    document: &Document,
    range: Range<usize>,
    severity: DiagnosticSeverity,
    message: String,
) -> Diagnostic {
    Diagnostic {
        range: document.lines.range(range),
        severity: Some(severity),
        source: Some("petriplot".into()),
        message: message.into(),
        ..Diagnostic::default()
    }
}
