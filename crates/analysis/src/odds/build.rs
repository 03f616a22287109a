//! Builds the Markov decision process: visits every state, and records each decision with the
//! distribution that follows it.

use petriplot_engine::net::{Habits, Id, Net, Player, Rule, Test, Will, wills_asked};
use petriplot_engine::step::{Known, Scheduler, State, View, habits, ln_choose};
use petriplot_syntax::plot::{Firing, Resolve};

use super::game::{Game, Kind, LotteryBuilder, NodeId};
use super::race::{Case, Race, Shares};
use super::weigher::Weigher;
use crate::explore::{
    Budget, Canonicaliser, Limit, Openings, StateId, Stop, Store, Trail, expire_waits, openings,
};

/// A step is treated as a [`Race`] if at least `fewest_entrants` of its wills suit one.
pub fn build(
    net: &Net,
    player: Id<Player>,
    fewest_entrants: usize,
    budget: &mut Budget,
) -> Result<Game, Stop> {
    let mut map = PartialGame {
        canon: Canonicaliser::for_verdicts(net),
        store: Store::new(net),
        nodes: Vec::new(),
        game: Game::default(),
        budget,
    };
    let (start, mut luck) = (map.game.reserve(), LotteryBuilder::new(1.0));
    let Openings { ways, stopped, .. } = openings(net, map.budget);
    stopped.map_or(Ok(()), Err)?;
    for mut way in ways {
        luck.add(map.node(&mut way.state)?, way.p);
    }
    map.game.define(start, Kind::Choice, vec![luck]);
    let (habits, shares) = (habits(net, player), Shares::default());
    let stepper = Stepper { weigher: Weigher::new(habits.likes.to_vec()), ..Stepper::default() };
    let mut builder = GameBuilder { net, habits, fewest_entrants, map, stepper, shares };
    let (mut state, mut id) = (State::default(), 0);
    while let Some(&node) = builder.map.nodes.get(id) {
        builder.map.store.fetch(id as StateId, &mut state);
        builder.expand(node, &state)?;
        id += 1;
    }
    Ok(builder.map.game)
}

/// The game so far, and each state's node in it.
struct PartialGame<'a> {
    canon: Canonicaliser<'a>,
    store: Store,
    nodes: Vec<NodeId>,
    game: Game,
    budget: &'a mut Budget,
}

impl PartialGame<'_> {
    fn node(&mut self, state: &mut State) -> Result<NodeId, Limit> {
        self.canon.apply(state);
        let id = self.store.insert(state, self.budget)? as usize;
        if id == self.nodes.len() {
            self.nodes.push(self.game.reserve());
        }
        self.spend(0).map(|()| self.nodes[id])
    }

    /// Counts a piece of work, with so many bytes in use besides the game's.
    fn spend(&mut self, bytes: usize) -> Result<(), Limit> {
        self.budget.tick()?;
        self.budget.allow(self.store.len(), self.store.bytes() + self.game.bytes() + bytes)
    }
}

/// A state with the waits that run out in the step decided, and the probability of that.
struct Expired {
    p: f64,
    state: State,
    due: Vec<Id<Rule>>,
}

#[derive(Default)]
struct Stepper {
    weigher: Weigher,
    scheduler: Scheduler,
    next: State,
}

impl Stepper {
    /// Tries each way that the step can go with the weigher's wills.
    fn each(
        &mut self,
        net: &Net,
        expired: &Expired,
        map: &mut PartialGame,
        mut visit: impl FnMut(&Weigher, Option<Id<Rule>>, NodeId, &mut Game),
    ) -> Result<(), Stop> {
        self.weigher.restart(expired.p);
        loop {
            self.next.clone_from(&expired.state);
            self.scheduler
                .step(net, &mut self.next, &expired.due, &mut self.weigher)
                .map_err(Stop::Halted)?;
            let to = map.node(&mut self.next)?;
            visit(&self.weigher, self.scheduler.outcome.turns.first().copied(), to, &mut map.game);
            if !self.weigher.advance(expired.p) {
                return Ok(());
            }
        }
    }

    /// Adds all that can follow to `lottery`. Each `ask` on the way becomes a node.
    fn fill(
        &mut self,
        net: &Net,
        expired: &Expired,
        map: &mut PartialGame,
        lottery: &mut LotteryBuilder,
    ) -> Result<(), Stop> {
        let (mut asks, mut path) =
            (Vec::<(NodeId, Vec<LotteryBuilder>)>::new(), Vec::<usize>::new());
        self.each(net, expired, map, |weigher, _, to, game| {
            let mut add = |asks: &mut Vec<(NodeId, Vec<LotteryBuilder>)>,
                           after: Option<(usize, usize)>,
                           to,
                           p| match after {
                Some((ask, answer)) => asks[ask].1[answer].add(to, p),
                None => lottery.add(to, p),
            };
            let mut after = None;
            for (depth, ask) in weigher.asks.iter().enumerate() {
                if ask.is_new {
                    let node = game.reserve();
                    add(&mut asks, after, node, ask.p);
                    path.splice(depth.., [asks.len()]);
                    asks.push((node, vec![LotteryBuilder::default(); ask.options]));
                }
                asks[path[depth]].1[ask.answer].share = ask.share;
                after = Some((path[depth], ask.answer));
            }
            add(&mut asks, after, to, weigher.p);
        })?;
        asks.into_iter().for_each(|(node, answers)| map.game.define(node, Kind::Choice, answers));
        Ok(())
    }
}

