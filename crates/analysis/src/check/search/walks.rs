//! Random walks, which watch every open question at once.
//!
//! The idle player and the author's go first. Each later walk has likings of its own, as in swarm
//! testing, and most set out from an archive of the states that showed something new, as in
//! Go-Explore. A walk that does not end is the suspect for a dead end.

use foldhash::HashMap;
use petriplot_engine::net::{Cell, Id, Player, Rule};
use petriplot_engine::step::State;
use petriplot_syntax::plot::{Firing, Interval, NEVER, Step};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::position::Stored;
use super::schedule::{Event, horizon};
use super::stepper::{Manner, Move};
use super::{Plays, Position};
use crate::check::model::Model;
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// Positions, each with the question about a dead end or a lost aim that it may settle.
type Suspects = Vec<(Question, Position)>;

/// The values of a cell are told apart in about so many classes.
const CLASSES: u64 = 32;

/// Of the table of the pairs that have been seen, and of the archive of their states.
const PAIR_BITS: u32 = 20;
const PAIRS_KEPT: usize = 2048;

/// A state with more cells above 0 than this has too many pairs to go through.
const CELLS_IN_PAIRS: usize = 96;

/// The archive keeps the most and the least of so many variables, in so many stretches of time.
const STOCKS: usize = 8;
const STRETCHES: Step = 16;

const CORNERS_KEPT: usize = 16;

/// After so many walks, a position from which one thing more is within reach counts as cornered.
const PATIENCE: usize = 8;

pub struct Walks {
    ranges: Vec<Interval>,
    /// For each cell and class of values, its place in `singles`.
    places: HashMap<u64, usize>,
    /// The earliest position with each, and how many walks have set out from it.
    singles: Vec<(Stored, u32)>,
    seen_pairs: Vec<u64>,
    pairs: Vec<Stored>,
    bytes: usize,
    made: usize,
    /// So many of the milestones are in the archive.
    adopted: usize,
    /// The latest positions from which the least was still within reach, and how much that was.
    cornered: Vec<Stored>,
    least_reach: usize,
    unvisited: Vec<(usize, bool)>,
    /// The variables with wide ranges, and the steps in one stretch of the story's time.
    stocks: Vec<Cell>,
    stretch: Step,
    /// For a stretch and the most or the least of a variable: its place in `singles`, and its value.
    records: HashMap<(Step, usize), (usize, i64)>,
}

/// How one walk chooses its moves.
struct Likings {
    player: Option<Id<Player>>,
    /// Decides how much it likes each rule.
    seed: u64,
    /// The share of the rules that it never wants.
    shuns: u64,
    waits: f64,
    /// How likely it is to want another rule in the same step.
    doubles: f64,
    dawdles: f64,
}

impl Walks {
    pub fn new(model: &Model, start: &State) -> Self {
        let (places, singles, seen_pairs, pairs, records) = Default::default();
        let wide = model.net.variables.iter().filter(|it| it.max.abs_diff(it.min) > CLASSES / 2);
        let (stocks, stretch) = (
            wide.map(|it| it.cell).take(STOCKS).collect(),
            1 + (horizon(model.net, start) - start.now) / STRETCHES,
        );
        Self {
            ranges: model.ranges.0.clone(),
            places,
            singles,
            seen_pairs,
            pairs,
            records,
            stocks,
            stretch,
            bytes: 0,
            made: 0,
            adopted: 0,
            cornered: Vec::new(),
            least_reach: usize::MAX,
            unvisited: Vec::new(),
        }
    }

