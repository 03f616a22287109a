//! Real plays for an explanation: those that the verdicts came with, and a few new ones.

use petriplot_engine::net::{Goal, Law, Match, Net, Origin, Pattern, Site, Table, Test, Wait};
use petriplot_engine::step::{Known, Progress, Run, Script, State, View};
use petriplot_syntax::plot::NEVER;

use super::{Explainer, Nearest, Obstacle, all_but};
use crate::check::logic::{self, rewritten};
use crate::check::replay::{Replayer, up_to};
use crate::check::search::{Plays, Timetable};
use crate::check::shorten::Destination;
use crate::check::tidy::shorten_from_beginning;
use crate::check::{Answer, Findings, Inquiry, Method, Polish, Question, Walkthrough};

/// So many states are kept of all the known plays.
const MOST_STATES: usize = 20_000;
const MOST_CELLS: usize = 2_000_000;

/// In ticks.
const WORK_FOR_FOLLOWING: u64 = 100_000;
const WORK_FOR_AN_INQUIRY: u64 = 400_000;

/// The steps that may be replayed to shorten one play.
const WORK_FOR_SHORTENING: u64 = 30_000;

/// So many moments of a play are given as examples.
const EXAMPLES: usize = 3;

/// A walkthrough, with its state at the start, after each firing and at the end.
pub(super) struct KnownPlay<'a> {
    script: &'a Script,
    states: Vec<State>,
}

