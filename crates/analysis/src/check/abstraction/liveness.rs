//! Proves that an aim stays possible: an ending for a dead end, or what the author claims.
//!
//! One search finds all the states of an abstraction, and a game shows that the aim can be forced
//! from each. Where it cannot, the abstraction is refined along a way that might have led there.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use petriplot_engine::net::{Aim, Id, Rule};

use super::compiled::{Abstraction, Purpose};
use super::flaws::{Flaws, crowding};
use super::game::{Edge, Game, Terms};
use super::groups::Groups;
use super::precision::{Part, Precision};
use super::reach::{AT_A_STEP, Found, Goal, Last, Reach};
use super::step::{Stop, Successors};
use super::{Tracked, Verdict};
use crate::check::model::{Claim, Model};
use crate::check::relax::Relaxation;
use crate::check::search::Plays;
use crate::check::{Findings, Method, Question};
use crate::explore::{Budget, Limit};

/// Attempts are made for at most so many endings, besides the one for all of them.
const MOST_ENDINGS: usize = 8;
const MOST_WAYS: usize = 3;

/// In bytes.
const LARGE: usize = 4 << 20;

const COST_OF_A_WILL: u64 = 1000;
const COST_OF_TRACKING: u64 = 20;

pub struct Liveness<'a> {
    groups: Rc<Groups<'a>>,
    /// Holds in the states that the aim is to be possible from.
    during: Claim,
    endings: Vec<Stop>,
    /// Any of these will do. Each is done when all its parts are.
    attempts: Vec<Vec<Attempt<'a>>>,
    tracked: Tracked,
}

/// To show that some claim can be brought about from every state.
struct Attempt<'a> {
    aim: Claim,
    terms: Terms,
    /// What wins or, if it is feared, loses the game. The first that holds decides.
    stops: Vec<Stop>,
    precision: Precision,
    /// Rules that are tried whatever they touch: in a plot of turns, those that pass a turn.
    passes: Vec<Id<Rule>>,
    search: Option<Search<'a>>,
    /// See [`Purpose::is_crowded`].
    is_crowded: bool,
}

impl Attempt<'_> {
    fn bytes(&self) -> usize {
        self.search.as_ref().map_or(0, |it| it.reach.bytes + it.game.bytes)
    }
}

struct Search<'a> {
    of: Abstraction<'a>,
    reach: Reach,
    game: Game,
    /// The nodes of the game that the states of `reach` are, for so many of those.
    roots: Vec<(usize, usize)>,
    rooted: usize,
}

impl<'a> Liveness<'a> {
    /// `likely` has endings in the order in which they seem easy to come to, each with whether it
    /// may come to a player who does nothing.
    pub fn new(groups: Rc<Groups<'a>>, question: Question, likely: &[(usize, bool)]) -> Self {
        let (model, net) = (groups.model, groups.model.net);
        let of_tests = |tests| Claim::of_tests(&model.ranges, tests);
        let stops = |is_feared: &dyn Fn(usize) -> bool| -> Vec<Stop> {
            model.endings().enumerate().map(|(at, claim)| (claim, is_feared(at))).collect()
        };
        let endings = stops(&|_| false);
        let is_pass = |(_, it): &(Id<Rule>, &crate::check::model::Outline)| {
            net.turns && matches!(it.ready, Claim::Will(_, true))
        };
        let passes: Vec<_> = model.rules().filter(is_pass).map(|it| it.0).take(1).collect();
        let [active, idle] = [false, true].map(|is_idle| match question {
            Question::DeadEnd => Terms { is_idle, is_transient: model.transients(is_idle).into() },
            _ => Terms::default(),
        });
        let attempt = |aim: Claim, stops: Vec<Stop>, terms: &Terms| {
            let precision = playable(&groups, groups.to_confirm(&aim, false), terms);
            Attempt {
                aim,
                terms: terms.clone(),
                stops,
                precision,
                passes: passes.clone(),
                search: None,
                is_crowded: false,
            }
        };
        let winning = |aim: Claim, stops: Vec<Stop>, terms: &Terms| {
            attempt(aim.clone(), [(aim, false)].into_iter().chain(stops).collect(), terms)
        };
        let mut attempts = Vec::new();
        let during = match question {
            Question::Lost(claim) => {
                attempts.push(vec![match &net.possibilities[claim].aim {
                    Aim::Ending(it) => attempt(
                        endings[it.index()].0.clone(),
                        stops(&|at| at != it.index()),
                        &active,
                    ),
                    Aim::Tests(tests) => winning(of_tests(tests), stops(&|_| true), &active),
                }]);
                of_tests(&net.possibilities[claim].during)
            }
            _ => {
                let aims = |&(ending, _): &(usize, bool)| ways(model, &endings[ending].0);
                let likely = likely.iter().take(MOST_ENDINGS);
                // Many a story with no clock is lost to hunger or debt by doing nothing.
                let each = likely.flat_map(|it| {
                    let terms = (it.1 && !net.turns).then_some(&idle).into_iter().chain([&active]);
                    terms.flat_map(move |terms| aims(it).into_iter().map(move |it| (it, terms)))
                });
                for (aim, terms) in each {
                    // What cannot be undone can be seen to part by part, and the rest last.
                    let (lasting, rest): (Vec<_>, Vec<_>) = aim
                        .conjuncts()
                        .iter()
                        .cloned()
                        .partition(|it| model.movers.cannot_undo(it));
                    let rest = (!rest.is_empty()).then(|| Claim::all(rest));
                    attempts.push(
                        lasting
                            .into_iter()
                            .chain(rest)
                            .map(|it| winning(it, endings.clone(), terms))
                            .collect(),
                    );
                }
                attempts.extend(
                    (endings.len() > 1)
                        .then(|| vec![attempt(model.goal(question), endings.clone(), &active)]),
                );
                // Those that start alike would only do the same work.
                let mut seen = BTreeSet::new();
                attempts.retain(|parts| {
                    seen.insert(Vec::from_iter(
                        parts.iter().map(|it| (it.precision.clone(), it.terms.is_idle)),
                    ))
                });
                Claim::surely(true)
            }
        };
        Self { groups, during, endings, attempts, tracked: Tracked::default() }
    }

