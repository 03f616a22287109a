//! One study in parts, for many machines, and putting those together again.

use std::ops::Range;
use std::str::FromStr;

use petriplot_engine::net::{Net, Site};
use petriplot_syntax::plot::{Clock, MAX_STEPS};
use petriplot_syntax::source::{FileId, LoadError, MapOptions, Problem, Sources, Span};
use serde::{Deserialize, Serialize};

use super::{MAX_RUNS, Study, Trial};

const FORMAT: &str = "petriplot shard";
const VERSION: u64 = 2;

/// Which part of the runs a shard has. It parses from `2/8`, the second of eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShardPart {
    number: u32,
    of: u32,
}

impl FromStr for ShardPart {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, of) = text.split_once('/').unwrap_or_default();
        let numbers = number.trim().parse().ok().zip(of.trim().parse().ok());
        let part = numbers.and_then(|(number, of)| Self::new(number, of));
        part.ok_or("expected K/N with K from 1 to N, such as 2/8")
    }
}

impl ShardPart {
    /// Part `number`, counted from 1, `of` so many. None if there is no such part.
    pub fn new(number: u32, of: u32) -> Option<Self> {
        (1..=of).contains(&number).then_some(Self { number, of })
    }

    /// Its share of so many runs.
    pub(crate) fn runs(self, all: u64) -> Range<u64> {
        let edge = |parts: u32| (u128::from(all) * u128::from(parts) / u128::from(self.of)) as u64;
        edge(self.number - 1)..edge(self.number)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shard {
    format: String,
    version: u64,
    /// A seed's runs may differ between releases.
    release: String,
    /// Of the plot.
    fingerprint: String,
    /// Of the rest of the shard.
    checksum: String,
    part: ShardPart,
    /// Of all the shards together.
    runs: u64,
    pub study: Study,
}

/// What is read before the rest is trusted to make sense.
#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<u64>,
}

/// Of the plot at each of a study's settings.
fn fingerprint<'a>(nets: impl Iterator<Item = &'a Net>) -> String {
    let mut key = 0;
    for sources in nets.map(|net| &net.sources) {
        let MapOptions { scenario, markers, .. } = &sources.map;
        let options = format!("{scenario:?} {markers:?} {}", sources.draft_stands_in);
        // Each machine may check the plot out with its own line ends.
        let lines = sources.texts().flat_map(str::lines).chain([options.as_str()]);
        key = lines.fold(key, |key, line| Site::new(format!("{key} {line}")).key);
    }
    format!("{key:016x}")
}

fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a shard has only names, numbers and lists")
}

