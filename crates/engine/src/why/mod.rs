//! "Why not?": each test of an action, a will or an ending as true or false, in the author's words.
//!
//! An [`Asker`] only borrows the run, so asking cannot change it.

mod calendar;
mod outcomes;
mod people;
#[cfg(test)]
mod properties;
mod tokens;
mod wording;

pub use calendar::{needed_window, time_after};
pub use people::{asked_of_person, needed_company, needed_person};
pub use tokens::wanted_token;

use petriplot_syntax::plot::{Resolve, Weight};
use petriplot_syntax::source::{Span, list};

use crate::net::{Condition, Conflict, Goal, Id, Named, Net, Rule, Statement, Take, Test, Will};
use crate::step::{Run, View, unmet_require};

/// Three-valued logic, ordered so that "all" is the minimum and "any" the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    /// It depends on the luck of the coming step.
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// One line of an explanation: whether something holds, and how it stands.
#[derive(Clone, Debug)]
pub struct Reason {
    pub truth: Truth,
    pub text: String,
    pub span: Span,
    /// In the order of the file.
    pub parts: Vec<Reason>,
    gist: Option<String>,
}

impl Reason {
    fn new(truth: impl Into<Truth>, span: Span, text: String) -> Self {
        Self::of(Vec::new(), truth.into(), span, text)
    }

    fn of(parts: Vec<Self>, truth: Truth, span: Span, text: String) -> Self {
        Self { truth, text, span, parts, gist: None }
    }

    fn in_short(self, gist: impl Into<String>) -> Self {
        Self { gist: Some(gist.into()), ..self }
    }

    /// Why a test is false, in two or three words if it can be put so.
    pub fn gist(&self) -> &str {
        self.gist.as_ref().unwrap_or(&self.text)
    }

    /// The first single test that is to blame, or else the reason itself.
    pub fn cause(&self) -> &Self {
        let is_to_blame = |part: &&Self| self.truth != Truth::Yes && part.truth == self.truth;
        self.parts.iter().filter(is_to_blame).min_by_key(|it| it.misses()).map_or(self, Self::cause)
    }

    /// How many of its parts are false.
    fn misses(&self) -> usize {
        self.parts.iter().filter(|part| part.truth == Truth::No).count().max(1)
    }
}

fn all_of(parts: &[Reason]) -> Truth {
    parts.iter().map(|part| part.truth).min().unwrap_or(Truth::Yes)
}

fn any_of(parts: &[Reason]) -> Truth {
    parts.iter().map(|part| part.truth).max().unwrap_or(Truth::No)
}

/// Answers for the step that comes next in a live run.
#[derive(Clone, Copy)]
pub struct Asker<'a> {
    net: &'a Net,
    run: &'a Run,
    /// A will that is taken to be on, whether it is or not.
    supposed: Option<Id<Will>>,
}

impl<'a> Asker<'a> {
    pub fn new(net: &'a Net, run: &'a Run) -> Self {
        Self { net, run, supposed: None }
    }

    /// As if that will were on.
    pub fn supposing(self, will: Id<Will>) -> Self {
        Self { supposed: Some(will), ..self }
    }

