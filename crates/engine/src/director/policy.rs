//! A learnt action-value function: the score to expect from each choice, if the director goes on
//! choosing well.
//!
//! Most of the value is computed directly: what the story has earned so far, and what the next
//! point is likely to earn. A neural network with one small hidden layer estimates the rest, from
//! the history and the choice.

use super::environment::Environment;
use super::history::{Choice, FeatureCounts, History};
use super::judge::{Judge, homing, mixing, window};
use super::mix::Mix;
use super::search::Estimator;
use crate::net::{Does, Drama, Goal, Id, Point};

pub const UNITS: usize = 32;
pub type Row = [f32; UNITS];

/// The network's inputs for each point, for each move, and for the story as a whole.
pub const OF_POINT: [&str; 5] = ["happened", "last", "allowed", "denied", "hinted"];
pub const OF_MOVE: [&str; 2] = ["used", "chosen"];
pub const OF_STORY: [&str; 12] = [
    "always", "pass", "length", "opening", "mixing", "homing", "location", "thought", "motives",
    "freedom", "cost", "next",
];
const PASS: usize = 1;
const NEXT: usize = 11;
/// The subplots of this many of the last points are inputs too.
pub const RECENT: usize = 8;

/// The inputs for the story's aim. They are large, and so learnt quickly.
const AIM: f32 = 2.0;

/// How many choices a search tries for the present decision, and for each later one.
const WIDTHS: [usize; 2] = [6, 2];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// The hidden layer's weights: a row for each input, in the order of [`Layout`].
    pub rows: Vec<Row>,
    pub output: Row,
    /// Of unmanaged stories: the mean number of points and of those with motives, and the mean and
    /// the deviation of the score.
    pub length: f64,
    pub motives: f64,
    pub mean: f64,
    pub deviation: f64,
    pub mix: Mix,
}

/// Where each input's row is.
#[derive(Clone, Copy)]
pub struct Layout {
    pub points: usize,
    pub moves: usize,
    pub subplots: usize,
    pub aims: usize,
    of_aim: usize,
    pub rows: usize,
}

impl Layout {
    pub fn of(drama: &Drama) -> Self {
        let points = OF_STORY.len();
        let moves = points + OF_POINT.len() * drama.points.len();
        let subplots = moves + OF_MOVE.len() * drama.moves.len();
        let (aims, of_aim) = (subplots + RECENT * drama.subplots.len(), drama.moves.len() + 2);
        Self { points, moves, subplots, aims, rows: aims + drama.shares.len() * of_aim, of_aim }
    }

    /// The row for having that aim. Those for each choice with that aim come after it.
    fn aim(self, aim: Id<Goal>) -> usize {
        self.aims + self.of_aim * aim.index()
    }

    fn chosen(self, choice: Choice) -> usize {
        choice.map_or(PASS, |it| self.moves + OF_MOVE.len() * it.index() + 1)
    }
}

/// One choice, as the policy sees it.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub choice: Choice,
    pub score: f64,
    /// The part of the score that is computed directly. None if the story ends, and the score is
    /// exact.
    pub computed: Option<f64>,
    /// Its own inputs, each a row and a value.
    pub inputs: [(usize, f32); 3],
}

/// Evaluates a policy, and keeps its buffers from one position to the next.
pub struct Evaluator<'a> {
    pub judge: &'a Judge,
    /// The inputs that are not 0, which all choices share.
    pub inputs: Vec<(usize, f32)>,
    pub candidates: Vec<Candidate>,
    /// What each allowed point would earn, and its weight.
    next: Vec<(Id<Point>, f64, f64)>,
    ended: History,
}

pub fn add(sum: &mut Row, row: &Row, value: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * value);
}

impl Policy {
    pub fn hidden(&self, mut sum: Row, inputs: &[(usize, f32)]) -> Row {
        inputs.iter().for_each(|&(row, value)| add(&mut sum, &self.rows[row], value));
        sum
    }

