//! The report of `petriplot check --from FOLDER`.

use petriplot_analysis::api::{SaveFinding, SaveVerdict, SavesReport, Verdict};
use petriplot_syntax::source::printable;

use crate::report::ToText;
use crate::report::text::{
    BAD, DOUBTFUL, FAINT, GOOD, counted, grouped, padded, say, stopped, styled, widest,
};

const VERDICTS: [(SaveVerdict, &str); 6] = [
    (SaveVerdict::CanEnd, "can end"),
    (SaveVerdict::Ended, "ended"),
    (SaveVerdict::DeadEnd, "in a dead end"),
    (SaveVerdict::Refused, "refused"),
    (SaveVerdict::Damaged, "damaged"),
    (SaveVerdict::Unknown, "unknown"),
];

impl ToText for SavesReport {
    fn to_styled_text(&self) -> String {
        let (mut text, width) = (String::new(), widest(self.saves.keys().map(String::as_str)));
        for (name, finding) in &self.saves {
            let style = match finding.verdict {
                SaveVerdict::CanEnd | SaveVerdict::Ended => GOOD,
                SaveVerdict::Unknown => DOUBTFUL,
                _ => BAD,
            };
            let word = VERDICTS.iter().find(|it| it.0 == finding.verdict).map_or("", |it| it.1);
            let time = finding.time.as_ref().map_or(String::new(), |it| format!(", at {it}"));
            say!(text, "{}  {}{time}", padded(name, width), styled(style, word));
            finding.errors.iter().for_each(|it| say!(text, "  {}", printable(it)));
            text += &endings(finding);
        }
        let counts = VERDICTS.iter().filter_map(|&(verdict, word)| {
            let count = self.saves.values().filter(|it| it.verdict == verdict).count();
            (count > 0).then(|| format!("{} {word}", grouped(count)))
        });
        say!(text);
        self.limit.into_iter().for_each(|it| say!(text, "The search stopped {}.", stopped(it)));
        say!(text, "{}: {}.", counted(self.saves.len(), "save"), Vec::from_iter(counts).join(", "));
        text
    }
}

fn endings(finding: &SaveFinding) -> String {
    let headings = match finding.verdict {
        SaveVerdict::Ended => &[(Verdict::Attainable, "with")][..],
        SaveVerdict::CanEnd | SaveVerdict::Unknown => &[
            (Verdict::Attainable, "in reach:"),
            (Verdict::Unattainable, "out of reach:"),
            (Verdict::Unknown, "unknown:"),
        ],
        _ => &[],
    };
    let line = |&(verdict, heading): &(Verdict, &str)| {
        let names = finding.endings.iter().filter(|it| *it.1 == verdict).map(|it| printable(it.0));
        let names = Vec::from_iter(names).join(", ");
        (!names.is_empty()).then(|| format!("  {} {names}\n", styled(FAINT, heading)))
    };
    headings.iter().filter_map(line).collect()
}
