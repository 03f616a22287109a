//! `petriplot serve`.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use clap::Args;
use petriplot_engine::story::protocol::{Fault, respond};
use petriplot_engine::{Director, Disk, Story, Translation};
use petriplot_syntax::source::Sources;

use super::arguments::PlotFile;
use super::exit::{Exit, Failure, Status};
use super::output::{escape_controls, stream};

/// The longest line that is read. A line may hold a save.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Run a story for another program: one JSON request a line in, one JSON response a line out
#[derive(Args)]
#[command(after_help = r#"Example:
  printf '%s\n' '{"call":"advance","seconds":7200}' '{"call":"effects"}' | petriplot serve pub.xml

Calls: start, advance, want, withdraw, post, set_fact, answer, effects, status, variable, tokens,
available_wills, choices, offers, choose, time_until, whereabouts, who_is_where, changes,
variable_text, parts, label, set_language, why_not, set_variable, legal, is_legal, try_event,
event_id, notices, direct, save, restore, salvage, adjustments, reload, trace, version. A bad line
gets an error, and the story goes on."#)]
pub struct Serve {
    #[command(flatten)]
    plot: PlotFile,
    /// Fixes the luck, until a `start` gives another
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Steer the story by what `petriplot direct --save-policy` has learnt
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Speak the language of this PO file
    #[arg(long, value_name = "PO")]
    language: Option<PathBuf>,
}

impl Serve {
    pub fn run(self) -> Exit {
        let mut story = Story::new(&self.plot.load()?, self.seed);
        if let Some(path) = &self.policy {
            let (mut director, mut sources) = (Director::new(story.plot()), Sources::default());
            let file = sources.read(&Disk, path)?;
            director.adopt(&sources, file)?;
            story.direct(&director).map_err(|cause| Failure::Usage(cause.to_string()))?;
        }
        let translation =
            self.language.map(|it| Translation::load(story.plot(), it)).transpose()?;
        story
            .set_language(translation.as_ref())
            .map_err(|cause| Failure::Usage(cause.to_string()))?;
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        let unreadable = |cause| Failure::Usage(format!("cannot read the input: {cause}"));
        loop {
            line.clear();
            let mut limited = input.by_ref().take(MAX_LINE_BYTES);
            let response = match limited.read_until(b'\n', &mut line).map_err(unreadable)? as u64 {
                0 => return Ok(Status::Done),
                MAX_LINE_BYTES if !line.ends_with(b"\n") => {
                    input.skip_until(b'\n').map_err(unreadable)?;
                    let message = format!("a line is at most {} MiB", MAX_LINE_BYTES >> 20);
                    Fault::BadCall(message).response()
                }
                _ if line.trim_ascii().is_empty() => continue,
                _ => respond(&mut story, &line),
            };
            stream(&(escape_controls(&response) + "\n"))?;
        }
    }
}
