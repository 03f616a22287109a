//! `petriplot convert`.

use std::path::{Component, Path, PathBuf};

use clap::Args;

use super::arguments::PlotFile;
use super::destination::Destination;
use super::exit::{Exit, Failure, Status};
use super::output::{print, print_json, show_diagnostics, write_file};
use super::study::failure;
use crate::convert::{self, Bindings, Draft, HEADER, Survey};
use crate::plot::World;
use crate::report::conversion::{self as report, Conversion};
use crate::source::{FileId, LoadError, MapOptions, Problem, Problems, Sources};

/// Bind a draft to a game's events and effects, and write the final plot
#[derive(Args)]
#[command(after_help = "Example:
  petriplot convert pub.xml --init            # writes pub.bindings.xml, for you to fill in
  petriplot convert pub.xml -o pub.final.xml")]
pub struct Convert {
    #[command(flatten)]
    draft: PlotFile,
    /// The decisions [default: NAME.bindings.xml, beside the draft]
    #[arg(long, value_name = "FILE")]
    bindings: Option<PathBuf>,
    /// Write the bindings file, or add what it lacks after the draft was edited
    #[arg(long, conflicts_with = "output")]
    init: bool,
    /// The world that new bindings name. A missing one is written [default: NAME.world.xml]
    #[arg(long, value_name = "FILE", requires = "init")]
    world: Option<PathBuf>,
    /// The final plot to write. Without it, the bindings are only checked
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it is not an earlier conversion
    #[arg(long, requires = "output")]
    force: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Convert {
    pub fn run(self) -> Exit {
        let (plot, manuscript) = self.draft.load_with_manuscript()?;
        let mut inputs = Inputs {
            sources: plot.net.sources.clone(),
            problems: Problems::default(),
            bindings_path: self
                .bindings
                .clone()
                .unwrap_or(self.draft.path.with_extension("bindings.xml")),
            draft: Draft::new(plot, manuscript)?,
        };
        let conversion =
            if self.init { self.init(&mut inputs)? } else { self.convert(&mut inputs)? };
        match self.json {
            true => print_json(&report::json(&conversion, &inputs.sources))?,
            false => print(&report::text(&conversion, &inputs.sources))?,
        }
        Ok(Status::Done)
    }

    fn init(&self, inputs: &mut Inputs) -> Result<Conversion, Failure> {
        let is_first = !inputs.bindings_path.exists();
        let file = if is_first {
            let world = self.world.clone().unwrap_or(self.draft.path.with_extension("world.xml"));
            let blank = convert::blank(&relative(&world, &inputs.bindings_path)?);
            inputs.sources.add("the new bindings", blank.as_bytes())?
        } else if self.world.is_some() {
            let message = "names its world already; edit its `world`, and leave out --world";
            return Err(Failure::Usage(format!("{} {message}", inputs.bindings_path.display())));
        } else {
            inputs.sources.read(&inputs.bindings_path)?
        };
        let bindings = inputs.bindings(file)?;
        let world_path = inputs.bindings_path.with_file_name(&bindings.world.text);
        let starter =
            (is_first && !world_path.exists()).then(|| convert::starter_world(&inputs.draft));
        let file = match &starter {
            Some(text) => inputs.sources.add("the new world", text.as_bytes())?,
            None => inputs.open_world(&bindings)?,
        };
        let world = inputs.world(file)?;
        show_diagnostics(&inputs.sources.judge(std::mem::take(&mut inputs.problems))?);

        let (mut survey, mut files) = (Survey::of(&inputs.draft, &bindings), Vec::new());
        if is_first || !survey.new.is_empty() {
            let Inputs { draft, sources, bindings_path, .. } = &*inputs;
            let agenda = convert::agenda(draft).map_err(|it| failure(&draft.plot.net, it))?;
            files.extend(starter.map(|text| (world_path, text)));
            files.push((
                bindings_path.clone(),
                convert::extended(draft, &bindings, &world, &agenda, sources),
            ));
        }
        for (path, text) in &files {
            let existing =
                Destination::forced(!is_first).permit(path, &inputs.draft.plot.net.sources)?;
            write_file(path, text.as_bytes(), existing)?;
        }
        if let Some((path, _)) = files.last() {
            // The stale entries have moved.
            let file = inputs.sources.read(path)?;
            let bindings = inputs.bindings(file)?;
            survey.stale = Survey::of(&inputs.draft, &bindings).stale;
        }
        let written = files.into_iter().map(|(path, _)| path).collect();
        Ok(Conversion { survey, written, is_first })
    }

    fn convert(&self, inputs: &mut Inputs) -> Result<Conversion, Failure> {
        if !inputs.bindings_path.exists() {
            let path = inputs.bindings_path.display();
            return Err(Failure::Usage(format!("there is no {path}; write it with --init")));
        }
        let file = inputs.sources.read(&inputs.bindings_path)?;
        let bindings = inputs.bindings(file)?;
        let file = inputs.open_world(&bindings)?;
        let world = inputs.world(file)?;

        let Inputs { draft, sources, problems, .. } = inputs;
        // A draft that was loaded with options could not be loaded alike from its name alone.
        let is_plain = sources.settings.is_empty() && sources.map == MapOptions::default();
        let output = self.output.as_ref().filter(|_| is_plain);
        let draft_path = output.map(|output| relative(&self.draft.path, output)).transpose()?;
        let (plot, text) =
            draft.convert(&bindings, world, draft_path, sources, std::mem::take(problems))?;
        let shown = draft.plot.warnings().iter().map(ToString::to_string).collect::<Vec<_>>();
        let fresh = plot.warnings().iter().filter(|it| !shown.contains(&it.to_string()));
        show_diagnostics(&Vec::from_iter(fresh.cloned()));
        if let Some(path) = &self.output {
            let earlier = earlier_conversion(path);
            let text = text.replace('\n', earlier.as_deref().map_or("\n", convert::line_end));
            let existing =
                Destination::forced(self.force).permit_result(path, earlier.is_some(), sources)?;
            write_file(path, text.as_bytes(), existing)?;
        }
        let written = self.output.iter().cloned().collect();
        Ok(Conversion { survey: Survey::of(draft, &bindings), written, is_first: false })
    }
}

/// The files of a conversion, as they are read.
struct Inputs {
    draft: Draft,
    bindings_path: PathBuf,
    sources: Sources,
    problems: Problems,
}

impl Inputs {
    fn bindings(&mut self, file: FileId) -> Result<Bindings, Failure> {
        let bindings = Bindings::read(&self.sources, file, &self.draft, &mut self.problems);
        let bindings = bindings.map_err(|problem| self.sources.refuse(problem))?;
        // What a slip has left out would only be reported again, as unbound.
        if self.problems.has_errors() {
            self.sources.judge(std::mem::take(&mut self.problems))?;
        }
        Ok(bindings)
    }

