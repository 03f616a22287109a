//! Finds the scenarios that a path stands for.

use std::path::{Path, PathBuf};

use petriplot_engine::trace::TraceFile;
use petriplot_engine::{Disk, Loader};
use petriplot_syntax::form::Form;

use crate::arguments::PlotOptions;
use crate::exit::Failure;

/// At least one, so that a wrong path cannot pass.
pub fn find(path: &Path, options: &PlotOptions) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    if path.is_dir() {
        search(path, &mut found)?;
    } else if is_named_so(path) || has_suffix(path, "trace") || TraceFile::is_at(&Disk, path) {
        found.push(path.to_owned());
    } else {
        found = of_plot(path, options)?;
    }
    if found.is_empty() {
        let (path, hint) = (path.display(), "in `petriplot play`, t saves one");
        return Err(Failure::Usage(format!(
            "no *.test.plot or *.test.xml file for {path}; {hint}"
        )));
    }
    found.sort();
    Ok(found.iter().map(|it| it.strip_prefix(".").unwrap_or(it).to_owned()).collect())
}

fn of_plot(path: &Path, options: &PlotOptions) -> Result<Vec<PathBuf>, Failure> {
    let (mut found, plot) = (Vec::new(), path.canonicalize().ok());
    if plot.is_some() {
        let folder = path.parent().filter(|it| *it != Path::new(""));
        search(folder.unwrap_or(Path::new(".")), &mut found)?;
    }
    // One that cannot be read may be for this plot, so it is reported.
    found.retain(|file| plot_of(file).is_none_or(|it| Some(it) == plot));
    // A plot may load only with what its scenarios set. With none, it may be no plot at all.
    if found.iter().all(|file| plot_of(file).is_none()) {
        options.set_on(Loader::new()).load(path)?;
    }
    Ok(found)
}

/// Those in the plot's own folder that name it.
pub fn beside(plot: &Path) -> Vec<PathBuf> {
    let Ok(plot) = plot.canonicalize() else { return Vec::new() };
    let entries = plot.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    let files = entries.flatten().map(|entry| entry.path());
    let mut found: Vec<_> = files
        .filter(|it| is_named_so(it) && it.is_file() && plot_of(it).as_ref() == Some(&plot))
        .collect();
    found.sort();
    found
}

fn plot_of(scenario: &Path) -> Option<PathBuf> {
    TraceFile::load(&Disk, scenario).ok()?.plot().ok()?.canonicalize().ok()
}

fn is_named_so(path: &Path) -> bool {
    has_suffix(path, "test")
}

/// Whether it is called `NAME.KIND.plot` or `NAME.KIND.xml`.
fn has_suffix(path: &Path, kind: &str) -> bool {
    let inner = path.file_stem().map(Path::new).and_then(Path::extension);
    Form::named(&path.to_string_lossy()).is_some()
        && inner.is_some_and(|it| it.eq_ignore_ascii_case(kind))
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