struct GameBuilder<'a> {
    net: &'a Net,
    habits: &'a Habits,
    fewest_entrants: usize,
    map: PartialGame<'a>,
    stepper: Stepper,
    shares: Shares,
}

impl GameBuilder<'_> {
    fn expand(&mut self, node: NodeId, state: &State) -> Result<(), Stop> {
        let net = self.net;
        let view = View { net, state };
        if let Some(ending) = view.ending() {
            self.map.game.define(node, Kind::End(ending), Vec::new());
            return Ok(());
        }
        let expiries = self.expiries(state)?;
        if net.turns {
            return self.turn(node, view, expiries);
        }
        let mut due: Vec<Id<Rule>> =
            expiries.iter().flat_map(|expired| &expired.due).copied().collect();
        due.sort_unstable();
        due.dedup();
        let (mut entrants, mut others) = sort_wills(net, &due);
        if entrants.len() < self.fewest_entrants {
            others.append(&mut entrants);
        }
        let (mut lotteries, mut races, mut subsets) = (Vec::new(), Vec::new(), Trail::default());
        loop {
            let (mut share, wills) = (1.0, &mut self.stepper.weigher.wills);
            wills.clone_from(&entrants);
            for &will in &others {
                let (is_on, p) = (subsets.choose(2) == 1, self.habits.want(view, will));
                share *= if is_on { p } else { 1.0 - p };
                wills.extend(is_on.then_some(will));
            }
            if entrants.is_empty() {
                let mut lottery = LotteryBuilder::new(share);
                expiries.iter().try_for_each(|expired| {
                    self.stepper.fill(net, expired, &mut self.map, &mut lottery)
                })?;
                lotteries.push(lottery);
            } else {
                races.push(self.race(view, &expiries, &entrants, share, &mut lotteries)?);
            }
            self.map.spend(lotteries.len() * (expiries.len() + 8) * 16)?;
            if !subsets.advance() {
                break;
            }
        }
        let kind = if races.is_empty() { Kind::Choice } else { Kind::Races(races.into()) };
        self.map.game.define(node, kind, lotteries);
        Ok(())
    }

    fn expiries(&mut self, state: &State) -> Result<Vec<Expired>, Limit> {
        let (net, mut expiries, mut trail) = (self.net, Vec::new(), Trail::default());
        loop {
            let (mut state, mut p) = (state.clone(), 1.0);
            expire_waits(net, &mut state, |tokens, each| {
                let count = trail.choose(tokens as usize + 1) as u32;
                p *= binomial(tokens, count, each);
                count
            });
            let view = View { net, state: &state };
            let due =
                net.rules.ids().filter(|&rule| view.is_due(&net.rules[rule], &mut Known)).collect();
            let bytes = size_of_val(&*state.cells) + size_of_val(&*state.young) + 256;
            expiries.push(Expired { p, state, due });
            self.map.spend(expiries.len() * bytes)?;
            if !trail.advance() {
                return Ok(expiries);
            }
        }
    }

    /// A player who takes turns learns from the refusals which wills are on offer, so here the
    /// waits are decided before the player chooses.
    fn turn(&mut self, node: NodeId, view: View, mut expiries: Vec<Expired>) -> Result<(), Stop> {
        let (net, is_certain) = (self.net, expiries.len() == 1);
        let (mut luck, mut offered) = (LotteryBuilder::new(1.0), Vec::new());
        for expired in &mut expiries {
            let choice = if is_certain { node } else { self.map.game.reserve() };
            luck.add(choice, std::mem::replace(&mut expired.p, 1.0));
            View { net, state: &expired.state }.turns_on_offer(
                &expired.due,
                &mut Known,
                &mut offered,
            );
            let want = |&will: &Id<Will>| self.habits.want(view, will);
            let (wanted, mut lotteries) = (offered.iter().map(want).sum::<f64>(), Vec::new());
            for will in &offered {
                let mut lottery =
                    LotteryBuilder::new(if wanted > 0.0 { want(will) / wanted } else { 0.0 });
                self.stepper.weigher.wills = vec![*will];
                self.stepper.fill(net, expired, &mut self.map, &mut lottery)?;
                lotteries.push(lottery);
            }
            self.map.game.define(choice, Kind::Choice, lotteries);
        }
        if !is_certain {
            self.map.game.define(node, Kind::Choice, vec![luck]);
        }
        Ok(())
    }

    /// One pass with every entrant on tells where each rule leads, whoever else is in the race.
    fn race(
        &mut self,
        view: View,
        expiries: &[Expired],
        entrants: &[Id<Will>],
        share: f64,
        lotteries: &mut Vec<LotteryBuilder>,
    ) -> Result<Race, Stop> {
        let (net, mut cases) = (self.net, Vec::<Case>::new());
        let entrant =
            |rule: Id<Rule>| entrants.iter().position(|will| net.rules[rule].spends.contains(will));
        for expired in expiries {
            let mut idle = Vec::new();
            let is_sure_to_fire =
                expired.due.iter().any(|&rule| net.rules[rule].open_tests.is_empty());
            if !is_sure_to_fire {
                let quiet = Expired { p: 1.0, state: expired.state.clone(), due: Vec::new() };
                self.stepper
                    .each(net, &quiet, &mut self.map, |it, _, to, _| idle.push((to, it.p)))?;
            }
            self.stepper.each(
                net,
                expired,
                &mut self.map,
                |Weigher { field, p, .. }, fired, to, _| {
                    if field.is_new {
                        let mut case = Case {
                            first: lotteries.len(),
                            standing: 0.0,
                            entrants: vec![0.0; entrants.len()],
                        };
                        for it in &field.contenders {
                            *entrant(it.rule)
                                .map_or(&mut case.standing, |will| &mut case.entrants[will]) +=
                                it.weight;
                        }
                        lotteries.resize_with(
                            case.first + Case::ENTRANTS + entrants.len(),
                            LotteryBuilder::default,
                        );
                        if case.standing == 0.0 {
                            let lottery = &mut lotteries[case.first + Case::IDLE];
                            idle.iter().for_each(|&(to, p)| lottery.add(to, field.p * p));
                        }
                        cases.push(case);
                    }
                    if let (Some(rule), Some(case)) = (fired, cases.last()) {
                        let total: f64 = field.contenders.iter().map(|it| it.weight).sum();
                        let place =
                            entrant(rule).map_or(Case::STANDING, |will| Case::ENTRANTS + will);
                        lotteries[case.first + place].add(to, p * total);
                    }
                },
            )?;
        }
        let wants: Vec<f64> = entrants.iter().map(|&will| self.habits.want(view, will)).collect();
        for case in &cases {
            self.map.spend(lotteries.len() * 128)?;
            for (lottery, part) in
                lotteries[case.first..].iter_mut().zip(self.shares.of(case, &wants))
            {
                lottery.share = share * part;
            }
        }
        Ok(Race { cases })
    }
}

