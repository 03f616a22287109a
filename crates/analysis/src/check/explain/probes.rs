//! Puts tests of the explanation's own to the checker, as `never`s of a copy of the plot.

use petriplot_engine::net::{Goal, Law, Match, Net, Origin, Pattern, Site, Table, Test, Wait};
use petriplot_engine::step::View;
use petriplot_syntax::plot::Step;

use super::Explainer;
use crate::check::logic::{self, rewritten};
use crate::check::replay::Replayer;
use crate::check::shorten::Destination;
use crate::check::tidy::shorten_from_beginning;
use crate::check::{Answer, Findings, Inquiry, Polish, Question, Walkthrough};

/// So many plays are kept to be tried before a search.
pub const MOST_PLAYS: usize = 24;

/// The steps that may be replayed to shorten one play.
const WORK_FOR_SHORTENING: u64 = 300_000;

impl Explainer<'_> {
    /// For each list of tests, whether some play can meet them all at once.
    pub(super) fn probe<'t>(&self, lists: impl Iterator<Item = &'t [Test]>) -> Vec<Answer> {
        self.probe_on(self.known.without_the_impossible(self.net), lists)
    }

    pub(super) fn probe_one(&self, tests: &[Test]) -> Answer {
        self.probe(std::iter::once(tests)).pop().unwrap_or_default()
    }

    /// Whether some play meets `tests` while the tokens of `pattern` are at least `age` old, or with
    /// `is_older` false while they are not.
    pub(super) fn probe_age(
        &self,
        tests: &[Test],
        pattern: &Pattern,
        age: Step,
        is_older: bool,
    ) -> Answer {
        let mut net = self.known.without_the_impossible(self.net);
        let aged = aged(&mut net, pattern, age);
        let tests = [tests, &[if is_older { aged } else { logic::not(aged) }]].concat();
        self.probe_on(net, std::iter::once(&tests[..])).pop().unwrap_or_default()
    }

    fn probe_on<'t>(&self, mut net: Net, lists: impl Iterator<Item = &'t [Test]>) -> Vec<Answer> {
        (net.nevers, net.possibilities) = (Table::default(), Table::default());
        for tests in lists {
            let tests = vec![without_luck(&mut net, tests)];
            net.nevers.add(Goal { origin: Origin::default(), tests, says: Vec::new() });
        }
        let known: Vec<_> = net.nevers.iter().map(|never| self.known_play(&net, never)).collect();
        let open = net.nevers.ids().filter(|it| known[it.index()].is_none());
        let found = self.ask(&net, open.map(Question::Never));
        let mut plays = self.plays.borrow_mut();
        plays.splice(..0, found.walkthroughs().map(|it| it.1.script.clone()));
        plays.truncate(MOST_PLAYS);
        let mut found = found.answers.into_values();
        let answer = |way: Option<_>| {
            way.map_or_else(|| found.next().unwrap_or_default(), |it| Answer::Yes(Some(it)))
        };
        known.into_iter().map(answer).collect()
    }

    fn known_play(&self, net: &Net, goal: &Goal) -> Option<Walkthrough> {
        self.plays.borrow().iter().take_while(|_| self.budget.look().is_ok()).find_map(|script| {
            let played =
                Replayer::opening_as(net, script).play(script.clone(), Some(&goal.tests))?;
            View { net, state: &played.end }.meets(goal).then_some(played.way)
        })
    }

    pub(super) fn ask(&self, net: &Net, questions: impl Iterator<Item = Question>) -> Findings {
        let questions: Vec<_> = questions.collect();
        if questions.is_empty() || self.failures.get() == 0 || self.budget.look().is_err() {
            return Findings::new(&questions);
        }
        let inquiry =
            Inquiry { questions, polish: Polish::None, work: self.work, ..Inquiry::new(net, None) };
        let found = inquiry.run(self.budget);
        self.failures.set(self.failures.get() - usize::from(found.unknowns() > 0));
        found
    }

    pub(super) fn shortened(&self, mut way: Walkthrough, tests: &[Test]) -> Walkthrough {
        let mut net = self.net.clone();
        let tests = [without_luck(&mut net, tests)];
        let budget = &mut self.budget.ration(WORK_FOR_SHORTENING, self.budget.memory());
        shorten_from_beginning(&net, &mut way, Destination::Tests(&tests), budget);
        way
    }
}

/// A `never` has no luck, so a drawn wait that is to be over is taken at its shortest.
fn without_luck(net: &mut Net, tests: &[Test]) -> Test {
    rewritten(tests, &mut |leaf, helps| match leaf.pattern() {
        Some(it @ Pattern { age: Some(wait), .. }) if helps => {
            aged(net, it, net.waits[*wait].law.shortest)
        }
        _ => leaf.clone(),
    })
}

/// The test that such tokens are at least `age` old. Some test of the plot looks at their age.
fn aged(net: &mut Net, pattern: &Pattern, age: Step) -> Test {
    let (site, span, law) = (Site::default(), pattern.span, Law::exactly(age));
    let wait = net.waits.add(Wait { site, span, law, redraw: false, lapses: None });
    let mut matches = pattern.matches.clone();
    for Match { kind, bit } in &mut matches {
        (net.kinds[*kind].tested_age, *bit) = (net.kinds[*kind].tested_age.max(age), 0);
    }
    logic::has(Pattern { age: Some(wait), matches, ..pattern.clone() })
}
