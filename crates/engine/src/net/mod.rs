//! The compiled plot: flat, indexed and never changed. Everything that runs a plot reads a [`Net`].

mod binding;
mod compile;
mod counts;
mod drama;
mod facts;
mod footprint;
mod law;
mod player;
mod resumed;
mod rule;
mod setting;
mod table;
mod text;
mod told;

use std::sync::Arc;

pub use binding::{Binding, Bound, Made};
pub use compile::compile;
pub use counts::{Count, Quantity};
pub use drama::{Does, Drama, Move, Order, Point};
pub use footprint::{Arrival, Footprint, cells_read, wills_asked};
pub use law::Law;
pub use player::{Habits, Player, Skill, Want};
pub use resumed::Resumed;
pub use rule::{Condition, Match, Pattern, Put, Rule, Statement, Take, Test};
pub use setting::{Person, Place, Sending, Setting, Whereabouts, age_of_cycle};
pub use table::{Id, Table};
pub use text::{Earshot, Effect, Performance, Reading, Speaker};
pub use told::{Said, TextPart, Told};

use petriplot_syntax::plot::{Call, Clock, Firing, Interval, Resolve, Sort, Step, World};
use petriplot_syntax::source::{Sources, Span};

/// The index of one number in a state: a kind's token count, a variable or a firing count.
pub type Cell = usize;

#[derive(Clone, Debug, Default)]
pub struct Net {
    pub name: String,
    pub firing: Firing,
    /// See [`petriplot_syntax::plot::Manuscript::turns`].
    pub turns: bool,
    /// See [`petriplot_syntax::plot::Manuscript::bare_net`].
    pub bare_net: bool,
    /// What the game offers, with the built-in effects. Only a final plot has one.
    pub world: Option<World>,
    /// Whether the rules that take turns differ in [`Rule::priority`].
    pub has_priorities: bool,
    /// Whether some rule has a [`Binding`], and so does more than its takes and puts say.
    pub has_bindings: bool,
    /// Whether an instant rule may fire after a step in which nothing else did.
    pub has_timed_instants: bool,
    pub clock: Clock,
    pub sources: Sources,
    pub containers: Table<Container>,
    /// A kind's index is also the cell that counts its tokens.
    pub kinds: Table<Kind>,
    pub variables: Table<Variable>,
    pub counts: Vec<Count>,
    pub wills: Table<Will>,
    pub rules: Table<Rule>,
    /// The instant ones among them, in the order in which they are tried.
    pub instants: Vec<Id<Rule>>,
    pub effects: Table<Effect>,
    pub conflicts: Table<Conflict>,
    pub endings: Table<Goal>,
    pub nevers: Table<Goal>,
    /// The author's, and then one for each episode that has endings.
    pub possibilities: Table<Possibility>,
    /// The author's, after `idle` and `random`.
    pub players: Table<Player>,
    pub drama: Drama,
    pub setting: Setting,
    pub waits: Table<Wait>,
    pub chances: Table<Chance>,
    /// The tokens that are there at the start, the clock's among them.
    pub initial: Vec<Put>,
    /// Where its plays start, if that is not the beginning of the story.
    pub resumed: Option<Arc<Resumed>>,
    /// The cells that tests can read: kinds, then variables, then firing counts and [`Bound`] fields.
    pub tested_cells: usize,
    /// The number of all cells: the tested ones, and then each timed kind's count of arrivals.
    pub cells: usize,
}

/// What the author called something, and where.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub name: String,
    pub label: Option<String>,
    pub span: Span,
}

impl Origin {
    /// The label, or else the name.
    pub fn title(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }
}

/// A place in the plot that draws at random. Its key comes from names alone, so that editing one
/// rule, or moving it, leaves the luck of the others as it was.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub name: String,
    pub key: u64,
}

impl Site {
    pub fn new(name: String) -> Self {
        // FNV-1a, which is the same for ever and everywhere. Draws mix it further.
        let fold = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self { key: name.bytes().fold(0xcbf2_9ce4_8422_2325, fold), name }
    }
}

#[derive(Clone, Debug)]
pub struct Container {
    pub origin: Origin,
    /// It is the hidden bag from which an action's outcome or a number is drawn. No step changes it.
    pub is_bag: bool,
    pub kinds: Vec<Id<Kind>>,
}

/// All the tokens of one name, colour, state and field values in one container.
///
/// The clock is a kind too, in no container: one token that is there from the start, so that a
/// `<time>` is a test of its age.
#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub site: Site,
    pub container: Option<Id<Container>>,
    pub token: Option<String>,
    pub colour: String,
    pub state: Option<String>,
    /// Each field's name and value.
    pub fields: Vec<(String, String)>,
    /// The greatest constant age that is tested for as long as the story lasts.
    pub tested_age: Step,
    /// The other waits on it: those drawn, and those of rules that can be used up.
    pub watches: Vec<Watch>,
    /// Counts its arrivals, which numbers its tokens. None if no test looks at their age.
    pub arrivals: Option<Cell>,
    pub has_drawn_waits: bool,
}

