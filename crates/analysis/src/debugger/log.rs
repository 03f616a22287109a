//! The story so far, line by line.

use std::collections::VecDeque;

use petriplot_engine::net::{Goal, Id, Named, Net, Rule, Said, TextPart, Told, Will};
use petriplot_engine::step::{Outcome, Run, State};
use petriplot_engine::trace::Act;
use petriplot_syntax::plot::{Resolve, Step};

use super::Node;
use crate::wording::{forced, refusal, setting};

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
    /// The step whose time it is listed under. The end of a walk has the next one's.
    pub shown: Step,
    /// How many moves were made before it.
    pub moves: usize,
    pub voice: Voice,
    pub text: String,
    /// The text again, in stretches of one style. Empty if it has no emphasis.
    pub parts: Vec<TextPart>,
    /// The `<say>`s that it is made of.
    pub said: Vec<Said>,
}

#[derive(Clone, Default)]
pub struct Log {
    pub entries: VecDeque<Entry>,
    /// How many have been let go.
    pub forgotten: usize,
}

impl Log {
    pub(super) fn add(&mut self, step: Step, moves: usize, voice: Voice, text: String) {
        self.push(Entry::new(step, moves, voice, text));
    }

    fn add_told(
        &mut self,
        [step, shown]: [Step; 2],
        moves: usize,
        voice: Voice,
        told: Vec<Told>,
        joiner: &str,
    ) {
        let mut parts = Told::passage(&told, joiner);
        let text = parts.iter().map(|part| part.text.as_str()).collect();
        if !parts.iter().any(TextPart::has_emphasis) {
            parts.clear();
        }
        let said = told.into_iter().filter_map(Told::into_line).collect();
        self.push(Entry { step, shown, moves, voice, text, parts, said });
    }

    fn push(&mut self, entry: Entry) {
        if self.entries.len() >= MAX_ENTRIES {
            let oldest = self.entries.pop_front();
            self.forgotten += usize::from(oldest.is_some_and(|it| it.voice != Voice::Remark));
        }
        self.entries.push_back(entry);
    }

    /// Puts a remark after the lines of that step, and returns its place.
    pub(super) fn remark(&mut self, step: Step, moves: usize, text: String) -> usize {
        let at = self.entries.partition_point(|it| it.step <= step);
        self.entries.insert(at, Entry::new(step, moves, Voice::Remark, text));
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
            Act::Set(variable, to) => (Voice::Player, setting(net, variable, to)),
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
        let firings = outcome.fired.iter().zip(net.setting.shown_steps(step, &outcome.fired));
        for ((&rule, shown), told) in firings.zip(outcome.told(net, step)) {
            let is_prose = !net.turns && told.iter().all(|it| matches!(it, Told::Line(_)));
            // A move of the director's has its line already.
            let is_told = net.rules[rule].is_hidden || net.drama.move_of(rule).is_some();
            if !is_told || !told.is_empty() {
                let joiner = if is_prose { " " } else { "\n" };
                self.add_told([step, shown], moves, Voice::Action(rule), told, joiner);
            }
        }
    }

    pub(super) fn ended(&mut self, net: &Net, state: &State, moves: usize, ending: Id<Goal>) {
        for said in net.epilogue(ending, state.now, &state.cells) {
            self.add_told([state.now; 2], moves, Voice::Ending, vec![Told::Line(said)], "");
        }
        let last = format!("The end: {}", net.endings[ending].origin.title());
        self.add(state.now, moves, Voice::Ending, last);
    }
}

impl Entry {
    pub(super) fn new(step: Step, moves: usize, voice: Voice, text: String) -> Self {
        Self { step, shown: step, moves, voice, text, parts: Vec::new(), said: Vec::new() }
    }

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
