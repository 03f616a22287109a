//! Expectimax with iterative deepening, until the effort is spent. The managers differ in their
//! [`Estimator`]: which moves they try, and how they value a story that is not over.

use super::Decision;
use super::environment::Environment;
use super::history::Choice;
use super::judge::Judge;
use crate::step::run_seed;

/// Where outcomes cannot be listed, a search below its first level samples so many.
const SAMPLES: u64 = 6;

/// What a decision may cost.
pub struct Effort<'a> {
    /// Stories sampled to their end, and positions valued.
    pub simulations: u64,
    pub is_out_of_time: &'a dyn Fn() -> bool,
}

pub struct Spent;

impl Effort<'_> {
    pub fn spend(&mut self, simulations: u64) -> Result<(), Spent> {
        let before = self.simulations;
        self.simulations = before.checked_sub(simulations).ok_or(Spent)?;
        let is_time_to_look = before / 256 != self.simulations / 256;
        if is_time_to_look && (self.is_out_of_time)() { Err(Spent) } else { Ok(()) }
    }
}

pub trait Estimator<S: Environment> {
    /// How many simulations a [`Self::guess`] counts as.
    const COST: u64;

    /// The choices that are worth trying, `level` decisions below the present one.
    fn shortlist(&mut self, environment: &S, level: usize) -> Vec<Choice>;

    /// The score to expect from where the director is asked.
    fn guess(&mut self, environment: &S, seed: u64) -> f64;
}

/// Each choice of the shortlist, with the score that it is expected to bring.
pub fn weigh<S: Environment, O: Estimator<S>>(
    environment: &S,
    judge: &Judge,
    estimator: O,
    effort: Effort,
    seed: u64,
) -> Vec<(Choice, f64)> {
    let unbounded = Effort { simulations: u64::MAX, is_out_of_time: &|| false };
    let mut search = Search { judge, estimator, effort: unbounded, is_cut: false, samples: 0 };
    let choices = search.estimator.shortlist(environment, 0);
    // Samples are better spent on the first level than on a second, up to a point.
    search.samples = (effort.simulations / O::COST / choices.len() as u64).clamp(1, 200);
    let (mut weighed, mut effort, mut costs) = (Vec::new(), Some(effort), [1, 1]);
    for depth in 1.. {
        let before = search.effort.simulations;
        let worth =
            |&choice: &Choice| Ok((choice, search.worth(environment, choice, 0, depth, seed)?));
        let Ok::<_, Spent>(deeper) = choices.iter().map(worth).collect() else { break };
        (weighed, costs) = (deeper, [costs[1], (before - search.effort.simulations).max(1)]);
        // The first level is searched whatever it costs.
        if let Some(effort) = effort.take() {
            search.effort =
                Effort { simulations: effort.simulations.saturating_sub(costs[1]), ..effort };
        }
        let is_hopeless =
            depth > 1 && costs[1] / costs[0] * costs[1] / 2 > search.effort.simulations;
        if !std::mem::take(&mut search.is_cut) || is_hopeless {
            break;
        }
    }
    weighed
}

/// In a tie, what is done with no manager.
pub fn best_of(weighed: Vec<(Choice, f64)>, unmanaged: Choice) -> Decision {
    let Some(&usual) = weighed.iter().find(|it| it.0 == unmanaged) else {
        return Decision { choice: unmanaged, expects: None };
    };
    let best = weighed.into_iter().fold(usual, |best, it| if it.1 > best.1 { it } else { best });
    Decision { choice: best.0, expects: Some([best.1, usual.1]) }
}

struct Search<'a, O> {
    judge: &'a Judge,
    estimator: O,
    effort: Effort<'a>,
    /// Whether some story was left unfinished, so that more depth can tell more.
    is_cut: bool,
    samples: u64,
}

impl<O> Search<'_, O> {
    /// Every choice meets the same luck (common random numbers), which makes comparing them less
    /// noisy.
    fn worth<S: Environment>(
        &mut self,
        environment: &S,
        choice: Choice,
        level: usize,
        depth: usize,
        seed: u64,
    ) -> Result<f64, Spent>
    where
        O: Estimator<S>,
    {
        let (mut sum, mut nth) = (0.0, 0);
        let samples = if level == 0 { self.samples } else { SAMPLES };
        environment.outcomes(choice, (seed, samples), &mut environment.clone(), |next, p| {
            nth += 1;
            sum += p * self.value(next, level + 1, depth, run_seed(!seed, nth))?;
            Ok(())
        })?;
        Ok(sum)
    }

    fn value<S: Environment>(
        &mut self,
        environment: &S,
        level: usize,
        depth: usize,
        seed: u64,
    ) -> Result<f64, Spent>
    where
        O: Estimator<S>,
    {
        if !environment.history().is_asking {
            self.effort.spend(1)?;
            return Ok(self.judge.score(environment.drama(), environment.history()));
        } else if level == depth {
            self.effort.spend(O::COST)?;
            self.is_cut = true;
            return Ok(self.estimator.guess(environment, seed));
        }
        self.effort.spend(1)?;
        let mut choices = self.estimator.shortlist(environment, level).into_iter();
        choices.try_fold(0.0, |best, it| {
            Ok(self.worth(environment, it, level, depth, seed)?.max(best))
        })
    }
}
