//! Imports PNML place/transition nets. A place becomes a container of plain tokens, and a
//! transition an action of a plot in which one action fires at a time.
//!
//! Few editors keep to the standard's grammar, so [`labels`] knows the ways in which they spell
//! things, and [`pages`] the ways in which they nest them.

mod arcs;
mod labels;
mod pages;
mod stochastic;

use std::collections::{BTreeMap, HashMap};

use petriplot_syntax::plot::{
    Condition, Container, Firing, Goal, Manuscript, Name, Rule, Test, Tokens,
};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Problems, Span};

use self::arcs::Arcs;
use self::labels::{TokenCounts, required};
use self::pages::Parts;
use self::stochastic::Stochastics;

/// The ending for a final marking tests every place.
const MAX_ENDING_TESTS: usize = 500_000;
/// The longest chain of reference nodes.
const MAX_REFERENCES: usize = 100;
/// A hint for an unknown id looks at all the ids, so only the first few get one.
const MAX_HINTS: usize = 10;

pub fn read(root: &Element, problems: &mut Problems) -> Result<Manuscript, Problem> {
    let (net, beside) = pages::net_of(root)?;
    let parts = Parts::of(net, problems)?;
    let plot = Manuscript {
        name: labels::name(net).or(net.value("id")).unwrap_or_default().into(),
        span: net.tag,
        firing: Firing::One,
        bare_net: true,
        ..Manuscript::default()
    };
    let stochastics = Stochastics::new(&parts.definitions);
    let mut importer = Importer { plot, stochastics, ..Importer::default() };
    for node in &parts.nodes {
        problems.keep(importer.node(node));
    }
    let mut final_markings = parts.final_markings;
    for marking in beside {
        // ProM ignores such a marking, so files keep one that was made for another net.
        let is_known =
            |it: &Element| it.value("idref").is_none_or(|id| importer.nodes.contains_key(id));
        if marking.children.is_empty() || marking.children.iter().any(is_known) {
            final_markings.push(marking);
        } else {
            let message = "this final marking names no place of the net, and is left out";
            problems.add(Problem::warning(marking.tag, message));
        }
    }
    let places = importer.plot.containers.len().max(1);
    if let Some(marking) = final_markings.get(MAX_ENDING_TESTS.div_ceil(places)) {
        let message = format!("final markings times places come to more than {MAX_ENDING_TESTS}");
        return Err(Problem::limit(marking.tag, message));
    }
    for arc in &parts.arcs {
        problems.keep(importer.arc(arc));
    }
    for marking in final_markings {
        problems.keep(importer.final_marking(marking));
    }
    Ok(importer.finish(problems))
}

#[derive(Clone, Copy)]
enum NetNode<'a> {
    Place(usize),
    Transition(usize),
    Reference(&'a str, Span),
}

/// The tokens in each place that has any.
type Marking = BTreeMap<usize, u32>;

#[derive(Default)]
struct Importer<'a> {
    plot: Manuscript,
    nodes: HashMap<&'a str, NetNode<'a>>,
    counts: TokenCounts<'a>,
    stochastics: Stochastics<'a>,
    capacities: HashMap<usize, u32>,
    /// By transition and place.
    links: BTreeMap<(usize, usize), Arcs>,
    /// The final marking that is written into the places themselves.
    final_in_places: Marking,
    unknown_ids: usize,
}

impl<'a> Importer<'a> {
    fn node(&mut self, element: &'a Element) -> Result<(), Problem> {
        let (id, span) = required(element, "id")?;
        if self.nodes.contains_key(id) {
            return Err(Problem::error(span, format!("the id `{id}` is used twice")));
        }
        let name = Name::new(id, span);
        let label = labels::name(element).filter(|&label| label != id).map(str::to_owned);
        match element.name.as_str() {
            "place" => {
                self.nodes.insert(id, NetNode::Place(self.plot.containers.len()));
                self.plot.containers.push(Container { name, label, ..Container::default() });
                self.fill(self.plot.containers.len() - 1, element)?;
            }
            "transition" => {
                self.nodes.insert(id, NetNode::Transition(self.plot.rules.len()));
                let mut rule = Rule { name, label, span: element.tag, ..Rule::default() };
                let read = self.stochastics.transition(element, &mut rule);
                self.plot.rules.push(rule);
                read?;
            }
            _ => {
                let (target, span) = required(element, "ref")?;
                self.nodes.insert(id, NetNode::Reference(target, span));
            }
        }
        Ok(())
    }

