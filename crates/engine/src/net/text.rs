//! What a plot tells its game, as compiled, and how the values of a moment are filled into it.

use std::sync::Arc;

use petriplot_syntax::plot::{Call, Expression, Name, Piece, Step, Text};

use super::{Cell, Goal, Id, Named, Net, Person, Place, Said, TextPart, Told};
use crate::step::Taken;

/// A `<say>` or an `<effect>`.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// A line's [id](petriplot_syntax::plot::Line::id). Empty for an `<effect>`.
    pub id: String,
    /// As it is written, for where there are no values to fill in.
    pub text: String,
    /// None for a `<say>`.
    pub call: Option<Call>,
    pub speaker: Option<Speaker>,
    pub tags: Vec<String>,
    /// None if it is heard everywhere.
    pub earshot: Option<Earshot>,
    /// That of a `<say>`, or one for each argument. Their variables are indices of `reads`.
    pub texts: Vec<Text<usize>>,
    pub reads: Vec<Reading>,
    /// It comes at the end of an action or a walk, so its `{time}` is that of the coming step.
    pub concludes: bool,
}

#[derive(Clone, Debug)]
pub struct Speaker {
    pub name: String,
    pub label: Option<String>,
}

/// Where a line is heard.
#[derive(Clone, Copy, Debug)]
pub enum Earshot {
    At(Id<Place>),
    With(Id<Person>),
}

/// All that an effect depends on, as it was when the effect was performed.
#[derive(Clone, Debug)]
pub struct Performance {
    pub effect: Id<Effect>,
    /// One for each of [`Effect::reads`].
    pub values: Vec<i64>,
    /// Where each person was, if that matters.
    places: Vec<Option<Id<Place>>>,
}

/// A cell that a text reads.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub cell: Cell,
    /// What its values are shown as, from `first` up. Empty if they are shown as numbers.
    pub words: Arc<[String]>,
    pub first: i64,
}

impl Effect {
    /// What its `{time}` shows, if it is performed in `step`.
    pub fn time(&self, net: &Net, step: Step) -> String {
        net.clock.time(step + Step::from(self.concludes))
    }

    /// One of its texts, or a translation of that, with a value for each of `reads`.
    pub fn fill(
        &self,
        text: &Text<usize>,
        reads: &[Reading],
        values: &[i64],
        time: &dyn Fn() -> String,
    ) -> Vec<TextPart> {
        let is_line = self.call.is_none();
        let mut filler = Filler { is_line, reads, values, time, parts: Vec::new(), gap: false };
        filler.text(text, 0);
        filler.finish()
    }
}

impl Reading {
    pub fn show(&self, value: i64) -> String {
        let index = value.checked_sub(self.first).and_then(|index| usize::try_from(index).ok());
        index.and_then(|it| self.words.get(it)).map_or_else(|| value.to_string(), Clone::clone)
    }
}

impl Performance {
    /// `taken` has the tokens that have gone in this step.
    pub fn new(net: &Net, effect: Id<Effect>, cells: &[i64], taken: &[Taken]) -> Self {
        let Effect { reads, earshot, .. } = &net.effects[effect];
        let people = earshot.iter().flat_map(|_| net.setting.people.ids());
        Self {
            effect,
            values: reads.iter().map(|read| cells[read.cell]).collect(),
            places: people.map(|person| net.setting.place_of(person, cells, taken)).collect(),
        }
    }

    /// None for a line that the player does not hear.
    pub fn told(&self, net: &Net, step: Step) -> Option<Told> {
        let (effect, values) = (&net.effects[self.effect], &self.values[..]);
        let time = || effect.time(net, step);
        let mut texts = effect.texts.iter().map(|it| effect.fill(it, &effect.reads, values, &time));
        let Some(call) = &effect.call else {
            return self.said(net, texts.next()?).map(Told::Line);
        };
        let mut call = call.clone();
        for ((_, value), parts) in call.arguments.iter_mut().zip(texts) {
            let text = parts.into_iter().map(|part| part.text).collect();
            *value = Name { text, ..value.clone() };
        }
        Some(Told::Call(call))
    }

