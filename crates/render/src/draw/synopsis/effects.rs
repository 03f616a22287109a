//! What each consequence of a rule does to the facts.

use std::collections::BTreeSet;

use petriplot_engine::net::{Cell, Id, Net};
use petriplot_syntax::plot::{self, Interval, Name, Operator, Ordered, Stay};

use super::facts::{Effect, Entry};
use super::tracks::Move;
use super::{FactId, Facts, Need, Tracks};

pub struct Index<'a> {
    net: &'a Net,
    tracks: &'a Tracks,
    facts: &'a Facts,
    of_cell: Vec<Vec<FactId>>,
    pub of_track: Vec<Vec<FactId>>,
}

impl<'a> Index<'a> {
    pub fn of(facts: &'a Facts, net: &'a Net, tracks: &'a Tracks) -> Self {
        let mut of_cell = vec![Vec::new(); net.cells];
        let mut of_track = vec![Vec::new(); tracks.all.len()];
        for (id, fact) in facts.all.iter().enumerate() {
            fact.cells.iter().for_each(|&cell| of_cell[cell].push(id));
            fact.track.inspect(|&track| of_track[track].push(id));
        }
        Self { net, tracks, facts, of_cell, of_track }
    }

    /// Being busy passes, so a person's own moves break nothing.
    fn is_person(&self, kind: Option<Cell>) -> bool {
        let track = kind.and_then(|it| self.tracks.of_cell(it));
        track.is_some_and(|it| self.tracks.all[it].person.is_some())
    }

    pub fn shift(&self, entry: &mut Entry, (Move { from, to }, need): (Move, Need)) {
        let mut makes = Vec::new();
        for &id in [from, to].into_iter().flatten().flat_map(|cell| &self.of_cell[cell]) {
            let (is_made, is_broken) = self.facts.all[id].is_swayed_by(|bound| {
                let factor = |cell: Option<Cell>| cell.map_or(0, |it| bound.factor(it));
                Interval::just(factor(to).saturating_sub(factor(from)))
            });
            makes.extend(is_made.then_some(id));
            entry.breaks.extend((is_broken && !self.is_person(from)).then_some(id));
        }
        entry.effects.extend((!makes.is_empty()).then_some(Effect {
            need,
            makes,
            is_in_body: false,
        }));
    }

    /// Notes what is surely false after these moves.
    pub fn settle(&self, entry: &mut Entry, moves: &[Move]) {
        let track_of =
            |it: &Move| self.tracks.of_cell(it.from?).filter(|_| !self.is_person(it.from));
        let mut moved = Vec::from_iter(moves.iter().filter_map(track_of));
        moved.dedup();
        for track in moved {
            let ends = moves.iter().filter(|it| track_of(it) == Some(track));
            let ends = BTreeSet::from_iter(ends.map(|it| it.to));
            let is_false = |id: &&FactId| match &self.facts.all[**id] {
                fact if fact.holds_in(None) => !ends.iter().any(|&it| fact.holds_in(it)),
                fact => !fact
                    .cells
                    .iter()
                    .any(|&it| ends.contains(&Some(it)) && fact.holds_in(Some(it))),
            };
            entry.denies.extend(self.of_track[track].iter().filter(is_false));
        }
        if let [Move { from: None, to: Some(cell) }] =
            Vec::from_iter(moves.iter().filter(|it| it.from.is_none()))[..]
        {
            let is_absence = |id: &&FactId| {
                let bound = self.facts.all[**id].bound.as_ref();
                bound.is_some_and(|it| it.range.high == 0 && it.sum.iter().all(|it| it.1 > 0))
            };
            entry.denies.extend(self.of_cell[*cell].iter().filter(is_absence));
        }
    }

    /// An assignment, with the values that it can leave and the changes that it can make.
    pub fn set(
        &self,
        entry: &mut Entry,
        need: Need,
        cell: Cell,
        [to, by]: [Interval; 2],
        is_sure: bool,
    ) {
        let mut makes = Vec::new();
        for &id in &self.of_cell[cell] {
            let fact = &self.facts.all[id];
            let scaled = |it: Interval, factor| it.apply(Operator::Times, Interval::just(factor));
            let (mut is_made, mut is_broken) = fact.is_swayed_by(|it| scaled(by, it.factor(cell)));
            if let Some(bound) = fact.bound.as_ref().filter(|it| it.sum.len() == 1) {
                let lands = scaled(to, bound.factor(cell));
                is_made &= bound.range.overlaps(lands);
                is_broken &= !bound.range.includes(lands);
                entry.denies.extend((is_sure && !bound.range.overlaps(lands)).then_some(id));
            }
            makes.extend(is_made.then_some(id));
            entry.breaks.extend(is_broken.then_some(id));
        }
        entry.effects.push(Effect { need, makes, is_in_body: true });
    }

    /// Sends and resumes people who are not played. `unsent` has, by track, the fact that the person
    /// keeps to their routine.
    pub fn orders(&self, entry: &mut Entry, rule: &plot::Rule, unsent: &[FactId]) {
        let setting = &self.net.setting;
        let blocks =
            rule.lasting().into_iter().flat_map(|it| it.first.iter().chain(&it.interrupted));
        for order in blocks.chain([rule]).flat_map(|it| &it.orders) {
            let find = |name: &Name| setting.people.find(&name.text);
            for id in order.who.iter().filter_map(find).filter(|&it| !setting.people[it].is_played)
            {
                // The people are the first tracks.
                let (person, track) = (&setting.people[id], id.index());
                let makes = match &order.what {
                    Ordered::Send { to, stay, .. } => {
                        let place = setting.places.find(&to.text);
                        let there = person.kinds.iter().filter(|it| Some(it.1.place) == place);
                        let holds = |fact: &FactId| {
                            there
                                .clone()
                                .any(|it| self.facts.all[*fact].holds_in(Some(Id::index(it.0))))
                        };
                        let (makes, rest): (_, Vec<_>) =
                            self.of_track[track].iter().copied().partition(holds);
                        if matches!(stay, Stay::ForGood) {
                            entry.breaks.extend(&rest);
                            entry.denies.extend(rest.into_iter().chain([unsent[track]]));
                        }
                        makes
                    }
                    Ordered::Resume => vec![unsent[track]],
                    Ordered::Interrupt { .. } | Ordered::Every(_) => continue,
                };
                entry.effects.push(Effect { need: Need::nothing(), makes, is_in_body: false });
            }
        }
    }
}
