//! A play that the checker found, as the real scheduler then played it.

use petriplot_engine::net::{Conflict, Id, Net, Rule, Will};
use petriplot_engine::step::{Halt, Progress, Run, Script, State, Wills};
use petriplot_syntax::plot::{Resolve, Step};

use crate::explore::Canonicaliser;

#[derive(Clone, Debug)]
pub struct Walkthrough {
    /// Each step in which a will is on or a rule fires.
    pub beats: Vec<Beat>,
    /// Its `until` is the number of steps.
    pub script: Script,
    /// Whether it is proved that none has fewer wills, or as few and fewer steps.
    pub is_shortest: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Beat {
    pub step: Step,
    pub wills: Vec<Id<Will>>,
    pub answers: Vec<(Id<Conflict>, Id<Rule>)>,
    pub fired: Vec<Id<Rule>>,
}

impl Walkthrough {
    /// Plays `script` from `start`. None unless that comes to `end`, a state in the form for verdicts.
    pub fn replay(net: &Net, start: &State, mut script: Script, end: &State) -> Option<Self> {
        let cued = script.cues.iter().filter(|(_, cue)| !cue.wills.is_empty());
        let mut beats: std::collections::BTreeMap<Step, Beat> = cued
            .map(|(&step, cue)| (step, Beat { step, wills: cue.wills.clone(), ..Beat::default() }))
            .collect();
        let mut run = Run::starting_at(net, start.clone(), 0, Wills::Live);
        run.follow(script.clone());
        while advance_answering(&mut run, net, &mut script)? == Progress::Fired {
            let (step, outcome) = (run.state().now - 1, run.outcome());
            let beat = beats.entry(step).or_insert_with(|| Beat { step, ..Beat::default() });
            beat.fired.clone_from(&outcome.fired);
            let is_asked = |(conflict, _): &&(Id<Conflict>, _)| {
                net.conflicts[*conflict].resolve == Resolve::Ask
            };
            beat.answers.extend(outcome.winners.iter().filter(is_asked));
        }
        let mut reached = run.known_state(net);
        let is_on_time = reached.now == script.until;
        Canonicaliser::for_verdicts(net).apply(&mut reached);
        (is_on_time && reached == *end).then(|| Self {
            beats: beats.into_values().collect(),
            script,
            is_shortest: false,
        })
    }

    pub fn steps(&self) -> Step {
        self.script.until
    }

    /// What the player has to do first, and when. None if waiting is all that it takes.
    pub fn hint(&self) -> Option<&Beat> {
        self.beats.iter().find(|beat| !beat.wills.is_empty() || !beat.answers.is_empty())
    }

    pub fn fired_in(&self, step: Step) -> &[Id<Rule>] {
        let found = self.beats.binary_search_by_key(&step, |beat| beat.step);
        found.map_or(&[], |at| &self.beats[at].fired)
    }

    pub fn wills(&self) -> usize {
        self.beats.iter().map(|beat| beat.wills.len()).sum()
    }
}

/// Advances a run that follows `script`, which gains an answer to any question that it leaves open.
/// A search passes over the conflicts that do not bear on its step, so any answer will do.
pub fn advance_answering(run: &mut Run, net: &Net, script: &mut Script) -> Option<Progress> {
    loop {
        match run.advance(net, script.until) {
            Err(Halt::NeedsAnswer(conflict, rivals)) => {
                let cue = script.cues.entry(run.state().now).or_default();
                cue.winners.push((conflict, rivals[0]));
                run.follow(script.clone());
            }
            progress => return progress.ok(),
        }
    }
}
