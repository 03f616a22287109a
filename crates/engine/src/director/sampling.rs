//! Weyhrauch's SAS and SAS+, as Nelson and Mateas describe them: at the depth limit a story is
//! worth the mean of some unmanaged ways to finish it.

use super::judge::Judge;
use super::search::Estimator;
use super::stage::Stage;
use super::tale::Choice;
use crate::step::run_seed;

pub struct Sampling<'a> {
    pub judge: &'a Judge,
    /// SAS+: the samples take it that temporary denials will be undone.
    pub lifts_denials: bool,
}

impl<S: Stage> Estimator<S> for Sampling<'_> {
    const COST: u64 = 100;

    fn shortlist(&mut self, stage: &S, _: usize) -> Vec<Choice> {
        stage.choices().collect()
    }

    fn guess(&mut self, stage: &S, seed: u64) -> f64 {
        let (mut start, mut sample) = (stage.clone(), stage.clone());
        if self.lifts_denials {
            start.lift_temporary_denials();
        }
        let samples = <Self as Estimator<S>>::COST;
        let score = |nth| {
            sample.clone_from(&start);
            sample.play_out(run_seed(seed, nth), S::unmanaged);
            self.judge.score(stage.drama(), sample.tale())
        };
        (0..samples).map(score).sum::<f64>() / samples as f64
    }
}
