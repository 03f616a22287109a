//! Finds the wills of a step that are rivals, so that their subsets need not be tried.
//!
//! In a *contest* at most one of the rules fires, or comes through their conflict, and what follows
//! depends on that winner alone. A will that does nothing but make some of its rules ready is an
//! *entrant*. Where only entrants can beat each other by luck, every set of them is a mixture of
//! single ones: that is a [`Menu`]. Otherwise it may pay to enter several, in a [`super::race`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petriplot_engine::net::{Conflict, Habits, Id, Net, Rule, Test, Will, wills_asked};
use petriplot_engine::step::{Known, OnlyTokens, Scheduler, State, View};
use petriplot_syntax::plot::{Firing, Resolve};

use super::build::Expired;
use super::game::both;
use super::race::{Case, Shares};
use crate::explore::{Budget, Limit, TakeMemo, Trail, linked_to};

/// With fewer entrants, trying their subsets is quicker.
pub const FEWEST_ENTRANTS: usize = 2;

/// The wills that have a say in a step.
#[derive(Default)]
pub struct StepWills {
    pub menus: Vec<Menu>,
    pub race: Option<Field>,
    /// Every subset of these is tried.
    pub others: Vec<Id<Will>>,
}

/// The sets of a contest's wills that are worth trying, each with how likely the simulated player
/// is to come to the same.
pub type Menu = Vec<(Vec<Id<Will>>, f64)>;

/// Who takes part in a race. Both lists are in order.
#[derive(Clone, Default)]
pub struct Field {
    pub entrants: Vec<Id<Will>>,
    pub rules: Vec<Id<Rule>>,
    /// None if the turns decide it.
    pub conflict: Option<Id<Conflict>>,
}

impl Field {
    pub fn has_rule(&self, rule: Id<Rule>) -> bool {
        self.rules.binary_search(&rule).is_ok()
    }

    /// The place of the entrant that makes the rule ready, if one does.
    pub fn entrant(&self, rule: &Rule) -> Option<usize> {
        self.entrants.binary_search(&rule.open_tests.iter().find_map(Test::will)?).ok()
    }
}

struct Contest {
    conflict: Option<Id<Conflict>>,
    members: Vec<Member>,
}

#[derive(Clone, Copy)]
struct Member {
    rule: Id<Rule>,
    /// A higher one always wins.
    rank: i64,
    /// The one will that it needs, if no other conflict has a say in whether it wins.
    will: Option<Id<Will>>,
}

/// Each entrant's rules.
type Entrants = BTreeMap<Id<Will>, Vec<Member>>;

pub struct Sorter<'a> {
    net: &'a Net,
    habits: &'a Habits,
    fewest_entrants: usize,
    pub shares: Shares,
    takes: TakeMemo,
    scheduler: Scheduler,
}

impl<'a> Sorter<'a> {
    pub fn new(net: &'a Net, habits: &'a Habits, fewest_entrants: usize) -> Self {
        let (shares, scheduler) = Default::default();
        Self { net, habits, fewest_entrants, shares, takes: TakeMemo::new(net), scheduler }
    }

    pub fn sort(
        &mut self,
        view: View,
        expiries: &[Expired],
        budget: &mut Budget,
    ) -> Result<StepWills, Limit> {
        let net = self.net;
        let due = sorted(expiries.iter().flat_map(|expired| &expired.due).copied());
        let rules = || due.iter().map(|&rule| &net.rules[rule]);
        let mut contested = sorted(rules().flat_map(|rule| &rule.conflicts).copied());
        contested.retain(|&id| due_among(&net.conflicts[id], &due).nth(1).is_some());
        let of_conflicts = contested.iter().flat_map(|&id| &net.conflicts[id].tests);
        let mut asked = wills_asked(rules().flat_map(|rule| &rule.open_tests).chain(of_conflicts));
        asked.sort_unstable();
        let mut wills = StepWills { others: sorted(asked.iter().copied()), ..StepWills::default() };
        if wills.others.len() < self.fewest_entrants {
            return Ok(wills);
        }
        // A player who answers an `ask` sees which rules are ready, but not who wins a race.
        let has_ask = contested.iter().any(|&id| net.conflicts[id].resolve == Resolve::Ask);
        let mut contests = self.conflicts(&due, &contested, expiries);
        contests.extend(self.turns(&due, &contested));
        let mut placed = Vec::new();
        for contest in contests {
            let entrants = contest.entrants(&asked);
            let menu = contest.for_a_menu(net, &entrants, expiries);
            let field = contest.for_a_race(net, &entrants).filter(|it| {
                let so_far = wills.race.as_ref().map_or(0, |it| it.entrants.len());
                !has_ask && it.entrants.len() > menu.len().max(so_far)
            });
            if field.as_ref().map_or(menu.len(), |it| it.entrants.len()) < self.fewest_entrants
                || !self.is_exclusive(&contest, expiries, budget)?
            {
                continue;
            }
            if field.is_some() {
                wills.race = field;
            } else {
                wills.menus.push(self.menu(view, &contest, &menu));
                placed.extend(menu.into_keys());
            }
        }
        let placed = sorted(wills.race.iter().flat_map(|it| &it.entrants).copied().chain(placed));
        wills.others.retain(|will| placed.binary_search(will).is_err());
        Ok(wills)
    }

