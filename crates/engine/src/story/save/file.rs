//! The save format, and the envelope that tells a damaged save from a sound one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use petriplot_syntax::plot::{Clock, MAX_STEPS};
use petriplot_syntax::source::{FileId, decode};
use serde::{Deserialize, Serialize};

use crate::net::Site;
use crate::story::input::Input;
use crate::story::{Effect, StoryError};

const VERSION: u64 = 2;

/// Far more than a story can count to, and safe to count on from.
const MAX_COUNT: u64 = 1 << 62;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope {
    petriplot_save: u64,
    /// The checksum of the story as [`Save::seal`] writes it, so that spacing and line ends do not
    /// count.
    checksum: String,
    story: Save,
}

/// The fields that every version of the format has.
#[derive(Deserialize)]
struct SaveHeader {
    petriplot_save: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    pub plot: String,
    /// As text, which a trip through JavaScript does not round.
    pub seed: String,
    pub start_ms: i64,
    pub step_ms: i64,
    pub elapsed: Duration,
    /// The step that comes next, and the first whose time has not come.
    pub step: u32,
    pub horizon: u32,
    pub ending: Option<String>,
    /// All the containers, so that a new one can be told from one that was emptied.
    pub containers: BTreeSet<String>,
    pub tokens: Vec<TokenGroup>,
    /// The drawn times, in steps.
    pub times: Waits,
    /// Numbers, as text. Format 1 has a value's label, if there is one.
    pub variables: BTreeMap<String, String>,
    /// All the actions. Format 1 has only those that have been ready.
    pub actions: BTreeMap<String, ActionCounts>,
    /// Each with the step that is to see it.
    pub inputs: Vec<(u32, Input)>,
    /// The answers given in the open step: the conflict, and the action.
    pub answers: Vec<(String, String)>,
    pub question: Option<Vec<String>>,
    pub effects: Vec<Effect>,
    /// The events that the game has been told are legal.
    pub preloaded: Vec<String>,
    /// The plot points and the director's moves, in order, and whether it has yet to answer.
    #[serde(rename = "tale")]
    pub history: Vec<String>,
    pub director_is_asked: bool,
    /// None in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<Declared>,
}

/// What else the plot declared, so that a restore can tell what a patch has changed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    pub turns: bool,
    /// By variable: its least value, and the labels from there up.
    pub labels: BTreeMap<String, (i64, Vec<String>)>,
    /// By `colour.field`.
    pub words: BTreeMap<String, Vec<String>>,
    /// The names of tokens, and those of the world's events and facts.
    pub tokens: BTreeSet<String>,
    pub inputs: BTreeSet<String>,
}

/// How many steps each wait lasts, by its site.
pub type Waits = BTreeMap<String, u64>;

/// The tokens of one kind.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenGroup {
    pub look: Look,
    /// How many the story or their episode starts with. Format 1 has 0 for an episode that is started.
    pub initial: u64,
    /// How many have ever come, if they are numbered.
    pub arrivals: u64,
    pub batches: Vec<Batch>,
    /// Whether the plot never makes such tokens, and an earlier restore has kept them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_left_over: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Look {
    pub container: String,
    pub token: Option<String>,
    pub colour: String,
    pub state: Option<String>,
    pub fields: BTreeMap<String, String>,
}

/// Tokens that came together.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    pub count: u32,
    pub born: u32,
    /// The number of the first. None if they have passed every test of their age.
    pub serial: Option<u64>,
    pub waits: Waits,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionCounts {
    pub fired: u64,
    /// How often it has been ready, which keys its draws.
    pub ready: u64,
    /// For a trigger with no name of its own, a hash of what it does.
    pub shape: Option<String>,
    /// How many of its firings were in earlier runs of its episode.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub earlier: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl TokenGroup {
    /// Tokens that a restore adds.
    pub fn of(look: Look, batch: Batch) -> Self {
        Self { look, initial: 0, arrivals: 0, batches: vec![batch], is_left_over: false }
    }

    pub fn count(&self) -> u64 {
        self.batches.iter().map(|batch| u64::from(batch.count)).sum()
    }
}

