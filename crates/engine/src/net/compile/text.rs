//! Compiles `<say>` and `<effect>`.

use petriplot_syntax::plot::{Call, Expression, Interval, Line, Name, Piece, Text, Use, World};
use petriplot_syntax::source::Problem;

use super::Compiler;
use crate::net::{Earshot, Effect, Id, Reading, Speaker};

/// An argument is held to its type in at most so many of the forms that it can take.
const MAX_FORMS: usize = 256;

impl Compiler<'_> {
    pub(super) fn line(&mut self, line: &Line) -> Id<Effect> {
        let Line { id, span: _, speaker, tags: _, at, text } = line;
        let mut reads = Vec::new();
        let effect = Effect {
            id: id.clone(),
            text: text.to_string(),
            call: None,
            speaker: speaker.as_ref().map(|name| self.speaker(name)),
            tags: line.other_tags().map(str::to_owned).collect(),
            earshot: at.as_ref().and_then(|name| self.earshot(name)),
            texts: vec![self.text(text, &mut reads)],
            reads,
            concludes: false,
        };
        self.net.effects.add(effect)
    }

    /// Anyone may speak. A container has its label, and a person is a container.
    fn speaker(&self, name: &Name) -> Speaker {
        let container = self.names.containers.get(name).map(|id| &self.net.containers[id].origin);
        Speaker { name: name.text.clone(), label: container.and_then(|it| it.label.clone()) }
    }

    fn earshot(&mut self, name: &Name) -> Option<Earshot> {
        let (places, people) = (&self.net.setting.places, &self.net.setting.people);
        let found = places.find(&name.text).map(Earshot::At);
        let found = found.or_else(|| people.find(&name.text).map(Earshot::With));
        self.problems.keep(found.ok_or_else(|| {
            Problem::error(name.span, format!("no place or person `{name}`"))
                .hint(format!(r#"declare it: <place name="{name}"/>"#))
                .suggest(&name.text, places.names().chain(people.names()))
        }))
    }

    pub(super) fn effect(&mut self, written: &Call) -> Option<Id<Effect>> {
        let (mut call, mut texts, mut reads) = (written.clone(), Vec::new(), Vec::new());
        let (mut shown, mut forms) = (written.clone(), Vec::new());
        for (index, (_, value)) in written.arguments.iter().enumerate() {
            let text = self.problems.keep(value.as_argument())?;
            shown.arguments[index].1.text = text.to_string();
            texts.push(self.text(&text, &mut reads));
            forms.push(self.forms(&texts[index], &reads));
            call.arguments[index].1.text.clone_from(&forms[index][0]);
        }
        self.vet(&call, World::vet)?;
        for (index, forms) in forms.into_iter().enumerate() {
            for form in forms.into_iter().skip(1) {
                call.arguments[index].1.text = form;
                self.vet(&call, World::vet)?;
            }
        }
        let text = shown.to_string();
        Some(self.net.effects.add(Effect {
            text,
            call: Some(shown),
            texts,
            reads,
            ..Effect::default()
        }))
    }

    fn text(&mut self, text: &Text, reads: &mut Vec<Reading>) -> Text<usize> {
        text.replace(&mut |expression, used| {
            let name = expression.as_variable().filter(|_| used == Use::Shown);
            let mut read = |reading| {
                reads.push(reading);
                Expression::Variable(reads.len() - 1)
            };
            match name.and_then(|name| self.worded(name)) {
                Some(reading) => read(reading),
                None => (self.expression(expression))
                    .replace(&mut |&cell| read(Reading { cell, ..Reading::default() })),
            }
        })
    }

    /// How to show a variable or a field: by the names of its values, if they have any.
    fn worded(&mut self, name: &Name) -> Option<Reading> {
        if let Some((cell, words)) = self.worded_field(name) {
            return Some(Reading { cell, words: words.into(), first: 0 });
        }
        let variable = &self.net.variables[self.names.variables.get(name)?];
        Some(Reading { cell: variable.cell, words: variable.values.clone(), first: variable.min })
    }

    /// What an argument can come to, judged by the ranges of its variables. There is at least one.
    fn forms(&self, text: &Text<usize>, reads: &[Reading]) -> Vec<String> {
        let range = |&read: &usize| {
            let Reading { cell, words, first } = &reads[read];
            match self.net.variables.iter().find(|variable| variable.cell == *cell) {
                Some(variable) => variable.range(),
                None => Interval::new(*first, first + words.len().saturating_sub(1) as i64),
            }
        };
        text.0.iter().fold(vec![String::new()], |starts, piece| {
            let ends: Vec<String> = match piece {
                Piece::Words(words) => vec![words.clone()],
                Piece::Paragraph => vec!["\n\n".into()],
                Piece::Time => vec![self.net.clock.time(0)],
                Piece::Value(value) => {
                    let Interval { low, high } = value.interval(&range);
                    let reading = value.as_variable().map(|&read| &reads[read]);
                    let show = |it: i64| reading.map_or(it.to_string(), |reading| reading.show(it));
                    (low..=high).take(MAX_FORMS).map(show).collect()
                }
                Piece::Either { test: _, then, otherwise } => {
                    [self.forms(then, reads), self.forms(otherwise, reads)].concat()
                }
                Piece::Emphasis(_, inner) => self.forms(inner, reads),
            };
            let joined =
                starts.iter().flat_map(|it| ends.iter().map(move |end| format!("{it}{end}")));
            joined.take(MAX_FORMS).collect()
        })
    }
}
