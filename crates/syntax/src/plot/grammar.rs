//! Which elements, attributes and text may stand where. The reader checks a file against this
//! table before it reads any value, and a test holds `schemas/plot.xsd` to it.

mod setting;
mod traces;

use self::setting::{ACTION, AT, BUSY, ORDERS, SETTING, WALKING, WITH};
pub use self::traces::{ASSERTIONS, SCENARIO, TRACE};
use super::{FEATURES, values};
use crate::source::xml::{Element, MARKUP};
use crate::source::{Problem, Problems, Slip, nearest};

/// The grammar of an element in one context. `<will>` has three.
pub struct Shape {
    pub name: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub children: &'static [&'static [&'static Shape]],
    pub has_text: bool,
    /// Whether any other attribute is allowed, as an argument that is checked against the world.
    pub has_arguments: bool,
}

type Names = &'static [&'static str];

pub const fn shape(name: &'static str, required: Names, optional: Names) -> Shape {
    Shape { name, required, optional, children: &[], has_text: false, has_arguments: false }
}

pub static PLOT: Shape = Shape {
    children: &[
        &SETTING,
        &[
            &shape("clock", &[], &["start", "step", "weekday", "label"]),
            &shape("parameter", &["name"], &["default", "label"]),
            &Shape {
                children: &[&[&call("item")]],
                ..shape("list", &["name"], &["items", "label"])
            },
            &Shape { children: &[&TESTS], ..shape("test", &["name"], &["label"]) },
            &shape("value", &["name", "is"], &["label"]),
            &WORLD,
            &EPISODE,
            &Shape {
                children: &[&[&shape("state", &["name"], &["was"]), &FIELD]],
                ..shape("colour", &["name"], &["states", "shared", "was", "label"])
            },
            &shape("wait", &["name", "lasts"], &["redraw", "shared", "was", "label"]),
            &shape(
                "variable",
                &["name"],
                &["min", "max", "initial", "values", "shared", "was", "label"],
            ),
            &Shape { has_text: true, ..shape("will", &["name"], &["shared", "was", "label"]) },
            &CONTAINER,
            &Shape {
                children: ACTION,
                ..shape(
                    "action",
                    &["name"],
                    &[
                        "who", "takes", "until", "times", "weight", "priority", "instant",
                        "hidden", "was", "label",
                    ],
                )
            },
            &CONFLICT,
            &Shape {
                children: &[&TESTS, &[&SAY]],
                ..shape("ending", &["name"], &["share", "was", "label"])
            },
            &Shape { children: &[&TESTS], ..shape("never", &["name"], &["label"]) },
            &POSSIBLE,
            &PLAYER,
            &Shape {
                has_text: true,
                ..shape(
                    "point",
                    &["name"],
                    &[
                        "after",
                        "location",
                        "subplot",
                        "thoughts",
                        "motivated-by",
                        "importance",
                        "was",
                        "label",
                    ],
                )
            },
            &DIRECTOR,
            &shape(
                "retired",
                &[],
                &[
                    "action",
                    "container",
                    "variable",
                    "will",
                    "ending",
                    "episode",
                    "token",
                    "colour",
                    "state",
                    "field",
                    "event",
                    "fact",
                    "label",
                ],
            ),
        ],
    ],
    ..shape("plot", &[], &["name", "version", "firing", "turns", "bare", "stage", "draft", "label"])
};

static EPISODE: Shape = Shape {
    children: &[&[
        &Shape { has_text: true, ..shape("with", &["parameter"], &["value"]) },
        &shape("connect", &["to"], &["colour", "container", "variable", "wait", "will"]),
    ]],
    ..shape("episode", &["name", "file"], &["repeats", "was", "label"])
};

static CONTAINER: Shape = Shape {
    children: &[&[
        &shape("token", &[], &["token", "colour", "state", "with", "count", "was"]),
        &Shape {
            children: &[&TESTS, &PUTS, &ORDERS, &[&OUTCOME, &POINT], &BODY],
            ..shape("generate", &[], TRIGGER)
        },
        &Shape { children: RULE, ..shape("consume", &[], TRIGGER) },
        &Shape { children: &[&TESTS], ..shape("fire", &["action"], &["label"]) },
        &CONFLICT,
    ]],
    ..shape("container", &["name"], &["type", "colour", "shared", "was", "label"])
};

