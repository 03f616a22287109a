//! `petriplot flatten`.

use clap::Args;
use petriplot_engine::Plot;
use petriplot_syntax::plot;

use super::arguments::PlotFile;
use super::destination::Destination;
use super::exit::Exit;
use super::seal::Kind;

/// Write a plot and all its episodes as one file, with its parameters filled in
#[derive(Args)]
#[command(after_help = "Example:\n  petriplot flatten plots/valley/valley.xml -o valley.xml")]
pub struct Flatten {
    #[command(flatten)]
    file: PlotFile,
    #[command(flatten)]
    destination: Destination,
}

impl Flatten {
    pub fn run(self) -> Exit {
        write_as_one(&self.file, &self.destination)
    }
}

pub fn write_as_one(file: &PlotFile, destination: &Destination) -> Exit {
    let (loaded, mut manuscript) = file.load_with_manuscript()?;
    // A save knows its plot by name, and the new file's name may differ.
    manuscript.name.clone_from(&loaded.net.name);
    let text = plot::write(&manuscript);
    // What nests too deep or grows too large for a plot file is refused now, not later.
    Plot::parse("the plot as it would be written", &text)?;
    let output = destination.open(&loaded.net, Kind::FlatPlot)?;
    let text = output.in_its_form(&text)?;
    output.write(text)
}
