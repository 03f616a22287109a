//! One way through an abstract step, and what it has assumed so far. The step runs once for each
//! sequence of choices.

use petriplot_engine::net::{Cell, Id, Will};
use petriplot_syntax::plot::{Interval, NEVER, Step};

use super::guard::{Guard, Wait};
use super::timing::Entry;
use super::valuation::Valuation;
use crate::check::Want;
use crate::explore::Trail;

pub struct Branch<'v, 'a> {
    pub at: Valuation<'v, 'a>,
    pub choices: Trail,
    /// How many choices this branch has made.
    pub chosen: usize,
    /// Set where the player and luck are on one side: which of the tokens that they can pick from
    /// they do, and the most that they had to pick from.
    pub pick: Option<usize>,
    pub picks: usize,
    /// By will, whether more than one guard asks about it.
    pub is_shared: Vec<bool>,
    pub wills: Vec<(Id<Will>, bool)>,
    /// The kinds that were found too young, each with the greatest age at which it is.
    pub young: Vec<(Cell, Step)>,
    /// The tracked kinds that lost tokens, and those that are to gain some.
    pub drained: Vec<Cell>,
    pub arriving: Vec<(Cell, Interval)>,
    /// The tracked kinds that have gained some.
    pub arrived: Vec<Cell>,
    pub fired: Vec<Want>,
    /// Kept only where a way is retraced.
    pub log: Option<Vec<Entry>>,
}

/// What it takes for a guard to come out one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ease {
    Impossible,
    /// It does for some of the states, or rules out something else.
    Narrowing,
    /// It does for all of them, until time passes.
    Implied,
    Free,
}

impl<'v, 'a> Branch<'v, 'a> {
    pub fn new(at: Valuation<'v, 'a>) -> Self {
        let (choices, wills, young, drained, arriving, arrived, fired) = Default::default();
        let is_shared = vec![false; at.of.groups.model.net.wills.len()];
        let (chosen, pick, picks, log) = (0, None, 0, None);
        Self {
            at,
            choices,
            chosen,
            pick,
            picks,
            is_shared,
            wills,
            young,
            drained,
            arriving,
            arrived,
            fired,
            log,
        }
    }

    /// Forgets all but the zone, and the choices that are to be made again.
    pub fn begin(&mut self) {
        self.at.undo(0);
        self.chosen = 0;
        self.wills.clear();
        self.young.clear();
        self.drained.clear();
        self.arriving.clear();
        self.arrived.clear();
        self.fired.clear();
        self.log.iter_mut().for_each(Vec::clear);
    }

    /// None if there is nothing to choose from.
    pub fn choose(&mut self, options: usize) -> Option<usize> {
        self.chosen += usize::from(options > 1);
        (options > 0).then(|| self.choices.choose(options))
    }

    pub fn note(&mut self, entry: Entry) {
        self.log.iter_mut().for_each(|log| log.push(entry));
    }

    pub fn ease(&self, guard: &Guard, wanted: bool) -> Ease {
        let zone = &self.at.zone;
        match *guard {
            Guard::Known(holds) if holds != wanted => Ease::Impossible,
            Guard::Known(_) | Guard::Unknown => Ease::Free,
            Guard::Will(will, is_on) => {
                let (is_on, is_turn) = (is_on == wanted, self.at.of.groups.model.net.turns);
                match self.wills.iter().find(|it| it.0 == will) {
                    Some(known) if known.1 == is_on => Ease::Free,
                    Some(_) => Ease::Impossible,
                    None if is_on && is_turn && self.wills.iter().any(|it| it.1) => {
                        Ease::Impossible
                    }
                    None if (is_on && is_turn) || self.is_shared[will.index()] => Ease::Narrowing,
                    None => Ease::Free,
                }
            }
            Guard::Old(Wait { kind, from, .. }, holds) if holds == wanted => match zone.clock(kind)
            {
                Some(clock) if zone.most(clock) < from => Ease::Impossible,
                Some(clock) if zone.least(clock) < from => Ease::Narrowing,
                _ => Ease::Free,
            },
            Guard::Old(Wait { kind, by, .. }, _) => match zone.clock(kind).filter(|_| by < NEVER) {
                Some(clock) if zone.least(clock) >= by => Ease::Impossible,
                Some(clock) if zone.most(clock) < by => Ease::Implied,
                // Against the player it matters which token is taken to be young.
                None if self.pick.is_none() => Ease::Free,
                _ => Ease::Narrowing,
            },
            Guard::All(ref parts) | Guard::Any(ref parts) => {
                let each = parts.iter().map(|part| self.ease(part, wanted));
                let needs_all = matches!(guard, Guard::All(_)) == wanted;
                if needs_all { each.min() } else { each.max() }.unwrap_or(Ease::Free)
            }
        }
    }

