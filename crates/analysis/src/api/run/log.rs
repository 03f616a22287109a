//! The steps of a run. They are played again when they are asked for, so that none is kept.

use std::fmt;

use petriplot_engine::Plot;
use petriplot_engine::net::{Id, Net, Rule, Said, Told};
use petriplot_engine::step::Halt;
use petriplot_engine::trace::{Act, Beat, Playback};
use petriplot_syntax::plot::Step;
use serde::{Serialize, Serializer};

use crate::api::names::names;

/// A step in which something fired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RunStep {
    /// Its number, from 0.
    pub step: i64,
    /// What the plot's clock showed.
    pub time: String,
    /// The actions, in order.
    pub fired: Vec<String>,
    /// What they said, and what they told the game to do.
    pub said: Vec<String>,
    /// What they said, as data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, schemars(with = "Vec<schema::Said>"))]
    pub lines: Vec<Said>,
}

impl RunStep {
    /// What fired in `beat`, which is None for what happens before step 0.
    pub(super) fn after(net: &Net, playback: &Playback, beat: Option<&Beat>) -> Option<Self> {
        let (step, outcome) = match beat {
            None => (0, &playback.run.opening().outcome),
            Some(beat) => playback.fired_in(beat)?,
        };
        let told = outcome.told(net, step).concat();
        (!outcome.fired.is_empty()).then(|| Self {
            step,
            time: net.clock.time(step),
            fired: names(&net.rules, &outcome.fired),
            said: told.iter().map(Told::to_string).collect(),
            lines: told.into_iter().filter_map(Told::into_line).collect(),
        })
    }
}

/// A playback that answers its own questions. A clone plays alike.
#[derive(Clone)]
pub(super) struct Autoplay {
    pub plot: Plot,
    pub playback: Playback,
    pub limit: Step,
    /// The actions to pick, where one is on offer.
    pub answers: Vec<Id<Rule>>,
}

impl Autoplay {
    pub fn next(&mut self) -> Result<Beat, Halt> {
        self.playback.next(&self.plot.net, self.limit)
    }

    /// Must follow each beat.
    pub fn answer(&mut self, beat: &Beat) {
        if let Beat::NeedsAnswer(_, rivals) = beat {
            let answer = self.answers.iter().find(|rule| rivals.contains(rule));
            self.playback.make(&self.plot.net, Act::Answer(*answer.unwrap_or(&rivals[0])));
        }
    }
}

/// Each step of a run in which something fired. It takes no more memory for a long run than for a
/// short one.
#[derive(Clone)]
pub struct RunLog {
    pub(super) start: Autoplay,
    /// How many beats the run had.
    pub(super) beats: u64,
}

impl RunLog {
    /// The steps in order. Each call plays the run again.
    pub fn iter(&self) -> impl Iterator<Item = RunStep> {
        let (net, mut play) = (&*self.start.plot.net, self.start.clone());
        let opening = RunStep::after(net, &play.playback, None);
        opening.into_iter().chain((0..self.beats).filter_map(move |_| {
            let beat = play.next().expect("the same beats were played before");
            let step = RunStep::after(net, &play.playback, Some(&beat));
            play.answer(&beat);
            step
        }))
    }
}

impl Serialize for RunLog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl fmt::Debug for RunLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The engine's types as they are in JSON. The engine itself has no schemas.
#[cfg(test)]
#[expect(dead_code)]
pub(super) mod schema {
    /// What a `<say>` has said.
    #[derive(schemars::JsonSchema)]
    pub struct Said {
        /// For the reader, with no markup and no speaker. A blank line parts its paragraphs.
        text: String,
        /// Who says it.
        #[serde(skip_serializing_if = "Option::is_none")]
        speaker: Option<String>,
        /// The speaker's label, if that is a person or a container with one.
        #[serde(skip_serializing_if = "Option::is_none")]
        speaker_label: Option<String>,
        /// As the plot gives them.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tags: Vec<String>,
        /// Where it is said, if only those who are there hear it.
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<String>,
        /// The people who hear such a line.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        present: Vec<String>,
        /// The text again, in stretches of one style, if it has emphasis.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        parts: Vec<TextPart>,
    }

    /// A stretch of a line that is all in one style.
    #[derive(schemars::JsonSchema)]
    pub struct TextPart {
        /// Its words.
        text: String,
        /// It was written `*so*`.
        italic: bool,
        /// It was written `**so**`.
        bold: bool,
    }
}
