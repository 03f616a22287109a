//! The declared names that fit at the cursor.

use lsp_types::{CompletionItemKind, SymbolKind};
use petriplot_syntax::plot::CALENDAR_NAMES;
use petriplot_syntax::source::xml::Element;

use super::{List, MARKER, SUBJECTS};
use crate::document::{Document, children};
use crate::features::outline::symbol_kind;
use crate::names::{Kind, Mention};

/// Nested `for`s multiply the names that one declaration makes.
const MAX_SPELLINGS: usize = 500;

impl<'a> List<'a> {
    pub(super) fn names(&mut self, mention: &Mention, elements: &[&Element]) -> Option<()> {
        let (project, kinds) = (self.asked.project, &mention.kinds[..]);
        if mention.is_declaration && kinds != [Kind::Token] || kinds == [Kind::Constant] {
            return None;
        }
        let typed = self.marked.text().get(mention.range.start..self.offset)?;
        let (path, last) = typed.rsplit_once('.').unwrap_or(("", typed));
        self.start = self.offset - last.len();
        let mut plot = self.own_plot();
        let episode = mention
            .owner
            .as_deref()
            .filter(|_| !mention.is_declaration && kinds[0] != Kind::Outcome);
        for part in episode
            .into_iter()
            .chain([path])
            .flat_map(|it| it.split('.'))
            .filter(|it| !it.is_empty())
        {
            match project.episodes(plot).find(|it| it.0 == part || it.0.replace('-', "_") == part) {
                Some((_, episode)) => plot = episode,
                None if kinds[0] == Kind::Variable => {
                    return self.declared(plot, &[Kind::Field], None);
                }
                None => return self.declared(plot, &[Kind::Outcome], Some(part)),
            }
        }
        let owner = match kinds[0] {
            Kind::State | Kind::Field => colour_of(elements, plot),
            Kind::Value => self.variable_before(mention, plot),
            Kind::Outcome => mention.owner.clone(),
            _ => None,
        };
        self.declared(plot, kinds, owner.as_deref());
        if self.items.is_empty() {
            self.declared(plot, kinds, None);
        }
        if kinds[0] == Kind::Variable && path.is_empty() {
            CALENDAR_NAMES.iter().for_each(|it| {
                _ = self.add(it, CompletionItemKind::Variable, Some("the calendar"))
            });
        }
        if matches!(kinds[0], Kind::Action | Kind::Container | Kind::Variable | Kind::Will)
            && episode.is_none()
        {
            for (name, _) in project.episodes(plot) {
                let name =
                    if kinds[0] == Kind::Variable { name.replace('-', "_") } else { name.into() };
                self.add(&name, CompletionItemKind::Module, Some("episode"));
            }
        }
        Some(())
    }

    /// In text, what a word is may hang on its own spelling, or on words that are yet to come.
    pub(super) fn other_readings(&mut self, before: &str, elements: &[&Element]) -> Option<()> {
        let (plot, element) = (self.own_plot(), elements.last()?);
        let marked = element.attributes.iter().find(|it| it.value.contains(MARKER));
        let last_word = before.split_whitespace().last()?;
        let kinds: &[Kind] = match (element.name.as_str(), marked.map(|it| it.name.as_str())) {
            _ if self.marked.text()[self.start..self.offset].contains('.') => return None,
            (_, Some("token")) => &[Kind::State, Kind::Colour],
            ("fired", Some("action")) => &[Kind::Wait],
            ("send", _) if last_word == "send" => &[Kind::Person],
            _ if ["and", "or", "not", "~"].contains(&last_word) => &SUBJECTS,
            _ if element
                .attribute("with")
                .is_some_and(|it| it.span.range().start <= self.start) =>
            {
                &[Kind::Field]
            }
            _ => return None,
        };
        self.declared(plot, kinds, None)
    }

