//! The line protocol: a story's calls as JSON. `petriplot serve`, the C interface and the wrappers
//! all come here, so a call that is added to `Request` is there for every engine.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::responses::{Body, Status, TimedEffect, value};
use super::{PartKind, Story, StoryError, Subject};
use crate::{Director, LoadError, Translation, VERSION};

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Start {
        seed: Word,
    },
    Advance {
        seconds: f64,
    },
    Want {
        will: String,
    },
    Withdraw {
        will: String,
    },
    Post {
        event: String,
        #[serde(default)]
        arguments: BTreeMap<String, Word>,
    },
    SetFact {
        fact: String,
        #[serde(default)]
        arguments: BTreeMap<String, Word>,
        holds: bool,
    },
    Answer {
        action: String,
    },
    Effects {},
    Status {},
    Variable {
        name: String,
    },
    Tokens {
        container: String,
    },
    AvailableWills {},
    Choices {},
    Choose {
        choice: String,
    },
    Whereabouts {
        person: String,
    },
    WhyNot(About),
    TimeUntil(About),
    Offers {},
    WhoIsWhere {},
    Changes {},
    VariableText {
        name: String,
    },
    Parts {},
    Label {
        kind: PartKind,
        name: String,
    },
    SetLanguage {
        // So that leaving it out is an error, and not the same as a null.
        #[serde(deserialize_with = "Option::deserialize")]
        po: Option<String>,
        file: Option<String>,
    },
    Reload {},
    Trace {},
    Version {},
    SetVariable {
        name: String,
        value: i64,
    },
    Legal {},
    IsLegal {
        event: EventKey,
    },
    TryEvent {
        event: EventKey,
    },
    EventId {
        event: String,
    },
    Notices {},
    Direct {
        policy: String,
    },
    Save {},
    Restore {
        save: String,
    },
    Salvage {
        save: String,
    },
    Adjustments {},
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct About {
    action: Option<String>,
    will: Option<String>,
    ending: Option<String>,
}

impl About {
    fn subject(&self) -> Result<Subject<'_>, Fault> {
        match (&self.action, &self.will, &self.ending) {
            (Some(name), None, None) => Ok(Subject::Action(name)),
            (None, Some(name), None) => Ok(Subject::Will(name)),
            (None, None, Some(name)) => Ok(Subject::Ending(name)),
            _ => Err(Fault::BadCall("give one of `action`, `will` or `ending`".into())),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an event's name or its id")]
enum EventKey {
    Name(String),
    Id(usize),
}

/// A string, or a number that stands for its digits.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Word(String);

impl TryFrom<Value> for Word {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            other => Err(format!("expected a string or a number, not `{other}`")),
        }
    }
}

/// Why a call failed, in any engine.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    BadCall(String),
    #[error(transparent)]
    BadPlot(LoadError),
    #[error(transparent)]
    BadTranslation(LoadError),
    #[error(transparent)]
    Story(#[from] StoryError),
}

impl Fault {
    fn kind(&self) -> &'static str {
        match self {
            Self::BadCall(_) => "bad_call",
            Self::BadPlot(_) => "bad_plot",
            Self::BadTranslation(_) => "bad_translation",
            Self::Story(StoryError::Unknown(_)) => "unknown",
            Self::Story(StoryError::Refused(_)) => "refused",
            Self::Story(StoryError::Illegal { .. }) => "illegal",
            Self::Story(StoryError::Backlog) => "backlog",
            Self::Story(StoryError::Stopped(_)) => "stopped",
            Self::Story(StoryError::BadSave(_)) => "bad_save",
            Self::Story(StoryError::Misfit(_)) => "misfit",
        }
    }

    fn body(&self) -> Body<'_> {
        let legal = match self {
            Self::Story(StoryError::Illegal { legal, .. }) => Some(&legal[..]),
            _ => None,
        };
        Body::Error { kind: self.kind(), message: self.to_string(), legal }
    }

    /// The response to a line that was not read as a request.
    pub fn response(&self) -> String {
        self.body().line(None)
    }
}

