//! The parts of a plot that a game can list, and what the player is shown for each.

use std::collections::HashMap;

use petriplot_syntax::plot::glossary::HIDDEN;
use petriplot_syntax::plot::{Name, Sort};
use petriplot_syntax::source::{Problem, Span};
use serde::{Deserialize, Serialize};

use super::{Plot, Story, StoryError};

/// Something that a plot declares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlotPart {
    /// What it is.
    pub kind: PartKind,
    /// What calls and effects know it by.
    pub name: String,
    /// As the plot has it. [`Story::label`] gives it in the story's language.
    pub label: Option<String>,
    #[serde(skip)]
    pub(crate) span: Span,
}

/// What a [`PlotPart`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// An action, a choice or a container's trigger, as it fires.
    Action,
    /// A container that is no person.
    Container,
    /// A variable.
    Variable,
    /// A will, a choice or a road, as the player picks it.
    Will,
    /// An ending.
    Ending,
    /// A person.
    Person,
    /// A place.
    Place,
    /// An episode.
    Episode,
    /// One of the world's events.
    Event,
    /// One of the world's facts.
    Fact,
    /// An effect that the world can be told to perform.
    Effect,
}

impl PartKind {
    /// As other languages are told it: `action`, `variable` and so on.
    pub fn word(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Container => "container",
            Self::Variable => "variable",
            Self::Will => "will",
            Self::Ending => "ending",
            Self::Person => "person",
            Self::Place => "place",
            Self::Episode => "episode",
            Self::Event => "event",
            Self::Fact => "fact",
            Self::Effect => "effect",
        }
    }
}

impl PlotPart {
    pub(crate) fn new(kind: PartKind, name: &Name, label: &Option<String>) -> Self {
        let label = label.as_ref().map(|it| Vec::from_iter(it.split_ascii_whitespace()).join(" "));
        let label = label.filter(|it| !it.is_empty());
        Self { kind, name: name.text.clone(), label, span: name.span }
    }

    /// The label, or else the name.
    pub(crate) fn title(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.name)
    }

    /// What a translation knows its label by.
    pub(crate) fn id(&self) -> String {
        format!("{}/{}", self.kind.word(), self.name)
    }
}

pub(super) struct Parts {
    all: Vec<PlotPart>,
    places: HashMap<(PartKind, String), usize>,
}

impl Parts {
    /// The labels come from the manuscript, since the net's have names added to tell them apart.
    fn of(plot: &Plot) -> Self {
        use PartKind::*;
        let (written, mut all) = (&plot.manuscript, Vec::new());
        let mut add = |kind, name: &Name, label: &Option<String>| {
            all.extend((!name.text.contains(HIDDEN)).then(|| PlotPart::new(kind, name, label)));
        };
        for rule in written.rules.iter().filter(|it| !it.is_hidden) {
            add(Action, &rule.name, &rule.label);
        }
        for it in &written.containers {
            let is_person = written.glossary.people.iter().any(|who| who.0.text == it.name.text);
            add(if is_person { Person } else { Container }, &it.name, &it.label);
        }
        written.variables.iter().for_each(|it| add(Variable, &it.name, &it.label));
        written.wills.iter().for_each(|it| add(Will, &it.name, &it.label));
        written.endings.iter().for_each(|it| add(Ending, &it.name, &it.label));
        written.glossary.places.iter().for_each(|(name, label, _)| add(Place, name, label));
        written.episodes.iter().for_each(|it| add(Episode, &it.name, &it.label));
        for (sort, kind) in [(Sort::Event, Event), (Sort::Fact, Fact), (Sort::Effect, Effect)] {
            let offers = plot.net.world.iter().flat_map(|world| world.offers(sort));
            offers.for_each(|it| add(kind, &it.name, &it.label));
        }
        all.sort_by_key(|it| it.kind as u8);
        let places = all.iter().map(|it| (it.kind, it.name.clone())).zip(0..).collect();
        Self { all, places }
    }
}

impl Plot {
    /// All that it declares, by kind and then in the order of the file.
    pub fn parts(&self) -> &[PlotPart] {
        &self.indexed_parts().all
    }

    pub(crate) fn part(&self, kind: PartKind, name: &str) -> Option<&PlotPart> {
        let Parts { all, places } = self.indexed_parts();
        places.get(&(kind, Name::normal(name))).map(|&place| &all[place])
    }

    fn indexed_parts(&self) -> &Parts {
        self.parts.get_or_init(|| Parts::of(self))
    }
}

impl Story {
    /// What the player is shown for a part: its label in the story's language, or else its name.
    pub fn label(&self, kind: PartKind, name: &str) -> Result<String, StoryError> {
        let plot = self.plot();
        if plot.part(kind, name).is_some() {
            return Ok(self.shown(kind, name));
        }
        let problem = Problem::error(Span::default(), format!("no {} `{name}`", kind.word()));
        let others = plot.parts().iter().filter(|it| it.kind == kind);
        Err(StoryError::unknown(problem.suggest(name, others.map(|it| it.name.as_str()))))
    }

    /// The same, for a name that comes from the net.
    pub(super) fn shown(&self, kind: PartKind, name: &str) -> String {
        let Some(part) = self.plot().part(kind, name) else { return name.into() };
        let translated = self.language.as_ref().and_then(|it| it.label(self.plot(), part));
        translated.unwrap_or(part.title()).into()
    }
}