/// The wills that have a say among the `due` rules: those that suit a race, and the others.
fn sort_wills(net: &Net, due: &[Id<Rule>]) -> (Vec<Id<Will>>, Vec<Id<Will>>) {
    let (mut entrants, mut others, mut has_ask) = (Vec::new(), Vec::new(), false);
    for rule in due.iter().map(|&rule| &net.rules[rule]) {
        let Rule {
            open_tests,
            conflicts,
            // Any two that differ rule out a race, below.
            priority: _,
            // The scheduler has weighed these, with no will, to find that the rule is due.
            times: _,
            fired: _,
            weight: _,
            is_instant: _,
            needs: _,
            state_tests: _,
            takes: _,
            binding: _,
            has_require: _,
            // These come into it after the race.
            still: _,
            clears: _,
            puts: _,
            body: _,
            spends: _,
            writes: _,
            reads: _,
            // These have no bearing on the odds.
            origin: _,
            site: _,
            trigger_of: _,
            is_hidden: _,
        } = rule;
        let conflicts = conflicts.iter().map(|&conflict| &net.conflicts[conflict]);
        let contested: Vec<_> = conflicts
            .filter(|it| it.between.iter().filter(|it| due.contains(it)).count() > 1)
            .collect();
        has_ask |= contested.iter().any(|conflict| conflict.resolve == Resolve::Ask);
        others.extend(contested.iter().flat_map(|conflict| wills_asked(&conflict.tests)));
        let is_plain_test = |test: &Test| test.will().is_some();
        match wills_asked(open_tests)[..] {
            [will] if contested.is_empty() && open_tests.iter().any(is_plain_test) => {
                entrants.push(will)
            }
            ref wills => others.extend(wills),
        }
    }
    // A player who answers an `ask` sees which rules are ready, so their wills are not independent.
    if net.firing == Firing::All || net.has_priorities || has_ask {
        others.append(&mut entrants);
    }
    for wills in [&mut entrants, &mut others] {
        wills.sort_unstable();
        wills.dedup();
    }
    entrants.retain(|will| !others.contains(will));
    (entrants, others)
}

/// The probability that exactly `count` of `tokens` succeed, if each does with probability `each`.
fn binomial(tokens: u32, count: u32, each: f64) -> f64 {
    match (tokens, count) {
        (1, 0) => 1.0 - each,
        (1, _) => each,
        _ => {
            let (hits, misses) = (f64::from(count), f64::from(tokens - count));
            libm::exp(
                ln_choose(tokens, count) + hits * libm::log(each) + misses * libm::log1p(-each),
            )
        }
    }
}
