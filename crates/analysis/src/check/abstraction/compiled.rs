//! An abstraction, laid out for a search: how each cell is tracked, and which rules matter.

use petriplot_engine::net::{Cell, Id, Rule};
use petriplot_syntax::plot::{Firing, Interval, NEVER};

use super::groups::{Groups, Sort};
use super::precision::{Part, Precision};
use super::zone::Clock;
use crate::check::model::{Claim, Sum};

/// How one cell is tracked. One with both bounds is *exact*: states that differ in it are never
/// compared.
#[derive(Clone, Copy, Default)]
pub struct Track {
    pub has_most: bool,
    pub has_least: bool,
    /// The values from this on are lumped together.
    pub top: i64,
    /// Whether a bound that grows round a cycle is pushed to the end of its range.
    pub is_accelerated: bool,
    pub clock: Option<Clock>,
}

impl Track {
    pub fn is_on(self) -> bool {
        self.has_most || self.has_least
    }

    pub fn is_exact(self) -> bool {
        self.has_most && self.has_least
    }
}

pub struct Abstraction<'a> {
    pub groups: std::rc::Rc<Groups<'a>>,
    /// By cell. The tracked sums come after the plot's cells, as cells of their own.
    pub tracks: Vec<Track>,
    pub ranges: Vec<Interval>,
    pub sums: Vec<Sum>,
    /// The tracked cells: the exact ones, and those with one bound.
    pub exact: Vec<Cell>,
    pub bounded: Vec<Cell>,
    /// The rules that take turns and that matter. No other changes a tracked cell, or is in a
    /// conflict with one of these.
    pub rules: Vec<Relevant>,
    pub instants: Vec<Id<Rule>>,
    /// By cell, the places in `instants` of those whose being ready depends on it.
    pub readers: Vec<Vec<usize>>,
    /// By cell, the same for the rules that take turns. Empty unless it `interleaves`.
    pub testers: Vec<Vec<Id<Rule>>>,
    pub interleaves: bool,
    /// Whether it would, if it had been found crowded.
    pub may_interleave: bool,
    pub is_relevant: Vec<bool>,
    /// With `firing="one"`, the highest priority of any other rule that could have the turn.
    pub rival_priority: Option<i32>,
    /// The story's clock, if it is tracked.
    pub clock: Option<Cell>,
}

pub struct Relevant {
    pub id: Id<Rule>,
    /// The tracked groups that its turn changes, and those that it reads.
    pub writes: Vec<usize>,
    pub reads: Vec<usize>,
    /// The groups of one token that it takes, tracked or not. No two rules take one in a step.
    pub holds: Vec<usize>,
    /// Whether a rule that is left out may borrow one of its tokens first.
    pub may_be_robbed: bool,
}

/// What an abstraction is for, besides its precision.
pub struct Purpose<'p> {
    /// What it is asked about.
    pub claims: &'p [&'p Claim],
    /// Rules that matter whatever they touch.
    pub rules: &'p [Id<Rule>],
    /// By rule, whether it is proved to fire in no play.
    pub is_dead: &'p [bool],
    /// Whether it has to tell what is sure to fire when the player wants it.
    pub is_for_a_game: bool,
    /// Whether some step has been found to have too many branches.
    pub is_crowded: bool,
}

/// Whether the rules that only borrow this token are left out.
fn is_lent(groups: &Groups, precision: &Precision, purpose: &Purpose, cell: Cell) -> bool {
    let group = groups.of[cell];
    groups.all[group].is_borrowed && !purpose.is_for_a_game && !precision.has(&Part::Age(group))
}

