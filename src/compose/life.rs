//! How an episode starts, ends and is cancelled, written as ordinary containers and rules.

use std::collections::HashSet;
use std::mem::take;

use super::library::Budget;
use super::renew;
use crate::plot::{
    Asks, Container, Deed, Does, Goal, Length, Manuscript, Name, Rule, Take, Test, Timing, Tokens,
    Wait,
};
use crate::source::{Problem, Span};

/// Holds a token for as long as the episode runs.
pub const IS_RUNNING: &str = "is-running";
/// Holds a token afterwards, named after the ending or [`CANCELLED`].
pub const HAS_ENDED: &str = "has-ended";
pub const CANCELLED: &str = "cancelled";
/// A token in one of these is a request. One that cannot be met is left lying.
pub const TO_START: &str = "to-start";
pub const TO_CANCEL: &str = "to-cancel";

/// Roughly what a test or a `<clear>` takes to write.
const PART_BYTES: usize = 40;

pub struct Life<'a> {
    /// Of the `<episode>`.
    pub span: Span,
    /// The episode's containers that are named from outside it.
    pub watched: &'a [String],
    pub repeats: bool,
}

impl Life<'_> {
    /// `plot` has lost its shared declarations, so all that it declares is its own.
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
        budget.spend(PART_BYTES * parts(plot, sweep.len()), self.span)?;

        let endings = take(&mut plot.endings);
        self.guard(plot, &endings);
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
            // Or else a request from the middle of one run would start the next.
            plot.rules.extend(self.repeats.then(|| self.answer("runs-already", TO_START)));
            plot.containers.push(self.container(TO_START, None));
        }
        Ok(())
    }

    /// `<time reached="30m"/>` is a test of how long the episode has run.
    fn count_time_from_start(&self, plot: &mut Manuscript) {
        let own: HashSet<String> = plot.waits.iter().map(|it| it.name.text.clone()).collect();
        plot.rewrite_tests(&mut |test| {
            let (Asks::Reached(wait) | Asks::Before(wait)) = &test.asks else { return };
            let is_own = wait.name.as_ref().is_none_or(|name| own.contains(&name.text));
            if is_own && is_duration(wait.timing) {
                let age = Some(wait.clone());
                let run = Box::new(Tokens { span: test.span, age, ..self.tokens(IS_RUNNING) });
                let is_reached = matches!(test.asks, Asks::Reached(_));
                test.asks = if is_reached { Asks::Has(run) } else { Asks::Lacks(run) };
            }
        });
    }

    /// Lets nothing happen in the episode unless it runs, and no ending of it holds.
    fn guard(&self, plot: &mut Manuscript, endings: &[Goal]) {
        let running = self.test(Asks::Has(self.tokens(IS_RUNNING).into()));
        let late = &endings[prompt(endings)..];
        // Outcomes and a director's moves have no tests of their own.
        let has_tests = |rule: &&mut Rule| rule.outcome_of.is_none() && rule.as_move().is_none();
        for rule in plot.rules.iter_mut().filter(has_tests) {
            rule.tests.insert(0, running.clone());
            if !rule.is_instant {
                rule.tests.extend(late.iter().map(unmet));
            }
        }
        plot.nevers.iter_mut().for_each(|never| never.tests.insert(0, running.clone()));
    }

    /// An ending is an instant rule, after all others. One that tests the time cannot be, and takes
    /// the step in which it holds; so do those after it, to keep their order.
    fn endings(&self, endings: &[Goal], sweep: &[Tokens]) -> Vec<Rule> {
        let prompt = prompt(endings);
        let rule = |(index, ending): (usize, &Goal)| {
            let is_instant = index < prompt;
            let mut tests = ending.tests.clone();
            if !is_instant {
                // Inside an `any`, an `if` is not asked again at the rule's turn.
                let any = Asks::Any(vec![met(ending)]);
                tests = vec![Test { span: ending.span, asks: any }];
                tests.extend(endings[prompt..index].iter().map(unmet));
            }
            Rule {
                name: Name { text: format!("ends.{}", ending.name), ..ending.name.clone() },
                span: ending.span,
                label: ending.label.clone(),
                priority: if is_instant { i32::MIN } else { 0 },
                is_instant,
                tests,
                takes: vec![self.take(IS_RUNNING)],
                clears: sweep.to_vec(),
                puts: vec![self.ended(Name::new(&ending.name.text, ending.name.span))],
                body: ending.says.iter().cloned().map(Deed::Say).collect(),
                ..Rule::default()
            }
        };
        endings.iter().enumerate().map(rule).collect()
    }

    /// A rule that takes a request before any rule of the author's can see it.
    fn answer(&self, name: &str, request: &str) -> Rule {
        Rule {
            name: self.name(name),
            span: self.span,
            priority: i32::MAX,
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
        self.test(Asks::Lacks(self.tokens(container).into()))
    }

    fn test(&self, asks: Asks) -> Test {
        Test { span: self.span, asks }
    }

    fn tokens(&self, container: &str) -> Tokens {
        Tokens::of(self.name(container), 1, self.span)
    }

    fn name(&self, text: &str) -> Name {
        Name::new(text, self.span)
    }
}

