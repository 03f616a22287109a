//! Figures of time: how soon and how late some tests can hold, and how old a token can grow.

use petriplot_engine::net::{Cell, Condition, Goal, Named, Net, Pattern, Test, cells_read};
use petriplot_engine::why::needed_window;
use petriplot_syntax::plot::{Interval, NEVER, Step};

use super::core::{Core, young};
use super::prover::Prover;
use super::{
    Blocked, End, Explainer, Explanation, Nearest, Obstacle, Question, Soonest, all_but, deadline,
    opening,
};
use crate::check::abstraction::{Invariant, merged};
use crate::check::logic::{has, not};

/// A test is told by its hours only if it has no more stretches than this.
const MOST_STRETCHES: usize = 4;

impl Prover<'_, '_> {
    /// For a core with a deadline. It tells whether that comes with a figure.
    pub fn late(&self, core: &Core) -> Option<(Explanation, bool)> {
        let net = self.of.net;
        let (at, before) = core.own().find_map(|(at, it)| Some((at, deadline(net, it)?)))?;
        let (deadline, others) = (core.tests[at].clone(), all_but(&core.tests, at));
        let (soonest, nearest) = self.soonest(&others, before, &deadline).unzip();
        let has_figure = soonest.is_some();
        let late = Obstacle::Late { deadline, others: core.own_but(at), before, soonest };
        (!others.is_empty()).then(|| (core.explained(late, nearest.flatten()), has_figure))
    }

    /// For tests that no play meets before the step `least`. `unmet` is what that is too late for.
    fn soonest(
        &self,
        tests: &[Test],
        least: Step,
        unmet: &Test,
    ) -> Option<(Soonest, Option<Nearest>)> {
        let mut among = self.invariants()?;
        let mut first = self.steps(among, tests)?.first()?.low;
        if among.iter().any(|it| it.horizon() < Some(first))
            && let Some(longer) = self.prolonged()
            && let Some(&Interval { low, .. }) = self.steps(longer, tests)?.first()
        {
            (among, first) = (longer, low.max(first));
        }
        let (path, way) = self.quickest(among, (tests, &[]), true);
        let nearest =
            way.map(|way| Nearest { way, met: tests.to_vec(), unmet: Some(unmet.clone()) });
        Some((Soonest { not_before: first.max(least), path }, nearest))
    }

    /// The steps in which the tests may hold. None if the clock is not tracked.
    fn steps(&self, among: &[Invariant], tests: &[Test]) -> Option<Vec<Interval>> {
        self.ages(among, tests, &[among.first()?.clock()?])
    }

    /// For a core of which one test is always over before the others can hold.
    pub fn one_after_the_other(&self, core: &Core) -> Option<Explanation> {
        let (of, among) = (self.of, self.invariants()?);
        core.own().filter(|it| core.tests.len() > 1 && !is_of_time(of.net, it.1)).find_map(
            |(at, early)| {
                let (own, late) = (std::slice::from_ref(early), all_but(&core.tests, at));
                let until = self.steps(among, own)?.last()?.high;
                self.steps(among, &late)?.first().filter(|it| it.low > until)?;
                let (soonest, nearest) = self.soonest(&late, until + 1, early)?;
                let end = self.end(core.question, early, own, &[among[0].clock()?], until);
                let ledgers = self.ledgers_of(&end);
                let (early, late) = (early.clone(), core.own_but(at));
                let obstacle = Obstacle::OneAfterTheOther { early, until, end, late, soonest };
                let mut found = core.explained(obstacle, nearest);
                let aside =
                    |obstacle| Blocked { question: core.question, given: Vec::new(), obstacle };
                found.obstacles.extend(ledgers.into_iter().map(aside));
                Some(found)
            },
        )
    }

    /// What keeps `test` from holding once one of the `kinds` is older than `last`, where all of `tests` hold.
    fn end(
        &self,
        question: Question,
        test: &Test,
        tests: &[Test],
        kinds: &[Cell],
        last: Step,
    ) -> End {
        let of = self.of;
        let holds_by_then = |&ending: &_| {
            let unended = [tests, &[of.unended(ending)]].concat();
            let ages = self.invariants().and_then(|it| self.ages(it, &unended, kinds));
            ages.is_some_and(|it| it.last().is_none_or(|it| it.high < last))
        };
        let mut endings =
            of.net.endings.ids().filter(|&it| !of.known.is_refuted(Question::Ending(it)));
        endings.find(holds_by_then).map_or_else(
            || {
                // Time alone can undo a test of what is not yet old.
                let ages_away = test.is_timed() && test.pattern().is_none();
                let mut undoers = if ages_away { Vec::new() } else { of.undoers(test) };
                undoers.retain(|&it| Question::Action(it) != question);
                End::Undoers(undoers)
            },
            End::Ending,
        )
    }

