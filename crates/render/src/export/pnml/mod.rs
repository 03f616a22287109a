//! A program as a place/transition net in PNML, and its goals as reachability properties in the
//! language of the Model Checking Contest.

mod formulas;
mod inhibitors;
mod regions;
mod unfold;

use std::collections::BTreeMap;

use petriplot_syntax::plot::Interval;
use petriplot_syntax::source::{Problem, Span, Tag, list};

use self::formulas::Formulas;
use self::unfold::{MAX_TRANSITIONS, Touch, Transition, Unfolded};
use super::names::Identifiers;
use super::program::{Program, Reg, Register, UNBOUNDED};
use super::{Export, ODDS};

pub fn write(mut program: Program, inhibitors: bool) -> Result<Export, Problem> {
    let mut net = unfold::unfold(&program).ok_or_else(|| {
        let message = format!("as a Petri net this takes more than {MAX_TRANSITIONS} transitions");
        Problem::limit(Span::default(), message).hint("Promela can compute, and so stays small")
    })?;
    if inhibitors {
        inhibitors::test_only_for_none(&mut program, &mut net);
    }
    let program = &program;
    let mut page = Page::of(program, &net, inhibitors);
    net.transitions.iter().for_each(|transition| page.transition(transition));

    let asked_at = net.asked_at.iter().map(|&point| page.points.get(point));
    let mut formulas = Formulas::new(program, &page.counts);
    let properties = (!program.goals.is_empty()).then(|| formulas.all(asked_at).document());
    let mut left_out = [&program.left_out[..], &net.left_out, &formulas.left_out].concat();
    let limited = limited(program, &net).into_iter().filter(|&(_, max)| max == UNBOUNDED);
    let unbounded: Vec<_> = limited.map(|(at, _)| &program.registers[at].name).collect();
    if !inhibitors && !unbounded.is_empty() {
        let (names, flag) = (list(unbounded, "and"), "--inhibitor-arcs keeps them");
        left_out.push(format!("tests for few tokens in {names}, where no bound is known ({flag})"));
    }
    left_out.sort_unstable();
    left_out.dedup();

    let omissions = [ODDS].into_iter().chain(left_out.iter().map(String::as_str));
    let about = Tag::new("toolspecific").with("tool", "petriplot").with("version", 1);
    let about = about.holding(omissions.map(|what| Tag::new("leftOut").text(what)));
    let [net_id, page_id] = [program.name.as_str(), "page"].map(|it| page.ids.fresh(it));
    let page = Tag::new("page").with("id", page_id).holding(page.nodes).holding(page.arcs);
    let net = Tag::new("net").with("id", net_id).with("type", format!("{GRAMMAR}/ptnet"));
    let net = net.holding([label("name", &program.name), about, page]);
    let text = Tag::new("pnml").with("xmlns", format!("{GRAMMAR}/pnml")).holding([net]).document();
    Ok(Export { text, properties, left_out })
}

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

/// The registers that some transition needs to be low, each with the top of its range.
fn limited(program: &Program, net: &Unfolded) -> BTreeMap<Reg, i64> {
    let touches = net.transitions.iter().flat_map(|transition| &transition.touches);
    let tops = touches.map(|(&at, touch)| (at, touch.most, program.ranges[at].high));
    tops.filter(|(_, most, max)| most < max).map(|(at, _, max)| (at, max)).collect()
}

struct Page<'a> {
    program: &'a Program,
    inhibitors: bool,
    ids: Identifiers,
    /// For each register, the place that holds how far it is above the bottom of its range.
    counts: Vec<String>,
    /// For some registers, the complement place, which holds how far it is below the top. A plain
    /// arc can test that.
    rooms: BTreeMap<Reg, String>,
    /// None if there is only one.
    points: Vec<String>,
    nodes: Vec<Tag>,
    arcs: Vec<Tag>,
}

impl<'a> Page<'a> {
    fn of(program: &'a Program, net: &Unfolded, inhibitors: bool) -> Self {
        let (ids, counts, rooms, points, nodes, arcs) = Default::default();
        let mut page = Self { program, inhibitors, ids, counts, rooms, points, nodes, arcs };
        for (Register { role, name, initial }, range) in
            program.registers.iter().zip(&program.ranges)
        {
            let name = if *role == Register::TOKENS { name } else { &format!("{role} {name}") };
            let place = page.place(name, initial - range.low);
            page.counts.push(place);
        }
        for (at, max) in limited(program, net).into_iter().filter(|&(_, max)| max != UNBOUNDED) {
            let name = format!("room {}", page.counts[at]);
            let place = page.place(&name, max - program.registers[at].initial);
            page.rooms.insert(at, place);
        }
        for point in 0..if net.points > 1 { net.points } else { 0 } {
            let name = if point == 0 { "between steps" } else { &format!("point {point}") };
            let place = page.place(name, (point == 0).into());
            page.points.push(place);
        }
        page
    }

    /// Some tools go by a node's id and some by its name, so they are the same.
    fn node(&mut self, element: &'static str, name: &str, more: Option<Tag>) -> String {
        let id = self.ids.fresh(name);
        self.nodes
            .push(Tag::new(element).with("id", &id).holding([label("name", &id)]).holding(more));
        id
    }

    fn place(&mut self, name: &str, tokens: i64) -> String {
        self.node("place", name, (tokens > 0).then(|| label("initialMarking", tokens)))
    }

    fn transition(&mut self, transition: &Transition) {
        let id = self.node("transition", transition.rule.as_deref().unwrap_or("step"), None);
        let Self { program, ids, counts, rooms, points, arcs, .. } = self;
        let mut arc = |source: &str, target: &str, weight: i64| {
            let arc = Tag::new("arc").with("id", ids.fresh("arc"));
            let arc = arc.with("source", source).with("target", target);
            arc.holding((weight > 1).then(|| label("inscription", weight)))
        };
        let mut exchanges = Vec::new();
        if !points.is_empty() {
            exchanges.extend([(&points[transition.from], 1, 0), (&points[transition.to], 0, 1)]);
        }
        for (&at, &Touch { least, most, change }) in &transition.touches {
            let Interval { low: min, high: max } = program.ranges[at];
            exchanges.push((&counts[at], least - min, least - min + change));
            if let Some(room) = rooms.get(&at) {
                let needed = (max - most).max(change);
                exchanges.push((room, needed, needed - change));
            } else if most < max && self.inhibitors {
                // TAPAAL goes by the attribute, GreatSPN writes <type>, and pm4py reads <arctype>.
                let kinds =
                    [Tag::new("type").with("value", "inhibitor"), label("arctype", "inhibitor")];
                arcs.push(arc(&counts[at], &id, 1).with("type", "inhibitor").holding(kinds));
            }
        }
        for (place, taken, put) in exchanges {
            arcs.extend((taken > 0).then(|| arc(place, &id, taken)));
            arcs.extend((put > 0).then(|| arc(&id, place, put)));
        }
    }
}

fn label(element: &'static str, text: impl std::fmt::Display) -> Tag {
    Tag::new(element).holding([Tag::new("text").text(text)])
}
