//! Which parts of a plot are drawn, and which are folded into one.

use foldhash::{HashMap, HashSet};
use petriplot_engine::net::Net;
use petriplot_syntax::compose::{HAS_ENDED, IS_RUNNING, TO_CANCEL, TO_START};
use petriplot_syntax::plot::Manuscript;

use super::parts::{Link, Part};
use super::synopsis::{Duty, Synopsis};
use super::{Line, Node, Shape, Stroke, Subject, Tone, abridge, around};

/// The most states that are listed on an arc that stands for several.
const MAX_STATES: usize = 3;
/// A routine, or somebody's travel, is folded if it has more actions than this.
const MAX_UNFOLDED: usize = 4;

pub enum Scope<'a> {
    /// An episode, or else the whole plot, perhaps with its episodes, routines and travel folded.
    Within { episode: Option<&'a str>, is_folded: bool },
    /// A container, a rule or an ending, and what is up to two arcs from it.
    Around(&'a str),
    /// Which action can follow which.
    Dependencies,
    /// The quest map of an episode, or else of the whole plot.
    Quests { episode: Option<&'a str> },
}

impl Scope<'_> {
    /// A game that keeps its state in variables has no containers to join its actions.
    pub fn usual(net: &Net) -> Self {
        match net.containers.is_empty() && net.turns {
            true => Self::Dependencies,
            false => Self::Within { episode: None, is_folded: true },
        }
    }

    /// What the names of the episode's own parts start with.
    pub(super) fn prefix(&self) -> String {
        match self {
            Self::Within { episode: Some(episode), .. }
            | Self::Quests { episode: Some(episode) } => format!("{episode}."),
            _ => String::new(),
        }
    }

    pub(super) fn select<'a>(
        &self,
        plot: &'a Manuscript,
        mut parts: Vec<Part<'a>>,
        synopsis: Option<&Synopsis<'a>>,
    ) -> Vec<Part<'a>> {
        let prefix = self.prefix();
        parts.retain(|part| part.name.starts_with(&prefix));
        if !prefix.is_empty() {
            hide_own_lifecycle(&prefix, &mut parts);
        }
        match *self {
            Self::Within { is_folded: true, .. } => {
                let mut parts = fold(plot, &prefix, parts);
                synopsis.inspect(|it| fold_routines(it, &mut parts));
                parts
            }
            Self::Around(name) => around::select(name, parts, synopsis),
            _ => parts,
        }
    }
}

/// Drawn by itself, an episode simply starts, and has endings like any plot.
fn hide_own_lifecycle(prefix: &str, parts: &mut [Part]) {
    let is_own_switch = |link: &Link| {
        let name = link.end.strip_prefix(prefix);
        name.is_some_and(|it| [TO_START, TO_CANCEL, IS_RUNNING, HAS_ENDED].contains(&it))
    };
    let is_tested = parts.iter().any(|it| !it.is_lifecycle && it.inputs.iter().any(is_own_switch));
    for part in parts.iter_mut().filter(|it| it.is_lifecycle) {
        part.inputs.retain(|link| !is_own_switch(link));
        part.outputs
            .retain(|link| !is_own_switch(link) || (is_tested && link.end.ends_with(IS_RUNNING)));
        if part.name[prefix.len()..].starts_with("ends.") {
            let title = &part.node.lines[0].text;
            let title = title.strip_prefix("ends.").unwrap_or(title);
            (part.node.shape, part.node.lines[0]) = (Shape::Ending, Line::new(Tone::Strong, title));
        }
    }
}

/// The many actions that only move one token about become one part.
fn fold_routines<'a>(synopsis: &Synopsis<'a>, parts: &mut Vec<Part<'a>>) {
    let mut names = vec![HashSet::default(); synopsis.tracks.all.len()];
    for (name, duty) in synopsis.net.rules.names().zip(&synopsis.tracks.duties) {
        if let Duty::Travel(track) | Duty::Routine(track) = *duty {
            names[track].insert(name);
        }
    }
    for (track, names) in
        synopsis.tracks.all.iter().zip(names).filter(|it| it.1.len() > MAX_UNFOLDED)
    {
        let is_member = |it: &mut Part| it.node.shape == Shape::Action && names.contains(it.name);
        let members = Vec::from_iter(parts.extract_if(.., is_member));
        let Some(first) = members.first() else { continue };
        let what = if track.is_players { "travel" } else { "routine" };
        let title = Line::short(Tone::Strong, &track.title);
        let lines =
            vec![title, Line::new(Tone::Faint, format!("{what}, {} actions", members.len()))];
        parts.push(as_one(first.name, lines, track.subject.clone(), &members));
    }
}

