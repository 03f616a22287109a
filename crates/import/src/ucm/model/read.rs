//! Reads the maps, and checks that their links and bindings are consistent.

use std::collections::HashMap;

use petriplot_syntax::plot::{Name, Operator};
use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{Problem, Problems, Span};

use super::support::{self, type_of};
use super::{Binding, Event, EventId, Kind, Link, LinkId, Map, MapId, Model, Node, NodeId};
use crate::ucm::document::{Document, describe, expression_of, flag, name_of};
use crate::ucm::variables::{Type, Variables};
use crate::ucm::{Formula, language};

/// A responsibility's expression is written out once for each repetition.
const MAX_REPETITIONS: usize = 100;

impl<'a> Model<'a> {
    /// With errors in `problems`, the model is only good for finding more.
    pub fn read(document: &Document<'a>, variables: &Variables, problems: &mut Problems) -> Self {
        let mut model = Self::default();
        let diagrams = document.all("urndef", "specDiagrams");
        for element in diagrams.filter(|diagram| type_of(diagram) == "UCMmap") {
            let (map, first) = (model.maps.len(), model.nodes.len());
            for element in element.children("nodes") {
                model.node_ids.insert(element.tag, model.nodes.len());
                let (entries, exits) = (Vec::new(), Vec::new());
                model.nodes.push(Node { element, map, kind: Kind::Plain, entries, exits });
            }
            model.maps.push(Map { element, nodes: first..model.nodes.len(), uses: 0 });
        }
        let (links, events) = (HashMap::new(), HashMap::new());
        let mut reader =
            Reader { document, variables, model, links, events, link_elements: Vec::new() };
        for map in 0..reader.model.maps.len() {
            for link in reader.model.maps[map].element.children("connections") {
                problems.keep(reader.link(link, map));
            }
        }
        // Every node at a broken link would be a second error for it.
        if !problems.has_errors() {
            for node in 0..reader.model.nodes.len() {
                let read = reader.node(node, problems);
                problems.keep(read);
            }
        }
        reader.model
    }
}

struct Reader<'a, 'b> {
    document: &'b Document<'a>,
    variables: &'b Variables,
    model: Model<'a>,
    /// By where their tags stand.
    links: HashMap<Span, LinkId>,
    events: HashMap<String, EventId>,
    link_elements: Vec<&'a Element>,
}

