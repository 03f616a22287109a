//! Hands each request to its feature.

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::{Position, Range, Uri};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Server, Stage};
use crate::features::{
    Asked, completion, fixes, formatting, hover, margin, navigation, outline, rename, tokens,
};
use crate::paths::path_of;

struct Refusal(ErrorCode, String);

type Answer = Result<Value, Refusal>;

impl Server {
    pub(super) fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = match (self.stage, method.as_str()) {
            (Stage::New, "initialize") => self.initialize(&params),
            (Stage::New, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "send `initialize` first".into()))
            }
            (Stage::Running, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Running, _) => self.about_document(&method, &params),
            _ => Err(Refusal(ErrorCode::InvalidRequest, "the server has shut down".into())),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn initialize(&mut self, params: &Value) -> Answer {
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        let folders = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = folders.map(|it| path_of(&it.into())).collect();
        self.workspace.folders.sort();
        self.workspace.folders.dedup();
        (self.client, self.stage) = (params["capabilities"].clone(), Stage::Running);
        let legend = json!({"tokenTypes": tokens::TYPES, "tokenModifiers": []});
        Ok(json!({
            "serverInfo": {"name": "petriplot", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                // Changes come in parts, since VS Code holds a whole text back for 200 ms.
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "completionProvider": {"triggerCharacters": ["<", "\"", "'", ".", "$", "{", "/"]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "renameProvider": {"prepareProvider": true},
                "inlayHintProvider": true,
                "semanticTokensProvider": {"legend": legend, "full": true},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        }))
    }

    fn about_document(&mut self, method: &str, params: &Value) -> Answer {
        let unknown = || Refusal(ErrorCode::MethodNotFound, format!("no method `{method}`"));
        let feature = method.strip_prefix("textDocument/").ok_or_else(unknown)?;
        let uri: Uri = field(params, "/textDocument/uri")?;
        let Some(document) = self.workspace.buffer(&uri) else { return Ok(Value::Null) };
        match feature {
            "references" | "rename" => self.workspace.search(),
            "codeAction" => self.load(),
            _ => {}
        }
        let (project, lines) = (self.workspace.project(&document), &document.lines);
        let Self { workspace, stories, help, .. } = &*self;
        let asked = &Asked { document: &document, project: &project, workspace, stories, help };
        let offset = || field(params, "/position").map(|it: Position| lines.offset(it));
        let refused = |cause: String| Refusal(ErrorCode::RequestFailed, cause);
        match feature {
            "completion" => {
                let has_snippets =
                    self.client_can("/textDocument/completion/completionItem/snippetSupport");
                answer(completion::complete(asked, offset()?, has_snippets))
            }
            "hover" => answer(hover::hover(asked, offset()?)),
            "definition" => answer(navigation::definition(asked, offset()?)),
            "references" => answer(navigation::references(
                asked,
                offset()?,
                field(params, "/context/includeDeclaration")?,
            )),
            "documentHighlight" => answer(navigation::highlights(asked, offset()?)),
            "documentSymbol" => answer(outline::outline(&document)),
            "formatting" => answer(formatting::format(&document)),
            "semanticTokens/full" => answer(tokens::tokens(asked)),
            "inlayHint" => answer(margin::hints(asked, field(params, "/range")?)),
            "codeAction" => {
                let Range { start, end } = field(params, "/range")?;
                answer(fixes::fixes(asked, lines.offset(start)..lines.offset(end)))
            }
            "prepareRename" => answer(rename::prepare(asked, offset()?).map_err(refused)?),
            "rename" => {
                let new: String = field(params, "/newName")?;
                let (edit, renamed) = rename::rename(asked, offset()?, &new).map_err(refused)?;
                self.was_offers.awaited = renamed;
                answer(edit)
            }
            _ => Err(unknown()),
        }
    }
}

fn field<T: DeserializeOwned>(params: &Value, pointer: &str) -> Result<T, Refusal> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|cause| Refusal(ErrorCode::InvalidParams, format!("`{pointer}`: {cause}")))
}

fn answer(result: impl Serialize) -> Answer {
    serde_json::to_value(result)
        .map_err(|cause| Refusal(ErrorCode::InternalError, cause.to_string()))
}
