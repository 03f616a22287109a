//! Infers each action's preconditions and postconditions from its own text, by forward and backward
//! data-flow analysis. From those it works out which actions can follow which.

mod causes;

use petriplot_engine::net::{Cell, Goal, Id, Net, Rule, Statement, cells_read};
use petriplot_syntax::plot::{Facts, Interval};

/// The graph has the square of this many edges at worst.
const MAX_PAIRED: usize = 2000;

/// Each is None if the action can never do that.
pub struct Conditions<'a> {
    /// Holds whenever it fires.
    pub before: Option<Facts<'a>>,
    /// Holds whenever it fires and changes something: Verbrugge and Zhang's "accurate match".
    pub to_act: Option<Facts<'a>>,
    /// Holds once it has fired alone.
    pub after: Option<Facts<'a>>,
}

impl<'a> Conditions<'a> {
    pub fn of(net: &Net, rule: &Rule, ranges: &'a [Interval]) -> Self {
        let anything = Some(Facts::none(ranges));
        if rule.binding.is_some() || rule.reads.iter().any(|&cell| cell < net.kinds.len()) {
            return Self { before: anything.clone(), to_act: anything.clone(), after: anything };
        }
        let unspent = |facts: Facts<'a>| match rule.fired.zip(rule.times) {
            Some((cell, times)) => facts.narrowed(cell, &[Interval::new(0, i64::from(times) - 1)]),
            None => Some(facts),
        };
        let due = rule.facts_when_due(ranges).and_then(unspent);
        let (mut stopped, mut acting) = (None, None);
        let ended = forwards(net, &rule.body, due.clone(), &mut stopped);
        let after = Facts::either(ended, stopped).map(|facts| with_tokens_moved(rule, facts));
        let before = both(due, backwards(net, &rule.body, anything.clone(), ranges));
        match rule.takes.len() + rule.puts.len() + rule.clears.len() {
            0 => _ = first_sets(&rule.body, before.clone(), &mut acting),
            _ => acting = before.clone(),
        }
        Self { before, to_act: acting, after }
    }
}

fn both<'a>(a: Option<Facts<'a>>, b: Option<Facts>) -> Option<Facts<'a>> {
    b?.iter().try_fold(a?, |facts, (cell, values)| facts.narrowed(cell, values.stretches()))
}

/// What holds at the end of `statements`. What holds at a `stop` joins `stopped`.
fn forwards<'a>(
    net: &Net,
    statements: &[Statement],
    facts: Option<Facts<'a>>,
    stopped: &mut Option<Facts<'a>>,
) -> Option<Facts<'a>> {
    statements.iter().try_fold(facts?, |mut facts, statement| match statement {
        Statement::Set { variable, to } => {
            facts.assign(net.variables[*variable].cell, facts.bounds(to));
            Some(facts)
        }
        Statement::When { test, then, otherwise } => Facts::either(
            forwards(net, then, facts.clone().given(test, true), stopped),
            forwards(net, otherwise, facts.given(test, false), stopped),
        ),
        Statement::Require { test, .. } => facts.given(test, true),
        Statement::Stop => {
            *stopped = Facts::either(stopped.take(), Some(facts));
            None
        }
        Statement::Effect(_) => Some(facts),
    })
}

/// What must hold before `statements` for no `require` to fail, and for `facts` to hold at their end.
fn backwards<'a>(
    net: &Net,
    statements: &[Statement],
    facts: Option<Facts<'a>>,
    ranges: &'a [Interval],
) -> Option<Facts<'a>> {
    statements.iter().rfold(facts, |facts, statement| match statement {
        Statement::Set { variable, to } => {
            let (cell, mut facts, mut set) =
                (net.variables[*variable].cell, facts?, Facts::none(ranges));
            set.assign(cell, set.bounds(to));
            let is_possible = set.agrees_with(&facts);
            facts.forget(cell);
            is_possible.then_some(facts)
        }
        Statement::When { test, then, otherwise } => Facts::either(
            backwards(net, then, facts.clone(), ranges).and_then(|it| it.given(test, true)),
            backwards(net, otherwise, facts, ranges).and_then(|it| it.given(test, false)),
        ),
        Statement::Require { test, .. } => facts?.given(test, true),
        Statement::Stop => Some(Facts::none(ranges)),
        Statement::Effect(_) => facts,
    })
}

