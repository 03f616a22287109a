//! Both plots in one net, in which what the patch has left alone is there once.

use petriplot_engine::net::{Conflict, Goal, Id, Named, Net, Put, Rule, Test, Variable};
use petriplot_engine::story::save::{Mapping, Source};

use super::copy::Copier;
use super::renumber::{Places, Renumberer};

/// Which plot a part of the joint net belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
    Both,
}

pub struct Comparison {
    /// With the rules and conflicts of both plots, nothing that keeps them apart, and no ending.
    pub(super) net: Net,
    /// By rule and by conflict.
    pub(super) sides: Vec<Side>,
    pub(super) conflict_sides: Vec<Side>,
    /// By rule: whether both plots have it, and it is ready in the same states, whatever it does then.
    pub(super) is_ready_alike: Vec<bool>,
    /// By old rule, whether it still has its name, and so its luck.
    pub(super) keeps_name: Vec<bool>,
    /// The old plot's, and then those of the new one that differ.
    pub(super) endings: Vec<(Goal, Side)>,
    /// What the restore does: each variable that gets another's value, and [`Mapping::gifts`].
    pub(super) copies: Vec<[Id<Variable>; 2]>,
    pub(super) gifts: Vec<Vec<(Vec<Test>, Vec<Put>)>>,
    /// How many kinds and wills the old plot has.
    pub(super) old_kinds: usize,
    pub(super) old_wills: usize,
    /// Whether every play of the old plot that ends can be played after a restore too, and ends.
    pub keeps_ways_out: bool,
    /// Whether it then comes to the ending that has the same place in the file.
    pub keeps_endings: bool,
}

/// Equal for two rules that are ready in the same states.
fn readiness(rule: &Rule) -> String {
    let Rule { times, weight, is_instant, state_tests, open_tests, .. } = rule;
    let takes = Vec::from_iter(rule.takes.iter().map(|it| &it.pattern));
    let (requires, bound) = (rule.has_require.then_some(&rule.body), rule.binding.as_ref());
    let bound = bound.map(|it| (&it.bound, &it.tests));
    format!("{:?}", (times, weight, is_instant, state_tests, open_tests, takes, requires, bound))
}

/// Equal for two that also do the same.
fn doing(rule: &Rule) -> String {
    let Rule { priority, still, takes, clears, puts, body, binding, .. } = rule;
    format!("{:?}", (priority, still, takes, clears, puts, body, binding))
}

fn copier<'a>(
    into: &'a mut Renumberer,
    of: &'a Places,
    copies: &'a [Option<Id<Rule>>],
) -> Copier<'a> {
    Copier { into, of, copies, is_narrow: false, owner: None, fields: Vec::new() }
}

/// What each part of one net comes to on the states of the old plot, as text to compare.
struct Signatures {
    rules: Vec<[String; 2]>,
    conflicts: Vec<String>,
    endings: Vec<String>,
}

impl Signatures {
    fn of(scratch: &mut Renumberer, of: &Places) -> Self {
        let mut copier = Copier { is_narrow: true, ..copier(scratch, of, &[]) };
        let rules = of.net.rules.ids().map(|id| copier.rule(id, of.rules[id.index()]));
        let rules = rules.map(|rule| [readiness(&rule), doing(&rule)]).collect();
        let conflict = |it: &Conflict| {
            let between = Vec::from_iter(it.between.iter().map(|it| of.rules[it.index()]));
            format!("{:?}", (between, it.resolve, copier.tests(&it.tests)))
        };
        let conflicts = of.net.conflicts.iter().map(conflict).collect();
        let endings = of.net.endings.iter().map(|it| format!("{:?}", copier.tests(&it.tests)));
        Self { rules, conflicts, endings: endings.collect() }
    }
}

/// For each of `new`, the first of `old` that is the same and is not taken yet.
fn paired(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut is_taken = vec![false; old.len()];
    let pair = |new: &String| {
        let same = (0..old.len()).find(|&it| !is_taken[it] && old[it] == *new)?;
        is_taken[same] = true;
        Some(same)
    };
    new.iter().map(pair).collect()
}

