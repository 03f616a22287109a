//! The arcs between the things that an author can select.

use petriplot_analysis::debugger::Node;
use petriplot_engine::net::{Cell, Condition, Id, Net, Pattern, Rule, Test};
use petriplot_syntax::plot::Weight;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What feeds a node.
    Before,
    /// What it feeds.
    After,
}

/// Every arc of a plot: from, to, and the author's word for it.
pub struct Arcs(Vec<(Node, Node, &'static str)>);

impl Arcs {
    pub fn of(net: &Net) -> Self {
        let mut arcs = Self(Vec::new());
        for (id, rule) in net.rules.entries() {
            arcs.rule(net, rule, Node::Action(id));
        }
        for (id, conflict) in net.conflicts.entries() {
            arcs.tests(net, conflict.tests.iter(), Node::Conflict(id));
            let rivals = conflict.between.iter();
            arcs.0.extend(rivals.map(|&rule| (Node::Conflict(id), Node::Action(rule), "between")));
        }
        for (id, ending) in net.endings.entries() {
            arcs.tests(net, ending.tests.iter(), Node::Ending(id));
        }
        for (id, never) in net.nevers.entries() {
            arcs.tests(net, never.tests.iter(), Node::Never(id));
        }
        arcs.0.retain_mut(|(from, to, word)| {
            let drawer = |node: Node| match node {
                Node::Container(it) => net.drawer_from(it).map(Node::Action),
                _ => None,
            };
            if let Some(drawer) = drawer(*from) {
                (*from, *word) = (drawer, "outcome");
            }
            drawer(*to).is_none() && (*word != "outcome" || from != to)
        });
        arcs.0
            .retain(|(from, to, _)| !from.origin(net).is_lowered() && !to.origin(net).is_lowered());
        arcs.0.sort_unstable();
        arcs.0.dedup();
        arcs
    }

    /// Each with the words for its arcs, such as `has, take`.
    pub fn neighbours(&self, node: Node, side: Side) -> Vec<(Node, String)> {
        let far_end = |&(from, to, word): &(Node, Node, &'static str)| match side {
            Side::Before => (to == node).then_some((from, word)),
            Side::After => (from == node).then_some((to, word)),
        };
        let arcs: Vec<_> = self.0.iter().filter_map(far_end).collect();
        let words =
            |arcs: &[(Node, &str)]| arcs.iter().map(|it| it.1).collect::<Vec<_>>().join(", ");
        arcs.chunk_by(|a, b| a.0 == b.0).map(|arcs| (arcs[0].0, words(arcs))).collect()
    }

    fn rule(&mut self, net: &Net, rule: &Rule, node: Node) {
        self.tests(net, rule.tests(), node);
        for take in &rule.takes {
            self.tokens(&take.pattern, node, if take.onward.is_empty() { "take" } else { "move" });
        }
        rule.clears.iter().for_each(|pattern| self.tokens(pattern, node, "clear"));
        let moved = rule.takes.iter().flat_map(|take| &take.onward).map(|&kind| (kind, "move"));
        let made = rule.binding.iter().flat_map(|it| &it.made).flat_map(|made| made.kinds.first());
        let put = rule.puts.iter().map(|put| put.kind).chain(made.copied());
        for (kind, word) in put.map(|kind| (kind, "put")).chain(moved) {
            self.0.extend(net.kinds[kind].container.map(|it| (node, Node::Container(it), word)));
        }
        let mut read =
            |&cell: &Cell| self.0.extend(holder(net, cell).map(|it| (it, node, "reads")));
        rule.reads.iter().for_each(&mut read);
        if let Weight::Varying(weight) = &rule.weight {
            weight.each_variable(&mut read);
        }
        let set = rule.writes.iter().filter_map(|&cell| variable(net, cell));
        self.0.extend(set.map(|it| (node, it, "set")));
    }

    fn tests<'a>(&mut self, net: &Net, tests: impl Iterator<Item = &'a Test>, node: Node) {
        for test in tests {
            test.walk(&mut |test, nots| {
                let word = |plain, negated| if nots % 2 == 0 { plain } else { negated };
                match &test.condition {
                    Condition::Has(pattern) => self.tokens(pattern, node, word("has", "lacks")),
                    &Condition::Will(will) => {
                        self.0.push((Node::Will(will), node, word("will", "not")))
                    }
                    &Condition::Fired { rule, .. } => {
                        self.0.push((Node::Action(rule), node, word("fired", "not fired")))
                    }
                    Condition::If(test) => test.each_variable(&mut |&cell| {
                        self.0.extend(holder(net, cell).map(|it| (it, node, "reads")))
                    }),
                    Condition::Chance(_)
                    | Condition::All(_)
                    | Condition::Any(_)
                    | Condition::Not(_) => {}
                }
            });
        }
    }

    fn tokens(&mut self, pattern: &Pattern, node: Node, word: &'static str) {
        self.0.extend(pattern.container.map(|it| (Node::Container(it), node, word)));
    }
}

/// The variable in that cell, or the container whose tokens it counts.
fn holder(net: &Net, cell: Cell) -> Option<Node> {
    net.kinds
        .get(cell)
        .map_or_else(|| variable(net, cell), |kind| kind.container.map(Node::Container))
}

fn variable(net: &Net, cell: Cell) -> Option<Node> {
    let index = net.variables.binary_search_by_key(&cell, |variable| variable.cell).ok()?;
    Some(Node::Variable(Id::new(index)))
}
