//! Gathers the parts of a net from its pages, and makes sure that nothing in it is silently lost.

use std::collections::{BTreeMap, HashSet};

use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{Problem, Problems, Span, nearest};

use super::labels::{arc_kind, label_text, text};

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

/// A transition's labels, which say when it fires.
const FIRING: [&str; 8] =
    ["guard", "weight", "priority", "rate", "timed", "delay", "distribution", "infiniteServer"];

/// What has no bearing on how a net behaves. PIPE declares its token classes in a page.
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
    "token",
    "tokenclass",
    "comment",
    "note",
    "annotation",
    "documentation",
    "stategroup",
    "variables",
];

const HIGH_LEVEL: [&str; 4] = ["declaration", "hlinitialMarking", "hlinscription", "condition"];

#[derive(Default)]
pub struct Parts<'a> {
    pub nodes: Vec<&'a Element>,
    pub arcs: Vec<&'a Element>,
    pub final_markings: Vec<&'a Element>,
    /// PIPE's named rates.
    pub definitions: Vec<&'a Element>,
    /// The first of each thing that is left out.
    warnings: BTreeMap<String, Span>,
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
                "definition" => self.definitions.push(child),
                name if IGNORED.contains(&name) => {}
                name if HIGH_LEVEL.contains(&name) => self.label(page, child)?,
                "instance" => {
                    return Err(Problem::error(child.tag, "instances of modules cannot be read")
                        .hint("flatten them into one net"));
                }
                name if may_be_part(child) => {
                    return Err(Problem::error(child.tag, format!("<{name}> cannot be read"))
                        .suggest(name, parts()));
                }
                name => self.warn(no_part(name), child.tag),
            }
        }
        Ok(())
    }

    /// Checks the labels of a node or an arc that are not imported.
    fn inspect(&mut self, part: &'a Element) -> Result<(), Problem> {
        if let Some(invariant) = part.attribute("invariant") {
            return Err(Problem::error(invariant.name_span, "timed-arc nets cannot be read")
                .hint("have TAPAAL export it to PNML, which is untimed"));
        }
        if let Some((_, span)) = label_text(part, "guard").filter(|&(guard, _)| guard != "true") {
            return Err(refuse_high_level(span, "this transition has a guard"));
        }
        if let Some((kind, span)) = label_text(part, "type")
            && part.name == "transition"
            && kind.eq_ignore_ascii_case("xor")
        {
            return Err(Problem::error(span, "XOR transitions cannot be read")
                .hint("draw a transition for each way through it"));
        }
        if part.name == "arc"
            && arc_kind(part).0 == "normal"
            && let Some(kind) = part.children("toolspecific").find_map(special_arc)
        {
            return Err(Problem::error(kind.tag, "a tool's own kind of arc cannot be read")
                .hint("give it as in <arctype><text>inhibitor</text></arctype>"));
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
        let is_read = READ.contains(&(name, &owner.name))
            || (owner.name == "transition" && FIRING.contains(&name));
        let message = if HIGH_LEVEL.contains(&name) || label.child("structure").is_some() {
            return Err(refuse_high_level(label.tag, &format!("this has a <{name}>")));
        } else if is_read || IGNORED.contains(&name) {
            return Ok(());
        } else if READ.iter().any(|it| it.0 == name) {
            format!("<{name}> means nothing in a <{}>, and is left out", owner.name)
        } else if let Some(meant) = nearest(name, READ.map(|it| it.0).into_iter().chain(["name"])) {
            return Err(Problem::error(label.tag, format!("<{name}> cannot be read"))
                .hint(format!("did you mean <{meant}>?")));
        } else {
            no_part(name)
        };
        self.warn(message, label.tag);
        Ok(())
    }

    fn warn(&mut self, message: String, span: Span) {
        self.warnings.entry(message).or_insert(span);
    }
}

/// The file's one net, and the final markings that stand beside it. ProM and Oryx wrap both in a
/// `<module>`. Tools keep things of their own there too, but no node or arc may stand there.
pub fn net_of(root: &Element) -> Result<(&Element, Vec<&Element>), Problem> {
    let (mut net, mut markings) = (None, Vec::new());
    for child in root.children.iter().chain(root.children("module").flat_map(|it| &it.children)) {
        match child.name.as_str() {
            "net" if net.is_none() => net = Some(child),
            "net" => {
                return Err(Problem::error(child.tag, "this file has several nets")
                    .hint("keep one in a file"));
            }
            "finalmarkings" => markings.extend(only(child, "marking")?),
            name if parts().any(|it| it == name) => {
                return Err(Problem::error(
                    child.tag,
                    format!("this <{name}> stands outside the <net>"),
                ));
            }
            _ => {}
        }
    }
    let net = net.ok_or_else(|| Problem::error(root.tag, "this PNML file has no <net>"))?;
    Ok((net, markings))
}

fn parts() -> impl Iterator<Item = &'static str> {
    NODES.into_iter().chain(["arc", "page", "finalmarkings"])
}

/// Whether an unknown element looks like a node, an arc or a marking, or holds one.
fn may_be_part(element: &Element) -> bool {
    let name = element.name.to_lowercase();
    let name = name.trim_end_matches('s');
    ["place", "transition", "arc", "net", "marking"].iter().any(|it| name.ends_with(it))
        || nearest(name, parts()).is_some()
        || ["source", "target"].iter().any(|end| element.attribute(end).is_some())
        || element.children.iter().any(may_be_part)
}

/// Where a tool's notes on an arc say that it is no plain one.
fn special_arc(note: &Element) -> Option<&Element> {
    let is_special = |word: &str| {
        ["inhibitor", "inhibition", "reset", "read"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    let said = text(note).map_or("", |(said, _)| said);
    let is_on = |value: &str| !["false", "0"].contains(&value);
    let says_so = is_special(said)
        || (is_special(&note.name) && is_on(said))
        || note.attributes.iter().any(|it| match is_special(&it.name) {
            true => is_on(&it.value),
            false => is_special(&it.value) && is_on(said),
        });
    says_so.then_some(note).or_else(|| note.children.iter().find_map(special_arc))
}

fn no_part(name: &str) -> String {
    format!("<{name}> is no part of a place/transition net, and is left out")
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
