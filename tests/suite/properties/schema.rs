//! Holds `schemas/plot.xsd` and the reader's grammar to each other.

use std::collections::{BTreeMap, HashSet};

use petriplot_analysis::convert::BINDINGS;
use petriplot_syntax::plot::grammar::{FOR, INTENDED, PLOT, Shape};
use petriplot_syntax::source::Sources;
use petriplot_syntax::source::xml::{Element, parse};

/// Fails unless `schema` allows just what `root` does, and documents all of it.
fn assert_describes(schema: &str, root: &'static Shape) {
    let mut sources = Sources::default();
    let file = sources.add("schema", schema.as_bytes()).unwrap();
    let schema = Schema(parse(&sources, file).unwrap());
    let (mut left, mut seen) = (vec![(root, schema.named("element", root.name))], HashSet::new());
    while let Some((shape, element)) = left.pop() {
        let (name, kind) =
            (shape.name, schema.named("complexType", element.value("type").unwrap()));
        if !seen.insert((std::ptr::from_ref(shape), kind.value("name"))) {
            continue;
        }
        let [mut attributes, mut children] =
            ["attribute", "element"].map(|what| schema.parts(kind, what));
        // These two may stand anywhere.
        assert_eq!(attributes.remove(INTENDED).is_none(), shape.has_arguments, "of <{name}>");
        left.extend(children.remove(FOR.name).map(|element| (&FOR, element)));
        assert!(
            name == FOR.name || left.last().is_some_and(|it| it.0.name == FOR.name),
            "<{name}>"
        );
        let is_required = |attribute: &Element| attribute.value("use") == Some("required");
        assert_eq!(
            attributes
                .iter()
                .map(|(&name, it)| (name, is_required(it)))
                .collect::<BTreeMap<_, _>>(),
            shape.attributes().map(|name| (name, shape.required.contains(&name))).collect(),
            "the attributes of <{name}>, and whether they are required",
        );
        let shapes: BTreeMap<_, _> = shape.children().map(|child| (child.name, child)).collect();
        assert_eq!(Vec::from_iter(children.keys()), Vec::from_iter(shapes.keys()), "in <{name}>");
        assert_eq!(kind.value("mixed") == Some("true"), shape.has_text, "text in <{name}>");
        assert_eq!(kind.child("anyAttribute").is_some(), shape.has_arguments, "of <{name}>");
        for (part, it) in attributes.iter().chain(&children) {
            let words = it.child("annotation").and_then(|it| it.child("documentation"));
            assert!(
                words.is_some_and(|it| !it.text.is_empty()),
                "`{part}` in <{name}> is undocumented"
            );
        }
        left.extend(shapes.into_values().zip(children.into_values()));
    }
}

struct Schema(Element);

impl Schema {
    fn named<'a>(&'a self, what: &'a str, name: &str) -> &'a Element {
        let found = self.0.children(what).find(|it| it.value("name") == Some(name));
        found.unwrap_or_else(|| panic!("the schema has no {what} `{name}`"))
    }

    /// The attributes or the elements that a type declares, through any groups.
    fn parts<'a>(&'a self, kind: &'a Element, what: &str) -> BTreeMap<&'a str, &'a Element> {
        let mut parts = BTreeMap::new();
        for child in &kind.children {
            match (child.value("name"), child.value("ref")) {
                (Some(name), _) => parts.extend((child.name == what).then_some((name, child))),
                (_, Some(group)) => parts.extend(self.parts(self.named(&child.name, group), what)),
                _ => parts.extend(self.parts(child, what)),
            }
        }
        parts
    }
}

#[test]
fn the_schema_allows_what_the_reader_does() {
    assert_describes(include_str!("../../../schemas/plot.xsd"), &PLOT);
}

#[test]
fn the_schema_allows_the_bindings_that_the_reader_does() {
    assert_describes(include_str!("../../../schemas/plot.xsd"), &BINDINGS);
}