    /// The names of those kinds that `plot` can use. With an `owner`, only its parts.
    pub(super) fn declared(
        &mut self,
        plot: &'a Document,
        kinds: &[Kind],
        owner: Option<&str>,
    ) -> Option<()> {
        let others = self.asked.project.story_of(plot);
        for (index, document) in others.into_iter().enumerate() {
            let is_wanted = |it: &&Mention| {
                kinds.contains(&it.kinds[0])
                    && (index == 0 || it.kinds[0].is_story_wide())
                    && owner.is_none_or(|owner| it.owner.as_deref() == Some(owner))
            };
            for mention in document.mentions().declarations().filter(is_wanted) {
                let (kind, element) =
                    (mention.kinds[0], document.elements_at(mention.range.start).pop()?);
                // Of the actions, only choices and plot points are wills too.
                if kinds[0] == Kind::Will
                    && !["will", "choice", "point"].contains(&element.name.as_str())
                {
                    continue;
                }
                let is_named =
                    element.attribute("name").is_some_and(|it| it.span.range() == mention.range);
                let label = element.value("label").filter(|_| is_named);
                let detail = label.map_or(kind.to_string(), |label| format!("{kind}: {label}"));
                for name in spellings(document, mention) {
                    self.add(&name, item_kind(kind), Some(&detail));
                }
            }
        }
        Some(())
    }

    /// The variable or the field that a word in quotes is compared with, or set to.
    fn variable_before(&self, word: &Mention, plot: &Document) -> Option<String> {
        let earlier =
            self.marked.mentions().all.iter().rev().filter(|it| it.range.end <= word.range.start);
        let name = earlier
            .into_iter()
            .find(|it| matches!(it.kinds[0], Kind::Variable | Kind::Field))?
            .name(self.marked);
        let has_values = plot
            .mentions()
            .declarations()
            .any(|it| it.kinds[0] == Kind::Value && it.owner.as_ref() == Some(&name));
        has_values.then_some(name)
    }
}

/// A declared name as it stands, and then as each `for` around it fills it in.
fn spellings(document: &Document, declaration: &Mention) -> Vec<String> {
    let written = document.text()[declaration.range.clone()].to_owned();
    let mut names = vec![written.clone()];
    let around = if written.contains('$') {
        document.elements_at(declaration.range.start)
    } else {
        Vec::new()
    };
    for (each, list) in around.into_iter().filter_map(|it| it.value("each").zip(it.value("in"))) {
        let items =
            |word| match document.root().children("list").find(|it| it.value("name") == Some(word))
            {
                Some(list) => {
                    let listed = list.value("items").unwrap_or_default().split_whitespace();
                    listed.chain(list.children("item").filter_map(|it| it.value("name"))).collect()
                }
                None => vec![word],
            };
        let items: Vec<&str> =
            list.split_whitespace().flat_map(items).filter(|it| !it.contains("..")).collect();
        let fill = |name: &String, item| {
            name.replace(&format!("${{{each}}}"), item).replace(&format!("${each}"), item)
        };
        let filled = names.iter().flat_map(|name| items.iter().map(move |item| fill(name, item)));
        names = filled.take(MAX_SPELLINGS).collect();
    }
    [written].into_iter().chain(names.into_iter().filter(|it| !it.contains('$'))).collect()
}

/// That of the tokens which the last of `elements` is about.
fn colour_of(elements: &[&Element], plot: &Document) -> Option<String> {
    let element = elements.last()?;
    let named = ["in", "from", "into"].iter().find_map(|it| element.value(it));
    let is_named = |it: &&Element| it.name == "container" && it.value("name") == named;
    let container = match named {
        Some(_) => children(plot.root()).into_iter().find(is_named),
        None => elements.iter().copied().find(|it| it.name == "container"),
    };
    element.value("colour").or_else(|| container?.value("colour")).map(Into::into)
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match symbol_kind(kind) {
        SymbolKind::Function => CompletionItemKind::Function,
        SymbolKind::Event => CompletionItemKind::Event,
        SymbolKind::Struct => CompletionItemKind::Struct,
        SymbolKind::Class => CompletionItemKind::Class,
        SymbolKind::Enum => CompletionItemKind::Enum,
        SymbolKind::EnumMember => CompletionItemKind::EnumMember,
        SymbolKind::Field => CompletionItemKind::Field,
        SymbolKind::Module => CompletionItemKind::Module,
        _ => CompletionItemKind::Variable,
    }
}