    /// Keeps the states in which the guard comes out so. None if there are none.
    pub fn assume(&mut self, guard: &Guard, wanted: bool) -> Option<()> {
        match *guard {
            Guard::Known(holds) => (holds == wanted).then_some(()),
            Guard::Unknown => Some(()),
            Guard::Will(will, is_on) => {
                let ease = self.ease(guard, wanted);
                self.wills.extend((ease == Ease::Narrowing).then_some((will, is_on == wanted)));
                (ease != Ease::Impossible).then_some(())
            }
            Guard::Old(Wait { kind, from, .. }, holds) if holds == wanted => {
                self.assume_old(kind, from)
            }
            Guard::Old(Wait { kind, by, .. }, _) => {
                let clock = self.at.zone.clock(kind).filter(|_| by < NEVER);
                self.young.push((kind, clock.map_or(NEVER, |_| by - 1)));
                let Some(clock) = clock else { return Some(()) };
                self.note(Entry::Age(kind, Interval::at_most(by - 1)));
                self.at.zone.constrain(clock, 0, by - 1)
            }
            Guard::All(ref parts) | Guard::Any(ref parts) => {
                if matches!(guard, Guard::All(_)) == wanted {
                    return parts.iter().try_for_each(|part| self.assume(part, wanted));
                }
                let (mut best, mut options) = ((Ease::Impossible, guard), 0);
                for (ease, part) in parts.iter().map(|part| (self.ease(part, wanted), part)) {
                    options += usize::from(ease > Ease::Impossible);
                    best = if ease > best.0 { (ease, part) } else { best };
                }
                if best.0 < Ease::Implied {
                    let nth = self.choose(options)?;
                    best.1 = parts
                        .iter()
                        .filter(|it| self.ease(it, wanted) > Ease::Impossible)
                        .nth(nth)?;
                }
                self.assume(best.1, wanted)
            }
        }
    }

    pub fn assume_old(&mut self, kind: Cell, age: Step) -> Option<()> {
        let Some(clock) = self.at.zone.clock(kind) else { return Some(()) };
        self.note(Entry::Age(kind, Interval::at_least(age)));
        self.at.zone.constrain(0, clock, -age)
    }

    /// Adds limits on the clocks within which the guard can be kept from coming out as `feared`, in
    /// every state but those that are at a limit. Returns how far off the nearest is, or None if
    /// there are no such limits.
    pub fn limits(
        &self,
        guard: &Guard,
        slack: Step,
        limits: &mut Vec<(usize, Step)>,
    ) -> Option<Step> {
        let zone = &self.at.zone;
        match *guard {
            Guard::Known(true) | Guard::Will(_, false) => None,
            Guard::Known(false) | Guard::Unknown | Guard::Will(_, true) => Some(NEVER),
            Guard::Old(Wait { kind, from, .. }, false) => {
                zone.clock(kind).is_none_or(|clock| zone.least(clock) >= from).then_some(NEVER)
            }
            Guard::Old(Wait { kind, by, .. }, true) => {
                let Some(clock) = zone.clock(kind).filter(|_| by < NEVER) else {
                    return Some(NEVER);
                };
                let limit = Some(by - slack).filter(|&limit| zone.most(clock) <= limit)?;
                limits.push((clock, limit));
                Some(limit - zone.least(clock))
            }
            Guard::Any(ref parts) => parts
                .iter()
                .try_fold(NEVER, |far, it| Some(far.min(self.limits(it, slack, limits)?))),
            Guard::All(ref parts) => {
                let before = limits.len();
                let tried = parts.iter().filter_map(|part| {
                    let far = self.limits(part, slack, limits);
                    limits.truncate(before);
                    far.zip(Some(part))
                });
                let (_, best) = tried.max_by_key(|it| it.0)?;
                self.limits(best, slack, limits)
            }
        }
    }
}
