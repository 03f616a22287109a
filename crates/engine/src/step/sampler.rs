//! The choices of one play: drawn from a seed, unless a script or a live player makes them.

use std::sync::Arc;

use petriplot_syntax::plot::{NEVER, Resolve, Step};

use super::explorer::{Looks, NOVELTY, Offer};
use super::luck::{Key, Rate};
use super::outline::OpenTest;
use super::{
    Choices, Cohort, Contender, Cue, Drawn, Draws, Halt, Known, Outcome, Script, State, Taken, View,
};
use crate::net::{Chance, Conflict, Habits, Id, Kind, Net, Player, Rule, Wait, Watch, Will};

/// Who has the wills and answers an `ask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wills {
    /// A person or a game, through [`super::Run::set_will`] and [`Sampler::answers`].
    Live,
    Simulated(Id<Player>),
}

#[derive(Clone)]
pub struct Sampler {
    key: Key,
    pub(super) player: Wills,
    /// In a plot of turns, the one will of the coming step.
    pub(super) turn: Option<Id<Will>>,
    /// A live will is always or never on, until it is changed.
    pub(super) wills: Vec<Rate>,
    /// A simulated player's habits, and the probability that they now give each will.
    pub(super) habits: Option<Arc<Habits>>,
    wants: Vec<f64>,
    chances: Vec<Rate>,
    /// How often each rule has been ready. This keys its draws: unlike the step, it stays the same
    /// when an edit shifts the story in time.
    pub times_ready: Vec<u64>,
    /// The same at the start, if that is a save.
    first_times_ready: Option<Arc<[u64]>>,
    /// By rule, whether it has fired.
    pub has_fired: Vec<bool>,
    /// The will that the player picked at its last look.
    picked: Option<Id<Will>>,
    /// The rule that last picked tokens in this step, and how many picks it has made.
    picks: Option<(Id<Rule>, u64)>,
    /// The live player's answers, for the coming step.
    pub answers: Vec<(Id<Conflict>, Id<Rule>)>,
    pub(super) script: Option<Box<Script>>,
}

// What a rule's key is used for, besides the conflicts that it is in.
const TURN: u64 = 0;
const PICK: u64 = 1;
/// The site of an exploring player's own draws.
const EXPLORING: u64 = 2;

impl Sampler {
    pub fn new(net: &Net, seed: u64, wills: Wills) -> Self {
        let mut times_ready = net.resumed.as_ref().map_or(Vec::new(), |it| it.times_ready.clone());
        times_ready.resize(net.rules.len(), 0);
        Self {
            first_times_ready: net.resumed.as_ref().map(|_| times_ready[..].into()),
            key: Key::new(seed),
            player: wills,
            turn: None,
            wills: vec![Rate::Never; net.wills.len()],
            habits: match wills {
                Wills::Live => None,
                Wills::Simulated(player) => Some(net.players[player].written.clone().into()),
            },
            wants: vec![0.0; net.wills.len()],
            chances: net.chances.iter().map(|chance| Rate::new(chance.p)).collect(),
            times_ready,
            has_fired: vec![false; net.rules.len()],
            picked: None,
            picks: None,
            answers: Vec::new(),
            script: None,
        }
    }

    pub(super) fn restart(&mut self, seed: u64) {
        self.key = Key::new(seed);
        match &self.first_times_ready {
            Some(first) => self.times_ready.copy_from_slice(first),
            None => self.times_ready.fill(0),
        }
        self.has_fired.fill(false);
        self.drop_pick();
        self.picks = None;
    }

    /// Lets a simulated player look at the state, and tells of each will whose odds have changed.
    pub(super) fn consider(&mut self, view: View, mut changed: impl FnMut(Id<Will>)) {
        let Some(habits) = &self.habits else { return };
        for will in view.net.wills.ids() {
            let p = habits.want(view, will);
            if std::mem::replace(&mut self.wants[will.index()], p) != p {
                let is_weight = habits.pace.is_some() && view.net.wills[will].is_players();
                if !is_weight && !view.net.turns {
                    self.wills[will.index()] = Rate::new(p);
                    changed(will);
                }
            }
        }
    }

    /// When the player looks, if it explores a timed plot.
    pub(super) fn looks(&self, net: &Net) -> Option<Looks> {
        let pace = self.habits.as_ref()?.pace.filter(|_| !net.turns)?;
        Some(Looks::new(net, pace, self.key.at(EXPLORING)))
    }

