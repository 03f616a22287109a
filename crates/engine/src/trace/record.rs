//! Records a run as a trace, with all that is needed to replay it without its seed.

use std::collections::BTreeSet;

use petriplot_syntax::plot::{Firing, Resolve, Step};
use petriplot_syntax::source::Span;

use super::{Act, Beat, Event, Expected, Luck, Move, Playback, Trace};
use crate::net::{Condition, Id, Net, Player, Rule, Take, Will};
use crate::step::{Drawn, Draws, Outcome, Run, Script, State, View};

/// A longer trace stops early, so that its file can still be read.
const MAX_LINES: usize = 500_000;

impl Trace {
    /// The run that `player` makes from `seed`.
    pub fn simulated(net: &Net, seed: u64, player: Id<Player>, max_steps: Option<Step>) -> Self {
        Self::played(net, Playback::simulated(net, seed, player), max_steps)
    }

    /// The run of a playback that has a simulated player.
    pub fn played(net: &Net, mut playback: Playback, max_steps: Option<Step>) -> Self {
        let limit = max_steps.unwrap_or_else(|| playback.bound(net, 0));
        let (mut trace, end) = record(net, playback, limit);
        trace.stop_at(end);
        trace
    }

    /// The play that a script lays down, such as a walkthrough's.
    pub fn scripted(net: &Net, script: &Script) -> Self {
        let run = Run::scripted(net, script.clone());
        record(net, Playback::around(run, 0), script.until).0
    }

    /// These moves up to step `until`, with all the luck that they meet and all that happens.
    pub fn recorded(&self, net: &Net, until: Step) -> Self {
        record(net, Playback::new(net, self), until).0
    }

    fn stop_at(&mut self, step: Step) {
        (self.until, self.listed_until) = (Some(step), step);
        self.moves.retain(|it| it.step < step || !matches!(it.act, Act::Drew(_)));
    }
}

/// Also returns the step from which nothing more happened.
fn record(net: &Net, mut playback: Playback, until: Step) -> (Trace, Step) {
    let opening = playback.run.opening().luck.clone();
    let trace = Trace { seed: playback.seed(), opening, is_whole: true, ..Trace::default() };
    let held = vec![false; net.wills.len()];
    let mut recorder = Recorder { net, trace, held, held_in: 0, waits: BTreeSet::new() };
    recorder.expect_firings(0, &playback.run.opening().outcome);
    recorder.look_ahead(&mut playback.run);
    let mut is_stuck = false;
    while recorder.trace.moves.len() + recorder.trace.expected.len() < MAX_LINES {
        let now = playback.now();
        // A simulated world may post an event in every step, and each needs its line.
        let is_posted = |(id, will): (Id<Will>, &Will)| will.is_event() && playback.run.is_held(id);
        let is_posting = !net.turns && net.wills.entries().any(is_posted);
        match playback.approach(net, if is_posting { until.min(now + 1) } else { until }) {
            Ok(Some(Beat::Waited))
                if is_posting && playback.now() < until.min(playback.run.last_step()) =>
            {
                recorder.look_ahead(&mut playback.run)
            }
            Ok(Some(Beat::Moved(act))) => recorder.moved(&playback.run, act),
            Ok(Some(Beat::Refused(_))) => {}
            Ok(Some(Beat::Ended(ending))) => {
                recorder.expect(playback.now(), Event::Ends(ending));
                break;
            }
            Ok(Some(Beat::Stuck)) => {
                is_stuck = now < until && !net.turns;
                break;
            }
            Ok(Some(_)) | Err(_) => break,
            Ok(None) if recorder.step(&mut playback) => {}
            Ok(None) => break,
        }
    }
    let quiet_from = playback.now();
    if is_stuck {
        _ = playback.idle_until(net, until);
    }
    recorder.note_waits(&playback.run, playback.now() - 1);
    let mut trace = recorder.trace;
    trace.moves.sort_by_key(|it| it.step);
    trace.stop_at(playback.now());
    (trace, quiet_from)
}

struct Recorder<'a> {
    net: &'a Net,
    trace: Trace,
    /// The wills that would be on in a playback of the trace so far.
    held: Vec<bool>,
    /// The step that this is for. An event is off again in the next.
    held_in: Step,
    /// The waits that are in the trace already.
    waits: BTreeSet<Drawn>,
}

