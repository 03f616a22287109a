//! A story so far, as its director knows it: the plot points and the moves.

use crate::net::{Does, Drama, Goal, Id, Move, Point, Rule};

/// A move, or None to pass.
pub type Choice = Option<Id<Move>>;

#[derive(Debug, Default)]
pub struct History {
    pub points: Vec<Id<Point>>,
    /// Each with the number of points that came before it.
    pub moves: Vec<(usize, Id<Move>)>,
    pub ending: Option<Id<Goal>>,
    /// Whether a point has just happened, and the director has yet to answer.
    pub is_asking: bool,
    /// The story was cut off while it was still going, so it might have had an ending.
    pub is_cut_off: bool,
    /// The points that their order allows next, denied or not.
    pub open: Vec<Id<Point>>,
    pub hints: Vec<Hint>,
    pub tally: FeatureCounts,
    marks: Vec<Mark>,
    is_used: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    times: u32,
    denials: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Hint {
    pub point: Id<Point>,
    pub multiplier: f64,
    /// For how many more points it lasts.
    pub left: u32,
}

/// Running totals from which the features are scored. A point counts by its importance, and two in a
/// row by the mean of theirs.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureCounts {
    pub points: f64,
    pub pairs: f64,
    pub same_location: f64,
    pub same_thought: f64,
    pub with_motives: f64,
    pub motivated: f64,
    /// The sum, over the points so far, of the share of open points that were not denied.
    pub freedom: f64,
    pub cost: f64,
}

impl Clone for History {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    // The derived one would allocate.
    fn clone_from(&mut self, source: &Self) {
        let Self {
            points,
            moves,
            ending,
            is_asking,
            is_cut_off,
            open,
            hints,
            tally,
            marks,
            is_used,
        } = source;
        (self.ending, self.is_asking, self.tally) = (*ending, *is_asking, *tally);
        self.is_cut_off = *is_cut_off;
        self.points.clone_from(points);
        self.moves.clone_from(moves);
        self.open.clone_from(open);
        self.hints.clone_from(hints);
        self.marks.clone_from(marks);
        self.is_used.clone_from(is_used);
    }
}

impl History {
    pub fn new(drama: &Drama) -> Self {
        let is_first = |&point: &Id<Point>| drama.points[point].after.holds(&|_| false);
        Self {
            open: drama.points.ids().filter(is_first).collect(),
            marks: vec![Mark::default(); drama.points.len()],
            is_used: vec![false; drama.moves.len()],
            ..Self::default()
        }
    }

    pub fn has_happened(&self, point: Id<Point>) -> bool {
        self.marks[point.index()].times > 0
    }

    fn is_yet_to_come(&self, drama: &Drama, point: Id<Point>) -> bool {
        self.marks[point.index()].times < drama.points[point].times
    }

    pub fn is_denied(&self, point: Id<Point>) -> bool {
        self.marks[point.index()].denials > 0
    }

    pub fn is_used(&self, it: Id<Move>) -> bool {
        self.is_used[it.index()]
    }

    /// The open points that are not denied.
    pub fn allowed(&self) -> impl Iterator<Item = Id<Point>> + Clone {
        self.open.iter().copied().filter(|&point| !self.is_denied(point))
    }

    /// The factor by which the hints in force multiply the player's weight for `point`.
    pub fn hint_factor(&self, point: Id<Point>) -> f64 {
        self.hints.iter().filter(|hint| hint.point == point).map(|hint| hint.multiplier).product()
    }

    /// The point that the director has just caused.
    pub fn caused(&self, drama: &Drama) -> Option<Id<Point>> {
        let &(_, last) = self.moves.last().filter(|it| it.0 == self.points.len())?;
        if let Does::Cause(point) = drama.moves[last].does { Some(point) } else { None }
    }

    /// Whether the director, being asked, may make this move.
    pub fn allows(&self, drama: &Drama, id: Id<Move>) -> bool {
        let Move { does, follows, .. } = &drama.moves[id];
        let is_useful = || match *does {
            Does::Cause(point) => !self.is_denied(point) && self.open.contains(&point),
            Does::Deny { point, .. } | Does::Hint { point, .. } => {
                self.is_yet_to_come(drama, point)
            }
            Does::ReEnable { point, denial } => self.is_denied(point) && self.holds(drama, denial),
            Does::End(_) => true,
        };
        let fits = |follows: &Vec<_>| self.points.last().is_some_and(|it| follows.contains(it));
        !self.is_used(id) && is_useful() && follows.as_ref().is_none_or(fits)
    }

