//! Walks a map's graph. It looks ahead at each call, by trying all moves without an event.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::graph::{Kind, Map};
use super::{FLAGS, Flag};

/// The links that markers are on.
pub type Marking = BTreeSet<usize>;

impl Map {
    /// What the event at the end of `link` sets.
    pub fn set_after(&self, link: usize) -> Flag {
        if let Kind::Event(sets) = self.nodes[self.links[link].1].0 { sets } else { None }
    }

    /// Each marking that passing the node at the end of `link` can lead to.
    pub fn pass(&self, marking: &Marking, link: usize, flags: [bool; FLAGS]) -> Vec<Marking> {
        let (node, links) = (self.links[link].1, 0..self.links.len());
        let is_join = self.nodes[node].0 == Kind::Join;
        let taken: Marking = links
            .clone()
            .filter(|&it| it == link || (is_join && self.links[it].1 == node))
            .collect();
        let is_open =
            |&it: &usize| self.links[it].2.is_none_or(|(flag, value)| flags[flag] == value);
        let exits = links.filter(|&it| self.links[it].0 == node).filter(is_open);
        let rest = marking - &taken;
        match self.nodes[node].0 {
            _ if !taken.is_subset(marking) => Vec::new(),
            Kind::One => exits.map(|exit| &rest | &Marking::from([exit])).collect(),
            _ => vec![&rest | &exits.collect()],
        }
    }

    fn is_at_event(&self, link: usize) -> bool {
        matches!(self.nodes[self.links[link].1].0, Kind::Event(_))
    }

    /// Makes every move that is certain.
    pub fn settle(&self, marking: Marking, flags: [bool; FLAGS]) -> Marking {
        let moving = marking.iter().filter(|&&link| !self.is_at_event(link));
        match moving.map(|&link| self.pass(&marking, link, flags)).find(|next| next.len() == 1) {
            Some(mut next) => self.settle(next.remove(0), flags),
            None => marking,
        }
    }

    /// For each legal event, the link before it and the nearest marking with a marker there.
    pub fn look_ahead(
        &self,
        marking: &Marking,
        flags: [bool; FLAGS],
    ) -> BTreeMap<&str, (usize, Marking)> {
        let (mut found, mut seen) = (BTreeMap::new(), BTreeSet::new());
        let mut left = VecDeque::from([marking.clone()]);
        while let Some(marking) = left.pop_front() {
            for &link in &marking {
                if self.is_at_event(link) {
                    let event = self.nodes[self.links[link].1].1.as_str();
                    found.entry(event).or_insert_with(|| (link, marking.clone()));
                } else {
                    left.extend(
                        self.pass(&marking, link, flags)
                            .into_iter()
                            .filter(|it| seen.insert(it.clone())),
                    );
                }
            }
        }
        found
    }
}
