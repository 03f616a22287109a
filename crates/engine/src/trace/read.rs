//! Reads a trace or a scenario: first the file by itself, then its names against a plot.

use std::path::{Path, PathBuf};

use petriplot_syntax::form;
use petriplot_syntax::plot::grammar::{ASSERTIONS, SCENARIO, Shape, TRACE};
use petriplot_syntax::plot::values::{boolean, count, length, one_of, time, whole};
use petriplot_syntax::plot::{Length, NEVER, Name, Step};
use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{FileId, Files, LoadError, Markers, Problem, Problems, Sources};

use super::names::{SiteNames, Sites};
use super::{Act, Event, Expected, Luck, Move, Trace, VERSION};
use crate::net::{Id, Kind, Named, Net, Rule, Table, Wait};
use crate::step::{Drawn, Taken};

/// A file that is well formed, whatever plot it is for.
pub struct TraceFile {
    pub sources: Sources,
    root: Element,
}

impl TraceFile {
    pub fn load(files: &dyn Files, path: &Path) -> Result<Self, LoadError> {
        let mut sources = Sources::default();
        let file = sources.read(files, path)?;
        Self::new(sources, file)
    }

    /// Whether that file is meant as a trace or a scenario, whatever is wrong inside it.
    pub fn is_at(files: &dyn Files, path: &Path) -> bool {
        let mut sources = Sources::default();
        let file = sources.read(files, path).ok();
        let root = file.map(|file| form::parse(&sources, file, &mut Problems::default()).root);
        root.is_some_and(|root| [TRACE.name, SCENARIO.name].contains(&root.name.as_str()))
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, LoadError> {
        let mut sources = Sources::default();
        let file = sources.add(name, text.as_bytes())?;
        Self::new(sources, file)
    }

    fn new(sources: Sources, file: FileId) -> Result<Self, LoadError> {
        let mut root = form::parse_whole(&sources, file)?.root;
        let shape = shape_of(&root).map_err(|problem| sources.refuse(problem))?;
        let mut problems = Problems::default();
        shape.enforce(&mut root, &mut problems);
        sources.judge(problems)?;
        Ok(Self { sources, root })
    }

    /// Whether it is a trace, and not a scenario.
    pub fn is_whole(&self) -> bool {
        self.root.name == TRACE.name
    }

    /// Whether this line of a scenario expects something of a state.
    pub fn is_assertion(line: &Element) -> bool {
        ASSERTIONS.iter().any(|shape| shape.name == line.name)
    }

    pub fn has_assertions(&self) -> bool {
        self.root.children.iter().any(Self::is_assertion)
    }

    /// An error about the file as a whole.
    pub fn refuse(&self, message: &str, hint: &str) -> LoadError {
        self.sources.refuse(Problem::error(self.root.tag, message).hint(hint))
    }

    /// The plot that it names.
    pub fn plot(&self) -> Result<PathBuf, LoadError> {
        let unnamed = || self.refuse("this file names no plot", r#"add plot="story.xml""#);
        self.path("plot").ok_or_else(unnamed)
    }

    /// The file of a map's event scripts.
    pub fn scripts(&self) -> Option<PathBuf> {
        self.path("scripts")
    }

    fn path(&self, attribute: &str) -> Option<PathBuf> {
        let own = Path::new(&self.sources.file(self.root.tag.file).name);
        Some(own.parent().unwrap_or(own).join(self.root.value(attribute)?.replace('\\', "/")))
    }

    pub fn map_scenario(&self) -> Option<&str> {
        self.root.value("map-scenario")
    }

    pub fn markers(&self) -> Result<Markers, LoadError> {
        self.option("markers", |it| it.value.parse().map_err(|why| Problem::error(it.span, why)))
    }

    pub fn draft_stands_in(&self) -> Result<bool, LoadError> {
        self.option("stand-in", one_of(&[("author", false), ("draft", true)]))
    }

    fn option<T: Default>(
        &self,
        name: &str,
        parse: impl FnOnce(&Attribute) -> Result<T, Problem>,
    ) -> Result<T, LoadError> {
        let value = optional(&self.root, name, parse).map_err(|it| self.sources.refuse(it))?;
        Ok(value.unwrap_or_default())
    }

    /// The values that the plot's parameters are to have.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.root.children("set").filter_map(|set| set.value("parameter").zip(set.value("to")))
    }

    /// The text of the save that it goes on from.
    pub fn save(&self) -> Option<&str> {
        self.root.child("save")?.value("is")
    }

    pub fn trace(&self, net: &Net) -> Result<Trace, LoadError> {
        let (trace, errors) = self.salvage(net);
        errors.map_or(Ok(Trace { unmanaged_until: trace.last_step(), ..trace }), Err)
    }

    /// The lines that fit the plot, and what is wrong with the others.
    pub fn salvage(&self, net: &Net) -> (Trace, Option<LoadError>) {
        let mut problems = Problems::default();
        let trace = Trace { is_whole: self.is_whole(), ..Trace::default() };
        let first = net.resumed.as_ref().map_or(0, |it| it.state.now);
        let mut reader =
            Reader { net, names: SiteNames::of(net), trace, step: first, turns: first };
        problems.keep(reader.heading(&self.root));
        for line in self.root.children.iter().filter(|line| !["set", "save"].contains(&&*line.name))
        {
            problems.keep(reader.line(line));
        }
        let mut trace = reader.trace;
        trace.moves.sort_by_key(|it| it.step);
        (trace, self.sources.judge(problems).err())
    }
}

fn shape_of(root: &Element) -> Result<&'static Shape, Problem> {
    let Some(shape) = [&TRACE, &SCENARIO].into_iter().find(|shape| shape.name == root.name) else {
        let message = format!("a file that starts with <{}> is no trace or scenario", root.name);
        return Err(Problem::error(root.name_span, message).hint("`petriplot play` saves both"));
    };
    let Some(version) = root.attribute("version") else { return Ok(shape) };
    match whole(version)? {
        1..=VERSION => Ok(shape),
        other => {
            let message = format!("this file is in format {other}; the newest known is {VERSION}");
            Err(Problem::error(version.span, message).hint("update petriplot"))
        }
    }
}