    /// A move that would end the story, if one is allowed.
    pub fn ending_move(&self, drama: &Drama) -> Choice {
        drama.ending_after(*self.points.last()?).filter(|&it| !self.is_used(it))
    }

    /// Whether a denial was made and has not been undone.
    pub fn holds(&self, drama: &Drama, denial: Id<Move>) -> bool {
        let undoes = |&(_, it): &(usize, Id<Move>)| match drama.moves[it].does {
            Does::ReEnable { denial: undone, .. } => undone == denial,
            _ => false,
        };
        self.is_used(denial) && !self.moves.iter().any(undoes)
    }

    pub fn decide(&mut self, drama: &Drama, choice: Choice) {
        self.is_asking = false;
        let Some(id) = choice else { return };
        self.moves.push((self.points.len(), id));
        self.is_used[id.index()] = true;
        self.tally.cost += drama.moves[id].cost;
        match drama.moves[id].does {
            Does::Deny { point, .. } => self.marks[point.index()].denials += 1,
            Does::ReEnable { point, .. } => self.lift(point),
            Does::Hint { point, multiplier, duration } => {
                self.hints.push(Hint { point, multiplier, left: duration });
            }
            Does::End(ending) => self.ending = Some(ending),
            Does::Cause(_) => {}
        }
    }

    /// Takes one denial off a point.
    pub fn lift(&mut self, point: Id<Point>) {
        let denials = &mut self.marks[point.index()].denials;
        *denials = denials.saturating_sub(1);
    }

    /// The counts as they would be after `point`, except for `freedom`.
    pub fn tally_with(&self, drama: &Drama, point: Id<Point>) -> FeatureCounts {
        let (mut tally, point) = (self.tally, &drama.points[point]);
        if let Some(last) = self.points.last().map(|&last| &drama.points[last]) {
            let is_near = point.location.is_some() && point.location == last.location;
            let pair = (point.importance + last.importance) / 2.0;
            tally.pairs += pair;
            tally.same_location += pair * f64::from(is_near);
            tally.same_thought +=
                pair * f64::from(point.thoughts.iter().any(|it| last.thoughts.contains(it)));
        }
        tally.points += point.importance;
        tally.with_motives += point.importance * f64::from(!point.motives.is_empty());
        tally.motivated +=
            point.importance * f64::from(point.motives.iter().any(|&it| self.has_happened(it)));
        tally
    }

    /// Takes in the points among what fired in a step.
    pub fn note(&mut self, drama: &Drama, fired: &[Id<Rule>]) {
        drama.points_among(fired).for_each(|point| self.happen(drama, point));
    }

    /// The rules of its points and moves, in order.
    pub fn rules(&self, drama: &Drama) -> Vec<Id<Rule>> {
        let points = self.points.iter().zip(0..).map(|(&it, at)| ((at, 1), drama.points[it].rule));
        let moves = self.moves.iter().map(|&(at, it)| ((at, 0), drama.moves[it].rule));
        let mut rules: Vec<_> = points.chain(moves).collect();
        rules.sort_by_key(|it| it.0);
        rules.into_iter().map(|it| it.1).collect()
    }

    /// Replays a list from [`Self::rules`]. Rules that are neither points nor moves are skipped.
    pub fn replay(&mut self, drama: &Drama, rules: impl IntoIterator<Item = Id<Rule>>) {
        for rule in rules {
            match drama.move_of(rule) {
                Some(made) => self.decide(drama, Some(made)),
                None => self.note(drama, &[rule]),
            }
        }
    }

    pub fn happen(&mut self, drama: &Drama, id: Id<Point>) {
        let left = if self.caused(drama) == Some(id) { 1 } else { self.allowed().count().max(1) };
        self.tally = self.tally_with(drama, id);
        self.tally.freedom +=
            drama.points[id].importance * left as f64 / self.open.len().max(1) as f64;
        self.points.push(id);
        self.marks[id.index()].times += 1;
        self.is_asking = true;
        if !self.is_yet_to_come(drama, id) {
            self.open.retain(|&point| point != id);
        }
        for &follower in &drama.points[id].followers {
            if self.is_yet_to_come(drama, follower)
                && drama.points[follower].after.holds(&|it| self.has_happened(it))
                && !self.open.contains(&follower)
            {
                self.open.push(follower);
            }
        }
        self.hints.retain_mut(|hint| {
            hint.left -= 1;
            hint.left > 0
        });
    }
}