    /// The conflicts that are sure to apply, and share no rule with another.
    fn conflicts(
        &self,
        due: &[Id<Rule>],
        contested: &[Id<Conflict>],
        expiries: &[Expired],
    ) -> Vec<Contest> {
        let net = self.net;
        let contest = |&id: &Id<Conflict>| {
            let conflict @ Conflict { tests, resolve, .. } = &net.conflicts[id];
            let applies = |it: &Expired| View { net, state: &it.state }.all_hold(tests, &mut Known);
            let member = |(place, rule): (usize, Id<Rule>)| {
                let mut others = net.rules[rule].conflicts.iter().filter(|&&it| it != id);
                let rank = if *resolve == Resolve::First { -(place as i64) } else { 0 };
                let member = Member { rule, rank, will: sole_will(&net.rules[rule]) };
                (!others.any(|it| contested.contains(it))).then_some(member)
            };
            let members =
                due_among(conflict, due).enumerate().map(member).collect::<Option<_>>()?;
            (!tests.iter().any(Test::is_open) && expiries.iter().all(applies))
                .then_some(Contest { conflict: Some(id), members })
        };
        contested.iter().filter_map(contest).collect()
    }

    /// The groups of rules whose turns bear on each other. They may prove to be no contests.
    fn turns(&self, due: &[Id<Rule>], contested: &[Id<Conflict>]) -> Vec<Contest> {
        let net = self.net;
        let member = |&id: &Id<Rule>| {
            let rule = &net.rules[id];
            let is_free = !rule.conflicts.iter().any(|it| contested.contains(it));
            Member {
                rule: id,
                rank: rule.priority.into(),
                will: sole_will(rule).filter(|_| is_free),
            }
        };
        let mut left: Vec<Member> = due.iter().map(member).collect();
        let (mut contests, mut group) = (Vec::new(), Vec::new());
        while let Some(first) = left.iter().position(|it| it.will.is_some()) {
            let rule = |at: usize| &net.rules[left[at].rule];
            linked_to(first, left.len(), &mut group, |a, b| {
                net.firing == Firing::One || rule(a).interferes_with(rule(b))
            });
            group.sort_unstable();
            let members = group.iter().map(|&at| left[at]).collect();
            contests.push(Contest { conflict: None, members });
            group.iter().rev().for_each(|&at| _ = left.remove(at));
        }
        contests
    }

    /// Whether no rule of the contest can fire after another has, whatever tokens that took.
    fn is_exclusive(
        &mut self,
        contest: &Contest,
        expiries: &[Expired],
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let Self { net, takes, scheduler, .. } = self;
        if contest.conflict.is_some() || net.firing == Firing::One {
            return Ok(true);
        }
        let (mut state, mut trail) = (State::default(), Trail::default());
        for expired in expiries {
            let due: Vec<_> =
                contest.members.iter().filter(|it| expired.has_due(it.rule)).collect();
            for first in &due {
                trail.restart();
                loop {
                    budget.tick()?;
                    state.clone_from(&expired.state);
                    scheduler.clear();
                    takes.forget();
                    let mut tokens = OnlyTokens(|ways| trail.choose(ways));
                    let fired = scheduler.fire(net, &mut state, first.rule, &mut tokens);
                    let view = View { net, state: &state };
                    let can_follow = |it: &&Member| {
                        (it.rule != first.rule && it.rank <= first.rank)
                            && takes.can_take(view, it.rule)
                            && view.still_holds(&net.rules[it.rule], &mut Known)
                    };
                    if fired.is_err() || due.iter().any(can_follow) {
                        return Ok(false);
                    }
                    if !trail.advance() {
                        break;
                    }
                }
            }
        }
        Ok(true)
    }

