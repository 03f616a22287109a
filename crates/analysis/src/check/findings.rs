//! What the checker was asked, and what it knows.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use petriplot_engine::net::{Aim, Cell, Container, Goal, Id, Net, Origin, Possibility, Rule, Test};

use super::{Explanation, Fatal, Missable, Needs, NoReturn, Tracked, Walkthrough};
use crate::explore::{Limit, Stop};

/// What it costs to set a run up, in steps.
const STEPS_TO_START_A_REPLAY: u64 = 100;

/// Each asks whether some play comes to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Ending(Id<Goal>),
    Never(Id<Goal>),
    /// To a state in which the claim fails.
    Lost(Id<Possibility>),
    DeadEnd,
    Action(Id<Rule>),
}

impl Question {
    /// All but those about episodes, and about hidden actions, which are bookkeeping.
    pub fn all(net: &Net) -> impl Iterator<Item = Self> {
        let goals = net.endings.ids().map(Self::Ending).chain(net.nevers.ids().map(Self::Never));
        let actions = net.rules.ids().filter(|&rule| !net.rules[rule].is_hidden);
        let claims = net.possibilities.ids().filter(|&it| !net.possibilities[it].is_episode);
        goals.chain(claims.map(Self::Lost)).chain([Self::DeadEnd]).chain(actions.map(Self::Action))
    }

    /// Where the ending, the claim or the action is written.
    pub fn origin(self, net: &Net) -> Option<&Origin> {
        match self {
            Self::Ending(ending) => Some(&net.endings[ending].origin),
            Self::Never(never) => Some(&net.nevers[never].origin),
            Self::Lost(claim) => Some(&net.possibilities[claim].origin),
            Self::DeadEnd => None,
            Self::Action(rule) => Some(&net.rules[rule].origin),
        }
    }

    pub fn action(self) -> Option<Id<Rule>> {
        if let Self::Action(rule) = self { Some(rule) } else { None }
    }

    /// Whether its yes is a state from which something can no longer be reached.
    pub(super) fn is_trap(self) -> bool {
        matches!(self, Self::DeadEnd | Self::Lost(_))
    }

    /// The tests that are to stay possible, if they are no ending's.
    pub(super) fn aim_tests(self, net: &Net) -> Option<&[Test]> {
        let Self::Lost(claim) = self else { return None };
        if let Aim::Tests(tests) = &net.possibilities[claim].aim { Some(tests) } else { None }
    }

    pub fn hidden(net: &Net) -> impl Iterator<Item = Self> {
        net.rules.ids().filter(|&rule| net.rules[rule].is_hidden).map(Self::Action)
    }
}

#[derive(Clone, Debug, Default)]
pub enum Answer {
    #[default]
    Unknown,
    /// Some play does. For all but an action, it is this one.
    Yes(Option<Walkthrough>),
    No,
}

/// How an answer was reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    /// One of the author's scenarios plays it.
    Scenario,
    /// Visiting states in order: some for a yes, and all for a no.
    Visit,
    /// The same, without what is useless: so many rules were left, and so many states found.
    Pruned { rules: usize, states: usize },
    /// A random walk came to it.
    Simulation,
    /// A play that was steered towards it.
    Guided,
    /// It is out of reach, or comes too late, even if nothing is ever used up.
    Relaxation,
    /// No numbers of firings add up to it. These cells are what does not add up.
    Counting(Vec<Cell>),
    /// Every play to it fires these rules, and no order of them fits their windows.
    Scheduling(Vec<Id<Rule>>),
    /// An abstraction that tracks only these things has no play to it.
    Abstraction(Tracked),
    /// On such an abstraction, the player and luck can bring the aim about from every state.
    Game(Tracked),
    /// So many states were visited, with independent actions in just one order.
    Stubborn { states: usize },
    /// One of the others, for each of so many ways that the opening can go.
    EachOpening(usize),
}

impl Method {
    /// The word for scripts.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Scenario => "scenario",
            Self::Visit => "visit",
            Self::Pruned { .. } => "pruned",
            Self::Simulation => "simulation",
            Self::Guided => "guided",
            Self::Relaxation => "relaxation",
            Self::Counting(_) => "counting",
            Self::Scheduling(_) => "scheduling",
            Self::Abstraction(_) => "abstraction",
            Self::Game(_) => "game",
            Self::Stubborn { .. } => "stubborn",
            Self::EachOpening(_) => "each-opening",
        }
    }
}

#[derive(Debug, Default)]
pub struct Findings {
    /// For the questions that were asked.
    pub answers: BTreeMap<Question, Answer>,
    /// See [`super::Inquiry::asides`].
    pub(super) asides: BTreeSet<Question>,
    /// The asides that the checker has asked itself. Nobody is told of them.
    pub(super) lemmas: BTreeSet<Question>,
    /// The lemmas that were answered no, once they are forgotten. Explanations build on them.
    pub(super) proved_lemmas: BTreeMap<Question, Method>,
    /// For those that are answered.
    pub methods: BTreeMap<Question, Method>,
    /// Those that are answered, in the order in which they were.
    pub settled: Vec<Question>,
    /// See [`Self::tidy`] and [`Self::find_missable`].
    pub(super) no_returns: BTreeMap<Question, NoReturn>,
    pub missable: BTreeMap<Question, Missable>,
    /// Known if there is a dead end and every state was visited.
    pub fatal: Option<Fatal>,
    /// See [`Self::explain`] and [`Self::find_needs`].
    pub explanations: BTreeMap<Question, Explanation>,
    pub needs: BTreeMap<Question, Needs>,
    /// The states that the plain visit found, and the ticks that it had.
    pub states: usize,
    pub work: u64,
    pub visited_all: bool,
    /// Whether the relaxation has proved something only by the windows of the world's routine.
    pub heeds_routine: bool,
    pub stopped: Option<Stop>,
    /// Where it stopped at instant rules that go on for ever, a play up to the step of that.
    pub way_to_halt: Option<Walkthrough>,
    /// At a limit, a container that was still filling up, with the most tokens that it held.
    pub growing: Option<(Id<Container>, i64)>,
    /// Containers that are proved to grow without bound.
    pub unbounded: Vec<Id<Container>>,
    /// Where the work is limited, how many more steps of walkthroughs it pays for.
    pub(super) steps_to_replay: Option<u64>,
}

