//! Leaving the screen for a while: for the author's editor, or for the shell.

use std::path::{MAIN_SEPARATOR, Path};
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
        let words = editor_call(&setting, file, *line)?;
        let name = &words[0];
        // On Windows `code` is `code.cmd`, which `Command` does not look for.
        let program =
            which::which(name).map_err(|_| format!("Cannot find the editor `{name}`."))?;
        match Command::new(program).args(&words[1..]).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("`{name}` failed: {status}")),
            Err(cause) => Err(format!("Cannot start `{name}`: {cause}")),
        }
    }
}

/// The program and its arguments. Editors do not agree on how a line is named.
fn editor_call(setting: &str, file: &str, line: usize) -> Result<Vec<String>, String> {
    let mut words = match Path::new(setting).is_file() {
        true => vec![setting.into()],
        // On Windows a backslash parts a path, and escapes nothing.
        false => shell_words::split(&setting.replace(MAIN_SEPARATOR, "/"))
            .map_err(|cause| format!("Cannot read the editor `{setting}`: {cause}."))?,
    };
    let Some(editor) = words.first().and_then(|it| Path::new(it).file_stem()) else {
        return Err(format!("`{setting}` names no editor."));
    };
    // Such a name would be taken for an option.
    let file = if file.starts_with(['-', '+']) { format!("./{file}") } else { file.into() };
    let place = match editor.to_string_lossy().to_lowercase().as_str() {
        "code" | "code-insiders" | "codium" | "vscodium" | "cursor" => {
            vec!["--goto".into(), format!("{file}:{line}")]
        }
        "subl" | "sublime_text" | "zed" | "hx" => vec![format!("{file}:{line}")],
        "notepad++" => vec![format!("-n{line}"), file],
        "rider" | "rider64" => vec!["--line".into(), line.to_string(), file],
        "notepad" | "open" | "xdg-open" => vec![file],
        _ => vec![format!("+{line}"), file],
    };
    words.extend(place);
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::editor_call;

    fn call(setting: &str, file: &str) -> Vec<String> {
        editor_call(setting, file, 12).unwrap()
    }

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        assert_eq!(call("vim", "my pub.xml"), ["vim", "+12", "my pub.xml"]);
        assert_eq!(call("code -w", "pub.xml"), ["code", "-w", "--goto", "pub.xml:12"]);
        assert_eq!(call("/opt/hx", "-pub.xml"), ["/opt/hx", "./-pub.xml:12"]);
    }

    #[test]
    fn a_path_may_be_quoted() {
        let code = "C:/VS Code/Code.exe";
        let native = code.replace('/', std::path::MAIN_SEPARATOR_STR);
        assert_eq!(call(&format!("\"{native}\" -w"), "a"), [code, "-w", "--goto", "a:12"]);
        assert_eq!(call("'/My Apps/notepad++.exe'", "a"), ["/My Apps/notepad++.exe", "-n12", "a"]);
        assert_eq!(call("emacsclient -a ''", "a"), ["emacsclient", "-a", "", "+12", "a"]);
    }

    #[test]
    fn a_setting_with_no_program_is_an_error() {
        assert!(editor_call("\"code -w", "a", 1).unwrap_err().contains("closing quote"));
        assert_eq!(editor_call("''", "a", 1).unwrap_err(), "`''` names no editor.");
    }
}