    fn said(&self, net: &Net, parts: Vec<TextPart>) -> Option<Said> {
        let (Effect { speaker, tags, earshot, .. }, setting) =
            (&net.effects[self.effect], &net.setting);
        let (place, companion) = match *earshot {
            None => (None, None),
            Some(Earshot::At(place)) => (Some(place), None),
            Some(Earshot::With(person)) => (self.places[person.index()], Some(person)),
        };
        let hears = |&person: &Id<Person>| {
            companion == Some(person) || (place.is_some() && self.places[person.index()] == place)
        };
        let present =
            Vec::from_iter(setting.people.ids().filter(hears).map(|it| &setting.people[it]));
        if earshot.is_some() && setting.played().is_some() && !present.iter().any(|it| it.is_played)
        {
            return None;
        }
        let (text, parts) = TextPart::joined(parts);
        Some(Said {
            text,
            speaker: speaker.as_ref().map(|it| it.name.clone()),
            speaker_label: speaker.as_ref().and_then(|it| it.label.clone()),
            tags: tags.clone(),
            place: place.map(|place| setting.places[place].name().into()),
            present: present.iter().map(|person| person.name().into()).collect(),
            parts,
        })
    }
}

impl Net {
    /// What an ending says when it comes in `step`, with these cells.
    pub fn epilogue(&self, ending: Id<Goal>, step: Step, cells: &[i64]) -> Vec<Said> {
        let told = |&say| Performance::new(self, say, cells, &[]).told(self, step)?.into_line();
        self.endings[ending].says.iter().filter_map(told).collect()
    }
}

struct Filler<'a> {
    is_line: bool,
    reads: &'a [Reading],
    values: &'a [i64],
    time: &'a dyn Fn() -> String,
    parts: Vec<TextPart>,
    /// A test in braces has just chosen no words. The spaces round it then count as one.
    gap: bool,
}

impl Filler<'_> {
    /// `stars` has a bit for italic and one for bold.
    fn text(&mut self, text: &Text<usize>, stars: usize) {
        for piece in &text.0 {
            match piece {
                Piece::Words(words) => self.add(words, stars),
                Piece::Paragraph => self.add("\n\n", stars),
                Piece::Time => self.add(&(self.time)(), stars),
                Piece::Value(value) => {
                    let words = match value.as_variable() {
                        Some(&read) => self.reads[read].show(self.values[read]),
                        None => self.value(value).to_string(),
                    };
                    self.add(&words, stars);
                }
                Piece::Either { test, then, otherwise } => {
                    let chosen = if self.value(test) != 0 { then } else { otherwise };
                    self.gap |= chosen.0.is_empty() && self.is_line;
                    self.text(chosen, stars);
                }
                Piece::Emphasis(more, inner) => self.text(inner, stars | more),
            }
        }
    }

    fn value(&self, expression: &Expression<usize>) -> i64 {
        expression.value(&|&read| self.values[read])
    }

    fn add(&mut self, mut words: &str, stars: usize) {
        if self.gap && words.starts_with([' ', '\n', '.', ',', ';', ':', '!', '?']) {
            self.trim_end(&[' ']);
            if self.parts.last().is_none_or(|last| last.text.ends_with('\n')) {
                words = words.trim_start_matches([' ', '\n']);
            }
        }
        if words.is_empty() {
            return;
        }
        self.gap = false;
        let (italic, bold) = (stars & 1 != 0, stars & 2 != 0);
        match self.parts.last_mut() {
            Some(last) if (last.italic, last.bold) == (italic, bold) => last.text += words,
            _ => self.parts.push(TextPart { text: words.into(), italic, bold }),
        }
    }

    fn trim_end(&mut self, spaces: &[char]) {
        if let Some(last) = self.parts.last_mut() {
            last.text.truncate(last.text.trim_end_matches(spaces).len());
        }
        self.parts.pop_if(|last| last.text.is_empty());
    }

    fn finish(mut self) -> Vec<TextPart> {
        if self.gap {
            self.trim_end(&[' ', '\n']);
        }
        self.parts
    }
}