impl<'a> Abstraction<'a> {
    pub fn new(groups: &std::rc::Rc<Groups<'a>>, precision: &Precision, purpose: &Purpose) -> Self {
        let (net, ranges) = (groups.model.net, groups.ranges.0.clone());
        let (sums, exact, bounded, rules, instants) = Default::default();
        let can_interleave =
            net.firing == Firing::All && !net.turns && !precision.has(&Part::WholeSteps);
        let mut it = Self {
            groups: groups.clone(),
            tracks: vec![Track { top: i64::MAX, ..Track::default() }; ranges.len()],
            ranges,
            sums,
            exact,
            bounded,
            rules,
            instants,
            is_relevant: vec![false; net.rules.len()],
            readers: vec![Vec::new(); net.tested_cells],
            testers: Vec::new(),
            interleaves: can_interleave && purpose.is_crowded,
            may_interleave: can_interleave && !purpose.is_crowded,
            rival_priority: None,
            clock: None,
        };
        precision.0.iter().for_each(|(part, &fineness)| it.track(part, fineness, precision));
        it.keep_to_the_cone(purpose);
        it.gather_rules(precision, purpose);
        // Where only presence is tracked, any number can be there.
        for (track, range) in it.tracks.iter().zip(&mut it.ranges).take(net.kinds.len()) {
            range.high = if track.top <= 1 && !track.has_least { i64::MAX } else { range.high };
        }
        it.set_clocks(precision, purpose);
        for (cell, track) in it.tracks.iter().enumerate().filter(|it| it.1.is_on()) {
            if track.is_exact() { &mut it.exact } else { &mut it.bounded }.push(cell);
        }
        let tracked = |cells: &[Cell]| {
            let cells = cells.iter().filter(|&&cell| it.bears_on(cell));
            let mut tracked: Vec<_> = cells.map(|&cell| groups.of[cell]).collect();
            tracked.dedup();
            tracked
        };
        let (relevant, others): (Vec<_>, Vec<_>) = (net.rules.entries())
            .filter(|(_, rule)| !rule.is_instant)
            .partition(|(id, _)| it.is_relevant[id.index()]);
        let describe = |(id, rule): (_, &Rule)| Relevant {
            id,
            writes: tracked(&rule.writes),
            reads: tracked(&rule.reads),
            holds: rule
                .takes
                .iter()
                .filter_map(|take| groups.of_one_token(&take.pattern))
                .collect(),
            may_be_robbed: rule
                .writes
                .iter()
                .any(|&cell| is_lent(groups, precision, purpose, cell)),
        };
        it.rules = relevant.into_iter().map(describe).collect();
        it.instants =
            net.instants.iter().copied().filter(|id| it.is_relevant[id.index()]).collect();
        for (place, &id) in it.instants.iter().enumerate() {
            let cells = groups
                .model
                .rule(id)
                .ready
                .cells()
                .into_iter()
                .chain(net.rules[id].reads.iter().copied());
            cells.for_each(|cell| it.readers[cell].push(place));
        }
        it.testers.resize(if it.interleaves { net.tested_cells } else { 0 }, Vec::new());
        for id in it.rules.iter().map(|it| it.id).filter(|_| it.interleaves) {
            let cells = groups.model.rule(id).ready.cells();
            cells.iter().chain(&net.rules[id].reads).for_each(|&cell| it.testers[cell].push(id));
        }
        it.testers.iter_mut().for_each(Vec::dedup);
        let rivals = others.iter().filter(|(id, _)| !purpose.is_dead[id.index()]);
        it.rival_priority =
            rivals.map(|it| it.1.priority).max().filter(|_| net.firing == Firing::One);
        it
    }

    /// Whether a change of the cell shows in a state.
    pub fn bears_on(&self, cell: Cell) -> bool {
        self.tracks[cell].is_on() || self.sums.iter().flatten().any(|term| term.0 == cell)
    }

