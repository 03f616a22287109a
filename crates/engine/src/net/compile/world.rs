//! Compiles a final plot's calls on the world. An event or a fact is a will that the game has,
//! so that every search tries it both ways.

use std::collections::{BTreeMap, HashMap};

use petriplot_syntax::plot::{Call, Condition, Manuscript, Name, Sort, World};
use petriplot_syntax::source::Problem;

use super::Compiler;
use crate::net::{Id, Origin, Site, Will};

/// The wills that stand for events and facts, by their names.
pub type Inputs = HashMap<String, Id<Will>>;

/// The calls so far, by their names and then by the names of their arguments. It serves to find two
/// that one event could meet.
#[derive(Default)]
struct CallIndex<'a>(HashMap<&'a str, BTreeMap<Vec<&'a str>, Alike<'a>>>);

#[derive(Default)]
struct Alike<'a> {
    all: Vec<Id<Will>>,
    by_argument: HashMap<(&'a str, &'a str), Vec<Id<Will>>>,
}

impl<'a> CallIndex<'a> {
    fn add(&mut self, call: &'a Call, will: Id<Will>) {
        let names = call.pairs().map(|(name, _)| name).collect();
        let alike = self.0.entry(&call.name.text).or_default().entry(names).or_default();
        alike.all.push(will);
        call.pairs().for_each(|pair| alike.by_argument.entry(pair).or_default().push(will));
    }

    /// A superset of the calls that overlap with `call`: those that share its rarest argument.
    fn candidates(&'a self, call: &'a Call) -> impl Iterator<Item = Id<Will>> {
        self.0.get(&*call.name.text).into_iter().flatten().flat_map(|(names, alike)| {
            let shared = call.pairs().filter(|(name, _)| names.contains(name));
            let lists = shared.map(|pair| alike.by_argument.get(&pair).map_or(&[][..], |it| it));
            lists.min_by_key(|it| it.len()).unwrap_or(&alike.all).iter().copied()
        })
    }
}

impl Compiler<'_> {
    /// Adds a will for each event and fact that is tested, in the order of the file.
    pub(super) fn inputs(&mut self) {
        self.net.world = self.plot.world.clone().map(World::with_built_ins);
        let mut calls = Vec::new();
        self.plot.each_test(|test| {
            if let Condition::World(query) = &test.condition {
                calls.push(query.call.clone());
            }
        });
        calls.sort_by_key(|call| call.name.span);
        let mut rivals = CallIndex::default();
        for call in &calls {
            let (name, span) = (call.to_string(), call.name.span);
            let vetted = self.vet(call, World::vet_test);
            if vetted.is_some() && !self.inputs.contains_key(&name) {
                let clash = self.clash(call, &name, &rivals);
                self.problems.keep(clash);
                rivals.add(call, Id::new(self.net.wills.len()));
                let site = Site::new(format!("will {name}"));
                let origin = Origin { name: name.clone(), label: None, span };
                self.inputs.insert(
                    name,
                    self.net.wills.add(Will {
                        origin,
                        site,
                        call: Some(call.clone()),
                        is_directors: false,
                        choice_group: None,
                    }),
                );
            }
        }
    }

    /// Refuses an input that overlaps with another, or a fact in a plot of turns. Searches assume
    /// that inputs are independent, and free in every step.
    fn clash(&self, call: &Call, name: &str, rivals: &CallIndex) -> Result<(), Problem> {
        let error = |message: String| Problem::error(call.name.span, message);
        if self.net.turns && call.sort == Sort::Fact {
            return Err(error("a plot of turns cannot test a fact".into())
                .hint("each turn has one input; let an event <set> a variable"));
        }
        let overlaps =
            |&will: &Id<Will>| self.net.wills[will].call.iter().any(|it| it.overlaps(call));
        let namesake = self.names.wills.get(&Name { text: name.into(), ..Name::default() });
        let rival = namesake.or_else(|| rivals.candidates(call).filter(overlaps).min());
        let Some(origin) = rival.map(|it| &self.net.wills[it].origin) else { return Ok(()) };
        let place = self.net.sources.place(origin.span);
        Err(error(format!("`{name}` cannot be told from `{}`, at {place}", origin.name))
            .hint("give both the same arguments, and join the cases with <any>"))
    }

    pub(super) fn vet(
        &mut self,
        call: &Call,
        vet: fn(&World, &Call) -> Result<(), Problem>,
    ) -> Option<()> {
        self.problems.keep(match &self.net.world {
            Some(world) => vet(world, call),
            None => {
                Err(Manuscript::not_final(call.name.span, &format!("this <{}>", call.sort.word())))
            }
        })
    }
}
