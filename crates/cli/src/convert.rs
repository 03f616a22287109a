//! `petriplot convert`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::convert::{self, Bindings, Coverage, Draft};
use petriplot_engine::Disk;
use petriplot_render::report::conversion::{self as report, Conversion};
use petriplot_syntax::plot::World;
use petriplot_syntax::source::{
    FileId, LoadError, MapOptions, Problem, Problems, Sources, encode_like,
};

use super::arguments::PlotFile;
use super::destination::{Permit, is_standard, keep_apart, way_to};
use super::exit::{Exit, Failure, Status};
use super::output::{print, print_json, show_diagnostics};
use super::saving::{self, save};
use super::seal::Kind;
use super::study::failure;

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
    /// The final plot to write, or - for standard output. Without it, the bindings are only checked
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it is not an earlier conversion of this draft, as it was written
    #[arg(long, requires = "output")]
    force: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Convert {
    pub fn run(self) -> Exit {
        let bindings = self.bindings.as_deref().filter(|_| self.init);
        keep_apart(
            &[
                ("-o", self.output.as_deref()),
                ("--bindings", bindings),
                ("--world", self.world.as_deref()),
            ],
            self.json,
        )?;
        if self.world.as_deref().is_some_and(is_standard) {
            return Err(Failure::Usage("--world needs a file, since the bindings name it".into()));
        }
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
            _ if conversion.written.iter().any(|path| is_standard(path)) => {}
            true => print_json(&report::json(&conversion, &inputs.sources))?,
            false => print(&report::text(&conversion, &inputs.sources))?,
        }
        Ok(Status::Done)
    }

    fn init(&self, inputs: &mut Inputs) -> Result<Conversion, Failure> {
        let is_first = is_standard(&inputs.bindings_path) || !inputs.bindings_path.exists();
        let earlier = std::fs::read(&inputs.bindings_path).ok().filter(|_| !is_first);
        let file = if is_first {
            let world = self.world.clone().unwrap_or(self.draft.path.with_extension("world.xml"));
            let blank = convert::blank(&way_to(&world, &inputs.bindings_path));
            inputs.sources.add("the new bindings", blank.as_bytes())?
        } else if self.world.is_some() {
            let message = "names its world already; edit its `world`, and leave out --world";
            return Err(Failure::Usage(format!("{} {message}", inputs.bindings_path.display())));
        } else {
            inputs.sources.read(&Disk, &inputs.bindings_path)?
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

        let mut coverage = Coverage::of(&inputs.draft, &bindings);
        if !is_first && coverage.new.is_empty() {
            return Ok(Conversion { coverage, written: Vec::new(), is_first });
        }
        let Inputs { draft, sources, bindings_path, .. } = &*inputs;
        let permit = Permit::new(&draft.plot.net, false);
        let mut files = Vec::new();
        if let Some(text) = starter {
            files.push((permit.original(&world_path)?, text.into_bytes()));
        }
        let output = match earlier.clone() {
            Some(bytes) => permit.extension(bindings_path, bytes)?,
            None => permit.original(bindings_path)?,
        };
        let agenda = convert::agenda(draft).map_err(|it| failure(&draft.plot.net, it))?;
        let text = convert::extended(draft, &bindings, &world, &agenda, sources);
        let bytes = encode_like(&earlier.unwrap_or_default(), &text);
        // Nothing is written that cannot be read again. The stale entries have moved, too.
        let file = inputs.sources.add(&inputs.bindings_path.display().to_string(), &bytes)?;
        let bindings = inputs.bindings(file)?;
        coverage.stale = Coverage::of(&inputs.draft, &bindings).stale;
        files.push((output, bytes));
        let written = files.iter().map(|(output, _)| output.path.clone()).collect();
        save(files.into_iter().map(|(output, bytes)| saving::Draft::of(output, bytes)).collect())?;
        Ok(Conversion { coverage, written, is_first })
    }

    fn convert(&self, inputs: &mut Inputs) -> Result<Conversion, Failure> {
        if !inputs.bindings_path.exists() {
            let path = inputs.bindings_path.display();
            return Err(Failure::Usage(format!("there is no {path}; write it with --init")));
        }
        let file = inputs.sources.read(&Disk, &inputs.bindings_path)?;
        let bindings = inputs.bindings(file)?;
        let file = inputs.open_world(&bindings)?;
        let world = inputs.world(file)?;

        let Inputs { draft, sources, problems, .. } = inputs;
        // A draft that was loaded with options could not be loaded alike from its name alone.
        let is_plain = sources.settings.is_empty() && sources.map == MapOptions::default();
        let output = self.output.as_ref().filter(|_| is_plain);
        let draft_path = output.map(|output| way_to(&self.draft.path, output));
        let (plot, text) =
            draft.convert(&bindings, world, draft_path, sources, std::mem::take(problems))?;
        let shown = draft.plot.warnings().iter().map(ToString::to_string).collect::<Vec<_>>();
        let fresh = plot.warnings().iter().filter(|it| !shown.contains(&it.to_string()));
        show_diagnostics(&Vec::from_iter(fresh.cloned()));
        if let Some(path) = &self.output {
            let permit = Permit::new(&draft.plot.net, self.force).reading(sources);
            let output = permit.result(path, Kind::FinalPlot)?;
            let earlier = output.target.as_ref().and_then(|it| std::fs::read_to_string(it).ok());
            output.write(text.replace('\n', earlier.as_deref().map_or("\n", convert::line_end)))?;
        }
        let written = self.output.iter().cloned().collect();
        Ok(Conversion { coverage: Coverage::of(draft, &bindings), written, is_first: false })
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
        self.sources.read(&Disk, &path)
    }

    fn world(&mut self, file: FileId) -> Result<World, Failure> {
        let world = convert::read_world(&self.sources, file, &mut self.problems);
        Ok(world.map_err(|problem| self.sources.refuse(problem))?)
    }
}