impl Comparison {
    /// None if the two do not fit into one net.
    pub fn new(old: &Net, mapping: &Mapping) -> Option<Self> {
        let new = &*mapping.net;
        if (old.firing, old.turns, old.clock) != (new.firing, new.turns, new.clock) {
            return None;
        }
        let (mut joint, [olds, news]) = Renumberer::new(old, mapping)?;
        let scratch = &mut joint.clone();
        let (before, after) = (Signatures::of(scratch, &olds), Signatures::of(scratch, &news));

        // An action that now takes time hands its count on to two rules, and is the same as neither.
        let mut heirs = vec![Vec::new(); old.rules.len()];
        for (rule, was) in new.rules.ids().zip(&mapping.rules) {
            was.iter().for_each(|it| heirs[it.index()].push(rule));
        }
        let heir = |was: Id<Rule>| {
            Some(*heirs[was.index()].first()?).filter(|_| heirs[was.index()].len() == 1)
        };
        let is_alike = |was: Id<Rule>, parts: usize| {
            heir(was).is_some_and(|it| {
                before.rules[was.index()][..parts] == after.rules[it.index()][..parts]
            })
        };
        let mut is_shared = Vec::from_iter(old.rules.ids().map(|it| is_alike(it, 2)));
        // Instant rules that both have must be tried in the same order.
        let mut latest = None;
        for &was in &old.instants {
            let place = new.instants.iter().position(|&it| Some(it) == heir(was));
            is_shared[was.index()] &= place > latest;
            latest = if is_shared[was.index()] { place } else { latest };
        }
        let added = mapping.rules.iter().filter(|it| it.is_none()).count();
        let mut ids = (old.rules.len() + added..).map(Id::new);
        let copy = |was: &Option<Id<Rule>>| {
            was.filter(|it| !is_shared[it.index()]).and_then(|_| ids.next())
        };
        let copies = Vec::from_iter(mapping.rules.iter().map(copy));
        let place = |rule: Id<Rule>| copies[rule.index()].unwrap_or(news.rules[rule.index()]);

        let mut rules = Vec::new();
        for was in old.rules.ids().filter(|it| !is_shared[it.index()]) {
            rules.push((was, copier(&mut joint, &olds, &[]).rule(was, was), Side::Old));
        }
        for (rule, was) in new.rules.ids().zip(&mapping.rules) {
            let side = if *was == Some(place(rule)) { Side::Both } else { Side::New };
            rules.push((
                place(rule),
                copier(&mut joint, &news, &copies).rule(rule, place(rule)),
                side,
            ));
        }
        rules.sort_by_key(|it| it.0);
        let sides = Vec::from_iter(rules.iter().map(|it| it.2));
        rules.into_iter().for_each(|it| _ = joint.net.rules.add(it.1));
        let mut is_ready_alike = vec![false; sides.len()];
        for was in old.rules.ids().filter(|&it| is_alike(it, 1)) {
            [was]
                .into_iter()
                .chain(heir(was).map(place))
                .for_each(|it| is_ready_alike[it.index()] = true);
        }
        joint.net.instants =
            merged(&old.instants, new.instants.iter().map(|&it| place(it)), &sides);

        let mut conflict_sides = vec![Side::Old; old.conflicts.len()];
        for conflict in old.conflicts.iter() {
            let tests = copier(&mut joint, &olds, &[]).tests(&conflict.tests);
            joint.net.conflicts.add(Conflict { tests, ..conflict.clone() });
        }
        for (conflict, was) in new.conflicts.iter().zip(paired(&before.conflicts, &after.conflicts))
        {
            let tests = copier(&mut joint, &news, &copies).tests(&conflict.tests);
            let mut between = Vec::from_iter(conflict.between.iter().map(|&it| place(it)));
            if let Some(was) = was {
                let both = old.conflicts[Id::new(was)]
                    .between
                    .iter()
                    .zip(between)
                    .flat_map(|(&a, b)| [a, b]);
                between = both.collect();
                between.dedup();
                joint.net.conflicts[Id::new(was)] = Conflict { between, tests, ..conflict.clone() };
                conflict_sides[was] = Side::Both;
            } else {
                joint.net.conflicts.add(Conflict { between, tests, ..conflict.clone() });
                conflict_sides.push(Side::New);
            }
        }

        let goal =
            |goal: &Goal, tests| Goal { origin: goal.origin.clone(), tests, says: Vec::new() };
        let ending = |it| (goal(it, copier(&mut joint, &olds, &[]).tests(&it.tests)), Side::Old);
        let mut endings = Vec::from_iter(old.endings.iter().map(ending));
        for (ending, was) in new.endings.iter().zip(paired(&before.endings, &after.endings)) {
            let ending = goal(ending, copier(&mut joint, &news, &copies).tests(&ending.tests));
            match was {
                Some(was) => endings[was] = (ending, Side::Both),
                None => endings.push((ending, Side::New)),
            }
        }

        let kept =
            mapping.variables.iter().zip(&news.variables).filter_map(
                |(source, &to)| match *source {
                    Source::Kept(from) => (from != to).then_some([from, to]),
                    Source::StartsAt(_) => None,
                },
            );
        let put = |put: &Put| Put { kind: news.kinds[put.kind.index()], ..*put };
        let gifts = mapping.gifts.iter().map(|gifts| {
            gifts.iter().map(|it| (it.tests.clone(), it.puts.iter().map(put).collect())).collect()
        });
        let keeps_name = |was: Id<Rule>| {
            heir(was).is_some_and(|it| new.rules[it].name() == old.rules[was].name())
        };
        let mut it = Self {
            net: joint.finish()?,
            sides,
            conflict_sides,
            is_ready_alike,
            keeps_name: old.rules.ids().map(keeps_name).collect(),
            endings,
            copies: kept.collect(),
            gifts: gifts.collect(),
            old_kinds: old.kinds.len(),
            old_wills: old.wills.len(),
            keeps_ways_out: false,
            keeps_endings: false,
        };
        super::link(&mut it.net);
        it.keeps_ways_out =
            old.endings.is_empty() == new.endings.is_empty() && it.leaves_ways_alone();
        it.keeps_endings = it.keeps_ways_out && before.endings == after.endings;
        Some(it)
    }

    /// For a rule of the old plot.
    pub fn has_changed(&self, rule: Id<Rule>) -> bool {
        self.sides[rule.index()] != Side::Both
    }
}

/// One order that has both as parts of it. The rules that both have are in the same order in each.
fn merged(old: &[Id<Rule>], new: impl Iterator<Item = Id<Rule>>, sides: &[Side]) -> Vec<Id<Rule>> {
    let (mut old, mut all) = (old.iter().copied(), Vec::new());
    for rule in new {
        if sides[rule.index()] == Side::Both {
            all.extend(old.by_ref().take_while(|&it| it != rule));
        }
        all.push(rule);
    }
    all.extend(old);
    all
}
