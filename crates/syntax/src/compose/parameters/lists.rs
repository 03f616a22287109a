//! Lists, and `<for>`, which repeats what it holds for each item of one. In each copy the item is a
//! parameter, and so is each of its properties: `$crop`, `$crop.price`.

use std::collections::HashSet;
use std::rc::Rc;

use super::{DeclaredParameter, Parameters, name_at};
use crate::compose::library::{Budget, size_of};
use crate::plot::tell_copies_apart;
use crate::plot::{Name, values};
use crate::source::xml::{Attribute, Element};
use crate::source::{Problem, Span};

/// The most items that a range such as `1..5` may have.
const MAX_RANGE: u64 = 1_000_000;

pub struct Item {
    name: Name,
    properties: Vec<Attribute>,
}

impl Parameters<'_> {
    /// Reads the `<list>`s in order, and takes them out of the plot.
    pub(super) fn declare_lists(&mut self, plot: &mut Element) -> bool {
        let lists: Vec<Element> = plot.children.extract_if(.., |it| it.name == "list").collect();
        lists.into_iter().fold(true, |is_whole, list| self.declare_list(list).is_some() & is_whole)
    }

    fn declare_list(&mut self, mut list: Element) -> Option<()> {
        self.fill_element(&mut list).then_some(())?;
        let name = self.new_name(list.attribute("name")?, "a list")?;
        let mut items = list.attribute("items").map_or(Some(Vec::new()), |it| self.items(it))?;
        for item in list.children("item") {
            let name = item.attribute("name").map(|it| Name::new(&it.value, it.span))?;
            let properties = item.attributes.iter().filter(|it| it.name != "name").cloned();
            items.push(Rc::new(Item { name, properties: properties.collect() }));
        }
        self.refuse_repeats(&items)?;
        let names: Vec<&str> = items.iter().map(|item| item.name.text.as_str()).collect();
        let parameter = DeclaredParameter::of_list(name.span, names.join(" "));
        self.declared.insert(name.text.clone(), parameter);
        self.lists.insert(name.text, items);
        Some(())
    }

    fn new_name(&mut self, attribute: &Attribute, what: &str) -> Option<Name> {
        let name = Name::new(&attribute.value, attribute.span);
        let problem = if name.text.is_empty() || name_at(&name.text) != name.text {
            Problem::error(name.span, format!("`{name}` cannot name {what}"))
                .hint("use letters, digits and `_`, and start with no digit")
        } else if self.declared.contains_key(&name.text) {
            Problem::error(name.span, format!("`${name}` stands for something else here"))
                .hint("choose another name")
        } else {
            return Some(name);
        };
        self.problems.add(problem);
        None
    }

    /// Words, the names of lists, and ranges of numbers.
    fn items(&mut self, attribute: &Attribute) -> Option<Vec<Rc<Item>>> {
        let mut items = Vec::new();
        for word in values::names(attribute) {
            let plain = |name| Rc::new(Item { name, properties: Vec::new() });
            let before = items.len();
            if let Some(list) = self.lists.get(&word.text) {
                items.extend(list.iter().cloned());
                self.declared.get_mut(&word.text)?.is_used = true;
            } else if let Some(range) = self.problems.keep(range(&word))? {
                items.extend(range.map(|it| plain(Name::new(&it.to_string(), word.span))));
            } else if word.text.ends_with(',') {
                let problem = Problem::error(word.span, "items have only spaces between them");
                self.problems.add(problem.hint("remove the commas"));
                return None;
            } else {
                items.push(plain(word));
            }
            self.problems.keep(self.budget.spend(items.len() - before, attribute.span))?;
        }
        Some(items)
    }

    fn refuse_repeats(&mut self, items: &[Rc<Item>]) -> Option<()> {
        let mut seen = HashSet::new();
        let Some(again) = items.iter().find(|item| !seen.insert(&item.name.text)) else {
            return Some(());
        };
        let Name { text, span, .. } = &again.name;
        self.problems.add(Problem::error(*span, format!("`{text}` is listed twice")));
        None
    }

    /// The copies that a `<for>` stands for.
    pub(super) fn repeat(&mut self, element: &Element) -> Option<Vec<Element>> {
        let name = self.new_name(element.attribute("each")?, "an item")?;
        let items = self.items_of(element)?;
        self.repeats.push(items.len());
        let size = size_of(element);
        let has_properties = items.iter().any(|item| !item.properties.is_empty());
        let copies = self.check_growth(element.tag, size).and_then(|()| {
            let mut copies = Vec::new();
            for item in &items {
                self.problems.keep(self.budget.spend(size, element.tag))?;
                let mut copy = self.copy(element, &name, item, has_properties)?;
                tell_copies_apart(&mut copy, &item.name.text);
                copies.extend(copy);
            }
            Some(copies)
        });
        self.repeats.pop();
        copies
    }

    fn items_of(&mut self, element: &Element) -> Option<Vec<Rc<Item>>> {
        let mut listed = |attribute: &Attribute| {
            let value = self.fill(&attribute.value, attribute.span, super::Within::Words)?;
            self.items(&Attribute { value, ..attribute.clone() })
        };
        let written = element.attribute("in")?;
        let mut items = listed(written)?;
        let except = element.attribute("except").map_or(Some(Vec::new()), listed)?;
        // Nobody repeats over one word, so that is a list's name.
        if let [only] = &items[..]
            && only.name.text == written.value
            && !self.lists.contains_key(&written.value)
        {
            let problem = Problem::error(written.span, format!("no list `{}`", only.name))
                .hint(format!(r#"declare it: <list name="{}" items="…"/>"#, only.name));
            self.problems.add(problem.suggest(&written.value, self.lists.keys().map(|it| &**it)));
            return None;
        }
        self.refuse_repeats(&items)?;
        let except: HashSet<&str> = except.iter().map(|item| item.name.text.as_str()).collect();
        items.retain(|item| !except.contains(item.name.text.as_str()));
        Some(items)
    }

    /// Refuses lists that multiply past the limit, before the copies are made.
    fn check_growth(&mut self, span: Span, size: usize) -> Option<()> {
        let copies = self.repeats.iter().fold(1_usize, |all, &each| all.saturating_mul(each));
        if Budget::could_hold(copies.saturating_mul(size)) {
            return Some(());
        }
        let factors: Vec<String> = self.repeats.iter().map(usize::to_string).collect();
        let message = format!("{} copies of this make the plot too large", factors.join(" × "));
        self.problems.add(Problem::limit(span, message).hint(
            "shorten a list; many things of one sort can be tokens, which one action serves",
        ));
        None
    }

    fn copy(
        &mut self,
        element: &Element,
        name: &Name,
        item: &Item,
        has_properties: bool,
    ) -> Option<Vec<Element>> {
        let own = DeclaredParameter::of_item(item.name.text.clone(), item.name.span);
        let properties = item.properties.iter().map(|it| {
            let parameter = DeclaredParameter::of_item(it.value.clone(), it.span);
            (format!("{name}.{}", it.name), DeclaredParameter { is_name: false, ..parameter })
        });
        let own = DeclaredParameter { has_properties, ..own };
        let added: Vec<_> = [(name.text.clone(), own)].into_iter().chain(properties).collect();
        let names: Vec<String> = added.iter().map(|(name, _)| name.clone()).collect();
        self.declared.extend(added);
        let mut copies = element.children.clone();
        let is_whole = self.fill_children(&mut copies);
        names.iter().for_each(|name| _ = self.declared.remove(name));
        is_whole.then_some(copies)
    }
}

/// The numbers of a word such as `1..5`.
fn range(word: &Name) -> Result<Option<std::ops::RangeInclusive<i64>>, Problem> {
    let Some((from, to)) = word.text.split_once("..") else { return Ok(None) };
    match (from.parse::<i64>(), to.parse::<i64>()) {
        // A computed range may be empty, as in `1..$guests` with none.
        (Ok(from), Ok(to)) if to < from.saturating_sub(1) => {
            Err(Problem::error(word.span, format!("`{word}` runs backwards"))
                .hint(format!("write {to}..{from}")))
        }
        (Ok(from), Ok(to)) if to.abs_diff(from) >= MAX_RANGE => {
            Err(Problem::limit(word.span, format!("a range has at most {MAX_RANGE} numbers")))
        }
        (Ok(from), Ok(to)) => Ok(Some(from..=to)),
        _ => Err(Problem::error(word.span, format!("`{word}` is no range"))
            .hint("write two whole numbers, as in 1..5")),
    }
}