static CONFLICT: Shape =
    Shape { children: &[&TESTS], ..shape("conflict", &["between"], &["resolve", "label"]) };

static POSSIBLE: Shape = Shape {
    children: &[&TESTS, &[&Shape { children: &[&TESTS], ..shape("reach", &[], &[]) }]],
    ..shape("possible", &[], &["name", "ending", "label"])
};

static POINT: Shape = shape(
    "point",
    &[],
    &["after", "location", "subplot", "thoughts", "motivated-by", "importance"],
);

static DIRECTOR: Shape = Shape {
    children: &[&[
        &director_move("deny", &["name", "point"]),
        &director_move("re-enable", &["name", "denial"]),
        &director_move("cause", &["name", "point"]),
        &director_move("hint", &["name", "point", "multiplier", "duration"]),
        &director_move("end", &["name", "ending"]),
    ]],
    ..shape("director", &[], &FEATURES)
};

static TELLING: [&[&Shape]; 1] = [&[&SAY, &call("effect")]];

const fn director_move(name: &'static str, required: Names) -> Shape {
    let optional = &["must-follow", "must-follow-location", "cost", "was", "label"];
    Shape { children: &TELLING, ..shape(name, required, optional) }
}

static PLAYER: Shape = Shape {
    children: &[&[&Shape { children: &[&TESTS], ..shape("will", &["name"], &["p", "rate"]) }]],
    ..shape("player", &["name"], &["aims", "slips", "reaction", "pace", "label"])
};

static RULE: &[&[&Shape]] = &[&TESTS, &TAKES, &PUTS, &ORDERS, &[&OUTCOME, &POINT], &BODY];
const TRIGGER: Names =
    &["name", "times", "weight", "priority", "instant", "hidden", "was", "label"];
const PATTERN: Names = &["in", "token", "colour", "state", "where", "age", "redraw", "count"];

pub static TESTS: [&Shape; 19] = [
    &Shape { children: &[&[&STAND_IN]], ..call("event") },
    &Shape { children: &[&[&STAND_IN]], ..call("fact") },
    &shape("has", &[], PATTERN),
    &shape("lacks", &[], PATTERN),
    &shape("time", &[], &["reached", "before", "redraw", "daily", "days", "on", "every"]),
    &AT,
    &WITH,
    &WALKING,
    &BUSY,
    &shape("will", &["name"], &[]),
    &shape("fired", &["action"], &["times"]),
    &shape("running", &["episode"], &["age"]),
    &shape("ended", &["episode"], &["ending", "age"]),
    &shape("chance", &["p"], &[]),
    &shape("if", &["test"], &[]),
    &shape("holds", &["name"], &[]),
    &Shape { children: &[&TESTS], ..shape("all", &[], &[]) },
    &Shape { children: &[&TESTS], ..shape("any", &[], &[]) },
    &Shape { children: &[&TESTS], ..shape("not", &[], &[]) },
];

static TAKES: [&Shape; 3] = [
    &CLEAR,
    &shape(
        "take",
        &[],
        &["from", "token", "colour", "state", "where", "age", "redraw", "count", "as"],
    ),
    &shape(
        "move",
        &[],
        &[
            "from", "token", "colour", "state", "where", "age", "redraw", "count", "as", "to",
            "becomes", "with",
        ],
    ),
];

static CLEAR: Shape =
    shape("clear", &[], &["in", "token", "colour", "state", "where", "age", "redraw"]);

static PUTS: [&Shape; 3] = [
    &shape("put", &[], &["into", "token", "colour", "state", "with", "count", "was"]),
    &shape("start", &["episode"], &[]),
    &shape("cancel", &["episode"], &[]),
];

static OUTCOME: Shape = Shape {
    children: &[&[&CLEAR], &PUTS, &ORDERS, &BODY],
    ..shape("outcome", &["name"], &["p", "weight", "was", "label"])
};

static FIELD: Shape =
    shape("field", &["name"], &["values", "min", "max", "initial", "was", "label"]);

