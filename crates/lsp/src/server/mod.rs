//! The state of a session, and the notifications that change it.

mod requests;
mod was;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_server::{Message, Notification, Request, RequestId};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams, MessageType,
    ShowMessageParams, TextDocumentContentChangeEvent, Uri,
};
use petriplot_syntax::source::Files;
use serde::Serialize;
use serde_json::{Value, from_value, json};

use self::was::WasOffers;
use crate::diagnostics::Published;
use crate::document::Format;
use crate::help::Help;
use crate::lines::Lines;
use crate::paths::path_of;
use crate::settings::Settings;
use crate::stories::Stories;
use crate::survey::{Job, Report};
use crate::workspace::Workspace;

/// A language server that does nothing until it is called.
///
/// Its transport hands it each message that has come, and then sends what [`flush`](Self::flush)
/// returns. It runs the [`job`](Self::job) that is [`wanted`](Self::wanted), and stops that as soon as
/// another one is, or none.
pub struct Server {
    workspace: Workspace,
    stories: Stories,
    help: Help,
    settings: Settings,
    /// What the editor can do, as it told in `initialize`.
    client: Value,
    stage: Stage,
    published: Published,
    /// The URIs of the files that were edited since diagnostics were last sent.
    edited: BTreeSet<String>,
    /// Whether a file has changed since the stories were loaded.
    is_stale: bool,
    /// Whether the editor has yet to hear of a change in diagnostics or in the margin.
    has_news: bool,
    was_offers: WasOffers,
    requests_sent: i32,
    outbox: Vec<Message>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    New,
    Running,
    ShutDown,
    Exited { was_shut_down: bool },
}

impl Server {
    /// `disk` has the files that are not open. `schema` is the text of `plot.xsd`, for its help.
    pub fn new(disk: impl Files + 'static, schema: &str) -> Self {
        Self {
            workspace: Workspace::new(Arc::new(disk)),
            stories: Stories::default(),
            help: Help::new(schema),
            settings: Settings::default(),
            client: Value::Null,
            stage: Stage::New,
            published: Published::default(),
            edited: BTreeSet::new(),
            is_stale: false,
            has_news: false,
            was_offers: WasOffers::default(),
            requests_sent: 0,
            outbox: Vec::new(),
        }
    }

    /// Takes a message from the editor. An edit costs little until the next [`flush`](Self::flush).
    pub fn handle(&mut self, message: Message) {
        match message {
            Message::Request(request) => {
                let response = self.respond(request);
                self.outbox.push(response.into());
            }
            Message::Response(response) => self.hear_about_was(response),
            Message::Notification(Notification { method, .. }) if method == "exit" => {
                self.stage = Stage::Exited { was_shut_down: self.stage == Stage::ShutDown };
            }
            Message::Notification(Notification { method, params })
                if self.stage == Stage::Running =>
            {
                if let Err(cause) = self.notice(&method, params) {
                    let message = format!("petriplot cannot read `{method}`: {cause}");
                    self.notify(
                        "window/showMessage",
                        ShowMessageParams::new(MessageType::Error, message),
                    );
                }
            }
            Message::Notification(_) => {}
        }
    }

    /// Takes what a job has found.
    pub fn receive(&mut self, report: Report) {
        self.has_news |= self.stories.receive(report);
    }

    /// Loads what has changed, and returns all that is to be sent to the editor.
    pub fn flush(&mut self) -> Vec<Message> {
        self.load();
        if std::mem::take(&mut self.has_news) && self.stage == Stage::Running {
            let edited = std::mem::take(&mut self.edited);
            for params in self.published.update(&self.stories, &mut self.workspace, edited) {
                self.notify("textDocument/publishDiagnostics", params);
            }
            if self.client_can("/workspace/inlayHint/refreshSupport") {
                self.request("workspace/inlayHint/refresh", ());
            }
            self.offer_was();
        }
        std::mem::take(&mut self.outbox)
    }

    /// The revision of the job that should be running.
    pub fn wanted(&self) -> Option<u64> {
        self.stories
            .wanted()
            .filter(|_| self.stage == Stage::Running && self.settings.time_limit > 0.0)
    }

    /// That job.
    pub fn job(&mut self) -> Option<Job> {
        self.wanted().and_then(|_| self.stories.job(&mut self.workspace, &self.settings))
    }

