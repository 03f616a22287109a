//! Keeps what a survey has found, and puts it into words.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use petriplot_analysis::api::{CheckReport, Error, Finding, Question, TrialReport, Verdict};
use petriplot_analysis::wording::{counted, grouped};
use petriplot_engine::Plot;
use petriplot_syntax::compose::ENDS;
use petriplot_syntax::plot::{Name, Step};
use petriplot_syntax::source::Span;
use serde::{Deserialize, Serialize};

use super::Discovery;
use super::earliest::Earliest;

/// What is shown beside one declaration.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub file: PathBuf,
    /// Of its name.
    pub range: Range<usize>,
    /// A few words for the margin, or none.
    pub label: String,
    pub details: Vec<String>,
    pub flaw: Option<Flaw>,
}

impl Note {
    /// All that it has to say.
    pub fn sentences(&self) -> Vec<String> {
        self.flaw.iter().flat_map(Flaw::sentences).chain(self.details.iter().cloned()).collect()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Flaw {
    pub message: String,
    pub reasons: Vec<Reason>,
    /// It is dimmed, and not underlined.
    pub is_dead_code: bool,
}

impl Flaw {
    pub fn sentences(&self) -> Vec<String> {
        let reasons = self.reasons.iter().map(|it| &it.text);
        [&self.message].into_iter().chain(reasons).cloned().collect()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub text: String,
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Ending,
    Action,
    Outcome,
    Claim,
    Episode,
    DeadEnd,
}

/// One question. A declaration in a template or a `for` has one for each use.
struct Subject {
    question: Question,
    name: String,
    topic: Topic,
    finding: Option<Finding>,
    /// How many simulated runs came to it.
    runs: Option<u64>,
    /// Whether one of those shows that it is attainable.
    was_seen: bool,
    first: Option<Earliest>,
}

pub struct Board<'a> {
    plot: &'a Plot,
    tell: &'a mut dyn FnMut(Vec<Note>),
    observe: &'a mut dyn FnMut(Discovery),
    subjects: BTreeMap<Span, Vec<Subject>>,
    places: HashMap<Question, (Span, usize)>,
    /// Who played and how often, or why nobody did.
    odds: Option<Result<(String, u64), String>>,
    is_finished: bool,
}

impl<'a> Board<'a> {
    pub fn new(
        plot: &'a Plot,
        tell: &'a mut dyn FnMut(Vec<Note>),
        observe: &'a mut dyn FnMut(Discovery),
    ) -> Self {
        let (written, (subjects, places)) = (&plot.written, Default::default());
        let mut board =
            Self { plot, tell, observe, subjects, places, odds: None, is_finished: false };
        let mut add = |ask: fn(String) -> Question, name: &Name, topic| {
            let (question, uses) =
                (ask(name.text.clone()), board.subjects.entry(name.span).or_default());
            (board.observe)(Discovery::Verdict(&question, Verdict::Unknown, None));
            board.places.insert(question.clone(), (name.span, uses.len()));
            uses.push(Subject {
                question,
                name: name.text.clone(),
                topic,
                finding: None,
                runs: None,
                was_seen: false,
                first: None,
            });
        };
        written.endings.iter().for_each(|it| add(Question::Ending, &it.name, Topic::Ending));
        written.nevers.iter().for_each(|it| add(Question::Never, &it.name, Topic::Claim));
        written.possibles.iter().for_each(|it| add(Question::Possible, &it.name, Topic::Claim));
        for it in plot.net.possibilities.iter().filter(|it| it.is_episode) {
            add(Question::Episode, &Name::new(&it.origin.name, it.origin.span), Topic::Episode);
        }
        for rule in written.rules.iter().filter(|it| !it.is_hidden && it.as_move().is_none()) {
            let topic = match rule.outcome_of {
                Some(_) => Topic::Outcome,
                None if rule.is_instant && rule.name.text.contains(&format!(".{ENDS}.")) => {
                    Topic::Ending
                }
                None => Topic::Action,
            };
            add(Question::Action, &rule.name, topic);
        }
        if !written.endings.is_empty() {
            add(|_| Question::DeadEnd, &Name::new(plot.name(), written.span), Topic::DeadEnd);
        }
        board
    }

    fn all(&self) -> impl Iterator<Item = &Subject> {
        self.subjects.values().flatten()
    }

    pub fn has_open_questions(&self) -> bool {
        self.all().any(|it| it.finding.is_none())
    }

    pub fn unexplained(&self) -> Vec<Question> {
        let lacks_reason = |it: &Finding| it.verdict == Verdict::Unattainable && it.why.is_empty();
        let mut all: Vec<_> =
            self.all().filter(|it| it.finding.as_ref().is_some_and(lacks_reason)).collect();
        all.sort_by_key(|it| it.topic != Topic::Ending);
        all.into_iter().map(|it| it.question.clone()).collect()
    }

    /// The actions that can fire, and might sooner than they were seen to. Each has any such step.
    pub fn unproved_first_firings(&self) -> Vec<(String, Option<Step>)> {
        let actions = self
            .all()
            .filter(|it| it.topic == Topic::Action && it.verdict() == Verdict::Attainable);
        let unproved = actions.filter(|it| it.first.is_none_or(|first| !first.is_proved));
        unproved.map(|it| (it.name.clone(), it.first.map(|first| first.step))).collect()
    }

    pub fn add_finding(&mut self, question: &Question, finding: Finding) {
        if let Some(span) = self.keep(question, finding) {
            self.show([span]);
        }
    }

    pub fn add_report(&mut self, report: CheckReport) {
        fn each(
            ask: fn(String) -> Question,
            all: impl IntoIterator<Item = (String, Finding)>,
        ) -> impl Iterator<Item = (Question, Finding)> {
            all.into_iter().map(move |(name, finding)| (ask(name), finding))
        }
        let findings = each(Question::Ending, report.endings)
            .chain(each(Question::Action, report.actions))
            .chain(each(Question::Never, report.nevers))
            .chain(each(Question::Possible, report.possibles))
            .chain(each(Question::Episode, report.episodes))
            .chain(report.dead_end.map(|it| (Question::DeadEnd, it)));
        let changed: Vec<Span> =
            findings.filter_map(|(question, it)| self.keep(&question, it)).collect();
        self.show(changed);
    }

    fn subject(&mut self, question: &Question) -> Option<(Span, &mut Subject)> {
        let &(span, index) = self.places.get(question)?;
        Some((span, &mut self.subjects.get_mut(&span)?[index]))
    }

    fn keep(&mut self, question: &Question, finding: Finding) -> Option<Span> {
        let (span, subject) =
            self.subject(question).filter(|_| finding.verdict != Verdict::Unknown)?;
        finding.steps.into_iter().for_each(|steps| subject.saw_fire((steps - 1).max(0)));
        // A later round tells each verdict again, at first with no reason.
        if subject
            .finding
            .as_ref()
            .is_none_or(|known| known.why.is_empty() || !finding.why.is_empty())
        {
            subject.finding = Some(finding);
        }
        Some(span)
    }

    pub fn add_runs(&mut self, trial: &TrialReport) {
        // A final plot is played with its stand-ins, which prove nothing of its world.
        let is_as_checked = self.plot.net.world.is_none();
        for subject in self.subjects.values_mut().flatten() {
            if let Question::Ending(name) = &subject.question {
                subject.runs = trial.endings.get(name).map(|it| it.count);
            } else if let Question::Action(name) = &subject.question
                && let Some(action) = trial.actions.get(name)
            {
                subject.runs = Some(action.runs);
                action.first_step.filter(|_| is_as_checked).inspect(|it| subject.saw_fire(it.min));
            }
            subject.was_seen |= is_as_checked && subject.runs > Some(0);
        }
        (self.observe)(Discovery::Runs(trial));
        self.odds = Some(Ok((trial.player.clone(), trial.runs)));
        self.show_all();
    }

    pub fn set_no_odds(&mut self, cause: String) {
        (self.observe)(Discovery::NoOdds(&cause));
        self.odds = Some(Err(cause));
        self.show_all();
    }

    pub fn set_first_firing(&mut self, question: &Question, first: Earliest) {
        if let Some((span, subject)) = self.subject(question) {
            subject.first = Some(first);
            self.show([span]);
        }
    }

    /// What is still open is now called unknown.
    pub fn finish(&mut self) {
        self.is_finished = true;
        self.show_all();
    }

    /// Shows why some play cannot go on.
    pub fn fail(&mut self, error: &Error) {
        (self.observe)(Discovery::Failure(error));
        let (Error::File(cause) | Error::Run { cause, .. }) = error else { return self.finish() };
        let notes = cause.diagnostics().iter().map(|it| {
            let message = Vec::from_iter([it.message()].into_iter().chain(it.hint())).join("\n");
            Note {
                file: it.file().into(),
                range: it.range().unwrap_or_default(),
                label: String::new(),
                details: Vec::new(),
                flaw: Some(Flaw { message, reasons: Vec::new(), is_dead_code: false }),
            }
        });
        (self.tell)(notes.collect());
    }

    fn show_all(&mut self) {
        self.show(Vec::from_iter(self.subjects.keys().copied()));
    }

    fn show(&mut self, spans: impl IntoIterator<Item = Span>) {
        let spans = std::collections::BTreeSet::from_iter(spans);
        for it in spans.iter().flat_map(|span| &self.subjects[span]) {
            (self.observe)(Discovery::Verdict(&it.question, it.verdict(), it.finding.as_ref()));
        }
        let notes = spans.into_iter().map(|span| self.note(span, &self.subjects[&span])).collect();
        (self.tell)(notes);
    }

    fn note(&self, span: Span, uses: &[Subject]) -> Note {
        let labels: Vec<String> = uses.iter().map(|it| self.label(it)).collect();
        let (label, mut details) = match uses {
            [only] => (labels[0].clone(), self.details(only)),
            _ => {
                let named = uses.iter().zip(&labels).filter(|it| !it.1.is_empty());
                (
                    self.summary(uses, &labels),
                    named.map(|(it, label)| format!("{}: {label}", it.name)).collect(),
                )
            }
        };
        if span.file != self.plot.written.span.file && !details.is_empty() {
            let story = Path::new(&self.plot.net.sources.file(self.plot.written.span.file).name);
            details
                .push(format!("As a part of {}.", story.file_name().unwrap_or_default().display()));
        }
        // What cannot fire in one use of a template may be meant for another.
        let mut flaws = uses.iter().map(|it| self.flaw(it));
        let flaw = match uses[0].question {
            Question::Action(_) => flaws.next().flatten().filter(|_| flaws.all(|it| it.is_some())),
            _ => flaws.flatten().next(),
        };
        let file = self.plot.net.sources.path(span.file).into();
        Note { file, range: span.range(), label, details, flaw }
    }

    fn summary(&self, uses: &[Subject], labels: &[String]) -> String {
        if labels.iter().all(|it| *it == labels[0]) {
            return labels[0].clone();
        }
        let (all, count) =
            (uses.len(), |verdict| uses.iter().filter(|it| it.verdict() == verdict).count());
        let soonest = uses.iter().filter_map(|it| it.first).map(|it| it.step).min();
        let is_known = |it: &Subject| {
            it.first.is_some_and(|it| it.is_proved) || it.verdict() == Verdict::Unattainable
        };
        match (uses[0].topic, soonest) {
            (Topic::Action, Some(step)) => {
                let first =
                    self.first_firing(Earliest { step, is_proved: uses.iter().all(is_known) });
                format!("{first}, in {} of {all} uses", count(Verdict::Attainable))
            }
            (Topic::Episode, _) => {
                format!("can always end in {} of {all} uses", count(Verdict::Holds))
            }
            (Topic::Claim, _) => format!("holds in {} of {all} uses", count(Verdict::Holds)),
            _ => format!("attainable in {} of {all} uses", count(Verdict::Attainable)),
        }
    }

    fn label(&self, subject: &Subject) -> String {
        let share = self.share(subject);
        match (subject.topic, subject.verdict()) {
            (_, Verdict::Unknown) if !self.is_finished => String::new(),
            (Topic::DeadEnd, Verdict::Found) => "has a dead end".into(),
            (Topic::DeadEnd, Verdict::None) => "no dead end".into(),
            (Topic::DeadEnd, _) => "dead end: unknown".into(),
            (Topic::Action, Verdict::Attainable) => {
                subject.first.map_or("can fire".into(), |it| self.first_firing(it))
            }
            (Topic::Outcome, Verdict::Attainable) | (Topic::Episode, Verdict::Holds) => {
                String::new()
            }
            (Topic::Episode, Verdict::Broken) => "can get stuck".into(),
            (Topic::Action | Topic::Outcome, Verdict::Unattainable) => "never fires".into(),
            (Topic::Ending, Verdict::Attainable) => {
                share.map_or("attainable".into(), |it| format!("attainable, {it}"))
            }
            (_, verdict) => verdict.to_string(),
        }
    }

    fn first_firing(&self, Earliest { step, is_proved }: Earliest) -> String {
        format!("can fire {} {}", if is_proved { "from" } else { "by" }, self.time(step))
    }

    fn time(&self, step: Step) -> String {
        if self.plot.net.turns {
            format!("turn {}", step + 1)
        } else {
            self.plot.net.clock.time(step)
        }
    }

    fn share(&self, subject: &Subject) -> Option<String> {
        let (count, &(_, runs)) = (subject.runs?, self.odds.as_ref()?.as_ref().ok()?);
        let percent = 100.0 * count as f64 / runs as f64;
        Some(match count == runs || (1.0..=99.0).contains(&percent) {
            true => format!("{percent:.0}% of plays"),
            false => format!("{} of {} plays", grouped(count), grouped(runs)),
        })
    }

    fn details(&self, subject: &Subject) -> Vec<String> {
        let mut details = Vec::new();
        let steps = subject.finding.as_ref().and_then(|it| it.steps);
        details.extend(match (subject.topic, subject.verdict(), subject.first) {
            (Topic::Episode, Verdict::Unknown, _) if self.is_finished => Some(format!(
                "`petriplot check --only episode:{}` can work longer on whether it can always end.",
                subject.name
            )),
            (_, Verdict::Unknown, _) if self.is_finished => Some(
                "The time ran out before this was decided. `petriplot check` can be given longer."
                    .into(),
            ),
            (Topic::Action, _, Some(Earliest { step, is_proved })) => Some(match is_proved {
                true => format!("Some play fires it at {}, and none sooner.", self.time(step)),
                false => format!(
                    "Some play fires it at {}. Another might do so sooner.",
                    self.time(step)
                ),
            }),
            (Topic::Ending, Verdict::Attainable, _) => steps
                .map(|steps| format!("Some play comes to it after {}.", counted(steps, "step"))),
            _ => None,
        });
        details.extend(match (&self.odds, subject.runs) {
            (Some(Ok((player, runs))), Some(count))
                if subject.verdict() != Verdict::Unattainable =>
            {
                Some(format!(
                    "The player `{player}` came to it in {} of {} simulated plays.",
                    grouped(count),
                    grouped(runs)
                ))
            }
            (Some(Err(cause)), _) if subject.topic == Topic::Ending => {
                Some(format!("No odds: {cause}"))
            }
            _ => None,
        });
        details
    }

    fn flaw(&self, subject: &Subject) -> Option<Flaw> {
        let (finding, name) = (subject.finding.as_ref()?, &subject.name);
        let when = match (&finding.no_return, finding.steps) {
            (Some(it), _) if it.fired.is_empty() => {
                format!(" by waiting until {}", self.time(it.step))
            }
            (Some(it), _) => {
                format!(" when `{}` fires at {}", it.fired.join("` and `"), self.time(it.step))
            }
            (None, Some(steps @ 1..)) => format!(" by {}", self.time(steps - 1)),
            (None, _) => " from the start".into(),
        };
        let see = "`petriplot check` shows that play.";
        let message = match (subject.topic, finding.verdict) {
            (Topic::Ending, Verdict::Unattainable) => {
                format!("No play comes to the ending `{name}`.")
            }
            (_, Verdict::Unattainable) => format!("`{name}` fires in no play."),
            (Topic::Episode, Verdict::Broken) => {
                format!("Some play leaves `{name}` with no way to end{when}. {see}")
            }
            (_, Verdict::Broken) => format!("Some play breaks `{name}`{when}. {see}"),
            (_, Verdict::Found) => format!("Some play loses every ending{when}. {see}"),
            _ => return None,
        };
        let reasons = finding.why.iter();
        let reasons = reasons.map(|it| Reason {
            text: it.text.clone(),
            file: it.file.as_str().into(),
            line: it.line,
        });
        let is_dead_code = matches!(subject.topic, Topic::Action | Topic::Outcome);
        Some(Flaw { message, reasons: reasons.collect(), is_dead_code })
    }
}

impl Subject {
    fn verdict(&self) -> Verdict {
        match &self.finding {
            Some(finding) => finding.verdict,
            None if self.was_seen => Verdict::Attainable,
            None => Verdict::Unknown,
        }
    }

    fn saw_fire(&mut self, step: Step) {
        if self.first.is_none_or(|known| step < known.step) {
            self.first = Some(Earliest { step, is_proved: step == 0 });
        }
    }
}
