//! Lists all the text of a plot that a player can see, each piece under its id.

use std::collections::HashSet;

use petriplot_syntax::plot::{
    Expression, Line, Manuscript, Name, Piece, Resolve, Setting, Text, Use,
};
use petriplot_syntax::source::{FileId, Span};

use crate::net::{Named, Net, Reading, Variable};
use crate::{PartKind, Plot, PlotPart};

/// The id of how `{time}` is shown after the first day.
pub const DAY: &str = "clock/day";

/// A line, a label or the name of a value.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: String,
    /// In the plot's own words. A line has its markup.
    pub source: String,
    /// What it is or where it is said, for translators and actors.
    pub context: String,
    pub span: Span,
    /// None for all but a line.
    pub line: Option<Line>,
    /// What a line's speaker is shown as.
    pub speaker: Option<String>,
    /// The line before it in its action, as an actor is given it.
    pub cue: Option<String>,
    /// The first number that a line shows or compares, on which a plural may turn.
    pub number: Option<String>,
}

impl Entry {
    fn label(id: String, source: &str, context: String, span: Span) -> Self {
        let (line, speaker, cue, number) = Default::default();
        Self { id, source: source.into(), context, span, line, speaker, cue, number }
    }
}

/// In the order of the files. No two entries have the same id.
pub fn catalog(plot: &Plot) -> Vec<Entry> {
    let mut entries = labels(plot);
    entries.extend(words(&plot.net));
    entries.extend(lines(plot));
    let mut seen = HashSet::new();
    entries.retain(|it| !it.source.is_empty() && seen.insert(it.id.clone()));
    entries.sort_by_key(|it| it.span);
    entries
}

impl Plot {
    /// `file:line` from the plot's own folder, which is the same wherever a command is run.
    #[doc(hidden)]
    pub fn place_within(&self, span: Span) -> String {
        let sources = &self.net.sources;
        let (path, folder) = (sources.path(span.file), sources.path(FileId::default()).parent());
        let path = folder.and_then(|it| path.strip_prefix(it).ok()).unwrap_or(path);
        format!("{}:{}", path.to_string_lossy().replace('\\', "/"), sources.line(span))
    }
}

/// A choice is a will and an action with one label, and that is translated once.
pub fn label_id(plot: &Plot, part: &PlotPart) -> String {
    // Only the written form of a final plot has the wills that events have replaced.
    let replaced = || {
        let mut wills = plot.written.wills.iter().take_while(|_| plot.written.world.is_some());
        let will = wills.find(|it| it.name.text == part.name)?;
        Some(PlotPart::new(PartKind::Will, &will.name, &will.label))
    };
    let will = plot.part(PartKind::Will, &part.name).cloned().or_else(replaced);
    let will = will.filter(|it| part.kind == PartKind::Action && it.label == part.label);
    will.as_ref().unwrap_or(part).id()
}

/// The person or the container with a label that speaks under this name.
fn speaking_part<'a>(plot: &'a Plot, name: &str) -> Option<&'a PlotPart> {
    let container = || plot.part(PartKind::Container, name).filter(|it| it.label.is_some());
    plot.part(PartKind::Person, name).or_else(container)
}

pub fn speaker_id(plot: &Plot, name: &str) -> String {
    speaking_part(plot, name).map_or_else(|| format!("speaker/{name}"), PlotPart::id)
}

/// Without a variable, the word is one of a token's field.
pub fn word_id(variable: Option<&Variable>, word: &str) -> String {
    match variable.filter(|it| !it.origin.is_lowered()) {
        Some(variable) => format!("value/{}/{word}", variable.name()),
        None => format!("value/{word}"),
    }
}

pub fn variable_of<'a>(net: &'a Net, reading: &Reading) -> Option<&'a Variable> {
    net.variables.iter().find(|it| it.cell == reading.cell)
}

