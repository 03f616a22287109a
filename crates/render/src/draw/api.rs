//! `draw`, as the program and the library call it.

#![warn(missing_docs)]

use std::path::PathBuf;

use petriplot_analysis::aiming;
use petriplot_analysis::api::Error;
use petriplot_analysis::api::names::find;
use petriplot_analysis::check::{check, endless};
use petriplot_analysis::explore::Budget;
use petriplot_analysis::host::Context;
use petriplot_analysis::simulate::{Experiment, Extent, Trial};
use petriplot_engine::Plot;
use petriplot_engine::net::{Named, Net, Player};
use petriplot_engine::trace::{Playback, TraceFile};
use petriplot_syntax::plot::Name;
use petriplot_syntax::source::{Problem, Span};
use serde::Deserialize;

use super::synopsis::Synopsis;
use super::timeline::{self, Sample, Settings};
use super::{Marks, Scope, diagram, dot, svg};

/// The rest of the time is for laying the drawing out.
const SHARE_FOR_CHECKING: f64 = 0.8;
/// Enough for whole percents.
const RUNS: u64 = 10_000;
/// A plot that seldom ends gets fewer runs, so as to stay within this.
const MAX_FIRINGS: u64 = 10_000_000;
/// The work for the runs that shade a timeline. An editor asks again after each change.
const SAMPLE_WORK: usize = 150_000;
const EDITOR_WORK: usize = 40_000;
const USUAL_WIDTH: u32 = 1400;
const WIDTHS: std::ops::RangeInclusive<u32> = 400..=100_000;

/// What [`draw`] shows. By default it is the net of the whole plot, with a box for each episode.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DrawOptions {
    /// What to write.
    #[serde(skip)]
    pub format: DrawFormat,
    /// Draw this episode alone.
    pub episode: Option<String>,
    /// Draw the inside of each episode and routine too, in place of one box.
    pub unfold: bool,
    /// Draw what is up to two arcs from this container, action or ending. It goes with neither
    /// `episode` nor `unfold`.
    pub around: Option<String>,
    /// Draw which action can follow which. It goes with none of the three above.
    pub dependencies: bool,
    /// Draw the quest map, of the whole plot or of `episode`.
    pub quests: bool,
    /// Draw the timeline, of the whole plot or of `episode`. It has no DOT form.
    pub timeline: bool,
    /// Draw the timeline of one play, by this player.
    pub player: Option<String>,
    /// Draw the timeline of the play in this trace or scenario. It is read from the same files as the plot.
    pub replay: Option<PathBuf>,
    /// The same for a trace that is in no file, such as a debugger's.
    pub trace: Option<String>,
    /// Fixes the luck of `player`, and of the runs that shade a timeline.
    pub seed: u64,
    /// Of a timeline, in pixels. By default 1,400.
    pub width: Option<u32>,
    /// For an editor: arcs and times say where they stand in the text, and a timeline takes fewer runs.
    pub editing: bool,
    /// Shade each action by how often it fires for this player. A timeline is by default shaded for `explorer`.
    pub shade: Option<String>,
    /// Mark what `check` finds.
    pub check: bool,
}

/// What a [`Drawing`] is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawFormat {
    /// A picture that is laid out already.
    #[default]
    Svg,
    /// For Graphviz to lay out, which it can do for larger plots.
    Dot,
}

/// The result of [`draw`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawing {
    /// The contents of its file.
    pub text: String,
    is_complete: bool,
}

