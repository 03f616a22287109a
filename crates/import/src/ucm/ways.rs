//! Looks ahead past undecided forks. The paper's engine does so at each call; this does it once,
//! when the map is imported.
//!
//! A marker at a fork with several open branches stays there until a call decides. So an event, a
//! timer or a join's input has *ways* to it: one from its own spot, and one for each path with no
//! event on it from such a fork, or from a join that such a fork can complete.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petriplot_syntax::plot::Operator;
use petriplot_syntax::source::{Problem, Problems};

use super::Formula;
use super::model::Model;
use super::paths::{Branch, Paths};
use super::spots::{Landing, Spot};

const MAX_WAYS: usize = 100_000;
/// Roughly, the words of memory that looking ahead may copy or compare.
const MAX_EFFORT: usize = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Marker(Spot),
    Join(usize),
}

#[derive(Clone)]
pub struct Way {
    pub origin: Origin,
    pub goal: Spot,
    /// The branches on it that have a condition.
    pub gates: Vec<(Spot, usize)>,
    /// The markers that the and-forks on it send elsewhere.
    pub aside: Landing,
    /// Where it starts: the marker's spot, or the join's first input.
    pub from: Spot,
    /// Ways from one origin are found in the order of the branches.
    serial: usize,
}

impl Way {
    fn at(origin: Origin, from: Spot) -> Self {
        Self { origin, goal: from, gates: Vec::new(), aside: Landing::new(), from, serial: 0 }
    }

    fn has_arrived(&self) -> bool {
        self.origin == Origin::Marker(self.goal)
    }

    /// Markers that have arrived come first, then those at a fork, and last those before a join.
    pub fn rank(&self) -> impl Ord + use<> {
        (!self.has_arrived(), matches!(self.origin, Origin::Join(_)), self.from, self.serial)
    }
}

#[derive(Default)]
pub struct Ways {
    /// The spots where a marker may come to stand. The others are only passed in looking ahead.
    pub occupied: BTreeSet<Spot>,
    /// By goal, in order of rank.
    pub to: BTreeMap<Spot, Vec<Way>>,
    /// The joins that ways start from.
    pub crossed: BTreeSet<usize>,
    /// The spots with no event ahead, where no call could ever decide.
    eventless: HashSet<Spot>,
}

impl Ways {
    pub fn find(model: &Model, paths: &Paths, problems: &mut Problems) -> Result<Self, Problem> {
        let ways = Self { eventless: eventless_spots(paths), ..Self::default() };
        let mut finder = Finder { model, paths, ways, left: Vec::new(), found: 0, effort: 0 };
        finder.left.extend(paths.start.keys().copied().map(Origin::Marker));
        while let Some(origin) = finder.left.pop() {
            match origin {
                Origin::Marker(spot) if finder.ways.occupied.insert(spot) => finder.occupy(spot)?,
                Origin::Join(join) if finder.ways.crossed.insert(join) => {
                    let join = &paths.joins[join];
                    finder.look_ahead(origin, join.inputs[0], vec![(None, &join.to)])?;
                }
                _ => {}
            }
        }
        let mut ways = finder.ways;
        ways.to.values_mut().for_each(|ways| ways.sort_by_key(Way::rank));
        ways.warn_of_lost_branches(model, paths, problems);
        Ok(ways)
    }

    /// The conditions that must all be false for a marker at `spot` to take that branch by itself.
    /// None if it never does.
    pub fn rivals<'a>(
        &self,
        paths: &'a Paths,
        spot: Spot,
        branch: usize,
    ) -> Option<Vec<&'a Formula>> {
        let branches = &paths.stops[&spot].branches;
        let others = branches.iter().enumerate().filter(|&(other, _)| other != branch);
        let others = others.filter(|_| !self.eventless.contains(&spot));
        let others = others.filter(|(_, other)| !exclude(&branches[branch], other));
        others.map(|(_, other)| other.condition.as_ref()).collect()
    }

    pub fn leading_to(&self, goal: Spot) -> &[Way] {
        self.to.get(&goal).map_or(&[], Vec::as_slice)
    }

    fn warn_of_lost_branches(&self, model: &Model, paths: &Paths, problems: &mut Problems) {
        for &spot in &self.occupied {
            for (index, branch) in paths.stops[&spot].branches.iter().enumerate() {
                if branch.to.is_empty() && self.rivals(paths, spot, index).is_none() {
                    let node = &model.nodes[spot.node];
                    let message = format!("a branch of the {} is never taken", node.describe());
                    problems.add(Problem::warning(node.element.tag, message).hint(
                        "it ends with no event on it, so no call can choose it; give it one",
                    ));
                }
            }
        }
    }
}

