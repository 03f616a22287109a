//! Finds plays where the states are too many to visit. It goes from event to event on the real
//! scheduler, by random walks, by heuristic search and by local search.
//!
//! Nothing here has to be complete or even right: an answer is given only by replaying a play.

mod beam;
mod best_first;
mod bias;
mod follow;
mod forecasts;
mod local;
mod moves;
mod omission;
mod position;
mod prices;
mod schedule;
mod steering;
mod stepper;
mod waiting;
mod walks;
mod width;
mod worth;

use std::collections::BTreeMap;
use std::rc::Rc;

use petriplot_engine::net::{Goal, Id, Net, Rule};
use petriplot_engine::step::{State, View};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub use self::best_first::ORDER_COUNT;
pub use self::follow::{Mishap, Timetable};
use self::forecasts::Forecasts;
pub use self::local::LocalSearch;
use self::local::Routes;
pub use self::position::Position;
use self::position::{Path, Stored};
use self::schedule::Schedule;
pub use self::schedule::first_chance;
pub use self::stepper::Move;
use self::stepper::Stepper;
pub use self::walks::Walks;
pub use self::width::Errands;
use super::model::{Model, step_cost};
use super::retrace::script_from;
use super::{Answer, Findings, Method, Question, Walkthrough, Want};
use crate::explore::{Budget, Canonicaliser, Limit};

/// For each play.
const WAYPOINTS: usize = 128;

/// Makes moves. Whatever one of them shows is noted, whichever goal it was made for.
pub struct Plays<'a> {
    model: &'a Model<'a>,
    net: &'a Net,
    start: &'a State,
    canon: Canonicaliser<'a>,
    stepper: Stepper<'a>,
    forecasts: Forecasts,
    /// How many of them were made since the last move was paid for.
    unpaid: usize,
    schedule: Schedule,
    /// See [`Self::routine_cells`].
    is_routine: Option<Rc<[bool]>>,
    /// Made when they are first needed.
    routes: Option<Routes>,
    rng: Xoshiro256PlusPlus,
    /// To whom the answers are put down.
    pub method: Method,
    /// The `never`s that are not known to be broken.
    nevers: Vec<Id<Goal>>,
    /// By rule, whether some move has fired it.
    has_fired: Vec<bool>,
    /// Plays whose last moves were the first to fire these rules, and that are not replayed yet.
    unreported: Vec<(Path, Id<Rule>)>,
    /// Where each rule first fired, in order. A search or a walk can go on from there.
    milestones: Vec<Stored>,
    /// For each question, the best states of the last search that climbed.
    climbs: BTreeMap<Question, Vec<Stored>>,
    /// How many beams have been sent out.
    beams: usize,
    /// How much of the way the last search left, in thousandths.
    pub nearest: u64,
    /// Positions on the way to each ending that was found. A wrong turn there is a likely dead end,
    /// or the way to another ending.
    waypoints: Vec<Stored>,
    ways: Vec<Path>,
    ways_told: usize,
    /// What one move is worth, in ticks.
    cost: usize,
}

impl<'a> Plays<'a> {
    pub fn new(model: &'a Model<'a>, start: &'a State, findings: &Findings) -> Self {
        let net = model.net;
        Self {
            model,
            milestones: Vec::new(),
            climbs: BTreeMap::new(),
            waypoints: Vec::new(),
            ways: Vec::new(),
            ways_told: 0,
            nearest: 0,
            beams: 0,
            net,
            start,
            canon: Canonicaliser::for_verdicts(net),
            stepper: Stepper::new(net),
            forecasts: Forecasts::new(net),
            unpaid: 0,
            schedule: Schedule::default(),
            is_routine: None,
            routes: None,
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
            method: Method::Guided,
            nevers: net.nevers.ids().filter(|&it| findings.is_open(Question::Never(it))).collect(),
            has_fired: vec![false; net.rules.len()],
            unreported: Vec::new(),
            cost: 5 + step_cost(net),
        }
    }

    /// With other luck than the first has.
    pub fn seeded(self, seed: u64) -> Self {
        Self { rng: Xoshiro256PlusPlus::seed_from_u64(seed), ..self }
    }

