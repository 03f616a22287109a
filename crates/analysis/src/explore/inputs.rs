//! The wills and chances of one step, as a partial assignment. A search says how a test is to come
//! out, and only what that takes is decided. This is a small constraint solver: unit propagation,
//! and at the end branch and bound for the fewest wills.

use petriplot_engine::net::{Chance, Condition, Id, Net, Test, Watch, Will};
use petriplot_engine::step::{Cohort, Draws, Known, View};
use petriplot_syntax::plot::Step;

/// Every `view` below is of the state in which the step began.
#[derive(Clone)]
pub struct Inputs<'a> {
    /// By will, and then by chance.
    values: Vec<Option<bool>>,
    /// The places in `values` that are decided, in the order of deciding.
    decided: Vec<usize>,
    /// In each, one of the tests is to come out so, and it is still open which.
    clauses: Vec<(&'a [Test], bool)>,
    /// In a plot of turns, the one will that is on.
    turn: Option<Id<Will>>,
    /// Those that are on.
    pub wills: Vec<Id<Will>>,
    pub chances: Vec<(Id<Chance>, bool)>,
}

/// How long each list of the [`Inputs`] was.
#[derive(Clone, Copy, Default)]
pub struct Mark([usize; 4]);

/// Equal for inputs that are constrained alike. A clause goes by the address of its tests.
pub type Constraints = Vec<(usize, bool)>;

impl<'a> Inputs<'a> {
    pub fn new(net: &Net) -> Self {
        let (decided, clauses, wills, chances) = Default::default();
        let values = vec![None; net.wills.len() + net.chances.len()];
        Self { values, decided, clauses, turn: None, wills, chances }
    }

    pub fn restart(&mut self, turn: Option<Id<Will>>) {
        self.undo(Mark::default());
        self.turn = turn;
        self.wills.extend(turn);
    }

    pub fn mark(&self) -> Mark {
        Mark([self.decided.len(), self.clauses.len(), self.wills.len(), self.chances.len()])
    }

    #[inline]
    pub fn undo(&mut self, Mark([decided, clauses, wills, chances]): Mark) {
        self.decided.drain(decided..).for_each(|place| self.values[place] = None);
        self.clauses.truncate(clauses);
        self.wills.truncate(wills);
        self.chances.truncate(chances);
    }

    pub fn constraints(&self) -> [Constraints; 2] {
        let decided = self.decided.iter().map(|&place| (place, self.values[place] == Some(true)));
        let clauses = self.clauses.iter().map(|&(tests, wanted)| (tests.as_ptr().addr(), wanted));
        [decided.collect(), clauses.collect()].map(|mut list: Constraints| {
            list.sort_unstable();
            list
        })
    }

    fn will(&self, will: Id<Will>) -> Option<bool> {
        self.turn.map_or(self.values[will.index()], |turn| Some(turn == will))
    }

    /// Whether all the tests hold, if that is decided.
    #[inline]
    pub fn all_hold(&self, view: View, tests: &[Test]) -> Option<bool> {
        self.some_is(view, tests, false).map(|fails| !fails)
    }

