//! What the line protocol answers with.

use serde::Serialize;
use serde_json::Value;

use super::{Effect, Story};

/// The answer to one request.
#[derive(Serialize)]
struct Response<'a> {
    ok: bool,
    #[serde(flatten)]
    body: Body<'a>,
    /// The request's own, if it had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Body<'a> {
    Result(Value),
    Error {
        kind: &'static str,
        message: String,
        /// After an illegal event, those that are legal.
        #[serde(skip_serializing_if = "Option::is_none")]
        legal: Option<&'a [String]>,
    },
}

impl Body<'_> {
    /// The whole response, on one line.
    pub fn line(self, id: Option<Value>) -> String {
        let response = Response { ok: matches!(self, Self::Result(_)), body: self, id };
        serde_json::to_string(&response).expect("every key in it is a string")
    }
}

pub fn value(result: impl Serialize) -> Value {
    serde_json::to_value(result).expect("every key in it is a string")
}

/// The result of `status`. Its times are in seconds.
#[derive(Serialize)]
pub struct Status<'a> {
    next_wake: Option<f64>,
    next_notice: Option<f64>,
    elapsed: f64,
    step: u32,
    /// As text, since JavaScript would round it.
    seed: String,
    time: String,
    question: Option<Vec<&'a str>>,
    ending: Option<&'a str>,
    language: Option<&'a str>,
}

impl<'a> Status<'a> {
    pub fn of(story: &'a mut Story) -> Self {
        Self {
            next_wake: story.next_wake().map(|time| time.as_secs_f64()),
            next_notice: story.next_notice().map(|time| time.as_secs_f64()),
            elapsed: story.elapsed().as_secs_f64(),
            step: story.step(),
            seed: story.seed().to_string(),
            time: story.plot().time(story.step().saturating_sub(1)),
            question: story.question(),
            ending: story.ending(),
            language: story.language(),
        }
    }
}

/// An effect, with what the plot's clock showed.
#[derive(Serialize)]
pub struct TimedEffect {
    #[serde(flatten)]
    effect: Effect,
    time: String,
}

impl TimedEffect {
    pub fn next(story: &mut Story) -> Option<Self> {
        let effect = story.next_effect()?;
        Some(Self { time: story.plot().time(effect.step()), effect })
    }
}

/// JSON has times in seconds.
pub mod seconds {
    use std::time::Duration;

    use serde::{Serialize, Serializer};

    pub fn some<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        time.as_secs_f64().serialize(serializer)
    }

    pub fn maybe<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
        time.map(|it| it.as_secs_f64()).serialize(serializer)
    }
}
