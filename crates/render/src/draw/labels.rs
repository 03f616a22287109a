//! What a drawing shows in place of a name.

use foldhash::{HashMap, HashSet};
use petriplot_engine::net::{Named, Net, Table};
use petriplot_syntax::plot::{Expression, Name, Operator, Tokens};

type ByName<'a> = HashMap<&'a str, &'a str>;

pub struct Labels<'a> {
    containers: ByName<'a>,
    rules: ByName<'a>,
    endings: ByName<'a>,
    wills: ByName<'a>,
    /// The containers whose tokens have a state or fields.
    stateful: HashSet<&'a str>,
}

impl<'a> Labels<'a> {
    pub fn of(net: &'a Net) -> Self {
        fn by_name<T: Named>(table: &Table<T>) -> ByName<'_> {
            table.names().zip(table.titles()).collect()
        }
        let stateful = net.kinds.iter().filter(|it| it.state.is_some() || !it.fields.is_empty());
        Self {
            stateful: stateful
                .filter_map(|it| Some(net.containers[it.container?].name()))
                .collect(),
            containers: by_name(&net.containers),
            rules: by_name(&net.rules),
            endings: by_name(&net.endings),
            wills: by_name(&net.wills),
        }
    }

    /// What tells these tokens from others in their container: their state, or else the first word that
    /// a field is to have, or else their name.
    pub fn sort<'t>(&self, tokens: &'t Tokens) -> Option<&'t str> {
        let (state, name) = (tokens.state.as_ref(), tokens.token.as_ref());
        if !self.stateful.contains(tokens.container.text.as_str()) {
            return name.map(|it| it.text.as_str());
        }
        state.map(|it| it.text.as_str()).or_else(|| asked_word(tokens.filter.as_ref()?))
    }

    pub fn container(&self, name: &'a str) -> &'a str {
        self.containers.get(name).copied().unwrap_or(name)
    }

    pub fn rule(&self, name: &'a str) -> &'a str {
        self.rules.get(name).copied().unwrap_or(name)
    }

    pub fn ending(&self, name: &'a str) -> &'a str {
        self.endings.get(name).copied().unwrap_or(name)
    }

    pub fn will(&self, name: &'a str) -> &'a str {
        self.wills.get(name).copied().unwrap_or(name)
    }
}

/// The word that `tokens` are given for their first field.
pub fn given_word(tokens: &Tokens) -> Option<&str> {
    word(&tokens.with.0.first()?.1)
}

fn word(expression: &Expression<Name>) -> Option<&str> {
    if let Expression::Variable(name) = expression { name.word() } else { None }
}

/// In `at == 'inn' and …`.
fn asked_word(filter: &Expression<Name>) -> Option<&str> {
    let Expression::Binary(operator, sides) = filter else { return None };
    if *operator == Operator::And {
        return asked_word(&sides[0]);
    }
    word(&sides[1]).filter(|_| *operator == Operator::Equal)
}
