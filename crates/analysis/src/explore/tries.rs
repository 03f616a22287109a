//! The [`Choices`] of a search, which try every option in turn. Wills are decided only when a test
//! asks, and only the orders of rules that interfere are tried: a partial-order reduction within a
//! step.

use foldhash::HashSet;
use petriplot_engine::net::{Chance, Conflict, Id, Net, Put, Rule, Watch, Will};
use petriplot_engine::step::{Choices, Cohort, Contender, Draws, Halt, Known, Outcome, State};
use petriplot_syntax::plot::{Firing, Step};

use super::trail::Trail;

/// What the step is tried for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aim {
    /// Every way that it can go.
    #[default]
    Anything,
    /// With `firing="one"`: this rule fires, on as few wills as it can.
    Fires(Id<Rule>),
    /// With `firing="one"`: nothing does, on as few wills as it can.
    Idles,
}

/// A step that is part way through its turns: all that the rest of them depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PartialStep {
    wills: usize,
    state: State,
    waiting: Vec<Id<Rule>>,
    fired: Vec<Id<Rule>>,
    arrived: Vec<Put>,
}

/// Partial steps are remembered only to save time, so they can be forgotten to save memory.
const MAX_REMEMBERED_CELLS: usize = 1 << 22;

#[derive(Clone, Default)]
pub struct Tries {
    trail: Trail,
    aim: Aim,
    /// In a plot of turns, the one will that is on.
    turn: Option<Id<Will>>,
    /// The wills that are on in this try, and those found off. The others were not asked about.
    pub wills: Vec<Id<Will>>,
    wills_off: Vec<Id<Will>>,
    /// By will, what it was found to be.
    is_on: Vec<Option<bool>>,
    pub chances: Vec<(Id<Chance>, bool)>,
    /// The fewest wills on which [`Aim::Fires`] or [`Aim::Idles`] has been met.
    fewest: Option<usize>,
    /// Whether this try came as far as changing the state.
    pub has_begun_turns: bool,
    /// Whether it had a choice of tokens.
    has_picked: bool,
    seen: HashSet<PartialStep>,
    group: Vec<usize>,
}

impl Tries {
    pub fn restart(&mut self, aim: Aim, turn: Option<Id<Will>>) {
        (self.aim, self.turn, self.fewest) = (aim, turn, None);
        self.trail.restart();
        if !self.seen.is_empty() {
            self.seen = HashSet::default();
        }
        self.begin();
    }

    /// Moves on to the next try, if there is one.
    pub fn advance(&mut self) -> bool {
        let has_picked = self.has_picked;
        self.begin();
        // Idling has one outcome, but for the tokens of instant rules. So once it costs nothing
        // there is no more to find.
        (has_picked || (self.aim, self.fewest) != (Aim::Idles, Some(self.wills.len())))
            && self.trail.advance()
    }

    fn begin(&mut self) {
        for will in self.wills.drain(..).chain(self.wills_off.drain(..)) {
            if let Some(is_on) = self.is_on.get_mut(will.index()) {
                *is_on = None;
            }
        }
        self.wills.extend(self.turn);
        self.chances.clear();
        (self.has_begun_turns, self.has_picked) = (false, false);
    }

    /// Gives up a new try at an aim that was already met on no more wills.
    fn stay_cheaper(&self) -> Result<(), Halt> {
        let is_dearer = self.fewest.is_some_and(|fewest| self.wills.len() >= fewest);
        if is_dearer && self.trail.is_fresh() { Err(Halt::GivenUp) } else { Ok(()) }
    }

    /// Chooses one of `count` things from the connected component of the first. The order between
    /// those and the others makes no difference.
    fn choose_linked(&mut self, count: usize, are_linked: impl Fn(usize, usize) -> bool) -> usize {
        linked_to(0, count, &mut self.group, are_linked);
        self.group[self.trail.choose(self.group.len())]
    }
}

