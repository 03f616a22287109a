//! Visits smaller nets that have the same verdicts: the plot without its useless part and, in a
//! game of commands, the winning set for each ending. See [`crate::prune`].

use petriplot_engine::net::{Goal, Id, Net};
use petriplot_engine::step::{Progress, Run, Script, State, View, Wills};

use super::exhaustive::Visit;
use super::retrace::script_from;
use super::walkthrough::advance_answering;
use super::{Answer, Findings, Method, Question, Walkthrough};
use crate::explore::{Budget, Canonicaliser};
use crate::prune::{self, Useful};

/// A tick of weighing commands is so much quicker than one of a visit.
const WEIGHING_PER_TICK: u64 = 50;

pub struct Prunings<'a> {
    net: &'a Net,
    start: &'a State,
    smaller: Vec<Smaller>,
    /// The endings that have no winning set yet, and the most ticks that were tried for one.
    unweighed: Vec<Id<Goal>>,
    tried: u64,
}

struct Smaller {
    net: Net,
    kept: Useful,
    /// Those that it answers as the plot would, in order.
    questions: Vec<Question>,
}

impl<'a> Prunings<'a> {
    pub fn new(net: &'a Net, start: &'a State, findings: &Findings) -> Self {
        let (mut questions, mut endings, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        for question in findings.unsettled() {
            match question {
                Question::Ending(ending) => endings.push(ending),
                Question::Never(never) => tests.extend(&net.nevers[never].tests),
                // With no ending, any firing at all tells a live state from a dead one.
                Question::DeadEnd if !net.endings.is_empty() => {}
                Question::Lost(_) | Question::DeadEnd | Question::Action(_) => continue,
            }
            questions.push(question);
        }
        let kept = (!questions.is_empty()).then(|| Useful::for_endings_and(net, tests.into_iter()));
        let kept = kept.filter(|kept| kept.spares_states(net));
        let smaller = kept.map(|kept| Smaller { net: kept.slice(net.clone()), kept, questions });
        endings.retain(|_| net.turns);
        Self { net, start, smaller: smaller.into_iter().collect(), unweighed: endings, tried: 0 }
    }

    /// Visits each with so many ticks. Starting afresh each time leaves the memory to others.
    pub fn take_turns(&mut self, findings: &mut Findings, budget: &Budget, work: u64) {
        self.weigh(findings, budget, work.saturating_mul(WEIGHING_PER_TICK));
        self.visit_each(findings, budget, |visit, found| visit.go_on(found, work));
    }

    /// Goes on for the shortest walkthroughs, while they seem within reach or else `to_the_limits`.
    pub fn polish(
        &mut self,
        findings: &mut Findings,
        budget: &Budget,
        work: u64,
        to_the_limits: bool,
    ) {
        self.weigh(findings, budget, prune::MAX_WORK);
        self.visit_each(findings, budget, |visit, found| {
            while !visit.is_over(found) && (to_the_limits || visit.is_worth_polishing(found)) {
                visit.go_on(found, visit.work.max(work));
            }
        });
    }

    fn weigh(&mut self, findings: &Findings, budget: &Budget, work: u64) {
        let (work, unsettled) = (work.min(prune::MAX_WORK), findings.unsettled());
        if std::mem::replace(&mut self.tried, work) >= work {
            return;
        }
        self.unweighed.retain(|&ending| {
            let question = Question::Ending(ending);
            if !unsettled.contains(&question) || budget.look().is_err() {
                return false;
            }
            let prune::Pruned { net, kept, is_weighed } =
                prune::towards(self.net, self.start, ending, &budget.ration(work, budget.memory()));
            if is_weighed {
                self.smaller.iter_mut().for_each(|it| it.questions.retain(|&it| it != question));
                self.smaller.insert(0, Smaller { net, kept, questions: vec![question] });
            }
            !is_weighed
        });
    }

    fn visit_each(
        &self,
        findings: &mut Findings,
        budget: &Budget,
        go_on: impl Fn(&mut Visit, &mut Findings),
    ) {
        for smaller in &self.smaller {
            let asked = findings
                .unsettled()
                .into_iter()
                .filter(|it| smaller.questions.binary_search(it).is_ok());
            let asked = asked.filter(|&it| it != Question::DeadEnd || findings.is_open(it));
            let answers = asked.map(|it| (it, findings.answers[&it].clone())).collect();
            let mut found = Findings {
                answers,
                steps_to_replay: findings.steps_to_replay,
                ..Findings::default()
            };
            if found.answers.is_empty() || budget.look().is_err() {
                continue;
            }
            go_on(&mut Visit::new(&smaller.net, self.start, budget), &mut found);
            let rules = smaller.kept.rules.iter().filter(|&&is_kept| is_kept).count();
            for (question, answer) in
                found.answers.into_iter().filter(|it| found.methods.contains_key(&it.0))
            {
                let answer = match answer {
                    Answer::Yes(Some(_)) if budget.look().is_err() => continue,
                    Answer::Yes(Some(way)) => match self.in_the_plot(smaller, question, way) {
                        None => continue,
                        way => Answer::Yes(way),
                    },
                    answer => answer,
                };
                findings.settle(question, answer, Method::Pruned { rules, states: found.states });
            }
        }
    }

    /// The same play with all the useless going on around it, if that still answers the question.
    fn in_the_plot(
        &self,
        smaller: &Smaller,
        question: Question,
        way: Walkthrough,
    ) -> Option<Walkthrough> {
        let Self { net, start, .. } = *self;
        let mut script = way.script;
        let pruned = play(&smaller.net, start, &mut script)?;
        script.waits.extend(script_from(net, start).waits);
        let real = play(net, start, &mut script)?;
        let mut end = real.known_state(net);
        let view = View { net, state: &end };
        let is_answer = match question {
            Question::Ending(ending) => view.ending() == Some(ending),
            Question::Never(never) => view.meets(&net.nevers[never]),
            Question::Lost(_) => false,
            Question::DeadEnd | Question::Action(_) => smaller.sees(&real) == smaller.sees(&pruned),
        };
        Canonicaliser::for_verdicts(net).apply(&mut end);
        let real = Walkthrough::replay(net, start, script, &end).filter(|_| is_answer)?;
        // A dead end is left unsettled, since only a visit of the plot finds all that is fatal.
        Some(Walkthrough { is_shortest: way.is_shortest && question != Question::DeadEnd, ..real })
    }
}

impl Smaller {
    /// The useful part of the run's state.
    fn sees(&self, run: &Run) -> State {
        let mut state = run.known_state(&self.net);
        Canonicaliser::for_verdicts(&self.net).apply(&mut state);
        state.young.retain(|cohort| self.kept.cells[cohort.kind.index()]);
        state
            .cells
            .iter_mut()
            .zip(&self.kept.cells)
            .for_each(|(cell, &is_kept)| *cell *= i64::from(is_kept));
        state
    }
}

/// Plays the script to its end.
fn play(net: &Net, start: &State, script: &mut Script) -> Option<Run> {
    let mut run = Run::starting_at(net, start.clone(), 0, Wills::Live);
    run.follow(script.clone());
    while advance_answering(&mut run, net, script)? == Progress::Fired {}
    Some(run)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::host::Context;
    use petriplot_engine::step::Opening;
    use petriplot_testkit::{for_random_games, for_random_plots};

    /// Tells how many answers came from a smaller net, and how many of those it had and lost.
    fn compare(net: &Net) -> [usize; 2] {
        let budget = Budget::new(&Context::untimed(1 << 20));
        let (start, questions) = (Opening::of(net).state, Vec::from_iter(Question::all(net)));
        let (mut plain, mut pruned) = (Findings::new(&questions), Findings::new(&questions));
        let mut prunings = Prunings::new(net, &start, &pruned);
        if prunings.smaller.is_empty() && !net.turns {
            return [0, 0];
        }
        Visit::new(net, &start, &budget).go_on(&mut plain, 30_000);
        if !plain.visited_all {
            return [0, 0];
        }
        prunings.take_turns(&mut pruned, &budget, 60_000);
        let mut counts = [0, 0];
        for question in prunings.smaller.iter().flat_map(|it| &it.questions) {
            match (&plain.answers[question], &pruned.answers[question]) {
                (_, Answer::Unknown) => counts[1] += 1,
                (Answer::No, Answer::No) => counts[0] += 1,
                (Answer::Yes(Some(plain)), Answer::Yes(Some(pruned))) => {
                    let cost = |way: &Walkthrough| (way.wills(), way.steps());
                    assert_eq!(cost(plain), cost(pruned), "{question:?}");
                    counts[0] += 1;
                }
                answers => panic!("{question:?}: {answers:?}"),
            }
        }
        counts
    }

    #[test]
    fn a_smaller_net_gives_the_verdicts_and_the_shortest_ways_of_the_plot() {
        let mut totals = [0, 0];
        let mut add = |counts: [usize; 2]| totals = [totals[0] + counts[0], totals[1] + counts[1]];
        for_random_plots(400, |plot, _| add(compare(&plot.net)));
        for_random_games(30, |_, plot, _, _| add(compare(&plot.net)));
        assert!(totals[0] > 300 && totals[1] * 100 < totals[0], "{totals:?}");
    }
}
