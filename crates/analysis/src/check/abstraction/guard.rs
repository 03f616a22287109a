//! What is left open of a claim once the cells of an abstract state are known: ages and wills.

use petriplot_engine::net::{Cell, Id, Pattern, Will};
use petriplot_syntax::plot::{NEVER, Step};

use super::valuation::Valuation;
use crate::check::model::Claim;

#[derive(Clone, Debug)]
pub enum Guard {
    Known(bool),
    /// It hangs on what is not tracked, and can go either way.
    Unknown,
    Will(Id<Will>, bool),
    /// The oldest token of a kind is old enough, or else is not.
    Old(Wait, bool),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

/// It can be over at the one age, and is at the other.
#[derive(Clone, Copy, Debug)]
pub struct Wait {
    pub kind: Cell,
    pub from: Step,
    pub by: Step,
}

/// Wills and luck that are fixed, where the question is what the player can bring about.
#[derive(Clone, Copy)]
pub struct Stance<'s> {
    pub wills: &'s [Id<Will>],
    /// How the chances go, if that is known. Every drawn wait is as short as it can be.
    pub is_lucky: Option<bool>,
}

impl Guard {
    pub fn joined(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut first, mut rest, mut has_unknown) = (None, Vec::new(), false);
        for part in parts {
            match part {
                Self::Known(holds) if holds != is_all => return part,
                Self::Known(_) => {}
                Self::Unknown if std::mem::replace(&mut has_unknown, true) => {}
                part if first.is_none() => first = Some(part),
                part => rest.push(part),
            }
        }
        match first {
            None => Self::Known(is_all),
            Some(only) if rest.is_empty() => only,
            Some(first) => {
                rest.push(first);
                if is_all { Self::All(rest) } else { Self::Any(rest) }
            }
        }
    }

    pub fn each_will(&self, visit: &mut impl FnMut(Id<Will>)) {
        match self {
            Self::Will(will, _) => visit(*will),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|it| it.each_will(visit)),
            Self::Known(_) | Self::Unknown | Self::Old(..) => {}
        }
    }

    pub fn is_avoidable(&self) -> bool {
        match self {
            Self::All(parts) => parts.iter().any(Self::is_avoidable),
            Self::Any(parts) => parts.iter().all(Self::is_avoidable),
            Self::Unknown | Self::Will(..) => true,
            Self::Known(_) | Self::Old(..) => false,
        }
    }

    fn of(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Known)
    }
}

impl Valuation<'_, '_> {
    pub fn guard(&self, claim: &Claim, stance: Option<Stance>) -> Guard {
        match claim {
            Claim::All(parts) => Guard::joined(true, parts.iter().map(|it| self.guard(it, stance))),
            Claim::Any(parts) => {
                Guard::joined(false, parts.iter().map(|it| self.guard(it, stance)))
            }
            Claim::Within(bound) => match self.sum(bound) {
                sum if !bound.range.overlaps(sum) => Guard::Known(false),
                sum => Guard::of(bound.range.includes(sum).then_some(true)),
            },
            Claim::Opaque(test, holds) => {
                Guard::of(self.value(test).truth().map(|it| it == *holds))
            }
            Claim::Aged(pattern, holds) => self.aged_guard(pattern, *holds, stance.is_some()),
            Claim::Will(will, is_on) => stance.map_or(Guard::Will(*will, *is_on), |stance| {
                Guard::Known(stance.wills.contains(will) == *is_on)
            }),
            Claim::Luck => Guard::of(stance.and_then(|it| it.is_lucky)),
        }
    }

    fn aged_guard(&self, pattern: &Pattern, holds: bool, has_stance: bool) -> Guard {
        let (net, count) = (self.of.groups.model.net, i64::from(pattern.count));
        let Some(law) = pattern.age.map(|wait| &net.waits[wait].law) else { return Guard::Unknown };
        if count > 1 && self.count(pattern).high < count {
            return Guard::Known(!holds);
        }
        let held = pattern.cells().filter(|&kind| self.cells[kind].high > 0);
        let each = held.map(|kind| {
            let clock = self.of.tracks[kind].clock;
            let by = match clock.is_some_and(|it| it.is_urgent) && count == 1 {
                true if has_stance => law.shortest,
                true => law.longest,
                false => NEVER,
            };
            let old = match clock.is_some() || has_stance {
                true => Guard::Old(Wait { kind, from: law.shortest, by }, holds),
                false => Guard::Unknown,
            };
            Guard::joined(holds, [Guard::of((self.cells[kind].low >= count).then_some(holds)), old])
        });
        Guard::joined(!holds, each)
    }
}