    fn track(&mut self, part: &Part, fineness: u8, precision: &Precision) {
        let groups = self.groups.clone();
        let (group, is_most) = match *part {
            Part::Most(group) | Part::Age(group) | Part::Urgency(group) => (group, true),
            Part::Least(group) => (group, false),
            Part::WholeSteps => return,
            Part::Sum(ref sum, is_most) => {
                let cell = groups.of.len()
                    + self.sums.iter().position(|it| it == sum).unwrap_or(self.sums.len());
                if cell == self.tracks.len() {
                    self.sums.push(sum.clone());
                    self.ranges.push(groups.ranges.of_sum(sum));
                    self.tracks.push(Track {
                        top: i64::MAX,
                        is_accelerated: fineness == 0,
                        ..Track::default()
                    });
                }
                let track = &mut self.tracks[cell];
                *if is_most { &mut track.has_most } else { &mut track.has_least } = true;
                return;
            }
        };
        let both = [Part::Most(group), Part::Least(group)];
        let fineness = both.iter().filter_map(|it| precision.0.get(it).copied()).max().unwrap_or(0);
        let is_exact = both.iter().all(|it| precision.has(it));
        let sort = groups.all[group].sort;
        for &cell in &groups.all[group].cells {
            let (track, tested) = (&mut self.tracks[cell], groups.tested[cell]);
            let is_whole = matches!(sort, Sort::Clock | Sort::FewTokens | Sort::Bag);
            track.has_most |= is_most || is_whole;
            track.has_least |= !is_most || is_whole;
            track.is_accelerated = sort == Sort::Variable && fineness == 0;
            track.top = match sort {
                Sort::Tokens { is_wide: true, .. }
                    if fineness == 0 && !is_exact && !precision.has(&Part::Age(group)) =>
                {
                    1
                }
                Sort::Tokens { is_conserved: false, .. } => {
                    let seen = tested.min(u32::MAX.into()).max(groups.start.cells[cell]);
                    (seen.max(1) + 1) << (2 * fineness)
                }
                Sort::Firings(_) => tested,
                Sort::Variable if fineness == 0 && !groups.can_fall[cell] => tested,
                _ => i64::MAX,
            };
        }
    }

    /// Where it is only tracked which kinds can be there at all, it leaves out those that lead to
    /// nothing else that is tracked: of several crops, all but the one that is asked about.
    fn keep_to_the_cone(&mut self, purpose: &Purpose) {
        let (groups, model) = (self.groups.clone(), self.groups.model);
        let is_presence = |cell: Cell| {
            let Track { has_most, has_least, top, .. } = self.tracks[cell];
            matches!(groups.sort(cell), Sort::Tokens { is_wide: true, .. })
                && (has_most, has_least, top) == (true, false, 1)
        };
        let mut is_idle: Vec<bool> = (0..model.net.tested_cells).map(is_presence).collect();
        if !is_idle.contains(&true) {
            return;
        }
        let others = (0..is_idle.len()).filter(|&cell| !is_idle[cell] && self.bears_on(cell));
        let helping = others.flat_map(|cell| {
            let Track { has_most, has_least, .. } = self.tracks[cell];
            let way =
                Interval::new(-i64::from(has_least || !has_most), (has_most || !has_least).into());
            model.movers.going(cell, way)
        });
        let claims = helping.chain(purpose.rules.iter().copied()).map(|it| &model.rule(it).ready);
        let claims = claims.chain(purpose.claims.iter().copied());
        let mut open: Vec<Cell> = claims.flat_map(Claim::cells).collect();
        while let Some(cell) = open.pop() {
            if groups.start.cells[cell] > 0 || !std::mem::take(&mut is_idle[cell]) {
                continue;
            }
            for rule in model.movers.going(cell, Interval::just(1)).map(|it| model.rule(it)) {
                for flow in rule.changes.all_flows().filter(|it| it.to == Some(cell)) {
                    open.extend(flow.from.map_or_else(|| rule.ready.cells(), |it| vec![it]));
                }
            }
        }
        for (track, _) in self.tracks.iter_mut().zip(is_idle).filter(|it| it.1) {
            *track = Track { top: i64::MAX, ..Track::default() };
        }
    }

