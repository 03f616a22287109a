//! Joins the rules and endings, or *parts*, through their containers, so that every arc leads
//! forward in time.
//!
//! As in Brom and Abonyi's drawings, a container is drawn again rather than let an arc run back or
//! across the page. One that many parts touch also gets a circle for each state of its tokens.

use foldhash::{HashMap, HashSet};
use petriplot_engine::net::Net;
use petriplot_syntax::plot::{Container, Manuscript};

use super::labels::{Labels, given_word};
use super::parts::{self, Link, Part};
use super::synopsis::Synopsis;
use super::{Arc, Diagram, Line, Marks, Node, Scope, Shape, Stroke, Subject, Tone, abridge};

/// A container that more parts than this touch is busy. One of its circles takes so many arcs a
/// side, unless the order of events calls for more.
const FEW: usize = 4;
/// In a diagram with more nodes, an arc is assumed to close a cycle without a search.
const MAX_SEARCHED: usize = 3000;
const MAX_TOKEN_LINES: usize = 4;

pub fn diagram<'a>(
    plot: &'a Manuscript,
    net: &Net,
    synopsis: Option<&Synopsis<'a>>,
    scope: &Scope,
    marks: &Marks,
) -> Diagram {
    let prefix = scope.prefix();
    let local = |text: &str| without(&prefix, text);
    let labels = Labels::of(net);
    let mut parts = parts::of(plot, &labels, marks, &local);
    let arrivals = Arrivals::find(plot, &labels, &mut parts);
    let linked = touches(&parts);
    let busy = busy(&parts, &linked);
    parts.iter_mut().for_each(Part::drop_running_tests);
    let bands = synopsis.map(|it| date(it, scope, &mut parts)).unwrap_or_default();
    let mut parts = scope.select(plot, parts, synopsis);
    parts.sort_by_key(|part| (part.node.shape == Shape::Ending, part.node.band, part.depth));

    let mut joiner = Joiner {
        diagram: Diagram::default(),
        containers: plot.containers.iter().map(|it| (it.name.text.as_str(), it)).collect(),
        busy,
        circles: HashMap::default(),
        copies: HashMap::default(),
        leaders: vec![Vec::new(); parts.len()],
        followers: vec![0; parts.len()],
        arrivals,
        prefix: &prefix,
        labels: &labels,
    };
    joiner.diagram.nodes.extend(parts.iter().map(|part| part.node.clone()));
    joiner.join_causes(&parts, &local);
    match scope {
        Scope::Around(_) => joiner.join_levels(&parts),
        _ => joiner.join_containers(&parts),
    }
    for name in plot.containers.iter().map(|it| it.name.text.as_str()) {
        let is_own = name.strip_prefix(&prefix).is_some_and(|it| !it.contains('.'));
        let is_wanted = if let Scope::Around(centre) = *scope { centre == name } else { is_own };
        if is_wanted && !linked.contains_key(name) {
            joiner.circle(name, None);
        }
    }
    joiner.put_tokens(plot);
    let title = match scope {
        Scope::Within { episode: Some(episode), .. } => format!("{}: {episode}", net.name),
        Scope::Around(name) => format!("{}: around {name}", net.name),
        _ => net.name.clone(),
    };
    let caption = legend(&joiner.diagram, joiner.copies.values().any(|it| it.len() > 1));
    Diagram { view: "net", title, caption, bands, ..joiner.diagram }
}

/// Puts each part in the band of the earliest that it can happen. Returns the titles of the bands.
fn date(synopsis: &Synopsis, scope: &Scope, parts: &mut [Part]) -> Vec<String> {
    let (net, prefix) = (synopsis.net, scope.prefix());
    let Scope::Within { is_folded, .. } = *scope else { return Vec::new() };
    let is_drawn = |entry: usize| {
        let rule = net.rules.get(entry).map(|it| &it.origin).filter(|it| !it.is_lowered());
        let own = rule.and_then(|it| it.name.strip_prefix(&prefix));
        own.is_some_and(|it| {
            !is_folded || !it.contains('.') && !synopsis.tracks.duties[entry].is_folded()
        })
    };
    let (bands, starts) = synopsis.bands(is_drawn);
    if starts.len() < 2 {
        return Vec::new();
    }
    let bands: HashMap<&str, usize> = net.rules.names().zip(bands).collect();
    for Part { name, node, .. } in parts {
        let own = bands.get(name).copied().unwrap_or(0);
        node.band = if node.shape == Shape::Ending { starts.len() } else { own };
    }
    super::band_titles(net, &starts)
}

