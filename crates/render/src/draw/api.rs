//! `draw`, as the program and the library call it.

#![warn(missing_docs)]

use petriplot_analysis::api::Error;
use petriplot_analysis::api::names::find;
use petriplot_analysis::check::{check, endless};
use petriplot_analysis::explore::Budget;
use petriplot_analysis::host::Context;
use petriplot_analysis::simulate::{Experiment, Extent};
use petriplot_engine::Plot;
use petriplot_engine::net::Net;
use petriplot_syntax::plot::Name;
use petriplot_syntax::source::{Problem, Span};

use super::{Marks, Scope, diagram, dot, svg};

/// The rest of the time is for laying the drawing out.
const SHARE_FOR_CHECKING: f64 = 0.8;
/// Enough for whole percents.
const RUNS: u64 = 10_000;
/// A plot that seldom ends gets fewer runs, so as to stay within this.
const MAX_FIRINGS: u64 = 10_000_000;

/// What [`draw`] shows. By default it is the whole plot, with a box for each episode.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DrawOptions {
    /// What to write.
    pub format: DrawFormat,
    /// Draw this episode alone.
    pub episode: Option<String>,
    /// Draw the inside of each episode too, in place of one box.
    pub unfold: bool,
    /// Draw what is up to two arcs from this container, action or ending. It goes with neither
    /// `episode` nor `unfold`.
    pub around: Option<String>,
    /// Draw which action can follow which. It goes with none of the three above.
    pub dependencies: bool,
    /// Shade each action by how often it fires for this player.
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
    if let Some(player) = &options.shade {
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
    let too_large = |message: &str, hint: &str| {
        net.sources.refuse(Problem::limit(plot.written.span, message).hint(hint))
    };
    let diagram = diagram(&plot.written, net, &scope, &marks).ok_or_else(|| {
        too_large("there are too many actions to pair each with each", "draw a part with --around")
    })?;
    let text = match options.format {
        DrawFormat::Dot => dot(&diagram),
        DrawFormat::Svg => svg(&diagram).ok_or_else(|| {
            let hint = "draw a part with --episode or --around, or write DOT for Graphviz";
            too_large("this is too large for one picture", hint)
        })?,
    };
    Ok(Drawing { text, is_complete })
}

fn scope<'a>(plot: &'a Plot, options: &DrawOptions) -> Result<Scope<'a>, Error> {
    let (net, DrawOptions { episode, unfold, around, dependencies, .. }) = (&*plot.net, options);
    let scopes = [episode.is_some() || *unfold, around.is_some(), *dependencies];
    if scopes.into_iter().filter(|&is_asked| is_asked).count() > 1 {
        let message = "ask for only one of `around`, `dependencies`, and `episode` or `unfold`";
        return Err(Error::Options(message.into()));
    }
    if let Some(name) = around {
        let names = net.containers.names().chain(net.rules.names()).chain(net.endings.names());
        return known(name, "container, action or ending", names).map(Scope::Around);
    }
    let episodes = plot.written.episodes.iter().map(|it| it.name.text.as_str());
    let episode = episode.as_ref().map(|name| known(name, "episode", episodes)).transpose()?;
    Ok(match (dependencies, episode, unfold) {
        (true, ..) => Scope::Dependencies,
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