impl Kind {
    /// The bit that says whether that wait has run out. 0 for a constant.
    pub fn bit_of(&self, wait: Id<Wait>) -> u64 {
        self.watches.iter().find(|it| it.wait == wait).map_or(0, |it| it.bit)
    }
}

/// A wait that tests the age of some kind's tokens.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    pub wait: Id<Wait>,
    /// Its bit among a token's "run out" bits; 0 for a constant.
    pub bit: u64,
}

/// One `age`, `reached` or `before`.
#[derive(Clone, Debug)]
pub struct Wait {
    pub site: Site,
    pub span: Span,
    pub law: Law,
    pub redraw: bool,
    /// The firing count and `times` of its rule. Once that is used up, the wait matters no more.
    pub lapses: Option<(Cell, u32)>,
}

/// A `<chance>` that can go either way.
#[derive(Clone, Debug)]
pub struct Chance {
    pub site: Site,
    pub p: f64,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub origin: Origin,
    pub cell: Cell,
    pub min: i64,
    pub max: i64,
    pub initial: i64,
    /// See [`petriplot_syntax::plot::Variable::values`].
    pub values: Arc<[String]>,
}

impl Variable {
    pub fn range(&self) -> Interval {
        Interval::new(self.min, self.max)
    }

    /// The name of `value`, or else the number.
    pub fn show(&self, value: i64) -> String {
        let index = value.checked_sub(self.min).and_then(|index| usize::try_from(index).ok());
        index
            .and_then(|index| self.values.get(index))
            .map_or_else(|| value.to_string(), Clone::clone)
    }
}

#[derive(Clone, Debug)]
pub struct Will {
    pub origin: Origin,
    pub site: Site,
    /// The event or the fact that this is, if it is the game's and not the player's.
    pub call: Option<Call>,
    /// Whether it stands for one of the director's moves.
    pub is_directors: bool,
    /// For a choice or a road: the number that it shares with its rivals.
    pub choice_group: Option<usize>,
}

impl Will {
    pub fn is_players(&self) -> bool {
        self.call.is_none() && !self.is_directors
    }

    /// A fact stays on when a rule that names it fires.
    pub fn is_fact(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.sort == Sort::Fact)
    }
}

#[derive(Clone, Debug)]
pub struct Conflict {
    pub origin: Origin,
    pub site: Site,
    pub between: Vec<Id<Rule>>,
    pub resolve: Resolve,
    pub tests: Vec<Test>,
}

/// An ending or a `never`. Its tests use no will and no luck.
#[derive(Clone, Debug)]
pub struct Goal {
    pub origin: Origin,
    pub tests: Vec<Test>,
    pub says: Vec<Id<Effect>>,
}

/// The claim that some play comes to `aim` from every state in which the story goes on and
/// `during` holds. Its tests use no will and no luck.
#[derive(Clone, Debug)]
pub struct Possibility {
    pub origin: Origin,
    pub during: Vec<Test>,
    pub aim: Aim,
    /// Whether it is not written, but says that the episode of this name can stop while it runs.
    pub is_episode: bool,
}

#[derive(Clone, Debug)]
pub enum Aim {
    /// The story ends with this.
    Ending(Id<Goal>),
    /// These hold together in some state, which may be the first or the last.
    Tests(Vec<Test>),
}

impl Possibility {
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.during.iter().chain(match &self.aim {
            Aim::Ending(_) => &[][..],
            Aim::Tests(tests) => tests,
        })
    }
}

impl Net {
    /// Every test of the plot, the inner ones too.
    pub fn each_test<'a>(&'a self, mut visit: impl FnMut(&'a Test)) {
        let of_rules = self.rules.iter().flat_map(Rule::tests);
        let of_conflicts = self.conflicts.iter().flat_map(|conflict| &conflict.tests);
        let of_goals = self.endings.iter().chain(self.nevers.iter()).flat_map(|goal| &goal.tests);
        let of_players = self.players.iter().flat_map(|player| player.written.tests());
        let of_goals = of_goals.chain(self.possibilities.iter().flat_map(Possibility::tests));
        for test in of_rules.chain(of_conflicts).chain(of_goals).chain(of_players) {
            test.walk(&mut |test, _| visit(test));
        }
    }
}

/// Something that the author named.
pub trait Named {
    fn origin(&self) -> &Origin;

    fn name(&self) -> &str {
        &self.origin().name
    }

    /// What people are shown.
    fn title(&self) -> &str {
        self.origin().title()
    }
}

macro_rules! named {
    ($($type:ty),*) => {$(
        impl Named for $type {
            fn origin(&self) -> &Origin {
                &self.origin
            }
        }
    )*};
}
named!(Container, Variable, Will, Rule, Conflict, Goal, Possibility, Player);

/// A token of this kind as an author would speak of it: `hero, wary, gold 3`.
impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.token, &self.state) {
            (Some(token), Some(state)) => write!(f, "{token}, {state}"),
            (Some(word), None) | (None, Some(word)) => f.write_str(word),
            (None, None) => f.write_str(&self.colour),
        }?;
        self.fields.iter().try_for_each(|(field, value)| write!(f, ", {field} {value}"))
    }
}