impl Drawing {
    /// False if the runs for its shading were cut short, or its check has left a question open.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

/// Draws a plot, or a part of it.
///
/// Shading and checking report progress and can be cancelled, and then what they have is drawn.
/// Laying out cannot be stopped; a plot that is too large for it is refused.
pub fn draw(plot: &Plot, options: &DrawOptions, context: &Context) -> Result<Drawing, Error> {
    let (net, budget, scope) = (&*plot.net, Budget::new(context), scope(plot, options)?);
    let (mut marks, mut is_complete) = (Marks::default(), true);
    if let Some(player) = options.shade.as_ref().filter(|_| !options.timeline) {
        is_complete &= shade(net, player, context, &mut marks)?;
    }
    if options.check {
        let findings = check(net, None, &budget.share(SHARE_FOR_CHECKING).left());
        if let Some(error) = endless(net, &findings) {
            return Err(error.into());
        }
        marks.judge(net, &findings, plot.warnings().len());
        is_complete &= findings.unknowns() == 0;
    }
    if options.timeline || options.is_one_play() {
        let drawing = draw_timeline(plot, options, &scope.prefix(), &marks, context)?;
        return Ok(Drawing { is_complete: is_complete && drawing.is_complete, ..drawing });
    }
    let mut diagram = diagram(&plot.written, net, &scope, &marks).ok_or_else(|| {
        let hint = "draw a part with --episode or --around";
        too_large(plot, "there are too many actions to pair each with each", hint)
    })?;
    diagram.sources = options.editing.then(|| net.sources.clone());
    let text = match options.format {
        DrawFormat::Dot => dot(&diagram),
        DrawFormat::Svg => svg(&diagram).ok_or_else(|| {
            let hint = "draw a part with --episode or --around, or write DOT for Graphviz";
            too_large(plot, "this is too large for one picture", hint)
        })?,
    };
    Ok(Drawing { text, is_complete })
}

fn too_large(plot: &Plot, message: &str, hint: &str) -> Error {
    plot.net.sources.refuse(Problem::limit(plot.written.span, message).hint(hint)).into()
}

fn draw_timeline(
    plot: &Plot,
    options: &DrawOptions,
    prefix: &str,
    marks: &Marks,
    context: &Context,
) -> Result<Drawing, Error> {
    let (net, width) = (&*plot.net, options.width.unwrap_or(USUAL_WIDTH));
    let settings = Settings { width: width.into(), prefix, is_for_editing: options.editing };
    let (text, is_complete) = if options.is_one_play() {
        let (play, title) = one_play(plot, options)?;
        let synopsis = Synopsis::of(&plot.written, net, Some(0));
        let drawn = synopsis.map(|it| timeline::play(&it, play, &title, &settings, context));
        drawn.transpose().map_err(|halt| halt.error(net))?.unwrap_or_default()
    } else {
        let player =
            find(&net.players, "player", options.shade.as_deref().unwrap_or(Player::EXPLORER))?;
        let work = if options.editing { EDITOR_WORK } else { SAMPLE_WORK };
        let sample = Sample::of(net, player, options.seed, work, context);
        (
            timeline::whole((&plot.written, net), &sample, marks, &settings, context),
            !context.is_cancelled(),
        )
    };
    let refusal =
        || too_large(plot, "this is too large for one timeline", "draw a part with --episode");
    Ok(Drawing { text: text.ok_or_else(refusal)?, is_complete })
}

/// The play, the step at which it stops, and its title.
fn one_play(plot: &Plot, options: &DrawOptions) -> Result<((Playback, i64), String), Error> {
    let net = &*plot.net;
    let file = match (&options.replay, &options.trace) {
        (Some(path), _) => TraceFile::load(&*plot.files, path)?,
        (_, Some(text)) => TraceFile::parse("the trace", text)?,
        _ => {
            let player =
                find(&net.players, "player", options.player.as_deref().unwrap_or_default())?;
            let (mut playback, cut) = aiming::playback(net, options.seed, player, None);
            let (limit, name) =
                (cut.unwrap_or_else(|| playback.bound(net, 0)), net.players[player].title());
            let title = format!("{}: one play by “{name}”, with seed {}", net.name, options.seed);
            return Ok(((playback, limit), title));
        }
    };
    let trace = file.trace(net)?;
    let mut playback = Playback::new(net, &trace);
    let limit = trace.until.unwrap_or_else(|| playback.bound(net, trace.last_named() + 1));
    Ok((
        (playback, limit),
        format!("{}: {}", net.name, trace.label.as_deref().unwrap_or("one play")),
    ))
}

impl DrawOptions {
    fn is_one_play(&self) -> bool {
        self.player.is_some() || self.replay.is_some() || self.trace.is_some()
    }

