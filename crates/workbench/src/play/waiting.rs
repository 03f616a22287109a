//! Plays on until the reader has something to read or to choose, as a game with no running clock does.

use petriplot_analysis::debugger::{Session, Status, Target, Voice};
use petriplot_analysis::host::Context;
use petriplot_engine::net::{Id, Will};
use petriplot_syntax::plot::{MAX_STEPS, Step};

/// The offers are compared step by step for so long. After that, only a firing ends the wait.
const MOST_STEPS: Step = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    /// The player is free to choose.
    Offer,
    /// Something is told, or what is on offer changes.
    Change,
}

pub struct Waiting {
    awaited: Awaited,
    start: Session,
    offers: Vec<Id<Will>>,
}

/// The wills of the author's or the world's that could do something now.
pub fn offers(session: &Session) -> Vec<Id<Will>> {
    let net = session.net();
    let mut offers = session.playback.run.choices_on_offer(net);
    let others = net.wills.entries().filter(|it| it.1.choice_group.is_none() && !it.1.is_directors);
    offers.extend(others.map(|it| it.0).filter(|&will| session.why_idle(will).is_none()));
    offers
}

/// The line of the log that has the player's last move, or else the last thing that happened.
pub fn last_move(session: &Session) -> Option<usize> {
    let is_move = |voice| matches!(voice, Voice::Player | Voice::Forced);
    let found = session.log.entries.iter().rposition(|it| is_move(it.voice));
    found.or_else(|| session.last_undoable_line())
}

/// After its first step, if that tells something: a reader should not choose before the opening lines.
pub fn opened(session: Session) -> Session {
    let mut next = session.clone();
    next.target = Some(Target::Until(1));
    next.work(&Context::untimed(0));
    let is_told = !session.net().turns && has_told(&next, &session);
    if is_told && matches!(next.status, Status::Going) { next } else { session }
}

fn has_told(session: &Session, before: &Session) -> bool {
    let count = |it: &Session| it.log.forgotten + it.log.entries.len();
    let new = session.log.entries.iter().rev().take(count(session) - count(before));
    new.into_iter().any(|it| matches!(it.voice, Voice::Action(_)) && !it.text.is_empty())
}

impl Waiting {
    pub fn new(session: &Session, awaited: Awaited) -> Self {
        Self { awaited, start: session.clone(), offers: offers(session) }
    }

    /// If not, it sends the session a step further.
    pub fn is_over(&self, session: &mut Session) -> bool {
        let waited = session.now() - self.start.now();
        let has_come = waited > 0
            && match self.awaited {
                // With plain wills nothing keeps the player busy.
                Awaited::Offer if session.net().setting.played().is_none() => true,
                Awaited::Offer => !offers(session).is_empty(),
                Awaited::Change => has_told(session, &self.start) || offers(session) != self.offers,
            };
        if has_come || session.now() >= MAX_STEPS {
            return true;
        } else if waited < MOST_STEPS {
            session.target = Some(Target::Until(session.now() + 1));
            return false;
        }
        // The clock is not to run on for nothing.
        if session.version().0 == self.start.version().0 {
            *session = self.start.clone();
        }
        session.target = Some(Target::NextFiring);
        true
    }
}
