//! Betters a plan by practice: stochastic hill climbing, with rehearsals for a measure.
//!
//! No search of the checker's finds a precaution, since a play that has the luck it likes does
//! without. Here an edit is kept if it does better on the same luck. Edits are raced, so a poor one
//! costs few rehearsals, and several plans are climbed from, with successive halving.

use std::ops::Range;
use std::sync::Arc;

use petriplot_engine::step::Progress;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::edits::Editor;
use super::follower::Cursor;
use super::plan::Plan;
use super::rehearsal::{Rehearsals, Trial};

/// Practice has rehearsals of its own, from this number on, so that the others judge it fairly.
const FIRST_NUMBER: u64 = 1 << 20;
/// So many rehearsals pick a start from its group.
const FIRST_TRIALS: usize = 3;
const RANDOM_STARTS: usize = 40;
/// So many judge an edit at first, and twice as many each time that the climbs are halved.
const FIRST_SAMPLE: usize = 12;
/// A plan that wins all those and so many more is good enough.
const WINS_IN_A_ROW: usize = 48;
/// What a nearer miss is worth beside a win, and by what part it must be nearer to earn half of that.
const NEARER: f64 = 0.4;
const SLIGHT: f64 = 0.05;
/// After so many edits some of the luck is drawn anew, or the plan would come to suit it alone.
const EDITS_PER_ROUND: usize = 40;
/// The moments for the editor come from so many rehearsals, and are about so many from each.
const WATCHED: usize = 4;
const MOMENTS: usize = 32;
/// A climb is over after so many edits in vain for each action and each part of the plan.
const PATIENCE: usize = 25;
const TICKS_PER_EDIT: u64 = 40;

/// A plan that is being bettered.
struct Climb {
    plan: Arc<Plan>,
    /// Each rehearsal's number, and how it went.
    trials: Vec<(u64, Trial)>,
    /// The edits since the last that did better.
    in_vain: usize,
}

impl Climb {
    fn is_perfect(&self) -> bool {
        self.trials.iter().all(|it| it.1.is_won())
    }
}

/// How much better one trial is than another with the same luck: 1 for a win against a loss.
fn lead(ours: Trial, theirs: Trial) -> f64 {
    match (ours.miss, theirs.miss) {
        (Some(ours), Some(theirs)) if ours != theirs => {
            // Distances have no common scale, so this is little more than which is the less.
            let nearer = (theirs - ours) / (theirs + ours);
            NEARER * nearer / (nearer.abs() + SLIGHT)
        }
        _ => f64::from(ours.is_won()) - f64::from(theirs.is_won()),
    }
}

struct Practice<'r, 'a> {
    rehearsals: &'r mut Rehearsals<'a>,
    editor: Editor<'a>,
    next_number: u64,
}

/// The best plan that so many ticks make of one in each group of `starts`, or of standing orders
/// drawn at random. None if the player has nothing to do.
pub fn practise(
    rehearsals: &mut Rehearsals,
    mut starts: Vec<Vec<Arc<Plan>>>,
    work: u64,
) -> Option<Arc<Plan>> {
    let rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let (editor, end) = (Editor::new(&rehearsals.planner.confined, rng)?, rehearsals.work + work);
    let mut it = Practice { rehearsals, editor, next_number: FIRST_NUMBER };
    starts.retain(|group| !group.is_empty());
    let best_of = |group| it.ranked(group, FIRST_TRIALS, end).swap_remove(0);
    let mut climbs: Vec<_> = starts.into_iter().map(best_of).collect();
    it.watch(climbs.first_mut()?);
    let drawn = (0..RANDOM_STARTS).map(|_| it.editor.random_orders().into()).collect();
    climbs.extend(it.ranked(drawn, FIRST_TRIALS, end).into_iter().next());

    let (mut sample, mut kept) = (FIRST_SAMPLE, climbs.len());
    loop {
        climbs = it.ranked(climbs.into_iter().map(|it| it.plan).collect(), sample, u64::MAX);
        it.editor.borrow_from(climbs.iter().map(|it| &*it.plan));
        climbs.truncate(kept);
        let rounds_left = kept.next_power_of_two().ilog2() as usize + 1;
        let share = end.saturating_sub(it.rehearsals.work) / (rounds_left * kept) as u64;
        for climb in &mut climbs {
            it.climb(climb, it.rehearsals.work + share);
            if climb.is_perfect() || kept == 1 {
                return Some(Arc::clone(&climb.plan));
            }
        }
        (sample, kept) = (2 * sample, kept.div_ceil(2));
    }
}

impl Practice<'_, '_> {
    fn trial(&mut self, plan: &Arc<Plan>, number: u64, most: usize) -> Trial {
        self.rehearsals.once((plan, Cursor::default()), number, most, |_, _| {})
    }

