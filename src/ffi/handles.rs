//! Plots and stories as C holds them: how they are made, saved and freed.

use std::any::Any;
use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::effect::Effect;
use super::pointers::{List, Loans, Text, bytes, items};
use super::screen::Part;
use super::status::{Attempt, Failure, Status, place, shielded};
use crate::{Loader, MemoryFiles};

/// A loaded plot. It never changes, so any number of threads can share it.
pub struct Plot {
    pub plot: crate::Plot,
    pub parts: Vec<Part>,
    pub paths: List,
    pub warnings: List,
    _loans: Loans,
}

impl Plot {
    pub fn new(plot: crate::Plot) -> Box<Self> {
        let mut loans = Loans::default();
        let part = |it: &crate::PlotPart| Part {
            kind: loans.text(it.kind.word()),
            name: loans.text(&it.name),
            label: loans.maybe(it.label.as_deref()),
        };
        let parts = plot.parts().iter().map(part).collect();
        let paths = loans.list(plot.paths().map(|it| it.to_string_lossy()));
        let warnings = loans.list(plot.warnings().iter().map(|it| it.to_string()));
        Box::new(Self { plot, parts, paths, warnings, _loans: loans })
    }
}

/// One play of a plot. One thread at a time may use it.
pub struct Story {
    pub story: crate::Story,
    /// Set during a call, so that it stays set after a panic.
    is_unsound: bool,
    /// The last effect has loans of its own, so that C can ask questions while it performs it.
    pub effect: Option<(Effect, Loans)>,
    /// The array that was lent last, whatever its items are.
    array: Option<Box<dyn Any>>,
    pub answer: Loans,
}

impl Story {
    fn new(story: crate::Story) -> Box<Self> {
        let (effect, array, answer) = Default::default();
        Box::new(Self { story, is_unsound: false, effect, array, answer })
    }
}

pub fn with(story: Option<&mut Story>, work: impl FnOnce(&mut Story) -> Attempt) -> Status {
    shielded(|| {
        let story = story.ok_or_else(|| Failure::null("the story"))?;
        if std::mem::replace(&mut story.is_unsound, true) {
            return Err(Failure(Status::Internal, "an earlier call met a bug in petriplot".into()));
        }
        let attempt = work(story);
        story.is_unsound = false;
        attempt
    })
}

/// As [`with`], for a call whose result is a number.
pub fn read<T: Default>(
    story: Option<&mut Story>,
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce(&mut crate::Story) -> Attempt<T>,
) -> Status {
    with(story, |it| {
        let result = place(result)?;
        work(&mut it.story).map(|value| *result = value)
    })
}

/// As [`with`], for a call whose result is lent. The last loans end only when it has succeeded,
/// since they may be among its arguments.
pub fn lend<T: Default>(
    story: Option<&mut Story>,
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce(&mut crate::Story, &mut Loans) -> Attempt<T>,
) -> Status {
    with(story, |it| {
        let (result, mut loans) = (place(result)?, Loans::default());
        *result = work(&mut it.story, &mut loans)?;
        it.answer = loans;
        Ok(())
    })
}

/// As [`lend`], for an array. An empty one is null, and takes no memory.
pub fn lend_array<T: 'static>(
    story: Option<&mut Story>,
    first: Option<&mut MaybeUninit<*const T>>,
    length: Option<&mut MaybeUninit<usize>>,
    work: impl FnOnce(&mut crate::Story, &mut Loans) -> Attempt<Vec<T>>,
) -> Status {
    with(story, |it| {
        let (first, length, mut loans) = (place(first)?, place(length)?, Loans::default());
        let items = work(&mut it.story, &mut loans)?;
        if !items.is_empty() {
            (*first, *length) = (items.as_ptr(), items.len());
            it.array = Some(Box::new(items));
            it.answer = loans;
        }
        Ok(())
    })
}

pub fn no_plot() -> Failure {
    Failure::null("the plot")
}

pub fn loaded(plot: Option<&Plot>) -> Attempt<&crate::Plot> {
    plot.map(|it| &it.plot).ok_or_else(no_plot)
}

fn loader(settings: &List) -> Attempt<Loader> {
    let settings = settings.pairs()?.into_iter();
    Ok(settings.fold(Loader::new(), |loader, (name, value)| loader.set(name, value)))
}