static BODY: [&Shape; 6] = [
    &call("effect"),
    &shape("set", &["variable", "to"], &[]),
    &SAY,
    &Shape { children: &[&BODY, &[&ELSE]], ..shape("when", &["test"], &[]) },
    &shape("require", &["test"], &[]),
    &shape("stop", &[], &[]),
];

static ELSE: Shape = Shape { children: &[&BODY], ..shape("else", &[], &[]) };

static SAY: Shape = Shape { has_text: true, ..shape("say", &[], &["speaker", "tags", "at"]) };

static STAND_IN: Shape = Shape { children: &[&TESTS], ..shape("stand-in", &[], &[]) };

/// In a final plot, or as a file of its own.
pub static WORLD: Shape = Shape {
    children: &[&[
        &shape("type", &["name", "values"], &["label"]),
        &offer("event"),
        &offer("fact"),
        &offer("effect"),
    ]],
    ..shape("world", &[], &["name", "version"])
};

static ARGUMENT: [&[&Shape]; 1] = [&[&shape("argument", &["name"], &["type", "optional"])]];

const fn offer(name: &'static str) -> Shape {
    Shape { children: &ARGUMENT, ..shape(name, &["name"], &["was", "label"]) }
}

pub const fn call(name: &'static str) -> Shape {
    Shape { has_arguments: true, ..shape(name, &["name"], &[]) }
}

/// In a plot it may stand in any element that holds elements, and holds what that does.
pub static FOR: Shape = shape("for", &["each", "in"], &["except"]);

/// Any element may have it, but for those whose attributes are arguments.
pub const INTENDED: &str = "intended";

/// Words that are mixed up although they look nothing alike.
const ALIKE: [Names; 9] = [
    &["who", "person", "people", "by"],
    &["takes", "duration", "lasts", "for", "apart"],
    &["place", "at", "location"],
    &["in", "from", "into", "container", "to"],
    &["test", "condition", "expression"],
    &["name", "id", "token", "action", "variable"],
    &["p", "probability", "chance"],
    &["times", "count", "once"],
    &["reached", "after", "at"],
];

const EMPHASIS: &str = "in format 2, write *italic* and **bold**, and leave a blank line between \
    paragraphs. Markup for the game to show goes in <![CDATA[<i>like this</i>]]>";

const UNDECLARED: &str =
    r#"if it is another tool's, declare its prefix on the first element: xmlns:PREFIX="…""#;

impl Shape {
    pub fn attributes(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.required.iter().chain(self.optional).copied()
    }