    fn view(self) -> View<'a> {
        View { net: self.net, state: self.run.state() }
    }

    /// Whether the rule is ready, and comes through its conflicts.
    pub fn action(self, id: Id<Rule>) -> Reason {
        let rule = &self.net.rules[id];
        let mut parts = self.readiness(rule);
        if all_of(&parts) != Truth::No {
            parts.extend(rule.conflicts.iter().filter_map(|&it| self.conflict(it, id)));
        }
        let truth = all_of(&parts);
        let verdict = match truth {
            Truth::Yes => "is ready",
            Truth::Maybe => "may fire now",
            Truth::No => "cannot fire now",
        };
        Reason::of(parts, truth, rule.origin.span, format!("`{}` {verdict}", rule.title()))
    }

    /// Whether wanting it could change the coming step. The parts are the rules that test it.
    pub fn will(self, id: Id<Will>) -> Reason {
        let (net, wanting) = (self.net, self.supposing(id));
        let mut parts = Vec::new();
        for (rule, it) in net.rules.entries() {
            if it.spends.contains(&id) || (!net.turns && asks_for(&it.open_tests, id) == Some(true))
            {
                parts.push(wanting.action(rule));
            } else if !net.turns && asks_for(&it.open_tests, id).is_some() {
                parts.push(self.held_back(it, id));
            }
        }
        for conflict in
            net.conflicts.iter().filter(|it| !net.turns && asks_for(&it.tests, id).is_some())
        {
            let contested = self.ready(&conflict.between).nth(1).is_some();
            let text = format!(
                "it has a say in the conflict of {}, {}",
                self.names(conflict.between.iter().copied()),
                if contested { "which is open" } else { "which is not open" }
            );
            parts.push(Reason::new(contested, conflict.origin.span, text));
        }
        let (truth, will) = (any_of(&parts), &net.wills[id].origin);
        let verdict = match truth {
            Truth::No if parts.is_empty() => "is tested by no action",
            Truth::No => "can do nothing now",
            Truth::Maybe => "may do something now",
            Truth::Yes => "can do something now",
        };
        Reason::of(parts, truth, will.span, format!("“{}” {verdict}", will.title()))
            .in_short("unused")
    }

    pub fn ending(self, id: Id<Goal>) -> Reason {
        let ending = &self.net.endings[id];
        let mut parts = self.each(&ending.tests, true);
        let earlier = self.view().ending().filter(|&first| first < id);
        parts.extend(earlier.map(|first| {
            let first = &self.net.endings[first].origin;
            let text = format!("`{}` holds, and comes first in the file", first.title());
            Reason::new(false, first.span, text)
        }));
        let truth = all_of(&parts);
        let verdict = if truth == Truth::Yes { "holds" } else { "does not hold" };
        let text = format!("the ending `{}` {verdict}", ending.title());
        Reason::of(parts, truth, ending.origin.span, text)
    }

    /// The tests of a `never` or a conflict, under a line that says what follows from them.
    pub fn tests(self, tests: &[Test], span: Span, words: impl FnOnce(Truth) -> String) -> Reason {
        let parts = self.each(tests, true);
        let truth = all_of(&parts);
        Reason::of(parts, truth, span, words(truth))
    }

    /// All that a rule needs in order to be ready.
    fn readiness(self, rule: &Rule) -> Vec<Reason> {
        let (view, span) = (self.view(), rule.origin.span);
        let mut parts: Vec<Reason> = rule.tests().map(|test| self.test(test, true)).collect();
        for bundle in rule.bundles() {
            if let Some(drawer) =
                bundle[0].pattern.container.and_then(|it| self.net.drawer_from(it))
            {
                let name = self.net.rules[drawer].title();
                let text = format!("it is an outcome of `{name}`, drawn when that fires");
                parts.extend((name != rule.title()).then(|| Reason::new(false, span, text)));
                continue;
            }
            // The token that keeps choices apart is always there.
            let home = bundle[0].pattern.container.map(|it| &self.net.containers[it]);
            if home.is_some_and(|it| it.origin.is_lowered()) && !rule.is_instant && !rule.is_hidden
            {
                continue;
            }
            let each: Vec<_> = bundle.iter().map(|take| self.has(&take.pattern, true)).collect();
            let together = self.at_worst_and_best(|draws| view.can_meet(bundle, draws));
            if together < all_of(&each) {
                let text = "these takes want the same tokens, and each needs its own".into();
                parts.push(Reason::new(together, bundle[bundle.len() - 1].pattern.span, text));
            }
            parts.extend(each);
        }
        parts.extend(self.binding(rule));
        if let Some((times, cell)) = rule.times.zip(rule.fired) {
            let text = match (view.state.cells[cell], times) {
                (0, 1) => "it fires only once, and has not yet".into(),
                (_, 1) => "it fires only once, and has done so".into(),
                (fired, _) => format!("it has fired {fired} of its {times} times"),
            };
            parts.push(Reason::new(!view.is_used_up(rule), span, text).in_short("used up"));
        }
        if let Weight::Varying(weight) = &rule.weight {
            let (value, weight) = (view.value(weight), self.net.spell_with_signs(weight));
            let text = format!("its weight, {weight}, is {value}, needs to be above 0");
            parts.push(Reason::new(value > 0, span, text));
        }
        parts.extend(self.requirement(rule));
        parts.sort_by_key(|part| part.span);
        if !self.net.setting.people.is_empty() {
            parts.dedup_by(|a, b| a.text == b.text && a.truth == b.truth);
        }
        parts
    }

    /// The `<if>`s that read the tokens taken. They mean nothing while there are none to take.
    fn binding(self, rule: &Rule) -> Option<Reason> {
        // The bounds of a drawn number are such tests too, and some number always passes them.
        let is_drawn =
            |take: &Take| take.pattern.container.is_some_and(|it| self.net.containers[it].is_bag);
        let binding = rule
            .binding
            .as_ref()
            .filter(|it| !it.bound.iter().all(|it| is_drawn(&rule.takes[it.take])));
        let (view, &(span, _)) = (self.view(), binding?.tests.first()?);
        let can_take =
            self.at_worst_and_best(|it| rule.bundles().all(|takes| view.can_meet(takes, it)));
        let truth = self.at_worst_and_best(|draws| view.can_bind(rule, draws));
        let which = if truth == Truth::No { "no" } else { "a" };
        let text = format!("{which} token that it can take passes its `if`");
        (can_take != Truth::No).then(|| Reason::new(truth, span, text).in_short("no token fits"))
    }

    /// The `<require>` that stops the rule, if one does.
    fn requirement(self, rule: &Rule) -> Option<Reason> {
        let unmet = unmet_require(self.view(), rule)?;
        let mut reason = None;
        rule.each_statement(|statement| {
            if let Statement::Require { span, test } = statement
                && *span == unmet
                && reason.is_none()
            {
                let as_it_stands = self.condition(test, true, unmet);
                reason = Some(if as_it_stands.truth == Truth::No {
                    as_it_stands
                } else {
                    let text = format!(
                        "needs {}, which its own sets undo",
                        self.net.spell_with_signs(test)
                    );
                    Reason::new(false, unmet, text)
                });
            }
        });
        reason
    }

    /// Those of `rules` that are ready or may be.
    fn ready(self, rules: &'a [Id<Rule>]) -> impl Iterator<Item = (Id<Rule>, Truth)> {
        let judged = move |&rule| (rule, all_of(&self.readiness(&self.net.rules[rule])));
        rules.iter().map(judged).filter(|&(_, truth)| truth != Truth::No)
    }

    /// How the conflict bears on `rule`, if it does.
    fn conflict(self, id: Id<Conflict>, rule: Id<Rule>) -> Option<Reason> {
        let conflict = &self.net.conflicts[id];
        let applies = all_of(&self.each(&conflict.tests, true));
        let is_in_order = conflict.resolve == Resolve::First;
        let rivals: Vec<_> = (self.ready(&conflict.between))
            .take_while(|&(rival, _)| !is_in_order || rival != rule)
            .filter(|&(rival, _)| rival != rule)
            .collect();
        if applies == Truth::No || rivals.is_empty() {
            return None;
        }
        // A rival in another conflict may be out before this one is resolved.
        let is_sure = |&(rival, truth): &(Id<Rule>, Truth)| {
            truth == Truth::Yes && self.net.rules[rival].conflicts.len() == 1
        };
        let loses = is_in_order && applies == Truth::Yes && rivals.iter().any(is_sure);
        let how = match conflict.resolve {
            Resolve::First => "the first listed wins",
            Resolve::Random => "luck decides",
            Resolve::Ask => "the player decides",
        };
        let rivals = self.names(rivals.iter().map(|&(rival, _)| rival));
        let truth = if loses { Truth::No } else { Truth::Maybe };
        Some(Reason::new(truth, conflict.origin.span, format!("in conflict with {rivals}; {how}")))
    }

    /// For a will that a rule tests only inside a `<not>`.
    fn held_back(self, rule: &Rule, will: Id<Will>) -> Reason {
        let is_its_test = |part: &Reason| {
            let mut tests = rule.open_tests.iter();
            tests.any(|test| {
                test.span == part.span && asks_for(std::slice::from_ref(test), will).is_some()
            })
        };
        let mut parts = self.readiness(rule);
        parts.retain(|part| !is_its_test(part));
        let truth = all_of(&parts);
        let text = match truth {
            Truth::No => format!("it bears on `{}`, which cannot fire anyway", rule.title()),
            _ => format!("it can hold `{}` back", rule.title()),
        };
        Reason::of(parts, truth, rule.origin.span, text)
    }

    fn names(self, rules: impl Iterator<Item = Id<Rule>>) -> String {
        list(rules.map(|rule| self.net.rules[rule].title()), "and")
    }
}

/// Whether some test wants the will on. None if none names it.
fn asks_for(tests: &[Test], will: Id<Will>) -> Option<bool> {
    let mut found = None;
    for test in tests {
        test.walk(&mut |test, nots| {
            if matches!(test.condition, Condition::Will(it) if it == will) {
                found = found.max(Some(nots % 2 == 0));
            }
        });
    }
    found
}
