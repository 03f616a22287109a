//! The syntax tree of a game. A name that stands for a loop's element or a parameter keeps its `$`.

use petriplot_syntax::plot::{Name, Operator};
use petriplot_syntax::source::Span;

#[derive(Default)]
pub struct Game {
    pub things: Vec<Thing>,
    pub sets: Vec<Set>,
    pub timers: Vec<Counter>,
    pub functions: Vec<Function>,
    /// Local and global alike, in the order of the file.
    pub actions: Vec<Action>,
    pub threads: Vec<Block>,
    pub starts: Vec<Block>,
}

/// An object or a room.
#[derive(Default)]
pub struct Thing {
    pub name: Name,
    pub is_room: bool,
    pub states: Vec<Name>,
    pub counters: Vec<Counter>,
    pub enters: Vec<Block>,
    pub exits: Vec<Block>,
}

pub struct Counter {
    pub name: Name,
    pub min: i64,
    pub max: i64,
}

pub struct Set {
    pub name: Name,
    pub members: Vec<Name>,
}

pub struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub block: Block,
}

pub struct Action {
    pub span: Span,
    pub room: Option<Name>,
    /// Those after `you`.
    pub words: Vec<Name>,
    pub block: Block,
}

impl Action {
    pub fn command(&self, joiner: &str) -> String {
        self.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(joiner)
    }
}

#[derive(Default)]
pub struct Block {
    /// The span of the keyword before it.
    pub span: Span,
    pub instructions: Vec<Instruction>,
}

pub struct Instruction {
    pub span: Span,
    pub does: Does,
}

pub enum Does {
    /// With its escapes and `$`s still in it.
    Say(String),
    Move {
        thing: Name,
        from: Name,
        to: Name,
    },
    Switch(Property, Switch),
    Add(Property, Operator),
    Assign(Property, i64),
    If {
        test: Test,
        then: Block,
        otherwise: Block,
    },
    For {
        set: Name,
        element: Name,
        block: Block,
    },
    Call {
        function: Name,
        arguments: Vec<Name>,
    },
}

#[derive(Clone, Copy)]
pub enum Switch {
    /// Stalls if the state has that value already.
    Strictly(bool),
    Safely(bool),
    Toggle,
}

/// A state or a counter of something.
pub struct Property {
    pub owner: Name,
    pub name: Name,
}

pub enum Test {
    State(Property),
    Counter(Property, Operator, i64),
    Contains { room: Name, thing: Name },
    Not(Box<Test>),
    Both(Operator, Box<[Test; 2]>),
}