struct Finder<'a> {
    model: &'a Model<'a>,
    paths: &'a Paths,
    ways: Ways,
    left: Vec<Origin>,
    found: usize,
    effort: usize,
}

/// Where to look next, and the branch whose condition leads there, if it has one.
type Lead<'a> = (Option<(Spot, usize)>, &'a Landing);

impl<'a> Finder<'a> {
    fn occupy(&mut self, spot: Spot) -> Result<(), Problem> {
        let origin = Origin::Marker(spot);
        self.arrive(&Way::at(origin, spot));
        let mut undecided = Vec::new();
        for (index, (gate, to)) in self.leads(spot).enumerate() {
            let rivals = self.ways.rivals(self.paths, spot, index);
            if rivals.is_some() {
                self.land(to);
            }
            if rivals.is_none_or(|rivals| !rivals.is_empty()) {
                undecided.push((gate, to));
            }
        }
        self.look_ahead(origin, spot, undecided)
    }

    fn land(&mut self, landing: &Landing) {
        self.left.extend(landing.keys().copied().map(Origin::Marker));
    }

    fn leads(&self, spot: Spot) -> impl Iterator<Item = Lead<'a>> + use<'a> {
        let branches = self.paths.stops[&spot].branches.iter().enumerate();
        branches.map(move |(index, it)| (it.condition.as_ref().map(|_| (spot, index)), &it.to))
    }

    /// Keeps the way, if it leads to something, and notes what it opens up.
    fn arrive(&mut self, way: &Way) {
        let stop = &self.paths.stops[&way.goal];
        if stop.onward.is_none() && stop.joins.is_empty() {
            return;
        }
        self.found += 1;
        self.ways.to.entry(way.goal).or_default().push(way.clone());
        self.land(&way.aside);
        stop.onward.iter().for_each(|onward| self.land(onward));
        for &id in &stop.joins {
            let (join, ways) = (&self.paths.joins[id], &self.ways);
            let inputs = || join.inputs.iter().map(|&input| ways.leading_to(input));
            if inputs().all(|ways| !ways.is_empty())
                && inputs().flatten().any(|way| !way.has_arrived())
            {
                self.left.push(Origin::Join(id));
            }
            if join.inputs.iter().all(|input| ways.occupied.contains(input)) {
                self.land(&join.to);
            }
        }
    }

    /// Follows every path from `leads`, depth first.
    fn look_ahead(&mut self, origin: Origin, from: Spot, leads: Vec<Lead>) -> Result<(), Problem> {
        let mut left = Vec::new();
        extend(&Way::at(origin, from), &leads, 0, &mut left);
        let mut trail = Vec::new();
        let mut seen: HashMap<Spot, Vec<Way>> = HashMap::new();
        while let Some((mut way, depth)) = left.pop() {
            let earlier = seen.entry(way.goal).or_default();
            self.effort += (1 + earlier.len()) * (1 + way.gates.len() + way.aside.len()) + depth;
            if self.effort > MAX_EFFORT || self.found > MAX_WAYS {
                let node = &self.model.nodes[from.node];
                let message = format!(
                    "too many paths lead on from the {} with no event on them",
                    node.describe()
                );
                return Err(Problem::limit(node.element.tag, message)
                    .hint("an event on each branch decides a fork"));
            }
            trail.truncate(depth);
            let is_as_good = |it: &Way| {
                it.aside == way.aside && it.gates.iter().all(|gate| way.gates.contains(gate))
            };
            let is_back = Origin::Marker(way.goal) == origin || trail.contains(&way.goal);
            if is_back || earlier.iter().any(is_as_good) {
                continue;
            }
            way.serial = self.found;
            self.arrive(&way);
            trail.push(way.goal);
            extend(&way, &self.leads(way.goal).collect::<Vec<_>>(), depth + 1, &mut left);
            earlier.push(way);
        }
        Ok(())
    }
}