    fn fill(&mut self, place: usize, element: &'a Element) -> Result<(), Problem> {
        let count = self.counts.label(element, "initialMarking")?.unwrap_or(0);
        if count > 0 {
            let tokens = self.tokens(place, count, element.tag);
            self.plot.containers[place].tokens.push(tokens);
        }
        if let Some(count @ 1..) = self.counts.label(element, "finalMarking")? {
            self.final_in_places.insert(place, count);
        }
        // PIPE writes 0 for none.
        if let Some(capacity @ 1..) = self.counts.label(element, "capacity")? {
            if count > capacity {
                let message = format!(
                    "this place starts with {count} tokens, but its capacity is {capacity}"
                );
                return Err(Problem::error(element.tag, message));
            }
            self.capacities.insert(place, capacity);
        }
        Ok(())
    }

    /// The place or transition that an attribute names.
    fn find(&mut self, element: &Element, attribute: &str) -> Result<NetNode<'a>, Problem> {
        let (mut id, mut span) = required(element, attribute)?;
        for _ in 0..=MAX_REFERENCES {
            match self.nodes.get(id) {
                Some(&NetNode::Reference(next, at)) => (id, span) = (next, at),
                Some(&node) => return Ok(node),
                None => {
                    let problem = Problem::error(span, format!("no place or transition `{id}`"));
                    self.unknown_ids += 1;
                    let known = self.nodes.keys().take_while(|_| self.unknown_ids <= MAX_HINTS);
                    return Err(problem.suggest(id, known.copied()));
                }
            }
        }
        let message = format!("these references go round in a circle, or on past {MAX_REFERENCES}");
        Err(Problem::error(span, message))
    }

    fn arc(&mut self, arc: &'a Element) -> Result<(), Problem> {
        let (key, is_input) = match (self.find(arc, "source")?, self.find(arc, "target")?) {
            (NetNode::Place(place), NetNode::Transition(transition)) => ((transition, place), true),
            (NetNode::Transition(transition), NetNode::Place(place)) => {
                ((transition, place), false)
            }
            _ => return Err(Problem::error(arc.tag, "an arc must join a place and a transition")),
        };
        stochastic::branch(arc, &mut self.plot.rules[key.0])?;
        let weight = self.counts.label(arc, "inscription")?;
        let weight = weight.or(self.counts.label(arc, "weight")?).unwrap_or(1);
        self.links.entry(key).or_insert_with(|| Arcs::at(arc.tag)).add(arc, is_input, weight)
    }

    fn final_marking(&mut self, element: &'a Element) -> Result<(), Problem> {
        let mut marking = Marking::new();
        for entry in pages::only(element, "place")? {
            let NetNode::Place(place) = self.find(entry, "idref")? else {
                return Err(Problem::error(entry.tag, "a marking lists places, not transitions"));
            };
            if marking.insert(place, self.counts.count(entry)?.unwrap_or(1)).is_some() {
                return Err(Problem::error(entry.tag, "this marking lists the place twice"));
            }
        }
        self.end_at(&marking, element.tag);
        Ok(())
    }

    /// Adds an ending that holds in just that marking. Editors write an empty one for none.
    fn end_at(&mut self, marking: &Marking, span: Span) {
        if marking.is_empty() {
            return;
        }
        let mut tests = Vec::new();
        for place in 0..self.plot.containers.len() {
            let count = marking.get(&place).copied().unwrap_or(0);
            let tokens = |count| Box::new(self.tokens(place, count, span));
            let has = (count > 0).then(|| Condition::Has(tokens(count)));
            let lacks = count.checked_add(1).map(|more| Condition::Lacks(tokens(more)));
            tests.extend(has.into_iter().chain(lacks).map(|condition| Test { span, condition }));
        }
        let name = match self.plot.endings.len() {
            0 => "final".into(),
            earlier => format!("final-{}", earlier + 1),
        };
        let name = Name::new(&name, span);
        self.plot.endings.push(Goal { name, span, tests, ..Goal::default() });
    }

    fn tokens(&self, place: usize, count: u32, span: Span) -> Tokens {
        Tokens::of(self.plot.containers[place].name.clone(), count, span)
    }

    fn finish(mut self, problems: &mut Problems) -> Manuscript {
        let marking = std::mem::take(&mut self.final_in_places);
        if self.plot.endings.is_empty() {
            self.end_at(&marking, self.plot.span);
        }
        let Manuscript { containers, rules, .. } = &mut self.plot;
        self.stochastics.finish(rules, problems);
        for ((transition, place), link) in self.links {
            let capacity = self.capacities.get(&place).copied();
            link.write(&containers[place].name, capacity, &mut rules[transition]);
        }
        self.plot
    }
}
