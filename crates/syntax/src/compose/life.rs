//! Lowers an episode's life cycle (start, end and cancel) to ordinary containers and rules.

use std::collections::HashSet;
use std::mem::take;

use super::library::Budget;
use super::{last_state, renew};
use crate::plot::{
    Condition, Container, Does, Goal, Manuscript, Name, Rule, Statement, Take, Test, Tokens,
};
use crate::source::{Problem, Span};

/// Holds a token for as long as the episode runs.
pub const IS_RUNNING: &str = "is-running";
/// Holds a token afterwards, named after the ending or [`CANCELLED`].
pub const HAS_ENDED: &str = "has-ended";
pub const CANCELLED: &str = "cancelled";
/// A token in one of these is a request. One that cannot be met stays there.
pub const TO_START: &str = "to-start";
pub const TO_CANCEL: &str = "to-cancel";
/// Goes before the name of an ending, in that of the rule that it becomes.
pub const ENDS: &str = "ends";
/// The rule that drops a request to start. Only an episode that repeats has it.
pub const RUNS_ALREADY: &str = "runs-already";

/// The priorities of the instant rules that come before the author's, and after them.
pub const FIRST: i32 = i32::MAX;
pub const LAST: i32 = i32::MIN;

/// The rough size of a test or a `<clear>` as text.
const PART_BYTES: usize = 40;

pub struct LifeCycle<'a> {
    /// Of the `<episode>`.
    pub span: Span,
    /// The episode's containers that are tested or used from outside it.
    pub watched: &'a [String],
    pub repeats: bool,
}

