//! Writes a trace as a file: one line for each entry, in the order of time.

use petriplot_syntax::plot::Step;
use petriplot_syntax::source::{MapOptions, Markers, Tag};

use super::names::SiteNames;
use super::{Act, Event, Expected, Luck, Move, Trace, VERSION};
use crate::net::{Named, Net};
use crate::step::{Drawn, Taken};

/// Where the plot and a map's scripts are, from the folder that the file will be in.
pub struct Paths {
    pub plot: Option<String>,
    pub scripts: Option<String>,
}

impl Trace {
    pub fn write(&self, net: &Net, paths: Option<&Paths>) -> String {
        let MapOptions { scenario, markers, .. } = &net.sources.map;
        let is_listed = self.listed_until > 0 && !self.is_whole;
        let save = self.save.as_deref().or(net.save());
        let sets_variables = self.moves.iter().any(|it| matches!(it.act, Act::Set(..)));
        let root = Tag::new(if self.is_whole { "trace" } else { "scenario" })
            .with("version", if save.is_some() || sets_variables { VERSION } else { 1 })
            .maybe("plot", paths.and_then(|it| it.plot.as_ref()))
            .maybe("scripts", paths.and_then(|it| it.scripts.as_ref()))
            .maybe("map-scenario", scenario.as_ref())
            .unless("markers", markers.name(), Markers::default().name())
            .maybe(
                "stand-in",
                (net.sources.draft_stands_in && net.world.is_some()).then_some("draft"),
            )
            .maybe("label", self.label.as_ref())
            .with("seed", self.seed)
            .maybe("luck", is_listed.then_some("listed"))
            .maybe("until", self.until.map(|step| until(net, step)));
        let writer = Writer { net, names: SiteNames::of(net) };
        let opening =
            self.opening.iter().map(|&it| (0, writer.taken(None, it).with("opening", true)));
        let moves = self.moves.iter().map(|it| (it.step, writer.made(it)));
        let expected = self.expected.iter().scan(0, |step, it| {
            *step = it.step.unwrap_or(*step);
            Some((*step, writer.expected(it)))
        });
        let settings = net.sources.settings.iter();
        let settings =
            settings.map(|(name, to)| (0, Tag::new("set").with("parameter", name).with("to", to)));
        let save = save.map(|save| (0, Tag::new("save").with("is", save)));
        let mut lines: Vec<(Step, Tag)> =
            settings.chain(save).chain(opening).chain(moves).chain(expected).collect();
        lines.sort_by_key(|&(step, _)| step);

        // A `Tag` would put blank lines between lines of different kinds.
        let mut text = root.document();
        text.replace_range(text.len() - "/>\n".len().., ">\n");
        text.extend(lines.iter().map(|(_, tag)| format!("  {tag}")));
        text + if self.is_whole { "</trace>\n" } else { "</scenario>\n" }
    }
}

/// A plot of turns gives a count of turns, since its clock means nothing to the player.
fn until(net: &Net, step: Step) -> String {
    if net.turns { step.to_string() } else { net.clock.time(step) }
}

struct Writer<'a> {
    net: &'a Net,
    names: SiteNames,
}

impl Writer<'_> {
    fn line(&self, name: &'static str, step: Option<Step>) -> Tag {
        Tag::new(name).maybe("at", step.map(|step| until(self.net, step)))
    }

    /// Commands come one a turn, so they need no time, and one can be added in between.
    fn untimed_in_turns(&self, name: &'static str, step: Option<Step>) -> Tag {
        self.line(name, step.filter(|_| !self.net.turns))
    }

    fn made(&self, &Move { step, act }: &Move) -> Tag {
        let (net, line) = (self.net, |name| self.untimed_in_turns(name, Some(step)));
        match act {
            Act::Want(will) => line("want").with("will", net.wills[will].name()),
            Act::Withdraw(will) => line("withdraw").with("will", net.wills[will].name()),
            Act::Answer(rule) => line("answer").with("action", net.rules[rule].name()),
            Act::Set(variable, to) => self
                .line("variable", Some(step))
                .with("name", net.variables[variable].name())
                .with("to", to),
            Act::Drew(luck) => self.luck(step, luck),
            Act::Force(luck) => self.luck(step, luck).with("forced", true),
        }
    }

    fn luck(&self, step: Step, luck: Luck) -> Tag {
        let (net, line) = (self.net, |name| self.line(name, Some(step)));
        match luck {
            Luck::Wait(drawn, length) if net.kinds[drawn.kind].container.is_none() => {
                self.wait(step, drawn).maybe("until", (length != step).then(|| until(net, length)))
            }
            Luck::Wait(drawn, length) => {
                self.wait(step, drawn).with("lasts", net.clock.duration(length))
            }
            Luck::Redrawn(drawn) => self.wait(step, drawn),
            Luck::Chance(chance, comes_up) => line("chance")
                .with("of", self.names.chances.name(chance))
                .unless("comes-up", comes_up, true),
            Luck::Wins(conflict, rule) => line("wins")
                .with("action", net.rules[rule].name())
                .with("conflict", net.conflicts[conflict].name()),
            Luck::Prevails(rule) => line("wins").with("action", net.rules[rule].name()),
            Luck::Turn(rule) => line("turn").with("action", net.rules[rule].name()),
            Luck::Takes(taken) => self.taken(Some(step), taken),
        }
    }

    fn taken(
        &self,
        step: Option<Step>,
        Taken { rule, round, take, kind, serial, count }: Taken,
    ) -> Tag {
        let net = self.net;
        let line = |name| self.line(name, step).with("action", net.rules[rule].name());
        // Only a <takes> can be of the opening, which has no step.
        match net.outcome_drawn(rule, kind).filter(|_| step.is_some()) {
            Some(outcome) => line("outcome").with("is", outcome).unless("round", round, 0),
            None => line("takes")
                .unless("take", take + 1, 1)
                .with("token", &net.kinds[kind].site.name)
                .maybe("number", serial.map(|serial| serial + 1))
                .unless("count", count, 1)
                .unless("round", round, 0),
        }
    }

    fn wait(&self, step: Step, Drawn { wait, kind, serial }: Drawn) -> Tag {
        let needs_token = self.names.watched_by(wait).len() > 1;
        (self.line("wait", Some(step)).with("of", self.names.waits.name(wait)))
            .maybe("token", needs_token.then(|| &self.net.kinds[kind].site.name))
            .unless("number", serial + 1, 1)
    }

    fn expected(&self, &Expected { event, step, .. }: &Expected) -> Tag {
        let (net, line) = (self.net, |name| self.untimed_in_turns(name, step));
        match event {
            Event::Fires(rule) => line("fires").with("action", net.rules[rule].name()),
            Event::NeverFires(rule) => Tag::new("never").with("action", net.rules[rule].name()),
            Event::Ends(ending) => line("ends").with("ending", net.endings[ending].name()),
        }
    }
}
