//! Verbrugge and Zhang's *pointlessness*: how long a player can go on in a game that can no longer
//! be won.
//!
//! The game's states are visited from the start, and the pruned game says of each whether it can
//! still be won. That one has far fewer states, so an early mistake is found even in a game that is
//! too large to visit.

use foldhash::HashMap;
use petriplot_engine::net::{Goal, Id, Net, Will};
use petriplot_engine::step::{Outcome, State, View};

use super::obey;
use crate::explore::{Budget, Canonicaliser, Graph, StateId, Stop, Store, Successors, Watcher};
use crate::prune::{Pruned, Useful};

/// So many states are looked at first, and twice as many in each round.
const FIRST_ROUND: StateId = 64;
/// The ticks allowed for playing on from lost states, for each state that is looked at.
const WORK_PER_STATE: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Whenever the game is not over, it can still be won.
    NeverLost,
    Exactly(u32),
    AtLeast(u32),
    ForEver,
    Unknown,
}

pub struct Pointlessness {
    /// In commands.
    pub length: Length,
    /// The fewest commands after which the game is lost but not over. None if they need luck.
    pub way: Option<Vec<Id<Will>>>,
}

impl Pointlessness {
    /// `starts` are all the states that the game can start in, or none if those are not known.
    pub fn of(
        net: &Net,
        starts: &[State],
        pruned: &Pruned,
        win: Id<Goal>,
        budget: &Budget,
    ) -> Self {
        let useful = Useful::for_every_rule(net);
        let sliced = useful.slice(net.clone());
        let mut found = Self { length: Length::Unknown, way: None };
        let mut mistake = None;
        if !starts.is_empty() {
            _ = found.search(&sliced, starts, pruned, win, &mut mistake, &mut budget.clone());
        }
        if let [start] = starts {
            found.way = mistake.and_then(|states| commands(net, start, &useful, &states));
        }
        found
    }

    /// What is found so far stays valid if it stops early. `mistake` gets the states up to the
    /// first lost one.
    fn search(
        &mut self,
        net: &Net,
        starts: &[State],
        pruned: &Pruned,
        win: Id<Goal>,
        mistake: &mut Option<Vec<State>>,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let mut budget = budget.ration(u64::MAX, budget.memory() / 3);
        let mut game = Graph::starting_at_any(net, starts.iter().cloned(), &budget)?;
        let start = &starts[0];
        let mut hopes = Graph::starting_at(&pruned.net, start.clone(), &budget)?;
        let (mut wins, mut walks) = (Wins(win, Vec::new()), Walks::new(net));
        let (mut state, mut lost, mut count) = (State::default(), Vec::new(), FIRST_ROUND);
        loop {
            let seen = game.expanded();
            game.expand(count, &mut budget, &mut Wins(win, Vec::new()))?;
            let mut twins = Vec::new();
            for id in seen..game.expanded() {
                game.store.fetch(id, &mut state);
                if (View { net, state: &state }).ending().is_none() {
                    for variable in net.variables.iter().filter(|it| !pruned.kept.cells[it.cell]) {
                        state.cells[variable.cell] = start.cells[variable.cell];
                    }
                    hopes.canon.apply(&mut state);
                    twins.push((id, hopes.store.insert(&state, &budget)?));
                }
            }
            hopes.expand(StateId::MAX, &mut budget, &mut wins)?;
            let can_win = hopes.leading_to(wins.1.iter().copied());
            lost.extend(twins.into_iter().filter(|it| !can_win[it.1 as usize]).map(|it| it.0));
            if let (Some(&first), None) = (lost.first(), &mistake) {
                let path = game.ways(&budget)?.path(first).into_iter();
                *mistake = Some(path.map(|id| game.store.state(id)).collect());
            }
            let is_last = game.frontier().is_empty();
            let work = if is_last { u64::MAX } else { u64::from(count) * WORK_PER_STATE };
            let mut ration = budget.ration(work, budget.memory());
            let walked =
                lost.iter().try_for_each(|&id| walks.from(&game.store.state(id), &mut ration));
            self.length = match walks.longest {
                FOR_EVER => Length::ForEver,
                _ if lost.is_empty() => {
                    if is_last {
                        Length::NeverLost
                    } else {
                        Length::Unknown
                    }
                }
                longest if is_last && walked.is_ok() => Length::Exactly(longest),
                longest => Length::AtLeast(longest),
            };
            if is_last || self.length == Length::ForEver {
                return walked;
            }
            count = count.saturating_mul(2);
        }
    }
}

