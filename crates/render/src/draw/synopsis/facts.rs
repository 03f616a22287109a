//! The plot as a planning problem: *facts* that tests ask for, and the rules that make and break them.

use foldhash::HashMap;
use petriplot_analysis::check::{Bound, Claim, Gate, Model};
use petriplot_engine::net::{Cell, Id, Net};
use petriplot_engine::step::{State, View};
use petriplot_syntax::plot::{self, Interval, Step};

use super::effects::Index;
use super::tracks::{Duty, Move, Tracks};
use super::{Steps, Timetables, clock_steps};

pub type FactId = usize;

#[derive(Default)]
pub struct Facts {
    pub all: Vec<Fact>,
    /// The rules, then the endings, and then the routine of each person who is not played.
    pub entries: Vec<Entry>,
}

#[derive(Default)]
pub struct Fact {
    /// None for a condition that is no sum, and for a point in a rule's body.
    pub bound: Option<Bound>,
    pub cells: Vec<Cell>,
    pub holds_at_start: bool,
    /// The track, if it speaks of that alone.
    pub track: Option<usize>,
    /// When that track's routine has it hold.
    pub timetable: Option<Steps>,
    /// The routine has it hold only at other times than it is needed, so the story must see to it.
    pub is_unscheduled: bool,
    /// Each entry that needs it, with the effect that does if it is not the whole entry.
    pub readers: Vec<(usize, Option<usize>)>,
    /// Each entry and effect that makes it hold.
    pub makers: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub enum Need {
    All(Vec<Need>),
    Any(Vec<Need>),
    /// It has held for so many steps.
    Fact(FactId, Step),
    Time(Steps),
}

pub struct Entry {
    pub need: Need,
    pub effects: Vec<Effect>,
    /// The facts that it can make false.
    pub breaks: Vec<FactId>,
    /// Those that are false after it, whether or not they held before.
    pub denies: Vec<FactId>,
    /// The steps until its effects show.
    pub delay: Step,
    /// Whether it is part of a routine, whose effects the timetables have.
    pub is_scheduled: bool,
}

pub struct Effect {
    /// Besides that of its entry.
    pub need: Need,
    pub makes: Vec<FactId>,
    /// Whether its need is asked at the rule's turn, and so can be met earlier in the same step.
    pub is_in_body: bool,
}

impl Need {
    pub(super) fn nothing() -> Self {
        Self::All(Vec::new())
    }

    /// Leaving the clock aside.
    pub fn is_met(&self, holds: &[bool]) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|it| it.is_met(holds)),
            Self::Any(parts) => parts.iter().any(|it| it.is_met(holds)),
            Self::Fact(fact, _) => holds[*fact],
            Self::Time(_) => true,
        }
    }

    pub fn steps(&self, of: &impl Fn(FactId, Step) -> Steps) -> Steps {
        match self {
            Self::All(parts) => {
                parts.iter().fold(Steps::always(), |all, it| all.and(&it.steps(of)))
            }
            Self::Any(parts) => {
                parts.iter().fold(Steps::default(), |any, it| any.or(&it.steps(of)))
            }
            Self::Fact(fact, age) => of(*fact, *age),
            Self::Time(steps) => steps.clone(),
        }
    }

    pub fn facts(&self) -> Vec<FactId> {
        self.facts_lacking(&|_| true)
    }

    /// Those in the parts of it that `is_wanted`.
    pub fn facts_lacking(&self, is_wanted: &impl Fn(&Self) -> bool) -> Vec<FactId> {
        match self {
            _ if !is_wanted(self) => Vec::new(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|it| it.facts_lacking(is_wanted)).collect()
            }
            Self::Fact(fact, _) => vec![*fact],
            Self::Time(_) => Vec::new(),
        }
    }

    /// Those that it cannot do without.
    pub fn sure_facts(&self) -> Vec<FactId> {
        self.facts_lacking(&|it| !matches!(it, Self::Any(_)))
    }
}

impl Fact {
    /// For one of a track, whether it holds while the token is of that kind, or is gone.
    pub fn holds_in(&self, kind: Option<Cell>) -> bool {
        let value = |it: &Bound| kind.map_or(0, |kind| it.factor(kind));
        self.bound.as_ref().is_some_and(|it| it.range.contains(value(it)))
    }

    /// Whether a change of the sum by so much can make it true, and whether false.
    pub(super) fn is_swayed_by(&self, change: impl Fn(&Bound) -> Interval) -> (bool, bool) {
        let Some(bound) = &self.bound else { return (true, false) };
        let (by, Interval { low, high }) = (change(bound), bound.range);
        let ([up, down], floor, ceiling) =
            ([by.high > 0, by.low < 0], low > i64::MIN, high < i64::MAX);
        (up && floor || down && ceiling, down && floor || up && ceiling)
    }
}

