//! What loses an ending, in a plot that is too large to visit.
//!
//! It follows plays that miss the ending back to the step that loses it, and tries one wrong move
//! after another along the walkthrough. A step counts once the ending is proved to be within reach
//! before it and lost after it.

use std::collections::BTreeMap;

use petriplot_engine::net::{Aim, Goal, Id, Net, Origin, Possibility, Rule, Will};
use petriplot_engine::step::{Progress, Script, State, View};
use petriplot_engine::trace::Trace;
use petriplot_syntax::plot::{NEVER, Step};

use super::{LastMoment, Missable};
use crate::check::prospect::{Brink, Prospector};
use crate::check::replay::{Played, Replayer, up_to};
use crate::check::{Answer, Findings, Inquiry, Polish, Question, Walkthrough, fatal};
use crate::explore::{Budget, Limit, Successor};

/// So many states are put to the checker for one ending.
const MOST_STATES: usize = 250;

/// The states just by a loss are the hardest to decide. So that they leave time for others, each
/// failure lowers the ticks for the next, down to these, and so many failures end the probing.
const LEAST_WORK: u64 = 200_000;
const MOST_FAILURES: usize = 24;

/// For the question whether the ending is ever lost.
const WORK: u64 = 4_000_000;

/// Doing nothing is followed for so many times as long as the longest walkthrough or wait.
const TIMES_THE_LONGEST: Step = 4;

pub fn missable(net: &Net, ending: Id<Goal>, known: &Findings, budget: &Budget) -> Missable {
    let mut prospector = Prospector::new(net, Some(&Aim::Ending(ending)), budget);
    (prospector.least_work, prospector.failures) = (LEAST_WORK, MOST_FAILURES);
    let mut prober = Prober { net, ending, prospector, budget, found: Missable::default() };
    let longest = known.walkthroughs().map(|it| it.1.steps()).max().unwrap_or(0);
    let times = net.waits.iter().map(|it| it.law.longest).filter(|&it| it < NEVER);
    let longest = times.fold(longest, Step::max);
    if !net.turns && budget.look().is_ok() {
        prober.do_nothing(TIMES_THE_LONGEST * (longest + 1));
    }
    for (question, way) in known.walkthroughs() {
        if question != Question::Ending(ending) {
            prober.follow(way.script.clone());
        }
    }
    known.walkthrough(Question::Ending(ending)).into_iter().for_each(|way| prober.stray_from(way));
    if prober.found.causes.keys().all(Option::is_none) {
        prober.ask_outright();
    }
    prober.found
}

struct Prober<'a> {
    net: &'a Net,
    ending: Id<Goal>,
    prospector: Prospector<'a>,
    budget: &'a Budget,
    found: Missable,
}

