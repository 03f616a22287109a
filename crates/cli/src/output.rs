//! All that the program prints: reports, complaints and progress.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use annotate_snippets::Renderer;
use petriplot_render::report::ToText;
use petriplot_render::report::text::{BAD, DOUBTFUL, styled};
use petriplot_syntax::source::{Diagnostic, printable};
use serde::Serialize;

use super::exit::Failure;

/// For output that goes on and on: a closed pipe is a failure, which ends the command quietly.
pub fn stream(text: &str) -> Result<(), Failure> {
    let mut out = anstream::stdout().lock();
    let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    written.map_err(|cause| Failure::Write("the output".into(), cause))
}

/// For a finished report: the exit status stands, whether it is read to its end or not.
pub fn print(text: &str) -> Result<(), Failure> {
    match stream(text) {
        Err(Failure::Write(_, cause)) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// As [`print`], and piece by piece, so that a long report takes no more memory.
pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = Escaping(BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    let written = serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from);
    match written.and_then(|()| out.write_all(b"\n")).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|cause| Failure::Write("the output".into(), cause)),
    }
}

/// As text, or as one JSON object.
pub fn print_report(report: &(impl ToText + Serialize), json: bool) -> Result<(), Failure> {
    if json { print_json(report) } else { print(&report.to_styled_text()) }
}

/// Applies [`escape_controls`] to JSON that comes in whole characters.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.iter().all(|&byte| byte < 0x7F) {
            true => self.0.write_all(bytes)?,
            false => {
                self.0.write_all(escape_controls(&String::from_utf8_lossy(bytes)).as_bytes())?
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// JSON lets these stand in a string, but a terminal may obey them, and some readers end a line.
pub fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match matches!(c, '\u{7F}'..='\u{9F}' | '\u{2028}' | '\u{2029}') {
            true => escaped += &format!("\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
    }
    escaped
}

// If standard error cannot be written, there is nowhere left to say so.
pub fn complain(message: impl Display) {
    _ = writeln!(
        anstream::stderr(),
        "{}: {}",
        styled(BAD, "error"),
        printable(&message.to_string())
    );
}

pub fn caution(message: &str) {
    _ = writeln!(anstream::stderr(), "{}: {}", styled(DOUBTFUL, "warning"), printable(message));
}

pub fn show_diagnostics(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        _ = writeln!(anstream::stderr(), "{}\n", diagnostic.render(&Renderer::styled()));
    }
}
