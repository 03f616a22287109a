//! Random Use Case Maps of nested blocks, and a plain walker to hold the importer to.

mod graph;
mod walker;

pub use graph::Map;
pub use walker::Marking;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::case::{Case, with_one_smaller};

pub const FLAGS: usize = 2;

/// A flag, and the value that it must have or is given.
pub type Flag = Option<(usize, bool)>;

#[derive(Clone)]
pub struct RandomMap {
    body: Block,
    /// What the last event sets.
    last: Flag,
    /// For choosing a walk.
    pub luck: Xoshiro256PlusPlus,
}

#[derive(Clone)]
enum Block {
    Event(Flag),
    Sequence(Vec<Block>),
    /// Each branch with its condition.
    Or(Vec<(Flag, Block)>),
    And(Vec<(Flag, Block)>),
    /// Each round begins with an event.
    Loop {
        sets: Flag,
        body: Box<Block>,
        exit: Flag,
    },
    Wait(Flag, Box<Block>),
    Stub(Box<Block>),
}

const NOTHING: Block = Block::Sequence(Vec::new());

pub fn random_map(seed: u64) -> RandomMap {
    let mut luck = Xoshiro256PlusPlus::seed_from_u64(seed);
    RandomMap { body: block(&mut luck, 4), last: flag(&mut luck, 0.6), luck }
}

fn flag(luck: &mut Xoshiro256PlusPlus, p: f64) -> Flag {
    luck.random_bool(p).then(|| (luck.random_range(0..FLAGS), luck.random()))
}

fn block(luck: &mut Xoshiro256PlusPlus, depth: u32) -> Block {
    let Some(depth) = depth.checked_sub(1) else {
        return if luck.random_bool(0.7) { Block::Event(flag(luck, 0.6)) } else { NOTHING };
    };
    let branches = |luck: &mut Xoshiro256PlusPlus, tested| {
        let count = 2 + u32::from(luck.random_bool(0.2));
        (0..count).map(|_| (flag(luck, tested), block(luck, depth))).collect()
    };
    match luck.random_range(0..12) {
        0 => NOTHING,
        1..=3 => Block::Sequence(vec![block(luck, depth), block(luck, depth)]),
        4..=6 => Block::Or(branches(luck, 0.4)),
        7 | 8 => Block::And(branches(luck, 0.0)),
        9 => Block::Loop {
            sets: flag(luck, 0.6),
            body: block(luck, depth).into(),
            exit: flag(luck, 0.2),
        },
        10 => Block::Wait(flag(luck, 0.6), block(luck, depth).into()),
        _ => Block::Stub(block(luck, depth).into()),
    }
}

impl RandomMap {
    pub fn map(&self) -> Map {
        Map::of(&self.body, self.last)
    }
}

impl Case for RandomMap {
    fn show(&self) -> String {
        self.map().sketch()
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        let unset = self.last.map(|_| Self { last: None, ..self.clone() });
        self.body.smaller().into_iter().map(move |body| Self { body, ..self.clone() }).chain(unset)
    }
}

impl Block {
    /// A part in place of the whole, or the whole with a smaller part or one flag less.
    fn smaller(&self) -> Vec<Self> {
        let around = |body: &Self, wrap: &dyn Fn(Box<Self>) -> Self| -> Vec<Self> {
            let wrapped = body.smaller().into_iter().map(|it| wrap(it.into()));
            [body.clone()].into_iter().chain(wrapped).collect()
        };
        let mut all = Vec::new();
        match *self {
            Self::Event(sets) => {
                all.push(NOTHING);
                all.extend(sets.map(|_| Self::Event(None)));
            }
            Self::Sequence(ref parts) => {
                all.extend(parts.iter().cloned());
                all.extend(with_one_smaller(parts, Self::smaller).into_iter().map(Self::Sequence));
            }
            Self::Or(ref branches) => all = smaller_fork(branches, Self::Or),
            Self::And(ref branches) => all = smaller_fork(branches, Self::And),
            Self::Loop { sets, ref body, exit } => {
                all = around(body, &|body| Self::Loop { sets, body, exit });
                all.extend(sets.map(|_| Self::Loop { sets: None, body: body.clone(), exit }));
                all.extend(exit.map(|_| Self::Loop { sets, body: body.clone(), exit: None }));
            }
            Self::Wait(test, ref body) => {
                all = around(body, &|body| Self::Wait(test, body));
                all.extend(test.map(|_| Self::Wait(None, body.clone())));
            }
            Self::Stub(ref body) => all = around(body, &Self::Stub),
        }
        all
    }
}

fn smaller_fork(branches: &[(Flag, Block)], fork: fn(Vec<(Flag, Block)>) -> Block) -> Vec<Block> {
    let without = |at: usize| [&branches[..at], &branches[at + 1..]].concat();
    let fewer = (0..branches.len()).filter(|_| branches.len() > 2).map(without);
    let simpler = with_one_smaller(branches, |(test, block)| {
        let smaller = block.smaller().into_iter().map(|it| (*test, it));
        smaller.chain(test.map(|_| (None, block.clone()))).collect()
    });
    branches.iter().map(|it| it.1.clone()).chain(fewer.chain(simpler).map(fork)).collect()
}