impl Findings {
    pub(super) fn new(questions: &[Question]) -> Self {
        let answers = questions.iter().map(|&question| (question, Answer::Unknown)).collect();
        Self { answers, ..Self::default() }
    }

    pub(super) fn ask_lemma(&mut self, question: Question) {
        if let Entry::Vacant(entry) = self.answers.entry(question) {
            entry.insert(Answer::Unknown);
            self.asides.insert(question);
            self.lemmas.insert(question);
        }
    }

    pub(super) fn forget_lemmas(&mut self) {
        for lemma in std::mem::take(&mut self.lemmas) {
            let (answer, method) = (self.answers.remove(&lemma), self.methods.remove(&lemma));
            let proof = method.filter(|_| matches!(answer, Some(Answer::No)));
            self.proved_lemmas.extend(proof.map(|it| (lemma, it)));
            self.asides.remove(&lemma);
        }
    }

    pub(super) fn is_open(&self, question: Question) -> bool {
        matches!(self.answers.get(&question), Some(Answer::Unknown))
    }

    /// The answers to all but the asides.
    fn main_answers(&self) -> impl Iterator<Item = (Question, &Answer)> {
        let answers = self.answers.iter().map(|(&question, answer)| (question, answer));
        answers.filter(|(question, _)| !self.asides.contains(question))
    }

    /// The questions that are worth more work.
    pub(super) fn open(&self) -> Vec<Question> {
        self.main_answers().filter(|it| matches!(it.1, Answer::Unknown)).map(|it| it.0).collect()
    }

    pub(super) fn may_replay(&self) -> Result<(), Limit> {
        if self.steps_to_replay == Some(0) { Err(Limit::Work) } else { Ok(()) }
    }

    /// Notes `answer`, if the question was asked and has none as good.
    pub(super) fn settle(&mut self, question: Question, answer: Answer, method: Method) {
        let Some(known) = self.answers.get_mut(&question) else { return };
        if let (Answer::Yes(Some(way)), Some(left)) = (&answer, &mut self.steps_to_replay) {
            *left = left.saturating_sub(way.beats.len() as u64 + STEPS_TO_START_A_REPLAY);
        }
        let cost = |it: &Walkthrough| (!it.is_shortest, it.wills(), it.steps());
        let is_better = match (&*known, &answer) {
            (Answer::Unknown, _) => true,
            (Answer::Yes(Some(old)), Answer::Yes(Some(new))) => cost(new) < cost(old),
            (old, new) => {
                let is_yes = |answer: &Answer| matches!(answer, Answer::Yes(_));
                debug_assert_eq!(is_yes(old), is_yes(new), "{method:?} on {question:?}");
                false
            }
        };
        if is_better {
            let is_news = matches!(known, Answer::Unknown) && !self.lemmas.contains(&question);
            self.settled.extend(is_news.then_some(question));
            *known = answer;
            self.methods.insert(question, method);
        }
    }

    /// Those not answered, or whose walkthrough may not be the shortest. The asides are among
    /// them only while some other is.
    pub(super) fn unsettled(&self) -> Vec<Question> {
        let is_unsettled = |answer: &Answer| match answer {
            Answer::Unknown => true,
            Answer::Yes(Some(walkthrough)) => !walkthrough.is_shortest,
            Answer::Yes(None) | Answer::No => false,
        };
        if !self.main_answers().any(|(_, answer)| is_unsettled(answer)) {
            return Vec::new();
        }
        self.answers.iter().filter(|it| is_unsettled(it.1)).map(|it| *it.0).collect()
    }

    /// For a dead end or a claim that fails, unless that is so from the start.
    pub fn no_return(&self, question: Question) -> Option<NoReturn> {
        let way = self.walkthrough(question)?;
        let at_its_end = || {
            let (step, is_exact) =
                (way.steps() - 1, question == Question::DeadEnd && way.is_shortest);
            NoReturn { step, fired: way.fired_in(step).to_vec(), is_exact }
        };
        let is_loss = matches!(question, Question::DeadEnd | Question::Lost(_));
        let found = self.no_returns.get(&question).cloned();
        found.or_else(|| is_loss.then(at_its_end)).filter(|it| it.step >= 0)
    }

    pub fn walkthrough(&self, question: Question) -> Option<&Walkthrough> {
        let Answer::Yes(way) = self.answers.get(&question)? else { return None };
        way.as_ref()
    }

    pub fn walkthroughs(&self) -> impl Iterator<Item = (Question, &Walkthrough)> {
        self.answers.keys().filter_map(|&it| Some((it, self.walkthrough(it)?)))
    }

    /// An action that never fires counts only if `strict`.
    pub fn flaws(&self, strict: bool) -> usize {
        let is_flaw = |(question, answer): &(Question, &Answer)| match (question, answer) {
            (Question::Ending(_), Answer::No)
            | (Question::Never(_) | Question::Lost(_) | Question::DeadEnd, Answer::Yes(_)) => true,
            (Question::Action(_), Answer::No) => strict,
            _ => false,
        };
        self.main_answers().filter(is_flaw).count()
    }

    pub fn unknowns(&self) -> usize {
        self.open().len()
    }
}