/// `text`, with `prefix` gone from each name in it.
fn without(prefix: &str, text: &str) -> String {
    let words = text.split_inclusive([' ', '(']);
    words.map(|word| word.strip_prefix(prefix).unwrap_or(word)).collect()
}

/// For each container, how many parts touch it.
fn touches<'a>(parts: &[Part<'a>]) -> HashMap<&'a str, usize> {
    let mut touches = HashMap::default();
    for part in parts {
        let mut ends: Vec<_> = part.inputs.iter().chain(&part.outputs).map(|it| it.end).collect();
        ends.sort_unstable();
        ends.dedup();
        ends.into_iter().for_each(|end| *touches.entry(end).or_default() += 1);
    }
    touches
}

/// Those that many parts touch, and those whose every link says which of its tokens it means.
fn busy<'a>(parts: &[Part<'a>], touches: &HashMap<&'a str, usize>) -> HashSet<&'a str> {
    let links = parts.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs));
    let vague = HashSet::from_iter(links.filter(|it| it.state.is_none()).map(|it| it.end));
    touches
        .iter()
        .filter(|(end, count)| **count > FEW || !vague.contains(*end))
        .map(|it| *it.0)
        .collect()
}

/// For each container, the states that tokens come to it in, each with the depth at which they first can.
struct Arrivals<'a>(HashMap<&'a str, Vec<(Option<&'a str>, usize)>>);

impl<'a> Arrivals<'a> {
    /// Gives each part its depth in the relaxed plot, in which no token is ever used up.
    fn find(plot: &'a Manuscript, labels: &Labels, parts: &mut [Part<'a>]) -> Self {
        let (mut arrivals, mut fired) = (Self(HashMap::default()), Self(HashMap::default()));
        for tokens in plot.containers.iter().flat_map(|it| &it.tokens) {
            arrivals.note(&tokens.container.text, labels.sort(tokens).or(given_word(tokens)), 0);
        }
        let mut watchers = HashMap::<&str, Vec<usize>>::default();
        for (index, part) in parts.iter().enumerate() {
            part.inputs
                .iter()
                .chain(&part.causes)
                .for_each(|it| watchers.entry(it.end).or_default().push(index));
        }
        let (mut is_placed, mut unreached) = (vec![false; parts.len()], 0..parts.len());
        let mut wave: Vec<usize> = (0..parts.len()).collect();
        for depth in 0.. {
            let are_met = |links: &[Link], by: &Self| {
                links.iter().all(|it| !it.is_needed || by.depth(it).is_some())
            };
            wave.retain(|&it| {
                !is_placed[it]
                    && are_met(&parts[it].inputs, &arrivals)
                    && are_met(&parts[it].causes, &fired)
            });
            if wave.is_empty() {
                let Some(part) = unreached.find(|&it| !is_placed[it]) else { break };
                wave.push(part);
            }
            for index in std::mem::take(&mut wave) {
                let part = &mut parts[index];
                (part.depth, is_placed[index]) = (depth, true);
                fired.note(part.name, None, depth);
                let news =
                    part.outputs.iter().filter(|it| arrivals.note(it.end, it.state, depth + 1));
                wave.extend(
                    news.map(|it| it.end)
                        .chain([part.name])
                        .filter_map(|it| watchers.get(it))
                        .flatten(),
                );
            }
            wave.sort_unstable();
            wave.dedup();
        }
        arrivals
    }

    /// Records an arrival, and tells whether it is new.
    fn note(&mut self, container: &'a str, state: Option<&'a str>, depth: usize) -> bool {
        let known = self.0.entry(container).or_default();
        let is_news = known.iter().all(|it| it.0 != state);
        known.extend(is_news.then_some((state, depth)));
        is_news
    }

    fn depth(&self, link: &Link) -> Option<usize> {
        let fits = |it: &&(Option<&str>, usize)| it.0.zip(link.state).is_none_or(|(a, b)| a == b);
        self.0.get(link.end)?.iter().find(fits).map(|it| it.1)
    }
}

