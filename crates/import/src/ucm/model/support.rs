//! Refuses, by name, the features of a map that cannot be traversed.

use petriplot_syntax::source::Problem;
use petriplot_syntax::source::xml::Element;

use crate::ucm::document::{describe, flag};

const TYPES: [&str; 13] = [
    "StartPoint",
    "EndPoint",
    "RespRef",
    "OrFork",
    "OrJoin",
    "AndFork",
    "AndJoin",
    "EmptyPoint",
    "DirectionArrow",
    "WaitingPlace",
    "Timer",
    "Connect",
    "Stub",
];

/// Attributes that are unsupported unless they have this value.
const BEYOND: [(&str, &str, &str); 3] = [
    ("failureKind", "None", "it starts a failure or an abort path"),
    ("aspect", "None", "it marks an aspect"),
    ("aopointcut", "None", "it is the pointcut of an aspect"),
];

/// Such as `OrFork`.
pub fn type_of(element: &Element) -> &str {
    element.xsi_type.rsplit(':').next().unwrap_or_default()
}

pub fn what(node: &Element) -> String {
    let mut words = String::new();
    for letter in type_of(node).replace("RespRef", "Responsibility").chars() {
        words.extend((letter.is_uppercase() && !words.is_empty()).then_some(' '));
        words.extend(letter.to_lowercase());
    }
    if words.is_empty() {
        "node".into()
    } else {
        words.replace("or ", "or-").replace("and ", "and-")
    }
}

pub fn check(node: &Element) -> Result<(), Problem> {
    let refusal = |span, cause: &str| {
        Problem::error(
            span,
            format!("the {} is not supported: {cause}", describe(&what(node), node)),
        )
    };
    match type_of(node) {
        "FailurePoint" => return Err(refusal(node.tag, "failures are not handled")),
        "Anything" => return Err(refusal(node.tag, "it belongs to the pattern of an aspect")),
        other if !TYPES.contains(&other) => {
            let cause = format!("no kind of node has the `xsi:type` `{other}`");
            return Err(refusal(node.tag, &cause).suggest(other, TYPES));
        }
        _ => {}
    }
    for (name, cause) in [("blocking", "it is blocking"), ("synchronization", "it synchronises")] {
        if flag(node, name)? {
            let hint = "run the plug-ins side by side between an and-fork and an and-join";
            return Err(refusal(node.tag, cause).hint(hint));
        }
    }
    let asked = |element: &Element, name, usual: &[&str]| {
        element.attribute(name).filter(|it| !usual.contains(&it.value.as_str())).map(|it| it.span)
    };
    for (name, usual, cause) in BEYOND {
        if let Some(span) = asked(node, name, &[usual]) {
            return Err(refusal(span, cause));
        }
    }
    if let Some(span) =
        asked(node, "repetitionCount", &["1"]).filter(|_| type_of(node) != "RespRef")
    {
        return Err(refusal(span, "it repeats").hint("draw a loop around it"));
    }
    // jUCMNav writes 0 where the factor was never set.
    match node.children("bindings").find_map(|it| asked(it, "replicationFactor", &["0", "1"])) {
        Some(span) => Err(refusal(span, "it replicates a plug-in")),
        None => Ok(()),
    }
}