    pub fn start(&self) -> Position {
        Position { path: Path::default(), state: self.start.clone() }
    }

    /// Whether some move has fired the rule.
    pub fn has_fired(&self, rule: Id<Rule>) -> bool {
        self.has_fired[rule.index()]
    }

    fn view<'s>(&'s self, at: &'s Position) -> View<'s> {
        View { net: self.net, state: &at.state }
    }

    /// Reads [`Self::schedule`]. Besides the endings and `never`s it watches the aim of `question`.
    fn look_ahead(&mut self, at: &Position, question: Option<Question>) {
        let net = self.net;
        let goals = net.endings.iter().chain(self.nevers.iter().map(|&it| &net.nevers[it]));
        let aim = question.and_then(|it| it.aim_tests(net));
        let tests = goals.map(|it| &it.tests[..]).chain(aim);
        let view = View { net, state: &at.state };
        self.unpaid += self.forecasts.update(view);
        self.schedule.read(view, &self.forecasts.all, tests);
    }

    /// The move that does nothing until something happens, if something will.
    fn idle_move(&mut self) -> Option<Move> {
        let Schedule { forced, goal, .. } = self.schedule;
        match forced.min(goal) {
            petriplot_syntax::plot::NEVER.. => None,
            _ if goal <= forced => Some(Move::waiting(goal)),
            _ => Some(self.wanting(forced, Vec::new())),
        }
    }

    fn wanting(&mut self, at: i64, wants: Vec<Want>) -> Move {
        Move { at, wants, seed: self.rng.next_u32(), ..Move::default() }
    }

    /// False if the move cannot be made, which leaves `at` of no use.
    fn advance(
        &mut self,
        at: &mut Position,
        next: Move,
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let is_made = self.make(at, next, budget)?;
        if is_made {
            self.notice(at, findings);
            let fired = self.stepper.fired();
            if fired.iter().any(|it| !self.has_fired[it.index()])
                && self.view(at).ending().is_none()
            {
                self.milestones.push(Stored::new(at));
            }
            for &rule in fired {
                let is_new = !std::mem::replace(&mut self.has_fired[rule.index()], true);
                if is_new && findings.is_open(Question::Action(rule)) {
                    self.unreported.push((at.path.clone(), rule));
                }
            }
        }
        Ok(is_made)
    }

    /// The same, with nothing noted.
    fn make(&mut self, at: &mut Position, next: Move, budget: &mut Budget) -> Result<bool, Limit> {
        self.unpaid += self.forecasts.update(View { net: self.net, state: &at.state });
        let made = self.stepper.make(&mut at.state, &next, Some(&self.forecasts.all), None);
        let (is_made, asked) = (made.is_some(), std::mem::take(&mut self.unpaid));
        let changes = 2 * self.stepper.fired().len() + at.state.young.len() / 2;
        budget.spend(self.cost + changes + asked / 4)?;
        at.path.push(next);
        Ok(is_made)
    }

    /// Answers the questions about endings and `never`s that this position does.
    pub fn notice(&mut self, at: &Position, findings: &mut Findings) {
        let view = View { net: self.net, state: &at.state };
        let broken = self.nevers.extract_if(.., |it| view.meets(&view.net.nevers[*it]));
        let mut shown: Vec<_> = broken.map(Question::Never).collect();
        shown.extend(view.ending().map(Question::Ending));
        shown.into_iter().for_each(|question| self.report(at, question, findings));
    }

    /// Answers `question` with the play to that position.
    pub fn report(&mut self, at: &Position, question: Question, findings: &mut Findings) {
        if findings.is_open(question)
            && let Some(walkthrough) = self.replay(&at.path)
        {
            findings.settle(question, Answer::Yes(Some(walkthrough)), self.method.clone());
            self.note_way(at);
            if !findings.open().is_empty() {
                self.mark_way(&at.path);
            }
        }
    }

    /// Keeps the play for other searches to vary.
    pub fn note_way(&mut self, at: &Position) {
        self.ways.push(at.path.clone());
    }

