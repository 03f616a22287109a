//! What each command does.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use petriplot_analysis::debugger::{Node, Note, Session, Status, Target, Voice};
use petriplot_engine::net::{Id, Named, Will};
use petriplot_engine::trace::Act;
use petriplot_syntax::form::Form;
use petriplot_syntax::plot::Sort;
use petriplot_syntax::source::FileId;

use super::app::App;
use super::dialog::{Choice, Dialog};
use super::handover::Handover;
use super::keys::{self, Command, Mode};
use super::selection::{Pane, Walk};

/// So many rewinds can be undone.
const MOST_UNDONE: usize = 20;

impl App {
    pub(super) fn press(&mut self, key: KeyEvent) {
        // An Esc with a key hard on its heels comes through a terminal as Alt and that key.
        if key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT
            && matches!(key.code, KeyCode::Char(_))
        {
            self.press(KeyCode::Esc.into());
            return self.press(key.code.into());
        }
        let is_typing = self.dialog.as_ref().map_or(self.prompt.is_open, Dialog::takes_text);
        if let Some(command) = keys::command(key, if is_typing { Mode::Typing } else { Mode::Keys })
        {
            self.obey(command);
        }
    }

    pub(super) fn obey(&mut self, command: Command) {
        self.note = None;
        let command = match self.dialog {
            Some(_) => self.steer_dialog(command),
            None if self.prompt.is_open => self.steer_prompt(command),
            None => Some(command),
        };
        if let Some(command) = command {
            self.perform(command);
        }
        self.work();
    }

    fn perform(&mut self, command: Command) {
        let (clock, now) = (self.net().clock, self.session.now());
        match command {
            Command::RunOrPause if self.pace.is_running || self.is_busy() => self.stop(),
            Command::RunOrPause => self.pace.is_running = self.can_let_time_pass(),
            Command::Step => self.send(Target::Until(now + 1)),
            Command::NextFiring => self.send(Target::NextFiring),
            Command::PickGoal => self.pick_goal(),
            Command::RunUntil(rule) => self.send(Target::Fires(rule)),
            Command::RunToEnd => self.send(Target::End),
            Command::Faster => self.pace.shift(clock, true),
            Command::Slower => self.pace.shift(clock, false),

            Command::Number(index) => {
                let will = self.wills().nth(index);
                will.into_iter().for_each(|will| self.toggle(will));
            }
            Command::Toggle(will) => self.toggle(will),
            Command::Answer(rule) => self.session.make(Act::Answer(rule)),
            Command::PickLuck => self.pick_luck(),
            Command::Force(step, luck) if step == now => self.session.make(Act::Force(luck)),
            Command::Force(step, luck) => self.send(Target::Force(step, luck)),
            Command::Back => self.back(),
            Command::Undo => self.undo(),
            Command::Restart => self.restart(self.session.playback.seed()),
            Command::NewSeed => self.restart(rand::random_range(0..1_000_000)),

            Command::NextPane(by) => self.next_pane(by),
            Command::Select(pane, index) => self.select(pane, index),
            Command::Move(by) => self.move_cursor(by),
            Command::Scroll(pane, by) => self.scroll(pane, by),
            Command::ScrollWhy(by) => self.scroll_why(by),
            Command::Walk(side) => self.walk_to(side),
            Command::Erase => self.walk_back(),
            Command::Enter => self.enter(),
            Command::Escape => self.escape(),
            Command::Search => self.search(),
            Command::ViewNet => self.view_net(),
            Command::Show(node) => self.show(node),

            Command::PickAim => self.pick_aim(),
            Command::Aim(ending) => self.aim = Some(ending).filter(|&it| self.aim != Some(it)),
            Command::NextPlayer => {
                let next = (self.outlook.player.index() + 1) % self.net().players.len();
                self.outlook.set_player(Id::new(next));
            }
            Command::HideIdleWills => self.hides_idle_wills ^= true,
            Command::SaveTrace => self.offer_to_save(false),
            Command::SaveTest => self.offer_to_save(true),
            Command::Problems => self.show_problems(),
            Command::Edit => self.open_editor(),
            Command::Suspend => self.handover = Some(Handover::Shell),
            Command::Help => self.dialog = Some(Dialog::help()),
            Command::Quit | Command::Interrupt => self.is_done = true,

            Command::StartTyping => self.start_typing(),
            Command::Choose(_) | Command::Type(_) | Command::EraseAll | Command::Complete => {}
        }
    }