/// Loads a plot from the `length` bytes at `contents`, which messages call `file_name`. If
/// `contents` is NULL, it reads that file. `settings` gives values to the plot's parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petriplot_load(
    file_name: Text,
    contents: *const c_void,
    length: usize,
    settings: List,
    plot: Option<&mut MaybeUninit<Option<Box<Plot>>>>,
) -> Status {
    shielded(|| {
        let (plot, file_name) = (place(plot)?, file_name.read("the file's name")?);
        let loader = loader(&settings)?;
        // SAFETY: the caller promises `length` bytes.
        let loaded = match unsafe { bytes(contents, length) } {
            Some(contents) => loader.parse(file_name, contents),
            None => loader.load(file_name),
        };
        *plot = Some(Plot::new(loaded?));
        Ok(())
    })
}

/// A file in memory.
#[repr(C)]
pub struct File {
    /// Its path, such as "story/episodes/raid.xml".
    pub path: Text,
    pub contents: *const c_void,
    pub length: usize,
}

/// Loads the plot at `path` among the `count` `files`, which hold its episodes too. Nothing is read
/// from a disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petriplot_load_files(
    path: Text,
    files: *const File,
    count: usize,
    settings: List,
    plot: Option<&mut MaybeUninit<Option<Box<Plot>>>>,
) -> Status {
    shielded(|| {
        let (plot, mut memory) = (place(plot)?, MemoryFiles::new());
        // SAFETY: the caller promises `count` files.
        let files =
            unsafe { items(files, count) }.ok_or_else(|| Failure::null("the list of files"))?;
        for file in files {
            // SAFETY: the caller promises `length` bytes.
            let contents = unsafe { bytes(file.contents, file.length) };
            let contents = contents.ok_or_else(|| Failure::null("a file's contents"))?;
            memory.insert(file.path.read("a file's path")?, contents);
        }
        let loaded = loader(&settings)?.files(memory).load(path.read("the plot's path")?)?;
        *plot = Some(Plot::new(loaded));
        Ok(())
    })
}

/// Frees a plot, or NULL. Its stories go on.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_free_plot(plot: Option<Box<Plot>>) {
    drop(plot);
}

/// Starts a story. The same plot, seed and calls give the same story on every platform.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_start(
    plot: Option<&Plot>,
    seed: u64,
    story: Option<&mut MaybeUninit<Option<Box<Story>>>>,
) -> Status {
    shielded(|| {
        let story = place(story)?;
        *story = Some(Story::new(crate::Story::new(loaded(plot)?, seed)));
        Ok(())
    })
}

/// Frees a story, or NULL, and all that it has lent.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_free_story(story: Option<Box<Story>>) {
    drop(story);
}

/// All of the story as one line of JSON.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_save(
    story: Option<&mut Story>,
    save: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, save, |story, loans| Ok(loans.text(&story.save()?)))
}

/// Goes on from the `length` bytes of a save, of this plot or of an earlier version of it.
///
/// If `misfits` is NULL, a change that the save does not fit is PETRIPLOT_STATUS_MISFIT.
/// Otherwise the story goes on with all that still fits, and such changes are listed there.
/// Either way `petriplot_adjustments` tells what was done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petriplot_restore(
    plot: Option<&Plot>,
    save: *const c_void,
    length: usize,
    misfits: Option<&mut MaybeUninit<List>>,
    story: Option<&mut MaybeUninit<Option<Box<Story>>>>,
) -> Status {
    shielded(|| {
        let (story, plot) = (place(story)?, loaded(plot)?);
        // SAFETY: the caller promises `length` bytes.
        let save = unsafe { bytes(save, length) }.ok_or_else(|| Failure::null("the save"))?;
        *story = Some(match place(misfits) {
            Ok(listed) => {
                let (salvaged, misfits) = crate::Story::salvage(plot, save)?;
                let mut salvaged = Story::new(salvaged);
                *listed = salvaged.answer.list(misfits);
                salvaged
            }
            Err(_) => Story::new(crate::Story::restore(plot, save)?),
        });
        Ok(())
    })
}

/// Has the story go on from where it is in a changed plot, and lists what did not fit. It keeps its
/// language, its policy and the effects that wait. After a failure it is unchanged.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_reload(
    story: Option<&mut Story>,
    plot: Option<&Plot>,
    misfits: Option<&mut MaybeUninit<List>>,
) -> Status {
    lend(story, misfits, |story, loans| Ok(loans.list(story.reload(loaded(plot)?)?)))
}

/// The play so far, as the text of a trace that `petriplot play --replay` opens.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_trace(
    story: Option<&mut Story>,
    trace: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, trace, |story, loans| Ok(loans.text(&story.trace()?)))
}
