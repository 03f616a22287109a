//! Gives the parts of the old net and of the new one their places in one net.
//!
//! The old net's kinds, variables, wills, waits, chances and rules keep their ids, so a script for the
//! joint net is one for the old. A part of the new net gets the id of the one that it was.

use std::collections::HashMap;

use petriplot_engine::net::{
    Cell, Chance, Container, Id, Kind, Match, Named, Net, Put, Rule, Variable, Wait, Watch, Will,
};
use petriplot_engine::story::save::{Mapping, Source};
use petriplot_syntax::plot::Step;

/// Where the parts of one of the two nets are.
pub struct Places<'a> {
    pub net: &'a Net,
    pub is_new: bool,
    pub kinds: Vec<Id<Kind>>,
    pub containers: Vec<Id<Container>>,
    pub variables: Vec<Id<Variable>>,
    pub wills: Vec<Id<Will>>,
    /// By rule, the one that its firings were counted under before the restore, or else its own.
    pub rules: Vec<Id<Rule>>,
}

/// Two waits with the same are one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct WaitKey {
    site: String,
    bounds: (Step, Step),
    redraw: bool,
    lapses: Option<(Cell, u32)>,
}

#[derive(Clone)]
pub struct Renumberer {
    /// It gains waits, chances and cells as they are needed. Its rules are the caller's to add.
    pub net: Net,
    /// The kinds from this one on are the new net's alone.
    pub first_new_kind: usize,
    fired: HashMap<Id<Rule>, Cell>,
    fields: Vec<Cell>,
    waits: HashMap<WaitKey, Id<Wait>>,
    chances: HashMap<(String, u64), Id<Chance>>,
    /// False once something has no room.
    pub fits: bool,
}

/// All that a bag holds. Two bags are one only if that is the same.
fn contents(net: &Net, bag: &Container) -> Vec<(String, u32)> {
    let count = |kind| net.initial.iter().filter(|it| it.kind == kind).map(|it| it.count).sum();
    bag.kinds.iter().map(|&kind| (net.kinds[kind].site.name.clone(), count(kind))).collect()
}

