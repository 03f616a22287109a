//! What a file says, without how it is laid out. An edit is right if it gives the tree that was meant.

use std::collections::BTreeMap;

use petriplot_syntax::form::{Form, spell, spell_attribute};
use petriplot_syntax::source::xml::Element;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    text: String,
    pub children: Vec<Tree>,
}

impl Tree {
    pub fn new(name: &str, attributes: &[(&str, &str)]) -> Self {
        let attributes =
            attributes.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { name: name.into(), attributes, text: String::new(), children: Vec::new() }
    }

    pub fn of(element: &Element) -> Self {
        Self {
            name: element.name.clone(),
            attributes: element
                .attributes
                .iter()
                .map(|it| (it.name.clone(), it.value.clone()))
                .collect(),
            text: element.prose(),
            children: element.children.iter().map(Self::of).collect(),
        }
    }

    pub fn denied(self) -> Self {
        Self { children: vec![self], ..Self::new("not", &[]) }
    }

    pub fn at(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |tree, &index| &mut tree.children[index])
    }

    /// With each group of one test replaced by that test, as `a or b` is when it loses `or b`.
    pub fn plain(mut self) -> Self {
        self.children = self.children.into_iter().map(Self::plain).collect();
        match self.children.len() == 1 && ["all", "any"].contains(&&*self.name) {
            true => self.children.remove(0),
            false => self,
        }
    }

    /// Ways to write it on one line, the most readable first. It holds nothing, or is a `not`.
    pub fn spellings(&self, form: Form) -> Vec<String> {
        if let [inner] = &self.children[..] {
            let lines = inner.spellings(form).into_iter();
            return match form {
                Form::Xml => lines.map(|it| format!("<not>{it}</not>")).collect(),
                Form::Text => {
                    let before = inner.attributes.get("action").map(|it| format!("before {it}"));
                    before.into_iter().chain(lines.map(|it| format!("not {it}"))).collect()
                }
            };
        }
        let attributes =
            Vec::from_iter(self.attributes.iter().map(|(a, b)| (a.as_str(), b.as_str())));
        let general = attributes.iter().map(|(name, value)| spell_attribute(form, name, value));
        let general = (form == Form::Text).then(|| self.name.clone() + &String::from_iter(general));
        [spell(form, &self.name, &attributes)].into_iter().chain(general).collect()
    }
}
