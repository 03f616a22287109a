//! Turns the XML that a message quotes into the text form, so that each message is written once.

use super::declared::Declared;
use super::outline::Node;
use super::phrases::{Spelling, attribute_names};
use super::spelt::Spelt;
use super::write_text::alone;
use super::{Form, write_xml};
use crate::source::Escaped;
use crate::source::xml::{Attribute, Element};

/// Where the text form is not XML with other signs, what to say in its place.
const REWORDED: &[(&str, &str)] = &[
    (r#"<variable> needs `max`"#, "this variable has no range"),
    (r#"add max="…""#, "give it one, as in `0..10`, or name its values, as in `: shut, open`"),
    (
        r#"such as values="road pub", or max="20""#,
        "such as `field place: road, pub` or `field gold 0..20`",
    ),
    (r#" max="…"/>"#, r#" max="10"/>"#),
    (r#"add name="…""#, "write it after the first word"),
    (r#"give it default="…""#, "give it a default, as in `= 10m`"),
    (r#"such as from="gate" takes="90m""#, "such as `place canyon: 90m from gate`"),
    (r#"from="…" takes="…", or a <road>"#, "add `: 10m from PLACE`, or a `road`"),
    (r#"such as stops="08:00 inn, 12:00 kitchen""#, "such as `daily 08:00 inn, 12:00 kitchen`"),
    (
        r#"name somebody with who="…", or give a <person> played="true""#,
        "name somebody, or declare the played person: `player you at PLACE`",
    ),
    (r#"write two with one-way="true""#, "write two, each like `road cave -> field: 30m`"),
    (r#"write version="2" on the <plot>"#, "remove `version 1` from the plot's first line"),
    (r#"add plot="story.xml""#, r#"add `of "story.plot"` to its first line"#),
    (
        r#"a <with> has either a `value` or text"#,
        "a `with` has either `= VALUE` or a `>` line under it",
    ),
    (r#"name the container: in="…""#, "name the container, as in `bag has key`"),
    (r#"add p="0.1" (in each step) or rate="2/h""#, "add `10%` (in each step) or `rate 2/h`"),
    ("give it `reached`, `before` or both", "such as `daily from 08:00 to 18:00`"),
    ("this <time>", "this test of the time"),
    ("a <time>", "a test of the time"),
    ("a <set>", "an assignment"),
    ("the <set>", "the assignment"),
    ("<say>", "a line that starts with `>`"),
    ("<fired>", "`after`"),
    (
        "an <outcome> with this `p`, and another for the rest",
        "outcomes: a line such as `30% won`, and `else lost`",
    ),
    ("an outcome with no `p` gets", "an outcome such as `else lost` gets"),
    ("no <move> `becomes` it", "no `move` has it after its `->`"),
    ("with spaces between", "with commas between"),
    (" lt le gt ge", ""),
];

pub fn for_text(message: &str) -> String {
    let mut message = message.to_owned();
    for (xml, text) in REWORDED {
        message = message.replace(xml, text);
    }
    let (mut written, mut rest) = (String::new(), message.as_str());
    while let Some(c) = rest.chars().next() {
        let starts_word = !written.ends_with(|c: char| c.is_alphanumeric() || c == '-');
        let respelt = match c {
            '<' => tag(rest),
            'a'..='z' if starts_word => lone_attributes(rest),
            _ => None,
        };
        // What is in backticks is the author's own.
        let own = if c == '`' { rest[1..].find('`').map_or(1, |it| it + 2) } else { c.len_utf8() };
        match respelt {
            Some((text, after)) => {
                written.extend(["`", &text, "`"]);
                rest = after;
            }
            None => {
                written += &rest[..own];
                rest = &rest[own..];
            }
        }
    }
    written
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_lowercase() || c == '-'
}

/// The attributes that `text` starts with, and what follows them.
fn attributes(mut text: &str) -> (Vec<(&str, &str)>, &str) {
    let mut found = Vec::new();
    while let Some((name, rest)) = text.trim_start_matches(' ').split_once("=\"")
        && !name.is_empty()
        && name.chars().all(is_in_name)
        && let Some((value, rest)) = rest.split_once('"')
    {
        found.push((name, value));
        text = rest;
    }
    (found, text)
}

fn tag(text: &str) -> Option<(String, &str)> {
    let (name, rest) = text[1..].split_at(text[1..].find(|c| !is_in_name(c))?);
    let (attributes, rest) = attributes(rest);
    let rest = rest.trim_start_matches([' ', '…']);
    let rest = rest.strip_prefix("/>").or(rest.strip_prefix('>')).filter(|_| !name.is_empty())?;
    Some((
        if attributes.is_empty() { name.into() } else { spell(Form::Text, name, &attributes) },
        rest,
    ))
}

fn lone_attributes(text: &str) -> Option<(String, &str)> {
    let (attributes, rest) = attributes(text);
    let general = || {
        attributes
            .iter()
            .map(|(name, value)| format!("{name} {value}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    // Those of an action, if they could be, since most messages are about one.
    let node = node(Some("action"), &attributes).or_else(|| node(None, &attributes));
    let written = node.map_or_else(general, |it| Spelt::parts_alone(&it, &Declared::default()));
    (!attributes.is_empty()).then_some((written, rest))
}

/// Of the first shape that has that name and those attributes.
fn node(name: Option<&str>, attributes: &[(&str, &str)]) -> Option<Node> {
    let shapes = Spelling::all()
        .iter()
        .map(|it| it.shape)
        .filter(|it| name.is_none_or(|name| it.name == name));
    let shape = shapes.into_iter().find(|shape| {
        (shape.has_arguments && name.is_some())
            || attributes.iter().all(|it| attribute_names(shape).any(|own| own == it.0))
    })?;
    let attribute = |&(name, value): &(&str, &str)| Attribute {
        name: name.into(),
        value: value.into(),
        ..Attribute::default()
    };
    Some(Node::alone(
        &Element { attributes: attributes.iter().map(attribute).collect(), ..Element::default() },
        shape,
    ))
}

/// An element that holds nothing, as one line of that form.
pub fn spell(form: Form, name: &str, attributes: &[(&str, &str)]) -> String {
    let node = node(Some(name), attributes);
    let general = || {
        attributes
            .iter()
            .map(|(name, value)| spell_attribute(form, name, value))
            .collect::<String>()
    };
    match form {
        Form::Xml => {
            node.map_or_else(|| format!("<{name}{}", general()), |it| write_xml::start_tag(&it))
                + "/>"
        }
        Form::Text => {
            node.and_then(|it| alone(&it)).unwrap_or_else(|| format!("{name}{}", general()))
        }
    }
}

/// What gives an element one more attribute, if it is put after the others.
pub fn spell_attribute(form: Form, name: &str, value: &str) -> String {
    match form {
        Form::Xml => format!(" {name}=\"{}\"", Escaped { text: value, is_quoted: true }),
        Form::Text if !value.is_empty() && value.chars().all(crate::plot::Name::allows) => {
            format!(", {name} {value}")
        }
        Form::Text => format!(", {name} {}", super::words::quote(value)),
    }
}
