//! Reads and writes policies. Their rows go by names, so that they still open when the plot has
//! changed.

use std::collections::BTreeMap;

use petriplot_syntax::source::{FileId, LoadError, Problem, Sources, Span};
use serde::Deserialize;
use serde_json::json;

use super::mix::Mix;
use super::policy::{Layout, OF_MOVE, OF_POINT, OF_STORY, Policy, RECENT, Row, UNITS};
use crate::net::{Named, Net};

const VERSION: u64 = 2;

/// Far above what is ever learnt, and low enough that no sum overflows.
const LARGEST: f64 = 1e9;

#[derive(Deserialize)]
struct PolicyHeader {
    petriplot_policy: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "petriplot_policy")]
    _version: u64,
    #[serde(rename = "seal")]
    _seal: Option<u64>,
    plot: String,
    length: f64,
    motives: f64,
    mean: f64,
    deviation: f64,
    /// By ending. Format 1 has none.
    #[serde(default)]
    mix: BTreeMap<String, Ending>,
    output: Row,
    rows: BTreeMap<String, Row>,
}

/// See [`Mix`].
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ending {
    wanted: f64,
    aim: f64,
}

/// In the order of the policy's rows.
fn row_names(net: &Net) -> Vec<String> {
    let drama = &net.drama;
    let mut names: Vec<String> = OF_STORY.map(|what| format!("story {what}")).into();
    for point in drama.points.iter() {
        names.extend(OF_POINT.map(|what| format!("point {} {what}", point.origin.name)));
    }
    for it in drama.moves.iter() {
        names.extend(OF_MOVE.map(|what| format!("move {} {what}", it.origin.name)));
    }
    for subplot in &drama.subplots {
        names.extend((0..RECENT).map(|ago| format!("subplot {subplot} {ago}")));
    }
    for ending in net.endings.names() {
        names.extend([format!("aim {ending}"), format!("aim {ending} pass")]);
        names.extend(drama.moves.iter().map(|it| format!("aim {ending} move {}", it.origin.name)));
    }
    names
}

pub fn write(net: &Net, policy: &Policy) -> String {
    let Policy { rows, output, length, motives, mean, deviation, mix } = policy;
    let endings = net.endings.names().zip(&mix.wanted).zip(&mix.aims);
    let mix = endings
        .map(|((name, wanted), aim)| (name.to_owned(), json!({"wanted": wanted, "aim": aim})));
    let mix = serde_json::Value::Object(mix.collect());
    let row = |(name, row): (String, &Row)| format!("  {}: {row:?}", json!(name));
    let needed = if policy.mix.aims.is_empty() { Layout::of(&net.drama).aims } else { rows.len() };
    let rows: Vec<String> = row_names(net).into_iter().zip(&rows[..needed]).map(row).collect();
    format!(
        "{{\"petriplot_policy\": {VERSION}, \"plot\": {},\n \
         \"length\": {length}, \"motives\": {motives}, \"mean\": {mean}, \"deviation\": {deviation},\n \
         \"mix\": {mix},\n \
         \"output\": {output:?},\n \"rows\": {{\n{}\n}}}}\n",
        json!(net.name),
        rows.join(",\n")
    )
}

/// Also tells whether the file has exactly the plot's rows and shares. A missing row has no effect.
pub fn read(net: &Net, sources: &Sources, file: FileId) -> Result<(Policy, bool), LoadError> {
    let text = &sources.file(file).text;
    let hinted = |problem: Problem| {
        sources.refuse(problem.hint("`petriplot direct --save-policy` writes a policy"))
    };
    let refuse = |at: usize, message| hinted(Problem::error(Span::new(file, at..at), message));
    let at = |key: &str| text.find(key).unwrap_or(0);
    let PolicyHeader { petriplot_policy: version } =
        sources.json(file, "policy").map_err(hinted)?;
    if !(1..=VERSION).contains(&version) {
        let message = format!("this policy is in format {version}; the newest known is {VERSION}");
        return Err(refuse(at("petriplot_policy"), message));
    }
    let File { plot, length, motives, mean, deviation, mix, output, mut rows, .. } =
        sources.json(file, "policy").map_err(hinted)?;
    let weights = rows.values().chain([&output]).flatten().map(|&weight| f64::from(weight));
    if plot != net.name {
        return Err(refuse(
            at("\"plot\""),
            format!("this policy is for `{plot}`, not `{}`", net.name),
        ));
    } else if !weights.chain([mean]).all(|it| it.abs() <= LARGEST)
        || ![length, motives, deviation].iter().all(|it| (1.0 / LARGEST..=LARGEST).contains(it))
        || !mix.values().flat_map(|it| [it.wanted, it.aim]).all(|it| (0.0..=1.001).contains(&it))
    {
        return Err(refuse(0, "this policy is damaged: a number in it is out of range".to_owned()));
    }
    let found: Vec<Option<Row>> = row_names(net).iter().map(|name| rows.remove(name)).collect();
    let endings = net.endings.iter().filter(|_| !mix.is_empty());
    let endings = endings.map(|it| mix.get(it.name()).copied().unwrap_or_default());
    let (wanted, aims) = endings.map(|it| (it.wanted, it.aim)).unzip();
    let mix = Mix { wanted, aims };
    let needed = if mix.aims.is_empty() { Layout::of(&net.drama).aims } else { found.len() };
    let is_kept = |(ending, share): (usize, &Option<f64>)| {
        share.is_none_or(|share| mix.wanted.get(ending).is_some_and(|it| (it - share).abs() < 1e-9))
    };
    let fits = rows.is_empty()
        && found[..needed].iter().all(Option::is_some)
        && (net.endings.len() < 2 || net.drama.shares.iter().enumerate().all(is_kept));
    let rows = found.into_iter().map(|row| row.unwrap_or([0.0; UNITS])).collect();
    Ok((Policy { rows, output, length, motives, mean, deviation, mix }, fits))
}