    /// The network's output: the rest of the score, in standard deviations.
    pub fn rest(&self, hidden: &Row) -> f32 {
        // Four separate sums vectorise, and add up the same on every platform.
        let mut sums = [0.0; 4];
        for (units, weights) in hidden.as_chunks::<4>().0.iter().zip(self.output.as_chunks::<4>().0)
        {
            (0..4).for_each(|lane| sums[lane] += units[lane].max(0.0) * weights[lane]);
        }
        sums.iter().sum()
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        let (inputs, candidates, next, ended) = Default::default();
        Self { judge, inputs, candidates, next, ended }
    }

    /// Fills in the inputs and the candidates, and gives the best of those.
    pub fn consider(&mut self, policy: &Policy, environment: &impl Environment) -> Candidate {
        let (drama, history) = (environment.drama(), environment.history());
        let layout = Layout::of(drama);
        self.show(policy, layout, drama, history);
        let hidden = policy.hidden([0.0; UNITS], &self.inputs);
        let rates = Rates::new(policy, self.judge, drama);
        let so_far = rates.earned(history.tally);
        let earns = |&point: &Id<Point>| {
            let weight = if history.is_denied(point) { 0.0 } else { history.hint_factor(point) };
            (point, rates.earned(history.tally_with(drama, point)) - so_far, weight)
        };
        self.next.clear();
        self.next.extend(history.open.iter().map(earns));
        let passing = Next::among(&self.next);
        let base = policy.mean + so_far - rates.freedom * history.tally.points;
        self.candidates.clear();
        for choice in environment.choices() {
            let (does, cost) =
                choice.map(|it| (drama.moves[it].does, drama.moves[it].cost)).unzip();
            let next = does.map_or(passing, |does| passing.after(does, &self.next));
            let candidate = if matches!(does, Some(Does::End(_)))
                || (next.count == 0.0 && drama.is_plain)
            {
                self.ended.clone_from(history);
                self.ended.decide(drama, choice);
                let score = self.judge.score(drama, &self.ended);
                Candidate { choice, score, computed: None, inputs: Default::default() }
            } else {
                let lost = 1.0 - next.count / history.open.len().max(1) as f64;
                let earns = if next.weight > 0.0 { next.earns / next.weight } else { 0.0 };
                let computed =
                    base + earns - rates.freedom * lost - rates.cost * cost.unwrap_or(0.0);
                let with_aim = |aim| (layout.aim(aim) + choice.map_or(1, |it| it.index() + 2), AIM);
                let inputs = [
                    (layout.chosen(choice), 1.0),
                    (NEXT, (earns / policy.deviation) as f32),
                    self.judge.aim.map_or((PASS, 0.0), with_aim),
                ];
                let rest = policy.rest(&policy.hidden(hidden, &inputs));
                let score = computed + f64::from(rest) * policy.deviation;
                Candidate { choice, score, computed: Some(computed), inputs }
            };
            self.candidates.push(candidate);
        }
        let better =
            |best: Candidate, it: &Candidate| if it.score > best.score { *it } else { best };
        self.candidates.iter().fold(self.candidates[0], better)
    }

