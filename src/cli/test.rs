//! `petriplot test`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::exit::{Ending, Failure, Status};
use super::output::{print, print_json};
use super::traces::loader_for;
use crate::report::scenario::{self as report, Verdict};
use crate::trace::TraceFile;
use crate::{LoadError, Plot};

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
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Test {
    pub fn run(self) -> Ending {
        let files: Vec<_> = self.paths.iter().map(|it| scenarios(it)).collect::<Result<_, _>>()?;
        let (mut listed, mut counts) = (Vec::<Value>::new(), [0; 3]);
        for path in files.concat() {
            let verdict = judge(&path).unwrap_or_else(Verdict::Unreadable);
            counts[verdict.rank()] += 1;
            match self.json {
                true => listed.push(report::json(&path, &verdict)),
                false => print(&report::text(&path, &verdict))?,
            }
        }
        let [passed, failed, unreadable] = counts;
        match self.json {
            true => print_json(
                &json!({"passed": passed, "failed": failed + unreadable, "tests": listed}),
            )?,
            false => print(&report::summary(passed, failed + unreadable))?,
        }
        Ok(match (failed, unreadable) {
            (0, 0) => Status::Done,
            (_, 0) => Status::Flawed,
            _ => Status::BadInput,
        })
    }
}

fn judge(path: &Path) -> Result<Verdict, LoadError> {
    let file = TraceFile::load(path)?;
    let plot = loader_for(&file)?.load(file.plot()?)?;
    let (net, trace) = (&*plot.net, file.trace(&plot.net)?);
    if trace.expected.is_empty() && !trace.is_whole {
        return Err(
            file.refuse("this scenario expects nothing", "add a <fires>, <never> or <ends>")
        );
    }
    Ok(match trace.first_difference(net).map_err(|halt| halt.error(net))? {
        Some(difference) => Verdict::Failed(report::Failed::new(net, &file, &trace, difference)),
        None => Verdict::Passed,
    })
}

/// At least one, so that a wrong path cannot pass.
fn scenarios(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    if path.is_dir() {
        search(path, &mut found)?;
    } else if TraceFile::load(path).is_ok()
        || is_named_so(path)
        || path.to_string_lossy().ends_with(".trace.xml")
    {
        found.push(path.to_owned());
    } else {
        Plot::load(path)?;
        search(
            path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new(".")),
            &mut found,
        )?;
        // One that cannot be read may be for this plot, so it is reported.
        let plot_of = |file: &Path| TraceFile::load(file).ok()?.plot().ok()?.canonicalize().ok();
        found.retain(|file| {
            plot_of(file).is_none_or(|it| path.canonicalize().is_ok_and(|plot| plot == it))
        });
    }
    if found.is_empty() {
        let hint = "in `petriplot play`, t saves one";
        return Err(Failure::Usage(format!("no *{SUFFIX} file for {}; {hint}", path.display())));
    }
    found.sort();
    Ok(found.iter().map(|it| it.strip_prefix(".").unwrap_or(it).to_owned()).collect())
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
