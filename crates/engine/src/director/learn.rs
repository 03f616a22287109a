//! Learns a policy by rehearsing: Watkins's Q(λ). The luck is fixed, so a plot gives the same
//! policy everywhere.

use super::environment::Environment;
use super::judge::Judge;
use super::policy::{Adviser, Candidate, Layout, Policy, UNITS, add};
use crate::step::{Key, run_seed};

/// Unmanaged stories that set the scale.
const SURVEY: u64 = 2000;

/// At first: the size of a step, and how often a choice is tried at random. Both then dwindle.
const LEARNING_RATE: f64 = 0.004;
const EXPLORATION: f64 = 0.15;
/// How much a choice is judged by what came of it, and not by what was expected just after it.
const LAMBDA: f64 = 0.6;
/// The width of the range that the weights start in.
const SPREAD: f32 = 0.3;

/// `start` is before the first point.
pub fn learn<S: Environment>(
    start: &S,
    judge: &Judge,
    rehearsals: u64,
    progress: &dyn Fn(),
) -> Policy {
    let mut policy = untaught(start, judge);
    let (mut environment, mut adviser) = (start.clone(), Adviser::new(judge));
    let (mut lessons, mut inputs) = (Vec::<Lesson>::new(), Vec::new());
    for rehearsal in 0..rehearsals {
        progress();
        let left = 1.0 - rehearsal as f64 / rehearsals as f64;
        let (seed, exploration) = (run_seed(1, rehearsal), EXPLORATION * (0.3 + left));
        environment.clone_from(start);
        environment.play(None, seed);
        environment.play_out(seed, |environment| {
            let best = adviser.consider(&policy, environment);
            let luck = Key::new(!seed).at(lessons.len() as u64);
            let tried =
                adviser.candidates[(luck.at(0).unit() * adviser.candidates.len() as f64) as usize];
            let chosen =
                if luck.unit() < exploration && tried.reckoned.is_some() { tried } else { best };
            let from = inputs.len();
            inputs.extend(adviser.inputs.iter().chain(&chosen.inputs));
            lessons.push(Lesson { chosen, best, from });
            chosen.choice
        });
        let mut outcome = judge.score(start.drama(), environment.history());
        while let Some(Lesson { chosen, best, from }) = lessons.pop() {
            if let Some(reckoned) = chosen.reckoned {
                let rest = (outcome - reckoned) / policy.deviation;
                teach(
                    &mut policy,
                    &inputs[from..],
                    rest as f32,
                    (LEARNING_RATE * (left + 0.01)) as f32,
                );
            }
            inputs.truncate(from);
            // What came of a trial says nothing of the choices before it.
            let trust = if chosen.choice == best.choice { LAMBDA } else { 0.0 };
            outcome = trust * outcome + (1.0 - trust) * best.score;
        }
    }
    policy
}

struct Lesson {
    chosen: Candidate,
    best: Candidate,
    /// Where its inputs start.
    from: usize,
}

fn untaught<S: Environment>(start: &S, judge: &Judge) -> Policy {
    let (mut environment, mut sums) = (start.clone(), [0.0; 4]);
    for seed in 0..SURVEY {
        environment.clone_from(start);
        environment.play(None, seed);
        environment.play_out(seed, S::unmanaged);
        let (history, score) =
            (environment.history(), judge.score(start.drama(), environment.history()));
        let figures =
            [history.points.len() as f64, history.tally.with_motives, score, score * score];
        sums.iter_mut().zip(figures).for_each(|(sum, it)| *sum += it / SURVEY as f64);
    }
    let [length, motives, mean, square] = sums;
    let row = |row: usize| {
        let key = Key::new(row as u64);
        std::array::from_fn(|unit| SPREAD * (key.at(unit as u64).unit() as f32 - 0.5))
    };
    Policy {
        rows: (0..Layout::of(start.drama()).rows).map(row).collect(),
        output: std::array::from_fn(|unit| if unit % 2 == 0 { 0.1 } else { -0.1 }),
        length: length.max(1.0),
        motives: motives.max(1.0),
        mean,
        deviation: (square - mean * mean).max(1e-4).sqrt(),
    }
}

/// One step of gradient descent. A miss counts as one deviation at most, so that the 0 of a story
/// with no ending does not undo all else.
fn teach(policy: &mut Policy, inputs: &[(usize, f32)], rest: f32, rate: f32) {
    let hidden = policy.hidden([0.0; UNITS], inputs);
    let step = rate * (rest - policy.rest(&hidden)).clamp(-1.0, 1.0);
    let blame =
        std::array::from_fn(
            |unit| if hidden[unit] > 0.0 { step * policy.output[unit] } else { 0.0 },
        );
    add(&mut policy.output, &hidden.map(|it| it.max(0.0)), step * 0.1);
    inputs.iter().for_each(|&(row, value)| add(&mut policy.rows[row], &blame, value));
}
