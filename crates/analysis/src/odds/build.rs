//! Builds the Markov decision process: visits every state, and records each decision with the
//! distribution that follows it.

use foldhash::HashMap;
use petriplot_engine::net::{Habits, Id, Net, Player, Rule, Will};
use petriplot_engine::step::{Known, Scheduler, State, View, ln_choose};

use super::endings::EndingIndex;
use super::game::{Game, Kind, LotteryBuilder, NodeId, both};
use super::race::{Case, Race};
use super::rivals::{Field, Sorter, StepWills};
use super::weigher::Weigher;
use crate::explore::{
    Budget, Canonicaliser, Limit, Openings, StateId, Stop, Store, Trail, expire_waits, openings,
};

/// The subsets of rival wills are not tried if there are at least `fewest_entrants`.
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
    let (start, mut luck) = (map.game.reserve(0), LotteryBuilder::new(1.0));
    let Openings { ways, stopped, .. } = openings(net, map.budget);
    stopped.map_or(Ok(()), Err)?;
    for mut way in ways {
        luck.add(map.node(&mut way.state)?, way.p);
    }
    map.game.define(start, Kind::Choice, vec![luck]);
    let (habits, endings) = (&net.players[player].written, EndingIndex::new(net));
    let sorter = Sorter::new(net, habits, fewest_entrants);
    let stepper = Stepper { weigher: Weigher::new(habits.likes.to_vec()), ..Stepper::default() };
    let mut builder = GameBuilder { net, habits, endings, map, stepper, sorter };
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
            self.nodes.push(self.game.reserve(1));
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
pub struct Expired {
    p: f64,
    pub state: State,
    /// In order.
    pub due: Vec<Id<Rule>>,
}

impl Expired {
    pub fn has_due(&self, rule: Id<Rule>) -> bool {
        self.due.binary_search(&rule).is_ok()
    }
}

#[derive(Default)]
struct Stepper {
    weigher: Weigher,
    scheduler: Scheduler,
    next: State,
}

impl Stepper {
    /// Tries each way that the step can go with the weigher's wills. `visit` returns the bytes that
    /// it holds.
    fn each(
        &mut self,
        net: &Net,
        expired: &Expired,
        map: &mut PartialGame,
        mut visit: impl FnMut(&Weigher, NodeId, &mut Game) -> usize,
    ) -> Result<(), Stop> {
        self.weigher.restart(expired.p);
        loop {
            self.next.clone_from(&expired.state);
            self.scheduler
                .step(net, &mut self.next, &expired.due, &mut self.weigher)
                .map_err(Stop::Halted)?;
            let to = map.node(&mut self.next)?;
            let bytes = visit(&self.weigher, to, &mut map.game);
            map.budget.allow(map.store.len(), bytes)?;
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
        self.each(net, expired, map, |weigher, to, game| {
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
                    let node = game.reserve(0);
                    add(&mut asks, after, node, ask.p);
                    path.splice(depth.., [asks.len()]);
                    asks.push((node, vec![LotteryBuilder::default(); ask.options]));
                }
                asks[path[depth]].1[ask.answer].share = ask.share;
                after = Some((path[depth], ask.answer));
            }
            add(&mut asks, after, to, weigher.p);
            size_of_val(&*asks)
        })?;
        asks.into_iter().for_each(|(node, answers)| map.game.define(node, Kind::Choice, answers));
        Ok(())
    }
}

struct GameBuilder<'a> {
    net: &'a Net,
    habits: &'a Habits,
    endings: EndingIndex,
    map: PartialGame<'a>,
    stepper: Stepper,
    sorter: Sorter<'a>,
}

impl GameBuilder<'_> {
    fn expand(&mut self, node: NodeId, state: &State) -> Result<(), Stop> {
        let net = self.net;
        let view = View { net, state };
        if let Some(ending) = self.endings.ending(view) {
            self.map.game.define(node, Kind::End(ending), Vec::new());
            return Ok(());
        }
        let expiries = self.expiries(state)?;
        if net.turns {
            return self.turn(node, view, expiries);
        }
        let StepWills { menus, race, others } =
            self.sorter.sort(view, &expiries, self.map.budget)?;
        self.stepper.weigher.race.clone_from(&race);
        let (mut lotteries, mut races, mut subsets) = (Vec::new(), Vec::new(), Trail::default());
        loop {
            let (mut share, wills) = (1.0, &mut self.stepper.weigher.wills);
            wills.clear();
            wills.extend(race.iter().flat_map(|it| &it.entrants));
            for menu in &menus {
                let (chosen, p) = &menu[subsets.choose(menu.len())];
                share = both(share, *p);
                wills.extend(chosen);
            }
            for &will in &others {
                let (is_on, p) = (subsets.choose(2) == 1, self.habits.want(view, will));
                share = both(share, if is_on { p } else { 1.0 - p });
                wills.extend(is_on.then_some(will));
            }
            wills.sort_unstable();
            if let Some(field) = &race {
                races.push(self.race(view, &expiries, field, share, &mut lotteries)?);
            } else {
                let mut lottery = LotteryBuilder::new(share);
                expiries.iter().try_for_each(|expired| {
                    self.stepper.fill(net, expired, &mut self.map, &mut lottery)
                })?;
                lotteries.push(lottery);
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
            let choice = if is_certain { node } else { self.map.game.reserve(0) };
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
        field: &Field,
        share: f64,
        lotteries: &mut Vec<LotteryBuilder>,
    ) -> Result<Race, Stop> {
        let (net, entrants) = (self.net, &field.entrants);
        // Luck that leaves the same weights in the race makes one case.
        let (mut cases, mut firsts, mut first) = (Vec::new(), HashMap::default(), 0);
        let entrant = |rule: Id<Rule>| field.entrant(&net.rules[rule]);
        let mut note = |Weigher { heat, p, .. }: &Weigher, to, _: &mut Game| {
            if heat.is_new {
                let mut case = Case {
                    first: lotteries.len(),
                    standing: 0.0,
                    entrants: vec![0.0; entrants.len()],
                };
                for it in &heat.contenders {
                    *entrant(it.rule)
                        .map_or(&mut case.standing, |will| &mut case.entrants[will]) += it.weight;
                }
                let weights = case.entrants.iter().chain([&case.standing]).map(|it| it.to_bits());
                first = *firsts.entry(Vec::from_iter(weights)).or_insert(case.first);
                if first == case.first {
                    let end = first + Case::ENTRANTS + entrants.len();
                    lotteries.resize_with(end, LotteryBuilder::default);
                    cases.push(case);
                }
            }
            let (place, weight) = heat.winner.map_or((Case::IDLE, 1.0), |it| {
                (entrant(it.rule).map_or(Case::STANDING, |will| Case::ENTRANTS + will), it.weight)
            });
            lotteries[first + place].add(to, p * weight);
            lotteries.len() * size_of::<LotteryBuilder>()
        };
        for expired in expiries {
            self.stepper.each(net, expired, &mut self.map, &mut note)?;
        }
        let wants: Vec<f64> = entrants.iter().map(|&will| self.habits.want(view, will)).collect();
        for case in &cases {
            self.map.spend(lotteries.len() * 128)?;
            for (lottery, part) in
                lotteries[case.first..].iter_mut().zip(self.sorter.shares.of(case, &wants))
            {
                lottery.share = both(share, *part);
            }
        }
        Ok(Race { cases })
    }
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
