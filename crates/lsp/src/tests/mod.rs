//! Sessions with the server, as an editor on Windows would have them.

mod completion;
mod errors;
mod margin;
mod names;
mod rename;

use std::collections::BTreeMap;

use lsp_server::{Message, Notification, Request, Response};
use lsp_types::{TextEdit, Uri};
use petriplot_analysis::host::Context;
use petriplot_syntax::source::MemoryFiles;
use serde_json::{Value, from_value, json};

use crate::Server;
use crate::features::edits::applied;
use crate::lines::Lines;
use crate::paths::path_of;

const FOLDER: &str = "c:/My Game/";

struct Editor {
    server: Server,
    /// Each file as the user sees it, by its name in [`FOLDER`].
    texts: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Vec<Value>>,
    /// The server's requests that are not yet answered.
    requests: Vec<Request>,
}

fn uri(name: &str) -> String {
    format!("file:///c%3A/My%20Game/{name}")
}

fn name_of(uri: &Value) -> String {
    let path = path_of(&Uri(uri.as_str().unwrap().into()));
    path.to_str().unwrap().strip_prefix(FOLDER).unwrap().into()
}

impl Editor {
    /// With those files on the disk, and the first of them open.
    fn new(files: &[(&str, &str)]) -> Self {
        let disk = MemoryFiles::from_iter(
            files.iter().map(|(name, text)| ([FOLDER, name].concat(), text)),
        );
        let mut editor = Self {
            server: Server::new(disk, include_str!("../../../../schemas/plot.xsd")),
            texts: files.iter().map(|&(name, text)| (name.into(), text.into())).collect(),
            diagnostics: BTreeMap::new(),
            requests: Vec::new(),
        };
        editor.request("initialize", json!({"rootUri": uri(""), "capabilities": {}})).unwrap();
        editor.set(files[0].0, files[0].1);
        editor
    }

    fn send(&mut self, message: impl Into<Message>) -> Option<Response> {
        self.server.handle(message.into());
        self.flush()
    }

    fn flush(&mut self) -> Option<Response> {
        let mut response = None;
        for message in self.server.flush() {
            match message {
                Message::Response(it) => response = Some(it),
                Message::Request(it) => self.requests.push(it),
                Message::Notification(Notification { method, params }) => {
                    assert_eq!(method, "textDocument/publishDiagnostics", "{params}");
                    let all = from_value(params["diagnostics"].clone()).unwrap();
                    self.diagnostics.insert(name_of(&params["uri"]), all);
                }
            }
        }
        response
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let response = self.send(Request::new(0.into(), method.into(), params)).unwrap();
        response.response_result.map_err(|it| it.message)
    }

    /// Opens a file, or changes it, and does not save it.
    fn set(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        let document =
            json!({"uri": uri(name), "languageId": "petriplot", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    fn replace(&mut self, name: &str, old: &str, new: &str) {
        assert!(self.texts[name].contains(old), "{old}");
        self.set(name, &self.texts[name].replacen(old, new, 1));
    }

    /// Asks about the first place where the file has `around`, whose `|` is the cursor.
    fn ask(
        &mut self,
        feature: &str,
        name: &str,
        around: &str,
        mut params: Value,
    ) -> Result<Value, String> {
        let text = &self.texts[name];
        let offset = text.find(&around.replace('|', "")).expect(around) + around.find('|').unwrap();
        let position = Lines::new(text.clone()).position(offset);
        params["textDocument"] = json!({"uri": uri(name)});
        (params["position"], params["range"]) =
            (json!(position), json!({"start": position, "end": position}));
        self.request(&format!("textDocument/{feature}"), params)
    }

    /// As `file:line:text`, with lines from 1.
    fn show(&self, name: &str, range: &Value) -> String {
        let (lines, range) =
            (Lines::new(self.texts[name].clone()), from_value(range.clone()).unwrap());
        let lsp_types::Range { start, end } = range;
        format!(
            "{name}:{}:{}",
            start.line + 1,
            &lines.text()[lines.offset(start)..lines.offset(end)]
        )
    }

    /// All that is underlined, each with the first line of its message.
    fn underlined(&self) -> Vec<String> {
        let all =
            self.diagnostics.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, it)));
        let message =
            |it: &Value| it["message"].as_str().unwrap().lines().next().unwrap().to_owned();
        all.map(|(name, it)| format!("{} ({})", self.show(name, &it["range"]), message(it)))
            .collect()
    }

    fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            self.apply_to(&name_of(&json!(uri)), edits);
        }
    }

    fn apply_to(&mut self, name: &str, edits: &Value) {
        let lines = Lines::new(self.texts[name].clone());
        let edit =
            |it: TextEdit| (lines.offset(it.range.start)..lines.offset(it.range.end), it.new_text);
        let edits: Vec<TextEdit> = from_value(edits.clone()).unwrap();
        self.set(name, &applied(lines.text(), edits.into_iter().map(edit).collect()));
    }

    /// Runs the background work to its end.
    fn survey(&mut self) {
        while let Some(job) = self.server.job() {
            job.run(&Context::untimed(1 << 28), |report| self.server.receive(report));
        }
        self.flush();
    }
}

const STORY: &str = "plot story
will dig
container magician
  token
episode old-mine from rescue.xml
  connect container hero to magician
variable coins 0..9

action reward, once
  ended old-mine with saved
  old_mine.depth > 0
  coins += 2
  > Two coins. You have {coins} coins.

ending rich
  coins >= 2
ending poor
  ended old-mine with lost
";

const RESCUE: &str = r#"<plot version="2">
  <will name="dig" shared="true"/>
  <container name="hero" shared="true"><token/></container>
  <container name="trapped"><token/></container>
  <variable name="depth" max="1"/>
  <action name="dig-out">
    <will name="dig"/><has in="hero"/><take from="trapped"/>
    <if test="0 &lt;= depth"/><set variable="depth" to="1"/>
  </action>
  <action name="air-runs-out"><take from="trapped" age="5m"/></action>
  <ending name="saved"><fired action="dig-out"/></ending>
  <ending name="lost"><fired action="air-runs-out"/></ending>
</plot>
"#;

const SCENARIO: &str = r#"<scenario version="1" plot="story.plot">
  <want will="dig"/><fires action="old-mine.dig-out"/><ends ending="rich"/>
</scenario>
"#;

const WORLD: &str = r#"<world version="1">
  <type name="tool" values="spade pick"/>
  <event name="used"><argument name="tool"/></event>
</world>
"#;

const BINDINGS: &str = r#"<bindings version="1" world="story.world.xml">
  <will name="dig"><event name="used" tool="spade"/></will>
  <effects of="reward"><keep/></effects>
</bindings>
"#;

/// A story in both forms with all that can go with it, and `first` open.
fn story(first: &str) -> Editor {
    let mut files = [
        ("story.plot", STORY),
        ("rescue.xml", RESCUE),
        ("rich.test.xml", SCENARIO),
        ("story.world.xml", WORLD),
        ("story.bindings.xml", BINDINGS),
    ];
    files.sort_by_key(|(name, _)| *name != first);
    Editor::new(&files)
}
