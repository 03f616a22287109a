//! Whether an episode can be left with no way to end.
//!
//! An episode that the story's own ending cuts short is not to blame. So the question is put to the
//! plot without its endings, about the states in which none of them holds.

use petriplot_engine::net::{Aim, Id, Net, Possibility, Table};
use petriplot_engine::step::View;

use super::logic::{all, not};
use super::prospect::Prospector;
use super::replay::Replayer;
use super::{Answer, Findings, Inquiry, Polish, Question, Walkthrough};
use crate::explore::Budget;

/// For all the episodes together, unless one is all that was asked.
const WORK: u64 = 2_000_000;

impl Question {
    pub fn episodes(net: &Net) -> impl Iterator<Item = Self> {
        net.possibilities.ids().filter(|&it| net.possibilities[it].is_episode).map(Self::Lost)
    }

    pub fn is_episode(self, net: &Net) -> bool {
        matches!(self, Self::Lost(claim) if net.possibilities[claim].is_episode)
    }
}

impl Findings {
    /// Puts right the answers about episodes, of which only a no can be taken as it is.
    pub fn judge_episodes(&mut self, net: &Net, budget: &Budget) {
        let is_doubtful =
            |it: &Question| self.answers.get(it).is_some_and(|it| !matches!(it, Answer::No));
        let questions: Vec<_> = Question::episodes(net).filter(is_doubtful).collect();
        if questions.is_empty() {
            return;
        }
        let (endless, is_aside) = (without_endings(net), self.asides.contains(&questions[0]));
        let inquiry = Inquiry {
            questions: questions.clone(),
            polish: Polish::None,
            work: if is_aside { WORK } else { u64::MAX },
            ..Inquiry::new(&endless, None)
        };
        let mut found = inquiry.run(budget);
        for question in questions {
            let Question::Lost(claim) = question else { continue };
            let suspect =
                self.answers.insert(question, Answer::Unknown).zip(self.methods.remove(&question));
            self.settled.retain(|&it| it != question);
            let yes = |way| Answer::Yes(Some(way));
            let answer = match found.answers.remove(&question).zip(found.methods.remove(&question))
            {
                Some((Answer::Yes(Some(way)), method)) => {
                    within_the_story(net, claim, &way).map(|way| (yes(way), method))
                }
                no => no,
            };
            let answer = answer.or_else(|| {
                let (Answer::Yes(Some(way)), method) = suspect? else { return None };
                let end = Replayer::opening_as(net, &way.script).state_at(&way.script, way.steps());
                let aim = &net.possibilities[claim].aim;
                let is_open = Prospector::new(&endless, Some(aim), budget).is_open(&end)?;
                (!is_open).then(|| (yes(way), method))
            });
            if let Some((answer, method)) = answer {
                self.settle(question, answer, method);
                // An episode that is stuck is a flaw, though one that is unknown is no open question.
                self.asides.remove(&question);
            }
        }
    }
}

/// The same states and steps, and more where the story would have ended.
pub fn without_endings(net: &Net) -> Net {
    let mut endless = Net { endings: Table::default(), ..net.clone() };
    let goes_on: Vec<_> = net.endings.iter().map(|it| not(all(it.tests.clone()))).collect();
    for id in endless.possibilities.ids() {
        let claim = &mut endless.possibilities[id];
        if claim.is_episode {
            claim.during.extend(goes_on.iter().cloned());
        } else {
            claim.aim = Aim::Tests(Vec::new());
        }
    }
    endless
}

/// None if the story ends on the way.
fn within_the_story(net: &Net, claim: Id<Possibility>, way: &Walkthrough) -> Option<Walkthrough> {
    let played = Replayer::opening_as(net, &way.script).play(way.script.clone(), None)?;
    let is_under = View { net, state: &played.end }.is_under(&net.possibilities[claim]);
    (is_under && played.way.steps() == way.steps())
        .then_some(Walkthrough { is_shortest: way.is_shortest, ..played.way })
}
