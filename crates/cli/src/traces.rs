//! Trace files, as the commands write and open them.

use std::path::{Path, PathBuf};

use clap::Args;
use petriplot_analysis::api::loader_for;
use petriplot_engine::net::Net;
use petriplot_engine::trace::{Paths, Trace, TraceFile};
use petriplot_engine::{Disk, Loader, Plot};

use super::arguments::{FromSave, PlotOptions};
use super::destination::{Output, Permit, is_standard, way_to};
use super::exit::Failure;
use super::output::{caution, show_diagnostics};
use super::saving::{Draft, save};
use super::seal::Kind;
use super::signals::is_interrupted;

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
    #[command(flatten)]
    from: FromSave,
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
        let file = self.replay.as_deref().map(|it| TraceFile::load(&Disk, it)).transpose()?;
        let loader = file.as_ref().map(loader_for).transpose()?.unwrap_or_default();
        let loader = self.from.set_on(self.options.set_on(loader));
        let path = match (&self.path, &file) {
            (Some(path), _) => path.clone(),
            (None, Some(file)) => file.plot()?,
            (None, None) => return Err(Failure::Usage("name a plot".into())),
        };
        let plot = loader.load(&path).map_err(|errors| match TraceFile::is_at(&Disk, &path) {
            true => Failure::Usage(format!("{} is no plot; open it with --replay", path.display())),
            false => errors.into(),
        })?;
        show_diagnostics(plot.warnings());
        let trace = file.as_ref().map(|file| file.trace(&plot.net)).transpose()?;
        Ok(Opened { plot, path, loader, replay: file.zip(trace) })
    }
}

#[derive(Args)]
pub struct TraceFolder {
    /// Write a trace of each ending and each flaw into this folder, for `play --replay`
    #[arg(long, value_name = "FOLDER")]
    pub traces: Option<PathBuf>,
}

impl TraceFolder {
    /// For before the work is done.
    pub fn validate(&self) -> Result<(), Failure> {
        let Some(folder) = &self.traces else { return Ok(()) };
        let cause = match folder.ancestors().find(|it| it.exists()) {
            _ if is_standard(folder) => "standard output is not one".into(),
            Some(file) if !file.is_dir() => format!("{} is a file", file.display()),
            _ => return Ok(()),
        };
        Err(Failure::Usage(format!("--traces needs a folder, and {cause}")))
    }

    /// Writes `NAME.trace.xml` for each, if traces were asked for. A name is such as
    /// `ending stolen`, and is also the trace's label. Nothing is recorded otherwise.
    pub fn write<'a>(
        &self,
        permit: &Permit,
        plot: &Path,
        traces: impl Iterator<Item = (&'a Net, String, Trace)>,
    ) -> Result<(), Failure> {
        let Some(folder) = &self.traces else { return Ok(()) };
        if is_interrupted() {
            caution("interrupted, so no trace is written");
            return Ok(());
        }
        let (mut taken, mut drafts) = (std::collections::HashSet::new(), Vec::new());
        for (net, name, trace) in traces {
            let safe = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
            let stem: String = name.chars().take(LONGEST_NAME).map(safe).collect();
            let mut stems =
                (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}-{n}") });
            // Some file systems ignore case.
            let stem = stems.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default();
            let output = permit.result_in(folder, &format!("{stem}.trace.xml"), Kind::Trace)?;
            drafts.push(draft(net, plot, &Trace { label: Some(name), ..trace }, output)?);
        }
        if drafts.is_empty() {
            let failed = |cause| Failure::Write(folder.display().to_string(), cause);
            return std::fs::create_dir_all(folder).map_err(failed);
        }
        save(drafts)
    }
}

/// It names the plot from its own folder, so that the two can move together.
pub fn draft(net: &Net, plot: &Path, trace: &Trace, output: Output) -> Result<Draft, Failure> {
    let scripts = net.sources.map.scripts.map(|file| Path::new(&net.sources.file(file).name));
    let way = |to| way_to(to, &output.path);
    let text = trace.write(net, Some(&Paths { plot: Some(way(plot)), scripts: scripts.map(way) }));
    let text = output.in_its_form(&text)?;
    Ok(Draft::of(output, text))
}
