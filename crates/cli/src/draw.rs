//! `petriplot draw`.

use std::time::Duration;

use clap::{Args, ValueEnum};
use petriplot_render::draw::{DrawFormat, DrawOptions, draw};

use super::arguments::PlotFile;
use super::destination::Destination;
use super::exit::{Exit, Failure};
use super::limits::LimitArguments;
use super::seal::Kind;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Draw a plot, one of its episodes, or what is around one container or action
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot draw pub.xml -o pub.svg\n  petriplot draw pub.xml --around fire --shade thief --check -o fire.svg"
)]
pub struct Draw {
    #[command(flatten)]
    plot: PlotFile,
    #[command(flatten)]
    destination: Destination,
    /// What to write [default: by the file's extension, or else svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Draw this episode alone
    #[arg(long, value_name = "NAME")]
    episode: Option<String>,
    /// Draw the inside of each episode too, in place of one box
    #[arg(long)]
    unfold: bool,
    /// Draw what is up to two arcs from this container, action or ending
    #[arg(long, value_name = "NAME", conflicts_with_all = ["episode", "unfold"])]
    around: Option<String>,
    /// Draw which action can follow which, as is usual for an adventure
    #[arg(long, conflicts_with_all = ["episode", "unfold", "around"])]
    dependencies: bool,
    /// Shade each action by how often it fires for this player: explorer, idle, random, or one of the plot's
    #[arg(long, value_name = "PLAYER")]
    shade: Option<String>,
    /// Mark what `check` finds
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    limits: LimitArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Svg,
    Dot,
}

impl Draw {
    pub fn run(self) -> Exit {
        let watchdog =
            self.limits.enforce(if self.check { USUAL_TIME } else { Duration::MAX }, false);
        let plot = self.plot.load()?;
        let (format, kind) = match self.format()? {
            Format::Svg => (DrawFormat::Svg, Kind::Svg),
            Format::Dot => (DrawFormat::Dot, Kind::Dot),
        };
        let output = self.destination.open(&plot.net, kind)?;
        let mut options = DrawOptions::default();
        (options.episode, options.unfold) = (self.episode, self.unfold);
        (options.around, options.dependencies) = (self.around, self.dependencies);
        (options.format, options.shade, options.check) = (format, self.shade, self.check);
        let drawing = watchdog.search(|context| draw(&plot, &options, context))?;
        drop(watchdog);
        output.write(drawing.text)
    }

    fn format(&self) -> Result<Format, Failure> {
        let extension = self.destination.output.as_ref().and_then(|path| path.extension());
        match (self.format, extension.map(|it| it.to_string_lossy().to_lowercase()).as_deref()) {
            (Some(format), _) => Ok(format),
            (_, None | Some("svg")) => Ok(Format::Svg),
            (_, Some("dot" | "gv")) => Ok(Format::Dot),
            (_, Some(other)) => Err(Failure::Usage(format!(
                "cannot draw to a .{other} file; name it .svg or .dot, or give --format"
            ))),
        }
    }
}
