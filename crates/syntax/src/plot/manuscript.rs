//! The syntax tree of a plot. `docs/format.md` says what each part means.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::glossary::Glossary;
use super::visit::Kind;
use super::{
    Acting, Call, Clock, DONE, Expression, Field, Length, Line, Order, Query, Role, Situation,
    StorySetting, Taste, Timing, With, World,
};
use crate::source::{Intended, Problem, Span};

/// A plot as it was written or imported. Names are not yet resolved, and each part has its span.
#[derive(Clone, Debug, Default)]
pub struct Manuscript {
    pub name: String,
    pub span: Span,
    pub firing: Firing,
    /// Each step is one will, and time stands still without one.
    pub turns: bool,
    /// Imported from a Petri net, so not a story: its endings do not stop a count of its states,
    /// and it is spared the advice meant for authors.
    pub bare_net: bool,
    /// Made by an importer that gives its own warnings, so the usual ones are left out.
    pub is_generated: bool,
    /// What the game offers. Only a final plot has one.
    pub world: Option<World>,
    /// The file that a final plot was converted from, as seen from its own folder.
    pub draft: Option<String>,
    pub clock: Clock,
    /// The weights by which stories are scored. Only a plot with a `<director>` has them.
    pub taste: Option<Taste>,
    /// Its places and people. Empty once they are lowered.
    pub setting: StorySetting,
    /// Empty until the plot is lowered.
    pub glossary: Glossary,
    pub colours: Vec<Colour>,
    pub variables: Vec<Variable>,
    pub values: Vec<NamedValue>,
    pub waits: Vec<NamedWait>,
    pub wills: Vec<Will>,
    pub containers: Vec<Container>,
    /// Actions and container triggers alike, in the order of the file.
    pub rules: Vec<Rule>,
    pub fires: Vec<Fire>,
    pub conflicts: Vec<Conflict>,
    pub endings: Vec<Goal>,
    pub nevers: Vec<Goal>,
    pub possibles: Vec<Possible>,
    pub players: Vec<Player>,
    /// The episodes that were inlined, each before those nested in it.
    pub episodes: Vec<Episode>,
    /// Names that older saves may hold, of parts that are gone for good.
    pub retired: Vec<(Kind, Name)>,
    /// The start tags of the declarations in which a warning is answered, for writing that again.
    pub intended: Intended,
}

/// One use of another file. All that it declares has the episode's name and a `.` in front.
#[derive(Clone, Debug)]
pub struct Episode {
    pub name: Name,
    pub label: Option<String>,
    pub endings: Vec<String>,
}

/// A name where it is declared or used.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
    /// Where it is declared: what older saves may call it.
    pub was: Option<Box<str>>,
}

impl Name {
    pub fn new(text: &str, span: Span) -> Self {
        Self { text: Self::normal(text), span, was: None }
    }

    /// The form in which names are compared.
    pub fn normal(text: &str) -> String {
        if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
    }