    /// Makes one walk of at most so many moves. For each of the `traps`, which are questions about
    /// a dead end or a lost aim, it returns the last position that could be one. It also returns
    /// any one position of the walk.
    pub fn walk(
        &mut self,
        plays: &mut Plays,
        (traps, most): (&[Question], usize),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<(Suspects, Option<Position>), Limit> {
        plays.method = Method::Simulation;
        let (mut likings, mut at) = (self.likings(plays), plays.start());
        let is_first = likings.player.is_some();
        let moves = if is_first { most } else { most >> plays.rng.random_range(0..5) };
        self.singles.extend(plays.milestones[self.adopted..].iter().map(|it| (it.clone(), 0)));
        self.unvisited.extend(
            (self.adopted..plays.milestones.len()).flat_map(|it| [(it, false), (it, true)]),
        );
        self.adopted = plays.milestones.len();
        // Every other walk is from a milestone, the newest first: once idly, and once at random.
        let next = self.unvisited.pop_if(|_| !is_first && self.made.is_multiple_of(2));
        match next {
            Some((milestone, is_idle)) => {
                plays.milestones[milestone].restore(&mut at);
                likings.player = is_idle.then(Player::idle);
            }
            None if is_first => {}
            None if !traps.is_empty() && !plays.net.turns && self.made % 4 == 1 => {
                plays.omit_a_move(&mut at, findings, budget)?;
                likings.player = Some(Player::idle());
            }
            None => self.set_out(plays, !traps.is_empty(), &mut at),
        }
        let (mut before, mut suspects) = (at.state.clone(), vec![None; traps.len()]);
        let mut sample = None;
        for left in (0..=moves).rev() {
            let has_ended = plays.view(&at).ending().is_some();
            plays.look_ahead(&at, None);
            let next = plays.random_move(&at.state, &likings).filter(|_| left > 0);
            for (&trap, suspect) in traps.iter().zip(&mut suspects) {
                let view = plays.view(&at);
                match trap {
                    _ if plays.has_arrived(&at, trap, &[]) => *suspect = None,
                    Question::Lost(claim) if view.is_under(&view.net.possibilities[claim]) => {
                        *suspect = Some(at.clone());
                    }
                    Question::DeadEnd if next.is_none() => *suspect = Some(at.clone()),
                    _ => {}
                }
            }
            if !has_ended && !traps.is_empty() && plays.rng.random_range(0..=moves - left) == 0 {
                sample = Some(at.clone());
            }
            let Some(next) = next.filter(|_| !has_ended) else { break };
            before.clone_from(&at.state);
            if !plays.advance(&mut at, next, findings, budget)? {
                break;
            }
            if self.bytes < budget.memory() && plays.view(&at).ending().is_none() {
                budget.spend(self.remember(plays, &before, &at))?;
            }
        }
        Ok((
            traps.iter().copied().zip(suspects).filter_map(|it| Some((it.0, it.1?))).collect(),
            sample,
        ))
    }

    /// Notes how much the relaxation can reach from a position. The less, the nearer a dead end.
    pub fn note_reach(&mut self, at: &Position, reach: usize) {
        // The bar rises slowly, so that the walks do not stay in one corner.
        self.least_reach = self.least_reach.saturating_add(1);
        if reach * PATIENCE <= self.least_reach {
            self.least_reach = reach * PATIENCE;
            self.cornered.drain(..usize::from(self.cornered.len() == CORNERS_KEPT));
            self.cornered.push(Stored::new(at));
        }
    }

    fn likings(&mut self, plays: &mut Plays) -> Likings {
        let (rng, player) = (&mut plays.rng, plays.net.players.ids().nth(self.made));
        self.made += 1;
        let mut one_of = |odds: &[f64]| odds.choose(rng).copied().unwrap_or_default();
        let [waits, doubles, dawdles] = match player {
            Some(_) => [0.3, 0.1, 0.0],
            None => [&[0.02, 0.2, 0.6, 0.95][..], &[0.0, 0.0, 0.3, 0.9], &[0.0, 0.0, 0.3]]
                .map(&mut one_of),
        };
        Likings {
            player,
            seed: rng.next_u64(),
            shuns: rng.random_range(0..6),
            waits,
            doubles,
            dawdles,
        }
    }

    /// Favours the positions that few walks have set out from.
    fn set_out(&mut self, plays: &mut Plays, seeks_traps: bool, at: &mut Position) {
        let rng = &mut plays.rng;
        let pool = [&plays.waypoints[..], &self.cornered[..], &[]][rng.random_range(0..3)];
        if let Some(stored) = pool.choose(rng).filter(|_| seeks_traps) {
            return stored.restore(at);
        }
        match rng.random_range(0..8) {
            0..3 if !self.pairs.is_empty() => {
                self.pairs[rng.random_range(0..self.pairs.len())].restore(at);
            }
            0..7 if !self.singles.is_empty() => {
                let drawn = (0..8).map(|_| rng.random_range(0..self.singles.len()));
                let least = drawn.min_by_key(|&it| self.singles[it].1).unwrap_or(0);
                self.singles[least].1 += 1;
                self.singles[least].0.restore(at);
            }
            _ => {}
        }
    }

    /// Archives the position if its last move showed something new. Returns the ticks that it took.
    fn remember(&mut self, plays: &mut Plays, before: &State, at: &Position) -> usize {
        let cells = || at.state.cells.iter().zip(&self.ranges).enumerate();
        let atom = |(cell, (&value, range)): (usize, (&i64, &Interval))| {
            let width = if range.high == i64::MAX { 0 } else { range.high.abs_diff(range.low) };
            let class = match value.abs_diff(range.low) {
                above if width > CLASSES => above.div_ceil(width / CLASSES),
                above @ ..=8 => above,
                above if width == 0 => 8 + u64::from(above.ilog2()),
                above => above,
            };
            mix(cell as u64 * 4 * CLASSES + class)
        };
        let changed: Vec<u64> =
            cells().filter(|it| *it.1.0 != before.cells[it.0]).map(atom).collect();
        let held: Vec<u64> = cells().filter(|it| *it.1.0 != 0).map(atom).collect();
        let stored = std::cell::LazyCell::new(|| Stored::new(at));
        for &atom in &changed {
            let place = *self.places.entry(atom).or_insert(self.singles.len());
            match self.singles.get_mut(place) {
                Some(known) if known.0.now <= at.state.now => {}
                Some(known) => *known = (stored.clone(), known.1 / 2),
                None => {
                    self.bytes += stored.bytes();
                    self.singles.push((stored.clone(), 0));
                }
            }
        }
        let stretch = ((at.state.now - plays.start.now) / self.stretch).min(STRETCHES);
        let values =
            self.stocks.iter().flat_map(|&cell| [at.state.cells[cell], !at.state.cells[cell]]);
        for (which, value) in values.enumerate() {
            let (place, record) =
                self.records.entry((stretch, which)).or_insert((self.singles.len(), value));
            match self.singles.get_mut(*place) {
                Some(_) if value <= *record => {}
                Some(known) => (*known, *record) = ((stored.clone(), known.1 / 2), value),
                None => self.singles.push((stored.clone(), 0)),
            }
        }
        if held.len() > CELLS_IN_PAIRS {
            return 1 + changed.len();
        }
        self.seen_pairs.resize(1 << (PAIR_BITS - 6), 0);
        let mut is_new = false;
        for pair in changed.iter().flat_map(|a| held.iter().map(|b| a.wrapping_add(*b))) {
            let (word, bit) = ((pair >> (70 - PAIR_BITS)) as usize, 1 << (pair & 63));
            is_new |= self.seen_pairs[word] & bit == 0;
            self.seen_pairs[word] |= bit;
        }
        if is_new && self.pairs.len() < PAIRS_KEPT {
            self.bytes += stored.bytes();
            self.pairs.push(stored.clone());
        } else if is_new {
            self.pairs[plays.rng.random_range(0..PAIRS_KEPT)] = stored.clone();
        }
        2 + changed.len() * held.len() / 64
    }
}

/// The finaliser of SplitMix64.
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Plays<'_> {
    /// None if nothing more can happen, or the player wants nothing more.
    fn random_move(&mut self, state: &State, likings: &Likings) -> Option<Move> {
        let view = petriplot_engine::step::View { net: self.net, state };
        let liking = |rule: Id<Rule>| match likings.player {
            Some(player) => {
                let (habits, wills) =
                    (&view.net.players[player].written, &view.net.rules[rule].spends);
                wills.iter().map(|&will| habits.want(view, will)).fold(1.0, f64::min)
            }
            None => match mix(likings.seed.wrapping_add(rule.index() as u64)) % 8 {
                class if class < likings.shuns => 0.0,
                7 => 8.0,
                _ => 1.0,
            },
        };
        let events = self
            .schedule
            .events
            .iter()
            .filter(|it| !it.is_forced || self.net.firing == Firing::One);
        let mut events: Vec<(Event, f64)> = events.map(|&it| (it, liking(it.rule))).collect();
        let idle = self.idle_move().filter(|_| !self.net.turns);
        if idle.is_none() && likings.player.is_none() {
            events.iter_mut().for_each(|it| it.1 += 0.01);
        }
        let waits = self.rng.random_bool(likings.waits);
        let rests = Some(horizon(self.net, state)).filter(|&it| it > state.now && !self.net.turns);
        let idle = idle.or(rests.map(Move::waiting));
        let chosen = events.choose_weighted(&mut self.rng, |it| it.1).ok();
        let Some(&(Event { rule, mut at, .. }, _)) = chosen.filter(|_| idle.is_none() || !waits)
        else {
            return idle;
        };
        if self.rng.random_bool(likings.dawdles) {
            at = self.later(at, state);
        }
        let (mut wants, mut variants) = (Vec::new(), Vec::new());
        let others = events.iter().filter(|it| it.1 > 0.0 && it.0.at <= at && it.0.rule != rule);
        for other in [rule].into_iter().chain(others.map(|it| it.0.rule)) {
            if other == rule
                || self.net.firing == Firing::All && self.rng.random_bool(likings.doubles)
            {
                variants.clear();
                self.variants(state, other, &mut variants);
                wants.extend(variants.choose(&mut self.rng));
            }
        }
        let manner = if self.rng.random_bool(0.1) { Manner::Restraining } else { Manner::Plain };
        Some(Move { manner, ..self.wanting(at, wants) })
    }

    /// Some step from `at` on, to which a move can be put off.
    pub(super) fn later(&mut self, at: Step, state: &State) -> Step {
        let last = Some(self.schedule.last()).filter(|&it| it < NEVER);
        let last = last.unwrap_or_else(|| horizon(self.net, state)).max(at);
        match self.rng.random_range(0..4) {
            0 => last,
            1 => (last - 1).max(at),
            _ => self.rng.random_range(at..=last),
        }
    }
}