    pub fn bytes(&self) -> usize {
        self.attempts.iter().flatten().map(Attempt::bytes).sum()
    }

    /// Goes on from where it last stopped. It is refuted by the end of a real play from which the
    /// aim looks out of reach, which proves nothing yet.
    pub fn go_on(
        &mut self,
        (plays, relaxation): (&mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &Budget,
    ) -> Verdict {
        plays.method = Method::Guided;
        let (mut attempts, mut suspect, mut is_proved) =
            (std::mem::take(&mut self.attempts), None, false);
        let (count, mut place) = (attempts.len(), 0);
        // One that has grown large makes way for those that have not.
        attempts.sort_by_key(|parts| parts.last().map(|it| (it.bytes() / LARGE + 1).ilog2()));
        attempts.retain_mut(|parts| {
            place += 1;
            let share = if count == 1 { 1 } else { (place * place + 1).min(2 * count as u64) };
            // One that is slow even to list its states seldom comes through.
            let is_slow = parts
                .last()
                .and_then(|it| it.search.as_ref())
                .is_some_and(|it| it.game.nodes.is_empty() && it.reach.bears_crowds);
            let share = if is_slow && count > 1 { 3 * share } else { share.div_ceil(2) };
            let mut budget = budget.ration(budget.work() / share, budget.memory() / count);
            while let Some(attempt) = parts.last_mut().filter(|_| !is_proved) {
                match self.round(attempt, (plays, relaxation), findings, &mut budget) {
                    Ok(None) => {}
                    Ok(Some(Verdict::Proved(Method::Game(tracked)))) => {
                        parts.pop();
                        self.tracked.add(tracked);
                    }
                    Ok(Some(Verdict::Refuted(end))) => {
                        suspect = Some(end);
                        return false;
                    }
                    Ok(Some(_)) | Err(Limit::Memory) => return false,
                    Err(_) => {
                        return true;
                    }
                }
            }
            is_proved = true;
            true
        });
        self.attempts = attempts;
        match suspect {
            _ if is_proved => Verdict::Proved(Method::Game(self.tracked.clone())),
            Some(end) => Verdict::Refuted(end),
            None if self.attempts.is_empty() => Verdict::Hopeless,
            None => Verdict::Open,
        }
    }

    /// Plays the game on one abstraction, and refines it. None if that is to be done again.
    fn round(
        &self,
        attempt: &mut Attempt<'a>,
        (plays, relaxation): (&mut Plays, &Relaxation),
        findings: &mut Findings,
        budget: &mut Budget,
    ) -> Result<Option<Verdict>, Limit> {
        let (groups, net) = (&self.groups, self.groups.model.net);
        let Attempt { aim, terms, stops, precision, passes, search, is_crowded } = attempt;
        if search.is_none() {
            budget.spend(20 + net.rules.len() + net.tested_cells / 2)?;
        }
        let Search { of, reach, game, roots, rooted } = search.get_or_insert_with(|| {
            let claims: Vec<&Claim> = stops.iter().map(|it| &it.0).chain([&self.during]).collect();
            let purpose = Purpose {
                claims: &claims,
                rules: passes,
                is_dead: &relaxation.is_dead,
                is_for_a_game: true,
                is_crowded: *is_crowded,
            };
            let ((reach, roots, rooted), game) = (Default::default(), Game::on(terms.clone()));
            Search { of: Abstraction::new(groups, precision, &purpose), reach, game, roots, rooted }
        });
        let nowhere = Goal::State(Claim::surely(false));
        let more = if let Found::Crowd(rules) =
            reach.run((of, &self.endings), &nowhere, None, budget)?
        {
            reach.bears_crowds = true;
            let more = crowding(groups, &rules);
            if of.may_interleave {
                *is_crowded = true;
                Precision::default()
            } else if precision.includes(&more) {
                return Ok(None);
            } else {
                more
            }
        } else {
            let mut next = Successors::new(of, stops);
            let is_under = Claim::all(
                self.endings.iter().map(|it| it.0.clone().denied()).chain([self.during.clone()]),
            );
            while *rooted < reach.states() {
                let (key, row) = reach.state(*rooted);
                if next.branch.at.decode(key, row) == AT_A_STEP {
                    let guard = next.branch.at.guard(&is_under, None);
                    next.each_branch(budget, |next, _| {
                        let root = next
                            .branch
                            .assume(&guard, true)
                            .map(|()| game.add_root(&next.branch.at));
                        roots.extend(root.zip(Some(*rooted)));
                        Ok(None::<()>)
                    })?;
                }
                *rooted += 1;
            }
            game.solve(&mut next, budget)?;
            let Some(&(root, state)) = roots.iter().find(|it| !game.nodes[it.0].is_won) else {
                return Ok(Some(Verdict::Proved(Method::Game(Tracked::of(of, reach.states())))));
            };
            let is_new = |it: &Precision| !precision.includes(it);
            let (needs, has_way) = self.needs(game, root, (aim, stops), (of, precision));
            let mut needs =
                needs.into_iter().map(|it| with_exact_tokens(groups, it)).filter(is_new);
            let first = needs.next();
            if let Some(more) = first.clone().filter(|_| has_way) {
                more
            } else if terms.is_idle && !has_way {
                return Ok(Some(Verdict::Hopeless));
            } else {
                let way = reach.way(
                    state,
                    Last::State(&is_under),
                    &mut Successors::new(of, &self.endings),
                    budget,
                )?;
                let (mut flaws, start) = (Flaws::new(of, precision, &is_under), plays.start());
                let tell = &mut |mishap, view: petriplot_engine::step::View| {
                    flaws.note(mishap, view);
                };
                match plays.follow((&start, &way.timetable), None, tell, findings, budget)? {
                    Some(end) if !has_way => return Ok(Some(Verdict::Refuted(end))),
                    _ => {}
                }
                let flaws =
                    flaws.finish(&way).flaws.into_iter().map(|it| with_exact_tokens(groups, it));
                let Some(more) = flaws.min_by_key(|it| groups.cost(it, precision)).or(first) else {
                    return Ok(Some(Verdict::Hopeless));
                };
                more
            }
        };
        *precision = playable(groups, more.with(precision), terms);
        *search = None;
        Ok(None)
    }

    /// What might win the game from a lost node, the likeliest first; and whether even a helpful
    /// opponent would let it be won.
    fn needs(
        &self,
        game: &Game,
        root: usize,
        (aim, stops): (&Claim, &[Stop]),
        (of, known): (&Abstraction, &Precision),
    ) -> (Vec<Precision>, bool) {
        let (groups, model) = (&self.groups, self.groups.model);
        let to_learn = Vec::from_iter(model.rules().map(|(id, it)| {
            let more = of.is_relevant[id.index()].then(|| groups.to_confirm(&it.ready, false));
            let more = more.filter(|it| !known.includes(it));
            more.map_or(0, |it| COST_OF_TRACKING * u64::from(groups.cost(&it, known)))
        }));
        // The way with the fewest wills and the least to track, by Dijkstra's algorithm. Its end is
        // one more node.
        let end = game.nodes.len();
        let (mut came_by, mut costs) = (vec![None; end + 1], vec![u64::MAX; end + 1]);
        let mut open = BinaryHeap::from([Reverse((0, root))]);
        costs[root] = 0;
        while let Some(Reverse((cost, node))) = open.pop().filter(|it| it.0.1 != end) {
            let moves = if cost == costs[node] { &game.nodes[node].moves[..] } else { &[] };
            for (at, it) in moves.iter().enumerate() {
                let cost = cost + if it.is_idle { 1 } else { COST_OF_A_WILL };
                let edges = it.edges.iter().filter_map(|edge| {
                    edge.to
                        .ok()
                        .map(|to| (if game.nodes[to].is_won { end } else { to }, Some(edge)))
                });
                for (to, edge) in it.may_win.then_some((end, None)).into_iter().chain(edges) {
                    let fired = edge.iter().flat_map(|it| &it.fired);
                    let cost = cost + fired.map(|it| to_learn[it.index()]).sum::<u64>();
                    if cost < costs[to] {
                        (costs[to], came_by[to]) = (cost, Some((node, at, edge)));
                        open.push(Reverse((cost, to)));
                    }
                }
            }
        }
        let last = came_by[end];
        let way: Vec<_> = std::iter::successors(last, |it| came_by[it.0]).collect();
        let is_lost =
            |edge: &&Edge| !edge.to.is_ok_and(|to| game.nodes[to].is_won || edge.is_progress);
        let aside =
            || way.iter().flat_map(|it| &game.nodes[it.0].moves[it.1].edges).filter(is_lost);
        let on_way: BTreeSet<_> =
            way.iter().filter_map(|it| it.2).flat_map(|it| &it.fired).copied().collect();
        let in_way: BTreeSet<_> = aside().flat_map(|it| &it.fired).copied().collect();
        // A plot of turns has no moves at all until some will is sure to be offered.
        let all: BTreeSet<_> =
            model.net.rules.ids().filter(|it| of.is_relevant[it.index()]).collect();
        let to_know = |rules: &BTreeSet<Id<Rule>>, refute: bool, ages: bool| {
            rules.iter().fold(Precision::default(), |all, &rule| {
                let ready = &model.rule(rule).ready;
                let all = all.with(&groups.to_confirm(ready, ages)).with(&groups.to_perform(rule));
                if refute { all.with(&groups.to_refute(ready, ages)) } else { all }
            })
        };
        let stopped = |ages: bool| {
            let stops =
                aside().filter_map(|it| it.to.err()).map(|it| groups.to_refute(&stops[it].0, ages));
            stops.fold(Precision::default(), |all, it| all.with(&it))
        };
        let needs = vec![
            to_know(&on_way, false, false),
            to_know(&in_way, true, false).with(&stopped(false)),
            groups.to_refute(&self.during, true),
            to_know(&on_way, true, true).with(&groups.to_confirm(aim, true)),
            to_know(&in_way, true, true).with(&stopped(true)),
            to_know(&all, true, false),
        ];
        (needs, last.is_some())
    }
}

/// The claim, and before that once with each part of its first `any`, since one of those is often
/// far simpler. Not so for an `any` that holds for good, which is seen to by itself.
fn ways(model: &Model, claim: &Claim) -> Vec<Claim> {
    let parts = claim.conjuncts();
    let first = parts.iter().enumerate().find_map(|(at, part)| match part {
        Claim::Any(ways) if ways.len() <= MOST_WAYS && !model.movers.cannot_undo(part) => {
            Some((at, ways))
        }
        _ => None,
    });
    let Some((at, ways)) = first else { return vec![claim.clone()] };
    let with = |way| Claim::all(parts[..at].iter().chain([way]).chain(&parts[at + 1..]).cloned());
    ways.iter().map(with).chain([claim.clone()]).collect()
}

/// With all that decides when the world changes what is tracked. One who only waits
/// outlasts much of that, and so is told of it as the need arises.
fn playable(groups: &Groups, precision: Precision, terms: &Terms) -> Precision {
    let rules = &groups.model.net.rules;
    // The ends of all that a busy person can do would bring in the whole plot.
    let is_errand = |rule: &Rule| {
        let mut taken = rule.takes.iter().flat_map(|it| it.pattern.cells());
        rule.is_instant && taken.any(|cell| groups.all[groups.of[cell]].is_busy())
    };
    let goes_on = |it| rules[it].spends.is_empty() && !terms.is_idle && !is_errand(&rules[it]);
    groups.with_routine(with_exact_tokens(groups, precision), goes_on)
}

/// The player can count only on the tokens that are sure to be there, and on waits that are sure
/// to end.
fn with_exact_tokens(groups: &Groups, precision: Precision) -> Precision {
    let more = precision.0.keys().flat_map(|part| match *part {
        Part::Most(group) | Part::Least(group) if groups.is_kind(groups.all[group].cells[0]) => {
            vec![Part::Most(group), Part::Least(group)]
        }
        Part::Age(group) => vec![Part::Urgency(group)],
        _ => Vec::new(),
    });
    more.collect::<Precision>().with(&precision)
}