    /// Whether `c` may stand in a name.
    pub fn allows(c: char) -> bool {
        unicode_ident::is_xid_continue(c) || c == '-' || c == '.'
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Firing {
    #[default]
    All,
    One,
}

#[derive(Clone, Debug, Default)]
pub struct Colour {
    pub name: Name,
    pub label: Option<String>,
    pub states: Vec<Name>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub label: Option<String>,
    pub min: i64,
    pub max: i64,
    pub initial: i64,
    /// What to call its values, from `min` up. Empty if they are plain numbers.
    pub values: Arc<[String]>,
}

/// An expression with a name, which stands in others as a variable does.
#[derive(Clone, Debug)]
pub struct NamedValue {
    pub name: Name,
    pub label: Option<String>,
    pub is: Expression<Name>,
}

#[derive(Clone, Debug)]
pub struct Will {
    pub name: Name,
    pub label: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Container {
    pub name: Name,
    pub label: Option<String>,
    pub is_actor: bool,
    pub colour: Option<Name>,
    pub tokens: Vec<Tokens>,
}

/// Some tokens of one container: either tokens to make, or a pattern to match.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub span: Span,
    pub container: Name,
    pub token: Option<Name>,
    pub colour: Option<Name>,
    pub state: Option<Name>,
    /// Only in a pattern.
    pub age: Option<Wait>,
    /// Only in a pattern: its `where`.
    pub filter: Option<Expression<Name>>,
    /// Only in a take: its `as`.
    pub called: Option<Name>,
    /// For tokens that are made or moved.
    pub with: With,
    pub count: u32,
}

impl Tokens {
    /// `count` tokens of `container`, with nothing more said of them.
    pub fn of(container: Name, count: u32, span: Span) -> Self {
        Self { span, container, count, ..Self::default() }
    }
}

/// The value of an `age`, `reached` or `before`.
#[derive(Clone, Debug)]
pub struct Wait {
    pub span: Span,
    /// The `<wait>` that this is a copy of. All tests that name one share its draw.
    pub name: Option<Name>,
    pub timing: Timing,
    pub redraw: bool,
}

#[derive(Clone, Debug)]
pub struct NamedWait {
    pub name: Name,
    pub label: Option<String>,
    pub wait: Wait,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub span: Span,
    pub condition: Condition,
}

/// What a [`Test`] asks.
#[derive(Clone, Debug)]
pub enum Condition {
    Has(Box<Tokens>),
    Lacks(Box<Tokens>),
    Reached(Wait),
    Before(Wait),
    Will(Name),
    World(Box<Query>),
    Situation(Box<Situation>),
    Fired { rule: Name, times: u32 },
    Chance(f64),
    If(Expression<Name>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub name: Name,
    pub span: Span,
    pub label: Option<String>,
    /// The container whose `<generate>` or `<consume>` this is. None for an action.
    pub trigger_of: Option<Name>,
    /// The rule whose `<outcome>` this is. Its weight is then its probability.
    pub outcome_of: Option<Name>,
    pub times: Option<u32>,
    pub weight: Weight,
    pub priority: i32,
    pub is_instant: bool,
    /// For an instant rule: it may test fixed ages and times, and sees them as an ending does.
    pub is_timed: bool,
    /// Bookkeeping, which games are not told of and reports leave out.
    pub is_hidden: bool,
    pub role: Option<Box<Role>>,
    pub acting: Option<Box<Acting>>,
    pub orders: Vec<Order>,
    pub tests: Vec<Test>,
    pub takes: Vec<Take>,
    pub clears: Vec<Tokens>,
    pub puts: Vec<Tokens>,
    pub body: Vec<Statement>,
}

impl Rule {
    /// Its name, and for an outcome only the part after its owner's.
    pub fn short_name(&self) -> &str {
        let name = self.name.text.as_str();
        let after = |owner: &str| name.strip_prefix(owner)?.strip_prefix('.');
        // An action that takes time draws its outcome at its end.
        let after =
            |owner: &Name| after(&owner.text).or_else(|| after(owner.text.strip_suffix(DONE)?));
        self.outcome_of.as_ref().and_then(after).unwrap_or(name)
    }
}

#[derive(Clone, Debug)]
pub enum Weight<Variable = Name> {
    Fixed(f64),
    /// While it is not above 0 the rule is not ready.
    Varying(Expression<Variable>),
}

impl Default for Weight {
    fn default() -> Self {
        Self::Fixed(1.0)
    }
}

/// A `<take>`, or a `<move>` if the tokens go on.
#[derive(Clone, Debug)]
pub struct Take {
    pub tokens: Tokens,
    pub onward: Option<Onward>,
}

/// Where a `<move>` sends its tokens.
#[derive(Clone, Debug)]
pub struct Onward {
    pub to: Name,
    pub becomes: Option<Name>,
}

/// What a rule does at its turn, in order.
#[derive(Clone, Debug)]
pub enum Statement {
    Set { variable: Name, to: Expression<Name> },
    Say(Line),
    Effect(Call),
    When { test: Expression<Name>, then: Vec<Statement>, otherwise: Vec<Statement> },
    Require { span: Span, test: Expression<Name> },
    Stop,
}

/// A container's `<fire>`: one of the conditions under which an action may fire.
#[derive(Clone, Debug)]
pub struct Fire {
    pub span: Span,
    pub action: Name,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug)]
pub struct Conflict {
    pub span: Span,
    pub label: Option<String>,
    pub between: Vec<Name>,
    pub resolve: Resolve,
    pub tests: Vec<Test>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resolve {
    First,
    #[default]
    Random,
    Ask,
}

/// An ending or a `never`.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    pub name: Name,
    pub span: Span,
    pub label: Option<String>,
    pub tests: Vec<Test>,
    pub says: Vec<Line>,
    /// For an ending, in how many of its stories the director is to bring it about, from 0 to 1.
    pub share: Option<f64>,
}

/// A `<possible>`: the claim that its aim can still be reached wherever its tests hold.
#[derive(Clone, Debug)]
pub struct Possible {
    pub name: Name,
    pub label: Option<String>,
    pub tests: Vec<Test>,
    /// The aim is this ending, or else a state in which the tests of its `<reach>` hold.
    pub ending: Option<Name>,
    pub reach: Vec<Test>,
}

#[derive(Clone, Debug)]
pub struct Player {
    pub name: Name,
    pub label: Option<String>,
    /// The ending that it plans for.
    pub aims: Option<Name>,
    /// How likely it then is to get an action wrong, and how long it takes over each.
    pub slips: Option<f64>,
    pub reaction: Option<Length>,
    /// It explores, and acts this often.
    pub pace: Option<Length>,
    pub wants: Vec<Want>,
}

/// How often a simulated player has a will on, while some tests hold.
#[derive(Clone, Debug)]
pub struct Want {
    pub will: Name,
    pub often: Often,
    pub tests: Vec<Test>,
}

#[derive(Clone, Copy, Debug)]
pub enum Often {
    /// In each step, with this probability.
    EachStep(f64),
    Rate {
        times: f64,
        per: Length,
    },
}

impl Goal {
    /// `owner` is such as "an ending", and `what` such as "a will".
    pub fn cannot_test(owner: &str, what: &str, span: Span) -> Problem {
        Problem::error(span, format!("{owner} cannot test {what}"))
            .hint(r#"put that test in an action, and test <fired action="…"/> here"#)
    }
}

impl Condition {
    /// The tests inside an `<all>`, an `<any>` or a `<not>`.
    pub fn parts(&self) -> &[Test] {
        match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::Not(part) => std::slice::from_ref(part),
            Self::Has(_)
            | Self::Lacks(_)
            | Self::Reached(_)
            | Self::Before(_)
            | Self::Will(_)
            | Self::World(_)
            | Self::Situation(_)
            | Self::Fired { .. }
            | Self::Chance(_)
            | Self::If(_) => &[],
        }
    }

    pub fn situation(&self) -> Option<&Situation> {
        if let Self::Situation(situation) = self { Some(situation) } else { None }
    }

    /// Whether it is a `<time>` that recurs.
    pub fn is_window(&self) -> bool {
        matches!(self.situation(), Some(Situation::Window(_)))
    }

    /// What has a say in it besides the state, such as "a will", not counting its parts.
    pub fn beyond_state(&self) -> Option<&'static str> {
        match self {
            Self::Will(_) => Some("a will"),
            Self::World(_) => Some("the world"),
            Self::Chance(_) => Some("a chance"),
            Self::Has(_)
            | Self::Lacks(_)
            | Self::Reached(_)
            | Self::Before(_)
            | Self::Situation(_)
            | Self::Fired { .. }
            | Self::If(_)
            | Self::All(_)
            | Self::Any(_)
            | Self::Not(_) => {
                (!matches!(self.wait()?.timing, Timing::Exactly(_))).then_some("a distribution")
            }
        }
    }

    /// The age or the time that it tests, not counting its parts.
    pub fn wait(&self) -> Option<&Wait> {
        match self {
            Self::Has(tokens) | Self::Lacks(tokens) => tokens.age.as_ref(),
            Self::Reached(time) | Self::Before(time) => Some(time),
            Self::Will(_)
            | Self::World(_)
            | Self::Situation(_)
            | Self::Fired { .. }
            | Self::Chance(_)
            | Self::If(_)
            | Self::All(_)
            | Self::Any(_)
            | Self::Not(_) => None,
        }
    }
}

impl Statement {
    /// Whether it only tells the game something, and so has no bearing on what can happen.
    pub fn is_output(&self) -> bool {
        match self {
            Self::Say(_) | Self::Effect(_) => true,
            Self::Set { .. } | Self::When { .. } | Self::Require { .. } | Self::Stop => false,
        }
    }
}

impl Test {
    /// `tests`, and the inner ones too.
    pub fn all_in<'a>(tests: impl IntoIterator<Item = &'a Self>) -> impl Iterator<Item = &'a Self> {
        let mut left = Vec::from_iter(tests);
        std::iter::from_fn(move || {
            let test = left.pop()?;
            left.extend(test.condition.parts());
            Some(test)
        })
    }
}