impl Batch {
    pub fn settled(count: u32, born: u32) -> Self {
        Self { count, born, serial: None, waits: Waits::new() }
    }
}

pub fn hash(text: String) -> String {
    format!("{:016x}", Site::new(text).key)
}

fn spelt(value: &impl Serialize) -> String {
    // This fails only for a map whose keys are not strings, and a save has none.
    serde_json::to_string(value).unwrap_or_default()
}

impl Save {
    pub fn seal(self) -> String {
        spelt(&Envelope {
            petriplot_save: self.format(),
            checksum: hash(spelt(&self)),
            story: self,
        })
    }

    pub fn open(bytes: &[u8]) -> Result<Self, StoryError> {
        let refuse = |message: String| StoryError::BadSave(message);
        let (text, problem) = decode(FileId::default(), bytes);
        if let Some(problem) = problem {
            let cause = problem.message;
            return Err(refuse(format!("the save is damaged, or was not kept as UTF-8: {cause}")));
        }
        let bytes = text.as_bytes();
        let unreadable = |cause: serde_json::Error| match cause.is_eof() {
            true => refuse("the save is cut short".into()),
            false => refuse(format!("the save is damaged, or is no save: {cause}")),
        };
        let SaveHeader { petriplot_save: version } =
            serde_json::from_slice(bytes).map_err(unreadable)?;
        if version > VERSION {
            let newest = format!("the newest known is {VERSION}");
            return Err(refuse(format!("the save is in format {version}; {newest}")));
        }
        let Envelope { checksum, mut story, .. } =
            serde_json::from_slice(bytes).map_err(unreadable)?;
        if version != story.format() || checksum != hash(spelt(&story)) {
            return Err(refuse("the save is damaged: it does not match its checksum".into()));
        }
        if version == 1 {
            // Its seed is hexadecimal.
            let seed = u64::from_str_radix(&story.seed, 16);
            story.seed = seed.map(|seed| seed.to_string()).unwrap_or_default();
        }
        if !story.is_possible() {
            Err(refuse("the save is damaged: its numbers contradict each other".into()))
        } else {
            Ok(story)
        }
    }

    fn format(&self) -> u64 {
        if self.declared.is_some() { VERSION } else { 1 }
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed.parse().ok()
    }

    /// Checks every range. Anybody can recompute a checksum, so an edited save must not break the
    /// engine.
    fn is_possible(&self) -> bool {
        let is_sound = |heap: &TokenGroup| {
            let mut next = 0;
            heap.arrivals <= MAX_COUNT
                && heap.batches.iter().all(|batch| {
                    let is_in_order = batch.serial.is_none_or(|serial| serial >= next);
                    next = batch.serial.map_or(next, |it| it.saturating_add(batch.count.into()));
                    is_in_order
                        && next <= heap.arrivals
                        && batch.count > 0
                        && batch.born <= self.step
                })
        };
        let steps = || self.inputs.iter().map(|&(step, _)| step);
        self.seed().is_some()
            && (1..=Clock::LONGEST_STEP).contains(&self.step_ms)
            && (0..=Clock::LATEST_START).contains(&self.start_ms)
            && (self.step..=MAX_STEPS as u32).contains(&self.horizon)
            && steps().is_sorted()
            && steps().all(|step| step <= self.horizon)
            && self.tokens.iter().all(is_sound)
            && self.actions.values().all(|it| it.fired.max(it.ready) <= MAX_COUNT)
            && self.actions.values().all(|it| it.earlier <= it.fired)
    }
}

/// "`hero, wary` in `inn`".
impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields.iter().map(|(name, value)| format!("{name}={value}"));
        let words: Vec<String> =
            self.token.iter().chain(&self.state).cloned().chain(fields).collect();
        let words = if words.is_empty() { self.colour.clone() } else { words.join(", ") };
        write!(f, "`{words}` in `{}`", self.container)
    }
}