/// Lists in `group` the connected component of `first` among `count` things, itself first.
pub fn linked_to(
    first: usize,
    count: usize,
    group: &mut Vec<usize>,
    are_linked: impl Fn(usize, usize) -> bool,
) {
    group.clear();
    group.push(first);
    // Those not yet linked wait behind the others, in order.
    group.extend((0..count).filter(|&other| other != first));
    let (mut done, mut linked) = (0, 1);
    while done < linked {
        let unlinked = linked..group.len();
        for at in unlinked {
            if are_linked(group[done], group[at]) {
                group[linked..=at].rotate_right(1);
                linked += 1;
            }
        }
        done += 1;
    }
    group.truncate(linked);
}

impl Draws for Tries {
    fn will(&mut self, net: &Net, will: Id<Will>, _: Step) -> bool {
        if let Some(turn) = self.turn {
            return turn == will;
        }
        self.is_on.resize(net.wills.len(), None);
        *self.is_on[will.index()].get_or_insert_with(|| {
            let is_on = self.trail.choose(2) == 1;
            if is_on { &mut self.wills } else { &mut self.wills_off }.push(will);
            is_on
        })
    }

    fn chance(&mut self, _: &Net, chance: Id<Chance>, _: Step) -> bool {
        // A chance stands in one test, which a step asks at most once.
        let comes_up = self.trail.choose(2) == 1;
        self.chances.push((chance, comes_up));
        comes_up
    }

    fn has_run_out(&mut self, net: &Net, watch: Watch, cohort: &Cohort, now: Step) -> bool {
        Known.has_run_out(net, watch, cohort, now)
    }
}

impl Choices for Tries {
    const BRANCHES: bool = true;

    fn judged(&mut self, rule: Id<Rule>, is_ready: bool) -> Result<(), Halt> {
        match self.aim {
            Aim::Fires(wanted) if wanted == rule && !is_ready => Err(Halt::GivenUp),
            Aim::Idles if is_ready => Err(Halt::GivenUp),
            _ => self.stay_cheaper(),
        }
    }

    fn next_conflict(&mut self, net: &Net, open: &[Id<Conflict>], _: Step) -> usize {
        let between = |index: usize| &net.conflicts[open[index]].between;
        self.choose_linked(open.len(), |a, b| {
            between(a).iter().any(|rule| between(b).contains(rule))
        })
    }

    fn winner(&mut self, _: &Net, _: Id<Conflict>, rivals: &[Contender], _: Step) -> Option<usize> {
        Some(self.trail.choose(rivals.len()))
    }

    fn line_up(&mut self, _: &Net, waiting: &mut Vec<Contender>, _: Step) -> Result<(), Halt> {
        if self.aim != Aim::Anything {
            self.stay_cheaper()?;
            if let Aim::Fires(wanted) = self.aim {
                waiting.retain(|it| it.rule == wanted);
                if waiting.is_empty() {
                    return Err(Halt::GivenUp);
                }
            }
            self.fewest = Some(self.wills.len());
        }
        self.has_begun_turns = true;
        Ok(())
    }

    fn next_turn(
        &mut self,
        net: &Net,
        waiting: &[Contender],
        first: usize,
        state: &State,
        so_far: &Outcome,
    ) -> Result<usize, Halt> {
        let rule = |index: usize| &net.rules[waiting[first + index].rule];
        linked_to(0, waiting.len() - first, &mut self.group, |a, b| {
            net.firing == Firing::One || rule(a).interferes_with(rule(b))
        });
        // Many orders reach the same partial step. Going on from each only once takes 2^n tries,
        // not n!.
        if self.group.len() > 2 && !so_far.fired.is_empty() && self.trail.is_fresh() {
            let waiting = waiting.iter().map(|it| it.rule).collect();
            let (mut fired, mut arrived) = (so_far.fired.clone(), so_far.arrived.clone());
            fired.sort_unstable();
            arrived.sort_unstable();
            if self.seen.len() * (state.cells.len() + 32) > MAX_REMEMBERED_CELLS {
                self.seen.clear();
            }
            if !self.seen.insert(PartialStep {
                wills: self.wills.len(),
                state: state.clone(),
                waiting,
                fired,
                arrived,
            }) {
                return Err(Halt::GivenUp);
            }
        }
        Ok(first + self.group[self.trail.choose(self.group.len())])
    }

    fn pick(&mut self, _: &Net, _: Id<Rule>, weights: &[f64]) -> usize {
        self.has_picked = true;
        self.trail.choose(weights.len())
    }
}
