//! Trace files, as the commands write and open them.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::PlotOptions;
use super::exit::Failure;
use super::output::{Existing, show_diagnostics, write_file};
use crate::net::Net;
use crate::trace::{Paths, Trace, TraceFile};
use crate::{LoadError, Loader, Plot};

/// A file name is cut off after so many characters, to be within every system's limit.
const LONGEST_NAME: usize = 50;

/// What to play: a plot, a trace of it, or a trace that names its plot.
#[derive(Args)]
pub struct PlotOrTrace {
    /// A plot, or a file that can be imported
    #[arg(value_name = "PLOT", required_unless_present = "replay")]
    path: Option<PathBuf>,
    #[command(flatten)]
    options: PlotOptions,
    /// Follow a trace or a scenario; PLOT may then be left out
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    replay: Option<PathBuf>,
}

pub struct Opened {
    pub plot: Plot,
    pub path: PathBuf,
    /// Loads it again in the same way.
    pub loader: Loader,
    pub replay: Option<(TraceFile, Trace)>,
}

impl PlotOrTrace {
    /// Shows the plot's warnings too.
    pub fn open(&self) -> Result<Opened, Failure> {
        let file = self.replay.as_deref().map(TraceFile::load).transpose()?;
        let loader = file.as_ref().map(loader_for).transpose()?.unwrap_or_default();
        let loader = self.options.set_on(loader);
        let path = match (&self.path, &file) {
            (Some(path), _) => path.clone(),
            (None, Some(file)) => file.plot()?,
            (None, None) => return Err(Failure::Usage("name a plot".into())),
        };
        let plot = loader.load(&path).map_err(|errors| match TraceFile::is_at(&path) {
            true => Failure::Usage(format!("{} is no plot; open it with --replay", path.display())),
            false => errors.into(),
        })?;
        show_diagnostics(plot.warnings());
        let trace = file.as_ref().map(|file| file.trace(&plot.net)).transpose()?;
        Ok(Opened { plot, path, loader, replay: file.zip(trace) })
    }
}

/// Loads the plot as it was when the file was written.
pub fn loader_for(file: &TraceFile) -> Result<Loader, LoadError> {
    let loader = file.scripts().into_iter().fold(Loader::new(), Loader::scripts);
    let loader = file.map_scenario().into_iter().fold(loader, Loader::scenario);
    let loader = loader.markers(file.markers()?).draft_stands_in(file.draft_stands_in()?);
    Ok(file.settings().fold(loader, |loader, (name, value)| loader.set(name, value)))
}

#[derive(Args)]
pub struct TraceFolder {
    /// Write a trace of each ending and each flaw into this folder, for `play --replay`
    #[arg(long, value_name = "FOLDER")]
    pub traces: Option<PathBuf>,
}

impl TraceFolder {
    /// Makes the folder, if traces were asked for.
    pub fn create(&self) -> Result<Option<&Path>, Failure> {
        let Some(folder) = &self.traces else { return Ok(None) };
        std::fs::create_dir_all(folder)
            .map_err(|cause| Failure::Write(folder.display().to_string(), cause))?;
        Ok(Some(folder))
    }

    /// Writes `NAME.trace.xml` for each, if traces were asked for. A name is such as
    /// `ending stolen`, and is also the trace's label. Nothing is recorded otherwise.
    pub fn write(
        &self,
        net: &Net,
        plot: &Path,
        traces: impl IntoIterator<Item = (String, Trace)>,
    ) -> Result<(), Failure> {
        self.write_each(plot, traces.into_iter().map(|(name, trace)| (net, name, trace)))
    }

    /// The same, for a plot at several settings.
    pub fn write_each<'a>(
        &self,
        plot: &Path,
        traces: impl Iterator<Item = (&'a Net, String, Trace)>,
    ) -> Result<(), Failure> {
        let Some(folder) = self.create()? else { return Ok(()) };
        let mut taken = std::collections::HashSet::new();
        for (net, name, trace) in traces {
            let safe = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
            let stem: String = name.chars().take(LONGEST_NAME).map(safe).collect();
            let mut stems =
                (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
            // Some file systems ignore case.
            let stem = stems.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default();
            let path = folder.join(format!("{stem}.trace.xml"));
            if path.exists() && !is_trace(&path) {
                let message = "exists already, and is no trace; choose another folder";
                return Err(Failure::Usage(format!("{} {message}", path.display())));
            }
            save(net, plot, &Trace { label: Some(name), ..trace }, &path, Existing::Replace)?;
        }
        Ok(())
    }
}

/// A trace is an earlier result, and may be replaced. A scenario is the author's own work.
pub fn is_trace(path: &Path) -> bool {
    path.is_file() && TraceFile::load(path).is_ok_and(|file| file.is_whole())
}

pub fn save(
    net: &Net,
    plot: &Path,
    trace: &Trace,
    path: &Path,
    existing: Existing,
) -> Result<(), Failure> {
    let scripts = net.sources.map.scripts.map(|file| Path::new(&net.sources.file(file).name));
    let paths =
        Paths { plot: way_to(plot, path), scripts: scripts.and_then(|it| way_to(it, path)) };
    write_file(path, trace.write(net, Some(&paths)).as_bytes(), existing)
}

/// The path of `plot` from the folder of `file`, so that the two can move together.
fn way_to(plot: &Path, file: &Path) -> Option<String> {
    let folder_of = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    let (to, from) = (folder_of(plot)?.join(plot.file_name()?), folder_of(file)?);
    let shared = to.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to.to_str().map(str::to_owned);
    }
    let up = from.components().skip(shared).map(|_| Some(".."));
    let down = to.components().skip(shared).map(|part| part.as_os_str().to_str());
    Some(up.chain(down).collect::<Option<Vec<_>>>()?.join("/"))
}
