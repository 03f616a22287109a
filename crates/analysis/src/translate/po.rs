//! Brings a PO file up to date with its plot.

use petriplot_engine::Plot;
use petriplot_engine::translation::po::{Message, PoFile};
use petriplot_engine::translation::{Entry, Plurals, catalog};
use petriplot_syntax::plot::{Expression, Name, Use};

use super::matching::{keyed, matches};

/// What gettext's tools expect of a header. Translators' editors fill in the empty ones.
const FIELDS: [&str; 3] = ["PO-Revision-Date", "Last-Translator", "Language-Team"];

/// An entry for each text, with what `old` has for it. An entry with somebody's work in it stays
/// at the end, as obsolete, when its text has gone.
pub fn merge_po(plot: &Plot, mut file: PoFile, language: &str) -> PoFile {
    let (entries, forms) = (catalog(plot), Plurals::of(language).forms());
    let has_work = |it: &Message| it.is_translated() || !it.comments.is_empty();
    let (mut old, foreign): (Vec<_>, Vec<_>) = std::mem::take(&mut file.messages)
        .into_iter()
        .filter(has_work)
        .partition(|it| it.plural_source.is_none());
    old.sort_by_key(|it| it.is_obsolete);
    let found = matches(
        &Vec::from_iter(old.iter().map(|it| keyed(it.id(), &it.source))),
        &Vec::from_iter(entries.iter().map(|it| keyed(&it.id, &it.source))),
    );
    let mut old = Vec::from_iter(old.into_iter().map(Some));
    for (entry, found) in entries.iter().zip(found) {
        let mut message = found.and_then(|it| old[it.old].take()).unwrap_or_default();
        if message.is_translated() && found.is_some_and(|it| !it.is_exact) {
            let is_edited = Name::normal(&message.source) != Name::normal(&entry.source);
            let source = is_edited.then(|| message.source.clone());
            // A translation that was stale already was made of a still earlier source.
            message.previous = message.previous.take().filter(|_| message.is_stale()).or(source);
            message.mark_stale();
        }
        file.messages.push(Message {
            notes: notes(entry, &forms),
            references: vec![plot.place_within(entry.span)],
            previous: message.previous.clone().filter(|_| message.is_stale()),
            context: Some(entry.id.clone()),
            source: entry.source.clone(),
            is_obsolete: false,
            ..message
        });
    }
    let obsolete =
        |it| Message { notes: Vec::new(), references: Vec::new(), is_obsolete: true, ..it };
    file.messages.extend(old.into_iter().flatten().chain(foreign).map(obsolete));
    write_header(&mut file, plot.name(), language);
    file
}

fn write_header(file: &mut PoFile, plot: &str, language: &str) {
    let plot = plot.replace(['\n', '\r'], " ");
    for (name, value) in
        [("Project-Id-Version", &*plot)].into_iter().chain(FIELDS.map(|it| (it, "")))
    {
        if file.field(name).is_none() {
            file.set_field(name, value);
        }
    }
    file.set_field("Language", language);
    file.set_field("MIME-Version", "1.0");
    file.set_field("Content-Type", "text/plain; charset=UTF-8");
    file.set_field("Content-Transfer-Encoding", "8bit");
}

fn notes(entry: &Entry, forms: &[(&str, Vec<i64>)]) -> Vec<String> {
    let mut notes = Vec::from_iter(entry.speaker.iter().map(|it| format!("Speaker: {it}")));
    notes.push(entry.context.clone());
    notes.extend(entry.cue.iter().map(|it| format!("After: {it}")));
    let Some(line) = &entry.line else { return notes };
    let tags = Vec::from_iter(line.other_tags());
    notes.extend((!tags.is_empty()).then(|| format!("Tags: {}", tags.join(" "))));
    let mut values = Vec::new();
    line.text.replace(&mut |expression, used| {
        values.extend((used == Use::Shown).then(|| format!("{{{expression}}}")));
        Expression::<()>::Number(0)
    });
    if !values.is_empty() {
        notes.push(format!("Keep as it is: {}", values.join(", ")));
    }
    if let Some(number) = entry.number.as_ref().filter(|_| forms.len() > 1) {
        let form = |(name, numbers): &(&str, Vec<i64>)| {
            format!(
                "{name} {{# as for {}}}",
                Vec::from_iter(numbers.iter().map(i64::to_string)).join(", ")
            )
        };
        let forms = Vec::from_iter(forms.iter().map(form)).join(" ");
        notes.push(format!("For a plural: {{{number}, plural, {forms}}}"));
    }
    notes
}
