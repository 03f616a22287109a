//! Writes the calendar, places and people, and what rules say of them.

use std::fmt::{self, Display, Formatter};

use super::rules::{Home, statement, wait};
use super::spaced;
use crate::plot::{
    Acting, Duration, Lasting, Length, Moment, Name, Order, Ordered, Person, Place, PlaceGroup,
    Recurrence, Road, Routine, Rule, Situation, Stay, StorySetting, WEEKDAYS, Window,
};
use crate::source::Tag;

pub fn setting(setting: &StorySetting) -> impl Iterator<Item = Tag> {
    let StorySetting { first_weekday: _, places, groups, roads, people } = setting;
    let group = |PlaceGroup { span: _, names, apart }: &PlaceGroup| {
        Tag::new("places").with("names", spaced(names)).with("apart", apart)
    };
    let road = |Road { between, takes, is_one_way, rule }: &Road| {
        let tag = Tag::new("road").with("between", spaced(between)).with("takes", takes);
        Home(None).parts(tag.unless("one-way", *is_one_way, false), rule)
    };
    let map = places.iter().map(place).chain(groups.iter().map(group));
    map.chain(roads.iter().map(road)).chain(people.iter().map(person))
}

fn place(Place { name, label, phrase, is_private, neighbours, body }: &Place) -> Tag {
    Tag::new("place")
        .with("name", name)
        .maybe("from", neighbours.as_ref().map(|(names, _)| spaced(names)))
        .maybe("takes", neighbours.as_ref().map(|(_, takes)| takes))
        .unless("private", *is_private, false)
        .maybe("label", label.as_ref())
        .maybe("phrase", phrase.as_ref())
        .holding(body.iter().map(statement))
}

fn person(person: &Person) -> Tag {
    let Person { name, label, at, is_played, is_embodied, has_stand_in: _, routines } = person;
    let routine = |Routine { span: _, recurrence, stops }: &Routine| {
        let stops = stops.iter().map(|(time, place)| format!("{} {place}", within_day(*time)));
        recurring(Tag::new("routine"), recurrence).with("stops", Vec::from_iter(stops).join(", "))
    };
    Tag::new("person")
        .with("name", name)
        .maybe("was", name.was.as_ref())
        .maybe("at", at.as_ref())
        .unless("played", *is_played, false)
        .unless("embodied", *is_embodied, false)
        .maybe("label", label.as_ref())
        .holding(routines.iter().map(routine))
}

fn recurring(tag: Tag, Recurrence { days, weekdays, every }: &Recurrence) -> Tag {
    let days = days.iter().map(|it| match it.start() == it.end() {
        true => it.start().to_string(),
        false => format!("{}-{}", it.start(), it.end()),
    });
    let weekdays = Vec::from_iter(weekdays.iter().map(|&day| WEEKDAYS[day]));
    tag.unless("days", Vec::from_iter(days).join(" "), String::new())
        .unless("on", weekdays.join(" "), String::new())
        .maybe("every", *every)
}

/// A time that recurs has no day, so its hours go on past midnight.
fn within_day(time: Length) -> String {
    let text = time.to_string();
    let late = text.strip_prefix("day 2 ").and_then(|it| it.split_once(':'));
    let late = late.and_then(|(hours, rest)| Some((hours.parse::<u8>().ok()? + 24, rest)));
    late.map_or_else(|| text.clone(), |(hours, rest)| format!("{hours}:{rest}"))
}

fn moment(moment: Moment) -> String {
    match moment {
        Moment::Next(ms) => Length::OnTheClock(ms).to_string(),
        Moment::Once(time) => match time.to_string() {
            text if text.starts_with("day") => text,
            text => format!("day 1 {text}"),
        },
    }
}

fn listing(tag: Tag, attribute: &'static str, names: &[Name]) -> Tag {
    tag.unless(attribute, spaced(names), String::new())
}

pub fn situation(situation: &Situation) -> Tag {
    let about = |element, who| listing(Tag::new(element), "who", who);
    match situation {
        Situation::Window(Window { recurrence, reached, before }) => {
            let tag = Tag::new("time")
                .maybe("reached", reached.map(within_day))
                .maybe("before", before.map(within_day));
            let Recurrence { days, weekdays, every } = recurrence;
            let is_daily = days.is_empty() && weekdays.is_empty() && every.is_none();
            recurring(tag, recurrence).unless("daily", is_daily, false)
        }
        Situation::At { who, places } => listing(about("at", who), "place", places),
        Situation::With { who, places } => listing(about("with", who), "at", places),
        Situation::Walking { who, to } => listing(about("walking", who), "to", to),
        Situation::Busy { who, action } => about("busy", who).maybe("action", action.as_ref()),
    }
}

