//! `petriplot convert`.

use std::path::PathBuf;

use clap::Args;
use petriplot_analysis::api::{ConvertOptions, ConvertReport, InitOptions, convert, init_bindings};
use petriplot_analysis::host::{Context, System};
use petriplot_engine::Plot;
use petriplot_syntax::form::line_end;

use super::arguments::PlotFile;
use super::destination::{Permit, is_standard, keep_apart, way_to};
use super::exit::{Exit, Failure, Status};
use super::output::{print_report, show_diagnostics};
use super::saving::{Draft, save};
use super::seal::Kind;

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
        let plot = self.draft.load()?;
        let report = if self.init { self.init(&plot)? } else { self.convert(&plot)? };
        if !report.files.iter().any(|file| is_standard(&file.path)) {
            print_report(&report, self.json)?;
        }
        Ok(Status::Done)
    }

    fn init(&self, plot: &Plot) -> Result<ConvertReport, Failure> {
        let beside_draft = |extension| self.draft.path.with_extension(extension);
        let bindings = self.bindings.clone().unwrap_or(beside_draft("bindings.xml"));
        if self.world.is_some() && !is_standard(&bindings) && bindings.exists() {
            let message = "names its world already; edit its `world`, and leave out --world";
            return Err(Failure::Usage(format!("{} {message}", bindings.display())));
        }
        let world = self.world.clone().unwrap_or(beside_draft("world.xml"));
        let mut options = InitOptions::default();
        options.way_to_world = Some(way_to(&world, &bindings));
        options.start_over = is_standard(&bindings);
        options.bindings = Some(bindings);
        let report = init_bindings(plot, &options, &Context::new(System::new()))?;
        show_diagnostics(&report.warnings);

        let (permit, mut drafts) = (Permit::new(&plot.net, false), Vec::new());
        for file in &report.files {
            let output = match &file.extends {
                Some(earlier) => permit.extension(&file.path, earlier.clone())?,
                None => permit.original(&file.path)?,
            };
            drafts.push(Draft::of(output, file.contents.clone()));
        }
        save(drafts).map(|()| report)
    }

    fn convert(&self, plot: &Plot) -> Result<ConvertReport, Failure> {
        let mut options = ConvertOptions::default();
        (options.bindings, options.output) = (self.bindings.clone(), self.output.clone());
        options.way_to_draft = self.output.as_ref().map(|output| way_to(&self.draft.path, output));
        let report = convert(plot, &options)?;
        show_diagnostics(&report.warnings);

        let permit = Permit::new(&plot.net, self.force).reading(&report.sources);
        for file in &report.files {
            let output = permit.result(&file.path, Kind::FinalPlot)?;
            let earlier = output.target.as_ref().and_then(|it| std::fs::read_to_string(it).ok());
            let text = output.in_its_form(&String::from_utf8_lossy(&file.contents))?;
            output.write(text.replace('\n', earlier.as_deref().map_or("\n", line_end)))?;
        }
        Ok(report)
    }
}