impl Facts {
    pub fn of(
        model: &Model,
        tracks: &Tracks,
        timetables: &Timetables,
        written: &[Option<&plot::Rule>],
    ) -> Self {
        let (net, start) = (model.net, State::declared(model.net));
        let (facts, known) = (Self::default(), HashMap::default());
        let mut builder = Builder { net, tracks, timetables, start, facts, known };
        // All the facts must be known before the effects on them.
        let rules = model.rules().map(|(id, outline)| {
            let entry = builder.entry(&outline.ready, Step::from(!net.rules[id].is_instant));
            let moves = builder.moves(id.index(), written[id.index()].is_some());
            let has_sets = !outline.changes.sets.is_empty();
            let gates = builder.gates(if has_sets { &outline.changes.gates } else { &[] });
            (id, entry, moves, gates)
        });
        let rules = Vec::from_iter(rules);
        let endings = Vec::from_iter(model.endings().map(|claim| builder.entry(&claim, 0)));
        let unsent = Vec::from_iter(tracks.all.iter().map(|_| builder.mark(true)));
        let Builder { mut facts, .. } = builder;
        let (index, mut entries) = (Index::of(&facts, net, tracks), Vec::new());
        for (id, mut entry, moves, (gates, ways_in)) in rules {
            let (changes, duty) = (&model.rule(id).changes, tracks.duties[id.index()]);
            (entry.effects, entry.is_scheduled) = (ways_in, duty.routine().is_some());
            let count = net.rules[id].fired.map(|cell| Move { from: None, to: Some(cell) });
            let cleared = changes.clears.iter().map(|&cell| Move { from: Some(cell), to: None });
            let others = cleared.chain(count).map(|it| (it, Need::nothing()));
            moves.iter().cloned().chain(others).for_each(|it| index.shift(&mut entry, it));
            index.settle(&mut entry, &Vec::from_iter(moves.iter().map(|it| it.0)));
            for set in &changes.sets {
                let need = gates[set.gate].clone();
                index.set(&mut entry, need, set.cell, [set.to, set.by], set.gate == 0);
            }
            written[id.index()].inspect(|rule| index.orders(&mut entry, rule, &unsent));
            if duty == Duty::Errand {
                entry = Entry::needing(Need::Any(Vec::new()), 0);
            }
            entries.push(entry);
        }
        entries.extend(endings);
        for (track, &unsent) in unsent.iter().enumerate() {
            let is_kept = |it: &FactId| {
                let fact = &facts.all[*it];
                !fact.is_unscheduled
                    && fact.timetable.as_ref().is_some_and(|it| it.first().is_some())
            };
            if tracks.all[track].person.is_some() && tracks.all[track].has_routine {
                let makes = index.of_track[track].iter().copied().filter(is_kept).collect();
                let effects = vec![Effect { need: Need::nothing(), makes, is_in_body: false }];
                let entry = Entry::needing(Need::Fact(unsent, 0), 0);
                entries.push(Entry { effects, is_scheduled: true, ..entry });
            }
        }
        facts.entries = entries;
        facts.cross_refer();
        facts
    }

    fn cross_refer(&mut self) {
        for (index, entry) in self.entries.iter_mut().enumerate() {
            entry.need.facts().into_iter().for_each(|it| self.all[it].readers.push((index, None)));
            for (nth, Effect { need, makes, .. }) in entry.effects.iter_mut().enumerate() {
                makes.retain(|&it| !(entry.is_scheduled && self.all[it].is_unscheduled));
                need.facts()
                    .into_iter()
                    .for_each(|it| self.all[it].readers.push((index, Some(nth))));
                makes.iter().for_each(|&it| self.all[it].makers.push((index, nth)));
            }
            for list in [&mut entry.breaks, &mut entry.denies] {
                list.sort_unstable();
                list.dedup();
            }
        }
    }
}

impl Entry {
    fn needing(need: Need, delay: Step) -> Self {
        let (effects, breaks, denies) = Default::default();
        Self { need, effects, breaks, denies, delay, is_scheduled: false }
    }
}

/// Turns claims into needs, and so collects the facts.
struct Builder<'a> {
    net: &'a Net,
    tracks: &'a Tracks,
    timetables: &'a Timetables,
    start: State,
    facts: Facts,
    known: HashMap<(Bound, bool), FactId>,
}

