//! The checker, for a WebAssembly build with the feature `analysis`.

use std::cell::RefCell;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::time::Duration;

use super::clock::JavaScript;
use super::handles::{Plot, loaded};
use super::pointers::{Text, c_string};
use super::status::{Failure, Status, place, shielded};
use crate::analysis::{CheckOptions, Context, Error, check};

thread_local! {
    static REPORT: RefCell<CString> = RefCell::default();
}

/// Gives what `petriplot check --json` prints. It lasts until the next check. `only` is a question
/// as `--only` takes it, or empty for all.
#[unsafe(no_mangle)]
pub extern "C" fn petriplot_check(
    plot: Option<&Plot>,
    only: Text,
    seconds: f64,
    bytes: f64,
    json: Option<&mut MaybeUninit<Text>>,
) -> Status {
    shielded(|| {
        let (json, only) = (place(json)?, only.read("the question")?);
        if !(seconds > 0.0 && bytes > 0.0) {
            return Err(Failure::bad_call("a limit is a number above 0"));
        }
        let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let context = Context::new(JavaScript).time_limit(time).memory_limit(bytes as usize);
        let mut options = CheckOptions::default();
        options.only = (!only.is_empty()).then(|| only.parse()).transpose()?;
        options.hidden_actions = true;
        let report = check(loaded(plot)?, &options, &context)?;
        REPORT.set(c_string(&serde_json::to_string(&report).expect("its keys are all text")));
        *json = REPORT.with_borrow(|report| Text::of(report));
        Ok(())
    })
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if let Error::File(error) = error {
            error.into()
        } else {
            Self::bad_call(error.to_string())
        }
    }
}
