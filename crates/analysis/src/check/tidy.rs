//! Makes the plays that a search has found fit to be shown.

use petriplot_engine::net::{Goal, Id, Net, Possibility};
use petriplot_engine::step::{State, View};

use super::episodes::without_endings;
use super::logic::surely;
use super::prospect::{Brink, NoReturn, Prospector};
use super::replay::{Played, Replayer, up_to};
use super::shorten::{Destination, shorten};
use super::{Answer, Findings, Question, Walkthrough};
use crate::explore::{Budget, Canonicaliser};

/// The steps that may be replayed for one walkthrough, and for all of them together.
const WORK_FOR_ONE: u64 = 400_000;
const WORK_FOR_ALL: u64 = 1_500_000;

/// So many other states are tried in place of the one that a play was found to be lost in.
const MOST_PROOFS: usize = 12;

const WORK_FOR_A_PROOF: u64 = 600_000;

/// Once so many are left unknown, no more are tried.
const MOST_FAILURES: usize = 3;

impl Findings {
    /// The same plays, with what is proved never to happen plain to see, so that a further inquiry
    /// need not prove that again.
    pub(super) fn without_the_impossible(&self, net: &Net) -> Net {
        let mut net = net.clone();
        for (question, _) in self.answers.iter().filter(|it| matches!(it.1, Answer::No)) {
            match *question {
                // One that never fires may still be ready, and so win a conflict or offer a turn.
                Question::Action(rule) if net.turns || !net.rules[rule].conflicts.is_empty() => {}
                Question::Action(rule) => net.rules[rule].state_tests.push(surely(false)),
                Question::Ending(ending) => net.endings[ending].tests.push(surely(false)),
                Question::Never(_) | Question::Lost(_) | Question::DeadEnd => {}
            }
        }
        net
    }

    /// Shortens each walkthrough from the beginning of the story, and finds the points of no return.
    pub fn tidy(&mut self, net: &Net, budget: &Budget) {
        let questions: Vec<_> = self.walkthroughs().map(|it| it.0).collect();
        let long = self.walkthroughs().filter(|it| !it.1.is_shortest).count() as u64;
        let work = WORK_FOR_ONE.min(WORK_FOR_ALL / long.max(1));
        let plain = self.walkthrough(Question::DeadEnd).filter(|it| !it.is_shortest);
        let plain = plain.map(|_| self.without_the_impossible(net));
        for (done, &question) in questions.iter().enumerate() {
            let Some(Answer::Yes(Some(way))) = self.answers.get_mut(&question) else { continue };
            let share = budget.share(1.0 / (questions.len() - done) as f64);
            let budget = &mut share.ration(work, budget.memory());
            let no_return = match question {
                _ if budget.look().is_err() => None,
                Question::Ending(ending) => {
                    shorten_from_beginning(net, way, Destination::Ending(ending), budget);
                    None
                }
                Question::Never(never) => {
                    let tests = Destination::Tests(&net.nevers[never].tests);
                    shorten_from_beginning(net, way, tests, budget);
                    None
                }
                Question::Lost(claim) => {
                    tidy_loss(net, Some(&net.possibilities[claim]), way, budget)
                }
                Question::DeadEnd if way.is_shortest => None,
                Question::DeadEnd => tidy_loss(plain.as_ref().unwrap_or(net), None, way, budget),
                Question::Action(_) => None,
            };
            self.no_returns.extend(no_return.map(|it| (question, it)));
        }
    }
}

/// For a play from `start` to `ending`.
pub fn shortened_from(
    net: &Net,
    start: &State,
    way: &Walkthrough,
    ending: Id<Goal>,
    budget: &Budget,
) -> Walkthrough {
    if way.is_shortest {
        return way.clone();
    }
    let budget = &mut budget.ration(WORK_FOR_ONE, budget.memory());
    shorten(&Replayer::starting_at(net, start), way, Destination::Ending(ending), budget)
}

pub fn shorten_from_beginning(
    net: &Net,
    way: &mut Walkthrough,
    to: Destination,
    budget: &mut Budget,
) {
    if !way.is_shortest {
        *way = shorten(&Replayer::opening_as(net, &way.script), way, to, budget);
    }
}

/// For a play to a state in which `claim` fails, or else to a dead end. It returns a step of -1 if
/// the aim is lost from the start.
fn tidy_loss(
    net: &Net,
    claim: Option<&Possibility>,
    way: &mut Walkthrough,
    budget: &mut Budget,
) -> Option<NoReturn> {
    let endless = claim.filter(|it| it.is_episode).map(|_| without_endings(net));
    let prospector =
        &mut Prospector::new(endless.as_ref().unwrap_or(net), claim.map(|it| &it.aim), budget);
    (prospector.failures, prospector.work) = (MOST_FAILURES, WORK_FOR_A_PROOF);
    let replayer = &Replayer::opening_as(net, &way.script);
    let is_spoken_of = |state: &State| claim.is_none_or(|it| View { net, state }.is_under(it));
    let move_back = |way: &mut Walkthrough, prospector: &mut Prospector| {
        let brink =
            prospector.narrow(replayer, &way.script, Brink { open: None, lost: way.steps() });
        let shorter = replayer.play(up_to(way.script.clone(), brink.lost), None);
        let shorter = shorter.filter(|it| it.way.steps() < way.steps() && is_spoken_of(&it.end));
        shorter.into_iter().for_each(|it| *way = it.way);
        brink
    };
    if !way.is_shortest {
        // What takes no proof comes first, in case the proofs use up the time.
        shorten_loss(replayer, way, None, &is_spoken_of, budget);
    }
    let mut brink = move_back(way, prospector);
    if !way.is_shortest {
        let before = (way.wills(), way.steps());
        shorten_loss(replayer, way, Some(prospector), &is_spoken_of, budget);
        if (way.wills(), way.steps()) != before {
            brink = move_back(way, prospector);
        }
    }
    let step = brink.lost - 1;
    Some(NoReturn { step, fired: way.fired_in(step).to_vec(), is_exact: brink.is_exact() })
}

/// Shortens a play after which an aim is lost, to another that ends in the same
/// state or in one that `fits` and that the `prospector` proves lost too.
fn shorten_loss(
    replayer: &Replayer,
    way: &mut Walkthrough,
    mut prospector: Option<&mut Prospector>,
    fits: &dyn Fn(&State) -> bool,
    budget: &mut Budget,
) {
    let canon = Canonicaliser::for_verdicts(replayer.net);
    let canonical = |mut state: State| {
        canon.apply(&mut state);
        state
    };
    let mut known = foldhash::HashMap::default();
    known.insert(canonical(replayer.state_at(&way.script, way.steps())), true);
    let (last, most) = (
        way.fired_in(way.steps() - 1).to_vec(),
        prospector.as_ref().map_or(0, |it| it.asked + MOST_PROOFS),
    );
    let mut is_lost = |Played { way, end, ending, .. }: &Played| {
        // A proof is worth trying only where the step that did the harm is still there.
        let fired = way.fired_in(way.steps() - 1);
        let is_likely = last.is_empty() || last.iter().any(|it| fired.contains(it));
        is_likely
            && ending.is_none()
            && fits(end)
            && *known.entry(canonical(end.clone())).or_insert_with(|| {
                prospector
                    .as_mut()
                    .is_some_and(|it| it.asked < most && it.is_open(end) == Some(false))
            })
    };
    *way = shorten(replayer, way, Destination::Approved(&mut is_lost), budget);
}
