//! Finds the *tracks*: people, and any other single token that goes from state to state. Each is a
//! place invariant with the sum 1. Then tells the rules that are only their routines or their travel.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use petriplot_analysis::check::Model;
use petriplot_engine::net::{Cell, Id, Kind, Named, Net, Person, Rule, cells_read, wills_asked};
use petriplot_syntax::plot::{self, Manuscript};

use crate::draw::Subject;

/// A token that is taken and put anew counts as moved, unless that could go more ways than this.
const MAX_WAYS: usize = 4096;

pub struct Tracks {
    pub all: Vec<Track>,
    /// By rule.
    pub duties: Vec<Duty>,
    /// By rule, each way in which it can take, move or put a token.
    pub moves: Vec<Vec<Move>>,
    of_kind: Vec<Option<usize>>,
}

pub struct Track {
    pub title: String,
    pub subject: Subject,
    pub kinds: Vec<Cell>,
    pub person: Option<Id<Person>>,
    /// Whether the player walks it about.
    pub is_players: bool,
    /// Whether it moves by itself, or is a person who could.
    pub has_routine: bool,
    pub varies: Varies,
}

/// In what the kinds of a track differ.
#[derive(Default)]
pub struct Varies {
    pub container: bool,
    pub state: bool,
    /// The index of the first field that does.
    pub field: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub from: Option<Cell>,
    pub to: Option<Cell>,
}

/// What a rule is for. The numbers are those of tracks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    Story,
    Travel(usize),
    /// It moves the token on when its time comes, and does nothing else.
    Routine(usize),
    /// The same, with consequences.
    Chime(usize),
    /// The lowering has made it for a person who is not played.
    Errand,
}

impl Duty {
    pub fn is_folded(self) -> bool {
        matches!(self, Self::Travel(_) | Self::Routine(_) | Self::Errand)
    }

    /// The track whose routine it keeps.
    pub fn routine(self) -> Option<usize> {
        if let Self::Routine(track) | Self::Chime(track) = self { Some(track) } else { None }
    }
}

/// A rule that takes one track's token to a state from which it can come back.
struct Mover {
    rule: usize,
    track: usize,
    has_will: bool,
    /// It tests more than the clock and that token.
    is_gated: bool,
    has_costs: bool,
    has_other_effects: bool,
}

impl Tracks {
    pub fn of(plot: &Manuscript, model: &Model, written: &[Option<&plot::Rule>]) -> Self {
        let net = model.net;
        let moves = Vec::from_iter(net.rules.iter().map(|rule| moves(net, rule)));
        let all = find(plot, net, &moves);
        let mut of_kind = vec![None; net.kinds.len()];
        for (index, track) in all.iter().enumerate() {
            track.kinds.iter().for_each(|&kind| of_kind[kind] = Some(index));
        }
        let mut tracks = Self { all, duties: vec![Duty::Story; net.rules.len()], moves, of_kind };
        for (rule, moves) in tracks.moves.iter().enumerate() {
            let mut moved = moves.iter().filter_map(|it| tracks.of_cell(it.from?));
            if net.rules[Id::new(rule)].origin.is_lowered()
                && moved.any(|it| tracks.all[it].person.is_some() && !tracks.all[it].is_players)
            {
                tracks.duties[rule] = Duty::Errand;
            }
        }
        let movers = tracks.movers(model, written);
        tracks.find_travel(&movers);
        tracks.find_routines(net, &movers);
        tracks
    }

    pub fn of_cell(&self, cell: Cell) -> Option<usize> {
        self.of_kind.get(cell).copied().flatten()
    }

    fn shifts(&self, rule: usize) -> impl Iterator<Item = (Cell, Cell)> {
        self.moves[rule].iter().filter_map(|it| it.from.zip(it.to))
    }