fn met(ending: &Goal) -> Test {
    Test { span: ending.span, asks: Asks::All(ending.tests.clone()) }
}

fn unmet(ending: &Goal) -> Test {
    Test { span: ending.span, asks: Asks::Not(met(ending).into()) }
}

/// How many endings come before the first that tests an age or the time.
fn prompt(endings: &[Goal]) -> usize {
    let is_timed = |test: &Test| match &test.asks {
        Asks::Has(tokens) | Asks::Lacks(tokens) => tokens.age.is_some(),
        asks => matches!(asks, Asks::Reached(_) | Asks::Before(_)),
    };
    endings.iter().take_while(|it| !Test::all_in(&it.tests).any(is_timed)).count()
}

/// How many tests and clears an episode's endings add to it.
fn parts(plot: &Manuscript, swept: usize) -> usize {
    let late = &plot.endings[prompt(&plot.endings)..];
    let tests: usize = late.iter().map(|it| 1 + Test::all_in(&it.tests).count()).sum();
    (1 + tests) * (plot.rules.len() + late.len()) + swept * plot.endings.len()
}

fn is_duration(timing: Timing) -> bool {
    let (first, last) = match timing {
        Timing::Exactly(it) | Timing::Normal { mean: it, .. } => (it, it),
        Timing::Exponential { mean } => (mean, mean),
        Timing::Uniform { from, to } | Timing::Triangular { from, to, .. } => (from, to),
    };
    [first, last].iter().all(|length| !matches!(length, Length::OnTheClock(_)))
}

/// Refuses in an episode's ending what the compiler would refuse in the story's, and an ending
/// that is left to a director.
pub fn check_endings(plot: &Manuscript) -> Result<(), Problem> {
    let ends = |rule: &&Rule| rule.as_move().is_some_and(|it| it.does == Does::End);
    if let Some(end) = plot.rules.iter().find(ends) {
        return Err(Problem::error(end.span, "an episode's director cannot end the story")
            .hint("move this <end> to the outermost plot, or give the ending tests"));
    }
    let is_drawn = |wait: &Wait| !matches!(wait.timing, Timing::Exactly(_));
    for test in plot.endings.iter().flat_map(|ending| Test::all_in(&ending.tests)) {
        let what = match &test.asks {
            Asks::Will(_) => "a will",
            Asks::World(_) => "the world",
            Asks::Chance(_) => "a chance",
            Asks::Reached(wait) | Asks::Before(wait) if is_drawn(wait) => "a distribution",
            Asks::Has(it) | Asks::Lacks(it) if it.age.iter().any(is_drawn) => "a distribution",
            _ => continue,
        };
        return Err(Goal::cannot_test("an ending", what, test.span));
    }
    Ok(())
}
