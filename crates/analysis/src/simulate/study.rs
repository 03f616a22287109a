//! Results, with all the names that a report needs.

use indexmap::IndexSet;
use petriplot_engine::net::{Id, Named, Net, Origin, Player, Variable};
use petriplot_engine::trace::moment;
use petriplot_syntax::plot::{Clock, Step};
use petriplot_syntax::source::{MapOptions, Sources};
use serde::{Deserialize, Serialize};

use super::{Close, Prospect, Share, Subject, Tally, Values, shown_variables};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    pub plot: String,
    pub loading: Loading,
    pub seed: u64,
    pub max_steps: Option<Step>,
    /// The conditions, as they were written.
    pub given: Vec<String>,
    /// The parameters that differ between the trials.
    pub swept: Vec<String>,
    /// Setting by setting, and within each player by player.
    pub trials: Vec<Trial>,
    /// Whether several trials were asked for, even if an interrupt has left only one.
    pub has_several: bool,
    pub is_interrupted: bool,
}

/// How the plot was loaded, apart from its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loading {
    pub draft_stands_in: bool,
    /// Not their path, which may differ from machine to machine.
    pub has_scripts: bool,
    pub scenario: Option<String>,
    pub markers: String,
}

impl Loading {
    pub fn of(sources: &Sources) -> Self {
        let MapOptions { scripts, scenario, markers } = &sources.map;
        Self {
            draft_stands_in: sources.draft_stands_in,
            has_scripts: scripts.is_some(),
            scenario: scenario.clone(),
            markers: markers.name().into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trial {
    pub player: String,
    /// The parameters that were given a value.
    pub settings: Vec<(String, String)>,
    #[serde(with = "StoredClock")]
    pub clock: Clock,
    pub turns: bool,
    pub endings: Vec<Title>,
    pub actions: Vec<Title>,
    /// By ending. It means something only for one that no run came to.
    pub prospects: Vec<Prospect>,
    pub tally: Tally,
    /// The ending that the player aims at, if it found no way there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_way_to: Option<String>,
    /// Those that were read, and the steps before which they were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<ReadVariable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadVariable {
    pub title: Title,
    pub min: i64,
    /// The names of its values, if they have any.
    pub values: Vec<String>,
}

impl ReadVariable {
    pub fn all(net: &Net) -> Vec<Self> {
        let read = |it: &Variable| Self {
            title: Title::new(&it.origin, false),
            min: it.min,
            values: it.values.to_vec(),
        };
        shown_variables(net).map(read).collect()
    }

    /// The name of `value`, or else the number.
    pub fn show(&self, value: i64) -> String {
        let name = self.values.get(value.abs_diff(self.min) as usize);
        name.cloned().unwrap_or_else(|| value.to_string())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Clock", deny_unknown_fields)]
struct StoredClock {
    start: i64,
    step: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Title {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// An action that is only bookkeeping.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
}

impl Title {
    /// What people are shown. No other ending, or no other action, has the same.
    pub fn shown(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    fn new(Origin { name, label, .. }: &Origin, is_hidden: bool) -> Self {
        Self { name: name.clone(), label: label.clone(), is_hidden }
    }
}

impl Trial {
    /// With no runs yet.
    pub fn new(net: &Net, player: Id<Player>) -> Self {
        Self {
            player: net.players[player].name().into(),
            settings: net.sources.settings.clone(),
            clock: net.clock,
            turns: net.turns,
            endings: net.endings.iter().map(|it| Title::new(&it.origin, false)).collect(),
            actions: net.rules.iter().map(|it| Title::new(&it.origin, it.is_hidden)).collect(),
            prospects: vec![Prospect::Unknown; net.endings.len()],
            no_way_to: None,
            tally: Tally::new(net),
            variables: Vec::new(),
            readings: Vec::new(),
        }
    }

    /// Of the variable with that index, each with its step.
    pub fn readings_of(&self, variable: usize) -> impl Iterator<Item = (Step, &Values)> {
        let values = self.tally.values[variable..].iter().step_by(self.variables.len());
        self.readings.iter().copied().zip(values)
    }

    /// The same variable at the end of the runs.
    pub fn end_of(&self, variable: usize) -> &Values {
        &self.tally.values[self.readings.len() * self.variables.len() + variable]
    }

    /// As in the tally, but no run that was cut off could have come to an impossible ending.
    pub fn share(&self, subject: Subject) -> Share {
        let share = self.tally.share(subject);
        match subject {
            Subject::Close(close) if self.prospect(close) == Some(Prospect::Impossible) => {
                Share::new(0, share.runs)
            }
            _ => share,
        }
    }

    /// For an ending that no run came to.
    pub fn prospect(&self, close: Close) -> Option<Prospect> {
        let Close::Ended(ending) = close else { return None };
        match self.prospects[ending.index()] {
            _ if self.tally.share(Subject::Close(close)).count > 0 => None,
            // It may be just where the runs that were cut off were going.
            Prospect::Rare if self.tally.cut_off() > 0 => Some(Prospect::Unknown),
            prospect => Some(prospect),
        }
    }

    pub fn moment(&self, step: Step) -> String {
        moment(self.clock, self.turns, step)
    }

    /// The value that a parameter was given.
    pub fn value(&self, parameter: &str) -> &str {
        self.settings.iter().find(|(name, _)| name == parameter).map_or("", |(_, value)| value)
    }
}

impl Study {
    /// The trial, if no more were asked for.
    pub fn only_trial(&self) -> Option<&Trial> {
        self.trials.first().filter(|_| !self.has_several)
    }

    /// What `word` calls the actions that people are shown, in the order in which they first come.
    pub fn actions(&self, word: fn(&Title) -> &str) -> Vec<&str> {
        let actions = self.trials.iter().flat_map(|trial| &trial.actions);
        let words: IndexSet<_> = actions.filter(|it| !it.is_hidden).map(word).collect();
        words.into_iter().collect()
    }

    /// What tells a trial from the others: `thief, brawl=15m`.
    pub fn title(&self, trial: &Trial) -> String {
        let settings = self.swept.iter().map(|name| format!(", {name}={}", trial.value(name)));
        trial.player.clone() + &settings.collect::<String>()
    }
}
