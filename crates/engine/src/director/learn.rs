//! Learns a policy from simulated stories, or *rehearsals*, by Watkins's Q(λ). The seeds are fixed,
//! so a plot gives the same policy everywhere.

use super::environment::Environment;
use super::judge::Judge;
use super::mix::{Mix, Outcomes, calibrate};
use super::policy::{Candidate, Evaluator, Layout, Policy, UNITS, add};
use crate::net::Id;
use crate::step::{Key, run_seed};

/// How many unmanaged stories are played to find the mean and the deviation of the score.
const BASELINE_STORIES: u64 = 2000;

/// The odds of the aims are first set after one in so many rehearsals, and again at the end.
const FIRST_PART: u64 = 3;
/// The share of the later rehearsals that try any aim, whatever its odds.
const CURIOSITY: f64 = 0.4;

/// The first learning rate, and the first probability of a random choice. Both then decay.
const LEARNING_RATE: f64 = 0.004;
const EXPLORATION: f64 = 0.15;
/// The trace decay λ: how far a choice is judged by its outcome, and not by the next estimate.
const LAMBDA: f64 = 0.6;
/// The width of the range of the initial weights.
const SPREAD: f32 = 0.3;

/// `start` is before the first point.
pub fn learn<S: Environment>(
    start: &S,
    judge: &Judge,
    (rehearsals, keeps_mix): (u64, bool),
    goes_on: &dyn Fn() -> bool,
) -> Policy {
    let mut policy = initial_policy(start, judge);
    let endings = start.drama().shares.len();
    let keeps_mix = keeps_mix && endings > 1;
    if keeps_mix {
        let unmanaged = Outcomes::of(start, judge, 5 * BASELINE_STORIES, S::unmanaged);
        policy.mix = Mix::new(start.drama(), &unmanaged);
    }
    let stage = rehearsals / FIRST_PART;
    let aiming: Vec<_> = (0..endings).map(|it| judge.aiming(Some(Id::new(it)))).collect();
    let (mut environment, mut evaluator) = (start.clone(), Evaluator::new(judge));
    let (mut experiences, mut inputs) = (Vec::<Experience>::new(), Vec::new());
    for rehearsal in (0..rehearsals).take_while(|_| goes_on()) {
        let left = 1.0 - rehearsal as f64 / rehearsals as f64;
        let (seed, exploration) = (run_seed(1, rehearsal), EXPLORATION * (0.3 + left));
        if keeps_mix && rehearsal == stage {
            calibrate(start, judge, &mut policy, 0);
        }
        let aim = policy.mix.rehearsed_aim(seed, if rehearsal < stage { 1.0 } else { CURIOSITY });
        evaluator.judge = aim.map_or(judge, |it| &aiming[it.index()]);
        environment.clone_from(start);
        environment.play(None, seed);
        environment.play_out(seed, |environment| {
            let best = evaluator.consider(&policy, environment);
            let luck = Key::new(!seed).at(experiences.len() as u64);
            let tried = evaluator.candidates
                [(luck.at(0).unit() * evaluator.candidates.len() as f64) as usize];
            let chosen =
                if luck.unit() < exploration && tried.computed.is_some() { tried } else { best };
            let from = inputs.len();
            inputs.extend(evaluator.inputs.iter().chain(&chosen.inputs));
            experiences.push(Experience { chosen, best, from });
            chosen.choice
        });
        let mut outcome = evaluator.judge.score(start.drama(), environment.history());
        while let Some(Experience { chosen, best, from }) = experiences.pop() {
            if let Some(computed) = chosen.computed {
                let rest = (outcome - computed) / policy.deviation;
                descend(
                    &mut policy,
                    &inputs[from..],
                    rest as f32,
                    (LEARNING_RATE * (left + 0.01)) as f32,
                );
            }
            inputs.truncate(from);
            // An exploratory choice cuts the trace: its outcome says nothing of the choices before
            // it.
            let trust = if chosen.choice == best.choice { LAMBDA } else { 0.0 };
            outcome = trust * outcome + (1.0 - trust) * best.score;
        }
    }
    if keeps_mix && goes_on() {
        calibrate(start, judge, &mut policy, rehearsals);
    }
    policy
}

/// One decision of a rehearsal, kept until its outcome is known.
struct Experience {
    chosen: Candidate,
    best: Candidate,
    /// Where its inputs start.
    from: usize,
}

fn initial_policy<S: Environment>(start: &S, judge: &Judge) -> Policy {
    let (mut environment, mut sums) = (start.clone(), [0.0; 4]);
    for seed in 0..BASELINE_STORIES {
        environment.clone_from(start);
        environment.play(None, seed);
        environment.play_out(seed, S::unmanaged);
        let (history, score) =
            (environment.history(), judge.score(start.drama(), environment.history()));
        let figures = [history.tally.points, history.tally.with_motives, score, score * score];
        sums.iter_mut().zip(figures).for_each(|(sum, it)| *sum += it / BASELINE_STORIES as f64);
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
        mix: Mix::default(),
    }
}

/// One step of gradient descent. The error is clipped to one deviation, so that the 0 of a story
/// with no ending does not outweigh all else.
fn descend(policy: &mut Policy, inputs: &[(usize, f32)], rest: f32, rate: f32) {
    let hidden = policy.hidden([0.0; UNITS], inputs);
    let step = rate * (rest - policy.rest(&hidden)).clamp(-1.0, 1.0);
    let gradient =
        std::array::from_fn(
            |unit| if hidden[unit] > 0.0 { step * policy.output[unit] } else { 0.0 },
        );
    add(&mut policy.output, &hidden.map(|it| it.max(0.0)), step * 0.1);
    inputs.iter().for_each(|&(row, value)| add(&mut policy.rows[row], &gradient, value));
}
