//! What a scenario expects of the states of its play: tests, broken `never`s and lost endings.

use std::sync::Arc;

use petriplot_engine::net::{Aim, Goal, Id, Named, Net, Table};
use petriplot_engine::step::{Halt, View};
use petriplot_engine::trace::{Beat, Playback, Trace, TraceFile};
use petriplot_engine::why::Asker;
use petriplot_engine::{LoadError, Plot};
use petriplot_syntax::compose::lower_cues;
use petriplot_syntax::form;
use petriplot_syntax::plot::{self, Cast, Manuscript, Name, Step, values};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{FileId, Problem, Problems, Span};

use super::Difference;
use super::difference::blame;
use crate::check::Prospector;
use crate::explore::Budget;

/// The ticks for proving one ending lost, or finding a way to it.
const WORK: u64 = 50_000_000;

/// The plot, with the scenario among its sources and a `never` for each `<holds>`.
pub struct Assertions {
    net: Arc<Net>,
    lines: Vec<Assertion>,
}

struct Assertion {
    what: Expects,
    /// None for the end of the play, or for any step of it if a `never` is to be broken.
    at: Option<Step>,
    span: Span,
}

enum Expects {
    Holds(Id<Goal>),
    Breaks(Id<Goal>),
    /// Whether that ending, or else any, can still be reached.
    Open(Option<Id<Goal>>, bool),
}

impl Assertions {
    pub fn read(plot: &Plot, file: &TraceFile) -> Result<Self, LoadError> {
        let (mut sources, own) = (plot.net.sources.clone(), file.sources.file(FileId::default()));
        // Its first line may name an encoding that it no longer has.
        let id = sources.add(&own.name, format!("\u{feff}{}", own.text).as_bytes())?;
        let mut root = form::parse_whole(&sources, id)?.root;
        lower_cues(&mut root);
        let cast = if sources.draft_stands_in { Cast::Draft } else { Cast::World };
        let (mut manuscript, mut problems) =
            (Manuscript::clone(&plot.written), Problems::default());
        let mut lines = Vec::new();
        for line in root.children.iter().filter(|it| TraceFile::is_assertion(it)) {
            let read = Assertion::read(line, &plot.net, &mut manuscript, &mut problems);
            lines.extend(problems.keep(read));
        }
        let net = Plot::compile(&manuscript, cast, sources, problems)?.net;
        Ok(Self { net, lines })
    }

    /// The first that fails, or else the first that could not be decided.
    pub fn first_difference(
        &self,
        file: &TraceFile,
        budget: &Budget,
    ) -> Result<Option<Difference>, LoadError> {
        let (net, trace) = (&*self.net, file.trace(&self.net)?);
        // The play is not to be cut off before the last of them.
        let last = self.lines.iter().filter_map(|it| it.at).fold(trace.last_named(), Step::max);
        let mut differences = Vec::new();
        for line in &self.lines {
            differences
                .extend(line.judge(net, &trace, last, budget).map_err(|halt| halt.error(net))?);
        }
        Ok(differences.into_iter().min_by_key(|it| (it.is_open, it.step)))
    }
}

impl Assertion {
    fn read(
        line: &Element,
        net: &Net,
        plot: &mut Manuscript,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let at = line.attribute("at").map(|given| {
            let step = net.step_at(values::time(given, net.clock)?);
            step.map_err(|cause| Problem::error(given.span, format!("`{}` {cause}", given.value)))
        });
        let (at, span) = (at.transpose()?, line.tag);
        let what = match line.name.as_str() {
            "holds" => {
                let tests = plot.read_tests(line, problems);
                check_tests(&tests, span)?;
                // No author's name has a space in it.
                let name = Name::new(&format!("holds {}", plot.nevers.len()), span);
                plot.nevers.push(plot::Goal { name, span, tests, ..plot::Goal::default() });
                Expects::Holds(Id::new(plot.nevers.len() - 1))
            }
            "breaks" => Expects::Breaks(find(&net.nevers, line, "never")?),
            "dead-end" => Expects::Open(None, false),
            word => Expects::Open(Some(find(&net.endings, line, "ending")?), word == "possible"),
        };
        Ok(Self { what, at, span })
    }