    fn some_is(&self, view: View, tests: &[Test], wanted: bool) -> Option<bool> {
        let mut answer = Some(false);
        for test in tests {
            match self.holds(view, test) {
                Some(value) if value == wanted => return Some(true),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }

    fn holds(&self, view: View, test: &Test) -> Option<bool> {
        match &test.condition {
            Condition::Will(will) => self.will(*will),
            Condition::Chance(chance) => self.values[view.net.wills.len() + chance.index()],
            Condition::All(tests) => self.all_hold(view, tests),
            Condition::Any(tests) => self.some_is(view, tests, true),
            Condition::Not(test) => self.holds(view, test).map(|holds| !holds),
            Condition::Has(_) | Condition::Fired { .. } | Condition::If(_) => {
                Some(view.holds(test, &mut Known))
            }
        }
    }

    /// Whether all the tests hold if what is undecided stays off.
    pub fn all_hold_by_default(&self, view: View, tests: &[Test]) -> bool {
        view.all_hold(tests, &mut OffByDefault(self))
    }

    /// Has all the tests hold, or else not all. False if that is seen to be impossible, and the
    /// inputs are then of no use until they are undone.
    #[inline]
    pub fn require_all(&mut self, view: View, tests: &'a [Test], wanted: bool) -> bool {
        match wanted {
            true => tests.iter().all(|test| self.require(view, test, true)),
            false => self.require_some(view, tests, false),
        }
    }

    fn require(&mut self, view: View, test: &'a Test, wanted: bool) -> bool {
        match &test.condition {
            Condition::All(tests) => self.require_all(view, tests, wanted),
            Condition::Any(tests) if wanted => self.require_some(view, tests, true),
            Condition::Any(tests) => tests.iter().all(|test| self.require(view, test, false)),
            Condition::Not(test) => self.require(view, test, !wanted),
            &Condition::Will(will) if self.will(will).is_none() => {
                self.decide(view.net, will.index(), wanted);
                true
            }
            Condition::Chance(chance) if self.holds(view, test).is_none() => {
                self.decide(view.net, view.net.wills.len() + chance.index(), wanted);
                true
            }
            Condition::Will(_)
            | Condition::Chance(_)
            | Condition::Has(_)
            | Condition::Fired { .. }
            | Condition::If(_) => self.holds(view, test) == Some(wanted),
        }
    }

    fn require_some(&mut self, view: View, tests: &'a [Test], wanted: bool) -> bool {
        if let Some(is_met) = self.some_is(view, tests, wanted) {
            return is_met;
        }
        let mut open = tests.iter().filter(|test| self.holds(view, test).is_none());
        if let (Some(only), None) = (open.next(), open.next()) {
            return self.require(view, only, wanted);
        }
        self.clauses.push((tests, wanted));
        true
    }

    fn decide(&mut self, net: &Net, place: usize, value: bool) {
        self.values[place] = Some(value);
        self.decided.push(place);
        match place.checked_sub(net.wills.len()) {
            Some(chance) => self.chances.push((Id::new(chance), value)),
            None => self.wills.extend(value.then(|| Id::new(place))),
        }
    }

    /// Whether what was decided since a clause was required has made it false.
    #[inline]
    pub fn is_contradictory(&self, view: View) -> bool {
        self.clauses.iter().any(|&(tests, wanted)| self.some_is(view, tests, wanted) == Some(false))
    }

    /// Decides the fewest more wills with which every clause is met, while all else stays off.
    /// False if there is no way.
    #[inline]
    pub fn complete(&mut self, view: View) -> bool {
        if self.clauses.is_empty() {
            return true;
        }
        let mut best = None;
        self.find_cheapest(view, self.decided.len(), &mut best);
        let Some(Completion { decisions, .. }) = best else { return false };
        decisions.into_iter().for_each(|(place, value)| self.decide(view.net, place, value));
        true
    }

    /// The decisions from `first` on are this search's own.
    fn find_cheapest(&mut self, view: View, first: usize, best: &mut Option<Completion>) {
        let is_met = |&(tests, wanted): &(&[Test], bool)| {
            tests.iter().any(|test| view.holds(test, &mut OffByDefault(self)) == wanted)
        };
        // The last, since meeting a clause may add those that are nested in it.
        let Some(&(tests, wanted)) = self.clauses.iter().rfind(|clause| !is_met(clause)) else {
            let decision = |&place: &usize| (place, self.values[place] == Some(true));
            let decisions = self.decided[first..].iter().map(decision).collect();
            *best = Some(Completion { wills: self.wills.len(), decisions });
            return;
        };
        let mark = self.mark();
        for test in tests {
            if self.require(view, test, wanted)
                && best.as_ref().is_none_or(|best| self.wills.len() < best.wills)
            {
                self.find_cheapest(view, first, best);
            }
            self.undo(mark);
        }
    }
}

struct Completion {
    wills: usize,
    decisions: Vec<(usize, bool)>,
}

struct OffByDefault<'i, 'a>(&'i Inputs<'a>);

impl Draws for OffByDefault<'_, '_> {
    fn will(&mut self, _: &Net, will: Id<Will>, _: Step) -> bool {
        self.0.will(will) == Some(true)
    }

    fn chance(&mut self, net: &Net, chance: Id<Chance>, _: Step) -> bool {
        self.0.values[net.wills.len() + chance.index()] == Some(true)
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}