    /// Whether an exploring player cares for that will at present.
    #[inline]
    pub(super) fn would_pick(&self, net: &Net, will: Id<Will>) -> bool {
        self.wants[will.index()] > 0.0 && net.wills[will].is_players()
    }

    /// Has an exploring player pick one of the `offers`, or none, for that step.
    #[inline]
    pub(super) fn pick_offer(&mut self, offers: &[Offer], step: Step) -> Option<Id<Will>> {
        self.drop_pick();
        let weight = |&(rule, will): &Offer| self.wants[will.index()] * self.novelty(rule);
        // Waiting is as likely as an action that has fired before.
        let waiting = Habits::USUAL_WANT;
        let total = offers.iter().map(weight).sum::<f64>() + waiting;
        let mut left = self.key.at(EXPLORING).at(step as u64).unit() * total;
        let &(_, will) = offers.iter().find(|offer| {
            left -= weight(offer);
            left < 0.0
        })?;
        self.wills[will.index()] = Rate::Once(step);
        self.picked = Some(will);
        self.picked
    }

    #[inline]
    fn drop_pick(&mut self) {
        if let Some(will) = self.picked.take() {
            self.wills[will.index()] = Rate::Never;
        }
    }

    #[inline]
    fn novelty(&self, rule: Id<Rule>) -> f64 {
        if self.has_fired[rule.index()] { 1.0 } else { NOVELTY }
    }

    /// Moves on after a completed step.
    pub(super) fn conclude(&mut self, outcome: &Outcome) {
        for rule in &outcome.ready {
            self.times_ready[rule.index()] += 1;
        }
        for rule in &outcome.fired {
            self.has_fired[rule.index()] = true;
        }
        self.picks = None;
        self.answers.clear();
    }

    /// The same, for a caller who keeps the counts itself.
    #[inline]
    pub(super) fn forget_picks(&mut self) {
        self.picks = None;
    }

    /// How a will or a chance comes up, whatever a script may say.
    #[inline]
    pub(super) fn process(&self, net: &Net, test: OpenTest) -> (Rate, Key) {
        match test {
            OpenTest::Will(it) => (self.wills[it.index()], self.key.at(net.wills[it].site.key)),
            OpenTest::Chance(it) => {
                (self.chances[it.index()], self.key.at(net.chances[it].site.key))
            }
        }
    }

    fn cue(&self, now: Step) -> Option<&Cue> {
        self.script.as_ref()?.cues.get(&now)
    }

    /// The step from which what the script does not mention is drawn.
    #[inline]
    fn free_from(&self) -> Step {
        self.script.as_ref().map_or(0, |script| script.until)
    }

    /// The same for wills. A live player has a say at any time.
    #[inline]
    pub(super) fn willing_from(&self) -> Step {
        if self.player == Wills::Live { 0 } else { self.free_from() }
    }

    /// The first step from `from` on that the script has an entry for.
    #[inline]
    pub(super) fn next_cue(&self, from: Step) -> Step {
        let cues = self.script.as_ref().and_then(|script| script.cues.range(from..).next());
        cues.map_or(NEVER, |(&step, _)| step)
    }