    /// What is wrong with them, if they do not go together.
    fn fault(&self) -> Option<String> {
        let are_several = |asked: &[bool]| asked.iter().filter(|&&it| it).count() > 1;
        let (is_timeline, is_around) = (self.timeline || self.is_one_play(), self.around.is_some());
        let fault = if are_several(&[
            self.unfold,
            is_around,
            self.dependencies,
            self.quests,
            is_timeline,
        ]) {
            "ask for only one of `around`, `dependencies`, `quests`, `timeline` and `unfold`"
        } else if self.episode.is_some() && (is_around || self.dependencies) {
            "`episode` goes with neither `around` nor `dependencies`"
        } else if are_several(&[self.player.is_some(), self.replay.is_some(), self.trace.is_some()])
        {
            "give only one of a player, a replay and a trace"
        } else if self.is_one_play() && (self.check || self.shade.is_some()) {
            "one play is neither shaded nor checked"
        } else if is_timeline && self.format == DrawFormat::Dot {
            "a timeline has no DOT form; write SVG"
        } else if self.width.is_some() && !is_timeline {
            "only a timeline has a `width`"
        } else {
            let (least, most) = WIDTHS.into_inner();
            let is_unfit = self.width.is_some_and(|it| !WIDTHS.contains(&it));
            return is_unfit.then(|| format!("a timeline is from {least} to {most} pixels wide"));
        };
        Some(fault.into())
    }
}

/// The pictures on the page of a simulation, as SVG. Each is None if it is too large.
#[doc(hidden)]
#[derive(Default)]
pub struct Pictures {
    pub quests: Option<String>,
    pub timeline: Option<String>,
    pub net: Option<String>,
}

impl Pictures {
    /// Shaded by a trial of that plot.
    pub fn of(plot: &Plot, trial: &Trial) -> Self {
        let (net, mut marks) = (&*plot.net, Marks::default());
        marks.shade(net, &trial.tally, &trial.player);
        let drawn = |scope| svg(&diagram(&plot.written, net, &scope, &marks)?);
        // A player who aims would have to plan again.
        let shade = net.players.find(&trial.player).filter(|&it| net.players[it].aims.is_none());
        let options = DrawOptions {
            timeline: true,
            shade: shade.map(|_| trial.player.clone()),
            ..DrawOptions::default()
        };
        let timeline = draw(plot, &options, &Context::untimed(usize::MAX)).ok().map(|it| it.text);
        Self {
            quests: drawn(Scope::Quests { episode: None }),
            timeline,
            net: drawn(Scope::usual(net)),
        }
    }
}

fn scope<'a>(plot: &'a Plot, options: &DrawOptions) -> Result<Scope<'a>, Error> {
    let (net, DrawOptions { episode, unfold, around, dependencies, .. }) = (&*plot.net, options);
    if let Some(fault) = options.fault() {
        return Err(Error::Options(fault));
    }
    if let Some(name) = around {
        let names = net.containers.names().chain(net.rules.names()).chain(net.endings.names());
        return known(name, "container, action or ending", names).map(Scope::Around);
    }
    let episodes = plot.written.episodes.iter().map(|it| it.name.text.as_str());
    let episode = episode.as_ref().map(|name| known(name, "episode", episodes)).transpose()?;
    Ok(match (dependencies, episode, unfold) {
        (true, ..) => Scope::Dependencies,
        _ if options.quests => Scope::Quests { episode },
        (_, None, false) => Scope::usual(net),
        (_, episode, unfold) => Scope::Within { episode, is_folded: !unfold },
    })
}

/// Returns whether all the runs were played.
fn shade(net: &Net, name: &str, context: &Context, marks: &mut Marks) -> Result<bool, Error> {
    let player = find(&net.players, "player", name)?;
    let experiment = Experiment::new(net, player);
    let runs = experiment.affordable_runs(RUNS, MAX_FIRINGS, context);
    context.expect_runs(Some(runs));
    let tally = experiment.tally(&Extent::Runs(0..runs), None, context);
    let tally = tally.map_err(|it| it.explained(net))?;
    marks.shade(net, &tally, name);
    Ok(tally.played == runs)
}

fn known<'a>(
    name: &str,
    what: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<&'a str, Error> {
    let normal = Name::normal(name);
    names.clone().find(|&it| it == normal).ok_or_else(|| {
        let hint = Problem::error(Span::default(), "").suggest(name, names).hint;
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        Error::Options(format!("the plot has no {what} `{name}`{hint}"))
    })
}
