//! Typed commands, for a plot of turns.

use petriplot_analysis::debugger::Node;
use petriplot_engine::net::{Id, Named, Will};
use petriplot_syntax::plot::Name;
use petriplot_syntax::source::nearest;

use super::app::App;
use super::dialog::edit;
use super::keys::Command;
use super::selection::Pane;

#[derive(Default)]
pub struct Prompt {
    pub is_open: bool,
    pub text: String,
    /// What has been entered, and how far back in that the text is from.
    pub history: Vec<String>,
    pub back: usize,
}

/// The interpreter's own words. A game may take them over.
const OWN_WORDS: [(&str, Command); 6] = [
    ("help", Command::Help),
    ("undo", Command::Back),
    ("restart", Command::Restart),
    ("hint", Command::PickAim),
    ("save", Command::SaveTrace),
    ("quit", Command::Quit),
];

/// As commands are compared: whatever the case and the spacing.
fn plain(text: &str) -> String {
    Name::normal(&text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()).to_string()
}

impl App {
    /// The command that is left for the rest of the screen.
    pub(super) fn steer_prompt(&mut self, command: Command) -> Option<Command> {
        match command {
            Command::Type('?') if self.prompt.text.is_empty() => return Some(Command::Help),
            Command::Enter => return self.submit(),
            Command::Complete => self.complete(),
            Command::Move(by @ (-1 | 1)) => {
                let Prompt { text, history, back, .. } = &mut self.prompt;
                *back = back.saturating_add_signed(-by).min(history.len());
                *text = history.get(history.len() - *back).cloned().unwrap_or_default();
            }
            Command::Escape => self.prompt.is_open = false,
            Command::Move(by) => return self.steer_prompt(Command::Scroll(Pane::Story, by)),
            Command::Select(Pane::Wills, index) => {
                let Some(Node::Will(will)) = self.rows(Pane::Wills).get(index).copied()? else {
                    return None;
                };
                self.prompt.text.clear();
                return Some(Command::Toggle(will));
            }
            Command::Select(..) | Command::Scroll(..) | Command::Show(_) => {
                (self.prompt.is_open, self.prompt.text) = (false, String::new());
                return Some(command);
            }
            _ => return Some(command).filter(|_| !edit(&mut self.prompt.text, command)),
        }
        None
    }

    /// The commands that start with what is typed. Those that would be refused come only if there
    /// is no other.
    pub(super) fn completions(&self) -> Vec<(Id<Will>, String)> {
        let mut typed = plain(&self.prompt.text);
        if self.prompt.text.ends_with(' ') && !typed.is_empty() {
            typed.push(' ');
        }
        let spelt = |id: Id<Will>| {
            let will = &self.net().wills[id];
            let mut spellings = [will.name(), will.origin.title()].map(plain).into_iter();
            Some((id, spellings.find(|it| it.starts_with(&typed))?))
        };
        let (usable, idle): (Vec<_>, _) = (self.wills().filter_map(spelt))
            .partition(|(will, _)| self.digest.idle[will.index()].is_none());
        if usable.is_empty() { idle } else { usable }
    }

    /// As far as the completions agree. If that is no further, it lists them.
    fn complete(&mut self) {
        let found: Vec<String> = self.completions().into_iter().map(|(_, text)| text).collect();
        let Some(mut shared) = found.first().cloned() else { return };
        while !found.iter().all(|it| it.starts_with(&shared)) {
            shared.pop();
        }
        if found.len() > 1 {
            self.say(found.join(" · "));
        }
        self.prompt.text = shared;
    }

    fn submit(&mut self) -> Option<Command> {
        let (typed, completions) = (plain(&self.prompt.text), self.completions());
        if typed.is_empty() {
            self.ask();
            return None;
        }
        self.prompt.history.push(std::mem::take(&mut self.prompt.text));
        self.prompt.back = 0;
        let wills = &self.net().wills;
        let by = |spelling: fn(&Will) -> &str| {
            wills.ids().find(|&it| plain(spelling(&wills[it])) == typed)
        };
        let exact = by(Named::name).or_else(|| by(|will| will.origin.title())).map(Command::Toggle);
        let own = OWN_WORDS.iter().find(|(word, _)| *word == typed).map(|&(_, command)| command);
        let complaint = match (exact.or(own), &completions[..]) {
            (Some(command), _) => return Some(command),
            (None, &[(will, _)]) => return Some(Command::Toggle(will)),
            (None, []) => match nearest(&typed, self.wills().map(|it| wills[it].name())) {
                Some(meant) => format!("There is no command “{typed}”. Did you mean “{meant}”?"),
                None => format!("There is no command “{typed}”. Tab lists them."),
            },
            (None, several) => {
                let several: Vec<&str> = several.iter().map(|(_, text)| text.as_str()).collect();
                format!("Which one? {}", several.join(" · "))
            }
        };
        self.say(complaint);
        None
    }
}
