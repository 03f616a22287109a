//! When each rule and ending is next worth a look, and what would make that sooner.

use crate::net::{Asks, Cell, Net, Test};
use crate::plot::{NEVER, Step, Weight};

/// An ending's index, or the number of endings plus a rule's. So endings come first.
pub type Entry = usize;

/// Who has to look again when something changes.
pub struct Watchers {
    /// By cell: when it rises, or for a variable changes at all.
    pub of_gain: Vec<Vec<Entry>>,
    /// By cell: when tokens go. That helps only those who want them gone.
    pub of_loss: Vec<Vec<Entry>>,
    pub of_will: Vec<Vec<Entry>>,
}

impl Watchers {
    pub fn new(net: &Net) -> Self {
        let mut watchers = Self {
            of_gain: vec![Vec::new(); net.tested_cells],
            of_loss: vec![Vec::new(); net.tested_cells],
            of_will: vec![Vec::new(); net.wills.len()],
        };
        for (entry, ending) in net.endings.iter().enumerate() {
            ending.tests.iter().for_each(|test| watchers.watch(test, entry));
        }
        for (rule, entry) in net.rules.iter().zip(net.endings.len()..) {
            rule.tests().for_each(|test| watchers.watch(test, entry));
            let mut on_gain = |cell: Cell| add(&mut watchers.of_gain[cell], entry);
            rule.takes.iter().flat_map(|take| take.pattern.cells()).for_each(&mut on_gain);
            rule.reads.iter().filter(|_| rule.has_require).for_each(|&cell| on_gain(cell));
            if let Weight::Varying(weight) = &rule.weight {
                weight.each_variable(&mut |&cell| on_gain(cell));
            }
        }
        watchers
    }

    fn watch(&mut self, test: &Test, entry: Entry) {
        test.walk(&mut |test, nots| match &test.asks {
            Asks::Has(pattern) => {
                let lists = if nots % 2 == 0 { &mut self.of_gain } else { &mut self.of_loss };
                pattern.cells().for_each(|cell| add(&mut lists[cell], entry));
            }
            Asks::Fired { cell, .. } => add(&mut self.of_gain[*cell], entry),
            Asks::If(test) => test.each_variable(&mut |&cell| add(&mut self.of_gain[cell], entry)),
            Asks::Will(will) => add(&mut self.of_will[will.index()], entry),
            _ => {}
        });
    }
}

fn add(watchers: &mut Vec<Entry>, entry: Entry) {
    if watchers.last() != Some(&entry) {
        watchers.push(entry);
    }
}

/// For each entry, a step before which it cannot hold.
#[derive(Clone)]
pub struct Agenda {
    /// A tournament: the entries are the leaves, and each node is the sooner of its two children.
    tree: Vec<Step>,
    /// The entries whose step is to be worked out again.
    stale: Vec<Entry>,
    is_stale: Vec<bool>,
}

impl Agenda {
    /// With every entry stale.
    pub fn new(entries: usize) -> Self {
        let tree = vec![NEVER; 2 * entries.next_power_of_two()];
        Self { tree, stale: (0..entries).collect(), is_stale: vec![true; entries] }
    }

    pub fn doubt(&mut self, entries: &[Entry]) {
        for &entry in entries {
            if !std::mem::replace(&mut self.is_stale[entry], true) {
                self.stale.push(entry);
            }
        }
    }

    pub fn doubt_all(&mut self) {
        self.stale.clear();
        self.stale.extend(0..self.is_stale.len());
        self.is_stale.fill(true);
    }

    /// Works the stale entries out again, and returns the soonest step of all.
    #[inline]
    pub fn refresh(&mut self, mut forecast: impl FnMut(Entry) -> Step) -> Step {
        while let Some(entry) = self.stale.pop() {
            self.is_stale[entry] = false;
            let (mut node, mut step) = (self.tree.len() / 2 + entry, forecast(entry));
            while node > 0 && self.tree[node] != step {
                self.tree[node] = step;
                (node, step) = (node / 2, step.min(self.tree[node ^ 1]));
            }
        }
        self.tree[1]
    }

    /// Lists, in order, the entries that could hold in step `now`.
    pub fn list(&self, now: Step, entries: &mut Vec<Entry>) {
        entries.clear();
        self.list_under(1, now, entries);
    }

    fn list_under(&self, node: usize, now: Step, entries: &mut Vec<Entry>) {
        if self.tree[node] <= now {
            match node.checked_sub(self.tree.len() / 2) {
                Some(entry) => entries.push(entry),
                None => {
                    (2 * node..2 * node + 2).for_each(|child| self.list_under(child, now, entries))
                }
            }
        }
    }
}
