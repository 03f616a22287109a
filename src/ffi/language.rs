//! The language that a story speaks.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use petriplot_engine::story::protocol::set_language;

use super::handles::{Story, lend, with};
use super::pointers::{Text, bytes};
use super::status::Status;

/// Has the story speak the language of the PO file whose `length` bytes are at `contents`, and
/// which messages call `file_name`. If `contents` is NULL, it speaks the plot's own again. A save
/// holds no language, so call this again on a restored story.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petriplot_set_language(
    story: Option<&mut Story>,
    file_name: Text,
    contents: *const c_void,
    length: usize,
) -> Status {
    // SAFETY: the caller promises `length` bytes.
    with(story, |it| match unsafe { bytes(contents, length) } {
        Some(po) => Ok(set_language(&mut it.story, file_name.read("the file's name")?, po)?),
        None => Ok(it.story.set_language(None)?),
    })
}

/// The translation's language, such as "pl", or NULL while the story speaks the plot's own.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_language(
    story: Option<&mut Story>,
    language: Option<&mut MaybeUninit<Text>>,
) -> Status {
    lend(story, language, |story, loans| Ok(loans.maybe(story.language())))
}
