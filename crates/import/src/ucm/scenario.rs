//! The scenario: where markers start, and with what values.

use std::collections::HashSet;

use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{Problem, Problems};

use super::document::{Document, describe, flag, name_of};
use super::language;
use super::model::{Kind, Model, NodeId};
use super::variables::{Type, Variables};

/// The one that the paper's engine is run with.
const DEFAULT: &str = "Default Scenario";

pub struct Scenario<'a> {
    document: &'a Document<'a>,
    /// Those that it includes, and last itself. Empty if the file has none.
    parts: Vec<&'a Element>,
}

impl<'a> Scenario<'a> {
    pub fn choose(
        document: &'a Document<'a>,
        wanted: Option<&str>,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let groups = document.all("ucmspec", "scenarioGroups");
        let all: Vec<&Element> = groups.flat_map(|group| group.children("scenarios")).collect();
        let chosen = match wanted {
            Some(wanted) => Some(find(&all, wanted, document.root)?),
            None => all.iter().find(|it| name_of(it) == DEFAULT).copied().or_else(|| {
                if let [first, _, ..] = all[..] {
                    let message = format!("the first of {} scenarios is used", all.len());
                    let hint = format!("choose one with --scenario, or call one `{DEFAULT}`");
                    problems.add(Problem::warning(first.tag, message).hint(hint));
                }
                all.first().copied()
            }),
        };
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        let mut left = Vec::from_iter(chosen.map(|chosen| (chosen, false)));
        while let Some((scenario, is_unfolded)) = left.pop() {
            if is_unfolded {
                parts.push(scenario);
            } else if seen.insert(scenario.tag) {
                left.push((scenario, true));
                let included = document.list(scenario, "includedScenarios", "scenarios")?;
                left.extend(included.into_iter().rev().map(|it| (it, false)));
            }
        }
        Ok(Self { document, parts })
    }

    /// Whether the map looks made for the paper's engine, which sets variables by scripts alone.
    pub fn is_the_papers(&self) -> bool {
        self.parts.last().is_some_and(|chosen| name_of(chosen) == DEFAULT)
    }

    fn all(&self, tag: &'a str) -> impl Iterator<Item = &'a Element> {
        self.parts.iter().flat_map(move |part| part.children(tag))
    }

    pub fn initialise(&self, variables: &mut Variables, problems: &mut Problems) {
        for element in self.all("initializations") {
            problems.keep(self.initialise_one(element, variables));
        }
        let preconditions = self.all("preconditions").filter_map(|it| it.attribute("expression"));
        for text in preconditions.filter(|text| !text.value.is_empty()) {
            let condition = problems.keep(language::value(text, Type::Boolean, variables));
            if condition.is_some_and(|condition| variables.initial(&condition) == 0) {
                let message = "this precondition of the scenario is false at its start";
                problems.add(Problem::error(text.span, message));
            }
        }
    }

    fn initialise_one(
        &self,
        element: &'a Element,
        variables: &mut Variables,
    ) -> Result<(), Problem> {
        let name = name_of(self.document.one(element, "variable", "variables")?);
        let found = variables.find(&name, element.tag);
        let (name, of_type) = found.ok_or_else(|| variables.unknown(&name, element.tag))?;
        let text = element.attribute("value");
        let text = text.ok_or_else(|| Problem::error(element.tag, "this needs a `value`"))?;
        variables.initialise(&name, &language::value(text, of_type, variables)?);
        Ok(())
    }

    /// Its start points, or else those of the maps that are no plug-ins.
    pub fn starts(&self, model: &Model, problems: &mut Problems) -> Result<Vec<NodeId>, Problem> {
        let mut starts = Vec::new();
        for element in self.all("startPoints") {
            let start = model.node_of(self.document.one(element, "startPoint", "nodes")?);
            let start = start.filter(|&it| matches!(model.nodes[it].kind, Kind::Start { .. }));
            let start =
                start.ok_or_else(|| Problem::error(element.tag, "this is no start point"))?;
            if !flag(element, "enabled")? {
                let point = describe("start point", model.nodes[start].element);
                let message = format!("the {point} is not enabled, but starts all the same");
                let hint = "the paper's engine starts every one listed; remove it to keep it still";
                problems.add(Problem::warning(element.tag, message).hint(hint));
            }
            starts.push(start);
        }
        if starts.is_empty() {
            starts.extend((0..model.nodes.len()).filter(|&node| {
                let node = &model.nodes[node];
                matches!(node.kind, Kind::Start { .. })
                    && node.entries.is_empty()
                    && model.maps[node.map].uses == 0
            }));
        }
        if starts.is_empty() {
            return Err(Problem::error(self.document.root.tag, "no path starts in this file")
                .hint("it needs a start point, in a scenario or on a map that is no plug-in"));
        }
        Ok(starts)
    }
}

/// The scenario with that name, or else that id.
fn find<'a>(all: &[&'a Element], wanted: &str, root: &Element) -> Result<&'a Element, Problem> {
    let mut named = all.iter().filter(|it| name_of(it) == wanted);
    match (named.next(), named.next()) {
        (Some(one), None) => Ok(one),
        (Some(first), Some(second)) => {
            let [first_id, second_id] =
                [first, second].map(|it| it.value("id").unwrap_or_default());
            Err(Problem::error(second.tag, format!("several scenarios are called `{wanted}`"))
                .hint(format!("choose one by its id, such as {first_id} or {second_id}")))
        }
        (None, _) => {
            all.iter().find(|it| it.value("id") == Some(wanted)).copied().ok_or_else(|| {
                let names: Vec<String> = all.iter().map(|it| name_of(it)).collect();
                let span = all.first().map_or(root.tag, |first| first.tag);
                Problem::error(span, format!("no scenario `{wanted}`"))
                    .hint(format!("the file has {}, as <scenarios>", names.len()))
                    .suggest(wanted, names.iter().map(String::as_str))
            })
        }
    }
}
