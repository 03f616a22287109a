//! The boxes that open over the screen. The clock stands still while one is open.

use petriplot_analysis::debugger::Node;
use petriplot_engine::net::{Net, Statement};
use petriplot_render::report::text::padded;

use super::app::App;
use super::keys::{Command, LETTERS, OTHERS};

pub enum Dialog {
    Text {
        title: String,
        lines: Vec<String>,
        scroll: usize,
    },
    Pick(Pick),
    /// A name that `is_fresh` is a suggestion, which typing replaces.
    Save {
        is_test: bool,
        name: String,
        is_fresh: bool,
        may_replace: bool,
    },
}

pub struct Pick {
    pub title: String,
    /// None if the choices are picked by number.
    pub query: Option<String>,
    choices: Vec<Choice>,
    /// Among those that match.
    pub index: usize,
}

pub struct Choice {
    pub text: String,
    pub detail: String,
    command: Command,
}

impl Choice {
    pub fn new(text: String, command: Command) -> Self {
        Self { text, detail: String::new(), command }
    }

    pub fn of(net: &Net, node: Node, command: Command) -> Self {
        let (origin, mut said) = (node.origin(net), None);
        if let Node::Action(rule) = node {
            net.rules[rule].each_statement(|statement| {
                if let Statement::Effect(effect) = statement {
                    said.get_or_insert(net.effects[*effect].text.as_str());
                }
            });
        }
        let words = origin.label.as_deref().or(said);
        let (text, detail) = match (command, words) {
            (Command::Answer(_), _) => (origin.title(), said.unwrap_or_default().into()),
            (Command::Show(_), Some(words)) => (&*origin.name, format!("{}: {words}", node.noun())),
            (Command::Show(_), None) => (&*origin.name, node.noun().into()),
            _ => (&*origin.name, words.unwrap_or_default().into()),
        };
        Self { text: text.into(), detail, command }
    }
}

impl Pick {
    /// Those with every word of the query, the closest names first.
    pub fn matches(&self) -> Vec<&Choice> {
        let query = self.query.as_deref().unwrap_or_default().trim().to_lowercase();
        let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
        let rank = |choice: &Choice| {
            let text = choice.text.to_lowercase();
            let whole = format!("{text} {}", choice.detail.to_lowercase());
            let ranks = [
                text == query,
                text.starts_with(&query),
                has_all(&text),
                whole.contains(&query),
                has_all(&whole),
            ];
            ranks.iter().position(|&fits| fits)
        };
        let mut ranked: Vec<_> =
            self.choices.iter().filter_map(|it| Some((rank(it)?, it))).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, choice)| choice).collect()
    }
}

impl Dialog {
    pub fn text(title: &str, text: String) -> Self {
        Self::Text { title: title.into(), lines: text.lines().map(Into::into).collect(), scroll: 0 }
    }

    pub fn numbered(title: &str, choices: Vec<Choice>) -> Self {
        Self::Pick(Pick { title: title.into(), query: None, choices, index: 0 })
    }

    pub fn searchable(title: &str, choices: Vec<Choice>) -> Self {
        Self::Pick(Pick { title: title.into(), query: Some(String::new()), choices, index: 0 })
    }

    /// In two columns, which fit 80 by 24.
    pub fn help() -> Self {
        let row = |key: &str, help: &str| format!(" {} {help}", padded(key, 5));
        let group = |index: usize| {
            let (heading, keys) = LETTERS[index];
            let name = |key: char| if key == ' ' { "Space".into() } else { key.to_string() };
            let rows = keys.iter().map(move |&(key, _, help)| row(&name(key), help));
            std::iter::once(heading.to_owned()).chain(rows)
        };
        let others = OTHERS.iter().map(|(key, help)| format!(" {} {help}", padded(key, 7)));
        let left: Vec<_> =
            ["Play".into()].into_iter().chain(others).chain(group(1)).chain(group(3)).collect();
        let right = group(0).chain(group(2)).chain(std::iter::repeat(String::new()));
        let lines = left.iter().zip(right).map(|(left, right)| padded(left, 39) + &right).collect();
        Self::Text { title: "Keys (the mouse works too)".into(), lines, scroll: 0 }
    }

    pub fn takes_text(&self) -> bool {
        matches!(self, Self::Save { .. } | Self::Pick(Pick { query: Some(_), .. }))
    }
}

/// Whether `command` is one that changes a line of text.
pub fn edit(text: &mut String, command: Command) -> bool {
    match command {
        Command::Type(c) => text.push(c),
        Command::Erase => _ = text.pop(),
        Command::EraseAll => text.clear(),
        _ => return false,
    }
    true
}

/// `index` moved `by` so many, within a list of `len`.
pub fn moved(index: usize, by: isize, len: usize) -> usize {
    index.saturating_add_signed(by).min(len.saturating_sub(1))
}

impl App {
    /// The command that is left for the screen under the dialog.
    pub(super) fn steer_dialog(&mut self, command: Command) -> Option<Command> {
        if command == Command::Suspend {
            return Some(command);
        }
        let mut dialog = self.dialog.take()?;
        match (&mut dialog, command) {
            (Dialog::Text { .. }, Command::Enter | Command::Quit | Command::Help) => return None,
            (_, Command::Escape) => return None,
            (_, Command::Quit | Command::Interrupt) => return Some(command),
            (Dialog::Text { lines, scroll, .. }, Command::Move(by)) => {
                *scroll = moved(*scroll, by, lines.len())
            }
            (Dialog::Text { .. }, Command::Edit) => return Some(command),
            (Dialog::Text { .. }, _) => return None,

            (Dialog::Pick(pick), Command::Move(by)) => {
                pick.index = moved(pick.index, by, pick.matches().len())
            }
            (Dialog::Pick(pick), _) => {
                let picked = match command {
                    Command::Enter => Some(pick.index),
                    Command::Choose(index) | Command::Number(index) => Some(index),
                    _ => None,
                };
                if let Some(choice) = picked.and_then(|it| pick.matches().get(it).copied()) {
                    return Some(choice.command);
                } else if pick.query.as_mut().is_some_and(|query| edit(query, command)) {
                    pick.index = 0;
                }
            }

            (Dialog::Save { is_test, name, may_replace, .. }, Command::Enter) => {
                if !name.trim().is_empty() {
                    if self.save(name.trim(), *is_test, *may_replace) {
                        return None;
                    }
                    *may_replace = true;
                }
            }
            (Dialog::Save { name, is_fresh, may_replace, .. }, _) => {
                if std::mem::take(is_fresh) && matches!(command, Command::Type(_)) {
                    name.clear();
                }
                *may_replace &= !edit(name, command);
            }
        }
        self.dialog = Some(dialog);
        None
    }
}