/// Pushes each way that goes on from `way`, the first one last.
fn extend(way: &Way, leads: &[Lead], depth: usize, left: &mut Vec<(Way, usize)>) {
    for &(gate, landing) in leads.iter().rev() {
        for &goal in landing.keys().rev() {
            let mut way = Way { goal, ..way.clone() };
            way.gates.extend(gate);
            for (&spot, &count) in landing {
                if let others @ 1.. = count - u32::from(spot == goal) {
                    let aside = way.aside.entry(spot).or_default();
                    *aside = aside.saturating_add(others);
                }
            }
            left.push((way, depth));
        }
    }
}

/// Works backwards from the spots that lead nowhere. `unsettled` counts, for each spot, those ahead
/// of it that are not yet known to be eventless.
fn eventless_spots(paths: &Paths) -> HashSet<Spot> {
    let mut unsettled: HashMap<Spot, usize> = HashMap::new();
    let mut behind: HashMap<Spot, Vec<Spot>> = HashMap::new();
    for (&spot, stop) in paths.stops.iter().filter(|(_, stop)| stop.onward.is_none()) {
        let joined = stop.joins.iter().map(|&join| &paths.joins[join].to);
        let ahead = stop.branches.iter().map(|it| &it.to).chain(joined).flat_map(Landing::keys);
        unsettled.insert(spot, ahead.map(|&it| behind.entry(it).or_default().push(spot)).count());
    }
    let mut left: Vec<Spot> = unsettled.iter().filter(|it| *it.1 == 0).map(|it| *it.0).collect();
    let mut eventless = HashSet::new();
    while let Some(spot) = left.pop() {
        eventless.insert(spot);
        for &before in behind.get(&spot).into_iter().flatten() {
            let unsettled = unsettled.entry(before).or_default();
            *unsettled -= 1;
            left.extend((*unsettled == 0).then_some(before));
        }
    }
    eventless
}

/// Whether the two branches are plainly never open together. A false "no" only costs extra rules.
fn exclude(one: &Branch, other: &Branch) -> bool {
    let (Some(one), Some(other)) = (&one.condition, &other.condition) else { return false };
    if let (Some((one, this)), Some((other, that))) = (equation(one), equation(other)) {
        return one == other && this != that;
    }
    let ((one, is_one), (other, is_other)) = (claim(one), claim(other));
    is_one != is_other && one == other
}

/// The two sides of `variable == number`.
fn equation(condition: &Formula) -> Option<(&str, i64)> {
    let Formula::Binary(Operator::Equal, sides) = condition else { return None };
    let [Formula::Variable(name), Formula::Number(value)] = &**sides else { return None };
    Some((&name.text, *value))
}

/// The text of what the condition tests, and whether it affirms or denies that.
fn claim(condition: &Formula) -> (String, bool) {
    const OPPOSITES: [(Operator, Operator); 3] = [
        (Operator::Unequal, Operator::Equal),
        (Operator::AtLeast, Operator::Less),
        (Operator::AtMost, Operator::More),
    ];
    if let Formula::Not(denied) = condition {
        let (subject, affirms) = claim(denied);
        return (subject, !affirms);
    }
    if let Formula::Binary(operator, sides) = condition
        && let Some(&(_, opposite)) = OPPOSITES.iter().find(|it| it.0 == *operator)
    {
        return (Formula::Binary(opposite, sides.clone()).to_string(), false);
    }
    (condition.to_string(), true)
}
