//! How a call fails, and the wall that keeps a panic from reaching C.

use std::cell::RefCell;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use petriplot_engine::story::protocol::Fault;

use super::pointers::{Text, c_string};
use crate::{LoadError, StoryError};

/// What a call returns. A later release may add values.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Done.
    Ok = 0,
    /// A null pointer, text that is not UTF-8, or a number that makes no sense.
    BadCall = 1,
    /// The plot cannot be read, or has errors.
    BadPlot = 2,
    /// The plot or its world has no such name, argument or value. The story is unchanged.
    Unknown = 3,
    /// The call is sound, but cannot be made now. The story is unchanged.
    Refused = 4,
    /// The event is not one of the legal ones. The story is unchanged.
    Illegal = 5,
    /// Too many effects are waiting. Take them, and advance again; no time is lost.
    Backlog = 6,
    /// A fault in the plot has stopped the story for good.
    Stopped = 7,
    /// The save is cut short, is damaged, or comes from a newer release.
    BadSave = 8,
    /// The plot has changed in ways that the save does not fit.
    Misfit = 9,
    /// A bug in petriplot. The story can only be freed.
    Internal = 10,
    /// The translation cannot be read, or has errors. The story is unchanged.
    BadTranslation = 11,
}

pub struct Failure(pub Status, pub String);

pub type Attempt<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn bad_call(message: impl Into<String>) -> Self {
        Self(Status::BadCall, message.into())
    }

    pub fn null(what: &str) -> Self {
        Self::bad_call(format!("{what} is null"))
    }
}

impl From<StoryError> for Failure {
    fn from(error: StoryError) -> Self {
        let status = match error {
            StoryError::Unknown(_) => Status::Unknown,
            StoryError::Refused(_) => Status::Refused,
            StoryError::Illegal { .. } => Status::Illegal,
            StoryError::Backlog => Status::Backlog,
            StoryError::Stopped(_) => Status::Stopped,
            StoryError::BadSave(_) => Status::BadSave,
            StoryError::Misfit(_) => Status::Misfit,
            _ => Status::Internal,
        };
        Self(status, error.to_string())
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::BadCall(message) => Self::bad_call(message),
            Fault::BadPlot(error) => error.into(),
            Fault::BadTranslation(error) => Self(Status::BadTranslation, error.to_string()),
            Fault::Story(error) => error.into(),
        }
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self(Status::BadPlot, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why the last call that failed on this thread did. It lasts until another one fails there.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_error() -> Text {
    MESSAGE.try_with(|message| Text::of(&message.borrow())).unwrap_or(Text::of(Default::default()))
}

/// Every exported function does its work in here.
pub fn shielded(work: impl FnOnce() -> Attempt) -> Status {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str);
            let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Failure(Status::Internal, format!("a bug in petriplot: {cause}"))
        }
    };
    // A thread that is ending has nowhere to keep it.
    _ = MESSAGE.try_with(|kept| kept.replace(c_string(&message)));
    status
}

/// Where a result goes. It is found before the work is done, so that a null changes nothing, and
/// is zero or null if the work then fails.
pub fn place<T: Default>(result: Option<&mut MaybeUninit<T>>) -> Attempt<&mut T> {
    Ok(result.ok_or_else(|| Failure::null("the place for the result"))?.write(T::default()))
}
