//! Indexes the rules and endings, or *entries*, by what they read, so that a run looks again only
//! at those that a firing can affect.
//!
//! A *gate* compares one cell with a number, and an entry with a shut gate is never looked at. Most
//! entries are also *plain*: the exact step in which they will hold can be forecast, so they need
//! no testing when it comes.

use petriplot_syntax::plot::Weight;

use super::agenda::{Entry, STALE};
use crate::net::{Cell, Chance, Condition, Id, Net, Pattern, Rule, Test, Will, wills_asked};

pub struct Outlines {
    /// None for an entry that is not plain.
    pub entries: Vec<Option<Plain>>,
    pub of_cell: Vec<Vec<Watcher>>,
    /// By cell, the instant rules that read it, as indices in [`Net::instants`].
    pub instants_of_cell: Vec<Vec<u32>>,
    pub of_will: Vec<Vec<Entry>>,
    /// By rule: the variables and the firing count that it changes.
    pub counters: Vec<Vec<Cell>>,
}

/// All that a plain entry asks, besides its gates.
#[derive(Default)]
pub struct Plain {
    /// Tests that waiting cannot change.
    pub timeless: Vec<Test>,
    /// It holds from the step in which all of `from` match, until one of `until` does.
    pub from: Vec<Pattern>,
    pub until: Vec<Pattern>,
    /// Each `any` that has one test of an age, as the rest of it, that test's pattern, and whether
    /// it is among `from` or else among `until` unless the rest holds.
    pub waivable: Vec<(Test, Pattern, bool)>,
    pub luck: Option<OpenTest>,
}

/// The one will or chance that a plain entry may test.
#[derive(Clone, Copy)]
pub enum OpenTest {
    Will(Id<Will>),
    Chance(Id<Chance>),
}

/// An entry that reads some cell, with a gate on it or not.
pub struct Watcher {
    pub entry: u32,
    /// The gate's bit, or else 0.
    pub bit: u32,
    pub threshold: u32,
    /// Its bit again, if the gate is open below the threshold rather than from it on.
    pub opens_below: u32,
}

impl Watcher {
    /// The entry's `shut` gates, once the cell has this value.
    #[inline]
    pub fn gates(&self, shut: u32, value: i64) -> u32 {
        let below = u32::from(value < self.threshold.into()) * self.bit;
        shut & !self.bit | (below ^ self.opens_below)
    }
}

impl Outlines {
    pub fn new(net: &Net) -> Self {
        let counters = |rule: &Rule| rule.footprint().counters(net);
        let mut outlines = Self {
            entries: Vec::new(),
            of_cell: std::iter::repeat_with(Vec::new).take(net.tested_cells).collect(),
            instants_of_cell: Vec::new(),
            of_will: vec![Vec::new(); net.wills.len()],
            counters: net.rules.iter().map(counters).collect(),
        };
        for ending in net.endings.iter() {
            outlines.add(net, |indexer| ending.tests.iter().for_each(|test| indexer.test(test)));
        }
        for rule in net.rules.iter() {
            outlines.add(net, |indexer| indexer.rule(rule));
        }
        if !net.instants.is_empty() {
            let mut places = vec![None; outlines.entries.len()];
            for (rule, place) in net.instants.iter().zip(0..) {
                places[net.endings.len() + rule.index()] = Some(place);
            }
            let instants = |watchers: &Vec<Watcher>| {
                watchers.iter().filter_map(|it| places[it.entry as usize]).collect()
            };
            outlines.instants_of_cell = outlines.of_cell.iter().map(instants).collect();
        }
        outlines
    }

    fn add(&mut self, net: &Net, sort: impl FnOnce(&mut Indexer)) {
        let (entry, plain) = (self.entries.len(), Plain::default());
        let mut indexer =
            Indexer { net, outlines: self, entry, next_bit: 1, plain, is_plain: true };
        sort(&mut indexer);
        let plain = indexer.is_plain.then_some(indexer.plain);
        self.entries.push(plain);
    }
}

struct Indexer<'a> {
    net: &'a Net,
    outlines: &'a mut Outlines,
    entry: Entry,
    next_bit: u32,
    plain: Plain,
    is_plain: bool,
}

