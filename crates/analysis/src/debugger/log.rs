//! The story so far, line by line.

use std::collections::VecDeque;

use petriplot_engine::net::{Goal, Id, Named, Net, Rule, Will};
use petriplot_engine::step::{Outcome, Run, State};
use petriplot_engine::trace::Act;
use petriplot_syntax::plot::{Resolve, Step};

use super::Node;
use crate::wording::{forced, refusal, told};

/// Older lines are let go, so that a story that fires for ever fills no memory.
const MAX_ENTRIES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Player,
    Forced,
    Director,
    Action(Id<Rule>),
    Ending,
    /// About the story, and no part of it.
    Remark,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub step: Step,
    /// How many moves were made before it.
    pub moves: usize,
    pub voice: Voice,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Log {
    pub entries: VecDeque<Entry>,
    /// How many have been let go.
    pub forgotten: usize,
}

impl Log {
    pub(super) fn add(&mut self, step: Step, moves: usize, voice: Voice, text: String) {
        if self.entries.len() >= MAX_ENTRIES {
            let oldest = self.entries.pop_front();
            self.forgotten += usize::from(oldest.is_some_and(|it| it.voice != Voice::Remark));
        }
        self.entries.push_back(Entry { step, moves, voice, text });
    }

    /// Puts a remark after the lines of that step, and returns its place.
    pub(super) fn remark(&mut self, step: Step, moves: usize, text: String) -> usize {
        let at = self.entries.partition_point(|it| it.step <= step);
        self.entries.insert(at, Entry { step, moves, voice: Voice::Remark, text });
        at
    }

    pub(super) fn moved(&mut self, net: &Net, step: Step, moves: usize, act: Act, state: &State) {
        let title = |will: Id<Will>| net.wills[will].origin.title();
        let (voice, text) = match act {
            Act::Want(will) if net.wills[will].call.is_some() => {
                (Voice::Player, format!("> world: {}", title(will)))
            }
            Act::Want(will) => (Voice::Player, format!("> {}", title(will))),
            Act::Withdraw(will) => (Voice::Player, format!("> no longer: {}", title(will))),
            Act::Force(luck) => (Voice::Forced, format!("forced: {}", forced(net, luck, state))),
            Act::Answer(_) | Act::Drew(_) => return,
        };
        self.add(step, moves, voice, text);
    }

    pub(super) fn refused(&mut self, net: &Net, moves: usize, will: Id<Will>, run: &Run) {
        self.add(run.state().now, moves, Voice::Remark, refusal(net, will, run));
    }

    pub(super) fn fired(&mut self, net: &Net, step: Step, moves: usize, outcome: &Outcome) {
        for &(conflict, rule) in &outcome.winners {
            if net.conflicts[conflict].resolve == Resolve::Ask {
                let text = format!("> you pick: {}", net.rules[rule].origin.title());
                self.add(step, moves, Voice::Player, text);
            }
        }
        for (place, &rule) in outcome.fired.iter().enumerate() {
            let effects = || outcome.effects_of(place).map(|it| &net.effects[it]);
            let said: Vec<String> = effects().map(told).collect();
            let is_prose = !net.turns && effects().all(|it| it.call.is_none());
            // A move of the director's has its line already.
            let is_told = net.rules[rule].is_hidden || net.drama.move_of(rule).is_some();
            if !is_told || !said.is_empty() {
                self.add(
                    step,
                    moves,
                    Voice::Action(rule),
                    said.join(if is_prose { " " } else { "\n" }),
                );
            }
        }
    }

    pub(super) fn ended(&mut self, net: &Net, step: Step, moves: usize, ending: Id<Goal>) {
        let ending = &net.endings[ending];
        let last = format!("The end: {}", ending.origin.title());
        for text in ending.says.iter().map(|&it| net.effects[it].text.clone()).chain([last]) {
            self.add(step, moves, Voice::Ending, text);
        }
    }
}

impl Entry {
    pub fn node(&self) -> Option<Node> {
        let Voice::Action(rule) = self.voice else { return None };
        Some(Node::Action(rule))
    }

    /// The title of the action that fired.
    pub fn action<'a>(&self, net: &'a Net) -> Option<&'a str> {
        let Voice::Action(rule) = self.voice else { return None };
        Some(net.rules[rule].title())
    }
}