    /// For the numbers that bring such an ending about.
    fn ledgers_of(&self, end: &End) -> Vec<Obstacle> {
        let End::Ending(ending) = end else { return Vec::new() };
        let read = cells_read(&self.of.net.endings[*ending].tests);
        self.of.ledgers_among(|cell| read.contains(&cell) && self.rests_on(cell))
    }

    /// For a core that could hold if the story went on past an ending that the clock brings.
    pub fn outlasted(&self, core: &Core) -> Option<Explanation> {
        let (of, net) = (self.of, self.of.net);
        let last = self.steps(self.invariants()?, &[])?.last()?.high;
        let live = net.endings.entries().filter(|it| !of.known.is_refuted(Question::Ending(it.0)));
        let timed = |(id, ending): (_, &Goal)| {
            Some((id, ending.tests.iter().filter_map(|it| opening(net, it)).max()?))
        };
        let mut endings: Vec<_> = live.filter_map(timed).collect();
        (last < NEVER || !endings.is_empty()).then_some(())?;
        let longer = self.prolonged()?;
        let not_before = self.steps(longer, &core.tests)?.first()?.low;
        endings.retain(|it| it.1 <= not_before);
        (not_before > last || !endings.is_empty()).then_some(())?;
        // The one that asks for the least.
        endings.sort_by_key(|&(id, from)| (net.endings[id].tests.len(), from));
        endings.truncate(1);
        let soonest =
            Soonest { not_before, path: self.quickest(longer, (&core.tests, &[]), false).0 };
        let tests = core.tests[core.first_own..].to_vec();
        Some(core.explained(Obstacle::Outlasted { tests, soonest, endings }, None))
    }

    /// For a time that no play reaches. Every play is then finite, so a dead end is a standstill.
    pub fn cut_short(&self, core: &Core) -> Option<Explanation> {
        let (net, known) = (self.of.net, self.of.known);
        let [test] = &core.tests[..] else { return None };
        opening(net, test)?;
        let endings =
            net.endings.ids().filter(|&it| !known.is_refuted(Question::Ending(it))).collect();
        let gets_stuck = net.turns && !known.is_refuted(Question::DeadEnd);
        Some(core.explained(Obstacle::CutShort { test: test.clone(), endings, gets_stuck }, None))
    }

    /// For a core with tokens that are there, but never old enough.
    pub fn fleeting(&self, core: &Core) -> Option<Explanation> {
        let (at, test) =
            core.own().find(|it| young(it.1).is_some() && !is_of_time(self.of.net, it.1))?;
        let (pattern, others) = (young(test)?, all_but(&core.tests, at));
        let (oldest, there) =
            (self.oldest(&others, &pattern), [&others[..], &[has(pattern.clone())]].concat());
        let wanted = self.of.net.waits[test.pattern()?.age?].law.longest;
        let oldest = oldest.filter(|&it| it < wanted);
        let kinds = Vec::from_iter(pattern.cells());
        let end = self.end(core.question, test, &there, &kinds, oldest.unwrap_or(0));
        // What makes it come so late is of interest only where something else has to come first.
        let among =
            self.invariants().filter(|_| !others.is_empty() || matches!(end, End::Ending(_)));
        let (path, way) =
            among.map_or((None, None), |it| self.quickest(it, (&there, &kinds), true));
        let nearest = way.map(|way| Nearest { way, met: there, unmet: Some(test.clone()) });
        let obstacle =
            Obstacle::Fleeting { test: test.clone(), others: core.own_but(at), oldest, end, path };
        Some(core.explained(obstacle, nearest))
    }

    /// No such token is older than this where the `others` hold.
    pub fn oldest(&self, others: &[Test], pattern: &Pattern) -> Option<Step> {
        let tests = [others, &[has(pattern.clone())]].concat();
        let ages = self.ages(self.invariants()?, &tests, &Vec::from_iter(pattern.cells()))?;
        Some(ages.last()?.high).filter(|&it| it < NEVER)
    }

    /// Whether the question is about the end of an action that is always cut short.
    pub fn is_never_completed(&self, question: Question) -> bool {
        let lasts = |(busy, takes): (Pattern, Step)| Some(self.oldest(&[], &busy)? + 1 < takes);
        self.of.occupation(question).and_then(lasts) == Some(true)
    }

