//! The language server and the workbench's core, for a WebAssembly build with the feature `lsp` or
//! `workbench`. All goes in and out as JSON. `editors/vscode/src/core.ts` is the other side.

use std::cell::RefCell;
use std::ffi::CString;
use std::io::{self, Cursor, Read};
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};

use petriplot_analysis::host::Context;
use petriplot_lsp::{Job, Server};
use serde_json::{Value, from_value, json};

use super::clock::JavaScript;
use super::pointers::{Text, c_string};
use super::status::{Attempt, Failure, Status, place, shielded};
use crate::Files;

#[link(wasm_import_module = "petriplot")]
unsafe extern "C" {
    /// Asks about a path, by the number of a [`Query`]. Returns 0 if the answer is an error's message.
    safe fn query(query: u32, path: Text) -> u32;
    /// The length of the last answer.
    safe fn answer_length() -> usize;
    /// Copies that to `start`.
    fn copy_answer(start: *mut u8);
    /// Takes a report of the job that is running.
    safe fn report(json: Text);
}

const SCHEMA: &str = include_str!("../../schemas/plot.xsd");

enum Query {
    Contents,
    RealPath,
    /// With a `/` between each two.
    Names,
}

/// The files that JavaScript can reach.
struct HostFiles;

fn ask(what: Query, path: &Path) -> io::Result<Vec<u8>> {
    let has_failed = query(what as u32, Text::of(&c_string(&path.to_string_lossy()))) == 0;
    let mut answer = vec![0; answer_length()];
    // SAFETY: the host writes as many bytes as it has just said.
    unsafe { copy_answer(answer.as_mut_ptr()) };
    if has_failed { Err(io::Error::other(String::from_utf8_lossy(&answer))) } else { Ok(answer) }
}

impl Files for HostFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(Cursor::new(ask(Query::Contents, path)?)))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(String::from_utf8_lossy(&ask(Query::RealPath, path)?).as_ref().into())
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let names = ask(Query::Names, folder).unwrap_or_default();
        String::from_utf8_lossy(&names).split_terminator('/').map(Into::into).collect()
    }
}

thread_local! {
    static SERVER: RefCell<Server> = Server::new(HostFiles, SCHEMA).into();
    static RESULT: RefCell<CString> = RefCell::default();
}

/// Calls the method of that name of the one [`Server`], with `run` runs a job, or with
/// `workbench` makes a call of that. The result lasts until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_editor(
    method: Text,
    argument: Text,
    result: Option<&mut MaybeUninit<Text>>,
) -> Status {
    shielded(|| {
        let (result, method) = (place(result)?, method.read("the method")?);
        let value = call(method, serde_json::from_str(argument.read("the argument")?)?)?;
        RESULT.set(c_string(&value.to_string()));
        *result = RESULT.with_borrow(|json| Text::of(json));
        Ok(())
    })
}

fn tell(found: Value) {
    report(Text::of(&c_string(&found.to_string())));
}

fn call(method: &str, argument: Value) -> Attempt<Value> {
    #[cfg(feature = "workbench")]
    if method == "workbench" {
        use petriplot_workbench::Workbench;
        thread_local! {
            static CORE: RefCell<Workbench> = Workbench::new(Context::new(JavaScript), SCHEMA).into();
        }
        let call = from_value(argument)?;
        return Ok(CORE.with_borrow_mut(|core| core.call(call, &tell))?);
    }
    if method == "run" {
        from_value::<Job>(argument)?.run(&Context::new(JavaScript), |found| tell(json!(found)));
        return Ok(Value::Null);
    }
    SERVER.with_borrow_mut(|server| {
        match method {
            "handle" => server.handle(from_value(argument)?),
            "receive" => server.receive(from_value(argument)?),
            "job" => return Ok(json!(server.job())),
            "flush" => {
                let messages = server.flush();
                return Ok(
                    json!({"messages": messages, "wanted": server.wanted(), "exit": server.exit()}),
                );
            }
            _ => return Err(Failure::bad_call(format!("no method `{method}`"))),
        }
        Ok(Value::Null)
    })
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::bad_call(error.to_string())
    }
}
