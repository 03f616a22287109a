//! `petriplot new`.

use std::path::PathBuf;

use clap::Args;

use super::exit::{Exit, Failure, Status};
use super::output::{Existing, print, write_file};
use crate::report::text::shell_word;
use crate::source::printable;

const STARTER: &str = include_str!("../../plots/starter.xml");

/// Write a small plot to start from
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot new story.xml")]
pub struct New {
    /// Where to write it; an existing file is never replaced
    file: PathBuf,
}

impl New {
    pub fn run(self) -> Exit {
        let file = self.file.display().to_string();
        if self.file.exists() {
            return Err(Failure::Usage(format!("{file} exists already; choose another name")));
        }
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!(r#"<plot name="{}""#, quick_xml::escape::escape(printable(&name)));
        write_file(
            &self.file,
            STARTER.replacen(r#"<plot name="starter""#, &name, 1).as_bytes(),
            Existing::Keep,
        )?;
        let word = shell_word(&printable(&file));
        let next =
            ["play", "simulate", "check"].map(|command| format!("  petriplot {command} {word}\n"));
        print(&format!("Wrote {}. Next:\n{}", printable(&file), next.concat()))?;
        Ok(Status::Done)
    }
}
