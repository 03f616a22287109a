//! `petriplot draw`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use petriplot_render::draw::{DrawFormat, DrawOptions, draw};

use super::arguments::PlotFile;
use super::destination::Destination;
use super::exit::{Exit, Failure};
use super::limits::LimitArguments;
use super::seal::Kind;

const USUAL_TIME: Duration = Duration::from_secs(60);

/// Draw a plot as a net, a quest map or a timeline
#[derive(Args)]
#[command(
    after_help = "Examples:\n  petriplot draw pub.xml -o pub.svg\n  petriplot draw town.plot --quests -o quests.svg\n  petriplot draw town.plot --timeline -o days.svg\n  petriplot draw pub.xml --around fire --shade thief --check -o fire.svg"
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
    /// Draw the inside of each episode and routine too, in place of one box
    #[arg(long)]
    unfold: bool,
    /// Draw what is up to two arcs from this container, action or ending
    #[arg(long, value_name = "NAME", conflicts_with_all = ["episode", "unfold"])]
    around: Option<String>,
    /// Draw which action can follow which, as is usual for an adventure
    #[arg(long, conflicts_with_all = ["episode", "unfold", "around"])]
    dependencies: bool,
    /// Draw the quest map: what enables and what rules out what, up to each ending
    #[arg(long, conflicts_with_all = ["unfold", "around", "dependencies"])]
    quests: bool,
    /// Draw the timeline: the routines, and when each action can fire and does
    #[arg(long, conflicts_with_all = ["unfold", "around", "dependencies", "quests"])]
    timeline: bool,
    /// Draw the timeline of one play by this player
    #[arg(long, value_name = "NAME", conflicts_with_all = ["shade", "check"])]
    player: Option<String>,
    /// Draw the timeline of the play in this trace or scenario
    #[arg(long, value_name = "FILE", conflicts_with_all = ["shade", "check", "player", "seed"])]
    replay: Option<PathBuf>,
    /// Fix the luck of a timeline's play, or of its runs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How wide a timeline is [default: 1400]
    #[arg(long, value_name = "PIXELS")]
    width: Option<u32>,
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
        (options.quests, options.timeline) = (self.quests, self.timeline);
        (options.player, options.replay) = (self.player, self.replay);
        (options.seed, options.width) = (self.seed, self.width);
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