impl<'a> Explainer<'a> {
    fn known_plays(&self) -> &[KnownPlay<'a>] {
        let (net, known) = (self.net, self.known);
        self.plays.get_or_init(|| {
            let mut left = MOST_STATES.min(MOST_CELLS / net.cells.max(1));
            let play = |way: &'a Walkthrough| {
                left = left.checked_sub(way.beats.len() + 2)?;
                let mut run = Run::scripted(net, way.script.clone());
                let mut states = vec![run.known_state(net)];
                while run.advance(net, way.steps()) == Ok(Progress::Fired) {
                    states.push(run.known_state(net));
                }
                states.push(run.known_state(net));
                Some(KnownPlay { script: &way.script, states })
            };
            known.walkthroughs().map(|it| it.1).filter_map(play).collect()
        })
    }

    fn meets(&self, state: &State, tests: &[Test]) -> bool {
        View { net: self.net, state }.all_hold(tests, &mut Known)
    }

    pub(super) fn states_meeting(&self, tests: &[Test]) -> impl Iterator<Item = (&Script, &State)> {
        let all = self
            .known_plays()
            .iter()
            .flat_map(|it| it.states.iter().map(|state| (it.script, state)));
        all.filter(move |it| self.meets(it.1, tests))
    }

    /// The beginning of the known play that meets the tests first.
    pub(super) fn known_play(&self, tests: &[Test]) -> Option<Walkthrough> {
        let (script, state) = self.states_meeting(tests).min_by_key(|it| it.1.now)?;
        let played =
            Replayer::opening_as(self.net, script).play(up_to(script.clone(), state.now), None)?;
        Some(self.shortened(played.way, tests))
    }

    /// A new one is sought only in a small plot.
    pub(super) fn play_to(&self, tests: &[Test]) -> Option<Walkthrough> {
        self.known_play(tests).or_else(|| self.is_small().then(|| self.search_for(tests))?)
    }

    pub(super) fn search_for(&self, tests: &[Test]) -> Option<Walkthrough> {
        let Answer::Yes(Some(way)) = self.inquire(tests) else { return None };
        Some(self.shortened(way, tests))
    }

    /// A known play that meets all the tests but one.
    pub(super) fn nearest_played(&self, tests: &[Test]) -> Option<Nearest> {
        (0..tests.len()).rev().filter(|_| tests.len() > 1).find_map(|at| {
            let met = all_but(tests, at);
            Some(Nearest { way: self.known_play(&met)?, met, unmet: Some(tests[at].clone()) })
        })
    }

    /// For tests that come and go in some known play.
    pub(super) fn out_of_step(&self, tests: &[Test]) -> Option<Obstacle> {
        self.known_plays().iter().filter(|_| tests.len() > 1).find_map(|play| {
            let beginnings = |test: &Test| {
                let holds = |state| self.meets(state, std::slice::from_ref(test));
                let rises = play.states.windows(2).filter(|it| !holds(&it[0]) && holds(&it[1]));
                let steps: Vec<_> = rises.map(|it| it[1].now).take(EXAMPLES).collect();
                (steps.len() == EXAMPLES && !test.is_timed()).then(|| (test.clone(), steps))
            };
            Some(Obstacle::OutOfStep {
                times: tests.iter().map(beginnings).collect::<Option<_>>()?,
            })
        })
    }

    /// The real play that keeps to an abstraction's timetable from that start, if it meets the tests.
    pub(super) fn followed(
        &self,
        start: usize,
        timetable: &Timetable,
        tests: &[Test],
    ) -> Option<Walkthrough> {
        let findings = &mut Findings::default();
        let mut plays = Plays::new(self.model, &self.starts[start], findings);
        let from = plays.start();
        let follow = |budget: &mut _| {
            plays.follow((&from, timetable), None, &mut |_, _| {}, findings, budget)
        };
        let end = self.rationed(&self.asking, WORK_FOR_FOLLOWING, follow).ok()??;
        let mut way = plays.walkthrough(&end).filter(|_| self.meets(&end.state, tests))?;
        way.script.opening.extend(&self.luck[start]);
        Some(self.shortened(way, tests))
    }

    /// Puts the tests to the whole checker, as a `never` of a copy of the plot.
    pub(super) fn inquire(&self, tests: &[Test]) -> Answer {
        self.rationed(&self.searching, WORK_FOR_AN_INQUIRY, |budget| {
            if budget.work() < WORK_FOR_AN_INQUIRY || budget.look().is_err() {
                return Answer::Unknown;
            }
            let mut net = self.known.without_the_impossible(self.net);
            let tests = vec![without_luck(&mut net, tests)];
            (net.nevers, net.possibilities) = (Table::default(), Table::default());
            let never = net.nevers.add(Goal { origin: Origin::default(), tests, says: Vec::new() });
            let (question, work) = (Question::Never(never), budget.work());
            let inquiry =
                Inquiry { polish: Polish::None, work, ..Inquiry::new(&net, Some(question)) };
            let mut found = inquiry.run(self.budget);
            let was_visited = found.methods.get(&question) == Some(&Method::Visit);
            budget.set_work(if was_visited { work.saturating_sub(found.work) } else { 0 });
            found.answers.remove(&question).unwrap_or_default()
        })
    }

    fn shortened(&self, mut way: Walkthrough, tests: &[Test]) -> Walkthrough {
        let mut net = self.net.clone();
        let tests = [without_luck(&mut net, tests)];
        let to = Destination::Tests(&tests);
        self.rationed(&self.asking, WORK_FOR_SHORTENING, |it| {
            shorten_from_beginning(&net, &mut way, to, it)
        });
        way
    }
}

/// A `never` has no luck, so a drawn wait is taken at its shortest if it is to be over, or else at its longest.
fn without_luck(net: &mut Net, tests: &[Test]) -> Test {
    rewritten(tests, &mut |leaf, helps| {
        let Some(pattern @ &Pattern { age: Some(wait), .. }) = leaf.pattern() else {
            return leaf.clone();
        };
        let age = match &net.waits[wait].law {
            law if !law.is_drawn() => return leaf.clone(),
            law if helps => law.shortest,
            law if law.longest < NEVER => law.longest,
            _ => return logic::surely(false),
        };
        let (site, span, law) = (Site::default(), pattern.span, Law::exactly(age));
        let wait = net.waits.add(Wait { site, span, law, redraw: false, lapses: None });
        let mut matches = pattern.matches.clone();
        for Match { kind, bit } in &mut matches {
            (net.kinds[*kind].tested_age, *bit) = (net.kinds[*kind].tested_age.max(age), 0);
        }
        logic::has(Pattern { age: Some(wait), matches, ..pattern.clone() })
    })
}