    /// The one of the wills `offered` by the `due` rules that this turn is made with, if the player
    /// makes one.
    pub(super) fn choose_turn(
        &self,
        net: &Net,
        due: &[Id<Rule>],
        offered: &[Id<Will>],
        now: Step,
    ) -> Option<Id<Will>> {
        let mut offered = offered.iter().copied();
        let cued =
            self.cue(now).and_then(|cue| offered.clone().find(|will| cue.wills.contains(will)));
        match self.player {
            _ if cued.is_some() || now < self.willing_from() => cued,
            Wills::Live => offered.find(|will| matches!(self.wills[will.index()], Rate::Always)),
            Wills::Simulated(_) => {
                let want = |will: Id<Will>| self.wants[will.index()];
                let explores = self.habits.as_ref().is_some_and(|it| it.pace.is_some());
                let novelty = |will: Id<Will>| {
                    let named = due.iter().filter(|&&it| net.rules[it].spends.contains(&will));
                    named.map(|&rule| self.novelty(rule)).fold(1.0, f64::max)
                };
                let rank = |will: Id<Will>| {
                    let weight = want(will) * if explores { novelty(will) } else { 1.0 };
                    self.key.at(net.wills[will].site.key).at(now as u64).rank(weight)
                };
                let ranked =
                    offered.filter(|&will| want(will) > 0.0).map(|will| (rank(will), will));
                ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, will)| will)
            }
        }
    }

    /// The first step from `from` on in which the will may be on.
    #[inline]
    pub(super) fn next_will(&self, net: &Net, will: Id<Will>, from: Step) -> Step {
        let key = self.key.at(net.wills[will].site.key);
        self.wills[will.index()].next(key, from.max(self.willing_from())).min(self.next_cue(from))
    }

    /// The first step from `from` on in which the will may be off.
    pub(super) fn next_without_will(&self, will: Id<Will>, from: Step) -> Step {
        if matches!(self.wills[will.index()], Rate::Always) && from >= self.willing_from() {
            NEVER
        } else {
            from
        }
    }

    /// The first step from `from` on in which the chance may come up.
    #[inline]
    pub(super) fn next_chance(&self, net: &Net, chance: Id<Chance>, from: Step) -> Step {
        let key = self.key.at(net.chances[chance].site.key);
        self.chances[chance.index()].next(key, from.max(self.free_from())).min(self.next_cue(from))
    }

    /// How long the first token of `cohort` has to wait, for a wait that is drawn once.
    #[inline]
    pub fn length(&self, net: &Net, wait: Id<Wait>, cohort: &Cohort) -> Step {
        let law = &net.waits[wait].law;
        if !law.is_drawn() {
            return law.longest;
        }
        let Some(script) = &self.script else {
            return self.draw(net, wait, cohort.kind, cohort.serial);
        };
        let mut key = self.wait_key(net, wait, cohort.kind, cohort.serial);
        let drawn = Drawn { wait, kind: cohort.kind, serial: cohort.serial };
        let length = script.waits.get(&drawn).copied().unwrap_or_else(|| {
            // Rejection sampling: the wait is known to outlast the script, so draw until it does.
            let least = script.until - cohort.born;
            let saved = net.resumed.as_ref().and_then(|it| {
                let fits = |&length: &Step| length >= least || length < it.state.now - cohort.born;
                it.waits.get(&drawn).copied().filter(fits)
            });
            let redrawn = || (0..256).map(|_| law.sample(&mut key)).find(|&it| it >= least);
            saved.or_else(redrawn).unwrap_or(least)
        });
        length.clamp(law.shortest, law.longest)
    }

    /// Whether the wait has run out for the first token of `cohort`.
    #[inline]
    pub fn is_over(&self, net: &Net, wait: Id<Wait>, cohort: &Cohort, now: Step) -> bool {
        let age = now - cohort.born;
        if !net.waits[wait].redraw {
            return age >= self.length(net, wait, cohort);
        }
        let drawn = Drawn { wait, kind: cohort.kind, serial: cohort.serial };
        let mut key = self.wait_key(net, wait, cohort.kind, cohort.serial).at(age as u64);
        self.cue(now).is_some_and(|cue| cue.redrawn.contains(&drawn))
            || (now >= self.free_from() && age >= net.waits[wait].law.sample(&mut key))
    }

    /// The same for the token with that serial, whatever a script may say.
    #[inline]
    pub(super) fn draw(&self, net: &Net, wait: Id<Wait>, kind: Id<Kind>, serial: u64) -> Step {
        let saved = net.resumed.as_ref().and_then(|it| it.waits.get(&Drawn { wait, kind, serial }));
        let drawn = || net.waits[wait].law.sample(&mut self.wait_key(net, wait, kind, serial));
        saved.copied().unwrap_or_else(drawn)
    }

    #[inline]
    fn wait_key(&self, net: &Net, wait: Id<Wait>, kind: Id<Kind>, serial: u64) -> Key {
        let site = net.waits[wait].site.key ^ net.kinds[kind].site.key.rotate_left(32);
        self.key.at(site).at(serial)
    }

    #[inline]
    fn rule_key(&self, net: &Net, rule: Id<Rule>, purpose: u64) -> Key {
        self.key.at(net.rules[rule].site.key).at(self.times_ready[rule.index()]).at(purpose)
    }
}

impl Draws for Sampler {
    fn will(&mut self, net: &Net, will: Id<Will>, now: Step) -> bool {
        if net.turns {
            return self.turn == Some(will);
        }
        let key = self.key.at(net.wills[will].site.key);
        self.cue(now).is_some_and(|cue| cue.wills.contains(&will))
            || (now >= self.willing_from() && self.wills[will.index()].comes_up(key, now))
    }