    /// No will, each will alone, and, where the player is asked, all of them: the answer can then
    /// depend on the luck of the step.
    fn menu(&mut self, view: View, contest: &Contest, entrants: &Entrants) -> Menu {
        let Self { net, habits, shares, .. } = self;
        let asks = contest.conflict.is_some_and(|id| net.conflicts[id].resolve == Resolve::Ask);
        let weight = |it: &Member| match asks {
            true => habits.likes[it.rule.index()],
            false => view.weight(&net.rules[it.rule]),
        };
        let mut ranks = BTreeMap::<_, Vec<(Id<Will>, f64)>>::new();
        for (&will, rules) in entrants {
            let rank = rules.iter().map(|it| it.rank).max();
            let weight = rules.iter().filter(|it| Some(it.rank) == rank).map(weight).sum();
            ranks.entry(Reverse(rank)).or_default().push((will, weight));
        }
        // How likely it is that no will of a higher rank is on.
        let (mut menu, mut is_open) = (Menu::new(), 1.0);
        for peers in ranks.values() {
            let wants: Vec<f64> = peers.iter().map(|&(will, _)| habits.want(view, will)).collect();
            let entrants = peers.iter().map(|&(_, weight)| weight).collect();
            let shares = shares.of(&Case { first: 0, standing: 0.0, entrants }, &wants);
            for (&(will, weight), &share) in peers.iter().zip(&shares[Case::ENTRANTS..]) {
                menu.push((vec![will], both(is_open, both(share, weight))));
            }
            is_open = both(is_open, shares[Case::IDLE]);
        }
        menu.insert(0, (Vec::new(), is_open));
        menu.extend(asks.then(|| (entrants.keys().copied().collect(), 0.0)));
        menu
    }
}

impl Contest {
    /// `asked` has, in order, each will as often as the step's tests ask it.
    fn entrants(&self, asked: &[Id<Will>]) -> Entrants {
        let mut entrants = Entrants::new();
        for &member in &self.members {
            member.will.into_iter().for_each(|it| entrants.entry(it).or_default().push(member));
        }
        entrants.retain(|will, rules| {
            let from = asked.partition_point(|it| it < will);
            asked[from..].partition_point(|it| it == will) == rules.len()
        });
        entrants
    }

    /// Those whose rules are ready whatever the luck, and have no other rule as a peer.
    fn for_a_menu(&self, net: &Net, entrants: &Entrants, expiries: &[Expired]) -> Entrants {
        let is_sure = |it: &Member| {
            net.rules[it.rule].open_tests.len() == 1
                && expiries.iter().all(|expired| expired.has_due(it.rule))
        };
        let mut menu = entrants.clone();
        menu.retain(|_, rules| rules.iter().all(is_sure));
        loop {
            let is_outside = |it: &&Member| it.will.is_none_or(|will| !menu.contains_key(&will));
            let shared = sorted(self.members.iter().filter(is_outside).map(|it| it.rank));
            let before = menu.len();
            menu.retain(|_, rules| rules.iter().all(|it| shared.binary_search(&it.rank).is_err()));
            if menu.len() == before {
                return menu;
            }
        }
    }

    /// The rank with the most entrants. The turns see to those above and below it.
    fn for_a_race(&self, net: &Net, entrants: &Entrants) -> Option<Field> {
        if self.conflict.is_some_and(|id| net.conflicts[id].resolve != Resolve::Random) {
            return None;
        }
        let mut ranks = BTreeMap::<i64, Vec<Id<Will>>>::new();
        for (&will, rules) in entrants {
            if rules.iter().all(|it| it.rank == rules[0].rank) {
                ranks.entry(rules[0].rank).or_default().push(will);
            }
        }
        let (rank, entrants) = ranks.into_iter().max_by_key(|(_, wills)| wills.len())?;
        let rules = sorted(self.members.iter().filter(|it| it.rank == rank).map(|it| it.rule));
        Some(Field { entrants, rules, conflict: self.conflict })
    }
}

/// The will without which the rule is never ready, if it asks no other.
fn sole_will(rule: &Rule) -> Option<Id<Will>> {
    let Rule {
        open_tests,
        // A contest goes by these.
        conflicts: _,
        priority: _,
        weight: _,
        writes: _,
        reads: _,
        // The scheduler has weighed these, with no will, to find that the rule is due.
        times: _,
        fired: _,
        is_instant: _,
        needs: _,
        state_tests: _,
        // It weighs these at the rule's turn too, as `is_exclusive` has it do.
        takes: _,
        binding: _,
        has_require: _,
        still: _,
        body: _,
        // These come into it after the turns.
        clears: _,
        puts: _,
        spends: _,
        // These have no bearing on the odds.
        origin: _,
        site: _,
        trigger_of: _,
        is_hidden: _,
    } = rule;
    open_tests.iter().find_map(Test::will).filter(|_| wills_asked(open_tests).len() == 1)
}

fn due_among<'c>(conflict: &'c Conflict, due: &'c [Id<Rule>]) -> impl Iterator<Item = Id<Rule>> {
    conflict.between.iter().copied().filter(|rule| due.binary_search(rule).is_ok())
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