impl Manuscript {
    /// Every test of the plot, the inner ones too.
    pub fn each_test(&self, visit: impl FnMut(&Test)) {
        let mut left: Vec<&Test> = self.rules.iter().flat_map(|rule| &rule.tests).collect();
        left.extend(self.rules.iter().filter_map(Rule::lasting).flat_map(|it| &it.throughout));
        left.extend(self.setting.roads.iter().flat_map(|road| &road.rule.tests));
        left.extend(self.fires.iter().flat_map(|fire| &fire.tests));
        left.extend(self.conflicts.iter().flat_map(|conflict| &conflict.tests));
        left.extend(self.endings.iter().chain(&self.nevers).flat_map(|goal| &goal.tests));
        left.extend(self.possibles.iter().flat_map(|it| it.tests.iter().chain(&it.reach)));
        left.extend(self.players.iter().flat_map(|it| &it.wants).flat_map(|want| &want.tests));
        Test::all_in(left).for_each(visit);
    }

    /// Appends all the parts of `other`.
    pub fn absorb(&mut self, mut other: Self) {
        self.setting.absorb(std::mem::take(&mut other.setting));
        self.taste = self.taste.or(other.taste);
        other.intended.iter().for_each(|(slip, tag)| self.intended.add(slip, tag));
        macro_rules! append {
            ($($list:ident),*; $($setting:ident),*) => {
                let Self { $($list,)* $($setting: _,)* } = other;
                $(self.$list.extend($list);)*
            };
        }
        append!(
            colours, variables, values, waits, wills, containers, rules, fires, conflicts, endings, nevers,
            possibles, players, episodes, retired;
            name, span, firing, turns, bare_net, is_generated, world, draft, clock, taste, intended,
            setting, glossary
        );
    }
}