    fn judge(
        &self,
        net: &Net,
        trace: &Trace,
        last: Step,
        budget: &Budget,
    ) -> Result<Option<Difference>, Halt> {
        let (playback, beat) = match (&self.what, self.at) {
            // As the first ending it stops the play in the very step in which it holds.
            (&Expects::Breaks(never), None) => {
                let mut endings = Table::default();
                std::iter::once(&net.nevers[never])
                    .chain(net.endings.iter())
                    .for_each(|it| _ = endings.add(it.clone()));
                play(&Net { endings, ..net.clone() }, trace, None, last)?
            }
            _ => play(net, trace, self.at, last)?,
        };
        let (now, expected) = (playback.now(), self.words(net));
        let differs = |message: String| Difference::at(net, now, message, self.span);
        let when = self.at.map(|at| format!(" at {}", net.moment(at))).unwrap_or_default();
        let fails = |why: String| differs(format!("expected {expected}{when}, but {why}"));
        let is_open = |why: &str| Difference {
            is_open: true,
            ..differs(format!(
                "could not tell whether it is right to expect {expected}{when}: {why}"
            ))
        };
        if self.at.is_some_and(|at| now < at) {
            return Ok(Some(fails(format!("the play stops at {}", net.moment(now)))));
        } else if beat == Beat::Waited && self.at.or(trace.until).is_none() {
            let why = "the story was still going, and was cut off; `until` on the scenario says how long to play";
            return Ok(Some(is_open(why)));
        }
        let state = playback.run.known_state(net);
        Ok(match self.what {
            Expects::Holds(goal) | Expects::Breaks(goal) => {
                let goal = &net.nevers[goal];
                (!View { net, state: &state }.meets(goal)).then(|| {
                    let mut difference = fails("that is not so".into());
                    let reason =
                        Asker::new(net, &playback.run)
                            .tests(&goal.tests, self.span, |_| String::new());
                    blame(net, &reason, &mut difference.why_not);
                    difference
                })
            }
            Expects::Open(ending, wanted) => {
                let mut prospector = Prospector::new(net, ending.map(Aim::Ending).as_ref(), budget);
                prospector.work = WORK;
                match prospector.is_open(&state) {
                    None => Some(is_open("the search gave up")),
                    Some(found) if found == wanted => None,
                    Some(false) => Some(fails("no play from there reaches it".into())),
                    Some(true) if ending.is_some() => {
                        Some(fails("some play still reaches it".into()))
                    }
                    Some(true) => Some(fails("the story can go on from there".into())),
                }
            }
        })
    }

    fn words(&self, net: &Net) -> String {
        match self.what {
            Expects::Holds(_) => "these tests to hold".into(),
            Expects::Breaks(never) => {
                format!("the never `{}` to be broken", net.nevers[never].name())
            }
            Expects::Open(None, _) => "a dead end".into(),
            Expects::Open(Some(ending), is_open) => {
                let how = if is_open { "possible" } else { "lost" };
                format!("the ending `{}` to be {how}", net.endings[ending].name())
            }
        }
    }
}

/// Plays up to the start of step `at`, or as far as the scenario goes, and says what stopped it.
fn play(net: &Net, trace: &Trace, at: Option<Step>, last: Step) -> Result<(Playback, Beat), Halt> {
    let mut playback = Playback::new(net, trace);
    let stop = at.into_iter().chain(trace.until).min();
    let limit = stop.unwrap_or_else(|| playback.bound(net, last + 1));
    loop {
        match playback.next(net, limit)? {
            Beat::Moved(_) | Beat::Refused(_) | Beat::Fired | Beat::Idle => {}
            beat @ (Beat::NeedsAnswer(..) | Beat::Ended(_) | Beat::Waited | Beat::Stuck) => {
                if beat == Beat::Stuck && stop.is_some() {
                    playback.idle_until(net, limit)?;
                }
                return Ok((playback, beat));
            }
        }
    }
}

fn find(goals: &Table<Goal>, line: &Element, what: &str) -> Result<Id<Goal>, Problem> {
    let given = line.attribute(what).expect("the grammar requires it");
    goals.find(&given.value).ok_or_else(|| {
        Problem::error(given.span, format!("the plot has no {what} `{}`", given.value))
            .suggest(&given.value, goals.names())
    })
}

fn check_tests(tests: &[plot::Test], span: Span) -> Result<(), Problem> {
    let beyond = |test: &plot::Test| Some((test.span, test.condition.beyond_state()?));
    match plot::Test::all_in(tests).find_map(beyond) {
        Some((span, what)) => {
            Err(Problem::error(span, format!("a <holds> tests only the state, and not {what}"))
                .hint(r#"expect what comes of it: <fires action="…"/>"#))
        }
        None if tests.is_empty() => {
            Err(Problem::error(span, "this <holds> has no test")
                .hint("add one, such as <has> or <if>"))
        }
        None => Ok(()),
    }
}