    fn show(&mut self, policy: &Policy, layout: Layout, drama: &Drama, history: &History) {
        let (points, tally, window) = (&history.points[..], history.tally, window(drama));
        let (told, part) = (tally.points, window.min(points.len()));
        let of_story = [
            1.0,
            0.0,
            told / policy.length,
            1.0 - part as f64 / window as f64,
            mixing(drama, &points[..part]),
            homing(drama, &points[points.len() - part..]),
            2.0 * tally.same_location / policy.length,
            2.0 * tally.same_thought / policy.length,
            (tally.with_motives - tally.motivated) / policy.motives,
            4.0 * (told - tally.freedom) / policy.length,
            4.0 * tally.cost / policy.length,
        ];
        let inputs = &mut self.inputs;
        inputs.clear();
        inputs.extend(of_story.into_iter().map(|it| it.min(4.0) as f32).enumerate());
        inputs.extend(self.judge.aim.map(|aim| (layout.aim(aim), AIM)));
        let row =
            |point: Id<Point>, nth: usize| layout.points + OF_POINT.len() * point.index() + nth;
        for point in drama.points.ids() {
            inputs.extend(history.has_happened(point).then(|| (row(point, 0), 1.0)));
            inputs.extend(history.is_denied(point).then(|| (row(point, 3), 1.0)));
        }
        inputs.extend(points.last().map(|&last| (row(last, 1), 1.0)));
        inputs.extend(history.allowed().map(|point| (row(point, 2), 1.0)));
        inputs
            .extend(history.hints.iter().map(|it| (row(it.point, 4), it.left.min(4) as f32 / 2.0)));
        inputs.extend(history.moves.iter().map(|it| (layout.chosen(Some(it.1)) - 1, 1.0)));
        for (ago, &point) in points.iter().rev().take(RECENT.min(window)).enumerate() {
            let subplot = drama.points[point].subplot;
            inputs.extend(subplot.map(|it| (layout.subplots + RECENT * it + ago, 1.0)));
        }
    }
}

/// What one more of each of the [`FeatureCounts`] adds to the score of a story of the usual length.
struct Rates {
    location: f64,
    thought: f64,
    motive: f64,
    freedom: f64,
    cost: f64,
}

impl Rates {
    fn new(policy: &Policy, judge: &Judge, drama: &Drama) -> Self {
        let mut weights = judge.weights(drama);
        let [location, thought, motive, _, _, freedom, cost] =
            [(); 7].map(|()| weights.next().unwrap_or(0.0) / policy.length);
        Self { location, thought, motive: motive * policy.length / policy.motives, freedom, cost }
    }

    fn earned(&self, tally: FeatureCounts) -> f64 {
        self.location * tally.same_location + self.thought * tally.same_thought
            - self.motive * (tally.with_motives - tally.motivated)
            + self.freedom * tally.freedom
            - self.cost * tally.cost
    }
}

/// Sums over the points that may come next.
#[derive(Clone, Copy, Default)]
struct Next {
    count: f64,
    weight: f64,
    earns: f64,
}

impl Next {
    fn among(points: &[(Id<Point>, f64, f64)]) -> Self {
        points
            .iter()
            .fold(Self::default(), |sum, &(_, earns, weight)| sum.reweighed(earns, 0.0, weight))
    }

    fn reweighed(self, earns: f64, old: f64, new: f64) -> Self {
        Self {
            count: self.count + f64::from(new > 0.0) - f64::from(old > 0.0),
            weight: self.weight + new - old,
            earns: self.earns + earns * (new - old),
        }
    }

    fn after(self, does: Does, points: &[(Id<Point>, f64, f64)]) -> Self {
        let Some(&(_, earns, old)) = points.iter().find(|it| Some(it.0) == does.point()) else {
            return self;
        };
        match does {
            Does::Cause(_) => Self { count: 1.0, weight: 1.0, earns },
            Does::Hint { multiplier, .. } => self.reweighed(earns, old, old * multiplier),
            Does::ReEnable { .. } => self.reweighed(earns, old, 1.0),
            Does::Deny { .. } | Does::End(_) => self.reweighed(earns, old, 0.0),
        }
    }
}

/// Guides a search by a policy, which shortlists the choices and values the leaves.
pub struct PolicyEstimator<'a>(pub &'a Policy, pub Evaluator<'a>);

impl<S: Environment> Estimator<S> for PolicyEstimator<'_> {
    const COST: u64 = 1;

    fn shortlist(&mut self, environment: &S, level: usize) -> Vec<Choice> {
        self.1.consider(self.0, environment);
        self.1.candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = self.1.candidates.iter().take(WIDTHS[level.min(1)]);
        let mut choices: Vec<Choice> = best.map(|it| it.choice).collect();
        let plain = environment.unmanaged();
        choices.extend((level == 0 && !choices.contains(&plain)).then_some(plain));
        choices
    }

    fn guess(&mut self, environment: &S, _: u64) -> f64 {
        self.1.consider(self.0, environment).score
    }
}