impl Indexer<'_> {
    fn rule(&mut self, rule: &Rule) {
        let Rule {
            times,
            fired,
            weight,
            state_tests,
            open_tests,
            binding,
            has_require,
            reads,
            // Read below, through `bundles` and `is_timed_instant`.
            takes: _,
            is_instant: _,
            // These matter only once it is ready.
            still: _,
            clears: _,
            puts: _,
            body: _,
            spends: _,
            conflicts: _,
            priority: _,
            writes: _,
            // These follow from the rest, or have no say in whether it is ready.
            needs: _,
            origin: _,
            site: _,
            trigger_of: _,
            is_hidden: _,
        } = rule;
        if let Some((cell, times)) = fired.zip(*times) {
            self.gate(cell, times, false);
        }
        for bundle in rule.bundles() {
            self.is_plain &= bundle.len() == 1;
            bundle.iter().for_each(|take| self.has(&take.pattern, true));
        }
        state_tests.iter().chain(open_tests).for_each(|test| self.test(test));
        self.is_plain &= !rule.is_timed_instant();
        if *has_require || binding.is_some() {
            self.is_plain = false;
            reads.iter().for_each(|&cell| self.watch(cell));
        }
        if let Weight::Varying(weight) = weight {
            self.is_plain = false;
            weight.each_variable(&mut |&cell| self.watch(cell));
        }
    }

    fn test(&mut self, test: &Test) {
        let (condition, wanted) =
            test.denied().map_or((&test.condition, true), |inner| (&inner.condition, false));
        match (condition, wanted) {
            (Condition::All(tests), true) => tests.iter().for_each(|test| self.test(test)),
            (Condition::Has(pattern), _) => self.has(pattern, wanted),
            (&Condition::Fired { cell, times, .. }, _) if self.next_bit != STALE => {
                self.gate(cell, times, wanted)
            }
            (&Condition::Will(will), true) if self.plain.luck.is_none() => {
                self.plain.luck = Some(OpenTest::Will(will));
                self.watch_all(test);
            }
            (&Condition::Chance(chance), true) if self.plain.luck.is_none() => {
                self.plain.luck = Some(OpenTest::Chance(chance))
            }
            (
                Condition::Will(_)
                | Condition::Fired { .. }
                | Condition::Chance(_)
                | Condition::If(_)
                | Condition::All(_)
                | Condition::Any(_)
                | Condition::Not(_),
                _,
            ) => {
                match waivable(self.net, test) {
                    Some(parts) => self.plain.waivable.push(parts),
                    None => {
                        self.is_plain &= !test.is_open() && !test.is_timed();
                        self.plain.timeless.push(test.clone());
                    }
                }
                self.watch_all(test);
            }
        }
    }

    fn has(&mut self, pattern: &Pattern, wanted: bool) {
        let is_timed = pattern.age.is_some();
        let is_gated =
            pattern.matches.len() == 1 && (wanted || !is_timed) && self.next_bit != STALE;
        for cell in pattern.cells() {
            if is_gated { self.gate(cell, pattern.count, wanted) } else { self.watch(cell) }
        }
        if is_timed || !is_gated {
            self.is_plain &= pattern.age.is_none_or(|wait| !self.net.waits[wait].redraw);
            let patterns = if wanted { &mut self.plain.from } else { &mut self.plain.until };
            patterns.push(pattern.clone());
        }
    }

    /// Adds a gate: the cell must have reached `threshold` or, if that is not `wanted`, must not
    /// have.
    fn gate(&mut self, cell: Cell, threshold: u32, wanted: bool) {
        let (entry, bit) = (self.entry as u32, self.next_bit);
        let opens_below = if wanted { 0 } else { bit };
        self.outlines.of_cell[cell].push(Watcher { entry, bit, threshold, opens_below });
        self.next_bit <<= 1;
    }

    fn watch(&mut self, cell: Cell) {
        let (entry, watchers) = (self.entry as u32, &mut self.outlines.of_cell[cell]);
        if watchers.last().is_none_or(|last| last.entry != entry) {
            watchers.push(Watcher { entry, bit: 0, threshold: 0, opens_below: 0 });
        }
    }

    fn watch_all(&mut self, test: &Test) {
        test.each_cell(|cell| self.watch(cell));
        for will in wills_asked([test]) {
            self.outlines.of_will[will.index()].push(self.entry);
        }
    }
}

/// See [`Plain::waivable`].
fn waivable(net: &Net, test: &Test) -> Option<(Test, Pattern, bool)> {
    let Condition::Any(tests) = &test.condition else { return None };
    let (timed, rest): (Vec<_>, _) = tests.iter().cloned().partition(Test::is_timed);
    let [timed] = &timed[..] else { return None };
    let pattern = timed.denied().unwrap_or(timed).pattern()?;
    let rest = Test { span: test.span, condition: Condition::Any(rest) };
    (!rest.is_open() && !net.waits[pattern.age?].redraw)
        .then(|| (rest, pattern.clone(), timed.denied().is_none()))
}
