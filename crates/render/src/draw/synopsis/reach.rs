//! Reachability in the delete relaxation, in which a fact that has once held holds for ever.

use super::{FactId, Facts};

pub struct Reach {
    /// By fact.
    pub holds: Vec<bool>,
    /// By entry.
    pub fires: Vec<bool>,
}

impl Facts {
    pub fn at_start(&self) -> Vec<bool> {
        self.all.iter().map(|it| it.holds_at_start).collect()
    }

    /// All that follows from what `holds`, by the entries that `may_fire`, if nothing makes `barred`.
    pub fn reach(
        &self,
        mut holds: Vec<bool>,
        may_fire: impl Fn(usize) -> bool,
        barred: Option<FactId>,
    ) -> Reach {
        let mut fires = vec![false; self.entries.len()];
        let mut left = Vec::from_iter((0..self.entries.len()).map(|entry| (entry, None)));
        while let Some((index, effect)) = left.pop() {
            let entry = &self.entries[index];
            let effects = match effect {
                Some(nth) if fires[index] => &entry.effects[nth..=nth],
                None if !fires[index] && may_fire(index) && entry.need.is_met(&holds) => {
                    fires[index] = true;
                    &entry.effects[..]
                }
                _ => continue,
            };
            for effect in effects {
                if effect.need.is_met(&holds) {
                    for &fact in effect.makes.iter().filter(|&&it| Some(it) != barred) {
                        if !std::mem::replace(&mut holds[fact], true) {
                            left.extend(&self.all[fact].readers);
                        }
                    }
                }
            }
        }
        Reach { holds, fires }
    }
}
