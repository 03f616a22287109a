//! Writes the entries that a bindings file lacks. What is in it already is never rewritten.

use std::collections::{BTreeMap, HashSet};

use petriplot_syntax::form::line_end;
use petriplot_syntax::plot::World;
use petriplot_syntax::source::{Sources, Tag};

use super::agenda::{Item, Section};
use super::bindings::Bindings;
use super::comments::Gaps;
use super::suggest::{Adviser, Suggestion};
use super::uses::EPISODE;
use super::{Draft, Topic};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

const GUIDE: &str = "\
<!-- Each entry is one decision, and its last comment is a suggestion.
     A <will> or a <test> holds what is to be tested in its place: an <event>, a <fact>, or any
     test of a plot. An age may add a <time-out>. <effects> holds what the game is to do.
     <keep/> leaves the draft as it is, and so does an empty entry, but every will needs a decision.
     Any other test, choice or action can be given an entry too. -->";

/// A bindings file with no entries.
pub fn blank(world: &str) -> String {
    let root = start_tag(Tag::new("bindings").with("version", 1).with("world", world));
    format!("{DECLARATION}\n{GUIDE}\n{root}\n</bindings>\n")
}

/// The text of `bindings`, with each new item before the next on the agenda that it has.
pub fn extended(
    draft: &Draft,
    bindings: &Bindings,
    world: &World,
    agenda: &[Item],
    sources: &Sources,
) -> String {
    let mut text = sources.file(bindings.root.file).text.clone();
    let newline = line_end(&text);
    let (root, root_end) = (sources.text(bindings.root), bindings.root.range().end);
    if root.ends_with("/>") {
        let name = root[1..].split(char::is_whitespace).next().unwrap_or_default();
        text.replace_range(root_end - 2..root_end, &format!(">{newline}</{name}>"));
    }
    let gaps = Gaps::of(&text);
    let mut at = gaps.last();

    let (adviser, mut additions) = (Adviser::new(draft, world), BTreeMap::<_, Vec<_>>::new());
    let (mut templates, mut seen) = (BTreeMap::<_, String>::new(), HashSet::new());
    let is_shared = |item: &&Item| draft.uses.template_of(&item.topic).is_some();
    let (shared, agenda): (Vec<&Item>, _) = agenda.iter().partition(is_shared);
    for item in shared.into_iter().filter(|it| bindings.entry(&it.topic).is_none()) {
        let template = draft.uses.template_of(&item.topic);
        if let Some((file, episode)) = template.filter(|_| seen.insert(draft.uses.key(&item.topic)))
        {
            let entry = entry(draft, item, adviser.suggest(&item.topic), Some(episode));
            *templates.entry(file).or_default() += &entry.replace('\n', "\n  ");
        }
    }
    for (file, entries) in templates.into_iter().rev() {
        let episodes = Vec::from_iter(draft.uses.of(&file)).join(", ").replace("--", "-&#45;");
        let tag = start_tag(Tag::new("template").with("file", &file));
        let block =
            format!("\n\n  <!-- For each of {episodes}. -->\n  {tag}{entries}\n  </template>");
        additions.entry(at).or_default().push(block);
    }
    for (index, item) in agenda.iter().enumerate().rev() {
        if let Some(entry) = bindings.entry(&item.topic) {
            at = gaps.before(entry.span.range().start);
            continue;
        }
        let lines = additions.entry(at).or_default();
        lines.push(entry(draft, item, adviser.suggest(&item.topic), None));
        if bindings.entries.is_empty()
            && agenda[..index].last().is_none_or(|it| it.stage != item.stage)
        {
            lines.push(format!("\n\n  <!-- {} -->", heading(item.stage)));
        }
    }
    for (at, lines) in additions.into_iter().rev() {
        text.insert_str(at, &lines.into_iter().rev().collect::<String>().replace('\n', newline));
    }
    text
}

fn heading(stage: Section) -> &'static str {
    match stage {
        Section::Wills => "1. The wills. Each becomes something that the player does in the game.",
        Section::Opening => {
            "2. The opening. Try the game when these are bound: does the story begin?"
        }
        Section::Rest => "3. All else, in the order in which it is expected to fire.",
    }
}

/// For all the episodes of its file, if it is given the one that it is in.
fn entry(draft: &Draft, item: &Item, suggestion: Suggestion, episode: Option<&str>) -> String {
    let Suggestion { note, tags, new_event, .. } = suggestion;
    let (name, tag) = match &episode.map_or(item.topic.clone(), |it| item.topic.within(it)) {
        Topic::Will(will) => ("will", Tag::new("will").with("name", will)),
        Topic::Test { owner, of } => ("test", Tag::new("test").with("in", owner).with("of", of)),
        Topic::Addition(action) => ("test", Tag::new("test").with("in", action)),
        Topic::Effects(action) => ("effects", Tag::new("effects").with("of", action)),
    };
    let time = (item.stage != Section::Wills).then(|| match item.expected {
        Some(step) => format!("At about {}.", draft.plot.net.clock.time(step)),
        None => "It fired in no simulated run.".into(),
    });
    let lack = new_event.map(|_| "The world has no such event yet.".into());
    let notes: Vec<String> = time.into_iter().chain(note).chain(lack).collect();
    let spelt = |tag: &Tag| {
        let tag = tag.to_string().trim_end().to_owned();
        episode.map_or(tag.clone(), |it| tag.replace(&format!("\"{it}."), &format!("\"{EPISODE}.")))
    };
    let tags: Vec<String> = tags.iter().map(spelt).collect();
    let comments = [notes, tags].into_iter().filter(|words| !words.is_empty()).map(|words| {
        // XML allows no `--` in a comment.
        format!("\n    <!-- {} -->", words.join(" ").replace("--", "-&#45;"))
    });
    format!("\n  {}{}\n  </{name}>", start_tag(tag), comments.collect::<String>())
}

fn start_tag(tag: Tag) -> String {
    tag.to_string().trim_end_matches("/>\n").to_owned() + ">"
}