impl<'a> Reader<'a, '_> {
    fn link(&mut self, element: &'a Element, map: MapId) -> Result<(), Problem> {
        let source = self.node_on(map, element, "source")?;
        let target = self.node_on(map, element, "target")?;
        let link = self.model.links.len();
        self.model.links.push(Link { source, target, condition: None });
        self.model.nodes[source].exits.push(link);
        self.model.nodes[target].entries.push(link);
        self.links.insert(element.tag, link);
        self.link_elements.push(element);
        Ok(())
    }

    fn node_on(&self, map: MapId, from: &'a Element, attribute: &str) -> Result<NodeId, Problem> {
        let node = self.model.node_of(self.document.one(from, attribute, "nodes")?);
        node.filter(|&node| self.model.nodes[node].map == map).ok_or_else(|| {
            let map = describe("map", self.model.maps[map].element);
            Problem::error(from.tag, format!("this `{attribute}` is not on the {map}"))
        })
    }

    fn node(&mut self, node: NodeId, problems: &mut Problems) -> Result<(), Problem> {
        let element = self.model.nodes[node].element;
        support::check(element)?;
        self.exits(node)?;
        self.model.nodes[node].kind = match type_of(element) {
            "StartPoint" => Kind::Start {
                precondition: self.condition(expression_of(element, "precondition"))?,
            },
            "EndPoint" => {
                self.ignore(node, expression_of(element, "postcondition"), problems);
                Kind::End
            }
            "RespRef" => self.responsibility(element)?,
            "OrFork" => Kind::OrFork,
            "AndFork" => Kind::AndFork,
            "AndJoin" => Kind::AndJoin,
            kind @ ("WaitingPlace" | "Timer") => {
                Kind::Wait { is_timer: kind == "Timer", keeps_signals: keeps_signals(element)? }
            }
            "Connect" => Kind::Connect,
            "Stub" => self.stub(node, problems)?,
            _ => Kind::Plain,
        };
        Ok(())
    }

    /// Puts the node's exits in order, and reads their conditions.
    fn exits(&mut self, node: NodeId) -> Result<(), Problem> {
        let Node { element, ref exits, .. } = self.model.nodes[node];
        let order = self.document.list(element, "succ", "connections")?;
        let order: HashMap<Span, usize> = order.iter().map(|it| it.tag).zip(0..).collect();
        let mut exits = exits.clone();
        exits.sort_by_key(|&link| {
            order.get(&self.link_elements[link].tag).map_or(usize::MAX, |&it| it)
        });
        let allowed = match type_of(element) {
            "EndPoint" | "Stub" => 0..=usize::MAX,
            "OrFork" | "AndFork" | "EmptyPoint" => 1..=usize::MAX,
            "Timer" => 1..=2,
            _ => 1..=1,
        };
        if !allowed.contains(&exits.len()) {
            let (node, count) = (self.model.nodes[node].describe(), exits.len());
            return Err(Problem::error(element.tag, format!("{count} paths leave the {node}"))
                .hint("a path stops at an end point, and branches at a fork"));
        }
        let texts: Vec<_> =
            exits.iter().map(|&it| expression_of(self.link_elements[it], "condition")).collect();
        for (&link, condition) in exits.iter().zip(self.alternatives(&texts)?) {
            self.model.links[link].condition =
                self.link_elements[link].child("condition").map(|_| condition);
        }
        self.model.nodes[node].exits = exits;
        Ok(())
    }

    fn condition(&self, text: Option<&Attribute>) -> Result<Formula, Problem> {
        text.map_or(Ok(Formula::Number(1)), |it| language::value(it, Type::Boolean, self.variables))
    }

    /// Conditions side by side, where `else` holds if none of those that say something does.
    fn alternatives(&self, texts: &[Option<&Attribute>]) -> Result<Vec<Formula>, Problem> {
        let read = |text: &Option<&Attribute>| match text {
            Some(text) if text.value == "else" => Ok(None),
            _ => self.condition(*text).map(Some),
        };
        let conditions: Vec<Option<Formula>> = texts.iter().map(read).collect::<Result<_, _>>()?;
        let telling = conditions.iter().flatten().filter(|it| !matches!(it, Formula::Number(1)));
        let otherwise = Formula::Not(either(&telling.collect::<Vec<_>>()).into());
        Ok(conditions.iter().map(|it| it.as_ref().unwrap_or(&otherwise).clone()).collect())
    }

    /// Warns of a condition that jUCMNav obeys and the paper's engine ignores.
    fn ignore(&self, node: NodeId, text: Option<&Attribute>, problems: &mut Problems) {
        if let Some(text) = text.filter(|text| text.value != "true") {
            let node = self.model.nodes[node].describe();
            let message = format!("this condition of the {node} does not hold a marker back");
            let hint = "as in the paper's engine; a waiting place before it would";
            problems.add(Problem::warning(text.span, message).hint(hint));
        }
    }

    fn responsibility(&mut self, element: &'a Element) -> Result<Kind, Problem> {
        let definition = self.document.one(element, "respDef", "responsibilities")?;
        let name = Name::new(&name_of(definition), element.tag);
        if name.text.is_empty() {
            let message = format!("the {} has no name", describe("responsibility", definition));
            return Err(
                Problem::error(definition.tag, message).hint("the game calls it by its name")
            );
        }
        let event = *self.events.entry(name.text.clone()).or_insert_with(|| {
            self.model.events.push(Event { name, script: Vec::new() });
            self.model.events.len() - 1
        });
        let Some(text) = definition.attribute("expression") else {
            return Ok(Kind::Event { event, statements: Vec::new() });
        };
        let repetitions = element.attribute("repetitionCount").map_or(Ok(1), |count| {
            let message = format!("`repetitionCount` is a number up to {MAX_REPETITIONS}");
            let number = count.value.parse().ok().filter(|&it| it <= MAX_REPETITIONS);
            number.ok_or_else(|| Problem::error(count.span, message))
        })?;
        let statements = vec![language::statements(text, self.variables)?; repetitions].concat();
        Ok(Kind::Event { event, statements })
    }

    fn stub(&mut self, node: NodeId, problems: &mut Problems) -> Result<Kind, Problem> {
        let Node { element, ref entries, ref exits, .. } = self.model.nodes[node];
        let elements: Vec<&Element> = element.children("bindings").collect();
        if elements.is_empty() && entries.len() == 1 && exits.len() == 1 {
            return Ok(Kind::Plain);
        }
        let mut texts: Vec<_> =
            elements.iter().map(|it| expression_of(it, "precondition")).collect();
        if let ([only], false) = (&mut texts[..], flag(element, "dynamic")?) {
            self.ignore(node, only.take(), problems);
        }
        let bindings = elements.into_iter().zip(self.alternatives(&texts)?);
        let bindings = bindings.map(|(element, condition)| self.binding(node, element, condition));
        Ok(Kind::Stub { bindings: bindings.collect::<Result<_, _>>()? })
    }

    fn binding(
        &mut self,
        stub: NodeId,
        element: &'a Element,
        condition: Formula,
    ) -> Result<Binding, Problem> {
        let tag = self.document.one(element, "plugin", "specDiagrams")?.tag;
        let plugin = self.model.maps.binary_search_by_key(&tag, |map| map.element.tag);
        let plugin = plugin.map_err(|_| Problem::error(element.tag, "this plug-in is no map"))?;
        self.model.maps[plugin].uses += 1;
        let stub = &self.model.nodes[stub];
        let pair = |element: &'a Element, link, links: &[LinkId], point, of_type| {
            let found = self.links.get(&self.document.one(element, link, "connections")?.tag);
            let wrong = |message| Problem::error(element.tag, message);
            let found = found.filter(|found| links.contains(found));
            let found = found
                .ok_or_else(|| wrong(format!("this `{link}` is not at the {}", stub.describe())))?;
            match self.node_on(plugin, element, point)? {
                node if type_of(self.model.nodes[node].element) == of_type => Ok((*found, node)),
                node => Err(wrong(format!(
                    "this `{point}` is the {}",
                    self.model.nodes[node].describe()
                ))),
            }
        };
        let mut binding = Binding { plugin, condition, ins: Vec::new(), outs: Vec::new() };
        for way_in in element.children("in") {
            binding.ins.push(pair(way_in, "stubEntry", &stub.entries, "startPoint", "StartPoint")?);
        }
        for way_out in element.children("out") {
            let (link, end) = pair(way_out, "stubExit", &stub.exits, "endPoint", "EndPoint")?;
            binding.outs.push((end, link));
        }
        Ok(binding)
    }
}

fn keeps_signals(wait: &Element) -> Result<bool, Problem> {
    match wait.attribute("waitType").map(|it| (it.value.as_str(), it.span)) {
        None | Some(("Transient", _)) => Ok(false),
        Some(("Persistent", _)) => Ok(true),
        Some((other, span)) => Err(Problem::error(span, format!("no `waitType` `{other}`"))
            .suggest(other, ["Transient", "Persistent"])),
    }
}

/// Their `or`, as a balanced tree, since evaluating it recurses.
fn either(formulas: &[&Formula]) -> Formula {
    match formulas {
        [] => Formula::Number(0),
        [one] => (*one).clone(),
        _ => {
            let (left, right) = formulas.split_at(formulas.len() / 2);
            Formula::Binary(Operator::Or, [either(left), either(right)].into())
        }
    }
}
