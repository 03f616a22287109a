//! `petriplot test`.

use std::path::{Path, PathBuf};

use clap::Args;
use petriplot_engine::trace::TraceFile;
use petriplot_engine::{Disk, Loader};
use petriplot_render::report::scenario::{self as report, Verdict};
use petriplot_syntax::source::LoadError;
use serde_json::{Value, json};

use super::arguments::PlotOptions;
use super::exit::{Exit, Failure, Status};
use super::output::{print, print_json, show_diagnostics};
use super::traces::loader_for;

const SUFFIX: &str = ".test.xml";

/// Play scenarios, and show where each first differs from what it expects
#[derive(Args)]
#[command(
    after_help = "Example:\n  petriplot test plots\n\nIn `petriplot play`, t saves the play as a scenario."
)]
pub struct Test {
    /// Scenarios or traces, folders to search for *.test.xml, or plots with such files beside them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: PlotOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Test {
    pub fn run(self) -> Exit {
        let files: Vec<_> =
            self.paths.iter().map(|it| self.scenarios(it)).collect::<Result<_, _>>()?;
        let (mut listed, mut statuses) = (Vec::<Value>::new(), Vec::new());
        let mut unknown = 0;
        for path in files.concat() {
            let verdict = self.judge(&path).unwrap_or_else(Verdict::Unreadable);
            match self.json {
                true => listed.push(report::json(&path, &verdict)),
                false => print(&report::text(&path, &verdict))?,
            }
            statuses.push(match verdict {
                Verdict::Passed => Status::Done,
                Verdict::Failed(_) => Status::Flawed,
                Verdict::Unknown(_) => {
                    unknown += 1;
                    Status::Limited
                }
                Verdict::Unreadable(error) => {
                    show_diagnostics(error.diagnostics());
                    Status::of(&error)
                }
            });
        }
        let passed = statuses.iter().filter(|&&it| it == Status::Done).count();
        let failed = statuses.len() - passed - unknown;
        match self.json {
            true => print_json(
                &json!({"passed": passed, "failed": failed, "unknown": unknown, "tests": listed}),
            )?,
            false => print(&report::summary(passed, failed, unknown))?,
        }
        let worst_first = [Status::BadInput, Status::Flawed, Status::Limited];
        Ok(worst_first.into_iter().find(|it| statuses.contains(it)).unwrap_or(Status::Done))
    }

    fn judge(&self, path: &Path) -> Result<Verdict, LoadError> {
        let file = TraceFile::load(&Disk, path)?;
        let plot = self.options.set_on(loader_for(&file)?).load(file.plot()?)?;
        let (net, trace) = (&*plot.net, file.trace(&plot.net)?);
        if trace.expected.is_empty() && !trace.is_whole {
            let hint = "add a <fires>, <never> or <ends>";
            return Err(file.refuse("this scenario expects nothing", hint));
        }
        Ok(match trace.first_difference(net).map_err(|halt| halt.error(net))? {
            Some(it) if it.is_open => Verdict::Unknown(report::Failed::new(net, &file, &trace, it)),
            Some(it) => Verdict::Failed(report::Failed::new(net, &file, &trace, it)),
            None => Verdict::Passed,
        })
    }

    /// At least one, so that a wrong path cannot pass.
    fn scenarios(&self, path: &Path) -> Result<Vec<PathBuf>, Failure> {
        let mut found = Vec::new();
        if path.is_dir() {
            search(path, &mut found)?;
        } else if is_named_so(path)
            || path.to_string_lossy().ends_with(".trace.xml")
            || TraceFile::is_at(&Disk, path)
        {
            found.push(path.to_owned());
        } else {
            found = self.scenarios_of_plot(path)?;
        }
        if found.is_empty() {
            let (path, hint) = (path.display(), "in `petriplot play`, t saves one");
            return Err(Failure::Usage(format!("no *{SUFFIX} file for {path}; {hint}")));
        }
        found.sort();
        Ok(found.iter().map(|it| it.strip_prefix(".").unwrap_or(it).to_owned()).collect())
    }

    fn scenarios_of_plot(&self, path: &Path) -> Result<Vec<PathBuf>, Failure> {
        let (mut found, plot) = (Vec::new(), path.canonicalize().ok());
        if plot.is_some() {
            let folder = path.parent().filter(|it| *it != Path::new(""));
            search(folder.unwrap_or(Path::new(".")), &mut found)?;
        }
        let plot_of =
            |file: &Path| TraceFile::load(&Disk, file).ok()?.plot().ok()?.canonicalize().ok();
        // One that cannot be read may be for this plot, so it is reported.
        found.retain(|file| plot_of(file).is_none_or(|it| Some(it) == plot));
        // A plot may load only with what its scenarios set. With none, it may be no plot at all.
        if found.iter().all(|file| plot_of(file).is_none()) {
            self.options.set_on(Loader::new()).load(path)?;
        }
        Ok(found)
    }
}

fn is_named_so(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(SUFFIX)
}

/// Hidden folders are left out, and links to folders, which may go round in a circle.
fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Failure> {
    let failure = |cause| Failure::Usage(format!("cannot read {}: {cause}", folder.display()));
    for entry in std::fs::read_dir(folder).map_err(failure)? {
        let entry = entry.map_err(failure)?;
        if entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        } else if entry.file_type().map_err(failure)?.is_dir() {
            search(&entry.path(), found)?;
        } else if is_named_so(&entry.path()) {
            found.push(entry.path());
        }
    }
    Ok(())
}
