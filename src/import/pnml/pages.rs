//! Gathers the parts of a net from its pages, and makes sure that nothing in it is silently lost.

use std::collections::{BTreeMap, HashSet};

use super::labels::label_text;
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Problems, Span, nearest};

const NODES: [&str; 4] = ["place", "transition", "referencePlace", "referenceTransition"];

/// The labels that are read besides `name`, each with the element that it belongs in.
const READ: [(&str, &str); 8] = [
    ("initialMarking", "place"),
    ("finalMarking", "place"),
    ("capacity", "place"),
    ("inscription", "arc"),
    ("weight", "arc"),
    ("type", "arc"),
    ("arctype", "arc"),
    ("arcType", "arc"),
];

/// What has no bearing on how a net behaves. PIPE declares its token classes and rates in a page.
const IGNORED: &[&str] = &[
    "name",
    "graphics",
    "toolspecific",
    "label",
    "labels",
    "description",
    "orientation",
    "arcpath",
    "tagged",
    "infiniteServer",
    "token",
    "tokenclass",
    "definition",
    "stategroup",
    "variables",
];

const HIGH_LEVEL: [&str; 4] = ["declaration", "hlinitialMarking", "hlinscription", "condition"];

#[derive(Default)]
pub struct Parts<'a> {
    pub nodes: Vec<&'a Element>,
    pub arcs: Vec<&'a Element>,
    pub final_markings: Vec<&'a Element>,
    /// The first of each thing that is left out.
    warnings: BTreeMap<String, Span>,
    priority: Option<&'a str>,
}

impl<'a> Parts<'a> {
    pub fn of(net: &'a Element, problems: &mut Problems) -> Result<Self, Problem> {
        let high_level = ["symmetricnet", "highlevelnet", "pt-hlpng"];
        if let Some(kind) = net.attribute("type")
            && let Some(name) = high_level.iter().find(|name| kind.value.ends_with(*name))
        {
            return Err(refuse_high_level(kind.span, &format!("this is a `{name}`")));
        }
        let mut parts = Self::default();
        parts.gather(net, &HashSet::new())?;
        for (message, span) in std::mem::take(&mut parts.warnings) {
            problems.add(Problem::warning(span, message));
        }
        Ok(parts)
    }

    /// WoPeD writes a sub-process as a `<net>` in a page that has the id of the transition that it
    /// stands for, and repeats in it the places around that transition: its `border`.
    fn gather(&mut self, page: &'a Element, border: &HashSet<&str>) -> Result<(), Problem> {
        let has_content =
            |it: &&Element| it.children("net").any(|net| net.child("transition").is_some());
        let refined: HashSet<&str> =
            page.children("page").filter(has_content).filter_map(|it| it.value("id")).collect();
        let is_among = |ids: &HashSet<&str>, element: &Element, attribute| {
            element.value(attribute).is_some_and(|id| ids.contains(id))
        };
        for child in &page.children {
            match child.name.as_str() {
                "page" if child.child("net").is_some() => {
                    let border = border_of(child, page)?;
                    child.children("net").try_for_each(|net| self.gather(net, &border))?;
                }
                "page" => self.gather(child, border)?,
                "place" if is_among(border, child, "id") => {}
                "transition" if is_among(&refined, child, "id") => {}
                "arc" if ["source", "target"].iter().any(|end| is_among(&refined, child, end)) => {}
                "arc" => {
                    self.inspect(child)?;
                    self.arcs.push(child);
                }
                name if NODES.contains(&name) => {
                    self.inspect(child)?;
                    self.nodes.push(child);
                }
                "finalmarkings" => self.final_markings.extend(only(child, "marking")?),
                name if IGNORED.contains(&name) => {}
                name if HIGH_LEVEL.contains(&name) => self.label(page, child)?,
                name => {
                    return Err(Problem::error(child.tag, format!("<{name}> cannot be read"))
                        .suggest(name, NODES.into_iter().chain(["arc", "page"])));
                }
            }
        }
        Ok(())
    }

