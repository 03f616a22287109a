//! PNML place/transition nets. A place becomes a container of plain tokens, and a transition an
//! action of a plot in which one action fires at a time.

use std::collections::{BTreeMap, HashMap};

use crate::plot::{Asks, Container, Firing, Manuscript, Name, Rule, Take, Test, Tokens};
use crate::source::xml::Element;
use crate::source::{Problem, Problems, Span};

pub fn read(root: &Element, problems: &mut Problems) -> Result<Manuscript, Problem> {
    let mut nets = root.children("net");
    let net = nets.next().ok_or_else(|| Problem::error(root.tag, "this PNML file has no <net>"))?;
    if let Some(second) = nets.next() {
        return Err(
            Problem::error(second.tag, "this file has several nets").hint("keep one in a file")
        );
    }
    let mut parts = Vec::new();
    gather(net, &mut parts)?;
    let plot = Manuscript {
        name: net.value("id").unwrap_or_default().into(),
        span: net.tag,
        firing: Firing::One,
        bare_net: true,
        ..Manuscript::default()
    };
    let mut importer = Importer { plot, nodes: HashMap::new(), weights: BTreeMap::new() };
    let (arcs, nodes): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.name == "arc");
    for node in nodes {
        problems.keep(importer.node(node));
    }
    for arc in arcs {
        problems.keep(importer.arc(arc));
    }
    Ok(importer.finish())
}

/// The nodes and arcs of `page` and the pages in it.
fn gather<'a>(page: &'a Element, parts: &mut Vec<&'a Element>) -> Result<(), Problem> {
    let high_level = ["declaration", "hlinitialMarking", "hlinscription", "condition"];
    for child in &page.children {
        let mut near = std::iter::once(child).chain(&child.children);
        if let Some(sign) = near.find(|element| high_level.contains(&element.name.as_str())) {
            return Err(Problem::error(sign.tag, "high-level nets cannot be read")
                .hint("unfold it to a place/transition net"));
        }
        match child.name.as_str() {
            "page" => gather(child, parts)?,
            "net" => return Err(Problem::error(child.tag, "nets within nets cannot be read")),
            "place" | "transition" | "referencePlace" | "referenceTransition" | "arc" => {
                parts.push(child)
            }
            _ => {}
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Node<'a> {
    Place(usize),
    Transition(usize),
    Reference(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Input,
    Output,
    Inhibitor,
}

struct Importer<'a> {
    plot: Manuscript,
    nodes: HashMap<&'a str, Node<'a>>,
    /// By transition, role and place, since parallel arcs add up.
    weights: BTreeMap<(usize, Role, usize), (u32, Span)>,
}

impl<'a> Importer<'a> {
    fn node(&mut self, element: &'a Element) -> Result<(), Problem> {
        let (id, span) = required(element, "id")?;
        let name = Name::new(id, span);
        let label = element.child("name").and_then(text).map(|(text, _)| text.to_owned());
        let node = match element.name.as_str() {
            "place" => Node::Place(self.plot.containers.len()),
            "transition" => Node::Transition(self.plot.rules.len()),
            _ => Node::Reference(required(element, "ref")?.0),
        };
        if self.nodes.contains_key(id) {
            return Err(Problem::error(span, format!("the id `{id}` is used twice")));
        }
        self.nodes.insert(id, node);
        match node {
            Node::Place(index) => {
                let container = Container { name: name.clone(), label, ..Container::default() };
                self.plot.containers.push(container);
                if number(element, "capacity")?.is_some_and(|capacity| capacity > 0) {
                    return Err(Problem::error(element.tag, "capacities cannot be read"));
                }
                if let Some(count @ 1..) = number(element, "initialMarking")? {
                    self.plot.containers[index].tokens.push(Tokens::of(name, count, element.tag));
                }
            }
            Node::Transition(_) => {
                self.plot.rules.push(Rule { name, label, span: element.tag, ..Rule::default() });
            }
            Node::Reference(_) => {}
        }
        Ok(())
    }

    /// The place or transition at one end of an arc.
    fn end(&self, arc: &Element, end: &str) -> Result<Node<'a>, Problem> {
        let (mut id, span) = required(arc, end)?;
        for _ in 0..=self.nodes.len() {
            match self.nodes.get(id) {
                Some(Node::Reference(next)) => id = next,
                Some(&node) => return Ok(node),
                None => return Err(Problem::error(span, format!("no place or transition `{id}`"))),
            }
        }
        Err(Problem::error(span, "these references go round in a circle"))
    }

    fn arc(&mut self, arc: &Element) -> Result<(), Problem> {
        let kind = arc.value("type").or_else(|| arc.child("type")?.value("value"));
        let kind = kind.or_else(|| Some(text(arc.child("arctype")?)?.0)).unwrap_or("normal");
        let key = match (self.end(arc, "source")?, self.end(arc, "target")?, kind) {
            (Node::Place(from), Node::Transition(to), "normal") => (to, Role::Input, from),
            (Node::Place(from), Node::Transition(to), "inhibitor") => (to, Role::Inhibitor, from),
            (Node::Transition(from), Node::Place(to), "normal") => (from, Role::Output, to),
            (_, _, "normal") => {
                return Err(Problem::error(arc.tag, "an arc joins a place and a transition"));
            }
            _ => return Err(Problem::error(arc.tag, format!("this `{kind}` arc cannot be read"))),
        };
        let weight = number(arc, "inscription")?.unwrap_or(1);
        let (total, _) = self.weights.entry(key).or_insert((0, arc.tag));
        *total = match key.1 {
            Role::Inhibitor if *total > 0 => weight.min(*total),
            _ => total.checked_add(weight).ok_or_else(|| too_many(arc.tag))?,
        };
        Ok(())
    }

    fn finish(mut self) -> Manuscript {
        for ((transition, role, place), (weight, span)) in self.weights {
            let tokens = Tokens::of(self.plot.containers[place].name.clone(), weight, span);
            let rule = &mut self.plot.rules[transition];
            match role {
                _ if weight == 0 => {}
                Role::Input => rule.takes.push(Take { tokens, onward: None }),
                Role::Output => rule.puts.push(tokens),
                Role::Inhibitor => rule.tests.push(Test { span, asks: Asks::Lacks(tokens.into()) }),
            }
        }
        self.plot
    }
}

fn required<'a>(element: &'a Element, name: &str) -> Result<(&'a str, Span), Problem> {
    let missing = || Problem::error(element.tag, format!("<{}> needs `{name}`", element.name));
    element.attribute(name).map(|it| (it.value.as_str(), it.span)).ok_or_else(missing)
}

/// What an annotation says. The standard has it in `<text>`, and some editors in `<value>`.
fn text(annotation: &Element) -> Option<(&str, Span)> {
    let holder = annotation.child("text").or(annotation.child("value")).unwrap_or(annotation);
    Some((holder.text.trim(), holder.text_span?))
}

fn number(element: &Element, annotation: &str) -> Result<Option<u32>, Problem> {
    let Some((text, span)) = element.child(annotation).and_then(text) else { return Ok(None) };
    match text.strip_prefix("Default,").unwrap_or(text).parse::<u128>() {
        Ok(number) => number.try_into().map(Some).map_err(|_| too_many(span)),
        Err(_) => Err(Problem::error(span, format!("`{text}` is not a number of plain tokens"))),
    }
}

fn too_many(span: Span) -> Problem {
    Problem::limit(span, format!("a place holds at most {} tokens", u32::MAX))
}
