//! Finds the first ending that holds without asking each, where many are told apart by the value
//! of a variable.

use std::collections::BTreeMap;

use petriplot_engine::net::{Cell, Goal, Id, Net, Test};
use petriplot_engine::step::View;
use petriplot_syntax::plot::{Expression, Operator};

/// Each list is in the order of the file.
#[derive(Default)]
pub struct EndingIndex {
    /// Those that need a cell to have one value.
    by_value: BTreeMap<Cell, BTreeMap<i64, Vec<Id<Goal>>>>,
    others: Vec<Id<Goal>>,
}

impl EndingIndex {
    pub fn new(net: &Net) -> Self {
        let mut index = Self::default();
        for (id, ending) in net.endings.entries() {
            match ending.tests.iter().filter_map(Test::expression).find_map(needed_value) {
                Some((cell, value)) => {
                    index.by_value.entry(cell).or_default().entry(value).or_default().push(id);
                }
                None => index.others.push(id),
            }
        }
        index
    }

    /// The same as [`View::ending`].
    pub fn ending(&self, view: View) -> Option<Id<Goal>> {
        let lists = self.by_value.iter().filter_map(|(&cell, it)| it.get(&view.state.cells[cell]));
        let first = |list: &Vec<Id<Goal>>| {
            list.iter().copied().find(|&it| view.meets(&view.net.endings[it]))
        };
        lists.chain([&self.others]).filter_map(first).min()
    }
}

fn needed_value(test: &Expression<Cell>) -> Option<(Cell, i64)> {
    let Expression::Binary(operator, sides) = test else { return None };
    if *operator == Operator::And {
        return sides.iter().find_map(needed_value);
    }
    let [Expression::Variable(cell), Expression::Number(value)] = **sides else { return None };
    (*operator == Operator::Equal).then_some((cell, value))
}