/// In a few words, for drawings and bindings: `ilse at inn`, `08:00 to 18:00 daily`.
impl Display for Situation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let after = |word: &str, names: &[Name]| match names {
            [] => String::new(),
            _ => format!("{word} {}", spaced(names)),
        };
        let parts = match self {
            Self::Window(Window {
                recurrence: Recurrence { days, weekdays, every },
                reached,
                before,
            }) => {
                let days = days.iter().map(|it| match it.start() == it.end() {
                    true => format!("day {}", it.start()),
                    false => format!("days {}-{}", it.start(), it.end()),
                });
                let mut when =
                    Vec::from_iter(days.chain(weekdays.iter().map(|&it| WEEKDAYS[it].into())));
                when.extend(every.map(|every| format!("every {every}")));
                let when = if when.is_empty() { "daily".into() } else { when.join(", ") };
                let end = |word, time: &Option<Length>| {
                    time.map(|it| format!("{word} {}", within_day(it)))
                };
                [end("from", reached), end("before", before), Some(when)]
                    .map(Option::unwrap_or_default)
            }
            Self::At { who, places } => [spaced(who), after("at", places), String::new()],
            Self::With { who, places } => [after("with", who), after("at", places), String::new()],
            Self::Walking { who, to } => [spaced(who), "walking".into(), after("to", to)],
            Self::Busy { who, action } => {
                [spaced(who), "busy".into(), after("with", action.as_slice())]
            }
        };
        f.write_str(&Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" "))
    }
}

/// Likewise: `takes 30m`.
impl Display for Duration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wait(takes) => write!(f, "takes {}", takes.timing),
            Self::Computed(takes) => write!(f, "takes {}", takes.to_string().replace('\'', "")),
            Self::Until(until) => write!(f, "until {}", moment(*until)),
        }
    }
}

/// Likewise: `sends ilse to kitchen`.
impl Display for Order {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let who = if self.who.is_empty() { "the player".into() } else { spaced(&self.who) };
        match &self.what {
            Ordered::Send { to, .. } => write!(f, "sends {who} to {to}"),
            Ordered::Resume => write!(f, "lets {who} go"),
            Ordered::Interrupt { action: Some(action) } => write!(f, "interrupts {action}"),
            Ordered::Interrupt { action: None } => write!(f, "interrupts {who}"),
            Ordered::Every(rule) => write!(f, "every token in {}", rule.takes[0].tokens.container),
        }
    }
}

impl Home<'_> {
    pub(super) fn acting(self, tag: Tag, acting: &Acting) -> Tag {
        let Acting { is_choice: _, is_migration: _, who, lasting } = acting;
        let tag = listing(tag, "who", who);
        let Some(Lasting { span: _, duration, first, throughout, interrupted }) = lasting else {
            return tag;
        };
        let block = |element| move |rule: &Rule| self.parts(Tag::new(element), rule);
        let throughout = Some(throughout).filter(|tests| !tests.is_empty());
        match duration {
            Duration::Wait(takes) => wait(tag, "takes", takes),
            // In parentheses, a lone number or name is not taken for a wait.
            Duration::Computed(takes) => tag.with("takes", format!("({takes})").replace('\'', "")),
            Duration::Until(until) => tag.with("until", moment(*until)),
        }
        .holding(first.as_ref().map(block("first")))
        .holding(throughout.map(|tests| Tag::new("while").holding(self.tests(tests))))
        .holding(interrupted.as_ref().map(block("interrupted")))
    }

    pub(super) fn order(self, Order { span: _, who, what }: &Order) -> Tag {
        let about = |element| listing(Tag::new(element), "who", who);
        match what {
            Ordered::Send { to, is_at_once, stay } => {
                let tag = about("send").with("to", to).unless("at-once", *is_at_once, false);
                match stay {
                    Stay::ForGood => tag,
                    Stay::For(stay) => wait(tag, "for", stay),
                    Stay::Until { from, until } => {
                        tag.maybe("from", from.map(moment)).with("until", moment(*until))
                    }
                }
            }
            Ordered::Resume => about("resume"),
            Ordered::Interrupt { action } => about("interrupt").maybe("action", action.as_ref()),
            Ordered::Every(rule) => {
                let take = &rule.takes[0];
                let tag = self.moved(self.tokens("every", "in", &take.tokens), take);
                let rest = Rule { takes: Vec::new(), ..Rule::clone(rule) };
                self.parts(tag.unless("remove", take.onward.is_none(), false), &rest)
            }
        }
    }
}
