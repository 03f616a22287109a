//! The ids by which translations, recordings and games know a plot's lines.
//!
//! A line with the tag `line:ID` has that id, whatever is done to it. Any other is named after its
//! action and its words, so it keeps its id until one of those changes.

use std::collections::HashMap;

use super::{Line, Manuscript, Name, Rule, Setting, Statement};
use crate::source::Span;
use crate::source::xml::Element;

/// What the tag that holds a line's id starts with.
pub const ID_TAG: &str = "line:";

/// The part of a plot that a line belongs to.
pub struct LineOwner {
    /// Such as "action".
    pub kind: &'static str,
    pub name: String,
    pub label: Option<String>,
    pub span: Span,
}

impl Line {
    /// The id that is written in its tags.
    pub fn own_id(&self) -> Option<&str> {
        self.tags.iter().find_map(|tag| tag.text.strip_prefix(ID_TAG)).filter(|it| !it.is_empty())
    }

    /// Those that are for the game.
    pub fn other_tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(|tag| &*tag.text).filter(|tag| !tag.starts_with(ID_TAG))
    }

    /// Six hexadecimal digits from its speaker and its words.
    pub fn fingerprint(&self) -> String {
        let speaker = self.speaker.as_ref().map_or("", |it| &it.text);
        let text = Name::normal(&format!("{speaker}\n{}", self.text.written(Setting::Line)));
        // FNV-1a, which is the same for ever and everywhere.
        let fold = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        format!("{:06x}", text.bytes().fold(0x811c_9dc5, fold) >> 8)
    }
}

impl Manuscript {
    /// Gives every line its [`Line::id`]. Two share one only if they say the same.
    pub fn identify_lines(&mut self) {
        let mut taken = HashMap::new();
        self.each_line(&mut |owner, line| {
            let print = line.fingerprint();
            // A recording's file is named after its id.
            let name = owner.name.replace(|c| !Name::allows(c), "-");
            line.id = line.own_id().map_or_else(|| format!("{name}.{print}"), str::to_owned);
            if *taken.entry(line.id.clone()).or_insert_with(|| print.clone()) != print {
                line.id = format!("{}.{print}", line.id);
            }
        });
    }

    /// Puts an episode's name before the ids that are written in it.
    pub(crate) fn qualify_line_ids(&mut self, episode: &Name) {
        self.each_line(&mut |_, line| {
            for tag in line.tags.iter_mut().filter(|it| it.text.starts_with(ID_TAG)) {
                tag.text.insert_str(ID_TAG.len(), &format!("{episode}."));
            }
        });
    }

    pub fn each_line(&mut self, visit: &mut dyn FnMut(&LineOwner, &mut Line)) {
        let owner = |kind, name: &Name, label: &Option<String>| LineOwner {
            kind,
            name: name.text.clone(),
            label: label.clone(),
            span: name.span,
        };
        for rule in &mut self.rules {
            let kind = if rule.is_choice() { "choice" } else { "action" };
            in_rule(&owner(kind, &rule.name, &rule.label), rule, visit);
        }
        for place in &mut self.setting.places {
            in_statements(&owner("place", &place.name, &place.label), &mut place.body, visit);
        }
        for road in &mut self.setting.roads {
            let name = Vec::from_iter(road.between.iter().map(Name::to_string)).join("-");
            let owner = LineOwner { kind: "road", name, label: None, span: road.rule.span };
            in_rule(&owner, &mut road.rule, visit);
        }
        for ending in &mut self.endings {
            let owner = owner("ending", &ending.name, &ending.label);
            ending.says.iter_mut().for_each(|line| visit(&owner, line));
        }
    }
}

fn in_rule(owner: &LineOwner, rule: &mut Rule, visit: &mut dyn FnMut(&LineOwner, &mut Line)) {
    rule.each_block(&mut |block| in_statements(owner, &mut block.body, visit));
}

fn in_statements(
    owner: &LineOwner,
    statements: &mut [Statement],
    visit: &mut dyn FnMut(&LineOwner, &mut Line),
) {
    for statement in statements {
        match statement {
            Statement::Say(line) => visit(owner, line),
            Statement::When { test: _, then, otherwise } => {
                in_statements(owner, then, visit);
                in_statements(owner, otherwise, visit);
            }
            Statement::Set { .. }
            | Statement::Effect(_)
            | Statement::Require { .. }
            | Statement::Stop => {}
        }
    }
}

/// Puts an item's name after the ids in what a `<for>` has made for it.
pub(crate) fn tell_copies_apart(elements: &mut [Element], item: &str) {
    for element in elements {
        let is_line = element.name == "say";
        for tags in element.attributes.iter_mut().filter(|it| is_line && it.name == "tags") {
            if tags.value.contains(ID_TAG) {
                let item = item.replace(|c| !Name::allows(c), "-");
                let own = |tag: &str| match tag.starts_with(ID_TAG) {
                    true => format!("{tag}.{item}"),
                    false => tag.into(),
                };
                tags.value = Vec::from_iter(tags.value.split_whitespace().map(own)).join(" ");
            }
        }
        tell_copies_apart(&mut element.children, item);
    }
}