/// The commands that take the real game through `states`, in which only the `useful` cells count.
fn commands(net: &Net, start: &State, useful: &Useful, states: &[State]) -> Option<Vec<Id<Will>>> {
    let (canon, mut state, mut commands) =
        (Canonicaliser::for_verdicts(net), start.clone(), Vec::new());
    for next in &states[1..] {
        let is_next = |(_, state): &(Id<Will>, State)| {
            let mut state = state.clone();
            canon.apply(&mut state);
            (0..net.tested_cells)
                .all(|cell| !useful.cells[cell] || state.cells[cell] == next.cells[cell])
                && state.young == next.young
        };
        let (command, after) =
            net.wills.ids().filter_map(|it| Some((it, obey(net, &state, it)?))).find(is_next)?;
        commands.push(command);
        state = after;
    }
    Some(commands)
}

/// Collects the states in which that ending holds.
struct Wins(Id<Goal>, Vec<StateId>);

impl Watcher for Wins {
    fn state(&mut self, id: StateId, _: View, ending: Option<Id<Goal>>) {
        self.1.extend((ending == Some(self.0)).then_some(id));
    }

    fn step(&mut self, _: StateId, _: &Outcome) {}
}

const FOR_EVER: u32 = u32::MAX;

/// Finds the longest plays from some states, depth first so that a long one is seen soon.
struct Walks<'a> {
    net: &'a Net,
    canon: Canonicaliser<'a>,
    store: Store,
    successors: Successors<'a>,
    /// For the states from which every play has been followed.
    lengths: HashMap<StateId, u32>,
    longest: u32,
}

/// A state of the play that is being followed.
struct Frame {
    id: StateId,
    untried: Vec<StateId>,
    length: u32,
}

impl<'a> Walks<'a> {
    fn new(net: &'a Net) -> Self {
        let (canon, store, successors) =
            (Canonicaliser::for_verdicts(net), Store::new(net), Successors::new(net));
        Self { net, canon, store, successors, lengths: HashMap::default(), longest: 0 }
    }

    fn from(&mut self, start: &State, budget: &mut Budget) -> Result<(), Stop> {
        let (mut play, mut on_the_way) = (Vec::<Frame>::new(), foldhash::HashSet::default());
        let mut next = self.store.insert(start, budget)?;
        while self.longest != FOR_EVER {
            budget.tick()?;
            let length = self.lengths.get(&next).copied();
            self.longest = self.longest.max(play.len() as u32 + length.unwrap_or(0));
            match (length, play.last_mut()) {
                (Some(length), Some(position)) => position.length = position.length.max(length + 1),
                (Some(_), None) => break,
                (None, _) => {
                    on_the_way.insert(next);
                    let untried = self.after(next, budget)?;
                    if untried.iter().any(|id| on_the_way.contains(id)) {
                        self.longest = FOR_EVER;
                    }
                    play.push(Frame { id: next, untried, length: 0 });
                }
            }
            let Some(position) = play.last_mut() else { break };
            next = position.untried.pop().unwrap_or(position.id);
            if next == position.id {
                self.lengths.insert(next, position.length);
                on_the_way.remove(&next);
                play.pop();
            }
        }
        Ok(())
    }

    fn after(&mut self, id: StateId, budget: &mut Budget) -> Result<Vec<StateId>, Stop> {
        let (state, room, mut after) = (self.store.state(id), budget.clone(), Vec::new());
        if (View { net: self.net, state: &state }).ending().is_none() {
            self.successors.each(&state, budget, |next| {
                self.canon.apply(next.state);
                after.push(self.store.insert(next.state, &room)?);
                Ok(room.allow(self.store.len(), self.store.bytes() + 32 * self.store.len())?)
            })?;
        }
        after.sort_unstable();
        after.dedup();
        Ok(after)
    }
}