fn optional<T>(
    element: &Element,
    name: &str,
    parse: impl FnOnce(&Attribute) -> Result<T, Problem>,
) -> Result<Option<T>, Problem> {
    element.attribute(name).map(parse).transpose()
}

fn required<'a>(element: &'a Element, name: &str) -> Result<&'a Attribute, Problem> {
    element.attribute(name).ok_or_else(|| {
        Problem::error(element.tag, format!("this <{}> needs `{name}`", element.name))
    })
}

fn unknown<'a>(given: &Attribute, what: &str, known: impl Iterator<Item = &'a str>) -> Problem {
    Problem::error(given.span, format!("the plot has no {what} `{}`", given.value))
        .suggest(&given.value, known)
}

/// What the attribute called `what` names.
fn find<T: Named>(table: &Table<T>, element: &Element, what: &str) -> Result<Id<T>, Problem> {
    let given = required(element, what)?;
    table.find(&given.value).ok_or_else(|| unknown(given, what, table.names()))
}

fn find_site<T>(sites: &Sites<T>, element: &Element, what: &str) -> Result<Id<T>, Problem> {
    let given = required(element, "of")?;
    sites.find(&Name::normal(&given.value)).ok_or_else(|| unknown(given, what, sites.names()))
}

/// Files count from 1.
fn index(attribute: &Attribute) -> Result<u64, Problem> {
    count(attribute).map(|number| u64::from(number) - 1)
}

struct Reader<'a> {
    net: &'a Net,
    names: SiteNames,
    trace: Trace,
    /// That of the line before, which a line without `at` shares.
    step: Step,
    /// In a plot of turns, the commands so far.
    turns: Step,
}