    /// The moves of the plays that were kept since this was last asked.
    pub fn new_ways(&mut self) -> Vec<Vec<Move>> {
        let told = std::mem::replace(&mut self.ways_told, self.ways.len());
        self.ways[told..].iter().map(|it| it.moves().into_iter().cloned().collect()).collect()
    }

    /// Keeps a play that was found elsewhere, without making its moves.
    pub fn adopt(&mut self, moves: Vec<Move>) {
        let mut path = Path::default();
        moves.into_iter().for_each(|it| path.push(it));
        self.ways.push(path);
        self.ways_told = self.ways.len();
    }

    /// Makes the moves of such a play, and notes all that they show.
    pub fn repeat(&mut self, moves: Vec<Move>, findings: &mut Findings, budget: &mut Budget) {
        let mut at = self.start();
        self.method = Method::Guided;
        _ = moves.into_iter().all(|it| self.advance(&mut at, it, findings, budget) == Ok(true));
        self.report_actions(findings);
    }

    fn mark_way(&mut self, path: &Path) {
        let (moves, mut at, mut stepper) = (path.moves(), self.start(), Stepper::new(self.net));
        for (&next, made) in moves.iter().zip(1..moves.len()) {
            stepper.make(&mut at.state, next, None, None);
            at.path.push(next.clone());
            if made % (1 + moves.len() / WAYPOINTS) == 0 && self.waypoints.len() < 16 * WAYPOINTS {
                self.waypoints.push(Stored::new(&at));
            }
        }
    }

    /// Answers the questions about the actions that have fired.
    pub fn report_actions(&mut self, findings: &mut Findings) {
        // The last first, since one replay shows all the actions on the way.
        while let Some((path, rule)) = self.unreported.pop() {
            if findings.is_open(Question::Action(rule)) {
                let beats = self.replay(&path).into_iter().flat_map(|it| it.beats);
                for rule in beats.flat_map(|it| it.fired) {
                    findings.settle(Question::Action(rule), Answer::Yes(None), self.method.clone());
                }
            }
        }
    }

    fn replay(&self, path: &Path) -> Option<Walkthrough> {
        let (mut state, mut script) = (self.start.clone(), script_from(self.net, self.start));
        let mut stepper = Stepper::new(self.net);
        path.moves()
            .into_iter()
            .try_for_each(|it| stepper.make(&mut state, it, None, Some(&mut script)))?;
        script.until = state.now;
        self.canon.apply(&mut state);
        let replayed = Walkthrough::replay(self.net, self.start, script, &state);
        debug_assert!(replayed.is_some(), "a play that was found does not replay");
        replayed
    }

    /// Whether the last move, which led to `at`, came to the goal of `question`. For a dead end or
    /// a lost aim, that is the way out.
    fn has_arrived(&self, at: &Position, question: Question, fired: &[Id<Rule>]) -> bool {
        let (net, view) = (self.net, self.view(at));
        match question {
            Question::Ending(ending) => view.ending() == Some(ending),
            Question::Never(never) => view.meets(&net.nevers[never]),
            Question::Action(rule) => fired.contains(&rule),
            Question::Lost(claim) => view.has_reached(&net.possibilities[claim].aim),
            Question::DeadEnd if net.endings.is_empty() => !fired.is_empty(),
            Question::DeadEnd => view.ending().is_some(),
        }
    }

    /// One want for each kind of token that the rule has a choice of, or else one for the rule.
    fn variants(&self, state: &State, rule: Id<Rule>, into: &mut Vec<Want>) {
        let first = into.len();
        for take in self.net.rules[rule].takes.iter().filter(|it| it.pattern.matches.len() > 1) {
            let before = into.len();
            let kinds = take.pattern.matches.iter().filter(|it| state.cells[it.kind.index()] > 0);
            into.extend(kinds.map(|it| Want { rule, kind: Some(it.kind) }));
            into.truncate(if into.len() > before + 1 { into.len() } else { before });
        }
        if into.len() == first {
            into.push(rule.into());
        }
    }
}
