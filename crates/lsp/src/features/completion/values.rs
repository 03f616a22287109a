//! Values that the plot does not declare: fixed words, files, and what the world offers.

use std::path::Path;

use lsp_types::CompletionItemKind;
use petriplot_syntax::plot::grammar::{FOR, INTENDED};
use petriplot_syntax::plot::{Sort, WEEKDAYS, World, read_world};
use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{Files, Problems, Slip};

use super::{List, MARKER};
use crate::document::Target;
use crate::names::{Kind, Role, role};
use crate::paths::beside;

impl List<'_> {
    pub(super) fn values(&mut self, attribute: &Attribute, elements: &[&Element]) -> Option<()> {
        let (element, name) = (*elements.last()?, attribute.name.as_str());
        let parent = elements.iter().rev().skip(1).find(|it| it.name != FOR.name);
        let entry = self.asked.help.entry(elements, false).and_then(|it| it.attribute(name));
        let mut words: Vec<String> =
            entry.iter().flat_map(|it| it.words()).map(Into::into).collect();
        match role(self.marked.format?, parent.map_or("", |it| &it.name), element, name) {
            Role::File => return self.files(attribute),
            Role::Argument => {
                words.extend(
                    self.arguments(element)
                        .into_iter()
                        .filter(|it| it.0 == name)
                        .flat_map(|it| it.1),
                );
            }
            Role::Uses([Kind::Effect]) => {
                let world = self.world().unwrap_or_default();
                words.extend(world.offers(Sort::Effect).map(|it| it.name.text.clone()));
            }
            _ if name == INTENDED => words.extend(Slip::NAMED.map(|(name, _)| name.into())),
            _ if name == "on" || name == "weekday" => words.extend(WEEKDAYS.map(Into::into)),
            _ => {}
        }
        words.iter().for_each(|word| _ = self.add(word, CompletionItemKind::Value, None));
        Some(())
    }

    /// Those of an event, a fact or an effect, each with its values.
    pub(super) fn arguments(&self, call: &Element) -> Vec<(String, Vec<String>)> {
        let sort =
            [Sort::Event, Sort::Fact, Sort::Effect].into_iter().find(|it| it.word() == call.name);
        let Some((sort, world)) = sort.and_then(|sort| Some((sort, self.world()?))) else {
            return Vec::new();
        };
        let offer = call.value("name").and_then(|name| world.offer(sort, name));
        let values =
            |it| world.values(it).into_iter().flatten().map(|it| it.text.clone()).collect();
        offer
            .iter()
            .flat_map(|it| &it.parameters)
            .map(|it| (it.name.text.clone(), values(it)))
            .collect()
    }

    fn files(&mut self, attribute: &Attribute) -> Option<()> {
        let typed = attribute.value.split(MARKER).next()?;
        let (folder, name) = typed.split_at(typed.rfind(['/', '\\']).map_or(0, |at| at + 1));
        self.start = self.offset.checked_sub(name.len())?;
        for name in self.asked.workspace.files().names_in(&beside(&self.marked.path, folder)) {
            match Path::new(&name).extension().and_then(|it| it.to_str()) {
                Some("plot" | "xml") => self.add(&name, CompletionItemKind::File, None),
                None if !name.starts_with('.') => self.add(&name, CompletionItemKind::Folder, None),
                _ => None,
            };
        }
        Some(())
    }

    fn world(&self) -> Option<World> {
        let linked = self.asked.project.linked(self.marked, &Target::World).map(|it| it.root());
        let world = linked.or_else(|| self.own_plot().root().child("world"))?;
        Some(read_world(world.clone(), &mut Problems::default()).ok()?.with_built_ins())
    }
}
