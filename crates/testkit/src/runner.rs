//! Tries a property on each seed's input, and reports the first failure.

use std::cell::RefCell;

use proptest::test_runner::{Config, TestCaseError, TestError, TestRunner};

use crate::case::{Case, Shown, Shrinker};
use crate::panics::{catch, with_quiet_workers};

/// The most inputs that are tried in shrinking one failure.
const MOST_TRIES: u32 = 5000;

/// So many, or `PETRIPLOT_CASES` times as many.
pub fn cases(count: u64) -> u64 {
    let times = |times: String| times.parse().expect("PETRIPLOT_CASES is a whole number");
    count * std::env::var("PETRIPLOT_CASES").map_or(1, times)
}

/// Tries `property` on what `make` gives for so many [`cases`] of a seed.
pub fn for_each_case<T: Case>(
    count: u64,
    make: impl Fn(u64) -> T,
    mut property: impl FnMut(&T, u64),
) {
    for seed in 0..cases(count) {
        for_one_case(&format!("seed {seed}"), make(seed), |case| property(case, seed));
    }
}

/// Tries `property` on one input, which a failure calls `name`.
pub fn for_one_case<T: Case>(name: &str, case: T, mut property: impl FnMut(&T)) {
    let Some(location) = catch(|| property(&case)) else { return };
    eprintln!("The property fails for {name}.");
    let smallest = shrunk(case.clone(), &mut property).unwrap_or(case);
    eprintln!("Shrunk, the input is:\n{}", smallest.show());
    // This time the panic is printed, with its own message and backtrace.
    property(&smallest);
    panic!("the property failed at {location}, but not when it was tried again");
}

/// The smallest input found that is valid and fails as `case` does. None if that does not fail.
///
/// A panic at another place in the code does not count: a smaller input may lack something that
/// the property takes for granted.
pub fn shrunk<T: Case>(case: T, property: impl FnMut(&T)) -> Option<T> {
    let (property, first) = (RefCell::new(property), RefCell::new(None));
    let test = |Shown(case): Shown<T>| {
        let mut first = first.borrow_mut();
        // If loading it panics, that may be the very failure, so it is tried.
        let mut is_valid = true;
        catch(|| is_valid = first.is_none() || case.is_valid());
        if !is_valid {
            return Err(TestCaseError::reject("not valid"));
        }
        match catch(|| property.borrow_mut()(&case)) {
            Some(location) if *first.get_or_insert_with(|| location.clone()) == location => {
                Err(TestCaseError::fail(location))
            }
            _ => Ok(()),
        }
    };
    let mut runner = TestRunner::new(Config { max_shrink_iters: MOST_TRIES, ..Config::default() });
    match with_quiet_workers(|| runner.run_one(Shrinker::new(case), test)) {
        Err(TestError::Fail(_, Shown(smallest))) => Some(smallest),
        Ok(_) | Err(TestError::Abort(_)) => None,
    }
}
