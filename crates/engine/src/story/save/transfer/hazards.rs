//! What a save would have to hold in order to be refused.

use std::collections::{BTreeMap, BTreeSet};

use petriplot_syntax::plot::visit::Kind as Sort;
use petriplot_syntax::plot::{Expression, Operator};
use petriplot_syntax::source::Span;

use super::probe::{Probe, Prober, by_look, kept};
use crate::net::{Condition, Goal, Id, Kind, Match, Named, Net, Pattern, Rule, Test, Variable};
use crate::story::save::episodes::is_bookkeeping;
use crate::story::save::fit::Fitted;

/// Something that a play of the old plot may come to.
#[derive(Clone, Debug)]
pub enum Hazard {
    State(Vec<Test>),
    Fired(Id<Rule>),
    Ended(Id<Goal>),
}

pub fn test(condition: Condition) -> Test {
    Test { span: Span::default(), condition }
}

/// At least `count` tokens of these kinds, which are of one container.
pub fn has(net: &Net, kinds: &[Id<Kind>], count: u32) -> Test {
    let container = kinds.first().and_then(|&it| net.kinds[it].container);
    let matches = kinds.iter().map(|&kind| Match { kind, bit: 0 }).collect();
    test(Condition::Has(Pattern { span: Span::default(), container, matches, age: None, count }))
}

impl Prober<'_> {
    /// All but those that come of how far the episodes are. `net` is the new one.
    pub fn hazards(&self, net: &Net, fullest: &Fitted) -> Option<Vec<Hazard>> {
        if self.fit(&self.barest())?.is_misfit() {
            return Some(vec![Hazard::State(Vec::new())]);
        }
        let (old, renames) = (&*self.old.net, &self.new.renames);
        let mut hazards = self.of_tokens(net, fullest)?;
        let rules = Vec::from_iter(old.rules.ids());
        let fired = self.culprits(&rules, &|probe, rule| probe.fired[rule.index()] = 1)?;
        hazards.extend(fired.into_iter().map(Hazard::Fired));
        for variable in old.variables.ids() {
            hazards.extend(self.of_variable(variable)?);
        }
        let is_gone = |(_, ending): &(_, &Goal)| {
            let name = renames.present(Sort::Ending, ending.name());
            net.endings.find(&name).is_none() && !renames.is_retired(Sort::Ending, &name)
        };
        hazards.extend(old.endings.entries().filter(is_gone).map(|it| Hazard::Ended(it.0)));
        Some(hazards)
    }

    /// Those of `items` that make a misfit of the barest probe when they are added, by bisection.
    fn culprits<T: Copy>(&self, items: &[T], add: &dyn Fn(&mut Probe, T)) -> Option<Vec<T>> {
        let mut probe = self.barest();
        items.iter().for_each(|&it| add(&mut probe, it));
        if items.is_empty() || !self.fit(&probe)?.is_misfit() {
            return Some(Vec::new());
        } else if items.len() == 1 {
            return Some(items.to_vec());
        }
        let (left, right) = items.split_at(items.len() / 2);
        Some([self.culprits(left, add)?, self.culprits(right, add)?].concat())
    }

    fn of_tokens(&self, net: &Net, fullest: &Fitted) -> Option<Vec<Hazard>> {
        let old = &*self.old.net;
        // A container that is gone may take with it as many tokens as it started with.
        let many =
            |kind: Id<Kind>| u32::try_from(self.first_counts[kind.index()] + 1).unwrap_or(u32::MAX);
        let mut any = BTreeSet::new();
        let mut hazards = Vec::new();
        // The token of a running episode would hide what is wrong with those that it leaves.
        let is_kept_track_of = |kind: &Id<Kind>| {
            self.looks[kind.index()].as_ref().is_some_and(|it| is_bookkeeping(&it.0.container))
        };
        let (bookkeeping, others): (Vec<_>, Vec<_>) = old.kinds.ids().partition(is_kept_track_of);
        let fill = |probe: &mut Probe, kind: Id<Kind>| probe.counts[kind.index()] = many(kind);
        for kind in [self.culprits(&bookkeeping, &fill)?, self.culprits(&others, &fill)?].concat() {
            let one = |probe: &mut Probe, kind: Id<Kind>| probe.counts[kind.index()] = 1;
            if many(kind) == 1 || !self.culprits(&[kind], &one)?.is_empty() {
                any.insert(kind);
            } else {
                hazards.push(Hazard::State(vec![has(old, &[kind], many(kind))]));
            }
        }
        let known = by_look(net);
        let homeless = kept(fullest).filter(|(_, group)| {
            !known.contains_key(&group.look) && !is_bookkeeping(&group.look.container)
        });
        any.extend(homeless.map(|it| it.0));
        let mut by_container = BTreeMap::<_, Vec<_>>::new();
        any.into_iter()
            .for_each(|it| by_container.entry(old.kinds[it].container).or_default().push(it));
        hazards.extend(by_container.values().map(|it| Hazard::State(vec![has(old, it, 1)])));
        Some(hazards)
    }

    /// The fitter compares a value only with labels, bounds and initial values, so one value stands
    /// for all that lie between the same two of those.
    fn of_variable(&self, id: Id<Variable>) -> Option<Vec<Hazard>> {
        let (variable, new) = (&self.old.net.variables[id], &self.new.net.variables);
        let Variable { cell, min, max, ref values, .. } = *variable;
        let same =
            new.find(&self.new.renames.present(Sort::Variable, variable.name())).map(|it| &new[it]);
        let mut marks = match same {
            Some(it) if (it.min, &it.values) == (min, values) && it.max >= max => {
                return Some(Vec::new());
            }
            Some(it) => vec![it.min, it.max],
            None => new.iter().map(|it| it.initial).collect(),
        };
        // A label can be spelt like a number.
        marks.extend(new.iter().filter_map(|it| it.show(it.initial).parse::<i64>().ok()));
        marks.extend((min..=max).take(values.len()));
        let marks = marks.into_iter().flat_map(|it| [it, it.saturating_add(1)]).chain([min]);
        let starts =
            Vec::from_iter(BTreeSet::from_iter(marks.filter(|it| (min..=max).contains(it))));
        let mut hazards = Vec::new();
        for (index, &from) in starts.iter().enumerate() {
            let to = starts.get(index + 1).map_or(max, |next| next - 1);
            let mut probe = self.barest();
            probe.values[id.index()] = from;
            if self.fit(&probe)?.is_misfit() {
                let bound = |(operator, number)| {
                    let sides = [Expression::Variable(cell), Expression::Number(number)];
                    test(Condition::If(Expression::Binary(operator, sides.into())))
                };
                let bounds = [(Operator::AtLeast, from), (Operator::AtMost, to)];
                hazards.push(Hazard::State(bounds.map(bound).into()));
            }
        }
        Some(hazards)
    }
}
