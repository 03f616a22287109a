//! What the value of each attribute is, as far as names go.

use petriplot_syntax::source::xml::Element;

use super::Kind::{self, *};
use crate::document::Format;

type Kinds = &'static [Kind];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Each word in it is a new name.
    Declares(Kind),
    /// Each word in it may be a name, of the first of these kinds that has it.
    Uses(Kinds),
    /// Its bare words are of these kinds.
    Expression(Kinds),
    /// `gold = gold - 1, place = 'pub'`.
    Assignments,
    /// An argument of an event, a fact or an effect.
    Argument,
    /// `age theatre parked`, in bindings.
    Precondition,
    File,
    /// It has no names, but for any after a `$`.
    Other,
}

/// A person is a container too.
pub const CONTAINERS: Kinds = &[Container, Person];
/// A choice, or a plot point, is a will too.
const WILLS: Kinds = &[Will, Action];
pub const VARIABLES: Kinds = &[Variable];

/// `parent` is the name of the element around `element`, not counting any `for`.
pub fn role(format: Format, parent: &str, element: &Element, attribute: &str) -> Role {
    let name = element.name.as_str();
    let special = match (format, parent) {
        (Format::Scenario, "scenario" | "") => Some(in_scenario(attribute)),
        (Format::Bindings, "bindings" | "") => Some(in_bindings(name, attribute)),
        // Its names are those of an episode's file.
        (Format::Bindings, "template") => Some(Role::Other),
        (_, "world") => Some(in_world(name, attribute)),
        _ if attribute == "name" => Some(of_name(parent, name)),
        _ => of_element(element, attribute),
    };
    special.unwrap_or_else(|| anywhere(attribute))
}

fn of_name(parent: &str, element: &str) -> Role {
    Role::Declares(match (parent, element) {
        ("plot", "will") => Will,
        (_, "will") => return Role::Uses(WILLS),
        (_, "holds") => return Role::Uses(&[Test]),
        (_, "event") => return Role::Uses(&[Event]),
        (_, "fact") => return Role::Uses(&[Fact]),
        (_, "effect") => return Role::Uses(&[Effect]),
        ("director", _)
        | (_, "action" | "choice" | "migration" | "generate" | "consume" | "point") => Action,
        (_, "outcome") => Outcome,
        (_, "ending") => Ending,
        (_, "never" | "possible") => Claim,
        (_, "container") => Container,
        (_, "colour") => Colour,
        (_, "state") => State,
        (_, "field") => Field,
        (_, "variable" | "value") => Variable,
        (_, "wait") => Wait,
        (_, "test") => Test,
        (_, "place") => Place,
        (_, "person") => Person,
        (_, "player") => Player,
        (_, "episode") => Episode,
        (_, "parameter" | "list") => Parameter,
        (_, "item") => Item,
        _ => return Role::Other,
    })
}

/// Where an attribute does not mean what it does [`anywhere`] else.
fn of_element(element: &Element, attribute: &str) -> Option<Role> {
    Some(match (element.name.as_str(), attribute) {
        ("event" | "fact" | "effect", _) => Role::Argument,
        ("retired" | "clock", _) => Role::Other,
        ("item", "label") => Role::Other,
        ("item", _) | ("list", "items") | ("parameter", "default") | ("with", "value") => {
            Role::Uses(&[Item])
        }
        ("for", "each") => Role::Declares(Parameter),
        ("for", _) => Role::Uses(&[Parameter, Item]),
        ("with", "parameter") => Role::Uses(&[Parameter]),
        ("connect", "to") => {
            let mut others = element.attributes.iter().filter(|it| it.name != "to");
            others.next().map_or(Role::Other, |it| anywhere(&it.name))
        }
        ("token" | "put", "token") => Role::Declares(Token),
        ("colour", "states") => Role::Declares(State),
        ("variable" | "field", "values") => Role::Declares(Value),
        ("variable" | "field", "initial") => Role::Uses(&[Value]),
        ("places", "names") => Role::Declares(Place),
        ("place", "from") | ("road", "between") | ("send" | "walking", "to") => {
            Role::Uses(&[Place])
        }
        ("say", "at") => Role::Uses(&[Place, Person]),
        ("send", "from") | ("time-out", _) => Role::Other,
        ("set", "to") | ("value", "is") => Role::Expression(VARIABLES),
        _ => return None,
    })
}

fn anywhere(attribute: &str) -> Role {
    Role::Uses(match attribute {
        "in" | "from" | "into" | "to" | "container" => CONTAINERS,
        "action" | "between" | "after" | "motivated-by" | "must-follow" | "point" | "denial" => {
            &[Action]
        }
        "at" | "place" | "stops" => &[Place],
        "who" => &[Person],
        "speaker" => &[Person, Container],
        "token" => &[Token],
        "colour" => &[Colour],
        "state" | "becomes" => &[State],
        "variable" => VARIABLES,
        "will" => WILLS,
        "age" | "reached" | "before" | "wait" | "for" => &[Wait],
        "ending" | "aims" => &[Ending],
        "episode" => &[Episode],
        "type" => &[Type],
        "as" => return Role::Declares(Taken),
        "test" | "weight" => return Role::Expression(VARIABLES),
        "takes" => return Role::Expression(&[Variable, Wait]),
        "where" => return Role::Expression(&[Field]),
        "with" => return Role::Assignments,
        "file" | "draft" => return Role::File,
        _ => return Role::Other,
    })
}

fn in_scenario(attribute: &str) -> Role {
    match attribute {
        "plot" | "scripts" => Role::File,
        "will" | "action" | "ending" => anywhere(attribute),
        "of" => Role::Uses(&[Action, Wait]),
        "is" => Role::Uses(&[Outcome, Variable]),
        "never" => Role::Uses(&[Claim]),
        "parameter" => Role::Uses(&[Parameter]),
        "token" => Role::Uses(&[Token, State, Colour, Field, Value]),
        _ => Role::Other,
    }
}

fn in_bindings(element: &str, attribute: &str) -> Role {
    match (element, attribute) {
        ("bindings", "world") => Role::File,
        ("will", "name") => Role::Uses(WILLS),
        ("person", "name") => Role::Uses(&[Person]),
        ("test", "in") | ("effects", "of") => Role::Uses(&[Action]),
        ("test", "of") => Role::Precondition,
        _ => Role::Other,
    }
}

fn in_world(element: &str, attribute: &str) -> Role {
    Role::Declares(match (element, attribute) {
        ("type", "name") => Type,
        ("type", "values") => Constant,
        ("event", "name") => Event,
        ("fact", "name") => Fact,
        ("effect", "name") => Effect,
        _ => return Role::Other,
    })
}
