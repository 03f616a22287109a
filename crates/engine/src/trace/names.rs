//! The names that a trace file gives to the sites of random draws.

use std::collections::{HashMap, HashSet};

use crate::net::{Chance, Id, Kind, Net, Site, Wait};

pub struct SiteNames {
    pub waits: Sites<Wait>,
    pub chances: Sites<Chance>,
    /// What each named wait draws: an age, a time, or one of each.
    named: HashMap<String, Vec<Id<Wait>>>,
    /// For each wait, the kinds whose age it tests.
    watched: Vec<Vec<Id<Kind>>>,
}

impl SiteNames {
    pub fn of(net: &Net) -> Self {
        let mut watched = vec![Vec::new(); net.waits.len()];
        for (id, kind) in net.kinds.entries() {
            kind.watches.iter().for_each(|watch| watched[watch.wait.index()].push(id));
        }
        let drawn = net.waits.entries().filter(|(_, wait)| wait.law.is_drawn());
        let mut named = HashMap::<_, Vec<_>>::new();
        for (id, wait) in net.waits.entries().filter(|(_, wait)| wait.law.is_drawn()) {
            if let Some(("age" | "time", name)) = wait.site.name.split_once(' ') {
                named.entry(name.to_owned()).or_default().push(id);
            }
        }
        Self {
            named,
            waits: Sites::new(drawn.map(|(id, wait)| (id, &wait.site))),
            chances: Sites::new(net.chances.entries().map(|(id, chance)| (id, &chance.site))),
            watched,
        }
    }

    /// An action goes before a named wait. One that is both an age and a time is as `is_time` says.
    pub fn find_wait(&self, name: &str, is_time: bool) -> Option<Id<Wait>> {
        let measure = if is_time { "time" } else { "age" };
        let named = || {
            self.waits.find(&format!("{measure} {name}")).or(self.named.get(name).map(|it| it[0]))
        };
        self.waits.find(name).or_else(named)
    }

    pub fn wait_names(&self) -> impl Iterator<Item = &str> {
        self.waits.names().chain(self.named.keys().map(String::as_str))
    }

    pub fn watched_by(&self, wait: Id<Wait>) -> &[Id<Kind>] {
        &self.watched[wait.index()]
    }
}

/// A site is `action/2`. An action's first wait, or first chance, is also just `action`.
pub struct Sites<T> {
    shortest: HashMap<Id<T>, String>,
    by_name: HashMap<String, Id<T>>,
}

impl<T> Sites<T> {
    fn new<'a>(sites: impl Iterator<Item = (Id<T>, &'a Site)>) -> Self {
        let (mut shortest, mut by_name, mut seen) =
            (HashMap::new(), HashMap::new(), HashSet::new());
        for (id, site) in sites {
            let name = Some(owner(site)).filter(|&it| seen.insert(it)).unwrap_or(&site.name);
            shortest.insert(id, name.to_owned());
            by_name.extend([(name.to_owned(), id), (site.name.clone(), id)]);
        }
        Self { shortest, by_name }
    }

    pub fn name(&self, id: Id<T>) -> &str {
        self.shortest.get(&id).map_or("", String::as_str)
    }

    pub fn find(&self, name: &str) -> Option<Id<T>> {
        self.by_name.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.shortest.values().map(String::as_str)
    }
}

/// The name of the action or conflict that draws there.
pub fn owner(site: &Site) -> &str {
    site.name.rsplit_once('/').map_or(&site.name, |(owner, _)| owner)
}
