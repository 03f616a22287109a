//! What can be written at the cursor. A marker is typed there, and the file is parsed again to see
//! what the marker has become: an element, an attribute, or a name of some kinds.

use std::collections::HashSet;
use std::path::Path;

use lsp_types::{CompletionItem, CompletionItemKind, InsertTextFormat, SymbolKind};
use petriplot_syntax::form::{Form, examples};
use petriplot_syntax::plot::grammar::{FOR, INTENDED, PLOT, Shape};
use petriplot_syntax::plot::{CALENDAR_NAMES, Name, Sort, WEEKDAYS, read_world};
use petriplot_syntax::source::xml::{Attribute, Element};
use petriplot_syntax::source::{Files, Problems, Slip};

use super::Asked;
use super::outline::symbol_kind;
use crate::document::{Document, Format, Target, children};
use crate::names::{Kind, Mention, Role, role};
use crate::paths::beside;

const MARKER: &str = "qxcursor";
/// What an XML tag may lack while it is being typed.
const XML_ENDS: [&str; 6] = ["", "\"", "=\"\"", "/>", "\"/>", "=\"\"/>"];
/// What a statement may start with in text, besides a keyword.
const SUBJECTS: [Kind; 4] = [Kind::Person, Kind::Container, Kind::Variable, Kind::Test];
/// The elements that are written so, and what they start with.
const WITH_SUBJECT: [(&str, Kind); 7] = [
    ("at", Kind::Person),
    ("with", Kind::Person),
    ("walking", Kind::Person),
    ("busy", Kind::Person),
    ("has", Kind::Container),
    ("lacks", Kind::Container),
    ("set", Kind::Variable),
];

pub fn complete(asked: &Asked, offset: usize, has_snippets: bool) -> Vec<CompletionItem> {
    let (text, files) = (asked.document.text(), asked.workspace.files());
    if asked.document.comments.iter().any(|it| it.start < offset && offset <= it.end) {
        return Vec::new();
    }
    let ends = if asked.document.form == Form::Xml { &XML_ENDS[..] } else { &["", "}", "'"] };
    for end in ends {
        let marked = asked
            .document
            .with_text(&files, [&text[..offset], MARKER, end, &text[offset..]].concat());
        let start = text[..offset].trim_end_matches(Name::allows).len();
        let mut list = List {
            asked,
            marked: &marked,
            offset,
            start,
            has_snippets,
            items: Vec::new(),
            labels: HashSet::new(),
        };
        list.fill();
        if !list.items.is_empty() {
            return list.items;
        }
    }
    Vec::new()
}

struct List<'a> {
    asked: &'a Asked<'a>,
    marked: &'a Document,
    offset: usize,
    /// Of what an item replaces.
    start: usize,
    has_snippets: bool,
    items: Vec<CompletionItem>,
    labels: HashSet<String>,
}

impl<'a> List<'a> {
    fn fill(&mut self) -> Option<()> {
        let (marked, elements) = (self.marked, self.marked.elements_at(self.offset));
        let (&element, outer) = elements.split_last()?;
        let before = &marked.text()[marked.lines.line_at(self.start).start..self.start];
        let is_in_prose = element.text.contains(MARKER)
            && marked.shape_of(&elements).is_some_and(|it| it.has_text);
        if marked.form == Form::Text && before.trim().is_empty() && !is_in_prose {
            return self.statements(before.len());
        }
        if marked.form == Form::Text && !is_in_prose && before.starts_with([' ', '\t']) {
            self.verbs(before.trim());
        }
        if let Some(mention) = marked.mentions().at(self.offset + 1).next() {
            self.names(mention, &elements);
        }
        let is_marked = |text: &str| text.contains(MARKER);
        if let Some(attribute) = element.attributes.iter().find(|it| is_marked(&it.value)) {
            self.values(attribute, &elements);
        }
        match marked.form {
            Form::Xml if is_marked(&element.name) => self.elements(outer, ""),
            Form::Xml if is_marked(&element.text) && !is_in_prose => self.elements(&elements, "<"),
            Form::Xml if element.attributes.iter().any(|it| is_marked(&it.name)) => {
                self.attributes(&elements)
            }
            Form::Text if !is_in_prose && before.trim_end().ends_with(',') => {
                self.attributes(&elements)
            }
            Form::Xml | Form::Text => None,
        }
    }

    fn add(
        &mut self,
        label: &str,
        kind: CompletionItemKind,
        detail: Option<&str>,
    ) -> Option<&mut CompletionItem> {
        let is_new = !label.contains(MARKER) && self.labels.insert(label.into());
        let text_edit = self.asked.document.edit(&(self.start..self.offset, label.into()));
        self.items.extend(is_new.then(|| CompletionItem {
            label: label.into(),
            kind: Some(kind),
            detail: detail.map(Into::into),
            text_edit: Some(text_edit.into()),
            ..CompletionItem::default()
        }));
        self.items.last_mut().filter(|_| is_new)
    }

    fn keyword(
        &mut self,
        label: &str,
        snippet: String,
        detail: Option<&str>,
        meaning: Option<String>,
    ) {
        let format = self.has_snippets.then_some(InsertTextFormat::Snippet);
        let text = match self.has_snippets {
            true => snippet,
            false => (0..10).fold(snippet, |text, stop| text.replace(&format!("${stop}"), "")),
        };
        let edit = self.asked.document.edit(&(self.start..self.offset, text));
        if let Some(item) = self.add(label, CompletionItemKind::Keyword, detail) {
            item.documentation = meaning.map(Into::into);
            (item.text_edit, item.insert_text_format) = (Some(edit.into()), format);
        }
    }