    pub fn children(&self) -> impl Iterator<Item = &'static Shape> {
        self.children.iter().copied().flatten().copied()
    }

    /// Reports all that breaks the grammar. A misspelt name is then corrected, and anything else is
    /// removed, so that one mistake gives one error.
    pub fn enforce(&self, element: &mut Element, problems: &mut Problems) {
        self.enforce_attributes(element, problems);
        self.enforce_content(element, std::ptr::eq(self, &PLOT), problems);
    }

    /// `element` is of this shape, or a `<for>` in one that is.
    fn enforce_content(&self, element: &mut Element, is_in_plot: bool, problems: &mut Problems) {
        if let Some(span) = element.text_span.filter(|_| !self.has_text) {
            let problem = Problem::error(span, format!("<{}> holds no text", element.name));
            problems.add(match self.children().any(|child| child.name == "say") {
                true => problem.hint("put text for the reader in <say>"),
                false => problem.hint("a comment looks like <!-- this -->"),
            });
        }
        let is_repeated = element.name == FOR.name;
        element.children.retain_mut(|child| {
            let (own, inner) = if child.name == FOR.name && is_in_plot && !self.children.is_empty()
            {
                (&FOR, self)
            } else if is_repeated && ["parameter", "list"].contains(&child.name.as_str()) {
                let message = format!("a <{}> cannot be repeated", child.name);
                let problem = Problem::error(child.name_span, message);
                problems.add(problem.hint("it belongs directly in <plot>"));
                return false;
            } else {
                let shape = self.child(&child.name).or_else(|| self.misplaced(child, problems));
                let Some(shape) = shape else { return false };
                (shape, shape)
            };
            own.enforce_attributes(child, problems);
            inner.enforce_content(child, is_in_plot, problems);
            true
        });
    }

    pub fn child(&self, name: &str) -> Option<&'static Shape> {
        self.children().find(|child| child.name == name)
    }

    /// Reports `child`, and returns what it was meant to be if it is only misspelt.
    fn misplaced(&self, child: &mut Element, problems: &mut Problems) -> Option<&'static Shape> {
        let (parent, name) = (self.name, &child.name);
        let problem = Problem::error(child.name_span, format!("<{parent}> cannot hold <{name}>"));
        let names = || self.children().map(|shape| shape.name);
        let declared = PLOT.child(name).is_some();
        let meant = nearest(name, names()).filter(|_| !declared).and_then(|name| self.child(name));
        problems.add(match (parent, name.as_str()) {
            ("generate", "take" | "move" | "clear") => {
                problem.hint("a trigger that takes is a <consume>")
            }
            ("plot", "include" | "import" | "use" | "template") => {
                problem.hint(r#"another file is used as <episode name="…" file="…"/>"#)
            }
            ("possible", "while" | "when" | "during") => {
                problem.hint("write the tests directly in the <possible>")
            }
            (_, "each" | "foreach" | "for-each") => {
                problem.hint(r#"repeat with <for each="crop" in="wheat rye">; <every in="…"> deals with each token"#)
            }
            (_, "test") => problem.hint(r#"declare it in <plot>, and use it as <holds name="…"/>"#),
            ("say", "i" | "b" | "em" | "strong" | "p" | "br") => problem.hint(EMPHASIS),
            ("when" | "else", "send" | "resume" | "interrupt" | "every") => {
                problem.hint("put it in an action of its own, with an <if>")
            }
            (_, "else") => problem.hint("it goes inside its <when>, at the end"),
            _ if name.contains(':') => problem.hint(UNDECLARED),
            _ if self.has_text && !declared => problem.hint(MARKUP),
            _ if self.children.is_empty() => {
                problem.hint(format!("is a `/>` or a </{parent}> missing before it?"))
            }
            _ if declared => problem.hint("it belongs directly in <plot>"),
            _ => problem.suggest(name, names()),
        });
        meant.inspect(|shape| child.name = shape.name.into())
    }

    fn enforce_attributes(&self, element: &mut Element, problems: &mut Problems) {
        if !self.has_arguments {
            note_intended(element, problems);
        }
        for index in 0..element.attributes.len() {
            let name = element.attributes[index].name.as_str();
            if self.has_arguments || self.attributes().any(|known| known == name) {
                continue;
            }
            let unused = self.attributes().filter(|known| element.attribute(known).is_none());
            let alike =
                |known: &&str| ALIKE.iter().any(|set| set.contains(&name) && set.contains(known));
            let meant = nearest(name, unused.clone()).or_else(|| unused.clone().find(alike));
            let message = format!("<{}> has no attribute `{name}`", self.name);
            let problem = Problem::error(element.attributes[index].name_span, message);
            problems.add(match name.contains(':') {
                true => problem.hint(UNDECLARED),
                false => problem.suggest(meant.unwrap_or(name), self.attributes()),
            });
            if let Some(meant) = meant {
                element.attributes[index].name = meant.into();
            }
        }
        element.attributes.retain(|given| {
            self.has_arguments || self.attributes().any(|known| known == given.name)
        });
        for name in self.required.iter().filter(|name| element.attribute(name).is_none()) {
            let problem = Problem::error(element.tag, format!("<{}> needs `{name}`", self.name));
            problems.add(problem.hint(format!(r#"add {name}="…""#)));
        }
    }
}

/// Takes the `intended` off `element`. The warnings that it names are dropped from all that is in it.
fn note_intended(element: &mut Element, problems: &mut Problems) {
    let Some(attribute) = element.attributes.extract_if(.., |it| it.name == INTENDED).next() else {
        return;
    };
    for name in values::names(&attribute) {
        match Slip::NAMED.iter().find(|(known, _)| *known == name.text) {
            Some(&(_, slip)) => problems.intended.add(slip, element.extent()),
            None => problems.add(
                Problem::error(name.span, format!("no warning is called `{name}`"))
                    .suggest(&name.text, Slip::NAMED.map(|(known, _)| known)),
            ),
        }
    }
}
