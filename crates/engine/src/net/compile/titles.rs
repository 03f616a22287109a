//! Makes labels unambiguous, so that reports can show them in place of names.

use std::collections::HashMap;

use crate::net::{Named, Net, Origin, Table};

pub fn tell_apart(net: &mut Net) {
    distinguish(&mut net.containers, |it| &mut it.origin);
    distinguish(&mut net.variables, |it| &mut it.origin);
    distinguish(&mut net.rules, |it| &mut it.origin);
    distinguish(&mut net.endings, |it| &mut it.origin);
    distinguish(&mut net.nevers, |it| &mut it.origin);
    distinguish(&mut net.possibilities, |it| &mut it.origin);
}

/// Puts each label on one line, and adds the name to one that could mean something else, as it
/// does where an episode is used twice.
fn distinguish<T: Named>(table: &mut Table<T>, origin: fn(&mut T) -> &mut Origin) {
    let mut uses = HashMap::<String, usize>::new();
    // What the lowering has made goes by the title of what it is part of.
    let authored = Vec::from_iter(table.ids().filter(|&id| !table[id].origin().is_lowered()));
    for &id in &authored {
        let origin = origin(&mut table[id]);
        let line = origin.label.take().map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
        origin.label = line.filter(|line| !line.is_empty() && *line != origin.name);
        *uses.entry(origin.title().into()).or_default() += 1;
    }
    for id in authored {
        let Origin { name, label, .. } = origin(&mut table[id]);
        if let Some(label) = label.as_mut().filter(|label| uses[label.as_str()] > 1) {
            *label = format!("{label} ({name})");
        }
    }
}
