//! Finds, for each text of a plot, its entry in a file that was written for an earlier version.

use std::collections::{HashMap, HashSet};

use petriplot_syntax::plot::Name;

/// An edited line with no id of its own is known by this much likeness, from 0 to 1.
const LEAST_LIKENESS: f64 = 0.5;
/// So many pairs of lines in one action are compared at most.
const MAX_PAIRS: usize = 100_000;

/// An id and its text.
pub type Keyed = (String, String);

pub fn keyed(id: &str, text: &str) -> Keyed {
    (Name::normal(id), Name::normal(text))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// Its index among the old entries.
    pub old: usize,
    /// Whether it is for the very same words, and is no guess.
    pub is_exact: bool,
}

/// One for each of `new`. No old entry is given twice, and of equals the earlier is preferred.
pub fn matches(old: &[Keyed], new: &[Keyed]) -> Vec<Option<Match>> {
    let mut matcher = Matcher { old, new, found: vec![None; new.len()], taken: HashSet::new() };
    matcher.pair_by(|it| (&*it.0, &*it.1), |_, _| true);
    matcher.pair_by(|it| (&*it.0, ""), |_, _| false);
    // A line has moved, or its action is renamed. Among several, which is which is a guess.
    matcher.pair_by(|it| ("", &*it.1), |olds, news| olds == 1 && news == 1);
    matcher.pair_by_likeness();
    matcher.found
}

struct Matcher<'a> {
    old: &'a [Keyed],
    new: &'a [Keyed],
    found: Vec<Option<Match>>,
    taken: HashSet<usize>,
}

type Key<'a> = (&'a str, &'a str);

impl<'a> Matcher<'a> {
    /// The old and the new entries that are still single, by key.
    fn groups(&self, key: impl Fn(&'a Keyed) -> Key<'a>) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut groups = HashMap::<_, (Vec<usize>, Vec<usize>)>::new();
        for (index, it) in self.old.iter().enumerate().filter(|it| !self.taken.contains(&it.0)) {
            groups.entry(key(it)).or_default().0.push(index);
        }
        for (index, it) in self.new.iter().enumerate().filter(|it| self.found[it.0].is_none()) {
            groups.entry(key(it)).or_default().1.push(index);
        }
        groups.into_values().collect()
    }

    fn pair(&mut self, old: usize, new: usize, is_exact: bool) {
        if self.found[new].is_none() && self.taken.insert(old) {
            self.found[new] = Some(Match { old, is_exact });
        }
    }

    fn pair_by(&mut self, key: impl Fn(&'a Keyed) -> Key<'a>, is_exact: fn(usize, usize) -> bool) {
        for (olds, news) in self.groups(key) {
            let is_exact = is_exact(olds.len(), news.len());
            olds.into_iter().zip(news).for_each(|(old, new)| self.pair(old, new, is_exact));
        }
    }

    /// Within an action, whose name such an id starts with. The most alike are paired first.
    fn pair_by_likeness(&mut self) {
        for (olds, news) in self.groups(|it| (it.0.rsplit_once('.').map_or(&*it.0, |it| it.0), ""))
        {
            let pairs = olds.iter().flat_map(|&old| news.iter().map(move |&new| (old, new)));
            let likeness =
                |old: usize, new: usize| strsim::sorensen_dice(&self.old[old].1, &self.new[new].1);
            let pairs = pairs.take(MAX_PAIRS).map(|(old, new)| (likeness(old, new), old, new));
            let mut pairs = Vec::from_iter(pairs.filter(|it| it.0 >= LEAST_LIKENESS));
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
            pairs.into_iter().for_each(|(_, old, new)| self.pair(old, new, false));
        }
    }
}