/// Makes the call on `line`, and returns the response on one line.
pub fn respond(story: &mut Story, line: &[u8]) -> String {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
    let mut request: Result<Value, _> = serde_json::from_slice(line);
    let id = request.as_mut().ok().and_then(|it| it.as_object_mut()?.remove("id"));
    let request = match request {
        Ok(request @ Value::Object(_)) => {
            Request::deserialize(request).map_err(|it| it.to_string())
        }
        Ok(_) => Err(r#"a request is an object, such as {"call": "status"}"#.into()),
        // A line of UTF-16 has zeros in it, or else starts with a mark that is no UTF-8.
        Err(_) if line.contains(&0) || str::from_utf8(line).is_err() => {
            Err("a request is in UTF-8, and this line is not".into())
        }
        Err(cause) => Err(format!("this is not JSON: {cause}")),
    };
    match request.map_err(Fault::BadCall).and_then(|it| perform(story, it)) {
        Ok(result) => Body::Result(result).line(id),
        Err(fault) => fault.body().line(id),
    }
}

fn perform(story: &mut Story, request: Request) -> Result<Value, Fault> {
    Ok(match request {
        Request::Start { seed: Word(seed) } => {
            let bad = |_| Fault::BadCall(format!("a seed is a whole number from 0, not `{seed}`"));
            go_on_as(story, Story::new(story.plot(), seed.parse().map_err(bad)?));
            Value::Null
        }
        Request::Advance { seconds } => story.advance(duration(seconds)?)?.into(),
        Request::Want { will } => story.want(&will)?.into(),
        Request::Withdraw { will } => story.withdraw(&will)?.into(),
        Request::Post { event, arguments } => story.post(&event, &pairs(&arguments))?.into(),
        Request::SetFact { fact, arguments, holds } => {
            story.set_fact(&fact, &pairs(&arguments), holds)?.into()
        }
        Request::Answer { action } => story.answer(&action)?.into(),
        Request::Effects {} => std::iter::from_fn(|| TimedEffect::next(story)).map(value).collect(),
        Request::Status {} => value(Status::of(story)),
        Request::Variable { name } => story.variable(&name)?.into(),
        Request::Tokens { container } => value(story.tokens(&container)?),
        Request::AvailableWills {} => story.available_wills().into(),
        Request::Choices {} => value(story.choices()),
        Request::Choose { choice } => story.choose(&choice)?.into(),
        Request::Whereabouts { person } => value(story.whereabouts(&person)?),
        Request::WhyNot(about) => story.why_not(about.subject()?)?.into(),
        Request::TimeUntil(about) => {
            story.time_until(about.subject()?)?.map(|time| time.as_secs_f64()).into()
        }
        Request::Offers {} => value(story.offers()),
        Request::WhoIsWhere {} => value(story.who_is_where()),
        Request::Changes {} => value(story.take_changes()),
        Request::VariableText { name } => story.variable_text(&name)?.into(),
        Request::Parts {} => value(story.plot().parts()),
        Request::Label { kind, name } => story.label(kind, &name)?.into(),
        Request::SetLanguage { po: None, .. } => story.set_language(None)?.into(),
        Request::SetLanguage { po: Some(po), file } => {
            set_language(story, file.as_deref().unwrap_or("the translation"), po.as_bytes())?.into()
        }
        Request::Reload {} => {
            story.reload(&story.plot().read_again().map_err(Fault::BadPlot)?)?.into()
        }
        Request::Trace {} => story.trace()?.into(),
        Request::Version {} => VERSION.into(),
        Request::SetVariable { name, value } => story.set_variable(&name, value)?.into(),
        Request::Legal {} => story.legal().collect(),
        Request::IsLegal { event: EventKey::Name(name) } => story.is_legal(&name)?.into(),
        Request::IsLegal { event: EventKey::Id(id) } => story.is_legal_id(id)?.into(),
        Request::TryEvent { event: EventKey::Name(name) } => story.try_event(&name)?.into(),
        Request::TryEvent { event: EventKey::Id(id) } => story.try_event_id(id)?.into(),
        Request::EventId { event } => story.plot().event_id(&event)?.into(),
        Request::Notices {} => value(story.take_notices()),
        Request::Direct { policy } => direct(story, &policy)?.into(),
        Request::Save {} => story.save()?.into(),
        Request::Restore { save } => {
            go_on_as(story, Story::restore(story.plot(), save)?);
            value(story.adjustments())
        }
        Request::Salvage { save } => {
            let (salvaged, misfits) = Story::salvage(story.plot(), save)?;
            go_on_as(story, salvaged);
            misfits.into()
        }
        Request::Adjustments {} => value(story.adjustments()),
    })
}

/// Replaces the story by `next`, and keeps its director and its language.
fn go_on_as(story: &mut Story, mut next: Story) {
    next.appoint(&story.director);
    next.language = story.language.take();
    *story = next;
}

pub fn set_language(story: &mut Story, file_name: &str, po: &[u8]) -> Result<(), Fault> {
    let translation = Translation::parse(story.plot(), file_name, po);
    Ok(story.set_language(Some(&translation.map_err(Fault::BadTranslation)?))?)
}

pub fn part_kind(word: &str) -> Result<PartKind, Fault> {
    PartKind::deserialize(Value::from(word)).map_err(|cause| Fault::BadCall(cause.to_string()))
}

pub fn direct(story: &mut Story, policy: &str) -> Result<(), Fault> {
    let director = Director::new(story.plot()).with_policy("the policy", policy);
    Ok(story.direct(&director.map_err(|error| Fault::BadCall(error.to_string()))?)?)
}

pub fn duration(seconds: f64) -> Result<Duration, Fault> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Fault::BadCall(format!("a story cannot advance by {seconds} seconds")))
}

fn pairs(arguments: &BTreeMap<String, Word>) -> Vec<(&str, &str)> {
    arguments.iter().map(|(name, Word(value))| (name.as_str(), value.as_str())).collect()
}
