//! What brings a story to a close before something can happen.

use petriplot_engine::net::{Goal, Id, Test};

use super::{Explainer, Obstacle};
use crate::check::logic::{all, not};
use crate::check::{Answer, Question, Walkthrough};

impl Explainer<'_> {
    /// For a time that no play reaches. Every play is then finite, so a dead end is a standstill.
    pub(super) fn cut_short(&self, test: Test) -> Obstacle {
        let net = self.net;
        let questions = net.endings.ids().map(Question::Ending);
        let questions = questions.chain(net.turns.then_some(Question::DeadEnd));
        let found = self.ask(net, questions.filter(|it| !self.known.answers.contains_key(it)));
        let may_be = |question| {
            let answers = [self.known, &found].map(|it| it.answers.get(&question));
            !answers.iter().any(|answer| matches!(answer, Some(Answer::No)))
        };
        let endings = net.endings.ids().filter(|&it| may_be(Question::Ending(it))).collect();
        Obstacle::CutShort { test, endings, gets_stuck: net.turns && may_be(Question::DeadEnd) }
    }

    /// For `needs` that some play meets together. It comes with a play that does so with no ending
    /// in the way, if there is one.
    pub(super) fn forestalled(
        &self,
        question: Question,
        needs: &[Test],
    ) -> Option<(Obstacle, Option<Walkthrough>)> {
        let net = self.net;
        let is_earlier = |it: &Id<Goal>| !matches!(question, Question::Ending(own) if own <= *it);
        let rivals: Vec<_> = net.endings.ids().filter(is_earlier).collect();
        let holds = |&ending: &Id<Goal>| all(net.endings[ending].tests.iter().cloned());
        let unended: Vec<_> =
            needs.iter().cloned().chain(rivals.iter().map(holds).map(not)).collect();
        match self.probe_one(&unended) {
            Answer::Yes(way) => return Some((Obstacle::Crowded, way)),
            Answer::Unknown => return None,
            Answer::No => {}
        }
        let is_possible = |it: &Id<Goal>| {
            !matches!(self.known.answers.get(&Question::Ending(*it)), Some(Answer::No))
        };
        let rivals: Vec<_> = rivals.into_iter().filter(is_possible).collect();
        let lists: Vec<_> = rivals.iter().map(|it| [needs, &[holds(it)]].concat()).collect();
        let answers = self.probe(lists.iter().map(Vec::as_slice));
        let met = rivals.into_iter().zip(answers).filter(|it| !matches!(it.1, Answer::No));
        Some((Obstacle::Forestalled { endings: met.map(|it| it.0).collect() }, None))
    }
}
