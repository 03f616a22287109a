//! The environment that suits any plot: it runs the net step by step.

use std::collections::BTreeMap;

use petriplot_syntax::plot::{MAX_STEPS, Step};

use super::Director;
use super::environment::{Environment, temporary_denials};
use super::history::{Choice, History};
use crate::net::{Does, Drama, Habits, Id, Move, Net, Player};
use crate::step::{Cue, Drawn, Known, Progress, Run, Sampler, Script, View, Wills};

/// A story is cut off after so many points.
const MAX_POINTS: usize = 1000;

/// How long to wait for the next point, counted in steps in which something fires. A story that can
/// reach no more points may still fire for ever, so this is ten times the longest gap between
/// points in some unmanaged stories.
fn patience(net: &Net, player: Id<Player>) -> usize {
    const STORIES: u64 = 64;
    let (mut run, mut longest) = (Run::new(net, 0, Wills::Simulated(player)), 20);
    run.bound(0);
    for seed in 0..STORIES {
        run.restart(net, seed);
        let mut lull = 0;
        loop {
            match run.advance(net, MAX_STEPS) {
                Ok(Progress::Fired)
                    if net.drama.points_among(&run.outcome().fired).count() == 0 =>
                {
                    lull += 1;
                }
                Ok(Progress::Fired) => longest = std::mem::take(&mut lull).max(longest),
                Ok(Progress::Waited) if run.next_wake(net).is_some() => break,
                _ => {
                    longest = longest.max(lull);
                    break;
                }
            }
        }
    }
    10 * longest
}

/// The plot points of the opening.
fn first_history(net: &Net, run: &Run) -> History {
    let mut history = History::new(&net.drama);
    history.note(&net.drama, &run.opening().outcome.fired);
    history
}

#[derive(Clone)]
pub struct Played<'a> {
    net: &'a Net,
    player: Id<Player>,
    patience: usize,
    heeds_hints: bool,
    run: Run,
    /// Whether the opening has luck in it, which the first play is to draw.
    is_undrawn: bool,
    /// The waits that have run out. The others are drawn anew, since a director cannot know them.
    over: BTreeMap<Drawn, Step>,
    history: History,
}

impl<'a> Played<'a> {
    pub fn start(director: &'a Director) -> Self {
        let net = &*director.net;
        let run = Run::new(net, 0, Wills::Live);
        let (is_undrawn, history) = (!run.opening().luck.is_empty(), first_history(net, &run));
        Self { is_undrawn, ..Self::at(director, run, history) }
    }

    /// Lets a simulated player take over `run`, whose history is given.
    pub fn at(director: &'a Director, run: Run, history: History) -> Self {
        let (net, player) = (&*director.net, director.player);
        let patience = *director.patience.get_or_init(|| patience(net, player));
        let mut environment = Self {
            net,
            player,
            patience,
            heeds_hints: true,
            run,
            is_undrawn: false,
            over: BTreeMap::new(),
            history,
        };
        environment.note_waits();
        environment
    }

    fn note_waits(&mut self) {
        let (net, state) = (self.net, self.run.state());
        self.over.clear();
        for cohort in &state.young {
            for wait in net.kinds[cohort.kind].watches.iter().map(|watch| watch.wait) {
                let length = self.run.luck.length(net, wait, cohort);
                if !net.waits[wait].redraw && length < state.now - cohort.born {
                    let drawn = Drawn { wait, kind: cohort.kind, serial: cohort.serial };
                    self.over.insert(drawn, length);
                }
            }
        }
    }

    /// The player's habits, with the hints applied and without the moves that end the story.
    fn habits(&self) -> Habits {
        let (net, mut habits) = (self.net, self.net.players[self.player].written.clone());
        net.drama.moves.iter().for_each(|it| habits.wants[it.will.index()].clear());
        for hint in self.history.hints.iter().filter(|_| self.heeds_hints) {
            let point = &net.drama.points[hint.point];
            habits.likes[point.rule.index()] *= hint.multiplier;
            for will in &point.wills {
                for want in &mut habits.wants[will.index()] {
                    // In a timed plot a hint multiplies the will's rate, not its probability.
                    want.p = match net.turns || habits.pace.is_some() {
                        true => want.p * hint.multiplier,
                        false => 1.0 - libm::pow(1.0 - want.p, hint.multiplier),
                    };
                }
            }
        }
        habits
    }
}

impl Environment for Played<'_> {
    fn drama(&self) -> &Drama {
        &self.net.drama
    }

    fn history(&self) -> &History {
        &self.history
    }

    fn is_ready(&self, it: Id<Move>) -> bool {
        let (net, Move { does, will, .. }) = (self.net, &self.net.drama.moves[it]);
        let &Does::Cause(point) = does else { return true };
        let (state, rule) = (self.run.known_state(net), &net.rules[net.drama.points[point].rule]);
        let view = View { net, state: &state };
        view.is_due(rule, &mut Known) && view.offers(rule, *will, &mut Known)
    }

    fn play(&mut self, choice: Choice, seed: u64) {
        let (net, now) = (self.net, self.run.state().now);
        if std::mem::take(&mut self.is_undrawn) {
            self.run.restart(net, seed);
            self.history = first_history(net, &self.run);
        }
        self.history.decide(&net.drama, choice);
        if self.history.ending.is_some() || self.history.points.len() >= MAX_POINTS {
            self.history.is_cut_off = self.history.ending.is_none();
            return;
        }
        let cue = |it| (now, Cue { wills: vec![net.drama.moves[it].will], ..Cue::default() });
        let (waits, cues) = (std::mem::take(&mut self.over), choice.map(cue).into_iter().collect());
        let has_fired = std::mem::take(&mut self.run.luck.has_fired);
        self.run.luck = Sampler::new(net, seed, Wills::Simulated(self.player));
        self.run.luck.has_fired = has_fired;
        self.run.adopt(self.habits());
        self.run.follow(Script { until: now, waits, cues, ..Script::default() });
        self.run.bound(0);
        let mut can_go_on = true;
        for _ in 0..if self.history.is_asking { 0 } else { self.patience } {
            match self.run.advance(net, MAX_STEPS) {
                Ok(Progress::Fired) => self.history.note(&net.drama, &self.run.outcome().fired),
                // A step that cannot be completed leaves the story with no ending.
                progress => {
                    can_go_on = progress.is_ok();
                    break;
                }
            }
            if self.history.is_asking {
                break;
            }
        }
        self.history.ending = View { net, state: self.run.state() }.ending();
        self.history.is_cut_off = can_go_on
            && self.history.ending.is_none()
            && !self.history.is_asking
            && self.run.next_wake(net).is_some();
        self.history.is_asking &= self.history.ending.is_none();
        self.note_waits();
    }

    fn heed_hints(&mut self, heeds: bool) {
        self.heeds_hints = heeds;
    }

    fn lift_temporary_denials(&mut self) {
        let (net, denials) = (self.net, temporary_denials(&self.net.drama, &self.history));
        if denials.is_empty() {
            return;
        }
        let mut state = self.run.state().clone();
        for (denial, point) in denials {
            self.history.lift(point);
            // All that a denial's rule writes besides tokens is its variable.
            let writes = &net.rules[net.drama.moves[denial].rule].writes;
            for variable in net.variables.iter().filter(|it| writes.contains(&it.cell)) {
                state.cells[variable.cell] = variable.max;
            }
        }
        self.run = Run::starting_at(net, state, 0, Wills::Live);
    }
}