impl Renumberer {
    /// The last kind and the last variable are spare. None if tokens of two containers come to be in
    /// one.
    pub fn new<'a>(old: &'a Net, mapping: &'a Mapping) -> Option<(Self, [Places<'a>; 2])> {
        let new = &*mapping.net;
        let (name, firing, turns, clock) = (new.name.clone(), new.firing, new.turns, new.clock);
        let mut net =
            Net { name, firing, turns, clock, sources: old.sources.clone(), ..Net::default() };
        (net.containers, net.variables) = (old.containers.clone(), old.variables.clone());
        (net.wills, net.chances, net.initial) =
            (old.wills.clone(), old.chances.clone(), old.initial.clone());
        let untimed = |kind: &Kind| Kind {
            tested_age: 0,
            watches: Vec::new(),
            arrivals: None,
            has_drawn_waits: false,
            ..kind.clone()
        };
        old.kinds.iter().for_each(|it| _ = net.kinds.add(untimed(it)));

        let mut was = vec![None; new.kinds.len()];
        for (old, new) in old.kinds.ids().zip(&mapping.kinds) {
            new.iter().for_each(|it| was[it.index()] = Some(old));
        }
        let clocks = |net: &Net| {
            Vec::from_iter(net.kinds.ids().filter(|&it| net.kinds[it].container.is_none()))
        };
        clocks(old)
            .into_iter()
            .zip(clocks(new))
            .for_each(|(old, new)| was[new.index()] = Some(old));
        for bag in new.containers.iter().filter(|it| it.is_bag) {
            let same = old.containers.find(bag.name()).map(|it| &old.containers[it]);
            let same = same.filter(|it| it.is_bag && contents(old, it) == contents(new, bag));
            let pairs = same.into_iter().flat_map(|it| it.kinds.iter().zip(&bag.kinds));
            pairs.for_each(|(&old, new)| was[new.index()] = Some(old));
        }
        let mut containers = Vec::new();
        for container in new.containers.iter() {
            let mut homes =
                container.kinds.iter().filter_map(|it| old.kinds[was[it.index()]?].container);
            let home = homes.next();
            if homes.any(|it| Some(it) != home) {
                return None;
            }
            let empty = || Container { kinds: Vec::new(), ..container.clone() };
            containers.push(home.unwrap_or_else(|| net.containers.add(empty())));
        }
        let kinds = Vec::from_iter(new.kinds.entries().map(|(id, kind)| {
            was[id.index()].unwrap_or_else(|| {
                let container = kind.container.map(|it| containers[it.index()]);
                let added = net.kinds.add(Kind { container, ..untimed(kind) });
                container.into_iter().for_each(|it| net.containers[it].kinds.push(added));
                // No save holds the clock or a bag.
                let is_given = container.is_none_or(|it| net.containers[it].is_bag);
                let puts = new.initial.iter().filter(|it| is_given && it.kind == id);
                net.initial.extend(puts.map(|&put| Put { kind: added, ..put }));
                added
            })
        }));
        let container = Container {
            origin: Default::default(),
            is_bag: false,
            kinds: vec![Id::new(net.kinds.len())],
        };
        let container = Some(net.containers.add(container));
        net.kinds.add(Kind { container, ..Kind::default() });

        let variables =
            Vec::from_iter(new.variables.iter().zip(&mapping.variables).map(|(it, &source)| {
                let initial = match source {
                    Source::Kept(was) if old.variables[was].range() == it.range() => return was,
                    Source::Kept(_) => it.min,
                    Source::StartsAt(value) => value,
                };
                net.variables.add(Variable { initial, ..it.clone() })
            }));
        let (origin, values) = Default::default();
        net.variables.add(Variable { origin, cell: 0, min: 0, max: 0, initial: 0, values });
        net.variables.ids().for_each(|it| net.variables[it].cell = net.kinds.len() + it.index());
        net.cells = net.kinds.len() + net.variables.len();
        let wills = new.wills.iter().zip(&mapping.wills);
        let wills =
            wills.map(|(will, was)| was.unwrap_or_else(|| net.wills.add(will.clone()))).collect();
        let mut added = (old.rules.len()..).map(Id::new);
        let rules = mapping.rules.iter().filter_map(|was| was.or_else(|| added.next())).collect();

        let olds = Places {
            net: old,
            is_new: false,
            kinds: old.kinds.ids().collect(),
            containers: old.containers.ids().collect(),
            variables: old.variables.ids().collect(),
            wills: old.wills.ids().collect(),
            rules: old.rules.ids().collect(),
        };
        let chances =
            old.chances.entries().map(|(id, it)| ((it.site.name.clone(), it.p.to_bits()), id));
        let mut it = Self {
            net,
            first_new_kind: old.kinds.len(),
            fired: HashMap::new(),
            fields: Vec::new(),
            waits: HashMap::new(),
            chances: chances.collect(),
            fits: true,
        };
        let owners: HashMap<_, _> =
            old.rules.entries().filter_map(|(id, it)| Some((it.fired?, id))).collect();
        for wait in old.waits.iter() {
            let lapses = wait.lapses.map(|(cell, times)| (it.fired_cell(owners[&cell]), times));
            let id = it.net.waits.add(Wait { lapses, ..wait.clone() });
            let key = Self::key(&olds, wait, lapses);
            it.waits.entry(key).or_insert(id);
        }
        Some((
            it,
            [olds, Places { net: new, is_new: true, kinds, containers, variables, wills, rules }],
        ))
    }

    fn new_cell(&mut self) -> Cell {
        self.net.cells += 1;
        self.net.cells - 1
    }

    pub fn fired_cell(&mut self, rule: Id<Rule>) -> Cell {
        let cell = self.fired.get(&rule).copied().unwrap_or_else(|| self.new_cell());
        *self.fired.entry(rule).or_insert(cell)
    }

    /// A save keeps a wait under its action's name, as that is now.
    fn key(of: &Places, wait: &Wait, lapses: Option<(Cell, u32)>) -> WaitKey {
        let owned = wait.site.name.rsplit_once('/');
        let site = match owned.and_then(|(owner, number)| Some((of.net.rules.find(owner)?, number)))
        {
            Some((rule, number)) => format!("#{} {number}", of.rules[rule.index()].index()),
            // Unnamed triggers are numbered anew, and a conflict goes by them.
            None if wait.site.name.contains('#') => format!("{} {}", of.is_new, wait.site.name),
            None => wait.site.name.clone(),
        };
        WaitKey { site, bounds: (wait.law.shortest, wait.law.longest), redraw: wait.redraw, lapses }
    }

    /// The cell for the `nth` field that a rule reads of its tokens.
    pub fn field_cell(&mut self, nth: usize) -> Cell {
        while self.fields.len() <= nth {
            let cell = self.new_cell();
            self.fields.push(cell);
        }
        self.fields[nth]
    }

    /// For a wait of the rule that is `owner` in the joint net.
    pub fn wait(&mut self, of: &Places, wait: Id<Wait>, owner: Option<Id<Rule>>) -> Id<Wait> {
        let wait = &of.net.waits[wait];
        let lapses = wait.lapses.zip(owner).map(|((_, times), it)| (self.fired_cell(it), times));
        let added = || self.net.waits.add(Wait { lapses, ..wait.clone() });
        *self.waits.entry(Self::key(of, wait, lapses)).or_insert_with(added)
    }

    /// Notes that `wait` looks at the tokens of `kind`, as the compiler does.
    pub fn watch(&mut self, kind: Id<Kind>, wait: Option<Id<Wait>>) -> Match {
        let Some(wait) = wait else { return Match { kind, bit: 0 } };
        let (it, Wait { law, lapses, .. }) = (&mut self.net.kinds[kind], &self.net.waits[wait]);
        if !law.is_drawn() && lapses.is_none() {
            it.tested_age = it.tested_age.max(law.longest);
        } else if it.watches.iter().all(|it| it.wait != wait) {
            let last = it.watches.iter().rfind(|it| it.bit != 0);
            let bit = if law.is_drawn() { last.map_or(1, |it| it.bit << 1) } else { 0 };
            self.fits &= bit != 0 || !law.is_drawn();
            it.has_drawn_waits |= law.is_drawn();
            it.watches.push(Watch { wait, bit });
        }
        Match { kind, bit: it.bit_of(wait) }
    }

    pub fn chance(&mut self, chance: &Chance) -> Id<Chance> {
        let key = (chance.site.name.clone(), chance.p.to_bits());
        *self.chances.entry(key).or_insert_with(|| self.net.chances.add(chance.clone()))
    }

    /// Once every rule is in [`Self::net`].
    pub fn finish(mut self) -> Option<Net> {
        let net = &mut self.net;
        self.fired.iter().for_each(|(&rule, &cell)| net.rules[rule].fired = Some(cell));
        net.tested_cells = net.cells;
        for kind in net.kinds.ids() {
            if net.kinds[kind].tested_age > 0 || !net.kinds[kind].watches.is_empty() {
                net.kinds[kind].arrivals = Some(net.cells);
                net.cells += 1;
            }
        }
        self.fits.then_some(self.net)
    }
}