/// What holds at the end of `statements` if nothing was set. What holds at the first `set` joins `acting`.
fn first_sets<'a>(
    statements: &[Statement],
    facts: Option<Facts<'a>>,
    acting: &mut Option<Facts<'a>>,
) -> Option<Facts<'a>> {
    statements.iter().try_fold(facts?, |facts, statement| match statement {
        Statement::Set { .. } => {
            *acting = Facts::either(acting.take(), Some(facts));
            None
        }
        Statement::When { test, then, otherwise } => Facts::either(
            first_sets(then, facts.clone().given(test, true), acting),
            first_sets(otherwise, facts.given(test, false), acting),
        ),
        Statement::Require { test, .. } => facts.given(test, true),
        Statement::Stop => None,
        Statement::Effect(_) => Some(facts),
    })
}

fn with_tokens_moved<'a>(rule: &Rule, mut facts: Facts<'a>) -> Facts<'a> {
    rule.footprint().drained().into_iter().for_each(|cell| facts.forget(cell));
    for take in &rule.takes {
        let least = if take.onward.len() == 1 { take.pattern.count.into() } else { 0 };
        take.onward.iter().for_each(|kind| facts.assign(kind.index(), Interval::at_least(least)));
    }
    rule.puts
        .iter()
        .for_each(|put| facts.assign(put.kind.index(), Interval::at_least(put.count.into())));
    rule.fired.into_iter().for_each(|cell| facts.assign(cell, Interval::at_least(1)));
    facts
}

/// The action dependency graph. Both lists are by rule.
pub struct Dependencies {
    /// The actions that need something which it brings about. In an adventure, where most commands
    /// need little but the right room, those that need nothing which it rules out.
    pub followers: Vec<Vec<Id<Rule>>>,
    /// The endings that it may bring about.
    pub endings: Vec<Vec<Id<Goal>>>,
    /// False for an adventure.
    pub is_causal: bool,
}

impl Dependencies {
    pub fn of(net: &Net, conditions: &[Conditions]) -> Option<Self> {
        if net.rules.len() > MAX_PAIRED {
            return None;
        }
        if net.variables.find("you.in").is_none() {
            return Some(causes::graph(net, conditions));
        }
        let ranges = net.ranges();
        let tested: Vec<Vec<Cell>> = net.endings.iter().map(|it| cells_read(&it.tests)).collect();
        let mut graph = Self { followers: Vec::new(), endings: Vec::new(), is_causal: false };
        for (rule, ours) in net.rules.iter().zip(conditions) {
            let after = both(Some(Facts::none(&ranges)), ours.after.clone());
            let changes = rule.footprint().changes(net);
            let may_end = |ending: &Id<Goal>| {
                let mut tests = net.endings[*ending].tests.iter();
                changes.iter().any(|cell| tested[ending.index()].contains(cell))
                    && after
                        .clone()
                        .and_then(|it| tests.try_fold(it, |it, test| test.narrow(it, true)))
                        .is_some()
            };
            graph.endings.push(net.endings.ids().filter(may_end).collect());
            let may_follow = |(next, theirs): &(Id<Rule>, &Conditions)| {
                let pair = after.as_ref().zip(theirs.before.as_ref());
                !is_opening(&net.rules[*next])
                    && pair.is_some_and(|(after, before)| after.agrees_with(before))
            };
            graph
                .followers
                .push(net.rules.ids().zip(conditions).filter(may_follow).map(|it| it.0).collect());
        }
        Some(graph)
    }
}

/// Whether the rule fires before the first step, and never again.
fn is_opening(rule: &Rule) -> bool {
    let is_sure = rule.tests().next().is_none() && rule.takes.is_empty() && !rule.has_require;
    rule.is_instant && rule.times == Some(1) && is_sure
}