    /// Looks at what a node or an arc has, besides what is read.
    fn inspect(&mut self, part: &'a Element) -> Result<(), Problem> {
        if let Some(invariant) = part.attribute("invariant") {
            return Err(Problem::error(invariant.name_span, "timed-arc nets cannot be read")
                .hint("have TAPAAL export it to PNML, which is untimed"));
        }
        if let Some((_, span)) = label_text(part, "guard").filter(|&(guard, _)| guard != "true") {
            return Err(refuse_high_level(span, "this transition has a guard"));
        }
        if let Some((priority, span)) = label_text(part, "priority")
            && *self.priority.get_or_insert(priority) != priority
        {
            self.warn("priorities are left out: any enabled transition may fire".into(), span);
        }
        let is_timed = label_text(part, "timed").is_some_and(|(timed, _)| timed == "true");
        if let Some(time) = part.child("delay").or(part.child("timed").filter(|_| is_timed)) {
            self.warn("time is left out: any enabled transition may fire".into(), time.tag);
        }
        for Attribute { name, name_span, .. } in &part.attributes {
            let spelt = || READ.iter().filter(|it| it.0.eq_ignore_ascii_case(name));
            if let Some((meant, _)) = spelt().next().filter(|_| spelt().all(|it| it.0 != name)) {
                return Err(Problem::error(*name_span, format!("`{name}` cannot be read"))
                    .hint(format!("did you mean `{meant}`?")));
            }
        }
        part.children.iter().try_for_each(|label| self.label(part, label))
    }

    fn label(&mut self, owner: &Element, label: &Element) -> Result<(), Problem> {
        let name = label.name.as_str();
        let is_inspected = ["guard", "priority", "timed", "delay", "rate"].contains(&name);
        let message = if HIGH_LEVEL.contains(&name) || label.child("structure").is_some() {
            return Err(refuse_high_level(label.tag, &format!("this has a <{name}>")));
        } else if is_inspected || IGNORED.contains(&name) || READ.contains(&(name, &owner.name)) {
            return Ok(());
        } else if READ.iter().any(|it| it.0 == name) {
            format!("<{name}> means nothing in a <{}>, and is left out", owner.name)
        } else if let Some(meant) = nearest(name, READ.map(|it| it.0).into_iter().chain(["name"])) {
            return Err(Problem::error(label.tag, format!("<{name}> cannot be read"))
                .hint(format!("did you mean <{meant}>?")));
        } else {
            format!("<{name}> is no part of a place/transition net, and is left out")
        };
        self.warn(message, label.tag);
        Ok(())
    }

    fn warn(&mut self, message: String, span: Span) {
        self.warnings.entry(message).or_insert(span);
    }
}

/// Tools keep things of their own beside the net, but no part of it may stand there.
pub fn refuse_strays(root: &Element) -> Result<(), Problem> {
    let is_part = |name| NODES.contains(&name) || ["arc", "page", "finalmarkings"].contains(&name);
    root.children.iter().find(|it| is_part(it.name.as_str())).map_or(Ok(()), |stray| {
        Err(Problem::error(stray.tag, format!("this <{}> stands outside the <net>", stray.name)))
    })
}

/// The children of a list, which must all be called `name`.
pub fn only<'a>(list: &'a Element, name: &str) -> Result<Vec<&'a Element>, Problem> {
    let children = list.children.iter().filter(|it| !IGNORED.contains(&it.name.as_str()));
    let checked = children.map(|child| match child.name == name {
        true => Ok(child),
        false => Err(Problem::error(child.tag, format!("<{}> cannot be read", child.name))
            .hint(format!("<{}> holds <{name}>s", list.name))),
    });
    checked.collect()
}

/// The places around the transition of `net` that `page` stands for.
fn border_of<'a>(page: &Element, net: &'a Element) -> Result<HashSet<&'a str>, Problem> {
    let id = page.value("id");
    if !net.children("transition").any(|it| it.value("id") == id) {
        return Err(Problem::error(page.tag, "nets within nets cannot be read")
            .hint("a sub-process needs a transition with the id of its page"));
    }
    let other_end = |arc: &'a Element| match (arc.value("source"), arc.value("target")) {
        (place, end) | (end, place) if end == id => place,
        _ => None,
    };
    Ok(net.children("arc").filter_map(other_end).collect())
}

fn refuse_high_level(span: Span, sign: &str) -> Problem {
    Problem::error(span, format!("high-level nets cannot be read, and {sign}"))
        .hint("unfold it to a place/transition net")
}