impl Shard {
    pub fn new<'a>(
        study: Study,
        part: ShardPart,
        runs: u64,
        nets: impl Iterator<Item = &'a Net>,
    ) -> Self {
        let (format, release) = (FORMAT.into(), env!("CARGO_PKG_VERSION").into());
        let fingerprint = fingerprint(nets);
        let checksum = String::new();
        let shard =
            Self { format, version: VERSION, release, fingerprint, checksum, part, runs, study };
        Self { checksum: shard.checksum(), ..shard }
    }

    /// As it is stored.
    pub fn text(&self) -> String {
        compact(self) + "\n"
    }

    fn checksum(&self) -> String {
        let Self { release, fingerprint, part, runs, study, .. } = self;
        let text = compact(&(release, fingerprint, part, runs, study));
        format!("{:016x}", Site::new(text).key)
    }

    /// Whether it was played on these, one for each of its settings.
    pub fn is_of<'a>(&self, mut nets: impl Iterator<Item = &'a Net> + Clone) -> bool {
        let first = &self.study.trials[0];
        let sizes = |net: &Net| [net.rules.len(), net.endings.len()];
        self.fingerprint == fingerprint(nets.clone())
            && nets.next().map(sizes) == Some([first.actions.len(), first.endings.len()])
    }

    fn read(sources: &Sources, file: FileId) -> Result<Self, Problem> {
        let error = |message: &str| Problem::error(Span::new(file, 0..0), message);
        let origin = "a shard is what `petriplot simulate --shard K/N` prints";
        let heading: Heading = sources.json(file, "shard").map_err(|it| it.hint(origin))?;
        if heading.format.as_deref() != Some(FORMAT) {
            return Err(error("this is not a shard").hint(origin));
        } else if let Some(newer) = heading.version.filter(|&version| version > VERSION) {
            let message = format!("this shard is in format {newer}; the newest known is {VERSION}");
            return Err(error(&message).hint("update petriplot"));
        }
        let shard: Self = sources.json(file, "shard")?;
        let fault = if shard.study.is_interrupted {
            "this shard was interrupted"
        } else if !shard.is_sound() {
            "the counts in this shard do not add up"
        } else if shard.checksum != shard.checksum() {
            "this shard is damaged: it does not match its checksum"
        } else {
            return Ok(shard);
        };
        Err(error(fault).hint("simulate it again"))
    }

    fn is_sound(&self) -> bool {
        let is_sound = |Trial {
                            clock,
                            endings,
                            actions,
                            prospects,
                            tally,
                            variables,
                            readings,
                            ..
                        }: &Trial| {
            let runs = self.part.runs(self.runs);
            (0..=Clock::LATEST_START).contains(&clock.start)
                && (1..=Clock::LONGEST_STEP).contains(&clock.step)
                && [prospects.len() + 2, tally.closes.len()] == [endings.len() + 2; 2]
                && tally.actions.len() == actions.len()
                && tally.values.len() == variables.len() * (readings.len() + 1)
                && readings.iter().all(|step| (0..=MAX_STEPS).contains(step))
                && tally.played == runs.end - runs.start
                && tally.is_sound()
        };
        (1..=self.part.of).contains(&self.part.number)
            && self.runs <= MAX_RUNS
            && self.study.swept.len() <= 2
            && !self.study.trials.is_empty()
            && self.study.trials.iter().all(is_sound)
    }

    /// What keeps the two from being parts of one study.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let (ours, theirs) = (&self.study, &other.study);
        let any = |differ: fn(&Trial, &Trial) -> bool| {
            ours.trials.iter().zip(&theirs.trials).any(|(a, b)| differ(a, b))
        };
        let differences = [
            (
                (&self.release, self.version) != (&other.release, other.version),
                "release of petriplot",
            ),
            (ours.swept != theirs.swept, "--sweep"),
            (any(|a, b| a.player != b.player), "--player"),
            (any(|a, b| a.settings != b.settings), "--set or --sweep"),
            (ours.trials.len() != theirs.trials.len(), "--player or --sweep"),
            (ours.loading != theirs.loading, "--stand-in, --scripts, --scenario or --markers"),
            (self.fingerprint != other.fingerprint || ours.plot != theirs.plot, "plot"),
            (any(|a, b| a.endings != b.endings || a.actions != b.actions), "plot"),
            (ours.seed != theirs.seed, "--seed"),
            (self.runs != other.runs, "--runs"),
            (ours.max_steps != theirs.max_steps, "--max-steps"),
            (ours.given != theirs.given, "--given"),
            (any(|a, b| a.readings != b.readings || a.variables != b.variables), "--every"),
            (self.part.of != other.part.of, "number of shards"),
        ];
        differences.into_iter().find(|&(differ, _)| differ).map(|(_, what)| what)
    }
}

/// A shard with the whole study in it, from each of its shards once, in any order.
pub fn merge(sources: &Sources, first: FileId, others: &[FileId]) -> Result<Shard, LoadError> {
    let read = |file| Shard::read(sources, file).map_err(|problem| sources.refuse(problem));
    let refuse = |file, message| sources.refuse(Problem::error(Span::new(file, 0..0), message));
    let name = |file| &sources.file(file).name;
    let mut whole = read(first)?;
    let mut seen = std::collections::BTreeMap::from([(whole.part.number, first)]);
    for &file in others {
        let shard = read(file)?;
        let ShardPart { number, of } = shard.part;
        if let Some(what) = whole.difference(&shard) {
            return Err(refuse(
                file,
                format!("this shard has another {what} than {}", name(first)),
            ));
        } else if let Some(twin) = seen.insert(number, file) {
            let message = format!("shard {number}/{of} is given twice; it is also {}", name(twin));
            return Err(refuse(file, message));
        }
        for (ours, theirs) in whole.study.trials.iter_mut().zip(&shard.study.trials) {
            ours.tally.add(&theirs.tally);
        }
    }
    let of = whole.part.of;
    match (1..=of).find(|number| !seen.contains_key(number)) {
        None => Ok(whole),
        Some(number) => Err(refuse(
            first,
            format!("shard {number}/{of} is missing; {} of the {of} are given", seen.len()),
        )),
    }
}
