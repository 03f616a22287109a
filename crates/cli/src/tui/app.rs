//! All that the screen shows, and what happens to it as time passes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use petriplot_analysis::debugger::{
    Due, Entry, Loss, Node, Note, Outlook, Prospect, Session, Status, Target,
};
use petriplot_analysis::host::{Context, System};
use petriplot_engine::net::{Goal, Id, Named, Net, Player};
use petriplot_engine::trace::Trace;
use petriplot_engine::why::Reason;
use petriplot_engine::{Director, Plot};
use petriplot_render::report::text::counted;
use petriplot_syntax::plot::Step;
use petriplot_syntax::source::LoadError;

use super::arcs::Arcs;
use super::decider::Decider;
use super::dialog::Dialog;
use super::handover::Handover;
use super::pace::Pace;
use super::prompt::Prompt;
use super::selection::{Cursor, Walk};
use super::surveyor::Surveyor;
use super::watch::Watch;

/// The story is worked on for so long before the keys are looked at again.
const SLICE: Duration = Duration::from_millis(20);

/// Writes a trace, over an older one if it may. The error is for the author.
pub type Save = dyn Fn(&Net, &Trace, &Path, bool) -> Result<(), String> + Send + Sync;

/// How the plot is read again, and how plays are saved.
pub struct Files {
    pub plot: PathBuf,
    pub load: Box<dyn Fn() -> Result<Plot, LoadError>>,
    pub save: Arc<Save>,
}

pub struct App {
    pub(super) session: Session,
    /// The plays that a rewind or a restart has left.
    pub(super) undone: Vec<Session>,
    pub(super) pace: Pace,
    /// The limits of one slice of the session's work.
    pub(super) slice: Context,
    pub(super) outlook: Outlook,
    pub(super) surveyor: Surveyor,
    decider: Decider,
    pub(super) digest: Digest,
    pub(super) arcs: Arcs,

    pub(super) cursor: Option<Cursor>,
    pub(super) walk: Option<Walk>,
    pub(super) why_scroll: usize,
    pub(super) dialog: Option<Dialog>,
    pub(super) prompt: Prompt,
    pub(super) note: Option<Note>,
    /// The ending that hints lead to.
    pub(super) aim: Option<Id<Goal>>,
    pub(super) hides_idle_wills: bool,
    pub(super) has_colour: bool,

    pub(super) files: Files,
    watch: Watch,
    /// Why the file as it now stands is not the plot being played.
    pub(super) errors: Option<LoadError>,
    pub(super) saving: Option<JoinHandle<Note>>,
    pub(super) handover: Option<Handover>,
    pub(super) is_done: bool,
}

/// What is worked out once for each state, and not for each frame.
#[derive(Default)]
pub(super) struct Digest {
    of: Option<(u64, Step)>,
    pub due: Due,
    /// For each will, why it can do nothing now.
    pub idle: Vec<Option<Reason>>,
}

impl App {
    /// Paused, before step 0, and showing the odds of that player.
    pub fn new(
        plot: Plot,
        director: Director,
        player: Id<Player>,
        seed: u64,
        files: Files,
    ) -> Self {
        let mut watch = Watch::default();
        watch.add(plot.net.sources.names());
        let session = Session::new(plot.clone(), director, &Trace { seed, ..Trace::default() });
        let mut app = Self {
            undone: Vec::new(),
            pace: Pace::new(plot.net.clock),
            outlook: Outlook::new(&plot.net, player),
            surveyor: Surveyor::new(),
            decider: Decider::default(),
            slice: Context::new(System::new()).time_limit(SLICE),
            digest: Digest::default(),
            arcs: Arcs::of(&plot.net),
            cursor: None,
            walk: None,
            why_scroll: 0,
            dialog: None,
            prompt: Prompt { is_open: plot.net.turns, ..Prompt::default() },
            note: None,
            aim: None,
            hides_idle_wills: plot.net.turns
                || plot.net.wills.iter().any(|it| it.choice_group.is_some()),
            has_colour: true,
            errors: None,
            saving: None,
            handover: None,
            is_done: false,
            session,
            files,
            watch,
        };
        app.refresh();
        app
    }

    pub fn start_clock(&mut self) {
        self.pace.is_running = !self.net().turns;
    }

    /// Has the clock stop where the trace ends, and a rewind keep the moves that come after.
    pub fn follow(&mut self, trace: &Trace) {
        self.switch_to(self.session.following(trace));
        self.prompt.is_open = false;
        let difference = trace.first_difference(self.net()).ok().flatten();
        let warning =
            difference.map(|it| format!("The plot no longer tells this story: {}.", it.message));
        let usual = "Space plays the trace, n goes to the next firing, e to its end.";
        self.note = Some(warning.map_or(Note::Plain(usual.into()), Note::Urgent));
    }

    /// A line for the shell, once the screen is gone.
    pub fn farewell(&self) -> String {
        let (net, seed) = (self.net(), self.session.playback.seed());
        let how = match self.session.status {
            Status::Ended(ending) => format!("ended with `{}`", net.endings[ending].title()),
            _ => "left".into(),
        };
        format!("{}, seed {seed}: {how} at {}", net.name, net.moment(self.session.now()))
    }

    pub(super) fn net(&self) -> &Net {
        self.session.net()
    }

