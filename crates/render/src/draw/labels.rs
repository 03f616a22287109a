//! What a drawing shows in place of a name.

use foldhash::HashMap;
use petriplot_engine::net::{Named, Net, Table};

type ByName<'a> = HashMap<&'a str, &'a str>;

pub struct Labels<'a> {
    containers: ByName<'a>,
    rules: ByName<'a>,
    endings: ByName<'a>,
    wills: ByName<'a>,
}

impl<'a> Labels<'a> {
    pub fn of(net: &'a Net) -> Self {
        fn by_name<T: Named>(table: &Table<T>) -> ByName<'_> {
            table.names().zip(table.titles()).collect()
        }
        Self {
            containers: by_name(&net.containers),
            rules: by_name(&net.rules),
            endings: by_name(&net.endings),
            wills: by_name(&net.wills),
        }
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
