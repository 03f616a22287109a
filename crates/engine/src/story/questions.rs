//! What a game can read of its story. None of it changes anything.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::error::find;
use super::manager::Status;
use super::responses::seconds;
use super::{Plot, Story, StoryError};
use crate::net::{Id, Kind, Named, Net};
use crate::step::Run;
use crate::why::{Asker, Reason, Truth};

/// The tokens in a container that have the same name, colour, state and fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tokens {
    /// Their name, if they have one.
    pub token: Option<String>,
    /// Their colour.
    pub colour: String,
    /// Their state, if the colour has states.
    pub state: Option<String>,
    /// The values of the colour's fields.
    pub fields: BTreeMap<String, String>,
    /// How many there are.
    pub count: u32,
    /// How long ago the oldest of them came.
    #[serde(serialize_with = "seconds::some")]
    pub age: Duration,
}

/// What [`Story::why_not`] and [`Story::time_until`] can be asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// An action or a container's trigger.
    Action(&'a str),
    /// A will.
    Will(&'a str),
    /// An ending.
    Ending(&'a str),
}

impl Subject<'_> {
    /// How it stands in the next step of `run`.
    #[doc(hidden)]
    pub fn reason(self, net: &Net, run: &Run) -> Result<Reason, StoryError> {
        let asker = Asker::new(net, run);
        Ok(match self {
            Self::Action(name) => asker.action(find(&net.rules, "action", name)?),
            Self::Will(name) => asker.will(find(&net.wills, "will", name)?),
            Self::Ending(name) => asker.ending(find(&net.endings, "ending", name)?),
        })
    }
}

impl Story {
    /// The plot that it is a play of.
    pub fn plot(&self) -> &Plot {
        self.plot.original()
    }

    /// The seed that its luck comes from, as `petriplot run --seed` takes it.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// All the game time that it has been given.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The step that comes next.
    pub fn step(&self) -> u32 {
        self.now() as u32
    }

    /// The name of the ending, once the story is over.
    pub fn ending(&self) -> Option<&str> {
        let Status::Ended(ending) = self.status else { return None };
        Some(self.plot.net.endings[ending].name())
    }

    /// A variable's value.
    pub fn variable(&self, name: &str) -> Result<i64, StoryError> {
        let variables = &self.plot.net.variables;
        Ok(self.run.state().cells[variables[find(variables, "variable", name)?].cell])
    }

    /// What is in a container.
    pub fn tokens(&self, container: &str) -> Result<Vec<Tokens>, StoryError> {
        let net = &self.plot.net;
        let tokens = |&id: &Id<Kind>| {
            let Kind { token, colour, state, fields, .. } = &net.kinds[id];
            let count = self.run.state().cells[id.index()] as u32;
            let settled = self.past.settled[id.index()].front().map(|&(born, _)| born);
            let young = self.run.state().young_of(id).first().map(|it| it.born);
            (count > 0).then(|| Tokens {
                token: token.clone(),
                colour: colour.clone(),
                state: state.clone(),
                fields: fields.iter().cloned().collect(),
                count,
                age: self.age_of(settled.into_iter().chain(young).min().unwrap_or(0)),
            })
        };
        let kinds = &net.containers[find(&net.containers, "container", container)?].kinds;
        Ok(kinds.iter().filter_map(tokens).collect())
    }

    /// The wills that could change the next step, in the order of the file.
    pub fn available_wills(&self) -> Vec<&str> {
        let (net, is_over) = (&self.plot.net, self.ending().is_some());
        let asker = Asker::new(net, &self.run);
        let wills = net.wills.entries().filter(|(_, will)| will.is_players() && !is_over);
        wills
            .filter(|&(id, _)| asker.will(id).truth != Truth::No)
            .map(|(_, it)| it.name())
            .collect()
    }

    /// What stands in its way in the next step, a line for each test that fails, with its place
    /// in the plot. The wording is for people, and may change.
    ///
    /// For a final plot that place is in its draft, if the draft is among the files that the plot
    /// was loaded from. The first call reads it.
    pub fn why_not(&self, subject: Subject) -> Result<Vec<String>, StoryError> {
        let net = &self.plot.net;
        let reason = subject.reason(net, &self.run)?;
        let (mut lines, mut left) = (Vec::new(), vec![&reason]);
        while let Some(Reason { truth, text, span, parts, .. }) = left.pop() {
            if *truth == Truth::No && parts.iter().all(|part| part.truth != Truth::No) {
                lines.push(format!("{}: {text}", self.plot.authors_place(*span)));
            } else if *truth == Truth::No {
                left.extend(parts.iter().rev());
            }
        }
        Ok(lines)
    }
}
