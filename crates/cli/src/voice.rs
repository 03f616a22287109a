//! `petriplot voice`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{VoiceOptions, voice};
use petriplot_engine::Translation;

use super::exit::Exit;
use super::translate::{TextSource, Update, read_if_there};

/// Write a plot's lines as a CSV sheet for recording, or bring that up to date
#[derive(Args)]
#[command(after_help = "Examples:
  petriplot voice story.plot lines.csv --write-ids
  petriplot voice story.plot lines.de.csv --language de.po --separator ';'

Columns and rows that you add are kept. A line that has changed gets the status `stale`.")]
pub struct Voice {
    #[command(flatten)]
    source: TextSource,
    /// It is made if it is not there
    #[arg(value_name = "CSV")]
    file: PathBuf,
    /// Record in the language of this PO file
    #[arg(long, value_name = "PO")]
    language: Option<PathBuf>,
    /// Between the cells. Excel expects ; where the decimal sign is a comma [default: the file's own, or else ,]
    #[arg(long, value_name = "SIGN", value_parser = [",", ";", "tab"])]
    separator: Option<String>,
}

impl Voice {
    pub fn run(self) -> Exit {
        let plot = self.source.load()?;
        let (old, mut options) = (read_if_there(&self.file)?, VoiceOptions::default());
        options.file_name = self.file.display().to_string();
        options.contents = old.clone().unwrap_or_default();
        options.translation = self.language.map(|it| Translation::load(&plot, it)).transpose()?;
        options.separator =
            self.separator.map(|it| if it == "tab" { b'\t' } else { it.as_bytes()[0] });
        let update = Update { path: &self.file, old, new: voice(&plot, &options)? };
        self.source.carry_out(&plot, &[update], "line")
    }
}
