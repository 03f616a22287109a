//! From keys to commands. The help is made from the same table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use petriplot_analysis::debugger::Node;
use petriplot_engine::net::{Goal, Id, Rule, Will};
use petriplot_engine::trace::Luck;
use petriplot_syntax::plot::Step;

use super::arcs::Side;
use super::selection::Pane;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    RunOrPause,
    Step,
    NextFiring,
    PickGoal,
    RunUntil(Id<Rule>),
    RunToEnd,
    Faster,
    Slower,

    /// One of [`WILL_KEYS`].
    Number(usize),
    Toggle(Id<Will>),
    Answer(Id<Rule>),
    PickLuck,
    Force(Step, Luck),
    Back,
    Undo,
    Restart,
    NewSeed,

    NextPane(isize),
    Select(Pane, usize),
    /// By so many rows, in whatever has the cursor.
    Move(isize),
    Scroll(Pane, isize),
    ScrollWhy(isize),
    Walk(Side),
    Enter,
    Escape,
    Search,
    ViewNet,
    Show(Node),
    Choose(usize),

    PickAim,
    Aim(Id<Goal>),
    NextPlayer,
    HideIdleWills,
    SaveTrace,
    SaveTest,
    Problems,
    Edit,
    Suspend,
    Help,
    Quit,
    /// Quits from within any dialog.
    Interrupt,

    StartTyping,
    Type(char),
    Erase,
    EraseAll,
    Complete,
}

/// What the keys go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Keys,
    /// A line of text takes the letters.
    Typing,
}

/// In the order of the wills. Those after the last are reached by the cursor, or by a search.
pub const WILL_KEYS: &str = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ";

const PAGE: isize = 10;
const ALL_THE_WAY: isize = isize::MAX / 2;

/// A heading, and under it each key, its command and its help.
pub type Group = (&'static str, &'static [(char, Command, &'static str)]);

pub const LETTERS: [Group; 4] = [
    (
        "Time",
        &[
            (' ', Command::RunOrPause, "run or pause"),
            ('.', Command::Step, "one step"),
            ('n', Command::NextFiring, "to the next firing"),
            ('g', Command::PickGoal, "go until an action fires"),
            ('e', Command::RunToEnd, "to the end"),
            ('+', Command::Faster, "faster"),
            ('-', Command::Slower, "slower"),
        ],
    ),
    (
        "Play it differently",
        &[
            ('b', Command::Back, "back to before the last line"),
            ('r', Command::Restart, "restart with the same luck"),
            ('d', Command::NewSeed, "restart with new dice"),
            ('u', Command::Undo, "undo a rewind or restart"),
            ('f', Command::PickLuck, "force a piece of luck"),
        ],
    ),
    (
        "Ask",
        &[
            ('/', Command::Search, "why not? Find anything by name"),
            ('v', Command::ViewNet, "view the net at the selection"),
            ('h', Command::PickAim, "a hint towards an ending"),
            ('p', Command::NextPlayer, "odds for the next player"),
            ('a', Command::HideIdleWills, "all wills, or the usable ones"),
            (']', Command::ScrollWhy(3), "scroll “why not?” down"),
            ('[', Command::ScrollWhy(-3), "scroll it up"),
        ],
    ),
    (
        "Files",
        &[
            ('s', Command::SaveTrace, "save a trace"),
            ('t', Command::SaveTest, "save a test"),
            ('o', Command::Edit, "open the selection in $EDITOR"),
            ('x', Command::Problems, "the plot's errors and warnings"),
            ('?', Command::Help, "this help"),
            ('q', Command::Quit, "quit"),
        ],
    ),
];

/// The help for the keys that are not in [`LETTERS`].
pub const OTHERS: [(&str, &str); 7] = [
    ("1-0 A-Z", "turn a will on or off"),
    ("Tab", "the next pane"),
    ("↑ ↓", "select, and see why not"),
    ("Enter", "rewind to a line; use a row"),
    ("← →", "walk the net"),
    ("Esc", "stop, close, deselect"),
    ("i", "type commands (plots of turns)"),
];

pub fn command(key: KeyEvent, mode: Mode) -> Option<Command> {
    // Some keyboards need AltGr, which is both of these, for plain characters.
    let chord = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
    Some(match (key.code, mode) {
        (KeyCode::Char('c' | 'd'), _) if chord == KeyModifiers::CONTROL => Command::Interrupt,
        (KeyCode::Char('u' | 'w'), _) if chord == KeyModifiers::CONTROL => Command::EraseAll,
        (KeyCode::Char('z'), _) if chord == KeyModifiers::CONTROL => Command::Suspend,
        (KeyCode::Char('h'), _) if chord == KeyModifiers::CONTROL => Command::Erase,
        (KeyCode::Char('j'), _) if chord == KeyModifiers::CONTROL => Command::Enter,
        (KeyCode::Char(_), _) if chord.bits().count_ones() == 1 => return None,
        (KeyCode::Char(c), Mode::Typing) => Command::Type(c),
        (KeyCode::Char(c), Mode::Keys) => return letter(c),
        (KeyCode::Tab, Mode::Typing) => Command::Complete,
        (KeyCode::Tab, Mode::Keys) => Command::NextPane(1),
        (KeyCode::BackTab, Mode::Keys) => Command::NextPane(-1),
        (KeyCode::Up, _) => Command::Move(-1),
        (KeyCode::Down, _) => Command::Move(1),
        (KeyCode::PageUp, _) => Command::Move(-PAGE),
        (KeyCode::PageDown, _) => Command::Move(PAGE),
        (KeyCode::Home, _) => Command::Move(-ALL_THE_WAY),
        (KeyCode::End, _) => Command::Move(ALL_THE_WAY),
        (KeyCode::Left, Mode::Keys) => Command::Walk(Side::Before),
        (KeyCode::Right, Mode::Keys) => Command::Walk(Side::After),
        (KeyCode::Enter, _) => Command::Enter,
        (KeyCode::Esc, _) => Command::Escape,
        (KeyCode::Backspace, _) => Command::Erase,
        (KeyCode::F(1), _) => Command::Help,
        _ => return None,
    })
}

fn letter(c: char) -> Option<Command> {
    match c {
        '=' => Some(Command::Faster),
        'w' => Some(Command::Search),
        'j' => Some(Command::Move(1)),
        'k' => Some(Command::Move(-1)),
        'i' => Some(Command::StartTyping),
        _ => {
            let bound = LETTERS.iter().flat_map(|group| group.1).find(|binding| binding.0 == c);
            let will = || WILL_KEYS.find(c).map(Command::Number);
            bound.map(|binding| binding.1).or_else(will)
        }
    }
}