    fn open_world(&mut self, bindings: &Bindings) -> Result<FileId, LoadError> {
        let path = self.bindings_path.with_file_name(&bindings.world.text);
        if !path.is_file() {
            let problem =
                Problem::error(bindings.world.span, format!("no file {}", path.display()));
            return Err(self.sources.refuse(problem.hint("the path starts in this file's folder")));
        }
        self.sources.read(&path)
    }

    fn world(&mut self, file: FileId) -> Result<World, Failure> {
        let world = convert::read_world(&self.sources, file, &mut self.problems);
        Ok(world.map_err(|problem| self.sources.refuse(problem))?)
    }
}

/// The text of the file, if `convert` wrote it.
fn earlier_conversion(path: &Path) -> Option<String> {
    let text = path.is_file().then(|| std::fs::read_to_string(path))?.ok()?;
    let header = HEADER.replace('\n', convert::line_end(&text));
    text.trim_start_matches('\u{FEFF}').starts_with(&header).then_some(text)
}

/// The way to the file `to` from the folder of the file `from`, as any platform reads it.
fn relative(to: &Path, from: &Path) -> Result<String, Failure> {
    let folder = |file: &Path| {
        let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        folder.canonicalize().map_err(|cause| Failure::Write(file.display().to_string(), cause))
    };
    let (to, from) = (folder(to)?.join(to.file_name().unwrap_or_default()), folder(from)?);
    let shared = to.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return Ok(to.display().to_string());
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared)).map(|it| it.as_os_str().to_string_lossy());
    Ok(parts.collect::<Vec<_>>().join("/"))
}