impl LifeCycle<'_> {
    /// Adds the life cycle to `plot`, whose shared declarations have already been removed.
    pub fn give(&self, plot: &mut Manuscript, budget: &mut Budget) -> Result<(), Problem> {
        let watched: HashSet<&str> = self.watched.iter().map(String::as_str).collect();
        let [is_started, is_cancelled] = [TO_START, TO_CANCEL].map(|it| watched.contains(it));
        if self.repeats && !is_started {
            return Err(Problem::error(self.span, "this episode `repeats`, but nothing starts it")
                .hint(r#"give some action <start episode="…"/>"#));
        }
        let can_stop = is_cancelled || !plot.endings.is_empty() || watched.contains(HAS_ENDED);
        if !can_stop && !is_started && !watched.contains(IS_RUNNING) {
            return Ok(());
        }
        let resets = if self.repeats { renew::resets(plot, self.span) } else { Vec::new() };
        let own: Vec<Name> = plot.containers.iter().map(|it| it.name.clone()).collect();
        let mut initial = Vec::new();
        if is_started {
            self.count_time_from_start(plot);
            initial.extend(plot.containers.iter_mut().flat_map(|it| take(&mut it.tokens)));
        }
        // Tokens that nothing can see any more would only multiply the states of the story.
        let is_swept = |name: &&Name| {
            !watched.contains(name.text.as_str())
                || name.text.rsplit('.').next() == Some(IS_RUNNING)
        };
        let sweep: Vec<Tokens> =
            own.iter().filter(is_swept).map(|it| self.tokens(&it.text)).collect();
        budget.spend(PART_BYTES * parts(plot, sweep.len(), is_cancelled), self.span)?;

        let endings = take(&mut plot.endings);
        self.guard(plot);
        self.aim_at_own_endings(plot, &endings)?;
        let cancel = is_cancelled.then(|| self.test(Condition::Has(self.tokens(TO_CANCEL).into())));
        last_state::show_to_nevers(plot, &endings, cancel);
        plot.rules.extend(self.endings(&endings, &sweep));
        let running = (!is_started).then(|| self.tokens(IS_RUNNING));
        plot.containers.push(self.container(IS_RUNNING, running));
        plot.containers.extend(can_stop.then(|| self.container(HAS_ENDED, None)));
        if is_cancelled {
            let mut cancel = self.answer("is-cancelled", TO_CANCEL);
            cancel.tests.push(self.lacks(HAS_ENDED));
            cancel.clears = sweep;
            cancel.clears.push(self.tokens(IS_RUNNING));
            cancel.puts.push(self.ended(self.name(CANCELLED)));
            plot.rules.push(cancel);
            plot.containers.push(self.container(TO_CANCEL, None));
        }
        if is_started {
            let mut start = Rule { puts: initial, ..self.answer("is-started", TO_START) };
            start.puts.push(self.tokens(IS_RUNNING));
            start.tests.push(self.lacks(IS_RUNNING));
            if self.repeats {
                let all =
                    own.iter().map(|it| it.text.as_str()).chain(can_stop.then_some(HAS_ENDED));
                let all = all.chain(is_cancelled.then_some(TO_CANCEL));
                (start.clears, start.body) = (all.map(|it| self.tokens(it)).collect(), resets);
            } else {
                start.tests.extend(can_stop.then(|| self.lacks(HAS_ENDED)));
            }
            plot.rules.push(start);
            // Otherwise a request made in the middle of one run would start the next.
            plot.rules.extend(self.repeats.then(|| self.answer(RUNS_ALREADY, TO_START)));
            plot.containers.push(self.container(TO_START, None));
        }
        Ok(())
    }

    /// `<time reached="30m"/>` is a test of how long the episode has run.
    fn count_time_from_start(&self, plot: &mut Manuscript) {
        let own: HashSet<String> = plot.waits.iter().map(|it| it.name.text.clone()).collect();
        plot.rewrite_tests(&mut |test| {
            let (Condition::Reached(wait) | Condition::Before(wait)) = &test.condition else {
                return;
            };
            let is_own = wait.name.as_ref().is_none_or(|name| own.contains(&name.text));
            if is_own && wait.timing.is_duration() {
                let age = Some(wait.clone());
                let run = Box::new(Tokens { span: test.span, age, ..self.tokens(IS_RUNNING) });
                let is_reached = matches!(test.condition, Condition::Reached(_));
                test.condition =
                    if is_reached { Condition::Has(run) } else { Condition::Lacks(run) };
            }
        });
    }

    /// Makes the episode's rules test that it is running.
    fn guard(&self, plot: &mut Manuscript) {
        let running = self.test(Condition::Has(self.tokens(IS_RUNNING).into()));
        // Outcomes and a director's moves have no tests of their own.
        let has_tests = |rule: &&mut Rule| rule.outcome_of.is_none() && rule.as_move().is_none();
        for rule in plot.rules.iter_mut().filter(has_tests) {
            rule.tests.insert(0, running.clone());
            rule.lasting_mut().into_iter().for_each(|it| it.throughout.push(running.clone()));
        }
        plot.nevers.iter_mut().for_each(|never| never.tests.insert(0, running.clone()));
        plot.possibles.iter_mut().for_each(|claim| claim.tests.insert(0, running.clone()));
    }

    /// An episode's ending does not end the story, so a `<possible>` aims at what it leaves behind.
    fn aim_at_own_endings(&self, plot: &mut Manuscript, endings: &[Goal]) -> Result<(), Problem> {
        for claim in &mut plot.possibles {
            let Some(ending) = claim.ending.take() else { continue };
            let known = endings.iter().map(|it| it.name.text.as_str());
            if !known.clone().any(|it| it == ending.text) {
                let problem = Problem::error(ending.span, format!("no ending `{ending}`"));
                return Err(problem.suggest(&ending.text, known));
            }
            // A parent that ends with it sweeps the token away, and a firing outlasts a restart.
            let rule = Name::new(&format!("{ENDS}.{ending}"), ending.span);
            claim.reach.push(self.test(match self.repeats {
                true => Condition::Has(self.ended(ending).into()),
                false => Condition::Fired { rule, times: 1 },
            }));
        }
        Ok(())
    }

    /// Each ending becomes an instant rule with the lowest priority, so it costs no step and no
    /// turn.
    fn endings(&self, endings: &[Goal], sweep: &[Tokens]) -> Vec<Rule> {
        let rule = |ending: &Goal| Rule {
            name: Name { text: format!("{ENDS}.{}", ending.name), ..ending.name.clone() },
            span: ending.span,
            label: ending.label.clone(),
            priority: LAST,
            is_instant: true,
            is_timed: are_timed(&ending.tests),
            tests: ending.tests.clone(),
            takes: vec![self.take(IS_RUNNING)],
            clears: sweep.to_vec(),
            puts: vec![self.ended(Name::new(&ending.name.text, ending.name.span))],
            body: ending.says.iter().cloned().map(Statement::Say).collect(),
            ..Rule::default()
        };
        endings.iter().map(rule).collect()
    }

    /// A rule that takes a request before any rule of the author's can see it.
    fn answer(&self, name: &str, request: &str) -> Rule {
        Rule {
            name: self.name(name),
            span: self.span,
            priority: FIRST,
            is_instant: true,
            is_hidden: true,
            takes: vec![self.take(request)],
            ..Rule::default()
        }
    }

    fn container(&self, name: &str, token: Option<Tokens>) -> Container {
        Container { name: self.name(name), tokens: Vec::from_iter(token), ..Container::default() }
    }

    fn ended(&self, how: Name) -> Tokens {
        Tokens { token: Some(how), ..self.tokens(HAS_ENDED) }
    }

    fn take(&self, container: &str) -> Take {
        Take { tokens: self.tokens(container), onward: None }
    }

    fn lacks(&self, container: &str) -> Test {
        self.test(Condition::Lacks(self.tokens(container).into()))
    }

    fn test(&self, condition: Condition) -> Test {
        Test { span: self.span, condition }
    }

    fn tokens(&self, container: &str) -> Tokens {
        Tokens::of(self.name(container), 1, self.span)
    }

    fn name(&self, text: &str) -> Name {
        Name::new(text, self.span)
    }
}

/// Whether any of the tests looks at an age or the time.
pub fn are_timed(tests: &[Test]) -> bool {
    Test::all_in(tests).any(|test| test.condition.wait().is_some() || test.condition.is_window())
}

/// How many tests and clears an episode's stopping adds to it.
fn parts(plot: &Manuscript, swept: usize, is_cancelled: bool) -> usize {
    let copied = last_state::size(plot, is_cancelled);
    plot.rules.len() + copied + swept * plot.endings.len()
}

/// Refuses in an episode's endings and `never`s what the compiler would refuse in the story's, and
/// an ending that is left to a director.
pub fn check_endings(plot: &Manuscript) -> Result<(), Problem> {
    let ends = |rule: &&Rule| rule.as_move().is_some_and(|it| it.does == Does::End);
    if let Some(end) = plot.rules.iter().find(ends) {
        return Err(Problem::error(end.span, "an episode's director cannot end the story")
            .hint("move this <end> to the outermost plot, or give the ending tests"));
    }
    let endings = plot.endings.iter().map(|it| (it, "an ending"));
    let goals = endings.chain(plot.nevers.iter().map(|it| (it, "a `never`")));
    let tests = goals.flat_map(|(it, owner)| Test::all_in(&it.tests).map(move |it| (it, owner)));
    for (test, owner) in tests {
        if let Some(what) = test.condition.beyond_state() {
            return Err(Goal::cannot_test(owner, what, test.span));
        }
    }
    Ok(())
}
