//! Plays a random game straight from its statements, as `docs/adventures.md` describes them.

use super::random::*;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub places: [usize; 8],
    pub on: [bool; 8],
    pub counts: [i64; 2],
    pub ending: Option<&'static str>,
}

enum Break {
    Stall,
    End,
}

/// What `$place` and `$item` stand for.
#[derive(Clone, Copy, Default)]
struct Bound(usize, usize);

struct Turn<'a> {
    game: &'a Game,
    now: Position,
    said: Vec<String>,
}

impl Game {
    /// The first position, and what is said. None if `start` stalls.
    pub fn begin(&self) -> Option<(Position, Vec<String>)> {
        self.play(
            Position { counts: COUNTERS.map(|it| it.1), ..Position::default() },
            [&self.start],
            false,
        )
    }

    /// The action for a command, if there is one here.
    pub fn action(&self, position: &Position, command: &str) -> Option<&Action> {
        let find = |room| self.actions.iter().find(|it| it.room == room && it.command == command);
        find(Some(position.places[YOU])).or_else(|| find(None))
    }

    /// None if it stalls.
    pub fn turn(&self, position: &Position, action: &Action) -> Option<(Position, Vec<String>)> {
        self.play(
            position.clone(),
            [&action.block].into_iter().chain(&self.threads),
            self.has_timer,
        )
    }

    fn play<'a>(
        &self,
        now: Position,
        blocks: impl IntoIterator<Item = &'a Block>,
        ticks: bool,
    ) -> Option<(Position, Vec<String>)> {
        let mut turn = Turn { game: self, now, said: Vec::new() };
        match blocks.into_iter().try_for_each(|block| turn.block(block, Bound::default())) {
            Ok(()) if ticks => turn.count(1, "++"),
            Ok(()) | Err(Break::End) => {}
            Err(Break::Stall) => return None,
        }
        Some((turn.now, turn.said))
    }
}

impl Bound {
    fn thing(self, who: Who) -> usize {
        match who {
            Who::Thing(thing) => thing,
            Who::Place => self.0,
            Who::Item => self.1,
        }
    }
}

impl Turn<'_> {
    fn block(&mut self, block: &Block, bound: Bound) -> Result<(), Break> {
        block.0.iter().try_for_each(|statement| self.statement(statement, bound))
    }

    fn statement(&mut self, statement: &Statement, bound: Bound) -> Result<(), Break> {
        match *statement {
            Statement::Say(who) => self.said.push(format!("The {}.", THINGS[bound.thing(who)])),
            Statement::Move(thing, from, to) => {
                let [thing, from, to] = [thing, from, to].map(|who| bound.thing(who));
                if self.now.places[thing] != from {
                    return Err(Break::Stall);
                }
                if thing == YOU && from != to {
                    self.block(&self.game.exits[from], bound)?;
                    self.block(&self.game.enters[to], bound)?;
                }
                self.now.places[thing] = to;
            }
            Statement::Switch(sign, who) => {
                let on = &mut self.now.on[bound.thing(who)];
                *on = match (sign, *on) {
                    ("+", true) | ("-", false) => return Err(Break::Stall),
                    ("^", on) => !on,
                    _ => sign.starts_with('+'),
                };
            }
            Statement::Count(counter, change) => self.count(counter, change),
            Statement::End(how) => {
                self.now.ending = Some(how);
                return Err(Break::End);
            }
            Statement::If(ref test, ref then, ref otherwise) => {
                self.block(if self.holds(test, bound) { then } else { otherwise }, bound)?;
            }
            Statement::ForPlaces(ref block) => {
                PLACES
                    .into_iter()
                    .try_for_each(|place| self.block(block, Bound(place, bound.1)))?;
            }
            Statement::ForItems(ref block) => {
                ITEMS.into_iter().try_for_each(|item| self.block(block, Bound(bound.0, item)))?;
            }
            Statement::Call(who) => self.block(&self.game.function, Bound(0, bound.thing(who)))?,
        }
        Ok(())
    }

    fn count(&mut self, counter: usize, change: &str) {
        let (count, (_, least, greatest)) = (&mut self.now.counts[counter], COUNTERS[counter]);
        *count = match change {
            "++" => greatest.min(*count + 1),
            "--" => least.max(*count - 1),
            _ => 1,
        };
    }

    fn holds(&self, test: &Test, bound: Bound) -> bool {
        match test {
            Test::On(who) => self.now.on[bound.thing(*who)],
            Test::Contains(room, thing) => {
                self.now.places[bound.thing(*thing)] == bound.thing(*room)
            }
            Test::Count(counter, sign, number) => match self.now.counts[*counter].cmp(number) {
                std::cmp::Ordering::Less => ["<", "<=", "!="].contains(sign),
                std::cmp::Ordering::Equal => ["<=", "==", ">="].contains(sign),
                std::cmp::Ordering::Greater => [">", ">=", "!="].contains(sign),
            },
            Test::Not(test) => !self.holds(test, bound),
            Test::And(sides) => sides.iter().all(|side| self.holds(side, bound)),
            Test::Or(sides) => sides.iter().any(|side| self.holds(side, bound)),
        }
    }
}

/// Every position of a game, breadth first.
pub struct Atlas {
    pub positions: Vec<Position>,
    /// By position: how many commands it is from the start.
    pub depths: Vec<usize>,
    /// By position: each action that is there, with where it leads unless it stalls.
    pub exits: Vec<Vec<(usize, Option<usize>)>>,
}

impl Atlas {
    /// None if the game has more than `most` positions.
    pub fn of(game: &Game, most: usize) -> Option<Self> {
        let mut atlas =
            Self { positions: vec![game.begin()?.0], depths: vec![0], exits: Vec::new() };
        let mut numbers = std::collections::HashMap::from([(atlas.positions[0].clone(), 0)]);
        while let Some(here) = atlas.positions.get(atlas.exits.len()).cloned() {
            let (depth, mut exits) = (atlas.depths[atlas.exits.len()] + 1, Vec::new());
            for (index, action) in game.actions.iter().enumerate().filter(|_| here.ending.is_none())
            {
                if game.action(&here, &action.command).is_some_and(|it| std::ptr::eq(it, action)) {
                    let next = game.turn(&here, action).map(|(next, _)| {
                        *numbers.entry(next.clone()).or_insert_with(|| {
                            atlas.positions.push(next);
                            atlas.depths.push(depth);
                            atlas.positions.len() - 1
                        })
                    });
                    exits.push((index, next));
                }
            }
            atlas.exits.push(exits);
            if atlas.positions.len() > most {
                return None;
            }
        }
        Some(atlas)
    }

    /// By position, the fewest commands that come to that ending.
    pub fn distances(&self, ending: &str) -> Vec<Option<usize>> {
        let mut distances: Vec<_> =
            self.positions.iter().map(|it| (it.ending == Some(ending)).then_some(0)).collect();
        loop {
            let before = distances.clone();
            for (here, exits) in self.exits.iter().enumerate().rev() {
                let onward = exits.iter().filter_map(|exit| Some(distances[exit.1?]? + 1));
                distances[here] = onward.chain(distances[here]).min();
            }
            if distances == before {
                return distances;
            }
        }
    }
}