    fn gather_rules(&mut self, precision: &Precision, purpose: &Purpose) {
        let groups = self.groups.clone();
        let (model, net) = (groups.model, groups.model.net);
        let is_lent = |cell: Cell| is_lent(&groups, precision, purpose, cell);
        let tracked = (0..net.tested_cells).filter(|&cell| self.bears_on(cell) && !is_lent(cell));
        let mut open: Vec<_> =
            tracked.flat_map(|cell| &model.touchers[cell]).chain(purpose.rules).copied().collect();
        while let Some(id) = open.pop() {
            let rule = &net.rules[id];
            // One that never fires can still win a conflict.
            let is_idle = purpose.is_dead[id.index()] && rule.conflicts.is_empty();
            if is_idle || std::mem::replace(&mut self.is_relevant[id.index()], true) {
                continue;
            }
            open.extend(rule.conflicts.iter().flat_map(|&it| &net.conflicts[it].between));
            let outranks = |it: &Rule| {
                !it.is_instant
                    && it.priority > rule.priority
                    && it.spends.iter().any(|it| rule.spends.contains(it))
            };
            if net.firing == Firing::One && net.has_priorities {
                open.extend(net.rules.entries().filter(|it| outranks(it.1)).map(|it| it.0));
            }
            // An outcome has to know that it was drawn, and a drawn number which it is. A player
            // has to know that there is something to draw.
            let taken = rule.takes.iter().flat_map(|take| take.pattern.cells());
            let draws = rule.is_instant || rule.binding.is_some() || purpose.is_for_a_game;
            // A token that is only borrowed adds no state, and keeps its borrowers apart.
            let is_free = |&cell: &Cell| {
                groups.all[groups.of[cell]].is_borrowed || (draws && groups.sort(cell) == Sort::Bag)
            };
            for cell in taken.filter(is_free) {
                if !self.tracks[cell].is_on() {
                    self.track(&Part::Most(groups.of[cell]), 0, &Precision::default());
                    open.extend(
                        groups.all[groups.of[cell]]
                            .cells
                            .iter()
                            .filter(|&&it| !is_lent(it))
                            .flat_map(|&it| &model.touchers[it]),
                    );
                }
            }
        }
    }

    fn set_clocks(&mut self, precision: &Precision, purpose: &Purpose) {
        let groups = self.groups.clone();
        let (model, net) = (groups.model, groups.model.net);
        let relevant = || model.rules().filter(|(id, _)| self.is_relevant[id.index()]);
        let mut tracks = self.tracks.clone();
        let is_row = |ready: &Claim| {
            !ready.is_avoidable() && ready.conjuncts().iter().any(|it| it.time(true).is_some())
        };
        let rows =
            relevant().filter(|(id, it)| net.rules[*id].times.is_some() && is_row(&it.ready));
        let rows: Vec<Cell> = rows.filter_map(|(id, _)| net.rules[id].fired).collect();
        // Without the clock, the rows of a timetable could fire in any order, which makes for more states.
        let is_timed = |cell: Cell| {
            precision.has(&Part::Age(groups.of[cell]))
                || (rows.len() > 2 && groups.sort(cell) == Sort::Clock)
        };
        let mut note = |leaf: &Claim| {
            let Claim::Aged(pattern, _) = leaf else { return };
            let Some(law) = pattern.age.map(|wait| &net.waits[wait].law) else { return };
            for cell in pattern.cells().filter(|&cell| is_timed(cell)) {
                let is_urgent =
                    pattern.container.is_none() || precision.has(&Part::Urgency(groups.of[cell]));
                let horizon =
                    if is_urgent && law.longest < NEVER { law.longest } else { law.shortest };
                let clock = tracks[cell].clock.get_or_insert(Clock { horizon, is_urgent });
                clock.horizon = clock.horizon.max(horizon);
            }
        };
        relevant().for_each(|(_, rule)| rule.ready.each_leaf(&mut note));
        purpose.claims.iter().for_each(|claim| claim.each_leaf(&mut note));
        let clock = (0..net.kinds.len())
            .find(|&it| groups.sort(it) == Sort::Clock && tracks[it].clock.is_some());
        // Which rows are past follows from the clock, and so costs nothing.
        for cell in clock.into_iter().flat_map(|clock| rows.iter().copied().chain([clock])) {
            tracks[cell] = Track { has_most: true, has_least: true, ..tracks[cell] };
        }
        (self.tracks, self.clock) = (tracks, clock);
    }
}
