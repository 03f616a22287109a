//! From a draft and its bindings to the final plot.

mod inputs;
mod report;

use std::path::PathBuf;

use petriplot_engine::Plot;
use petriplot_syntax::source::{MapOptions, encode_like};

use self::inputs::Inputs;
pub use self::report::{ConvertReport, NewFile, StaleBinding, Topic};
use super::Error;
use crate::convert::{Coverage, agenda, extended, starter_world};
use crate::host::Context;

/// What [`convert`] reads, and what it makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The decisions. By default `NAME.bindings.xml`, beside the draft.
    pub bindings: Option<PathBuf>,
    /// Where the final plot is to go. Without it, the bindings are only checked.
    pub output: Option<PathBuf>,
    /// The path of the draft from the folder of `output`. The final plot names it, so that `check`
    /// can compare the two.
    pub way_to_draft: Option<String>,
}

/// What [`init_bindings`] reads, and what it makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InitOptions {
    /// The file to make or to add to. By default `NAME.bindings.xml`, beside the draft.
    pub bindings: Option<PathBuf>,
    /// The path of the world that new bindings name, from their folder. By default `NAME.world.xml`.
    pub way_to_world: Option<String>,
    /// Make new bindings even if that file is there.
    pub start_over: bool,
}

/// Lays the bindings over a draft, and makes the final plot. The bindings and their world are read
/// from where the draft was. Nothing is written: the text is in [`ConvertReport::files`].
pub fn convert(draft: &Plot, options: &ConvertOptions) -> Result<ConvertReport, Error> {
    let mut inputs = Inputs::new(draft, options.bindings.as_deref())?;
    let file = inputs.open_bindings()?;
    let bindings = inputs.bindings(file)?;
    let file = inputs.open_world(&bindings)?;
    let world = inputs.world(file)?;

    let Inputs { draft, sources, problems, .. } = inputs;
    // A draft that was loaded with options could not be loaded alike from its name alone.
    let is_plain = sources.settings.is_empty() && sources.map == MapOptions::default();
    let way_to_draft = options.way_to_draft.clone().filter(|_| is_plain);
    let (plot, text) = draft.convert(&bindings, world, way_to_draft, &sources, problems)?;
    let known: Vec<String> = draft.plot.warnings().iter().map(ToString::to_string).collect();
    let warnings = plot.warnings().iter().filter(|it| !known.contains(&it.to_string())).cloned();
    let files = options.output.clone().map(|path| NewFile::new(path, text.into_bytes()));
    let coverage = Coverage::of(&draft, &bindings);
    Ok(ConvertReport::new(coverage, files.into_iter().collect(), warnings.collect(), sources))
}

/// Makes a draft's bindings file, with a suggestion for each decision, and a world if there is
/// none. After an edit of the draft, it adds what the file lacks. This is `convert --init`.
///
/// The decisions are put in order by a few hundred simulated runs. If those are cancelled, the
/// report has no files.
pub fn init_bindings(
    draft: &Plot,
    options: &InitOptions,
    context: &Context,
) -> Result<ConvertReport, Error> {
    let mut inputs = Inputs::new(draft, options.bindings.as_deref())?;
    let path = inputs.bindings_path.clone();
    let is_first = options.start_over || inputs.is_missing(&path);
    let (earlier, file) = match is_first {
        true => (None, inputs.blank_bindings(options.way_to_world.as_deref())?),
        false => (inputs.bytes(&path), inputs.open_bindings()?),
    };
    let bindings = inputs.bindings(file)?;
    let world_path = inputs.world_path(&bindings);
    let needs_world = is_first && inputs.is_missing(&world_path);
    let starter = needs_world.then(|| starter_world(&inputs.draft).into_bytes());
    let file = match &starter {
        Some(bytes) => inputs.sources.add("the new world", bytes)?,
        None => inputs.open_world(&bindings)?,
    };
    let world = inputs.world(file)?;
    let warnings = inputs.take_warnings()?;

    let (mut coverage, mut files) = (Coverage::of(&inputs.draft, &bindings), Vec::new());
    let is_needed = is_first || !coverage.new.is_empty();
    if is_needed {
        let agenda = agenda(&inputs.draft, context).map_err(|it| it.explained(&draft.net))?;
        if !context.is_cancelled() {
            let text = extended(&inputs.draft, &bindings, &world, &agenda, &inputs.sources);
            let contents = encode_like(earlier.as_deref().unwrap_or_default(), &text);
            // Nothing is written that cannot be read again. The stale entries have moved, too.
            let file = inputs.sources.add(&path.display().to_string(), &contents)?;
            let bindings = inputs.bindings(file)?;
            coverage.stale = Coverage::of(&inputs.draft, &bindings).stale;
            files.extend(starter.map(|bytes| NewFile::new(world_path, bytes)));
            files.push(NewFile { extends: earlier, ..NewFile::new(path, contents) });
        }
    }
    let was_cancelled = is_needed && files.is_empty();
    let report = ConvertReport::new(coverage, files, warnings, inputs.sources);
    Ok(ConvertReport { is_first, was_cancelled, ..report })
}
