//! Cuts tests that never hold together down to an unsatisfiable core, and finds what there is to say
//! of it: its own figures, or else those of an action that would bring it about.

use petriplot_engine::net::{Id, Pattern, Rule, Test, cells_read};

use super::prover::Prover;
use super::{Blocked, Cause, Explanation, Nearest, Obstacle, Question, all_but, is_bookkeeping};
use crate::check::logic::{self, has};

/// Regression goes back through so many actions, and looks at so many cores in all.
pub const DEPTH: usize = 6;
const MOST_CORES: usize = 24;

/// A test that more actions than this bring about is not traced back.
const MOST_BRINGERS: usize = 4;

/// So many of the actions that would have helped, and never fire, are explained in turn.
const MOST_UNTAKEN: usize = 2;

/// Tests that no play meets at once.
#[derive(Clone)]
pub(super) struct Core {
    pub question: Question,
    /// The question's own come last.
    pub tests: Vec<Test>,
    pub first_own: usize,
}

impl Core {
    pub fn given(&self) -> &[Test] {
        &self.tests[..self.first_own]
    }

    /// Each with its place among all the tests.
    pub fn own(&self) -> impl Iterator<Item = (usize, &Test)> {
        self.tests.iter().enumerate().skip(self.first_own)
    }

    pub fn own_but(&self, at: usize) -> Vec<Test> {
        all_but(&self.tests, at).split_off(self.first_own)
    }

    pub fn blocked(&self, obstacle: Obstacle) -> Blocked {
        Blocked { question: self.question, given: self.given().to_vec(), obstacle }
    }

    pub fn explained(&self, obstacle: Obstacle, nearest: Option<Nearest>) -> Explanation {
        Explanation { obstacles: vec![self.blocked(obstacle)], nearest, unexplained: None }
    }

    pub fn apart(&self) -> Obstacle {
        Obstacle::Apart { tests: self.tests[self.first_own..].to_vec() }
    }
}

/// What regression has come across.
#[derive(Default)]
pub(super) struct Regression {
    /// Each action that it has gone back to.
    tried: Vec<Id<Rule>>,
    /// The first that has no figure but a supply or a `times`. One that has is better.
    pub exhausted: Option<Blocked>,
    /// Whether a supply tells something only if another action takes from it too.
    needs_rivals: bool,
}

impl Prover<'_, '_> {
    /// For a question that it rules out.
    pub fn cause(&self, question: Question, needs: &[Test]) -> Cause {
        let of = self.of;
        self.cores.set(MOST_CORES);
        if of.activity(question).is_some() {
            let obstacle = of.interrupted(question, |busy| self.oldest(&[], busy));
            return (
                Explanation { obstacles: Vec::from_iter(obstacle), ..Default::default() },
                vec![],
            );
        }
        let Some(core) = self.core(question, &[], needs) else {
            return (self.forestalled(question, needs), Vec::new());
        };
        let found = self.figures(&core, DEPTH).unwrap_or_else(|| self.without_figures(&core));
        let is_untaken = |&it: &Id<Rule>| of.is_dead(it) && !of.net.rules[it].is_hidden;
        let untaken = core.tests.iter().flat_map(|test| {
            of.would_bring(test).into_iter().filter(is_untaken).map(move |it| (test.clone(), it))
        });
        let is_own = |it: &(Test, _)| of.follows_from(it.1, question);
        (found, untaken.filter(|it| !is_own(it)).take(MOST_UNTAKEN).collect())
    }

    /// None unless the `needs` are part of it.
    fn core(&self, question: Question, given: &[Test], needs: &[Test]) -> Option<Core> {
        self.cores.set(self.cores.get().checked_sub(1)?);
        let mut core = Core { question, tests: [given, needs].concat(), first_own: given.len() };
        self.refutes(&core.tests).then_some(())?;
        self.minimise(&mut core, &[]);
        (core.first_own < core.tests.len()).then_some(core)
    }

    /// Leaves out each test and each age that it can, the first ones first. `besides` hold too.
    fn minimise(&self, core: &mut Core, besides: &[Test]) {
        let mut at = 0;
        while at < core.tests.len() {
            let mut fewer = all_but(&core.tests, at);
            let suffices = |tests: &[Test]| self.refutes(&[tests, besides].concat());
            if !fewer.is_empty() && suffices(&fewer) {
                (core.tests, core.first_own) =
                    (fewer, core.first_own - usize::from(at < core.first_own));
                continue;
            }
            if let Some(young) = young(&core.tests[at]) {
                fewer.insert(at, has(young));
                core.tests = if suffices(&fewer) { fewer } else { core.tests.clone() };
            }
            at += 1;
        }
    }

    /// The time or the number that the core turns on, if it has one.
    fn figures(&self, core: &Core, depth: usize) -> Option<Explanation> {
        (self.late(core).filter(|it| it.1).map(|it| it.0))
            .or_else(|| self.short(core, depth))
            .or_else(|| self.cut_short(core))
            .or_else(|| self.hours(core, true))
            .or_else(|| self.one_after_the_other(core))
            .or_else(|| self.outlasted(core))
            .or_else(|| self.fleeting(core))
            .or_else(|| self.hours(core, false))
    }

    /// Why `rule` does not fire where the `given` tests hold, if that is proved.
    pub fn barred(&self, rule: Id<Rule>, given: &[Test]) -> Option<Explanation> {
        let question =
            Some(rule).filter(|&it| !self.of.net.rules[it].is_instant).map(Question::Action)?;
        let core = self.core(question, given, &self.of.needs(question)?)?;
        Some(self.figures(&core, DEPTH - 1).unwrap_or_else(|| self.without_figures(&core)))
    }

