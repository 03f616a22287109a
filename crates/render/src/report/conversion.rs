//! The report of `petriplot convert`.

use petriplot_analysis::api::{ConvertReport, StaleBinding, Topic};
use petriplot_syntax::source::printable;

use super::ToText;
use super::text::{FAINT, HEADING, counted, grouped, say, styled};

impl ToText for ConvertReport {
    fn to_styled_text(&self) -> String {
        let mut text = String::new();
        for file in &self.files {
            say!(text, "Wrote {}", printable(&file.path.display().to_string()));
        }
        let Self { undecided, new, stale, preconditions, replaced, effects, .. } = self;
        if !self.is_complete() {
            say!(text, "Interrupted before the bindings were made.");
            return text;
        } else if self.is_first && new.is_empty() {
            say!(text, "Nothing needs a decision, so the draft can be converted as it is.");
            return text;
        } else if self.is_first {
            say!(
                text,
                "It has {} to make, each with a suggestion.",
                counted(new.len(), "decision")
            );
            return text;
        }
        let mut section = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                say!(text, "{}", styled(HEADING, title));
                lines.iter().for_each(|line| say!(text, "  {line}"));
            }
        };
        let line = |topic: &Topic| printable(&topic.to_string()).into_owned();
        let placed = |it: &StaleBinding| {
            format!("{}  {}", line(&it.topic), styled(FAINT, format!("{}:{}", it.file, it.line)))
        };
        section("Stale, since the draft no longer has it:", stale.iter().map(placed).collect());
        section("New in the draft:", new.iter().map(line).collect());
        section("Undecided:", undecided.iter().filter(|it| !new.contains(it)).map(line).collect());
        let percent = (100 * replaced + preconditions / 2).checked_div(*preconditions).unwrap_or(0);
        let (replaced, preconditions) = (grouped(replaced), counted(preconditions, "precondition"));
        let (effects, undecided) = (counted(effects, "effect"), grouped(undecided.len()));
        say!(
            text,
            "{replaced} of {preconditions} replaced ({percent}%), {effects}, {undecided} undecided."
        );
        text
    }
}