    /// For a core whose tests hold at different hours. With `of_windows`, one has to be a window.
    pub fn hours(&self, core: &Core, of_windows: bool) -> Option<Explanation> {
        let (net, among) = (self.of.net, self.invariants()?);
        let parts: Vec<Test> = core.tests.iter().flat_map(each_kind).collect();
        let has_window = parts.iter().any(|it| needed_window(net, it, true).is_some());
        (has_window == of_windows && (2..=MOST_STRETCHES).contains(&parts.len())).then_some(())?;
        let token =
            |it: &(_, Step)| Some((net.containers[it.0].kinds.first()?.index(), Some(it.1)));
        let mut clocks: Vec<_> = net.setting.cycles.iter().filter_map(token).collect();
        clocks.sort_by_key(|it| it.1);
        clocks.extend(among[0].clock().map(|kind| (kind, None)));
        clocks.into_iter().filter(|it| self.rests_on(it.0)).find_map(|(kind, period)| {
            let hours = |test| {
                Some(in_round(self.ages(among, std::slice::from_ref(test), &[kind])?, period))
            };
            let each: Vec<_> = parts.iter().map(hours).collect::<Option<_>>()?;
            let is_in_all = |step| each.iter().all(|it| it.iter().any(|it| it.contains(step)));
            let told = parts.iter().zip(&each).filter(|it| !is_of_time(net, it.0));
            if each.iter().flatten().any(|it| is_in_all(it.low))
                || told.clone().any(|it| it.1.is_empty() || it.1.len() > MOST_STRETCHES)
            {
                return None;
            }
            let mut found = core.explained(core.apart(), self.of.nearest_played(&core.tests));
            found.obstacles.extend(told.map(|(test, steps)| Blocked {
                question: core.question,
                given: Vec::new(),
                obstacle: Obstacle::Hours { test: test.clone(), period, steps: steps.clone() },
            }));
            Some(found)
        })
    }
}

impl Explainer<'_> {
    /// For the end of an action that takes time: the token that keeps the time, and the least that it takes.
    fn occupation(&self, question: Question) -> Option<(Pattern, Step)> {
        self.activity(question)?;
        let (net, mut timers) = (self.net, Vec::new());
        for test in net.rules[question.action()?].tests() {
            test.walk(&mut |test, _| timers.extend(test.pattern().map(|it| (test, it))));
        }
        let [(test, pattern)] = timers[..] else { return None };
        let busy = young(test).filter(|_| !is_of_time(net, test))?;
        Some((busy, net.waits[pattern.age?].law.shortest))
    }

    /// For such an end that never comes. `oldest` bounds the age of its token.
    pub(super) fn interrupted(
        &self,
        question: Question,
        oldest: impl Fn(&Pattern) -> Option<Step>,
    ) -> Option<Blocked> {
        let (net, action, (busy, takes)) =
            (self.net, self.activity(question)?, self.occupation(question)?);
        let stops = net.rules.find(&format!("{}.interrupted", net.rules[action].name()));
        let tests = stops.into_iter().flat_map(|it| net.rules[it].tests());
        let each = tests.flat_map(|test| {
            if let Condition::Any(parts) = &test.condition {
                &parts[..]
            } else {
                std::slice::from_ref(test)
            }
        });
        let interruptions = each.filter(|it| it.denied().is_some()).cloned().collect();
        let lasts = oldest(&busy).map(|it| it + 1).filter(|&it| it < takes);
        let obstacle = Obstacle::Interrupted { takes, lasts, interruptions };
        Some(Blocked { question: Question::Action(action), given: Vec::new(), obstacle })
    }
}

/// Whether it says when it holds by itself.
fn is_of_time(net: &Net, test: &Test) -> bool {
    opening(net, test).or(deadline(net, test)).is_some() || needed_window(net, test, true).is_some()
}

/// For the lack of a few kinds of token, the lack of each.
fn each_kind(test: &Test) -> Vec<Test> {
    match test.denied().and_then(Test::pattern) {
        Some(it @ Pattern { age: None, count: 1, matches, .. })
            if matches.len() <= MOST_STRETCHES =>
        {
            matches
                .iter()
                .map(|&found| not(has(Pattern { matches: vec![found], ..it.clone() })))
                .collect()
        }
        _ => vec![test.clone()],
    }
}

/// The calendar's token is as old as its `period` where a round begins.
fn in_round(ages: Vec<Interval>, period: Option<Step>) -> Vec<Interval> {
    let Some(period) = period else { return ages };
    let first = ages.last().filter(|it| it.high >= period).map(|_| Interval::just(0));
    let within = ages.into_iter().map(|it| it.meet(Interval::new(0, period - 1)));
    merged(within.filter(|it| !it.is_empty()).chain(first).collect())
}