struct Joiner<'a> {
    /// Its first nodes are the parts, in order.
    diagram: Diagram,
    containers: HashMap<&'a str, &'a Container>,
    busy: HashSet<&'a str>,
    arrivals: Arrivals<'a>,
    /// The main circle of each container, or of each state of a busy one.
    circles: HashMap<(&'a str, Option<&'a str>), usize>,
    /// All the circles of each container, each with its state.
    copies: HashMap<&'a str, Vec<(usize, Option<&'a str>)>>,
    /// By node, those with an arc to it, and how many arcs leave it.
    leaders: Vec<Vec<usize>>,
    followers: Vec<usize>,
    prefix: &'a str,
    labels: &'a Labels<'a>,
}

impl<'a> Joiner<'a> {
    fn join_containers(&mut self, parts: &[Part<'a>]) {
        for (node, part) in parts.iter().enumerate() {
            let depth = |link: &Link| self.arrivals.depth(link).filter(|_| link.is_needed);
            let depths: Vec<_> = part.inputs.iter().map(depth).collect();
            let latest = depths.iter().copied().max().flatten().filter(|&it| it > 0);
            for (link, depth) in part.inputs.iter().zip(depths) {
                let (main, is_latest) = (self.main(link), depth.is_some() && depth == latest);
                let is_near = depth.is_some_and(|it| it > 0 && part.depth <= it + 1);
                let has_room = self.followers[main] < if is_near { FEW } else { 1 };
                let is_second_borrower = link.stroke == Stroke::TwoWay && self.followers[main] > 0;
                let is_free = !self.is_busy(link.end) && !is_second_borrower;
                let is_shared = (is_free || is_latest || has_room) && !self.leads(node, main);
                let from = if is_shared { main } else { self.circle(link.end, link.state) };
                self.arc(from, node, link);
            }
            for link in &part.outputs {
                let main = self.main(link);
                let is_past =
                    self.followers[main] > 0 && self.arrivals.depth(link) <= Some(part.depth);
                let is_apart =
                    self.is_busy(link.end) && (is_past || self.leaders[main].len() >= FEW);
                let is_shared =
                    !is_apart && !self.leads(main, node) && !self.is_used_before(main, node);
                let to = if is_shared { main } else { self.circle(link.end, link.state) };
                self.arc(node, to, link);
            }
        }
    }

    /// Each level of a neighbourhood has one circle for a container, so every link to it shows.
    fn join_levels(&mut self, parts: &[Part<'a>]) {
        let mut circles = HashMap::default();
        for (node, part) in parts.iter().enumerate() {
            let outputs = part.outputs.iter().map(|it| (it, part.depth + 1));
            for (link, level) in part.inputs.iter().map(|it| (it, part.depth)).chain(outputs) {
                let circle = *circles
                    .entry((link.end, level))
                    .or_insert_with(|| self.circle(link.end, None));
                if level == part.depth {
                    self.arc(circle, node, link)
                } else {
                    self.arc(node, circle, link)
                }
            }
        }
    }

    /// Whether a circle has an arc to a band before that of `node`.
    fn is_used_before(&self, circle: usize, node: usize) -> bool {
        self.followers[circle] > 0
            && self.diagram.nodes[circle].band < self.diagram.nodes[node].band
    }

    /// A cause that would run against time becomes a note. Those that must be waited for go first.
    fn join_causes(&mut self, parts: &[Part<'a>], local: &dyn Fn(&str) -> String) {
        let rules = parts.iter().enumerate().filter(|it| it.1.node.shape != Shape::Ending);
        let rules: HashMap<&str, usize> = rules.map(|(node, part)| (part.name, node)).collect();
        let mut causes = Vec::new();
        for (node, part) in parts.iter().enumerate() {
            let is_first = |&(at, link): &(usize, &Link)| {
                !part.causes[..at].iter().any(|it| *link == Link { span: link.span, ..it.clone() })
            };
            causes.extend(part.causes.iter().enumerate().filter(is_first).map(|it| (node, it.1)));
        }
        causes.sort_by_key(|(_, link)| !link.is_needed);
        for (node, link) in causes {
            let mut link = link.clone();
            if let (Stroke::Absence, Some(first)) =
                (link.stroke, link.label.iter_mut().find(|it| it.tone == Tone::Plain))
            {
                first.text.insert_str(0, "not ");
            }
            let is_later = |cause: usize| parts[cause].node.band > parts[node].node.band;
            match rules.get(link.end).filter(|&&cause| !is_later(cause) && !self.leads(node, cause))
            {
                Some(&cause) => self.arc(cause, node, &link),
                None => {
                    let what: Vec<_> = link.label.iter().map(|it| it.text.as_str()).collect();
                    let note = format!("{}: {}", what.join(" "), local(self.labels.rule(link.end)));
                    self.diagram.nodes[node].lines.push(Line::short(Tone::Faint, note));
                }
            }
        }
    }

    fn is_busy(&self, container: &str) -> bool {
        self.busy.contains(container)
    }

    fn main(&mut self, link: &Link<'a>) -> usize {
        let key = (link.end, link.state.filter(|_| self.is_busy(link.end)));
        let main = self.circles.get(&key).copied().unwrap_or_else(|| self.circle(key.0, key.1));
        self.circles.insert(key, main);
        main
    }

    fn circle(&mut self, container: &'a str, state: Option<&'a str>) -> usize {
        let is_actor = self.containers.get(container).is_some_and(|it| it.is_actor);
        let title = self.labels.container(container);
        let name = match container.starts_with(self.prefix) {
            true => Line::new(Tone::Plain, without(self.prefix, title)),
            false => Line::new(Tone::Faint, format!("↑ {title}")),
        };
        self.copies.entry(container).or_default().push((self.leaders.len(), state));
        let node = Node::new(if is_actor { Shape::Actor } else { Shape::Prec }, vec![name]);
        let subject = Some(Subject::new("container", container));
        self.diagram.nodes.push(Node { subject, sort: state.map(Into::into), ..node });
        self.leaders.push(Vec::new());
        self.followers.push(0);
        self.leaders.len() - 1
    }

    fn arc(&mut self, from: usize, to: usize, link: &Link) {
        // A circle stands with the last part that fills it, or else with the first that it feeds.
        let nodes = &mut self.diagram.nodes;
        if nodes[to].shape.is_round() {
            nodes[to].band = nodes[to].band.max(nodes[from].band);
        } else if nodes[from].shape.is_round()
            && self.leaders[from].len() + self.followers[from] == 0
        {
            nodes[from].band = nodes[to].band;
        }
        self.leaders[to].push(from);
        self.followers[from] += 1;
        self.diagram
            .arcs
            .push(Arc { span: link.span, ..Arc::new(from, to, link.stroke, link.label.clone()) });
    }

    /// Whether there may be a path from one node to the other.
    fn leads(&self, from: usize, to: usize) -> bool {
        if self.followers[from] == 0 || self.leaders.len() > MAX_SEARCHED {
            return self.followers[from] > 0 || from == to;
        }
        let (mut is_seen, mut open) = (vec![false; self.leaders.len()], vec![to]);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut is_seen[node], true) {
                open.extend(&self.leaders[node]);
            }
        }
        is_seen[from]
    }

    /// Each initial token goes in the first circle for its state. Repeated containers get a star.
    fn put_tokens(&mut self, plot: &Manuscript) {
        for container in &plot.containers {
            let Some(copies) = self.copies.get(container.name.text.as_str()) else { continue };
            for tokens in &container.tokens {
                let state = self.labels.sort(tokens).or(given_word(tokens));
                let fitting = copies.iter().find(|it| it.1.is_none() || it.1 == state);
                let line =
                    Line::short(Tone::Token, format!("● {}", parts::look(tokens)).trim_end());
                self.diagram.nodes[fitting.unwrap_or(&copies[0]).0].lines.push(line);
            }
            for &(node, _) in copies {
                let lines = &mut self.diagram.nodes[node].lines;
                abridge(lines, 1 + MAX_TOKEN_LINES);
                lines[0].text.extend((copies.len() > 1).then_some('*'));
            }
        }
    }
}

/// Explains only what is in the drawing.
fn legend(diagram: &Diagram, has_copies: bool) -> Vec<Line> {
    let shape = |shape| diagram.nodes.iter().any(|it| it.shape == shape);
    let stroke = |stroke| diagram.arcs.iter().any(|it| it.stroke == stroke);
    let nodes = [
        (true, "Time runs down."),
        (shape(Shape::Actor), "Blue circle: actor."),
        (shape(Shape::Prec), "White circle: prec."),
        (has_copies, "* Drawn more than once."),
        (shape(Shape::Episode), "Double box: folded."),
    ];
    let arcs = [
        (stroke(Stroke::Test), "Dashed arc: tests."),
        (stroke(Stroke::Absence), "Ring: must be absent."),
        (stroke(Stroke::TwoWay), "Two heads: takes and puts back."),
    ];
    super::legend(&[&nodes, &arcs])
}