    /// If not, it says why.
    fn can_move(&mut self) -> bool {
        match self.session.status {
            _ if self.session.is_replaying() => self.say("Replaying. Esc stops that."),
            Status::Ended(_) => self.say("The story is over. b goes back a line, r restarts."),
            Status::Halted(_) => self.show_problems(),
            Status::Going | Status::Asking(..) => return true,
        }
        false
    }

    fn can_let_time_pass(&mut self) -> bool {
        if matches!(self.session.status, Status::Asking(..)) {
            self.ask();
            return false;
        }
        let waits_for_command = self.session.waits_for_command();
        if waits_for_command {
            self.say("Time stands still between commands. Press i to type one.");
        }
        !waits_for_command && self.can_move()
    }

    fn send(&mut self, target: Target) {
        if self.can_let_time_pass() {
            (self.pace.is_running, self.session.target) = (false, Some(target));
        }
    }

    fn stop(&mut self) {
        self.pace.is_running = false;
        self.session.target = None;
    }

    pub(super) fn toggle(&mut self, will: Id<Will>) {
        if self.net().wills[will].is_directors {
            return self.say("That is a move of the director's, not yours.");
        } else if !self.can_move() {
            return;
        }
        if self.net().turns && matches!(self.session.status, Status::Asking(..)) {
            return self.ask();
        } else if self.session.playback.run.is_held(will) {
            return self.session.make(Act::Withdraw(will));
        }
        if let Some(why) = self.digest.idle[will.index()].as_ref().filter(|_| !self.net().turns) {
            let why = &why.text;
            self.say(match self.net().wills[will].call.as_ref().map(|call| call.sort) {
                None => format!("It stays on until it can act: {why}."),
                Some(Sort::Event) => format!("No action hears it now: {why}."),
                Some(_) => {
                    format!("It holds until you turn it off. No action needs it yet: {why}.")
                }
            });
        }
        self.session.choose(will);
    }

    fn escape(&mut self) {
        if self.is_busy() && !self.pace.is_running {
            self.stop();
        } else if self.walk.take().is_none() && self.cursor.take().is_none() {
            self.prompt.is_open = self.net().turns;
        }
    }

    fn enter(&mut self) {
        let line = self.cursor.filter(|it| it.pane == Pane::Story && self.walk.is_none());
        match (self.subject(), line) {
            (_, Some(line)) => self.rewind(line.index),
            (Some(node), _) if self.walk.as_ref().is_some_and(|it| it.branch.is_some()) => {
                self.show(node)
            }
            (Some(Node::Will(will)), _) => self.toggle(will),
            (Some(Node::Action(rule)), _) => self.send(Target::Fires(rule)),
            (Some(Node::Ending(ending)), _) => self.perform(Command::Aim(ending)),
            (Some(node), _) => self.show(node),
            (None, _) if matches!(self.session.status, Status::Asking(..)) => self.ask(),
            (None, _) => self.start_typing(),
        }
    }

    fn start_typing(&mut self) {
        if self.net().turns {
            (self.prompt.is_open, self.cursor, self.walk) = (true, None, None);
        }
    }

    fn back(&mut self) {
        match self.session.last_undoable_line() {
            Some(index) => self.rewind(index),
            None => self.say("Nothing has happened yet."),
        }
    }

    fn rewind(&mut self, index: usize) {
        let Some(entry) = self.session.log.entries.get(index) else { return };
        let (time, rewound) = (self.net().moment(entry.step), self.session.rewound(entry));
        self.leave_for(rewound);
        self.say(format!("Back at {time}. u undoes this."));
    }

    fn restart(&mut self, seed: u64) {
        self.leave_for(self.session.restarted(seed));
        self.say(format!("Restarted with seed {seed}. u undoes this."));
    }

    fn leave_for(&mut self, session: Session) {
        self.stop();
        let left = self.switch_to(session);
        self.undone.drain(..(self.undone.len() + 1).saturating_sub(MOST_UNDONE));
        self.undone.push(left);
        self.cursor.take_if(|cursor| cursor.pane == Pane::Story);
    }

    fn undo(&mut self) {
        let Some(mut session) = self.undone.pop() else {
            return self.say("There is no rewind or restart to undo.");
        };
        // The outlook starts afresh, and will remark on the losses again.
        session.log.entries.retain(|entry| entry.voice != Voice::Remark);
        self.stop();
        self.switch_to(session);
    }

    pub(super) fn ask(&mut self) {
        let (Status::Asking(conflict, rivals), net) = (&self.session.status, self.net()) else {
            return;
        };
        let title =
            net.conflicts[*conflict].origin.label.as_deref().unwrap_or("Which shall it be?");
        let choice = |&rule: &Id<_>| Choice::of(net, Node::Action(rule), Command::Answer(rule));
        self.dialog = Some(Dialog::numbered(title, rivals.iter().map(choice).collect()));
    }

