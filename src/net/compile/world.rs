//! Compiles a final plot's calls on the world. An event or a fact is a will that the game has,
//! so that every search tries it both ways.

use std::collections::HashMap;

use super::Compiler;
use crate::net::{Effect, Id, Origin, Site, Will};
use crate::plot::{Asks, Call, Manuscript, Sort, World};
use crate::source::Problem;

/// The wills that stand for events and facts, by their names.
pub type Inputs = HashMap<String, Id<Will>>;

impl Compiler<'_> {
    /// Adds a will for each event and fact that is tested, in the order of the file.
    pub(super) fn inputs(&mut self) {
        self.net.world = self.plot.world.clone().map(World::with_built_ins);
        let mut calls = Vec::new();
        self.plot.each_test(|test| {
            if let Asks::World(query) = &test.asks {
                calls.push(query.call.clone());
            }
        });
        calls.sort_by_key(|call| call.name.span);
        for call in calls {
            let (name, span) = (call.to_string(), call.name.span);
            let vetted = self.vet(&call, World::vet_test);
            if vetted.is_some() && !self.inputs.contains_key(&name) {
                let clash = self.clash(&call, &name);
                self.problems.keep(clash);
                let site = Site::new(format!("will {name}"));
                let origin = Origin { name: name.clone(), label: None, span };
                self.inputs.insert(
                    name,
                    self.net.wills.add(Will {
                        origin,
                        site,
                        call: Some(call),
                        is_directors: false,
                    }),
                );
            }
        }
    }

    /// Searches take a plot's inputs to be independent, and free in every step.
    fn clash(&self, call: &Call, name: &str) -> Result<(), Problem> {
        let error = |message: String| Problem::error(call.name.span, message);
        if self.net.turns && call.sort == Sort::Fact {
            return Err(error("a plot of turns cannot test a fact".into())
                .hint("each turn has one input; let an event <set> a variable"));
        }
        let is_rival = |will: &&Will| match &will.call {
            Some(other) => other.overlaps(call),
            None => will.origin.name == name,
        };
        let Some(Will { origin, .. }) = self.net.wills.iter().find(is_rival) else { return Ok(()) };
        let place = self.net.sources.place(origin.span);
        Err(error(format!("`{name}` cannot be told from `{}`, at {place}", origin.name))
            .hint("give both the same arguments, and join the cases with <any>"))
    }

    pub(super) fn effect(&mut self, call: &Call) -> Option<Id<Effect>> {
        self.vet(call, World::vet)?;
        Some(self.net.effects.add(Effect { text: call.to_string(), call: Some(call.clone()) }))
    }

    fn vet(&mut self, call: &Call, vet: fn(&World, &Call) -> Result<(), Problem>) -> Option<()> {
        self.problems.keep(match &self.net.world {
            Some(world) => vet(world, call),
            None => {
                Err(Manuscript::not_final(call.name.span, &format!("this <{}>", call.sort.word())))
            }
        })
    }
}
