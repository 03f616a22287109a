//! Small random PNFG games. They have a syntax tree of their own, so that the interpreter beside
//! them shares nothing with the importer.

use std::fmt::{self, Display};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// All that can be somewhere, or hold something. Each but `offscreen` has the state `on`.
pub const THINGS: [&str; 8] = ["offscreen", "you", "hall", "yard", "crypt", "box", "key", "coin"];
pub const YOU: usize = 1;
pub const PLACES: [usize; 3] = [2, 3, 4];
pub const ITEMS: [usize; 3] = [6, 7, 5];
/// Each with its least and its greatest value. The last is the timer.
pub const COUNTERS: [(&str, i64, i64); 2] = [("coin.worth", -1, 1), ("game.time", 0, 9)];

#[derive(Clone, Copy)]
pub enum Who {
    Thing(usize),
    /// `$place` and `$item`.
    Place,
    Item,
}

#[derive(Clone)]
pub enum Test {
    On(Who),
    Contains(Who, Who),
    Count(usize, &'static str, i64),
    Not(Box<Test>),
    And(Box<[Test; 2]>),
    Or(Box<[Test; 2]>),
}

#[derive(Clone)]
pub enum Statement {
    Say(Who),
    Move(Who, Who, Who),
    Switch(&'static str, Who),
    Count(usize, &'static str),
    End(&'static str),
    If(Test, Block, Block),
    ForPlaces(Block),
    ForItems(Block),
    Call(Who),
}

#[derive(Clone, Default)]
pub struct Block(pub Vec<Statement>);

#[derive(Clone)]
pub struct Action {
    pub room: Option<usize>,
    pub command: String,
    pub block: Block,
}

#[derive(Clone, Default)]
pub struct Game {
    pub has_timer: bool,
    pub actions: Vec<Action>,
    /// By thing.
    pub enters: [Block; 8],
    pub exits: [Block; 8],
    pub threads: Vec<Block>,
    /// Its parameter is `$item`.
    pub function: Block,
    pub start: Block,
}

/// What a statement may use.
#[derive(Clone, Copy, Default)]
struct Scope {
    place: bool,
    item: bool,
    calls: bool,
    depth: u32,
}

struct Writer {
    rng: Xoshiro256PlusPlus,
    has_timer: bool,
}

pub fn random_game(seed: u64) -> Game {
    use {Statement::*, Who::*};
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let has_timer = rng.random_bool(0.3);
    let (mut it, mut game) = (Writer { rng, has_timer }, Game { has_timer, ..Game::default() });
    let (scope, you) = (Scope { calls: true, depth: 2, ..Scope::default() }, Thing(YOU));
    let when = |test, statement| If(test, Block(vec![statement]), Block::default());
    let mut add = |room, command: String, block| {
        if !game.actions.iter().any(|it| it.room == room && it.command == command) {
            game.actions.push(Action { room, command, block: Block(block) });
        }
    };
    for (from, to) in PLACES.into_iter().flat_map(|from| PLACES.map(|to| (from, to))) {
        let go = Move(you, Thing(from), Thing(to));
        if from != to && it.rng.random_bool(0.75) {
            let go = if it.rng.random_bool(0.2) { when(it.test(scope), go) } else { go };
            add(Some(from), format!("go {}", THINGS[to]), vec![go]);
        }
    }
    for item in ITEMS {
        for (verb, from, to) in [("take", Place, you), ("drop", you, Place)] {
            let test =
                Test::And([Test::Contains(Place, you), Test::Contains(from, Thing(item))].into());
            let each = ForPlaces(Block(vec![when(test, Move(Thing(item), from, to))]));
            if it.rng.random_bool(0.7) {
                add(None, format!("{verb} {}", THINGS[item]), vec![each]);
            }
        }
    }
    for _ in 0..it.rng.random_range(2..6) {
        let room = it.rng.random_bool(0.6).then(|| it.pick(&PLACES));
        add(room, it.pick(&["push", "pull", "sing", "take key"]).into(), it.block(scope).0);
    }
    let held = Test::Contains(
        if it.rng.random_bool(0.7) { you } else { it.holder(scope) },
        it.item(scope),
    );
    let earned = Test::And([held, it.test(scope)].into());
    add(Some(it.pick(&PLACES)), "pray".into(), vec![when(earned, End("win"))]);

    for room in PLACES {
        for block in [&mut game.enters[room], &mut game.exits[room]] {
            *block = if it.rng.random_bool(0.15) { it.block(scope) } else { Block::default() };
        }
    }
    if it.rng.random_bool(0.1) {
        let turned_back = Move(you, Thing(PLACES[1]), Thing(PLACES[0]));
        game.enters[PLACES[2]].0.push(when(it.test(scope), turned_back));
    }
    while it.rng.random_bool(0.25) {
        game.threads.push(Block(vec![If(it.test(scope), it.block(scope), Block::default())]));
    }
    if has_timer && it.rng.random_bool(0.7) {
        let late = Test::Count(1, it.pick(&["==", ">="]), it.rng.random_range(4..10));
        game.threads.push(Block(vec![when(late, End("lose"))]));
    }
    game.function = it.block(Scope { item: true, calls: false, ..scope });
    game.start.0.extend(
        ITEMS.map(|item| Move(Thing(item), Thing(0), Thing(it.pick(&[0, 1, 2, 2, 3, 3, 4, 4])))),
    );
    game.start.0.push(Move(you, Thing(0), Thing(PLACES[0])));
    game
}

impl Writer {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.random_range(0..options.len())]
    }

    fn item(&mut self, scope: Scope) -> Who {
        if scope.item && self.rng.random_bool(0.7) {
            Who::Item
        } else {
            Who::Thing(self.pick(&ITEMS))
        }
    }

    fn holder(&mut self, scope: Scope) -> Who {
        match scope.place && self.rng.random_bool(0.7) {
            true => Who::Place,
            false => Who::Thing(self.pick(&[0, 1, 1, 1, 2, 3, 4, 5])),
        }
    }

    fn owner(&mut self, scope: Scope) -> Who {
        if self.rng.random_bool(0.85) { self.item(scope) } else { Who::Thing(self.pick(&[1, 2])) }
    }

    fn counter(&mut self) -> usize {
        usize::from(self.has_timer && self.rng.random_bool(0.3))
    }

    fn test(&mut self, scope: Scope) -> Test {
        let inner = Scope { depth: scope.depth.saturating_sub(1), ..scope };
        match self.rng.random_range(0..if scope.depth > 0 { 11 } else { 7 }) {
            0..3 => Test::On(self.owner(scope)),
            3 | 4 => Test::Contains(self.holder(scope), self.item(scope)),
            5 => Test::Contains(self.holder(scope), Who::Thing(YOU)),
            6 => {
                let (counter, sign) =
                    (self.counter(), self.pick(&["==", "!=", "<", "<=", ">", ">="]));
                Test::Count(
                    counter,
                    sign,
                    self.rng.random_range(COUNTERS[counter].1..=COUNTERS[counter].2),
                )
            }
            7 | 8 => Test::Not(self.test(inner).into()),
            9 => Test::And([self.test(inner), self.test(inner)].into()),
            _ => Test::Or([self.test(inner), self.test(inner)].into()),
        }
    }

    fn block(&mut self, scope: Scope) -> Block {
        Block((0..self.rng.random_range(1..3)).map(|_| self.statement(scope)).collect())
    }

    fn statement(&mut self, scope: Scope) -> Statement {
        let inner = Scope { depth: scope.depth.saturating_sub(1), ..scope };
        match self.rng.random_range(0..if scope.depth > 0 { 22 } else { 13 }) {
            0 | 1 => Statement::Say(self.item(scope)),
            2..5 => Statement::Move(self.item(scope), self.holder(scope), self.holder(scope)),
            5 | 6 => Statement::Count(self.counter(), self.pick(&["++", "--", " = 1"])),
            7 if scope.calls => Statement::Call(self.item(scope)),
            8 if scope.depth < 2 => Statement::End(self.pick(&["lose", "lose", "win"])),
            7..13 => {
                Statement::Switch(self.pick(&["+", "-", "+?", "+?", "-?", "^"]), self.owner(scope))
            }
            13 => Statement::ForPlaces(self.block(Scope { place: true, ..inner })),
            14 => Statement::ForItems(self.block(Scope { item: true, ..inner })),
            15..18 => Statement::If(self.test(scope), self.block(inner), self.block(inner)),
            _ => Statement::If(self.test(scope), self.block(inner), Block::default()),
        }
    }
}

impl Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Thing(thing) => THINGS[thing],
            Self::Place => "$place",
            Self::Item => "$item",
        })
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // No more parentheses than C needs.
        let tight = |test: &Self| {
            if let Self::Or(_) = test { format!("({test})") } else { test.to_string() }
        };
        match self {
            Self::On(who) => write!(f, "{who}.on"),
            Self::Contains(room, thing) => write!(f, "{room} contains {thing}"),
            Self::Count(counter, sign, number) => {
                write!(f, "{} {sign} {number}", COUNTERS[*counter].0)
            }
            Self::Not(test) if matches!(**test, Self::And(_)) => write!(f, "!({test})"),
            Self::Not(test) => write!(f, "!{}", tight(test)),
            Self::And(sides) => write!(f, "{} && {}", tight(&sides[0]), tight(&sides[1])),
            Self::Or(sides) => write!(f, "{} || {}", sides[0], sides[1]),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Say(who) => write!(f, "\"The {who}.\";"),
            Self::Move(thing, from, to) => write!(f, "move {thing} from {from} to {to};"),
            Self::Switch(sign, who) => write!(f, "{sign}{who}.on;"),
            Self::Count(counter, change) => write!(f, "{}{change};", COUNTERS[*counter].0),
            Self::End(how) => write!(f, "+game.{how};"),
            Self::If(test, then, otherwise) => match &otherwise.0[..] {
                [] => write!(f, "if ({test}) {then}"),
                [chained @ Self::If(..)] => write!(f, "if ({test}) {then} else {chained}"),
                _ => write!(f, "if ({test}) {then} else {otherwise}"),
            },
            Self::ForPlaces(block) => write!(f, "for (places $place) {block}"),
            Self::ForItems(block) => write!(f, "for (items $item) {block}"),
            Self::Call(who) => write!(f, "handle({who});"),
        }
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{ {}}}", self.0.iter().map(|it| it.to_string() + " ").collect::<String>())
    }
}

impl Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actions = |room| {
            let actions = self.actions.iter().filter(move |it| it.room == room);
            actions
                .map(|it| format!("\n  (you,{}) {}", it.command.replace(' ', ","), it.block))
                .collect::<String>()
        };
        writeln!(
            f,
            "places = {{hall, yard, crypt}} items = {{small, box, key}} small = {{key, coin}}"
        )?;
        writeln!(
            f,
            "room you {{ state {{on}} }} room box {{ state {{on}} }} object key {{ state {{on}} }}"
        )?;
        writeln!(f, "object coin {{ state {{on}} counter {{worth -1 1}} }}")?;
        writeln!(f, "{}", if self.has_timer { "timer {time 0 9}" } else { "// No timer." })?;
        for room in PLACES {
            let (name, enter, exit) = (THINGS[room], &self.enters[room], &self.exits[room]);
            writeln!(
                f,
                "room {name} {{ state {{on}} enter {enter} exit {exit}{}\n}}",
                actions(Some(room))
            )?;
        }
        self.threads.iter().try_for_each(|thread| writeln!(f, "thread {thread}"))?;
        write!(f, "function handle($item) {}{}\nstart {}", self.function, actions(None), self.start)
    }
}
