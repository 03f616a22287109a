//! The lanes of a timeline, and the actions that belong in each.

use foldhash::HashSet;
use petriplot_engine::net::{Cell, Id, Named};

use crate::draw::Subject;
use crate::draw::synopsis::Synopsis;

pub struct Lane {
    pub title: String,
    pub subject: Option<Subject>,
    pub shows: Shows,
    pub cells: Vec<Cell>,
    pub events: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shows {
    Track(usize),
    Tokens,
    /// The variable with this index.
    Variable(usize),
    Nothing,
}

/// Those who move about come first, the player at their head. The last two lanes are for the actions
/// that belong in no other, and for the endings.
pub fn lanes(synopsis: &Synopsis, prefix: &str) -> Vec<Lane> {
    let Synopsis { net, tracks, plot, .. } = synopsis;
    let lane = |title: &str, subject, shows, cells| Lane {
        title: title.into(),
        subject,
        shows,
        cells,
        events: Vec::new(),
    };
    let mut order = Vec::from_iter(tracks.all.iter().enumerate());
    order.sort_by_key(|(_, it)| (!it.is_players, !it.has_routine));
    let mut lanes = Vec::from_iter(order.into_iter().map(|(index, it)| {
        lane(&it.title, Some(it.subject.clone()), Shows::Track(index), it.kinds.clone())
    }));
    let containers = plot.containers.iter().map(|it| it.name.text.as_str());
    let written = HashSet::from_iter(containers);
    for container in net.containers.iter().filter(|it| written.contains(it.name())) {
        let cells = container.kinds.iter().map(|it| it.index());
        let cells = Vec::from_iter(cells.filter(|&it| tracks.of_cell(it).is_none()));
        let subject = Some(Subject::new("container", container.name()));
        lanes.extend(
            (!cells.is_empty()).then(|| lane(container.title(), subject, Shows::Tokens, cells)),
        );
    }
    let written = HashSet::from_iter(plot.variables.iter().map(|it| it.name.text.as_str()));
    for (index, it) in net.variables.iter().enumerate().filter(|it| written.contains(it.1.name())) {
        let subject = Some(Subject::new("variable", it.name()));
        lanes.push(lane(it.title(), subject, Shows::Variable(index), vec![it.cell]));
    }
    let mut lane_of = vec![None; net.cells];
    for (index, lane) in lanes.iter().enumerate() {
        lane.cells.iter().for_each(|&cell| lane_of[cell] = Some(index));
    }
    let others = lanes.len();
    lanes.extend(["Actions", "Endings"].map(|title| lane(title, None, Shows::Nothing, Vec::new())));
    for (index, event) in
        synopsis.events.iter().enumerate().filter(|it| it.1.name.starts_with(prefix))
    {
        let lane = match event.is_ending() {
            true => others + 1,
            false => home(synopsis, event.entry, &lanes, &lane_of).unwrap_or(others),
        };
        lanes[lane].events.push(index);
    }
    let is_within = |it: &Subject| it.name.starts_with(prefix) || it.kind == "person";
    lanes.retain(|it| !it.events.is_empty() || it.subject.as_ref().is_some_and(is_within));
    lanes
}

/// An action belongs with somebody whom it waits for, or else with what it moves, takes or puts.
fn home(
    synopsis: &Synopsis,
    rule: usize,
    lanes: &[Lane],
    lane_of: &[Option<usize>],
) -> Option<usize> {
    let Synopsis { tracks, model, net, .. } = synopsis;
    let (moves, tested) = (&tracks.moves[rule], model.rule(Id::new(rule)).ready.cells());
    let moved = moves.iter().filter(|it| it.from != it.to).filter_map(|it| it.from.or(it.to));
    let sent = net.setting.sendings.iter().filter(|it| it.action.index() == rule);
    let sent = sent.filter_map(|it| Some(net.setting.people[it.person].kinds.first()?.0.index()));
    let touched = moved.chain(tested).chain(sent).filter_map(|cell| lane_of[cell]);
    let rank = |&lane: &usize| match lanes[lane].shows {
        Shows::Track(track) if tracks.all[track].has_routine => Some(0),
        Shows::Track(track) => Some(if tracks.all[track].is_players { 2 } else { 1 }),
        Shows::Tokens => Some(3),
        Shows::Variable(_) | Shows::Nothing => None,
    };
    touched.filter(|it| rank(it).is_some()).min_by_key(rank)
}

impl Lane {
    /// What it shows in a state. Empty for nothing, or for somebody who is on the way.
    pub fn describe(&self, synopsis: &Synopsis, cells: &[i64]) -> String {
        let (net, mut held) =
            (synopsis.net, self.cells.iter().copied().filter(|&it| cells[it] > 0));
        match self.shows {
            Shows::Track(track) => {
                held.next().and_then(|it| synopsis.whereabouts(track, it)).unwrap_or_default()
            }
            Shows::Variable(index) => net.variables[Id::new(index)].show(cells[self.cells[0]]),
            Shows::Nothing => String::new(),
            Shows::Tokens => {
                let mut looks = Vec::<(String, i64)>::new();
                for cell in held {
                    let kind = &net.kinds[Id::new(cell)];
                    let field = kind.fields.first().map(|it| &it.1);
                    let words = kind.token.iter().chain(kind.state.as_ref().or(field));
                    let look = Vec::from_iter(words.map(String::as_str)).join(" ");
                    match looks.iter_mut().find(|it| it.0 == look) {
                        Some(known) => known.1 += cells[cell],
                        None => looks.push((look, cells[cell])),
                    }
                }
                let counted = looks.into_iter().map(|(look, count)| {
                    let look = if look.is_empty() { "●" } else { &look };
                    if count == 1 { look.into() } else { format!("{count}× {look}") }
                });
                Vec::from_iter(counted).join(", ")
            }
        }
    }

    pub fn is_person(&self, synopsis: &Synopsis) -> bool {
        matches!(self.shows, Shows::Track(it) if synopsis.tracks.all[it].person.is_some())
    }
}
