//! A game shrinks by losing actions, threads, statements and parts of its tests.

use super::random::{Block, Game, Statement, Test};
use crate::case::{Case, with_one_smaller};

impl Case for Game {
    fn show(&self) -> String {
        self.to_string()
    }

    fn smaller(self) -> impl Iterator<Item = Self> {
        let mut all = Vec::new();
        let mut add = |change: &dyn Fn(&mut Self)| {
            let mut game = self.clone();
            change(&mut game);
            all.push(game);
        };
        (0..self.actions.len()).for_each(|at| add(&|game| _ = game.actions.remove(at)));
        (0..self.threads.len()).for_each(|at| add(&|game| _ = game.threads.remove(at)));
        // The last statement of `start` puts the player in a room, which every game needs.
        (0..self.start.0.len() - 1).for_each(|at| add(&|game| _ = game.start.0.remove(at)));
        for (at, block) in self.clone().blocks().enumerate() {
            for smaller in block.smaller() {
                add(&|game| *game.blocks().nth(at).unwrap() = smaller.clone());
            }
        }
        if self.has_timer {
            add(&|game| game.has_timer = false);
        }
        all.into_iter()
    }

    /// A game that cannot start is tried too: it must be refused.
    fn is_valid(&self) -> bool {
        self.begin().is_none() || self.load().is_ok()
    }
}

impl Game {
    /// All but `start`.
    fn blocks(&mut self) -> impl Iterator<Item = &mut Block> {
        (self.actions.iter_mut().map(|action| &mut action.block))
            .chain(&mut self.enters)
            .chain(&mut self.exits)
            .chain(&mut self.threads)
            .chain([&mut self.function])
    }
}

impl Block {
    fn smaller(&self) -> Vec<Self> {
        let mut all = Vec::new();
        for (at, statement) in self.0.iter().enumerate() {
            let replaced = |by: &[Statement]| [&self.0[..at], by, &self.0[at + 1..]].concat();
            all.push(replaced(&[]));
            match statement {
                Statement::If(_, then, otherwise) => {
                    all.extend([replaced(&then.0), replaced(&otherwise.0)]);
                }
                Statement::ForPlaces(body) | Statement::ForItems(body) => {
                    all.push(replaced(&body.0));
                }
                _ => {}
            }
        }
        all.into_iter().chain(with_one_smaller(&self.0, Statement::smaller)).map(Self).collect()
    }
}

impl Statement {
    fn smaller(&self) -> Vec<Self> {
        match self {
            Self::If(test, then, otherwise) => {
                let tests = test.smaller().into_iter();
                let tests = tests.map(|it| Self::If(it, then.clone(), otherwise.clone()));
                let blocks = with_one_smaller(&[then.clone(), otherwise.clone()], Block::smaller);
                let with = |it: &Vec<Block>| Self::If(test.clone(), it[0].clone(), it[1].clone());
                tests.chain(blocks.iter().map(with)).collect()
            }
            Self::ForPlaces(body) => body.smaller().into_iter().map(Self::ForPlaces).collect(),
            Self::ForItems(body) => body.smaller().into_iter().map(Self::ForItems).collect(),
            _ => Vec::new(),
        }
    }
}

impl Test {
    fn smaller(&self) -> Vec<Self> {
        let of_two = |sides: &[Self; 2], join: fn(Box<[Self; 2]>) -> Self| {
            let pairs = with_one_smaller(sides, Self::smaller);
            let joined = pairs.iter().map(|it| join([it[0].clone(), it[1].clone()].into()));
            sides.iter().cloned().chain(joined).collect()
        };
        match self {
            Self::Not(test) => {
                let negated = test.smaller().into_iter().map(|it| Self::Not(it.into()));
                [(**test).clone()].into_iter().chain(negated).collect()
            }
            Self::And(sides) => of_two(sides, Self::And),
            Self::Or(sides) => of_two(sides, Self::Or),
            Self::On(_) | Self::Contains(..) | Self::Count(..) => Vec::new(),
        }
    }
}
