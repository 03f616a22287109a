//! Plays scripts on the real scheduler, many times over from one start.

use petriplot_engine::net::{Goal, Id, Net, Test};
use petriplot_engine::step::{Known, Opening, Progress, Run, Script, State, Taken, View, Wills};
use petriplot_syntax::plot::{Resolve, Step};

use super::walkthrough::advance_answering;
use super::{Beat, Walkthrough};

pub struct Replayer<'a> {
    pub net: &'a Net,
    fresh: Run,
}

/// What came of a script.
#[derive(Clone)]
pub struct Played {
    pub way: Walkthrough,
    /// A [`Run::known_state`].
    pub end: State,
    pub ending: Option<Id<Goal>>,
    /// For each step with a will, the first tokens that an action took on it.
    pub taken_on_wills: Vec<(Step, Option<Taken>)>,
}

impl<'a> Replayer<'a> {
    /// From the beginning of the story, with the luck that `script` has there.
    pub fn opening_as(net: &'a Net, script: &Script) -> Self {
        Self { net, fresh: Run::opened(net, Opening::listed(net, &script.opening), 0, Wills::Live) }
    }

    pub fn starting_at(net: &'a Net, start: &State) -> Self {
        Self { net, fresh: Run::starting_at(net, start.clone(), 0, Wills::Live) }
    }

    pub fn first_step(&self) -> Step {
        self.fresh.state().now
    }

    /// A run that follows `script`, at the start of `step` or where it stops before that.
    pub fn run_to(&self, script: &Script, step: Step) -> Run {
        let mut run = self.fresh.clone();
        run.follow(script.clone());
        while run.advance(self.net, step) == Ok(Progress::Fired) {}
        run
    }

    pub fn state_at(&self, script: &Script, step: Step) -> State {
        self.run_to(script, step).known_state(self.net)
    }

    /// Plays until the script or the story ends, or until something fires and the tests `sought`
    /// hold. In a plot of turns, a will that is refused is left out. None if a step fails.
    pub fn play(&self, mut script: Script, sought: Option<&[Test]>) -> Option<Played> {
        let (net, mut run) = (self.net, self.fresh.clone());
        run.follow(script.clone());
        let (mut beats, mut taken_on_wills) = (Vec::new(), Vec::new());
        let mut willed_from = self.first_step();
        let ending = loop {
            let view = View { net, state: run.state() };
            if sought.is_some_and(|tests| view.all_hold(tests, &mut Known)) {
                break view.ending();
            }
            let progress = advance_answering(&mut run, net, &mut script)?;
            let now = run.state().now;
            let cued = script.cues.range(willed_from..now).filter(|it| !it.1.wills.is_empty());
            beats.extend(cued.map(|(&step, cue)| Beat {
                step,
                wills: cue.wills.clone(),
                ..Beat::default()
            }));
            willed_from = now;
            match progress {
                Progress::Fired => {}
                Progress::Ended(ending) => break Some(ending),
                Progress::Waited if now >= script.until => break None,
                Progress::Waited => {
                    cut(&mut script, now, now + 1);
                    run.follow(script.clone());
                    continue;
                }
            }
            let (step, outcome) = (now - 1, run.outcome());
            let mut beat = beats.pop_if(|it| it.step == step).unwrap_or_default();
            if !beat.wills.is_empty() {
                let is_willed = |it: &&Taken| !net.rules[it.rule].spends.is_empty();
                taken_on_wills.push((step, outcome.taken.iter().find(is_willed).copied()));
            }
            let asked =
                outcome.winners.iter().filter(|it| net.conflicts[it.0].resolve == Resolve::Ask);
            beat.answers.extend(asked);
            beats.push(Beat { step, fired: outcome.fired.clone(), ..beat });
        };
        // The waits that a script leaves out hang on its length, so a shorter one is played again.
        let now = run.state().now;
        if now < script.until {
            return self.play(up_to(script, now), sought);
        }
        let way = Walkthrough { beats, script, is_shortest: false };
        Some(Played { way, end: run.known_state(net), ending, taken_on_wills })
    }
}

/// The part of `script` that comes before `step`.
pub fn up_to(mut script: Script, step: Step) -> Script {
    script.cues.split_off(&step);
    Script { until: step, ..script }
}

/// Takes the steps `from..to` out of `script`, so that all after them comes sooner.
pub fn cut(script: &mut Script, from: Step, to: Step) {
    let later = script.cues.split_off(&from).split_off(&to);
    script.cues.extend(later.into_iter().map(|(step, cue)| (step - (to - from), cue)));
    script.until -= to - from;
}
