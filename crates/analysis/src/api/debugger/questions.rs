//! What can be read of a play. None of it changes anything.

use petriplot_engine::Subject;
use petriplot_engine::net::{Named, Net, Said};
use petriplot_engine::why::{Reason, Truth};

use super::Debugger;
use crate::api::Error;
use crate::api::names::find;
use crate::debugger::{self as inner, Node};
use crate::host::Context;

/// A line of the story so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The step that it belongs to.
    pub step: u32,
    /// Who or what it comes from.
    pub voice: Voice<'a>,
    /// Empty for an action that says nothing.
    pub text: &'a str,
    /// The `<say>`s in that text, as data.
    pub said: &'a [Said],
}

/// Who or what a [`Line`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voice<'a> {
    /// A will or an answer.
    Player,
    /// Luck that was forced.
    Forced,
    /// A move of the director's.
    Director,
    /// The action of this name fired.
    Action(&'a str),
    /// The ending.
    Ending,
    /// It is about the story, and no part of it: a lost ending, say, or where an edit first tells.
    Remark,
}

/// A will, or an event or a fact of a final plot, as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WillState {
    /// Its name.
    pub name: String,
    /// Its label, or else its name.
    pub title: String,
    /// Whether it is on.
    pub is_on: bool,
    /// What keeps it from changing the next step, if anything does.
    pub why_idle: Option<String>,
}

/// The tokens of one kind in a container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held {
    /// Their name or colour, with their state and fields, as reports show it.
    pub token: String,
    /// How many there are.
    pub count: u32,
    /// The steps in which the oldest and the youngest arrived.
    pub arrived: Option<(u32, u32)>,
}

/// Whether something is as it needs to be in the next step, test by test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    /// None if it hangs on luck.
    pub holds: Option<bool>,
    /// For people. The wording may change.
    pub text: String,
    /// The file in which it is written.
    pub file: String,
    /// The line in that file, from 1.
    pub line: usize,
    /// What it is made of, in the order of the file.
    pub parts: Vec<Why>,
}

/// What will happen if the author does nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due {
    /// The first few dozen things, in order.
    pub coming: Vec<Coming>,
    /// Whether it is known that nothing comes after those.
    pub is_complete: bool,
}

/// One thing that is [`Due`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coming {
    /// The step that it comes in.
    pub step: u32,
    /// What happens.
    pub event: Event,
    /// The name of the action, will, conflict or ending.
    pub name: String,
}

/// What is [`Coming`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An action fires.
    Fires,
    /// A trace or the director turns a will on.
    Wanted,
    /// A conflict asks for an answer.
    Asks,
    /// The story ends.
    Ends,
}

impl Debugger {
    /// The story so far. Past 20,000 lines, the oldest are let go.
    pub fn log(&self) -> impl DoubleEndedIterator<Item = Line<'_>> + ExactSizeIterator {
        self.session.log.entries.iter().map(|entry| {
            let voice = match entry.voice {
                inner::Voice::Player => Voice::Player,
                inner::Voice::Forced => Voice::Forced,
                inner::Voice::Director => Voice::Director,
                inner::Voice::Action(rule) => Voice::Action(self.session.net().rules[rule].name()),
                inner::Voice::Ending => Voice::Ending,
                inner::Voice::Remark => Voice::Remark,
            };
            Line { step: entry.step as u32, voice, text: &entry.text, said: &entry.said }
        })
    }

    /// All that can be [wanted](Self::want), in the order of the file.
    pub fn wills(&self) -> Vec<WillState> {
        let wills = self.session.net().wills.entries().filter(|(_, will)| !will.is_directors);
        let states = wills.map(|(id, will)| WillState {
            name: will.name().into(),
            title: will.origin.title().into(),
            is_on: self.session.playback.run.is_held(id),
            why_idle: self.session.why_idle(id).map(|it| it.text),
        });
        states.collect()
    }

    /// What is in a container.
    pub fn tokens(&self, container: &str) -> Result<Vec<Held>, Error> {
        let (net, cells) = (self.session.net(), &self.session.playback.run.state().cells);
        let kinds = &net.containers[find(&net.containers, "container", container)?].kinds;
        let held = kinds.iter().filter(|kind| cells[kind.index()] > 0).map(|&kind| Held {
            token: net.kinds[kind].to_string(),
            count: cells[kind.index()] as u32,
            arrived: self.session.arrivals.births(kind).map(|(old, new)| (old as u32, new as u32)),
        });
        Ok(held.collect())
    }

    /// A variable's value. False is 0, and true is 1.
    pub fn variable(&self, name: &str) -> Result<i64, Error> {
        let variables = &self.session.net().variables;
        let cell = variables[find(variables, "variable", name)?].cell;
        Ok(self.session.playback.run.state().cells[cell])
    }

    /// Whether an action can fire, a will can act or an ending holds in the next step, and why.
    pub fn why_not(&self, subject: Subject) -> Result<Why, Error> {
        let net = self.session.net();
        Ok(Why::new(net, subject.reason(net, &self.session.playback.run).map_err(unknown)?))
    }

    /// What will happen if the author does nothing. It looks ahead for some 40 ms at most.
    pub fn due(&self, context: &Context) -> Due {
        let (net, due) = (self.session.net(), self.session.due(&*context.host));
        let coming = due.events.iter().filter_map(|&(step, _, node)| {
            let event = match node {
                Node::Action(_) => Event::Fires,
                Node::Will(_) => Event::Wanted,
                Node::Conflict(_) => Event::Asks,
                Node::Ending(_) => Event::Ends,
                Node::Container(_) | Node::Variable(_) | Node::Never(_) => return None,
            };
            Some(Coming { step: step as u32, event, name: node.origin(net).name.clone() })
        });
        Due { coming: coming.collect(), is_complete: due.is_all }
    }
}

fn unknown(error: petriplot_engine::StoryError) -> Error {
    Error::Options(format!("the plot has {error}"))
}

impl Why {
    fn new(net: &Net, Reason { truth, text, span, parts, .. }: Reason) -> Self {
        Self {
            holds: (truth != Truth::Maybe).then_some(truth == Truth::Yes),
            text,
            file: net.sources.file(span.file).name.clone(),
            line: net.sources.line(span),
            parts: parts.into_iter().map(|part| Self::new(net, part)).collect(),
        }
    }
}
