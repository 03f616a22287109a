//! `test`: plays scenarios, and finds where each first differs from what it expects.

mod assertions;
mod difference;
mod overrides;
mod report;

pub use difference::Difference;
pub use overrides::{Overrides, loader_for};
pub use report::{TestReport, TestResult, TestVerdict};

use std::path::Path;
use std::sync::Arc;

use petriplot_engine::trace::TraceFile;
use petriplot_engine::{Files, LoadError};

use self::assertions::Assertions;
use crate::explore::Budget;
use crate::host::Context;

/// What to ask of [`test()`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestOptions {
    /// How to load the plots, where not as the scenarios say.
    pub overrides: Overrides,
}

/// Plays each of the `scenarios` or traces on the plot that it names. All are read from `files`.
///
/// A file that is wrong has the verdict [`TestVerdict::Error`]. The limits and cancelling are
/// heeded between two scenarios, and those that were not played are left out of the report.
pub fn test(
    files: impl Files + 'static,
    scenarios: &[impl AsRef<Path>],
    options: &TestOptions,
    context: &Context,
) -> TestReport {
    test_with(files, scenarios, options, context, |_| {})
}

/// As [`test()`], and calls `on_result` as each scenario is played.
pub fn test_with(
    files: impl Files + 'static,
    scenarios: &[impl AsRef<Path>],
    options: &TestOptions,
    context: &Context,
    mut on_result: impl FnMut(&TestResult),
) -> TestReport {
    let (files, budget): (Arc<dyn Files>, _) = (Arc::new(files), Budget::new(context));
    let mut results = Vec::new();
    context.expect_runs(Some(scenarios.len() as u64));
    for path in scenarios.iter().map(AsRef::as_ref) {
        if let Err(limit) = budget.look() {
            return TestReport::new(results, Some(limit.into()));
        }
        let result = TestResult::new(path, first_difference(&files, path, options, &budget));
        on_result(&result);
        results.push(result);
        context.add_runs(1);
    }
    TestReport::new(results, None)
}

fn first_difference(
    files: &Arc<dyn Files>,
    path: &Path,
    options: &TestOptions,
    budget: &Budget,
) -> Result<Option<Difference>, LoadError> {
    let file = TraceFile::load(&**files, path)?;
    let loader = options.overrides.set_on(loader_for(&file)?).shared_files(Arc::clone(files));
    let plot = loader.load(file.plot()?)?;
    let (net, trace) = (&*plot.net, file.trace(&plot.net)?);
    let assertions = file.has_assertions().then(|| Assertions::read(&plot, &file)).transpose()?;
    if trace.expected.is_empty() && !trace.is_whole && assertions.is_none() {
        let hint = "add a <fires>, <never>, <ends> or <holds>";
        return Err(file.refuse("this scenario expects nothing", hint));
    }
    let difference = trace.first_difference(net).map_err(|halt| halt.error(net))?;
    let of_events = difference.map(|it| Difference::new(net, &file, &trace, it));
    let of_states = assertions.map(|it| it.first_difference(&file, budget)).transpose()?.flatten();
    Ok(of_events.into_iter().chain(of_states).min_by_key(|it| (it.is_open, it.step)))
}
