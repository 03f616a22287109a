//! `petriplot import`.

use clap::Args;

use super::arguments::PlotFile;
use super::destination::Destination;
use super::exit::{Ending, Status};
use crate::{Plot, plot};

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
    pub fn run(self) -> Ending {
        let (imported, manuscript) = self.file.load_with_manuscript()?;
        let text = plot::write(&manuscript);
        // What nests too deep or grows too large for a plot file is refused now, not later.
        Plot::parse("the imported plot", &text)?;
        self.destination.write(&text, &imported.net.sources)?;
        Ok(Status::Done)
    }
}
