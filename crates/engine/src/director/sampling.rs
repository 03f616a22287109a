//! Weyhrauch's SAS and SAS+ (shallow search with sampling), as Nelson and Mateas describe them: at
//! the depth limit, a story is worth the mean of some unmanaged ways to finish it.

use super::environment::Environment;
use super::history::Choice;
use super::judge::Judge;
use super::search::Estimator;
use crate::step::run_seed;

pub struct Sampling<'a> {
    pub judge: &'a Judge,
    /// SAS+: the samples assume that temporary denials will be undone.
    pub lifts_denials: bool,
}

impl<S: Environment> Estimator<S> for Sampling<'_> {
    const COST: u64 = 100;

    fn shortlist(&mut self, environment: &S, _: usize) -> Vec<Choice> {
        environment.choices().collect()
    }

    fn guess(&mut self, environment: &S, seed: u64) -> f64 {
        let (mut start, mut sample) = (environment.clone(), environment.clone());
        if self.lifts_denials {
            start.lift_temporary_denials();
        }
        let samples = <Self as Estimator<S>>::COST;
        let score = |nth| {
            sample.clone_from(&start);
            sample.play_out(run_seed(seed, nth), S::unmanaged);
            self.judge.score(environment.drama(), sample.history())
        };
        (0..samples).map(score).sum::<f64>() / samples as f64
    }
}
