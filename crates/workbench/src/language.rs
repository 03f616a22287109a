//! The language server, on the page's files. Each call returns the messages that it has for the page.

use std::path::Path;

use petriplot_engine::{Diagnostic, Severity};
use petriplot_lsp::{Message, Report, Server, uri_of};
use serde_json::{Value, from_value, json};

use crate::outline::{parts, title};
use crate::sources::{Sources, Texts, in_memory};

pub struct Language {
    server: Server,
    files: Texts,
}

impl Language {
    /// The files are on the server's disk, and each is opened by its first [`change`](Self::change).
    pub fn new(files: Texts, schema: &str) -> Self {
        let mut language = Self { server: Server::new(in_memory(&files), schema), files };
        let snippets = json!({"completion": {"completionItem": {"snippetSupport": true}}});
        let params = json!({"rootUri": "file:///", "capabilities": {"textDocument": snippets}});
        language.send(json!({"id": 0, "method": "initialize", "params": params}));
        language.server.flush();
        language
    }

    fn send(&mut self, message: Value) {
        self.server.handle(from_value(message).expect("it has the fields of a message"));
    }

    pub fn change(&mut self, files: Texts) -> Value {
        for (path, text) in files {
            let uri = uri_of(Path::new(&path));
            let document =
                json!({"uri": uri, "languageId": "petriplot", "version": 0, "text": text});
            self.send(
                json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
            );
            self.files.insert(path, text);
        }
        json!(self.server.flush())
    }

    pub fn talk(&mut self, message: Message) -> Value {
        self.server.handle(message);
        json!(self.server.flush())
    }

    pub fn receive(&mut self, reports: Vec<Report>) -> Value {
        reports.into_iter().for_each(|report| self.server.receive(report));
        json!(self.server.flush())
    }

    pub fn describe(&mut self, active: &str, main: Option<String>) -> Value {
        let main = self.main_for(active, main.filter(|it| self.files.contains_key(it)));
        let mut story = Sources { main, files: self.files.clone() };
        let plot = match story.load() {
            Ok(plot) => plot,
            Err(error) => {
                return json!({"main": story.main, "problems": problems(error.diagnostics())});
            }
        };
        let read = Vec::from_iter(plot.paths().filter_map(|it| plot.files.real_path(it).ok()));
        story.files.retain(|path, _| read.iter().any(|it| it == Path::new(path)));
        let net = &plot.net;
        let outline = json!({
            "title": title(&plot),
            "revision": self.server.revision_of(Path::new(&story.main)).unwrap_or_default(),
            "players": Vec::from_iter(net.players.names()),
            "parts": parts(&plot),
        });
        let problems = problems(plot.warnings());
        json!({"main": story.main, "problems": problems, "story": story, "outline": outline})
    }

    /// The server knows nothing of imported formats, each of which is a story by itself.
    fn main_for(&mut self, active: &str, main: Option<String>) -> String {
        let around = self.server.plots_around(Path::new(active));
        let around = Vec::from_iter(around.iter().map(|it| it.display().to_string()));
        let is_imported = [".pnfg", ".pnml", ".jucm"].iter().any(|it| active.ends_with(it));
        let kept = main.filter(|it| around.contains(it) || around.is_empty() && !is_imported);
        kept.or(around.into_iter().next()).unwrap_or(active.into())
    }
}

fn problems(found: &[Diagnostic]) -> Vec<Value> {
    let problem = |it: &Diagnostic| {
        json!({
            "isError": it.severity() == Severity::Error,
            "message": it.message(),
            "hint": it.hint(),
            "file": it.file(),
            "line": it.position().map_or(1, |it| it.0),
        })
    };
    found.iter().map(problem).collect()
}