    fn without_figures(&self, core: &Core) -> Explanation {
        let of = self.of;
        let mut found = match self.late(core) {
            Some((late, _)) => late,
            None => core.explained(core.apart(), of.nearest_played(&core.tests)),
        };
        if let Some(times) = of.out_of_step(&core.tests) {
            found.obstacles.push(core.blocked(times));
            return found;
        }
        let mut regression = Regression { needs_rivals: true, ..Regression::default() };
        regression.exhausted = of.exhausted(core, true);
        let deeper = self.regress(core, DEPTH, &mut regression).or_else(|| {
            let regression = &mut Regression::default();
            self.regress(&self.behind_instants(core)?, DEPTH, regression)
        });
        match (deeper, regression.exhausted) {
            (Some(deeper), _) => {
                found.obstacles.extend(deeper.obstacles);
                found.nearest = deeper.nearest;
            }
            (None, Some(exhausted)) => found.obstacles.push(exhausted),
            (None, None) => {
                found
                    .obstacles
                    .extend(self.undone(core).into_iter().flatten().map(|it| core.blocked(it)));
            }
        }
        found
    }

    /// Nothing is proved of what an instant rule sees. So where one alone brings a test about, the
    /// tokens that it needs stand in for that test. None if there is no such test.
    fn behind_instants(&self, core: &Core) -> Option<Core> {
        let (of, mut tests, mut has_changed) = (self.of, core.given().to_vec(), false);
        let cells = |test: &Test| cells_read(std::slice::from_ref(test));
        for (_, test) in core.own() {
            match of.live_bringers(test)[..] {
                [only] if of.net.rules[only].is_instant => {
                    let mut needs = of.needs(Question::Action(only))?;
                    needs.retain(|it| it.denied().is_none() && !is_bookkeeping(of.net, it));
                    needs.retain(|need| tests.iter().all(|it| cells(it) != cells(need)));
                    tests.extend(needs);
                    has_changed = true;
                }
                _ => tests.push(test.clone()),
            }
        }
        has_changed.then_some(Core { tests, ..*core })
    }

    /// Why one of its tests is not brought about where the others hold.
    fn regress(&self, core: &Core, depth: usize, so_far: &mut Regression) -> Option<Explanation> {
        let of = self.of;
        for at in (0..core.tests.len()).rev().filter(|&at| at >= core.first_own) {
            let bringers = of.live_bringers(&core.tests[at]);
            for &rule in bringers.iter().filter(|_| bringers.len() <= MOST_BRINGERS) {
                let found = self.behind(rule, &all_but(&core.tests, at), depth, so_far);
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    /// The figures that keep `rule` from firing where the `given` tests hold.
    pub fn behind(
        &self,
        rule: Id<Rule>,
        given: &[Test],
        depth: usize,
        so_far: &mut Regression,
    ) -> Option<Explanation> {
        let (depth, question) = (depth.checked_sub(1)?, Question::Action(rule));
        if self.of.net.rules[rule].is_instant || so_far.tried.contains(&rule) {
            return None;
        }
        so_far.tried.push(rule);
        let core = self.core(question, given, &self.of.needs(question)?)?;
        self.figures(&core, depth).or_else(|| {
            so_far.exhausted =
                so_far.exhausted.take().or_else(|| self.of.exhausted(&core, so_far.needs_rivals));
            self.regress(&core, depth, so_far)
        })
    }

    /// For `needs` that hold only together with an ending.
    fn forestalled(&self, question: Question, needs: &[Test]) -> Explanation {
        let of = self.of;
        let mut endings: Vec<_> = of.rivals(question).collect();
        let unended = |endings: &[_]| Vec::from_iter(endings.iter().map(|&it| of.unended(it)));
        for at in (0..endings.len()).rev() {
            let fewer = all_but(&endings, at);
            if !fewer.is_empty() && self.refutes(&[needs, &unended(&fewer)].concat()) {
                endings = fewer;
            }
        }
        if endings.is_empty() {
            return of.unproved(question, needs);
        }
        let (mut core, unended) =
            (Core { question, tests: needs.to_vec(), first_own: 0 }, unended(&endings));
        self.minimise(&mut core, &unended);
        let oldest = core.own().find_map(|(at, test)| {
            self.oldest(&[&all_but(&core.tests, at)[..], &unended].concat(), &young(test)?)
        });
        let way = of.play_to(needs).map(|way| Nearest { way, met: needs.to_vec(), unmet: None });
        core.explained(Obstacle::Forestalled { tests: core.tests.clone(), endings, oldest }, way)
    }

    /// An instant rule that can undo some of the tests, and the numbers that set it off.
    fn undone(&self, core: &Core) -> Option<Vec<Obstacle>> {
        let (of, net) = (self.of, self.of.net);
        let undoers = core.tests.iter().flat_map(|it| of.undoers(it));
        let mut instants =
            undoers.filter(|&it| net.rules[it].is_instant && !net.rules[it].is_hidden);
        let by = instants.find(|&it| of.origin(it).is_none())?;
        let mut when = of.needs(Question::Action(by))?;
        when.retain(|it| !is_bookkeeping(net, it) && logic::certain(it).is_none());
        let ledgers = of.ledgers_among(|cell| cells_read(&when).contains(&cell));
        Some([Obstacle::Undone { by, when }].into_iter().chain(ledgers).collect())
    }
}

/// The tokens that `test` asks for, without their age.
pub(super) fn young(test: &Test) -> Option<Pattern> {
    let pattern = test.pattern().filter(|it| it.age.is_some() && it.container.is_some())?;
    Some(Pattern { age: None, ..pattern.clone() })
}
