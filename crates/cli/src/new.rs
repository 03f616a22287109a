//! `petriplot new`.

use std::path::PathBuf;

use clap::Args;
use petriplot_render::report::text::shell_word;
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::source::printable;

use super::destination::{Permit, is_standard};
use super::exit::{Exit, Status};
use super::output::print;

/// Write a small plot to start from
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot new story.plot")]
pub struct New {
    /// Where to write it: NAME.plot gets text, and any other name XML, as does - for standard output. An existing file is never replaced
    file: PathBuf,
}

impl New {
    pub fn run(self, starter: &str) -> Exit {
        let file = self.file.display().to_string();
        if is_standard(&self.file) {
            return print(&form::convert("", starter, Form::Xml)?).map(|()| Status::Done);
        }
        let output = Permit::default().original(&self.file)?;
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let heading = form::spell(Form::Text, "plot", &[("name", &printable(&name))]);
        let to = Form::named(&file).unwrap_or(Form::Xml);
        output.write(form::convert("", &starter.replacen("plot starter", &heading, 1), to)?)?;
        let word = shell_word(&printable(&file));
        let next =
            ["play", "simulate", "check"].map(|command| format!("  petriplot {command} {word}\n"));
        print(&format!("Wrote {}. Next:\n{}", printable(&file), next.concat()))?;
        Ok(Status::Done)
    }
}