impl Prober<'_> {
    fn is_spent(&self) -> bool {
        self.prospector.asked >= MOST_STATES
            || self.prospector.failures == 0
            || self.budget.look().is_err()
    }

    fn do_nothing(&mut self, until: Step) {
        let idle = self.net.players.find("idle").expect("it is built in");
        let trace = Trace::simulated(self.net, 0, idle, Some(until));
        let script = trace.script(self.net, &mut || self.budget.look().is_ok());
        if let Some(Brink { open: Some(step), lost }) = self.follow(script) {
            self.found.last_moment = Some(LastMoment { step, too_late: lost });
        }
    }

    /// Asks whether any play loses the ending.
    fn ask_outright(&mut self) {
        if self.is_spent() {
            return;
        }
        let (mut net, origin, aim) =
            (self.net.clone(), Origin::default(), Aim::Ending(self.ending));
        let claim = Possibility { origin, during: Vec::new(), aim, is_episode: false };
        let question = Question::Lost(net.possibilities.add(claim));
        let inquiry =
            Inquiry { polish: Polish::None, work: WORK, ..Inquiry::new(&net, Some(question)) };
        match inquiry.run(self.budget).answers.remove(&question) {
            Some(Answer::No) => self.found.has_all_actions = true,
            Some(Answer::Yes(Some(way))) => _ = self.follow(way.script),
            _ => {}
        }
    }

    /// Looks into the step that loses the ending, if the play does lose it.
    fn follow(&mut self, script: Script) -> Option<Brink> {
        if self.is_spent() {
            return None;
        }
        let replayer = Replayer::opening_as(self.net, &script);
        let Played { way, end, .. } = replayer.play(script, None)?;
        (self.prospector.is_open(&end) == Some(false)).then_some(())?;
        let brink = Brink { open: None, lost: way.steps() };
        let brink = self.prospector.narrow(&replayer, &way.script, brink);
        self.found.by_opening |= brink.lost == 0;
        if brink.is_exact() {
            self.blame(&replayer, up_to(way.script, brink.lost));
        }
        Some(brink)
    }

    /// Tries each will by itself wherever `way` has one, and at its start.
    fn stray_from(&mut self, way: &Walkthrough) {
        let (net, replayer) = (self.net, Replayer::opening_as(self.net, &way.script));
        let willed = way.beats.iter().filter(|beat| !beat.wills.is_empty()).map(|beat| beat.step);
        let mut offers = BTreeMap::<Id<Rule>, Vec<(Step, Id<Will>)>>::new();
        let mut run = replayer.run_to(&way.script, 0);
        for step in std::iter::once(0).chain(willed.filter(|&step| step > 0)) {
            while run.advance(net, step) == Ok(Progress::Fired) {}
            let state = run.state().clone();
            for (id, rule) in net.rules.entries().filter(|it| !way.fired_in(step).contains(&it.0)) {
                if let [will, ..] = rule.spends[..]
                    && (View { net, state: &state }).is_due(rule, &mut run.luck)
                {
                    offers.entry(id).or_default().push((step, will));
                }
            }
        }
        // Each action where it can first be made, and then where there is least time to make up for it.
        for is_last in [false, true] {
            for (&rule, places) in offers.iter().filter(|it| !is_last || it.1.len() > 1) {
                let place = if is_last { places.len() - 1 } else { 0 };
                if self.is_spent() || self.found.causes.contains_key(&Some(rule)) {
                    continue;
                }
                let (step, will) = places[place];
                let mut script = up_to(way.script.clone(), step + 1);
                script.cues.entry(step).or_default().wills = vec![will];
                let Some(played) = replayer.play(script, None) else { continue };
                if played.way.fired_in(step).contains(&rule)
                    && self.prospector.is_open(&played.end) == Some(false)
                {
                    self.blame(&replayer, played.way.script);
                }
            }
        }
    }

    /// The ending is within reach before the last step of `script`, and not after it.
    fn blame(&mut self, replayer: &Replayer, script: Script) {
        let Some(Played { way, end, ending, .. }) = replayer.play(script, None) else { return };
        let fired = way.fired_in(way.steps() - 1);
        let is_known = |cause| self.found.causes.contains_key(&cause);
        let causes = match ending {
            _ if fired.is_empty() => vec![None],
            Some(_) => Vec::new(),
            None if fired.iter().all(|&it| is_known(Some(it))) => Vec::new(),
            None => self.causes(replayer, &way, end),
        };
        for cause in causes {
            self.found.causes.entry(cause).or_insert_with(|| Some(way.clone()));
        }
    }

    /// Empty unless each way of making the last step again can be judged.
    fn causes(
        &mut self,
        replayer: &Replayer,
        way: &Walkthrough,
        mut end: State,
    ) -> Vec<fatal::Cause> {
        let (net, step) = (self.net, way.steps() - 1);
        let mut run = replayer.run_to(&way.script, step);
        let mut expired = run.state().clone();
        for cohort in &mut expired.young {
            for watch in &net.kinds[cohort.kind].watches {
                if run.luck.is_over(net, watch.wait, cohort, step) {
                    cohort.run_out |= watch.bit;
                }
            }
        }
        _ = run.advance(net, step + 1);
        let cue = way.script.cues.get(&step).cloned().unwrap_or_default();
        let (wills, chances, outcome) = (&cue.wills[..], &cue.chances[..], run.outcome());
        let step = Successor { expired: &expired, state: &mut end, wills, chances, outcome };
        let is_lost = &mut |state: &mut State, _: &mut Budget| {
            if (View { net, state }).ending().is_some() {
                return Ok(false);
            }
            for cohort in &mut state.young {
                let redrawn =
                    net.kinds[cohort.kind].watches.iter().filter(|it| net.waits[it.wait].redraw);
                redrawn.for_each(|watch| cohort.run_out &= !watch.bit);
            }
            Ok(!self.prospector.is_open(state).ok_or(Limit::Work)?)
        };
        fatal::causes(net, &step, is_lost, &mut self.budget.clone()).unwrap_or_default()
    }
}