    fn movers(&self, model: &Model, written: &[Option<&plot::Rule>]) -> Vec<Mover> {
        let net = model.net;
        let is_plain = |cell| self.of_cell(cell).is_some_and(|it| self.all[it].person.is_none());
        let shifts = (0..net.rules.len()).flat_map(|rule| self.shifts(rule));
        let shifts = shifts.filter(|it| is_plain(it.0)).map(|it| (it.0 as u32, it.1 as u32));
        let graph = petgraph::Graph::<(), ()>::from_edges(shifts);
        let mut circuit = HashMap::default();
        for (index, kinds) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            circuit.extend(kinds.into_iter().map(|kind| (kind.index(), index)));
        }
        let mut is_read = vec![false; net.tested_cells];
        let tests = net.rules.iter().flat_map(|it| [&it.state_tests, &it.open_tests]);
        let tests = tests.chain(net.endings.iter().map(|it| &it.tests));
        tests.flat_map(|it| cells_read(it)).for_each(|cell| is_read[cell] = true);
        let mover = |(id, rule): (Id<Rule>, &Rule)| {
            let (index, outline) = (id.index(), model.rule(id));
            written[index].filter(|it| it.outcome_of.is_none() && it.role.is_none())?;
            let (from, _) = self.shifts(index).find(|it| it.0 != it.1 && is_plain(it.0))?;
            let track = self.of_cell(from)?;
            let is_own = |cell: Option<Cell>| cell.and_then(|it| self.of_cell(it)) == Some(track);
            self.shifts(index).find(|it| is_own(Some(it.0)) && circuit[&it.0] == circuit[&it.1])?;
            let is_given =
                |&cell: &Cell| is_own(Some(cell)) || Some(cell) == rule.fired || is_time(net, cell);
            let sets = &outline.changes.sets;
            Some(Mover {
                rule: index,
                track,
                has_will: !wills_asked(rule.tests()).is_empty(),
                is_gated: !outline.ready.cells().iter().all(is_given),
                has_costs: !sets.is_empty(),
                has_other_effects: !self.moves[index].iter().all(|it| is_own(it.from))
                    || !rule.clears.is_empty()
                    || sets.iter().any(|it| it.by.high > 0)
                    || rule.fired.is_some_and(|cell| is_read[cell]),
            })
        };
        net.rules.entries().filter_map(mover).collect()
    }

    fn find_travel(&mut self, movers: &[Mover]) {
        let is_free = |it: &Mover| !it.is_gated && !it.has_costs && !it.has_other_effects;
        let mut walks = vec![0; self.all.len()];
        movers.iter().filter(|it| it.has_will && is_free(it)).for_each(|it| walks[it.track] += 1);
        self.all.iter_mut().zip(walks).for_each(|(track, walks)| track.is_players |= walks > 1);
        let mut roads = Vec::from_iter(movers.iter().flat_map(|it| self.shifts(it.rule)));
        roads.sort_unstable();
        for mover in movers.iter().filter(|it| self.all[it.track].is_players) {
            // A locked door between two rooms is travel. A secret way in is part of the story.
            let is_door = mover.has_will
                && !mover.has_other_effects
                && self
                    .shifts(mover.rule)
                    .all(|(from, to)| roads.binary_search(&(to, from)).is_ok());
            if is_free(mover) || is_door {
                self.duties[mover.rule] = Duty::Travel(mover.track);
            }
        }
    }

    /// A routine goes round from where the token starts, with no help from the story.
    fn find_routines(&mut self, net: &Net, movers: &[Mover]) {
        let mut is_visited = vec![false; net.kinds.len()];
        net.initial.iter().for_each(|put| is_visited[put.kind.index()] = true);
        let is_unaided =
            |it: &&Mover| !it.has_will && !it.is_gated && !self.all[it.track].is_players;
        let mut left = Vec::from_iter(movers.iter().filter(is_unaided));
        loop {
            let can_start = |it: &mut &Mover| self.shifts(it.rule).any(|it| is_visited[it.0]);
            let found = Vec::from_iter(left.extract_if(.., can_start));
            if found.is_empty() {
                return;
            }
            for &Mover { rule, track, has_costs, has_other_effects, .. } in found {
                self.shifts(rule).for_each(|(_, to)| is_visited[to] = true);
                self.all[track].has_routine = true;
                self.duties[rule] = match has_costs || has_other_effects {
                    true => Duty::Chime(track),
                    false => Duty::Routine(track),
                };
            }
        }
    }
}

/// Whether the cell is the clock's or the calendar's.
fn is_time(net: &Net, cell: Cell) -> bool {
    let kind = net.kinds.get(cell);
    kind.is_some_and(|it| it.container.is_none_or(|it| net.setting.period_of(it).is_some()))
}

