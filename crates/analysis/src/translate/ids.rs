//! Writes each line's id into the plot, so that it outlasts edits of the line.

use std::collections::{BTreeMap, HashSet};

use petriplot_engine::{Loader, MemoryFiles, Plot};
use petriplot_syntax::form::{self, Form};
use petriplot_syntax::plot::{ID_TAG, Line, Manuscript};
use petriplot_syntax::source::xml::Element;
use petriplot_syntax::source::{FileId, LoadError, Problem, Problems, Sources, Span};

/// Every line that has words, with the name of what it belongs to.
fn lines(plot: &Plot) -> Vec<(String, Line)> {
    let (mut written, mut lines) = (Manuscript::clone(&plot.written), Vec::new());
    written.identify_lines();
    written.each_line(&mut |owner, line| lines.push((owner.name.clone(), line.clone())));
    lines.retain(|(_, line)| !line.text.0.is_empty());
    lines
}

/// The `<say>` of a line that has no id of its own. What is imported has none.
fn bare_element<'a>(sources: &'a Sources, line: &Line) -> Option<&'a Element> {
    let is_bare = line.own_id().is_none() && line.span != Span::default();
    is_bare.then(|| form::element_at(sources, line.span))?.filter(|it| it.name == "say")
}

pub fn lines_without_id(plot: &Plot) -> usize {
    lines(plot).iter().filter(|(_, line)| bare_element(&plot.net.sources, line).is_some()).count()
}

/// A line that is copied takes its id along. Which of the two then had the translation is not known.
pub fn refuse_shared_ids(plot: &Plot) -> Result<(), LoadError> {
    let (sources, lines, mut problems) = (&plot.net.sources, lines(plot), Problems::default());
    for (_, line) in &lines {
        let Some(id) = line.own_id().filter(|&id| id != line.id) else { continue };
        let first = lines.iter().find(|it| it.1.id == id).map_or(line.span, |it| it.1.span);
        let message = format!("the line at {} has the id `{id}` too", sources.place(first));
        problems.add(Problem::error(line.span, message).hint("remove the tag from the newer line"));
    }
    sources.judge(problems).map(drop)
}

/// The new text of each file that has a line without an id. It has been loaded and compared.
pub fn with_ids(plot: &Plot) -> Result<Vec<(FileId, String)>, LoadError> {
    let (sources, lines) = (&plot.net.sources, lines(plot));
    // One element makes several lines if it is in a `<for>`, or in an episode that is used twice.
    let mut ids = BTreeMap::<Span, (&Element, String)>::new();
    for (owner, line) in &lines {
        let Some(element) = bare_element(sources, line) else { continue };
        let id = within_episode(plot, owner, &line.id);
        let stem = |id: &str| id.rsplit_once('.').map(|it| it.0.to_owned());
        let kept = &mut ids.entry(line.span).or_insert_with(|| (element, id.into())).1;
        if stem(kept).is_some() && stem(kept) != stem(id) {
            *kept = kept.rsplit('.').next().unwrap_or_default().into();
        }
    }
    // A new line may have the very words that an edited one had when it was given its id.
    let mut taken = HashSet::<String>::new();
    for (owner, line) in lines.iter().filter(|it| it.1.own_id().is_some()) {
        taken.insert(within_episode(plot, owner, &line.id).into());
    }
    let mut edits = BTreeMap::<FileId, Vec<_>>::new();
    for (span, (element, id)) in ids {
        let mut names = (1..).map(|nth| if nth == 1 { id.clone() } else { format!("{id}-{nth}") });
        let id = names.find(|it| taken.insert(it.clone())).unwrap_or_default();
        edits.entry(span.file).or_default().push(insertion(sources, element, &id));
    }
    let edited = Vec::from_iter(edits.into_iter().map(|(file, edits)| {
        let (old, mut text, mut done) = (&sources.file(file).text, String::new(), 0);
        for (at, inserted) in edits {
            text.extend([&old[done..at], &inserted]);
            done = at;
        }
        (file, text + &old[done..])
    }));
    check(plot, &lines, &edited).map(|()| edited)
}

/// An episode's file does not know the name that it is used under.
fn within_episode<'a>(plot: &Plot, owner: &str, id: &'a str) -> &'a str {
    let spaces = plot.written.episodes.iter().map(|it| format!("{}.", it.name));
    let space = spaces.filter(|it| owner.starts_with(it)).max_by_key(String::len);
    space.and_then(|it| id.strip_prefix(&it)).unwrap_or(id)
}

/// Where the tag goes, and how it is spelt there.
fn insertion(sources: &Sources, say: &Element, id: &str) -> (usize, String) {
    let (tags, tag) = (say.attribute("tags").map(|it| it.span), format!("{ID_TAG}{id}"));
    match (sources.form(say.tag.file), tags) {
        (Form::Xml, Some(tags)) => (tags.range().start, format!("{tag} ")),
        (Form::Xml, None) => (say.name_span.range().end, format!(r#" tags="{tag}""#)),
        (Form::Text, _) if sources.text(say.tag).starts_with('>') => {
            (tags.or(say.text_span).unwrap_or(say.tag).range().end, format!(" #{tag}"))
        }
        (Form::Text, Some(tags)) => (tags.range().end, format!(" {tag}")),
        (Form::Text, None) => (say.tag.range().end, format!(r#", tags "{tag}""#)),
    }
}

/// The edited plot must say just what it did, with an id on every line.
fn check(
    plot: &Plot,
    before: &[(String, Line)],
    edited: &[(FileId, String)],
) -> Result<(), LoadError> {
    let sources = &plot.net.sources;
    let edited = edited.iter().map(|(file, text)| (sources.path(*file), text.as_str()));
    // The mark overrules the encoding that a file declares.
    let texts = sources.paths().zip(sources.texts()).chain(edited);
    let files = MemoryFiles::from_iter(texts.map(|(path, text)| (path, format!("\u{FEFF}{text}"))));
    let settings = sources.settings.iter();
    let loader = settings.fold(Loader::new().files(files), |it, (name, value)| it.set(name, value));
    let after =
        loader.load(sources.path(FileId::default())).map(|it| lines(&it)).unwrap_or_default();
    let is_wrong = |&(index, (_, old)): &(usize, &(String, Line))| {
        let is_right = after.get(index).is_some_and(|(_, new)| {
            new.fingerprint() == old.fingerprint()
                && new.other_tags().eq(old.other_tags())
                && new.own_id().is_some()
        });
        !is_right && bare_element(sources, old).is_some()
    };
    let Some((_, (_, line))) = before.iter().enumerate().find(is_wrong) else { return Ok(()) };
    let problem = Problem::error(line.span, "an id cannot be written into this line");
    Err(sources.refuse(problem.hint(format!("give it the tag `{ID_TAG}{}` yourself", line.id))))
}