impl Recorder<'_> {
    fn add(&mut self, step: Step, act: Act) {
        self.trace.moves.push(Move { step, act });
    }

    fn drew(&mut self, step: Step, luck: Luck) {
        let mut of_this_step = self.trace.moves.iter().rev().take_while(|it| it.step == step);
        if !matches!(luck, Luck::Chance(..) | Luck::Takes(_))
            || !of_this_step.any(|it| it.act == Act::Force(luck))
        {
            self.add(step, Act::Drew(luck));
        }
    }

    fn expect(&mut self, step: Step, event: Event) {
        self.trace.expected.push(Expected { event, step: Some(step), span: Span::default() });
    }

    fn expect_firings(&mut self, step: Step, outcome: &Outcome) {
        let shown = outcome.fired.iter().filter(|&&rule| !self.net.rules[rule].is_hidden);
        shown.for_each(|&rule| self.expect(step, Event::Fires(rule)));
    }

    fn moved(&mut self, run: &Run, act: Act) {
        match act {
            Act::Want(_) | Act::Withdraw(_) => self.hold(run, &BTreeSet::new()),
            Act::Force(luck) => {
                if let Luck::Wait(drawn, _) = luck {
                    self.waits.insert(drawn);
                }
                self.add(run.state().now, act);
            }
            Act::Set(..) => {
                self.add(run.state().now, act);
                self.expect_firings(run.state().now, run.outcome());
            }
            // These are recorded when they take effect.
            Act::Answer(_) | Act::Drew(_) => {}
        }
    }

    /// Brings the trace's wills in line with those that `run` holds, and these besides.
    fn hold(&mut self, run: &Run, besides: &BTreeSet<Id<Will>>) {
        let step = run.state().now;
        let is_later = std::mem::replace(&mut self.held_in, step) < step;
        for will in self.net.wills.ids() {
            self.held[will.index()] &= !(is_later && self.net.wills[will].is_fleeting());
            // A command or a director's move is written down only where it is used.
            let can_stay = !self.net.turns && !self.net.wills[will].is_directors;
            let is_on = besides.contains(&will) || (can_stay && run.is_held(will));
            if std::mem::replace(&mut self.held[will.index()], is_on) == is_on {
                continue;
            }
            let (act, undone) = match is_on {
                true => (Act::Want(will), Act::Withdraw(will)),
                false => (Act::Withdraw(will), Act::Want(will)),
            };
            let moves = &mut self.trace.moves;
            let mut of_this_step = moves.iter().rev().take_while(|it| it.step == step);
            match of_this_step.position(|it| it.act == undone) {
                Some(back) => _ = moves.remove(moves.len() - 1 - back),
                None => self.add(step, act),
            }
        }
    }

    /// False if the step could not be completed.
    fn step(&mut self, playback: &mut Playback) -> bool {
        let (net, before) = (self.net, playback.run.state().clone());
        self.note_tests(&mut playback.run, &before);
        self.note_waits(&playback.run, before.now);
        match playback.step(net) {
            Ok(Beat::Fired) => self.note_outcome(playback.run.outcome(), &before),
            Ok(Beat::Idle) => {}
            _ => return false,
        }
        if net.turns {
            self.held.fill(false);
        }
        self.look_ahead(&mut playback.run);
        true
    }

    /// Notes the wills that stay on until the next wake, though no step may be tried before then.
    fn look_ahead(&mut self, run: &mut Run) {
        // A simulated player decides on its wills in this call.
        run.next_wake(self.net);
        self.hold(run, &BTreeSet::new());
    }

    /// The wills, chances and redrawn waits that come up in the coming step, and could matter.
    fn note_tests(&mut self, run: &mut Run, state: &State) {
        let (net, now, view) = (self.net, state.now, View { net: self.net, state });
        let (mut wills, mut chances) = (BTreeSet::new(), BTreeSet::new());
        for rule in net.rules.iter().filter(|rule| view.is_due(rule, &mut run.luck)) {
            let of_conflicts = rule.conflicts.iter().flat_map(|&it| &net.conflicts[it].tests);
            for test in rule.open_tests.iter().chain(of_conflicts) {
                test.walk(&mut |test, _| match test.condition {
                    Condition::Will(will) => _ = wills.insert(will),
                    Condition::Chance(chance) => _ = chances.insert(chance),
                    Condition::Has(_)
                    | Condition::Fired { .. }
                    | Condition::If(_)
                    | Condition::All(_)
                    | Condition::Any(_)
                    | Condition::Not(_) => {}
                });
            }
        }
        wills.retain(|&will| run.luck.will(net, will, now));
        self.hold(run, &wills);
        for chance in chances.into_iter().filter(|&it| run.luck.chance(net, it, now)) {
            self.drew(now, Luck::Chance(chance, true));
        }
        for cohort in &state.young {
            for &watch in &net.kinds[cohort.kind].watches {
                let wait = &net.waits[watch.wait];
                if wait.redraw
                    && !state.has_lapsed(wait)
                    && (wait.law.shortest..wait.law.longest).contains(&(now - cohort.born))
                    && run.luck.has_run_out(net, watch, cohort, now)
                {
                    let drawn =
                        Drawn { wait: watch.wait, kind: cohort.kind, serial: cohort.serial };
                    self.drew(now, Luck::Redrawn(drawn));
                }
            }
        }
    }

    /// The waits that have run out by that step. One that is not listed outlasts the trace.
    fn note_waits(&mut self, run: &Run, by: Step) {
        let net = self.net;
        for cohort in &run.state().young {
            for wait in net.kinds[cohort.kind].watches.iter().map(|watch| watch.wait) {
                if !net.waits[wait].law.is_drawn() || net.waits[wait].redraw {
                    continue;
                }
                let length = run.luck.length(net, wait, cohort);
                let drawn = Drawn { wait, kind: cohort.kind, serial: cohort.serial };
                if cohort.born + length <= by && self.waits.insert(drawn) {
                    self.drew(cohort.born + length, Luck::Wait(drawn, length));
                }
            }
        }
    }

    fn note_outcome(&mut self, outcome: &Outcome, before: &State) {
        let (net, now) = (self.net, before.now);
        let mut in_play = outcome.ready.iter().flat_map(|&rule| &net.rules[rule].conflicts);
        let is_alone = in_play.all(|it| outcome.winners.iter().all(|(conflict, _)| conflict == it));
        match outcome.winners[..] {
            [(conflict, _)] if is_alone && net.conflicts[conflict].resolve == Resolve::First => {}
            [(conflict, rule)] if is_alone && net.conflicts[conflict].resolve == Resolve::Ask => {
                self.add(now, Act::Answer(rule))
            }
            // Which of several comes first is luck as well.
            _ => {
                outcome.winners.iter().for_each(|&(it, rule)| self.drew(now, Luck::Wins(it, rule)))
            }
        }
        let had_a_choice = match net.firing {
            Firing::All => outcome.turns.len().saturating_sub(1),
            Firing::One if outcome.ready.len() > 1 + outcome.round as usize => outcome.turns.len(),
            Firing::One => 0,
        };
        outcome.turns[..had_a_choice].iter().for_each(|&rule| self.drew(now, Luck::Turn(rule)));
        for taken in &outcome.taken {
            let state = Some(before).filter(|_| taken.round == 0);
            if has_several_ways(net, &net.rules[taken.rule], taken.take, state) {
                self.drew(now, Luck::Takes(*taken));
            }
        }
        for will in outcome.fired.iter().flat_map(|&rule| net.wills_ended_by(rule)) {
            self.held[will.index()] = false;
        }
        self.expect_firings(now, outcome);
    }
}

/// Whether luck may have had a say in the tokens for the take at `place`. An instant rule saw a
/// `state` that is not known.
fn has_several_ways(net: &Net, rule: &Rule, place: usize, state: Option<&State>) -> bool {
    let is_its = |bundle: &&[Take]| bundle.iter().any(|take| take.place == place);
    let Some([Take { pattern, .. }]) = rule.bundles().find(is_its) else { return true };
    if pattern.container.is_some_and(|it| net.setting.holds_one_token(it)) {
        return false;
    }
    let mut present = (pattern.matches.iter().map(|found| found.kind))
        .filter(|kind| state.is_none_or(|state| state.cells[kind.index()] > 0));
    let differ = present.clone().count() > 1 || present.any(|it| net.kinds[it].arrivals.is_some());
    let has_spare = |state| View { net, state }.count_at_any_age(pattern) > pattern.count.into();
    differ && state.is_none_or(has_spare)
}
