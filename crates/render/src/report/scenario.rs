//! What `petriplot test` says of each scenario.

use petriplot_analysis::api::{Difference, Reason, TestReport, TestResult, TestVerdict};
use petriplot_syntax::source::printable;

use super::ToText;
use super::text::{BAD, DOUBTFUL, FAINT, GOOD, say, stopped, styled};

impl ToText for Difference {
    fn to_styled_text(&self) -> String {
        let place =
            self.file.as_ref().zip(self.line).map(|(file, line)| format!("{file}:{line}: "));
        let mut text = format!("  {}\n", printable(&(place.unwrap_or_default() + &self.message)));
        if !self.why_not.is_empty() {
            say!(text, "  why not, at {}:", self.moment);
        }
        for Reason { text: cause, file, line, .. } in &self.why_not {
            say!(text, "    {}  {}", printable(cause), styled(FAINT, format!("{file}:{line}")));
        }
        text
    }
}

impl ToText for TestResult {
    fn to_styled_text(&self) -> String {
        outcome(self) + &self.error.as_ref().map(|it| format!("{it}\n")).unwrap_or_default()
    }
}

impl ToText for TestReport {
    fn to_styled_text(&self) -> String {
        self.tests.iter().map(ToText::to_styled_text).chain([summary(self)]).collect()
    }
}

/// All but its error, which the program shows on standard error.
pub fn outcome(result: &TestResult) -> String {
    let word = match result.verdict {
        TestVerdict::Passed => styled(GOOD, "pass"),
        TestVerdict::Unknown => styled(DOUBTFUL, "????"),
        _ => styled(BAD, "FAIL"),
    };
    let difference = result.difference.as_ref().map(ToText::to_styled_text).unwrap_or_default();
    format!("{word}  {}\n{difference}", printable(&result.file))
}

pub fn summary(report: &TestReport) -> String {
    let TestReport { passed, failed, unknown, limit, .. } = *report;
    let style = if failed > 0 {
        BAD
    } else if !report.is_complete() {
        DOUBTFUL
    } else {
        GOOD
    };
    let mut rest = if unknown > 0 { format!(", {unknown} unknown") } else { String::new() };
    rest.extend(limit.map(|limit| format!(", and then it stopped {}", stopped(limit))));
    format!("\n{}\n", styled(style, format!("{passed} passed, {failed} failed{rest}")))
}