    fn pick_goal(&mut self) {
        let net = self.net();
        let choice = |rule| Choice::of(net, Node::Action(rule), Command::RunUntil(rule));
        let choices = net.rules.ids().map(choice).collect();
        self.offer("Run until this fires", choices, "The plot has no actions.");
    }

    fn pick_aim(&mut self) {
        let net = self.net();
        let choice = |ending| Choice::of(net, Node::Ending(ending), Command::Aim(ending));
        let choices = net.endings.ids().map(choice).collect();
        self.offer("A hint towards", choices, "The plot has no endings.");
    }

    fn pick_luck(&mut self) {
        if self.can_move() {
            let forcings = self.session.forcings(&*self.slice.host).into_iter();
            let choices = forcings.map(|it| Choice::new(it.text, Command::Force(it.step, it.luck)));
            let none = "No wait, chance or conflict in sight could go another way.";
            self.offer("Force", choices.collect(), none);
        }
    }

    fn search(&mut self) {
        let net = self.net();
        let choices = Node::all(net).map(|node| Choice::of(net, node, Command::Show(node)));
        self.offer("Why not? Find", choices.collect(), "The plot is empty.");
    }

    fn offer(&mut self, title: &str, choices: Vec<Choice>, none: &str) {
        match choices.is_empty() {
            true => self.say(none),
            false => self.dialog = Some(Dialog::searchable(title, choices)),
        }
    }

    fn view_net(&mut self) {
        if self.walk.take().is_none() {
            let fired = self.session.log.entries.iter().rev().find_map(|it| it.node());
            let node =
                self.cursor.and_then(|it| it.node).or(fired).or(Node::all(self.net()).next());
            self.walk = node.map(Walk::at);
        }
    }

    fn offer_to_save(&mut self, is_test: bool) {
        let about = match self.session.status {
            Status::Ended(ending) => self.net().endings[ending].name(),
            _ => "play",
        };
        let stem = self.files.plot.file_stem().unwrap_or_default().to_string_lossy();
        let name = |n| {
            let number = if n == 1 { String::new() } else { format!("-{n}") };
            format!(
                "{stem}-{}{number}{}",
                about.replace(['/', '\\'], "-"),
                suffix(is_test, self.form())
            )
        };
        let name =
            (1..1000).map(name).find(|it| !self.beside_plot(it).exists()).unwrap_or_default();
        self.dialog = Some(Dialog::Save { is_test, name, is_fresh: true, may_replace: false });
    }

    /// The form that the author writes.
    fn form(&self) -> Form {
        self.net().sources.form(FileId::default())
    }

    fn beside_plot(&self, name: &str) -> PathBuf {
        self.files.plot.with_file_name("").join(name)
    }

    /// False if the file is there already, and `may_replace` is not yet given.
    pub(super) fn save(&mut self, name: &str, is_test: bool, may_replace: bool) -> bool {
        let named = Form::named(name);
        let suffix = suffix(is_test, named.unwrap_or(self.form()));
        // `petriplot test` finds a test by the end of its name.
        let path = self.beside_plot(&match named.and(name.rsplit_once('.')) {
            Some(_) if !is_test || name.ends_with(&suffix) => name.into(),
            Some((stem, _)) => format!("{stem}{suffix}"),
            None => format!("{name}{suffix}"),
        });
        if path.exists() && !may_replace {
            return false;
        }
        self.finish_saving();
        let (session, save) = (self.session.clone(), Arc::clone(&self.files.save));
        self.saving = Some(std::thread::spawn(move || {
            let (plot, now) = (&session.plot, session.now());
            let trace = if is_test { session.recorded_as_test() } else { Some(session.recorded()) };
            let Some(trace) = trace else {
                return Note::Urgent(
                    "Not saved: nothing has fired, so there is nothing to test.".into(),
                );
            };
            let name = path.display();
            match (save(&plot.net, &trace, &path, may_replace), trace.last_step()) {
                (Err(cause), _) => Note::Urgent(format!("Not saved: {cause}")),
                (Ok(()), last) if last < now => Note::Urgent(format!(
                    "Saved {name}, but only up to {}: the play is too long.",
                    plot.net.moment(last)
                )),
                (Ok(()), _) => Note::Plain(format!("Saved {name}")),
            }
        }));
        true
    }
}

fn suffix(is_test: bool, form: Form) -> String {
    format!(".{}.{}", if is_test { "test" } else { "trace" }, form.extension())
}
