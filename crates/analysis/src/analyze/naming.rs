//! What was found, in the author's words.

use foldhash::HashSet;
use petriplot_engine::net::{Cell, Id, Named, Net, Origin, Variable};
use petriplot_syntax::plot::{Facts, Interval, Values};

use super::Win;
use crate::check::Walkthrough;

/// What a thing is called: its name for a script, and its title for a person.
pub type Call = fn(&Origin) -> &str;

pub fn name(origin: &Origin) -> &str {
    &origin.name
}

pub fn owned(names: Vec<&str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

/// What has no bearing on any ending.
pub struct Useless<'a> {
    pub objects: Vec<&'a str>,
    pub variables: Vec<&'a str>,
    pub containers: Vec<&'a str>,
    pub actions: Vec<&'a str>,
}

impl<'a> Useless<'a> {
    pub fn of(net: &'a Net, Win { useful, .. }: &Win, call: Call) -> Self {
        let variables = net.variables.iter().filter(|it| !useful.cells[it.cell]);
        let containers = net.containers.iter().filter(|it| !it.is_bag);
        let containers =
            containers.filter(|it| it.kinds.iter().all(|kind| !useful.cells[kind.index()]));
        // A door that never moves is of use if it can be unlocked.
        let needed = net.variables.iter().filter(|it| useful.cells[it.cell]);
        let owners = needed.filter_map(|it| Some(it.name().rsplit_once('.')?.0));
        let owners: HashSet<&str> = owners.chain(["you"]).collect();
        Self {
            objects: variables
                .clone()
                .filter_map(object)
                .filter(|it| !owners.contains(it))
                .collect(),
            variables: variables
                .filter(|it| object(it).is_none())
                .map(|it| call(it.origin()))
                .collect(),
            containers: containers.map(|it| call(it.origin())).collect(),
            actions: actions(net, &useful.rules, false, call),
        }
    }
}

/// Those whose mark is `wanted`.
pub fn actions<'a>(net: &'a Net, marks: &[bool], wanted: bool, call: Call) -> Vec<&'a str> {
    let marked =
        net.rules.iter().zip(marks).filter(|&(rule, &mark)| mark == wanted && !rule.is_hidden);
    marked.map(|(rule, _)| call(&rule.origin)).collect()
}

pub fn commands<'a>(net: &'a Net, way: &Walkthrough, call: Call) -> Vec<&'a str> {
    way.beats
        .iter()
        .flat_map(|beat| &beat.wills)
        .map(|&will| call(&net.wills[will].origin))
        .collect()
}

/// The thing whose place the variable is.
pub fn object(variable: &Variable) -> Option<&str> {
    variable.name().strip_suffix(".in").filter(|_| !variable.values.is_empty())
}

/// What an action needs, such as `you in lair`, and none of what is `already` said.
pub fn needs(net: &Net, facts: &Facts, already: Option<&Facts>, call: Call) -> Vec<String> {
    let is_new =
        |fact: &(Cell, &Values)| already.is_none_or(|it| it.iter().all(|old| old != *fact));
    facts
        .iter()
        .filter(is_new)
        .filter_map(|(cell, values)| phrase(net, cell, values, call))
        .collect()
}

/// What an action leaves behind: tokens, and the variables that can have only one value.
pub fn leaves(net: &Net, facts: &Facts, call: Call) -> Vec<String> {
    let is_sure = |(cell, values): &(Cell, &Values)| {
        *cell < net.kinds.len() || values.bounds().single().is_some()
    };
    facts
        .iter()
        .filter(is_sure)
        .filter_map(|(cell, values)| phrase(net, cell, values, call))
        .collect()
}

/// None for a count of firings, and for what only the lowering knows of.
fn phrase(net: &Net, cell: Cell, values: &Values, call: Call) -> Option<String> {
    let Interval { low, high } = values.bounds();
    let Some(index) = cell.checked_sub(net.kinds.len()) else {
        let kind = &net.kinds[Id::new(cell)];
        let count = match (low, high) {
            (_, 0) => "no token".into(),
            (1, i64::MAX) => "a token".into(),
            (_, i64::MAX) => format!("{low} or more tokens"),
            _ => format!("{low} to {high} tokens"),
        };
        let container =
            Some(&net.containers[kind.container?]).filter(|it| !it.origin.is_lowered())?;
        let person = net.setting.person_in(kind.container?);
        if let Some(whereabouts) = person.and_then(|it| it.as_kind(Id::new(cell))) {
            let not = if high == 0 { "not " } else { "" };
            return Some(format!(
                "{} {not}{}",
                call(&container.origin),
                net.whereabouts(whereabouts)
            ));
        }
        let which = if container.kinds.len() > 1 { format!(" ({kind})") } else { String::new() };
        return Some(format!("{} has {count}{which}", call(&container.origin)));
    };
    let variable @ &Variable { min, max, .. } =
        net.variables.get(index).filter(|it| !it.origin.is_lowered())?;
    let name = call(&variable.origin);
    if !variable.values.is_empty() {
        let is_allowed = |value: &i64| values.stretches().iter().any(|it| it.contains(*value));
        let (allowed, others): (Vec<_>, Vec<_>) = (min..=max).partition(is_allowed);
        let (not, listed) =
            if others.len() < allowed.len() { ("not ", others) } else { ("", allowed) };
        let listed =
            listed.into_iter().map(|it| variable.show(it)).collect::<Vec<_>>().join(" or ");
        return Some(match object(variable) {
            Some(thing) => format!("{thing} {not}in {listed}"),
            None => format!("{name} is {not}{listed}"),
        });
    }
    let stretch = |&Interval { low, high }: &Interval| match () {
        _ if (min, max) == (0, 1) => format!("{}{name}", if low == 0 { "not " } else { "" }),
        _ if low == high => format!("{name} == {low}"),
        _ if low == min => format!("{name} <= {high}"),
        _ if high == max => format!("{name} >= {low}"),
        _ => format!("{name} from {low} to {high}"),
    };
    Some(values.stretches().iter().map(stretch).collect::<Vec<_>>().join(" or "))
}