fn as_one<'a>(
    name: &'a str,
    mut lines: Vec<Line>,
    subject: Subject,
    members: &[Part<'a>],
) -> Part<'a> {
    let flaws = members.iter().filter(|part| part.node.is_flawed()).count();
    lines.extend((flaws > 0).then(|| Line::new(Tone::Flaw, format!("flaws inside: {flaws}"))));
    let heat = members.iter().filter_map(|part| part.node.heat).reduce(f64::max);
    let band = members.iter().map(|part| part.node.band).min().unwrap_or(0);
    let mut inputs = merged(members.iter().flat_map(|part| &part.inputs));
    let mut outputs = merged(members.iter().flat_map(|part| &part.outputs));
    for input in inputs.iter_mut().filter(|it| it.stroke <= Stroke::TwoWay) {
        if outputs.extract_if(.., |output| output.end == input.end).count() > 0 {
            (input.stroke, input.state, input.label) = (Stroke::TwoWay, None, Vec::new());
        }
    }
    Part {
        name,
        node: Node { shape: Shape::Episode, lines, heat, subject: Some(subject), sort: None, band },
        inputs,
        outputs,
        causes: members.iter().flat_map(|part| part.causes.clone()).collect(),
        depth: members.iter().map(|part| part.depth).min().unwrap_or(0),
        is_lifecycle: false,
    }
}

/// The parts of each episode become one. Links to what is inside it become arcs to that one.
fn fold<'a>(plot: &'a Manuscript, prefix: &str, parts: Vec<Part<'a>>) -> Vec<Part<'a>> {
    let episodes: HashSet<&str> = plot.episodes.iter().map(|it| it.name.text.as_str()).collect();
    let owner = |name: &str| {
        let mut dots = name.strip_prefix(prefix)?.match_indices('.');
        dots.find_map(|(at, _)| episodes.get(&name[..prefix.len() + at]).copied())
    };
    let (mut folded, mut members) = (Vec::new(), HashMap::<&str, Vec<Part>>::default());
    let mut orders = HashMap::<&str, Vec<Link>>::default();
    for mut part in parts {
        let own = owner(part.name);
        let inward = |link: &mut Link| owner(link.end).is_some();
        let from_inside: Vec<_> =
            part.inputs.extract_if(.., inward).chain(part.causes.extract_if(.., inward)).collect();
        for link in from_inside {
            let Some(episode) = owner(link.end).filter(|&it| Some(it) != own) else { continue };
            part.causes.push(from_outside(link, episode, episode));
        }
        for link in part.outputs.extract_if(.., inward) {
            let Some(episode) = owner(link.end).filter(|&it| Some(it) != own) else { continue };
            // An episode that starts with its parent is handed its tokens, which is shown only
            // once.
            if part.is_lifecycle && link.end[episode.len() + 1..] != *IS_RUNNING {
                continue;
            }
            orders.entry(episode).or_default().push(from_outside(
                link,
                episode,
                own.unwrap_or(part.name),
            ));
        }
        match own {
            Some(episode) => members.entry(episode).or_default().push(part),
            None => folded.push(part),
        }
    }
    for episode in &plot.episodes {
        let name = episode.name.text.as_str();
        let Some(members) = members.remove(name) else { continue };
        let mut lines = vec![Line::new(Tone::Strong, &name[prefix.len()..])];
        let label =
            episode.label.iter().filter(|it| !it.eq_ignore_ascii_case(&name[prefix.len()..]));
        lines.extend(label.map(|label| Line::short(Tone::Faint, label)));
        let mut part = as_one(name, lines, Subject::new("episode", name), &members);
        part.causes.extend(orders.remove(name).unwrap_or_default());
        folded.push(part);
    }
    folded
}

/// A link to something in `episode`, as one with the part `end` that says what that was.
fn from_outside<'a>(mut link: Link<'a>, episode: &str, end: &'a str) -> Link<'a> {
    let inner = &link.end[episode.len() + 1..];
    let cues = [
        (TO_START, "started"),
        (TO_CANCEL, "cancelled"),
        (IS_RUNNING, if link.stroke == Stroke::Flow { "started" } else { "running" }),
        (HAS_ENDED, "ended"),
    ];
    let what = cues.iter().fold(inner.to_owned(), |it, (name, word)| it.replace(name, word));
    link.label.insert(0, Line::short(Tone::Plain, what));
    Link { end, is_needed: link.is_needed && !inner.ends_with(TO_CANCEL), span: None, ..link }
}

/// One link for each container, with the strongest stroke and the states of them all.
fn merged<'a: 'p, 'p>(links: impl Iterator<Item = &'p Link<'a>>) -> Vec<Link<'a>> {
    let mut merged: Vec<Link> = Vec::new();
    for link in links {
        let at = merged.iter().position(|it| it.end == link.end).unwrap_or_else(|| {
            merged.push(Link { label: Vec::new(), span: None, ..*link });
            merged.len() - 1
        });
        let (one, state) =
            (&mut merged[at], link.state.map(|it| Line::short(Tone::Plain, format!("‹{it}›"))));
        one.stroke = one.stroke.min(link.stroke);
        one.state = one.state.filter(|_| one.state == link.state);
        one.is_needed |= link.is_needed;
        let state = state.filter(|it| !one.label.contains(it));
        one.label.extend(state);
    }
    merged.iter_mut().for_each(|link| abridge(&mut link.label, MAX_STATES));
    merged
}