impl Builder<'_> {
    fn entry(&mut self, claim: &Claim, delay: Step) -> Entry {
        let open = self.need(claim, &Steps::default()).steps(&|_, _| Steps::always());
        let open = if open == Steps::always() { Steps::default() } else { open };
        Entry::needing(self.need(claim, &open.before(self.timetables.horizon)), delay)
    }

    /// `open` has the steps at which the clock lets it count. It is empty if the clock has no say.
    fn need(&mut self, claim: &Claim, open: &Steps) -> Need {
        let mut each = |parts: &[Claim]| parts.iter().map(|it| self.need(it, open)).collect();
        match claim {
            Claim::All(parts) => Need::All(each(parts)),
            Claim::Any(parts) => Need::Any(each(parts)),
            Claim::Within(bound) => Need::Fact(self.fact(bound, open), 0),
            Claim::Aged(pattern, holds) => {
                let age = pattern.age.map_or(0, |it| self.net.waits[it].law.shortest);
                match (clock_steps(self.net, claim, self.timetables.horizon), claim.ageless()) {
                    (Some(steps), _) => Need::Time(steps),
                    (_, Claim::Within(bound)) if *holds => Need::Fact(self.fact(&bound, open), age),
                    (_, ageless) => self.need(&ageless, open),
                }
            }
            Claim::Opaque(..) => {
                let fact = self.mark(claim.holds(View { net: self.net, state: &self.start }));
                self.facts.all[fact].cells = claim.cells();
                Need::Fact(fact, 0)
            }
            Claim::Will(..) | Claim::Luck => Need::nothing(),
        }
    }

    fn mark(&mut self, holds_at_start: bool) -> FactId {
        self.facts.all.push(Fact { holds_at_start, ..Fact::default() });
        self.facts.all.len() - 1
    }

    fn fact(&mut self, bound: &Bound, open: &Steps) -> FactId {
        let usual = self.known.get(&(bound.clone(), false)).copied();
        let usual = usual.unwrap_or_else(|| self.add(bound, false));
        let timetable = self.facts.all[usual].timetable.as_ref().filter(|_| open.first().is_some());
        if timetable.is_none_or(|it| it.and(open).first().is_some()) {
            return usual;
        }
        self.known.get(&(bound.clone(), true)).copied().unwrap_or_else(|| self.add(bound, true))
    }

    fn add(&mut self, bound: &Bound, is_unscheduled: bool) -> FactId {
        let cells = Vec::from_iter(bound.sum.iter().map(|it| it.0));
        let track = cells.first().and_then(|&it| self.tracks.of_cell(it));
        let track = track.filter(|_| cells.iter().all(|&it| self.tracks.of_cell(it) == track));
        let id = self.mark(!is_unscheduled && bound.gap(&self.start) == 0);
        let fact = &mut self.facts.all[id];
        (fact.bound, fact.cells) = (Some(bound.clone()), cells);
        (fact.track, fact.is_unscheduled) = (track, is_unscheduled);
        fact.timetable = track.and_then(|it| self.timetables.steps(it, |kind| fact.holds_in(kind)));
        fact.timetable.iter_mut().filter(|_| is_unscheduled).for_each(|it| *it = Steps::default());
        self.known.insert((bound.clone(), is_unscheduled), id);
        id
    }

    /// Each with what it needs besides the rule's tests: the very token that it moves.
    fn moves(&mut self, rule: usize, is_written: bool) -> Vec<(Move, Need)> {
        let (net, tracks) = (self.net, self.tracks);
        let has_choice =
            net.rules[Id::new(rule)].takes.iter().any(|it| it.pattern.matches.len() > 1);
        let person = |cell: Option<Cell>| {
            Some(&net.setting.people[tracks.all[tracks.of_cell(cell?)?].person?])
        };
        let mut moves = Vec::new();
        for &way in tracks.moves[rule].iter().filter(|_| tracks.duties[rule] != Duty::Errand) {
            // Somebody who does something ends up where they were, and only "busy" is news.
            if let Some(person) = person(way.from) {
                let place = |kind: Option<Cell>| person.as_kind(Id::new(kind?));
                let (from, to) = (place(way.from), place(way.to));
                if is_written || from.is_some_and(|it| it.doing.is_some()) {
                    moves.extend(to.and_then(|it| it.doing).map(|_| (way, Need::nothing())));
                    continue;
                }
            }
            let token = way.from.filter(|_| has_choice).map(|cell| Claim::at_least([cell], 1));
            let need = token.map_or(Need::nothing(), |it| self.need(&it, &Steps::default()));
            moves.push((way, need));
        }
        moves
    }

    /// What it takes to come to each point of a body, and the effects that lead there.
    fn gates(&mut self, gates: &[Gate]) -> (Vec<Need>, Vec<Effect>) {
        let (mut needs, mut effects) = (Vec::<Need>::new(), Vec::new());
        for gate in gates {
            let need = match gate {
                Gate::Always => {
                    needs.push(Need::nothing());
                    continue;
                }
                Gate::If(before, claim) => {
                    Need::All(vec![needs[*before].clone(), self.need(claim, &Steps::default())])
                }
                Gate::Either(a, b) => Need::Any(vec![needs[*a].clone(), needs[*b].clone()]),
            };
            let fact = self.mark(false);
            effects.push(Effect { need, makes: vec![fact], is_in_body: true });
            needs.push(Need::Fact(fact, 0));
        }
        (needs, effects)
    }
}
