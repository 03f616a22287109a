//! Maps the lowered calendar, people and actions that take time back to what the author wrote. The
//! step never reads this.

use petriplot_syntax::plot::Step;
use petriplot_syntax::plot::glossary::{DOING, HIDDEN, PLACE, TRIP};
use petriplot_syntax::source::Span;

use super::{Container, Id, Kind, Named, Net, Origin, Pattern, Rule, Table, Variable, Will};
use crate::step::Taken;

#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// That of day 1, from 0 for Monday.
    pub first_weekday: usize,
    pub places: Table<Place>,
    pub people: Table<Person>,
    /// The containers whose one token is renewed after so many steps.
    pub cycles: Vec<(Id<Container>, Step)>,
    /// The calendar's `day`, if that is a variable.
    pub day: Option<Id<Variable>>,
    /// Each action that takes time, and the instant rule that completes it.
    pub activities: Vec<(Id<Rule>, Id<Rule>)>,
    /// The rules that end a walk or an action that takes time, in order.
    pub conclusions: Vec<Id<Rule>>,
    pub sendings: Vec<Sending>,
}

/// What a `<send>` in an action does to one person.
#[derive(Clone, Debug)]
pub struct Sending {
    pub action: Id<Rule>,
    pub person: Id<Person>,
    pub place: Id<Place>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub origin: Origin,
    /// "in the kitchen".
    pub phrase: String,
}

#[derive(Clone, Debug)]
pub struct Person {
    pub origin: Origin,
    pub container: Id<Container>,
    pub is_played: bool,
    /// What each kind of token in the container stands for.
    pub kinds: Vec<(Id<Kind>, Whereabouts)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Whereabouts {
    /// Where they are, or else where they are going.
    pub place: Id<Place>,
    pub is_walking: bool,
    /// The action that keeps them busy.
    pub doing: Option<Id<Rule>>,
}

impl Whereabouts {
    /// Reads the fields of a person's token.
    pub(super) fn of(
        kind: &Kind,
        places: &Table<Place>,
        rule: impl Fn(&str) -> Option<Id<Rule>>,
    ) -> Option<Self> {
        let field = |name| kind.fields.iter().find(|it| it.0 == name).map(|it| it.1.as_str());
        let (place, is_walking) = (places.find(field(PLACE)?)?, field(TRIP)? != "0");
        Some(Self { place, is_walking, doing: rule(field(DOING)?) })
    }
}

impl Person {
    pub fn as_kind(&self, kind: Id<Kind>) -> Option<Whereabouts> {
        let found = self.kinds.binary_search_by_key(&kind, |it| it.0).ok()?;
        Some(self.kinds[found].1)
    }

    /// The kind of their token between two steps, and what it stands for.
    pub fn now(&self, cells: &[i64]) -> Option<(Id<Kind>, Whereabouts)> {
        self.kinds.iter().copied().find(|(kind, _)| cells[kind.index()] > 0)
    }
}

impl Setting {
    /// The first of those who are played.
    pub fn played(&self) -> Option<Id<Person>> {
        self.people.ids().find(|&person| self.people[person].is_played)
    }

    /// The person whose container this is.
    pub fn person_in(&self, container: Id<Container>) -> Option<&Person> {
        self.people.iter().find(|person| person.container == container)
    }

    /// None while they are on the way. In the middle of a step, their token is the last of theirs
    /// that was `taken`. If they were walking then, they are arriving.
    pub fn place_of(
        &self,
        person: Id<Person>,
        cells: &[i64],
        taken: &[Taken],
    ) -> Option<Id<Place>> {
        let person = &self.people[person];
        match person.now(cells) {
            Some((_, it)) => (!it.is_walking).then_some(it.place),
            None => taken.iter().rev().find_map(|it| person.as_kind(it.kind)).map(|it| it.place),
        }
    }

    /// Those that send the person in `pattern` to a place that it names, unless it names them all.
    pub fn sends_to(&self, pattern: &Pattern) -> impl Iterator<Item = &Sending> {
        self.sendings.iter().filter(move |sending| {
            let person = &self.people[sending.person];
            let asked = || pattern.matches.iter().filter_map(|it| person.as_kind(it.kind));
            let is_asked = |place| asked().any(|it| it.place == place);
            is_asked(sending.place) && !person.kinds.iter().all(|it| is_asked(it.1.place))
        })
    }

    /// After how many steps the token in this container is renewed, if it is the calendar's.
    pub fn period_of(&self, container: Id<Container>) -> Option<Step> {
        self.cycles.iter().find(|it| it.0 == container).map(|it| it.1)
    }

    /// Whether the container is a person's or the calendar's.
    pub fn holds_one_token(&self, container: Id<Container>) -> bool {
        self.person_in(container).is_some() || self.period_of(container).is_some()
    }

    /// For the rules that `fired` in `step`, the step that a reader is shown for each. What begins at
    /// 10:00 and takes 30m is over when the step of 10:29 is, which is at 10:30.
    pub fn shown_steps(
        &self,
        step: Step,
        fired: &[Id<Rule>],
    ) -> impl Iterator<Item = Step> + use<> {
        let first = fired.iter().position(|rule| self.conclusions.binary_search(rule).is_ok());
        (0..fired.len()).map(move |at| step + Step::from(first.is_some_and(|it| it <= at)))
    }

    /// The action that this rule completes.
    pub fn beginning_of(&self, rule: Id<Rule>) -> Option<Id<Rule>> {
        self.activities.iter().find(|it| it.1 == rule).map(|it| it.0)
    }
}

/// How old the calendar's token with this period is in `step`.
pub fn age_of_cycle(period: Step, step: Step) -> Step {
    if step == 0 { 0 } else { (step - 1) % period + 1 }
}

impl Origin {
    /// Whether only the lowering knows of it, so that authors are not to hear of it.
    pub fn is_lowered(&self) -> bool {
        self.name.contains(HIDDEN)
    }
}

impl Net {
    /// The other choices of the same person, if `will` is a choice.
    pub fn rivals_of(&self, will: Id<Will>) -> impl Iterator<Item = Id<Will>> {
        let group = self.wills[will].choice_group;
        let wills = self.wills.ids().take(if group.is_some() { usize::MAX } else { 0 });
        wills.filter(move |&other| other != will && self.wills[other].choice_group == group)
    }

    /// The wills that a firing of `rule` turns off in live play.
    pub fn wills_ended_by(&self, rule: Id<Rule>) -> impl Iterator<Item = Id<Will>> {
        let spent = self.rules[rule].spends.iter().filter(|&&will| !self.wills[will].is_fact());
        spent.flat_map(|&will| [will].into_iter().chain(self.rivals_of(will)))
    }
}

impl Named for Place {
    fn origin(&self) -> &Origin {
        &self.origin
    }
}

impl Named for Person {
    fn origin(&self) -> &Origin {
        &self.origin
    }
}
