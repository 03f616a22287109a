//! [`Plot`]: a compiled net, as users hold it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use petriplot_syntax::lower::lower;
use petriplot_syntax::plot::{Cast, Manuscript};
use petriplot_syntax::source::{
    Diagnostic, FileId, Files, LoadError, MemoryFiles, Problems, Sources,
};

use super::draft::DraftLines;
use super::guard::GuardTables;
use super::parts::Parts;
use super::save::Renames;
use super::{Loader, reading};
use crate::net::{Named, Net, compile};
use crate::step::{Opening, Outlines, Run, State, Wills};

/// A loaded plot. It never changes, and a clone shares it, so any number of stories on any
/// threads can run from one.
#[derive(Clone)]
pub struct Plot {
    #[doc(hidden)]
    pub net: Arc<Net>,
    #[doc(hidden)]
    pub renames: Arc<Renames>,
    /// What the net was compiled from.
    pub(super) manuscript: Arc<Manuscript>,
    /// The same as it was written: not lowered, and with the stand-ins of a final plot.
    #[doc(hidden)]
    pub written: Arc<Manuscript>,
    /// For a [variant](Self::variant), the plot as it was loaded.
    original: Option<Arc<Plot>>,
    /// Where it was read from, and where the files that belong to it are looked for.
    #[doc(hidden)]
    pub files: Arc<dyn Files>,
    pub(super) guard_tables: Arc<GuardTables>,
    /// Made for its first story, and shared by all.
    outlines: Arc<OnceLock<Arc<Outlines>>>,
    /// These two are made when they are first needed.
    pub(super) parts: Arc<OnceLock<Parts>>,
    pub(super) draft_lines: Arc<OnceLock<DraftLines>>,
    warnings: Arc<[Diagnostic]>,
}

impl Plot {
    /// Reads a plot file, or a file that can be imported; they are told apart by content.
    #[cfg(feature = "disk")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, LoadError> {
        Loader::new().load(path)
    }

    /// Reads the contents of such a file. Messages call it `file_name`.
    pub fn parse(file_name: &str, contents: impl AsRef<[u8]>) -> Result<Self, LoadError> {
        Loader::new().parse(file_name, contents)
    }

    /// The plot in `file`, and what it was compiled from.
    #[doc(hidden)]
    pub fn with_manuscript(
        sources: Sources,
        file: FileId,
    ) -> Result<(Self, Manuscript), LoadError> {
        Self::read(Arc::new(MemoryFiles::new()), sources, file)
    }

    /// The same, for a plot that may use other `files`.
    pub(super) fn read(
        files: Arc<dyn Files>,
        mut sources: Sources,
        file: FileId,
    ) -> Result<(Self, Manuscript), LoadError> {
        let mut problems = Problems::default();
        let manuscript = reading::read(&*files, &mut sources, file, &mut problems)
            .map_err(|p| sources.refuse(p))?;
        let Some(manuscript) = manuscript else { return Err(sources.refuse_all(problems)) };
        sources.draft_stands_in &= manuscript.world.is_some();
        let cast = if sources.draft_stands_in { Cast::Draft } else { Cast::World };
        let plot = Self::compile(&manuscript, cast, sources, problems)?;
        Ok((Self { files, ..plot }.at_its_save()?, manuscript))
    }

    #[doc(hidden)]
    pub fn compile(
        written: &Manuscript,
        cast: Cast,
        sources: Sources,
        mut problems: Problems,
    ) -> Result<Self, LoadError> {
        let mut manuscript = written.cast(cast).into_owned();
        manuscript.identify_lines();
        let is_lowered = lower(&mut manuscript, &mut problems);
        let renames = Renames::of(&mut manuscript, &mut problems).into();
        let net = compile(&manuscript, sources, &mut problems);
        let warnings = net.sources.judge(problems)?.into();
        match Opening::of(&net).halt {
            Some(halt) => Err(halt.error(&net)),
            None => {
                let guard_tables = GuardTables::new(&net).into();
                let (net, manuscript) = (Arc::new(net), Arc::new(manuscript));
                let written = match is_lowered || written.world.is_some() {
                    true => Arc::new(written.clone()),
                    false => Arc::clone(&manuscript),
                };
                let (original, outlines, parts, draft_lines) = Default::default();
                Ok(Self {
                    net,
                    files: Arc::new(MemoryFiles::new()),
                    renames,
                    manuscript,
                    written,
                    original,
                    guard_tables,
                    outlines,
                    parts,
                    draft_lines,
                    warnings,
                })
            }
        }
    }

    /// The plot with the same rules and wills, as it is adapted to one save. None if that is faulty.
    pub(super) fn variant(&self, manuscript: &Manuscript) -> Option<Self> {
        let mut problems = Problems::default();
        let mut net = compile(manuscript, self.net.sources.clone(), &mut problems);
        net.initial.retain(|put| put.count > 0);
        (!problems.has_errors()).then(|| Self {
            guard_tables: GuardTables::new(&net).into(),
            net: net.into(),
            original: Some(self.clone().into()),
            outlines: Arc::default(),
            ..self.clone()
        })
    }

    /// The plot with `net`, which has the same parts as its own.
    #[doc(hidden)]
    pub fn with_net(&self, net: Net) -> Self {
        let original = Some(self.original().clone().into());
        Self { net: net.into(), original, outlines: Arc::default(), ..self.clone() }
    }

    /// The plot as it is with these values for its parameters. Its episodes are read again.
    #[doc(hidden)]
    pub fn with_settings(&self, settings: &[(&str, &str)]) -> Result<Self, LoadError> {
        let mut sources = self.net.sources.without_episodes();
        settings.iter().for_each(|(parameter, value)| sources.set(parameter, value));
        if sources.settings == self.net.sources.settings {
            return Ok(self.clone());
        }
        Ok(Self::read(Arc::clone(&self.files), sources, FileId::default())?.0)
    }

    pub(super) fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// A run for a story that goes on from `state`.
    pub(super) fn run(&self, state: State, seed: u64) -> Run {
        let outlines = self.outlines.get_or_init(|| Outlines::new(&self.net).into());
        let opening = Opening { state, ..Opening::default() };
        Run::outlined(&self.net, Arc::clone(outlines), opening, seed, Wills::Live)
    }

    /// The likely slips that were found while loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The files that it was read from: its own, its episodes' and a map's scripts.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.net.sources.paths()
    }

    /// The plot's own name, or else its file's.
    pub fn name(&self) -> &str {
        &self.net.name
    }

    /// The names of the player's wills, in the order of the file.
    pub fn wills(&self) -> impl Iterator<Item = &str> {
        self.net.wills.iter().filter(|will| will.is_players()).map(Named::name)
    }

    /// The names of the endings, in the order of the file.
    pub fn endings(&self) -> impl Iterator<Item = &str> {
        self.net.endings.iter().map(Named::name)
    }

    /// What the plot's clock shows in that step, such as `16:05` or `day 2 01:30`.
    pub fn time(&self, step: u32) -> String {
        self.net.clock.time(step.into())
    }
}

impl fmt::Debug for Plot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plot").field(&self.name()).finish()
    }
}