    fn fresh_numbers(&mut self, count: usize) -> Range<u64> {
        self.next_number += count as u64;
        self.next_number - count as u64..self.next_number
    }

    /// The best first, by so many rehearsals with new luck. Plans after the first are left out once
    /// an eighth of the work up to `end` is spent.
    fn ranked(&mut self, plans: Vec<Arc<Plan>>, count: usize, end: u64) -> Vec<Climb> {
        let (numbers, mut climbs) = (self.fresh_numbers(count), Vec::new());
        let end = self.rehearsals.work + end.saturating_sub(self.rehearsals.work) / 8;
        for plan in plans {
            let trials = numbers.clone().map(|it| (it, self.trial(&plan, it, usize::MAX)));
            climbs.push(Climb { trials: trials.collect(), plan, in_vain: 0 });
            if self.rehearsals.work > end {
                break;
            }
        }
        let total_lead = |ours: &Climb| -> f64 {
            let pairs = climbs.iter().flat_map(|theirs| ours.trials.iter().zip(&theirs.trials));
            pairs.map(|(ours, theirs)| lead(ours.1, theirs.1)).sum()
        };
        let leads: Vec<_> = climbs.iter().map(total_lead).collect();
        let mut ranked: Vec<_> = leads.into_iter().zip(climbs).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|it| it.1).collect()
    }

    fn climb(&mut self, climb: &mut Climb, end: u64) {
        loop {
            let patience = PATIENCE * (self.editor.actions() + climb.plan.size());
            let is_over = self.rehearsals.work > end || climb.in_vain > patience;
            if climb.is_perfect() || !is_over {
                self.renew_luck(climb);
            }
            if climb.is_perfect() || is_over {
                return;
            }
            self.watch(climb);
            for _ in 0..EDITS_PER_ROUND {
                self.rehearsals.work += TICKS_PER_EDIT + climb.plan.size() as u64;
                let new = Arc::new(self.editor.edited(&climb.plan));
                climb.in_vain += 1;
                if new != climb.plan {
                    self.race(climb, new);
                }
                if climb.is_perfect() || self.rehearsals.work > end {
                    break;
                }
            }
        }
    }

    /// Replaces a quarter of the trials. If all are won, it looks a while for luck that loses.
    fn renew_luck(&mut self, climb: &mut Climb) {
        let count = climb.trials.len();
        climb.trials.sort_by_key(|it| it.0);
        for renewed in 0..WINS_IN_A_ROW {
            if renewed >= count / 4 && !climb.is_perfect() {
                break;
            }
            let number = self.fresh_numbers(1).start;
            climb.trials[renewed % count] = (number, self.trial(&climb.plan, number, usize::MAX));
        }
    }

    /// Shows the editor some rehearsals, the lost ones first.
    fn watch(&mut self, climb: &mut Climb) {
        climb.trials.shuffle(&mut self.editor.rng);
        climb.trials.sort_by_key(|it| it.1.is_won());
        let (mut moments, rng) = (vec![(self.rehearsals.state.clone(), 0)], &mut self.editor.rng);
        for &(number, Trial { stretches, .. }) in climb.trials.iter().take(WATCHED) {
            let plan = (&climb.plan, Cursor::default());
            self.rehearsals.once(plan, number, stretches + MOMENTS / 4, |it, progress| {
                if !matches!(progress, Progress::Ended(_))
                    && rng.random_range(0..=stretches) < MOMENTS
                {
                    moments.push((it.run.state().clone(), it.cursor.task));
                }
            });
        }
        self.editor.look_at(moments);
    }

    /// Adopts the new plan if it does better, or as well and is shorter. It is dropped as soon as it
    /// is not ahead.
    fn race(&mut self, climb: &mut Climb, new: Arc<Plan>) {
        let trials = &mut climb.trials;
        trials.shuffle(&mut self.editor.rng);
        // Only a loss can be bettered, so two of those come first.
        for place in 0..2 {
            let lost = (place..trials.len()).find(|&at| !trials[at].1.is_won());
            trials.swap(place, lost.unwrap_or(place));
        }
        // One that fires something in every step would take long to fail.
        let most = 100 + 3 * trials.iter().map(|it| it.1.stretches).max().unwrap_or(0);
        let (is_shorter, mut gain, mut results) = (new.size() < climb.plan.size(), 0.0, Vec::new());
        for &(number, old) in trials.iter() {
            let trial = self.trial(&new, number, most);
            gain += lead(trial, old);
            results.push((number, trial));
            let is_behind = match results.len() {
                1 => gain < -0.75 * NEARER,
                2 | 3 => gain < 0.0,
                _ => gain < 0.0 || (gain == 0.0 && !is_shorter),
            };
            if is_behind {
                return;
            }
        }
        if gain > 0.0 {
            climb.in_vain = 0;
        }
        (climb.plan, climb.trials) = (new, results);
    }
}