    /// Whether there is work that should not wait for a key.
    pub(super) fn is_busy(&self) -> bool {
        self.session.is_busy() || self.session.awaits_decision()
    }

    /// Lets `elapsed` pass on the wall.
    pub(super) fn tick(&mut self, elapsed: Duration) {
        if self.watch.has_changed(elapsed) {
            self.reload();
        }
        if self.pace.is_running && self.dialog.is_none() && self.session.target.is_none() {
            let steps = self.pace.steps(elapsed);
            self.session.target = (steps > 0).then(|| Target::Until(self.session.now() + steps));
        }
        self.work();
        for loss in self.surveyor.update(&mut self.outlook, &self.session, self.aim) {
            self.log_loss(loss);
        }
        if self.saving.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish_saving();
        }
    }

    /// A slice of the session's work, and all that follows from it.
    pub(super) fn work(&mut self) {
        let was_going = matches!(self.session.status, Status::Going);
        self.decider.update(&mut self.session);
        if let Some(note) = self.session.work(&self.slice) {
            self.tell(note);
        }
        match self.session.status {
            Status::Asking(..) if was_going => self.ask(),
            Status::Halted(ref errors) if was_going => {
                self.dialog = Some(Dialog::text("The story cannot go on", errors.to_string()));
            }
            _ => {}
        }
        self.pace.is_running &= !self.session.is_over();
        self.refresh();
    }

    pub(super) fn tell(&mut self, note: Note) {
        self.pace.is_running &= matches!(note, Note::Plain(_));
        self.note = Some(note);
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.tell(Note::Plain(text.into()));
    }

    pub(super) fn finish_saving(&mut self) {
        if let Some(saving) = self.saving.take() {
            self.tell(saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    }

    fn refresh(&mut self) {
        let of = Some(self.session.version());
        if self.digest.of != of {
            let idle = self.net().wills.ids().map(|will| self.session.why_idle(will)).collect();
            // What is due would be out of date before it was read.
            self.digest = match self.is_busy() {
                true => Digest { of: None, due: Due::default(), idle },
                false => Digest { of, due: self.session.due(&*self.slice.host), idle },
            };
        }
    }

    /// Goes on with another play, which is no continuation of this one. Returns this one.
    pub(super) fn switch_to(&mut self, session: Session) -> Session {
        self.surveyor.start_over();
        self.decider = Decider::default();
        self.outlook = Outlook::new(session.net(), self.outlook.player);
        self.digest.of = None;
        std::mem::replace(&mut self.session, session)
    }

    fn reload(&mut self) {
        let plot = match (self.files.load)() {
            Ok(plot) => plot,
            Err(errors) => {
                self.watch.add(errors.diagnostics().iter().map(|it| it.file()));
                let count = counted(errors.diagnostics().len(), "error");
                self.tell(Note::Urgent(format!(
                    "Not reloaded: {count}. This is the last good plot."
                )));
                self.errors = Some(errors);
                return self.show_problems();
            }
        };
        self.watch.add(plot.net.sources.names());
        let old = self.switch_to(self.session.reloaded(plot.clone()));
        let (old, new) = (old.net(), &*plot.net);
        let carry = |node: Node| node.carried(old, new);
        if let Some(cursor) = &mut self.cursor {
            cursor.node = cursor.node.and_then(carry);
        }
        self.walk = self.walk.take().and_then(|walk| carry(walk.node)).map(Walk::at);
        self.aim = self.aim.and_then(|aim| new.endings.find(old.endings[aim].name()));
        let player = new.players.find(old.players[self.outlook.player].name());
        self.outlook.player = player.or(new.players.find(Player::EXPLORER)).unwrap_or(Id::new(0));
        if old.clock.step != new.clock.step || old.turns != new.turns {
            self.pace = Pace::new(new.clock);
        }
        self.prompt.is_open &= new.turns;
        self.dialog.take_if(|dialog| !matches!(dialog, Dialog::Save { .. }));
        (self.arcs, self.errors) = (Arcs::of(new), None);
        self.undone.clear();
    }

    pub(super) fn show_problems(&mut self) {
        let (title, found) = match (&self.errors, &self.session.status) {
            (Some(errors), _) => ("Errors: the last good plot is kept", errors.diagnostics()),
            (None, Status::Halted(errors)) => ("The story cannot go on", errors.diagnostics()),
            _ => ("Warnings", self.session.plot.warnings()),
        };
        let text: Vec<String> = found.iter().map(ToString::to_string).collect();
        match text.is_empty() {
            true => self.say("The plot has no errors and no warnings."),
            false => self.dialog = Some(Dialog::text(title, text.join("\n\n"))),
        }
    }

    fn log_loss(&mut self, loss: Loss) {
        let Some(place) = self.session.log_loss(loss) else { return };
        if loss.is_news && !matches!(self.session.status, Status::Ended(_)) {
            let is_lost = self.outlook.endings.iter().all(|it| it.prospect == Prospect::Lost);
            let rest = if is_lost { " This is a dead end: no ending is left." } else { "" };
            let Entry { step, text, .. } = &self.session.log.entries[place];
            self.note = Some(Note::Plain(format!("{}: {text}.{rest}", self.net().moment(*step))));
        }
        self.make_room_in_story(place);
    }
}
