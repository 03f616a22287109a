//! All that `test` found.

use std::path::Path;

use petriplot_engine::LoadError;
use serde::{Serialize, Serializer};

use super::Difference;
use crate::api::Limit;

/// How some scenarios came out.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TestReport {
    /// How many passed.
    pub passed: usize,
    /// How many failed, or could not be played.
    pub failed: usize,
    /// How many were cut off before that could be told.
    pub unknown: usize,
    /// Each, in the order in which they were given.
    pub tests: Vec<TestResult>,
    /// What stopped the work before all were played, if anything did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
}

/// How one scenario came out.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TestResult {
    /// Its file.
    pub file: String,
    /// Whether it passed.
    pub verdict: TestVerdict,
    /// Where it failed, or may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// Why it could not be played.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_text")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub error: Option<LoadError>,
}

/// Whether a scenario passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TestVerdict {
    /// The play is as it expects.
    Passed,
    /// It is not.
    Failed,
    /// The play was cut off first.
    Unknown,
    /// The file or its plot is wrong, or they do not fit.
    Error,
}

impl TestReport {
    pub(super) fn new(tests: Vec<TestResult>, limit: Option<Limit>) -> Self {
        let count = |verdict| tests.iter().filter(|it| it.verdict == verdict).count();
        let (passed, unknown) = (count(TestVerdict::Passed), count(TestVerdict::Unknown));
        Self { passed, failed: tests.len() - passed - unknown, unknown, tests, limit }
    }

    /// Whether some scenario failed, or could not be played.
    pub fn is_flawed(&self) -> bool {
        self.failed > 0
    }

    /// Whether every scenario has a verdict other than unknown.
    pub fn is_complete(&self) -> bool {
        self.unknown == 0 && self.limit.is_none()
    }
}

impl TestResult {
    pub(super) fn new(path: &Path, outcome: Result<Option<Difference>, LoadError>) -> Self {
        let (verdict, difference, error) = match outcome {
            Ok(None) => (TestVerdict::Passed, None, None),
            Ok(Some(it)) if it.is_open => (TestVerdict::Unknown, Some(it), None),
            Ok(Some(it)) => (TestVerdict::Failed, Some(it), None),
            Err(error) => (TestVerdict::Error, None, Some(error)),
        };
        Self { file: path.to_string_lossy().into(), verdict, difference, error }
    }
}

fn as_text<S: Serializer>(error: &Option<LoadError>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(LoadError::to_string).serialize(serializer)
}

#[test]
fn schemas_are_current() {
    crate::api::schemas::assert_current::<TestReport>("test");
}
