//! Leaving the screen for a while: for the author's editor, or for the shell.

use std::path::Path;
use std::process::Command;

use petriplot_analysis::debugger::Status;
use petriplot_engine::why::Truth;

use super::app::App;

#[derive(Debug, PartialEq)]
pub enum Handover {
    Editor { file: String, line: usize },
    Shell,
}

impl App {
    /// At the first error, or else at what keeps the selection from happening.
    pub(super) fn open_editor(&mut self) {
        let halt = match &self.session.status {
            Status::Halted(errors) => Some(errors),
            _ => None,
        };
        let error = self.errors.as_ref().or(halt).and_then(|it| it.diagnostics().first());
        let error = error.map(|it| (it.file().into(), it.position().map_or(1, |(line, _)| line)));
        let selection = self.subject().or(self.cursor.and_then(|it| it.node)).map(|node| {
            let (net, failing) = (self.net(), self.session.why(node));
            let failing = failing.filter(|it| it.truth == Truth::No);
            let span = failing.map_or(node.origin(net).span, |it| it.cause().span);
            (net.sources.file(span.file).name.clone(), net.sources.line(span))
        });
        let (file, line) =
            error.or(selection).unwrap_or_else(|| (self.files.plot.display().to_string(), 1));
        self.handover = Some(Handover::Editor { file, line });
    }
}

impl Handover {
    /// Returns when the author is back. The error is for the author.
    pub fn go(&self) -> Result<(), String> {
        let Self::Editor { file, line } = self else {
            #[cfg(unix)]
            signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)
                .map_err(|cause| format!("Cannot suspend: {cause}"))?;
            return Ok(());
        };
        let setting = ["VISUAL", "EDITOR"].iter().filter_map(|name| std::env::var(name).ok());
        let Some(setting) = setting.into_iter().find(|it| !it.trim().is_empty()) else {
            return Err(format!("Set EDITOR to have {file}:{line} opened for you."));
        };
        let words = editor_call(&setting, file, *line);
        match Command::new(&words[0]).args(&words[1..]).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("`{}` failed: {status}", words[0])),
            Err(cause) => Err(format!("Cannot start `{}`: {cause}", words[0])),
        }
    }
}

/// The program and its arguments. Editors do not agree on how a line is named.
fn editor_call(setting: &str, file: &str, line: usize) -> Vec<String> {
    let mut words: Vec<String> = match Path::new(setting).is_file() {
        true => vec![setting.into()],
        false => setting.split_whitespace().map(Into::into).collect(),
    };
    // Such a name would be taken for an option.
    let file = if file.starts_with(['-', '+']) { format!("./{file}") } else { file.into() };
    words.extend(match Path::new(&words[0]).file_stem().and_then(|it| it.to_str()) {
        Some("code" | "codium" | "cursor") => vec!["--goto".into(), format!("{file}:{line}")],
        Some("subl" | "zed" | "hx") => vec![format!("{file}:{line}")],
        Some("notepad" | "open" | "xdg-open") => vec![file],
        _ => vec![format!("+{line}"), file],
    });
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        let call = |setting, file| super::editor_call(setting, file, 12);
        assert_eq!(call("vim", "my pub.xml"), ["vim", "+12", "my pub.xml"]);
        assert_eq!(call("code -w", "pub.xml"), ["code", "-w", "--goto", "pub.xml:12"]);
        assert_eq!(call("/opt/hx", "-pub.xml"), ["/opt/hx", "./-pub.xml:12"]);
    }
}
