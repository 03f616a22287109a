//! `petriplot export`.

use std::io::Write;
use std::path::Path;

use clap::{Args, ValueEnum};
use petriplot_render::export;
use petriplot_syntax::source::printable;

use super::arguments::PlotFile;
use super::destination::{Destination, Permit};
use super::exit::{Exit, Failure, Status};
use super::saving::{Draft, save};
use super::seal::Kind;

/// Write a plot for other model checkers: as a Petri net, or for SPIN
///
/// The export can do all that the plot can. It leaves out time and odds, so it may do more.
/// Beside NAME.pnml goes NAME.properties.xml, which asks for each ending and each `never`.
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Export {
    #[command(flatten)]
    plot: PlotFile,
    /// The format [default: promela for a FILE.pml, else pnml]
    #[arg(long)]
    format: Option<Format>,
    /// In PNML, use inhibitor arcs where plain arcs will not do. Not every tool reads them
    #[arg(long)]
    inhibitor_arcs: bool,
    #[command(flatten)]
    destination: Destination,
}

const EXAMPLE: &str = "Example:
  petriplot export story.xml -o story.pnml
  petriplot export story.xml -o story.pml    # its top says how to run SPIN";

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Pnml,
    Promela,
}

impl Export {
    pub fn run(self) -> Exit {
        let (net, file) = (&self.plot.load()?.net, self.destination.file());
        let is_pml =
            file.and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case("pml"));
        let format = self.format.unwrap_or(if is_pml { Format::Promela } else { Format::Pnml });
        let kind = match format {
            Format::Pnml => Kind::Pnml,
            Format::Promela => Kind::Promela,
        };
        let output = self.destination.open(net, kind)?;
        let export = match format {
            Format::Pnml => export::pnml(net, self.inhibitor_arcs),
            Format::Promela if self.inhibitor_arcs => {
                return Err(Failure::Usage("--inhibitor-arcs is for PNML".into()));
            }
            Format::Promela => export::promela(net),
        };
        let export = export.map_err(|problem| net.sources.refuse(problem))?;
        let omissions =
            [export::ODDS].into_iter().chain(export.left_out.iter().map(String::as_str));
        let mut notes: Vec<String> = omissions.map(|what| format!("left out: {what}")).collect();
        let mut drafts = vec![Draft::of(output, export.text)];
        match (export.properties, file) {
            (Some(properties), Some(file)) => {
                let beside = file.with_extension("properties.xml");
                let output = Permit::new(net, self.destination.force).result(&beside, kind)?;
                drafts.push(Draft::of(output, properties));
                notes.push(format!("the properties are in {}", beside.display()));
            }
            (Some(_), None) => notes.push("left out: the properties, which need -o FILE".into()),
            (None, _) => {}
        }
        save(drafts)?;
        for note in notes {
            _ = writeln!(anstream::stderr(), "{}", printable(&note));
        }
        Ok(Status::Done)
    }
}
