//! Random PNFG games, and an interpreter to hold everything else to.

mod interpreter;
mod random;
mod shrink;

pub use interpreter::{Atlas, Position};
pub use random::{Game, random_game};

use petriplot_engine::net::{Named, Net};
use petriplot_engine::step::{Opening, State, View};
use petriplot_engine::{LoadError, Plot};
use petriplot_syntax::plot::Manuscript;
use petriplot_syntax::source::Sources;

use self::random::{Action, COUNTERS, THINGS};
use crate::for_each_case;

/// As [`super::for_random_plots`]. A game whose `start` stalls must be refused, and is not tried.
pub fn for_random_games(count: u64, mut property: impl FnMut(&Game, &Plot, &Manuscript, u64)) {
    for_each_case(count, random_game, |game, seed| {
        if game.begin().is_some() {
            let (plot, manuscript) = game.load().unwrap();
            property(game, &plot, &manuscript, seed);
        } else {
            assert!(game.load().unwrap_err().to_string().contains("the game cannot start"));
        }
    });
}

impl Game {
    fn load(&self) -> Result<(Plot, Manuscript), LoadError> {
        let mut sources = Sources::default();
        let file = sources.add("random.pnfg", self.to_string().as_bytes()).unwrap();
        Plot::with_manuscript(sources, file)
    }
}

impl Action {
    /// That of its rule.
    pub fn name(&self) -> String {
        let room = self.room.map(|room| format!("{}.", THINGS[room]));
        room.unwrap_or_default() + &self.command.replace(' ', "-")
    }
}

fn number(names: &[&str], name: &str) -> usize {
    names.iter().position(|it| *it == name).unwrap()
}

impl Position {
    pub fn of(net: &Net, state: &State) -> Self {
        let ending = View { net, state }.ending().map(|it| net.endings[it].name());
        let ending = ending.map(|name| if name == "win" { "win" } else { "lose" });
        let mut position = Self { ending, ..Self::default() };
        for variable in net.variables.iter() {
            let value = state.cells[variable.cell];
            match variable.name().split_once('.').unwrap() {
                (thing, "in") => {
                    position.places[number(&THINGS, thing)] = number(&THINGS, &variable.show(value))
                }
                (thing, "on") => position.on[number(&THINGS, thing)] = value == 1,
                (_, "win" | "lose") => {}
                _ => position.counts[number(&COUNTERS.map(|it| it.0), variable.name())] = value,
            }
        }
        position
    }

    pub fn state(&self, net: &Net) -> State {
        let mut state = Opening::of(net).state;
        for variable in net.variables.iter() {
            state.cells[variable.cell] = match variable.name().split_once('.').unwrap() {
                (thing, "in") => {
                    let place = THINGS[self.places[number(&THINGS, thing)]];
                    variable.values.iter().position(|it| it == place).unwrap() as i64
                }
                (thing, "on") => self.on[number(&THINGS, thing)].into(),
                (_, ending @ ("win" | "lose")) => (self.ending == Some(ending)).into(),
                _ => self.counts[number(&COUNTERS.map(|it| it.0), variable.name())],
            };
        }
        state
    }
}
