//! Finds cycles of containment. Rooms can be moved, and so can end up inside each other: the player
//! in a boat that the player carries. Where a game's moves allow that, it gets a `never` for
//! `check` to prove.

use std::collections::BTreeMap;

use petriplot_syntax::plot::{Condition, Goal, Name, Operator, Test};
use petriplot_syntax::source::{Problem, Problems, Span};

use super::world::World;

/// The most moves that are followed in the search for cycles.
const MAX_TRIES: usize = 20_000;
const MAX_RING: usize = 64;

pub fn never(
    world: &World,
    moves: &BTreeMap<(usize, usize), Span>,
    problems: &mut Problems,
) -> Option<Goal> {
    let mut search = Search { world, moves, tries: 0, is_cut_short: false, rings: Vec::new() };
    for room in (0..world.things.len()).filter(|&thing| world.things[thing].room.is_some()) {
        search.extend(&mut vec![room]);
    }
    let span = search.rings.first().map(|ring| ring.span).or(moves.values().next().copied())?;
    if search.is_cut_short {
        let message = "rooms move into rooms in too many ways to follow";
        problems.add(
            Problem::warning(span, message)
                .hint("`check` may miss two that end up inside each other"),
        );
    }
    (!search.rings.is_empty()).then(|| Goal {
        name: Name::new("rooms-inside-each-other", span),
        span,
        tests: vec![Test { span, condition: Condition::Any(search.rings) }],
        ..Goal::default()
    })
}

struct Search<'a> {
    world: &'a World<'a>,
    moves: &'a BTreeMap<(usize, usize), Span>,
    tries: usize,
    is_cut_short: bool,
    rings: Vec<Test>,
}

impl Search<'_> {
    /// Each room of `chain` is in the next. A cycle is found only from its lowest-numbered room.
    fn extend(&mut self, chain: &mut Vec<usize>) {
        let (first, last) = (chain[0], chain[chain.len() - 1]);
        for (&(_, room), &span) in self.moves.range((last, first)..(last + 1, 0)) {
            self.tries += 1;
            if self.tries > MAX_TRIES || chain.len() > MAX_RING {
                self.is_cut_short = true;
                return;
            }
            let is_new = !chain.contains(&room);
            chain.push(room);
            if room == first {
                let is_in = |pair: &[usize]| self.world.is_in(pair[0], Operator::Equal, pair[1]);
                let test = |pair| Test {
                    span,
                    condition: Condition::If(self.world.named(&is_in(pair), span)),
                };
                self.rings.push(Test {
                    span,
                    condition: Condition::All(chain.windows(2).map(test).collect()),
                });
            } else if is_new {
                self.extend(chain);
            }
            chain.pop();
        }
    }
}