    fn chance(&mut self, net: &Net, chance: Id<Chance>, now: Step) -> bool {
        let key = self.key.at(net.chances[chance].site.key);
        match self.cue(now).and_then(|cue| cue.chances.iter().find(|(it, _)| *it == chance)) {
            Some(&(_, comes_up)) => comes_up,
            None => now >= self.free_from() && self.chances[chance.index()].comes_up(key, now),
        }
    }

    fn has_run_out(
        &mut self,
        net: &Net,
        Watch { wait, .. }: Watch,
        cohort: &Cohort,
        now: Step,
    ) -> bool {
        self.is_over(net, wait, cohort, now)
    }
}

impl Choices for Sampler {
    const BRANCHES: bool = false;

    fn next_conflict(&mut self, net: &Net, open: &[Id<Conflict>], now: Step) -> usize {
        let mut dictated = self.cue(now).into_iter().flat_map(|cue| &cue.winners);
        dictated.find_map(|(conflict, _)| open.iter().position(|it| it == conflict)).unwrap_or_else(
            || {
                least(open.iter().map(|&conflict| {
                    let conflict = &net.conflicts[conflict];
                    let occasion =
                        conflict.between.iter().map(|rule| self.times_ready[rule.index()]).sum();
                    self.key.at(conflict.site.key).at(occasion).unit()
                }))
            },
        )
    }

    fn winner(
        &mut self,
        net: &Net,
        id: Id<Conflict>,
        rivals: &[Contender],
        now: Step,
    ) -> Option<usize> {
        let dictated = self.cue(now).into_iter().flat_map(|cue| &cue.winners).chain(&self.answers);
        let mut dictated = dictated.filter(|(conflict, _)| *conflict == id);
        let dictated = dictated.find_map(|(_, rule)| rivals.iter().position(|it| it.rule == *rule));
        let conflict = &net.conflicts[id];
        let asks = conflict.resolve == Resolve::Ask;
        if dictated.is_some() || (asks && self.player == Wills::Live) {
            return dictated;
        }
        let liking = |rule: Id<Rule>| self.habits.as_ref().map_or(1.0, |it| it.likes[rule.index()]);
        Some(least(rivals.iter().map(|&Contender { rule, weight }| {
            let weight = if asks { liking(rule) } else { weight };
            self.rule_key(net, rule, conflict.site.key).rank(weight)
        })))
    }

    /// Sorts the rules so that the first turn comes last. Each weight is overwritten by its sort
    /// key.
    fn line_up(&mut self, net: &Net, waiting: &mut Vec<Contender>, now: Step) -> Result<(), Halt> {
        if waiting.len() > 1 {
            let turns = self.cue(now).map_or(&[][..], |cue| &cue.turns);
            let are_equal = waiting.iter().all(|it| it.weight == waiting[0].weight);
            for Contender { rule, weight } in waiting.iter_mut() {
                *weight = match turns.iter().position(|it| it == rule) {
                    Some(turn) => turn as f64 - turns.len() as f64,
                    // The order that `rank` gives, without its logarithm.
                    None if are_equal => 1.0 - self.rule_key(net, *rule, TURN).unit(),
                    None => self.rule_key(net, *rule, TURN).rank(*weight),
                };
            }
            waiting
                .sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then(b.rule.cmp(&a.rule)));
        }
        Ok(())
    }

    fn next_turn(
        &mut self,
        _: &Net,
        waiting: &[Contender],
        _: usize,
        _: &State,
        _: &Outcome,
    ) -> Result<usize, Halt> {
        Ok(waiting.len() - 1)
    }

    fn dictated(&self, now: Step) -> &[Taken] {
        self.cue(now).map_or(&[], |cue| &cue.taken)
    }

    fn pick(&mut self, net: &Net, rule: Id<Rule>, weights: &[f64]) -> usize {
        // An instant rule may fire again in the step, and must not repeat its picks.
        let nth = self
            .picks
            .filter(|&(picker, _)| picker == rule || net.rules[rule].is_instant)
            .map_or(0, |(_, picks)| picks);
        self.picks = Some((rule, nth + 1));
        self.rule_key(net, rule, PICK).at(nth).pick(weights)
    }
}

impl Habits {
    /// How likely the will is to be on in the coming step. In a plot of turns, its weight.
    pub fn want(&self, view: View, will: Id<Will>) -> f64 {
        let mut wants = self.wants[will.index()].iter();
        wants.find(|want| view.all_hold(&want.tests, &mut Known)).map_or(0.0, |want| want.p)
    }
}

fn least(ranks: impl Iterator<Item = f64>) -> usize {
    ranks.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}
