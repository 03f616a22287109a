//! An action's outcomes are compiled to a draw from a hidden container. This maps that back to the
//! outcomes that the author wrote.

use crate::net::{Container, Id, Kind, Net, Rule};

impl Net {
    /// The action whose outcomes this container is there for, if it is not the author's own.
    pub fn drawer_from(&self, container: Id<Container>) -> Option<Id<Rule>> {
        let lottery = Some(&self.containers[container]).filter(|it| it.is_bag)?;
        self.rules.find(lottery.origin.name.rsplit_once('.')?.0)
    }

    /// The name of the outcome that `rule` has when it takes a token of this kind.
    pub fn outcome_drawn(&self, rule: Id<Rule>, kind: Id<Kind>) -> Option<&str> {
        let kind = &self.kinds[kind];
        kind.token
            .as_deref()
            .filter(|_| kind.container.and_then(|it| self.drawer_from(it)) == Some(rule))
    }

    /// Each outcome that `rule` can have: its name, the take that draws it, and its token.
    pub fn outcomes(&self, rule: Id<Rule>) -> impl Iterator<Item = (&str, usize, Id<Kind>)> {
        let takes = self.rules[rule].takes.iter();
        let kinds =
            takes.flat_map(|take| take.pattern.matches.iter().map(|it| (take.place, it.kind)));
        kinds.filter_map(move |(place, kind)| Some((self.outcome_drawn(rule, kind)?, place, kind)))
    }
}