/// Every label that the author wrote, and the names that the player sees for want of one.
fn labels(plot: &Plot) -> Vec<Entry> {
    let (written, net): (&Manuscript, _) = (&plot.written, &plot.net);
    let authored: HashSet<&str> = written.rules.iter().map(|it| &*it.name.text).collect();
    let asking = net.conflicts.iter().filter(|it| it.resolve == Resolve::Ask);
    let answers: HashSet<&str> =
        asking.flat_map(|it| &it.between).map(|&rule| net.rules[rule].name()).collect();
    let wills = written.wills.iter().map(|it| PlotPart::new(PartKind::Will, &it.name, &it.label));
    let entry = |part: PlotPart| {
        let (kind, name, has_label) = (part.kind.word(), &part.name, part.label.is_some());
        let context = match part.kind {
            PartKind::Will => format!("What the player picks for `{name}`"),
            PartKind::Action if answers.contains(&**name) => {
                format!("The answer `{name}`, which the player picks")
            }
            PartKind::Person | PartKind::Place => format!("The name of the {kind} `{name}`"),
            PartKind::Action if !authored.contains(&**name) => return None,
            PartKind::Action
            | PartKind::Container
            | PartKind::Variable
            | PartKind::Ending
            | PartKind::Episode => {
                has_label.then(|| format!("The label of the {kind} `{name}`"))?
            }
            PartKind::Event | PartKind::Fact | PartKind::Effect => return None,
        };
        let id = part.id();
        (id == label_id(plot, &part)).then(|| Entry::label(id, part.title(), context, part.span))
    };
    plot.parts().iter().cloned().chain(wills).filter_map(entry).collect()
}

/// The names of values: those of the variables, and those of the fields that lines show.
fn words(net: &Net) -> Vec<Entry> {
    let variables = net.variables.iter().filter(|it| !it.origin.is_lowered());
    let shown = net.effects.iter().filter(|it| it.call.is_none()).flat_map(|it| &it.reads);
    let shown = shown.filter(|it| !it.words.is_empty()).map(|it| (variable_of(net, it), &it.words));
    let mut entries = Vec::new();
    for (variable, words) in variables.map(|it| (Some(it), &it.values)).chain(shown) {
        let span = variable.map(|it| it.origin.span).unwrap_or_default();
        let context = match variable.filter(|it| !it.origin.is_lowered()) {
            Some(variable) => format!("A value of `{}`, as it is shown", variable.name()),
            None => "A value, as a line shows it".into(),
        };
        let entry =
            |word: &String| Entry::label(word_id(variable, word), word, context.clone(), span);
        entries.extend(words.iter().map(entry));
    }
    entries
}

/// Each line, after its speaker if that is not a part of the plot.
fn lines(plot: &Plot) -> Vec<Entry> {
    let (mut written, mut entries) = (Manuscript::clone(&plot.written), Vec::new());
    let mut last: Option<(Span, String)> = None;
    written.identify_lines();
    written.each_line(&mut |owner, line| {
        let span = if line.span == Span::default() { owner.span } else { line.span };
        let speaker = line.speaker.as_ref().map(|Name { text: name, .. }| {
            speaking_part(plot, name).map_or(&**name, PlotPart::title).to_owned()
        });
        if let Some((name, shown)) = line.speaker.as_ref().zip(speaker.as_ref()) {
            let context = "The name of a speaker".into();
            entries.push(Entry::label(speaker_id(plot, &name.text), shown, context, span));
        }
        if shows_time(&line.text) {
            let context = "How a line shows a time after the first day".into();
            entries.push(Entry::label(DAY.into(), "day {day} {time}", context, span));
        }
        let label = owner.label.as_ref().map(|it| format!(", “{}”", it.trim())).unwrap_or_default();
        let cue = speaker.as_ref().map(|it| format!("{it}: ")).unwrap_or_default()
            + &line.text.to_string();
        let cue = last.replace((owner.span, cue)).filter(|it| it.0 == owner.span && it.0 < span);
        entries.push(Entry {
            id: line.id.clone(),
            source: line.text.written(Setting::Line),
            context: format!("In the {} `{}`{label}", owner.kind, owner.name),
            span,
            line: Some(line.clone()),
            speaker,
            cue: cue.map(|it| it.1),
            number: first_number(&plot.net, &line.text),
        });
    });
    entries
}

fn first_number(net: &Net, text: &Text) -> Option<String> {
    let mut numbers = Vec::new();
    text.replace(&mut |expression, used| {
        let number = match (used, expression.operands()) {
            (Use::Shown, _) => Some(expression),
            (Use::Tested, [number, Expression::Number(_)]) => Some(number),
            (Use::Tested, _) => None,
        };
        numbers.extend(number.map(Expression::to_string));
        Expression::<()>::Number(0)
    });
    let is_worded =
        |name| net.variables.find(name).is_some_and(|it| !net.variables[it].values.is_empty());
    numbers.iter().find(|it| !is_worded(it)).cloned()
}

pub fn shows_time<Variable>(text: &Text<Variable>) -> bool {
    text.0.iter().any(|piece| match piece {
        Piece::Time => true,
        Piece::Either { test: _, then, otherwise } => shows_time(then) || shows_time(otherwise),
        Piece::Emphasis(_, inner) => shows_time(inner),
        Piece::Words(_) | Piece::Paragraph | Piece::Value(_) => false,
    })
}
