//! The parts of a plot that can be selected, and where each is declared.

use std::collections::BTreeMap;

use petriplot_engine::Plot;
use petriplot_syntax::form;
use petriplot_syntax::plot::Name;
use petriplot_syntax::source::Problems;
use petriplot_syntax::source::xml::Element;
use serde::Serialize;

/// Lines count from 1. The column is that of its name, in UTF-16 units from 0.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Part<'a> {
    kind: &'static str,
    name: &'a str,
    label: Option<&'a str>,
    file: &'a str,
    line: usize,
    column: usize,
    last_line: usize,
}

/// The plot's label, or else its name.
pub fn title(plot: &Plot) -> &str {
    let root = form::element_at(&plot.net.sources, plot.written.span);
    root.and_then(|it| it.value("label")).unwrap_or(plot.name())
}

pub fn parts(plot: &Plot) -> Vec<Part<'_>> {
    let (written, sources) = (&*plot.written, &plot.net.sources);
    let mut all: Vec<(&'static str, &Name, &Option<String>)> = Vec::new();
    let rules = written.rules.iter().filter(|it| !it.is_hidden && it.outcome_of.is_none());
    all.extend(rules.map(|it| ("action", &it.name, &it.label)));
    all.extend(written.endings.iter().map(|it| ("ending", &it.name, &it.label)));
    all.extend(written.nevers.iter().map(|it| ("never", &it.name, &it.label)));
    all.extend(written.possibles.iter().map(|it| ("possible", &it.name, &it.label)));
    all.extend(written.setting.people.iter().map(|it| ("person", &it.name, &it.label)));
    all.extend(written.setting.places.iter().map(|it| ("place", &it.name, &it.label)));
    all.extend(written.containers.iter().map(|it| ("container", &it.name, &it.label)));
    all.extend(written.variables.iter().map(|it| ("variable", &it.name, &it.label)));
    all.extend(written.wills.iter().map(|it| ("will", &it.name, &it.label)));
    all.extend(written.episodes.iter().map(|it| ("episode", &it.name, &it.label)));

    let mut trees = BTreeMap::new();
    let mut parts = Vec::new();
    for (kind, name, label) in all {
        let (file, start) = (sources.file(name.span.file), name.span.range().start);
        let parse = || form::parse(sources, name.span.file, &mut Problems::default()).root;
        let declaration = innermost(trees.entry(&file.name).or_insert_with(parse), start);
        let (line, range) = file.line_at(start);
        let end = declaration.map_or(start, |it| it.whole.range().end.saturating_sub(1));
        parts.push(Part {
            kind,
            name: &name.text,
            label: label.as_deref(),
            file: &file.name,
            line,
            column: file.text.get(range.start..start).map_or(0, |it| it.encode_utf16().count()),
            last_line: file.line_at(end.max(start)).0,
        });
    }
    parts
}

fn innermost(parent: &Element, offset: usize) -> Option<&Element> {
    let after = parent.children.partition_point(|it| it.whole.range().start <= offset);
    let child = parent.children[..after].last().filter(|it| it.whole.range().contains(&offset))?;
    innermost(child, offset).or(Some(child))
}
