//! Legal events, and events out of sequence.

use petriplot_analysis::api::{AuditDetails, AuditReport, LegalReport};
use petriplot_analysis::audit::{Breach, Entry, Outlook, Verdict};
use petriplot_analysis::wording::limits::luck_not_searched;
use petriplot_engine::Plot;
use petriplot_syntax::source::{Sources, list, nearest, printable};

use super::ToText;
use super::text::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, WILL, counted, say, styled};

/// How many events before a breach are shown with it.
const LEAD_UP: usize = 3;

/// One play of a log, as the guard saw it.
struct Play<'a> {
    /// There is at least one.
    entries: Vec<&'a Entry>,
    verdict: &'a Verdict,
}

impl Play<'_> {
    fn breach(&self) -> Option<&Breach> {
        if let Verdict::Breach(breach) = self.verdict { Some(breach) } else { None }
    }

    fn ending(&self) -> Option<&str> {
        if let Verdict::InSequence(outlook) = self.verdict { outlook.ending() } else { None }
    }
}

impl ToText for AuditReport {
    fn to_styled_text(&self) -> String {
        let AuditDetails { plot, log, verdicts } = &*self.details;
        let plays = log.plays.iter().zip(verdicts).map(|(play, verdict)| Play {
            entries: play.iter().map(|&(entry, _)| &log.entries[entry]).collect(),
            verdict,
        });
        text(plot, &log.sources, &Vec::from_iter(plays), self.skipped)
    }
}

impl ToText for LegalReport {
    fn to_styled_text(&self) -> String {
        match &*self.details {
            (_, Verdict::InSequence(outlook)) => legal_text(outlook),
            (plot, Verdict::Breach(breach)) => {
                let event = self.illegal.as_deref().unwrap_or_default();
                format!("{}\n", printable(&refusal(plot, event, breach)))
            }
            (_, Verdict::Unknown(limit, _)) => luck_not_searched(*limit) + "\n",
        }
    }
}

/// A name on each line, and nothing else unless there is none.
fn legal_text(outlook: &Outlook) -> String {
    if !outlook.legal.is_empty() {
        return outlook.legal.iter().map(|event| format!("{}\n", printable(event))).collect();
    }
    let endings = list(outlook.endings.iter().flatten().map(|it| printable(it)), "or");
    match (endings.is_empty(), outlook.endings.contains(&None)) {
        (true, _) => "Nothing is legal, and the story has not ended.\n".into(),
        (_, true) => format!("Nothing is legal, and the story may have ended with {endings}.\n"),
        _ => format!("Nothing is legal: the story has ended with {endings}.\n"),
    }
}

fn refusal(plot: &Plot, event: &str, breach: &Breach) -> String {
    let meant = nearest(event, plot.wills()).map(|it| format!(" (did you mean `{it}`?)"));
    let cause = match plot.find_event(event) {
        Some(_) => format!("is not legal as call {}", breach.index + 1),
        None => format!("is no event of this plot{}", meant.unwrap_or_default()),
    };
    match breach.legal.is_empty() {
        true => format!("`{event}` {cause}; nothing is legal there"),
        false => format!("`{event}` {cause}; legal there: {}", list(&breach.legal, "and")),
    }
}

fn text(plot: &Plot, sources: &Sources, plays: &[Play], skipped: usize) -> String {
    let mut text = String::new();
    for play in plays {
        text.extend(play.breach().map(|it| breach(plot, sources, &play.entries, it) + "\n"));
        if let Verdict::Unknown(limit, latest) = play.verdict {
            let index = latest.as_ref().map_or(0, |breach| breach.index);
            let Entry { play, span, .. } = play.entries[index];
            let play = play.as_ref().map(|play| format!(" of play {play}")).unwrap_or_default();
            let (place, number) = (sources.place(*span), index + 1);
            let doubt = format!("{place}: event {number}{play} may be out of sequence");
            say!(text, "{}", styled(HEADING, doubt));
            say!(text, "  The luck that was tried does not allow it, but not all was tried.");
            say!(text, "  {}\n", luck_not_searched(*limit));
        }
    }
    let events = counted(plays.iter().map(|play| play.entries.len()).sum::<usize>(), "event");
    let broken = plays.iter().filter(|play| play.breach().is_some()).count();
    let open = plays.iter().filter(|play| matches!(play.verdict, Verdict::Unknown(..))).count();
    let verdict = match (plays, broken) {
        ([_], _) if open > 0 => styled(DOUBTFUL, "Unknown."),
        (_, 0) if open > 0 => {
            styled(DOUBTFUL, format!("Unknown: {open} of {} plays.", plays.len()))
        }
        ([_], 0) => styled(GOOD, format!("In sequence: {events}.")),
        ([_], _) => styled(BAD, "Out of sequence."),
        (_, 0) => styled(GOOD, format!("In sequence: {events}, in {} plays.", plays.len())),
        _ => styled(BAD, format!("Out of sequence: {broken} of {} plays.", plays.len())),
    };
    text += &verdict;
    text.extend((broken > 0 && open > 0).then(|| format!(" Unknown: {open}.")));
    if let [play] = plays
        && let Some(ending) = play.ending()
    {
        text += &format!(" The story ends with `{}`.", printable(ending));
    }
    text.extend((skipped > 0).then(|| format!(" Skipped: {}.", counted(skipped, "line"))));
    text + "\n"
}

fn breach(plot: &Plot, sources: &Sources, entries: &[&Entry], breach: &Breach) -> String {
    let Entry { play, span, .. } = entries[breach.index];
    let play = play.as_ref().map(|play| format!(" of play {play}")).unwrap_or_default();
    let title =
        format!("{}: event {}{play} is out of sequence", sources.place(*span), breach.index + 1);
    let mut text = format!("{}\n", styled(HEADING, title));
    let timed = |entry: &Entry| match entry.time.as_ref().filter(|_| !plot.net.turns) {
        Some(time) => format!("{time} {}", entry.event),
        None => entry.event.clone(),
    };
    for entry in &entries[breach.index.saturating_sub(LEAD_UP)..breach.index] {
        say!(text, "  {}  {}", styled(FAINT, "after"), printable(&timed(entry)));
    }
    say!(text, "  {}  {}", styled(FAINT, "came "), styled(BAD, timed(entries[breach.index])));
    for legal in &breach.legal {
        say!(text, "  {}  {}", styled(FAINT, "legal"), styled(WILL, legal));
    }
    if breach.legal.is_empty() {
        say!(text, "  Nothing was legal by then.");
    }
    text
}