fn moves(net: &Net, rule: &Rule) -> Vec<Move> {
    let (footprint, mut moves) = (rule.footprint(), Vec::new());
    let mut made = footprint.made.clone();
    for take in footprint.takes {
        let from = Vec::from_iter(take.pattern.cells());
        let is_same = |a: &Kind, b: &Kind| {
            (a.container, &a.token, &a.colour) == (b.container, &b.token, &b.colour)
        };
        let anew = made.iter().position(|it| {
            let kinds = from.first().zip(it.kinds.first());
            take.onward.is_empty()
                && (take.pattern.count, it.count) == (1, 1)
                && from.len() * it.kinds.len() <= MAX_WAYS
                && kinds.is_some_and(|(&a, &b)| is_same(&net.kinds[Id::new(a)], &net.kinds[b]))
        });
        let anew = anew.map(|at| made.remove(at));
        for (at, &from) in from.iter().enumerate() {
            let to = |to| Move { from: Some(from), to };
            match anew {
                Some(anew) => moves.extend(anew.cells().map(Some).map(to)),
                None => moves.push(to(take.onward.get(at).map(|it| it.index()))),
            }
        }
    }
    moves.extend(made.iter().flat_map(|it| it.cells()).map(|to| Move { from: None, to: Some(to) }));
    moves
}

fn find(plot: &Manuscript, net: &Net, moves: &[Vec<Move>]) -> Vec<Track> {
    let mut tracks = Vec::from_iter(net.setting.people.entries().map(|(id, person)| Track {
        title: person.title().into(),
        subject: Subject::new("person", person.name()),
        kinds: person.kinds.iter().map(|it| it.0.index()).collect(),
        person: Some(id),
        is_players: person.is_played,
        has_routine: !person.is_played,
        varies: Varies::default(),
    }));
    let mut joined = UnionFind::new(net.kinds.len());
    for (from, to) in moves.iter().flatten().filter_map(|it| it.from.zip(it.to)) {
        joined.union(from, to);
    }
    let mut tokens = vec![0_u64; net.kinds.len()];
    net.initial.iter().for_each(|it| tokens[joined.find(it.kind.index())] += u64::from(it.count));
    for (rule, moves) in net.rules.iter().zip(moves) {
        let new = HashSet::from_iter(moves.iter().filter(|it| it.from.is_none()).map(|it| it.to));
        for made in rule.footprint().made {
            let mut sets = Vec::from_iter(made.cells().filter(|&it| new.contains(&Some(it))));
            sets.iter_mut().for_each(|cell| *cell = joined.find(*cell));
            sets.dedup();
            let count = u64::from(made.count.min(2) * rule.times.map_or(2, |it| it.min(2)));
            sets.into_iter().for_each(|set| tokens[set] += count);
        }
    }
    let mut sets = vec![Vec::new(); net.kinds.len()];
    (0..net.kinds.len()).for_each(|kind| sets[joined.find(kind)].push(kind));
    let written: HashSet<&str> = plot.containers.iter().map(|it| &*it.name.text).collect();
    let mut found =
        Vec::from_iter(sets.into_iter().zip(tokens).filter(|it| it.1 == 1).map(|it| it.0));
    found.sort_unstable();
    for kinds in found.into_iter().filter(|it| it.len() > 1) {
        let container = |&kind: &Cell| Some(&net.containers[net.kinds[Id::new(kind)].container?]);
        let Some(home) = container(&kinds[0]) else { continue };
        if !kinds.iter().all(|it| container(it).is_some_and(|it| written.contains(it.name()))) {
            continue;
        }
        let kind = &net.kinds[Id::new(kinds[0])];
        let own = kind.token.as_ref().or(Some(&kind.colour).filter(|it| *it != "plain"));
        let stays = kinds.iter().all(|it| container(it).is_some_and(|it| it.name() == home.name()));
        let title = match own {
            Some(own) if !stays => own.clone(),
            Some(own) if kinds.len() < home.kinds.len() => format!("{}: {own}", home.title()),
            _ => home.title().into(),
        };
        let subject = Subject::new("container", home.name());
        let all = || kinds.iter().map(|&it| &net.kinds[Id::new(it)]);
        let field = (0..kind.fields.len())
            .find(|&at| all().any(|it| it.fields.get(at) != kind.fields.get(at)));
        let varies =
            Varies { container: !stays, state: all().any(|it| it.state != kind.state), field };
        let (person, is_players, has_routine) = Default::default();
        tracks.push(Track { title, subject, kinds, person, is_players, has_routine, varies });
    }
    tracks
}