impl Reader<'_> {
    fn heading(&mut self, root: &Element) -> Result<(), Problem> {
        let seed = |given: &Attribute| {
            let problem = || Problem::error(given.span, "`seed` is a whole number from 0 up");
            given.value.parse().map_err(|_| problem())
        };
        self.trace.label = root.value("label").map(str::to_owned);
        self.trace.seed = optional(root, "seed", seed)?.unwrap_or(0);
        self.trace.until = optional(root, "until", |it| self.time(it))?;
        let luck = optional(root, "luck", one_of(&[("listed", true), ("seed", false)]))?;
        if luck.unwrap_or(self.trace.is_whole) {
            self.trace.listed_until = self.time(required(root, "until")?)?;
        }
        Ok(())
    }

    fn time(&self, given: &Attribute) -> Result<Step, Problem> {
        self.steps(given, time(given, self.net.clock)?)
    }

    fn steps(&self, given: &Attribute, length: Length) -> Result<Step, Problem> {
        let problem = |cause| Problem::error(given.span, format!("`{}` {cause}", given.value));
        self.net.step_at(length).map_err(problem)
    }

    fn line(&mut self, line: &Element) -> Result<(), Problem> {
        let (net, at) = (self.net, optional(line, "at", |it| self.time(it))?);
        self.step = at.unwrap_or(self.step);
        if net.turns && line.name == "want" {
            self.step = at.unwrap_or(self.turns);
            self.turns = self.step + 1;
        }
        let rule = || find(&net.rules, line, "action");
        let event = match line.name.as_str() {
            _ if TraceFile::is_assertion(line) => return Ok(()),
            "fires" => Event::Fires(rule()?),
            "never" => Event::NeverFires(rule()?),
            "ends" => Event::Ends(find(&net.endings, line, "ending")?),
            "takes" if optional(line, "opening", boolean)? == Some(true) => {
                let taken = self.taken(line)?;
                if !net.rules[taken.rule].is_instant {
                    let message = "only an instant action fires before the first step";
                    return Err(Problem::error(line.tag, message).hint("remove `opening`"));
                }
                self.trace.opening.push(taken);
                return Ok(());
            }
            _ => {
                let (step, acts) = (self.step, self.acts(line)?);
                self.trace.moves.extend(acts.into_iter().map(|act| Move { step, act }));
                return Ok(());
            }
        };
        self.trace.expected.push(Expected { event, step: at, span: line.tag });
        Ok(())
    }

    fn acts(&self, line: &Element) -> Result<Vec<Act>, Problem> {
        let net = self.net;
        let (will, rule) = (|| find(&net.wills, line, "will"), || find(&net.rules, line, "action"));
        let luck = match line.name.as_str() {
            "want" => return Ok(vec![Act::Want(will()?)]),
            "withdraw" if net.turns => {
                let message = "in a plot of turns a will lasts one turn, and cannot be withdrawn";
                return Err(Problem::error(line.tag, message));
            }
            "withdraw" => return Ok(vec![Act::Withdraw(will()?)]),
            "answer" => return Ok(vec![Act::Answer(rule()?)]),
            "variable" => return Ok(vec![self.variable(line)?]),
            "wait" => self.waits(line)?,
            "chance" => vec![Luck::Chance(
                find_site(&self.names.chances, line, "chance in")?,
                optional(line, "comes-up", boolean)?.unwrap_or(true),
            )],
            "wins" if line.attribute("conflict").is_some() => {
                vec![Luck::Wins(find(&net.conflicts, line, "conflict")?, rule()?)]
            }
            "wins" => vec![Luck::Prevails(rule()?)],
            "turn" => vec![Luck::Turn(rule()?)],
            "outcome" => vec![self.outcome(line, rule()?)?],
            _ => vec![Luck::Takes(self.taken(line)?)],
        };
        // Where the seed decides the rest, any luck that is written down was chosen.
        let is_forced = optional(line, "forced", boolean)?.unwrap_or(self.trace.listed_until == 0);
        Ok(luck.into_iter().map(if is_forced { Act::Force } else { Act::Drew }).collect())
    }

    fn variable(&self, line: &Element) -> Result<Act, Problem> {
        let (name, to, variables) =
            (required(line, "name")?, required(line, "to")?, &self.net.variables);
        let id = variables
            .find(&name.value)
            .ok_or_else(|| unknown(name, "variable", variables.names()))?;
        let (range, value) = (variables[id].min..=variables[id].max, whole(to)?);
        range.contains(&value).then_some(Act::Set(id, value)).ok_or_else(|| {
            Problem::error(to.span, format!("`{}` cannot be {value}", name.value)).hint(format!(
                "it goes from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    fn taken(&self, line: &Element) -> Result<Taken, Problem> {
        Ok(Taken {
            rule: find(&self.net.rules, line, "action")?,
            round: optional(line, "round", count)?.unwrap_or(0),
            take: optional(line, "take", index)?.unwrap_or(0) as usize,
            kind: self.kind(required(line, "token")?, self.net.kinds.ids())?,
            serial: optional(line, "number", index)?,
            count: optional(line, "count", count)?.unwrap_or(1),
        })
    }

    fn outcome(&self, line: &Element, rule: Id<Rule>) -> Result<Luck, Problem> {
        // An action that takes time has its outcome when it is done.
        let end = self.net.rules.ids().find(|&it| {
            self.net.setting.beginning_of(it) == Some(rule)
                && self.net.outcomes(it).next().is_some()
        });
        let rule = end.unwrap_or(rule);
        let (given, outcomes) = (required(line, "is")?, || self.net.outcomes(rule));
        let (_, take, kind) = (outcomes().find(|it| it.0 == Name::normal(&given.value)))
            .ok_or_else(|| unknown(given, "such outcome as", outcomes().map(|it| it.0)))?;
        let round = optional(line, "round", count)?.unwrap_or(0);
        Ok(Luck::Takes(Taken { rule, round, take, kind, serial: None, count: 1 }))
    }

    fn kind(
        &self,
        given: &Attribute,
        among: impl Iterator<Item = Id<Kind>> + Clone,
    ) -> Result<Id<Kind>, Problem> {
        let (name, wanted) =
            (|it| self.net.kinds[it].site.name.as_str(), Name::normal(&given.value));
        (among.clone().find(|&kind| name(kind) == wanted))
            .ok_or_else(|| unknown(given, "such token as", among.map(name)))
    }

    /// With no `token`, one for each kind that the wait looks at.
    fn waits(&self, line: &Element) -> Result<Vec<Luck>, Problem> {
        let (given, is_time) = (required(line, "of")?, line.attribute("lasts").is_none());
        let wait = (self.names.find_wait(&Name::normal(&given.value), is_time))
            .ok_or_else(|| unknown(given, "drawn wait in", self.names.wait_names()))?;
        let watched = self.names.watched_by(wait);
        let kinds = optional(line, "token", |it| self.kind(it, watched.iter().copied()))?;
        let serial = optional(line, "number", index)?.unwrap_or(0);
        let is_clock = watched.iter().any(|&kind| self.net.kinds[kind].container.is_none());
        let length = self.length(line, &self.net.waits[wait], is_clock)?;
        let luck = |kind| match length {
            Some(length) => Luck::Wait(Drawn { wait, kind, serial }, length),
            None => Luck::Redrawn(Drawn { wait, kind, serial }),
        };
        Ok(kinds
            .map_or_else(|| watched.to_vec(), |kind| vec![kind])
            .into_iter()
            .map(luck)
            .collect())
    }

    /// None for a wait that is redrawn.
    fn length(&self, line: &Element, wait: &Wait, is_clock: bool) -> Result<Option<Step>, Problem> {
        let (right, why) = match (wait.redraw, is_clock) {
            (true, _) => ("at", "this wait is redrawn in each step"),
            (false, true) => ("until", "this is a wait for a time"),
            (false, false) => ("lasts", "this is a wait for an age"),
        };
        let given = ["lasts", "until"].into_iter().filter_map(|name| line.attribute(name));
        if let Some(wrong) = given.into_iter().find(|it| it.name != right) {
            return Err(Problem::error(wrong.name_span, why).hint(format!("use `{right}`")));
        } else if wait.redraw {
            return Ok(None);
        }
        let given = line.attribute("at").filter(|_| is_clock && line.attribute(right).is_none());
        let given = given.map_or_else(|| required(line, right), Ok)?;
        if !is_clock && matches!(length(given)?, Length::OnTheClock(_)) {
            return Err(Problem::error(given.span, "`lasts` is a duration").hint("such as 1h30m"));
        }
        let steps = if is_clock { self.time(given)? } else { self.steps(given, length(given)?)? };
        let (clock, law) = (self.net.clock, &wait.law);
        let show = |steps| if is_clock { clock.time(steps) } else { clock.duration(steps) };
        let range = match law.longest {
            _ if (law.shortest..=law.longest).contains(&steps) => return Ok(Some(steps)),
            NEVER => format!("{} or more", show(law.shortest)),
            longest => format!("{} to {}", show(law.shortest), show(longest)),
        };
        let message = format!("the plot does not allow this wait to be {}", given.value);
        Err(Problem::error(given.span, message)
            .hint(format!("{} allows {range}", self.net.sources.place(wait.span))))
    }
}
