//! `petriplot draw`.

use std::time::Duration;

use clap::{Args, ValueEnum};
use petriplot_analysis::check::check;
use petriplot_analysis::check::endless;
use petriplot_analysis::explore::Budget;
use petriplot_analysis::host::{Context, System};
use petriplot_analysis::simulate::{Experiment, Extent, USUAL_MAX_STEPS};
use petriplot_engine::net::Net;
use petriplot_render::draw::{Marks, Scope, diagram, dot, svg};
use petriplot_syntax::plot::{Manuscript, Name};
use petriplot_syntax::source::{Problem, Span};

use super::arguments::{PlotFile, find};
use super::destination::Destination;
use super::exit::{Exit, Failure};
use super::limits::LimitArguments;
use super::seal::Kind;
use super::study::failure;
use super::watchdog::Watchdog;

const USUAL_TIME: Duration = Duration::from_secs(60);
/// The rest of the time is for laying the drawing out.
const SHARE_FOR_CHECKING: f64 = 0.8;
/// Enough for whole percents.
const RUNS: u64 = 10_000;
/// A plot that seldom ends gets fewer runs, so as to stay within this.
const MAX_FIRINGS: u64 = 10_000_000;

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
    /// Shade each action by how often it fires for this player: idle, random, or one of the plot's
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
        let (plot, manuscript) = self.plot.load_with_manuscript()?;
        let net = &*plot.net;
        let (format, scope) = (self.format()?, self.scope(&manuscript, net)?);
        let kind = match format {
            Format::Svg => Kind::Svg,
            Format::Dot => Kind::Dot,
        };
        let output = self.destination.open(net, kind)?;
        let too_large = |message: &str, hint: &str| {
            net.sources.refuse(Problem::limit(manuscript.span, message).hint(hint))
        };
        let diagram =
            diagram(&manuscript, net, &scope, &self.marks(net, plot.warnings().len(), &watchdog)?)
                .ok_or_else(|| {
                    too_large(
                        "there are too many actions to pair each with each",
                        "draw a part with --around",
                    )
                })?;
        let text = match format {
            Format::Dot => dot(&diagram),
            Format::Svg => svg(&diagram).ok_or_else(|| {
                too_large(
                    "this is too large for one picture",
                    "draw a part with --episode or --around, or write DOT for Graphviz",
                )
            })?,
        };
        drop(watchdog);
        output.write(text)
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

    fn scope<'a>(&'a self, plot: &'a Manuscript, net: &'a Net) -> Result<Scope<'a>, Failure> {
        if let Some(name) = &self.around {
            let names = net.containers.names().chain(net.rules.names()).chain(net.endings.names());
            return known(name, "container, action or ending", names).map(Scope::Around);
        }
        let episodes = plot.episodes.iter().map(|it| it.name.text.as_str());
        let episode =
            self.episode.as_ref().map(|name| known(name, "episode", episodes)).transpose()?;
        Ok(match (self.dependencies, episode, self.unfold) {
            (true, ..) => Scope::Dependencies,
            (_, None, false) => Scope::usual(net),
            (_, episode, unfold) => Scope::Within { episode, is_folded: !unfold },
        })
    }

    fn marks(&self, net: &Net, warnings: usize, watchdog: &Watchdog) -> Result<Marks, Failure> {
        let mut marks = Marks::default();
        if let Some(name) = &self.shade {
            let (player, context) =
                (find(&net.players, "player", name)?, Context::new(System::new()));
            let experiment =
                Experiment { net, player, seed: 0, max_steps: USUAL_MAX_STEPS, given: Vec::new() };
            let runs = Extent::Runs(0..experiment.affordable_runs(RUNS, MAX_FIRINGS, &context));
            let tally = experiment.tally(&runs, None, &context).map_err(|it| failure(net, it))?;
            marks.shade(net, &tally, name);
        }
        if self.check {
            let findings = watchdog.search(|limits| {
                check(net, None, &Budget::new(limits).share(SHARE_FOR_CHECKING).left())
            });
            if let Some(error) = endless(net, &findings) {
                return Err(error.into());
            }
            marks.judge(net, &findings, warnings);
        }
        Ok(marks)
    }
}

fn known<'a>(
    name: &str,
    what: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<&'a str, Failure> {
    let normal = Name::normal(name);
    names.clone().find(|&it| it == normal).ok_or_else(|| {
        let hint = Problem::error(Span::default(), "").suggest(name, names).hint;
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        Failure::Usage(format!("the plot has no {what} `{name}`{hint}"))
    })
}