    /// The outermost plots that an open file is a part of, tests or binds.
    pub fn plots_around(&mut self, path: &Path) -> Vec<PathBuf> {
        let document = self.workspace.document(path).filter(|it| it.format.is_some());
        let Some(document) = document else { return Vec::new() };
        let project = self.workspace.project(&document);
        let outermost = project.outermost(project.plot_of(&document)).into_iter();
        let plots = outermost.map(|it| project.plot_of(it));
        plots.filter(|it| it.format == Some(Format::Plot)).map(|it| it.path.clone()).collect()
    }

    /// The revision that a job on the plot at `path` must have, for its reports to be taken.
    pub fn revision_of(&self, path: &Path) -> Option<u64> {
        self.stories.revision_of(&self.workspace.key(path))
    }

    /// Once the editor has said to exit: whether it had asked to shut down first, as it should.
    pub fn exit(&self) -> Option<bool> {
        let Stage::Exited { was_shut_down } = self.stage else { return None };
        Some(was_shut_down)
    }

    fn load(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.stories.load(&mut self.workspace);
            self.has_news = true;
        }
    }

    fn notice(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            "initialized" => self.watch_files(),
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.set_text(opened.uri, opened.text);
            }
            "textDocument/didChange" => {
                let params: DidChangeTextDocumentParams = from_value(params)?;
                let uri = params.text_document.text_document_identifier.uri;
                if let Some(text) = self.workspace.text(&uri) {
                    self.set_text(
                        uri,
                        params.content_changes.into_iter().fold(text.into(), changed),
                    );
                }
            }
            // A file that is new on the disk may turn out to have another real path.
            "textDocument/didSave" => {
                let uri = from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri;
                if let Some(saved) = self.workspace.buffer(&uri) {
                    self.set_text(uri, saved.text().into());
                }
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.workspace.close(&uri).inspect(|key| self.stories.forget(key));
                self.is_stale = true;
            }
            "workspace/didChangeWatchedFiles" => {
                for change in from_value::<DidChangeWatchedFilesParams>(params)?.changes {
                    let path = path_of(&change.uri);
                    let key = self.workspace.key(&path);
                    if !self.workspace.is_open(&key) {
                        self.workspace.notice(&path);
                        self.stories.forget(&key);
                        self.is_stale = true;
                    }
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                let folders = &mut self.workspace.folders;
                folders.retain(|it| event.removed.iter().all(|gone| path_of(&gone.uri) != *it));
                folders.extend(event.added.iter().map(|it| path_of(&it.uri)));
                self.workspace.search();
                self.is_stale = true;
            }
            "workspace/didChangeConfiguration" => {
                let Some(settings) = params.pointer("/settings/petriplot") else { return Ok(()) };
                let settings = from_value(settings.clone())?;
                if self.settings != settings {
                    (self.settings, self.is_stale) = (settings, true);
                    self.stories.forget_all();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_text(&mut self, uri: Uri, text: String) {
        self.workspace.set_buffer(uri.clone(), text).inspect(|key| self.stories.forget(key));
        if let Some(document) = self.workspace.buffer(&uri) {
            self.stories.focus = Some(document.key.clone());
            self.edited.insert(uri.0);
        }
        self.is_stale = true;
    }

    fn watch_files(&mut self) {
        if self.client_can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let watchers = json!({"watchers": [{"globPattern": "**/*.{plot,xml}"}]});
            let method = "workspace/didChangeWatchedFiles";
            let registration = json!({"id": method, "method": method, "registerOptions": watchers});
            self.request("client/registerCapability", json!({"registrations": [registration]}));
        }
    }

    fn client_can(&self, capability: &str) -> bool {
        self.client.pointer(capability) == Some(&Value::Bool(true))
    }

    fn notify(&mut self, method: &str, params: impl Serialize) {
        self.outbox.push(Notification::new(method.into(), params).into());
    }

    fn request(&mut self, method: &str, params: impl Serialize) -> RequestId {
        self.requests_sent += 1;
        self.outbox.push(Request::new(self.requests_sent.into(), method.into(), params).into());
        self.requests_sent.into()
    }
}

fn changed(text: String, change: TextDocumentContentChangeEvent) -> String {
    match change {
        TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => whole.text,
        TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
            let lines = Lines::new(text);
            let [start, end] = [part.range.start, part.range.end].map(|it| lines.offset(it));
            [&lines.text()[..start], &part.text, &lines.text()[end.max(start)..]].concat()
        }
    }
}