    fn elements(&mut self, parents: &[&Element], opening: &str) -> Option<()> {
        let (shape, entry) = (self.marked.shape_of(parents)?, self.asked.help.entry(parents, true));
        let is_plot = self.marked.format == Some(Format::Plot) && !shape.children.is_empty();
        // An editor may have closed the tag already.
        let is_closed = self.asked.document.text()[self.offset..].starts_with(['>', ' ', '/'])
            && opening.is_empty();
        for child in shape.children().chain(is_plot.then_some(&FOR)) {
            let snippet = if is_closed {
                child.name.into()
            } else {
                opening.to_owned() + &xml_snippet(child)
            };
            self.keyword(
                child.name,
                snippet,
                None,
                entry.and_then(|it| it.child(child.name)?.meaning()),
            );
        }
        Some(())
    }

    /// The first words of a line of text that is indented by so much.
    fn statements(&mut self, indent: usize) -> Option<()> {
        let mut parents = self.marked.elements_at(self.offset);
        let line = self.marked.lines.line_at(self.start).start;
        parents
            .truncate(1 + parents[1..].iter().take_while(|it| it.tag.range().start < line).count());
        parents.truncate(if indent == 0 { 1 } else { usize::MAX });
        let (shape, entry) =
            (self.marked.shape_of(&parents)?, self.asked.help.entry(&parents, true));
        for (element, example) in examples(shape) {
            let meaning = entry.and_then(|it| it.child(element)?.meaning());
            let first = example.split([' ', ':', ',']).next().unwrap_or_default();
            let has_subject = first != element && WITH_SUBJECT.iter().any(|it| it.0 == element);
            if !has_subject && !first.starts_with(char::is_numeric) {
                self.keyword(first, first.into(), Some(example), meaning);
            }
        }
        if shape.children().any(|it| it.name == "if" || it.name == "set") {
            self.declared(self.own_plot(), &SUBJECTS, None);
        }
        Some(())
    }

    /// What can follow the name that a line of text starts with.
    fn verbs(&mut self, subject: &str) {
        let story = self.asked.project.story_of(self.own_plot());
        let is_a = |kind| story.iter().any(|it| it.mentions().declaration(kind, subject).is_some());
        let elements: Vec<_> = WITH_SUBJECT.iter().filter(|it| is_a(it.1)).map(|it| it.0).collect();
        let action = PLOT.children().find(|it| it.name == "action");
        for (element, example) in action.into_iter().flat_map(examples) {
            if let [first, verb, ..] = example.split(' ').collect::<Vec<_>>()[..]
                && elements.contains(&element)
                && first != element
            {
                self.keyword(verb, verb.into(), Some(example), None);
            }
        }
    }

    fn attributes(&mut self, elements: &[&Element]) -> Option<()> {
        let (element, entry) = (elements.last()?, self.asked.help.entry(elements, false));
        let shape = if element.name == FOR.name { &FOR } else { self.marked.shape_of(elements)? };
        let arguments = self.arguments(element).into_iter().map(|(name, _)| name);
        for name in shape
            .attributes()
            .map(String::from)
            .chain(arguments)
            .filter(|it| element.attribute(it).is_none())
        {
            let snippet =
                if self.marked.form == Form::Xml { format!("{name}=\"$0\"") } else { name.clone() };
            self.keyword(&name, snippet, None, entry.and_then(|it| it.attribute(&name)?.meaning()));
        }
        Some(())
    }

    /// Those that are not declared names.
    fn values(&mut self, attribute: &Attribute, elements: &[&Element]) -> Option<()> {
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

    /// The plot whose names may stand here. While a line is half typed, only the marked file parses.
    fn own_plot(&self) -> &'a Document {
        self.asked.project.linked(self.marked, &Target::Plot).unwrap_or(self.marked)
    }

    fn world(&self) -> Option<petriplot_syntax::plot::World> {
        let linked = self.asked.project.linked(self.marked, &Target::World).map(|it| &it.root);
        let world = linked.or_else(|| self.own_plot().root.child("world"))?;
        Some(read_world(world.clone(), &mut Problems::default()).ok()?.with_built_ins())
    }

    /// Those of an event, a fact or an effect, each with its values.
    fn arguments(&self, call: &Element) -> Vec<(String, Vec<String>)> {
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

    fn names(&mut self, mention: &Mention, elements: &[&Element]) -> Option<()> {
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

    /// The names of those kinds that `plot` can use. With an `owner`, only its parts.
    fn declared(&mut self, plot: &'a Document, kinds: &[Kind], owner: Option<&str>) -> Option<()> {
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
                self.add(&document.text()[mention.range.clone()], item_kind(kind), Some(&detail));
            }
        }
        Some(())
    }
}

/// That of the tokens which the last of `elements` is about.
fn colour_of(elements: &[&Element], plot: &Document) -> Option<String> {
    let element = elements.last()?;
    let named = ["in", "from", "into"].iter().find_map(|it| element.value(it));
    let is_named = |it: &&Element| it.name == "container" && it.value("name") == named;
    let container = match named {
        Some(_) => children(&plot.root).into_iter().find(is_named),
        None => elements.iter().copied().find(|it| it.name == "container"),
    };
    element.value("colour").or_else(|| container?.value("colour")).map(Into::into)
}

/// From its name on, with the attributes that it needs.
fn xml_snippet(shape: &Shape) -> String {
    let needed =
        shape.required.iter().enumerate().map(|(index, it)| format!(" {it}=\"${}\"", index + 1));
    let start = shape.name.to_owned() + &needed.collect::<String>();
    match shape.children.is_empty() {
        _ if shape.has_text => format!("{start}>$0</{}>", shape.name),
        true if shape.name != FOR.name => format!("{start}$0/>"),
        _ if shape.has_arguments => format!("{start}$0/>"),
        _ => format!("{start}>$0</{}>", shape.name),
    }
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
