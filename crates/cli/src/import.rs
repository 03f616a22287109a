//! `petriplot import`.

use clap::Args;

use super::arguments::PlotFile;
use super::destination::Destination;
use super::exit::Exit;
use super::flatten::write_as_one;

/// Write a file from another tool as a plot, to go on editing it
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot import loan.pnml -o loan.xml")]
pub struct Import {
    #[command(flatten)]
    file: PlotFile,
    #[command(flatten)]
    destination: Destination,
}

impl Import {
    pub fn run(self) -> Exit {
        write_as_one(&self.file, &self.destination)
    }
}
