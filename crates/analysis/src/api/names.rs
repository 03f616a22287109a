//! From the author's names to the parts of a net, and back.

use petriplot_engine::net::{Id, Named, Table};
use petriplot_syntax::source::{Problem, Span};

use super::Error;

/// What the plot calls `name`, where `what` is such as "will". Reports show labels, so one will do.
pub fn find<T: Named>(table: &Table<T>, what: &str, name: &str) -> Result<Id<T>, Error> {
    let mut labelled = table.ids().filter(|&id| table[id].title() == name);
    let by_label = || labelled.next().filter(|_| labelled.next().is_none());
    table.find(name).or_else(by_label).ok_or_else(|| {
        let hint = Problem::error(Span::default(), "").suggest(name, table.names()).hint;
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        Error::Options(format!("the plot has no {what} `{name}`{hint}"))
    })
}

pub fn names<T: Named>(table: &Table<T>, ids: &[Id<T>]) -> Vec<String> {
    ids.iter().map(|&id| table[id].name().into()).collect()
}
